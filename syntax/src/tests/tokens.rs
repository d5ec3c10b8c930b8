//! Where tokens end, and what literals mean.

use expect_test::expect;

use super::{errors, parse};
use crate::{BangOperator, SyntaxKind, literal};

fn tokens(text: &str) -> String {
    let tokens = parse(text).syntax().descendants_with_tokens().filter_map(|it| it.into_token());
    let tokens = tokens.filter(|token| token.kind() != SyntaxKind::Whitespace);
    tokens
        .map(|token| format!("{:?}({})", token.kind(), token.text()))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn identifiers_may_start_with_digits() {
    assert_eq!(tokens("8i 0x 0b2 1_"), "Ident(8i) Ident(0x) Ident(0b2) Ident(1_)");
    assert_eq!(tokens("4x4 2b1"), "Integer(4) Ident(x4) Integer(2) Ident(b1)");
    assert_eq!(tokens("0x1fg 0b102"), "Integer(0x1f) Ident(g) Binary(0b10) Integer(2)");
}

#[test]
fn a_sign_belongs_to_the_number_after_it() {
    assert_eq!(tokens("4-7 - +1"), "Integer(4) Integer(-7) Minus(-) Integer(+1)");
}

#[test]
fn comments_nest_and_a_lone_carriage_return_ends_a_line() {
    assert_eq!(tokens("/* /* */ */a"), "BlockComment(/* /* */ */) Ident(a)");
    assert_eq!(tokens("// c\ra"), "LineComment(// c) Ident(a)");
}

#[test]
fn a_doubled_brace_does_not_end_a_code_block() {
    assert_eq!(tokens("[{ a }}] }]"), "Code([{ a }}] }])");
}

#[test]
fn a_byte_order_mark_is_trivia() {
    let parse = parse("\u{feff}#define A\ndef A;");
    assert!(parse.has_byte_order_mark());
    assert_eq!((parse.errors().len(), parse.events().len()), (0, 1));
}

#[test]
fn every_fixed_token_lexes_as_itself() {
    for &kind in SyntaxKind::ALL {
        assert_eq!(SyntaxKind::from_raw(kind.to_raw()), kind);
        let is_contextual = matches!(kind, SyntaxKind::AppendKeyword | SyntaxKind::PrependKeyword);
        if let Some(text) = kind.text().filter(|_| !is_contextual) {
            assert_eq!(tokens(text), format!("{kind:?}({text})"));
        }
    }
    for &operator in BangOperator::ALL {
        assert_eq!(BangOperator::from_text(operator.name()), Some(operator));
    }
}

#[test]
fn literals() {
    assert_eq!(literal::integer("18446744073709551615"), Some(-1));
    assert_eq!(literal::integer("-9223372036854775808"), Some(i64::MIN));
    assert_eq!(literal::integer("0xFFFFFFFFFFFFFFFE"), Some(-2));
    assert_eq!(literal::integer("+010"), Some(10));
    assert_eq!(literal::binary("0b0010"), Some((2, 4)));
    assert_eq!(literal::string(r#""a\t\n\\\'\"""#), "a\t\n\\'\"");
    assert_eq!(literal::code("[{ \\n }]"), " \\n ");
    assert!(literal::is_identifier("8i") && !literal::is_identifier("def"));
}

#[test]
fn bad_tokens() {
    let text = r#"
defvar a = 18446744073709551616;
defvar b = -9223372036854775809;
defvar c = "\é";
defvar d = “x;
defvar e = l[1..2];
defvar f = (op $1);
/* open
"#;
    expect![[r#"
        2 `18446744073709551616`: this number does not fit in 64 bits
        3 `-9223372036854775809`: this number does not fit in 64 bits
        4 `\é`: unknown escape; a string may hold \\, \', \", \t and \n
        5 `“`: unexpected character U+201C
        6 `..`: a range is written with `...`
        7 `$1`: expected a name that starts with a letter or `_` after `$`
        8 `/*`: this comment has no closing `*/`
    "#]]
    .assert_eq(&errors(text));
}

#[test]
fn a_comment_loses_its_marks_but_not_its_bullets() {
    use crate::ast::{Comment, Navigate};
    let root = crate::parse("/// a\n//\n// * b\n/* c\n * d */", &[]).syntax();
    let comments: Vec<Comment> = root.all_tokens().filter_map(|token| token.to()).collect();
    let lines: Vec<_> = comments.iter().flat_map(Comment::lines).collect();
    assert_eq!(lines, ["a", "", "* b", "c", "d"]);
}
