//! What LLVM's backends know about a target, apart from its patterns.
//!
//! A [`Target`] owns its data and names records by id, so it outlives the [`World`] that it was
//! read from. Reading it is cheap. Whatever must be inferred, such as the subregister closure or
//! the missing register classes, is computed on first use. This crate knows nothing of salsa or
//! of selection: each part is a plain function of the records and of the parts before it.
//!
//! The model reads the fields that exist. Records from another LLVM version, or ones that are
//! still being typed, give a smaller model and never a failure.

pub mod backends;
mod codes;
mod conditions;
mod encoding;
mod finding;
mod ids;
mod instructions;
pub mod lints;
mod modes;
mod registers;
mod sets;
mod subtargets;
#[cfg(test)]
mod tests;
mod value_types;

use std::sync::Arc;

pub use codes::CODES;
pub use conditions::{Condition, Getter};
pub use encoding::{Decoded, Decoder, Encoding, EncodingBit, EncodingField};
pub use finding::{Finding, place_all};
pub use ids::{FeatureId, ModeId, RegisterClassId, RegisterId, SubRegIndexId, UnitId, ValueTypeId};
pub use instructions::{
    Constraint, Flag, Instruction, InstructionReader, Instructions, Operand, OperandKind,
    OperandPart, Operands,
};
pub use modes::{ByMode, HwMode, HwModes};
pub use registers::{
    BitRange, ClassOrigin, ClassPressure, ClassSize, Hierarchy, IndexOrigin, Lattice, LatticeClass,
    Pressure, PressureSet, Register, RegisterClass, RegisterTypes, Registers, SubRegIndex,
};
pub use subtargets::{Feature, FeatureSet, NameKind, Processor, Subtargets, UnknownName};
pub use value_types::{ValueType, ValueTypes};

use evaluate::{Record, RecordId, Value, World};
use names::locate::Site;

/// The typed model of the program's `Target`. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Target {
    record: RecordId,
    name: Arc<str>,
    modes: Arc<HwModes>,
    value_types: Arc<ValueTypes>,
    registers: Arc<Registers>,
    instructions: Arc<Instructions>,
    subtargets: Arc<Subtargets>,
}

/// What has findings that stop every backend. Those of one backend are a [`backends::Check`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The `Target` record, its hardware modes and its legal types.
    Whole,
    /// Registers, their indices and their classes.
    Registers,
    /// The operands of instructions.
    Instructions,
}

impl Part {
    /// In the order in which their findings are reported.
    pub const ALL: [Self; 3] = [Self::Whole, Self::Registers, Self::Instructions];
}

impl Target {
    /// Reads every part at once. `None` if the program defines no `Target`.
    pub fn new(world: &World) -> Option<Self> {
        let record = world.derived_in_order("Target").next()?;
        let modes = Arc::new(HwModes::read(world));
        let value_types = Arc::new(ValueTypes::read(world, &modes));
        let registers = Arc::new(Registers::read(world, &modes, &value_types));
        let instructions = Arc::new(Instructions::read(world));
        let subtargets = Arc::new(Subtargets::read(world));
        Some(Self::of_parts(record, modes, value_types, registers, instructions, subtargets))
    }

    /// From parts that were read one by one.
    pub fn of_parts(
        record: Record,
        modes: Arc<HwModes>,
        value_types: Arc<ValueTypes>,
        registers: Arc<Registers>,
        instructions: Arc<Instructions>,
        subtargets: Arc<Subtargets>,
    ) -> Self {
        let (record, name) = (record.id(), record.name().into());
        Self { record, name, modes, value_types, registers, instructions, subtargets }
    }

    /// The `Target` record.
    pub fn record(&self) -> RecordId {
        self.record
    }

    /// That record's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its hardware modes.
    pub fn modes(&self) -> &HwModes {
        &self.modes
    }

    /// The value types that it knows.
    pub fn value_types(&self) -> &ValueTypes {
        &self.value_types
    }

    /// Its registers, indices and classes.
    pub fn registers(&self) -> &Registers {
        &self.registers
    }

    /// Its instructions.
    pub fn instructions(&self) -> &Instructions {
        &self.instructions
    }

    /// Its features and processors.
    pub fn subtargets(&self) -> &Subtargets {
        &self.subtargets
    }

    /// The types that some register class holds, sorted.
    pub fn legal_types(&self) -> &[ByMode<ValueTypeId>] {
        self.registers.legal_types()
    }

    /// How `instruction` is encoded, in each mode that has an encoding of its own. Empty if it has
    /// no `Inst`.
    pub fn encodings(&self, world: &World, instruction: &Instruction) -> ByMode<Encoding> {
        let records = encoding::records(world.record(instruction.record), &self.modes);
        records.iter().filter_map(|(mode, &record)| Some((mode, Encoding::read(record)?))).collect()
    }

    /// The mistakes in one part. [`place_all`] finds where they are written.
    pub fn findings(&self, world: &World, part: Part) -> Vec<Finding> {
        match part {
            Part::Whole => {
                let own = self.check_target(world).into_iter().chain(self.check_legal_types(world));
                self.modes.check(world).into_iter().chain(own).collect()
            }
            Part::Registers => self.registers.findings().cloned().collect(),
            Part::Instructions => self.instructions.findings().to_vec(),
        }
    }

    /// The findings of every part, placed.
    #[cfg(test)]
    fn diagnostics(&self, world: &World) -> Vec<evaluate::Diagnostic> {
        place_all(world, Part::ALL.map(|part| self.findings(world, part)).iter().flatten())
    }

    fn check_target(&self, world: &World) -> Vec<Finding> {
        use backends::Backend::*;
        let mut findings = Vec::new();
        let mut lacks = |what: &str, backends| {
            let message = format!("`{}` has no {what}", self.name);
            let finding = Finding::new(&codes::BAD_TARGET, Site::record(self.record), message);
            findings.push(finding.rejected_by(backends));
        };
        // After an error in the language, what is missing may only have been left out.
        if !world.has_errors() {
            if world.record(self.record).get("InstructionSet").is_some_and(Value::is_unset) {
                let backends = &[InstrInfo, DagIsel, FastIsel, GlobalIsel, Emitter, Disassembler];
                lacks("`InstructionSet`", &backends[..]);
            }
            if !self.registers.classes().any(|(_, class)| class.is_allocatable) {
                let backends = &[
                    RegisterInfo,
                    InstrInfo,
                    DagIsel,
                    FastIsel,
                    GlobalIsel,
                    AsmMatcher,
                    AsmWriter,
                    CallingConv,
                    RegisterBank,
                ];
                lacks("allocatable `RegisterClass`", &backends[..]);
            }
        }
        for other in world.derived_in_order("Target").skip(1) {
            let message = format!("`{}` is a second `Target`; a program has one", other.name());
            let finding = Finding::new(&codes::BAD_TARGET, Site::record(other.id()), message);
            findings.push(finding.with_note(Site::record(self.record), "the first is here"));
        }
        findings
    }

    /// Type inference starts from the legal integer types, even for LLVM's own fragments.
    fn check_legal_types(&self, world: &World) -> Option<Finding> {
        use backends::Backend::*;
        let mut types = self.legal_types().iter().flat_map(ByMode::iter);
        if types.any(|(_, &id)| self.value_types[id].is_integer) || world.has_errors() {
            return None;
        }
        let (_, class) = self.registers.classes().find(|(_, class)| !class.types.is_empty())?;
        let message = "no register class holds an integer type, so the target has no legal one \
                       and patterns cannot be typed";
        let site = Site::field(class.record, "RegTypes");
        let finding = Finding::new(&codes::NO_LEGAL_INTEGER, site, message);
        Some(finding.rejected_by(&[DagIsel, InstrInfo, FastIsel, GlobalIsel]))
    }
}
