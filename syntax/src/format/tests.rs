use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{apply, edits};
use crate::{NodeOrToken, SyntaxKind, parse};

fn format(text: &str) -> Option<String> {
    Some(apply(text, &edits(&parse(text, &[]))?))
}

fn tokens(text: &str) -> Vec<(SyntaxKind, String)> {
    let all =
        parse(text, &[]).syntax().descendants_with_tokens().filter_map(NodeOrToken::into_token);
    all.filter(|it| it.kind() != SyntaxKind::Whitespace)
        .map(|it| (it.kind(), it.text().to_owned()))
        .collect()
}

/// Formats, and holds the result to the promises that the formatter makes for every text.
fn formatted(text: &str) -> String {
    let result = format(text).expect("the text has no syntax errors");
    assert_eq!(tokens(&result), tokens(text));
    assert_eq!(format(&result).as_ref(), Some(&result), "a second run changed it");
    result
}

fn check(text: &str, expected: &Expect) {
    expected.assert_eq(&formatted(text));
}

fn check_unchanged(text: &str) {
    assert_eq!(formatted(text), text);
}

const MESSY: &str = "\
  class   A<int x,int y>:B< x ,y >{
int z=!add( x,y ) ;  \t
      // About w.
      bits<2> w  =  {0,1};
   }
multiclass M<int n>{
foreach i=0...3 in {
if n then{
def _#i : A<n,
            i>;
}
    else {
 defm X:N;
}
}
}";

#[test]
fn mends_indentation_and_spacing() {
    check(
        MESSY,
        &expect![[r#"
            class A<int x, int y> : B<x, y> {
              int z = !add(x, y);
              // About w.
              bits<2> w = {0,1};
            }
            multiclass M<int n> {
              foreach i = 0...3 in {
                if n then {
                  def _#i : A<n,
                              i>;
                }
                else {
                  defm X : N;
                }
              }
            }
        "#]],
    );
}

#[test]
fn keeps_aligned_columns() {
    check_unchanged("def A   : R< 1, \"a\">;  // one\ndef BBB : R<10, \"b\">;  // two\n");
    check_unchanged("def A:Pattern<(a b),\n              (c d)>;\n");
    check_unchanged("def A { let x = 1;\n        let y = 2; }\n");
}

#[test]
fn a_let_block_may_be_flush_or_indented() {
    check_unchanged(
        "let x = 1 in {\ndef A;\nlet y = 2 in\ndef B;\n}\nlet x = 1 in {\n  def C;\n}\n",
    );
    assert_eq!(
        formatted("let x = 1 in {\ndef A;\n def B;\ndef C;\n}\n"),
        "let x = 1 in {\ndef A;\ndef B;\ndef C;\n}\n"
    );
}

#[test]
fn follows_the_step_of_the_text() {
    assert_eq!(
        formatted("def A {\n    int x;\n  int y;\n}\n"),
        "def A {\n    int x;\n    int y;\n}\n"
    );
    assert_eq!(formatted("def A {\n\tint x;\n  int y;\n}\n"), "def A {\n\tint x;\n\tint y;\n}\n");
}

#[test]
fn keeps_code_comments_and_skipped_text() {
    check_unchanged(
        "def A {\n  code c = [{ a  ;  \n      b }];\n/* x  \n y */\n#ifdef N\n int   z ;\n#endif\n}\n",
    );
    check_unchanged("defvar v = [ {0, 1} ];\n");
}

#[test]
fn keeps_line_ends() {
    assert_eq!(formatted("def A {  \r\nint x;\r\n} "), "def A {\r\n  int x;\r\n}\r\n");
    assert_eq!(formatted("\u{feff} def A;\rdef B;"), "\u{feff}def A;\rdef B;\r");
    check_unchanged("");
}

#[test]
fn leaves_generated_text_alone() {
    check_unchanged("// Generated file. DO NOT EDIT!\ndef  A {\nint x;\n}\n");
}

#[test]
fn leaves_broken_text_alone() {
    assert_eq!(format("def   A {"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_layout_keeps_its_tokens_and_settles(gaps in prop::collection::vec(0..9usize, 200)) {
        const GAPS: [&str; 9] = [" ", " ", "  ", "\t", "\n", "\n  ", "\n    ", " // c\n", "\n/* c */ "];
        let tokens = tokens(&format!("{MESSY} let a = 1 in let b = 2 in {{ def C; def D {{ int x; }} }}"));
        let code = tokens.iter().filter(|(kind, _)| !kind.is_trivia());
        let text: String = code.zip(gaps).flat_map(|((_, text), gap)| [text, GAPS[gap]]).collect();
        // At the start of a line, a paste may read as a directive.
        prop_assume!(format(&text).is_some());
        formatted(&text);
    }
}
