//! Every question that a statement asks of the tables. Each is logged for the journal.

use std::cell::RefCell;
use std::sync::Arc;

use super::journal::{Question, Read};
use crate::engine::Engine;
use crate::store::*;
use crate::world::{anonymous_number, has_number};

/// How much of a value a message shows.
const MESSAGE_LIMIT: usize = 120;

impl Engine<'_> {
    pub(crate) fn find_def(&mut self, name: Name) -> Option<RecordId> {
        if !self.log.numbered.is_empty() && has_number(self.store.names.bytes(name)) {
            self.read_own_spellings();
        }
        let named = self.tables.defs.get(name.index());
        self.log.read(Question::Def(name), || Read::Def(name, named));
        named.or_else(|| {
            let text = Some(self.store.names.bytes(name)).filter(|text| has_number(text))?;
            let first_number = self.log.first_number;
            self.log.read(Question::FirstNumber, || Read::FirstNumber(first_number));
            let number = anonymous_number(text)?;
            self.log.is_volatile |= number < first_number;
            self.tables.numbered(number)
        })
    }

    /// A record, or else a top-level `defvar` or `defset`.
    pub(crate) fn find_global(&mut self, name: Name) -> Option<ValueId> {
        self.find_def(name).map(ValueId::def).or_else(|| {
            let value = self.tables.variables.get(&name).map(|&(value, _)| value);
            self.log.read(Question::Variable(name), || Read::Variable(name, value));
            value
        })
    }

    /// Inside its own definition, a class is what has been written of it so far.
    pub(crate) fn find_class(&mut self, name: Name) -> Option<Arc<ClassData>> {
        if self.scopes.open_class() == Some(name) {
            return self.class_so_far();
        }
        let class = self.tables.classes.get(&name);
        self.log.read(Question::Class(name), || Read::Class(name, class.cloned()));
        class.cloned()
    }

    /// Whether `class` is `ancestor` or derives from it.
    pub(crate) fn class_derives(&mut self, class: Name, ancestor: Name) -> bool {
        if class == ancestor {
            return true;
        }
        let open = self.scopes.open_class();
        if open == Some(class) {
            return self.class_so_far().is_some_and(|data| data.derives_from(ancestor));
        }
        // As `find_class`, without the locked instructions of cloning an `Arc`.
        let data = self.tables.classes.get(&class);
        self.log.read(Question::Class(class), || Read::Class(class, data.cloned()));
        let Some(data) = data else { return false };
        // The tables learn only at its end that a declared class has gained parents.
        let open = open.filter(|&open| data.derives_from(open));
        data.derives_from(ancestor) || open.is_some_and(|open| self.class_derives(open, ancestor))
    }

    pub(crate) fn find_multiclass(&mut self, name: Name) -> Option<Arc<MulticlassData>> {
        if let Some(open) = self.multiclass_so_far(name) {
            return Some(open);
        }
        let multiclass = self.tables.multiclasses.get(&name);
        self.log.read(Question::Multiclass(name), || Read::Multiclass(name, multiclass.cloned()));
        multiclass.cloned()
    }

    pub(crate) fn find_type_alias(&mut self, name: Name) -> Option<TypeId> {
        let type_id = self.tables.type_aliases.get(&name).map(|&(type_id, _)| type_id);
        self.log.read(Question::TypeAlias(name), || Read::TypeAlias(name, type_id));
        type_id
    }

    pub(crate) fn instance_exists(&mut self, id: RecordId) -> bool {
        let exists = self.tables.exists(id);
        self.log.read(Question::InstanceExists(id), || Read::InstanceExists(id, exists));
        exists
    }

    pub(crate) fn is_taken(&mut self, label: Label) -> bool {
        let is_taken = self.is_name_taken(label);
        if self.tables.number(label) < self.log.first_number {
            self.log.read(Question::IsTaken(label), || Read::IsTaken(label, is_taken));
        }
        self.log.is_volatile |= is_taken && self.tables.holders.get(label.index()).is_none();
        is_taken
    }

    pub(crate) fn number(&mut self, label: Label) -> u32 {
        let (number, first_number) = (self.tables.number(label), self.log.first_number);
        if number < first_number {
            self.log.read(Question::Number(label), || Read::Number(label, number));
        } else {
            self.log.read(Question::FirstNumber, || Read::FirstNumber(first_number));
        }
        number
    }

    /// The contents of a record, without logging. One in its final pass shows its current values.
    #[inline]
    fn peek_record(&self, id: RecordId) -> Option<(&RecordHeader, &[ValueId])> {
        if self.tables.exists(id) {
            return self.store.record(id).map(|data| (data.header(), data.values()));
        }
        let finishing = self.finishing.iter().rev().find(|finishing| finishing.id == Some(id))?;
        Some((&finishing.draft.header, &finishing.draft.values))
    }

    #[inline]
    fn log_record(&mut self, id: RecordId) {
        self.applications.impurities += u64::from(!self.tables.exists(id));
        if self.log.is_recording
            && self
                .tables
                .positions
                .get(id.index())
                .is_some_and(|position| position < self.log.first_position)
            && let Some(data) = self.store.record(id)
        {
            self.log.read(Question::Record(id), || Read::Record(id, data.clone()));
        }
    }

    pub(crate) fn read_record(&mut self, id: RecordId) -> Option<(&RecordHeader, &[ValueId])> {
        self.log_record(id);
        self.peek_record(id)
    }

    #[inline]
    pub(crate) fn read_field(&mut self, id: RecordId, name: Name) -> Option<ValueId> {
        self.log_record(id);
        let (header, values) = self.peek_record(id)?;
        self.store.layout(header.layout).slot(name).map(|slot| values[slot])
    }

    /// All records of `class`, in the order of definition. Not logged.
    pub(crate) fn scan_derived(&mut self, class: Name) -> &[RecordId] {
        let derived = self.derived.entry(class).or_default();
        derived.records.extend(self.tables.derived(
            &self.store,
            &self.tables.order[derived.scanned..],
            class,
        ));
        derived.scanned = self.tables.order.len();
        &derived.records
    }

    pub(crate) fn find_derived(&mut self, class: Name) -> Vec<RecordId> {
        let records = self.scan_derived(class).to_vec();
        let first_position = Some(self.log.first_position);
        let earlier =
            records.partition_point(|id| self.tables.positions.get(id.index()) < first_position);
        self.log.read(Question::Derived(class), || {
            Read::Derived(class, Arc::new(records[..earlier].to_vec()))
        });
        records
    }

    /// Prints with `print`, and logs the names and numbers that the text depends on.
    pub(crate) fn print<T>(&mut self, limit: usize, print: impl FnOnce(Printer<'_>) -> T) -> T {
        self.applications.impurities += 1;
        let namer = LoggingNamer { engine: self, asked: RefCell::default() };
        let result = print(Printer::new(&self.store, &namer, limit));
        for question in namer.asked.into_inner() {
            match question {
                Question::Number(label) => _ = self.number(label),
                Question::Numbered(list) => _ = self.read_spelling(list),
                Question::Record(id) => _ = self.read_record(id),
                Question::Class(name) => _ = self.find_class(name),
                _ => {}
            }
        }
        result
    }

    /// The name of a record as a string value.
    pub(crate) fn record_name(&mut self, id: RecordId) -> ValueId {
        let name = self.peek_record(id).map_or(ValueId::FAILED, |(header, _)| header.name);
        if name.is_node() {
            return ValueId::string(self.read_spelling(name));
        }
        let Some(label) = name.as_label() else { return name };
        self.read_record(id);
        self.label_text(label)
    }

    pub(crate) fn label_text(&mut self, label: Label) -> ValueId {
        let text = format!("anonymous_{}", self.number(label));
        ValueId::string(self.name(&text))
    }

    /// A value, shortened for a message.
    pub(crate) fn show(&mut self, value: ValueId) -> String {
        self.print(MESSAGE_LIMIT, |mut printer| {
            printer.value(value);
            printer.finish()
        })
    }

    pub(crate) fn text(&self, name: Name) -> String {
        self.store.names.text(name).chars().take(4 * MESSAGE_LIMIT).collect()
    }
}

struct LoggingNamer<'a, 'o> {
    engine: &'a Engine<'o>,
    asked: RefCell<Vec<Question>>,
}

impl Namer for LoggingNamer<'_, '_> {
    fn number(&self, label: Label) -> u32 {
        self.asked.borrow_mut().push(Question::Number(label));
        self.engine.tables.number(label)
    }

    fn record_name(&self, record: RecordId) -> ValueId {
        let name =
            self.engine.peek_record(record).map_or(ValueId::FAILED, |(header, _)| header.name);
        if name.as_label().is_some() {
            self.asked.borrow_mut().push(Question::Record(record));
        } else if name.is_node() {
            self.asked.borrow_mut().push(Question::Numbered(name));
        }
        self.engine.tables.spelled(name)
    }

    fn parents(&self, class: Name) -> &[Name] {
        self.asked.borrow_mut().push(Question::Class(class));
        self.engine.tables.parents(&self.engine.store, class)
    }
}
