//! The dag module.
