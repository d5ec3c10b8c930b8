//! A value for each of a few records among many, made on first use.

use std::sync::OnceLock;

use evaluate::{RecordId, World};

const LEAF: usize = 16;
const BRANCH: usize = 64;

type Lazy<T> = OnceLock<Box<T>>;
type Leaf<T> = Lazy<[Lazy<T>; LEAF]>;

/// A tree rather than a map, so that it can lend a value while it grows, and without a lock.
pub(crate) struct ByRecord<T>(Box<[Lazy<[Leaf<T>; BRANCH]>]>);

impl<T> ByRecord<T> {
    pub(crate) fn new(world: &World) -> Self {
        Self((0..world.record_bound().div_ceil(LEAF * BRANCH)).map(|_| Lazy::new()).collect())
    }

    #[inline]
    pub(crate) fn get(&self, record: RecordId) -> Option<&T> {
        let index = record.index();
        let branch = self.0.get(index / (LEAF * BRANCH))?.get()?;
        branch[index / LEAF % BRANCH].get()?[index % LEAF].get().map(|value| &**value)
    }

    /// No lock is held during `make`, which may need other entries. Threads that race must agree.
    #[inline]
    pub(crate) fn get_or_make(&self, record: RecordId, make: impl FnOnce() -> T) -> &T {
        fn level<T, const WIDTH: usize>(slot: &Lazy<[Lazy<T>; WIDTH]>) -> &[Lazy<T>; WIDTH] {
            slot.get_or_init(|| Box::new([const { Lazy::new() }; WIDTH]))
        }
        self.get(record).unwrap_or_else(|| {
            let (index, value) = (record.index(), Box::new(make()));
            let branch = level(&self.0[index / (LEAF * BRANCH)]);
            level(&branch[index / LEAF % BRANCH])[index % LEAF].get_or_init(|| value)
        })
    }
}
