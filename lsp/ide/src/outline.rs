//! The outline of a file, from its syntax alone.

use evaluate::TextRange;
use syntax::{SyntaxKind, SyntaxNode};

use super::Kind;
use super::markdown::abridge;
use super::resolve::tree;

pub struct Entry {
    /// Never empty.
    pub name: String,
    pub detail: String,
    pub kind: Kind,
    /// The whole statement.
    pub extent: TextRange,
    /// Its name.
    pub range: TextRange,
    pub children: Vec<Entry>,
}

/// The statements in a `let` or `if` are listed as if it were not there.
pub fn outline(node: &SyntaxNode) -> Vec<Entry> {
    let mut entries = Vec::new();
    for child in node.children() {
        match child.kind() {
            SyntaxKind::Let | SyntaxKind::If | SyntaxKind::Block | SyntaxKind::Body => {
                entries.extend(outline(&child));
            }
            _ => entries.extend(entry(&child)),
        }
    }
    entries
}

fn entry(node: &SyntaxNode) -> Option<Entry> {
    let kind = match node.kind() {
        SyntaxKind::Class => Kind::Class,
        SyntaxKind::Multiclass => Kind::Multiclass,
        SyntaxKind::Def | SyntaxKind::Defm => Kind::Record,
        SyntaxKind::Defset | SyntaxKind::Defvar => Kind::Variable,
        SyntaxKind::Deftype => Kind::TypeAlias,
        SyntaxKind::Field => Kind::Field,
        SyntaxKind::Foreach => Kind::Block,
        _ => return None,
    };
    let parents: Vec<_> = tree::parents(node).filter_map(|it| tree::name_token(&it)).collect();
    let parents = parents.iter().map(|name| name.text()).collect::<Vec<_>>().join(", ");
    let (name, detail) = match (kind, tree::values(node).next()) {
        (Kind::Block, _) => (tree::header(node).trim_end_matches(" in").to_owned(), String::new()),
        (Kind::Record, Some(name)) => (tree::header(&name), parents),
        // Only its arguments tell one anonymous record from the next.
        (Kind::Record, None) => (tree::header(node), String::new()),
        _ => {
            let written = tree::declared_type(node).map(|it| tree::header(&it));
            (tree::name_token(node)?.text().to_owned(), written.unwrap_or(parents))
        }
    };
    let (extent, range) = (node.text_range(), tree::name_range(node));
    Some(Entry { name: abridge(&name), detail, kind, extent, range, children: outline(node) })
}
