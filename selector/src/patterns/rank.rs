//! Puts the patterns of all records into the order in which LLVM tries them.
//!
//! This runs after every edit, over all patterns, so it reads nothing of a unit but its forms.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use semantics::World;
use semantics::target::ModeId;
use smallvec::SmallVec;

use super::PatternId;
use super::compiled::{Compiled, Form, Root};
use super::types::modes_in;

/// One pattern: a form of a unit, in one mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) unit: u32,
    pub(super) form: u32,
    pub(super) mode: ModeId,
}

pub(super) struct Ranking {
    pub(super) entries: Vec<Entry>,
    pub(super) by_root: FxHashMap<Root, Vec<PatternId>>,
}

/// All that ranks a pattern before LLVM's number for it does, as one integer. The lower is tried
/// first: scalars, then integers, then higher complexity, lower cost and smaller code.
fn merit(compiled: &Compiled, form: &Form, mode: ModeId) -> u128 {
    let holds = |modes: u64| u128::from(modes >> mode.index() & 1);
    let simplicity = (i64::from(i32::MAX) - i64::from(form.complexity)) as u128;
    holds(form.vector_modes) << 95
        | holds(form.float_modes) << 94
        | simplicity << 62
        | u128::from(compiled.cost) << 32
        | u128::from(compiled.code_size)
}

/// `units` are in the order of LLVM's list: instructions as defined, then other patterns by name.
pub(super) fn rank(world: &World, units: &[Arc<Compiled>]) -> Ranking {
    // LLVM numbers a written pattern as its record. It then gives fresh numbers to the variants,
    // and after those to the patterns that it splits by mode.
    let (mut written, mut variants, mut split) = (Vec::new(), Vec::new(), Vec::new());
    for (unit, form) in listed_forms(units) {
        let compiled = &units[unit as usize];
        let data = &compiled.forms[form as usize];
        // The default mode comes after the others.
        for mode in modes_in(data.viable_modes & !1).chain(modes_in(data.viable_modes & 1)) {
            let pattern = (merit(compiled, data, mode), data.root, Entry { unit, form, mode });
            match (data.is_split(), data.is_variant) {
                (true, _) => split.push(pattern),
                (false, true) => variants.push(pattern),
                (false, false) => {
                    written.push((world.record(compiled.unit.record).order(), pattern))
                }
            }
        }
    }
    written.sort_by_key(|&(order, _)| order);
    let numbered: Vec<_> =
        written.into_iter().map(|(_, pattern)| pattern).chain(variants).chain(split).collect();

    let mut keys: Vec<u128> =
        (0..).zip(&numbered).map(|(number, pattern)| pattern.0 << 32 | number).collect();
    keys.sort_unstable();
    let mut ranking =
        Ranking { entries: Vec::with_capacity(keys.len()), by_root: FxHashMap::default() };
    for (rank, key) in (0..).zip(keys) {
        let (_, root, entry) = numbered[key as u32 as usize];
        ranking.entries.push(entry);
        ranking.by_root.entry(root).or_default().push(PatternId(rank));
    }
    ranking
}

/// All written forms, then each variant that no form before it makes needless.
fn listed_forms(units: &[Arc<Compiled>]) -> Vec<(u32, u32)> {
    let (mut listed, mut variants) = (Vec::new(), Vec::new());
    for (unit, compiled) in units.iter().enumerate() {
        for (form, data) in compiled.forms.iter().enumerate() {
            let list = if data.is_variant { &mut variants } else { &mut listed };
            list.push(((unit as u32, form as u32), (compiled.predicate_list, data.hash)));
        }
    }
    let mut rivals: FxHashMap<_, SmallVec<[_; 2]>> =
        variants.iter().map(|&(_, key)| (key, SmallVec::new())).collect();
    for (form, key) in &listed {
        rivals.get_mut(key).into_iter().for_each(|rivals| rivals.push(*form));
    }
    let resolve = |(unit, form): (u32, u32)| {
        (&units[unit as usize], &units[unit as usize].forms[form as usize])
    };
    let mut listed: Vec<_> = listed.into_iter().map(|(form, _)| form).collect();
    for (variant, key) in variants {
        let (compiled, form) = resolve(variant);
        let rivals = rivals.entry(key).or_default();
        if !rivals
            .iter()
            .map(|&rival| resolve(rival))
            .any(|(other, other_form)| compiled.is_covered_by(form, other, other_form))
        {
            rivals.push(variant);
            listed.push(variant);
        }
    }
    listed
}
