//! Databases made from text, for the tests of this crate and those above it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use evaluate::{Evaluator, World};
use salsa::{Database as _, DatabaseKeyIndex, Event, EventKind};

use crate::database::lock;
use crate::{Database, Entry, FileSystem, RootSettings, Stored};

/// Files in memory.
#[derive(Clone, Debug, Default)]
struct Memory(BTreeMap<PathBuf, String>);

impl FileSystem for Memory {
    fn canonical(&self, path: &Path) -> PathBuf {
        let mut canonical = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = canonical.pop(),
                _ => canonical.push(component),
            }
        }
        canonical
    }

    fn stored(&self, path: &Path) -> io::Result<Stored> {
        Ok(Stored::Saved(self.0.get(path).ok_or(io::ErrorKind::NotFound)?.clone().into()))
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        let entry = |path: &PathBuf| {
            let mut names = path.strip_prefix(folder).ok()?.iter();
            Some(Entry { name: names.next()?.into(), is_folder: names.next().is_some() })
        };
        let mut entries: Vec<_> = self.0.keys().filter_map(entry).collect();
        entries.dedup();
        entries
    }
}

/// A database that holds only a world.
pub fn of_world(world: &World) -> Database {
    let file_system = Arc::new(Memory::default());
    let mut database = Database::new(file_system, RootSettings::default(), Default::default());
    database.set_world(world.clone());
    database
}

/// A root in memory, with the evaluator that a server would keep beside it.
pub struct Editor {
    /// Evaluated, except between [`Self::write`] and [`Self::evaluate`].
    pub database: Database,
    files: Memory,
    evaluator: Evaluator,
    executed: Arc<Mutex<Vec<DatabaseKeyIndex>>>,
}

impl Editor {
    /// From the text of [`evaluate::fixture::files`].
    pub fn of(text: &str) -> Self {
        let files = evaluate::fixture::split(text);
        let (path, include_folders) = (files[0].0.into(), vec![PathBuf::new()]);
        let files = files.into_iter().map(|(path, text)| (path.into(), text));
        Self::new(files, RootSettings { path, include_folders, ..RootSettings::default() })
    }

    /// Evaluates the root.
    pub fn new(files: impl IntoIterator<Item = (PathBuf, String)>, root: RootSettings) -> Self {
        let files = Memory(files.into_iter().collect());
        let executed = Arc::<Mutex<Vec<_>>>::default();
        let log = executed.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event: Event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                lock(&log).push(database_key);
            }
        })));
        let database =
            Database::with_storage(storage, Arc::new(files.clone()), root, Default::default());
        let mut editor = Self { database, files, evaluator: Evaluator::default(), executed };
        editor.evaluate();
        editor
    }

    /// The same files in a new database.
    #[must_use]
    pub fn reopened(&self) -> Self {
        Self::new(self.files.0.clone(), self.database.root_settings().clone())
    }

    /// Adds or changes a file, or with `None` deletes it.
    pub fn write(&mut self, path: impl Into<PathBuf>, text: Option<&str>) {
        let path = path.into();
        match text {
            Some(text) => self.files.0.insert(path.clone(), text.to_owned()),
            None => self.files.0.remove(&path),
        };
        // A new folder is a change to the one above it.
        let is_top = |path: &Path| path.as_os_str().is_empty() || path.parent().is_none();
        let paths: Vec<_> = path.ancestors().filter(|it| !is_top(it)).map(Into::into).collect();
        self.database.refresh(Arc::new(self.files.clone()), &paths);
    }

    /// Brings the world up to date.
    pub fn evaluate(&mut self) {
        let program = self.database.program().expect("the root is among the files");
        let world = self.evaluator.evaluate(program, &mut ()).expect("nothing cancels it");
        self.database.set_world(world);
    }

    /// Writes a file and evaluates.
    pub fn edit(&mut self, path: impl Into<PathBuf>, text: &str) {
        self.write(path, Some(text));
        self.evaluate();
    }

    /// How often each query has run since the last call, by salsa's events.
    pub fn executed(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for key in lock(&self.executed).drain(..) {
            let name = self.database.ingredient_debug_name(key.ingredient_index());
            *counts.entry(name.into_owned()).or_default() += 1;
        }
        counts
    }
}
