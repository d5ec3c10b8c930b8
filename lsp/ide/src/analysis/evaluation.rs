//! A `World`, and what is built on it when first wanted.
//!
//! The target and the patterns are not built afresh for each `World`: they are updated from those
//! of an earlier one.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use evaluate::{Record, RecordId, World};
use machine::Target;
use patterns::PatternSet;

use super::cache::{Cache, lock};
use crate::threads::in_background;

/// A value, and the evaluation that it was built for.
struct Built<T> {
    serial: u64,
    world: Arc<World>,
    value: Arc<T>,
}

/// The newest value of its kind in a root.
struct Latest<T> {
    built: Mutex<Option<Arc<Built<T>>>>,
    /// Whoever comes during a cold build waits for it, and then pays only for an update.
    building: Mutex<()>,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self { built: Mutex::default(), building: Mutex::default() }
    }
}

/// One evaluation's value.
struct Inherited<T> {
    value: OnceLock<Option<Arc<T>>>,
    /// What was latest when the evaluation ended. An update only goes forwards, so a request that
    /// a newer evaluation has overtaken starts from this.
    fallback: Mutex<Option<Arc<Built<T>>>>,
}

impl<T> Inherited<T> {
    fn new(latest: &Latest<T>) -> Self {
        Self { value: OnceLock::new(), fallback: Mutex::new(lock(&latest.built).clone()) }
    }

    /// `build` gets an earlier value and the records that changed since, if those are known.
    fn get(
        &self,
        evaluation: &Evaluation,
        latest: &Latest<T>,
        build: impl FnOnce(Option<(&T, &[RecordId])>) -> Option<T>,
    ) -> Option<&T> {
        let (serial, world) = (evaluation.serial, &evaluation.world);
        let compute = || {
            let _building = lock(&latest.building);
            let fallback = lock(&self.fallback).take();
            // Taken, so that an update that fails is not tried from the same value for ever.
            let earlier = lock(&latest.built).take_if(|it| it.serial < serial).or(fallback);
            let earlier = earlier.and_then(|it| Some((world.changed_since(&it.world)?, it)));
            let value = match earlier {
                // As after an edit of a comment or sample.
                Some((changed, old))
                    if changed.is_empty() && is_in_same_order(world, &old.world) =>
                {
                    old.value.clone()
                }
                _ => Arc::new(build(
                    earlier.as_ref().map(|(changed, old)| (&*old.value, &changed[..])),
                )?),
            };
            lock(&latest.built).get_or_insert_with(|| {
                Arc::new(Built { serial, world: world.clone(), value: value.clone() })
            });
            Some(value)
        };
        self.value.get_or_init(compute).as_deref()
    }
}

fn is_in_same_order(new: &World, old: &World) -> bool {
    new.defs().map(Record::id).eq(old.defs().map(Record::id))
}

/// What outlives the evaluations of one root.
#[derive(Default)]
pub struct Lineage {
    pub(super) cache: Cache,
    evaluations: AtomicU64,
    target: Latest<Target>,
    patterns: Latest<PatternSet>,
    has_patterns: AtomicBool,
}

impl Lineage {
    pub(super) fn has_patterns(&self) -> bool {
        self.has_patterns.load(Ordering::Relaxed)
    }
}

pub struct Evaluation {
    serial: u64,
    world: Arc<World>,
    pub(super) lineage: Arc<Lineage>,
    pub(super) cache: Cache,
    target: Inherited<Target>,
    patterns: Inherited<PatternSet>,
}

impl Evaluation {
    pub fn new(world: World, lineage: Arc<Lineage>) -> Self {
        Self {
            serial: lineage.evaluations.fetch_add(1, Ordering::Relaxed),
            world: Arc::new(world),
            cache: Cache::default(),
            target: Inherited::new(&lineage.target),
            patterns: Inherited::new(&lineage.patterns),
            lineage,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub(super) fn target(&self) -> Option<&Target> {
        self.target.get(self, &self.lineage.target, |earlier| match earlier {
            Some((target, changed)) => target.updated(&self.world, changed),
            None => Target::new(&self.world),
        })
    }

    pub(super) fn patterns(&self) -> Option<&PatternSet> {
        let (world, target) = (self.world(), self.target()?);
        self.patterns.get(self, &self.lineage.patterns, |earlier| {
            self.lineage.has_patterns.store(earlier.is_some(), Ordering::Relaxed);
            let patterns = in_background(|| match earlier {
                Some((patterns, changed)) => patterns.updated(world, target, changed),
                None => PatternSet::new(world, target),
            });
            self.lineage.has_patterns.store(true, Ordering::Relaxed);
            Some(patterns)
        })
    }
}

#[cfg(test)]
mod tests {
    use evaluate::{Evaluator, fixture, load};

    use super::*;

    #[test]
    fn a_value_comes_from_an_earlier_evaluation_and_never_from_a_later_one() {
        let (mut files, root) = fixture::files("");
        let (mut evaluator, lineage, latest) =
            (Evaluator::default(), Arc::<Lineage>::default(), Latest::default());
        let mut evaluate = |text: &str| {
            files.set("main.td", text);
            let world = evaluator.evaluate(&load(&files, &root), &mut ()).unwrap();
            (Evaluation::new(world, lineage.clone()), Inherited::new(&latest))
        };
        // The value is the chain of the evaluations that built it.
        let get = |(evaluation, slot): &(Evaluation, Inherited<String>)| {
            let chain = slot.get(evaluation, &latest, |earlier| {
                Some(format!("{}{}", earlier.map_or("", |it| it.0), evaluation.serial))
            });
            chain.unwrap().clone()
        };
        assert_eq!(get(&evaluate("def A;")), "0");
        let (overtaken, newer) = (evaluate("def A; def B;"), evaluate("def A; def C;"));
        assert_eq!([get(&newer), get(&overtaken)], ["02", "01"]);
        assert_eq!(get(&evaluate("def A; /* same records */ def C;")), "02");
        assert_eq!(get(&evaluate("def C; def A;")), "024");
    }
}
