//! What an `Intrinsic` record says about the node that calls it.

use std::sync::Arc;

use evaluate::{Record, RecordId, World};
use machine::backends::intrinsics::{followed_type, is_overloaded};
use rustc_hash::FxHashMap;

use super::{Properties, Property, Reader};
use crate::types::Types;

/// An `Intrinsic`, as a node of a pattern.
#[derive(Debug)]
pub struct IntrinsicInfo {
    /// `ISD::INTRINSIC_WO_CHAIN`, `ISD::INTRINSIC_W_CHAIN` or `ISD::INTRINSIC_VOID`.
    pub opcode: Arc<str>,
    /// Those that follow from `IntrProperties`.
    pub properties: Properties,
    /// The name of the `SDNode` record for that opcode.
    pub(crate) node_name: &'static str,
    /// The properties with what the intrinsic does to memory, from which flags are inferred.
    pub(crate) effects: Properties,
    pub(crate) results: Box<[Types]>,
    pub(crate) parameters: Box<[Types]>,
    immediates: Box<[usize]>,
}

impl IntrinsicInfo {
    /// Without a chain.
    pub fn result_count(&self) -> usize {
        self.results.len()
    }

    /// Without a chain or the intrinsic's own number.
    pub fn parameter_count(&self) -> usize {
        self.parameters.len()
    }

    /// Whether the parameter is an `ImmArg`, which reaches selection as a target constant.
    pub fn is_immediate(&self, parameter: usize) -> bool {
        self.immediates.contains(&parameter)
    }
}

/// The places that an intrinsic may read, or write.
#[derive(PartialEq)]
enum Memory<'w> {
    All,
    /// By the names of their `IntrinsicMemoryLocation` records.
    Only(Vec<&'w str>),
}

impl<'w> Memory<'w> {
    fn confine(&mut self, places: &[&'w str]) {
        match self {
            Self::All => *self = Self::Only(places.to_vec()),
            Self::Only(own) => own.retain(|place| places.contains(place)),
        }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Only(places) if places.is_empty())
    }
}

impl Reader<'_> {
    pub(super) fn intrinsic(&mut self, record: Record) -> Option<IntrinsicInfo> {
        let is_void =
            |declared: &Record| declared.def("VT").is_some_and(|vt| vt.given_name() == "isVoid");
        let results: Vec<_> =
            record.defs("RetTypes").filter(|declared| !is_void(declared)).collect();
        let declared = || results.iter().copied().chain(record.defs("ParamTypes"));
        let overloaded: Vec<_> = declared().filter(|&each| is_overloaded(each)).collect();
        let mut types = Vec::new();
        for each in declared() {
            // LLVM gives a matching type the same choice as its model, and does not tie the two.
            let model = match followed_type(each) {
                Some(number) => *overloaded.get(usize::try_from(number.int()?).ok()?)?,
                None => each,
            };
            // A class that has no value type of its own works it out in a way that is not known here.
            let value_type = model.def("VT")?;
            let is_derived = value_type.given_name() == "OtherVT"
                && model.parents().any(|class| class.name() != "LLVMType");
            types.push(if is_derived {
                self.named_type("Any")
            } else {
                self.value_type(value_type)
            });
        }
        let parameters = types.split_off(results.len());

        let (mut read, mut written) = (Memory::All, Memory::All);
        let (mut has_side_effects, mut is_commutative) = (false, false);
        let mut immediates = Vec::new();
        for property in record.defs("IntrProperties") {
            let mut confine = |places: &[&'static str]| {
                read.confine(places);
                written.confine(places);
            };
            let listed = || property.defs("MemLoc").map(Record::given_name).collect::<Vec<_>>();
            match property.given_name() {
                "IntrNoMem" => confine(&[]),
                "IntrArgMemOnly" => confine(&["ArgMem"]),
                "IntrInaccessibleMemOnly" => confine(&["InaccessibleMem"]),
                "IntrInaccessibleMemOrArgMemOnly" => confine(&["ArgMem", "InaccessibleMem"]),
                "IntrReadMem" => written.confine(&[]),
                "IntrWriteMem" => read.confine(&[]),
                _ if property.is_a("IntrRead") => read.confine(&listed()),
                _ if property.is_a("IntrWrite") => written.confine(&listed()),
                "IntrHasSideEffects" => has_side_effects = true,
                "Commutative" => is_commutative = true,
                _ if property.is_a("ImmArg") => {
                    // Number 0 is the result.
                    immediates
                        .extend(usize::try_from(property.int("ArgNo")?.saturating_sub(1)).ok());
                }
                _ => {}
            }
        }
        let (reads, writes) = (!read.is_empty(), !written.is_empty());
        let is_confined = read != Memory::All || written != Memory::All;

        let has_chain = types.is_empty() || reads || writes || has_side_effects;
        let (node_name, opcode) = match (types.is_empty(), has_chain) {
            (true, _) => ("intrinsic_void", "ISD::INTRINSIC_VOID"),
            (false, true) => ("intrinsic_w_chain", "ISD::INTRINSIC_W_CHAIN"),
            (false, false) => ("intrinsic_wo_chain", "ISD::INTRINSIC_WO_CHAIN"),
        };
        let properties = Properties::read(record)
            .with(Property::HasChain, has_chain)
            .with(Property::Commutative, is_commutative)
            .with(Property::Associative, false);
        let memory = Properties::default()
            .with(Property::MayLoad, reads)
            .with(Property::MayStore, writes)
            .with(Property::SideEffect, has_side_effects || !is_confined);
        Some(IntrinsicInfo {
            opcode: opcode.into(),
            properties,
            node_name,
            effects: properties.union(memory),
            results: types.into(),
            parameters: parameters.into(),
            immediates: immediates.into(),
        })
    }
}

/// The `Intrinsic::ID` of each intrinsic: those of no target first, then by their name in the IR.
pub(crate) fn intrinsic_numbers(world: &World) -> FxHashMap<RecordId, usize> {
    machine::backends::intrinsics::read(world).into_iter().map(|it| it.record).zip(1..).collect()
}
