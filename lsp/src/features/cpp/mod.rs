//! Joins the two halves of a target: navigation between `.td` and C++ files, and cross-references.

mod files;
mod from_cpp;
mod from_tablegen;
#[cfg(test)]
mod tests;
mod unused;
mod uses;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) use files::library;
pub(crate) use from_cpp::{definition_in_cpp, records_in_cpp};
pub(crate) use from_tablegen::definition;
use selector::cpp::CppPlace;
use semantics::{Place, TextRange, TextSize};
pub(crate) use unused::unused;
pub(crate) use uses::{generated_uses, uses};

/// A range of bytes in a C++ file, as it is now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CppLocation {
    pub(crate) path: PathBuf,
    pub(crate) range: TextRange,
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
pub(crate) enum Destination {
    Cpp(CppLocation),
    TableGen(Place),
}

impl From<CppPlace> for Destination {
    fn from(place: CppPlace) -> Self {
        Self::Cpp(place.into())
    }
}
