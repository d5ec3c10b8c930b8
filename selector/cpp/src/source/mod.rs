//! The C++ files of a target: their tokens, what they declare, and an index over all of them.

mod file;
mod index;
mod macros;
mod outline;
mod tables;
mod tokens;

pub use file::{CppPlace, QualifiedName, SourceFile};
pub use index::Item;
pub(crate) use index::ItemId;
pub(crate) use index::is_within;
pub use index::{Index, Sources, is_cpp_file, with_tables};
pub use outline::{Declaration, Include, Kind, Outline};
