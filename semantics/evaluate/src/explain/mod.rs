//! Explains mistakes, and leaves out those that only follow from others.

pub(crate) mod lost;
pub(crate) mod predicates;
pub(crate) mod publish;
pub(crate) mod report;
pub(crate) mod stuck;
