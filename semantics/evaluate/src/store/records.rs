//! Records, classes and the prototypes that multiclasses hold.

use std::sync::Arc;

use rowan::TextRange;
use triomphe::ThinArc;

use super::{INSTANCE_PLACE, Name, TypeId, ValueId, index_type};

index_type! {
    /// A record. It stays the same across edits while the record keeps its name and parents.
    pub struct RecordId
}

index_type! {
    pub(crate) struct LayoutId
}

index_type! {
    pub(crate) struct LineageId
}

index_type! {
    /// The outermost frame of a chain.
    pub(crate) struct OriginId
}

index_type! {
    /// Stands for the number in `anonymous_N`. Each run numbers the labels afresh, so one more
    /// anonymous record does not change the values of all that follow it.
    pub(crate) struct Label
}

index_type! {
    /// A top-level statement, known by its text wherever it moves in its file.
    pub(crate) struct UnitId
}

impl LayoutId {
    pub(crate) const EMPTY: Self = Self(0);
}

impl LineageId {
    pub(crate) const EMPTY: Self = Self(0);
}

/// A range relative to the start of a top-level statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) unit: UnitId,
    pub(crate) range: TextRange,
}

impl Span {
    /// As the first operands of an instance.
    pub(crate) fn to_operands(self) -> [ValueId; INSTANCE_PLACE] {
        [self.unit.index(), self.range.start().into(), self.range.len().into()].map(ValueId::number)
    }

    pub(crate) fn from_operands(operands: &[ValueId]) -> Self {
        let [start, len] = [1, 2].map(|position| (operands[position].as_number() as u32).into());
        Self { unit: UnitId::new(operands[0].as_number()), range: TextRange::at(start, len) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldShape {
    pub(crate) name: Name,
    pub(crate) type_id: TypeId,
    /// Declared with `field`, so it may stay unresolved.
    pub(crate) is_lenient: bool,
}

/// The fields of a record without their values. A few hundred serve a whole target.
#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) fields: Vec<FieldShape>,
    /// Each name with its slot, at or after its [`Self::home`]. At least half are vacant.
    /// No lookup is more frequent, and this takes a third of the steps of a general hash map.
    slots: Box<[(Name, u32)]>,
}

const VACANT: (Name, u32) = (Name::new(u32::MAX as usize), 0);

impl Layout {
    pub(crate) fn new(fields: Vec<FieldShape>) -> Self {
        let mut slots: Box<[_]> = vec![VACANT; 2 * fields.len() + 1].into();
        for (field, slot) in fields.iter().zip(0..) {
            let mut position = Self::home(field.name, slots.len());
            while slots[position] != VACANT {
                position = (position + 1) % slots.len();
            }
            slots[position] = (field.name, slot);
        }
        Self { fields, slots }
    }

    #[inline]
    fn home(name: Name, length: usize) -> usize {
        ((u64::from((name.index() as u32).wrapping_mul(0x9e37_79b9)) * length as u64) >> 32)
            as usize
    }

    #[inline]
    pub(crate) fn slot(&self, name: Name) -> Option<usize> {
        let mut position = Self::home(name, self.slots.len());
        loop {
            match *self.slots.get(position)? {
                (found, slot) if found == name => return Some(slot as usize),
                VACANT => return None,
                _ => position = if position + 1 == self.slots.len() { 0 } else { position + 1 },
            }
        }
    }
}

/// A record's direct parents in the order written, and the type that they give it.
#[derive(Clone)]
pub(crate) struct Lineage {
    pub(crate) parents: Box<[Name]>,
    pub(crate) type_id: TypeId,
}

/// What kind of text took part in making a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OriginKind {
    /// A `def` statement.
    Def,
    /// A `Class<args>` expression.
    Instance,
    /// A `foreach` statement.
    Foreach,
    /// A `defm` statement.
    Defm,
    /// A multiclass that derives from another.
    Multiclass,
}

/// One link of the chain that made a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub(crate) kind: OriginKind,
    /// The name that the statement gives, or else its keyword.
    pub(crate) span: Span,
    /// The place that LLVM lists among the record's locations, if it lists this frame.
    pub(crate) listed: Option<TextRange>,
    pub(crate) inner: Option<OriginId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RecordHeader {
    /// A string or an anonymous name. Once finished: a string, a label, or a list of both.
    pub(crate) name: ValueId,
    pub(crate) layout: LayoutId,
    pub(crate) lineage: LineageId,
    pub(crate) origin: OriginId,
    pub(crate) is_anonymous: bool,
    /// An error left some of it out.
    pub(crate) is_broken: bool,
    /// A `let` named a field that it lacks. It counts as broken only once it is finished, so that
    /// its other mistakes are still reported.
    pub(crate) has_lost_let: bool,
}

/// A finished record: its header and the value of each field, in one allocation.
#[derive(Clone)]
pub(crate) struct RecordData(ThinArc<RecordHeader, ValueId>);

impl RecordData {
    pub(crate) fn new(header: RecordHeader, values: &[ValueId]) -> Self {
        Self(ThinArc::from_header_and_slice(header, values))
    }

    #[inline]
    pub(crate) fn header(&self) -> &RecordHeader {
        &self.0.header.header
    }

    #[inline]
    pub(crate) fn values(&self) -> &[ValueId] {
        &self.0.slice
    }

    #[inline]
    pub(crate) fn is_same_allocation(&self, other: &Self) -> bool {
        self.0.ptr() == other.0.ptr()
    }
}

impl PartialEq for RecordData {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.is_same_allocation(other)
            || (self.header() == other.header() && self.values() == other.values())
    }
}

/// An `assert`, or a `dump` if there is no condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Check {
    pub(crate) span: Span,
    pub(crate) condition: Option<ValueId>,
    pub(crate) message: ValueId,
}

/// A record or class whose values may still hold variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Draft {
    pub(crate) header: RecordHeader,
    pub(crate) values: Vec<ValueId>,
    pub(crate) checks: Vec<Check>,
}

impl Draft {
    /// In bytes.
    pub(crate) fn size(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.values[..]) + size_of_val(&self.checks[..])
    }
}

/// A template argument as declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) name: Name,
    /// `Class:name` as a string, the name of `variable`.
    pub(crate) qualified: ValueId,
    pub(crate) variable: ValueId,
    pub(crate) type_id: TypeId,
    pub(crate) default: ValueId,
    pub(crate) is_optional: bool,
    pub(crate) span: Span,
}

/// What classes and multiclasses have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Template {
    pub(crate) name: Name,
    pub(crate) span: Span,
    pub(crate) parameters: Vec<Parameter>,
    /// The qualified name of its `NAME`, as a string.
    pub(crate) implicit_name: ValueId,
    /// The number of the bit that its arguments have in a mask.
    pub(crate) mask_bit: usize,
    /// A syntax error may have lost some parameters.
    pub(crate) is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ClassData {
    pub(crate) template: Arc<Template>,
    pub(crate) body: Draft,
    /// The class itself and all that it derives from, sorted by handle.
    pub(crate) ancestors: Box<[Name]>,
    pub(crate) type_id: TypeId,
}

pub(crate) fn merge_ancestors(own: &[Name], inherited: &[Name]) -> Box<[Name]> {
    let mut all = [own, inherited].concat();
    all.sort();
    all.dedup();
    all.into()
}

impl ClassData {
    #[inline]
    pub(crate) fn derives_from(&self, class: Name) -> bool {
        self.ancestors.binary_search(&class).is_ok()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MulticlassData {
    pub(crate) template: Arc<Template>,
    pub(crate) prototypes: Vec<Prototype>,
}

/// A statement of a multiclass or loop that waits for its variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Prototype {
    Record(Draft),
    Loop(Box<Loop>),
    Check(Check),
    /// An error lost the records whose names contain this one.
    Lost(ValueId),
}

/// A `foreach`, or one branch of an `if` as a loop over one element or none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Loop {
    pub(crate) span: Span,
    pub(crate) variable: Option<Name>,
    pub(crate) list: ValueId,
    pub(crate) body: Vec<Prototype>,
}
