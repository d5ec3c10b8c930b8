//! The subtarget that `llc` would make, and which patterns it turns on.

mod settings;

use std::sync::Mutex;

use evaluate::{RecordId, World};
use machine::backends::calling_conventions::{self, Assignment};
use machine::{ModeId, Target, UnknownName, ValueTypeId};
use rustc_hash::FxHashMap;

use crate::context::Selector;
use crate::cpp::{Answer, Interpreter, Lowering, Refusal, Undecided, processor};
use crate::dag::Type;
use patterns::{ModeCondition, Pattern};
pub use settings::{Settings, SettingsError};

/// One thing that a pattern asks of the subtarget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Requirement {
    Predicate(RecordId),
    /// That a `HwMode` holds, or that it does not.
    Mode(RecordId, bool),
}

impl Requirement {
    pub(crate) fn record(self) -> RecordId {
        let (Requirement::Predicate(record) | Requirement::Mode(record, _)) = self;
        record
    }
}

/// How far the search for features that meet a requirement goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Effort {
    /// Only the features that a predicate itself mentions.
    Mentioned,
    /// Also those of its getters.
    All,
    /// Also those that make another architecture.
    AnyArchitecture,
}

/// A target with its triple, processor and features, as `llc` makes it.
pub struct Subtarget {
    settings: Settings,
    /// Why the triple could not be applied, so that only the other settings hold.
    pub(crate) unapplied: Option<Undecided>,
    interpreter: Interpreter,
    mode: ModeId,
    /// The change of features that meets a requirement.
    pub(crate) remedies: Mutex<FxHashMap<(Requirement, Effort), Option<String>>>,
}

impl Subtarget {
    /// What it was made from.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn interpreter(&self) -> &Interpreter {
        &self.interpreter
    }

    /// Whether a `SubtargetFeature` is on.
    pub fn has_feature(&self, feature: RecordId) -> bool {
        self.interpreter.features().binary_search(&feature).is_ok()
    }

    /// `None` if the triple is not known.
    pub fn is_little_endian(&self) -> Option<bool> {
        self.interpreter.is_little_endian()
    }

    /// What `iPTR` is, if the triple is known.
    pub(crate) fn pointer_type(&self) -> Option<Type> {
        self.interpreter.pointer_bits(0).map(Type::integer)
    }

    /// The hardware mode in which a sample's types are read.
    pub fn mode(&self) -> ModeId {
        self.mode
    }

    pub(crate) fn assumption(&self, name: &str) -> Option<bool> {
        self.settings
            .assumptions
            .iter()
            .rfind(|(assumed, _)| assumed == name)
            .map(|&(_, value)| value)
    }
}

impl Settings {
    /// The processor and features that `target` lacks.
    pub fn unknown_names(
        &self,
        world: &World,
        target: &Target,
    ) -> impl Iterator<Item = UnknownName> {
        let all = target.subtargets();
        let is_known = processor(world, all, &self.cpu).is_some();
        let cpu = all.enabled(if is_known { "" } else { &self.cpu }, "").err();
        let features = self.features.split(',');
        cpu.into_iter().chain(features.filter_map(move |feature| all.enabled("", feature).err()))
    }
}

impl Selector<'_> {
    pub(crate) fn build_subtarget(self, settings: &Settings) -> Result<Subtarget, SettingsError> {
        if !settings.names_triple()
            && let Some(unknown) = self.unknown_names(settings).next()
        {
            return Err(SettingsError::UnknownName(unknown));
        }
        let library = self.cache.library.clone();
        let mut interpreter = Interpreter::new(library, "", &[], &settings.assumptions);
        let outcome =
            interpreter.invoke(self.world, self.target.subtargets(), settings.invocation());
        let unapplied = outcome.map_err(|refusal| match refusal {
            Refusal::Foreign => SettingsError::ForeignTriple {
                given: settings.options.get("march").unwrap_or(&settings.triple).clone(),
                known: self.triples(),
            },
            Refusal::Fatal { message, place } => SettingsError::Refused { message, place },
        })?;
        let holds = |record| matches!(interpreter.mode(self.world.record(record)), Answer::Yes(_));
        // The default mode always holds, and so comes last.
        let mut modes = self.target.modes().iter().filter(|(id, _)| *id != ModeId::DEFAULT);
        let mode = modes.find(|(_, mode)| mode.record.is_some_and(holds));
        Ok(Subtarget {
            settings: settings.clone(),
            unapplied,
            mode: mode.map_or(ModeId::DEFAULT, |(id, _)| id),
            interpreter,
            remedies: Mutex::default(),
        })
    }

    /// The plainest triple of each of the target's architectures. It takes the target's C++ and LLVM's.
    pub fn triples(self) -> Vec<String> {
        Interpreter::new(self.cache.library.clone(), "", &[], &[]).triples(self.world)
    }

    /// Whether the target's C++ has a `cl::opt` of this name for a number or a switch. Only a name
    /// that starts with the target's counts, so that no C++ can vouch for one of LLVM's.
    pub fn has_plain_option(self, name: &str) -> bool {
        let declared = || {
            let types = "bool|int|unsigned|u?int[0-9]+_t";
            let pattern =
                format!(r#"cl::opt<({types})>\s*\w+\s*[({{]\s*"{}""#, regex::escape(name));
            let (pattern, files) =
                (regex::Regex::new(&pattern).ok()?, self.cache.library.index()?.files());
            Some(files.iter().any(|file| pattern.is_match(file.text())))
        };
        name.starts_with(&format!("{}-", self.target.name().to_lowercase()))
            && declared() == Some(true)
    }

    /// The processor and features that the target lacks. `llc` warns of them, and goes on.
    pub fn unknown_names(self, settings: &Settings) -> impl Iterator<Item = UnknownName> {
        settings.unknown_names(self.world, self.target)
    }

    /// Whether the type has a register class. Without the target's C++, one that some class holds may have.
    pub(crate) fn is_type_legal(self, subtarget: &Subtarget, ty: Type) -> Option<bool> {
        match subtarget.interpreter().is_type_legal(self.world, ty) {
            Some(Answer::Yes(_)) => Some(true),
            Some(Answer::No(_)) => Some(false),
            _ => {
                let mut held = self.legal_types(subtarget.mode()).into_iter();
                (!held.any(|held| self.type_of(held) == ty)).then_some(false)
            }
        }
    }

    pub(crate) fn requirements(self, pattern: Pattern<'_>) -> Vec<Requirement> {
        let mode =
            |id: ModeId, holds| Some(Requirement::Mode(self.target.modes()[id].record?, holds));
        let mut requirements: Vec<_> = match pattern.mode() {
            ModeCondition::Any => Vec::new(),
            ModeCondition::In(id) => mode(id, true).into_iter().collect(),
            ModeCondition::Default { except } => {
                except.iter().filter_map(|&id| mode(id, false)).collect()
            }
        };
        requirements.extend(pattern.predicates().iter().copied().map(Requirement::Predicate));
        requirements
    }

    pub(crate) fn meets(self, subtarget: &Subtarget, requirement: Requirement) -> Answer {
        let record = self.world.record(requirement.record());
        match requirement {
            Requirement::Predicate(_) => subtarget.interpreter.predicate(record),
            Requirement::Mode(_, true) => subtarget.interpreter.mode(record),
            Requirement::Mode(_, false) => match subtarget.interpreter.mode(record) {
                Answer::Yes(place) => Answer::No(place),
                Answer::No(place) => Answer::Yes(place),
                Answer::Unknown(mut undecided) => {
                    undecided.likely = undecided.likely.map(|likely| !likely);
                    Answer::Unknown(undecided)
                }
            },
        }
    }

    /// Whether the C++ of a `Predicate` holds.
    pub fn holds(self, subtarget: &Subtarget, predicate: RecordId) -> Answer {
        self.meets(subtarget, Requirement::Predicate(predicate))
    }

    /// Where a calling convention puts arguments of these types.
    pub fn assign(
        self,
        subtarget: &Subtarget,
        convention: RecordId,
        types: &[ValueTypeId],
    ) -> Vec<Assignment> {
        let (interpreter, all) = (&subtarget.interpreter, self.target.value_types());
        let alignment = |id: ValueTypeId| {
            let ty = &all[id];
            let kind = if ty.is_vector {
                'v'
            } else if ty.is_float {
                'f'
            } else {
                'i'
            };
            interpreter.alignment(kind, ty.size).map(u64::from)
        };
        let decide = |code: &str, argument: calling_conventions::Argument| {
            let types = [argument.value_type, argument.location_type].map(|ty| self.type_of(ty));
            let test = |alignment| match interpreter.argument_test(
                self.world,
                code,
                argument.index,
                alignment,
                types,
            ) {
                Answer::Unknown(undecided) => Err(undecided.to_string()),
                known => Ok(known.truth() == Some(true)),
            };
            if let Some(known) = alignment(argument.value_type) {
                return test(known);
            }
            // Without the data layout it may be anything up to the size.
            let size = u64::from(all[argument.value_type].size.div_ceil(8)).next_power_of_two();
            let first = test(1)?;
            match (1..=size.ilog2()).all(|power| test(1 << power) == Ok(first)) {
                true => Ok(first),
                false => Err("the data layout decides its alignment".to_owned()),
            }
        };
        let oracle = calling_conventions::Oracle { decide: &decide, alignment: &alignment };
        let convention = self.world.record(convention);
        calling_conventions::assign(self.target, subtarget.mode, convention, types, oracle)
    }

    /// How the target treats an opcode on each legal type that its profile allows. Empty without the C++.
    pub fn actions(self, subtarget: &Subtarget, opcode: &str) -> Vec<(Type, Lowering)> {
        let types = self
            .legal_types(subtarget.mode)
            .into_iter()
            .filter(|&ty| self.allows(subtarget, opcode, ty));
        let lowering = |ty| {
            Some((
                self.type_of(ty),
                subtarget.interpreter.lowering(self.world, opcode, self.type_of(ty))?,
            ))
        };
        types
            .filter_map(lowering)
            .filter(|(_, it)| it.is_type_legal.truth() != Some(false))
            .collect()
    }

    /// The first of `requirements` that the subtarget surely fails.
    pub(crate) fn first_unmet(
        self,
        subtarget: &Subtarget,
        requirements: &[Requirement],
    ) -> Option<Requirement> {
        requirements
            .iter()
            .copied()
            .find(|&requirement| matches!(self.meets(subtarget, requirement), Answer::No(_)))
    }

    /// Whether the subtarget has the pattern, or may have it.
    pub fn is_enabled(self, subtarget: &Subtarget, pattern: Pattern<'_>) -> bool {
        self.first_unmet(subtarget, &self.requirements(pattern)).is_none()
    }
}
