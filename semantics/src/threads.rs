//! Work on several threads.
//!
//! A query must never run on a thread of rayon's. Such a thread takes other jobs while it waits,
//! and salsa allows one database handle on a thread at a time. So queries run in parallel on
//! threads of their own, and rayon is for work that needs no database.

use std::io;
use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, Builder, JoinHandle};
use std::time::{Duration, Instant};

use crate::Database;

/// The limits on nesting keep recursion within this, in debug builds too.
pub const STACK_SIZE: usize = 64 << 20;
/// Smaller, since there is a helper for each core, and address space may be capped.
pub const HELPER_STACK_SIZE: usize = 16 << 20;

/// Work that ends sooner is not worth a thread.
const BRIEF: Duration = Duration::from_micros(500);

static HELPERS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(16) - 1);

/// Starts a thread whose stack is large enough for any analysis.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    Builder::new().name(name.to_owned()).stack_size(STACK_SIZE).spawn(work)
}

impl Database {
    /// Maps `items` on all cores. A query that calls this does not come to depend on what the
    /// other threads read, and must use [`Self::fetch_all`] for that.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&Self, &T) -> R + Sync,
    ) -> Vec<R> {
        self.share(items, Duration::ZERO, *HELPERS, work)
    }

    /// The same with a thread for each item, for a few that often wait for one another.
    pub fn all_at_once<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&Self, &T) -> R + Sync,
    ) -> Vec<R> {
        self.share(items, Duration::ZERO, items.len(), work)
    }

    /// Asks a query for each of many keys. Those whose results must be computed use all cores.
    pub fn fetch_all<K: Sync, V>(
        &self,
        keys: &[K],
        query: impl Fn(&Self, &K) -> V + Sync,
    ) -> Vec<V> {
        self.share(keys, BRIEF, *HELPERS, |db, key| _ = query(db, key));
        keys.iter().map(|key| query(self, key)).collect()
    }

    /// Works alone for the time given, and with helpers from then on.
    fn share<T: Sync, R: Send>(
        &self,
        items: &[T],
        alone: Duration,
        most_helpers: usize,
        work: impl Fn(&Self, &T) -> R + Sync,
    ) -> Vec<R> {
        debug_assert!(
            rayon::current_thread_index().is_none(),
            "a query runs on a thread of rayon's"
        );
        let (next, started) = (AtomicUsize::new(0), Instant::now());
        let step = |db: &Self| {
            let index = next.fetch_add(1, Ordering::Relaxed);
            db.check_cancelled();
            Some((index, work(db, items.get(index)?)))
        };
        let first = || (started.elapsed() < alone).then(|| step(self))?;
        let mut results: Vec<_> = std::iter::from_fn(first).collect();
        thread::scope(|scope| {
            let rest = |db: &Self| std::iter::from_fn(|| step(db)).collect::<Vec<_>>();
            let helper = |_| {
                let (db, builder) = (self.clone(), Builder::new().stack_size(HELPER_STACK_SIZE));
                // Without a helper it only takes longer.
                builder.spawn_scoped(scope, move || rest(&db)).ok()
            };
            let wanted = (items.len() - results.len()).saturating_sub(1).min(most_helpers);
            let helpers: Vec<_> = (0..wanted).filter_map(helper).collect();
            results.extend(rest(self));
            for helper in helpers {
                results.extend(helper.join().unwrap_or_else(|payload| resume_unwind(payload)));
            }
        });
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Runs long work that heeds no cancellation, without making a write wait for it. If the caller
    /// is cancelled, the work runs to its end unwatched.
    pub fn detached<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        const INTERVAL: Duration = Duration::from_millis(2);
        // Nothing is sent: the thread drops its end when it is done.
        let (sender, receiver) = mpsc::channel::<()>();
        let thread = spawn("detached", move || {
            let _sender = sender;
            work()
        });
        let thread = thread.expect("the system has room for a thread");
        while receiver.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            self.check_cancelled();
        }
        thread.join().unwrap_or_else(|payload| resume_unwind(payload))
    }
}
