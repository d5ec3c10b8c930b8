//! What one run of the evaluator has defined so far.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rowan::TextSize;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::splice::Pieces;
use crate::store::*;
use crate::{File, Place};

#[derive(Clone, Default)]
pub(crate) struct Tables {
    /// By name. Anonymous records are found through `holders`.
    pub(crate) defs: Slots<RecordId>,
    /// Top-level `defvar`s and `defset`s.
    pub(crate) variables: FxHashMap<Name, (ValueId, Span)>,
    pub(crate) classes: FxHashMap<Name, Arc<ClassData>>,
    pub(crate) multiclasses: FxHashMap<Name, Arc<MulticlassData>>,
    pub(crate) type_aliases: FxHashMap<Name, (TypeId, Span)>,
    /// The records in the order of their definition.
    pub(crate) order: Vec<RecordId>,
    /// By record, its position in `order`. A record without one does not exist in this run.
    pub(crate) positions: Slots<u32>,
    /// By number.
    pub(crate) labels: Vec<Label>,
    /// By label.
    pub(crate) numbers: Slots<u32>,
    /// By label, the anonymous record that has it as its name.
    pub(crate) holders: Slots<RecordId>,
    /// The text of each name that is a list of strings and labels.
    pub(crate) spellings: FxHashMap<ValueId, Name>,
    /// By unit, where it starts.
    pub(crate) units: Slots<(File, TextSize)>,
    /// For the units whose start is one in a spliced text.
    pub(crate) splices: FxHashMap<usize, Pieces>,
}

const ANONYMOUS: &[u8] = b"anonymous_";

/// Whether a name may hold an anonymous number.
pub(crate) fn has_number(name: &[u8]) -> bool {
    name.windows(ANONYMOUS.len()).any(|part| part == ANONYMOUS)
}

/// The number in a name of the form `anonymous_N`.
pub(crate) fn anonymous_number(name: &[u8]) -> Option<u32> {
    let digits = name.strip_prefix(ANONYMOUS)?;
    let is_canonical = digits.iter().all(u8::is_ascii_digit)
        && (digits.len() == 1 || digits.first() != Some(&b'0'));
    is_canonical.then(|| str::from_utf8(digits).ok()?.parse().ok())?
}

impl Tables {
    pub(crate) fn exists(&self, record: RecordId) -> bool {
        self.positions.get(record.index()).is_some()
    }

    /// The anonymous record called `anonymous_N`.
    pub(crate) fn numbered(&self, number: u32) -> Option<RecordId> {
        self.holders.get(self.labels.get(number as usize)?.index())
    }

    pub(crate) fn number(&self, label: Label) -> u32 {
        self.numbers.get(label.index()).unwrap_or_default()
    }

    pub(crate) fn place(&self, span: Span) -> Option<Place> {
        let (file, start) = self.units.get(span.unit.index())?;
        let (range, pieces) = (span.range + start, self.splices.get(&span.unit.index()));
        Some(pieces.map_or(Place { file, range }, |pieces| pieces.place(range)))
    }

    /// Whether a record with these direct parents derives from `class`.
    pub(crate) fn derives(&self, parents: &[Name], class: Name) -> bool {
        parents
            .iter()
            .any(|parent| self.classes.get(parent).is_some_and(|parent| parent.derives_from(class)))
    }

    pub(crate) fn parents<'s>(&self, store: &'s Store, class: Name) -> &'s [Name] {
        self.classes
            .get(&class)
            .map_or(&[], |class| &store.lineage(class.body.header.lineage).parents)
    }

    /// The name of a record as a string or a label.
    #[inline]
    pub(crate) fn spelled(&self, name: ValueId) -> ValueId {
        match name.is_node() {
            true => ValueId::string(self.spellings.get(&name).copied().unwrap_or(Name::EMPTY)),
            false => name,
        }
    }

    /// The text of a record's name.
    pub(crate) fn name_bytes<'s>(&self, store: &'s Store, name: ValueId) -> Cow<'s, [u8]> {
        match name.as_label() {
            Some(label) => [ANONYMOUS, itoa::Buffer::new().format(self.number(label)).as_bytes()]
                .concat()
                .into(),
            None => store.names.bytes(self.spelled(name).as_string().unwrap_or(Name::EMPTY)).into(),
        }
    }

    /// Those of `records` that derive from `class`.
    pub(crate) fn derived<'a>(
        &'a self,
        store: &'a Store,
        records: &'a [RecordId],
        class: Name,
    ) -> impl Iterator<Item = RecordId> + 'a {
        let mut by_type = vec![None; store.types.len()];
        records.iter().copied().filter(move |record| {
            let type_id = store.record_types[record.index()];
            *by_type[type_id.index()].get_or_insert_with(|| {
                self.derives(store.type_classes(type_id).unwrap_or_default(), class)
            })
        })
    }

    /// Sorts by name, with runs of digits compared as numbers.
    pub(crate) fn sort_by_name(&self, store: &Store, records: &[RecordId]) -> Vec<RecordId> {
        // Most are anonymous, and those need no text to be sorted among themselves.
        let (mut anonymous, mut named) = (Vec::new(), Vec::new());
        for &record in records {
            let name = store.record(record).map_or(ValueId::UNSET, |data| data.header().name);
            match name.as_label() {
                Some(label) => anonymous.push((self.number(label), name, record)),
                None => named.push((self.name_bytes(store, name), record)),
            }
        }
        anonymous.sort_by_key(|&(number, ..)| number);
        named.sort_by(|left, right| compare_numeric(&left.0, &right.0));

        let (mut sorted, mut rest) = (Vec::with_capacity(records.len()), &anonymous[..]);
        for (text, record) in named {
            let is_before = |&(_, name, _): &(u32, ValueId, RecordId)| {
                compare_numeric(&self.name_bytes(store, name), &text).is_lt()
            };
            let count = match compare_prefix(&text) {
                Ordering::Less => 0,
                Ordering::Equal => rest.partition_point(is_before),
                Ordering::Greater => rest.len(),
            };
            sorted.extend(rest[..count].iter().map(|it| it.2).chain([record]));
            rest = &rest[count..];
        }
        sorted.extend(rest.iter().map(|it| it.2));
        sorted
    }
}

pub(super) fn compare_names(tables: &Tables, store: &Store, names: [ValueId; 2]) -> Ordering {
    let [left, right] = names.map(|name| tables.name_bytes(store, name));
    compare_numeric(&left, &right)
}

/// How a name compares to all anonymous ones. `Equal` if it may fall among them.
fn compare_prefix(name: &[u8]) -> Ordering {
    name[..name.len().min(ANONYMOUS.len())].cmp(ANONYMOUS)
}

/// The records of a run by their type, so that those of a class are found without a look at all.
pub(crate) struct ByType {
    /// Positions in `order`, in groups of one type.
    positions: Vec<u32>,
    /// By type, where its group starts. The next says where it ends.
    starts: Vec<u32>,
    /// The types of the records of each class.
    types: FxHashMap<Name, SmallVec<[TypeId; 4]>>,
}

impl ByType {
    pub(crate) fn new(tables: &Tables, store: &Store) -> Self {
        let own: Vec<_> = tables.order.iter().map(|it| store.record_types[it.index()]).collect();
        let runs = || own.chunk_by(TypeId::eq).map(|run| (run[0].index(), run.len() as u32));
        let (mut starts, mut types) = (vec![0; store.types.len() + 1], FxHashMap::default());
        runs().for_each(|(index, count)| starts[index] += count);
        let mut end = 0;
        for (index, start) in starts.iter_mut().enumerate() {
            let type_id = TypeId::new(index);
            let parents = (*start > 0).then(|| store.type_classes(type_id)).flatten();
            let parents =
                parents.unwrap_or_default().iter().filter_map(|it| tables.classes.get(it));
            for &class in parents.flat_map(|parent| &parent.ancestors) {
                let known: &mut SmallVec<_> = types.entry(class).or_default();
                known.extend((known.last() != Some(&type_id)).then_some(type_id));
            }
            end += *start;
            *start = end;
        }
        let (mut positions, mut next) = (vec![0; own.len()], 0..);
        for (index, count) in runs() {
            starts[index] -= count;
            let slots = &mut positions[starts[index] as usize..][..count as usize];
            slots.iter_mut().zip(&mut next).for_each(|(slot, position)| *slot = position);
        }
        Self { positions, starts, types }
    }

    /// The positions in `order` of the records that derive from `class`.
    pub(crate) fn derived(&self, class: Name) -> FixedBitSet {
        let Some(types) = self.types.get(&class) else { return FixedBitSet::new() };
        let mut found = FixedBitSet::with_capacity(self.positions.len());
        for index in types.iter().map(|it| it.index()) {
            let group = self.starts[index] as usize..self.starts[index + 1] as usize;
            self.positions[group].iter().for_each(|&position| found.insert(position as usize));
        }
        found
    }
}
