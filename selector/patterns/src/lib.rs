//! The selection patterns of a target, typed and ranked as `llvm-tblgen -gen-dag-isel` does it.
//!
//! Each record is compiled by itself: its dags are parsed into a draft, fragments are inlined, types
//! are inferred for all hardware modes at once, and the commuted variants are made. What comes out
//! is compact and holds no positions. The passes over all patterns then drop needless variants,
//! rank, and infer the flags of instructions. `queries` ties these together.
//!
//! Mirrors `llvm/utils/TableGen/Common/CodeGenDAGPatterns.cpp`. It knows nothing of the DAGs that
//! patterns match, or of the meaning of the C++ in them.

mod backends;
mod by_record;
mod codes;
mod compile;
mod compiled;
mod compiler;
mod definitions;
mod dialect;
mod draft;
mod flags;
mod fragments;
mod index;
mod infer;
mod inline;
mod kind;
mod limits;
mod llvm_format;
mod mentions;
mod outline;
mod parse;
mod print;
mod problem;
mod queries;
mod rank;
mod shadow;
mod symbols;
#[cfg(test)]
mod tests;
mod types;
mod unit;
mod view;

use std::sync::{Arc, OnceLock};

use evaluate::{RecordId, World};
use machine::{ModeId, Target};

use backends::check_backends;
pub use backends::{GlobalIsel, Obstacle, Skip};
pub use codes::CODES;
pub use flags::InferredFlags;
pub use infer::{Solver, TypeConflict, TypeVariable};
pub use kind::{Extension, NodeKind};
pub use llvm_format::LlvmFormat;
pub use mentions::TypedSite;
pub use print::short_name;
pub use queries::{backend_diagnostics, errors, flag_errors, own_errors, pattern_set, warnings};
pub use symbols::{
    AtomicOrdering, BuiltinCheck, ComplexInfo, ConstraintKind, IntrinsicInfo, NodeInfo,
    NodePredicate, Properties, Property, TypeConstraint,
};
pub use view::{Children, ModeCondition, Node, Pattern, PatternId, PredicateCall};

use compiled::Root;
use compiler::Context;
use index::Index;

/// All patterns of a target. It owns its data, and names records by id.
pub struct PatternSet {
    target: Target,
    /// For what no pattern or definition has read.
    symbols: Arc<symbols::Symbols>,
    definitions: Arc<definitions::Definitions>,
    ranking: Arc<rank::Ranking>,
    flags: Arc<flags::Flags>,
    index: OnceLock<Index>,
}

impl PatternSet {
    /// With variants, and once for each mode that a pattern is split by.
    pub fn len(&self) -> usize {
        self.ranking.entries.len()
    }

    /// Whether the target has no pattern.
    pub fn is_empty(&self) -> bool {
        self.ranking.entries.is_empty()
    }

    /// # Panics
    /// If `id` is from a larger set.
    pub fn get(&self, id: PatternId) -> Pattern<'_> {
        self.ranking.get(id)
    }

    /// In the order in which LLVM tries them.
    pub fn patterns(&self) -> impl ExactSizeIterator<Item = Pattern<'_>> + Clone {
        (0..self.ranking.entries.len() as u32).map(|rank| self.get(PatternId(rank)))
    }

    /// Those that are no variants, as they lie in memory. That is far quicker to walk than by rank.
    pub fn written(&self) -> impl Iterator<Item = Pattern<'_>> + Clone {
        self.ranking.written.iter().map(|&id| self.get(id))
    }

    /// The patterns that are tried for a node with an opcode such as `ISD::ADD`, in rank order.
    pub fn candidates(&self, opcode: &str) -> &[PatternId] {
        self.index().by_opcode.get(opcode).map_or(&[], Vec::as_slice)
    }

    /// The patterns whose root is this intrinsic, in rank order.
    pub fn intrinsic_candidates(&self, intrinsic: RecordId) -> &[PatternId] {
        self.ranking.by_root.get(&Root::Other(Some(intrinsic))).map_or(&[], Vec::as_slice)
    }

    /// What an `SDNode` record says.
    pub fn node(&self, record: RecordId) -> Option<&NodeInfo> {
        self.definitions.symbols.node(record)
    }

    /// There are many intrinsics, so one is read only when it is asked for.
    pub fn intrinsic(&self, world: &World, record: RecordId) -> Option<&IntrinsicInfo> {
        self.symbols.read(world.get_record(record)?);
        self.symbols.intrinsic(record)
    }

    /// What a `ComplexPattern` record says.
    pub fn complex(&self, record: RecordId) -> Option<&ComplexInfo> {
        self.definitions.symbols.complex(record)
    }

    /// `None` if `fragment` accepts every node of its shape.
    pub fn predicate(&self, fragment: RecordId) -> Option<&NodePredicate> {
        self.definitions.symbols.predicate(fragment)
    }

    /// The `DefaultOps` of an operand, with the types of the default mode.
    pub fn default_operands(&self, operand: RecordId) -> impl Iterator<Item = Node<'_>> {
        let compiled =
            self.index().defaults.get(&operand).map(|&position| &self.ranking.units[position]);
        compiled.into_iter().flat_map(move |compiled| {
            let tree_at = move |start: usize| {
                (start < compiled.result().len())
                    .then(|| Node::root(compiled, start as u32, ModeId::DEFAULT))
            };
            std::iter::successors(tree_at(0), move |tree| tree_at(tree.index() + tree.size()))
        })
    }

    /// `None` if the instruction sets all three flags itself, or no pattern selects it alone.
    pub fn inferred_flags(&self, instruction: RecordId) -> Option<InferredFlags> {
        self.flags.inferred.get(&instruction).copied()
    }

    /// Type inference for the values of a DAG in `mode`.
    pub fn solver<'a>(&'a self, world: &'a World, mode: ModeId) -> Solver<'a> {
        Solver::new(Context { world, symbols: &self.symbols }, mode)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self))
    }
}

impl std::fmt::Debug for PatternSet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "PatternSet({} patterns)", self.len())
    }
}
