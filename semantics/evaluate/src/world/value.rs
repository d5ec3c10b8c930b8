//! The views of values and types.

use std::fmt;

use super::{Class, Record, World};
use crate::store::{Kind, Name, TypeData, TypeId, ValueId};

/// `Display` cuts off what is longer, since shared parts can make a value print very long.
pub(super) const DISPLAY_LIMIT: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Value<'w> {
    world: &'w World,
    id: ValueId,
}

#[derive(Clone, Copy)]
pub enum ValueKind<'w> {
    /// `?`
    Unset,
    Bit(bool),
    Int(i64),
    /// A string or a code block.
    String(&'w str),
    Bits(Bits<'w>),
    List(List<'w>),
    Dag(Dag<'w>),
    Def(Record<'w>),
    /// One bit of a field that has no value, such as `rd{3}`.
    VarBit {
        name: &'w str,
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

    pub fn world(self) -> &'w World {
        self.world
    }

    pub fn id(self) -> ValueId {
        self.id
    }

    pub fn kind(self) -> ValueKind<'w> {
        let store = &self.world.store;
        let variable = |value| store.variable_name(value).map(|name| self.world.text(name));
        let bit_of = || {
            let operands = store.operands(self.id, Kind::BitOf)?;
            Some(ValueKind::VarBit { name: variable(operands[0])?, bit: operands[1].as_number() })
        };
        (self.is_unset().then_some(ValueKind::Unset))
            .or_else(|| self.id.as_bit().map(ValueKind::Bit))
            .or_else(|| self.def().map(ValueKind::Def))
            .or_else(|| self.string().map(ValueKind::String))
            .or_else(|| store.int(self.id).map(ValueKind::Int))
            .or_else(|| self.dag().map(ValueKind::Dag))
            .or_else(|| self.list().map(ValueKind::List))
            .or_else(|| self.bits().map(ValueKind::Bits))
            .or_else(bit_of)
            .or_else(|| variable(self.id).map(ValueKind::Var))
            .unwrap_or(ValueKind::Unresolved)
    }

    pub fn value_type(self) -> Type<'w> {
        Type::new(self.world, self.world.store.type_of(self.id))
    }

    pub fn is_unset(self) -> bool {
        self.id == ValueId::UNSET
    }

    /// Whether it is a string that was written as `[{ ... }]`.
    pub fn is_code(self) -> bool {
        self.id.is_code()
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn int(self) -> Option<i64> {
        self.world.store.numeric(self.id)
    }

    /// A `bit`, or a number as a truth value.
    pub fn bit(self) -> Option<bool> {
        self.int().map(|number| number != 0)
    }

    /// TableGen's strings are bytes; this one ends before its first byte that is not UTF-8.
    pub fn string(self) -> Option<&'w str> {
        self.id.as_string().map(|text| self.world.text(text))
    }

    #[inline]
    pub fn def(self) -> Option<Record<'w>> {
        self.world.get_record(self.id.as_def()?)
    }

    #[inline]
    pub fn dag(self) -> Option<Dag<'w>> {
        Some(Dag { value: self, operands: self.world.store.operands(self.id, Kind::Dag)? })
    }

    #[inline]
    pub fn list(self) -> Option<List<'w>> {
        Some(List { world: self.world, elements: self.world.store.operands(self.id, Kind::List)? })
    }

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

#[derive(Clone, Copy)]
pub struct List<'w> {
    world: &'w World,
    elements: &'w [ValueId],
}

impl<'w> List<'w> {
    pub(super) fn empty(world: &'w World) -> Self {
        Self { world, elements: &[] }
    }

    pub fn len(self) -> usize {
        self.elements.len()
    }

    pub fn is_empty(self) -> bool {
        self.elements.is_empty()
    }

    pub fn get(self, index: usize) -> Option<Value<'w>> {
        self.elements.get(index).map(|&element| self.world.value(element))
    }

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
    pub fn len(self) -> usize {
        self.width
    }

    pub fn is_empty(self) -> bool {
        self.width == 0
    }

    pub fn get(self, position: usize) -> Option<Value<'w>> {
        let Value { world, id } = self.value;
        world.store.bits_element(id, position).map(|bit| world.value(bit))
    }

    /// Lowest bit first.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'w>> + DoubleEndedIterator + Clone {
        (0..self.width).map(move |position| self.get(position).unwrap_or(self.value))
    }
}

#[derive(Clone, Copy)]
pub struct Dag<'w> {
    value: Value<'w>,
    operands: &'w [ValueId],
}

/// An argument of a dag: `value:$name`. A lone `$name` has the value `?`.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'w> {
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

    pub fn as_value(self) -> Value<'w> {
        self.value
    }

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

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn argument(self, index: usize) -> Option<Argument<'w>> {
        self.arguments().nth(index)
    }

    pub fn arguments(
        self,
    ) -> impl ExactSizeIterator<Item = Argument<'w>> + DoubleEndedIterator + Clone {
        self.operands[2..].chunks_exact(2).map(move |pair| self.pair(pair))
    }
}

#[derive(Clone, Copy)]
pub struct Type<'w> {
    world: &'w World,
    id: TypeId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeKind<'w> {
    /// The type of `?`, or what an error left.
    Unknown,
    Bit,
    Int,
    String,
    Dag,
    Bits(u32),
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
