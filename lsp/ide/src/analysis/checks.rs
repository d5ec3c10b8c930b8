//! The diagnostics that lie beyond the language: those of LLVM's backends, and of samples.

use evaluate::{Diagnostic, File};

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

/// For a snapshot whose evaluation is current.
pub fn backend_diagnostics(snapshot: &Snapshot, with_patterns: bool) -> Vec<Diagnostic> {
    let areas: [fn(&Database) -> &[Diagnostic]; 2] =
        [Database::target_diagnostics, patterns::diagnostics];
    let areas = &areas[..1 + usize::from(with_patterns)];
    let mut diagnostics = snapshot.db().in_parallel(areas, |db, area| area(db).to_vec()).concat();
    if with_patterns && snapshot.patterns().is_some() {
        diagnostics.extend(selection::diagnostics(snapshot));
    }
    diagnostics
}
