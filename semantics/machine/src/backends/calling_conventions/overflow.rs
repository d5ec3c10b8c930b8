//! Finds the types that a convention cannot pass once their registers are taken.

use evaluate::{Record, World};
use names::locate::Site;
use rustc_hash::FxHashSet;

use super::actions;
use crate::{Finding, lints};

/// Conventions can delegate to each other in a circle.
const MOST_STEPS: usize = 10_000;

pub(crate) fn overflows(world: &World) -> Vec<Finding> {
    let conventions = || world.derived_in_order("CallingConv");
    if conventions().flat_map(|it| actions(it).chain([it])).any(Record::is_broken) {
        return Vec::new();
    }
    // After a delegate gives up, its caller goes on.
    let delegates: FxHashSet<_> =
        conventions().flat_map(actions).filter_map(|it| Some(it.def("CC")?.id())).collect();
    let mut findings = Vec::new();
    for entry in conventions().filter(|it| !delegates.contains(&it.id())) {
        let reached = reached_from(entry);
        // One with no stack at all is for results, or is meant to fail.
        if !reached.iter().flat_map(|&it| actions(it)).any(uses_stack) {
            continue;
        }
        let mut seen = FxHashSet::default();
        for convention in reached {
            for (index, action) in convention.defs("Actions").enumerate() {
                let takes_register =
                    action.def("SubAction").is_some_and(|it| it.get("RegList").is_some());
                let mut types =
                    action.defs("VTs").filter(|&it| takes_register && seen.insert(it.id()));
                let is_stuck = |&ty: &Record| !may_pass(entry, vec![ty], &mut { MOST_STEPS });
                findings.extend(types.find(is_stuck).map(|ty| {
                    let message = format!(
                        "once these registers are taken, `{}` has no place for a further {}",
                        entry.name(),
                        ty.name()
                    );
                    let site = Site::field(convention.id(), "Actions").child(index);
                    Finding::new(&lints::MISSING_STACK_RULE, site, message)
                }));
            }
        }
    }
    findings
}

/// `entry`, and those to which it delegates whatever the argument is.
fn reached_from(entry: Record) -> Vec<Record> {
    let (mut reached, mut next) = (vec![entry], 0);
    while let Some(&convention) = reached.get(next) {
        let new = convention
            .defs("Actions")
            .filter_map(|it| it.def("CC"))
            .find(|it| !reached.contains(it));
        reached.extend(new);
        next += 1;
    }
    reached
}

fn uses_stack(action: Record) -> bool {
    ["CCAssignToStack", "CCAssignToStackWithShadow", "CCAssignToRegAndStack"]
        .iter()
        .any(|&it| action.is_a(it))
}

/// Whether some rule may place an argument of one of `types` without a register.
fn may_pass<'w>(convention: Record<'w>, mut types: Vec<Record<'w>>, room: &mut usize) -> bool {
    if convention.bit("Custom") == Some(true) {
        return true;
    }
    for mut action in convention.defs("Actions") {
        let mut taken = types.clone();
        while let Some(guarded) = action.def("SubAction").filter(|_| *room > 0) {
            if action.is_a("CCIfType") {
                taken.retain(|&ty| action.defs("VTs").any(|it| it == ty));
            }
            (action, *room) = (guarded, *room - 1);
        }
        // Each delegation takes a frame of the stack.
        *room = room.saturating_sub(if action.is_a("CCDelegateTo") { 100 } else { 1 });
        if *room == 0 {
            return true;
        }
        if taken.is_empty() {
            continue;
        }
        if uses_stack(action)
            || action.is_a("CCCustom")
            || action.def("CC").is_some_and(|it| may_pass(it, taken, room))
        {
            return true;
        }
        types.extend(action.def("DestTy").filter(|it| !types.contains(it)));
    }
    false
}
