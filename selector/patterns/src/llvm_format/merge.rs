//! Tells which patterns leave no trace in LLVM's matcher table.
//!
//! The table shares the leading checks of neighbouring patterns. Two patterns with the same matcher
//! are thus merged into the first, unless a pattern between them stands in the way: one that parts
//! from them at a check which does not rule them out.

use std::mem::discriminant;

use evaluate::World;
use rustc_hash::FxHashMap;

use super::checks::{Check, Step, steps};
use crate::outline::Outline;
use crate::{NodeKind, Pattern, PatternSet};

/// For each pattern, whether it is merged into an earlier one.
pub(super) fn merged(world: &World, set: &PatternSet) -> Vec<bool> {
    // For each root, its patterns so far, and the position among them of the last with each matcher.
    let mut groups: FxHashMap<_, (Vec<Pattern>, FxHashMap<Outline, usize>)> = FxHashMap::default();
    let is_merged = |pattern| {
        let Pattern { form, .. } = pattern;
        let (earlier, last_with) = groups.entry(form.root).or_default();
        let twin = last_with.insert(Outline::new(world, pattern), earlier.len());
        earlier.push(pattern);
        // Any other result ends in a step that names its pattern, and so equals no other step.
        let is_mergeable = matches!(pattern.result().kind(), NodeKind::Instruction(_));
        twin.filter(|_| is_mergeable).is_some_and(|twin| {
            let own = steps(world, set, pattern);
            earlier[twin + 1..earlier.len() - 1]
                .iter()
                .all(|&between| can_pass(&own, steps(world, set, between)))
        })
    };
    set.patterns().map(is_merged).collect()
}

/// Whether the table can take a pattern with the steps `own` past the earlier one with `other`.
fn can_pass<'w>(own: &[Step<'w>], mut other: Vec<Step<'w>>) -> bool {
    for step in own {
        // The first step of the same kind counts, if it can be brought to the front.
        let Some(position) = other.iter().position(|candidate| is_same_kind(step, candidate))
        else {
            return false;
        };
        if !other[..position].iter().all(|before| can_swap(&before.0, &step.0)) {
            return false;
        }
        let found = other.remove(position);
        if found != *step || step.0 == Check::Emit {
            return excludes(step, &found);
        }
    }
    false
}

fn is_same_kind(left: &Step, right: &Step) -> bool {
    let is_same_leaf = match (&left.0, &right.0) {
        (
            Check::Leaf(NodeKind::AllOnes(_) | NodeKind::AllZeros(_)),
            Check::Leaf(NodeKind::AllOnes(_) | NodeKind::AllZeros(_)),
        ) => true,
        (Check::Leaf(left), Check::Leaf(right)) => discriminant(left) == discriminant(right),
        _ => true,
    };
    discriminant(&left.0) == discriminant(&right.0)
        && is_same_leaf
        && left.1.is_some() == right.1.is_some()
}

fn can_swap(first: &Check, second: &Check) -> bool {
    let is_movable = |check: &Check| {
        !matches!(
            check,
            Check::Enter(_)
                | Check::EnterSibling(_)
                | Check::Leave
                | Check::Capture(_)
                | Check::Complex(_)
                | Check::Emit
        )
    };
    is_movable(first)
        && is_movable(second)
        && (first, second) != (&Check::Remember, &Check::Remember)
}

/// Whether no node passes both of two different steps of one kind.
fn excludes(left: &Step, right: &Step) -> bool {
    left.1 == right.1
        && matches!(
            left.0,
            Check::Opcode(_)
                | Check::Type(_)
                | Check::Integer(_)
                | Check::Intrinsic(_)
                | Check::Leaf(_)
        )
}
