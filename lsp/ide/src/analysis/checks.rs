//! The diagnostics that lie beyond the language: those of LLVM's backends, and of samples.

use evaluate::{Diagnostic, File};
use machine::backends::schedules::Depth;
use semantics::Database;

use super::Snapshot;
use crate::selection;

/// Whether someone who has `file` open cares for the patterns, which are costly to build.
pub fn bears_on_patterns(snapshot: &Snapshot, file: File) -> bool {
    const CLASSES: [&str; 5] =
        ["Pattern", "SDPatternOperator", "DAGOperand", "ComplexPattern", "Instruction"];
    let world = snapshot.world();
    let defines_record =
        |class| world.derived_in_order(class).any(|it| it.origin().any(|it| it.place.file == file));
    let is_relevant = |class: evaluate::Class<'_>| {
        class.place().file == file && CLASSES.iter().any(|&it| class.is_a(it))
    };
    file == snapshot.root().file
        || snapshot.text(file).contains("@sample")
        || CLASSES.into_iter().any(defines_record)
        || world.classes().into_iter().any(is_relevant)
}

/// Findings that are ready together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    /// Of the target's model, and of each backend that reads no patterns.
    Target,
    /// Of what gives instructions their reads and writes.
    ScheduleRules,
    /// Of the rest of the scheduling models, which is far larger.
    Schedules,
    /// The errors in patterns, fragments and nodes.
    Patterns,
    /// The errors in the flags of instructions, which need all patterns.
    Flags,
    /// The warnings about patterns, which need all patterns ranked.
    Rivals,
    /// What only FastISel or GlobalISel rejects in a pattern.
    OtherSelectors,
    /// Of samples.
    Samples,
    /// What LLVM accepts in silence.
    Lints,
}

/// Checks the areas in parallel, and passes on each when it is done, so that none waits for a
/// slower one. The snapshot's evaluation must be current.
pub fn check_areas<T: Send>(
    snapshot: &Snapshot,
    with_patterns: bool,
    done: impl Fn(Area, Vec<Diagnostic>) -> T + Sync,
) -> Vec<T> {
    let areas = match with_patterns {
        true => &[
            Area::Patterns,
            Area::Target,
            Area::ScheduleRules,
            Area::Flags,
            Area::Schedules,
            Area::Samples,
            Area::Rivals,
            Area::OtherSelectors,
            Area::Lints,
        ][..],
        false => &[Area::Target, Area::ScheduleRules, Area::Schedules, Area::Lints],
    };
    let waiting = Snapshot { waits_for_patterns: true, ..snapshot.clone() };
    let snapshot_of = waiting.for_helpers();
    let check = |db: &Database, &area: &Area| {
        let snapshot = snapshot_of(db);
        let diagnostics = match area {
            Area::Target => db.target_diagnostics().to_vec(),
            Area::ScheduleRules => db.schedule_diagnostics(&[Depth::Instructions, Depth::Rules]),
            Area::Schedules => db.schedule_diagnostics(&[Depth::Whole]),
            Area::Lints => selector::lints::diagnostics(db, with_patterns),
            Area::Patterns => patterns::own_errors(db),
            Area::Flags => patterns::flag_errors(db),
            _ if snapshot.patterns().is_none() => Vec::new(),
            Area::Rivals => patterns::warnings(db).to_vec(),
            Area::OtherSelectors => patterns::backend_diagnostics(db),
            Area::Samples => {
                // The hints are asked for again once this area is done.
                _ = selection::recorded(db);
                selection::diagnostics(&snapshot)
            }
        };
        done(area, diagnostics)
    };
    // In an editor the first areas must not share the cores with the last.
    match snapshot.db().is_single_run() {
        true => snapshot.db().all_at_once(areas, check),
        false => snapshot.db().in_parallel(areas, check),
    }
}

/// Those of all areas, for a snapshot whose evaluation is current.
pub fn backend_diagnostics(snapshot: &Snapshot, with_patterns: bool) -> Vec<Diagnostic> {
    let mut areas = check_areas(snapshot, with_patterns, |area, diagnostics| (area, diagnostics));
    areas.sort_by_key(|(area, _)| *area);
    areas.into_iter().flat_map(|(_, diagnostics)| diagnostics).collect()
}
