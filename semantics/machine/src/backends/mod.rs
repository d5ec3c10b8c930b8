//! The backends of `llvm-tblgen`: which of them a build runs, and what they reject.
//!
//! Each subject is a folder that reads its records into a model, checks the model, and answers
//! questions about it. A finding names the backends that reject it, and [`Build::weigh`] makes it
//! a warning if none of them runs.

mod backend;
mod build;
#[cfg(test)]
mod cases;
pub(crate) mod fields;
mod required;
mod string_names;
mod usage;
mod version;

pub mod assembly;
pub mod calling_conventions;
pub mod compression;
pub mod mappings;
pub mod pseudo_lowering;
pub mod tables;

pub mod combiners;
pub mod exegesis;
pub mod global_isel;
pub mod intrinsics;
pub mod macro_fusion;
pub mod node_info;
pub mod packetizer;
pub mod register_banks;
pub mod schedules;
pub mod subtarget;

pub use backend::Backend;
pub use build::{Build, Run};
pub use string_names::{StringName, string_names};
pub(crate) use version::{llvm_version, stated_version};

use crate::{Finding, Target};
use evaluate::{Code, World};

/// The checks of one subject. They do not depend on each other, and may run in parallel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    /// Assembly strings and register names.
    Assembly,
    /// The aliases of instructions, mnemonics and tokens.
    Aliases,
    /// Calling conventions.
    CallingConventions,
    /// Compression patterns.
    Compression,
    /// Encodings, as the emitter and the decoder read them.
    Encodings,
    /// The flags and operands in the descriptors of instructions.
    Instructions,
    /// Instruction mappings.
    Mappings,
    /// Expansions of pseudo instructions.
    PseudoLowering,
    /// The fields of registers and instructions that need a value.
    RequiredFields,
    /// Searchable tables.
    Tables,

    /// GlobalISel's combiners.
    Combiners,
    /// Performance counters.
    Exegesis,
    /// What GlobalISel asks of a target.
    GlobalIsel,
    /// Intrinsics.
    Intrinsics,
    /// Macro fusion.
    MacroFusion,
    /// The descriptions of selection nodes.
    NodeInfo,
    /// The packetizer's resources.
    Packetizer,
    /// Register banks.
    RegisterBanks,
    /// Scheduling models and itineraries.
    Schedules,
    /// Features and processors.
    Subtarget,
}

impl Check {
    /// Every check.
    pub const ALL: &[Self] = &[
        Self::Assembly,
        Self::Aliases,
        Self::CallingConventions,
        Self::Compression,
        Self::Encodings,
        Self::Instructions,
        Self::Mappings,
        Self::PseudoLowering,
        Self::RequiredFields,
        Self::Tables,
        Self::Combiners,
        Self::Exegesis,
        Self::GlobalIsel,
        Self::Intrinsics,
        Self::MacroFusion,
        Self::NodeInfo,
        Self::Packetizer,
        Self::RegisterBanks,
        Self::Schedules,
        Self::Subtarget,
    ];

    /// The mistakes in this subject, each as severe as `build` makes it.
    pub fn run(self, world: &World, target: Option<&Target>, build: &Build) -> Vec<Finding> {
        let of_target = |check: fn(&World, &Target, &Build) -> Vec<Finding>| {
            target.map(|target| check(world, target, build)).unwrap_or_default()
        };
        let findings = match self {
            Self::Assembly => of_target(assembly::check),
            Self::Aliases => of_target(assembly::check_aliases),
            Self::CallingConventions => of_target(calling_conventions::check),
            Self::Compression => of_target(compression::check),
            Self::Encodings => of_target(crate::encoding::check),
            Self::Instructions => of_target(crate::instructions::descriptors::check),
            Self::Mappings => of_target(mappings::check),
            Self::PseudoLowering => of_target(pseudo_lowering::check),
            Self::RequiredFields => of_target(required::check),
            Self::Tables => tables::check(world, build),

            Self::Combiners => of_target(combiners::check),
            Self::Exegesis => of_target(exegesis::check),
            Self::GlobalIsel => of_target(global_isel::check),
            Self::Intrinsics => intrinsics::check(world, build),
            Self::MacroFusion => of_target(macro_fusion::check),
            Self::NodeInfo => of_target(node_info::check),
            Self::Packetizer => of_target(packetizer::check),
            Self::RegisterBanks => of_target(register_banks::check),
            Self::Schedules => of_target(schedules::check),
            Self::Subtarget => of_target(subtarget::check),
        };
        build.weigh(world, findings)
    }

    /// The codes that only this check reports.
    pub fn codes(self) -> &'static [&'static Code] {
        match self {
            Self::Assembly => assembly::codes::CODES,
            Self::CallingConventions => calling_conventions::codes::CODES,
            Self::Compression => compression::codes::CODES,
            Self::Aliases | Self::Encodings | Self::Instructions | Self::RequiredFields => &[],
            Self::Mappings => mappings::codes::CODES,
            Self::PseudoLowering => pseudo_lowering::codes::CODES,
            Self::Tables => tables::codes::CODES,

            Self::Combiners => combiners::codes::CODES,
            Self::Exegesis => exegesis::codes::CODES,
            Self::GlobalIsel => &[],
            Self::Intrinsics => intrinsics::codes::CODES,
            Self::MacroFusion => macro_fusion::codes::CODES,
            Self::NodeInfo => node_info::codes::CODES,
            Self::Packetizer => packetizer::codes::CODES,
            Self::RegisterBanks => register_banks::codes::CODES,
            Self::Schedules => schedules::codes::CODES,
            Self::Subtarget => subtarget::codes::CODES,
        }
    }
}
