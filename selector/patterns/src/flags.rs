//! Infers `mayLoad`, `mayStore` and `hasSideEffects` of instructions from their patterns, and checks
//! that every result does what its source does.

use std::sync::Arc;

use evaluate::{RecordId, World};
use machine::{Instruction, Target};
use names::locate::Site;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::compiled::{Compiled, Form, StoredNode};
use super::problem::{Problem, listed, quoted};
use super::symbols::Symbols;
use super::{NodeKind, Properties, Property, codes};

/// The flags of an instruction that leaves some of them to its patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InferredFlags {
    /// `mayLoad`.
    pub may_load: bool,
    /// `mayStore`.
    pub may_store: bool,
    /// `hasSideEffects`.
    pub has_side_effects: bool,
    /// The first record whose result is this instruction alone.
    pub from: RecordId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Load,
    Store,
    Other,
}

impl Effect {
    const ALL: [Self; 3] = [Self::Load, Self::Store, Self::Other];

    fn field(self) -> &'static str {
        ["mayLoad", "mayStore", "hasSideEffects"][self as usize]
    }

    fn verb(self) -> &'static str {
        ["may load", "may store", "has side effects"][self as usize]
    }

    fn is_in(self, source: Properties) -> bool {
        source.has([Property::MayLoad, Property::MayStore, Property::SideEffect][self as usize])
    }

    fn declared(self, instruction: &Instruction) -> Option<bool> {
        [instruction.may_load, instruction.may_store, instruction.has_side_effects][self as usize]
    }
}

#[derive(Default)]
pub(crate) struct Flags {
    pub(crate) inferred: FxHashMap<RecordId, InferredFlags>,
    pub(crate) problems: Vec<Problem>,
}

struct Inference<'a> {
    world: &'a World,
    /// Whether an instruction that nothing is known about counts as having side effects.
    guesses: bool,
    flags: Flags,
}

fn instructions_in<'t>(
    symbols: &'t Symbols,
    result: &[StoredNode],
) -> SmallVec<[&'t Instruction; 4]> {
    let instruction = |node: &StoredNode| match node.kind {
        NodeKind::Instruction(record) => symbols.instruction(record),
        _ => None,
    };
    result.iter().filter_map(instruction).collect()
}

/// Whether a pattern has nothing to infer and nothing to report, whatever the other patterns are.
pub(crate) fn are_settled(symbols: &Symbols, result: &[StoredNode], forms: &[Form]) -> bool {
    let instructions = instructions_in(symbols, result);
    Effect::ALL.into_iter().all(|effect| {
        let mut declared = instructions.iter().map(|instruction| effect.declared(instruction));
        let is_set = declared.clone().any(|flag| flag == Some(true));
        let agrees =
            |form: &Form| effect.is_in(form.effects) == is_set || is_set && effect != Effect::Store;
        declared.all(|flag| flag.is_some()) && forms.iter().all(agrees)
    })
}

impl Flags {
    pub(crate) fn new(world: &World, target: &Target, units: &[Arc<Compiled>]) -> Self {
        let instruction_set = world.record(target.record()).def("InstructionSet");
        let guesses =
            instruction_set.and_then(|set| set.bit("guessInstructionProperties")).unwrap_or(true);
        let mut inference = Inference { world, guesses, flags: Self::default() };
        // A pattern with a mistake might have settled the flags of what it mentions.
        let doubtful: FxHashSet<_> =
            units.iter().filter(|unit| unit.has_failed).flat_map(|unit| &unit.mentions).collect();

        let mut effectful = Vec::new();
        for unit in units.iter().filter(|unit| !unit.has_settled_flags) {
            let instructions = instructions_in(&unit.symbols, unit.result());
            if instructions.is_empty()
                || instructions.iter().any(|instruction| doubtful.contains(&instruction.record))
            {
                continue;
            }
            for form in unit.forms.iter().filter(|form| !form.is_variant && form.viable_modes != 0)
            {
                let is_sound = match instructions[..] {
                    [only] => inference.infer(unit, form.effects, only),
                    _ => true,
                };
                if is_sound && Effect::ALL.iter().any(|effect| effect.is_in(form.effects)) {
                    effectful.push((unit, form.effects, instructions.clone()));
                }
            }
        }
        for (unit, effects, instructions) in effectful {
            inference.verify(unit, effects, &instructions);
        }
        if !guesses {
            let instructions = target.instructions().iter();
            instructions
                .filter(|each| !each.is_broken && !doubtful.contains(&each.record))
                .for_each(|each| inference.require_flags(each));
        }
        inference.flags
    }
}

impl Inference<'_> {
    fn name(&self, record: RecordId) -> String {
        quoted(self.world.record(record))
    }

    /// Whether the flags that `instruction` declares agree with a source that selects it alone.
    fn infer(&mut self, unit: &Compiled, source: Properties, instruction: &Instruction) -> bool {
        if self.flags.inferred.contains_key(&instruction.record) {
            return true;
        }
        if Effect::ALL.iter().any(|effect| effect.declared(instruction).is_none()) {
            let [may_load, may_store, has_side_effects] = Effect::ALL
                .map(|effect| effect.declared(instruction) == Some(true) || effect.is_in(source));
            let flags =
                InferredFlags { may_load, may_store, has_side_effects, from: unit.unit.record };
            self.flags.inferred.insert(instruction.record, flags);
        }
        let mut is_sound = true;
        for effect in Effect::ALL {
            let claim = match (effect.declared(instruction), effect.is_in(source)) {
                (Some(false), true) => {
                    format!("this pattern {}, but `{}` is 0", effect.verb(), effect.field())
                }
                // An instruction may do more than its pattern says, but not store.
                (Some(true), false) if effect == Effect::Store => {
                    "this pattern does not store, but `mayStore` is 1".to_owned()
                }
                _ => continue,
            };
            let message = format!("{claim} for {}", self.name(instruction.record));
            let problem = Problem::new(&codes::FLAG_MISMATCH, unit.unit.first_site(), message);
            self.flags.problems.push(
                problem
                    .note(Site::field(instruction.record, effect.field()), "the flag is set here"),
            );
            is_sound = false;
        }
        is_sound
    }

    fn has(&self, instruction: &Instruction, effect: Effect) -> bool {
        match self.flags.inferred.get(&instruction.record) {
            Some(flags) => {
                [flags.may_load, flags.may_store, flags.has_side_effects][effect as usize]
            }
            None => effect.declared(instruction).unwrap_or(self.guesses && effect == Effect::Other),
        }
    }

    fn verify(&mut self, unit: &Compiled, source: Properties, instructions: &[&Instruction]) {
        // An intrinsic that may do anything need not say that it stores, nor a store that it loads.
        let is_excused = |effect| match effect {
            Effect::Load => Effect::Store.is_in(source),
            Effect::Store => Effect::Other.is_in(source),
            Effect::Other => false,
        };
        for effect in
            Effect::ALL.into_iter().filter(|&effect| effect.is_in(source) && !is_excused(effect))
        {
            if instructions.iter().any(|instruction| self.has(instruction, effect)) {
                continue;
            }
            let names: Vec<_> =
                instructions.iter().map(|instruction| self.name(instruction.record)).collect();
            let message = format!(
                "this pattern {}, but `{}` is not set for {}",
                effect.verb(),
                effect.field(),
                listed(&names, "or")
            );
            let mut problem = Problem::new(&codes::FLAG_MISMATCH, unit.unit.first_site(), message);
            for (instruction, name) in instructions.iter().zip(names) {
                problem = problem
                    .note(Site::record(instruction.record), format!("{name} is defined here"));
                if let Some(flags) = self
                    .flags
                    .inferred
                    .get(&instruction.record)
                    .filter(|flags| flags.from != instruction.record)
                {
                    problem = problem.note(
                        Site::record(flags.from),
                        format!("the flags of {name} are inferred from this pattern"),
                    );
                }
            }
            self.flags.problems.push(problem);
        }
    }

    fn require_flags(&mut self, instruction: &Instruction) {
        let unset = Effect::ALL.iter().filter(|effect| effect.declared(instruction).is_none());
        let unset: Vec<_> = unset.map(|effect| format!("`{}`", effect.field())).collect();
        if unset.is_empty() || self.flags.inferred.contains_key(&instruction.record) {
            return;
        }
        let message = format!(
            "no pattern selects {} alone and `guessInstructionProperties` is off, so it must set {}",
            self.name(instruction.record),
            listed(&unset, "and"),
        );
        self.flags.problems.push(Problem::new(
            &codes::FLAG_MISMATCH,
            Site::record(instruction.record),
            message,
        ));
    }
}
