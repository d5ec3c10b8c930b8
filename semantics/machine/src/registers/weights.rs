//! Weighs register units so that registers which compete for allocation weigh the same.
//!
//! Allocatable classes that overlap form a group. A register that is lighter than the heaviest of
//! its group has its only unit made heavier, or else adopts a new unit that makes up the difference.
//! That can make the registers around it heavier in turn, so the work repeats until it settles.

use super::bit_set::BitSet;
use super::{Hierarchy, Lattice, Registers};
use crate::RegisterId;

/// Registers that contain others of their own group would gain weight for ever.
const ROUND_LIMIT: usize = 32;

pub(super) struct Weights {
    /// For each register, its own and its adopted units.
    pub(super) units: Vec<BitSet>,
    /// For each unit.
    pub(super) weights: Vec<u32>,
    /// For each unit, whether it belongs to an artificial register and so never counts.
    pub(super) is_artificial: Vec<bool>,
}

impl Weights {
    pub(super) fn balance(registers: &Registers, hierarchy: &Hierarchy, lattice: &Lattice) -> Self {
        let is_artificial = |unit: &super::hierarchy::Unit| {
            unit.alias.into_iter().chain([unit.register]).any(|id| registers[id].is_artificial)
        };
        let weights = Self {
            units: hierarchy.structures.iter().map(|structure| structure.units.clone()).collect(),
            weights: vec![0; hierarchy.units.len()],
            is_artificial: hierarchy.units.iter().map(is_artificial).collect(),
        };
        let count = registers.registers.len();
        let (groups, group_of) = groups(registers, lattice);
        let mut balancer = Balancer {
            hierarchy,
            weights,
            groups,
            group_of,
            changes: 0,
            settled_at: vec![None; count],
            walk: 0,
            last_walks: vec![0; count],
            fixed_units: BitSet::default(),
        };
        balancer.reweigh_groups();
        for _ in 0..ROUND_LIMIT {
            let earlier_changes = balancer.changes;
            for (register, _) in registers.iter() {
                balancer.walk += 1;
                balancer.fixed_units = BitSet::default();
                balancer.balance(register);
            }
            if balancer.changes == earlier_changes {
                break;
            }
        }
        balancer.weights
    }

    pub(super) fn total(&self, units: &BitSet) -> u32 {
        units.iter().fold(0, |total, unit| total.saturating_add(self.weights[unit]))
    }
}

#[derive(Default)]
struct Group {
    members: Vec<usize>,
    /// That of the heaviest member.
    weight: u32,
    /// The units that were ever the only one of a heaviest member.
    deciding_units: BitSet,
    is_stale: bool,
}

/// The groups, and the group of each allocatable register.
fn groups(registers: &Registers, lattice: &Lattice) -> (Vec<Group>, Vec<Option<usize>>) {
    let mut groups: Vec<Group> = Vec::new();
    let mut group_of: Vec<Option<usize>> = vec![None; registers.registers.len()];
    for (_, class) in
        lattice.iter().filter(|(_, class)| registers[class.allocated_like].is_allocatable)
    {
        let joined = class.members.iter().filter_map(|member| group_of[member.index()]);
        let largest =
            joined.max_by_key(|&group| groups[group].members.len()).unwrap_or_else(|| {
                groups.push(Group { is_stale: true, ..Group::default() });
                groups.len() - 1
            });
        for member in &class.members {
            let newcomers = match group_of[member.index()] {
                Some(group) if group == largest => continue,
                Some(group) => std::mem::take(&mut groups[group].members),
                None => vec![member.index()],
            };
            for &newcomer in &newcomers {
                group_of[newcomer] = Some(largest);
            }
            groups[largest].members.extend(newcomers);
        }
    }
    (groups, group_of)
}

struct Balancer<'a> {
    hierarchy: &'a Hierarchy,
    weights: Weights,
    groups: Vec<Group>,
    group_of: Vec<Option<usize>>,
    changes: usize,
    /// For each register, the count of changes at which it and all its parts needed none.
    settled_at: Vec<Option<usize>>,
    /// A walk balances one register, and each of its parts once.
    walk: usize,
    last_walks: Vec<usize>,
    /// The units of the parts that this walk has balanced, which must keep their weights.
    fixed_units: BitSet,
}

impl Balancer<'_> {
    fn reweigh_groups(&mut self) {
        let Weights { units, weights, is_artificial } = &mut self.weights;
        for group in self.groups.iter_mut().filter(|group| group.is_stale) {
            group.is_stale = false;
            group.weight = 0;
            for &member in &group.members {
                let mut total = 0u32;
                for unit in units[member].iter().filter(|&unit| !is_artificial[unit]) {
                    weights[unit] = weights[unit].max(1);
                    total = total.saturating_add(weights[unit]);
                }
                group.weight = group.weight.max(total);
            }
            let only_units = group.members.iter().filter_map(|&member| only(&units[member]));
            group
                .deciding_units
                .absorb(&BitSet::of(only_units.filter(|&unit| weights[unit] == group.weight)));
        }
    }

    fn balance(&mut self, register: RegisterId) {
        let id = register.index();
        if std::mem::replace(&mut self.last_walks[id], self.walk) == self.walk {
            return;
        }
        let parts = self.hierarchy.subregisters(register).iter().map(|&(_, part)| part);
        let changes = self.changes;
        if self.settled_at[id] == Some(changes) {
            parts.for_each(|part| self.last_walks[part.index()] = self.walk);
        } else {
            parts.clone().for_each(|part| self.balance(part));
            self.inherit_units(id, parts.clone());
            self.make_up_weight(id);
            let is_settled = |part: RegisterId| self.settled_at[part.index()] == Some(changes);
            self.settled_at[id] =
                (self.changes == changes && parts.clone().all(is_settled)).then_some(changes);
        }
        self.fixed_units.absorb(&self.weights.units[id]);
    }

    fn inherit_units(&mut self, id: usize, parts: impl Iterator<Item = RegisterId>) {
        let mut units = std::mem::take(&mut self.weights.units[id]);
        let has_grown = parts
            .fold(false, |grown, part| units.absorb(&self.weights.units[part.index()]) | grown);
        self.weights.units[id] = units;
        if has_grown {
            self.changes += 1;
            if let Some(group) = self.group_of[id] {
                self.groups[group].is_stale = true;
            }
            self.reweigh_groups();
        }
    }

    fn make_up_weight(&mut self, id: usize) {
        let Some(group) = self.group_of[id].map(|group| &mut self.groups[group]) else { return };
        let shortfall = group.weight.saturating_sub(self.weights.total(&self.weights.units[id]));
        if shortfall == 0 {
            return;
        }
        let is_free = |&unit: &usize| {
            !self.fixed_units.contains(unit) && !group.deciding_units.contains(unit)
        };
        match only(&self.weights.units[id]).filter(is_free) {
            Some(unit) if self.weights.is_artificial[unit] => return,
            Some(unit) => {
                self.weights.weights[unit] += shortfall;
                self.groups.iter_mut().for_each(|group| group.is_stale = true);
                self.reweigh_groups();
            }
            None => {
                group.is_stale = true;
                self.weights.units[id].insert(self.weights.weights.len());
                self.weights.weights.push(shortfall);
                self.weights.is_artificial.push(false);
            }
        }
        self.changes += 1;
    }
}

fn only(units: &BitSet) -> Option<usize> {
    units.iter().next().filter(|_| units.len() == 1)
}
