//! A processor with its features, and which patterns it turns on.

use std::fmt;
use std::sync::{Arc, Mutex};

use evaluate::RecordId;
use machine::{FeatureSet, ModeId, UnknownName};
use rustc_hash::FxHashMap;

use crate::context::Selector;
use crate::cpp::{Answer, Interpreter};
use patterns::{ModeCondition, Pattern};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    /// Empty for none.
    pub cpu: String,
    /// As in `-mattr`: `+a,-b`.
    pub features: String,
    /// The answers of C++ that is not to be run.
    pub assumptions: Vec<(String, bool)>,
}

impl Settings {
    /// The `@subtarget` and `@assume` lines that put these settings in force.
    pub fn directives(&self) -> Vec<String> {
        let assumptions =
            self.assumptions.iter().map(|(name, value)| format!("@assume {name}={value}"));
        [format!("@subtarget {self}").trim_end().to_owned()]
            .into_iter()
            .chain(assumptions)
            .collect()
    }

    /// With more features, which win over those before them.
    #[must_use]
    pub fn with_features(&self, more: &str) -> Settings {
        let separator = if self.features.is_empty() || more.is_empty() { "" } else { "," };
        Settings { features: format!("{}{separator}{more}", self.features), ..self.clone() }
    }
}

/// The options as a `@subtarget` line has them.
impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = [("-mcpu=", &self.cpu), ("-mattr=", &self.features)];
        let given = options.iter().filter(|(_, value)| !value.is_empty());
        formatter.write_str(
            &given.map(|(option, value)| format!("{option}{value}")).collect::<Vec<_>>().join(" "),
        )
    }
}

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

pub struct Subtarget {
    settings: Settings,
    pub(crate) features: FeatureSet,
    interpreter: Interpreter,
    mode: ModeId,
    /// The change of features that meets a requirement, by whether all features were tried.
    pub(crate) remedies: Mutex<FxHashMap<(Requirement, bool), Option<String>>>,
}

impl Subtarget {
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn interpreter(&self) -> &Interpreter {
        &self.interpreter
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
    pub(crate) fn build_subtarget(
        self,
        settings: &Settings,
    ) -> Result<Arc<Subtarget>, UnknownName> {
        let all = self.target.subtargets();
        let features = all.enabled(&settings.cpu, &settings.features)?;
        let records: Vec<RecordId> = features.iter().map(|feature| all[feature].record).collect();
        let interpreter = Interpreter::new(
            self.cache.library.clone(),
            &settings.cpu,
            &records,
            &settings.assumptions,
        );
        let holds = |record| matches!(interpreter.mode(self.world.record(record)), Answer::Yes(_));
        let mode = self.target.modes().iter().find(|(_, mode)| mode.record.is_some_and(holds));
        let mode = mode.map_or(ModeId::DEFAULT, |(id, _)| id);
        Ok(Arc::new(Subtarget {
            settings: settings.clone(),
            features,
            interpreter,
            mode,
            remedies: Mutex::default(),
        }))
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
