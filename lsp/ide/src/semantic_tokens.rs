//! What each name is, for colouring. The editor's own grammar colours the rest.

use evaluate::{File, TextRange};
use syntax::EventKind;
use syntax::ast::{self, Navigate, Node};

use super::Kind;
use super::resolve::{Resolver, Symbol, operand_names};
use crate::analysis::Snapshot;

/// A name. It never spans lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Where it is.
    pub range: TextRange,
    /// What it stands for.
    pub kind: Kind,
    /// Whether it is introduced here.
    pub is_declaration: bool,
}

/// The names in a range, or in the whole file, in order.
pub fn tokens(snapshot: &Snapshot, file: File, range: Option<TextRange>) -> Vec<Token> {
    let resolver = Resolver::new(snapshot);
    let root = resolver.tree(file);
    let wanted = range.unwrap_or(root.text_range());
    let mut found = Vec::new();
    let mut add = |range: TextRange, kind, is_declaration| {
        if range.intersect(wanted).is_some_and(|shared| !shared.is_empty()) {
            found.push(Token { range, kind, is_declaration });
        }
    };
    for node in root.nodes_in(wanted) {
        snapshot.check_cancelled();
        for token in node.tokens() {
            let range = token.text_range();
            match &token {
                ast::Token::Name(name) => {
                    if let Some((kind, is_declaration)) = classify(&resolver, file, name) {
                        add(range, kind, is_declaration);
                    }
                }
                ast::Token::OperandName(_) => add(range, Kind::Operand, false),
                ast::Token::Bang(_) => add(range, Kind::Operator, false),
                ast::Token::Keyword(keyword) if keyword.is_let_mode() => {
                    add(range, Kind::Keyword, false)
                }
                ast::Token::Quoted(_) => {
                    operand_names(&token)
                        .into_iter()
                        .for_each(|(it, _)| add(it, Kind::Operand, false));
                }
                _ => {}
            }
        }
    }
    let events = snapshot.source(file).into_iter().flat_map(|source| source.parse.events());
    for event in events.filter(|event| event.kind != EventKind::Include) {
        add(event.range, Kind::Macro, event.kind == EventKind::Define);
    }
    found.sort_by_key(|token| token.range.start());
    found
}

/// The regions that the preprocessor skips, which are dimmed. They may span lines.
pub fn inactive<'db>(snapshot: &Snapshot<'db>, file: File) -> &'db [TextRange] {
    snapshot.source(file).map_or(&[], |source| source.parse.inactive_ranges())
}

/// The kind of a name, and whether it is declared here.
fn classify(resolver: &Resolver, file: File, token: &ast::Name) -> Option<(Kind, bool)> {
    let symbol = match token.holder() {
        // Which field it is takes a search, and makes no difference here.
        Node::FieldLet(_) | Node::LetItem(_) | Node::FieldAccess(_) => {
            return Some((Kind::Field, false));
        }
        Node::Field(_) => return Some((Kind::Field, true)),
        Node::Identifier(identifier) => match resolver.value_named(file, &identifier) {
            Some(meaning) => meaning.into(),
            None => {
                let made = resolver.first_made_by(file, &*identifier.definition_named()?);
                let kind = made.map_or(Kind::Record, |id| resolver.kind_of(&Symbol::Record(id)));
                return Some((kind, true));
            }
        },
        _ => resolver.resolve(file, token).into_iter().next()?,
    };
    let is_declaration =
        matches!(&symbol, Symbol::Declared(declaration) if declaration.token == *token);
    Some((resolver.kind_of(&symbol), is_declaration))
}
