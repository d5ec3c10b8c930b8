//! Calls: finds the function, chooses among overriders, and runs it.

use std::sync::Arc;

use super::overloads::{Overload, Signature, function_of};
use super::*;
use crate::Items;
use crate::program::Wanted;
use crate::source::Item;
use crate::syntax::{Expression, Path};

/// What a call gives: the place of a reference, or a value.
fn referred(result: Value) -> Operand {
    match result {
        Value::Alias(address) => Operand::Place(address),
        value => value.into(),
    }
}

/// The arguments of one call.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    /// Of the function, without its scope.
    pub name: &'c str,
    /// The template arguments.
    pub templates: &'c [Value],
    /// As evaluated.
    pub arguments: &'c [Operand],
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn call_expression(
        &mut self,
        path: &Path,
        arguments: &[Expression],
    ) -> Run<Operand> {
        if let Some(result) = H::special_form(self, path, arguments)? {
            return Ok(result);
        }
        let arguments = self.operands(arguments)?;
        if path.scope.is_empty()
            && let Some(address) = self.local(&path.name)
        {
            return self.apply(&self.load(&Operand::Place(address)), &arguments);
        }
        self.call(path, &arguments)
    }

    /// Calls a function by the name that it has at the current site.
    pub fn call(&mut self, path: &Path, arguments: &[Operand]) -> Run<Operand> {
        let templates = self.values(&path.arguments)?;
        let call = Call { name: &path.name, templates: &templates, arguments };
        let result = match self.assumed(&path.name) {
            Some(assumed) => assumed,
            None => self.call_named(path, call)?,
        };
        Ok(self.blame(result, &path.name))
    }

    fn assumed(&self, name: &str) -> Option<Operand> {
        self.host.assumed(name).map(|holds| Value::from(holds).into())
    }

    /// Notes which call of the `.td` code an unknown came from.
    fn blame(&self, result: Operand, name: &Name) -> Operand {
        match &result {
            Operand::Value(Value::Unknown(cause)) if self.in_td_code() && cause.call.is_none() => {
                Value::Unknown(Arc::new(Cause { call: Some(name.clone()), ..Cause::clone(cause) }))
                    .into()
            }
            _ => result,
        }
    }

    fn call_named(&mut self, path: &Path, call: Call<'_>) -> Run<Operand> {
        let this = self.frame.site.this.clone();
        if let Some(this) = this.as_ref().filter(|_| path.scope.is_empty() && !path.is_global)
            && let Some(result) = self.native_method(&Operand::Place(this.clone()), call)?
        {
            return Ok(result);
        }
        if let Some(result) = H::function(self, &path.scope, call)? {
            return Ok(result.into());
        }
        let site = self.frame.site.clone();
        let mut items = self.program.resolve(path, &site, Wanted::Function);
        items.retain(|item| !item.is_constructor());
        // A deduction guide looks like the declaration of a function.
        let is_type = || H::shape(&path.name, &|_| Shape::Any).is_some();
        let Some(first) = items.first().filter(|first| first.has_body() || !is_type()) else {
            return self.call_other(path, call);
        };
        let is_member = this.is_some() && self.program.derives_from(&site.scope, first.scope());
        match this.filter(|_| is_member) {
            Some(this) if path.scope.is_empty() => self.dispatch(&this, &site.scope, &items, call),
            this => self.call_overloaded(&items, this.as_ref(), call),
        }
    }

    /// A call of a name that no function has.
    fn call_other(&mut self, path: &Path, call: Call<'_>) -> Run<Operand> {
        if let Some(shape) = self.named_shape(path, &self.frame.site, 0) {
            return self.construct(&shape, call.arguments).map(Operand::Value);
        }
        if !self.program.resolve(path, &self.frame.site, Wanted::Macro).is_empty() {
            return Err(self.unsupported(&path.name));
        }
        if let Some(this) = self.frame.site.this.clone()
            && let Some(value) = H::generated_method(self, &this, call)
        {
            return Ok(value.into());
        }
        if let Some(value) = H::generated_function(self, call)? {
            return Ok(value.into());
        }
        if let Some(field) = self.own_field(&path.name) {
            return self.apply(&self.load(&Operand::Place(field)), call.arguments);
        }
        Ok(self.call_unknown(path, call.arguments).into())
    }

    fn call_unknown(&mut self, name: impl std::fmt::Display, arguments: &[Operand]) -> Value {
        let cause = self.cause(self.missing(name));
        // Such a function is generated or of the standard library, and takes strings by value.
        for argument in arguments {
            if !matches!(self.load(argument), Value::Text(_)) {
                self.forget(argument, &cause);
            }
        }
        Value::Unknown(cause)
    }

    pub(crate) fn apply(&mut self, function: &Value, arguments: &[Operand]) -> Run<Operand> {
        match function {
            Value::Closure(closure) => {
                let function = &closure.lambda.function;
                if function.parameters.len() < arguments.len() {
                    return Ok(self.call_unknown("a lambda", arguments).into());
                }
                let call = Call { name: "a lambda", templates: &[], arguments };
                self.enter(closure.site.clone(), Signature([function; 2]), call, |machine| {
                    machine.memory.extend(closure.captured.iter().cloned());
                })
                .map(referred)
            }
            Value::Function(named) => {
                // The name means what it meant where it was written.
                let site =
                    std::mem::replace(&mut self.frame.site, Site { this: None, ..named.1.clone() });
                let result = self.call(&named.0, arguments);
                self.frame.site = site;
                result
            }
            Value::Shape(shape) => self.construct(shape, arguments).map(Operand::Value),
            Value::Unknown(cause) => {
                arguments.iter().for_each(|argument| self.forget(argument, cause));
                Ok(function.clone().into())
            }
            _ => self
                .member_operator(&function.clone().into(), "operator()", arguments)?
                .ok_or_else(|| self.unsupported("a call of an object")),
        }
    }

    pub(super) fn method_expression(
        &mut self,
        receiver: &Expression,
        path: &Path,
        arguments: &[Expression],
    ) -> Run<Operand> {
        let object = match receiver {
            // Without C++, any name on which `.td` code calls a getter of a feature is the subtarget.
            Expression::Dereference(pointer) if self.in_td_code() => match &**pointer {
                Expression::Name(name) => match self.find_name(name)? {
                    Some(pointer) => self.dereference(pointer)?,
                    None => match self.host.owner_of(&path.name) {
                        Some(owner) => Operand::Place(owner),
                        None => self.operand(receiver)?,
                    },
                },
                _ => self.operand(receiver)?,
            },
            _ => self.operand(receiver)?,
        };
        // A smart pointer is held as the pointer.
        if let (false, "reset", Operand::Place(place)) =
            (matches!(receiver, Expression::Dereference(_)), &*path.name, &object)
            && let Some((_, Shape::Pointer(_) | Shape::Optional(_))) = self.peek(place)
        {
            let pointer = self.values(arguments)?.pop().unwrap_or(Value::Null);
            return self.store(&object, pointer).map(|()| Value::Void.into());
        }
        let (templates, arguments) = (self.values(&path.arguments)?, self.operands(arguments)?);
        let result = match self.assumed(&path.name) {
            Some(assumed) => assumed,
            None if self.mode == Mode::Likely && arguments.is_empty() => {
                self.likely_getter(object, &path.name, &templates)?
            }
            None if arguments.is_empty() && templates.is_empty() => {
                self.getter(object, &path.name)?
            }
            None => self.method(object, &path.name, &templates, &arguments)?,
        };
        Ok(self.blame(result, &path.name))
    }

    /// Calls a method without arguments. The numbers that an unchanging object gives are kept.
    fn getter(&mut self, object: Operand, name: &Name) -> Run<Operand> {
        let known = match &object {
            // `.td` code needs to know the line that decided.
            Operand::Place(this) if !self.in_td_code() => self.host.getters(this),
            _ => None,
        };
        if let Some(value) = known.and_then(|known| known.get(name)) {
            self.decided = None;
            return Ok(value.into());
        }
        let result = self.method(object, name, &[], &[])?;
        if let (Some(known), Operand::Value(value @ (Value::Integer(..) | Value::Type(_)))) =
            (known, &result)
        {
            known.insert(name.clone(), value.clone());
            self.decided = None;
        }
        Ok(result)
    }

    fn likely_getter(&mut self, object: Operand, name: &str, templates: &[Value]) -> Run<Operand> {
        if let Operand::Place(this) = &object
            && self.host.getters(this).is_some()
        {
            self.mode = Mode::Exact;
            let exact = self.method(object.clone(), name, templates, &[]);
            self.mode = Mode::Likely;
            match exact {
                Ok(Operand::Value(Value::Unknown(_)))
                    if let Some(likely) = H::likely_getter(self, this, name) =>
                {
                    return Ok(Value::from(likely).into());
                }
                Ok(known @ Operand::Value(Value::Integer(..))) => return Ok(known),
                _ => {}
            }
        }
        self.method(object, name, templates, &[])
    }

    /// Calls a method of an object or of a value.
    pub fn method(
        &mut self,
        receiver: Operand,
        name: &str,
        templates: &[Value],
        arguments: &[Operand],
    ) -> Run<Operand> {
        let call = Call { name, templates, arguments };
        let object = self.load(&receiver);
        if let Value::Pointer(address) = &object {
            return match name {
                "get" if arguments.is_empty() => Ok(object.into()),
                _ => self.method(Operand::Place(address.clone()), name, templates, arguments),
            };
        }
        if let (Operand::Either(_, cause), Value::Object(_) | Value::List(_) | Value::ApInt(_)) =
            (&receiver, &object)
        {
            return Err(Stop::Stuck(cause.clone()));
        }
        if let Some(result) = self.native_method(&receiver, call)? {
            return Ok(result);
        }
        let (class, items) = match &object {
            Value::Unknown(cause) => {
                self.host.allow_skipping(name, cause)?;
                arguments
                    .iter()
                    .chain([&receiver])
                    .for_each(|argument| self.forget(argument, cause));
                return Ok(object.into());
            }
            Value::Object(object) if &*object.class != "SDUse" => {
                (object.class.clone(), self.program.methods(&object.class, name))
            }
            _ => (Name::default(), self.program.model_methods(H::model_class(&object), name)),
        };
        if items.is_empty() {
            return self.missing_method(receiver, object, call);
        }
        let scope = self.memory.len();
        let this = match &receiver {
            Operand::Place(address) => address.clone(),
            _ => self.define(Name::default(), Shape::Any, object),
        };
        let result = self.dispatch(&this, &class, &items, call).map(|result| match result {
            Operand::Place(address) if address.cell >= scope => {
                self.load(&Operand::Place(address)).into()
            }
            Operand::Value(value) => self.outliving(value, scope).into(),
            result => result,
        });
        self.memory.truncate(scope);
        match result? {
            // The rules of the `.td` files stand where the C++ hangs on what only the triple tells.
            Operand::Value(Value::Unknown(cause)) if self.in_td_code() => {
                Ok(H::undecided_getter(self, &this, name).unwrap_or(Value::Unknown(cause)).into())
            }
            result => Ok(result),
        }
    }

    /// Runs a method that is written in Rust, if there is one.
    fn native_method(&mut self, receiver: &Operand, call: Call<'_>) -> Run<Option<Operand>> {
        let object = self.load(receiver);
        if let Value::Node(_) | Value::NodePointer(_) | Value::Type(_) | Value::Object(_) = object {
            return H::method(self, receiver, call);
        }
        let (name, arguments) = (call.name, self.load_all(call.arguments));
        let value = match &object {
            Value::ApInt(value) => self.wide_integer_method(*value, name, &arguments),
            Value::Float(..) => self.float_method(receiver, name, call.arguments)?,
            Value::List(list) => return self.list_method(receiver, list, name, &arguments),
            Value::Text(text) => self.text_method(receiver, text, name, call.arguments),
            other => self.plain_method(other, name, &arguments),
        };
        Ok(value.map(Operand::Value))
    }

    fn missing_method(&mut self, receiver: Operand, object: Value, call: Call<'_>) -> Run<Operand> {
        if let Operand::Place(this) = &receiver
            && let Some(value) = H::generated_method(self, this, call)
        {
            return Ok(value.into());
        }
        match (&object, &receiver) {
            (Value::Node(value), _) => {
                return self.method(
                    Value::NodePointer(value.node).into(),
                    call.name,
                    call.templates,
                    call.arguments,
                );
            }
            (Value::Object(used), _) if &*used.class == "SDUse" => {
                // Before LLVM 20, iterating over the uses of a node gives its users.
                let is_of_use = call.arguments.is_empty()
                    && matches!(call.name, "getNode" | "getResNo" | "getValueType");
                let value = self
                    .convert(object, if is_of_use { &Shape::Node } else { &Shape::NodePointer })?;
                return self.method(value.into(), call.name, call.templates, call.arguments);
            }
            // `get` of a smart pointer.
            (Value::Object(_), _) if call.name == "get" && call.arguments.is_empty() => {
                return Ok(receiver);
            }
            _ => {}
        }
        let inherited =
            call.arguments.iter().find_map(|argument| self.load(argument).cause().cloned());
        let cause = match object {
            Value::List(_) if let Some(cause) = inherited => cause,
            Value::Object(_) => self.cause(self.missing(call.name)),
            _ => self.cause(format!("`{}` is not modelled", call.name)),
        };
        self.host.allow_skipping(call.name, &cause)?;
        call.arguments.iter().for_each(|argument| self.forget(argument, &cause));
        if !matches!(object, Value::Type(_) | Value::Symbol(_) | Value::Integer(..)) {
            self.forget(&receiver, &cause);
        }
        Ok(Value::Unknown(cause).into())
    }

    /// Calls a member of `class`, or whatever overrides it in the object at `this`.
    fn dispatch(
        &mut self,
        this: &Address,
        class: &Name,
        items: &Items<'a>,
        call: Call<'_>,
    ) -> Run<Operand> {
        let is_virtual = items.iter().any(|&item| {
            self.program.is_model(item)
                || function_of(item).is_some_and(|function| function.is_virtual)
        });
        let Some((Value::Object(object), _)) = self.peek(this).filter(|_| is_virtual) else {
            return self.call_overloaded(items, Some(this), call);
        };
        // Inside a method of a derived class, the object is of that class.
        let class =
            if self.program.derives_from(class, &object.class) { class } else { &object.class };
        let mut overriders = vec![self.program.methods(class, call.name)];
        if !object.is_exact {
            for derived in self.program.descendants(class) {
                let items = self.program.methods(&derived, call.name);
                if !overriders.contains(&items) {
                    overriders.push(items);
                }
            }
        }
        if overriders.len() > 1 {
            // A pure virtual function is never the one that runs.
            let is_pure = |item: &Item<'_>| item.text().ends_with("= 0;");
            overriders.retain(|items| !items.iter().all(is_pure));
        }
        if let [only] = &overriders[..] {
            return self.call_overloaded(only, Some(this), call);
        }
        let cause = self.cause(format!("several classes override `{}`", call.name));
        if self.mode == Mode::Likely {
            overriders.drain(..overriders.len().saturating_sub(1));
        }
        self.explore(&cause, overriders.len(), |machine, index| {
            machine
                .call_overloaded(&overriders[index], Some(this), call)
                .map(|result| machine.load(&result))
        })
        .map(Operand::Value)
    }

    pub(super) fn call_overloaded(
        &mut self,
        items: &Items<'a>,
        this: Option<&Address>,
        call: Call<'_>,
    ) -> Run<Operand> {
        let mut overloads = self.best_overloads(items, call).unwrap_or_default();
        // Overloads often call each other, which would never end on an argument that fits all.
        let unknown =
            call.arguments.iter().find_map(|argument| self.load(argument).cause().cloned());
        let unknown = unknown.filter(|_| overloads.len() > 1);
        if unknown.is_some() {
            overloads.clear();
        }
        match &overloads[..] {
            [] => {
                let cause = unknown.unwrap_or_else(|| {
                    self.cause(format!(
                        "no overload of `{}` that tdls can read fits the call",
                        call.name
                    ))
                });
                call.arguments.iter().for_each(|argument| self.forget(argument, &cause));
                self.host.allow_skipping(call.name, &cause)?;
                this.into_iter().for_each(|this| self.forget_place(this, &cause));
                Ok(Value::Unknown(cause))
            }
            [only] => self.invoke(*only, this, call),
            _ => {
                let cause =
                    self.cause(format!("several overloads of `{}` fit the call", call.name));
                self.explore(&cause, overloads.len(), |machine, index| {
                    machine.invoke(overloads[index], this, call)
                })
            }
        }
        .map(referred)
    }

    pub(super) fn invoke(
        &mut self,
        overload: Overload<'a>,
        this: Option<&Address>,
        call: Call<'_>,
    ) -> Run<Value> {
        let Overload { item, function, .. } = overload;
        let site = Site { this: this.cloned(), ..Site::of(item) };
        let stuck = match function.body {
            Some(_) => match self.enter(site.clone(), overload.signature(), call, |_| {}) {
                Err(Stop::Stuck(cause)) => cause,
                result => return result,
            },
            None => match H::generated_function(self, call)? {
                Some(value) => return Ok(value),
                None => self.cause(self.missing(call.name)),
            },
        };
        self.host.allow_skipping(call.name, &stuck)?;
        for (parameter, argument) in function.parameters.iter().zip(call.arguments) {
            let is_shared = parameter.ty.is_reference || parameter.ty.is_pointer;
            if is_shared && !parameter.ty.is_const
                || matches!(self.load(argument), Value::Closure(_))
            {
                self.forget(argument, &stuck);
            }
        }
        if let Some(this) = this.filter(|_| !function.is_const) {
            match function.body {
                Some(_) => self.forget_object(this, &stuck),
                None => self.forget_place(this, &stuck),
            }
        }
        Ok(match self.shape_at(&function.result, &site, 0) {
            Shape::Class(class) if self.program.is_ambient(&class) => Value::opaque(class, true),
            _ => Value::Unknown(stuck),
        })
    }

    fn enter(
        &mut self,
        site: Site,
        signature: Signature<'_>,
        call: Call<'_>,
        capture: impl FnOnce(&mut Self),
    ) -> Run<Value> {
        let function = signature.0[0];
        let result = self.in_frame(site, Shape::Any, |machine| {
            capture(machine);
            machine.bind_templates(signature, call)?;
            for (index, parameter) in function.parameters.iter().enumerate() {
                let argument = match (call.arguments.get(index), signature.default(index)) {
                    (Some(argument), _) => argument.clone(),
                    (None, Some(default)) => machine.operand(default)?,
                    (None, _) => return Err(machine.unsupported(call.name)),
                };
                machine.bind(parameter, machine.shape(&parameter.ty), argument)?;
            }
            machine.frame.result = machine.shape(&function.result);
            machine.frame.gives_reference = function.result.is_reference;
            machine.initialize_members(&function.member_initializers)?;
            function.body.as_ref().map_or(Ok(Value::Void), |body| machine.body(body))
        })?;
        // A function that gives a reference to the subtarget gives no copy of it.
        Ok(match &result {
            Value::Object(object) if function.result.is_reference && !object.fields.is_empty() => {
                self.host.sole_object(&object.class).map_or(result, Value::Pointer)
            }
            // Nothing writes through a constant reference, and an unknown result must show as one.
            Value::Alias(address)
                if matches!(self.peek(address), Some((Value::Unknown(_), _)))
                    && function.result.is_const =>
            {
                self.load(&referred(result))
            }
            _ => result,
        })
    }

    fn bind_templates(&mut self, signature: Signature<'_>, call: Call<'_>) -> Run<()> {
        let function = signature.0[0];
        for (index, parameter) in function.template_parameters.iter().enumerate() {
            let deduced = || {
                let at = function
                    .parameters
                    .iter()
                    .position(|p| p.ty.path.name == parameter.name && !p.ty.is_pointer)?;
                Some(Value::Shape(self.shape_of(&self.load(call.arguments.get(at)?))))
            };
            let value = match (
                call.templates.get(index).cloned().or_else(deduced),
                signature.template_default(index),
            ) {
                (Some(value), _) => value,
                (None, Some(default)) => self.value(default)?,
                (None, None) => Value::Shape(Shape::Any),
            };
            let shape = parameter.ty.as_ref().map(|ty| self.shape(ty)).unwrap_or_default();
            let value = self.convert(value, &shape)?;
            self.define(parameter.name.clone(), shape, value);
        }
        Ok(())
    }
}
