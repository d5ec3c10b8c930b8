//! One side of a `CompressPat`, with its arguments paired with the instruction's operands.

use super::codes;
use crate::backends::assembly::{result_instruction, tied_to};
use crate::backends::fields::{self, Checked};
use crate::backends::{llvm_version, stated_version};
use crate::finding::counted;
use crate::{Finding, Instruction, Target};
use evaluate::{Argument, Dag, Record, ValueKind};
use names::locate::Site;

pub(super) struct Side<'w> {
    pub(super) instruction: Record<'w>,
    pub(super) dag: Dag<'w>,
    pub(super) site: Site,
    /// One for each of the first arguments. LLVM ignores as many last ones as operands are tied.
    pub(super) slots: Vec<Slot<'w>>,
}

pub(super) struct Slot<'w> {
    pub(super) argument: Argument<'w>,
    /// What the instruction takes there.
    pub(super) class: Record<'w>,
    pub(super) site: Site,
    /// The instruction's operand.
    pub(super) operand: Site,
}

impl<'w> Side<'w> {
    /// `None` if an error that is reported elsewhere leaves it in doubt.
    pub(super) fn read(
        pattern: Record<'w>,
        field: &'static str,
        target: &Target,
    ) -> Checked<Option<Self>> {
        fields::require(pattern, &[field])?;
        let Some(dag) = pattern.dag(field) else { return Ok(None) };
        let site = Site::field(pattern.id(), field);
        let Some(instruction) = result_instruction(dag, &site, target, &codes::BAD_COMPRESSION)?
        else {
            return Ok(None);
        };
        let world = pattern.world();
        let mut side =
            Self { instruction: world.record(instruction.record), dag, site, slots: Vec::new() };
        let is_flat = side.is_flat(instruction, field == "Input")?;
        let operands = instruction.operands.all().iter().enumerate();
        let classes =
            operands.filter(|(_, it)| tied_to(it).is_none()).flat_map(|(index, operand)| {
                let parts = operand.parts.iter().map(|part| part.record);
                let is_split = is_flat && operand.parts.len() > 1;
                let classes: Vec<_> = if is_split { parts.collect() } else { vec![operand.record] };
                classes.into_iter().map(move |class| (index, class))
            });
        for (position, ((index, class), argument)) in classes.zip(dag.arguments()).enumerate() {
            let slot = Slot {
                argument,
                class: world.record(class),
                site: side.site.clone().child(position),
                operand: instruction.operands.site(instruction.record, index),
            };
            slot.check(target)?;
            side.slots.push(slot);
        }
        Ok(Some(side))
    }

    /// Whether compound operands are given part by part, as they are since LLVM 21.
    fn is_flat(&self, instruction: &Instruction, is_input: bool) -> Checked<bool> {
        let world = self.instruction.world();
        let operands = &instruction.operands;
        let tied = operands.all().iter().filter(|it| tied_to(it).is_some()).count();
        let fits = |count: usize| {
            let given = self.dag.len();
            given + tied == count && (!is_input || tied <= 1)
                || given == count && llvm_version(world) < 22
        };
        if fits(operands.flat_count()) {
            return Ok(true);
        }
        if fits(operands.all().len()) && stated_version(world).is_none_or(|it| it < 21) {
            return Ok(false);
        }
        let message = format!(
            "`{}` takes {} here, but this gives {}",
            self.instruction.name(),
            counted(operands.flat_count() - tied, "operand", "operands"),
            self.dag.len(),
        );
        let finding = Finding::new(&codes::BAD_COMPRESSION, self.site.clone(), message);
        Err(finding.with_note(Site::record(instruction.record), "the instruction").into())
    }
}

impl<'w> Slot<'w> {
    pub(super) fn reject(&self, message: String) -> Box<Finding> {
        Finding::new(&codes::BAD_COMPRESSION, self.site.clone(), message)
            .with_note(self.operand.clone(), "the operand")
            .into()
    }

    /// The class that the pattern gives, unless it fixes a register or a number.
    pub(super) fn given_class(&self) -> Option<Record<'w>> {
        self.argument.value.def().filter(|it| !it.is_a("Register") && !it.is_a("RegisterByHwMode"))
    }

    fn check(&self, target: &Target) -> Checked<()> {
        let registers = target.registers();
        let class = registers.class_of(self.class.id());
        let (value, wanted) = (self.argument.value, self.class.name());
        let is_by_text = llvm_version(self.class.world()) < 22;
        let message = match value.kind() {
            ValueKind::Int(_) if class.is_some() => {
                format!("expected a register of `{wanted}`, not a number")
            }
            ValueKind::Int(_) => return Ok(()),
            ValueKind::Def(given) if given.is_a("Register") && is_by_text => {
                let text = given.name().to_ascii_lowercase();
                let register = registers.iter().find(|(_, it)| it.asm_name == text);
                match (class, register) {
                    (Some(class), Some((id, _))) if registers.classes_of(id).contains(&class) => {
                        return Ok(());
                    }
                    (None, _) => {
                        format!("a fixed register needs a register class, and `{wanted}` is none")
                    }
                    (_, None) => format!(
                        "LLVM looks for `{value}` under the `AsmName` `{text}`, which no register has"
                    ),
                    _ => format!("`{value}` is not in `{wanted}`"),
                }
            }
            ValueKind::Def(given) => {
                match (registers.register_of(given.id()), registers.class_of(given.id()), class) {
                    (Some(id), _, Some(class)) if !registers.classes_of(id).contains(&class) => {
                        format!("`{value}` is not in `{wanted}`")
                    }
                    _ if self.given_class().is_none() => return Ok(()),
                    (_, None, None) => return Ok(()),
                    (_, Some(given), Some(class)) if registers.is_subclass(given, class) => {
                        return Ok(());
                    }
                    (_, Some(_), Some(_)) => format!("`{value}` is not a subclass of `{wanted}`"),
                    _ => format!("a `{value}` cannot stand for a `{wanted}`"),
                }
            }
            _ => {
                let message = format!(
                    "expected a register, a decimal or hexadecimal number, or `{wanted}:$name`"
                );
                return Err(self.reject(message).softened(fields::ASSERTED).into());
            }
        };
        Err(self.reject(message))
    }
}
