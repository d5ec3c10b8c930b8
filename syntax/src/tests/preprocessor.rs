//! Directives and skipped regions.

use expect_test::expect;

use super::{errors, parse};
use crate::ast::AstNode;
use crate::{Macro, TextSize};

fn active(text: &str, macros: &[Macro]) -> String {
    let parse = crate::parse(text, macros);
    assert_eq!(parse.errors(), []);
    assert_eq!(parse.syntax().to_string(), text);
    parse.tree().statements().map(|statement| statement.syntax().to_string()).collect()
}

#[test]
fn conditionals_nest() {
    let text = "#define A\n#ifdef A\n#ifndef A\ndef a;\n#ifdef A\n#else\n#endif\n#else // c\ndef b;\n\
                #endif\n#else\ndef c;\n#define B\n#endif\n#ifdef B\ndef d;\n#endif";
    assert_eq!(active(text, &[]), "def b;");
    assert_eq!(active(&text.replace('\n', "\r"), &[]), "def b;");
}

#[test]
fn an_outside_macro_holds_from_its_offset() {
    let text = "#ifdef A\ndef a;\n#endif\n#ifdef A\ndef b;\n#endif\n";
    let from = |offset| [Macro { name: "A".into(), from: TextSize::new(offset) }];
    assert_eq!(active(text, &from(0)), "def a;def b;");
    assert_eq!(active(text, &from(22)), "def b;");
}

#[test]
fn a_directive_must_start_its_line() {
    assert_eq!(
        active("def a #define ;\n /* c */ #ifdef A\ndef b;\n#endif\n", &[]),
        "def a #define ;"
    );
    assert_eq!(active("def a\n#defined;", &[]), "def a\n#defined;");
}

#[test]
fn only_a_comment_at_the_start_of_a_skipped_line_hides_directives() {
    assert_eq!(active("#ifdef A\n/*\n#endif\n*/ \" @\n#endif\ndef a;", &[]), "def a;");
    assert_eq!(active("#ifdef A\nx /*\n#endif\ndef a;", &[]), "def a;");
}

#[test]
fn events_and_inactive_ranges() {
    let text = "#ifndef A\n#define A\ninclude \"a.td\"\n#else\n  include \"b.td\"\n#endif\n";
    let parse = parse(text);
    let events = parse.events().iter();
    let events: Vec<_> = events.map(|it| format!("{:?} {}", it.kind, &text[it.range])).collect();
    assert_eq!(events, ["Test { defined: false } A", "Define A", "Include \"a.td\""]);
    let inactive: Vec<_> = parse.inactive_ranges().iter().map(|&range| &text[range]).collect();
    assert_eq!(inactive, ["include \"b.td\""]);
}

#[test]
fn bad_directives() {
    let text = "#else\n#endif\n#define\n#define A B\n#ifdef A\n#else\n#ifdef 1\n#endif x\n#else\n";
    expect![[r#"
        1 `#else`: this `#else` has no `#ifdef` or `#ifndef`
        2 `#endif`: this `#endif` has no `#ifdef` or `#ifndef`
        3 `#define`: expected the name of a macro after this directive
        4 `B`: only a comment may follow a directive
        6 `#else`: this conditional has no `#endif` (10: the file ends here)
        7 `#ifdef`: expected the name of a macro after this directive
        8 `x`: only a comment may follow a directive
        9 `#else`: this conditional already has an `#else`
    "#]]
    .assert_eq(&errors(text));
}
