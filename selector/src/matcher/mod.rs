//! The selector's run time: which pattern wins at each node of a sample, and why the others lose.
//!
//! Each pattern is compiled to a list of checks when it is first tried ([`program`]). One
//! interpreter runs them ([`run`]) for both questions: the first check that fails is the reason.
//! Every check answers yes, no or unknown. A pattern that hangs on undecided C++ stays a
//! contender and the search goes on, so an answer is certain only if nothing before it could win.

mod block;
mod checks;
mod emit;
mod example;
mod explain;
mod likelihood;
mod listing;
mod matrix;
pub(crate) mod program;
mod question;
mod queue;
mod reach;
mod remarks;
mod remedy;
mod run;
mod select;
pub(crate) mod sieve;
#[cfg(test)]
mod tests;
mod text;

pub use crate::context::Selector;
pub use crate::subtarget::{Settings, SettingsError, Subtarget};
pub use example::Example;
pub use explain::{Candidate, Outcome};
pub use listing::Line;
pub use matrix::{Cell, Matrix, Support, Treatment};
pub use program::Stage;
pub(crate) use reach::Footprint;
pub use reach::{Reach, counted_instructions, is_same_code};
pub use remarks::Remark;
pub use remedy::Remedy;
pub use run::Doubt;
pub use select::{Contender, Decision, Detail, Hand, Rewrite, Selection, Verdict};

pub use text::{node_label, shown_operands};
