//! Puts the patterns of all records into the order in which LLVM tries them.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use semantics::World;
use semantics::target::ModeId;
use smallvec::SmallVec;

use super::compiled::Compiled;
use super::types::{Universe, modes_in};

/// One pattern: a form of a unit, in one mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) unit: u32,
    pub(super) form: u32,
    pub(super) mode: ModeId,
}

/// The lower is tried first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    is_vector: bool,
    is_float: bool,
    complexity: Reverse<i32>,
    cost: u32,
    code_size: u32,
    identity: Identity,
    /// The position in LLVM's list of patterns.
    position: u32,
}

/// LLVM numbers a pattern as its record, and gives fresh numbers to the patterns that it derives.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Written(u32),
    Variant,
    SplitByMode,
}

/// `units` are in the order of LLVM's list: instructions as defined, then other patterns by name.
pub(super) fn rank(world: &World, universe: &Universe, units: &[Arc<Compiled>]) -> Vec<Entry> {
    let mut keyed = Vec::new();
    for (unit, form) in listed_forms(units) {
        let compiled = &units[unit as usize];
        let data = &compiled.forms[form as usize];
        let root = &compiled.nodes[data.start as usize];
        // The default mode comes after the others.
        for mode in modes_in(data.viable_modes & !1).chain(modes_in(data.viable_modes & 1)) {
            let value_type = root.types.of(compiled.row(mode)).first().map(|&id| &universe[id]);
            let key = Key {
                is_vector: value_type.is_some_and(|value_type| value_type.is_vector),
                is_float: value_type.is_some_and(|value_type| value_type.is_float),
                complexity: Reverse(data.complexity),
                cost: compiled.cost,
                code_size: compiled.code_size,
                identity: match (data.is_split(), data.is_variant) {
                    (true, _) => Identity::SplitByMode,
                    (false, true) => Identity::Variant,
                    (false, false) => Identity::Written(world.record(compiled.unit.record).order()),
                },
                position: keyed.len() as u32,
            };
            keyed.push((key, Entry { unit, form, mode }));
        }
    }
    keyed.par_sort_unstable_by(|left, right| left.0.cmp(&right.0));
    let mut entries: Vec<_> = keyed.into_iter().map(|(_, entry)| entry).collect();
    entries.shrink_to_fit();
    entries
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
