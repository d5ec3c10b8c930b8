//! A compiled record, in the compact form that is kept from one edit to the next.

use std::sync::Arc;

use evaluate::{Name, RecordId, ValueId};
use machine::{ModeId, ValueTypeId};
use smallvec::SmallVec;

use super::kind::Mark;
use super::problem::Problem;
use super::symbols::Symbols;
use super::types::Types;
use super::unit::{Anchor, Unit};
use super::{NodeKind, Properties};

/// A few entries of one of a [`Compiled`]'s small tables.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    start: u16,
    len: u16,
}

impl Span {
    /// `None` if the table is full.
    pub(crate) fn find_or_append<A>(table: &mut SmallVec<A>, items: &[A::Item]) -> Option<Self>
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

    pub(crate) fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.start.into()..][..self.len.into()]
    }
}

/// A tree is a run of these, each before its children.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredNode {
    pub(crate) kind: NodeKind,
    /// The number of nodes in its tree.
    pub(crate) size: u16,
    pub(crate) anchor: Anchor,
    pub(crate) name: Span,
    pub(crate) marks: Span,
    pub(crate) types: Span,
}

/// What the root of a source is. Only patterns with the same root compete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Opcode(Name),
    /// An intrinsic, `ComplexPattern` or leaf.
    Other(Option<RecordId>),
}

/// One source tree: an alternative of what is written, or a variant of one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub(crate) start: u32,
    pub(crate) is_variant: bool,
    /// A bit for each mode that its types mention. With any but the default, it is split by mode.
    pub(crate) modes: u64,
    /// Those of the modes in which every node has a type.
    pub(crate) viable_modes: u64,
    /// The modes in which its value is a vector, and those in which it is floating-point.
    pub(crate) vector_modes: u64,
    pub(crate) float_modes: u64,
    pub(crate) complexity: i32,
    pub(crate) root: Root,
    /// The properties of all its nodes together.
    pub(crate) effects: Properties,
    /// Equal for trees that differ only in names.
    pub(crate) hash: u64,
}

impl Form {
    pub(crate) fn is_split(&self) -> bool {
        self.modes > 1
    }
}

pub(crate) struct Compiled {
    pub(crate) unit: Unit,
    /// Those of its shard.
    pub(crate) symbols: Arc<Symbols>,
    /// The result, or the default values of an operand, and then the tree of each form.
    pub(crate) nodes: Box<[StoredNode]>,
    pub(crate) result_len: u32,
    /// Most units have one, and the passes over all patterns then need not look further.
    pub(crate) forms: SmallVec<[Form; 1]>,
    pub(crate) names: Box<[Name]>,
    pub(crate) marks: Box<[Mark]>,
    /// The distinct types of the nodes. All modes share the trees, and have a row in `types`.
    pub(crate) columns: Box<[Types]>,
    /// A bit for each mode that has a row.
    pub(crate) rows: u64,
    pub(crate) types: Box<[ValueTypeId]>,
    pub(crate) predicates: Box<[RecordId]>,
    pub(crate) predicate_list: Option<ValueId>,
    pub(crate) implicit_results: Box<[RecordId]>,
    pub(crate) added_complexity: i32,
    pub(crate) cost: u32,
    pub(crate) code_size: u32,
    /// The records that it mentions, sorted. Those that they mention in turn are not listed.
    pub(crate) mentions: Box<[RecordId]>,
    pub(crate) problems: Box<[Problem]>,
    pub(crate) has_failed: bool,
    /// Whether its instructions declare all their flags, and those agree with every form.
    pub(crate) has_settled_flags: bool,
}

/// The units of a shard.
pub(crate) struct CompiledShard {
    pub(crate) units: Vec<Compiled>,
    has_problems: bool,
}

impl CompiledShard {
    pub(crate) fn new(units: Vec<Compiled>) -> Self {
        Self { has_problems: units.iter().any(|it| !it.problems.is_empty()), units }
    }

    pub(crate) fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.units.iter().take_while(|_| self.has_problems).flat_map(|it| &it.problems)
    }
}

/// A unit of a shard. The passes over all patterns copy these by the thousand, and so share the
/// one count of the shard rather than visit each unit.
#[derive(Clone)]
pub(crate) struct Member {
    shard: Arc<CompiledShard>,
    index: u32,
}

impl Member {
    pub(crate) fn all_of(shard: &Arc<CompiledShard>) -> impl Iterator<Item = Self> {
        (0..shard.units.len() as u32).map(|index| Self { shard: shard.clone(), index })
    }
}

impl std::ops::Deref for Member {
    type Target = Compiled;

    fn deref(&self) -> &Compiled {
        &self.shard.units[self.index as usize]
    }
}

/// The same unit of the same compilation.
impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && Arc::ptr_eq(&self.shard, &other.shard)
    }
}

impl Compiled {
    pub(crate) fn empty(unit: Unit, symbols: &Arc<Symbols>) -> Self {
        Self {
            unit,
            symbols: symbols.clone(),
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
            mentions: Box::default(),
            problems: Box::default(),
            has_failed: false,
            has_settled_flags: true,
        }
    }

    pub(crate) fn source(&self, form: &Form) -> &[StoredNode] {
        let nodes = &self.nodes[form.start as usize..];
        &nodes[..nodes[0].size.into()]
    }

    pub(crate) fn result(&self) -> &[StoredNode] {
        &self.nodes[..self.result_len as usize]
    }

    /// The type of each column in `mode`.
    pub(crate) fn row(&self, mode: ModeId) -> &[ValueTypeId] {
        let bit = 1u64.checked_shl(mode.index() as u32).unwrap_or(0);
        let row =
            if self.rows & bit == 0 { 0 } else { (self.rows & (bit - 1)).count_ones() as usize };
        &self.types[row * self.columns.len()..][..self.columns.len()]
    }

    pub(crate) fn name(&self, node: &StoredNode) -> Option<Name> {
        node.name.of(&self.names).first().copied()
    }

    /// Whether `form` adds nothing to `other`'s, by LLVM's test for a needless variant.
    ///
    /// The test is lopsided: a name that `form` repeats must be the same in `other`, but one that
    /// only `other` repeats is overlooked.
    pub(crate) fn is_covered_by(&self, form: &Form, other: &Self, other_form: &Form) -> bool {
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
