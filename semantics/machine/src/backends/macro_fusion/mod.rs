//! The predicates of a `Fusion`, as `MacroFusionPredicatorEmitter.cpp` reads them.

pub(super) mod codes;

use super::required::unset_fields;
use super::schedules::describe;
use super::schedules::predicates::check_expansion;
use super::{Backend, Build};
use crate::{Finding, Target};
use evaluate::{Record, World};
use names::locate::Site;

const EMITTER: &[Backend] = &[Backend::MacroFusionPred];

/// Each `FusionTarget` in words, with the classes of predicate that it takes.
const SIDES: [(&str, &str, &[&str]); 3] = [
    (
        "first_fusion_target",
        "the first instruction",
        &[
            "FusionPredicateWithMCInstPredicate",
            "WildcardPred",
            "OneUsePred",
            "FirstInstHasSameReg",
        ],
    ),
    (
        "second_fusion_target",
        "the second instruction",
        &["FusionPredicateWithMCInstPredicate", "SecondInstHasSameReg", "SameReg"],
    ),
    (
        "both_fusion_target",
        "both instructions",
        &["BothFusionPredicateWithMCInstPredicate", "FusionPredicateWithCode", "TieReg"],
    ),
];

/// The classes that others derive from, and that ask nothing themselves.
const ABSTRACT: [&str; 4] =
    ["FusionPredicate", "FirstFusionPredicate", "SecondFusionPredicate", "BothFusionPredicate"];

pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut conditions = Vec::new();
    for fusion in world.derived_in_order("Fusion") {
        findings.extend(unset_fields(fusion, &["Predicates", "IsCommutable"], EMITTER));
        for (index, predicate) in fusion.defs("Predicates").enumerate() {
            let fields = ["Target", "Predicate", "FirstOpIdx", "SecondOpIdx", "ReturnValue"];
            findings.extend(unset_fields(predicate, &fields, EMITTER));
            conditions.extend(predicate.def("Predicate"));
            if let Some(message) = misfit(predicate) {
                let site = Site::field(fusion.id(), "Predicates").child(index);
                findings.push(Finding::new(&codes::BAD_FUSION, site, message).rejected_by(EMITTER));
            }
        }
    }
    findings.extend(check_expansion(conditions, EMITTER));
    findings
}

fn misfit(predicate: Record) -> Option<String> {
    let world = predicate.world();
    let target = predicate.def("Target").filter(|_| !predicate.is_broken())?.name();
    let Some((_, side, classes)) = SIDES.iter().find(|side| side.0 == target) else {
        return Some(format!(
            "`{target}` is neither the first instruction, nor the second, nor both"
        ));
    };
    // A kind that is not known here may be one of a later LLVM.
    let is_known = |class: &str| SIDES.iter().any(|side| side.2.contains(&class));
    let own = predicate.classes();
    let is_understood = own.iter().any(|it| is_known(it.name()))
        || own.iter().all(|it| ABSTRACT.contains(&it.name()));
    (is_understood && !classes.iter().any(|&class| predicate.is_a(class))).then(|| {
        let name = describe(world, predicate.id());
        format!("{name} cannot be asked of {side}; use a class such as `{}`", classes[0])
    })
}
