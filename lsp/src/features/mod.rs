//! Editor features.

pub(crate) mod cpp;
pub(crate) mod selection;
