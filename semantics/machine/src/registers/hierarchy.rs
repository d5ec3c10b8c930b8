//! How registers contain and overlap one another: subregisters, units and lane masks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bit_set::BitSet;
use super::closure::{Closure, Names, Subregister};
use super::indices::{
    Compositions, INFERRED_LIMIT, IndexOrigin, IndexTable, SubRegIndex, post_order,
};
use super::{Registers, ranges};
use crate::finding::Finding;
use crate::{RegisterId, SubRegIndexId, UnitId, codes};
use names::locate::Site;

const LANE_COUNT: usize = u64::BITS as usize;

#[derive(Clone, Debug, Default)]
pub(super) struct Structure {
    /// Sorted by index.
    pub(super) subregisters: Vec<Subregister>,
    pub(super) units: BitSet,
    pub(super) has_disjoint_parts: bool,
}

/// A register that has no parts, or the overlap of two aliases.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unit {
    pub(super) register: RegisterId,
    pub(super) alias: Option<RegisterId>,
}

/// Every register's subregisters, inherited and inferred ones included.
#[derive(Debug)]
pub struct Hierarchy {
    pub(super) table: IndexTable,
    /// The compositions that were known before all were derived. LLVM names classes by these.
    pub(super) early_compositions: Compositions,
    pub(super) structures: Vec<Structure>,
    pub(super) units: Vec<Unit>,
    pub(super) findings: Vec<Finding>,
}

impl std::ops::Index<SubRegIndexId> for Hierarchy {
    type Output = SubRegIndex;

    fn index(&self, id: SubRegIndexId) -> &SubRegIndex {
        &self.table[id]
    }
}

impl Hierarchy {
    pub(super) fn infer(registers: &Registers) -> Self {
        let Closure { table, structures, units, findings, .. } = Closure::compute(registers);
        let early_compositions = table.compositions.clone();
        let mut this = Self { table, early_compositions, structures, units, findings };
        let representatives = this.representatives();
        let mut doubts = this.derive_compositions(registers, &representatives);
        let lane_mistakes = this.assign_lanes();
        doubts.extend(ranges::check(registers, &this, &representatives));
        // What is inferred from broken lists is no basis for more findings.
        if this.findings.is_empty() && registers.findings.is_empty() {
            this.findings = if lane_mistakes.is_empty() { doubts } else { lane_mistakes };
        }
        this
    }

    /// The declared indices by name, then the inferred ones.
    pub fn indices(&self) -> impl Iterator<Item = (SubRegIndexId, &SubRegIndex)> {
        self.table.ids().zip(&self.table.indices)
    }

    /// In words, what an index was inferred from. `None` if it is declared.
    pub fn inferred_from(&self, index: SubRegIndexId) -> Option<String> {
        let name = |index: &SubRegIndexId| self[*index].name.as_str();
        match &self[index].origin {
            IndexOrigin::Declared(_) => None,
            IndexOrigin::Composed { outer, inner } => {
                Some(format!("{} of {}", name(inner), name(outer)))
            }
            IndexOrigin::Concatenated(parts) => {
                Some(parts.iter().map(name).collect::<Vec<_>>().join(" + "))
            }
        }
    }

    /// The index of the `inner` part of the `outer` part.
    pub fn compose(&self, outer: SubRegIndexId, inner: SubRegIndexId) -> Option<SubRegIndexId> {
        self.table.compositions.get(outer, inner)
    }

    /// All subregisters of `register`, at any depth, by index.
    pub fn subregisters(&self, register: RegisterId) -> &[(SubRegIndexId, RegisterId)] {
        &self.structures[register.index()].subregisters
    }

    /// The part of a register that an index names.
    pub fn subregister(&self, register: RegisterId, index: SubRegIndexId) -> Option<RegisterId> {
        let all = self.subregisters(register);
        Some(all[all.binary_search_by_key(&index, |&(index, _)| index).ok()?].1)
    }

    /// The registers that contain `register`, each with the index that it has there.
    pub fn super_registers(
        &self,
        register: RegisterId,
    ) -> impl Iterator<Item = (SubRegIndexId, RegisterId)> {
        (0..self.structures.len()).map(RegisterId::from_index).filter_map(move |whole| {
            let &(index, _) =
                self.subregisters(whole).iter().find(|&&(_, part)| part == register)?;
            Some((index, whole))
        })
    }

    /// The smallest parts of a register, which tell what overlaps it.
    pub fn units(&self, register: RegisterId) -> impl Iterator<Item = UnitId> {
        self.structures[register.index()].units.iter().map(UnitId::from_index)
    }

    /// Whether `register` has two subregisters that do not overlap.
    pub fn has_disjoint_parts(&self, register: RegisterId) -> bool {
        self.structures[register.index()].has_disjoint_parts
    }

    /// One register of each shape, which is enough to show how all indices compose.
    fn representatives(&self) -> Vec<RegisterId> {
        let mut by_size: Vec<_> = (0..self.structures.len()).map(RegisterId::from_index).collect();
        by_size.sort_by_key(|&register| self.subregisters(register).len());
        // A shape is named by its first register. Until a register is reached, it is its own.
        let mut shapes: Vec<_> = (0..self.structures.len()).map(RegisterId::from_index).collect();
        let mut firsts = FxHashMap::default();
        for register in by_size {
            let parts = self.subregisters(register).iter();
            let shape: Vec<_> = parts.map(|&(index, part)| (index, shapes[part.index()])).collect();
            shapes[register.index()] = *firsts.entry(shape).or_insert(register);
        }
        let mut representatives: Vec<_> = firsts.into_values().collect();
        representatives.sort_unstable();
        representatives
    }

    /// Notes how each two indices compose, and returns the warnings about those that do so in two ways.
    fn derive_compositions(
        &mut self,
        registers: &Registers,
        representatives: &[RegisterId],
    ) -> Vec<Finding> {
        let mut names = Names::new(self.structures.len());
        let mut ambiguous = FxHashSet::default();
        let mut findings = Vec::new();
        for &register in representatives {
            let subregisters = &self.structures[register.index()].subregisters;
            names.load(subregisters);
            for &(outer, part) in subregisters {
                for &(inner, nested) in &self.structures[part.index()].subregisters {
                    let Some(index) = names.get(nested) else { continue };
                    let first = self.table.relate(outer, inner, index);
                    // A composition that the target spelled out may have exceptions on purpose.
                    if first != index
                        && self.early_compositions.get(outer, inner).is_none()
                        && ambiguous.insert((outer, inner))
                    {
                        let [outer, inner, index, first] =
                            [outer, inner, index, first].map(|id| &self[id].name);
                        let register = &registers[register];
                        let message = format!(
                            "`{inner}` of `{outer}` is `{index}` in `{}`, but `{first}` in other registers",
                            register.name
                        );
                        let site = Site::field(register.record, "SubRegIndices");
                        findings.push(Finding::new(&codes::AMBIGUOUS_COMPOSITION, site, message));
                    }
                }
            }
        }
        findings
    }

    /// Gives one lane to each index that has no parts, and to every other the lanes of its parts.
    fn assign_lanes(&mut self) -> Vec<Finding> {
        let table = &self.table;
        let parts = |index| table.compositions.of(index).map(|(_, part)| part);
        let smallest: Vec<_> = table.ids().filter(|&index| parts(index).next().is_none()).collect();
        let mut masks = vec![0u64; table.indices.len()];
        for (lane, index) in smallest.iter().enumerate() {
            masks[index.index()] = 1 << (lane % LANE_COUNT);
        }
        for index in post_order(masks.len(), table.ids(), |index| parts(index).collect()) {
            masks[index.index()] |= parts(index).fold(0, |mask, part| mask | masks[part.index()]);
        }

        let mut findings = Vec::new();
        if let Some(last) = table.ids().next_back().filter(|_| table.is_full()) {
            let message = format!(
                "the registers need more than {INFERRED_LIMIT} inferred subregister indices"
            );
            findings.push(Finding::new(&codes::REGISTER_LIMIT, self.site(last), message));
        } else if let Some(&index) = smallest.get(LANE_COUNT) {
            let message = format!(
                "{} subregister indices have no smaller parts, but a lane mask has only {LANE_COUNT} bits; \
                 `{}` is the first that gets none",
                smallest.len(),
                self[index].name,
            );
            findings.push(Finding::new(&codes::TOO_MANY_LANES, self.site(index), message));
        }
        for (index, mask) in self.table.indices.iter_mut().zip(masks) {
            index.lane_mask = mask;
        }
        let is_own_part =
            |&index: &_| self.table.compositions.of(index).any(|(_, part)| part == index);
        for index in
            self.table.ids().filter(|&index| self[index].lane_mask == 0).filter(is_own_part)
        {
            let message =
                format!("`{}` has no part but itself, so it gets no lane", self[index].name);
            findings.push(Finding::new(&codes::SUBREGISTER_CYCLE, self.site(index), message));
        }
        findings
    }

    /// The record of an index, or of the declared index that its name starts with.
    fn site(&self, mut index: SubRegIndexId) -> Site {
        loop {
            match &self[index].origin {
                IndexOrigin::Declared(record) => return Site::record(*record),
                IndexOrigin::Composed { outer, .. } => index = *outer,
                IndexOrigin::Concatenated(parts) => index = parts[0],
            }
        }
    }
}
