//! What the table of instruction descriptors asks beyond well-formed operands.
//!
//! Mirrors the behaviour of `InstrInfoEmitter.cpp`.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::backends::fields::{self, is_standard};
use crate::backends::{Backend, Build};
use crate::{Finding, Flag, Instruction, OperandPart, Target, codes};
use evaluate::{Record, ValueKind, World};
use names::locate::Site;

pub(crate) fn check(world: &World, target: &Target, build: &Build) -> Vec<Finding> {
    let mut findings = check_target_flags(world, target);
    let mut seen = FxHashSet::default();
    for operand in target.instructions().iter().flat_map(|it| it.operands.all()) {
        if seen.insert(operand.record) {
            findings.extend(check_operand(world.record(operand.record)));
        }
    }
    // A description that is only begun has no instructions yet, and no build either.
    if build.is_known() {
        findings.extend(check_namespace(world, target));
        findings.extend(check_pointers(world, target));
    }
    findings.into_iter().map(|it| it.rejected_by(&[Backend::InstrInfo])).collect()
}

/// A field that no instruction sets is to blame itself; otherwise those are that leave it unset.
fn check_target_flags(world: &World, target: &Target) -> Vec<Finding> {
    let flags = world.name("TSFlags");
    let records = || {
        target.instructions().iter().filter(|it| !it.is_broken).map(|it| world.record(it.record))
    };
    let mut by_field = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for record in records() {
        let bits = record.get(flags).filter(|it| it.int().is_none()).and_then(|it| it.bits());
        let unknown =
            bits.and_then(|bits| bits.iter().enumerate().find(|(_, bit)| bit.int().is_none()));
        let Some((position, bit)) = unknown else { continue };
        let field = match bit.kind() {
            ValueKind::Var(name) | ValueKind::VarBit { name, .. } => Some(name),
            _ => None,
        };
        by_field.entry(field).or_default().push((record, position));
    }
    let mut findings = Vec::new();
    for (field, unknown) in by_field {
        let is_ever_set = field.is_some_and(|field| records().any(|it| it.int(field).is_some()));
        findings.extend(unknown.into_iter().take(evaluate::limits::DIAGNOSTICS).map(
            |(record, position)| {
                let message =
                    format!("`TSFlags{{{position}}}` of `{}` has no value", record.name());
                let code = &codes::UNSET_FIELD;
                let flags = Site::field(record.id(), "TSFlags");
                let Some(field) = field else { return Finding::new(code, flags, message) };
                let message = format!("{message}, since `{field}` has none");
                let declaration = Site::field(record.id(), field.to_owned()).declaration();
                match is_ever_set {
                    true => Finding::new(code, Site::record(record.id()), message)
                        .with_note(declaration, "the field is declared here"),
                    false => Finding::new(code, declaration, message),
                }
            },
        ));
    }
    findings
}

fn check_operand(operand: Record) -> Option<Finding> {
    if operand.is_broken() {
        return None;
    }
    let needed = [
        "PrintMethod",
        "OperandType",
        "OperandNamespace",
        "EncoderMethod",
        "MIOperandInfo",
        "RegClass",
    ];
    if let Err(finding) = fields::require(operand, &needed) {
        return Some(*finding)
            .filter(|_| operand.is_a("Operand") || operand.is_a("RegisterOperand"));
    }
    let is_record = |kind| matches!(kind, ValueKind::Def(_) | ValueKind::Unresolved);
    let mut parts = operand.dag("MIOperandInfo")?.arguments().enumerate();
    let (index, part) = parts.find(|(_, part)| !is_record(part.value.kind()))?;
    let message =
        format!("a part of an operand is a register class or an `Operand`, not `{}`", part.value);
    Some(Finding::new(
        &codes::BAD_OPERAND,
        Site::field(operand.id(), "MIOperandInfo").child(index),
        message,
    ))
}

/// Since LLVM 22, no instruction may keep an operand whose class C++ chooses.
fn check_pointers(world: &World, target: &Target) -> Vec<Finding> {
    if world.class(fields::STANDARD_COPY).is_none() {
        return Vec::new();
    }
    let copies = world.derived_in_order(fields::STANDARD_COPY);
    let replaced: FxHashSet<_> =
        copies.filter_map(|it| Some(it.def("Instruction")?.id())).collect();
    let (is_standard, pointer) = (is_standard(world), world.name("PointerLikeRegClass"));
    let kept = target.instructions().iter().filter(|it| !replaced.contains(&it.record));
    let check = |instruction: &Instruction| {
        let is_pointer = |part: &OperandPart| world.record(part.record).is_a(pointer);
        let index =
            instruction.operands.all().iter().position(|it| it.parts.iter().any(is_pointer))?;
        let record = world.record(instruction.record);
        Some(if is_standard(record) {
            let message = format!(
                "the pointers of `{}` have no register class; `RemapAllTargetPseudoPointerOperands` gives them one",
                record.name()
            );
            Finding::new(&codes::BAD_TARGET, Site::record(target.record()), message)
        } else {
            let message =
                "this LLVM has no `PointerLikeRegClass` operands; use a `RegClassByHwMode`";
            Finding::new(
                &codes::BAD_OPERAND,
                instruction.operands.site(record.id(), index),
                message,
            )
        })
    };
    kept.filter_map(check).collect()
}

/// The enum of opcodes takes the namespace of its first member that is the target's own.
fn check_namespace(world: &World, target: &Target) -> Option<Finding> {
    let is_standard = is_standard(world);
    let instructions = target.instructions().iter().map(|it| (it, world.record(it.record)));
    let own = instructions.filter(|&(_, record)| !is_standard(record));
    let Some((_, first)) = own.min_by_key(|&(it, record)| (!it.has(Flag::IsPseudo), record.name()))
    else {
        let message = format!("`{}` has no instruction of its own", target.name());
        return Some(Finding::new(&codes::BAD_TARGET, Site::record(target.record()), message));
    };
    (first.string("Namespace") == Some("") && !first.is_broken()).then(|| {
        let message =
            format!("`{}` is the first opcode, and needs the target's `Namespace`", first.name());
        Finding::new(&codes::UNSET_FIELD, Site::field(first.id(), "Namespace"), message)
    })
}
