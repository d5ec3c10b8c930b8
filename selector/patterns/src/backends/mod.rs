//! What the backends of `llvm-tblgen` reject in patterns that compile.

mod fast_isel;
mod global_isel;
mod predicates;

use evaluate::World;
use machine::backends::{Backend, Build};
use machine::{Finding, Target};

use super::PatternSet;
pub use global_isel::{GlobalIsel, Obstacle, Skip};

/// The mistakes in `set` that only some backend notices, each as severe as `build` makes it.
pub fn check_backends(
    world: &World,
    target: &Target,
    set: &PatternSet,
    build: &Build,
) -> Vec<Finding> {
    let mut findings = predicates::check(world, set);
    // What these two reject is usual and harmless in a target that does not use them.
    if build.runs(Backend::FastIsel, world) {
        findings.extend(fast_isel::check(world, target, set));
    }
    if build.runs(Backend::GlobalIsel, world) {
        findings.extend(global_isel::check(world, set));
    }
    build.weigh(world, findings)
}
