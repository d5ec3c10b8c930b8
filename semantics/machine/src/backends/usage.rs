//! Which backends a description is written for, where nothing says what its build runs.

use super::Backend;
use evaluate::{Record, World};

/// Whether the description has the records that `backend` reads.
pub(super) fn is_used(backend: Backend, world: &World) -> bool {
    let has = |class: &str| world.derived_in_order(class).next().is_some();
    // Both coders read `Inst`, so that says nothing of one if only the other has its settings.
    let has_encodings_for = |other: Backend| {
        let field = world.name("Inst");
        world.derived_in_order("Instruction").any(|it| it.get(field).is_some())
            && (has_own_settings(backend, world) || !has_own_settings(other, world))
    };
    match backend {
        Backend::AsmWriter
        | Backend::DagIsel
        | Backend::InstrInfo
        | Backend::RegisterInfo
        | Backend::Subtarget => has("Target"),
        Backend::AsmMatcher => has_own_settings(backend, world),
        Backend::Disassembler => has_encodings_for(Backend::Emitter),
        Backend::Emitter => has_encodings_for(Backend::Disassembler),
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

/// Whether an operand or instruction sets a field that only `backend` reads.
pub(super) fn has_own_settings(backend: Backend, world: &World) -> bool {
    let fields = match backend {
        Backend::Emitter => ["EncoderMethod", "PostEncoderMethod"],
        Backend::Disassembler => ["DecoderMethod", "DecoderNamespace"],
        Backend::AsmMatcher => return has_own_parser(world),
        _ => return false,
    };
    let fields = fields.map(|field| world.name(field));
    let mut records =
        world.derived_in_order("DAGOperand").chain(world.derived_in_order("Instruction"));
    records.any(|record| {
        fields.iter().any(|&field| record.string(field).is_some_and(|text| !text.is_empty()))
    })
}

fn has_own_parser(world: &World) -> bool {
    let is_own = |record: Record| !record.name().starts_with("Default");
    let lists_own = |target: Record| {
        target.defs("AssemblyParsers").chain(target.defs("AssemblyParserVariants")).any(is_own)
    };
    world.derived_in_order("Target").any(lists_own)
        || world.derived_in_order("MnemonicAlias").next().is_some()
}
