//! Reads and runs C++ on values that may be unknown.
//!
//! [`source`] finds the declarations in C++ text, [`syntax`] parses one when it is first needed,
//! [`Program`] looks names up, and [`run`] interprets the code.
//!
//! This crate never knows records, patterns, the matcher or what a DAG is. It holds the nodes of a
//! DAG as plain handles, and all that LLVM's classes do reaches it through [`run::Host`].

mod handles;
mod memo;
mod program;
pub mod run;
pub mod source;
pub mod syntax;
mod value_type;

pub use handles::{NodeId, NodeValue};
pub use memo::Memo;
pub use program::{Items, Program, last_name};
pub use value_type::ValueType;
