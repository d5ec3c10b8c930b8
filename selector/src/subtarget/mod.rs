//! The subtarget that `llc` would make, and which patterns it turns on.

mod settings;

use std::sync::Mutex;

use evaluate::RecordId;
use machine::{ModeId, UnknownName};
use rustc_hash::FxHashMap;

use crate::context::Selector;
use crate::cpp::{Answer, Interpreter, Refusal, Undecided, processor};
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
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn interpreter(&self) -> &Interpreter {
        &self.interpreter
    }

    pub(crate) fn has_feature(&self, feature: RecordId) -> bool {
        self.interpreter.features().binary_search(&feature).is_ok()
    }

    /// What `iPTR` is, if the triple is known.
    pub(crate) fn pointer_type(&self) -> Option<Type> {
        self.interpreter.pointer_bits(0).map(Type::integer)
    }

    /// The hardware mode in which a sample's types are read.
    pub(crate) fn mode(&self) -> ModeId {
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

    /// The processor and features that the target lacks. `llc` warns of them, and goes on.
    pub fn unknown_names(self, settings: &Settings) -> impl Iterator<Item = UnknownName> {
        let all = self.target.subtargets();
        let is_known = processor(self.world, all, &settings.cpu).is_some();
        let cpu = all.enabled(if is_known { "" } else { &settings.cpu }, "").err();
        let features = settings.features.split(',');
        cpu.into_iter().chain(features.filter_map(move |feature| all.enabled("", feature).err()))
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
