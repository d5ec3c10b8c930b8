//! Which backends a description is written for, where nothing says what its build runs.

use super::Backend;
use evaluate::World;

/// Whether the description has the records that only `backend` reads.
pub(super) fn is_used(backend: Backend, world: &World) -> bool {
    let has = |class: &str| world.derived_in_order(class).next().is_some();
    let has_instruction_with = |field: &str| {
        let field = world.name(field);
        world.derived_in_order("Instruction").any(|it| it.get(field).is_some())
    };
    match backend {
        Backend::AsmWriter
        | Backend::DagIsel
        | Backend::InstrInfo
        | Backend::RegisterInfo
        | Backend::Subtarget => has("Target"),
        Backend::AsmMatcher => false,
        Backend::Disassembler | Backend::Emitter => has_instruction_with("Inst"),
        Backend::CallingConv => has("CallingConv"),
        Backend::CompressInstEmitter => has("CompressPat"),
        Backend::Exegesis => has("PfmCountersBinding"),
        Backend::GlobalIsel | Backend::RegisterBank => has("RegisterBank"),
        Backend::GlobalIselCombiner => has("GICombiner"),
        Backend::IntrinsicEnums | Backend::IntrinsicImpl => has("Intrinsic"),
        Backend::MacroFusionPred => has("Fusion"),
        Backend::PseudoLowering => has("PseudoInstExpansion"),
        Backend::SearchableTables => {
            ["GenericTable", "GenericEnum", "SearchableTable"].into_iter().any(has)
        }
        // These have no records of their own.
        Backend::DfaPacketizer | Backend::FastIsel | Backend::SdNodeInfo => false,
    }
}
