//! The register classes that GlobalISel infers around subregisters.

use std::cell::RefCell;
use std::cmp::Reverse;

use evaluate::Record;
use machine::{RegisterClassId, Registers, SubRegIndexId, ValueTypeId};
use rustc_hash::FxHashMap;

type Split = Option<(RegisterClassId, RegisterClassId)>;

pub(super) struct Classes<'a> {
    registers: &'a Registers,
    splits: RefCell<FxHashMap<(RegisterClassId, SubRegIndexId), Split>>,
    wholes: RefCell<FxHashMap<(ValueTypeId, SubRegIndexId), Option<RegisterClassId>>>,
}

impl<'a> Classes<'a> {
    pub(super) fn new(registers: &'a Registers) -> Self {
        Self { registers, splits: RefCell::default(), wholes: RefCell::default() }
    }

    /// The class that a `RegisterClass` or `RegisterOperand` stands for.
    pub(super) fn named(&self, record: Record) -> Option<RegisterClassId> {
        let class = record.def("RegClass").unwrap_or(record).id();
        let by_mode = || Some(*self.registers.class_by_mode(class)?.iter().next()?.1);
        self.registers.class_of(class).or_else(by_mode)
    }

    /// The subclasses in which every register has `index`, the largest first.
    fn having(&self, class: RegisterClassId, index: SubRegIndexId) -> Vec<RegisterClassId> {
        let (lattice, hierarchy) = (self.registers.lattice(), self.registers.hierarchy());
        let mut found = lattice[class].subclasses.clone();
        found.retain(|&it| {
            !lattice[it].members.is_empty()
                && lattice[it]
                    .members
                    .iter()
                    .all(|&member| hierarchy.subregister(member, index).is_some())
        });
        found.sort_by_key(|&it| (Reverse(lattice[it].members.len()), it != class));
        found
    }

    /// The largest subclass whose parts at `index` all lie in one class, and that class.
    pub(super) fn split(&self, class: RegisterClassId, index: SubRegIndexId) -> Split {
        let (lattice, hierarchy) = (self.registers.lattice(), self.registers.hierarchy());
        let holder = |whole: RegisterClassId| {
            let members = &lattice[whole].members;
            let parts: Vec<_> =
                members.iter().filter_map(|&it| hierarchy.subregister(it, index)).collect();
            let mut holders: Vec<_> = lattice
                .iter()
                .filter(|(_, it)| parts.iter().all(|part| it.members.binary_search(part).is_ok()))
                .collect();
            holders.sort_by_key(|&(id, it)| (Reverse(it.members.len()), id != class));
            let fitting =
                holders.iter().find(|(_, it)| it.members.len() <= members.len()).or(holders.last());
            fitting.map(|&(part, _)| (whole, part))
        };
        *self
            .splits
            .borrow_mut()
            .entry((class, index))
            .or_insert_with(|| self.having(class, index).into_iter().find_map(holder))
    }

    /// The largest allocatable class of a type in which every register has `index`.
    pub(super) fn around(&self, ty: ValueTypeId, index: SubRegIndexId) -> Option<RegisterClassId> {
        let lattice = self.registers.lattice();
        let fits = |&id: &RegisterClassId| {
            let declared = &self.registers[lattice[id].allocated_like];
            declared.is_allocatable && declared.types.iter().any(|it| it.simple() == Some(&ty))
        };
        *self.wholes.borrow_mut().entry((ty, index)).or_insert_with(|| {
            let candidates = lattice
                .iter()
                .filter_map(|(id, _)| self.having(id, index).first().copied())
                .filter(fits);
            candidates.min_by_key(|&id| (Reverse(lattice[id].members.len()), &lattice[id].name))
        })
    }
}
