//! A root file with its includes followed and its macros applied.

use std::path::PathBuf;
use std::sync::Arc;

use crate::{Database, Diagnostic, Encoding, File, Place};

/// What `llvm-tblgen` would be given on its command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    pub file: File,
    /// Searched in order. `llvm-tblgen` tries the working directory first, which is the empty path.
    pub include_folders: Vec<PathBuf>,
    pub macros: Vec<String>,
    /// The major version of LLVM. Without one, whatever any version accepts is accepted.
    pub version: Option<u32>,
}

/// A file as one program reads it.
#[derive(Debug)]
pub struct Source {
    pub file: File,
    /// As it was found, which need not be canonical.
    pub path: PathBuf,
    pub text: Arc<str>,
    pub encoding: Encoding,
}

/// The files of a root, parsed. It does not borrow the database.
#[derive(Clone, Debug)]
pub struct Program {
    root: Root,
    sources: Vec<Arc<Source>>,
    diagnostics: Vec<Diagnostic>,
}

impl Program {
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Each file once, in the order of inclusion.
    pub fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    /// The path of each `include`, and the file that it found.
    pub fn includes(&self) -> impl Iterator<Item = (Place, File)> {
        std::iter::empty()
    }

    /// What is wrong with the files' encodings, syntax and includes. A `World` repeats these.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

pub fn load(_database: &Database, root: &Root) -> Program {
    Program { root: root.clone(), sources: Vec::new(), diagnostics: Vec::new() }
}
