//! The database itself, and the rule by which writers and readers take turns.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use evaluate::{Cancellation, Cancelled, World};
use salsa::Database as _;

use crate::files::{FileSystem, Known};
use crate::program::{RootInput, RootSettings};
use crate::world::{Shards, WorldInput};

/// All that is known of one root. Clones share it, and each thread needs its own.
///
/// A write cancels the work on all other clones, and waits until they are dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    pub(crate) files: Arc<Mutex<Known>>,
    /// The same as the input, for readers that depend on less than all of it.
    pub(crate) world: Option<World>,
    pub(crate) shards: Arc<Mutex<Shards>>,
    pub(crate) interruption: Cancellation,
}

/// The [`Database`], in the form in which salsa hands it to a query.
#[salsa::db]
pub trait Db: salsa::Database {
    /// What `Deref` gives too.
    fn database(&self) -> &Database;
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn database(&self) -> &Database {
        self
    }
}

impl std::ops::Deref for dyn Db {
    type Target = Database;

    fn deref(&self) -> &Database {
        self.database()
    }
}

impl Database {
    /// `interruption` is raised while a write waits. Databases that one thread may read together
    /// must share it, so that a write to one ends that thread's work on any.
    pub fn new(
        file_system: Arc<dyn FileSystem>,
        root: RootSettings,
        interruption: Cancellation,
    ) -> Self {
        Self::with_storage(salsa::Storage::default(), file_system, root, interruption)
    }

    pub(crate) fn with_storage(
        storage: salsa::Storage<Self>,
        file_system: Arc<dyn FileSystem>,
        root: RootSettings,
        interruption: Cancellation,
    ) -> Self {
        let files = Arc::new(Mutex::new(Known::new(file_system)));
        let database = Self { storage, files, world: None, shards: Arc::default(), interruption };
        RootInput::new(&database, root, None);
        WorldInput::new(&database, None);
        database
    }

    /// Call this before an input is set. Salsa alone would be heard only between queries.
    pub fn stop_readers(&mut self) {
        self.interruption.cancel();
        self.trigger_cancellation();
        self.interruption.reset();
    }

    /// Unwinds if a write is waiting. Reading a record or asking a query does so too.
    pub fn check_cancelled(&self) {
        self.interruption.check();
    }

    /// Frees the results that newer ones have replaced, which salsa keeps until the next write.
    pub fn free_replaced(&mut self) {
        self.stop_readers();
        self.trigger_lru_eviction();
    }
}

/// Whether work unwound with this payload because it was cancelled, and not by a fault.
pub fn is_cancellation(payload: &(dyn Any + Send)) -> bool {
    payload.is::<Cancelled>() || payload.is::<salsa::Cancelled>()
}

/// Cancellation unwinds through locks, and none here guards a half-made value.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
