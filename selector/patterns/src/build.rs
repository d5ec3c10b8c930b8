//! Makes a pattern set, from nothing or from the one before an edit.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use evaluate::{Record, RecordId, World};
use fixedbitset::FixedBitSet;
use machine::Target;
use rayon::prelude::*;

use super::PatternSet;
use super::compile::has_pattern;
use super::compiled::Compiled;
use super::compiler::{Compiler, Context, Workbench};
use super::dialect::Dialect;
use super::flags::Flags;
use super::fragments::Fragments;
use super::rank::rank;
use super::symbols::Symbols;
use super::unit::{Unit, UnitKind};

/// Units that a thread compiles before it looks for more work.
const BATCH: usize = 128;

impl PatternSet {
    pub fn new(world: &World, target: &Target) -> Self {
        Self::build(world, target, Symbols::new(world, target), None, &FixedBitSet::new())
    }

    /// The patterns of `world`, which differs from this set's world in the `changed` records (see
    /// [`World::changed_since`]). Only the records that the change reaches are compiled again.
    pub fn updated(&self, world: &World, target: &Target, changed: &[RecordId]) -> Self {
        let old = &self.target;
        let is_foundation = |&id: &RecordId| {
            [old, target].iter().any(|model| {
                model.value_types().of_record(id).is_some() || model.modes().of_record(id).is_some()
            })
        };
        if changed.iter().any(is_foundation)
            || old.legal_types() != target.legal_types()
            || self.symbols.dialect != Dialect::of(world)
        {
            return Self::new(world, target);
        }

        let mut stale = FixedBitSet::with_capacity(world.record_bound());
        changed.iter().for_each(|record| stale.grow_and_insert(record.index()));
        if !std::ptr::eq(old.registers(), target.registers()) {
            // The types of a register come from the classes that hold it, which it does not mention.
            let types = |model: &Target, id| {
                model
                    .registers()
                    .register_of(id)
                    .map(|register| model.registers().types_of(register))
            };
            let registers = world.derived_in_order("Register").map(Record::id);
            registers
                .filter(|&id| types(old, id) != types(target, id))
                .for_each(|id| stale.grow_and_insert(id.index()));
        }
        // A broken instruction has not read the operands whose repair would mend it.
        let broken = old.instructions().iter().filter(|instruction| instruction.is_broken);
        broken.for_each(|instruction| stale.grow_and_insert(instruction.record.index()));
        let symbols = self.symbols.without(world, &mut stale);
        self.fragments.mark_users(&mut stale);
        Self::build(world, target, symbols, Some(self), &stale)
    }

    fn build(
        world: &World,
        target: &Target,
        symbols: Symbols,
        older: Option<&Self>,
        stale: &FixedBitSet,
    ) -> Self {
        let context = Context { world, target, symbols: &symbols };
        let prepare_fragments = || {
            Fragments::new(
                context,
                older.map_or(&Fragments::default(), |older| &older.fragments),
                stale,
            )
        };
        let list = || {
            // The matcher asks about these even if no pattern mentions them.
            let described = ["SDNode", "ComplexPattern"]
                .into_iter()
                .flat_map(|class| world.derived_in_order(class));
            let described: Vec<_> = described
                .inspect(|&record| _ = symbols.read(target, record))
                .map(Record::id)
                .collect();
            (described, list_units(world, target))
        };
        let (fragments, (described, listed)) = rayon::join(prepare_fragments, list);

        let kept =
            older.map_or_else(|| vec![None; listed.len()], |older| older.keep(&listed, stale));
        let missing = listed.iter().zip(&kept).filter(|(_, kept)| kept.is_none());
        let pending: Vec<_> = missing.map(|(&unit, _)| unit).collect();
        let mut compiled = compile_all(context, &fragments, &pending).into_iter();
        let units: Vec<_> =
            kept.into_iter().filter_map(|kept| kept.or_else(|| compiled.next())).collect();

        let (ranking, flags) = rayon::join(|| rank(world, &units), || Flags::new(context, &units));
        Self {
            target: target.clone(),
            described,
            fragments,
            listed,
            units,
            ranked: ranking.entries,
            by_root: ranking.by_root,
            flags,
            #[cfg(test)]
            compiled_count: pending.len(),
            earlier_contests: older.map(Self::latest_contests).unwrap_or_default(),
            contests: OnceLock::new(),
            index: OnceLock::new(),
            symbols,
        }
    }

    /// For each of `wanted`, this set's compiled form of it, if that reads nothing `stale`.
    fn keep(&self, wanted: &[Unit], stale: &FixedBitSet) -> Vec<Option<Arc<Compiled>>> {
        let bound = self.listed.iter().map(|unit| unit.record.index() + 1).max().unwrap_or(0);
        let mut positions = vec![u32::MAX; bound];
        for (position, unit) in (0..).zip(&self.listed) {
            positions[unit.record.index()] = position;
        }
        let is_stale = |record: &RecordId| stale.contains(record.index());
        // A record that is two units keeps the later, and has the other compiled again.
        let kept = |unit: &Unit| {
            let compiled = self.units.get(*positions.get(unit.record.index())? as usize)?;
            (compiled.unit == *unit
                && !is_stale(&unit.record)
                && !compiled.reads.iter().any(is_stale))
            .then(|| compiled.clone())
        };
        wanted.par_iter().map(kept).collect()
    }
}

/// In the order of LLVM's list of patterns, which breaks ties of rank.
fn list_units(world: &World, target: &Target) -> Vec<Unit> {
    let field = world.name("Pattern");
    let unit = |kind| move |record: Record| Unit { record: record.id(), kind };
    let instructions =
        target.instructions().iter().map(|instruction| world.record(instruction.record));
    (instructions
        .filter(|&instruction| has_pattern(instruction, field))
        .map(unit(UnitKind::Instruction)))
    .chain(world.derived("Pattern").into_iter().map(unit(UnitKind::Standalone)))
    .chain(world.derived_in_order("OperandWithDefaultOps").map(unit(UnitKind::Defaults)))
    .collect()
}

fn compile_all(context: Context, fragments: &Fragments, units: &[Unit]) -> Vec<Arc<Compiled>> {
    // A workbench is worth more the longer it is used, so batches pass them on.
    let benches = Mutex::new(Vec::new());
    let benches = || benches.lock().unwrap_or_else(PoisonError::into_inner);
    let compile_batch = |batch: &[Unit]| {
        let spare = benches().pop();
        let mut bench = spare.unwrap_or_else(|| Workbench::new(context));
        let compile =
            |&unit| Arc::new(Compiler::new(context, fragments, &mut bench, unit).compile());
        let compiled: Vec<_> = batch.iter().map(compile).collect();
        benches().push(bench);
        compiled
    };
    units.par_chunks(BATCH).flat_map_iter(compile_batch).collect()
}
