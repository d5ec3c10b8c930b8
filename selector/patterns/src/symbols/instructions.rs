//! An instruction as a result pattern sees it: the values that it yields and those that it takes.

use std::sync::PoisonError;

use evaluate::{Dag, Record, Value};
use machine::{ByMode, Flag, Instruction, Operand};
use smallvec::SmallVec;

use super::Reader;
use crate::parse::without_casts;
use crate::types::Types;

#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) instruction: Instruction,
    /// How many values its node has.
    pub(crate) result_count: usize,
    /// The types of the outputs that count as results.
    pub(crate) outputs: Box<[Types]>,
    /// The type of the first implicit def, if it makes one more result.
    pub(crate) implicit_result: Option<Types>,
    pub(crate) inputs: Box<[Input]>,
    pub(crate) is_variadic: bool,
    pub(crate) role: InstructionRole,
    pub(crate) cost: u32,
    pub(crate) code_size: i64,
}

#[derive(Debug)]
pub(crate) struct Input {
    /// Its index among all the instruction's operands.
    pub(crate) operand: u16,
    pub(crate) types: Types,
    /// The types of the parts of a compound operand; empty for any other.
    pub(crate) parts: Box<[Types]>,
    pub(crate) presence: Presence,
}

/// Whether a result pattern gives an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Required,
    /// It has a default, and so has every operand after it.
    Optional,
    /// It has a default, but a required operand follows.
    Defaulted,
}

/// The instructions whose operands LLVM treats specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InstructionRole {
    InsertSubregister,
    RegisterSequence,
    Other,
}

impl Reader<'_> {
    pub(super) fn signature(&mut self, record: Record) -> Option<Signature> {
        let reader = self.symbols.instructions.lock();
        let instruction = reader.unwrap_or_else(PoisonError::into_inner).read(record);
        let instruction = Some(&instruction).filter(|found| !found.is_broken)?;
        let operands = instruction.operands.all();
        let declared = instruction.operands.outputs();
        let set = self.outputs_set(record, instruction).unwrap_or(declared.len());

        let outputs = declared.iter().take(set);
        let outputs =
            outputs.map(|output| self.operand_types(output.record)).collect::<Option<_>>()?;
        let last_required = operands.iter().rposition(|operand| !operand.has_default);
        let mut inputs = Vec::with_capacity(operands.len().saturating_sub(set));
        for (index, operand) in operands.iter().enumerate().skip(set) {
            let parts = operand.parts.iter().filter(|_| operand.parts.len() > 1);
            inputs.push(Input {
                operand: u16::try_from(index).ok()?,
                types: self.operand_types(operand.record)?,
                parts: parts.map(|part| self.operand_types(part.record)).collect::<Option<_>>()?,
                presence: match (operand.has_default, Some(index) > last_required) {
                    (false, _) => Presence::Required,
                    (true, true) => Presence::Optional,
                    (true, false) => Presence::Defaulted,
                },
            });
        }

        // The first implicit def is a result if its register has only one type.
        let implicit = instruction.implicit_defs.first().and_then(|&register| {
            let [only] = self.symbols.register_types.of(register) else { return None };
            only.simple().copied()
        });
        let implicit = implicit.filter(|&id| self.symbols.value_types[id].name != "Other");
        let yielded = declared.iter().filter(|output| !self.is_filled_by_default(output)).count();
        Some(Signature {
            instruction: instruction.clone(),
            result_count: yielded + usize::from(implicit.is_some()),
            outputs,
            implicit_result: implicit.map(|id| self.types([&ByMode::uniform(id)])),
            inputs: inputs.into(),
            is_variadic: instruction.operands.is_variadic(),
            role: match record.given_name() {
                "INSERT_SUBREG" => InstructionRole::InsertSubregister,
                "REG_SEQUENCE" => InstructionRole::RegisterSequence,
                _ => InstructionRole::Other,
            },
            cost: if instruction.has(Flag::UsesCustomInserter) { 11 } else { 1 },
            code_size: record.int("CodeSize").unwrap_or(0),
        })
    }

    fn is_filled_by_default(&self, operand: &Operand) -> bool {
        is_filled_by_default(self.world.record(operand.record))
    }

    /// How many outputs the instruction's own pattern sets. LLVM takes the others for inputs, in
    /// every pattern that uses the instruction.
    ///
    /// `None` if there is no pattern, or one that is wrong about the outputs: that is its mistake,
    /// and not one of the patterns that use the instruction.
    fn outputs_set(&self, record: Record, instruction: &Instruction) -> Option<usize> {
        let trees = record.list("Pattern");
        if trees.is_empty() || trees.iter().any(|it| self.symbols.mentions_null_fragment(it)) {
            return None;
        }
        let is_set =
            |dag: &Dag| dag.operator().def().is_some_and(|operator| operator.given_name() == "set");
        let destinations = (trees.iter().filter_map(Value::dag).filter(is_set))
            .flat_map(|set| set.arguments().take(set.len().saturating_sub(1)))
            .map(without_casts)
            .filter(|argument| !argument.value.def().is_some_and(|leaf| leaf.is_a("Register")));
        let names: SmallVec<[_; 2]> =
            destinations.map(|argument| argument.name()).collect::<Option<_>>()?;
        let (set, rest) = instruction.operands.all().split_at_checked(names.len())?;
        let is_accounted_for = |output: &Operand| {
            self.is_filled_by_default(output)
                || trees.iter().any(|tree| uses_name(tree, &output.name))
        };
        let outputs_left = instruction.operands.outputs().len().saturating_sub(set.len());
        (set.iter().all(|operand| names.contains(&&*operand.name))
            && rest[..outputs_left].iter().all(is_accounted_for))
        .then_some(names.len())
    }
}

/// Whether an operand of this kind has default values, so that a pattern need not mention it.
pub(crate) fn is_filled_by_default(operand: Record) -> bool {
    operand.dag("DefaultOps").is_some_and(|defaults| !defaults.is_empty())
}

fn uses_name(tree: Value, name: &str) -> bool {
    crate::parse::arguments_in(tree).any(|argument| argument.name() == Some(name))
}
