//! The result of an evaluation, and the views through which everything else reads it.

mod reads;
mod record;
mod tables;
mod template;
mod value;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use reads::{Aspect, Log, Question};
pub use reads::{Changes, Reads};
pub use record::{Field, Order, Origin, Record};
pub(crate) use tables::{ByType, Tables, anonymous_number, has_number};
pub use template::{Class, Multiclass, TemplateArgument, Variable};
pub use value::{Argument, Bits, Dag, List, Type, TypeKind, Value, ValueKind};

use crate::store::{Label, Name, Namer, Printer, RecordId, Span, Store, ValueId};
use crate::{Cancellation, Diagnostic, File, Place, Program, Source};

/// The name of a field, class or record: its text, or a [`Name`] for hot loops.
pub trait Key: Copy {
    /// `None` if the program never spells the name.
    fn resolve(self, world: &World) -> Option<Name>;
}

impl Key for &str {
    #[inline]
    fn resolve(self, world: &World) -> Option<Name> {
        world.name(self)
    }
}

impl Key for &String {
    fn resolve(self, world: &World) -> Option<Name> {
        world.name(self)
    }
}

impl Key for Name {
    fn resolve(self, _: &World) -> Option<Name> {
        Some(self)
    }
}

impl Key for Option<Name> {
    fn resolve(self, _: &World) -> Option<Name> {
        self
    }
}

/// Every class and record of a program. It never changes; an edit gives a new one.
///
/// This is a handle, and cheap to clone.
#[derive(Clone)]
pub struct World {
    data: Arc<Data>,
    log: Option<Arc<Log>>,
    cancellation: Cancellation,
}

/// What the handles of one world share.
pub struct Data {
    pub(crate) store: Store,
    pub(crate) tables: Tables,
    /// Worlds of one generation share their handles.
    generation: u64,
    program: Arc<Program>,
    diagnostics: Vec<Diagnostic>,
    has_errors: bool,
    derived: Mutex<FxHashMap<Name, Arc<[RecordId]>>>,
    by_type: OnceLock<ByType>,
}

impl std::ops::Deref for World {
    type Target = Data;

    #[inline]
    fn deref(&self) -> &Data {
        &self.data
    }
}

impl World {
    pub(crate) fn new(
        store: Store,
        tables: Tables,
        generation: u64,
        program: Arc<Program>,
        diagnostics: Vec<Diagnostic>,
    ) -> Self {
        let has_errors = diagnostics.iter().any(Diagnostic::is_error);
        let (derived, by_type) = Default::default();
        let data =
            Data { store, tables, generation, program, diagnostics, has_errors, derived, by_type };
        Self { data: Arc::new(data), log: None, cancellation: Cancellation::default() }
    }

    /// A handle that unwinds at the next record that is read once `cancellation` is raised. So
    /// whatever works through records can be cancelled, without knowing of it.
    #[must_use]
    pub fn cancelled_by(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }

    /// For long work that reads no records.
    pub fn check_cancelled(&self) {
        self.cancellation.check();
    }

    #[inline]
    fn note(&self, entry: impl FnOnce(&Log)) {
        if let Some(log) = &self.log {
            entry(log);
        }
    }

    /// Counts as a read of every record, for a value that goes on reading them later.
    pub fn note_all_records(&self) {
        self.note(|log| log.aspect(Aspect::Records));
    }

    fn note_text(&self) {
        self.note(|log| log.aspect(Aspect::Text));
    }

    /// The handle of `text`, if the program spells it.
    #[inline]
    pub fn name(&self, text: &str) -> Option<Name> {
        let name = self.store.names.find(text.as_bytes());
        if name.is_none() {
            self.note(|log| log.unspelled(text));
        }
        name
    }

    /// The text of a handle.
    pub fn text(&self, name: Name) -> &str {
        self.store.names.text(name)
    }

    /// The mistakes in the language itself, in the order of the program.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.note_text();
        &self.diagnostics
    }

    /// Whether any of [`Self::diagnostics`] is an error.
    pub fn has_errors(&self) -> bool {
        self.note(|log| log.aspect(Aspect::HasErrors));
        self.has_errors
    }

    /// The files as they were evaluated, the root first. Every [`Place`] refers to these texts.
    pub fn sources(&self) -> &[Arc<Source>] {
        self.program().sources()
    }

    /// The major version of LLVM that the root states. Another one makes every record count as changed.
    pub fn version(&self) -> Option<u32> {
        self.program.root().version
    }

    /// What was evaluated.
    pub fn program(&self) -> &Arc<Program> {
        self.note_text();
        &self.program
    }

    /// The file as it was evaluated.
    pub fn source(&self, file: File) -> Option<&Arc<Source>> {
        self.program().source(file)
    }

    /// The record of this name, which may be `anonymous_N`.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        let named = self.name(name).and_then(|name| {
            self.note(|log| log.question(Question::Def(name)));
            self.tables.defs.get(name.index())
        });
        let numbered = || {
            let number = anonymous_number(name.as_bytes())?;
            self.note_all_records();
            self.tables.numbered(number)
        };
        self.get_record(named.or_else(numbered)?)
    }

    /// A record of this world.
    ///
    /// # Panics
    /// If `id` comes from a world of another generation (see [`Self::changes_since`]).
    #[inline]
    pub fn record(&self, id: RecordId) -> Record<'_> {
        self.cancellation.check();
        self.note(|log| log.record(id));
        Record::new(self, id, self.store.record(id).expect("the record is of this generation"))
    }

    /// The record, if it exists in this world.
    #[inline]
    pub fn get_record(&self, id: RecordId) -> Option<Record<'_>> {
        if !self.tables.exists(id) {
            self.note(|log| log.record(id));
            return None;
        }
        Some(self.record(id))
    }

    /// The view of a handle of this generation.
    pub fn value(&self, id: ValueId) -> Value<'_> {
        Value::new(self, id)
    }

    /// All records, in the order of their definition.
    pub fn defs(&self) -> impl ExactSizeIterator<Item = Record<'_>> + DoubleEndedIterator + Clone {
        self.note_all_records();
        self.tables.order.iter().map(|&id| self.record(id))
    }

    /// One more than the greatest [`RecordId::index`].
    pub fn record_bound(&self) -> usize {
        self.store.records.len()
    }

    /// The records that derive from `class`, by name, with runs of digits compared as numbers.
    pub fn derived(&self, class: impl Key) -> Vec<Record<'_>> {
        self.members_by_name(class).iter().map(|&id| self.record(id)).collect()
    }

    /// Their handles, which is no read of the records themselves.
    pub fn members_by_name(&self, class: impl Key) -> Arc<[RecordId]> {
        let Some(class) = class.resolve(self) else { return Arc::default() };
        self.note(|log| log.question(Question::Members(class)));
        let cache = || self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let known = cache().get(&class).cloned();
        known.unwrap_or_else(|| {
            let ids: Vec<_> = self.members(class).collect();
            let ids = self.tables.sort_by_name(&self.store, &ids);
            cache().entry(class).or_insert(ids.into()).clone()
        })
    }

    /// The records that derive from `class`, in the order of their definition.
    pub fn derived_in_order(&self, class: impl Key) -> impl Iterator<Item = Record<'_>> {
        self.members(class).map(|id| self.record(id))
    }

    /// Their handles, which is no read of the records themselves.
    pub fn members(&self, class: impl Key) -> impl Iterator<Item = RecordId> {
        let by_type = self.by_type.get_or_init(|| ByType::new(&self.tables, &self.store));
        let found = class.resolve(self).map(|class| {
            self.note(|log| log.question(Question::Members(class)));
            by_type.derived(class)
        });
        found.unwrap_or_default().into_ones().map(|position| self.tables.order[position])
    }

    /// The class of this name.
    pub fn class(&self, name: impl Key) -> Option<Class<'_>> {
        let name = name.resolve(self)?;
        self.note(|log| log.question(Question::Class(name)));
        Some(Class::new(self, self.tables.classes.get(&name)?))
    }

    /// All classes, by name.
    pub fn classes(&self) -> Vec<Class<'_>> {
        self.by_name(&self.tables.classes, |_, class| Class::new(self, class))
    }

    /// The multiclass of this name.
    pub fn multiclass(&self, name: impl Key) -> Option<Multiclass<'_>> {
        self.note_text();
        Some(Multiclass::new(self, self.tables.multiclasses.get(&name.resolve(self)?)?))
    }

    /// All multiclasses, by name.
    pub fn multiclasses(&self) -> Vec<Multiclass<'_>> {
        self.by_name(&self.tables.multiclasses, |_, multiclass| Multiclass::new(self, multiclass))
    }

    /// A top-level `defvar` or `defset`.
    pub fn variable(&self, name: impl Key) -> Option<Variable<'_>> {
        self.note_text();
        let name = name.resolve(self)?;
        Some(self.variable_view(name, self.tables.variables.get(&name)?))
    }

    /// Its value alone, which does not change when text moves.
    pub fn variable_value(&self, name: impl Key) -> Option<Value<'_>> {
        let name = name.resolve(self)?;
        self.note(|log| log.question(Question::Variable(name)));
        Some(self.value(self.tables.variables.get(&name)?.0))
    }

    /// All top-level `defvar`s and `defset`s, by name.
    pub fn variables(&self) -> Vec<Variable<'_>> {
        self.by_name(&self.tables.variables, |name, variable| self.variable_view(name, variable))
    }

    /// What a `deftype` stands for, and where its name is.
    pub fn type_alias(&self, name: impl Key) -> Option<(Type<'_>, Place)> {
        self.note_text();
        let &(type_id, span) = self.tables.type_aliases.get(&name.resolve(self)?)?;
        Some((Type::new(self, type_id), self.place(span)))
    }

    fn variable_view(&self, name: Name, &(value, span): &(ValueId, Span)) -> Variable<'_> {
        Variable { name: self.text(name), value: self.value(value), place: self.place(span) }
    }

    fn by_name<'w, T, V>(
        &self,
        table: &'w FxHashMap<Name, T>,
        view: impl Fn(Name, &'w T) -> V,
    ) -> Vec<V> {
        self.note_text();
        let spelled = |(&name, item)| (self.store.names.bytes(name), name, item);
        let mut entries: Vec<_> = table.iter().map(spelled).collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.into_iter().map(|(_, name, item)| view(name, item)).collect()
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        self.note_text();
        self.tables
            .place(span)
            .unwrap_or(Place { file: self.program.root().file, range: Default::default() })
    }

    /// The name of a record as a string or a label.
    #[inline]
    fn spelled(&self, name: ValueId) -> ValueId {
        if name.is_node() {
            self.note(|log| log.question(Question::Spelling(name)));
        }
        self.tables.spelled(name)
    }

    pub(crate) fn printer(&self, limit: usize) -> Printer<'_> {
        Printer::new(&self.store, self, limit)
    }
}

impl Namer for World {
    fn number(&self, label: Label) -> u32 {
        self.note(|log| log.question(Question::Number(label)));
        self.tables.number(label)
    }

    fn record_name(&self, record: RecordId) -> ValueId {
        self.note(|log| log.record(record));
        self.store.record(record).map_or(ValueId::FAILED, |data| self.spelled(data.header().name))
    }

    fn parents(&self, class: Name) -> &[Name] {
        self.note(|log| log.question(Question::Class(class)));
        self.tables.parents(&self.store, class)
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "World({} records)", self.tables.order.len())
    }
}
