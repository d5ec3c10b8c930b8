//! Parses C++ with tree-sitter, and lowers it once to the small tree that the interpreter runs.
//!
//! Whatever has no place in that tree becomes `Unsupported`, which stops only the paths that
//! reach it.

mod ast;
mod declarations;
mod expressions;
mod statements;

use std::cell::RefCell;

pub use ast::*;
use tree_sitter::{Node, Parser, Tree};

/// Deeper syntax is unsupported, which bounds the recursion of lowering and of running.
const MAX_NESTING: u32 = 150;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

fn parse(text: &str) -> Option<Tree> {
    PARSER.with_borrow_mut(|parser| {
        if parser.language().is_none() {
            parser.set_language(&tree_sitter_cpp::LANGUAGE.into()).ok()?;
        }
        parser.parse(text, None)
    })
}

/// Lowers the nodes of one parsed text.
struct Lowering<'t> {
    text: &'t str,
    /// Turns an offset in `text` into one in the file.
    original: &'t dyn Fn(usize) -> usize,
    depth: u32,
}

impl<'t> Lowering<'t> {
    fn text(&self, node: Node<'_>) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The start of a node's text, for a message.
    fn excerpt(&self, node: Node<'_>) -> Name {
        let line = self.text(node).lines().next().unwrap_or_default();
        line.chars().take(40).collect::<String>().trim().into()
    }

    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let lowered = if self.depth < MAX_NESTING { lower(self) } else { None };
        self.depth -= 1;
        lowered
    }
}

fn children<'n>(node: Node<'n>) -> Vec<Node<'n>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn first_child<'n>(node: Node<'n>) -> Option<Node<'n>> {
    children(node).first().copied()
}

/// Parses `prefix text suffix`, and lowers the first declaration of it.
fn lower_wrapped<T>(
    (prefix, suffix): (&str, &str),
    text: &str,
    original: &dyn Fn(usize) -> usize,
    lower: impl FnOnce(&mut Lowering<'_>, Node<'_>) -> Option<T>,
) -> Option<T> {
    let whole = format!("{prefix}{text}{suffix}");
    let tree = parse(&with_plain_comparisons(&whole))?;
    let [only] = children(tree.root_node())[..] else { return None };
    let original = |offset: usize| original(offset.saturating_sub(prefix.len()));
    lower(&mut Lowering { text: &whole, original: &original, depth: 0 }, only)
}

/// Parses the statements of a code block.
pub(crate) fn parse_body(text: &str) -> Statement {
    lower_wrapped(("void f() {", "\n}"), text, &|offset| offset, |lowering, function| {
        Some(lowering.statement(function.child_by_field_name("body")?))
    })
    .unwrap_or(Statement { range: 0..0, kind: StatementKind::Unsupported(text.trim().into()) })
}

/// Parses text that should be one expression.
pub fn parse_expression(text: &str) -> Parsed {
    if text.trim().is_empty() {
        return Parsed::Empty;
    }
    match parse_body(&format!("return {text}\n;")).kind {
        StatementKind::Block(mut statements) if statements.len() == 1 => {
            match statements.pop().map(|statement| statement.kind) {
                Some(StatementKind::Return(Some(expression))) => Parsed::Expression(expression),
                _ => Parsed::Unreadable,
            }
        }
        _ => Parsed::Unreadable,
    }
}

/// Parses the declaration of `name`. `original` gives the offset in the file for one in `text`.
pub(crate) fn parse_declaration(
    text: &str,
    original: &dyn Fn(usize) -> usize,
    name: &str,
    in_class: bool,
) -> Parsed {
    let wrapper = if in_class { ("struct S {", "\n};") } else { ("", "") };
    lower_wrapped(wrapper, &without_attribute_macros(text), original, |lowering, mut node| {
        if in_class {
            node = first_child(node.child_by_field_name("body")?)?;
        }
        lowering.declaration(node, name)
    })
    .unwrap_or(Parsed::Unreadable)
}

/// The parser reads `a < 0 && isInt<8>(a)` as one template. So it is shown `<=` for each `<` that
/// stands between spaces, while lowering takes the operator from the real text.
fn with_plain_comparisons(text: &str) -> String {
    let mut plain = text.to_owned();
    for (at, _) in text.match_indices(" <") {
        if text[at + 2..].starts_with([' ', '\n']) && !text[..at].ends_with("template") {
            plain.replace_range(at + 2..at + 3, "=");
        }
    }
    plain
}

/// Blanks macros like `LLVM_READONLY`, which the parser would take for types.
fn without_attribute_macros(text: &str) -> String {
    let mut blanked = text.to_owned();
    for (start, _) in text.match_indices("LLVM_") {
        let rest = &text[start..];
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let length = length.unwrap_or(rest.len());
        let is_word = !text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        if is_word && !rest[length..].starts_with('(') {
            blanked.replace_range(start..start + length, &" ".repeat(length));
        }
    }
    blanked
}
