//! Finds the handle of a type, layout, lineage, origin or record from its contents.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::journal::Summary;
use crate::engine::Engine;
use crate::limits;
use crate::store::*;

/// What a record's fields become when it takes on those of a class.
pub(crate) struct Merge {
    pub(crate) layout: LayoutId,
    /// For each field of the class, its slot in `layout`.
    pub(crate) slots: Box<[u32]>,
}

/// The evaluator's half of the [`Store`]. It lasts from run to run.
#[derive(Default)]
pub(crate) struct Index {
    pub(crate) nodes: NodeIndex,
    types: FxHashMap<TypeData, TypeId>,
    /// By element type.
    list_types: Slots<TypeId>,
    layouts: HashTable<(u64, LayoutId)>,
    merges: FxHashMap<(LayoutId, LayoutId), Arc<Merge>>,
    lineages: FxHashMap<(LineageId, Name), LineageId>,
    frames: HashTable<OriginId>,
    /// By name.
    named_records: Slots<RecordId>,
    /// By label.
    anonymous_records: Slots<RecordId>,
    /// By the list that is their name.
    numbered_records: FxHashMap<ValueId, RecordId>,
    /// By their `Class<args>`.
    instances: FxHashMap<ValueId, RecordId>,
    /// By record.
    pub(crate) summaries: Slots<Summary>,
    pub(crate) label_count: usize,
    pub(crate) regexes: FxHashMap<Name, Option<Arc<regex::bytes::Regex>>>,
}

impl Engine<'_> {
    fn intern_type(&mut self, data: TypeData) -> TypeId {
        if let Some(&id) = self.index.types.get(&data) {
            return id;
        }
        if self.store.types.len() >= limits::TYPES {
            self.exceed("the program has", limits::TYPES, "distinct types");
            return TypeId::UNKNOWN;
        }
        let id = TypeId::new(self.store.types.push(data.clone()));
        self.index.types.insert(data, id);
        id
    }

    pub(crate) fn list_type(&mut self, element: TypeId) -> TypeId {
        if let Some(id) = self.index.list_types.get(element.index()) {
            return id;
        }
        let id = self.intern_type(TypeData::List(element));
        self.index.list_types.set(element.index(), id);
        id
    }

    pub(crate) fn bits_type(&mut self, width: usize) -> TypeId {
        if width > limits::BITS_WIDTH {
            self.exceed("a `bits` value has", limits::BITS_WIDTH, "bits");
            return TypeId::UNKNOWN;
        }
        TypeId::narrow_bits(width as u32)
            .unwrap_or_else(|| self.intern_type(TypeData::Bits(width as u32)))
    }

    pub(crate) fn record_type(&mut self, mut classes: Vec<Name>) -> TypeId {
        if classes.is_empty() {
            return TypeId::ANY_RECORD;
        }
        classes.sort_by_key(|&class| self.store.names.bytes(class));
        self.intern_type(TypeData::Record(classes.into()))
    }

    /// `base` with more fields after its own.
    pub(crate) fn extend_layout(&mut self, base: LayoutId, added: &[FieldShape]) -> LayoutId {
        if added.is_empty() {
            return base;
        }
        let fields = [&self.store.layout(base).fields, added].concat();
        self.step(fields.len());
        let hash = FxBuildHasher.hash_one(&fields);
        let same = |&(other, id): &(u64, LayoutId)| {
            other == hash && self.store.layout(id).fields == fields
        };
        if let Some(&(_, id)) = self.index.layouts.find(hash, same) {
            return id;
        }
        self.store.layout_memory += fields.len() * 32;
        let id = LayoutId::new(self.store.layouts.push(Arc::new(Layout::new(fields))));
        self.index.layouts.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }

    pub(crate) fn merge_layouts(&mut self, own: LayoutId, class: LayoutId) -> Arc<Merge> {
        if let Some(merge) = self.index.merges.get(&(own, class)) {
            return merge.clone();
        }
        let own_layout = self.store.layout(own);
        let mut added = Vec::new();
        let slots = self.store.layout(class).fields.iter().map(|field| {
            own_layout.slot(field.name).unwrap_or_else(|| {
                added.push(*field);
                own_layout.fields.len() + added.len() - 1
            }) as u32
        });
        let slots = slots.collect();
        let merge = Arc::new(Merge { layout: self.extend_layout(own, &added), slots });
        self.index.merges.insert((own, class), merge.clone());
        merge
    }

    pub(crate) fn extend_lineage(&mut self, base: LineageId, parent: Name) -> LineageId {
        if let Some(&id) = self.index.lineages.get(&(base, parent)) {
            return id;
        }
        let parents = [&self.store.lineage(base).parents[..], &[parent]].concat();
        self.step(parents.len() * 16);
        let type_id = self.record_type(parents.clone());
        let id =
            LineageId::new(self.store.lineages.push(Lineage { parents: parents.into(), type_id }));
        self.index.lineages.insert((base, parent), id);
        id
    }

    pub(crate) fn origin(&mut self, frame: Frame) -> OriginId {
        let frames = &mut self.store.frames;
        // Only the journal compares origins.
        if !self.log.is_recording {
            return OriginId::new(frames.push(frame));
        }
        let hash = FxBuildHasher.hash_one(frame);
        if let Some(&id) = self.index.frames.find(hash, |id| frames[id.index()] == frame) {
            return id;
        }
        let id = OriginId::new(frames.push(frame));
        self.index.frames.insert_unique(hash, id, |id| FxBuildHasher.hash_one(frames[id.index()]));
        id
    }

    fn new_record(store: &mut Store, type_id: TypeId) -> RecordId {
        store.record_types.push(type_id);
        RecordId::new(store.records.push(None))
    }

    /// The handle of the `def` with this name and type: the one that it had in earlier runs.
    pub(crate) fn def_identity(&mut self, name: ValueId, type_id: TypeId) -> RecordId {
        let (index, store) = (&mut self.index, &mut self.store);
        let mut settle = |known: Option<RecordId>| {
            let known = known.filter(|id| store.record_types[id.index()] == type_id);
            known.unwrap_or_else(|| Self::new_record(store, type_id))
        };
        let (table, slot) = match (name.as_label(), name.as_string()) {
            // A single run defines each name once.
            _ if !self.log.is_recording => return settle(None),
            (Some(label), _) => (&mut index.anonymous_records, label.index()),
            (_, Some(text)) => (&mut index.named_records, text.index()),
            _ => {
                let id = settle(index.numbered_records.get(&name).copied());
                index.numbered_records.insert(name, id);
                return id;
            }
        };
        let id = settle(table.get(slot));
        table.set(slot, id);
        id
    }

    pub(crate) fn instance_identity(&mut self, key: ValueId, type_id: TypeId) -> RecordId {
        *self
            .index
            .instances
            .entry(key)
            .or_insert_with(|| Self::new_record(&mut self.store, type_id))
    }
}
