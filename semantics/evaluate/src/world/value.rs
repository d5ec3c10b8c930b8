//! The views of values and types.

use std::fmt;

use super::{Class, Record, World};
use crate::store::{Kind, Name, TypeData, TypeId, ValueId};

/// `Display` cuts off what is longer, since shared parts can make a value print very long.
pub(super) const DISPLAY_LIMIT: usize = 1 << 20;

/// The view of a value. Its typed getters give `None` for another kind.
#[derive(Clone, Copy)]
pub struct Value<'w> {
    world: &'w World,
    id: ValueId,
}

/// What a value is, to match on.
#[derive(Clone, Copy)]
pub enum ValueKind<'w> {
    /// `?`
    Unset,
    /// A `bit`.
    Bit(bool),
    /// An `int`.
    Int(i64),
    /// A string or a code block.
    String(&'w str),
    /// A `bits<n>`, whose bits need not all be known.
    Bits(Bits<'w>),
    /// A `list`.
    List(List<'w>),
    /// A `dag`.
    Dag(Dag<'w>),
    /// A record.
    Def(Record<'w>),
    /// One bit of a field that has no value, such as `rd{3}`.
    VarBit {
        /// The name of the field.
        name: &'w str,
        /// Counted from the least significant.
        bit: usize,
    },
    /// A field that has no value, or a template argument in a class.
    Var(&'w str),
    /// A stuck operator, or what an error left.
    Unresolved,
}

impl<'w> Value<'w> {
    pub(super) fn new(world: &'w World, id: ValueId) -> Self {
        Self { world, id }
    }

    /// The world that it is read from.
    pub fn world(self) -> &'w World {
        self.world
    }

    /// Equal for equal values of one generation.
    pub fn id(self) -> ValueId {
        self.id
    }

    /// What it is.
    pub fn kind(self) -> ValueKind<'w> {
        let variable = |(name, bit): (Name, Option<usize>)| match (self.world.text(name), bit) {
            (name, Some(bit)) => ValueKind::VarBit { name, bit },
            (name, None) => ValueKind::Var(name),
        };
        (self.is_unset().then_some(ValueKind::Unset))
            .or_else(|| self.id.as_bit().map(ValueKind::Bit))
            .or_else(|| self.def().map(ValueKind::Def))
            .or_else(|| self.string().map(ValueKind::String))
            .or_else(|| self.world.store.int(self.id).map(ValueKind::Int))
            .or_else(|| self.dag().map(ValueKind::Dag))
            .or_else(|| self.list().map(ValueKind::List))
            .or_else(|| self.bits().map(ValueKind::Bits))
            .or_else(|| self.variable().map(variable))
            .unwrap_or(ValueKind::Unresolved)
    }

    /// The name of a [`ValueKind::Var`], or that of a [`ValueKind::VarBit`] with its bit.
    #[inline]
    pub fn variable(self) -> Option<(Name, Option<usize>)> {
        let store = &self.world.store;
        match store.operands(self.id, Kind::BitOf) {
            Some(&[whole, bit]) => Some((store.variable_name(whole)?, Some(bit.as_number()))),
            _ => Some((store.variable_name(self.id)?, None)),
        }
    }

    /// The type of the value itself, which may be narrower than its field's.
    pub fn value_type(self) -> Type<'w> {
        Type::new(self.world, self.world.store.type_of(self.id))
    }

    /// Whether it is `?`.
    #[inline]
    pub fn is_unset(self) -> bool {
        self.id == ValueId::UNSET
    }

    /// Whether it is a string that was written as `[{ ... }]`.
    pub fn is_code(self) -> bool {
        self.id.is_code()
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    #[inline]
    pub fn int(self) -> Option<i64> {
        self.world.store.numeric(self.id)
    }

    /// A `bit`, or a number as a truth value.
    #[inline]
    pub fn bit(self) -> Option<bool> {
        self.int().map(|number| number != 0)
    }

    /// TableGen's strings are bytes; this one ends before its first byte that is not UTF-8.
    #[inline]
    pub fn string(self) -> Option<&'w str> {
        self.id.as_string().map(|text| self.world.text(text))
    }

    /// The record that it is.
    #[inline]
    pub fn def(self) -> Option<Record<'w>> {
        self.world.get_record(self.id.as_def()?)
    }

    /// The dag that it is.
    #[inline]
    pub fn dag(self) -> Option<Dag<'w>> {
        Some(Dag { value: self, operands: self.world.store.operands(self.id, Kind::Dag)? })
    }

    /// The list that it is.
    #[inline]
    pub fn list(self) -> Option<List<'w>> {
        Some(List { world: self.world, elements: self.world.store.operands(self.id, Kind::List)? })
    }

    /// The `bits` that it is.
    pub fn bits(self) -> Option<Bits<'w>> {
        Some(Bits { value: self, width: self.world.store.bits_width(self.id)? })
    }
}

/// As `--print-records` shows it.
impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = self.world.printer(DISPLAY_LIMIT);
        printer.value(self.id);
        formatter.write_str(&printer.finish())
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Value<'_> {}

/// The view of a `list`.
#[derive(Clone, Copy)]
pub struct List<'w> {
    world: &'w World,
    elements: &'w [ValueId],
}

impl<'w> List<'w> {
    pub(super) fn empty(world: &'w World) -> Self {
        Self { world, elements: &[] }
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.elements.len()
    }

    /// Whether it has no element.
    pub fn is_empty(self) -> bool {
        self.elements.is_empty()
    }

    /// The element at `index`.
    pub fn get(self, index: usize) -> Option<Value<'w>> {
        self.elements.get(index).map(|&element| self.world.value(element))
    }

    /// The elements in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'w>> + DoubleEndedIterator + Clone {
        self.elements.iter().map(move |&element| self.world.value(element))
    }
}

/// A sequence of bits. Each is a `Bit`, `Unset`, `VarBit`, `Var` or `Unresolved`.
#[derive(Clone, Copy)]
pub struct Bits<'w> {
    value: Value<'w>,
    width: usize,
}

impl<'w> Bits<'w> {
    /// The width.
    pub fn len(self) -> usize {
        self.width
    }

    /// Whether the width is zero.
    pub fn is_empty(self) -> bool {
        self.width == 0
    }

    /// Counted from the least significant.
    pub fn get(self, position: usize) -> Option<Value<'w>> {
        let Value { world, id } = self.value;
        world.store.bits_element(id, position).map(|bit| world.value(bit))
    }

    /// Lowest bit first.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'w>> + DoubleEndedIterator + Clone {
        let Value { world, id } = self.value;
        let spelled = world.store.operands(id, Kind::Bits).unwrap_or_default();
        let bit =
            move |position| spelled.get(position).copied().or_else(|| id.packed_bit(position));
        (0..self.width).map(move |position| world.value(bit(position).unwrap_or(id)))
    }
}

/// The view of a `dag`.
#[derive(Clone, Copy)]
pub struct Dag<'w> {
    value: Value<'w>,
    operands: &'w [ValueId],
}

/// An argument of a dag: `value:$name`. A lone `$name` has the value `?`.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'w> {
    /// `?` if only a name is given.
    pub value: Value<'w>,
    /// The name without its `$`, as a handle.
    pub key: Option<Name>,
}

impl<'w> Argument<'w> {
    /// The name without its `$`.
    pub fn name(self) -> Option<&'w str> {
        self.key.map(|name| self.value.world.text(name))
    }
}

impl<'w> Dag<'w> {
    fn pair(self, pair: &[ValueId]) -> Argument<'w> {
        Argument { value: self.value.world.value(pair[0]), key: pair[1].as_string() }
    }

    /// The value that it is.
    pub fn as_value(self) -> Value<'w> {
        self.value
    }

    /// What stands first in the parentheses.
    pub fn operator(self) -> Value<'w> {
        self.head().value
    }

    /// The operator with the name that `(operator:$name ...)` gives it.
    pub fn head(self) -> Argument<'w> {
        self.pair(self.operands)
    }

    /// The number of arguments.
    pub fn len(self) -> usize {
        self.operands.len() / 2 - 1
    }

    /// Whether it has no argument.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Counted from 0, after the operator.
    pub fn argument(self, index: usize) -> Option<Argument<'w>> {
        self.arguments().nth(index)
    }

    /// In order, without the operator.
    pub fn arguments(
        self,
    ) -> impl ExactSizeIterator<Item = Argument<'w>> + DoubleEndedIterator + Clone {
        self.operands[2..].chunks_exact(2).map(move |pair| self.pair(pair))
    }
}

/// The view of a type.
#[derive(Clone, Copy)]
pub struct Type<'w> {
    world: &'w World,
    id: TypeId,
}

/// What a type is, to match on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeKind<'w> {
    /// The type of `?`, or what an error left.
    Unknown,
    /// `bit`.
    Bit,
    /// `int`.
    Int,
    /// `string` or `code`.
    String,
    /// `dag`.
    Dag,
    /// `bits<n>`.
    Bits(u32),
    /// `list<T>`.
    List(Type<'w>),
    /// A record that derives from all of these.
    Record(Vec<Class<'w>>),
}

impl<'w> Type<'w> {
    pub(super) fn new(world: &'w World, id: TypeId) -> Self {
        Self { world, id }
    }

    /// A small number that only equal types share.
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// What it is.
    pub fn kind(self) -> TypeKind<'w> {
        match self.world.store.type_data(self.id) {
            TypeData::Unknown => TypeKind::Unknown,
            TypeData::Bit => TypeKind::Bit,
            TypeData::Int => TypeKind::Int,
            TypeData::String => TypeKind::String,
            TypeData::Dag => TypeKind::Dag,
            TypeData::Bits(width) => TypeKind::Bits(*width),
            TypeData::List(element) => TypeKind::List(Self::new(self.world, *element)),
            TypeData::Record(classes) => TypeKind::Record(
                classes.iter().filter_map(|&class| self.world.class(class)).collect(),
            ),
        }
    }
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Type<'_> {}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.world.store.type_text(self.id))
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
