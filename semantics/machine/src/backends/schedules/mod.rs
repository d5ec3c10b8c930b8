//! Scheduling models, as `CodeGenSchedule.cpp` and `SubtargetEmitter.cpp` understand them.
//!
//! Instructions that no model tells apart form a class. For each model, a class leads to one list
//! of reads and writes, or to several with their predicates, and each of those to its resources.

mod classes;
pub(super) mod codes;
mod completeness;
mod instruction_sets;
mod itineraries;
pub(super) mod predicates;
mod read;
mod regex;
mod resolve;
mod resources;
mod timing;
mod variants;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use instruction_sets::{regex_matches, regexes_matching};
pub use itineraries::{Itinerary, Stage};
pub use predicates::predicate_text;
pub use timing::{Advance, Outcome, ResourceUse, Schedule, Timing};

use super::{Backend, Build};
use crate::{Finding, Processor, Subtargets, Target};
use evaluate::{RecordId, World};
use names::locate::Site;

/// The backends that read the models.
const READERS: &[Backend] = &[Backend::Subtarget, Backend::InstrInfo, Backend::DfaPacketizer];
/// The backend that turns them into tables.
const TABLE_WRITER: &[Backend] = &[Backend::Subtarget];

type Map<K, V> = IndexMap<K, V, FxBuildHasher>;
type Set<T> = IndexSet<T, FxBuildHasher>;

/// An index into [`Schedules::models`].
type ModelId = usize;
/// An index into [`Schedules::accesses`].
type AccessId = usize;
/// An index into [`Schedules::lists`].
type ListId = usize;

/// `NoSchedModel`.
const NO_MODEL: ModelId = 0;

/// How much of the models is read. Each stage builds on the one before, and reads other records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    /// The processors, and what the instructions say themselves.
    Instructions,
    /// The `InstRW`s.
    Rules,
    /// What each read and write means in each model.
    Whole,
}

impl Depth {
    /// The stage before this one.
    pub fn previous(self) -> Option<Self> {
        match self {
            Self::Instructions => None,
            Self::Rules => Some(Self::Instructions),
            Self::Whole => Some(Self::Rules),
        }
    }
}

/// All scheduling models of a target.
#[derive(Clone, Debug, Default)]
pub struct Schedules {
    /// By the `SchedMachineModel`, or by the itineraries that a processor has instead.
    models: Map<RecordId, Model>,
    model_of: FxHashMap<RecordId, ModelId>,
    /// Whether a processor lacks its model, so that any model may be in use.
    has_unknown_model: bool,
    /// Those that were reported.
    unused_models: FxHashSet<RecordId>,
    /// The reads and writes that are in use.
    accesses: Map<RecordId, Access>,
    /// Each distinct list of reads and writes, with the first field that has it.
    lists: Map<List, Site>,
    classes: Vec<Class>,
    class_of: Map<RecordId, usize>,
    /// Only for the lists in which a predicate decides something.
    cases: FxHashMap<(ModelId, ListId), Vec<Case>>,
    findings: Vec<Finding>,
    /// How many of them are from before the last stage.
    earlier_findings: usize,
    is_whole: bool,
}

#[derive(Clone, Debug)]
struct Model {
    record: RecordId,
    /// Only if they have entries.
    itineraries: Option<RecordId>,
    /// The `WriteRes` of each write, and the `ReadAdvance` of each read.
    definitions: FxHashMap<RecordId, RecordId>,
    /// Whether it has a `WriteRes`, `SchedWriteRes` or `ItinRW`. Without, LLVM makes no tables.
    has_tables: bool,
    resources: Set<RecordId>,
    /// The `ItinRW` of each itinerary class.
    by_itinerary: Map<RecordId, Rule>,
    /// Whether a mistake that is already reported may hide a definition or rule of this model.
    has_gaps: bool,
}

/// What the `SchedModel` field of a record says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Owner {
    Unset,
    Model(ModelId),
    /// A model that no processor uses.
    Unused,
    /// The record has no such field.
    Absent,
}

/// A `SchedRead` or `SchedWrite`.
#[derive(Clone, Debug)]
struct Access {
    form: Form,
    owner: Owner,
    aliases: Vec<Alias>,
}

#[derive(Clone, Debug)]
enum Form {
    /// A name that each model gives a meaning.
    Plain,
    /// A `SchedWriteRes` or `SchedReadAdvance`, which is its own definition.
    Defined,
    Sequence {
        writes: Vec<AccessId>,
        repeat: i64,
    },
    Variant {
        arms: Vec<Arm>,
        is_variadic: bool,
    },
}

/// A `SchedVar`.
#[derive(Clone, Debug)]
struct Arm {
    record: RecordId,
    predicate: RecordId,
    selected: Vec<AccessId>,
}

#[derive(Clone, Copy, Debug)]
struct Alias {
    record: RecordId,
    owner: Owner,
    to: AccessId,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct List {
    writes: Vec<AccessId>,
    reads: Vec<AccessId>,
}

/// An `InstRW` or `ItinRW`.
#[derive(Clone, Copy, Debug)]
struct Rule {
    record: RecordId,
    model: ModelId,
    list: ListId,
}

#[derive(Clone, Debug)]
struct Class {
    /// `None` for `NoItinerary`.
    itinerary: Option<RecordId>,
    /// From `SchedRW`.
    own: ListId,
    rules: SmallVec<[Rule; 2]>,
    size: usize,
}

/// What a list of reads and writes becomes if some predicates hold.
#[derive(Clone, Debug, Default)]
struct Case {
    /// Each with the variant that asks for it.
    predicates: Vec<(AccessId, RecordId)>,
    /// The sequence for each operand.
    writes: Vec<Vec<AccessId>>,
    reads: Vec<Vec<AccessId>>,
}

impl Schedules {
    /// Reads all of the models. Their mistakes leave them smaller.
    pub fn new(world: &World) -> Self {
        let stages = [Depth::Instructions, Depth::Rules, Depth::Whole];
        stages.into_iter().fold(Self::default(), |before, depth| before.deepened(world, depth))
    }

    /// Reads one more stage, after all that come before it.
    #[must_use]
    pub fn deepened(self, world: &World, depth: Depth) -> Self {
        let (earlier_findings, is_whole) = (self.findings.len(), depth == Depth::Whole);
        let mut this = Self { earlier_findings, is_whole, ..self };
        if depth == Depth::Instructions {
            this.read_models(world);
        }
        if this.models.is_empty() {
            return this;
        }
        this.check_owners(world, depth);
        match depth {
            Depth::Instructions => this.read_classes(world),
            Depth::Rules => this.read_rules(world),
            Depth::Whole => {
                this.read_itinerary_rules(world);
                this.read_aliases(world);
                this.expand_variants(world);
                this.read_resources(world);
            }
        }
        this
    }

    /// Those of [`Self::findings`] that the last stage has added.
    pub fn added_findings(&self, world: &World) -> Vec<Finding> {
        self.findings(world).split_off(self.earlier_findings)
    }

    /// Every mistake in what was read, whatever the build runs.
    pub fn findings(&self, world: &World) -> Vec<Finding> {
        if !self.is_whole {
            return self.findings.clone();
        }
        let checks = [
            Self::check_resources,
            Self::check_definitions,
            Self::check_completeness,
            Self::check_itineraries,
            Self::check_predicates,
        ];
        self.findings
            .iter()
            .cloned()
            .chain(checks.into_iter().flat_map(|check| check(self, world)))
            .collect()
    }

    /// For each model that says anything, the first of its processors by name.
    pub fn representatives<'s>(&self, subtargets: &'s Subtargets) -> Vec<&'s Processor> {
        let mut seen = FxHashSet::default();
        let is_first = |processor: &&Processor| {
            self.model_of.get(&processor.record).is_some_and(|&id| {
                (self.models[id].has_tables || self.models[id].itineraries.is_some())
                    && seen.insert(id)
            })
        };
        subtargets.processors().iter().filter(is_first).collect()
    }

    fn list(&self, id: ListId) -> &List {
        self.lists.get_index(id).expect("lists are never removed").0
    }

    fn record_of(&self, id: AccessId) -> RecordId {
        *self.accesses.get_index(id).expect("reads and writes are never removed").0
    }

    fn model_name(&self, world: &World, model: ModelId) -> String {
        let (&key, _) = self.models.get_index(model).expect("models are never removed");
        describe(world, key)
    }
}

impl Class {
    fn rule_of(&self, model: ModelId) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.model == model)
    }
}

pub(super) fn check(world: &World, _: &Target, _: &Build) -> Vec<Finding> {
    Schedules::new(world).findings(world)
}

/// A record for a message: its name, or its class if it has none.
pub(super) fn describe(world: &World, record: RecordId) -> String {
    let record = world.record(record);
    match record.parents().next_back().filter(|_| record.is_anonymous()) {
        Some(class) => format!("an unnamed `{}`", class.name()),
        None => format!("`{}`", record.name()),
    }
}

/// "`A`", "`A` and `B`", "`A`, `B`, `C` and 4 more".
fn describe_all(world: &World, records: &[RecordId]) -> String {
    const SHOWN: usize = 3;
    let mut names: Vec<_> = records.iter().take(SHOWN).map(|&it| describe(world, it)).collect();
    if records.len() > SHOWN {
        names.push(format!("{} more", records.len() - SHOWN));
    }
    match names.split_last() {
        Some((last, most @ [_, ..])) => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}
