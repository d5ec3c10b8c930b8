//! What `SDNodeInfo` in `CodeGenDAGPatterns.cpp` asks of every node, whether or not a pattern has
//! it. Type constraints are checked with the patterns.

pub(super) mod codes;

use super::required::{unset_fields, unset_in_class};
use super::{Backend, Build};
use crate::{Finding, Target};
use evaluate::{Record, World};
use names::locate::Site;

const READERS: &[Backend] = &[
    Backend::DagIsel,
    Backend::SdNodeInfo,
    Backend::InstrInfo,
    Backend::GlobalIsel,
    Backend::FastIsel,
];

const PROPERTIES: [&str; 11] = [
    "SDNPCommutative",
    "SDNPAssociative",
    "SDNPHasChain",
    "SDNPOutGlue",
    "SDNPInGlue",
    "SDNPOptInGlue",
    "SDNPMayStore",
    "SDNPMayLoad",
    "SDNPSideEffect",
    "SDNPMemOperand",
    "SDNPVariadic",
];

pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    let mut findings = Vec::new();
    for node in world.derived_in_order("SDNode").filter(|node| !node.is_broken()) {
        let fields = ["Opcode", "SDClass", "TypeProfile", "Properties", "IsStrictFP"];
        findings.extend(unset_fields(node, &fields, READERS));
        if let Some(profile) = node.def("TypeProfile") {
            findings.extend(unset_fields(
                profile,
                &["NumResults", "NumOperands", "Constraints"],
                READERS,
            ));
            for constraint in profile.defs("Constraints") {
                let fields = ["OperandNum", "VT", "OtherOperandNum", "BigOperandNum", "OtherOpNum"];
                findings.extend(unset_fields(constraint, &fields, READERS));
            }
        }
        if node.get("TSFlags").is_some_and(|flags| flags.int().is_none()) {
            let site = Site::field(node.id(), "TSFlags");
            let finding =
                Finding::new(&codes::BAD_NODE_INFO, site, "each bit of `TSFlags` needs a value");
            findings.push(finding.rejected_by(READERS));
        }
        findings.extend(unknown_properties(node, READERS));
    }
    let readers = &READERS[..1];
    for pattern in world.derived_in_order("ComplexPattern") {
        let fields = [
            "Ty",
            "NumOperands",
            "SelectFunc",
            "RootNodes",
            "Properties",
            "Complexity",
            "WantsRoot",
            "WantsParent",
        ];
        findings.extend(unset_fields(pattern, &fields, readers));
        findings.extend(unknown_properties(pattern, readers));
    }
    findings.extend(unset_in_class(world, "SDNodeXForm", &["Opcode", "XFormFunction"], readers));
    findings
}

/// For an `SDPatternOperator` or `ComplexPattern`.
pub(super) fn unknown_properties(record: Record, backends: &'static [Backend]) -> Vec<Finding> {
    // Another version or a fork defines the properties that it knows beside the usual ones.
    let is_unknown = |property: &Record| {
        let usual = record.world().def(PROPERTIES[0]);
        !PROPERTIES.contains(&&*property.name())
            && usual.is_some_and(|usual| usual.place().file != property.place().file)
    };
    let unknown =
        record.defs("Properties").enumerate().filter(|(_, property)| is_unknown(property));
    let reject = |(index, property): (usize, Record)| {
        let message = format!(
            "LLVM knows a fixed set of node properties, and `{}` is not one",
            property.name()
        );
        let site = Site::field(record.id(), "Properties").child(index);
        Finding::new(&codes::BAD_NODE_INFO, site, message).rejected_by(backends)
    };
    unknown.map(reject).collect()
}
