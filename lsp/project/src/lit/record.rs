//! Records the blocks of many tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use selector::matcher::Selector;
use selector::replay::{Replayed, Test};
use semantics::Database;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::store::{Fallible, Store, pack};
use super::{Job, Llc, Lowering, Skip, invocations};
use crate::files::Files;

/// The stamp of a test that is to be run again whatever happens.
const UNFINISHED: i64 = 0;

/// What the user should hear of while tests are recorded.
pub enum Event<'a> {
    /// One more test is done.
    Done,
    /// `llc` failed on a test, for this reason.
    Failed(&'a Path, &'a str),
}

/// What became of the tests.
#[derive(Debug, Default)]
pub struct Tally {
    /// Those that were stored anew.
    pub recorded: usize,
    /// Those that were stored already, from the same text and `llc`.
    pub unchanged: usize,
    /// Those on which some run failed. Their other runs are stored.
    pub failed: usize,
    /// Those with no `RUN` line for `llc`.
    pub without_llc: usize,
    /// The runs that were left out, by reason.
    pub skipped: BTreeMap<Skip, usize>,
}

/// Brings the recording at `path` up to date with `tests` and with the description, and returns
/// all that it then holds. `db` has a target.
pub fn record(
    db: &Database,
    tests: &[PathBuf],
    llc: &Llc,
    path: &Path,
    limit: Duration,
    report: impl Fn(Event) + Sync,
) -> Result<(Tally, Vec<Replayed>), String> {
    let all = || -> Fallible<_> {
        let store = Store::create(path, db.root_folder())?;
        let stamps = store.stamps()?;
        stamps.keys().filter(|test| !test.exists()).try_for_each(|test| store.remove(test))?;
        let recorder =
            Recorder { llc, limit, store: Mutex::new(store), tally: Mutex::default(), report };
        let results = db.in_parallel(tests, |db, test| {
            let selector = Selector::new(db).ok_or("there is no target")?;
            recorder
                .record(selector, test, stamps.get(test).copied())
                .inspect(|()| (recorder.report)(Event::Done))
        });
        results.into_iter().collect::<Fallible<()>>()?;

        let mut store = lock(&recorder.store);
        let stored = store.tests()?;
        let current = Selector::new(db).ok_or("there is no target")?.replay(&stored, usize::MAX);
        let is_newer = |(new, old): &(&Replayed, &Replayed)| {
            !Arc::ptr_eq(&new.basis, &old.basis) && new.basis != old.basis
        };
        store.update(current.iter().zip(&stored).filter(is_newer).map(|(new, _)| new))?;
        Ok((std::mem::take(&mut *lock(&recorder.tally)), current))
    };
    all().map_err(|error| format!("cannot write the recording {}: {error}", path.display()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Recorder<'a, R> {
    llc: &'a Llc,
    limit: Duration,
    store: Mutex<Store>,
    tally: Mutex<Tally>,
    report: R,
}

impl<R: Fn(Event)> Recorder<'_, R> {
    fn record(&self, selector: Selector, path: &Path, old_stamp: Option<i64>) -> Fallible<()> {
        let fail = |reason: &str| {
            lock(&self.tally).failed += 1;
            (self.report)(Event::Failed(path, reason));
        };
        let text = match Files::default().text(path) {
            Ok(text) => text,
            Err(error) => {
                fail(&error.to_string());
                return Ok(());
            }
        };
        let stamp =
            xxh3_64_with_seed(text.as_bytes(), xxh3_64(self.llc.identity.as_bytes())).cast_signed();
        if old_stamp == Some(stamp) {
            lock(&self.tally).unchanged += 1;
            return Ok(());
        }

        let Lowering { lowered, dags, failure } = self.lower(selector, &text);
        failure.iter().for_each(|reason| fail(reason));
        if dags.is_empty() {
            // A broken `llc` must not empty the recording.
            return if failure.is_none() && old_stamp.is_some() {
                lock(&self.store).remove(path)
            } else {
                Ok(())
            };
        }
        let packed = pack(&dags)?;
        let test = selector.play(Test {
            path: path.to_owned(),
            lowered,
            dags: Box::new(move || dags.clone()),
        });
        lock(&self.store).put(
            &test,
            if failure.is_some() { UNFINISHED } else { stamp },
            &packed,
        )?;
        lock(&self.tally).recorded += 1;
        Ok(())
    }

    fn lower(&self, selector: Selector, text: &str) -> Lowering {
        let (runs, mut lowering, mut done) = (invocations(text), Lowering::default(), Vec::new());
        lock(&self.tally).without_llc += usize::from(runs.is_empty());
        let mut spent = Duration::ZERO;
        for invocation in runs {
            // Runs often differ only in what they print.
            if invocation.as_ref().is_ok_and(|it| done.contains(it)) || spent > self.limit {
                continue;
            }
            let outcome = invocation.and_then(|invocation| {
                done.push(invocation.clone());
                let job = Job::new(invocation, text, self.llc, selector)?;
                let started = Instant::now();
                let log = job.run(self.llc, self.limit - spent);
                spent += started.elapsed();
                match log.failure {
                    None => lowering.add(log, selector),
                    failure => {
                        lowering.failure = lowering.failure.take().or(failure);
                        Ok(())
                    }
                }
            });
            if let Err(reason) = outcome {
                *lock(&self.tally).skipped.entry(reason).or_default() += 1;
            }
        }
        lowering
    }
}
