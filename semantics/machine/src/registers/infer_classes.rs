//! Adds the register classes that the allocator needs and the target did not declare.
//!
//! The set of classes is closed under three operations: the intersection of two classes, the
//! members of a class that have a subregister index, and the members whose subregister at an index
//! lies in another class. A set is named after the first operation that gives it, so the order of
//! the work is part of the result.

use rustc_hash::FxHashMap;

use super::bit_set::BitSet;
use super::indices::post_order;
use super::lattice::ClassOrigin;
use super::{ClassSize, Hierarchy, Registers};
use crate::{ModeId, RegisterClassId, RegisterId, SubRegIndexId};

/// Intersections can double the classes again and again. The largest targets infer under 1,000.
pub(super) const INFERRED_LIMIT: usize = 5_000;

pub(super) struct Draft {
    pub(super) name: String,
    pub(super) origin: ClassOrigin,
    pub(super) members: BitSet,
    /// The declared class whose sizes it has.
    pub(super) sized_like: RegisterClassId,
    pub(super) size: ClassSize,
    /// Whether it has only artificial registers. Nothing is inferred from such a class.
    pub(super) is_artificial: bool,
    /// The lanes of the indices that a subclass has throughout.
    pub(super) lane_mask: u64,
    /// The indices that all members have, larger parts first.
    shared_indices: Vec<SubRegIndexId>,
    /// For a class named `..._with_INDEX_in_CLASS`, that index and class.
    named_after: Option<(SubRegIndexId, usize)>,
}

/// The declared classes, then the inferred ones, and whether those are all.
pub(super) fn infer(registers: &Registers, hierarchy: &Hierarchy) -> (Vec<Draft>, bool) {
    let mut inference = Inference::new(registers, hierarchy);
    let mut round_end = inference.drafts.len();
    let mut class = 0;
    while class < inference.drafts.len() && !inference.is_full() {
        if !inference.drafts[class].is_artificial {
            inference.split_by_index(class);
            inference.intersect(class);
            inference.split_by_subregister_class(class, 0);
            // The classes of earlier rounds have yet to meet those that this round added.
            if class + 1 == round_end {
                round_end = inference.drafts.len();
                for earlier in 0..=class {
                    inference.split_by_subregister_class(earlier, class + 1);
                }
            }
        }
        class += 1;
    }
    let is_complete = !inference.is_full();
    (inference.drafts, is_complete)
}

struct Inference<'a> {
    registers: &'a Registers,
    hierarchy: &'a Hierarchy,
    drafts: Vec<Draft>,
    known: FxHashMap<(BitSet, ClassSize), usize>,
    /// For each index, its position in an order in which it comes before its parts.
    ranks: Vec<usize>,
}

impl<'a> Inference<'a> {
    fn new(registers: &'a Registers, hierarchy: &'a Hierarchy) -> Self {
        let count = hierarchy.table.indices.len();
        let parts =
            |index| hierarchy.early_compositions.of(index).rev().map(|(_, part)| part).collect();
        let mut ranks = vec![0; count];
        for (rank, index) in
            post_order(count, hierarchy.table.ids().rev(), parts).into_iter().rev().enumerate()
        {
            ranks[index.index()] = rank;
        }
        let mut this =
            Self { registers, hierarchy, drafts: Vec::new(), known: FxHashMap::default(), ranks };
        for (id, class) in registers.classes() {
            let members = BitSet::of(class.members.iter().map(|member| member.index()));
            this.push(class.name.clone(), ClassOrigin::Declared(class.record), members, id);
        }
        this
    }

    fn is_full(&self) -> bool {
        self.drafts.len() >= self.registers.classes.len() + INFERRED_LIMIT
    }

    fn push(
        &mut self,
        name: String,
        origin: ClassOrigin,
        members: BitSet,
        sized_like: RegisterClassId,
    ) {
        let size = self.registers[sized_like].size(ModeId::DEFAULT);
        let is_artificial =
            members.iter().all(|member| self.registers.registers[member].is_artificial);
        if !is_artificial || !matches!(origin, ClassOrigin::Declared(_)) {
            self.known.entry((members.clone(), size)).or_insert(self.drafts.len());
        }
        self.drafts.push(Draft {
            name,
            origin,
            members,
            sized_like,
            size,
            is_artificial,
            lane_mask: 0,
            shared_indices: Vec::new(),
            named_after: None,
        });
    }

    /// Adds `members` as a subclass of `class`, unless a class with these and that size exists.
    fn require(
        &mut self,
        class: usize,
        members: BitSet,
        origin: ClassOrigin,
        name: impl FnOnce(&[Draft]) -> String,
    ) -> Option<&mut Draft> {
        let key = (members, self.drafts[class].size);
        if self.known.contains_key(&key) || self.is_full() {
            return None;
        }
        self.push(name(&self.drafts), origin, key.0, self.drafts[class].sized_like);
        self.drafts.last_mut()
    }

    fn split_by_index(&mut self, class: usize) {
        let hierarchy = self.hierarchy;
        let members = &self.drafts[class].members;
        let member_count = members.len();
        let mut owners = vec![Vec::new(); self.ranks.len()];
        for member in
            members.iter().filter(|&member| !self.registers.registers[member].is_artificial)
        {
            for (index, _) in hierarchy.subregisters(RegisterId::from_index(member)) {
                owners[index.index()].push(member);
            }
        }
        for ((id, index), owners) in hierarchy.indices().zip(owners) {
            if owners.len() == member_count {
                self.drafts[class].shared_indices.push(id);
            } else if owners.is_empty() || index.is_artificial {
                continue;
            } else {
                let origin =
                    ClassOrigin::WithIndex { class: RegisterClassId::from_index(class), index: id };
                let name = |drafts: &[Draft]| format!("{}_with_{}", drafts[class].name, index.name);
                self.require(class, BitSet::of(owners.into_iter()), origin, name);
            }
            self.drafts[class].lane_mask |= index.lane_mask;
        }
        self.drafts[class].shared_indices.sort_by_key(|index| self.ranks[index.index()]);
    }

    fn intersect(&mut self, class: usize) {
        for other in (0..self.drafts.len()).filter(|&other| other != class) {
            let common = self.drafts[class].members.intersection(&self.drafts[other].members);
            if common.is_empty() {
                continue;
            }
            // The intersection must be spillable as either, so it follows the stricter one.
            let demands =
                |class: usize| (self.drafts[class].size.spill, self.drafts[class].size.alignment);
            let pair =
                if demands(other) > demands(class) { [other, class] } else { [class, other] };
            let name =
                |drafts: &[Draft]| format!("{}_and_{}", drafts[pair[0]].name, drafts[pair[1]].name);
            self.require(
                pair[0],
                common,
                ClassOrigin::Common(pair.map(RegisterClassId::from_index)),
                name,
            );
        }
    }

    /// Splits `class` by which classes, from `first_target` on, hold its members' subregisters.
    fn split_by_subregister_class(&mut self, class: usize, first_target: usize) {
        let hierarchy = self.hierarchy;
        let mut is_implied = vec![false; self.ranks.len()];
        for index in self.drafts[class].shared_indices.clone() {
            if is_implied[index.index()] || self.is_full() {
                continue;
            }
            let part_of = |member| hierarchy.subregister(RegisterId::from_index(member), index);
            let pairs: Vec<_> = (self.drafts[class].members.iter())
                .filter_map(|member| Some((member, part_of(member)?.index())))
                .collect();
            let parts = BitSet::of(pairs.iter().map(|&(_, part)| part));
            let mut has_home = false;
            for target in first_target..self.drafts.len() {
                let Draft { members: holders, is_artificial, .. } = &self.drafts[target];
                if *is_artificial || !parts.intersects(holders) {
                    continue;
                }
                if parts.is_subset(holders) {
                    has_home = true;
                } else {
                    let held = pairs.iter().filter(|&&(_, part)| holders.contains(part));
                    let members = BitSet::of(held.map(|&(member, _)| member));
                    self.require_matching(class, members, index, target);
                }
            }
            // If one class holds all these parts, splitting that class covers their own parts.
            for (_, nested) in hierarchy.early_compositions.of(index).filter(|_| has_home) {
                is_implied[nested.index()] = true;
            }
        }
    }

    fn require_matching(
        &mut self,
        class: usize,
        members: BitSet,
        index: SubRegIndexId,
        target: usize,
    ) {
        let hierarchy = self.hierarchy;
        // `A_with_x_in_B_with_y_in_C` is shortened to `A_with_xy_in_C`.
        let shortened = (self.drafts[target].named_after).and_then(|(inner, target)| {
            Some((hierarchy.early_compositions.get(index, inner)?, target))
        });
        let (index, target) = shortened.unwrap_or((index, target));
        let origin = ClassOrigin::WithSubregisterIn {
            class: RegisterClassId::from_index(class),
            index,
            target: RegisterClassId::from_index(target),
        };
        let name = |drafts: &[Draft]| {
            format!(
                "{}_with_{}_in_{}",
                drafts[class].name, hierarchy[index].name, drafts[target].name
            )
        };
        if let Some(draft) = self.require(class, members, origin, name) {
            draft.named_after = Some((index, target));
        }
    }
}
