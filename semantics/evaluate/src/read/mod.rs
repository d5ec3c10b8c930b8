//! Reads the text: statements, and the values written in them.
//!
//! Mirrors the behaviour of `llvm/lib/TableGen/TGParser.cpp`.

pub(crate) mod arguments;
pub(crate) mod body;
pub(crate) mod definition;
pub(crate) mod expression;
pub(crate) mod operation;
pub(crate) mod range;
pub(crate) mod scope;
pub(crate) mod statement;
pub(crate) mod unit;
