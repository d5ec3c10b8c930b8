//! How the loader reaches the text of files.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::{Macro, Parse};

/// A file, by the number that its [`Files`] gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct File(pub u32);

/// What a [`File`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents {
    /// The text, decoded.
    pub text: Arc<str>,
    /// How the bytes became the text.
    pub encoding: Encoding,
}

/// Whatever holds the files of a program.
pub trait Files {
    /// The file at `path`. All paths of one file give the same.
    fn find(&self, path: &Path) -> io::Result<File>;

    /// The one spelling that all paths of the file share.
    fn path(&self, file: File) -> Arc<Path>;

    /// Of a file that [`Self::find`] gave.
    fn contents(&self, file: File) -> Contents;

    /// [`tested_macros`] of a file's text.
    fn tested_macros(&self, file: File) -> Arc<BTreeSet<String>> {
        Arc::new(tested_macros(&self.contents(file).text))
    }

    /// The tree of a file, given the macros that other files define for it.
    fn parse(&self, file: File, macros: Vec<Macro>) -> Parse {
        syntax::parse_lazily(self.contents(file).text, &macros)
    }

    /// Offers the trees that will probably be asked for next, for a holder that keeps trees.
    fn parse_ahead(&self, _wanted: &dyn Fn() -> Vec<(File, Vec<Macro>)>) {}
}

/// The names that a text may test with `#ifdef` or `#ifndef`. It is not parsed, so there may be more.
pub fn tested_macros(text: &str) -> BTreeSet<String> {
    let name_after = |start: usize| {
        let words = text[start..].split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        words.filter(|word| !word.is_empty()).nth(1).map(str::to_owned)
    };
    memchr::memmem::find_iter(text.as_bytes(), b"#if").filter_map(name_after).collect()
}

/// How a file's bytes became its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// The bytes are the text.
    Utf8,
    /// They are the text, after a byte-order mark.
    MarkedUtf8,
    /// Some are not UTF-8, and the text has U+FFFD in their place.
    Lossy,
    /// TableGen cannot read it.
    Utf16,
}

/// The text of a file of any kind, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Encoding) {
    let (text, found, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    let encoding = match found == encoding_rs::UTF_8 {
        false => Encoding::Utf16,
        true if bytes.starts_with("\u{feff}".as_bytes()) => Encoding::MarkedUtf8,
        true if is_lossy => Encoding::Lossy,
        true => Encoding::Utf8,
    };
    (text, encoding)
}

/// Files in memory, numbered in the order in which they were added.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    files: Vec<(Arc<Path>, Contents)>,
    by_path: FxHashMap<Arc<Path>, File>,
}

impl Texts {
    /// Adds the file, or replaces what it holds.
    pub fn set(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> File {
        let bytes = bytes.into();
        let (path, (text, encoding)) = (Arc::<Path>::from(path.as_ref()), decode(&bytes));
        let file = *self.by_path.entry(path.clone()).or_insert(File(self.files.len() as u32));
        let entry = (path, Contents { text: text.into(), encoding });
        match self.files.get_mut(file.0 as usize) {
            Some(old) => *old = entry,
            None => self.files.push(entry),
        }
        file
    }

    /// Gives the file at `target`, if there is one, another path.
    pub fn link(&mut self, path: &Path, target: &Path) {
        self.by_path.extend(self.find(target).ok().map(|file| (path.into(), file)));
    }
}

impl Files for Texts {
    fn find(&self, path: &Path) -> io::Result<File> {
        self.by_path.get(path).copied().ok_or(io::ErrorKind::NotFound.into())
    }

    fn path(&self, file: File) -> Arc<Path> {
        self.files[file.0 as usize].0.clone()
    }

    fn contents(&self, file: File) -> Contents {
        self.files[file.0 as usize].1.clone()
    }
}
