//! The typed tokens.

use std::borrow::Cow;
use std::ops::Deref;

use super::{AstNode, Navigate, Node};
use crate::{BangOperator, SyntaxKind, SyntaxToken, TableGen, literal};

/// A typed view of a token.
pub trait AstToken: Sized {
    /// The view, if the token is of this type.
    fn cast(token: SyntaxToken) -> Option<Self>;
}

macro_rules! neighbours {
    () => {
        /// The node that it is directly in, if that is a `T`.
        pub fn parent_as<T: AstNode<Language = TableGen>>(&self) -> Option<T> {
            T::cast(self.parent()?)
        }

        /// The node that it is directly in.
        pub fn holder(&self) -> Node {
            self.parent().expect("a token is in a node").typed()
        }

        /// The token before it in the text.
        pub fn previous(&self) -> Option<Token> {
            self.prev_token().map(Token::new)
        }

        /// The token after it in the text.
        pub fn following(&self) -> Option<Token> {
            self.next_token().map(Token::new)
        }
    };
}

macro_rules! tokens {
    ($($(#[$doc:meta])* $token:ident = $kind:pat $(if $guard:expr)?,)*) => {
        /// Any token.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Token {
            $($(#[$doc])* $token($token),)*
            /// A byte order mark, or characters that start no token.
            Other(SyntaxToken),
        }

        impl Token {
            /// The view of a plain token.
            pub fn new(token: SyntaxToken) -> Self {
                use SyntaxKind as K;
                match token.kind() {
                    $($kind $(if $guard)? => Self::$token($token(token)),)*
                    _ => Self::Other(token),
                }
            }
        }

        impl Deref for Token {
            type Target = SyntaxToken;

            fn deref(&self) -> &SyntaxToken {
                match self {
                    $(Self::$token(token) => token,)*
                    Self::Other(token) => token,
                }
            }
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq, Eq, Hash)]
            pub struct $token(SyntaxToken);

            impl $token {
                neighbours!();
            }

            impl AstToken for $token {
                fn cast(token: SyntaxToken) -> Option<Self> {
                    if let Token::$token(token) = Token::new(token) { Some(token) } else { None }
                }
            }

            impl Deref for $token {
                type Target = SyntaxToken;

                fn deref(&self) -> &SyntaxToken {
                    &self.0
                }
            }
        )*
    };
}

tokens! {
    /// Blanks and line ends.
    Whitespace = K::Whitespace,
    /// `// text` or `/* text */`
    Comment = K::LineComment | K::BlockComment,
    /// A line for the preprocessor.
    Directive = K::Directive,
    /// Text that the preprocessor skips.
    Inactive = K::Inactive,
    /// An identifier, whether it is declared or used here.
    Name = K::Ident,
    /// `$name`
    OperandName = K::VarName,
    /// A decimal, hexadecimal or binary number.
    Number = K::Integer | K::Binary,
    /// `"text"`
    Quoted = K::String,
    /// `[{ text }]`
    Code = K::Code,
    /// `!name`
    Bang = K::Bang,
    /// A reserved word.
    Keyword = kind if kind.is_keyword(),
    /// A bracket or other mark.
    Punctuation = kind if kind.text().is_some(),
}

impl Token {
    neighbours!();

    /// The narrower view, if the token is a `T`.
    pub fn to<T: AstToken>(&self) -> Option<T> {
        T::cast(SyntaxToken::clone(self))
    }

    /// Whether the grammar ignores it.
    pub fn is_trivia(&self) -> bool {
        self.kind().is_trivia()
    }

    /// Whether it is `,`.
    pub fn is_comma(&self) -> bool {
        self.kind() == SyntaxKind::Comma
    }

    /// Whether it is `;`.
    pub fn is_semicolon(&self) -> bool {
        self.kind() == SyntaxKind::Semicolon
    }

    /// Whether it is `>` or `)`.
    pub fn closes_arguments(&self) -> bool {
        matches!(self.kind(), SyntaxKind::RightAngle | SyntaxKind::RightParen)
    }

    /// Whether it is `in` or `=`, which only lead on to what follows.
    pub fn is_connective(&self) -> bool {
        matches!(self.kind(), SyntaxKind::InKeyword | SyntaxKind::Equals)
    }

    /// The text that a string or a code block stands for.
    pub fn string_value(&self) -> Option<Cow<'_, str>> {
        match self {
            Token::Quoted(string) => Some(string.value()),
            Token::Code(code) => Some(literal::code(code.text()).into()),
            _ => None,
        }
    }
}

impl Comment {
    /// Whether it is `/* text */`.
    pub fn is_block(&self) -> bool {
        self.kind() == SyntaxKind::BlockComment
    }

    /// The lines without their blanks, and without the slashes and stars that mark them.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let text = self.text();
        let inside = text.strip_prefix("/*").map(|it| it.strip_suffix("*/").unwrap_or(it));
        inside.unwrap_or(text).lines().map(|line| line.trim().trim_start_matches(['/', '*']).trim())
    }
}

impl Directive {
    /// Whether it is `#ifdef`, `#ifndef` or `#else`.
    pub fn opens_branch(&self) -> bool {
        self.text().starts_with("#if") || self.text().starts_with("#else")
    }

    /// Whether it is `#else` or `#endif`.
    pub fn closes_branch(&self) -> bool {
        self.text().starts_with("#else") || self.text().starts_with("#endif")
    }
}

impl OperandName {
    /// The name without its `$`.
    pub fn bare(&self) -> &str {
        &self.text()[1..]
    }
}

impl Number {
    /// `None` if it is out of range.
    pub fn value(&self) -> Option<i64> {
        match self.kind() {
            SyntaxKind::Binary => Some(literal::binary(self.text())?.0.cast_signed()),
            _ => literal::integer(self.text()),
        }
    }
}

impl Quoted {
    /// The text without its quotes and escapes.
    pub fn value(&self) -> Cow<'_, str> {
        literal::string(self.text())
    }
}

impl Bang {
    /// The name without its `!`.
    pub fn bare(&self) -> &str {
        &self.text()[1..]
    }

    /// `None` if no version of LLVM has it.
    pub fn operator(&self) -> Option<BangOperator> {
        BangOperator::from_text(self.text())
    }
}

impl Keyword {
    /// Whether it is `append` or `prepend`, which are keywords only in a `let`.
    pub fn is_let_mode(&self) -> bool {
        matches!(self.kind(), SyntaxKind::AppendKeyword | SyntaxKind::PrependKeyword)
    }
}
