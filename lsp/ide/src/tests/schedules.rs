use expect_test::expect;

use super::texts;
use crate::analysis::fixture::Fixture;
use crate::definition::definition;
use crate::hover::hover;
use crate::references::references;
use crate::rename::rename;

/// A target with one scheduling model, and then `text`.
fn scheduled(text: &str) -> Fixture {
    Fixture::new(&format!(
        "include \"target.td\"\ninclude \"timing.td\"\n{text}\n//- timing.td\n{}\n//- target.td\n{}\n\
         //- llvm/Target/Target.td\n{}\n//- llvm/Target/GlobalISel/Combine.td\n",
        include_str!("../../../../semantics/machine/src/backends/cases/timing.td"),
        include_str!("../../../../semantics/machine/src/backends/cases/target.td"),
        include_str!("../../../../semantics/machine/src/backends/cases/library.td"),
    ))
}

#[test]
fn an_instruction_shows_its_timing() {
    let last_line = |text| {
        let fixture = scheduled(text);
        let markdown = hover(&fixture.snapshot, fixture.cursor()).unwrap().markdown;
        markdown.lines().last().unwrap().to_owned()
    };
    assert_eq!(last_line("defvar i = <|>MAC;"), "- On `core`: latency 10/1, 7 micro-ops");
    assert_eq!(
        last_line("defvar i = <|>SHL;"),
        "- On `core`: latency 1 to 4, as predicates decide"
    );
}

#[test]
fn a_regex_shows_and_leads_to_its_matches() {
    let fixture = scheduled("defvar d = (instregex \"^M<|>(AC|UL)$\");");
    let markdown = hover(&fixture.snapshot, fixture.cursor()).unwrap().markdown;
    assert_eq!(markdown, "Matches 2 instructions: `MAC`, `MUL`");
    let mut found =
        texts(&fixture, definition(&fixture.snapshot, fixture.cursor()).unwrap().targets);
    found.sort_unstable();
    assert_eq!(found, ["MAC", "MUL"]);
}

#[test]
fn a_regex_is_a_reference_that_a_rename_must_keep() {
    let fixture = scheduled("defvar i = <|>SHL;");
    let uses = references(&fixture.snapshot, fixture.cursor()).unwrap().uses;
    assert_eq!(texts(&fixture, uses.iter().map(|it| it.place)), ["SHL", "SHL", "\"SH\""]);
    assert_eq!(rename(&fixture.snapshot, fixture.cursor(), "SHIFT").unwrap().len(), 2);
    let refusal = rename(&fixture.snapshot, fixture.cursor(), "LSL").unwrap_err();
    expect![
        "Cannot rename: `LSL` would no longer be scheduled through the `instregex` at timing.td:32."
    ]
    .assert_eq(&refusal.to_string());
}
