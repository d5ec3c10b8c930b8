//! What `SubtargetEmitter.cpp` asks of features and processors. Their model is
//! [`Subtargets`](crate::Subtargets).

pub(super) mod codes;

use rustc_hash::FxHashMap;

use super::required::{is_before_llvm, unset_in_class};
use super::{Backend, Build};
use crate::{Finding, Target};
use evaluate::{Record, World};
use names::locate::Site;

const EMITTER: &[Backend] = &[Backend::Subtarget];

/// One less than `MAX_SUBTARGET_FEATURES` of LLVM 21. No older version has more.
const MOST_FEATURES: usize = 383;

pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    let fields = ["Name", "FieldName", "Attribute", "Value", "Desc", "Implies"];
    let mut findings = unset_in_class(world, "SubtargetFeature", &fields, EMITTER);
    findings.extend(unset_in_class(
        world,
        "Processor",
        &["Name", "Features", "TuneFeatures"],
        EMITTER,
    ));
    findings.extend(unset_in_class(world, "ProcessorAlias", &["Name"], EMITTER));

    let features: Vec<_> = world.derived_in_order("SubtargetFeature").collect();
    // A feature without a name cannot be asked for, so there may be many.
    let named = features.iter().copied().filter(|feature| feature.string("Name") != Some(""));
    findings.extend(repeated_names(named, "feature", EMITTER));
    let backends = &[Backend::Subtarget, Backend::InstrInfo];
    findings.extend(repeated_names(world.derived_in_order("Processor"), "processor", backends));
    findings.extend(check_count(world, &features));
    findings
}

fn repeated_names<'w>(
    records: impl Iterator<Item = Record<'w>>,
    kind: &str,
    backends: &'static [Backend],
) -> Vec<Finding> {
    let mut firsts = FxHashMap::default();
    let repeat = |record: Record<'w>| {
        let name = record.string("Name")?;
        let first = *firsts.entry(name).or_insert(record.id());
        (first != record.id()).then(|| {
            let message = format!("there is already a {kind} named `{name}`");
            let site = Site::field(record.id(), "Name");
            let finding = Finding::new(&codes::DUPLICATE_SUBTARGET_NAME, site, message)
                .with_note(Site::field(first, "Name"), "the first is here")
                .rejected_by(backends);
            match is_before_llvm(record.world(), 20) {
                true => finding.softened("an error from LLVM 20 on"),
                false => finding,
            }
        })
    };
    records.filter_map(repeat).collect()
}

fn check_count(world: &World, features: &[Record]) -> Option<Finding> {
    let message = format!(
        "the target has {} features, and LLVM 21 has room for {MOST_FEATURES}; this is the first too many",
        features.len()
    );
    let site = Site::record(features.get(MOST_FEATURES)?.id());
    let finding = Finding::new(&codes::TOO_MANY_FEATURES, site, message).rejected_by(EMITTER);
    Some(match super::stated_version(world) {
        Some(22..) => finding.softened("see `MAX_SUBTARGET_FEATURES` for this version"),
        _ => finding,
    })
}
