//! Puts the patterns of all records into the order in which LLVM tries them.
//!
//! Mirrors the order of `llvm/utils/TableGen/DAGISelEmitter.cpp`.
//!
//! This runs after every edit of a pattern, over all patterns, so it reads nothing of a unit but its forms.

use std::sync::Arc;

use evaluate::{Order, RecordId, ValueId, World};
use machine::ModeId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::compiled::{Compiled, Form, Member, Root};
use super::types::modes_in;
use super::{Pattern, PatternId};

/// One pattern: a form of a unit, in one mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) unit: u32,
    pub(crate) form: u32,
    pub(crate) mode: ModeId,
}

pub(crate) struct Ranking {
    /// In the order of LLVM's list: instructions as defined, then other patterns by name.
    pub(crate) units: Arc<[Member]>,
    /// The record of each unit, for searches that need not visit the units.
    pub(crate) listed: Vec<RecordId>,
    pub(crate) entries: Vec<Entry>,
    /// Those that are no variants, in the order in which LLVM numbers them.
    pub(crate) written: Vec<PatternId>,
    /// Each list is in rank order.
    pub(crate) by_root: FxHashMap<Root, Vec<PatternId>>,
}

/// What ranking needs of a form. The units lie all over memory, so they are visited only once.
struct Listed<'w> {
    unit: u32,
    form: u32,
    data: Form,
    cost: u32,
    code_size: u32,
    predicate_list: Option<ValueId>,
    /// Of its record.
    order: Order<'w>,
}

impl Listed<'_> {
    /// All that ranks a pattern before LLVM's number for it does, as one integer. The lower is
    /// tried first: scalars, then integers, then higher complexity, lower cost and smaller code.
    fn merit(&self, mode: ModeId) -> u128 {
        let holds = |modes: u64| u128::from(modes >> mode.index() & 1);
        let simplicity = (i64::from(i32::MAX) - i64::from(self.data.complexity)) as u128;
        holds(self.data.vector_modes) << 95
            | holds(self.data.float_modes) << 94
            | simplicity << 62
            | u128::from(self.cost) << 32
            | u128::from(self.code_size)
    }

    /// Only forms that agree in this can make one another needless.
    fn likeness(&self) -> (Option<ValueId>, u64) {
        (self.predicate_list, self.data.hash)
    }
}

impl Ranking {
    pub(crate) fn get(&self, id: PatternId) -> Pattern<'_> {
        let Entry { unit, form, mode } = self.entries[id.index()];
        Pattern::new(id, &self.units[unit as usize], form, mode)
    }

    pub(crate) fn new(world: &World, units: Arc<[Member]>) -> Self {
        let forms = all_forms(world, &units);
        // LLVM numbers a written pattern as its record. It then gives fresh numbers to the variants,
        // and after those to the patterns that it splits by mode.
        let (mut written, mut variants, mut split) = (Vec::new(), Vec::new(), Vec::new());
        for listed in needed_forms(&units, &forms) {
            let (data, viable) = (&listed.data, listed.data.viable_modes);
            let list = match (data.is_split(), data.is_variant) {
                (true, _) => &mut split,
                (false, true) => &mut variants,
                (false, false) => &mut written,
            };
            // The default mode comes after the others.
            list.extend(
                modes_in(viable & !1).chain(modes_in(viable & 1)).map(|mode| (listed, mode)),
            );
        }
        written.sort_by_key(|(listed, _)| listed.order);
        world.check_cancelled();
        let numbered = [written, variants, split].concat();

        let key =
            |(number, (listed, mode)): (u128, &(&Listed, _))| listed.merit(*mode) << 32 | number;
        let mut keys: Vec<u128> = (0..).zip(&numbered).map(key).collect();
        keys.par_sort_unstable();
        world.check_cancelled();
        let listed = units.par_iter().map(|compiled| compiled.unit.record).collect();
        let mut ranking = Self {
            units,
            listed,
            entries: Vec::with_capacity(keys.len()),
            written: Vec::new(),
            by_root: FxHashMap::default(),
        };
        let mut written = vec![None; keys.len()];
        for (rank, key) in (0..).zip(keys) {
            let (&Listed { unit, form, data, .. }, mode) = numbered[key as u32 as usize];
            ranking.entries.push(Entry { unit, form, mode });
            ranking.by_root.entry(data.root).or_default().push(PatternId(rank));
            written[key as u32 as usize] = (!data.is_variant).then_some(PatternId(rank));
        }
        ranking.written = written.into_iter().flatten().collect();
        ranking
    }
}

fn all_forms<'w>(world: &'w World, units: &[Member]) -> Vec<Listed<'w>> {
    let forms = units.par_iter().enumerate().flat_map_iter(|(unit, compiled)| {
        let Compiled { cost, code_size, predicate_list, .. } = **compiled;
        let (unit, order) = (unit as u32, world.record(compiled.unit.record).order());
        let listed = move |(form, &data)| Listed {
            unit,
            form,
            data,
            cost,
            code_size,
            predicate_list,
            order,
        };
        (0..).zip(&compiled.forms).map(listed)
    });
    forms.collect()
}

/// All written forms, then each variant that no form before it makes needless.
fn needed_forms<'f>(units: &[Member], forms: &'f [Listed<'f>]) -> Vec<&'f Listed<'f>> {
    let (variants, mut needed): (Vec<_>, Vec<_>) = forms.iter().partition(|it| it.data.is_variant);
    let mut rivals: FxHashMap<_, SmallVec<[&Listed; 2]>> =
        variants.iter().map(|variant| (variant.likeness(), SmallVec::new())).collect();
    for &listed in &needed {
        rivals.get_mut(&listed.likeness()).into_iter().for_each(|rivals| rivals.push(listed));
    }
    for variant in variants {
        let rivals = rivals.entry(variant.likeness()).or_default();
        let covers = |rival: &&Listed| {
            let [own, other] = [variant, rival].map(|listed| &units[listed.unit as usize]);
            own.is_covered_by(&variant.data, other, &rival.data)
        };
        if !rivals.iter().any(covers) {
            rivals.push(variant);
            needed.push(variant);
        }
    }
    needed
}
