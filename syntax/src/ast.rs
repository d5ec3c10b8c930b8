//! Typed views of the tree. [`SyntaxKind`] gives the grammar.
//!
//! Any child can be missing from broken text, so accessors return options.

use std::borrow::Cow;

use rowan::ast::support;
pub use rowan::ast::{AstChildren, AstNode};

use crate::{BangOperator, SyntaxKind, SyntaxNode, SyntaxToken, TableGen, literal};

macro_rules! accessor {
    ($name:ident: token $kind:ident) => {
        pub fn $name(&self) -> Option<SyntaxToken> {
            support::token(&self.0, SyntaxKind::$kind)
        }
    };
    ($name:ident: first $type:ident) => {
        pub fn $name(&self) -> Option<$type> {
            support::child(&self.0)
        }
    };
    ($name:ident: second $type:ident) => {
        pub fn $name(&self) -> Option<$type> {
            support::children(&self.0).nth(1)
        }
    };
    ($name:ident: all $type:ident) => {
        pub fn $name(&self) -> AstChildren<$type> {
            support::children(&self.0)
        }
    };
}

macro_rules! nodes {
    ($($node:ident { $($name:ident: $how:ident $what:ident),* })*) => {$(
        #[doc = concat!("See [`SyntaxKind::", stringify!($node), "`].")]
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $node(pub(crate) SyntaxNode);

        impl AstNode for $node {
            type Language = TableGen;

            fn can_cast(kind: SyntaxKind) -> bool {
                kind == SyntaxKind::$node
            }

            fn cast(node: SyntaxNode) -> Option<Self> {
                Self::can_cast(node.kind()).then_some(Self(node))
            }

            fn syntax(&self) -> &SyntaxNode {
                &self.0
            }
        }

        impl $node {
            $(accessor!($name: $how $what);)*
        }
    )*};
}

macro_rules! choices {
    ($($(#[$doc:meta])* $choice:ident = $($node:ident)|*;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum $choice {
            $($node($node),)*
        }

        impl AstNode for $choice {
            type Language = TableGen;

            fn can_cast(kind: SyntaxKind) -> bool {
                matches!(kind, $(SyntaxKind::$node)|*)
            }

            fn cast(node: SyntaxNode) -> Option<Self> {
                match node.kind() {
                    $(SyntaxKind::$node => Some(Self::$node($node(node))),)*
                    _ => None,
                }
            }

            fn syntax(&self) -> &SyntaxNode {
                match self {
                    $(Self::$node(node) => &node.0,)*
                }
            }
        }
    )*};
}

nodes! {
    SourceFile { statements: all Statement }

    Assert { condition: first Value, message: second Value }
    Class {
        name: token Ident, parameter_list: first ParameterList, parent_list: first ParentList,
        body: first Body
    }
    Def { name: first Value, parent_list: first ParentList, body: first Body }
    Defm { name: first Value, parent_list: first ParentList }
    Defset { ty: first Type, name: token Ident, block: first Block }
    Deftype { name: token Ident, ty: first Type }
    Defvar { name: token Ident, value: first Value }
    Dump { message: first Value }
    Foreach {
        name: token Ident, list: first Value, range: first Range, range_list: first RangeList
    }
    If { condition: first Value }
    Include { path_token: token String }
    Let { items: all LetItem }
    Multiclass {
        name: token Ident, parameter_list: first ParameterList, parent_list: first ParentList,
        block: first Block
    }

    Block { statements: all Statement }
    Body { items: all BodyItem, fields: all Field, lets: all FieldLet }
    Field { ty: first Type, name: token Ident, value: first Value }
    FieldLet { name: token Ident, range_list: first RangeList, value: first Value }
    LetItem { name: token Ident, range_list: first RangeList, value: first Value }
    ParameterList { parameters: all Parameter }
    Parameter { ty: first Type, name: token Ident, default: first Value }
    ParentList { parents: all Parent }
    Parent { name: token Ident, argument_list: first ArgumentList }

    ArgumentList { positional: all Value, named: all NamedArgument }
    NamedArgument { name: token Ident, value: first Value }
    RangeList {}
    Range { start: first Value, end: second Value }
    DagArgument { value: first Value, name: token VarName }
    Arm { condition: first Value, value: second Value }

    PrimitiveType {}
    BitsType { width: token Integer }
    ListType { element: first Type }
    NamedType { name: token Ident }

    Identifier { name: token Ident }
    IntegerLiteral { token: token Integer }
    BinaryLiteral { token: token Binary }
    BoolLiteral {}
    StringLiteral {}
    CodeLiteral { token: token Code }
    Unset {}
    Bits { items: all Value }
    List { items: all Value, element_type: first Type }
    Dag { operator: first DagArgument }
    ClassValue { name: token Ident, argument_list: first ArgumentList }
    Operation { bang: token Bang, ty: first Type, operands: all Value, arms: all Arm }
    FieldAccess { base: first Value, name: token Ident }
    BitSlice { base: first Value, range_list: first RangeList }
    ListSlice { base: first Value }
    Paste { operands: all Value }
}

choices! {
    Statement = Assert | Class | Def | Defm | Defset | Deftype | Defvar | Dump | Foreach | If
        | Include | Let | Multiclass;
    BodyItem = Field | FieldLet | Defvar | Assert | Dump | Include;
    Type = PrimitiveType | BitsType | ListType | NamedType;
    Value = Identifier | IntegerLiteral | BinaryLiteral | BoolLiteral | StringLiteral | CodeLiteral
        | Unset | Bits | List | Dag | ClassValue | Operation | FieldAccess | BitSlice | ListSlice
        | Paste;
}

impl Statement {
    /// The statements directly inside this one, whether or not they are in braces.
    pub fn inner_statements(&self) -> impl Iterator<Item = Statement> + use<> {
        self.syntax().children().flat_map(|child| {
            let in_block = Block::cast(child.clone()).map(|block| block.statements());
            in_block.into_iter().flatten().chain(Statement::cast(child))
        })
    }
}

impl Include {
    pub fn path(&self) -> Option<String> {
        Some(literal::string(self.path_token()?.text()).into_owned())
    }
}

impl IntegerLiteral {
    pub fn value(&self) -> Option<i64> {
        literal::integer(self.token()?.text())
    }
}

impl StringLiteral {
    /// The adjacent strings that make up the literal.
    pub fn tokens(&self) -> impl Iterator<Item = SyntaxToken> + use<> {
        let tokens = self.0.children_with_tokens().filter_map(|child| child.into_token());
        tokens.filter(|token| token.kind() == SyntaxKind::String)
    }

    pub fn value(&self) -> String {
        self.tokens().map(|token| Cow::into_owned(literal::string(token.text()))).collect()
    }
}

impl Dag {
    /// The arguments after the operator.
    pub fn arguments(&self) -> impl Iterator<Item = DagArgument> + use<> {
        support::children(&self.0).skip(1)
    }
}

impl Operation {
    pub fn operator(&self) -> Option<BangOperator> {
        BangOperator::from_text(self.bang()?.text())
    }
}
