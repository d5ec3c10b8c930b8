//! Access to files: one path for each file, and unsaved text before what is on disk.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use rustc_hash::FxHashMap;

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

pub fn is_tablegen(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "td")
}

/// The disk as the user sees it. Cloning is cheap, and a clone sees no later edit.
#[derive(Clone, Debug, Default)]
pub struct Files {
    unsaved: Arc<FxHashMap<PathBuf, Arc<str>>>,
}

impl Files {
    pub fn set(&mut self, path: PathBuf, text: Arc<str>) {
        Arc::make_mut(&mut self.unsaved).insert(path, text);
    }

    pub fn forget(&mut self, path: &Path) {
        Arc::make_mut(&mut self.unsaved).remove(path);
    }

    /// The text in the editor, if the file is open there.
    pub fn unsaved(&self, path: &Path) -> Option<&Arc<str>> {
        self.unsaved.get(path)
    }

    pub fn all_unsaved(&self) -> impl Iterator<Item = (&Path, &Arc<str>)> {
        self.unsaved.iter().map(|(path, text)| (path.as_path(), text))
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.unsaved(path) {
            Some(text) => Ok(text.as_bytes().to_vec()),
            // Reading a device or a pipe might never end.
            None if !fs::metadata(path)?.is_file() => Err(io::Error::other("not a regular file")),
            None => fs::read(path),
        }
    }

    pub fn read_text(&self, path: &Path) -> Option<Arc<str>> {
        let from_disk = || Some(String::from_utf8_lossy(&self.read(path).ok()?).into());
        self.unsaved(path).cloned().or_else(from_disk)
    }

    /// The canonical path of `path`, if a file is there.
    pub fn find(&self, path: &Path) -> Option<PathBuf> {
        if path.is_file() {
            return Some(canonical(path));
        }
        // Comparing names first spares most misses the cost of resolving links.
        let mut namesakes = self.unsaved.keys().filter(|open| open.file_name() == path.file_name());
        namesakes.find(|open| **open == canonical(path)).cloned()
    }

    /// The TableGen files directly in `folder`, in order of their names.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let saved = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let unsaved = self.unsaved.keys().filter(|path| path.parent() == Some(folder)).cloned();
        let mut paths: Vec<_> = saved
            .chain(unsaved)
            .filter(|path| is_tablegen(path))
            .filter_map(|path| self.find(&path))
            .collect();
        paths.sort();
        paths.dedup();
        paths
    }
}

/// Changes when a file or folder is written, made or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(Option<(Option<SystemTime>, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(fs::metadata(path).ok().map(|metadata| (metadata.modified().ok(), metadata.len())))
    }
}
