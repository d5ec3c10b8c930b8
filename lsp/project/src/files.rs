//! The one way to files: one path for each, the editor's text before what is on the disk, and
//! word of every change to what was read.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use evaluate::limits::FILE_SIZE;
use rustc_hash::FxHashMap;
use semantics::{Entry, FileSystem, Stored};

use crate::watcher::Watcher;

/// The one path by which a file is known: absolute, with symbolic links resolved.
///
/// A file that does not exist yet gets the path that it will have once it is saved.
pub fn canonical(path: &Path) -> PathBuf {
    if let Ok(path) = dunce::canonicalize(path) {
        return path;
    }
    let Ok(path) = std::path::absolute(path) else { return path.to_owned() };
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = result.pop(),
            Component::Prefix(_) => result.push(component),
            _ => {
                result.push(component);
                result = dunce::canonicalize(&result).unwrap_or(result);
            }
        }
    }
    result
}

/// By its extension.
pub fn is_tablegen(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "td")
}

/// Whether a name is that of a hidden file, or of an editor's lock or backup.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'.' | b'#', ..] | [b'~', b'$', ..] | [.., b'~'])
}

/// The file at `top`, or the files with this extension below it, in the order of their names.
pub fn below(top: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(top).sort_by_file_name().into_iter();
    let mut paths = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        let entry = entry.map_err(|error| {
            error.into_io_error().unwrap_or_else(|| io::Error::other("its links form a loop"))
        })?;
        if (entry.depth() == 0 || entry.path().extension().is_some_and(|it| it == extension))
            && !entry.path().is_dir()
        {
            paths.push(canonical(entry.path()));
        }
    }
    Ok(paths)
}

/// The disk as the user sees it. Cloning is cheap, and a clone sees no later edit.
#[derive(Clone, Default)]
pub struct Files {
    unsaved: Arc<FxHashMap<PathBuf, Arc<str>>>,
    watcher: Option<Arc<Mutex<Watcher>>>,
}

/// What events on the disk may have changed.
#[derive(Debug, Default)]
pub struct Changes {
    /// For [`semantics::Database::refresh`].
    pub paths: Vec<PathBuf>,
    /// Whether a file may now have another root, or a root other settings.
    pub bear_on_roots: bool,
}

impl Files {
    /// Watches whatever is read through it. `report` gets the paths of events on another thread,
    /// and should pass them on to a caller of [`Self::changes`].
    pub fn watched(report: impl Fn(Vec<PathBuf>) + Send + 'static) -> io::Result<Self> {
        let watcher = Watcher::new(report).map_err(io::Error::other)?;
        Ok(Self { watcher: Some(Arc::new(Mutex::new(watcher))), ..Self::default() })
    }

    fn watch(&self, work: impl FnOnce(&mut Watcher)) {
        if let Some(watcher) = &self.watcher {
            work(&mut watcher.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Those of the watcher's events that touch anything which was read.
    pub fn changes(&self, events: impl IntoIterator<Item = PathBuf>) -> Changes {
        let mut changes = Changes::default();
        self.watch(|watcher| {
            for (path, was_named) in events.into_iter().flat_map(|it| watcher.take_reached(&it)) {
                changes.bear_on_roots |= self.unsaved(&path).is_none()
                    && (is_tablegen(&path) || was_named && !selector::cpp::is_cpp_file(&path));
                changes.paths.push(path);
            }
        });
        changes
    }

    /// Puts the editor's text in the place of what is on the disk.
    pub fn set(&mut self, path: PathBuf, text: Arc<str>) {
        Arc::make_mut(&mut self.unsaved).insert(path, text);
    }

    /// Goes back to what is on the disk.
    pub fn forget(&mut self, path: &Path) {
        Arc::make_mut(&mut self.unsaved).remove(path);
    }

    /// The text in the editor, if the file is open there.
    pub fn unsaved(&self, path: &Path) -> Option<&Arc<str>> {
        self.unsaved.get(path)
    }

    /// The bytes of a file.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.watch(|watcher| watcher.add(path));
        match self.unsaved(path) {
            Some(text) => Ok(text.as_bytes().to_vec()),
            // Reading a device or a pipe might never end.
            None if !fs::metadata(path)?.is_file() => Err(io::Error::other("not a regular file")),
            None if fs::metadata(path)?.len() > FILE_SIZE as u64 => Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("it is over the limit of {FILE_SIZE} bytes"),
            )),
            None => fs::read(path),
        }
    }

    /// The text of a file of any kind.
    pub fn text(&self, path: &Path) -> io::Result<Arc<str>> {
        match self.unsaved(path) {
            Some(text) => Ok(text.clone()),
            None => Ok(evaluate::decode(&self.read(path)?).0.into()),
        }
    }

    /// Whether an editor would save the file with all the bytes that an edit leaves alone. It does
    /// not if it has to replace some to show the text.
    pub fn survives_edit(&self, path: &Path) -> bool {
        let is_shown_whole = self.unsaved(path).is_some_and(|text| !text.contains('\u{fffd}'));
        is_shown_whole
            || Self::default().read(path).map_or(true, |bytes| str::from_utf8(&bytes).is_ok())
    }

    /// The canonical path of `path`, if a file is there.
    pub fn find(&self, path: &Path) -> Option<PathBuf> {
        self.watch(|watcher| watcher.add(path));
        if path.is_file() {
            return Some(canonical(path));
        }
        // Comparing names first spares most misses the cost of resolving links.
        let mut namesakes = self.unsaved.keys().filter(|open| open.file_name() == path.file_name());
        namesakes.find(|open| **open == canonical(path)).cloned()
    }

    /// The TableGen files directly in `folder`, in order of their names.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = self.entries(folder).into_iter().map(|entry| folder.join(entry.name));
        let mut paths: Vec<_> =
            paths.filter(|path| is_tablegen(path)).filter_map(|path| self.find(&path)).collect();
        paths.sort();
        paths.dedup();
        paths
    }
}

impl FileSystem for Files {
    fn canonical(&self, path: &Path) -> PathBuf {
        self.watch(|watcher| watcher.add(path));
        canonical(path)
    }

    fn stored(&self, path: &Path) -> io::Result<Stored> {
        match self.unsaved(path) {
            Some(text) => Ok(Stored::Open(text.clone())),
            None => self.read(path).map(Stored::Saved),
        }
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        self.watch(|watcher| watcher.add_entries(folder));
        let saved = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| {
            let is_folder =
                |kind: fs::FileType| kind.is_dir() || !kind.is_file() && entry.path().is_dir();
            Entry { name: entry.file_name(), is_folder: entry.file_type().is_ok_and(is_folder) }
        });
        let unsaved = self.unsaved.keys().filter(|path| path.parent() == Some(folder));
        let unsaved = unsaved
            .filter_map(|path| Some(Entry { name: path.file_name()?.into(), is_folder: false }));
        let is_shown = |entry: &Entry| !is_hidden(&entry.name);
        let mut entries: Vec<_> = saved.chain(unsaved).filter(is_shown).collect();
        entries.sort();
        entries.dedup();
        entries
    }
}
