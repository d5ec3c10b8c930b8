//! What every question about one target needs, whether it reads a sample or selects for one.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use evaluate::World;
use machine::{FeatureId, ModeId, Target, ValueTypeId};
use patterns::{NodeKind, PatternId, PatternSet};
use rustc_hash::FxHashMap;
use semantics::Database;

use crate::cpp::Library;
use crate::dag::Type;
use crate::matcher::program;
use crate::matcher::sieve::Sieves;
use crate::vocabulary::Vocabulary;

/// What is worked out on first use, for one state of the records and the C++.
pub(crate) struct Cache {
    pub(crate) library: Arc<Library>,
    pub(crate) feature_names: OnceLock<FxHashMap<String, Vec<FeatureId>>>,
    pub(crate) sieves: Sieves,
    types: OnceLock<Vec<Type>>,
    vocabulary: OnceLock<Vocabulary>,
    programs: OnceLock<Vec<OnceLock<Box<program::Program>>>>,
}

impl Cache {
    pub(crate) fn new(library: Arc<Library>) -> Cache {
        Cache {
            library,
            feature_names: OnceLock::new(),
            sieves: Sieves::default(),
            types: OnceLock::new(),
            vocabulary: OnceLock::new(),
            programs: OnceLock::new(),
        }
    }
}

/// Everything that a question needs.
#[derive(Clone, Copy)]
pub struct Selector<'a> {
    pub(crate) db: &'a Database,
    /// The records.
    pub world: &'a World,
    /// What they describe.
    pub target: &'a Target,
    /// Their patterns, ranked.
    pub patterns: &'a PatternSet,
    pub(crate) cache: &'a Cache,
}

impl<'a> Selector<'a> {
    /// The outermost instruction of a pattern's result. A pattern may also just pass a value on.
    pub fn instruction_of(self, pattern: PatternId) -> Option<String> {
        match self.patterns.get(pattern).result().kind() {
            NodeKind::Instruction(record) => Some(self.name_of(record)),
            _ => None,
        }
    }

    /// Without them no hook runs, and every answer is that of the patterns alone.
    pub fn has_cpp_files(self) -> bool {
        self.cache.library.index().is_some()
    }

    /// What to call a pattern in a sentence.
    pub fn title_of(self, pattern: PatternId) -> String {
        self.instruction_of(pattern).unwrap_or_else(|| "no instruction".to_owned())
    }

    pub(crate) fn name_of(self, record: evaluate::RecordId) -> String {
        self.world.record(record).name().into_owned()
    }

    pub(crate) fn vocabulary(self) -> &'a Vocabulary {
        self.cache.vocabulary.get_or_init(|| Vocabulary::new(self.world))
    }

    pub(crate) fn type_of(self, ty: ValueTypeId) -> Type {
        let all =
            || self.target.value_types().iter().map(|(_, ty)| Type::named(&ty.name)).collect();
        self.cache.types.get_or_init(all)[ty.index()]
    }

    pub(crate) fn is_pointer(self, ty: ValueTypeId) -> bool {
        self.type_of(ty) == Type::POINTER
    }

    /// The data layout says which type `iPTR` is, and the `.td` files do not have it.
    pub(crate) fn may_be_pointer(self, ty: Type) -> bool {
        ty.is_integer()
            && !ty.is_vector()
            && ty.bits().is_some_and(|bits| (16..=64).contains(&bits))
    }

    /// The types that some register class holds, in LLVM's order.
    pub(crate) fn legal_types(self, mode: ModeId) -> Vec<ValueTypeId> {
        let mut types: Vec<_> =
            self.target.legal_types().iter().filter_map(|ty| ty.get(mode).copied()).collect();
        types.sort_unstable();
        types.dedup();
        types
    }

    pub(crate) fn program(self, pattern: PatternId) -> &'a program::Program {
        let slots = self
            .cache
            .programs
            .get_or_init(|| (0..self.patterns.len()).map(|_| OnceLock::new()).collect());
        slots[pattern.index()]
            .get_or_init(|| Box::new(program::compile(self, self.patterns.get(pattern))))
    }
}

/// Cancellation unwinds through locks, and none here guards a half-made value.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
