//! Mistakes that every backend of `llvm-tblgen` accepts, and that show in the records alone.
//!
//! Real targets break most rules of thumb on purpose somewhere. So where a rule is only a habit,
//! a record is reported only if the rest of its own target keeps that habit.

mod codes;
mod encodings;
mod predicates;
mod records;
mod registers;
mod syntax;

use std::hash::Hash;

use evaluate::{Record, World};
use rustc_hash::FxHashMap;

use crate::backends::fields::is_standard;
use crate::backends::{Build, calling_conventions};
use crate::{Finding, Flag, Instruction, Operand, Target};
pub use codes::*;
pub use predicates::Needs;

/// The most instructions of a target that is only begun.
const YOUNG: usize = 40;

/// A group of lints that read the same records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lint {
    /// Whether encodings hold their operands.
    Encodings,
    /// Whether assembly strings name their operands, and differ.
    Syntax,
    /// Whether aliases and instructions keep their predicates.
    Predicates,
    /// Registers and their classes.
    Registers,
    /// Calling conventions, tables, nodes, intrinsics and combiners.
    Records,
}

impl Lint {
    /// Every group.
    pub const ALL: &[Self] =
        &[Self::Encodings, Self::Syntax, Self::Predicates, Self::Registers, Self::Records];

    /// The warnings of this group.
    pub fn run(self, world: &World, target: Option<&Target>, build: &Build) -> Vec<Finding> {
        match (self, target) {
            (Self::Records, _) => {
                [records::check(world), calling_conventions::overflows(world)].concat()
            }
            (_, None) => Vec::new(),
            (Self::Encodings, Some(target)) => encodings::check(world, target),
            (Self::Syntax, Some(target)) => syntax::check(world, target, build),
            (Self::Predicates, Some(target)) => predicates::check(world, target),
            (Self::Registers, Some(target)) => registers::check(world, target),
        }
    }
}

/// The instructions that the target's users write, and that its assembler encodes.
pub fn real_instructions<'a>(
    world: &'a World,
    target: &'a Target,
) -> impl Iterator<Item = (&'a Instruction, Record<'a>)> {
    let (is_standard, hidden) =
        (is_standard(world), [Flag::IsPseudo, Flag::IsCodeGenOnly, Flag::IsAsmParserOnly]);
    (target.instructions().iter())
        .filter(move |it| !it.is_broken && !hidden.iter().any(|&flag| it.has(flag)))
        .map(|it| (it, world.record(it.record)))
        .filter(move |&(_, record)| !is_standard(record))
}

/// Whether `operand` takes its value from another, or can have only one.
fn is_implied(
    operand: &Operand,
    instruction: &Instruction,
    world: &World,
    target: &Target,
) -> bool {
    let tie = Some(crate::Constraint::TiedTo(operand.flat_index));
    let record = world.record(operand.record);
    let class = record.def("RegClass").unwrap_or(record).id();
    let class = target.registers().class_of(class).map(|it| &target.registers()[it]);
    operand.has_default
        || operand.is_predicate
        || operand.parts.iter().any(|part| part.is_unencoded || part.alias.is_some())
        || operand
            .parts
            .iter()
            .any(|it| matches!(it.constraint, Some(crate::Constraint::TiedTo(_))))
        || instruction
            .operands
            .inputs()
            .iter()
            .flat_map(|it| &it.parts)
            .any(|it| it.constraint == tie)
        || class.is_some_and(|class| class.members.len() < 2)
}

/// Whether the target is only begun, and has no habits yet.
pub fn is_young(world: &World, target: &Target) -> bool {
    real_instructions(world, target).nth(YOUNG).is_none()
}

/// How many exceptions to a habit are still slips.
fn tolerated(world: &World, target: &Target) -> usize {
    if is_young(world, target) { usize::MAX } else { 2 }
}

fn has_text(record: Record, field: &str) -> bool {
    record.string(field).is_some_and(|text| !text.is_empty())
}

/// Counts who keeps a habit, by kind, and tells the few who do not.
pub struct Habit<K, T>(FxHashMap<K, (usize, Vec<T>)>);

impl<K, T> Default for Habit<K, T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq, T> Habit<K, T> {
    /// Notes one of `kind` that keeps the habit, or else the exception.
    pub fn note(&mut self, kind: K, exception: Option<T>) {
        let (kept, exceptions) = self.0.entry(kind).or_default();
        match exception {
            Some(exception) => exceptions.push(exception),
            None => *kept += 1,
        }
    }

    /// The exceptions of each kind that has at most `tolerated`, or one in `rarity`.
    pub fn exceptions(self, tolerated: usize, rarity: usize) -> impl Iterator<Item = T> {
        let is_habit = move |(kept, exceptions): &(usize, Vec<T>)| {
            exceptions.len() <= tolerated.max(kept / rarity)
        };
        self.0.into_values().filter(is_habit).flat_map(|(_, exceptions)| exceptions)
    }
}
