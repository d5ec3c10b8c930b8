//! Reuses what earlier runs and earlier statements have done.

pub(crate) mod intern;
pub(crate) mod journal;
pub(crate) mod lookup;
pub(crate) mod numbered;
pub(crate) mod sheet;
pub(crate) mod stretch;
