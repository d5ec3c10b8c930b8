//! Reuses what earlier runs and earlier statements have done.

pub(crate) mod intern;
pub(crate) mod journal;
pub(crate) mod lookup;
