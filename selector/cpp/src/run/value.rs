//! The values of a running C++ function, each of which may be unknown.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{ApInt, FloatFormat};
use crate::source::{CppPlace, SourceFile};
use crate::syntax::{IntegerType, Lambda, Name, Path};
use crate::{NodeId, NodeValue, ValueType};

/// Why something is unknown.
#[derive(Clone, Debug)]
pub struct Cause {
    /// For the user.
    pub reason: String,
    /// The code that could not be followed.
    pub place: Option<CppPlace>,
    /// The call in the `.td` code that led here.
    pub call: Option<Name>,
}

/// A constant of a generated enum. Its number is not known, but different names are not equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// What it names.
    pub kind: SymbolKind,
    /// Without its namespace.
    pub name: Name,
}

/// What a [`Symbol`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// The name is qualified, as in `ISD::ADD`.
    Opcode,
    /// An instruction, register, intrinsic, feature or the like, by the name of its record.
    Record,
    /// A register that selection has made.
    VirtualRegister,
    /// A global, a basic block or another object of the function, by its name in the DAG.
    Entity,
    /// An enumerator whose number we cannot work out.
    Other,
}

/// What the interpreter needs of a type: how to convert to it and how to make one.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Shape {
    /// `auto`, or a type that we do not know.
    #[default]
    Any,
    Integer(IntegerType),
    Enum,
    Float(FloatFormat),
    Text,
    ValueType,
    Node,
    NodePointer,
    /// An `SDNode &`, which is held as the pointer and is its own address.
    NodeReference,
    ApInt,
    ApFloat,
    Alignment,
    /// A type whose values make no difference, such as a source location.
    Ignored,
    Optional(Arc<Shape>),
    List(Arc<Shape>),
    Tuple(Arc<[Shape]>),
    /// A key with a value of this shape. A map is a list of them.
    Entry(Arc<Shape>),
    Class(Name),
    Pointer(Arc<Shape>),
}

/// A variable, a parameter or a field.
#[derive(Clone, Debug)]
pub struct Cell {
    /// Of the variable.
    pub name: Name,
    /// Its declared type.
    pub shape: Shape,
    /// What it holds now.
    pub value: Value,
}

/// A cell of the memory, and the fields and elements that lead from it to a part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// The index of a variable in memory.
    pub cell: usize,
    /// The members and elements that lead from there.
    pub path: SmallVec<[u32; 4]>,
}

impl Address {
    /// A whole cell.
    pub fn of(cell: usize) -> Address {
        Address { cell, path: SmallVec::new() }
    }

    /// A field or element of what is here.
    pub fn part(&self, index: usize) -> Address {
        let mut part = self.clone();
        part.path.push(index as u32);
        part
    }

    /// What this is a part of, and which part.
    pub(crate) fn whole(&self) -> Option<(Address, usize)> {
        let mut whole = self.clone();
        let index = whole.path.pop()?;
        Some((whole, index as usize))
    }
}

/// An object of a class.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its name.
    pub class: Name,
    /// Empty if no constructor was run, so that only the class is known.
    pub fields: Vec<Cell>,
    /// Whether it cannot be of a derived class.
    pub is_exact: bool,
}

/// An array, a vector, a pair or `{a, b}`.
#[derive(Clone, Debug)]
pub struct List {
    /// In order.
    pub items: Vec<Value>,
    /// The type of each.
    pub element: Shape,
    /// Braces take their meaning from the type that they are converted to.
    pub is_braces: bool,
}

/// Where code stands, which decides what its names mean.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// None in `.td` code.
    pub file: Option<Arc<SourceFile>>,
    /// The class or namespace that the code stands in.
    pub scope: Name,
    /// The object of a method.
    pub this: Option<Address>,
}

/// A lambda, with what it captured.
#[derive(Debug)]
pub struct Closure {
    /// Its code.
    pub lambda: Arc<Lambda>,
    /// Its own copies of variables.
    pub captured: Vec<Cell>,
    /// Where it was written.
    pub site: Site,
}

/// What a variable holds.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Value {
    Void,
    /// A null pointer, an empty `SDValue` or an empty optional.
    Null,
    Integer(i128, IntegerType),
    /// A `float`, a `double` or an `APFloat`.
    Float(f64, FloatFormat),
    Text(Name),
    Symbol(Symbol),
    /// An `MVT` or `EVT`.
    Type(ValueType),
    /// An `SDValue`.
    Node(NodeValue),
    NodePointer(NodeId),
    ApInt(ApInt),
    Optional(Arc<Value>),
    List(Arc<List>),
    /// An iterator that can only read.
    Cursor(Arc<List>, usize),
    Object(Arc<Object>),
    Pointer(Address),
    /// What the cell of a reference holds.
    Alias(Address),
    Closure(Arc<Closure>),
    /// A function, or a subclass of `SDNode` as a template argument.
    Function(Arc<(Path, Site)>),
    /// A type as a template argument.
    Shape(Shape),
    Unknown(Arc<Cause>),
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::Integer(value.into(), IntegerType::BOOL)
    }
}

impl From<u32> for Value {
    fn from(value: u32) -> Value {
        Value::Integer(value.into(), IntegerType::UNSIGNED)
    }
}

impl From<u64> for Value {
    fn from(value: u64) -> Value {
        Value::Integer(value.into(), IntegerType::UINT64)
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Value {
        Value::Integer(value.into(), IntegerType::INT)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Value {
        Value::Integer(value.into(), IntegerType::INT64)
    }
}

impl Value {
    /// A list of any values.
    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        let items = items.into_iter().collect();
        Value::List(Arc::new(List { items, element: Shape::Any, is_braces: false }))
    }

    /// A generated constant.
    pub fn symbol(kind: SymbolKind, name: impl Into<Name>) -> Value {
        Value::Symbol(Symbol { kind, name: name.into() })
    }

    /// An object of which only the class is known.
    pub fn opaque(class: impl Into<Name>, is_exact: bool) -> Value {
        Value::Object(Arc::new(Object { class: class.into(), fields: Vec::new(), is_exact }))
    }

    /// An object with these fields.
    pub fn record(class: &str, fields: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
        let fields = fields.into_iter();
        let fields =
            fields.map(|(name, value)| Cell { name: name.into(), shape: Shape::Any, value });
        Value::Object(Arc::new(Object {
            class: class.into(),
            fields: fields.collect(),
            is_exact: true,
        }))
    }

    /// The number, if it is a known integer.
    pub fn integer(&self) -> Option<i128> {
        match self {
            Value::Integer(value, _) => Some(*value),
            _ => None,
        }
    }

    /// The number, if it is known and not negative.
    pub fn index(&self) -> Option<usize> {
        self.integer()?.try_into().ok()
    }

    /// Why it is unknown, if it is.
    pub fn cause(&self) -> Option<&Arc<Cause>> {
        match self {
            Value::Unknown(cause) => Some(cause),
            _ => None,
        }
    }

    /// A field or element, with its declared shape.
    pub fn part(&self, index: usize) -> Option<(&Value, &Shape)> {
        match self {
            Value::Object(object) => {
                object.fields.get(index).map(|cell| (&cell.value, &cell.shape))
            }
            Value::List(list) => Some((list.items.get(index)?, &list.element)),
            Value::Optional(inner) => Some((inner, &Shape::Any)),
            _ => None,
        }
    }

    /// A field or element, for writing.
    pub fn part_mut(&mut self, index: usize) -> Option<&mut Value> {
        match self {
            Value::Object(object) => Some(&mut Arc::make_mut(object).fields.get_mut(index)?.value),
            Value::List(list) => Arc::make_mut(list).items.get_mut(index),
            Value::Optional(inner) => Some(Arc::make_mut(inner)),
            _ => None,
        }
    }

    /// Whether both are surely the same value, as opposed to equal in C++.
    fn is_identical(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Void, Value::Void) | (Value::Null, Value::Null) => true,
            (Value::Integer(a, a_type), Value::Integer(b, b_type)) => (a, a_type) == (b, b_type),
            (Value::Float(a, a_format), Value::Float(b, b_format)) => {
                (a.to_bits(), a_format) == (b.to_bits(), b_format)
            }
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Symbol(a), Value::Symbol(b)) => a == b,
            (Value::Type(a), Value::Type(b)) => a == b,
            (Value::Node(a), Value::Node(b)) => a == b,
            (Value::NodePointer(a), Value::NodePointer(b)) => a == b,
            (Value::ApInt(a), Value::ApInt(b)) => a == b,
            (Value::Optional(a), Value::Optional(b)) => a.is_identical(b),
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Value::Cursor(a, at), Value::Cursor(b, other)) => Arc::ptr_eq(a, b) && at == other,
            (Value::Object(a), Value::Object(b)) => Arc::ptr_eq(a, b),
            (Value::Pointer(a), Value::Pointer(b)) | (Value::Alias(a), Value::Alias(b)) => a == b,
            (Value::Closure(a), Value::Closure(b)) => Arc::ptr_eq(a, b),
            (Value::Function(a), Value::Function(b)) => {
                (&a.0.scope, &a.0.name) == (&b.0.scope, &b.0.name)
            }
            (Value::Shape(a), Value::Shape(b)) => a == b,
            _ => false,
        }
    }

    /// Keeps what this value shares with the one of another path. Says whether anything was lost.
    pub fn join(&mut self, other: &Value, cause: &Arc<Cause>) -> bool {
        if self.cause().is_some() || self.is_identical(other) {
            return false;
        }
        match (&mut *self, other) {
            (Value::Object(a), Value::Object(b))
                if a.class == b.class && a.fields.len() == b.fields.len() =>
            {
                join_cells(&mut Arc::make_mut(a).fields, &b.fields, cause)
            }
            (Value::List(a), Value::List(b)) if a.items.len() == b.items.len() => {
                let pairs = Arc::make_mut(a).items.iter_mut().zip(&b.items);
                pairs.fold(false, |lost, (a, b)| a.join(b, cause) | lost)
            }
            (Value::Optional(a), Value::Optional(b)) => Arc::make_mut(a).join(b, cause),
            _ => {
                *self = Value::Unknown(other.cause().unwrap_or(cause).clone());
                true
            }
        }
    }
}

/// Joins two memories. Cells that only one has are out of scope where the paths meet.
pub(crate) fn join_cells(cells: &mut Vec<Cell>, other: &[Cell], cause: &Arc<Cause>) -> bool {
    cells.truncate(other.len());
    cells.iter_mut().zip(other).fold(false, |lost, (a, b)| a.value.join(&b.value, cause) | lost)
}

/// The result of an expression, before it is read.
#[derive(Clone, Debug)]
pub enum Operand {
    /// A temporary.
    Value(Value),
    /// A variable, or a part of one, which the callee can change.
    Place(Address),
    /// Some part of what is at the address, such as an element with an unknown index.
    Within(Address, Arc<Cause>),
    /// `condition ? a : b`, where the condition is unknown.
    Either(Box<[Address; 2]>, Arc<Cause>),
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::Value(value)
    }
}
