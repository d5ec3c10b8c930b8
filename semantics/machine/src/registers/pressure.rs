//! Pressure sets: the pools of units against which the scheduler counts live registers.

use rustc_hash::FxHashSet;

use super::bit_set::BitSet;
use super::weights::Weights;
use super::{Hierarchy, Lattice, LatticeClass, Registers};
use crate::RegisterClassId;

/// A set that lacks no more units of another than this is not worth tracking apart from it.
const NEGLIGIBLE_UNITS: usize = 2;

/// Overlapping sets are joined pairwise only up to this many. The largest targets have under 100.
const UNION_LIMIT: usize = 10_000;

/// Register units that the allocator counts together.
#[derive(Clone, Debug)]
pub struct PressureSet {
    /// As LLVM generates it.
    pub name: String,
    /// The total weight of its units.
    pub limit: u32,
    units: BitSet,
}

/// What the registers of a class weigh, and against which sets.
#[derive(Clone, Debug, Default)]
pub struct ClassPressure {
    /// The weight of one register.
    pub weight: i64,
    /// The weight of all of them.
    pub limit: u32,
    /// Positions in [`Pressure::sets`].
    pub sets: Vec<usize>,
}

/// The pressure sets, and the weights in them.
#[derive(Debug)]
pub struct Pressure {
    sets: Vec<PressureSet>,
    classes: Vec<ClassPressure>,
}

crate::ids::index_by!(Pressure, classes: RegisterClassId => ClassPressure);

impl Pressure {
    pub(super) fn infer(registers: &Registers, hierarchy: &Hierarchy, lattice: &Lattice) -> Self {
        let weights = Weights::balance(registers, hierarchy, lattice);
        let units_of = |class: &LatticeClass| {
            let mut units = BitSet::default();
            for member in &class.members {
                units.absorb(&weights.units[member.index()]);
            }
            BitSet::of(units.iter().filter(|&unit| !weights.is_artificial[unit]))
        };
        let class_units: Vec<_> =
            lattice.iter().map(|(id, class)| (id, class, units_of(class))).collect();

        let mut seen = FxHashSet::default();
        let mut sets = Vec::new();
        for (_, class, units) in &class_units {
            let model = &registers[class.allocated_like];
            let is_tracked =
                model.is_allocatable && model.generates_pressure_set && !class.is_artificial;
            if is_tracked && !units.is_empty() && seen.insert(units) {
                sets.push(PressureSet { name: class.name.clone(), limit: 0, units: units.clone() });
            }
        }
        let mut sets = merge_similar(add_unions(merge_similar(sets, &weights)), &weights);
        sets.sort_by_key(|set| set.units.len());
        for set in &mut sets {
            set.limit = weights.total(&set.units);
        }

        let mut classes = vec![ClassPressure::default(); class_units.len()];
        for (id, class, units) in class_units {
            let pressure = &mut classes[id.index()];
            if let Some(first) = class.members.first().filter(|_| !class.is_artificial) {
                pressure.weight = weights.total(&weights.units[first.index()]).into();
                pressure.limit = weights.total(&units);
            }
            let declared = registers.classes.get(id.index());
            pressure.weight = declared.and_then(|class| class.weight).unwrap_or(pressure.weight);
            if registers[class.allocated_like].is_allocatable && !units.is_empty() {
                pressure.sets =
                    (0..sets.len()).filter(|&set| units.is_subset(&sets[set].units)).collect();
            }
        }
        Self { sets, classes }
    }

    /// In LLVM's order: those with the fewest units first.
    pub fn sets(&self) -> &[PressureSet] {
        &self.sets
    }
}

/// Drops each set that another nearly equals. The other takes the shorter of the two names.
fn merge_similar(mut sets: Vec<PressureSet>, weights: &Weights) -> Vec<PressureSet> {
    let weight = |unit: Option<usize>| unit.map(|unit| weights.weights[unit]);
    let outlines: Vec<_> = (sets.iter())
        .map(|set| {
            (set.units.len(), weight(set.units.iter().next()), weight(set.units.iter().last()))
        })
        .collect();
    let mut is_kept = vec![true; sets.len()];
    for (small, &(count, unit_weight, _)) in outlines.iter().enumerate() {
        let absorbs = |&large: &usize| {
            let (large_count, first, last) = outlines[large];
            large != small
                && large_count <= count + NEGLIGIBLE_UNITS
                && [first, last] == [unit_weight; 2]
                && sets[small].units.is_subset(&sets[large].units)
        };
        if let Some(large) = (0..sets.len()).find(absorbs) {
            is_kept[small] = false;
            if sets[small].name.len() < sets[large].name.len() {
                sets[large].name = sets[small].name.clone();
            }
        }
    }
    sets.into_iter().zip(is_kept).filter_map(|(set, is_kept)| is_kept.then_some(set)).collect()
}

/// Adds the union of each two sets that overlap.
fn add_unions(mut sets: Vec<PressureSet>) -> Vec<PressureSet> {
    let mut seen: FxHashSet<_> = sets.iter().map(|set| set.units.clone()).collect();
    let count = sets.len();
    for (left, right) in
        (0..count).flat_map(|left| (left + 1..count).map(move |right| (left, right)))
    {
        if sets.len() < UNION_LIMIT && sets[left].units.intersects(&sets[right].units) {
            let mut units = sets[left].units.clone();
            units.absorb(&sets[right].units);
            if seen.insert(units.clone()) {
                let name = format!("{}_with_{}", sets[left].name, sets[right].name);
                sets.push(PressureSet { name, limit: 0, units });
            }
        }
    }
    sets
}
