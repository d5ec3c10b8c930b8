//! The diagnostics that lie beyond the language: those of LLVM's backends, and of samples.

use evaluate::{Diagnostic, File, World};
use machine::backends::Check;

use super::Snapshot;
use crate::selection;
use crate::threads::in_background;

/// Beside a language error, more backend errors than this are taken to follow from it.
const MOST_INDEPENDENT_ERRORS: usize = 10;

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
    snapshot.has_patterns()
        || file == snapshot.root().file
        || snapshot.text(file).contains("@sample")
        || CLASSES.into_iter().any(defines_record)
        || world.classes().into_iter().any(is_relevant)
}

/// For a snapshot whose evaluation is current.
pub fn backend_diagnostics(snapshot: &Snapshot, with_patterns: bool) -> Vec<Diagnostic> {
    let world = snapshot.world();
    let mut diagnostics = std::thread::scope(|scope| {
        let of_target = scope.spawn(|| {
            snapshot.target().map(|it| in_background(|| it.diagnostics(world))).unwrap_or_default()
        });
        let patterns = with_patterns.then(|| snapshot.patterns()).flatten();
        let of_patterns = patterns.map(|patterns| in_background(|| patterns.diagnostics(world)));
        let mut all = of_target.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        all.extend(of_patterns.into_iter().flatten());
        all
    });
    let (target, build) = (snapshot.target(), &snapshot.settings().build);
    let mut findings: Vec<_> =
        Check::ALL.iter().flat_map(|it| it.run(world, target, build)).collect();
    if let Some((target, set)) = target.zip(with_patterns.then(|| snapshot.patterns()).flatten()) {
        findings.extend(patterns::check_backends(world, target, set, build));
    }
    diagnostics.extend(machine::place_all(world, findings.iter()));
    snapshot.check_cancelled();
    if with_patterns {
        diagnostics.extend(selection::diagnostics(snapshot));
    }
    drop_follow_on_errors(world, &mut diagnostics);
    diagnostics
}

fn drop_follow_on_errors(world: &World, diagnostics: &mut Vec<Diagnostic>) {
    if world.has_errors()
        && diagnostics.iter().filter(|it| it.is_error()).count() > MOST_INDEPENDENT_ERRORS
    {
        diagnostics.clear();
    }
}
