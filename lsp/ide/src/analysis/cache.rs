//! Values that are computed when first wanted, and then shared.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

type Slot = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

/// At most one value of each type.
#[derive(Default)]
pub(super) struct Cache(Mutex<FxHashMap<TypeId, Slot>>);

impl Cache {
    pub(super) fn get<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        // The table is not locked during the computation, which may want other values.
        let slot = lock(&self.0).entry(TypeId::of::<T>()).or_default().clone();
        let value = slot.get_or_init(|| Arc::new(compute())).clone();
        value.downcast().expect("a slot holds the type that is its key")
    }
}

/// Cancellation unwinds through locks, and none of ours guards a half-made value.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
