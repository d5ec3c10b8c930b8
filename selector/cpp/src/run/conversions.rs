//! Types: what a written type means, conversions to it, and the values of LLVM's own classes.

use std::sync::Arc;

use super::expressions::truth_value;
use super::*;
use crate::program::Wanted;
use crate::source::Kind;
use crate::syntax::{Expression, Initializer, IntegerType, Parsed, Path, Type, Variable};

/// How many aliases may lead from one to the next.
const MAX_ALIASES: u32 = 8;

/// How well an argument suits a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    Converts,
    Near,
    Exact,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn shape(&self, ty: &Type) -> Shape {
        self.shape_at(ty, &self.frame.site, 0)
    }

    pub(super) fn shape_at(&self, ty: &Type, site: &Site, aliases: u32) -> Shape {
        let mut shape = match ty.integer {
            Some(integer) => Shape::Integer(integer),
            None => self.named_shape(&ty.path, site, aliases).unwrap_or_default(),
        };
        if ty.is_pointer && shape != Shape::NodePointer {
            shape = Shape::Pointer(Arc::new(shape));
        }
        ty.lengths.iter().fold(shape, |element, _| Shape::List(Arc::new(element)))
    }

    /// None if the name is not that of a type that we know.
    pub(super) fn named_shape(&self, path: &Path, site: &Site, aliases: u32) -> Option<Shape> {
        let argument = |index: usize| match path.arguments.get(index) {
            Some(Expression::Type(ty)) => self.shape_at(ty, site, aliases),
            Some(Expression::Name(path)) => {
                self.named_shape(path, site, aliases).unwrap_or_default()
            }
            _ => Shape::Any,
        };
        if let Some(integer) = IntegerType::named(&path.name) {
            return Some(Shape::Integer(integer));
        }
        if let Some(shape) = H::shape(&path.name, &argument) {
            return Some(shape);
        }
        Some(match &*path.name {
            "auto" | "void" => Shape::Any,
            "float" => Shape::Float(FloatFormat::Single),
            "double" => Shape::Float(FloatFormat::Double),
            "string" => Shape::Text,
            name if name.ends_with("iterator") => Shape::Any,
            "set" | "unordered_set" | "deque" | "list" => Shape::List(Arc::new(argument(0))),
            "function" => Shape::Any,
            "map" | "unordered_map" => Shape::List(Arc::new(Shape::Entry(Arc::new(argument(1))))),
            "optional" => Shape::Optional(Arc::new(argument(0))),
            "unique_ptr" | "shared_ptr" => Shape::Pointer(Arc::new(argument(0))),
            "pair" | "tuple" => Shape::Tuple((0..path.arguments.len()).map(argument).collect()),
            "vector" | "array" | "initializer_list" => Shape::List(Arc::new(argument(0))),

            name => {
                if let Some((Value::Shape(shape), _)) =
                    self.local(name).and_then(|at| self.peek(&at))
                {
                    return Some(shape.clone());
                }
                let item = *self.program.resolve(path, site, Wanted::Type).first()?;
                match (item.kind(), item.parsed()) {
                    (Kind::Class { .. }, _) => Shape::Class(item.inner_scope()),
                    (Kind::Enum, _) => Shape::Enum,
                    (_, Parsed::Alias(ty)) if aliases < MAX_ALIASES => {
                        self.shape_at(ty, &Site::of(item), aliases + 1)
                    }
                    _ => Shape::Any,
                }
            }
        })
    }

    /// The shape that `auto` takes from a value.
    pub(super) fn shape_of(&self, value: &Value) -> Shape {
        match value {
            Value::Integer(_, ty) => Shape::Integer(*ty),
            Value::Type(_) => Shape::ValueType,
            Value::Node(_) => Shape::Node,
            Value::ApInt(_) => Shape::ApInt,
            Value::Optional(inner) => Shape::Optional(Arc::new(self.shape_of(inner))),
            _ => Shape::Any,
        }
    }

    pub(super) fn fit(&self, value: &Value, shape: &Shape) -> Fit {
        match (value, shape) {
            (Value::Void, Shape::Ignored) => Fit::Exact,
            (Value::Unknown(_), _) | (_, Shape::Any) => Fit::Near,
            (Value::Node(_) | Value::NodePointer(_), Shape::Ignored) => Fit::Converts,
            (Value::Integer(_, from), Shape::Integer(to)) if from == to => Fit::Exact,
            (
                Value::Integer(..) | Value::Symbol(_),
                Shape::Integer(_) | Shape::Enum | Shape::Alignment,
            ) => Fit::Near,
            (Value::Float(..), Shape::Float(_) | Shape::ApFloat)
            | (Value::Text(_), Shape::Text)
            | (Value::Type(_), Shape::ValueType)
            | (Value::Node(_), Shape::Node)
            | (Value::NodePointer(_), Shape::NodePointer)
            | (Value::ApInt(_), Shape::ApInt)
            | (Value::Optional(_), Shape::Optional(_))
            | (Value::List(_), Shape::List(_) | Shape::Tuple(_))
            | (Value::Pointer(_), Shape::Pointer(_)) => Fit::Exact,
            (
                Value::Null,
                Shape::Node | Shape::NodePointer | Shape::Pointer(_) | Shape::Optional(_),
            ) => Fit::Near,
            (Value::Object(object), Shape::Class(class)) if object.class == *class => Fit::Exact,
            (Value::Object(object), Shape::Class(class))
                if self.program.derives_from(&object.class, class) =>
            {
                Fit::Near
            }
            (
                Value::Object(_) | Value::Symbol(_) | Value::Cursor(..) | Value::List(_),
                Shape::Pointer(_),
            ) => Fit::Near,
            (Value::NodePointer(_), Shape::Pointer(inner)) if **inner != Shape::Node => {
                Fit::Converts
            }
            (Value::Pointer(address), Shape::Class(_)) => {
                self.peek(address).map_or(Fit::No, |(object, _)| self.fit(object, shape))
            }
            (Value::Text(_), Shape::Pointer(_)) => Fit::Near,
            (_, Shape::List(inner) | Shape::Optional(inner)) => {
                self.fit(value, inner).min(Fit::Converts)
            }
            (Value::List(list), _) if list.is_braces => Fit::Converts,
            (Value::Integer(..), Shape::Float(_) | Shape::ValueType)
            | (Value::Float(..) | Value::Type(_), Shape::Integer(_))
            | (Value::Object(_), Shape::Node | Shape::Integer(_))
            | (
                Value::Node(_) | Value::NodePointer(_) | Value::Pointer(_),
                Shape::Integer(IntegerType::BOOL),
            )
            | (_, Shape::Class(_)) => Fit::Converts,
            _ => Fit::No,
        }
    }

    /// An implicit conversion.
    pub fn convert(&mut self, value: Value, shape: &Shape) -> Run<Value> {
        Ok(match (value, shape) {
            (_, Shape::Ignored) => Value::Void,
            (value @ Value::Unknown(_), _) | (value, Shape::Any) => value,
            (Value::Integer(value, _), Shape::Integer(ty)) => Value::Integer(ty.wrap(value), *ty),
            (Value::List(list), Shape::List(element)) => {
                if !list.is_braces && (list.element == **element || **element == Shape::Any) {
                    return Ok(Value::List(list));
                }
                let items = list.items.iter().map(|item| self.convert(item.clone(), element));
                let items = items.collect::<Run<_>>()?;
                Value::List(Arc::new(List {
                    items,
                    element: Shape::clone(element),
                    is_braces: false,
                }))
            }
            (Value::List(list), Shape::Tuple(parts)) if list.items.len() == parts.len() => {
                let items = list.items.iter().zip(&**parts);
                let items = items.map(|(item, shape)| self.convert(item.clone(), shape));
                Value::list(items.collect::<Run<Vec<_>>>()?)
            }
            (Value::List(pair), Shape::Entry(shape)) if pair.items.len() == 2 => {
                Value::list([pair.items[0].clone(), self.convert(pair.items[1].clone(), shape)?])
            }
            (Value::List(list), Shape::Pointer(_)) if !list.items.is_empty() => Value::List(list),
            (Value::List(list), _) if list.is_braces => {
                let arguments: Vec<Operand> =
                    list.items.iter().cloned().map(Operand::Value).collect();
                self.construct(shape, &arguments)?
            }
            (value, Shape::Integer(IntegerType::BOOL)) => truth_value(self.truth(&value)),
            (Value::Float(value, _), Shape::Integer(ty))
                if ty.wrap(value as i128) == value as i128 =>
            {
                Value::Integer(value as i128, *ty)
            }
            (Value::Integer(value, _), Shape::Float(format)) => {
                Value::Float(format.round(value as f64), *format)
            }
            (Value::Float(value, _), Shape::Float(format)) => {
                Value::Float(format.round(value), *format)
            }
            (Value::Integer(value, _), Shape::Alignment) => Value::from(value as u64),
            (Value::Integer(number, _), Shape::ValueType) => {
                match self.host.numbered_type(number) {
                    Some(ty) => Value::Type(ty),
                    None => self.unknown(format!("no value type has the number {number}")),
                }
            }
            (Value::Integer(0, _), Shape::Pointer(_) | Shape::NodePointer) => Value::Null,
            (Value::Null, Shape::Optional(_)) => Value::Null,
            (Value::Optional(value), Shape::Optional(inner)) => {
                Value::Optional(Arc::new(self.convert(Value::clone(&value), inner)?))
            }
            (value, Shape::Optional(inner)) => {
                Value::Optional(Arc::new(self.convert(value, inner)?))
            }
            (Value::Null, Shape::List(_)) => self.convert(Value::list([]), shape)?,
            (value, Shape::List(element)) => Value::list([self.convert(value, element)?]),
            (Value::Object(object), Shape::Node | Shape::NodePointer)
                if &*object.class == "SDUse" =>
            {
                let getter = if *shape == Shape::Node { "get" } else { "getUser" };
                let value = self.method(Value::Object(object).into(), getter, &[], &[])?;
                self.load(&value)
            }
            (value @ (Value::Object(_) | Value::Pointer(_)), Shape::Class(_)) => value,
            (value, Shape::Class(_)) => self.construct(shape, &[value.into()])?,
            // Generated constants keep their names, since C++ holds them only where they fit.
            (value @ (Value::Symbol(_) | Value::Type(_)), Shape::Integer(_)) => value,
            (value @ Value::Object(_), Shape::Integer(ty)) => {
                match self.member_operator(&value.clone().into(), "operator unsigned", &[])? {
                    Some(number) => self.convert(self.load(&number), shape)?,
                    None if *ty == IntegerType::UINT64 => value,
                    None => self.unknown("a conversion is not modelled"),
                }
            }
            (
                value,
                Shape::Enum | Shape::Pointer(_) | Shape::NodePointer | Shape::NodeReference,
            ) => value,
            (value, shape) if self.fit(&value, shape) >= Fit::Near => value,
            _ => self.unknown("a conversion is not modelled"),
        })
    }

    pub(super) fn initial_value(&mut self, variable: &Variable, shape: &Shape) -> Run<Value> {
        let value = match &variable.initializer {
            Initializer::Value(value) => {
                let value = self.value(value)?;
                self.convert(value, shape)?
            }
            Initializer::Arguments(arguments) => {
                let arguments = self.operands(arguments)?;
                self.construct(shape, &arguments)?
            }
            Initializer::None => match shape {
                Shape::Integer(_) if &*variable.ty.path.name == "Register" => Value::from(0u32),
                Shape::Any
                | Shape::Integer(_)
                | Shape::Enum
                | Shape::Float(_)
                | Shape::NodePointer
                | Shape::Pointer(_) => {
                    self.unknown(format!("`{}` has no value that tdls can find", variable.name))
                }
                _ => self.construct(shape, &[])?,
            },
        };
        self.padded(value, variable)
    }

    /// Fills an array up to its written length.
    fn padded(&mut self, value: Value, variable: &Variable) -> Run<Value> {
        let length = match (variable.ty.lengths.first(), variable.ty.path.arguments.get(1)) {
            (Some(Some(length)), _) => self.value(length)?,
            (None, Some(length)) if &*variable.ty.path.name == "array" => self.value(length)?,
            _ => return Ok(value),
        };
        let (Value::List(mut list), Some(length @ ..=MAX_LIST_LENGTH)) = (value, length.index())
        else {
            return Ok(self.unknown(format!("the length of `{}` is not known", variable.name)));
        };
        if list.items.len() < length {
            let filler = match list.element {
                Shape::List(_) => self.unknown("nested arrays are not modelled"),
                _ => self.construct(&list.element, &[])?,
            };
            Arc::make_mut(&mut list).items.resize(length, filler);
        }
        Ok(Value::List(list))
    }

    /// `Type(arguments)`
    pub fn construct(&mut self, shape: &Shape, arguments: &[Operand]) -> Run<Value> {
        if let Shape::Class(class) = shape {
            return self.construct_class(class, arguments);
        }
        let values: Vec<Value> = arguments.iter().map(|argument| self.load(argument)).collect();
        Ok(match (shape, &values[..]) {
            (Shape::Ignored, _) => Value::Void,
            (Shape::Integer(ty), []) => Value::Integer(0, *ty),
            (Shape::Enum, []) => Value::from(0),
            (Shape::Float(format), []) => Value::Float(0.0, *format),
            (Shape::Text, []) => Value::Text(Name::default()),
            (Shape::Text, [first @ Value::Text(_), second @ Value::Text(_)]) => {
                self.binary(crate::syntax::Binary::Add, first, second)
            }
            (Shape::ValueType, []) => Value::Type(crate::ValueType::INVALID),
            (Shape::Alignment, []) => Value::from(1u64),
            (Shape::Node | Shape::NodePointer | Shape::Pointer(_) | Shape::Optional(_), []) => {
                Value::Null
            }
            (Shape::Node, [Value::Null, _]) => Value::Null,
            (Shape::ApFloat, [Value::Text(_), Value::Integer(value, _)])
                if let Some(format) = FloatFormat::of_semantics(&values[0]) =>
            {
                Value::Float(format.round(*value as f64), format)
            }
            (Shape::Node, [Value::NodePointer(node), Value::Integer(result @ 0..1024, _)]) => {
                Value::Node(node.result(*result as usize))
            }
            (Shape::ApInt, []) => Value::ApInt(ApInt::BIT),
            (Shape::ApInt, [Value::Integer(width, _), Value::Integer(value, _), rest @ ..]) => {
                let is_signed = rest.first().and_then(Value::integer).is_some_and(|flag| flag != 0);
                let value =
                    if is_signed { IntegerType::INT64 } else { IntegerType::UINT64 }.wrap(*value);
                match ApInt::new(value as u128, *width) {
                    Some(value) => Value::ApInt(value),
                    None => self.unknown("integers wider than 128 bits are not modelled"),
                }
            }
            (Shape::ApFloat, [semantics, Value::ApInt(bits)]) => {
                let format = FloatFormat::of_semantics(semantics);
                match format.and_then(|format| Some((format.decode(bits.unsigned())?, format))) {
                    Some((value, format)) => Value::Float(value, format),
                    None => self.unknown("a floating-point format is not modelled"),
                }
            }
            (Shape::Tuple(parts), []) => {
                let parts = parts.iter().map(|part| self.construct(part, &[]));
                Value::list(parts.collect::<Run<Vec<_>>>()?)
            }
            (Shape::Tuple(parts), [_, _, ..]) if parts.is_empty() => Value::list(values),
            (Shape::List(_), []) | (Shape::Tuple(_), [_, _, ..]) => {
                self.convert(Value::list(values), shape)?
            }
            (Shape::List(_), [first, end]) if let Some(items) = self.range(first, end) => {
                self.convert(items, shape)?
            }
            (Shape::List(element), [count @ Value::Integer(..), filler @ ..]) => {
                let filler = self.construct(element, &arguments[1..1 + filler.len()])?;
                match count.index().filter(|&count| count <= MAX_LIST_LENGTH) {
                    Some(count) => self.convert(Value::list(vec![filler; count]), shape)?,
                    None => self.unknown("a list is too long"),
                }
            }
            (shape, [only]) if *shape != Shape::Any => self.convert(only.clone(), shape)?,
            _ => self.unknown_from(&values, || "a constructor is not modelled".into()),
        })
    }
}
