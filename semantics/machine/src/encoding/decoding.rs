//! What the generated decoder asks of each encoding by itself.
//!
//! Mirrors the behaviour of `DecoderEmitter.cpp`.

use rustc_hash::FxHashSet;

use super::{EncodingBit, Entry};
use crate::backends::assembly::predicates::{self, Grammar};
use crate::backends::llvm_version;
use crate::{Finding, codes};
use evaluate::{Name, Record, RecordId, World};
use names::locate::Site;

pub(super) struct Checker<'w> {
    world: &'w World,
    version: u32,
    fields: [Option<Name>; 4],
    predicates: FxHashSet<RecordId>,
}

impl<'w> Checker<'w> {
    pub(super) fn new(world: &'w World) -> Self {
        let fields = ["Size", "SoftFail", "DecoderMethod", "Predicates"].map(|it| world.name(it));
        Self { world, version: llvm_version(world), fields, predicates: FxHashSet::default() }
    }

    pub(super) fn check(&mut self, entry: &Entry, findings: &mut Vec<Finding>) {
        let [.., method, predicates] = self.fields;
        let unseen = entry.record.defs(predicates).filter(|it| self.predicates.insert(it.id()));
        findings.extend(unseen.filter_map(|it| predicates::check(it, Grammar::Decoder)));
        if entry.is_dag {
            return;
        }
        findings.extend(self.check_widths(entry));
        if self.version >= 17 && entry.record.string(method).is_none_or(str::is_empty) {
            self.check_operands(entry, findings);
        }
    }

    fn check_widths(&self, entry: &Entry) -> Option<Finding> {
        let [size, soft_fail, ..] = self.fields;
        let size = usize::try_from(entry.record.int(size)?).ok()?.saturating_mul(8);
        let bits = &entry.encoding.bits;
        let width = bits.len();
        let soft_width = entry.record.get(soft_fail).and_then(|it| it.bits()).map(|it| it.len());
        let site = |field| Site::field(entry.record.id(), field);
        let is_strict = self.version >= 22;
        let is_used =
            |bit: &EncodingBit| !matches!(bit, EncodingBit::Fixed(false) | EncodingBit::Free);
        let (site, message) = match soft_width {
            Some(soft) if soft < width.min(size) || is_strict && soft != width => (
                site("SoftFail").declaration(),
                format!("`SoftFail` has {soft} bits, but `Inst` has {width}"),
            ),
            // Older versions read both as far as `Size` reaches, if there is a `SoftFail`.
            _ if width < size && (is_strict || soft_width.is_some()) => {
                (site("Size"), format!("`Size` asks for {size} bits, but `Inst` has {width}"))
            }
            _ if is_strict && bits.iter().skip(size).any(is_used) => {
                (site("Size"), format!("`Size` asks for {size} bits, but `Inst` uses more"))
            }
            _ => return None,
        };
        let inst = Site::field(entry.record.id(), "Inst").declaration();
        Some(
            Finding::new(&codes::BAD_ENCODING, site, message)
                .with_note(inst, "`Inst` is declared here"),
        )
    }

    /// A compound operand is decoded either by its own method or by the names of its parts.
    fn check_operands(&self, entry: &Entry, findings: &mut Vec<Finding>) {
        let operands = &entry.instruction.operands;
        for (index, operand) in operands.all().iter().enumerate() {
            let first = &operand.parts[0];
            let is_compound =
                operand.parts.len() > 1 || self.version >= 22 && first.record != operand.record;
            if !is_compound && first.alias.is_none() {
                continue;
            }
            let class = self.world.record(operand.record);
            let has_method =
                |class: Record| class.string(self.fields[2]).is_some_and(|it| !it.is_empty());
            let message = match (first.alias.is_some(), has_method(class)) {
                (true, true) => format!(
                    "`{}` has a `DecoderMethod`, so the decoder cannot fill its parts by name",
                    class.name()
                ),
                (false, false) => format!(
                    "the decoder cannot split a `{0}`; give it a `DecoderMethod`, or name its parts: `({0} $a, ...):${1}`",
                    class.name(),
                    operand.name,
                ),
                _ => continue,
            };
            let site = operands.site(entry.instruction.record, index);
            let finding = Finding::new(&codes::BAD_ENCODING, site, message);
            findings.push(finding.with_note(Site::record(class.id()), "the operand's class"));
        }
    }
}
