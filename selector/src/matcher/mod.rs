//! The matcher module.
