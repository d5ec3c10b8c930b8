//! The result of an evaluation, and the views through which everything else reads it.

mod record;
mod tables;
mod template;
mod value;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub use record::{Field, Origin, Record};
pub(crate) use tables::{ByType, Slots, Tables, anonymous_number};
pub use template::{Class, Multiclass, TemplateArgument, Variable};
pub use value::{Argument, Bits, Dag, List, Type, TypeKind, Value, ValueKind};

use crate::store::{Label, Name, Namer, Printer, RecordId, Span, Store, ValueId};
use crate::{Diagnostic, File, Place, Program, Source};

/// The name of a field, class or record: its text, or a [`Name`] for hot loops.
pub trait Key: Copy {
    /// `None` if the program never spells the name.
    fn resolve(self, world: &World) -> Option<Name>;
}

impl Key for &str {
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
pub struct World {
    pub(crate) store: Store,
    pub(crate) tables: Tables,
    /// Worlds of one generation share their handles.
    pub(crate) generation: u64,
    pub(crate) program: Program,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) derived: Mutex<FxHashMap<Name, Arc<[RecordId]>>>,
    pub(crate) by_type: OnceLock<ByType>,
}

impl World {
    /// The handle of `text`, if the program spells it.
    pub fn name(&self, text: &str) -> Option<Name> {
        self.store.names.find(text.as_bytes())
    }

    pub fn text(&self, name: Name) -> &str {
        self.store.names.text(name)
    }

    /// The mistakes in the language itself, in the order of the program.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The files as they were evaluated, the root first. Every [`Place`] refers to these texts.
    pub fn sources(&self) -> &[Arc<Source>] {
        self.program.sources()
    }

    /// What was evaluated.
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn source(&self, file: File) -> Option<&Arc<Source>> {
        self.sources().iter().find(|source| source.file == file)
    }

    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        let named = self.name(name).and_then(|name| self.tables.defs.get(name.index()));
        self.get_record(named.or_else(|| self.tables.numbered(anonymous_number(name.as_bytes())?))?)
    }

    /// A record of this world.
    ///
    /// # Panics
    /// If `id` comes from a world of another generation (see [`Self::changed_since`]).
    pub fn record(&self, id: RecordId) -> Record<'_> {
        Record::new(self, id, self.store.record(id).expect("the record is of this generation"))
    }

    /// The record, if it exists in this world.
    pub fn get_record(&self, id: RecordId) -> Option<Record<'_>> {
        self.tables.exists(id).then(|| self.record(id))
    }

    pub fn value(&self, id: ValueId) -> Value<'_> {
        Value::new(self, id)
    }

    /// All records, in the order of their definition.
    pub fn defs(&self) -> impl ExactSizeIterator<Item = Record<'_>> + DoubleEndedIterator + Clone {
        self.tables.order.iter().map(|&id| self.record(id))
    }

    /// One more than the greatest [`RecordId::index`].
    pub fn record_bound(&self) -> usize {
        self.store.records.len()
    }

    /// The records that derive from `class`, by name, with runs of digits compared as numbers.
    pub fn derived(&self, class: impl Key) -> Vec<Record<'_>> {
        let Some(class) = class.resolve(self) else { return Vec::new() };
        let cache = || self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let known = cache().get(&class).cloned();
        let ids = known.unwrap_or_else(|| {
            let ids: Vec<_> = self.derived_in_order(class).map(Record::id).collect();
            let ids = self.tables.sort_by_name(&self.store, &ids);
            cache().entry(class).or_insert(ids.into()).clone()
        });
        ids.iter().map(|&id| self.record(id)).collect()
    }

    /// The records that derive from `class`, in the order of their definition.
    pub fn derived_in_order(&self, class: impl Key) -> impl Iterator<Item = Record<'_>> {
        let by_type = self.by_type.get_or_init(|| ByType::new(&self.tables, &self.store));
        let found = class.resolve(self).map(|it| by_type.derived(&self.tables, &self.store, it));
        found
            .unwrap_or_default()
            .into_ones()
            .map(|position| self.record(self.tables.order[position]))
    }

    pub fn class(&self, name: impl Key) -> Option<Class<'_>> {
        Some(Class::new(self, self.tables.classes.get(&name.resolve(self)?)?))
    }

    /// All classes, by name.
    pub fn classes(&self) -> Vec<Class<'_>> {
        self.by_name(&self.tables.classes, |_, class| Class::new(self, class))
    }

    pub fn multiclass(&self, name: impl Key) -> Option<Multiclass<'_>> {
        Some(Multiclass::new(self, self.tables.multiclasses.get(&name.resolve(self)?)?))
    }

    /// All multiclasses, by name.
    pub fn multiclasses(&self) -> Vec<Multiclass<'_>> {
        self.by_name(&self.tables.multiclasses, |_, multiclass| Multiclass::new(self, multiclass))
    }

    /// A top-level `defvar` or `defset`.
    pub fn variable(&self, name: impl Key) -> Option<Variable<'_>> {
        let name = name.resolve(self)?;
        Some(self.variable_view(name, self.tables.variables.get(&name)?))
    }

    /// All top-level `defvar`s and `defset`s, by name.
    pub fn variables(&self) -> Vec<Variable<'_>> {
        self.by_name(&self.tables.variables, |name, variable| self.variable_view(name, variable))
    }

    /// What a `deftype` stands for, and where its name is.
    pub fn type_alias(&self, name: impl Key) -> Option<(Type<'_>, Place)> {
        let &(type_id, span) = self.tables.type_aliases.get(&name.resolve(self)?)?;
        Some((Type::new(self, type_id), self.place(span)))
    }

    /// The records that were added, removed or altered since `older`. A record that only moved,
    /// or whose anonymous number changed, is not among them.
    ///
    /// `None` means that handles of `older` mean nothing here, or that the class hierarchy differs.
    pub fn changed_since(&self, older: &World) -> Option<Vec<RecordId>> {
        let same_ancestors = |(name, class): (&Name, &Arc<crate::store::ClassData>)| {
            let Some(old) = older.tables.classes.get(name) else { return true };
            old.ancestors == class.ancestors || older.derived_in_order(*name).next().is_none()
        };
        if self.generation != older.generation || !self.tables.classes.iter().all(same_ancestors) {
            return None;
        }
        let differs = |&&id: &&RecordId| {
            !older.tables.exists(id) || older.store.record(id) != self.store.record(id)
        };
        let removed = older.tables.order.iter().filter(|&&id| !self.tables.exists(id));
        Some(self.tables.order.iter().filter(differs).chain(removed).copied().collect())
    }

    fn variable_view(&self, name: Name, &(value, span): &(ValueId, Span)) -> Variable<'_> {
        Variable { name: self.text(name), value: self.value(value), place: self.place(span) }
    }

    fn by_name<'w, T, V>(
        &self,
        table: &'w FxHashMap<Name, T>,
        view: impl Fn(Name, &'w T) -> V,
    ) -> Vec<V> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(name, _)| self.store.names.bytes(**name));
        entries.into_iter().map(|(&name, item)| view(name, item)).collect()
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        self.tables
            .place(span)
            .unwrap_or(Place { file: self.program.root().file, range: Default::default() })
    }

    pub(crate) fn printer(&self, limit: usize) -> Printer<'_> {
        Printer::new(&self.store, self, limit)
    }
}

impl Namer for World {
    fn number(&self, label: Label) -> u32 {
        self.tables.number(label)
    }

    fn record_name(&self, record: RecordId) -> ValueId {
        self.store.record(record).map_or(ValueId::FAILED, |data| data.header().name)
    }

    fn parents(&self, class: Name) -> &[Name] {
        self.tables.parents(&self.store, class)
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "World({} records)", self.tables.order.len())
    }
}
