//! Instructions: their operands, implicit registers and flags.
//!
//! Mirrors `llvm/utils/TableGen/Common/CodeGenInstruction.cpp`.

mod constraints;
pub(crate) mod descriptors;
mod flags;
mod operands;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use flags::Flag;
pub use operands::{Constraint, Operand, OperandKind, OperandPart, Operands};

use super::backends::fields;
use super::finding::Finding;
use evaluate::{Name, Record, RecordId, Value, ValueId, World};

/// What an `Instruction` record says.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// That record.
    pub record: RecordId,
    /// Shared by the instructions with the same operand lists and constraints.
    pub operands: Arc<Operands>,
    /// The registers in `Defs`.
    pub implicit_defs: Arc<[RecordId]>,
    /// The registers in `Uses`.
    pub implicit_uses: Arc<[RecordId]>,
    /// `None` if it is left for the instruction's pattern to decide, as are the next two.
    pub may_load: Option<bool>,
    /// Like `may_load`.
    pub may_store: Option<bool>,
    /// Like `may_load`.
    pub has_side_effects: Option<bool>,
    /// Whether an error that is already reported leaves its operands in doubt.
    pub is_broken: bool,
    flags: u64,
}

impl Instruction {
    /// Whether a flag is set.
    pub fn has(&self, flag: Flag) -> bool {
        self.flags & flag.mask() != 0
    }

    /// Those that are set.
    pub fn flags(&self) -> impl Iterator<Item = Flag> {
        Flag::ALL.iter().copied().filter(|&flag| self.has(flag))
    }
}

/// All instructions, LLVM's own included, in the order of their definition.
#[derive(Debug)]
pub struct Instructions {
    instructions: IndexMap<RecordId, Instruction, FxBuildHasher>,
    findings: Vec<Finding>,
}

impl Instructions {
    /// Reads every `Instruction`.
    pub fn read(world: &World) -> Self {
        let mut reader = InstructionReader::new(world);
        let records = world.derived_in_order("Instruction");
        let instructions = records.map(|record| (record.id(), reader.read(record))).collect();
        Self { instructions, findings: reader.findings }
    }

    pub(crate) fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// `None` if the record is no instruction.
    pub fn get(&self, record: RecordId) -> Option<&Instruction> {
        self.instructions.get(&record)
    }

    /// All of them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Instruction> + Clone {
        self.instructions.values()
    }
}

/// Whether the target is written for LLVM 16 or older, which is more lenient in a few ways.
pub(crate) fn is_before_llvm_17(world: &World) -> bool {
    let class = world.class("InstrInfo");
    class.is_some_and(|class| class.field("decodePositionallyEncodedOperands").is_some())
}

/// The fields that decide an instruction's [`Operands`].
const OPERAND_FIELDS: [&str; 4] =
    ["OutOperandList", "InOperandList", "Constraints", "DisableEncoding"];

/// Reads instructions one at a time.
///
/// Values are hash-consed, and most instructions share theirs with others, so each distinct value
/// is read once.
pub struct InstructionReader {
    is_lenient: bool,
    operand_fields: [Option<Name>; 4],
    other_fields: [Option<Name>; 6],
    flag_fields: Vec<(Flag, Name)>,
    /// Only operands without mistakes: a mistake is reported for each instruction.
    operands: FxHashMap<[Option<ValueId>; 4], Arc<Operands>>,
    register_lists: FxHashMap<Option<ValueId>, Arc<[RecordId]>>,
    findings: Vec<Finding>,
}

impl InstructionReader {
    /// For the records of `world`.
    pub fn new(world: &World) -> Self {
        let other_fields =
            ["Defs", "Uses", "mayLoad", "mayStore", "hasSideEffects", "isUnpredicable"];
        Self {
            is_lenient: is_before_llvm_17(world),
            operand_fields: OPERAND_FIELDS.map(|field| world.name(field)),
            other_fields: other_fields.map(|field| world.name(field)),
            flag_fields: (Flag::ALL.iter())
                .filter_map(|&flag| Some((flag, world.name(flag.field())?)))
                .collect(),
            operands: FxHashMap::default(),
            register_lists: FxHashMap::default(),
            findings: Vec::new(),
        }
    }

    /// `record` is an `Instruction`.
    pub fn read(&mut self, record: Record) -> Instruction {
        let [defs, uses, may_load, may_store, has_side_effects, is_unpredicable] =
            self.other_fields.map(|field| record.get(field));
        let earlier_findings = self.findings.len();
        let (operands, is_whole) = self.operands(record);

        let mut flags = 0;
        for &(flag, field) in &self.flag_fields {
            match record.bit(field) {
                Some(is_set) => flags |= if is_set { flag.mask() } else { 0 },
                None => self.findings.extend(fields::unset(record, flag.field())),
            }
        }
        if is_unpredicable.and_then(Value::bit) == Some(true) {
            flags &= !Flag::IsPredicable.mask();
        } else if operands.all().iter().any(|operand| operand.is_predicate) {
            flags |= Flag::IsPredicable.mask();
        }

        if record.is_broken() {
            self.findings.truncate(earlier_findings);
        }
        Instruction {
            record: record.id(),
            operands,
            implicit_defs: self.register_list(defs),
            implicit_uses: self.register_list(uses),
            may_load: may_load.and_then(Value::bit),
            may_store: may_store.and_then(Value::bit),
            has_side_effects: has_side_effects.and_then(Value::bit),
            is_broken: !is_whole || record.is_broken(),
            flags,
        }
    }

    /// The operands, and whether all of them could be read.
    fn operands(&mut self, record: Record) -> (Arc<Operands>, bool) {
        let key = self.operand_fields.map(|field| record.get(field).map(Value::id));
        if let Some(operands) = self.operands.get(&key) {
            return (operands.clone(), true);
        }
        let earlier_findings = self.findings.len();
        let (mut operands, is_whole) = Operands::read(record, &mut self.findings);
        if is_whole {
            constraints::apply(record, &mut operands, self.is_lenient, &mut self.findings);
        }
        let operands = Arc::new(operands);
        if is_whole && self.findings.len() == earlier_findings {
            self.operands.insert(key, operands.clone());
        }
        (operands, is_whole)
    }

    fn register_list(&mut self, list: Option<Value>) -> Arc<[RecordId]> {
        let read = || {
            let elements = list.and_then(Value::list).into_iter().flat_map(|list| list.iter());
            elements.filter_map(Value::def).map(Record::id).collect()
        };
        self.register_lists.entry(list.map(Value::id)).or_insert_with(read).clone()
    }
}
