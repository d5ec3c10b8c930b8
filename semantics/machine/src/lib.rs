//! What LLVM's backends know about a target, apart from its patterns.
//!
//! A [`Target`] owns its data and names records by id, so it outlives the [`World`] that it was
//! read from. Reading it is cheap. Whatever must be inferred, such as the subregister closure or
//! the missing register classes, is computed on first use, and [`Target::updated`] carries it
//! across edits that do not touch it.
//!
//! The model reads the fields that exist. Records from another LLVM version, or ones that are
//! still being typed, give a smaller model and never a failure.

pub mod backends;
mod codes;
mod encoding;
mod finding;
mod ids;
mod instructions;
mod modes;
mod registers;
mod sets;
mod subtargets;
#[cfg(test)]
mod tests;
mod value_types;

use std::sync::Arc;

pub use codes::CODES;
pub use encoding::{Encoding, EncodingBit, EncodingField};
pub use finding::{Finding, place_all};
pub use ids::{FeatureId, ModeId, RegisterClassId, RegisterId, SubRegIndexId, UnitId, ValueTypeId};
pub use instructions::{
    Constraint, Flag, Instruction, Instructions, Operand, OperandKind, OperandPart, Operands,
};
pub use modes::{ByMode, HwMode, HwModes};
pub use registers::{
    BitRange, ClassOrigin, ClassPressure, ClassSize, Hierarchy, IndexOrigin, Lattice, LatticeClass,
    Pressure, PressureSet, Register, RegisterClass, Registers, SubRegIndex,
};
pub use subtargets::{Feature, FeatureSet, NameKind, Processor, Subtargets, UnknownName};
pub use value_types::{ValueType, ValueTypes};

use evaluate::{Diagnostic, Record, RecordId, Value, World};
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

impl Target {
    /// `None` if the program defines no `Target`.
    pub fn new(world: &World) -> Option<Self> {
        let record = world.derived_in_order("Target").next()?;
        let modes = HwModes::read(world);
        let value_types = ValueTypes::read(world, &modes);
        Some(Self {
            record: record.id(),
            name: record.name().into(),
            registers: Arc::new(Registers::read(world, &modes, &value_types)),
            instructions: Arc::new(Instructions::read(record, |_| None)),
            subtargets: Arc::new(Subtargets::read(world)),
            modes: Arc::new(modes),
            value_types: Arc::new(value_types),
        })
    }

    /// The model of `world`, which differs from this model's world in the `changed` records (see
    /// [`World::changed_since`]). The parts that read none of them are shared.
    pub fn updated(&self, world: &World, changed: &[RecordId]) -> Option<Self> {
        // A removed record can no longer tell its classes, but the part that held it knows.
        let touched = |classes: &[&str], held: &dyn Fn(RecordId) -> bool| {
            let classes: Vec<_> = classes.iter().filter_map(|class| world.name(class)).collect();
            let derives = |record: Record| classes.iter().any(|&class| record.is_a(class));
            changed.iter().any(|&id| held(id) || world.get_record(id).is_some_and(derives))
        };
        let is_foundation = |id| {
            id == self.record
                || self.modes.of_record(id).is_some()
                || self.value_types.of_record(id).is_some()
        };
        if touched(&["Target", "InstrInfo", "HwMode", "ValueType"], &is_foundation) {
            return Self::new(world);
        }

        let mut target = self.clone();
        if touched(Registers::CLASSES_READ, &|id| self.registers.holds(id)) {
            target.registers = Arc::new(Registers::read(world, &self.modes, &self.value_types));
        }
        if touched(&["SubtargetFeature", "Processor"], &|id| self.subtargets.holds(id)) {
            target.subtargets = Arc::new(Subtargets::read(world));
        }
        if touched(Instructions::CLASSES_READ, &|id| self.instructions.depends_on(id)) {
            let record = world.record(self.record);
            target.instructions = Arc::new(self.instructions.updated(record, changed));
        }
        Some(target)
    }

    pub fn record(&self) -> RecordId {
        self.record
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn modes(&self) -> &HwModes {
        &self.modes
    }

    pub fn value_types(&self) -> &ValueTypes {
        &self.value_types
    }

    pub fn registers(&self) -> &Registers {
        &self.registers
    }

    pub fn instructions(&self) -> &Instructions {
        &self.instructions
    }

    pub fn subtargets(&self) -> &Subtargets {
        &self.subtargets
    }

    /// The types that some register class holds, sorted.
    pub fn legal_types(&self) -> &[ByMode<ValueTypeId>] {
        self.registers.legal_types()
    }

    /// The type of the extra result that a pattern may take from `instruction`: that of its first
    /// implicit def, if that register has only one type.
    pub fn implicit_result_type(&self, instruction: &Instruction) -> Option<ValueTypeId> {
        let register = self.registers.register_of(*instruction.implicit_defs.first()?)?;
        match self.registers.types_of(register).as_slice() {
            [only] => only.simple().copied(),
            _ => None,
        }
    }

    /// How `instruction` is encoded, in each mode that has an encoding of its own. Empty if it has
    /// no `Inst`.
    pub fn encodings(&self, world: &World, instruction: &Instruction) -> ByMode<Encoding> {
        let records = encoding::records(world.record(instruction.record), &self.modes);
        records.iter().filter_map(|(mode, &record)| Some((mode, Encoding::read(record)?))).collect()
    }

    /// Every mistake in the registers and instructions that stops every backend.
    pub fn diagnostics(&self, world: &World) -> Vec<Diagnostic> {
        let mut own = self.modes.check(world);
        own.extend(self.check_target(world));
        own.extend(self.check_legal_types(world));
        let findings =
            (own.iter()).chain(self.registers.findings()).chain(self.instructions.findings());
        finding::place_all(world, findings)
    }

    /// Those of [`Self::diagnostics`] that are about registers.
    pub fn register_diagnostics(&self, world: &World) -> Vec<Diagnostic> {
        finding::place_all(world, self.registers.findings())
    }

    /// Those of [`Self::diagnostics`] that are about the operands of instructions.
    pub fn instruction_diagnostics(&self, world: &World) -> Vec<Diagnostic> {
        finding::place_all(world, self.instructions.findings().iter())
    }

    fn check_target(&self, world: &World) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut lacks = |what: &str| {
            let message = format!("`{}` has no {what}", self.name);
            findings.push(Finding::new(&codes::BAD_TARGET, Site::record(self.record), message));
        };
        // After an error in the language, what is missing may only have been left out.
        if !world.has_errors() {
            if world.record(self.record).get("InstructionSet").is_some_and(Value::is_unset) {
                lacks("`InstructionSet`");
            }
            if !self.registers.classes().any(|(_, class)| class.is_allocatable) {
                lacks("allocatable `RegisterClass`");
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
        let mut types = self.legal_types().iter().flat_map(ByMode::iter);
        if types.any(|(_, &id)| self.value_types[id].is_integer) || world.has_errors() {
            return None;
        }
        let (_, class) = self.registers.classes().find(|(_, class)| !class.types.is_empty())?;
        let message = "no register class holds an integer type, so the target has no legal one \
                       and patterns cannot be typed";
        let site = Site::field(class.record, "RegTypes");
        Some(Finding::new(&codes::NO_LEGAL_INTEGER, site, message))
    }
}
