//! All register classes, declared and inferred, and which is a subclass of which.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::infer_classes::{self, Draft};
use super::{ClassSize, Hierarchy, Registers};
use crate::ids::index_by;
use crate::{ModeId, RegisterClassId, RegisterId, SubRegIndexId};
use evaluate::RecordId;

/// How a register class came to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassOrigin {
    /// By this record.
    Declared(RecordId),
    /// The registers that are in both classes.
    Common([RegisterClassId; 2]),
    /// The members of `class` that have `index`.
    WithIndex {
        /// The class that it is cut from.
        class: RegisterClassId,
        /// What its members have.
        index: SubRegIndexId,
    },
    /// The members of `class` whose subregister at `index` is in `target`.
    WithSubregisterIn {
        /// The class that it is cut from.
        class: RegisterClassId,
        /// The index of the subregister.
        index: SubRegIndexId,
        /// The class that this subregister is in.
        target: RegisterClassId,
    },
}

/// A declared or inferred register class.
#[derive(Clone, Debug)]
pub struct LatticeClass {
    /// As LLVM generates it.
    pub name: String,
    /// Whether it is declared or inferred.
    pub origin: ClassOrigin,
    /// Sorted.
    pub members: Vec<RegisterId>,
    /// The declared class whose sizes it has: itself, if it is declared.
    pub sized_like: RegisterClassId,
    /// The declared class whose types and allocation settings it has: itself, if it is declared.
    pub allocated_like: RegisterClassId,
    /// The lanes of its registers.
    pub lane_mask: u64,
    /// The classes that can stand in for it, itself included, in the order of [`Lattice::iter`].
    pub subclasses: Vec<RegisterClassId>,
    /// The other classes that it can stand in for, in the order of [`Lattice::iter`].
    pub superclasses: Vec<RegisterClassId>,
    pub(super) is_artificial: bool,
}

/// The register classes, with all that LLVM infers from them.
#[derive(Debug)]
pub struct Lattice {
    classes: Vec<LatticeClass>,
    order: Vec<RegisterClassId>,
    is_complete: bool,
}

index_by!(Lattice, classes: RegisterClassId => LatticeClass);

impl Lattice {
    pub(super) fn infer(registers: &Registers, hierarchy: &Hierarchy) -> Self {
        let (drafts, is_complete) = infer_classes::infer(registers, hierarchy);
        let mut order: Vec<_> = (0..drafts.len()).map(RegisterClassId::from_index).collect();
        order.sort_by_cached_key(|id| {
            let draft = &drafts[id.index()];
            (draft.size, Reverse(draft.members.len()), &draft.name)
        });
        let subclasses =
            subclass_sets(&order.iter().map(|id| &drafts[id.index()]).collect::<Vec<_>>());

        let class = |draft: Draft| LatticeClass {
            name: draft.name,
            origin: draft.origin,
            members: draft.members.iter().map(RegisterId::from_index).collect(),
            sized_like: draft.sized_like,
            allocated_like: draft.sized_like,
            // A register without parts is one lane.
            lane_mask: draft.lane_mask.max(1),
            subclasses: Vec::new(),
            superclasses: Vec::new(),
            is_artificial: draft.is_artificial,
        };
        let mut classes: Vec<_> = drafts.into_iter().map(class).collect();
        for (&id, positions) in order.iter().zip(subclasses) {
            for subclass in positions.ones().map(|position| order[position]) {
                classes[id.index()].subclasses.push(subclass);
                if subclass != id {
                    classes[subclass.index()].superclasses.push(id);
                }
            }
        }
        // An inferred class follows its smallest superclass, an allocatable one if there is any.
        for id in order.iter().filter(|id| id.index() >= registers.classes.len()) {
            let superclasses = classes[id.index()].superclasses.iter().rev();
            let mut models =
                superclasses.map(|superclass| classes[superclass.index()].allocated_like);
            let allocatable = models.clone().find(|&model| registers[model].is_allocatable);
            if let Some(model) = allocatable.or(models.next()) {
                classes[id.index()].allocated_like = model;
            }
        }
        Self { classes, order, is_complete }
    }

    /// In LLVM's order: narrow before wide, then large before small, then by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (RegisterClassId, &LatticeClass)> + Clone {
        self.order.iter().map(|&id| (id, &self[id]))
    }

    /// In words, what a class was inferred from. `None` if it is declared.
    pub fn inferred_from(&self, class: RegisterClassId, hierarchy: &Hierarchy) -> Option<String> {
        let name = |class: RegisterClassId| &self[class].name;
        Some(match self[class].origin {
            ClassOrigin::Declared(_) => return None,
            ClassOrigin::Common([left, right]) => {
                format!("in both {} and {}", name(left), name(right))
            }
            ClassOrigin::WithIndex { class, index } => {
                format!("in {}, having {}", name(class), hierarchy[index].name)
            }
            ClassOrigin::WithSubregisterIn { class, index, target } => {
                format!("in {}, with {} in {}", name(class), hierarchy[index].name, name(target))
            }
        })
    }

    /// Whether inference ended by itself, rather than at its limit.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}

impl Registers {
    /// Whether the declared class `subclass` can stand in for `class`. It infers nothing.
    pub fn is_subclass(&self, subclass: RegisterClassId, class: RegisterClassId) -> bool {
        let is_member = |&register| self.classes_of(register).binary_search(&class).is_ok();
        let [small, large] = [subclass, class].map(|it| self[it].size(ModeId::DEFAULT));
        subclass == class || large.admits(small) && self[subclass].members.iter().all(is_member)
    }
}

impl ClassSize {
    /// Whether a register of size `other` can be used and spilled as one of this size.
    fn admits(self, other: Self) -> bool {
        self.register <= other.register
            && self.spill <= other.spill
            && other.alignment.checked_rem(self.alignment) == Some(0)
    }
}

/// For each of the sorted classes, the positions of its subclasses.
fn subclass_sets(sorted: &[&Draft]) -> Vec<FixedBitSet> {
    let mut sets = vec![FixedBitSet::new(); sorted.len()];
    for (position, class) in sorted.iter().enumerate().rev() {
        let admits = |other: usize| {
            class.size.admits(sorted[other].size) && sorted[other].members.is_subset(&class.members)
        };
        let mut set = FixedBitSet::with_capacity(sorted.len());
        set.insert(position);
        if !class.is_artificial {
            for (later, below) in sets.iter().enumerate().skip(position + 1) {
                if !set.contains(later) && admits(later) {
                    set.union_with(below);
                }
            }
            // Only classes equal to this one can be subclasses and still sort before it.
            set.extend((0..position).rev().take_while(|&earlier| admits(earlier)));
        }
        sets[position] = set;
    }
    sets
}
