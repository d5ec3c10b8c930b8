//! Checks the bits that subregister indices claim. LLVM trusts them, and debug information and
//! spills of parts go wrong when they are.

use rustc_hash::FxHashSet;

use super::{BitRange, Hierarchy, Register, Registers};
use crate::locate::Site;
use crate::target::finding::Finding;
use crate::target::{ModeId, RegisterId, SubRegIndexId, codes};

pub(super) fn check(registers: &Registers, hierarchy: &Hierarchy) -> Vec<Finding> {
    let mut checker =
        Checker { registers, hierarchy, reported: FxHashSet::default(), findings: Vec::new() };
    for (position, declared) in registers.indices.iter().enumerate() {
        if let Some([outer, inner]) = declared.composed_of {
            let site = || Site::record(declared.record);
            checker.composition([outer, inner, SubRegIndexId::from_index(position)], None, site);
        }
    }
    for (id, register) in registers.iter() {
        for position in 0..register.subregisters.len() {
            checker.listed(id, position);
        }
    }
    checker.findings
}

struct Checker<'a> {
    registers: &'a Registers,
    hierarchy: &'a Hierarchy,
    /// Each combination of indices is reported for only the first register that has it.
    reported: FxHashSet<[Option<SubRegIndexId>; 3]>,
    findings: Vec<Finding>,
}

impl Checker<'_> {
    fn modes(&self) -> impl Iterator<Item = ModeId> + use<> {
        (0..self.registers.mode_count).map(ModeId::from_index)
    }

    fn listed(&mut self, id: RegisterId, position: usize) {
        let register = &self.registers[id];
        let (outer, part) = register.subregisters[position];
        let site = || Site::field(register.record, "SubRegIndices").child(position);
        if let Some(message) = self.outside(id, outer)
            && self.reported.insert([Some(outer), None, None])
        {
            self.report(Finding::new(&codes::SUBREGISTER_OUTSIDE, site(), message), outer);
        }
        for &(inner, nested) in &self.registers[part].subregisters {
            let all = self.hierarchy.subregisters(id);
            if let Some(&(index, _)) = all.iter().find(|&&(_, other)| other == nested) {
                self.composition([outer, inner, index], Some((register, nested)), site);
            }
        }
    }

    /// What is wrong, if `index` reaches past the widest class that holds the register.
    fn outside(&self, id: RegisterId, index: SubRegIndexId) -> Option<String> {
        self.modes().find_map(|mode| {
            let classes = self.registers.classes_of(id).iter().map(|&class| &self.registers[class]);
            let width = |class: &super::RegisterClass| {
                class.size(mode).register.max(class.size(mode).spill)
            };
            let widest = classes.max_by_key(|class| width(class))?;
            let range = self.hierarchy[index].range(mode);
            (range.end()? > width(widest)).then(|| {
                format!(
                    "`{}` is {range}, but `{}` has only {} bits in `{}`",
                    self.hierarchy[index].name,
                    self.registers[id].name,
                    width(widest),
                    widest.name,
                )
            })
        })
    }

    /// Checks that `index` starts where the `inner` part of the `outer` part does.
    fn composition(
        &mut self,
        indices: [SubRegIndexId; 3],
        example: Option<(&Register, RegisterId)>,
        site: impl Fn() -> Site,
    ) {
        let [outer, inner, index] = indices.map(|index| &self.hierarchy[index]);
        let mismatch = self.modes().find_map(|mode| {
            let actual = outer.range(mode).narrowed(inner.range(mode))?;
            let claimed = index.range(mode);
            (claimed.offset? != actual.offset?).then_some((actual, claimed))
        });
        let Some((actual, claimed)) = mismatch.filter(|_| self.reported.insert(indices.map(Some)))
        else {
            return;
        };
        let (outer, inner, index) = (&outer.name, &inner.name, &index.name);
        let message = match example {
            None => format!("`{index}` is {claimed}, but `{inner}` of `{outer}` is {actual}"),
            Some((whole, nested)) => format!(
                "`{}` is {actual} of `{}` (`{inner}` of `{outer}`), but gets the index `{index}`, which is {claimed}",
                self.registers[nested].name, whole.name,
            ),
        };
        let finding = Finding::new(&codes::COMPOSED_OFFSET, site(), message);
        match example {
            Some(_) => self.report(finding, indices[2]),
            None => self.findings.push(finding),
        }
    }

    fn report(&mut self, finding: Finding, index: SubRegIndexId) {
        let index = &self.hierarchy[index];
        self.findings.push(match index.record() {
            Some(record) => {
                finding.with_note(Site::record(record), format!("`{}` is defined here", index.name))
            }
            None => finding,
        });
    }
}

impl std::fmt::Display for BitRange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.offset.map(u32::from), self.size.map(u32::from)) {
            (Some(offset), Some(1)) => write!(formatter, "bit {offset}"),
            (Some(offset), Some(size @ 2..)) => {
                write!(formatter, "bits {offset} to {}", offset + size - 1)
            }
            (Some(offset), _) => write!(formatter, "bits from {offset}"),
            (None, Some(size)) => write!(formatter, "{size} bits at no fixed offset"),
            (None, None) => formatter.write_str("unknown bits"),
        }
    }
}
