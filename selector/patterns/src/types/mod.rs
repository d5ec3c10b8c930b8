//! Sets of value types by hardware mode, and the operations of type inference on them.
//!
//! A target has tens of thousands of patterns but only a few thousand distinct sets. So sets are
//! interned, and each thread remembers the result of each operation: a step of inference is a
//! comparison or one lookup. The numbers of the handles depend on the order in which threads ask,
//! so nothing may be sorted by them.

mod by_mode;
mod set;
mod universe;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use machine::ModeId;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use by_mode::ModeTypes;
pub(crate) use set::TypeSet;
pub(crate) use universe::{Kind, Relation, Universe};

/// The modes whose bits are set, the default first.
pub(crate) fn modes_in(modes: u64) -> impl Iterator<Item = ModeId> + Clone {
    set::ones(modes).map(ModeId::from_index)
}

/// An interned [`ModeTypes`]. Its low bits answer the questions that inference asks most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Types(u32);

impl Types {
    pub(crate) const UNKNOWN: Self = Self(0);

    const AMBIGUOUS: u32 = 1;
    const IMPOSSIBLE: u32 = 2;
    const PARTIAL: u32 = 4;
    const BY_MODE: u32 = 8;
    const FLAG_BITS: u32 = 4;

    fn new(index: usize, types: &ModeTypes) -> Self {
        let sizes = || types.entries().iter().map(|(_, set)| set.len());
        let flags = [
            (Self::AMBIGUOUS, sizes().any(|size| size > 1)),
            (Self::IMPOSSIBLE, sizes().max() == Some(0)),
            (Self::PARTIAL, sizes().any(|size| size == 0)),
            (Self::BY_MODE, types.modes() > 1),
        ];
        let flags: u32 = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0).sum();
        Self((index as u32) << Self::FLAG_BITS | flags)
    }

    fn index(self) -> usize {
        (self.0 >> Self::FLAG_BITS) as usize
    }

    /// Whether some mode allows several types.
    pub(crate) fn is_ambiguous(self) -> bool {
        self.0 & Self::AMBIGUOUS != 0
    }

    /// Whether no mode allows any type.
    pub(crate) fn is_impossible(self) -> bool {
        self.0 & Self::IMPOSSIBLE != 0
    }

    /// Whether every mode has exactly one type.
    pub(crate) fn is_settled(self) -> bool {
        self != Self::UNKNOWN && self.0 & (Self::AMBIGUOUS | Self::PARTIAL) == 0
    }

    pub(crate) fn depends_on_mode(self) -> bool {
        self.0 & Self::BY_MODE != 0
    }
}

/// The interned sets, shared by all threads and shards.
pub(crate) struct TypeTable {
    pub(crate) universe: Universe,
    sets: Mutex<IndexSet<Arc<ModeTypes>, FxBuildHasher>>,
    /// A memory is worth more the longer it is used, so each user passes it on.
    spare: Mutex<Vec<Memory>>,
}

impl TypeTable {
    pub(crate) fn new(universe: Universe) -> Self {
        let unknown = Arc::new(ModeTypes::default());
        Self {
            universe,
            sets: Mutex::new([unknown].into_iter().collect()),
            spare: Mutex::default(),
        }
    }

    fn sets(&self) -> MutexGuard<'_, IndexSet<Arc<ModeTypes>, FxBuildHasher>> {
        self.sets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn intern(&self, types: &ModeTypes) -> Types {
        let mut sets = self.sets();
        let index = sets.get_index_of(types);
        let index = index.unwrap_or_else(|| sets.insert_full(Arc::new(types.clone())).0);
        Types::new(index, types)
    }

    /// Interns types as a record declares them, where `iAny` and its kin may occur.
    pub(crate) fn declared(&self, types: &ModeTypes) -> Types {
        self.intern(&types.map(|set| self.universe.expand(set)))
    }

    pub(crate) fn get(&self, types: Types) -> Arc<ModeTypes> {
        self.sets()[types.index()].clone()
    }
}

/// The results of operations on the sets of one table.
#[derive(Default)]
struct Memory {
    /// By index: the sets, and the handle of their reduced form.
    sets: Vec<Option<(Arc<ModeTypes>, Types)>>,
    meets: FxHashMap<(Types, Types), Types>,
    kinds: FxHashMap<(Types, Kind), Types>,
    relations: FxHashMap<([Types; 2], Relation), [Types; 2]>,
}

/// One thread's way to the table.
pub(crate) struct TypeCache<'a> {
    table: &'a TypeTable,
    memory: Memory,
}

impl Drop for TypeCache<'_> {
    fn drop(&mut self) {
        let mut spare = self.table.spare.lock().unwrap_or_else(PoisonError::into_inner);
        spare.push(std::mem::take(&mut self.memory));
    }
}

impl<'a> TypeCache<'a> {
    pub(crate) fn new(table: &'a TypeTable) -> Self {
        let spare = table.spare.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Self { table, memory: spare.unwrap_or_default() }
    }

    fn entry(&mut self, types: Types) -> &(Arc<ModeTypes>, Types) {
        if self.memory.sets.len() <= types.index() {
            self.memory.sets.resize(types.index() + 1, None);
        }
        self.memory.sets[types.index()].get_or_insert_with(|| {
            let sets = self.table.get(types);
            let reduced = self.table.intern(&sets.reduced());
            (sets, reduced)
        })
    }

    pub(crate) fn get(&mut self, types: Types) -> &ModeTypes {
        &self.entry(types).0
    }

    /// The same handle for all that allow the same types in every mode.
    pub(crate) fn reduced(&mut self, types: Types) -> Types {
        if types.depends_on_mode() { self.entry(types).1 } else { types }
    }

    /// What is left of `own` once it must also fit `other`.
    #[inline]
    pub(crate) fn meet(&mut self, own: Types, other: Types) -> Types {
        if own == other || other == Types::UNKNOWN {
            return own;
        }
        if own == Types::UNKNOWN {
            return other;
        }
        let table = self.table;
        *(self.memory.meets.entry((own, other))).or_insert_with(|| {
            table.intern(&table.get(own).meet(&table.get(other), &table.universe))
        })
    }

    pub(crate) fn restrict(&mut self, types: Types, kind: Kind) -> Types {
        let table = self.table;
        *self.memory.kinds.entry((types, kind)).or_insert_with(|| {
            let allowed = table.universe.of_kind(kind);
            table.intern(&match types {
                Types::UNKNOWN => ModeTypes::uniform(table.universe.legal & allowed),
                known => table.get(known).map(|set| set & allowed),
            })
        })
    }

    pub(crate) fn relate(&mut self, sides: [Types; 2], relation: Relation) -> [Types; 2] {
        let table = self.table;
        *self.memory.relations.entry((sides, relation)).or_insert_with(|| {
            let [left, right] = sides.map(|side| table.get(side));
            ModeTypes::relate([&left, &right], relation, &table.universe)
                .map(|side| table.intern(&side))
        })
    }

    /// Only the first type of each mode.
    pub(crate) fn first(&mut self, types: Types) -> Types {
        let first = self.get(types).map(|set| set.iter().take(1).collect());
        self.table.intern(&first)
    }
}
