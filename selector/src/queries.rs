//! The queries from C++ files and patterns to the answer for a sample.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cpp::source::with_tables;
use evaluate::World;
use rustc_hash::FxHashSet;
use semantics::{Database, Db, FileInput};

use crate::context::{Cache, Selector};
use crate::cpp::{Index, Library, SourceFile, Sources, is_cpp_file};
use crate::matcher::{Detail, Selection};
use crate::sample::{Problem, Sample};
use crate::subtarget::{Settings, SettingsError, Subtarget};

/// A target has folders like `MCTargetDesc`, and little below them.
const FOLDER_DEPTH: usize = 3;
/// Ten times the largest target. A root in a home folder must not start a search of it all.
const MOST_ENTRIES: usize = 10_000;

#[salsa::tracked(returns(clone), no_eq)]
fn cpp_file(db: &dyn Db, input: FileInput) -> Option<Arc<SourceFile>> {
    let text = |input: FileInput| Some(input.contents(db).ok()?.text.clone());
    let (path, read) = (input.path(db), |table: &Path| text(db.input_at(table)));
    let text = with_tables(path, text(input)?, &include_folders(db), read);
    Some(Arc::new(SourceFile::new(path, text)))
}

fn include_folders(db: &Database) -> Vec<PathBuf> {
    let folders = db.root_settings().include_folders.iter();
    let folders = folders.filter(|folder| !folder.as_os_str().is_empty());
    folders.map(|folder| db.canonical(folder).to_owned()).collect()
}

/// The C++ files in a folder and below it. Other files come and go without changing this.
#[salsa::tracked(returns(clone))]
fn cpp_paths(db: &dyn Db, _: (), top: PathBuf) -> Vec<PathBuf> {
    let (mut paths, mut folders, mut seen) = (Vec::new(), vec![top], FxHashSet::default());
    let mut room = MOST_ENTRIES;
    for _ in 0..FOLDER_DEPTH {
        for folder in std::mem::take(&mut folders) {
            if room == 0 || !seen.insert(db.canonical(&folder)) {
                continue;
            }
            for entry in db.entries(&folder).iter().take(room) {
                room -= 1;
                match folder.join(&entry.name) {
                    path if entry.is_folder => folders.push(path),
                    path => paths.extend(is_cpp_file(&path).then_some(path)),
                }
            }
        }
        // C++ further down belongs to the target only if some lies beside the root.
        if paths.is_empty() {
            break;
        }
    }
    paths
}

struct Files<'db>(&'db Database);

impl Sources for Files<'_> {
    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        cpp_paths(self.0, (), folder.to_owned())
    }

    fn file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        cpp_file(self.0, self.0.input_at(path))
    }
}

#[salsa::tracked(returns(clone), no_eq)]
fn cpp_index(db: &dyn Db) -> Arc<Index> {
    Arc::new(Index::build(&Files(db), db.root_folder(), &include_folders(db)))
}

/// For a value that goes on reading records after its query has ended.
fn reading_on<T>(db: &Database, make: impl FnOnce(&World) -> T) -> T {
    db.read(|world| {
        world.note_all_records();
        make(world)
    })
}

#[salsa::tracked(returns(ref), no_eq)]
fn cpp_library(db: &dyn Db) -> Arc<Library> {
    Arc::new(reading_on(db, |world| Library::new(world, Some(cpp_index(db)))))
}

#[salsa::tracked(returns(ref), no_eq)]
fn selector_cache(db: &dyn Db) -> Option<Cache> {
    patterns::pattern_set(db).map(|_| Cache::new(cpp_library(db).clone()))
}

/// Each keystroke in a `@subtarget` line names a new one, and so does each step of a search.
#[salsa::tracked(returns(clone), no_eq, lru = 1024)]
fn subtarget(db: &dyn Db, _: (), settings: Settings) -> Result<Arc<Subtarget>, SettingsError> {
    reading_on(db, |world| asked_by_selector(db, world).build_subtarget(&settings).map(Arc::new))
}

/// A sample, and what is selected for it.
pub struct Answer {
    /// Of the subtarget for which it was read and selected. An answer to text that is gone stays
    /// until newer ones push it out, and a [`Subtarget`] would keep that time's [`Library`] alive.
    pub settings: Settings,
    /// As it was read.
    pub sample: Sample,
    /// With the patterns that match and lose.
    pub selection: Selection,
}

/// A problem's range is within the text of the sample.
pub type SharedAnswer = Result<Arc<Answer>, Problem>;

#[salsa::tracked(returns(clone), no_eq, lru = 4096)]
fn answer(db: &dyn Db, settings: Settings, text: String) -> Option<SharedAnswer> {
    reading_on(db, |world| {
        let selector = asked_by_selector(db, world);
        let subtarget = selector.subtarget(&settings).ok()?;
        Some(selector.read_sample(&subtarget, &text).map(|(subtarget, sample)| {
            let selection = selector.select(&subtarget, &sample, Detail::Losers);
            Arc::new(Answer { settings: subtarget.settings().clone(), sample, selection })
        }))
    })
}

fn asked_by_selector<'a>(db: &'a Database, world: &'a World) -> Selector<'a> {
    Selector::on(db, world).expect("a selector has asked, so there is a target")
}

impl<'a> Selector<'a> {
    /// `None` if the root defines no `Target`.
    pub fn new(db: &'a Database) -> Option<Self> {
        Self::on(db, db.world())
    }

    fn on(db: &'a Database, world: &'a World) -> Option<Self> {
        let (target, patterns) = (db.target()?, patterns::pattern_set(db)?);
        Some(Self { db, world, target, patterns, cache: selector_cache(db).as_ref()? })
    }

    /// Fails where `llc` would, and without a triple on a name that the target lacks.
    pub fn subtarget(self, settings: &Settings) -> Result<Arc<Subtarget>, SettingsError> {
        subtarget(self.db, (), settings.clone())
    }

    /// What is selected for the text of a sample. `None` if the settings are at fault.
    pub fn answer(self, settings: Settings, text: &str) -> Option<SharedAnswer> {
        answer(self.db, settings, text.to_owned())
    }
}

/// What is known of the root's C++. Unlike a [`Selector`], it needs no patterns.
pub fn library(db: &Database) -> &Arc<Library> {
    cpp_library(db)
}
