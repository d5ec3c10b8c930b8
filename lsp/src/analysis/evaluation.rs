//! A `World`, and what is built on it when first wanted.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use selector::patterns::PatternSet;
use semantics::target::Target;
use semantics::{RecordId, World};

use super::cache::{Cache, lock};
use crate::threads::in_background;

/// The last value that was built, and the `World` that it was built from.
struct Heirloom<T>(Mutex<Option<(Arc<World>, Arc<T>)>>);

impl<T> Default for Heirloom<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Heirloom<T> {
    /// `build` gets the last value and the records that changed since, if those are known.
    fn advance(
        &self,
        world: &Arc<World>,
        build: impl FnOnce(Option<(&T, &[RecordId])>) -> Option<T>,
    ) -> Option<Arc<T>> {
        // Whoever comes during a cold build waits for it, and then pays only for an update.
        let mut slot = lock(&self.0);
        let last = slot.take().and_then(|(old, value)| Some((value, world.changed_since(&old)?)));
        let value =
            Arc::new(build(last.as_ref().map(|(value, changed)| (&**value, &changed[..])))?);
        *slot = Some((world.clone(), value.clone()));
        Some(value)
    }
}

/// What outlives the evaluations of one root.
#[derive(Default)]
pub(crate) struct Lineage {
    pub(super) cache: Cache,
    target: Heirloom<Target>,
    patterns: Heirloom<PatternSet>,
    has_patterns: AtomicBool,
}

impl Lineage {
    pub(super) fn has_patterns(&self) -> bool {
        self.has_patterns.load(Ordering::Relaxed)
    }
}

pub(crate) struct Evaluation {
    world: Arc<World>,
    pub(super) lineage: Arc<Lineage>,
    pub(super) cache: Cache,
    target: OnceLock<Option<Arc<Target>>>,
    patterns: OnceLock<Option<Arc<PatternSet>>>,
}

impl Evaluation {
    pub(crate) fn new(world: World, lineage: Arc<Lineage>) -> Self {
        Self {
            world: Arc::new(world),
            lineage,
            cache: Cache::default(),
            target: OnceLock::new(),
            patterns: OnceLock::new(),
        }
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    pub(super) fn target(&self) -> Option<&Target> {
        let build = |last: Option<(&Target, &[RecordId])>| match last {
            Some((target, changed)) => target.updated(&self.world, changed),
            None => Target::new(&self.world),
        };
        self.target.get_or_init(|| self.lineage.target.advance(&self.world, build)).as_deref()
    }

    pub(super) fn patterns(&self) -> Option<&PatternSet> {
        let (world, target) = (self.world(), self.target()?);
        let build = |last: Option<(&PatternSet, &[RecordId])>| {
            self.lineage.has_patterns.store(last.is_some(), Ordering::Relaxed);
            let patterns = in_background(|| match last {
                Some((patterns, changed)) => patterns.updated(world, target, changed),
                None => PatternSet::new(world, target),
            });
            self.lineage.has_patterns.store(true, Ordering::Relaxed);
            Some(patterns)
        };
        self.patterns.get_or_init(|| self.lineage.patterns.advance(&self.world, build)).as_deref()
    }
}
