//! Constructs objects of the classes in the C++ files.

use std::sync::Arc;

use super::overloads::function_of;
use super::*;
use crate::source::{Item, Kind};
use crate::syntax::{Expression, Parsed, Variable};
use crate::{Items, last_name};

impl<'a, H: Host<'a>> Machine<'a, H> {
    fn constructors(&self, class: &str) -> Items<'a> {
        let mut items = self.program.methods(class, last_name(class));
        items.retain(|item| &**item.scope() == class);
        items
    }

    pub(super) fn construct_class(&mut self, class: &Name, arguments: &[Operand]) -> Run<Value> {
        if let [only] = arguments
            && let Value::Object(object) = self.load(only)
            && self.program.derives_from(&object.class, class)
        {
            return Ok(Value::Object(object));
        }
        if self.program.is_ambient(class) {
            return Ok(Value::opaque(class.clone(), true));
        }
        if !self.program.is_constructible(class) {
            let cause = self.cause(format!("`{class}` is not modelled"));
            for argument in arguments {
                if let Value::Closure(_) | Value::Pointer(_) = self.load(argument) {
                    self.forget(argument, &cause);
                }
            }
            return Ok(Value::Unknown(cause));
        }
        let scope = self.memory.len();
        let blank = self.blank_object(class)?;
        let this = self.define(Name::default(), Shape::Any, blank);
        let outcome = self.run_constructor(&this, class, arguments);
        let object = self.load(&Operand::Place(this));
        self.memory.truncate(scope);
        outcome.map(|()| object)
    }

    /// An object whose fields have the values that their declarations give.
    pub fn blank_object(&mut self, class: &Name) -> Run<Value> {
        let mut fields = Vec::new();
        for item in self.program.fields(class) {
            let (shape, value) = match item.parsed() {
                Parsed::Variable(variable) if variable.is_static => continue,
                Parsed::Variable(variable) => {
                    let site = Site::of(item);
                    let shape = self.shape_at(&variable.ty, &site, 0);
                    let value = self.in_frame(site, Shape::Any, |machine| {
                        machine.position =
                            machine.file.map(|file| (file, item.declaration.name.clone()));
                        machine.field_default(variable, &shape)
                    });
                    (shape, value)
                }
                _ => (Shape::Any, Err(self.unsupported(item.name()))),
            };
            let value = match value {
                Err(Stop::Stuck(cause)) => Value::Unknown(cause),
                value => value?,
            };
            fields.push(Cell { name: item.name().into(), shape, value });
        }
        Ok(Value::Object(Arc::new(Object { class: class.clone(), fields, is_exact: true })))
    }

    fn field_default(&mut self, variable: &Variable, shape: &Shape) -> Run<Value> {
        match shape {
            Shape::Class(class) if self.mode == Mode::Constructor || variable.ty.is_reference => {
                Ok(Value::opaque(class.clone(), !variable.ty.is_reference))
            }
            Shape::Pointer(_) if self.mode == Mode::Constructor => {
                Ok(self.outside_value(shape, &variable.name))
            }
            _ => self.initial_value(variable, shape),
        }
    }

    /// Runs the constructor that suits the arguments, on the object at `this`.
    pub fn run_constructor(
        &mut self,
        this: &Address,
        class: &Name,
        arguments: &[Operand],
    ) -> Run<()> {
        let items = self.constructors(class);
        if items.is_empty() {
            for (index, argument) in arguments.iter().enumerate() {
                self.store(&Operand::Place(this.part(index)), self.load(argument))?;
            }
            return Ok(());
        }
        let call = Call { name: class, templates: &[], arguments };
        let mut overloads = self.best_overloads(&items, call);
        // The kinds of string are alike here, and their constructors lead to the one that does the work.
        if let Some(overloads) = overloads.as_mut().filter(|overloads| overloads.len() > 1) {
            overloads.retain(|overload| {
                let mut initializers = overload.function.member_initializers.iter();
                initializers.all(|(name, _)| &**name != last_name(class))
            });
        }
        match overloads.as_deref() {
            Some([only]) if only.function.body.is_some() => {
                self.invoke(*only, Some(this), call).map(drop)
            }
            _ => {
                let cause =
                    self.cause(format!("tdls cannot tell which constructor of `{class}` runs"));
                self.forget_object(this, &cause);
                Ok(())
            }
        }
    }

    /// Runs the constructor of the subtarget or the lowering, on what `argument` gives for each
    /// parameter. Says whether the class has one.
    pub fn run_outer_constructor(
        &mut self,
        this: &Address,
        class: &Name,
        argument: impl Fn(usize, &str) -> Option<Value>,
    ) -> Run<bool> {
        let items = self.constructors(class);
        let defined = items.iter().filter(|item| item.has_body());
        let Some((item, function)) = defined
            .filter_map(|&item| Some((item, function_of(item)?)))
            .max_by_key(|(_, f)| f.parameters.len())
        else {
            return Ok(false);
        };
        let site = Site::of(item);
        let mut arguments = Vec::new();
        for (index, parameter) in function.parameters.iter().enumerate() {
            self.position = Some((item.file, item.declaration.name.clone()));
            let shape = self.shape_at(&parameter.ty, &site, 0);
            arguments.push(
                match argument(index, &parameter.name)
                    .unwrap_or_else(|| self.outside_value(&shape, &parameter.name))
                {
                    Value::Pointer(address) if !parameter.ty.is_pointer => Operand::Place(address),
                    value => value.into(),
                },
            );
        }
        self.run_constructor(this, class, &arguments).map(|()| true)
    }

    pub(super) fn initialize_members(
        &mut self,
        initializers: &[(Name, Vec<Expression>)],
    ) -> Run<()> {
        let Some(this) =
            self.frame.site.this.as_ref().filter(|_| !initializers.is_empty()).cloned()
        else {
            return Ok(());
        };
        for (name, arguments) in initializers {
            let arguments = match self.operands(arguments) {
                Err(Stop::Stuck(cause)) if self.mode == Mode::Constructor => {
                    vec![Value::Unknown(cause).into()]
                }
                arguments => arguments?,
            };
            if let Some(field) = self.field_address(&this, name) {
                // What is older than the object outlives its constructor.
                if let [Operand::Place(given)] = &arguments[..]
                    && self.mode != Mode::Constructor
                    && given.cell < this.cell
                    && self.is_reference_field(name)
                {
                    self.put(&field, Value::Alias(given.clone()));
                    continue;
                }
                self.initialize_field(&field, &arguments)?;
                continue;
            }
            let lineage = self.program.lineage(&self.frame.site.scope);
            let base = lineage.iter().find(|class| last_name(class) == &**name);
            let has_fields = |base: &&Name| {
                self.program.is_constructible(base) && !self.program.is_ambient(base)
            };
            if let Some(base) = base.filter(has_fields) {
                self.run_constructor(&this, base, &arguments)?;
            }
        }
        Ok(())
    }

    /// Whether a class of the target's has no bases, so that it is cheap to construct.
    fn is_plain(&self, class: &str) -> bool {
        self.program.lineage(class).len() == 1
            && self.program.class(class).is_some_and(|item| self.program.is_own(item))
    }

    /// The number that the only constructor gives a field which nothing assigns, for an object that
    /// was not constructed. Its arguments are what the rest of the compiler would pass.
    pub(super) fn constructed_number(&mut self, field: Item<'a>) -> Option<Value> {
        let is_field = field.declaration.in_class && matches!(field.kind(), Kind::Variable);
        let Parsed::Variable(variable) = field.parsed() else { return None };
        if !is_field
            || variable.ty.integer.is_none()
            || variable.is_static
            || !self.program.is_own(field)
        {
            return None;
        }
        let mut constructors = self.constructors(field.scope());
        constructors.retain(|item| item.has_body());
        let [constructor] = constructors[..] else { return None };
        let function = function_of(constructor)?;
        let (_, arguments) =
            function.member_initializers.iter().find(|(name, _)| **name == *field.name())?;
        if self.program.is_assigned(field) {
            return None;
        }
        let value = self.in_frame(Site::of(constructor), Shape::Any, |machine| {
            for parameter in &function.parameters {
                let value = machine.outside_value(&machine.shape(&parameter.ty), &parameter.name);
                machine.define(parameter.name.clone(), Shape::Any, value);
            }
            let arguments = machine.operands(arguments)?;
            machine.construct(&machine.shape(&variable.ty), &arguments)
        });
        value.ok().filter(|value| value.integer().is_some())
    }

    fn is_reference_field(&self, name: &str) -> bool {
        let fields = self.program.members(&self.frame.site.scope, name, |_| true);
        fields
            .iter()
            .any(|field| matches!(field.parsed(), Parsed::Variable(it) if it.ty.is_reference))
    }

    fn initialize_field(&mut self, field: &Address, arguments: &[Operand]) -> Run<()> {
        let shape = self.peek(field).map(|(_, shape)| shape.clone()).unwrap_or_default();
        let value = match (&shape, arguments) {
            (Shape::Class(class), [Operand::Place(given)])
                if given.cell < self.fixed_cells
                    && given.path.is_empty()
                    && (self.host.sole_object(class).is_some() || !self.is_plain(class)) =>
            {
                match self.outside_value(&shape, class) {
                    pointer @ Value::Pointer(_) if given.cell != field.cell => pointer,
                    _ => return Ok(()),
                }
            }
            (Shape::Class(class), [only]) if matches!(self.load(only), Value::Object(copied) if copied.class == *class) => {
                self.load(only)
            }
            (Shape::Class(class), _) if self.mode == Mode::Constructor && !self.is_plain(class) => {
                H::note_unconstructed(self, class, arguments);
                return Ok(());
            }
            (Shape::Any, [only]) => self.load(only),
            _ => self.construct(&shape, arguments)?,
        };
        self.put(field, value);
        Ok(())
    }

    /// Forgets the fields of an object, but not its class.
    pub(super) fn forget_object(&mut self, this: &Address, cause: &Arc<Cause>) {
        self.host.note_forgotten(this, cause);
        match self.peek(this) {
            Some((Value::Object(object), _)) => {
                (0..object.fields.len())
                    .for_each(|index| self.forget_place(&this.part(index), cause));
            }
            _ => self.forget_place(this, cause),
        }
    }
}
