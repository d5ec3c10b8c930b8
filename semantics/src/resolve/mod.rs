//! Names in source text.
