//! The append-only tables that hold every name, type, value and record.
//!
//! Everything is named by a 32-bit handle and nothing holds a source position, so handles stay
//! valid from one edit to the next. Cloning a [`Store`] shares its memory: a `World` is a clone
//! that the evaluator's later writes do not disturb.

mod names;
mod print;
mod records;
mod shared;
mod slots;
mod types;
mod values;

pub use names::Name;
pub(crate) use names::{Names, compare_numeric};
pub(crate) use print::{Namer, Printer, superclasses};
pub(crate) use records::*;
pub use records::{OriginKind, RecordId};
pub(crate) use shared::{Pool, SharedVec};
pub(crate) use slots::{Slots, Vacant};
pub(crate) use types::{TypeData, TypeId};
pub use values::ValueId;
pub(crate) use values::*;

use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Store {
    pub(crate) names: Names,
    pub(crate) nodes: Pool<ValueId>,
    pub(crate) types: SharedVec<TypeData>,
    pub(crate) layouts: SharedVec<Arc<Layout>>,
    /// Bytes, roughly.
    pub(crate) layout_memory: usize,
    pub(crate) lineages: SharedVec<Lineage>,
    pub(crate) frames: SharedVec<Frame>,
    /// What each record was when it was last defined.
    pub(crate) records: SharedVec<Option<RecordData>>,
    /// A record's type is part of its identity.
    pub(crate) record_types: SharedVec<TypeId>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            names: Names::default(),
            nodes: Pool::default(),
            types: TypeData::built_in().collect(),
            layouts: [Arc::default()].into_iter().collect(),
            layout_memory: 0,
            lineages: [Lineage { parents: Box::default(), type_id: TypeId::ANY_RECORD }]
                .into_iter()
                .collect(),
            frames: SharedVec::default(),
            records: SharedVec::default(),
            record_types: SharedVec::default(),
        }
    }
}

impl Store {
    /// Bytes, roughly, less the fields of records.
    pub(crate) fn size(&self) -> usize {
        let tables = self.frames.len() * size_of::<Frame>() + self.records.len() * 64;
        self.names.size() + self.nodes.size() + self.layout_memory + tables
    }

    #[inline]
    pub(crate) fn layout(&self, id: LayoutId) -> &Layout {
        &self.layouts[id.index()]
    }

    pub(crate) fn lineage(&self, id: LineageId) -> &Lineage {
        &self.lineages[id.index()]
    }

    #[inline]
    pub(crate) fn record(&self, id: RecordId) -> Option<&RecordData> {
        self.records.get(id.index())?.as_ref()
    }

    /// The frames of an origin, outermost first.
    pub(crate) fn frames(&self, origin: OriginId) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(&self.frames[origin.index()]), |frame| {
            frame.inner.map(|inner| &self.frames[inner.index()])
        })
    }
}

/// Declares a typed index into one of the tables.
macro_rules! index_type {
    ($(#[$documentation:meta])* $visibility:vis struct $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $name {
            pub(crate) const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// A small number, for tables indexed by this handle.
            $visibility const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use index_type;
