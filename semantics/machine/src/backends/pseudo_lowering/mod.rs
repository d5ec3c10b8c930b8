//! `PseudoInstExpansion`: the real instruction that a pseudo instruction is emitted as.
//!
//! Mirrors the behaviour of `PseudoLoweringEmitter.cpp`.

pub(super) mod codes;

use super::assembly::result_instruction;
use super::fields::{self, Checked};
use super::{Backend, Build, llvm_version};
use crate::finding::counted;
use crate::{Finding, Flag, Instruction, Target};
use evaluate::{Argument, Record, RecordId, ValueKind, World};
use names::locate::Site;

/// What a pseudo instruction is emitted as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion {
    /// The real instruction.
    pub instruction: RecordId,
    /// Where its operands come from, in their order.
    pub sources: Vec<Source>,
}

/// Where an operand of an [`Expansion`], or a part of one, comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The operand of the pseudo instruction with this index in [`Operands::all`](crate::Operands::all).
    Operand(usize),
    /// A fixed register, or `zero_reg`.
    Register(RecordId),
    /// A fixed number.
    Immediate(i64),
}

pub(super) fn check(world: &World, target: &Target, _: &Build) -> Vec<Finding> {
    let mistakes = (world.derived_in_order("PseudoInstExpansion"))
        .filter_map(|record| Expansion::read(record, target).err());
    mistakes.map(|it| it.rejected_by(&[Backend::PseudoLowering])).collect()
}

impl Expansion {
    /// `None` if `pseudo` has none, or an error that is reported elsewhere leaves it in doubt.
    pub fn read(pseudo: Record, target: &Target) -> Result<Option<Self>, Box<Finding>> {
        let Some(own) = target.instructions().get(pseudo.id()).filter(|it| !it.is_broken) else {
            return Ok(None);
        };
        fields::require(pseudo, &["ResultInst"])?;
        let Some(result) = pseudo.dag("ResultInst") else { return Ok(None) };
        let site = Site::field(pseudo.id(), "ResultInst");
        let Some(real) = result_instruction(result, &site, target, &codes::BAD_EXPANSION)? else {
            return Ok(None);
        };
        let name = result.operator();
        let reject = |site, message: String| {
            let finding = Finding::new(&codes::BAD_EXPANSION, site, message);
            Err(finding.with_note(Site::record(real.record), "the instruction").into())
        };
        if let Some(flag) =
            [Flag::IsPseudo, Flag::IsCodeGenOnly].into_iter().find(|&it| real.has(it))
        {
            let message = format!(
                "an expansion must be a real instruction, but `{name}` has `{}`",
                flag.field()
            );
            return reject(site.operator(), message);
        }
        let operands = real.operands.all();
        if operands.len() != result.len() {
            let takes = counted(operands.len(), "operand", "operands");
            let message = format!(
                "`{name}` takes {takes}, tied ones included, but this gives {}",
                result.len()
            );
            return reject(site, message);
        }

        let checks_parts = llvm_version(pseudo.world()) >= 21;
        let mut sources = Vec::new();
        for (index, (operand, argument)) in operands.iter().zip(result.arguments()).enumerate() {
            let site = site.clone().child(index);
            let slot = |class, parts| Slot {
                class: pseudo.world().record(class),
                parts: Some(parts).filter(|_| checks_parts),
                site: real.operands.site(real.record, index),
            };
            let Some(parts) = argument.value.dag() else {
                sources.push(source(
                    pseudo,
                    own,
                    argument,
                    site,
                    slot(operand.record, operand.parts.len()),
                )?);
                continue;
            };
            let is_compound = operand.parts[0].record != operand.record;
            if checks_parts && (!is_compound || parts.len() != operand.parts.len()) {
                let has =
                    counted(if is_compound { operand.parts.len() } else { 0 }, "part", "parts");
                return reject(
                    site,
                    format!(
                        "`${}` of `{name}` has {has}, but this gives {}",
                        operand.name,
                        parts.len()
                    ),
                );
            }
            for (index, (part, argument)) in operand.parts.iter().zip(parts.arguments()).enumerate()
            {
                sources.push(source(
                    pseudo,
                    own,
                    argument,
                    site.clone().child(index),
                    slot(part.record, 1),
                )?);
            }
        }
        Ok(Some(Self { instruction: real.record, sources }))
    }
}

/// What the real instruction takes in one position.
struct Slot<'w> {
    class: Record<'w>,
    /// How many machine operands, if this version of LLVM compares that.
    parts: Option<usize>,
    site: Site,
}

fn source(
    pseudo: Record,
    own: &Instruction,
    argument: Argument,
    site: Site,
    slot: Slot,
) -> Checked<Source> {
    let code = &codes::BAD_EXPANSION;
    let reject = |message: String| {
        Err(Finding::new(code, site.clone(), message)
            .with_note(slot.site.clone(), "the operand")
            .into())
    };
    let wanted = slot.class.name();
    let class = match (argument.value.kind(), argument.value.int()) {
        (ValueKind::Def(it), _)
            if it.is_a("Register") || it.is_a("RegisterByHwMode") || it.name() == "zero_reg" =>
        {
            return Ok(Source::Register(it.id()));
        }
        (ValueKind::Def(class), _) => class,
        (_, Some(number)) => return Ok(Source::Immediate(number)),
        _ => {
            let message = format!("expected a register, a number or `{wanted}:$name`");
            return Err(Finding::new(code, site, message).softened(fields::ASSERTED).into());
        }
    };
    if class != slot.class {
        return reject(format!("this must be exactly a `{wanted}`, not a `{}`", class.name()));
    }
    let Some(name) = argument.name() else {
        return reject(format!("this needs the name of an operand of `{}`", pseudo.name()));
    };
    let Some((index, operand)) = own.operands.named(name) else {
        return Err(own
            .operands
            .unknown_name(code, pseudo, site.clone().name(), name)
            .with_note(Site::field(pseudo.id(), "InOperandList"), "its inputs")
            .into());
    };
    match slot.parts.filter(|&parts| parts != operand.parts.len()) {
        Some(parts) => {
            let has = counted(operand.parts.len(), "part", "parts");
            reject(format!("`${name}` has {has}, but a `{wanted}` has {parts}"))
        }
        None => Ok(Source::Operand(index)),
    }
}
