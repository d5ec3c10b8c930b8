//! TableGen text as a lossless tree.

pub mod format;
