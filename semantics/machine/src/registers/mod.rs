//! Registers, subregister indices and register classes.
//!
//! [`Registers`] holds what the records declare, which is all that patterns need. Three more
//! layers are inferred from it, each on first use: the [`Hierarchy`] of subregisters, the
//! [`Lattice`] of classes, and register [`Pressure`]. Diagnostics need only the first.
//!
//! Mirrors `llvm/utils/TableGen/Common/CodeGenRegisters.cpp`.

mod bit_set;
mod closure;
mod hierarchy;
mod indices;
mod infer_classes;
mod lattice;
mod pressure;
mod ranges;
mod read;
mod sets;
mod weights;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use hierarchy::Hierarchy;
pub use indices::{IndexOrigin, SubRegIndex};
pub use lattice::{ClassOrigin, Lattice, LatticeClass};
pub use pressure::{ClassPressure, Pressure, PressureSet};

use super::finding::Finding;
use super::ids::index_by;
use super::{ByMode, ModeId, RegisterClassId, RegisterId, SubRegIndexId, ValueTypeId};
use evaluate::RecordId;

/// A declared register, or a tuple.
#[derive(Clone, Debug)]
pub struct Register {
    /// Of its record, or as LLVM names the tuple.
    pub name: String,
    /// Its `def`, or that of the `RegisterTuples` that made it.
    pub record: RecordId,
    /// Whether a `RegisterTuples` made it.
    pub is_tuple: bool,
    /// `AsmName`.
    pub asm_name: String,
    /// `HWEncoding`.
    pub encoding: Option<i64>,
    /// The subregisters that it lists itself, in that order.
    pub subregisters: Vec<(SubRegIndexId, RegisterId)>,
    /// The registers in its `Aliases`.
    pub aliases: Vec<RegisterId>,
    /// `CostPerUse`.
    pub costs: Vec<i64>,
    /// Whether its subregisters hold all of its bits.
    pub is_covered: bool,
    /// `isArtificial`.
    pub is_artificial: bool,
}

/// The bits of a register that a subregister index selects. `None` stands for LLVM's -1: the
/// bits are not known, or not adjacent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BitRange {
    /// `None` if it is not known.
    pub offset: Option<u16>,
    /// Likewise.
    pub size: Option<u16>,
}

/// A subregister index as its record declares it.
#[derive(Clone, Debug)]
struct DeclaredIndex {
    name: String,
    record: RecordId,
    ranges: ByMode<BitRange>,
    composed_of: Option<[SubRegIndexId; 2]>,
    covered_by: Vec<SubRegIndexId>,
}

/// The sizes of a class's registers, in bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassSize {
    /// Of a register.
    pub register: u32,
    /// Of a slot on the stack.
    pub spill: u32,
    /// Of that slot.
    pub alignment: u32,
}

/// A register class as its record declares it.
#[derive(Clone, Debug)]
pub struct RegisterClass {
    /// Of its record.
    pub name: String,
    /// The `RegisterClass`.
    pub record: RecordId,
    /// `RegTypes`.
    pub types: Vec<ByMode<ValueTypeId>>,
    /// In allocation order.
    pub members: Vec<RegisterId>,
    /// Always has a value for the default mode.
    pub sizes: ByMode<ClassSize>,
    /// `isAllocatable`.
    pub is_allocatable: bool,
    /// `AllocationPriority`.
    pub allocation_priority: i64,
    /// `BaseClassOrder`, if it is set.
    pub base_class_order: Option<i64>,
    /// `Weight`, which overrides the pressure that one member causes.
    pub weight: Option<i64>,
    /// `GeneratePressureSet`.
    pub generates_pressure_set: bool,
}

impl RegisterClass {
    /// Its sizes in a mode.
    pub fn size(&self, mode: ModeId) -> ClassSize {
        self.sizes.get(mode).copied().unwrap_or_default()
    }
}

/// The registers, subregister indices and classes of a target.
#[derive(Debug, Default)]
pub struct Registers {
    registers: Vec<Register>,
    indices: Vec<DeclaredIndex>,
    classes: Vec<RegisterClass>,
    /// For each register, the declared classes that hold it.
    classes_of: Vec<Vec<RegisterClassId>>,
    legal_types: Vec<ByMode<ValueTypeId>>,
    mode_count: usize,
    register_ids: FxHashMap<RecordId, RegisterId>,
    index_ids: FxHashMap<RecordId, SubRegIndexId>,
    class_ids: FxHashMap<RecordId, RegisterClassId>,
    /// What each `RegisterTuples` and `CalleeSavedRegs` stands for.
    sets: FxHashMap<RecordId, Vec<RegisterId>>,
    classes_by_mode: FxHashMap<RecordId, ByMode<RegisterClassId>>,
    findings: Vec<Finding>,
    hierarchy: OnceLock<Hierarchy>,
    lattice: OnceLock<Lattice>,
    pressure: OnceLock<Pressure>,
}

index_by!(Registers, registers: RegisterId => Register);
index_by!(Registers, classes: RegisterClassId => RegisterClass);

/// All that patterns need of the registers. Most edits of registers leave it as it is.
#[derive(Debug, PartialEq, Eq)]
pub struct RegisterTypes {
    /// The types that some register class holds, sorted.
    pub legal: Vec<ByMode<ValueTypeId>>,
    by_register: FxHashMap<RecordId, Arc<[ByMode<ValueTypeId>]>>,
}

impl RegisterTypes {
    /// The types of all classes that hold a `Register`, sorted.
    pub fn of(&self, register: RecordId) -> &[ByMode<ValueTypeId>] {
        self.by_register.get(&register).map_or(&[], |types| types)
    }
}

impl Registers {
    /// The legal types, and those of each register.
    pub fn types(&self) -> RegisterTypes {
        let mut by_classes = FxHashMap::<_, Arc<[_]>>::default();
        let entry = |(&record, &register): (&RecordId, &RegisterId)| {
            let types = by_classes.entry(self.classes_of(register));
            (record, types.or_insert_with(|| self.types_of(register).into()).clone())
        };
        let in_classes =
            self.register_ids.iter().filter(|(_, it)| !self.classes_of(**it).is_empty());
        let by_register = in_classes.map(entry).collect();
        RegisterTypes { legal: self.legal_types.clone(), by_register }
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.hierarchy().findings)
    }

    /// Inferred when first asked for.
    pub fn hierarchy(&self) -> &Hierarchy {
        self.hierarchy.get_or_init(|| Hierarchy::infer(self))
    }

    /// Inferred when first asked for.
    pub fn lattice(&self) -> &Lattice {
        self.lattice.get_or_init(|| Lattice::infer(self, self.hierarchy()))
    }

    /// Inferred when first asked for.
    pub fn pressure(&self) -> &Pressure {
        self.pressure.get_or_init(|| Pressure::infer(self, self.hierarchy(), self.lattice()))
    }

    pub(crate) fn legal_types(&self) -> &[ByMode<ValueTypeId>] {
        &self.legal_types
    }

    /// All registers, tuples included.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (RegisterId, &Register)> + Clone {
        self.registers.iter().enumerate().map(|(index, item)| (RegisterId::from_index(index), item))
    }

    /// The declared classes, by name.
    pub fn classes(
        &self,
    ) -> impl ExactSizeIterator<Item = (RegisterClassId, &RegisterClass)> + Clone {
        self.classes
            .iter()
            .enumerate()
            .map(|(index, item)| (RegisterClassId::from_index(index), item))
    }

    /// `None` if the record is no register.
    pub fn register_of(&self, record: RecordId) -> Option<RegisterId> {
        self.register_ids.get(&record).copied()
    }

    /// `None` if the record is no subregister index.
    pub fn index_of(&self, record: RecordId) -> Option<SubRegIndexId> {
        self.index_ids.get(&record).copied()
    }

    /// `None` if the record is no register class.
    pub fn class_of(&self, record: RecordId) -> Option<RegisterClassId> {
        self.class_ids.get(&record).copied()
    }

    /// What a `RegClassByHwMode` stands for.
    pub fn class_by_mode(&self, record: RecordId) -> Option<&ByMode<RegisterClassId>> {
        self.classes_by_mode.get(&record)
    }

    /// The registers of a `RegisterTuples` or `CalleeSavedRegs`.
    pub fn set_of(&self, record: RecordId) -> Option<&[RegisterId]> {
        self.sets.get(&record).map(Vec::as_slice)
    }

    /// The declared classes that hold `register`.
    pub fn classes_of(&self, register: RegisterId) -> &[RegisterClassId] {
        &self.classes_of[register.index()]
    }

    /// The types of all classes that hold `register`, sorted.
    pub fn types_of(&self, register: RegisterId) -> Vec<ByMode<ValueTypeId>> {
        distinct_types(self.classes_of(register).iter().map(|&class| &self[class]))
    }
}

fn distinct_types<'a>(
    classes: impl Iterator<Item = &'a RegisterClass>,
) -> Vec<ByMode<ValueTypeId>> {
    let mut types: Vec<_> = classes.flat_map(|class| &class.types).cloned().collect();
    types.sort_unstable();
    types.dedup();
    types
}
