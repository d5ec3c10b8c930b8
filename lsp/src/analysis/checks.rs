//! The diagnostics that lie beyond the language: those of LLVM's backends, and of samples.

use semantics::{Code, Diagnostic, File, World};

use super::Snapshot;
use crate::features::selection;
use crate::threads::in_background;

/// Beside a language error, more backend errors than this are taken to follow from it.
const MOST_INDEPENDENT_ERRORS: usize = 10;

/// The codes of each area, under the heading that it has in the reference.
fn areas() -> [(&'static str, &'static [&'static Code]); 4] {
    [
        ("The language", semantics::CODES),
        ("[Registers, instructions and subtargets](target-checks.md)", semantics::target::CODES),
        ("[Patterns](pattern-checks.md)", selector::patterns::CODES),
        ("[Samples](selection.md)", selection::CODES),
    ]
}

pub(crate) fn codes() -> impl Iterator<Item = &'static Code> {
    areas().into_iter().flat_map(|(_, codes)| codes).copied()
}

/// Whether someone who has `file` open cares for the patterns, which are costly to build.
pub(crate) fn bears_on_patterns(snapshot: &Snapshot, file: File) -> bool {
    const CLASSES: [&str; 5] =
        ["Pattern", "SDPatternOperator", "DAGOperand", "ComplexPattern", "Instruction"];
    let world = snapshot.world();
    let defines_record =
        |class| world.derived_in_order(class).any(|it| it.origin().any(|it| it.place.file == file));
    let is_relevant = |class: semantics::Class<'_>| {
        class.place().file == file && CLASSES.iter().any(|&it| class.is_a(it))
    };
    snapshot.has_patterns()
        || file == snapshot.root().file
        || snapshot.text(file).contains("@sample")
        || CLASSES.into_iter().any(defines_record)
        || world.classes().into_iter().any(is_relevant)
}

/// For a snapshot whose evaluation is current.
pub(crate) fn backend_diagnostics(snapshot: &Snapshot, with_patterns: bool) -> Vec<Diagnostic> {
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fmt::Write;

    use super::{areas, codes};

    const INTRODUCTION: &str = "\
# Diagnostics

<!-- Generated from the tables of codes. Refresh with `UPDATE_EXPECT=1 cargo test -p tdls reference`. -->

Each diagnostic has a code, which never changes. `--allow CODE` turns one off and `--deny CODE` makes it an error. The
table `diagnostics` of [`tdls.toml` or the editor's settings](configuration.md) does the same.

The checks beyond the language run only if the program defines a `Target`. While the language has errors, they are
shown only if they find at most ten errors, since more are likely to follow from those. In the editor, patterns are
checked once a file is open that bears on them.
";

    #[test]
    fn the_reference_lists_every_code() {
        let mut text = INTRODUCTION.to_owned();
        for (heading, codes) in areas() {
            write!(text, "\n## {heading}\n\n| Code | Severity | Meaning |\n|---|---|---|\n")
                .unwrap();
            for code in codes {
                let severity = format!("{:?}", code.severity).to_lowercase();
                writeln!(
                    text,
                    "| `{}` | {severity} | {} |",
                    code.name,
                    code.summary.replace('|', "\\|")
                )
                .unwrap();
            }
        }
        expect_test::expect_file!["../../../docs/diagnostics.md"].assert_eq(&text);
    }

    #[test]
    fn no_two_codes_share_a_name() {
        let mut names = BTreeSet::new();
        assert_eq!(codes().map(|code| code.name).find(|name| !names.insert(*name)), None);
    }
}
