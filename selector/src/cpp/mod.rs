//! The cpp module.
