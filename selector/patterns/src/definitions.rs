//! Every node, complex pattern and fragment, whether or not a pattern uses it.

use std::sync::Arc;

use evaluate::{Record, RecordId, World};
use fixedbitset::FixedBitSet;

use super::compiled::CompiledShard;
use super::compiler::Context;
use super::fragments::{Fragment, Fragments};
use super::kind::Mark;
use super::problem::Problem;
use super::symbols::Symbols;

pub(crate) struct Definitions {
    pub(crate) symbols: Arc<Symbols>,
    /// Every `SDNode` and `ComplexPattern`.
    described: Vec<RecordId>,
    /// In the order in which LLVM prepares them.
    order: Vec<RecordId>,
    fragments: Fragments,
}

impl Definitions {
    pub(crate) fn new(world: &World, symbols: Arc<Symbols>) -> Self {
        let classes = ["SDNode", "ComplexPattern"].into_iter();
        let described = classes.flat_map(|class| world.derived_in_order(class));
        let described = described.inspect(|&it| _ = symbols.read(it)).map(Record::id).collect();
        let fragments = Fragments::new(world);
        let order = fragments.prepare_all(Context { world, symbols: &symbols });
        Self { symbols, described, order, fragments }
    }

    fn fragments(&self) -> impl Iterator<Item = (RecordId, &Fragment)> {
        self.order.iter().filter_map(|&record| Some((record, self.fragments.known(record)?)))
    }

    /// Adds to `marked` every fragment that mentions a marked record, however indirectly.
    pub(crate) fn mark_users(&self, marked: &mut FixedBitSet) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (record, fragment) in self.fragments() {
                if !marked.contains(record.index())
                    && fragment.mentions.iter().any(|mention| marked.contains(mention.index()))
                {
                    marked.grow_and_insert(record.index());
                    has_grown = true;
                }
            }
        }
    }

    /// Their mistakes, less those that a fragment only inherits from one that it uses, and those
    /// that LLVM sees only in a pattern while none of `shards` has the fragment.
    pub(crate) fn problems(&self, shards: &[Arc<CompiledShard>]) -> impl Iterator<Item = &Problem> {
        let described = self.described.iter().filter_map(|&record| self.symbols.known(record));
        let is_own = |&(record, fragment): &(RecordId, &Fragment)| {
            let is_broken = |&used: &RecordId| {
                used != record && self.fragments.known(used).is_some_and(|used| used.is_broken)
            };
            !fragment.problems.is_empty() && !fragment.mentions.iter().any(is_broken)
        };
        let is_matched = move |fragment| {
            let is_its = |mark: &Mark| matches!(*mark, Mark::Predicate { fragment: own, .. } if own == fragment);
            shards.iter().flat_map(|it| &it.units).any(|compiled| compiled.marks.iter().any(is_its))
        };
        let latent = self.order.iter().filter_map(move |&record| {
            let problems = &self.symbols.known(record)?.latent_problems;
            (!problems.is_empty() && is_matched(record)).then_some(problems)
        });
        (described.flat_map(|symbol| &symbol.problems))
            .chain(self.fragments().filter(is_own).flat_map(|(_, fragment)| &fragment.problems))
            .chain(latent.flatten())
    }
}
