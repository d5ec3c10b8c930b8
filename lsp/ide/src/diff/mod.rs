//! What has changed in meaning since a git revision: records, contests of patterns, and code.

mod causes;
mod code;
mod contests;
mod diagnostics;
mod records;
mod render;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use diagnostics::without_old;
use evaluate::Cancellation;
use project::Recipe;
use project::git::Revision;
use project::lines::{Lines, Unit};
use project::lit::Source;
use semantics::Database;
use serde::Serialize;

use crate::analysis::{Snapshot, configure};
use crate::selection::{self, Agreement, Budget, Session, set_recording};

/// Two descriptions of one root, the older first.
type Pair<T> = [T; 2];

/// The whole report.
#[derive(Serialize)]
pub struct Diff {
    /// As the user named it.
    base: String,
    records: Vec<records::Change>,
    /// Records with the same fields, and other classes of LLVM's.
    reclassified: Vec<records::Change>,
    contests: Vec<contests::Upset>,
    /// How many more pairs of patterns might be upset, and were not tried.
    untried_contests: usize,
    selection: Vec<code::Change>,
    recording: Option<Agreement>,
}

impl Diff {
    /// Whether nothing has changed in meaning.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
            && self.reclassified.is_empty()
            && self.contests.is_empty()
            && self.selection.is_empty()
    }
}

type Key = (Revision, Recipe, Option<Source>);

/// The database of the revision that a root was last compared with. Clones share it.
#[derive(Clone)]
pub struct Base {
    root: PathBuf,
    slot: Arc<Mutex<Option<(Key, Database)>>>,
}

impl Base {
    /// For the root file at this path.
    pub fn of(root: &Path) -> Self {
        Self { root: root.to_owned(), slot: Arc::default() }
    }

    /// The root of `current` as the revision has it, evaluated.
    pub fn open(&self, current: &Snapshot, name: &str) -> Result<Database, String> {
        let db = current.db();
        let recipe = Recipe { path: self.root.clone(), settings: current.settings().clone() };
        let key = (
            Revision::named(name, db.root_folder())?,
            recipe,
            selection::recording_source(db).cloned(),
        );
        let (slot, name) = (self.slot.clone(), name.to_owned());
        // No edit can cancel this, so it must not hold the current database.
        db.detached(move || {
            let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, database)) = slot.as_ref().filter(|(known, _)| *known == key) {
                return Ok(database.clone());
            }
            let (revision, recipe, recording) = &key;
            let files = revision.files().map_err(|error| format!("cannot run git: {error}"))?;
            let mut database =
                Database::new(Arc::new(files), recipe.root_settings(), Cancellation::default());
            configure(&mut database, recipe);
            set_recording(&mut database, recording.clone(), Budget::Unlimited);
            let file = recipe.path.file_name().unwrap_or_default().display().to_string();
            database.evaluate(false).map_err(|_| format!("`{name}` has no {file}"))?;
            Ok(slot.insert((key, database)).1.clone())
        })
    }
}

/// Compares `current` with the revision `name`. Neither may have an error in the language.
pub fn diff(current: &Snapshot, base: &Base, name: &str) -> Result<Diff, String> {
    require_evaluation(current, "the current text")?;
    let database = base.open(current, name)?;
    let old = Snapshot::new(&database);
    require_evaluation(&old, &format!("`{name}`"))?;

    // A database handle may move to another thread, but not be shared with one.
    let slow = Mutex::new(database.clone());
    current.db().in_parallel(&[true, false], |db, &is_base| match is_base {
        true => {
            let slow = slow.lock().unwrap_or_else(PoisonError::into_inner).clone();
            db.detached(move || _ = (slow.digests(), selection::recorded(&slow).is_ok()));
        }
        false => {
            _ = (
                db.digests(),
                selection::recording_source(db).map(|_| Session::new(&Snapshot::new(db)).is_some()),
            )
        }
    });
    let before = selection::recorded(&database)?;

    let found = records::compare([&old, current]);
    let mut diff = Diff {
        base: name.to_owned(),
        contests: Vec::new(),
        untried_contests: 0,
        selection: Vec::new(),
        recording: Some(before.agreement).filter(|it| it.blocks > 0),
        records: Vec::new(),
        reclassified: Vec::new(),
    };
    let has_questions = diff.recording.is_some()
        || !selection::SampleFile::all(current).is_empty()
        || pattern_digests(&old) != pattern_digests(current);
    if has_questions && let (Some(old), Some(new)) = (Session::new(&old), Session::new(current)) {
        (diff.contests, diff.untried_contests) = contests::upsets([&old, &new], &found);
        diff.selection = code::of_samples([&old, &new]);
        diff.selection.extend(code::of_tests(&before.tests, &new));
    }
    (diff.reclassified, diff.records) =
        found.changes.into_iter().partition(|it| it.is_reclassified);
    Ok(diff)
}

/// Of all that can make a pattern, in the order that breaks ties.
fn pattern_digests(snapshot: &Snapshot) -> Vec<u64> {
    let records = ["Pattern", "Instruction"].map(|class| snapshot.world().derived_in_order(class));
    let mut records: Vec<_> = records.into_iter().flatten().collect();
    records.sort_by_key(|it| it.order());
    records.iter().map(|it| snapshot.db().digests().record(it.id()).deep).collect()
}

/// An incomplete set of records would pass for a change.
fn require_evaluation(snapshot: &Snapshot, what: &str) -> Result<(), String> {
    let world = snapshot.world();
    let Some(error) = world.diagnostics().iter().find(|it| it.is_error()) else { return Ok(()) };
    let place = world.source(error.place.file).map(|source| {
        let (line, _) = Lines::new(source.text.clone())
            .line_and_column(error.place.range.start().into(), Unit::Byte);
        format!("{}:{}: ", source.path.file_name().unwrap_or_default().display(), line + 1)
    });
    Err(format!("{what} does not evaluate: {}{}", place.unwrap_or_default(), error.message))
}
