//! Syntax nodes that know how the class or multiclass around them was instantiated.

use std::rc::Rc;

use syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

use evaluate::{File, OriginKind, Place, Record, World};

/// A node of the source, as one record sees it.
#[derive(Clone, Debug)]
pub(super) struct Written {
    pub(super) file: File,
    pub(super) node: SyntaxNode,
    /// The `Name<arguments>` that gave the enclosing class or multiclass its arguments.
    pub(super) call: Option<Rc<Written>>,
}

impl Written {
    /// The innermost node of one of `kinds` around `place`.
    pub(super) fn around(world: &World, place: Place, kinds: &[SyntaxKind]) -> Option<Self> {
        let root = world.source(place.file)?.parse.syntax();
        if !root.text_range().contains_range(place.range) {
            return None;
        }
        let element = root.covering_element(place.range);
        let node = element.ancestors().find(|node| kinds.contains(&node.kind()))?;
        Some(Self { file: place.file, node, call: None })
    }

    /// The statements that made `record`, from the outermost `defm` to its `def` or `Class<args>`.
    pub(super) fn makers(record: Record) -> Vec<Self> {
        let mut makers: Vec<Self> = Vec::new();
        for origin in record.origin() {
            let kind = match origin.kind {
                OriginKind::Def => SyntaxKind::Def,
                OriginKind::Instance => SyntaxKind::ClassValue,
                OriginKind::Defm => SyntaxKind::Defm,
                OriginKind::Multiclass => SyntaxKind::Multiclass,
                OriginKind::Foreach => continue,
            };
            let Some(mut maker) = Self::around(record.world(), origin.place, &[kind]) else {
                continue;
            };
            let multiclass =
                maker.node.ancestors().find(|node| node.kind() == SyntaxKind::Multiclass);
            let name = multiclass.and_then(|multiclass| maker.at(multiclass).name());
            let call = makers
                .last()
                .and_then(|outer| outer.parents().find(|parent| parent.name() == name));
            maker.call = call.map(Rc::new);
            makers.push(maker);
        }
        makers
    }

    /// Another node in the same class or multiclass.
    pub(super) fn at(&self, node: SyntaxNode) -> Self {
        Self { file: self.file, node, call: self.call.clone() }
    }

    pub(super) fn kind(&self) -> SyntaxKind {
        self.node.kind()
    }

    pub(super) fn place(&self) -> Place {
        Place { file: self.file, range: self.node.text_range() }
    }

    pub(super) fn token(&self, kind: SyntaxKind) -> Option<SyntaxToken> {
        self.tokens().find(|token| token.kind() == kind)
    }

    pub(super) fn tokens(&self) -> impl Iterator<Item = SyntaxToken> + use<> {
        self.node.children_with_tokens().filter_map(|child| child.into_token())
    }

    pub(super) fn token_place(&self, kind: SyntaxKind) -> Option<Place> {
        Some(Place { file: self.file, range: self.token(kind)?.text_range() })
    }

    /// The name that the node declares or refers to.
    pub(super) fn name(&self) -> Option<String> {
        Some(self.token(SyntaxKind::Ident)?.text().to_owned())
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.token(SyntaxKind::Ident).is_some_and(|token| token.text() == name)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = Self> + use<> {
        let this = self.clone();
        self.node.children().map(move |child| this.at(child))
    }

    /// The children of the child of this kind.
    pub(super) fn items(&self, kind: SyntaxKind) -> impl Iterator<Item = Self> + use<> {
        let list = self.children().find(|child| child.kind() == kind);
        list.into_iter().flat_map(|list| list.children())
    }

    pub(super) fn parents(&self) -> impl Iterator<Item = Self> + use<> {
        self.items(SyntaxKind::ParentList)
    }

    /// The children that are values.
    pub(super) fn values(&self) -> impl Iterator<Item = Self> + use<> {
        self.children().filter(|child| child.kind().is_value())
    }

    /// The text of the `!operator` of an operation.
    pub(super) fn operator(&self) -> Option<String> {
        Some(self.token(SyntaxKind::Bang)?.text().to_owned())
    }
}
