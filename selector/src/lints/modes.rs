//! Patterns that a fixed type removes from a hardware mode.

use evaluate::{RecordId, Value};
use machine::lints::CONFINED_TO_MODE;
use machine::{Finding, ModeId};
use names::locate::Site;
use patterns::{NodeKind, Pattern};
use rustc_hash::FxHashSet;

use super::Subject;
use super::predicates::{Conditions, is_generic};

pub(super) fn check(subject: Subject) -> Vec<Finding> {
    if subject.target.modes().len() < 2 {
        return Vec::new();
    }
    let conditions = Conditions::new(subject);
    let modes = subject.target.modes().iter();
    let of_modes: FxHashSet<_> =
        modes.flat_map(|(it, _)| conditions.of_mode(it).features()).map(|it| it.0).collect();
    // A predicate that is not understood may be about the mode.
    let chooses_mode = |predicate: RecordId| {
        let condition = conditions.of(predicate);
        let named: Vec<_> = condition.features().into_iter().map(|it| it.0).collect();
        let implied = subject.target.subtargets().derivation(&named);
        !condition.is_transparent() || implied.keys().any(|it| of_modes.contains(it))
    };
    let confined = |pattern: Pattern| {
        let lost = pattern.lost_modes().next().filter(|_| is_generic(pattern.source()))?;
        // An intrinsic may exist for one width only.
        if matches!(pattern.source().kind(), NodeKind::Intrinsic(_)) {
            return None;
        }
        let (site, fixed, by_mode) = written_types(subject, pattern, lost)?;
        let of_instructions = pattern.result().descendants().filter_map(|it| match it.kind() {
            NodeKind::Instruction(record) => Some(subject.world.record(record).defs("Predicates")),
            _ => None,
        });
        let mut predicates =
            of_instructions.flatten().map(|it| it.id()).chain(pattern.predicates().iter().copied());
        if predicates.any(chooses_mode) {
            return None;
        }
        let [fixed, by_mode] =
            [fixed, by_mode].map(|it| subject.world.record(it).name().into_owned());
        let mode = &subject.target.modes()[lost].name;
        let message = format!(
            "`{fixed}` removes this pattern from the mode `{mode}`, though no predicate asks for that"
        );
        Some(Finding::new(&CONFINED_TO_MODE, site, message).with_suggestion(&fixed, Some(by_mode)))
    };
    subject.patterns.written().filter_map(confined).collect()
}

/// A fixed type in the source, and a type by mode that is the same but for the mode `lost`.
fn written_types(
    subject: Subject,
    pattern: Pattern,
    lost: ModeId,
) -> Option<(Site, RecordId, RecordId)> {
    let (world, types) = (subject.world, subject.target.value_types());
    let record = world.record(pattern.record());
    let source = record.get("PatternToMatch").or_else(|| record.list("Pattern").get(0))?;
    let by_mode = || world.derived_in_order("ValueTypeByHwMode").filter(|it| !it.is_anonymous());
    let used: Vec<_> = pattern.source().descendants().flat_map(|it| it.types()).collect();
    let mut pending: Vec<(Site, Value)> = vec![(pattern.site(), source)];
    let mut written = Vec::new();
    while let Some((site, value)) = pending.pop() {
        let (site, head) = match value.dag() {
            Some(dag) => {
                pending.extend(
                    dag.arguments()
                        .enumerate()
                        .rev()
                        .map(|(at, it)| (site.clone().child(at), it.value)),
                );
                (site.operator(), dag.operator())
            }
            None => (site, value),
        };
        written.extend(head.def().map(|it| (site, it)));
    }
    written.iter().find_map(|(site, fixed)| {
        let ty = types.of_record(fixed.id())?.simple().filter(|it| used.contains(it))?;
        let fits = |it: &evaluate::Record| {
            types
                .of_record(it.id())
                .is_some_and(|it| it.get(lost) != Some(ty) && it.iter().any(|(_, it)| it == ty))
        };
        let meant = written.iter().map(|it| it.1).find(fits).or_else(|| by_mode().find(fits))?;
        Some((site.clone(), fixed.id(), meant.id()))
    })
}
