//! The threads that analyse, and the memory that they hold.

use std::io;
use std::sync::OnceLock;
use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// The limits on nesting keep recursion within this, in debug builds too.
pub const STACK_SIZE: usize = 64 << 20;
/// Smaller, since a pool has a thread for each core, and address space may be capped.
const POOL_STACK_SIZE: usize = 16 << 20;

static BACKGROUND: OnceLock<Option<ThreadPool>> = OnceLock::new();

pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    Builder::new().name(name.to_owned()).stack_size(STACK_SIZE).spawn(work)
}

/// Sets up the pool that parallel iterators use by default.
pub fn start_pool() {
    if let Err(error) = ThreadPoolBuilder::new().stack_size(POOL_STACK_SIZE).build_global() {
        tracing::warn!("no thread pool: {error}");
    }
}

/// Runs long parallel work on a pool of its own, so that a request never queues behind it.
pub fn in_background<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match BACKGROUND
        .get_or_init(|| ThreadPoolBuilder::new().stack_size(POOL_STACK_SIZE).build().ok())
    {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Returns freed memory to the system. The allocator does so by itself only on threads that are busy.
pub fn release_memory() {
    mimalloc::collect(true);
    rayon::spawn_broadcast(|_| mimalloc::collect(true));
    if let Some(Some(pool)) = BACKGROUND.get() {
        pool.spawn_broadcast(|_| mimalloc::collect(true));
    }
}
