//! The patterns module.
