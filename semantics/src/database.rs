//! The salsa database: the text of files, and their trees.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;
use syntax::{Macro, Parse};

/// The program's only way to the disk.
pub trait FileSystem: Send + Sync + std::panic::RefUnwindSafe {
    /// The one spelling that all paths of a file share, whatever links they pass through.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

/// How a file's bytes became its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Utf8,
    /// The bytes were not UTF-8, so each is one character of the text.
    Latin1,
    /// TableGen cannot read it, and the text is empty.
    Utf16,
}

/// The text of a file's bytes. A UTF-8 byte-order mark stays in it.
pub fn decode(bytes: Vec<u8>) -> (String, Encoding) {
    match bytes[..] {
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [1..0x80, 0, 1..0x80, 0, ..]
        | [0, 1..0x80, 0, 1..0x80, ..] => (String::new(), Encoding::Utf16),
        _ => match String::from_utf8(bytes) {
            Ok(text) => (text, Encoding::Utf8),
            Err(error) => {
                (error.as_bytes().iter().map(|&byte| char::from(byte)).collect(), Encoding::Latin1)
            }
        },
    }
}

#[salsa::input(debug)]
pub struct File {
    /// Canonical.
    #[returns(deref)]
    pub path: PathBuf,
    #[returns(ref)]
    pub text: Arc<str>,
    #[returns(copy)]
    pub encoding: Encoding,
    /// False once the file is gone from the disk.
    #[returns(copy)]
    pub exists: bool,
}

/// Clones share their contents. A write waits until all other clones are dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    file_system: Arc<dyn FileSystem>,
    files: Arc<Mutex<FxHashMap<PathBuf, File>>>,
    loaded_roots: Arc<Mutex<FxHashSet<File>>>,
}

#[salsa::db]
impl salsa::Database for Database {}

impl Database {
    pub fn new(file_system: Arc<dyn FileSystem>) -> Self {
        let (files, loaded_roots) = Default::default();
        Self { storage: salsa::Storage::default(), file_system, files, loaded_roots }
    }

    /// Returns whether this is the root's first time.
    pub(crate) fn note_loaded(&self, root: File) -> bool {
        self.loaded_roots.lock().unwrap_or_else(PoisonError::into_inner).insert(root)
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<PathBuf, File>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The canonical path, also of a file that is not saved yet.
    fn canonical(&self, path: &Path) -> PathBuf {
        let in_canonical_folder =
            || Some(self.file_system.canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        self.file_system
            .canonicalize(path)
            .ok()
            .or_else(in_canonical_folder)
            .unwrap_or_else(|| path.into())
    }

    /// The file at `path`, which is read from the disk the first time.
    pub fn file(&self, path: &Path) -> io::Result<File> {
        let path = self.canonical(path);
        if let Some(file) = self.lock().get(&path).copied() {
            return if file.exists(self) { Ok(file) } else { Err(io::ErrorKind::NotFound.into()) };
        }
        let (text, encoding) = decode(self.file_system.read(&path)?);
        if text.len() > crate::limits::FILE_SIZE {
            return Err(io::Error::other(format!(
                "it is over the limit of {} bytes",
                crate::limits::FILE_SIZE
            )));
        }
        let new = |path: &PathBuf| File::new(self, path.clone(), text.into(), encoding, true);
        Ok(*self.lock().entry(path).or_insert_with_key(new))
    }

    /// The file at `path`, if it was read or given a text before.
    pub fn known_file(&self, path: &Path) -> Option<File> {
        let path = self.canonical(path);
        self.lock().get(&path).copied()
    }

    /// Every file that was read or given a text.
    pub fn known_files(&self) -> Vec<File> {
        self.lock().values().copied().collect()
    }

    /// Gives the file the text of an editor's buffer. It need not exist on the disk.
    pub fn set_text(&mut self, path: &Path, text: impl Into<Arc<str>>) -> File {
        let path = self.canonical(path);
        let new = |path: &PathBuf| File::new(self, path.clone(), "".into(), Encoding::Utf8, true);
        let file = *self.lock().entry(path).or_insert_with_key(new);
        self.update(file, text.into(), Encoding::Utf8, true);
        file
    }

    /// Reads the file from the disk again. Returns whether it changed.
    pub fn reload(&mut self, file: File) -> bool {
        match self.file_system.read(file.path(self)).map(decode) {
            Ok((text, encoding)) if text.len() <= crate::limits::FILE_SIZE => {
                self.update(file, text.into(), encoding, true)
            }
            _ => self.update(file, "".into(), Encoding::Utf8, false),
        }
    }

    fn update(&mut self, file: File, text: Arc<str>, encoding: Encoding, exists: bool) -> bool {
        let is_changed =
            (&text, encoding, exists) != (file.text(self), file.encoding(self), file.exists(self));
        if is_changed {
            file.set_text(self).to(text);
            file.set_encoding(self).to(encoding);
            file.set_exists(self).to(exists);
        }
        is_changed
    }
}

/// The tree of a file, given the macros that other files define for it.
#[salsa::tracked(returns(clone), no_eq)]
pub fn parse(db: &dyn salsa::Database, file: File, macros: Vec<Macro>) -> Parse {
    syntax::parse_lazily(file.text(db).clone(), &macros)
}
