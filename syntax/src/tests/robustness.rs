//! No text makes the parser panic, hang or overflow a small stack.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::parse;
use crate::{ErrorKind, NESTING_LIMIT, SyntaxKind};

pub(super) fn fragment() -> impl Strategy<Value = &'static str> {
    let others = [
        " ",
        " ",
        "\n",
        "\n  ",
        "\r",
        "\t",
        "a",
        "b ",
        "1",
        "-2",
        "0b1",
        "0x",
        "\"",
        "\"s\"",
        "\\",
        "$",
        "$x",
        "[{",
        "}]",
        "/*",
        "*/",
        "//",
        "!",
        "!cond",
        "!switch",
        "!cast",
        "!foldl",
        "é",
        "\0",
        "\u{feff}",
        "\n#ifdef A",
        "\n#ifndef A",
        "\n#define A",
        "\n#else",
        "\n#endif",
        "def a {",
        "let a = 1 in {",
        "multiclass M {",
        "def a : B<",
    ];
    let fixed = SyntaxKind::ALL.iter().filter_map(|kind| kind.text());
    prop::sample::select(fixed.chain(others).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(Config {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_fragments_print_back(parts in prop::collection::vec(fragment(), 0..40)) {
        parse(&parts.concat());
        parse(&parts.join(" "));
    }

    #[test]
    fn any_characters_print_back(characters in prop::collection::vec(any::<char>(), 0..40)) {
        parse(&String::from_iter(characters));
    }
}

/// Texts that nest `depth` levels, each in another way.
fn nested(depth: usize) -> Vec<String> {
    let around =
        |open: &str, core: &str, close: &str| open.repeat(depth) + core + &close.repeat(depth);
    let values = [
        around("[", "1", "]"),
        around("(op ", "1", ")"),
        around("C<x = ", "1", ">"),
        around("!cond(1: a # ", "1", ")"),
        around("a{0...", "1", "}"),
        around("", "a", ".b"),
        around("", "a", "[0]"),
    ];
    let statements = [
        around("let x = 1 in {\n", "def A;", "}\n"),
        around("foreach i = l in ", "def A;", ""),
        around("if 1 then def A; else ", "def B;", ""),
        format!("deftype T = {};", around("list<", "int", ">")),
    ];
    let values = values.into_iter().map(|value| format!("defvar v = {value};"));
    values.chain(statements).map(|text| text + "\ndef After;").collect()
}

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn nesting_within_the_limit_is_accepted() {
    on_small_stack(|| {
        for text in nested(NESTING_LIMIT / 2 - 4) {
            assert_eq!(parse(&text).errors(), [], "{}", &text[..40]);
        }
    });
}

#[test]
fn nesting_beyond_the_limit_gives_one_error() {
    on_small_stack(|| {
        for text in nested(10_000) {
            let parse = parse(&text);
            let kinds: Vec<_> = parse.errors().iter().take(3).map(|error| error.kind).collect();
            assert_eq!(kinds, [ErrorKind::NestingLimit], "{}", &text[..40]);
            assert_eq!(parse.syntax().last_child().unwrap().to_string(), "def After;");
        }
    });
}

#[test]
fn suffixes_count_on_top_of_what_they_apply_to() {
    let text = format!("dump {}a{};", "[".repeat(100), (".b".repeat(100) + "]").repeat(100));
    let parse = parse(&text);
    let deepest = parse.syntax().descendants().map(|node| node.ancestors().count()).max();
    assert!(deepest <= Some(NESTING_LIMIT + 4), "{deepest:?}");
    assert_eq!(parse.errors().len(), 1);
}

#[test]
fn unclosed_nesting_stays_shallow() {
    on_small_stack(|| {
        for open in ["[", "(a ", "{", "a<", "def a {\n ", "let a = 1 in {\n", "def a {\n def "] {
            assert!(!parse(&format!("dump {}", open.repeat(3_000))).errors().is_empty());
        }
    });
}
