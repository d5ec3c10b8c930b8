//! Keeps the index of a root's C++ files in step with the disk and the editor.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use selector::cpp::{Index, Library, Sources, is_cpp_file};

use crate::analysis::{Snapshot, lock};
use project::files::{Files, Stamp, canonical};

/// A target has folders like `MCTargetDesc`, and little below them.
const MAX_DEPTH: usize = 3;
/// Ten times the largest target. A root in a home folder must not start a search of it all.
const MAX_ENTRIES: usize = 10_000;

/// Reads files, and remembers what they looked like on disk.
struct Reader<'r> {
    files: &'r Files,
    earlier: &'r Texts,
    read: RefCell<Texts>,
    folders: RefCell<Vec<(PathBuf, Stamp)>>,
}

type Texts = FxHashMap<PathBuf, (Stamp, Arc<str>)>;

impl Sources for Reader<'_> {
    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let walk = walkdir::WalkDir::new(folder).max_depth(MAX_DEPTH).sort_by_file_name();
        let is_hidden = |entry: &walkdir::DirEntry| {
            entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut paths: Vec<PathBuf> =
            self.files.all_unsaved().map(|(path, _)| path.to_owned()).collect();
        paths.retain(|path| path.starts_with(folder));
        self.folders.borrow_mut().push((folder.to_owned(), Stamp::of(folder)));
        // C++ further down belongs to the target only if some lies beside the root.
        let beside =
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        if !beside.chain(paths.clone()).any(|path| is_cpp_file(&path)) {
            return Vec::new();
        }
        for entry in
            walk.into_iter().filter_entry(|entry| !is_hidden(entry)).flatten().take(MAX_ENTRIES)
        {
            if entry.file_type().is_dir() {
                self.folders.borrow_mut().push((entry.path().to_owned(), Stamp::of(entry.path())));
            } else {
                paths.push(entry.into_path());
            }
        }
        paths.sort();
        paths.dedup();
        paths
    }

    fn read(&self, path: &Path) -> Option<Arc<str>> {
        if let Some(text) = self.files.unsaved(path) {
            return Some(text.clone());
        }
        let stamp = Stamp::of(path);
        let text = match self.earlier.get(path) {
            Some((earlier, text)) if *earlier == stamp => text.clone(),
            _ => self.files.read_text(path)?,
        };
        self.read.borrow_mut().insert(path.to_owned(), (stamp, text.clone()));
        Some(text)
    }
}

/// The last index of a root, and what it was built from.
#[derive(Default)]
struct Built {
    index: Option<Arc<Index>>,
    texts: Texts,
    folders: Vec<(PathBuf, Stamp)>,
    unsaved: Vec<(PathBuf, Arc<str>)>,
}

impl Built {
    /// LLVM's headers are not watched: they are read again when anything else changes.
    fn is_current(&self, folder: &Path, unsaved: &[(PathBuf, Arc<str>)]) -> bool {
        let own = self
            .texts
            .iter()
            .filter(|(path, _)| path.starts_with(folder))
            .map(|(path, (stamp, _))| (path, stamp));
        let folders = self.folders.iter().map(|(path, stamp)| (path, stamp));
        self.unsaved == unsaved && own.chain(folders).all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}

/// The folder of the root file, which holds the target's C++.
pub(super) fn target_folder(snapshot: &Snapshot) -> &Path {
    snapshot.path(snapshot.root().file).parent().unwrap_or(Path::new(""))
}

fn index(snapshot: &Snapshot) -> Arc<Index> {
    let state = snapshot.cached_for_root(Mutex::<Built>::default);
    let mut built = lock(&state);
    let folder = target_folder(snapshot);
    let unsaved = snapshot.unsaved().filter(|(path, _)| is_cpp_file(path));
    let mut unsaved: Vec<_> = unsaved.map(|(path, text)| (path.to_owned(), text.clone())).collect();
    unsaved.sort();
    if let Some(index) = built.index.as_ref().filter(|_| built.is_current(folder, &unsaved)) {
        return index.clone();
    }
    let reader = Reader {
        files: &snapshot.sources().files,
        earlier: &built.texts,
        read: RefCell::default(),
        folders: RefCell::default(),
    };
    let include_folders =
        snapshot.root().include_folders.iter().filter(|folder| !folder.as_os_str().is_empty());
    let include_folders: Vec<PathBuf> = include_folders.map(|folder| canonical(folder)).collect();
    let index = Index::build(&reader, folder, &include_folders, built.index.as_deref());
    let (texts, folders) = (reader.read.take(), reader.folders.take());
    // Keeping the same index keeps all that was worked out from it.
    let index =
        built.index.take().filter(|old| old.is_same_as(&index)).unwrap_or_else(|| Arc::new(index));
    *built = Built { index: Some(index.clone()), texts, folders, unsaved };
    index
}

/// What the selector knows of the root's C++. The first call builds the index. The result is the
/// same `Arc` until the `World` or a C++ file changes.
pub fn library(snapshot: &Snapshot) -> Arc<Library> {
    #[derive(Default)]
    struct Current(Mutex<Option<(Arc<Index>, Arc<Library>)>>);

    let index = index(snapshot);
    let current = snapshot.cached(Current::default);
    let mut current = lock(&current.0);
    match &*current {
        Some((known, library)) if Arc::ptr_eq(known, &index) => library.clone(),
        _ => {
            let library = Arc::new(Library::new(snapshot.world(), Some(index.clone())));
            current.insert((index, library)).1.clone()
        }
    }
}
