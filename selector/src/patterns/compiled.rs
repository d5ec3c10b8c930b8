//! A compiled record, in the compact form that is kept from one edit to the next.

use semantics::target::{ModeId, ValueTypeId};
use semantics::{Name, RecordId, ValueId};
use smallvec::SmallVec;

use super::kind::Mark;
use super::problem::Problem;
use super::types::Types;
use super::unit::{Anchor, Unit};
use super::{NodeKind, Properties};

/// A few entries of one of a [`Compiled`]'s small tables.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    start: u16,
    len: u16,
}

impl Span {
    /// `None` if the table is full.
    pub(super) fn find_or_append<A>(table: &mut SmallVec<A>, items: &[A::Item]) -> Option<Self>
    where
        A: smallvec::Array<Item: Copy + PartialEq>,
    {
        if items.is_empty() {
            return Some(Self::default());
        }
        let start =
            table.windows(items.len()).position(|window| window == items).unwrap_or_else(|| {
                table.extend_from_slice(items);
                table.len() - items.len()
            });
        Some(Self { start: start.try_into().ok()?, len: items.len().try_into().ok()? })
    }

    pub(super) fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.start.into()..][..self.len.into()]
    }
}

/// A tree is a run of these, each before its children.
#[derive(Clone, Copy, Debug)]
pub(super) struct StoredNode {
    pub(super) kind: NodeKind,
    /// The number of nodes in its tree.
    pub(super) size: u16,
    pub(super) anchor: Anchor,
    pub(super) name: Span,
    pub(super) marks: Span,
    pub(super) types: Span,
}

/// What the root of a source is. Only patterns with the same root compete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Root {
    Opcode(Name),
    /// An intrinsic, `ComplexPattern` or leaf.
    Other(Option<RecordId>),
}

/// One source tree: an alternative of what is written, or a variant of one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    pub(super) start: u32,
    pub(super) is_variant: bool,
    /// A bit for each mode that its types mention. With any but the default, it is split by mode.
    pub(super) modes: u64,
    /// Those of the modes in which every node has a type.
    pub(super) viable_modes: u64,
    /// The modes in which its value is a vector, and those in which it is floating-point.
    pub(super) vector_modes: u64,
    pub(super) float_modes: u64,
    pub(super) complexity: i32,
    pub(super) root: Root,
    /// The properties of all its nodes together.
    pub(super) effects: Properties,
    /// Equal for trees that differ only in names.
    pub(super) hash: u64,
}

impl Form {
    pub(super) fn is_split(&self) -> bool {
        self.modes > 1
    }
}

#[derive(Debug)]
pub(super) struct Compiled {
    pub(super) unit: Unit,
    /// The result, or the default values of an operand, and then the tree of each form.
    pub(super) nodes: Box<[StoredNode]>,
    pub(super) result_len: u32,
    /// Most units have one, and the passes over all patterns then need not look further.
    pub(super) forms: SmallVec<[Form; 1]>,
    pub(super) names: Box<[Name]>,
    pub(super) marks: Box<[Mark]>,
    /// The distinct types of the nodes. All modes share the trees, and have a row in `types`.
    pub(super) columns: Box<[Types]>,
    /// A bit for each mode that has a row.
    pub(super) rows: u64,
    pub(super) types: Box<[ValueTypeId]>,
    pub(super) predicates: Box<[RecordId]>,
    pub(super) predicate_list: Option<ValueId>,
    pub(super) implicit_results: Box<[RecordId]>,
    pub(super) added_complexity: i32,
    pub(super) cost: u32,
    pub(super) code_size: u32,
    /// The records that it mentions, sorted. Those that they mention in turn are not listed.
    pub(super) reads: Box<[RecordId]>,
    pub(super) problems: Box<[Problem]>,
    pub(super) has_failed: bool,
    /// Whether its instructions declare all their flags, and those agree with every form.
    pub(super) has_settled_flags: bool,
}

impl Compiled {
    pub(super) fn empty(unit: Unit) -> Self {
        Self {
            unit,
            nodes: Box::default(),
            result_len: 0,
            forms: SmallVec::new(),
            names: Box::default(),
            marks: Box::default(),
            columns: Box::default(),
            rows: 1,
            types: Box::default(),
            predicates: Box::default(),
            predicate_list: None,
            implicit_results: Box::default(),
            added_complexity: 0,
            cost: 0,
            code_size: 0,
            reads: Box::default(),
            problems: Box::default(),
            has_failed: false,
            has_settled_flags: true,
        }
    }

    pub(super) fn source(&self, form: &Form) -> &[StoredNode] {
        let nodes = &self.nodes[form.start as usize..];
        &nodes[..nodes[0].size.into()]
    }

    pub(super) fn result(&self) -> &[StoredNode] {
        &self.nodes[..self.result_len as usize]
    }

    /// The type of each column in `mode`.
    pub(super) fn row(&self, mode: ModeId) -> &[ValueTypeId] {
        let bit = 1u64.checked_shl(mode.index() as u32).unwrap_or(0);
        let row =
            if self.rows & bit == 0 { 0 } else { (self.rows & (bit - 1)).count_ones() as usize };
        &self.types[row * self.columns.len()..][..self.columns.len()]
    }

    pub(super) fn name(&self, node: &StoredNode) -> Option<Name> {
        node.name.of(&self.names).first().copied()
    }

    /// Whether `form` adds nothing to `other`'s, by LLVM's test for a needless variant.
    ///
    /// The test is lopsided: a name that `form` repeats must be the same in `other`, but one that
    /// only `other` repeats is overlooked.
    pub(super) fn is_covered_by(&self, form: &Form, other: &Self, other_form: &Form) -> bool {
        let (own_nodes, other_nodes) = (self.source(form), other.source(other_form));
        let leaf_name = |node: &StoredNode| {
            self.name(node).filter(|_| node.kind.is_leaf() && node.kind.record().is_some())
        };
        let is_tie =
            |name| own_nodes.iter().filter(|node| leaf_name(node) == Some(name)).count() > 1;
        let agree = |(own, theirs): (&StoredNode, &StoredNode)| {
            let marks = [own.marks.of(&self.marks), theirs.marks.of(&other.marks)];
            let [own_marks, other_marks] =
                marks.map(|marks| marks.iter().filter(|mark| mark.is_significant()));
            (own.kind, own.size) == (theirs.kind, theirs.size)
                && own.types.of(&self.columns) == theirs.types.of(&other.columns)
                && own_marks.eq(other_marks)
                && leaf_name(own)
                    .is_none_or(|name| other.name(theirs) == Some(name) || !is_tie(name))
        };
        own_nodes.iter().zip(other_nodes).all(agree)
    }
}
