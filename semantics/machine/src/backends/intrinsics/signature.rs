//! The types and properties of intrinsics.

use rustc_hash::FxHashSet;

use super::{Intrinsic, READERS, codes, followed_type, is_overloaded};
use crate::Finding;
use crate::backends::node_info::unknown_properties;
use crate::backends::required::{is_before_llvm, unset_fields};
use crate::finding::counted;
use evaluate::{Record, Value, World};
use names::locate::Site;

pub(super) fn check(world: &World, all: &[Intrinsic]) -> Vec<Finding> {
    const FIELDS: [&str; 7] = [
        "RetTypes",
        "ParamTypes",
        "IntrProperties",
        "Properties",
        "LLVMName",
        "TargetPrefix",
        "DisableDefaultAttributes",
    ];
    let keys = FIELDS.map(|field| world.name(field));
    let encodings = world.variable_value("IIT_RetNumbers").and_then(|it| it.list());
    let most_results = encodings.map(|list| list.len().saturating_sub(1));
    // Thousands of intrinsics have the same values in these fields.
    let mut sound = FxHashSet::default();
    let mut findings = Vec::new();
    for intrinsic in all {
        let record = world.record(intrinsic.record);
        let values = keys.map(|key| record.get(key).map(Value::id));
        if sound.contains(&values) {
            continue;
        }
        let earlier = findings.len();
        findings.extend(unset_fields(record, &FIELDS, READERS));
        findings.extend(unknown_properties(record, READERS));
        for property in record.defs("IntrProperties") {
            findings.extend(unset_fields(
                property,
                &["ArgNo", "Align", "Bytes", "Lower", "Upper"],
                READERS,
            ));
        }
        let own = [
            check_results(record, most_results),
            check_matches(record).or_else(|| check_encoding(record)),
            check_memory(record),
        ];
        findings.extend(own.into_iter().flatten().map(|finding| finding.rejected_by(READERS)));
        if findings.len() == earlier {
            sound.insert(values);
        }
    }
    findings
}

fn check_results(record: Record, most: Option<usize>) -> Option<Finding> {
    let count = record.list("RetTypes").len();
    let most = most.filter(|&most| count > most)?;
    let message = format!("an intrinsic has at most {most} results, and this has {count}");
    Some(Finding::new(&codes::BAD_SIGNATURE, Site::field(record.id(), "RetTypes"), message))
}

fn check_matches(record: Record) -> Option<Finding> {
    let types = ["RetTypes", "ParamTypes"].into_iter().flat_map(|field| {
        record.defs(field).enumerate().map(move |(index, declared)| (field, index, declared))
    });
    let overloaded = types.clone().filter(|&(_, _, it)| is_overloaded(it)).count();
    // Since this class exists, the numbers are checked only if some type is overloaded.
    let mut types = types.filter(|(_, _, it)| overloaded > 0 || !it.is_a("LLVMDependentType"));
    types.find_map(|(field, index, declared)| {
        let number =
            followed_type(declared)?.int().filter(|it| !(0..overloaded as i64).contains(it))?;
        let message = format!(
            "this type follows overloaded type number {number}, counted from 0, but the intrinsic \
             has {}, such as `llvm_any_ty`",
            counted(overloaded, "overloaded type", "overloaded types")
        );
        Some(Finding::new(
            &codes::BAD_SIGNATURE,
            Site::field(record.id(), field).child(index),
            message,
        ))
    })
}

/// Each type works out its own part of the table, which a `?` in its arguments leaves unknown.
fn check_encoding(record: Record) -> Option<Finding> {
    let encoding = record.world().name("Sig");
    let is_known =
        |codes: Value| codes.list().is_some_and(|it| it.iter().all(|it| it.int().is_some()));
    let is_whole = |declared: Record| {
        declared.is_broken()
            || declared.get(encoding).is_none_or(is_known)
                && followed_type(declared).is_none_or(|number| number.int().is_some())
    };
    ["RetTypes", "ParamTypes"].into_iter().find_map(|field| {
        let site =
            Site::field(record.id(), field).child(record.defs(field).position(|it| !is_whole(it))?);
        Some(Finding::new(&codes::BAD_SIGNATURE, site, "an argument of this type has no value"))
    })
}

/// An intrinsic reads and writes unless its properties take that away, each in turn.
fn check_memory(record: Record) -> Option<Finding> {
    if is_before_llvm(record.world(), 15) {
        return None;
    }
    let (mut no_reads, mut no_writes) = (None, None);
    let mut region = None;
    for (index, property) in record.defs("IntrProperties").enumerate() {
        let name = property.name();
        let rival = match &*name {
            "IntrReadMem" => no_reads,
            "IntrWriteMem" => no_writes,
            _ => None,
        };
        if let Some(rival) = rival {
            let message = format!(
                "`{name}` contradicts `{rival}`; an intrinsic that reads and writes needs neither"
            );
            let site = Site::field(record.id(), "IntrProperties").child(index);
            return Some(Finding::new(&codes::BAD_PROPERTIES, site, message));
        }
        let touches_nothing = match &*name {
            "IntrArgMemOnly" | "IntrInaccessibleMemOnly" => {
                region.replace(property).is_some_and(|it| it != property)
            }
            name => name == "IntrNoMem",
        };
        if touches_nothing || name == "IntrWriteMem" {
            no_reads = Some(property.as_value());
        }
        if touches_nothing || name == "IntrReadMem" {
            no_writes = Some(property.as_value());
        }
    }
    None
}
