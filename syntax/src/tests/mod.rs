//! Tests of the lexer and parser, through text.

mod grammar;
mod preprocessor;
mod recovery;
mod reparse;
mod robustness;
mod tokens;

use crate::{Cursor, NodeOrToken, Parse, SyntaxNode, TextRange};

/// Parses without macros, and checks what holds for every text.
fn parse(text: &str) -> Parse {
    let parse = crate::parse(text, &[]);
    let root = parse.syntax();
    assert_eq!(root.to_string(), text);
    for node in root.descendants().skip(1) {
        let ends = [node.first_child_or_token(), node.last_child_or_token()];
        let is_tight =
            ends.iter().all(|end| end.as_ref().is_some_and(|end| !end.kind().is_trivia()));
        assert!(is_tight, "{node:?} is empty or has trivia at an end in {text:?}");
    }
    assert_same_shape(parse.cursor(), &root);
    assert_eq!(crate::parse_lazily(text.into(), &[]).syntax().green(), root.green());
    for error in parse.errors() {
        assert!(text.get(std::ops::Range::from(error.range)).is_some(), "{error:?} in {text:?}");
    }
    parse
}

fn assert_same_shape(cursor: Cursor<'_>, node: &SyntaxNode) {
    assert_eq!((cursor.kind(), cursor.range()), (node.kind(), node.text_range()));
    let is_word = |text: &String| !"()[]<>};,".contains(text);
    let tokens = node.children_with_tokens().filter_map(NodeOrToken::into_token);
    let tokens = tokens.filter(|it| !it.kind().is_trivia()).map(|it| it.text().to_owned());
    assert!(
        cursor.tokens().map(|it| it.text.to_owned()).filter(is_word).eq(tokens.filter(is_word))
    );
    assert_eq!(cursor.nodes().count(), node.children().count());
    cursor.nodes().zip(node.children()).for_each(|(cursor, node)| assert_same_shape(cursor, &node));
}

#[test]
fn a_node_may_have_any_number_of_children() {
    for count in [65_534, 65_535, 65_536] {
        let parse = parse(&format!("dump [{}0];", "0,".repeat(count - 1)));
        let list = parse.cursor().nodes().next().unwrap().value().unwrap();
        assert_eq!(list.values().count(), count);
    }
}

/// The tree on one line, without trivia. A node of one token shows as that token.
fn shape(node: &SyntaxNode) -> String {
    let parts = node.children_with_tokens().filter(|child| !child.kind().is_trivia());
    let parts: Vec<_> = parts
        .map(|child| match child {
            NodeOrToken::Node(node) => shape(&node),
            NodeOrToken::Token(token) => token.text().to_owned(),
        })
        .collect();
    match &parts[..] {
        [only] if node.kind().is_value() || node.kind().is_type() => only.clone(),
        _ => format!("{:?}[{}]", node.kind(), parts.join(" ")),
    }
}

fn line_of(text: &str, range: TextRange) -> usize {
    text[..range.start().into()].matches('\n').count() + 1
}

/// A line for each error.
fn errors(text: &str) -> String {
    let parse = parse(text);
    let lines = parse.errors().iter().map(|error| {
        let note = error.note.map(|(range, note)| format!(" ({}: {note})", line_of(text, range)));
        let place = format!("{} `{}`", line_of(text, error.range), &text[error.range]);
        format!("{place}: {}{}\n", error.message, note.unwrap_or_default())
    });
    lines.collect()
}
