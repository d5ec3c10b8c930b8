//! The typed nodes, and the choices among them.

use std::ops::Deref;

use rowan::ast::support;

use super::navigate::child_token;
use super::{
    AstChildren, AstNode, Bang, Code, Keyword, Name, Navigate, Number, OperandName, Quoted, Token,
};
use crate::{BangOperator, SyntaxKind, SyntaxNode, TableGen, TextSize, literal};

macro_rules! accessor {
    ($name:ident: token $type:ident) => {
        #[doc = concat!("Its [`", stringify!($type), "`] token.")]
        pub fn $name(&self) -> Option<$type> {
            child_token(self)
        }
    };
    ($name:ident: first $type:ident) => {
        #[doc = concat!("Its first [`", stringify!($type), "`].")]
        pub fn $name(&self) -> Option<$type> {
            support::child(self)
        }
    };
    ($name:ident: second $type:ident) => {
        #[doc = concat!("Its second [`", stringify!($type), "`].")]
        pub fn $name(&self) -> Option<$type> {
            support::children(self).nth(1)
        }
    };
    ($name:ident: all $type:ident) => {
        #[doc = concat!("Each [`", stringify!($type), "`] directly in it.")]
        pub fn $name(&self) -> AstChildren<$type> {
            support::children(self)
        }
    };
    ($name:ident: all $type:ident in $list:ident) => {
        #[doc = concat!("Each [`", stringify!($type), "`] of its [`", stringify!($list), "`].")]
        pub fn $name(&self) -> impl Iterator<Item = $type> + use<> {
            support::child::<$list>(self).into_iter().flat_map(|list| support::children(&list))
        }
    };
}

macro_rules! choices {
    ($($(#[$doc:meta])* $choice:ident = $($node:ident)|* {
        $($name:ident: $how:ident $what:ident $(in $list:ident)?),*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum $choice {
            $(
                #[doc = concat!("See [`SyntaxKind::", stringify!($node), "`].")]
                $node($node),
            )*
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

        view!($choice { $($name: $how $what $(in $list)?),* });
    )*};
}

macro_rules! view {
    ($view:ident { $($name:ident: $how:ident $what:ident $(in $list:ident)?),* }) => {
        impl Deref for $view {
            type Target = SyntaxNode;

            fn deref(&self) -> &SyntaxNode {
                self.syntax()
            }
        }

        impl $view {
            $(accessor!($name: $how $what $(in $list)?);)*
        }
    };
}

macro_rules! nodes {
    ($($node:ident $accessors:tt)*) => {
        choices! {
            /// Any node.
            Node = $($node)|* {}
        }

        $(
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

            view!($node $accessors);
        )*
    };
}

nodes! {
    SourceFile { statements: all Statement }
    Error {}

    Assert { condition: first Value, message: second Value }
    Class { name: token Name, body: first Body }
    Def { name: first Value, body: first Body }
    Defm { name: first Value }
    Defset { ty: first Type, name: token Name }
    Deftype { name: token Name, ty: first Type }
    Defvar { name: token Name, value: first Value }
    Dump { message: first Value }
    Foreach { name: token Name, list: first Value }
    If { condition: first Value }
    Include { path: token Quoted }
    Let { items: all LetItem, block: first Block }
    Multiclass { name: token Name }

    Block { statements: all Statement }
    Body { assignments: all Assignment }
    Field { ty: first Type, name: token Name, value: first Value }
    FieldLet { name: token Name, value: first Value }
    LetItem { name: token Name, value: first Value }
    ParameterList { parameters: all Parameter }
    Parameter { ty: first Type, name: token Name, default: first Value }
    ParentList { parents: all Parent }
    Parent { name: token Name }

    ArgumentList { positional: all Value }
    NamedArgument { name: token Name, value: first Value }
    RangeList {}
    Range { start: first Value, end: second Value }
    DagArgument { value: first Value, name: token OperandName }
    Arm { condition: first Value, value: second Value }

    PrimitiveType {}
    BitsType { width: token Number }
    ListType { element: first Type }
    NamedType { name: token Name }

    Identifier { name: token Name }
    IntegerLiteral { token: token Number }
    BinaryLiteral { token: token Number }
    BoolLiteral {}
    StringLiteral {}
    CodeLiteral { token: token Code }
    Unset {}
    Bits { items: all Value }
    List { items: all Value, element_type: first Type }
    Dag { head: first DagArgument, parts: all DagArgument }
    ClassValue { name: token Name }
    Operation { bang: token Bang, ty: first Type, operands: all Value, arms: all Arm }
    FieldAccess { base: first Value, name: token Name }
    BitSlice { base: first Value }
    ListSlice { base: first Value }
    Paste { operands: all Value }
}

choices! {
    /// Any statement. The name of a `def` or `defm` is a value, which [`Definition`] gives.
    Statement = Assert | Class | Def | Defm | Defset | Deftype | Defvar | Dump | Foreach | If
        | Include | Let | Multiclass
    {
        keyword: token Keyword, name: token Name, parents: all Parent in ParentList,
        body: first Body
    }
    /// A statement that names records.
    Definition = Def | Defm { name: first Value }
    /// A statement that can have template arguments.
    Template = Class | Multiclass {
        name: token Name, parameter_list: first ParameterList,
        parameters: all Parameter in ParameterList, parents: all Parent in ParentList
    }
    /// A use of a class or multiclass.
    Call = Parent | ClassValue { name: token Name, argument_list: first ArgumentList }
    /// What can give a field a value.
    Assignment = Field | FieldLet | LetItem {
        name: token Name, bits: first RangeList, value: first Value
    }
    /// Any type.
    Type = PrimitiveType | BitsType | ListType | NamedType {}
    /// Any value.
    Value = Identifier | IntegerLiteral | BinaryLiteral | BoolLiteral | StringLiteral | CodeLiteral
        | Unset | Bits | List | Dag | ClassValue | Operation | FieldAccess | BitSlice | ListSlice
        | Paste
    {}
}

/// An item of an [`ArgumentList`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// `value`
    Positional(Value),
    /// `name = value`
    Named(NamedArgument),
}

impl AstNode for Argument {
    type Language = TableGen;

    fn can_cast(kind: SyntaxKind) -> bool {
        Value::can_cast(kind) || NamedArgument::can_cast(kind)
    }

    fn cast(node: SyntaxNode) -> Option<Self> {
        node.to().map(Self::Named).or_else(|| Value::cast(node).map(Self::Positional))
    }

    fn syntax(&self) -> &SyntaxNode {
        match self {
            Self::Positional(value) => value,
            Self::Named(named) => named,
        }
    }
}

view!(Argument {});

/// A type that one keyword names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// `bit`
    Bit,
    /// `int`
    Int,
    /// `string`, or `code`, which is the same.
    String,
    /// `dag`
    Dag,
}

fn has(node: &SyntaxNode, kind: SyntaxKind) -> bool {
    support::token(node, kind).is_some()
}

impl Statement {
    /// The `in` or `then` that its header still lacks.
    pub fn missing_keyword(&self) -> Option<&'static str> {
        let wanted = match self {
            Self::Let(_) | Self::Foreach(_) => SyntaxKind::InKeyword,
            Self::If(_) => SyntaxKind::ThenKeyword,
            _ => return None,
        };
        wanted.text().filter(|_| !has(self, wanted))
    }

    /// The items of the `let`s around it, outermost first, and then those of its body.
    pub fn assignments(&self) -> Vec<Assignment> {
        let lets: Vec<_> = self.ancestors().filter_map(Let::cast).collect();
        let outer = lets.iter().rev().flat_map(Let::items).map(Assignment::LetItem);
        outer.chain(self.body().iter().flat_map(Body::assignments)).collect()
    }
}

impl Assignment {
    /// Whether it replaces the value, rather than set some bits or add to it.
    pub fn is_whole(&self) -> bool {
        self.bits().is_none()
            && !self.tokens().any(|it| matches!(it, Token::Keyword(word) if word.is_let_mode()))
    }
}

impl ArgumentList {
    accessor!(arguments: all Argument);
}

impl PrimitiveType {
    /// Which one it is.
    pub fn primitive(&self) -> Option<Primitive> {
        Some(match self.first_token()?.kind() {
            SyntaxKind::BitKeyword => Primitive::Bit,
            SyntaxKind::IntKeyword => Primitive::Int,
            SyntaxKind::DagKeyword => Primitive::Dag,
            _ => Primitive::String,
        })
    }
}

impl Value {
    /// The name, if the value is a bare identifier.
    pub fn identifier(&self) -> Option<Name> {
        if let Value::Identifier(identifier) = self { identifier.name() } else { None }
    }
}

impl Identifier {
    /// The `def` or `defm` whose name is this word, or is pasted from it.
    pub fn definition_named(&self) -> Option<Definition> {
        self.ancestors().skip(1).find(|node| !node.is::<Paste>())?.to()
    }
}

impl IntegerLiteral {
    /// `None` if it is out of range.
    pub fn value(&self) -> Option<i64> {
        self.token()?.value()
    }
}

impl BinaryLiteral {
    /// The number of its digits. `None` if it is out of range.
    pub fn width(&self) -> Option<usize> {
        Some(literal::binary(self.token()?.text())?.1)
    }
}

impl StringLiteral {
    /// The text of all its adjacent strings.
    pub fn value(&self) -> String {
        self.tokens().filter_map(|token| Some(token.string_value()?.into_owned())).collect()
    }
}

impl Dag {
    /// The value of its head.
    pub fn operator(&self) -> Option<Value> {
        self.head()?.value()
    }

    /// Whether the operator is spelled as one of these names.
    pub fn has_operator(&self, names: &[&str]) -> bool {
        let name = self.operator().and_then(|operator| operator.identifier());
        name.is_some_and(|name| names.contains(&name.text()))
    }

    /// The parts after its head.
    pub fn arguments(&self) -> impl Iterator<Item = DagArgument> + use<> {
        self.parts().skip(1)
    }
}

impl ListSlice {
    /// What is between the brackets, if that is one value without a comma.
    pub fn only_index(&self) -> Option<Value> {
        self.children().nth(1).filter(|_| !has(self, SyntaxKind::Comma))?.to()
    }
}

impl Operation {
    /// `None` if no version of LLVM has it.
    pub fn operator(&self) -> Option<BangOperator> {
        self.bang()?.operator()
    }

    /// Where the text after its `(` starts.
    pub fn operands_start(&self) -> Option<TextSize> {
        Some(support::token(self, SyntaxKind::LeftParen)?.text_range().end())
    }

    /// For `!if`, `!cond` and `!switch`, the values that it chooses among.
    pub fn alternatives(&self) -> Option<impl Iterator<Item = Value> + use<>> {
        use BangOperator::{Cond, If, Switch};
        let all = || self.arms().filter_map(|arm| arm.value()).chain(self.operands().skip(1));
        matches!(self.operator()?, If | Cond | Switch).then(all)
    }
}
