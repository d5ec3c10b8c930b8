//! Builds records from classes, multiclasses and loops.
//!
//! Mirrors the behaviour of `llvm/lib/TableGen/TGParser.cpp`.

pub(crate) mod expand;
pub(crate) mod finish;
pub(crate) mod inherit;
pub(crate) mod instance;
