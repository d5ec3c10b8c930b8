//! The current text of a root's files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use evaluate::{File, Program, Root, Source};
use rustc_hash::FxHashMap;
use semantics::{Database, FileSystem};

use super::cache::Cache;
use project::Recipe;
use project::files::Files;
use project::lines::Lines;
use project::settings::Settings;

struct Disk;

impl FileSystem for Disk {
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Files::default().read(path)
    }
}

/// Each root has a database of its own, so that closing the root frees all that it used.
pub fn new_database() -> Database {
    Database::new(Arc::new(Disk))
}

pub fn root_of(database: &Database, Recipe { path, settings }: &Recipe) -> io::Result<Root> {
    Ok(Root {
        file: evaluate::Files::find(database, path)?,
        include_folders: settings.include_folders.clone(),
        macros: settings.macros.clone(),
        version: settings.llvm_version,
    })
}

struct Entry {
    source: Arc<Source>,
    canonical_path: PathBuf,
    cache: Arc<Cache>,
}

/// A root as it is loaded, before any evaluation.
pub struct Sources {
    pub program: Program,
    pub settings: Settings,
    pub files: Files,
    entries: FxHashMap<File, Entry>,
    by_path: FxHashMap<PathBuf, File>,
}

impl Sources {
    /// What was computed for the files of `previous` is kept for those that are unchanged.
    pub fn load(
        database: &Database,
        recipe: &Recipe,
        files: &Files,
        previous: Option<&Self>,
    ) -> io::Result<Self> {
        let program = evaluate::load(database, &root_of(database, recipe)?);
        Ok(Self::new(program, recipe, files, previous))
    }

    /// For a program that was loaded by `recipe`.
    pub fn new(program: Program, recipe: &Recipe, files: &Files, previous: Option<&Self>) -> Self {
        let entry = |source: &Arc<Source>| {
            let old = previous.and_then(|previous| previous.entries.get(&source.file));
            let unchanged = old.filter(|old| old.source.parse.is_same(&source.parse));
            let cache = unchanged.map(|old| old.cache.clone()).unwrap_or_default();
            let canonical_path = source.canonical_path.to_path_buf();
            (source.file, Entry { source: source.clone(), canonical_path, cache })
        };
        let entries: FxHashMap<_, _> = program.sources().iter().map(entry).collect();
        let by_path = entries.iter().map(|(&file, it)| (it.canonical_path.clone(), file)).collect();
        Self { program, settings: recipe.settings.clone(), files: files.clone(), entries, by_path }
    }

    pub fn source(&self, file: File) -> Option<&Arc<Source>> {
        self.entries.get(&file).map(|entry| &entry.source)
    }

    /// Canonical.
    pub fn path(&self, file: File) -> Option<&Path> {
        self.entries.get(&file).map(|entry| entry.canonical_path.as_path())
    }

    /// The file at a canonical path, if the root includes it.
    pub fn file(&self, path: &Path) -> Option<File> {
        self.by_path.get(path).copied()
    }

    pub fn lines(&self, file: File) -> Option<Arc<Lines>> {
        let entry = self.entries.get(&file)?;
        let is_open = self.files.unsaved(&entry.canonical_path).is_some();
        let new = if is_open { Lines::new } else { Lines::of_saved };
        Some(entry.cache.get(|| new(entry.source.text.clone())))
    }

    pub(super) fn cache(&self, file: File) -> Option<&Cache> {
        self.entries.get(&file).map(|entry| &*entry.cache)
    }
}
