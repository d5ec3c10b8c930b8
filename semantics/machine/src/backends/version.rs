//! Which LLVM's backends a description is written for.

use crate::instructions::is_before_llvm_17;
use evaluate::World;

/// The major version that the project states.
pub(crate) fn stated_version(world: &World) -> Option<u32> {
    world.version()
}

/// The major version that the project states, or else the one that `Target.td` looks like.
pub(crate) fn llvm_version(world: &World) -> u32 {
    let apparent = || match world.class("RegisterClassLike") {
        Some(_) => 22,
        None if is_before_llvm_17(world) => 16,
        None => 21,
    };
    stated_version(world).unwrap_or_else(apparent)
}
