//! The performance counters of `llvm-exegesis`, as `ExegesisEmitter.cpp` reads them.

pub(super) mod codes;

use rustc_hash::FxHashMap;

use super::required::{unset_fields, unset_in_class};
use super::{Backend, Build};
use crate::{Finding, Target};
use evaluate::{Record, World};
use names::locate::Site;

const EMITTER: &[Backend] = &[Backend::Exegesis];

pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    let mut findings =
        unset_in_class(world, "PfmCountersBinding", &["CpuName", "Counters"], EMITTER);
    for set in world.derived_in_order("ProcPfmCounters") {
        let fields = ["CycleCounter", "UopsCounter", "IssueCounters", "ValidationCounters"];
        findings.extend(unset_fields(set, &fields, EMITTER));
        for counter in fields.into_iter().flat_map(|it| set.def(it).into_iter().chain(set.defs(it)))
        {
            findings.extend(unset_fields(
                counter,
                &["Counter", "ResourceName", "EventType"],
                EMITTER,
            ));
        }
        findings.extend(check_lists(set));
    }
    findings
}

fn check_lists(set: Record) -> Vec<Finding> {
    let mistake =
        |site, message| Finding::new(&codes::BAD_COUNTER, site, message).rejected_by(EMITTER);
    let mut findings = Vec::new();
    for counter in set.defs("IssueCounters").chain(set.defs("ValidationCounters")) {
        for field in ["Counter", "ResourceName"] {
            if counter.string(field) == Some("") {
                findings.push(mistake(
                    Site::field(counter.id(), field),
                    format!("`{field}` must not be empty"),
                ));
            }
        }
    }
    let mut firsts = FxHashMap::default();
    let site = |index| Site::field(set.id(), "IssueCounters").child(index);
    for (index, counter) in set.defs("IssueCounters").enumerate() {
        let Some(resource) = counter.string("ResourceName").filter(|it| !it.is_empty()) else {
            continue;
        };
        let first = *firsts.entry(resource).or_insert(index);
        if first != index {
            let finding = mistake(site(index), format!("`{resource}` already has a counter"));
            findings.push(finding.with_note(site(first), "the first is here"));
        }
    }
    findings
}
