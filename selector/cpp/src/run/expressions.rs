//! Evaluates expressions to values or places.

use std::sync::Arc;

use super::*;
use crate::syntax::{Binary, Expression, IntegerType, Lambda, Type, Unary};

/// The value of a condition, or why it is unknown.
pub type Truth = Result<bool, Arc<Cause>>;

pub(super) fn truth_value(truth: Truth) -> Value {
    truth.map_or_else(Value::Unknown, Value::from)
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Evaluates an expression, and reads the result.
    pub fn value(&mut self, expression: &Expression) -> Run<Value> {
        Ok(match self.operand(expression)? {
            Operand::Value(value) => value,
            place => self.load(&place),
        })
    }

    pub(super) fn condition(&mut self, expression: &Expression) -> Run<Truth> {
        let value = self.value(expression)?;
        Ok(self.truth(&value))
    }

    pub(crate) fn truth(&mut self, value: &Value) -> Truth {
        let cause = match value {
            Value::Integer(value, _) => return Ok(*value != 0),
            Value::Float(value, _) => return Ok(*value != 0.0),
            Value::Null => return Ok(false),
            Value::Node(_)
            | Value::NodePointer(_)
            | Value::Pointer(_)
            | Value::Optional(_)
            | Value::Closure(_)
            | Value::Cursor(..)
            | Value::Text(_)
            | Value::List(_)
            | Value::Function(_) => return Ok(true),
            Value::Symbol(symbol) if symbol.kind != SymbolKind::Other => return Ok(true),
            Value::Object(object) if object.is_exact => {
                match self.member_operator(&value.clone().into(), "operator bool", &[]) {
                    // The object stands for a pointer to it.
                    Ok(None) => return Ok(true),
                    Ok(Some(holds)) => return self.truth(&self.load(&holds)),
                    Err(Stop::Stuck(cause) | Stop::Abandoned(cause)) => cause,
                    Err(Stop::Ended) => self.cause("a conversion to bool does not return"),
                }
            }
            Value::Unknown(cause) => cause.clone(),
            _ => self.cause("a conversion to bool is not modelled"),
        };
        if self.mode == Mode::Likely {
            self.chose_blindly |= self.in_td_code();
            return Ok(false);
        }
        Err(cause)
    }

    /// Evaluates expressions in order.
    pub fn operands(&mut self, expressions: &[Expression]) -> Run<Vec<Operand>> {
        expressions.iter().map(|expression| self.operand(expression)).collect()
    }

    /// Evaluates expressions in order, and reads each result.
    pub fn values(&mut self, expressions: &[Expression]) -> Run<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    /// Evaluates an expression to a value or a place.
    pub fn operand(&mut self, expression: &Expression) -> Run<Operand> {
        self.step()?;
        match expression {
            Expression::Integer(value, ty) => Ok(Value::Integer(*value, *ty).into()),
            Expression::Name(path) => self.name(path),
            _ => with_stack(|| self.compound(expression)),
        }
    }

    fn compound(&mut self, expression: &Expression) -> Run<Operand> {
        let value = match expression {
            Expression::Integer(..) | Expression::Name(_) => return self.operand(expression),
            Expression::Float { value, is_single: true } => {
                Value::Float(*value, FloatFormat::Single)
            }
            Expression::Float { value, .. } => Value::Float(*value, FloatFormat::Double),
            Expression::Text(text) => Value::Text(text.clone()),
            Expression::Null => Value::Null,
            Expression::This => match &self.frame.site.this {
                Some(address) => Value::Pointer(address.clone()),
                None => self.unknown("`this` is used outside a class"),
            },
            Expression::Type(ty) => Value::Shape(self.shape(ty)),
            Expression::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                self.unary(*operator, &operand)
            }
            Expression::Binary(operator, operands) => {
                let operands = [self.value(&operands[0])?, self.value(&operands[1])?];
                self.operate(*operator, operands)?
            }
            Expression::Logical { stops_at, operands } => self.logical(*stops_at, operands)?,
            Expression::Assign(operator, operands) => return self.assign(*operator, operands),
            Expression::Step { operator, target, gives_old } => {
                let target = self.operand(target)?;
                let old = self.load(&target);
                let name = if *operator == Binary::Add { "operator++" } else { "operator--" };
                if self.member_operator(&target, name, &[])?.is_none() {
                    let new = self.binary(*operator, &old, &Value::from(1));
                    self.store(&target, new)?;
                }
                return Ok(if *gives_old { old.into() } else { target });
            }
            Expression::Conditional(parts) => return self.conditional(parts),
            Expression::Comma(operands) => {
                self.operand(&operands[0])?;
                return self.operand(&operands[1]);
            }
            Expression::Dereference(pointer) => {
                let pointer = self.operand(pointer)?;
                return self.dereference(pointer);
            }
            Expression::AddressOf(operand) => {
                let operand = self.operand(operand)?;
                self.address_of(operand)?
            }
            Expression::Field(object, name) => {
                let object = self.operand(object)?;
                return self.field(&object, name);
            }
            Expression::Index(operands) => {
                let (list, index) = (self.operand(&operands[0])?, self.value(&operands[1])?);
                return self.element(list, index);
            }
            Expression::Call(path, arguments) => return self.call_expression(path, arguments),
            Expression::Method(receiver, path, arguments) => {
                return self.method_expression(receiver, path, arguments);
            }
            Expression::Apply(function, arguments) => {
                let (function, arguments) = (self.value(function)?, self.operands(arguments)?);
                return self.apply(&function, &arguments);
            }
            Expression::Cast(ty, operand) => return self.cast(ty, operand),
            Expression::New(ty, arguments) => {
                let (shape, arguments) = (self.shape(ty), self.operands(arguments)?);
                self.make(&shape, &arguments)?
            }
            Expression::SizeOf(operand) => match self.value(operand)? {
                Value::Integer(_, ty) | Value::Shape(Shape::Integer(ty)) => {
                    u64::from(ty.bits.div_ceil(8)).into()
                }
                _ => self.unknown("`sizeof` is known only for integers"),
            },
            Expression::List(items) => {
                let items = self.values(items)?;
                Value::List(Arc::new(List { items, element: Shape::Any, is_braces: true }))
            }
            Expression::Lambda(lambda) => self.closure(lambda),
            Expression::Unsupported(text) => return Err(self.unsupported(text)),
        };
        Ok(value.into())
    }

    /// `new Type(arguments)`. What a constructor makes outlives the run, so only its class is kept.
    pub fn make(&mut self, shape: &Shape, arguments: &[Operand]) -> Run<Value> {
        match shape {
            Shape::Class(class) if self.mode == Mode::Constructor => {
                Ok(Value::opaque(class.clone(), true))
            }
            _ => self.construct(shape, arguments).map(|value| self.allocate(value)),
        }
    }

    fn logical(&mut self, stops_at: bool, [left, right]: &[Expression; 2]) -> Run<Value> {
        let rest = |machine: &mut Self| {
            machine.decided = None;
            machine.condition(right).map(truth_value)
        };
        match self.condition(left)? {
            Ok(holds) if holds == stops_at => Ok(holds.into()),
            Ok(_) => rest(self),
            Err(cause) => self.explore(&cause, 2, |machine, arm| match arm {
                0 => Ok(stops_at.into()),
                _ => rest(machine),
            }),
        }
    }

    fn conditional(&mut self, [condition, arms @ ..]: &[Expression; 3]) -> Run<Operand> {
        let arm = |machine: &mut Self, index: usize| {
            let chosen = machine.operand(&arms[index])?;
            let Value::Integer(value, ty) = machine.load(&chosen) else { return Ok(chosen) };
            // The result has the common type of both arms.
            let common = machine.integer_type(&arms[1 - index]).map_or(ty, |other| {
                if other == ty { ty } else { operators::common_type(ty, other) }
            });
            Ok(if common == ty {
                chosen
            } else {
                Value::Integer(common.wrap(value), common).into()
            })
        };
        match self.condition(condition)? {
            Ok(holds) => arm(self, usize::from(!holds)),
            Err(cause) => {
                let mut places = Vec::new();
                let joined = self.explore(&cause, 2, |machine, index| {
                    let chosen = arm(machine, index)?;
                    if let Operand::Place(place) = &chosen {
                        places.push(place.clone());
                    }
                    Ok(machine.load(&chosen))
                })?;
                Ok(places.try_into().map_or(joined.into(), |places| Operand::Either(places, cause)))
            }
        }
    }

    /// The type of an integer expression, where it shows without running it.
    fn integer_type(&mut self, expression: &Expression) -> Option<IntegerType> {
        match expression {
            Expression::Integer(_, ty) => Some(*ty),
            Expression::Cast(ty, _) => ty.integer,
            Expression::Name(path) => match self.peek(&self.local(&path.name)?)? {
                (Value::Integer(_, ty), _) | (_, Shape::Integer(ty)) => Some(*ty),
                _ => None,
            },
            Expression::Unary(operator, operand) if *operator != Unary::Not => {
                self.integer_type(operand).map(operators::promoted)
            }
            Expression::Binary(Binary::ShiftLeft | Binary::ShiftRight, operands) => {
                self.integer_type(&operands[0]).map(operators::promoted)
            }
            Expression::Binary(operator, operands) if !operators::is_comparison(*operator) => {
                let (left, right) =
                    (self.integer_type(&operands[0]), self.integer_type(&operands[1]));
                Some(operators::common_type(left.or(right)?, right.or(left)?))
            }
            _ => None,
        }
    }

    fn assign(
        &mut self,
        operator: Option<Binary>,
        [target, source]: &[Expression; 2],
    ) -> Run<Operand> {
        let mut value = self.value(source)?;
        if let Expression::Call(path, targets) = target
            && &*path.name == "tie"
        {
            for (index, target) in self.operands(targets)?.iter().enumerate() {
                let part = self.element(value.clone().into(), Value::from(index as u64))?;
                self.store(target, self.load(&part))?;
            }
            return Ok(value.into());
        }
        let place = self.operand(target)?;
        if let (Expression::Dereference(_), Operand::Value(Value::Unknown(cause))) =
            (target, &place)
        {
            return Err(Stop::Stuck(cause.clone()));
        }
        if let Some(operator) = operator {
            let operands = [place.clone(), value.clone().into()];
            if self.overloaded(operator.functions()[1], &operands)?.is_some() {
                return Ok(place);
            }
            value = self.binary(operator, &self.load(&place), &value);
        }
        self.store(&place, value)?;
        Ok(place)
    }

    fn cast(&mut self, ty: &Type, operand: &Expression) -> Run<Operand> {
        // The parser reads `(a) - b` and `(a) & b` as casts.
        if let Some(address) = self.local(&ty.path.name)
            && !matches!(self.peek(&address), Some((Value::Shape(_), _)))
        {
            return Err(self.unsupported(&format!("({})", ty.path)));
        }
        let (shape, operand) = (self.shape(ty), self.operand(operand)?);
        if ty.is_reference || &*ty.path.name == "void" {
            return Ok(operand);
        }
        self.convert(self.load(&operand), &shape).map(Operand::Value)
    }

    fn element(&mut self, list: Operand, index: Value) -> Run<Operand> {
        let whole = self.load(&list);
        Ok(match (&whole, &list, index.index()) {
            (Value::List(map), ..) if matches!(map.element, Shape::Entry(_)) => {
                return self.map_entry(&list, map, index);
            }
            (Value::List(items), Operand::Place(address), Some(at)) if at < items.items.len() => {
                Operand::Place(address.part(at))
            }
            (Value::List(items), _, Some(at)) if at < items.items.len() => {
                items.items[at].clone().into()
            }
            (Value::Text(text), _, Some(at)) if let Some(found) = text::character(text, at) => {
                Operand::Value(found)
            }
            (Value::ApInt(_) | Value::Object(_), ..) => {
                let index = [index.into()];
                return match self.member_operator(&list, "operator[]", &index)? {
                    Some(element) => Ok(element),
                    None => self.method(list, "test", &[], &index),
                };
            }
            (Value::Pointer(_) | Value::Cursor(..), ..) => {
                let element = self.binary(Binary::Add, &whole, &index);
                if let Value::Unknown(cause) = element {
                    return Err(Stop::Stuck(cause));
                }
                return self.dereference(element.into());
            }
            (_, list, _) => {
                let known = [&whole, &index].into_iter().find_map(Value::cause).cloned();
                let cause = known.unwrap_or_else(|| self.cause("an index is out of range"));
                match list {
                    Operand::Place(address) | Operand::Within(address, _) => {
                        Operand::Within(address.clone(), cause)
                    }
                    _ => Value::Unknown(cause).into(),
                }
            }
        })
    }

    fn closure(&self, lambda: &Arc<Lambda>) -> Value {
        let captured = lambda.captures.iter().filter_map(|(name, by_reference)| {
            let address = self.local(name)?;
            let (value, shape) = self.peek(&address)?;
            let value = if *by_reference { Value::Alias(address.clone()) } else { value.clone() };
            Some(Cell { name: name.clone(), shape: shape.clone(), value })
        });
        let site = self.frame.site.clone();
        Value::Closure(Arc::new(Closure {
            lambda: lambda.clone(),
            captured: captured.collect(),
            site,
        }))
    }
}
