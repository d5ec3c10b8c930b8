//! What `DFAPacketizerEmitter.cpp` asks beyond sound [itineraries](super::schedules).

pub(super) mod codes;

use super::required::unset_fields;
use super::{Backend, Build};
use crate::{Finding, Target};
use evaluate::World;
use names::locate::Site;

const EMITTER: &[Backend] = &[Backend::DfaPacketizer];

/// `DFA_MAX_RESOURCES`.
const MOST_UNITS: usize = 64;

pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    let mut findings = Vec::new();
    for itineraries in world.derived_in_order("ProcessorItineraries") {
        if !itineraries.list("IID").is_empty() {
            findings.extend(unset_fields(itineraries, &["PacketizerNamespace"], EMITTER));
        }
        if itineraries.list("FU").len() > MOST_UNITS {
            let site = Site::field(itineraries.id(), "FU").child(MOST_UNITS);
            let message = format!("only the first {MOST_UNITS} units get a bit of their own");
            findings.push(Finding::new(&codes::TOO_MANY_UNITS, site, message));
        }
    }
    for combinations in world.derived_in_order("ComboFuncUnits") {
        findings.extend(unset_fields(combinations, &["CFD"], EMITTER));
        for combination in combinations.defs("CFD") {
            findings.extend(unset_fields(combination, &["TheComboFunc", "FuncList"], EMITTER));
        }
    }
    findings
}
