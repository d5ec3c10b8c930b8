//! Files, folders and links as inputs.
//!
//! Each is read when a query first asks for it, and is an input from then on, also if it is
//! missing. [`Database::refresh`] reads again those that may have changed.

#![expect(missing_docs, reason = "salsa generates a constructor without any")]

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use evaluate::{Contents, Encoding, File};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use salsa::{Database as _, Setter};

use crate::Database;
use crate::database::lock;

/// The database's only way to the editor's text and the disk.
pub trait FileSystem: Send + Sync {
    /// The one spelling that all paths of a file share, also of a file that does not exist yet.
    fn canonical(&self, path: &Path) -> PathBuf;

    /// What the user sees at `path`.
    fn stored(&self, path: &Path) -> io::Result<Stored>;

    /// What a folder holds, by name, less what is hidden. A missing folder is empty.
    fn entries(&self, folder: &Path) -> Vec<Entry>;
}

/// What a file holds.
pub enum Stored {
    /// The text in the editor.
    Open(Arc<str>),
    /// The bytes on the disk.
    Saved(Vec<u8>),
}

/// One thing in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Its name in the folder.
    pub name: OsString,
    /// Also for a link to a folder.
    pub is_folder: bool,
}

/// An `io::Error` that can be compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable(io::ErrorKind, String);

/// A file of any kind, as the key of the queries about it.
#[salsa::input]
pub struct FileInput {
    /// Its number in places.
    #[returns(copy)]
    pub file: File,
    /// Canonical, if the file is part of a program.
    #[returns(ref)]
    pub path: Arc<Path>,
    #[returns(ref)]
    state: Result<Contents, Unreadable>,
}

impl FileInput {
    /// An error if the file is missing, or cannot be read.
    pub fn contents(self, database: &Database) -> io::Result<&Contents> {
        let state = self.state(database).as_ref();
        state.map_err(|Unreadable(kind, message)| io::Error::new(*kind, message.clone()))
    }
}

/// Where a path leads.
#[salsa::input]
struct LinkInput {
    #[returns(deref)]
    target: PathBuf,
}

#[salsa::input]
struct FolderInput {
    #[returns(deref)]
    entries: Vec<Entry>,
}

/// The inputs that exist so far.
pub(crate) struct Known {
    /// Shared by all clones, so that none makes an input from text that is out of date.
    file_system: Arc<dyn FileSystem>,
    files: IndexMap<Arc<Path>, FileInput, FxBuildHasher>,
    links: FxHashMap<PathBuf, LinkInput>,
    folders: FxHashMap<PathBuf, FolderInput>,
}

impl Known {
    pub(crate) fn new(file_system: Arc<dyn FileSystem>) -> Self {
        let (files, links, folders) = Default::default();
        Self { file_system, files, links, folders }
    }
}

/// The state of a file.
fn read(file_system: &dyn FileSystem, path: &Path) -> Result<Contents, Unreadable> {
    match file_system.stored(path) {
        Ok(Stored::Open(text)) => Ok(Contents { text, encoding: Encoding::Utf8 }),
        Ok(Stored::Saved(bytes)) => {
            let (text, encoding) = evaluate::decode(&bytes);
            Ok(Contents { text: text.into(), encoding })
        }
        Err(error) => Err(Unreadable(error.kind(), error.to_string())),
    }
}

impl Database {
    /// The input of a file that this database has numbered.
    pub fn input(&self, file: File) -> FileInput {
        lock(&self.files).files[file.0 as usize]
    }

    /// The input for exactly this spelling of a path, whether or not a file is there.
    pub fn input_at(&self, path: &Path) -> FileInput {
        let mut known = lock(&self.files);
        if let Some(&input) = known.files.get(path) {
            return input;
        }
        let state = read(&*known.file_system, path);
        let (file, path) = (File(known.files.len() as u32), Arc::<Path>::from(path));
        let input = FileInput::new(self, file, path.clone(), state);
        known.files.insert(path, input);
        input
    }

    /// The one spelling that all paths of a file share.
    pub fn canonical(&self, path: &Path) -> &Path {
        let mut known = lock(&self.files);
        let link = known.links.get(path).copied().unwrap_or_else(|| {
            let link = LinkInput::new(self, known.file_system.canonical(path));
            *known.links.entry(path.to_owned()).or_insert(link)
        });
        link.target(self)
    }

    /// What a folder holds, by name, less what is hidden.
    pub fn entries(&self, folder: &Path) -> &[Entry] {
        let folder = self.canonical(folder);
        let mut known = lock(&self.files);
        let input = known.folders.get(folder).copied().unwrap_or_else(|| {
            let input = FolderInput::new(self, known.file_system.entries(folder));
            *known.folders.entry(folder.to_owned()).or_insert(input)
        });
        input.entries(self)
    }

    /// The text of a file of any kind.
    pub fn text_at(&self, path: &Path) -> Option<&Arc<str>> {
        Some(&self.input_at(self.canonical(path)).contents(self).ok()?.text)
    }

    /// The same without keeping it, for files that are too large to keep.
    pub fn read_once(&self, path: &Path) -> Option<Arc<str>> {
        self.report_untracked_read();
        let file_system = lock(&self.files).file_system.clone();
        Some(read(&*file_system, path).ok()?.text)
    }

    /// Takes in what has changed at or below each of `paths`; the empty path stands for all.
    /// Returns whether any input changed. If none did, other clones work on undisturbed.
    pub fn refresh(&mut self, file_system: Arc<dyn FileSystem>, paths: &[PathBuf]) -> bool {
        let is_touched = |known: &Path| paths.iter().any(|path| known.starts_with(path));
        let (mut links, mut files, mut folders) = (Vec::new(), Vec::new(), Vec::new());
        let mut known = lock(&self.files);
        for (path, &link) in &known.links {
            if is_touched(path) || is_touched(link.target(self)) {
                let target = file_system.canonical(path);
                links.extend((target != link.target(self)).then_some((link, target)));
            }
        }
        for (path, &input) in known.files.iter().filter(|(path, _)| is_touched(path)) {
            let state = read(&*file_system, path);
            files.extend((state != *input.state(self)).then_some((input, state)));
        }
        for (folder, &input) in &known.folders {
            if is_touched(folder) || paths.iter().any(|path| path.parent() == Some(folder)) {
                let entries = file_system.entries(folder);
                folders.extend((entries != input.entries(self)).then_some((input, entries)));
            }
        }
        known.file_system = file_system;
        drop(known);

        if links.is_empty() && files.is_empty() && folders.is_empty() {
            return false;
        }
        self.stop_readers();
        self.forget_loaded();
        for (link, target) in links {
            link.set_target(self).to(target);
        }
        for (input, state) in files {
            _ = input.set_state(self).to(state);
        }
        for (input, entries) in folders {
            input.set_entries(self).to(entries);
        }
        true
    }
}
