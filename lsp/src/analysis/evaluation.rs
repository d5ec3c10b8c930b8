//! A `World`, and what is built on it when first wanted.

use std::sync::Arc;

use semantics::World;

use super::cache::Cache;

/// What outlives the evaluations of one root.
#[derive(Default)]
pub(crate) struct Lineage {
    pub(super) cache: Cache,
}

pub(crate) struct Evaluation {
    pub(super) world: Arc<World>,
    pub(super) lineage: Arc<Lineage>,
    pub(super) cache: Cache,
}

impl Evaluation {
    pub(crate) fn new(world: World, lineage: Arc<Lineage>) -> Self {
        Self { world: Arc::new(world), lineage, cache: Cache::default() }
    }
}
