//! The meaning of TableGen programs.

pub mod locate;
pub mod resolve;
pub mod target;
