//! Parsing an edit gives what parsing the whole text does.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::assert_same_shape;
use super::robustness::fragment;
use crate::ast::Navigate;
use crate::reparse::spliced;
use crate::{Parse, parse};

const TEXT: &str = r#"include "a.td"
class A<int x> { int y = x; }
def B : A<1>; def C : A<2>;
// A comment.
  let y = 2 in {
    def D : A<3> { code c = [{ return; }]; }
  }
if 1 then def E; else def F;
def Broken : ;
defvar list_ = [1, 2];
foreach i = [1] in def G#i;
def H;
#ifdef X
def Hidden;
#endif
include "b.td"
def I;
def J;
def K;
"#;

/// Each token is the same in its section as in the whole tree, which is the same without sections.
fn assert_sections_agree(text: &str) {
    let lazy = crate::parse_lazily(text.into(), &[]);
    let offsets = || (0..text.len() as u32).map(crate::TextSize::new);
    let token = |root: crate::SyntaxNode, offset| root.token_after(offset).map(|it| (*it).clone());
    let alone: Vec<_> = offsets().map(|it| token(lazy.syntax_around(it), it)).collect();
    assert_eq!(alone, Vec::from_iter(offsets().map(|it| token(lazy.syntax(), it))), "{text}");
    assert_eq!(lazy.syntax().green(), parse(text, &[]).syntax().green(), "{text}");
    assert_eq!(lazy.syntax().to_string(), text);
}

#[test]
fn a_section_has_the_comments_of_its_statements_and_little_else() {
    let lazy = crate::parse_lazily(TEXT.into(), &[]);
    let section = lazy.syntax_around((TEXT.find("def D").unwrap() as u32).into()).to_string();
    let section = section.trim_start_matches('~');
    assert!(
        section.starts_with("\n// A comment.\n  let y") && section.ends_with("\n  }"),
        "{section}"
    );
}

fn edit(old: &Parse, text: &str) -> Parse {
    let (new, whole) = (old.reparse(text.into(), &[]), parse(text, &[]));
    assert_sections_agree(text);
    assert_eq!(new.syntax().green(), whole.syntax().green(), "{text}");
    assert_same_shape(new.cursor(), &whole.syntax());
    assert_eq!(
        (new.errors(), new.events(), new.inactive_ranges(), new.0.is_local),
        (whole.errors(), whole.events(), whole.inactive_ranges(), whole.0.is_local),
        "{text}"
    );
    new
}

#[test]
fn a_statement_that_is_being_typed_is_parsed_alone() {
    for place in ["defvar", "foreach", "def K"] {
        let (mut old, typed) = (parse(TEXT, &[]), "def New : A<!add(1, 2)>;");
        for length in 0..=typed.len() {
            let text = TEXT.replace(place, &format!("{}\n{place}", &typed[..length]));
            let is_bad_token = ["!", "!a", "!ad"].iter().any(|it| typed[..length].ends_with(it));
            let is_quick = spliced(&old.0, &text.as_str().into(), &[]).is_some();
            assert!(is_quick || is_bad_token || !old.0.is_local, "{text}");
            old = edit(&old, &text);
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_edits_give_the_whole_parse(
        edits in prop::collection::vec((0..TEXT.len(), 0..12_usize, fragment()), 1..5),
    ) {
        let (mut text, mut old) = (TEXT.to_owned(), parse(TEXT, &[]));
        for (start, length, new) in edits {
            let [start, end] = [start, start + length].map(|it| text.floor_char_boundary(it));
            text.replace_range(start..end, new);
            old = edit(&old, &text);
        }
    }
}
