//! The ways from any node to the typed nodes and tokens in and around it.

use rowan::WalkEvent;

use super::{AstNode, AstToken, Block, Body, Definition, Name, Node, Statement, Token};
use crate::{SyntaxNode, TableGen, TextRange, TextSize};

/// What can be asked of any node.
pub trait Navigate {
    /// The view to match on.
    fn typed(&self) -> Node;

    /// The node as a `T`.
    fn to<T: AstNode<Language = TableGen>>(&self) -> Option<T>;

    /// Whether the node is a `T`.
    fn is<T: AstNode<Language = TableGen>>(&self) -> bool;

    /// The node that it is directly in, if that is a `T`.
    fn parent_as<T: AstNode<Language = TableGen>>(&self) -> Option<T>;

    /// The innermost `T` that is this node or holds it.
    fn enclosing<T: AstNode<Language = TableGen>>(&self) -> Option<T>;

    /// The innermost statement that is not an item of a record's body.
    fn enclosing_statement(&self) -> Option<Statement>;

    /// The statements directly inside a statement or file, whether or not they are in braces.
    fn inner_statements(&self) -> impl Iterator<Item = Statement> + use<Self>;

    /// The nodes that touch a range, each before those inside it.
    fn nodes_in(&self, range: TextRange) -> impl Iterator<Item = Node> + use<Self>;

    /// The tokens directly in the node.
    fn tokens(&self) -> impl Iterator<Item = Token> + use<Self>;

    /// The tokens in the node, at any depth.
    fn all_tokens(&self) -> impl Iterator<Item = Token> + use<Self>;

    /// The token that holds the byte at `offset`.
    fn token_after(&self, offset: TextSize) -> Option<Token>;

    /// The token that holds the byte before `offset`.
    fn token_before(&self, offset: TextSize) -> Option<Token>;

    /// The name, keyword or literal that a cursor touches.
    fn word_at(&self, offset: TextSize) -> Option<Token>;

    /// Which item of a list with commas is at `offset`.
    fn commas_before(&self, offset: TextSize) -> usize;

    /// The name of a statement or declaration, or else its first token.
    fn name_range(&self) -> TextRange;
}

impl Navigate for SyntaxNode {
    fn typed(&self) -> Node {
        self.to().expect("`Node` lists every kind of node")
    }

    fn to<T: AstNode<Language = TableGen>>(&self) -> Option<T> {
        T::cast(self.clone())
    }

    fn is<T: AstNode<Language = TableGen>>(&self) -> bool {
        T::can_cast(self.kind())
    }

    fn parent_as<T: AstNode<Language = TableGen>>(&self) -> Option<T> {
        T::cast(self.parent()?)
    }

    fn enclosing<T: AstNode<Language = TableGen>>(&self) -> Option<T> {
        self.ancestors().find_map(T::cast)
    }

    fn enclosing_statement(&self) -> Option<Statement> {
        self.ancestors().filter_map(Statement::cast).find(|it| it.parent_as::<Body>().is_none())
    }

    fn inner_statements(&self) -> impl Iterator<Item = Statement> + use<> {
        self.children().flat_map(|child| {
            let in_block = child.to::<Block>().map(|block| block.statements());
            in_block.into_iter().flatten().chain(Statement::cast(child))
        })
    }

    fn nodes_in(&self, range: TextRange) -> impl Iterator<Item = Node> + use<> {
        let mut walk = self.preorder();
        std::iter::from_fn(move || {
            loop {
                let WalkEvent::Enter(node) = walk.next()? else { continue };
                if node.text_range().start() > range.end() {
                    return None;
                } else if node.text_range().end() < range.start() {
                    walk.skip_subtree();
                } else {
                    return Node::cast(node);
                }
            }
        })
    }

    fn tokens(&self) -> impl Iterator<Item = Token> + use<> {
        self.children_with_tokens().filter_map(|child| child.into_token()).map(Token::new)
    }

    fn all_tokens(&self) -> impl Iterator<Item = Token> + use<> {
        self.descendants_with_tokens().filter_map(|child| child.into_token()).map(Token::new)
    }

    fn token_after(&self, offset: TextSize) -> Option<Token> {
        // Unlike rowan's search for a token, the one for a range bisects.
        let byte = TextRange::at(offset, TextSize::new(1));
        let element = self.text_range().contains_range(byte).then(|| self.covering_element(byte));
        element?.into_token().map(Token::new)
    }

    fn token_before(&self, offset: TextSize) -> Option<Token> {
        self.token_after(offset.checked_sub(TextSize::new(1))?)
    }

    fn word_at(&self, offset: TextSize) -> Option<Token> {
        use Token::{Comment, Inactive, Other, Punctuation, Whitespace};
        let is_word = |token: &Token| {
            !matches!(token, Comment(_) | Inactive(_) | Other(_) | Punctuation(_) | Whitespace(_))
        };
        self.token_after(offset)
            .filter(is_word)
            .or_else(|| self.token_before(offset).filter(is_word))
    }

    fn commas_before(&self, offset: TextSize) -> usize {
        let before = self.tokens().take_while(|token| token.text_range().start() < offset);
        before.filter(Token::is_comma).count()
    }

    fn name_range(&self) -> TextRange {
        let name = match self.to::<Definition>() {
            Some(definition) => definition.name().map(|name| name.text_range()),
            None => child_token::<Name>(self).map(|name| name.text_range()),
        };
        name.or_else(|| Some(self.first_token()?.text_range())).unwrap_or(self.text_range())
    }
}

pub(super) fn child_token<T: AstToken>(node: &SyntaxNode) -> Option<T> {
    node.children_with_tokens().find_map(|child| T::cast(child.into_token()?))
}
