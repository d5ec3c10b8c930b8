//! A mistake gives one error, and costs no other statement its place.

use expect_test::expect;

use super::{errors, parse};
use crate::SyntaxKind::{self, Def, Error, Foreach, Let, Multiclass};

/// Each `def` by name, with a `>` for each statement around it.
fn levels(text: &str) -> String {
    let defs = parse(text).syntax().descendants().filter(|node| node.kind() == Def);
    let defs = defs.filter(|def| def.parent().is_some_and(|parent| parent.kind() != Error));
    let is_outer = |kind: SyntaxKind| matches!(kind, Foreach | Let | Multiclass);
    let lines = defs.map(|def| {
        let depth = def.ancestors().filter(|node| is_outer(node.kind())).count();
        ">".repeat(depth) + &def.first_child().map(|name| name.to_string()).unwrap_or_default()
    });
    lines.collect::<Vec<_>>().join(" ")
}

const CORRECT: &str = r#"
class Base<int n, string s = "x"> {
  int Size = n;
  list<int> Items = [1, 2];
  bits<4> Low = { 1, 0, n{1-0} };
}
def a : Base<1, "one">;
multiclass M<int n> {
  def b : Base<!add(n, 1)> {
    let Size = 2;
    dag Operands = (a 1:$x, (a $y));
  }
  foreach i = [1, 2] in {
    def c : Base<i>;
  }
  def d : Base<n>;
}
let Size = 4, Items = [3] in {
  def e : Base<2> { let Size = 1; }
  defm f : M<3>;
}
def g : Base<5>;
"#;

#[test]
fn any_missing_terminator_gives_one_error_and_moves_no_statement() {
    let expected = levels(CORRECT);
    assert_eq!(expected, "a >b >>c >d >e g");
    for (offset, mark) in CORRECT.match_indices([';', '}', ']', ')', '>', '"']) {
        let text = format!("{}{}", &CORRECT[..offset], &CORRECT[offset + 1..]);
        let errors = errors(&text);
        assert_eq!(errors.lines().count(), 1, "without {mark} at {offset}:{text}{errors}");
        assert_eq!(levels(&text), expected, "without {mark} at {offset}:{text}");
    }
}

#[test]
fn a_missing_opener_or_separator_gives_one_error() {
    for (offset, mark) in CORRECT.match_indices(['[', '(', '<', ',', ':', '=']) {
        let text = format!("{} {}", &CORRECT[..offset], &CORRECT[offset + 1..]);
        let errors = errors(&text);
        assert!(errors.lines().count() <= 1, "without {mark} at {offset}:{text}{errors}");
        assert!(levels(&text).ends_with(">>c >d >e g"), "without {mark} at {offset}:{text}");
    }
}

#[test]
fn every_error_starts_in_the_statement_that_it_spoils() {
    let text = "def a : B<1>\n\ndef b;\ndef c {\n  int x = 1;\n\ndef d;\ndefvar e =\n";
    let parse = parse(text);
    let counts = parse.syntax().children().map(|node| parse.errors_in(node.text_range()).len());
    assert_eq!(counts.collect::<Vec<_>>(), [1, 0, 1, 0, 1]);
    expect![[r#"
        1 `>`: expected `;` or `{` after `>` (3: this comes next)
        4 `{`: this `{` has no matching `}` (7: the body seems to end before this)
        8 `=`: expected a value after `=` (9: the file ends here)
    "#]]
    .assert_eq(&errors(text));
}

#[test]
fn indentation_does_not_matter_in_correct_text() {
    let text = "let x = 1 in {\n    def a;\ndef b {\nlet y = 1;\n}\n  }\ndef c;";
    assert_eq!((errors(text).as_str(), levels(text).as_str()), ("", ">a >b c"));
}

#[test]
fn an_unclosed_block_without_indentation_ends_at_an_empty_line() {
    let text = "let x = 1 in {\ndef a;\ndef b;\n\ndef c;\n";
    assert_eq!(levels(text), ">a >b c");
    expect![[r#"
        1 `{`: this `{` has no matching `}` (5: the block seems to end before this)
    "#]]
    .assert_eq(&errors(text));
}

#[test]
fn several_unclosed_blocks() {
    let text = "multiclass M {\n  def a;\n".repeat(6) + "def b;\n";
    assert_eq!(levels(&text), ">a >a >a >a >a >a b");
    assert_eq!(errors(&text).lines().count(), 6);
}

#[test]
fn mistakes_in_and_around_bodies() {
    let text = r#"
def a : B
  let x = 1;
}
def b {
  def inner;
  let x = 1 in { let y = 2; }
  int in = 1;
  Half
  let z = 3;
}
def c { code text = [{ open;
  more
def d;
}
multiclass M
  def e;
}
foreach i = [1] {
  def f;
}
def g;
"#;
    assert_eq!(levels(text), "a b c d >e >f g");
    expect![[r#"
        2 `B`: expected `{` after `B` (3: this comes next)
        6 `def`: `def` is not allowed inside the body of a record
        7 `in`: expected `;`, found `in`
        8 `in`: expected a name, found `in`
        9 `Half`: expected a name after `Half` (10: this comes next)
        12 `[{`: this code block has no closing `}]`
        15 `}`: expected a statement, found `}`
        16 `M`: expected `{` after `M` (17: this comes next)
        19 `{`: expected `in`, found `{`
    "#]]
    .assert_eq(&errors(text));
}
