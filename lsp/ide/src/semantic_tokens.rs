//! What each name is, for colouring. The editor's own grammar colours the rest.

use evaluate::{File, TextRange};
use syntax::{EventKind, SyntaxKind, SyntaxToken};

use super::Kind;
use super::resolve::{Resolver, Symbol, operand_names, tree};
use crate::analysis::Snapshot;

/// A name. It never spans lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub range: TextRange,
    pub kind: Kind,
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
    for node in tree::nodes_in(&root, wanted) {
        snapshot.check_cancelled();
        for token in tree::tokens(&node) {
            let range = token.text_range();
            match token.kind() {
                SyntaxKind::Ident => {
                    if let Some((kind, is_declaration)) = classify(&resolver, file, &token) {
                        add(range, kind, is_declaration);
                    }
                }
                SyntaxKind::VarName => add(range, Kind::Operand, false),
                SyntaxKind::Bang => add(range, Kind::Operator, false),
                SyntaxKind::AppendKeyword | SyntaxKind::PrependKeyword => {
                    add(range, Kind::Keyword, false)
                }
                SyntaxKind::String => {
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
pub fn inactive(snapshot: &Snapshot, file: File) -> &[TextRange] {
    snapshot.source(file).map_or(&[], |source| source.parse.inactive_ranges())
}

/// The kind of a name, and whether it is declared here.
fn classify(resolver: &Resolver, file: File, token: &SyntaxToken) -> Option<(Kind, bool)> {
    let parent = token.parent()?;
    let symbol = match parent.kind() {
        // Which field it is takes a search, and makes no difference here.
        SyntaxKind::FieldLet | SyntaxKind::LetItem | SyntaxKind::FieldAccess => {
            return Some((Kind::Field, false));
        }
        SyntaxKind::Field => return Some((Kind::Field, true)),
        SyntaxKind::Identifier => {
            match (resolver.value_named(file, &parent, token), tree::statement_named_by(&parent)) {
                (Some(symbol), _) => symbol,
                (None, Some(statement)) => {
                    let made = resolver.first_made_by(file, &statement);
                    return Some((
                        made.map_or(Kind::Record, |id| resolver.kind_of(&Symbol::Record(id))),
                        true,
                    ));
                }
                (None, None) => return None,
            }
        }
        _ => resolver.resolve(file, token).into_iter().next()?,
    };
    let is_declaration =
        matches!(&symbol, Symbol::Declared(declaration) if declaration.token == *token);
    Some((resolver.kind_of(&symbol), is_declaration))
}
