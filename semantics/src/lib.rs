//! The meaning of TableGen programs: files and includes, the evaluator, record dumps, and the
//! typed model of a target.
//!
//! [`load`] follows the includes of a [`Root`] through a salsa [`Database`], and an [`Evaluator`]
//! turns the result into an immutable [`World`]. This crate knows nothing of LSP or of instruction
//! selection, and reads files only through a [`FileSystem`] that it is given.

mod codes;
mod database;
mod diagnostic;
pub mod dump;
mod evaluate;
mod files;
pub mod fixture;
mod limits;
pub mod locate;
mod program;
mod store;
pub mod target;
mod world;

pub use codes::CODES;
pub use database::{Database, FileSystem};
pub use diagnostic::{Code, Diagnostic, Fix, Note, Place, Severity, closest_name};
pub use evaluate::{Cancelled, Evaluator, Observer, Progress, evaluate};
pub use files::{Contents, Encoding, File, Files, decode};
pub use program::{Program, Root, Source, Tree, load};
pub use rowan::{TextRange, TextSize};
pub use store::{Name, OriginKind, RecordId, ValueId};
pub use world::{
    Argument, Bits, Class, Dag, Field, Key, List, Multiclass, Origin, Record, TemplateArgument,
    Type, TypeKind, Value, ValueKind, Variable, World,
};

/// Runs one level of a recursion whose depth the input decides, on more stack if little is left.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
