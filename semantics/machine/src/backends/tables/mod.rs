//! Searchable tables.

pub(super) mod codes;

use super::Build;
use crate::Finding;
use evaluate::World;

pub(super) fn check(_: &World, _: &Build) -> Vec<Finding> {
    Vec::new()
}
