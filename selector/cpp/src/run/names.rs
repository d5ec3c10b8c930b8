//! What a name means: a variable, a field, a constant of the target's C++, or a record.

use super::*;
use crate::program::Wanted;
use crate::source::{Item, Kind};
use crate::syntax::{Binary, Expression, Initializer, IntegerType, Parsed, Path, Variable};

impl Site {
    pub(crate) fn of(item: Item<'_>) -> Site {
        Site { file: Some(item.file.clone()), scope: item.scope().clone(), this: None }
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn local(&self, name: &str) -> Option<Address> {
        let cells = self.memory.get(self.frame.base..)?;
        let index = cells.iter().rposition(|cell| &*cell.name == name)?;
        Some(match &cells[index].value {
            Value::Alias(address) => address.clone(),
            _ => Address::of(self.frame.base + index),
        })
    }

    /// Where a field of an object is, or what it refers to.
    pub fn field_address(&self, object: &Address, name: &str) -> Option<Address> {
        let (Value::Object(fields), _) = self.peek(object)? else { return None };
        let index = fields.fields.iter().position(|cell| &*cell.name == name)?;
        Some(match &fields.fields[index].value {
            Value::Alias(address) => address.clone(),
            _ => object.part(index),
        })
    }

    pub(super) fn own_field(&self, name: &str) -> Option<Address> {
        self.field_address(self.frame.site.this.as_ref()?, name)
    }

    pub(super) fn name(&mut self, path: &Path) -> Run<Operand> {
        Ok(self.find_name(path)?.unwrap_or_else(|| self.unknown(self.missing(path)).into()))
    }

    pub(super) fn missing(&self, name: impl std::fmt::Display) -> String {
        match self.program.index() {
            Some(_) => format!("`{name}` is not in the C++ that tdls reads"),
            None => format!("`{name}` needs the target's C++ files, which were not found"),
        }
    }

    pub(super) fn find_name(&mut self, path: &Path) -> Run<Option<Operand>> {
        if path.scope.is_empty()
            && let Some(address) = self.local(&path.name).or_else(|| self.own_field(&path.name))
        {
            // The parser can read `a < b && c > d` as a template.
            if !path.arguments.is_empty() {
                return Err(self.unsupported(&format!("{path} <")));
            }
            return Ok(Some(Operand::Place(address)));
        }
        if let Some(value) = path.id.and_then(|id| self.program.named_constants.get(&id)) {
            return Ok(Some(value.into()));
        }
        let program = self.program;
        let constant = |value: Value| {
            path.id.map(|id| program.named_constants.insert(id, value.clone()));
            Ok(Some(value.into()))
        };
        let site = self.frame.site.clone();
        let function = || Value::Function(Arc::new((path.clone(), site.clone())));
        if path.name.ends_with("SDNode") {
            return constant(function());
        }
        if let Some(value) = H::constant(self, path) {
            return constant(value);
        }
        if let Some(&item) = program.resolve(path, &site, Wanted::Value).first()
            && !item.is_constructor()
        {
            let value = match item.kind() {
                Kind::Function { .. } => function(),
                Kind::Enumerator { .. } => return constant(self.declared_value(item)?),
                _ => self.declared_value(item)?,
            };
            // In a method of an object that became unknown, its fields are unknown too.
            let this = self.frame.site.this.clone().map(|this| self.load(&Operand::Place(this)));
            let is_field = item.declaration.in_class && matches!(item.kind(), Kind::Variable);
            return Ok(Some(
                this.filter(|this| is_field && this.cause().is_some()).unwrap_or(value).into(),
            ));
        }
        match H::generated_constant(self, path) {
            Some(value) => constant(value),
            None => Ok(self.named_shape(path, &site, 0).map(|shape| Value::Shape(shape).into())),
        }
    }

    /// The value of a constant, an enumerator, or a field of an object that was not constructed.
    fn declared_value(&mut self, item: Item<'a>) -> Run<Value> {
        if let Some(value) = self.program.constant(item).or_else(|| H::declared_value(self, item)) {
            return Ok(value);
        }
        if self.mode != Mode::Constructor
            && let Some(value) = self.constructed_number(item)
        {
            return Ok(value);
        }
        let mode = std::mem::replace(&mut self.mode, Mode::Exact);
        let value = self.in_frame(Site::of(item), Shape::Any, |machine| {
            machine.position = machine
                .file
                .map(|file| (file, item.declaration.name.clone()))
                .or(machine.position.take());
            machine.evaluate_declaration(item)
        });
        self.mode = mode;
        let value = match value {
            Err(Stop::Stuck(cause)) => Value::Unknown(cause),
            value => value?,
        };
        // An option is the subtarget's to set.
        let varies = matches!(item.parsed(), Parsed::Variable(variable) if is_option(variable));
        if !varies && !matches!(value, Value::Unknown(_) | Value::Pointer(_) | Value::Object(_)) {
            self.program.remember_constant(item, value.clone());
        }
        Ok(value)
    }

    fn evaluate_declaration(&mut self, item: Item<'a>) -> Run<Value> {
        let name = item.name();
        match (item.kind(), item.parsed()) {
            (Kind::Enumerator { step }, parsed) => {
                let base = match parsed {
                    Parsed::Expression(base) => self.value(base)?,
                    Parsed::Empty => Value::from(0),
                    _ => Value::Void,
                };
                let value = match step {
                    Some(0) => base,
                    Some(step) => self.binary(Binary::Add, &base, &Value::from(i64::from(*step))),
                    None => Value::Void,
                };
                Ok(match value {
                    Value::Integer(value, _) if IntegerType::INT.wrap(value) == value => {
                        Value::Integer(value, IntegerType::INT)
                    }
                    Value::Integer(..) | Value::Symbol(_) => value,
                    _ => Value::symbol(SymbolKind::Other, name),
                })
            }
            (_, Parsed::Expression(value)) => self.value(value),
            (_, Parsed::Variable(variable)) => self.variable_value(item, variable),
            _ => Ok(self.unknown(format!("`{name}` is C++ that tdls cannot run"))),
        }
    }

    fn variable_value(&mut self, item: Item<'a>, variable: &Variable) -> Run<Value> {
        if is_option(variable) {
            return self.option_value(variable);
        }
        let shape = self.shape(&variable.ty);
        let is_text = matches!(variable.initializer, Initializer::Value(Expression::Text(_)));
        let is_constant = variable.ty.is_const
            && (!variable.ty.is_pointer || is_text)
            && (variable.is_static || !item.declaration.in_class);
        let has_initializer = !matches!(variable.initializer, Initializer::None);
        let is_option =
            self.program.is_model(item) && self.host.sole_object(item.scope()).is_none();
        if has_initializer && (is_constant || is_option) {
            return self.initial_value(variable, &shape);
        }
        Ok(self.outside_value(&shape, &variable.name))
    }

    /// What is known of a value that the rest of the compiler provides: at most its class.
    pub fn outside_value(&self, shape: &Shape, name: &str) -> Value {
        match shape {
            Shape::Pointer(class) if matches!(**class, Shape::Class(_)) => {
                self.outside_value(class, name)
            }
            Shape::Class(class) => match self.host.sole_object(class) {
                Some(address) => Value::Pointer(address),
                None => Value::opaque(class.clone(), self.program.is_modelled(class)),
            },
            _ => self.unknown(format!("`{name}` is set outside the code that tdls runs")),
        }
    }

    /// A command-line option of LLVM has its default value, unless `llc` was given one.
    fn option_value(&mut self, variable: &Variable) -> Run<Value> {
        let Initializer::Arguments(modifiers) = &variable.initializer else {
            return Ok(self.unknown(format!("the default of `{}` is not known", variable.name)));
        };
        let shape = match variable.ty.path.arguments.first() {
            Some(Expression::Type(ty)) => self.shape(ty),
            Some(Expression::Name(path)) => {
                self.named_shape(path, &self.frame.site, 0).unwrap_or_default()
            }
            _ => Shape::Any,
        };
        if let Some(Expression::Text(name)) = modifiers.first()
            && let Some(given) = self.host.option(name)
        {
            return self.construct(&shape, &[Value::from(given).into()]);
        }
        let initial = modifiers.iter().find_map(|modifier| match modifier {
            Expression::Call(path, arguments) if &*path.name == "init" => Some(&arguments[..]),
            _ => None,
        });
        let arguments = self.operands(initial.unwrap_or_default())?;
        self.construct(&shape, &arguments)
    }

    pub(super) fn field(&mut self, object: &Operand, name: &Name) -> Run<Operand> {
        let part = |index: usize, value: &Value| match (object, value) {
            (_, Value::Alias(address)) => Operand::Place(address.clone()),
            (Operand::Place(address), _) => Operand::Place(address.part(index)),
            _ => Operand::Value(value.clone()),
        };
        match object {
            Operand::Within(..) => return Ok(object.clone()),
            Operand::Either(_, cause) => return Err(Stop::Stuck(cause.clone())),
            _ => {}
        }
        let whole = self.load(object);
        match (&whole, &**name) {
            (Value::Pointer(address), _) => {
                return self.field(&Operand::Place(address.clone()), name);
            }
            (Value::Type(_), "SimpleTy") | (Value::List(_), "VTs") => return Ok(object.clone()),
            (Value::List(types), "NumVTs") => {
                return Ok(Value::from(types.items.len() as u32).into());
            }
            // The host gives the fields of its own objects through getters.
            (Value::NodePointer(_) | Value::Symbol(_), _) => {
                return self.method(object.clone(), &format!("__{name}"), &[], &[]);
            }
            (Value::List(pair), "first" | "second") if pair.items.len() == 2 => {
                let index = usize::from(&**name == "second");
                return Ok(part(index, &pair.items[index]));
            }
            (Value::Object(whole), _) => {
                if let Some(index) = whole.fields.iter().position(|cell| cell.name == *name) {
                    return Ok(part(index, &whole.fields[index].value));
                }
                let is_variable =
                    |kind: &Kind| matches!(kind, Kind::Variable | Kind::Enumerator { .. });
                if let Some(&item) = self.program.members(&whole.class, name, is_variable).first() {
                    return self.declared_value(item).map(Operand::Value);
                }
            }
            _ => {}
        }
        Ok(self.unknown_from([&whole], || self.missing(name)).into())
    }

    /// The namespaces that are open in the current function.
    pub fn used_namespaces(&self) -> Vec<Name> {
        let site = &self.frame.site;
        let used = site.file.iter().flat_map(|file| &file.outline().used_namespaces);
        let outer = site.scope.match_indices("::").map(|(at, _)| site.scope[..at].into());
        used.chain([&site.scope]).cloned().chain(outer).collect()
    }
}

fn is_option(variable: &Variable) -> bool {
    (&*variable.ty.path.scope, &*variable.ty.path.name) == ("cl", "opt")
}
