//! The TableGen language: includes, the evaluator, and the [`World`] of records that it makes.
//!
//! [`load`] follows the includes of a [`Root`], and an [`Evaluator`] turns the result into an
//! immutable [`World`]. This crate knows nothing of salsa or of targets, and reaches text only
//! through the [`Files`] that it is given.
//!
//! One `Engine` does a run. Its stages are the folders `read`, `construct`, `rewrite`, `explain`
//! and `reuse`.

mod cancellation;
pub mod codes;
mod construct;
mod diagnostic;
pub mod dump;
mod engine;
mod evaluator;
mod explain;
mod files;
pub mod fixture;
pub mod limits;
mod program;
mod read;
mod reuse;
mod rewrite;
mod splice;
mod store;
#[cfg(test)]
mod tests;
mod world;

pub use cancellation::{Cancellation, Cancelled};
pub use codes::{CODES, REDECLARED_FIELD, REPLACED_PREDICATES};
pub use diagnostic::{Code, Diagnostic, Fix, Note, Place, Severity, closest_name};
pub use evaluator::{Evaluator, Observer, Progress, evaluate};
pub use files::{Contents, Encoding, File, Files, Texts, decode, tested_macros};
pub use program::{Program, Root, Source, Tree, load};
pub use rowan::{TextRange, TextSize};
pub use store::{Name, OriginKind, RecordId, ValueId};
pub use world::{
    Argument, Bits, Changes, Class, Dag, Field, Key, List, Multiclass, Order, Origin, Reads,
    Record, TemplateArgument, Type, TypeKind, Value, ValueKind, Variable, World,
};

/// Runs one level of a recursion whose depth the input decides, on more stack if little is left.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
