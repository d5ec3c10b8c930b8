//! What a computation has read of a [`World`], and whether a later world would answer otherwise.
//!
//! Every view reaches records, classes and names through a few methods of `World`, and those write
//! the log. So no computation lists what it depends on.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::World;
use crate::store::{ClassData, Label, Name, RecordId, ValueId};

/// A property of a world as a whole.
#[derive(Clone, Copy)]
pub(super) enum Aspect {
    /// The text, and so any position in it.
    Text = 1,
    /// Every record and class, wherever they stand.
    Records = 2,
    /// Which of two records comes first.
    Order = 4,
    HasErrors = 8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Question {
    Def(Name),
    Class(Name),
    Variable(Name),
    /// Which records derive from the class, and in what order.
    Members(Name),
    Number(Label),
    /// The text of a name that holds a label.
    Spelling(ValueId),
}

pub(super) struct Log {
    aspects: AtomicU8,
    /// A bit for each record.
    records: Box<[AtomicU64]>,
    questions: Mutex<FxHashSet<Question>>,
    unspelled: Mutex<FxHashSet<Box<str>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Log {
    fn new(record_bound: usize) -> Self {
        Self {
            aspects: AtomicU8::new(0),
            records: (0..record_bound.div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
            questions: Mutex::default(),
            unspelled: Mutex::default(),
        }
    }

    /// Most reads repeat, and a load costs far less than a locked write.
    #[inline]
    pub(super) fn record(&self, record: RecordId) {
        let bit = 1 << (record.index() % 64);
        match self.records.get(record.index() / 64) {
            Some(word) if word.load(Ordering::Relaxed) & bit != 0 => {}
            Some(word) => _ = word.fetch_or(bit, Ordering::Relaxed),
            None => self.aspect(Aspect::Records),
        }
    }

    #[inline]
    pub(super) fn aspect(&self, aspect: Aspect) {
        if self.aspects.load(Ordering::Relaxed) & aspect as u8 == 0 {
            self.aspects.fetch_or(aspect as u8, Ordering::Relaxed);
        }
    }

    pub(super) fn question(&self, question: Question) {
        lock(&self.questions).insert(question);
    }

    /// A name that was looked up, and that the program does not spell.
    pub(super) fn unspelled(&self, text: &str) {
        let mut known = lock(&self.unspelled);
        if !known.contains(text) {
            known.insert(text.into());
        }
    }

    fn finish(&self) -> Reads {
        fn sorted<T: Ord>(set: &Mutex<FxHashSet<T>>) -> Box<[T]> {
            let mut items: Box<[T]> = lock(set).drain().collect();
            items.sort_unstable();
            items
        }
        let aspects = self.aspects.load(Ordering::Relaxed);
        if aspects & (Aspect::Text as u8 | Aspect::Records as u8) != 0 {
            return Reads { aspects, ..Reads::default() };
        }
        let mut records = Vec::new();
        for (index, word) in self.records.iter().enumerate() {
            let mut bits = word.load(Ordering::Relaxed);
            while bits != 0 {
                records.push(RecordId::new(index * 64 + bits.trailing_zeros() as usize));
                bits &= bits - 1;
            }
        }
        Reads {
            aspects,
            records: records.into(),
            questions: sorted(&self.questions),
            unspelled: sorted(&self.unspelled),
        }
    }
}

/// All that one computation has read of a world. Each list is sorted.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Reads {
    aspects: u8,
    records: Box<[RecordId]>,
    questions: Box<[Question]>,
    unspelled: Box<[Box<str>]>,
}

/// How a world differs from an older one of the same [`crate::Evaluator`].
pub struct Changes<'w> {
    older: &'w World,
    newer: &'w World,
    aspects: u8,
    /// Added, removed or altered. Sorted.
    records: Vec<RecordId>,
    /// The classes whose list of records differs.
    lists: FxHashSet<Name>,
}

impl World {
    /// Runs `read` on a handle of this world that logs what is asked of it, on any thread.
    pub fn logged<T>(&self, read: impl FnOnce(&World) -> T) -> (T, Reads) {
        let log = Arc::new(Log::new(self.record_bound()));
        let value = read(&World { log: Some(log.clone()), ..self.clone() });
        (value, log.finish())
    }

    /// `None` if everything may differ: the handles of `older` mean nothing here, or a class that
    /// has records has other ancestors.
    pub fn changes_since<'w>(&'w self, older: &'w World) -> Option<Changes<'w>> {
        let (new, old) = (&self.tables, &older.tables);
        let keeps_ancestors = |(name, class): (&Name, &Arc<ClassData>)| {
            new.classes.get(name).is_none_or(|new| new.ancestors == class.ancestors)
                || older.derived_in_order(*name).next().is_none()
        };
        if self.generation != older.generation
            || self.version() != older.version()
            || !old.classes.iter().all(keeps_ancestors)
        {
            return None;
        }

        let [new_order, old_order] = without_common_ends(&new.order, &old.order);
        let (kept, added): (Vec<_>, Vec<_>) = new_order.iter().partition(|&&id| old.exists(id));
        let (stayed, removed): (Vec<_>, Vec<_>) = old_order.iter().partition(|&&id| new.exists(id));
        let moved = kept.iter().zip(&stayed).filter(|(new, old)| new != old).map(|(&id, _)| id);
        let moved: Vec<RecordId> = moved.collect();
        let mut types = FxHashSet::default();
        let mut lists = FxHashSet::default();
        for (world, records) in [(self, &added), (older, &removed), (self, &moved)] {
            let own = records.iter().map(|id| world.store.record_types[id.index()]);
            for type_id in own.filter(|&type_id| types.insert(type_id)) {
                let parents = world.store.type_classes(type_id).unwrap_or_default().iter();
                let parents = parents.filter_map(|parent| world.tables.classes.get(parent));
                lists.extend(parents.flat_map(|parent| &parent.ancestors));
            }
        }

        let is_altered = |&id: &RecordId| {
            older.store.record(id) != self.store.record(id) && old.exists(id) && new.exists(id)
        };
        let written = self.store.records.unshared(&older.store.records).map(RecordId::new);
        let mut records: Vec<_> = written.filter(is_altered).chain(added).chain(removed).collect();
        records.sort_unstable();

        let has_other_errors = self.has_errors() != older.has_errors();
        let has_other_records = !records.is_empty()
            || !moved.is_empty()
            || has_other_errors
            || new.labels != old.labels
            || new.classes != old.classes;
        let aspects = [
            (Aspect::Text, true),
            (Aspect::Records, has_other_records),
            (Aspect::Order, !moved.is_empty()),
            (Aspect::HasErrors, has_other_errors),
        ];
        let aspects = aspects.into_iter().filter(|it| it.1).map(|it| it.0 as u8).sum();
        Some(Changes { older, newer: self, aspects, records, lists })
    }
}

fn without_common_ends<'a>(left: &'a [RecordId], right: &'a [RecordId]) -> [&'a [RecordId]; 2] {
    let is_same = |(left, right): &(&RecordId, &RecordId)| left == right;
    let start = left.iter().zip(right).take_while(is_same).count();
    let [left, right] = [left, right].map(|side| &side[start..]);
    let end = left.iter().rev().zip(right.iter().rev()).take_while(is_same).count();
    [left, right].map(|side| &side[..side.len() - end])
}

impl Changes<'_> {
    /// The records that were added, removed or altered. One that only moved, or whose anonymous
    /// number changed, is not among them.
    pub fn records(&self) -> &[RecordId] {
        &self.records
    }

    /// Whether a computation that read this of the older world might go otherwise on the newer.
    pub fn reach(&self, reads: &Reads) -> bool {
        let (old, new) = (&self.older.tables, &self.newer.tables);
        let differs = |question: &Question| match *question {
            Question::Def(name) => old.defs.get(name.index()) != new.defs.get(name.index()),
            Question::Class(name) => old.classes.get(&name) != new.classes.get(&name),
            Question::Variable(name) => {
                let [old, new] = [old, new].map(|it| it.variables.get(&name).map(|it| it.0));
                old != new
            }
            Question::Members(class) => self.lists.contains(&class),
            Question::Number(label) => old.number(label) != new.number(label),
            Question::Spelling(name) => old.spelled(name) != new.spelled(name),
        };
        let mut sides = [&self.records[..], &reads.records];
        sides.sort_by_key(|side| side.len());
        let [few, many] = sides;
        self.aspects & reads.aspects != 0
            || few.iter().any(|record| many.binary_search(record).is_ok())
            || reads.questions.iter().any(differs)
            || reads.unspelled.iter().any(|text| self.newer.name(text).is_some())
    }
}
