//! The selection patterns of a target, typed and ranked as `llvm-tblgen -gen-dag-isel` does it.
//!
//! Each record is compiled by itself, in parallel: its dags are parsed into a draft, fragments are
//! inlined, types are inferred for all hardware modes at once, and the commuted variants are made.
//! What comes out is compact, holds no positions and lists the records that it mentions, so
//! [`PatternSet::updated`] keeps all that an edit does not reach. Only the passes over all patterns
//! run again: dropping needless variants, ranking, and inferring the flags of instructions.

mod backends;
mod build;
mod codes;
mod compile;
mod compiled;
mod compiler;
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
mod outline;
mod parse;
mod print;
mod problem;
mod query;
mod rank;
mod shadow;
mod symbols;
#[cfg(test)]
mod tests;
mod types;
mod unit;
mod view;

use std::sync::{Arc, OnceLock};

use evaluate::{Diagnostic, RecordId, World};
use machine::{ModeId, Target};
use rustc_hash::FxHashMap;

pub use backends::check_backends;
pub use codes::CODES;
pub use flags::InferredFlags;
pub use infer::{Solver, TypeConflict, TypeVariable};
pub use kind::{Extension, NodeKind};
pub use llvm_format::LlvmFormat;
pub use print::short_name;
pub use query::TypedSite;
pub use symbols::{
    AtomicOrdering, BuiltinCheck, ComplexInfo, ConstraintKind, IntrinsicInfo, NodeInfo,
    NodePredicate, Properties, Property, TypeConstraint,
};
pub use view::{Children, ModeCondition, Node, Pattern, PatternId, PredicateCall};

use compiled::{Compiled, Root};
use compiler::Context;
use index::Index;

/// All patterns of a target. It owns its data, and names records by id.
pub struct PatternSet {
    target: Target,
    symbols: symbols::Symbols,
    /// Every `SDNode` and `ComplexPattern`.
    described: Vec<RecordId>,
    fragments: fragments::Fragments,
    /// What each of `units` was compiled from, for passes that need not visit them.
    listed: Vec<unit::Unit>,
    units: Vec<Arc<Compiled>>,
    ranked: Vec<rank::Entry>,
    /// Each list is in rank order.
    by_root: FxHashMap<Root, Vec<PatternId>>,
    flags: flags::Flags,
    /// How many units were compiled for this set, rather than taken from the one before.
    #[cfg(test)]
    compiled_count: usize,
    earlier_contests: shadow::Contests,
    contests: OnceLock<shadow::Contests>,
    index: OnceLock<Index>,
}

impl PatternSet {
    pub fn len(&self) -> usize {
        self.ranked.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ranked.is_empty()
    }

    /// # Panics
    /// If `id` is from a larger set.
    pub fn get(&self, id: PatternId) -> Pattern<'_> {
        let entry = self.ranked[id.index()];
        let compiled = &self.units[entry.unit as usize];
        Pattern {
            set: self,
            id,
            compiled,
            form: &compiled.forms[entry.form as usize],
            mode: entry.mode,
        }
    }

    /// In the order in which LLVM tries them.
    pub fn patterns(&self) -> impl ExactSizeIterator<Item = Pattern<'_>> + Clone {
        (0..self.ranked.len() as u32).map(|rank| self.get(PatternId(rank)))
    }

    /// The patterns that are tried for a node with an opcode such as `ISD::ADD`, in rank order.
    pub fn candidates(&self, opcode: &str) -> &[PatternId] {
        self.index().by_opcode.get(opcode).map_or(&[], Vec::as_slice)
    }

    pub fn intrinsic_candidates(&self, intrinsic: RecordId) -> &[PatternId] {
        self.by_root.get(&Root::Other(Some(intrinsic))).map_or(&[], Vec::as_slice)
    }

    pub fn node(&self, record: RecordId) -> Option<&NodeInfo> {
        self.symbols.node(record)
    }

    /// There are many intrinsics, so one is read only when it is asked for.
    pub fn intrinsic(&self, world: &World, record: RecordId) -> Option<&IntrinsicInfo> {
        self.symbols.read(&self.target, world.get_record(record)?);
        self.symbols.intrinsic(record)
    }

    pub fn complex(&self, record: RecordId) -> Option<&ComplexInfo> {
        self.symbols.complex(record)
    }

    /// `None` if `fragment` accepts every node of its shape.
    pub fn predicate(&self, fragment: RecordId) -> Option<&NodePredicate> {
        self.symbols.predicate(fragment)
    }

    /// The `DefaultOps` of an operand, with the types of the default mode.
    pub fn default_operands(&self, operand: RecordId) -> impl Iterator<Item = Node<'_>> {
        let compiled = self.index().defaults.get(&operand).map(|&position| &self.units[position]);
        compiled.into_iter().flat_map(move |compiled| {
            let tree_at = move |start: usize| {
                (start < compiled.result().len())
                    .then(|| Node::root(self, compiled, start as u32, ModeId::DEFAULT))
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
        Solver::new(Context { world, target: &self.target, symbols: &self.symbols }, mode)
    }

    /// Every mistake in the patterns, fragments and nodes, with its place in `world`.
    pub fn diagnostics(&self, world: &World) -> Vec<Diagnostic> {
        let described = self.described.iter().filter_map(|&record| self.symbols.known(record));
        let is_matched = |fragment| {
            let is_its = |mark: &kind::Mark| matches!(*mark, kind::Mark::Predicate { fragment: own, .. } if own == fragment);
            self.units.iter().any(|compiled| compiled.marks.iter().any(is_its))
        };
        let latent = self.fragments.iter().filter_map(|(record, _)| {
            let problems = &self.symbols.known(record)?.latent_problems;
            (!problems.is_empty() && is_matched(record)).then_some(problems)
        });
        let shadowed = self.shadow_problems(world);
        let problems: Vec<_> = (described.flat_map(|symbol| &symbol.problems))
            .chain(self.fragments.problems())
            .chain(latent.flatten())
            .chain(self.units.iter().flat_map(|compiled| &compiled.problems))
            .chain(&self.flags.problems)
            .chain(&shadowed)
            .collect();
        problem::report_all(world, &problems)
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
