//! Checks the bits that subregister indices claim. LLVM trusts them for debug information and
//! for spills of parts, so wrong ones give wrong code in silence.

use rustc_hash::FxHashSet;

use super::{BitRange, Hierarchy, Register, RegisterClass, Registers};
use crate::finding::Finding;
use crate::{ModeId, RegisterId, SubRegIndexId, codes};
use names::locate::Site;

/// `representatives` are sorted, and hold one register of each shape.
pub(super) fn check(
    registers: &Registers,
    hierarchy: &Hierarchy,
    representatives: &[RegisterId],
) -> Vec<Finding> {
    let mut checker =
        Checker { registers, hierarchy, reported: FxHashSet::default(), findings: Vec::new() };
    for (position, declared) in registers.indices.iter().enumerate() {
        if let Some([outer, inner]) = declared.composed_of {
            let site = || Site::record(declared.record);
            checker.composition([outer, inner, SubRegIndexId::from_index(position)], None, site);
        }
    }
    for (id, register) in registers.iter() {
        let shows_shape = representatives.binary_search(&id).is_ok();
        for position in 0..register.subregisters.len() {
            checker.listed(id, position, shows_shape);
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

    fn listed(&mut self, id: RegisterId, position: usize, shows_shape: bool) {
        let register = &self.registers[id];
        let (outer, part) = register.subregisters[position];
        let site = || Site::field(register.record, "SubRegIndices").child(position);
        if let Some(message) = self.outside(id, outer)
            && self.reported.insert([Some(outer), None, None])
            && !self.has_gaps_by_design(id, outer)
        {
            self.report(Finding::new(&codes::SUBREGISTER_OUTSIDE, site(), message), outer);
        }
        for &(inner, nested) in self.registers[part].subregisters.iter().filter(|_| shows_shape) {
            let all = self.hierarchy.subregisters(id);
            if let Some(&(index, _)) = all.iter().find(|&&(_, other)| other == nested) {
                self.composition([outer, inner, index], Some((register, nested)), site);
            }
        }
    }

    /// Whether the register is a tuple of every second part of a wider one, whose index it borrows.
    fn has_gaps_by_design(&self, id: RegisterId, index: SubRegIndexId) -> bool {
        let register = &self.registers[id];
        let size = |&(index, _): &(SubRegIndexId, _)| {
            self.hierarchy[index].range(ModeId::DEFAULT).size.map(u32::from)
        };
        let total: Option<u32> = register.subregisters.iter().map(size).sum();
        let fits = |other| {
            self.hierarchy.subregister(other, index).is_some()
                && !self.registers.classes_of(other).is_empty()
                && self.outside(other, index).is_none()
        };
        register.is_tuple
            && total <= self.widest_class(id, ModeId::DEFAULT).map(|(width, _)| width)
            && self.registers.iter().any(|(other, _)| fits(other))
    }

    /// A register has no size of its own, so it is taken to be as wide as its widest class.
    fn widest_class(&self, id: RegisterId, mode: ModeId) -> Option<(u32, &RegisterClass)> {
        let classes = self.registers.classes_of(id).iter().map(|&class| &self.registers[class]);
        let widths =
            classes.map(|class| (class.size(mode).register.max(class.size(mode).spill), class));
        widths.max_by_key(|&(width, _)| width)
    }

    /// What is wrong, if `index` reaches past the widest class that holds the register.
    fn outside(&self, id: RegisterId, index: SubRegIndexId) -> Option<String> {
        self.modes().find_map(|mode| {
            let (width, widest) = self.widest_class(id, mode)?;
            let range = self.hierarchy[index].range(mode);
            (range.end()? > width).then(|| {
                format!(
                    "`{}` is {range}, but `{}` has only {} bits in `{}`",
                    self.hierarchy[index].name, self.registers[id].name, width, widest.name,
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
