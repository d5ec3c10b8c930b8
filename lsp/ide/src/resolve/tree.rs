//! Questions about the syntax alone, which several features ask.

use syntax::SyntaxKind::{self, *};
use syntax::ast::{self, AstNode};
use syntax::{BangOperator, SyntaxNode, SyntaxToken, TextRange, TextSize};

/// The token that holds the byte at `offset`. Unlike rowan's own search, this one bisects.
pub fn token_after(root: &SyntaxNode, offset: TextSize) -> Option<SyntaxToken> {
    let byte = TextRange::at(offset, TextSize::new(1));
    root.text_range().contains_range(byte).then(|| root.covering_element(byte).into_token())?
}

pub fn token_before(root: &SyntaxNode, offset: TextSize) -> Option<SyntaxToken> {
    token_after(root, offset.checked_sub(TextSize::new(1))?)
}

/// The last token that starts before `offset` and is not trivia.
pub fn significant_before(root: &SyntaxNode, offset: TextSize) -> Option<SyntaxToken> {
    let mut tokens = std::iter::successors(token_before(root, offset), SyntaxToken::prev_token);
    tokens.find(|token| !token.kind().is_trivia())
}

/// The name, keyword or literal that a cursor touches.
pub fn word_at(root: &SyntaxNode, offset: TextSize) -> Option<SyntaxToken> {
    let is_word = |token: &SyntaxToken| {
        matches!(
            token.kind(),
            Ident | VarName | Bang | String | Code | Directive | Integer | Binary
        ) || token.kind().is_keyword()
    };
    token_after(root, offset).filter(is_word).or_else(|| token_before(root, offset).filter(is_word))
}

pub fn child(node: &SyntaxNode, kind: SyntaxKind) -> Option<SyntaxNode> {
    node.children().find(|child| child.kind() == kind)
}

pub fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    node.children_with_tokens().filter_map(|child| child.into_token())
}

/// The `Ident` directly in a node.
pub fn name_token(node: &SyntaxNode) -> Option<SyntaxToken> {
    tokens(node).find(|token| token.kind() == Ident)
}

pub fn values(node: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    node.children().filter(|child| child.kind().is_value())
}

pub fn declared_type(node: &SyntaxNode) -> Option<SyntaxNode> {
    node.children().find(|child| child.kind().is_type())
}

fn grandchildren(
    node: &SyntaxNode,
    list: SyntaxKind,
    item: SyntaxKind,
) -> impl Iterator<Item = SyntaxNode> + use<> {
    let items = child(node, list).into_iter().flat_map(|list| list.children());
    items.filter(move |child| child.kind() == item)
}

pub fn parameters(template: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    grandchildren(template, ParameterList, Parameter)
}

pub fn parents(statement: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    grandchildren(statement, ParentList, Parent)
}

/// The statements directly inside a statement or file.
pub fn inner_statements(node: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    let children = node.children().flat_map(|child| {
        let in_block = (child.kind() == Block).then(|| child.children());
        in_block.into_iter().flatten().chain([child])
    });
    children.filter(|child| child.kind().is_statement())
}

/// Which item of a list with commas is at `offset`.
pub fn commas_before(list: &SyntaxNode, offset: TextSize) -> usize {
    let before = tokens(list).take_while(|token| token.text_range().start() < offset);
    before.filter(|token| token.kind() == Comma).count()
}

pub fn operator_of(node: &SyntaxNode) -> Option<BangOperator> {
    ast::Operation::cast(node.clone())?.operator()
}

/// The operator of a dag, which is a value.
pub fn dag_operator(dag: &SyntaxNode) -> Option<SyntaxNode> {
    values(&child(dag, DagArgument)?).next()
}

pub fn has_operator(dag: &SyntaxNode, names: &[&str]) -> bool {
    let operator = dag_operator(dag).filter(|it| dag.kind() == Dag && it.kind() == Identifier);
    operator.and_then(|it| it.first_token()).is_some_and(|it| names.contains(&it.text()))
}

/// The `def` or `defm` whose name is this value, or is pasted from it.
pub fn statement_named_by(value: &SyntaxNode) -> Option<SyntaxNode> {
    let outer = value.ancestors().skip(1).find(|node| node.kind() != Paste);
    outer.filter(|node| matches!(node.kind(), Def | Defm))
}

/// The name of a statement or declaration, or else its first token.
pub fn name_range(node: &SyntaxNode) -> TextRange {
    let name = match node.kind() {
        Def | Defm => values(node).next().map(|name| name.text_range()),
        _ => name_token(node).map(|name| name.text_range()),
    };
    name.or_else(|| Some(node.first_token()?.text_range())).unwrap_or(node.text_range())
}

/// The nearest statement that is not an item of a record's body.
pub fn enclosing_statement(node: &SyntaxNode) -> Option<SyntaxNode> {
    node.ancestors().find(|node| {
        node.kind().is_statement() && node.parent().is_none_or(|parent| parent.kind() != Body)
    })
}

/// The text of a node up to its body or block, on one line and without comments.
pub fn header(node: &SyntaxNode) -> std::string::String {
    let is_inner =
        |kind: SyntaxKind| matches!(kind, Body | Block | Semicolon) || kind.is_statement();
    let mut text = std::string::String::new();
    for child in node.children_with_tokens().take_while(|child| !is_inner(child.kind())) {
        match child.as_node() {
            Some(inner) => {
                let tokens = inner.descendants_with_tokens().filter_map(|it| it.into_token());
                tokens.for_each(|token| append(&mut text, &token));
            }
            None => child.as_token().into_iter().for_each(|token| append(&mut text, token)),
        }
    }
    text.truncate(text.trim_end().len());
    text
}

fn append(text: &mut std::string::String, token: &SyntaxToken) {
    if !token.kind().is_trivia() {
        let words: Vec<_> = token.text().lines().map(str::trim).collect();
        text.push_str(&words.join(" "));
    } else if !text.ends_with([' ', '<', '(', '[']) {
        text.push(' ');
    }
}

/// The nodes that touch a range, each before those inside it.
pub fn nodes_in(root: &SyntaxNode, range: TextRange) -> impl Iterator<Item = SyntaxNode> + use<> {
    let mut walk = root.preorder();
    std::iter::from_fn(move || {
        loop {
            let rowan::WalkEvent::Enter(node) = walk.next()? else { continue };
            if node.text_range().start() > range.end() {
                return None;
            } else if node.text_range().end() < range.start() {
                walk.skip_subtree();
            } else {
                return Some(node);
            }
        }
    })
}
