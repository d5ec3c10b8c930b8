//! Joins the two halves of a target: navigation between `.td` and C++ files, and cross-references.

mod from_cpp;
mod from_tablegen;
#[cfg(test)]
mod tests;
mod unused;
mod uses;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use evaluate::{Place, TextRange, TextSize};
pub use from_cpp::{definition_in_cpp, records_in_cpp};
pub use from_tablegen::definition;
use selector::cpp::{CppPlace, Library};
pub use unused::unused;
pub use uses::{generated_uses, uses};

use crate::analysis::Snapshot;

/// What the selector knows of the root's C++. The first call builds the index.
pub fn library(snapshot: &Snapshot) -> Arc<Library> {
    selector::library(snapshot.db()).clone()
}

/// A range of bytes in a C++ file, as it is now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CppLocation {
    /// The file.
    pub path: PathBuf,
    /// The bytes in it.
    pub range: TextRange,
}

fn text_range(range: Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(range.start as u32), TextSize::new(range.end as u32))
}

impl CppLocation {
    fn new(path: &Path, range: Range<usize>) -> Self {
        Self { path: path.to_owned(), range: text_range(range) }
    }
}

impl From<CppPlace> for CppLocation {
    fn from(place: CppPlace) -> Self {
        Self::new(&place.path, place.range)
    }
}

/// Where a name in the C++ of a `.td` file leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A definition or `case` that is written by hand.
    Cpp(CppLocation),
    /// The record that generates the name.
    TableGen(Place),
}

impl From<CppPlace> for Destination {
    fn from(place: CppPlace) -> Self {
        Self::Cpp(place.into())
    }
}
