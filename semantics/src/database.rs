//! The salsa database: the text of files, and their trees.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use rayon::prelude::*;
use salsa::Setter;
use syntax::{Macro, Parse};

use evaluate::{Contents, Encoding, File, Files, decode};

/// The program's only way to the disk.
pub trait FileSystem: Send + Sync + std::panic::RefUnwindSafe {
    /// The one spelling that all paths of a file share, whatever links they pass through.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

#[salsa::input(debug)]
struct Input {
    #[returns(copy)]
    file: File,
    /// Canonical.
    #[returns(ref)]
    path: Arc<Path>,
    #[returns(ref)]
    text: Arc<str>,
    #[returns(copy)]
    encoding: Encoding,
    /// False once the file is gone from the disk.
    #[returns(copy)]
    exists: bool,
}

/// Clones share their contents. A write waits until all other clones are dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    file_system: Arc<dyn FileSystem>,
    files: Arc<Mutex<IndexMap<PathBuf, Input>>>,
    is_loaded: bool,
}

#[salsa::db]
impl salsa::Database for Database {}

impl Database {
    pub fn new(file_system: Arc<dyn FileSystem>) -> Self {
        Self { storage: Default::default(), file_system, files: Arc::default(), is_loaded: false }
    }

    fn lock(&self) -> MutexGuard<'_, IndexMap<PathBuf, Input>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn input(&self, file: File) -> Input {
        self.lock()[file.0 as usize]
    }

    fn add(&self, path: PathBuf, text: Arc<str>, encoding: Encoding) -> File {
        let mut files = self.lock();
        let file = File(files.len() as u32);
        let new = |path: &PathBuf| Input::new(self, file, (&**path).into(), text, encoding, true);
        files.entry(path).or_insert_with_key(new).file(self)
    }

    /// False once the file is gone from the disk.
    pub fn exists(&self, file: File) -> bool {
        self.input(file).exists(self)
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

    /// The file at `path`, if it was read or given a text before.
    pub fn known_file(&self, path: &Path) -> Option<File> {
        let path = self.canonical(path);
        self.lock().get(&path).map(|input| input.file(self))
    }

    /// Every file that was read or given a text.
    pub fn known_files(&self) -> Vec<File> {
        self.lock().values().map(|input| input.file(self)).collect()
    }

    /// Gives the file the text of an editor's buffer. It need not exist on the disk.
    pub fn set_text(&mut self, path: &Path, text: impl Into<Arc<str>>) -> File {
        let path = self.canonical(path);
        let file = self.add(path, "".into(), Encoding::Utf8);
        self.update(file, text.into(), Encoding::Utf8, true);
        file
    }

    /// Reads the file from the disk again. Returns whether it changed.
    pub fn reload(&mut self, file: File) -> bool {
        match self.file_system.read(&self.path(file)).map(decode) {
            Ok((text, encoding)) if text.len() <= evaluate::limits::FILE_SIZE => {
                self.update(file, text.into(), encoding, true)
            }
            _ => self.update(file, "".into(), Encoding::Utf8, false),
        }
    }

    fn update(&mut self, file: File, text: Arc<str>, encoding: Encoding, exists: bool) -> bool {
        let file = self.input(file);
        let is_changed =
            (&text, encoding, exists) != (file.text(self), file.encoding(self), file.exists(self));
        if is_changed {
            self.is_loaded = true;
            file.set_text(self).to(text);
            file.set_encoding(self).to(encoding);
            file.set_exists(self).to(exists);
        }
        is_changed
    }
}

impl Files for Database {
    /// It is read from the disk the first time.
    fn find(&self, path: &Path) -> io::Result<File> {
        let path = self.canonical(path);
        if let Some(input) = self.lock().get(&path).copied() {
            let file = input.exists(self).then(|| input.file(self));
            return file.ok_or(io::ErrorKind::NotFound.into());
        }
        let (text, encoding) = decode(self.file_system.read(&path)?);
        if text.len() > evaluate::limits::FILE_SIZE {
            return Err(io::Error::other(format!(
                "it is over the limit of {} bytes",
                evaluate::limits::FILE_SIZE
            )));
        }
        Ok(self.add(path, text.into(), encoding))
    }

    fn path(&self, file: File) -> Arc<Path> {
        self.input(file).path(self).clone()
    }

    fn contents(&self, file: File) -> Contents {
        let input = self.input(file);
        Contents { text: input.text(self).clone(), encoding: input.encoding(self) }
    }

    fn parse(&self, file: File, macros: Vec<Macro>) -> Parse {
        parse(self, self.input(file), macros)
    }

    fn parse_ahead(&self, wanted: &dyn Fn() -> Vec<(File, Vec<Macro>)>) {
        if !self.is_loaded {
            let parse = |database: &mut Self, (file, macros)| _ = database.parse(file, macros);
            wanted().into_par_iter().for_each_with(self.clone(), parse);
        }
    }
}

/// The tree of a file, given the macros that other files define for it.
#[salsa::tracked(returns(clone), no_eq)]
fn parse(db: &dyn salsa::Database, file: Input, macros: Vec<Macro>) -> Parse {
    syntax::parse_lazily(file.text(db).clone(), &macros)
}
