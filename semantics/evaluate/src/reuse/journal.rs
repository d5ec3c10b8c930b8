//! What each top-level statement read and did, so that a later run can skip it.
//!
//! Names are computed, so only evaluation shows which statement defines one. A run therefore goes
//! through the whole program in order, into fresh tables. A statement whose text, surroundings and
//! reads are the same as before has its effects applied again instead of being evaluated.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::engine::{Defset, Engine, Halt};
use crate::explain::lost::LostName;
use crate::explain::report::Report;
use crate::read::scope::{Let, Surroundings};
use crate::store::*;
use crate::world::{anonymous_number, has_number};

/// A question that a statement asked of what came before it, with the answer.
#[derive(Clone)]
pub(crate) enum Read {
    Def(Name, Option<RecordId>),
    /// The same for a name that holds a label.
    Numbered(ValueId, Option<RecordId>),
    /// No record is named by a text that such a name could spell.
    NoLookalikes,
    Variable(Name, Option<ValueId>),
    Class(Name, Option<Arc<ClassData>>),
    Multiclass(Name, Option<Arc<MulticlassData>>),
    TypeAlias(Name, Option<TypeId>),
    /// The contents of a record. To mention one needs only its handle.
    Record(RecordId, RecordData),
    InstanceExists(RecordId, bool),
    /// Whether a record already has this anonymous name.
    IsTaken(Label, bool),
    /// An anonymous name was turned into text.
    Number(Label, u32),
    /// One of the statement's own anonymous names was turned into text.
    FirstNumber(u32),
    Derived(Name, Arc<Vec<RecordId>>),
}

/// Stands for a [`Read`] less its answer, so that each is logged once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Def(Name),
    Numbered(ValueId),
    NoLookalikes,
    Variable(Name),
    Class(Name),
    Multiclass(Name),
    TypeAlias(Name),
    Record(RecordId),
    InstanceExists(RecordId),
    IsTaken(Label),
    Number(Label),
    FirstNumber,
    Derived(Name),
}

impl Read {
    pub(crate) fn question(&self) -> Question {
        match *self {
            Self::Def(name, _) => Question::Def(name),
            Self::Numbered(list, _) => Question::Numbered(list),
            Self::NoLookalikes => Question::NoLookalikes,
            Self::Variable(name, _) => Question::Variable(name),
            Self::Class(name, _) => Question::Class(name),
            Self::Multiclass(name, _) => Question::Multiclass(name),
            Self::TypeAlias(name, _) => Question::TypeAlias(name),
            Self::Record(id, _) => Question::Record(id),
            Self::InstanceExists(id, _) => Question::InstanceExists(id),
            Self::IsTaken(label, _) => Question::IsTaken(label),
            Self::Number(label, _) => Question::Number(label),
            Self::FirstNumber(_) => Question::FirstNumber,
            Self::Derived(class, _) => Question::Derived(class),
        }
    }
}

/// A change that outlives its statement.
#[derive(Clone)]
pub(crate) enum Effect {
    /// The label takes the next number.
    Label(Label),
    Def(RecordId, RecordData),
    Instance(RecordId, RecordData),
    Class(Arc<ClassData>),
    Multiclass(Arc<MulticlassData>),
    Variable(Box<(Name, ValueId, Span)>),
    TypeAlias(Box<(Name, TypeId, Span)>),
    /// A `defvar` directly inside a top-level `let` block.
    Local(Name, ValueId),
    /// One item in the head of a top-level `let`.
    Let(Arc<Let>),
    OpenDefset(Box<(TypeId, Span)>),
    Lost(Arc<LostName>),
}

/// What a replay needs of a record, kept apart so that it need not visit the record.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Summary {
    name: ValueId,
    fields: u16,
    /// Whether its name is a text with `anonymous_` in it.
    is_lookalike: bool,
}

impl Vacant for Summary {
    const VACANT: Self = Self { name: ValueId::ABSENT, fields: 0, is_lookalike: false };
}

/// The record of the statement that is being evaluated.
#[derive(Default)]
pub(crate) struct Log {
    /// Off in a single run, which nothing will reuse.
    pub(crate) is_recording: bool,
    asked: FxHashSet<Question>,
    reads: Vec<Read>,
    effects: Vec<Effect>,
    pub(crate) reports: Vec<Report>,
    /// Where the statement spells stuck operators, for errors in later passes. The name of a field
    /// stands for its value.
    pub(crate) written: Vec<(ValueId, Span)>,
    /// The statement's labels of earlier runs. Using them again keeps its records' handles.
    labels: Labels,
    labels_used: usize,
    /// The names with labels that it has defined, and whose numbers it has not read.
    pub(crate) numbered: Vec<ValueId>,
    /// It depends on something that no [`Read`] describes.
    pub(crate) is_volatile: bool,
    /// Bytes of the prototypes that it has made.
    pub(crate) prototype_memory: usize,
    pub(crate) unit: Option<UnitId>,
    pub(crate) first_number: u32,
    pub(crate) first_position: u32,
    /// Cached answers last while this does. It changes with each change to a class, and with each
    /// recorded statement, so that the journal sees that statement ask.
    pub(crate) epoch: u32,
}

impl Log {
    #[inline]
    pub(crate) fn read(&mut self, question: Question, read: impl FnOnce() -> Read) {
        if self.is_recording && self.asked.insert(question) {
            self.reads.push(read());
        }
    }

    /// The statement has decided the answer itself.
    pub(crate) fn settle(&mut self, question: Question) {
        if self.is_recording {
            self.asked.insert(question);
        }
    }
}

type Labels = SmallVec<[Label; 4]>;

/// What must hold for effects to be applied again.
pub(crate) struct Premises {
    pub(crate) surroundings: Surroundings,
    /// How many anonymous numbers the effects take.
    pub(crate) label_count: u32,
    pub(crate) reads: Box<[Read]>,
}

#[derive(Default)]
pub(crate) struct Entry {
    /// `None` if the entry cannot be reused.
    pub(crate) premises: Option<Premises>,
    pub(crate) effects: Box<[Effect]>,
    labels: Labels,
    pub(crate) reports: Vec<Report>,
}

impl Engine<'_> {
    /// Evaluates a statement with `evaluate`, and leaves in `entry` what it did.
    pub(crate) fn record_entry(
        &mut self,
        unit: UnitId,
        entry: &mut Entry,
        evaluate: impl FnOnce(&mut Self),
    ) {
        self.reset_budget();
        let surroundings = self.scopes.surroundings;
        self.log.labels = std::mem::take(&mut entry.labels);
        self.log.labels_used = 0;
        self.log.prototype_memory = 0;
        self.log.is_volatile = false;
        self.log.unit = Some(unit);
        self.log.first_number = self.tables.labels.len() as u32;
        self.log.first_position = self.tables.order.len() as u32;
        self.log.epoch += u32::from(self.log.is_recording);

        self.check_memory();
        evaluate(self);

        let log = &mut self.log;
        log.written.clear();
        log.numbered.clear();
        // Clearing costs as much as the capacity, and most statements are small.
        if log.asked.capacity() > 512 {
            log.asked = FxHashSet::default();
        }
        log.asked.clear();
        let labels = std::mem::take(&mut log.labels);
        if self.halt == Some(Halt::Cancelled) {
            entry.labels = labels;
            return;
        }
        let (label_count, reads) = (log.labels_used as u32, log.reads.drain(..).collect());
        let premises = Premises { surroundings, label_count, reads };
        *entry = Entry {
            premises: (!log.is_volatile && self.halt.is_none()).then_some(premises),
            effects: log.effects.drain(..).collect(),
            labels,
            reports: std::mem::take(&mut log.reports),
        };
    }

    /// Applies the effects of `entry` if evaluation would give the same. Returns whether it did.
    pub(crate) fn replay(&mut self, entry: &mut Entry) -> bool {
        let is_valid = entry.premises.as_mut().is_some_and(|premises| self.hold(premises));
        if is_valid {
            for effect in &entry.effects {
                self.apply_effect(effect);
            }
        }
        is_valid
    }

    pub(crate) fn hold(&mut self, premises: &mut Premises) -> bool {
        let first_number = self.tables.labels.len() as u32;
        premises.surroundings == self.scopes.surroundings
            && self
                .squatters
                .range(first_number..first_number + premises.label_count)
                .next()
                .is_none()
            && premises.reads.iter_mut().all(|read| self.still_holds(read))
    }

    fn still_holds(&mut self, read: &mut Read) -> bool {
        /// Takes over an equal copy, so that the next comparison is one of addresses.
        fn agrees<T: Eq>(old: &mut Option<Arc<T>>, new: Option<&Arc<T>>) -> bool {
            match (old, new) {
                (Some(old), Some(new)) if Arc::ptr_eq(old, new) => true,
                (Some(old), Some(new)) if old == new => {
                    *old = new.clone();
                    true
                }
                (old, new) => old.is_none() && new.is_none(),
            }
        }
        let tables = &self.tables;
        match read {
            Read::Def(name, old) => tables.defs.get(name.index()) == *old,
            Read::Numbered(list, old) => self.peek_numbered(*list) == *old,
            Read::NoLookalikes => !self.has_lookalikes,
            Read::Variable(name, old) => {
                tables.variables.get(name).map(|&(value, _)| value) == *old
            }
            Read::Class(name, old) => agrees(old, tables.classes.get(name)),
            Read::Multiclass(name, old) => agrees(old, tables.multiclasses.get(name)),
            Read::TypeAlias(name, old) => {
                tables.type_aliases.get(name).map(|&(type_id, _)| type_id) == *old
            }
            Read::Record(id, old) => self.store.record(*id).is_some_and(|new| new == old),
            Read::InstanceExists(id, old) => tables.exists(*id) == *old,
            Read::IsTaken(label, old) => self.is_name_taken(*label) == *old,
            Read::Number(label, old) => tables.number(*label) == *old,
            Read::FirstNumber(old) => tables.labels.len() as u32 == *old,
            Read::Derived(class, old) => self.scan_derived(*class) == &old[..],
        }
    }

    pub(crate) fn is_name_taken(&self, label: Label) -> bool {
        self.tables.holders.get(label.index()).is_some()
            || self.squatters.contains(&self.tables.number(label))
    }

    /// Takes the next anonymous number.
    pub(crate) fn new_label(&mut self) -> Label {
        let log = &mut self.log;
        if log.labels_used == log.labels.len() {
            log.labels.push(Label::new(self.index.label_count));
            self.index.label_count += 1;
        }
        let label = log.labels[log.labels_used];
        log.labels_used += 1;
        self.perform(Effect::Label(label));
        label
    }

    pub(crate) fn perform(&mut self, effect: Effect) {
        self.apply_effect(&effect);
        if self.log.is_recording {
            self.log.effects.push(effect);
        }
    }

    #[inline(always)]
    pub(crate) fn apply_effect(&mut self, effect: &Effect) {
        match effect {
            Effect::Label(label) => {
                self.tables.numbers.set(label.index(), self.tables.labels.len() as u32);
                self.tables.labels.push(*label);
            }
            Effect::Def(id, data) => {
                self.install_record(*id, data);
                for defset in &mut self.defsets {
                    defset.elements.push(ValueId::def(*id));
                }
            }
            Effect::Instance(id, data) => self.install_record(*id, data),
            _ => self.apply_rare_effect(effect),
        }
    }

    fn apply_rare_effect(&mut self, effect: &Effect) {
        let tables = &mut self.tables;
        match effect {
            Effect::Label(_) | Effect::Def(..) | Effect::Instance(..) => {}
            Effect::Class(class) => self.install_class(class.clone()),
            Effect::Multiclass(multiclass) => {
                tables.multiclasses.insert(multiclass.template.name, multiclass.clone());
            }
            Effect::Variable(variable) => {
                let (name, value, span) = **variable;
                tables.variables.insert(name, (value, span));
            }
            Effect::TypeAlias(alias) => {
                let (name, type_id, span) = **alias;
                tables.type_aliases.insert(name, (type_id, span));
            }
            Effect::Local(name, value) => {
                self.scopes.bind(*name, *value);
                self.scopes.surround(("defvar", name, value));
            }
            Effect::Let(item) => {
                self.scopes.lets.push(item.clone());
                self.scopes.surround(("let", item));
            }
            Effect::OpenDefset(defset) => {
                let (element_type, span) = **defset;
                self.defsets.push(Defset { element_type, span, elements: Vec::new() });
                self.scopes.surround(("defset", defset));
            }
            Effect::Lost(name) => self.lost.add(name.clone()),
        }
    }

    #[inline(always)]
    fn install_record(&mut self, id: RecordId, data: &RecordData) {
        let is_same = self.store.record(id).is_some_and(|old| old.is_same_allocation(data));
        let known = self.index.summaries.get(id.index()).filter(|_| is_same);
        let Summary { name, fields, is_lookalike } =
            known.unwrap_or_else(|| self.store_record(id, data));
        self.tables.positions.set(id.index(), self.tables.order.len() as u32);
        self.tables.order.push(id);
        self.field_memory += usize::from(fields) * size_of::<ValueId>();
        if let Some(label) = name.as_label() {
            return self.tables.holders.set(label.index(), id);
        }
        let text = name.as_string().unwrap_or_else(|| self.spell(name));
        self.tables.defs.set(text.index(), id);
        if is_lookalike {
            self.has_lookalikes = true;
            self.squatters.extend(anonymous_number(self.store.names.bytes(text)));
        }
    }

    fn store_record(&mut self, id: RecordId, data: &RecordData) -> Summary {
        self.store.records.set(id.index(), Some(data.clone()));
        let (name, fields) = (data.header().name, u16::try_from(data.values().len()));
        let is_lookalike =
            name.as_string().is_some_and(|it| has_number(self.store.names.bytes(it)));
        let summary = Summary { name, fields: fields.unwrap_or_default(), is_lookalike };
        if fields.is_err() {
            self.field_memory += size_of_val(data.values());
        }
        if self.log.is_recording {
            self.index.summaries.set(id.index(), fields.map_or(Summary::VACANT, |_| summary));
        }
        summary
    }

    /// Enters a class, which may complete one that was only declared.
    fn install_class(&mut self, class: Arc<ClassData>) {
        let name = class.template.name;
        self.log.epoch += 1;
        self.field_memory += class.body.size() + size_of_val(&class.ancestors[..]);
        let was_declared = self.tables.classes.insert(name, class.clone()).is_some();
        if was_declared && class.ancestors.len() > 1 {
            self.derived.clear();
            for heir in self.tables.classes.values_mut().filter(|heir| heir.derives_from(name)) {
                if !class.ancestors.iter().all(|&ancestor| heir.derives_from(ancestor)) {
                    let ancestors = merge_ancestors(&heir.ancestors, &class.ancestors);
                    Arc::make_mut(heir).ancestors = ancestors;
                }
            }
        }
    }
}
