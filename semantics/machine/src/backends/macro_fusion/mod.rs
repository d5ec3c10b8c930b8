//! Macro fusion.

pub(super) mod codes;

use super::Build;
use crate::{Finding, Target};
use evaluate::World;

pub(super) fn check(_: &World, _: &Target, _: &Build) -> Vec<Finding> {
    Vec::new()
}
