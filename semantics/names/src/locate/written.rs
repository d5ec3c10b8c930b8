//! Syntax nodes that know how the class or multiclass around them was instantiated.

use std::rc::Rc;

use evaluate::{File, OriginKind, Place, Record};
use syntax::SyntaxNode;
use syntax::ast::{self, Navigate, Node};

use crate::Resolver;

/// The statements that made a record, from the outermost `defm` to its `def` or `Class<args>`.
pub(super) type Makers = Rc<[Written]>;

/// A node of the source, as one record sees it.
#[derive(Clone, Debug)]
pub(super) struct Written {
    pub(super) file: File,
    pub(super) node: Node,
    /// The `Name<arguments>` that gave the enclosing class or multiclass its arguments.
    pub(super) call: Option<Rc<Written>>,
    /// What made the record whose fields the names here mean, where that is known.
    pub(super) owner: Option<Makers>,
}

impl Written {
    pub(super) fn makers(resolver: &Resolver, record: Record) -> Makers {
        let mut makers: Vec<Self> = Vec::new();
        for origin in record.origin().filter(|origin| origin.kind != OriginKind::Foreach) {
            let is_maker = |node: &Node| {
                matches!(
                    (origin.kind, node),
                    (OriginKind::Def, Node::Def(_))
                        | (OriginKind::Instance, Node::ClassValue(_))
                        | (OriginKind::Defm, Node::Defm(_))
                        | (OriginKind::Multiclass, Node::Multiclass(_))
                )
            };
            let Some((file, token)) = resolver.token_of(origin.place) else { continue };
            let Some(node) = token.parent_ancestors().map(|it| it.typed()).find(is_maker) else {
                continue;
            };
            let call = makers.last().and_then(|outer| outer.call_of(&node.enclosing()?));
            makers.push(Self { file, node, call: call.map(Rc::new), owner: None });
        }
        makers.into()
    }

    /// Where this `defm` or multiclass names a multiclass as its parent.
    fn call_of(&self, multiclass: &ast::Multiclass) -> Option<Self> {
        let name = multiclass.name()?;
        let is_it = |parent: &ast::Parent| parent.name().is_some_and(|it| it.text() == name.text());
        Some(self.at(&*self.node.to::<ast::Statement>()?.parents().find(is_it)?))
    }

    /// Another node in the same class or multiclass.
    pub(super) fn at(&self, node: &SyntaxNode) -> Self {
        Self { node: node.typed(), ..self.clone() }
    }

    pub(super) fn place(&self) -> Place {
        Place { file: self.file, range: self.node.text_range() }
    }

    /// The value that this declaration or `let` gives.
    pub(super) fn assigned(&self) -> Option<Self> {
        Some(self.at(&*self.node.to::<ast::Assignment>()?.value()?))
    }
}
