//! What every backend asks of the records that it reads.

use super::{Backend, Build, stated_version};
use crate::{Finding, Target, codes};
use evaluate::{Record, Value, World};
use names::locate::Site;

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
        ],
        &[Backend::RegisterInfo],
    ),
    (
        "RegisterClass",
        &["Namespace", "RegTypes", "Alignment", "CopyCost"],
        &[Backend::RegisterInfo],
    ),
    ("RegisterCategory", &["Classes"], &[Backend::RegisterInfo]),
    ("SubRegIndex", &["Size", "Offset"], &[Backend::RegisterInfo]),
    ("Instruction", &["Namespace", "AsmString", "Constraints", "Defs", "Uses"], &[]),
    ("Instruction", &["Size", "Predicates", "Itinerary"], &[Backend::InstrInfo]),
    (
        "AsmParser",
        &["ShouldEmitMatchRegisterName", "ShouldEmitMatchRegisterAltName"],
        &[Backend::AsmMatcher],
    ),
];

/// Like [`unset_in_class`], for the classes that have too many records to look up names for each.
pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    let mut findings = Vec::new();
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
