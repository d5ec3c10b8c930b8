//! What every backend asks of the records that it reads.

use super::{Backend, Build, stated_version};
use crate::lints::real_instructions;
use crate::{Finding, OperandKind, Target, codes};
use evaluate::{Record, Value, World};
use names::locate::Site;
use rustc_hash::FxHashSet;

/// Those of `fields` that are `?`, or are lists with a `?` in them. One that the record lacks is
/// no mistake, since fields come and go with LLVM's versions.
pub(super) fn unset_fields(
    record: Record,
    fields: &[&'static str],
    backends: &'static [Backend],
) -> Vec<Finding> {
    // Most records have no `?` at all, which shows without looking up names.
    if fields.is_empty() || record.is_broken() || !record.values().any(has_gap) {
        return Vec::new();
    }
    fields.iter().filter_map(|field| Some(unset(record, field)?.rejected_by(backends))).collect()
}

/// The finding for a `field` that is `?`, or is a list that holds one.
pub(crate) fn unset(record: Record, field: &'static str) -> Option<Finding> {
    let value = record.get(field)?;
    let site = Site::field(record.id(), field);
    let (site, message) = match value.is_unset() {
        true => (site, format!("`{field}` needs a value")),
        false => (site.child(unset_element(value)?), format!("`{field}` cannot hold a `?`")),
    };
    Some(Finding::new(&codes::UNSET_FIELD, site, message))
}

fn has_gap(value: Value) -> bool {
    value.is_unset() || unset_element(value).is_some()
}

fn unset_element(value: Value) -> Option<usize> {
    value.list()?.iter().position(Value::is_unset)
}

/// The fields of registers and instructions that must have a value, and for which backends.
const OF_THE_MACHINE: &[(&str, &[&str], &[Backend])] = &[
    (
        "Register",
        &[
            "AsmName",
            "Namespace",
            "Aliases",
            "SubRegs",
            "SubRegIndices",
            "CostPerUse",
            "DwarfNumbers",
            "CoveredBySubRegs",
            "isArtificial",
            "isConstant",
        ],
        &[Backend::RegisterInfo],
    ),
    (
        "RegisterClass",
        &["Namespace", "RegTypes", "Alignment", "CopyCost", "Size", "isAllocatable", "AltOrders"],
        &[Backend::RegisterInfo],
    ),
    ("RegisterCategory", &["Classes"], &[Backend::RegisterInfo]),
    ("SubRegIndex", &["Size", "Offset"], &[Backend::RegisterInfo]),
    (
        "Instruction",
        &["Namespace", "AsmString", "Constraints", "DisableEncoding", "Defs", "Uses"],
        &[],
    ),
    ("Instruction", &["Size", "Predicates", "Itinerary"], &[Backend::InstrInfo]),
    ("PatFrags", &["PredicateCode", "ImmediateCode"], &[Backend::InstrInfo, Backend::DagIsel]),
    ("ComplexPattern", &["NumOperands", "SelectFunc", "Complexity"], &[Backend::DagIsel]),
    (
        "AsmParser",
        &[
            "ShouldEmitMatchRegisterName",
            "ShouldEmitMatchRegisterAltName",
            "AllowDuplicateRegisterNames",
            "AsmParserClassName",
            "AsmParserInstCleanup",
            "HasMnemonicFirst",
            "ReportMultipleNearMisses",
        ],
        &[Backend::AsmMatcher],
    ),
    (
        "AsmParserVariant",
        &[
            "Variant",
            "Name",
            "CommentDelimiter",
            "RegisterPrefix",
            "BreakCharacters",
            "SeparatorCharacters",
            "TokenizingCharacters",
        ],
        &[Backend::AsmMatcher],
    ),
    ("MnemonicAlias", &["FromMnemonic", "ToMnemonic", "AsmVariantName"], &[Backend::AsmMatcher]),
    ("TokenAlias", &["FromToken", "ToToken"], &[Backend::AsmMatcher]),
    ("AsmWriter", &["AsmWriterClassName", "Variant", "PassSubtarget"], &[Backend::AsmWriter]),
];

/// Like [`unset_in_class`], for the classes that have too many records to look up names for each.
pub(super) fn check(world: &World, target: &Target, _: &Build) -> Vec<Finding> {
    let mut findings = of_instructions_in_use(world, target);
    let predicates = world.derived_in_order("Predicate");
    for predicate in predicates.filter(|it| it.bit("AssemblerMatcherPredicate") == Some(true)) {
        findings.extend(unset_fields(predicate, &["CondString"], &[Backend::InstrInfo]));
    }
    for &(class, fields, backends) in OF_THE_MACHINE {
        let keys: Vec<_> = fields.iter().map(|field| world.name(field)).collect();
        let is_lacking =
            |record: &Record| keys.iter().any(|&key| record.get(key).is_some_and(has_gap));
        let lacking =
            world.derived_in_order(class).filter(is_lacking).take(evaluate::limits::DIAGNOSTICS);
        findings.extend(lacking.flat_map(|record| unset_fields(record, fields, backends)));
    }
    findings
}

/// The fields that are read only of an encoded instruction, or of an operand that one has.
fn of_instructions_in_use(world: &World, target: &Target) -> Vec<Finding> {
    const OF_ENCODINGS: [(&str, &[Backend]); 2] = [
        ("PostEncoderMethod", &[Backend::Emitter]),
        ("DecoderNamespace", &[Backend::Disassembler]),
    ];
    let (mut findings, mut operands) = (Vec::new(), FxHashSet::default());
    let keys = OF_ENCODINGS.map(|(field, _)| world.name(field));
    for (_, record) in real_instructions(world, target) {
        for (key, (field, backends)) in keys.into_iter().zip(OF_ENCODINGS) {
            if record.get(key).is_some_and(Value::is_unset) && record.get("Inst").is_some() {
                findings.extend(unset_fields(record, &[field], backends));
            }
        }
    }
    for operand in target.instructions().iter().flat_map(|it| it.operands.all()) {
        if operands.insert(operand.record) && operand.kind == OperandKind::Operand {
            let fields = ["PrintMethod", "EncoderMethod", "OperandType"];
            findings.extend(unset_fields(world.record(operand.record), &fields, &[]));
        }
    }
    findings
}

/// [`unset_fields`] for all records of a class.
pub(super) fn unset_in_class(
    world: &World,
    class: &str,
    fields: &[&'static str],
    backends: &'static [Backend],
) -> Vec<Finding> {
    world
        .derived_in_order(class)
        .flat_map(|record| unset_fields(record, fields, backends))
        .collect()
}

/// Whether the project is known to use an older LLVM than `version`.
pub(super) fn is_before_llvm(world: &World, version: u32) -> bool {
    stated_version(world).is_some_and(|own| own < version)
}
