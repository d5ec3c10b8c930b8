//! The outline of a file, from its syntax alone.

use evaluate::TextRange;
use syntax::SyntaxNode;
use syntax::ast::{Definition, Navigate, Node, Statement, Type};

use super::Kind;
use super::header::{header, parent_names, title};
use super::markdown::abridge;

/// A statement or field.
pub struct Entry {
    /// Never empty.
    pub name: String,
    /// Its parents or its type, if it has any.
    pub detail: String,
    /// Its sort.
    pub kind: Kind,
    /// The whole statement.
    pub extent: TextRange,
    /// Its name.
    pub range: TextRange,
    /// What is in its body or block.
    pub children: Vec<Entry>,
}

/// The statements in a `let` or `if` are listed as if it were not there.
pub fn outline(node: &SyntaxNode) -> Vec<Entry> {
    let mut entries = Vec::new();
    for child in node.children() {
        match child.typed() {
            Node::Let(_) | Node::If(_) | Node::Block(_) | Node::Body(_) => {
                entries.extend(outline(&child));
            }
            child => entries.extend(entry(&child)),
        }
    }
    entries
}

fn entry(node: &Node) -> Option<Entry> {
    let parents = || parent_names(node.to::<Statement>().iter().flat_map(Statement::parents));
    let written = |ty: Option<Type>| ty.map(|it| header(&it)).unwrap_or_default();
    let (kind, name, detail) = match node {
        Node::Class(it) => (Kind::Class, it.name()?.to_string(), parents()),
        Node::Multiclass(it) => (Kind::Multiclass, it.name()?.to_string(), parents()),
        Node::Defvar(it) => (Kind::Variable, it.name()?.to_string(), String::new()),
        Node::Defset(it) => (Kind::Variable, it.name()?.to_string(), written(it.ty())),
        Node::Deftype(it) => (Kind::TypeAlias, it.name()?.to_string(), written(it.ty())),
        Node::Field(it) => (Kind::Field, it.name()?.to_string(), written(it.ty())),
        Node::Foreach(it) => (Kind::Block, title(it), String::new()),
        _ => match node.to::<Definition>()?.name() {
            Some(name) => (Kind::Record, header(&name), parents()),
            // Only its arguments tell one anonymous record from the next.
            None => (Kind::Record, header(node), String::new()),
        },
    };
    let (extent, range) = (node.text_range(), node.name_range());
    Some(Entry { name: abridge(&name), detail, kind, extent, range, children: outline(node) })
}
