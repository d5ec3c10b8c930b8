//! Checks that an operand fills each field of an encoding.

use super::{EncodingField, Entry};
use crate::finding::Finding;
use crate::{Constraint, Operands, Target, codes, instructions};
use evaluate::{Record, World, closest_name};
use names::locate::{self, Site};

/// Whether a field with no operand of its name takes the next operand, as before LLVM 17.
pub(crate) fn is_positional(world: &World, target: &Target) -> bool {
    let settings = world.record(target.record()).def("InstructionSet");
    let opt_in = settings.and_then(|it| it.bit("useDeprecatedPositionallyEncodedOperands"));
    opt_in.unwrap_or_else(|| instructions::is_before_llvm_17(world))
}

pub(super) struct Checker<'w> {
    world: &'w World,
    is_positional: bool,
}

impl<'w> Checker<'w> {
    pub(super) fn new(world: &'w World, target: &Target) -> Self {
        Self { world, is_positional: is_positional(world, target) }
    }

    pub(super) fn check(&self, entry: &Entry, findings: &mut Vec<Finding>) {
        let operands = &entry.instruction.operands;
        let instruction = self.world.record(entry.instruction.record);
        let is_dag = entry.is_dag;
        for field in &entry.encoding.fields {
            let name = field.name.split('.').next().unwrap_or_default();
            // A field that is declared with `field` is no operand's, and encodes as zero.
            let is_lenient = || entry.record.field(name).is_some_and(|field| field.is_lenient);
            match operands.find(name) {
                Some(part) if operands.part(part).is_unencoded && !is_dag => {
                    let message = format!(
                        "`${name}` is disabled here, but `Inst` uses it in {}",
                        bits(field)
                    );
                    let site = Site::field(instruction.id(), "DisableEncoding");
                    findings.push(Finding::new(&codes::BAD_ENCODING, site, message));
                }
                Some(part) if is_dag => findings.extend(unknown_part(entry, field, part.0)),
                Some(_) => {}
                None if is_dag => {
                    let site =
                        field.mention.clone().unwrap_or(Site::field(entry.record.id(), "Inst"));
                    findings.push(operands.unknown_name(
                        &codes::UNFILLED_FIELD,
                        instruction,
                        site,
                        name,
                    ));
                }
                None if self.is_positional || is_lenient() => {}
                None => findings.push(self.unfilled(entry, instruction, field)),
            }
        }
    }

    /// A field that the record declares itself is to blame. One from a format is right for the
    /// format's other instructions, so then an operand that fills no field is, or else the record.
    fn unfilled(&self, entry: &Entry, instruction: Record, field: &EncodingField) -> Finding {
        let name = &field.name;
        let operands = &entry.instruction.operands;
        let spare = spare_operands(entry, operands);
        let meant = match spare[..] {
            [(_, only)] => Some(only),
            _ => closest_name(name, spare.iter().map(|&(_, name)| name)),
        };
        let meant = spare.iter().find(|&&(_, name)| Some(name) == meant);
        let mut message = format!(
            "`{}` has no operand `${name}` to fill the field `{name}` in {}",
            instruction.name(),
            bits(field),
        );
        if let Some((_, meant)) = meant {
            message += &format!(", and its `${meant}` fills no field");
        }

        let declaration = Site::field(entry.record.id(), name.clone()).declaration();
        let operand = meant.map(|&(index, _)| operands.site(instruction.id(), index).name());
        let is_own = |site: &Site| {
            locate::is_in_definition(
                self.world.record(site.record),
                locate::locate(self.world, site),
            )
        };
        if is_own(&declaration) {
            let finding = Finding::new(&codes::UNFILLED_FIELD, declaration, message);
            return operand
                .into_iter()
                .fold(finding, |it, site| it.with_note(site, "this operand fills no field"));
        }
        let site = operand.filter(is_own).unwrap_or(Site::record(instruction.id()));
        Finding::new(&codes::UNFILLED_FIELD, site, message)
            .with_note(declaration, "the field is declared here")
    }
}

/// The finding for an `$operand.part` of a dag whose operand, at `index`, has no such part.
fn unknown_part(entry: &Entry, field: &EncodingField, index: usize) -> Option<Finding> {
    let (name, wanted) = field.name.split_once('.')?;
    let operand = &entry.instruction.operands.all()[index];
    let parts = || operand.parts.iter().filter_map(|part| part.name.as_deref());
    if &*operand.name == name && parts().any(|part| part == wanted) {
        return None;
    }
    let mut message = format!("`${name}` has no part `{wanted}`");
    let known: Vec<_> = parts().map(|part| format!("`{part}`")).collect();
    if !known.is_empty() {
        message += &format!("; it has {}", known.join(", "));
    }
    let site = field.mention.clone().unwrap_or(Site::field(entry.record.id(), "Inst"));
    let parts = Site::field(operand.record, "MIOperandInfo");
    Some(Finding::new(&codes::UNFILLED_FIELD, site, message).with_note(parts, "its parts"))
}

/// The index and name of each operand that is not encoded, and has no reason not to be.
fn spare_operands<'a>(entry: &Entry, operands: &'a Operands) -> Vec<(usize, &'a str)> {
    let is_field = |name: &str| entry.encoding.fields.iter().any(|field| field.name == name);
    let is_spare = |operand: &crate::Operand| {
        !is_field(&operand.name)
            && operand.parts.iter().all(|part| {
                part.alias.is_none()
                    && !part.is_unencoded
                    && !matches!(part.constraint, Some(Constraint::TiedTo(_)))
            })
    };
    let spare = operands.all().iter().enumerate().filter(|(_, operand)| is_spare(operand));
    spare.map(|(index, operand)| (index, &*operand.name)).collect()
}

/// `Inst{11...7}`
fn bits(field: &EncodingField) -> String {
    let run = |(run, _): &(std::ops::Range<u32>, u32)| match run.len() {
        1 => run.start.to_string(),
        _ => format!("{}...{}", run.end - 1, run.start),
    };
    format!("`Inst{{{}}}`", field.runs.iter().rev().map(run).collect::<Vec<_>>().join(", "))
}
