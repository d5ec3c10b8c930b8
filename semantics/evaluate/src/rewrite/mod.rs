//! Rewrites values: substitutes variables, folds operators and converts types.
//!
//! Mirrors the behaviour of `llvm/lib/TableGen/Record.cpp`.

pub(crate) mod apply;
pub(crate) mod convert;
pub(crate) mod fold;
pub(crate) mod fold_dag;
pub(crate) mod fold_list;
pub(crate) mod fold_string;
pub(crate) mod substitute;
pub(crate) mod substitute_bits;
