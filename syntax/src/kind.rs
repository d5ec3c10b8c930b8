//! The kinds of tokens and nodes, and with them the grammar.

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident $(= $text:literal)?,)*) => {
        /// The kind of a token or node.
        ///
        /// Each node's comment gives its children in a text without errors. There, `statement`,
        /// `type` and `value` stand for any node for which [`is_statement`](Self::is_statement),
        /// [`is_type`](Self::is_type) or [`is_value`](Self::is_value) holds, and `x,*` or `x,+`
        /// for a list with commas. Trivia may lie between children, but only the
        /// [`SourceFile`](Self::SourceFile) starts or ends with it. Where there is an error,
        /// children may be missing and [`Error`](Self::Error) nodes may be added.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum SyntaxKind {
            $($(#[doc = concat!("`", $text, "`")])? $(#[$doc])* $name,)*
        }

        impl SyntaxKind {
            pub(crate) const ALL: &[SyntaxKind] = &[$(SyntaxKind::$name,)*];

            /// The spelling of a keyword or punctuation mark.
            pub const fn text(self) -> Option<&'static str> {
                match self {
                    $($(SyntaxKind::$name => Some($text),)?)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    // Trivia.
    /// Blanks and line ends.
    Whitespace,
    /// `// text`
    LineComment,
    /// `/* text */`, which may hold others.
    BlockComment,
    /// `#define NAME`, `#ifdef NAME`, `#ifndef NAME`, `#else` or `#endif`.
    Directive,
    /// Text that the preprocessor skips, with any directives nested in it.
    Inactive,
    /// U+FEFF at the start of the text.
    ByteOrderMark,

    // Tokens whose text varies.
    /// An identifier.
    Ident,
    /// A decimal number with an optional sign, or a hexadecimal one.
    Integer,
    /// `0b101`
    Binary,
    /// `"text"`
    String,
    /// `[{ text }]`
    Code,
    /// `$name`
    VarName,
    /// `!name`
    Bang,
    /// Characters that start no token.
    Unknown,

    // Punctuation.
    Colon = ":",
    Semicolon = ";",
    Comma = ",",
    Dot = ".",
    Ellipsis = "...",
    Equals = "=",
    Question = "?",
    Hash = "#",
    Minus = "-",
    Plus = "+",
    LeftAngle = "<",
    RightAngle = ">",
    LeftBrace = "{",
    RightBrace = "}",
    LeftBracket = "[",
    RightBracket = "]",
    LeftParen = "(",
    RightParen = ")",

    // Keywords that start a statement.
    AssertKeyword = "assert",
    ClassKeyword = "class",
    DefKeyword = "def",
    DefmKeyword = "defm",
    DefsetKeyword = "defset",
    DeftypeKeyword = "deftype",
    DefvarKeyword = "defvar",
    DumpKeyword = "dump",
    ForeachKeyword = "foreach",
    IfKeyword = "if",
    IncludeKeyword = "include",
    LetKeyword = "let",
    MulticlassKeyword = "multiclass",

    // Keywords that start a type.
    BitKeyword = "bit",
    BitsKeyword = "bits",
    CodeKeyword = "code",
    DagKeyword = "dag",
    IntKeyword = "int",
    ListKeyword = "list",
    StringKeyword = "string",

    // Other keywords.
    ElseKeyword = "else",
    FalseKeyword = "false",
    FieldKeyword = "field",
    InKeyword = "in",
    ThenKeyword = "then",
    TrueKeyword = "true",
    /// A keyword only before the name in a `let`.
    AppendKeyword = "append",
    /// A keyword only before the name in a `let`.
    PrependKeyword = "prepend",

    /// The end of the text. It is never in a tree.
    End,

    /// `statement*`
    SourceFile,
    /// Tokens, or a statement, that fit nowhere.
    Error,

    // Statements.
    /// `'assert' value ',' value ';'`
    Assert,
    /// `'class' Ident ParameterList? ParentList? (Body | ';')`
    Class,
    /// `'def' value? ParentList? (Body | ';')`
    Def,
    /// `'defm' value? ParentList ';'`
    Defm,
    /// `'defset' type Ident '=' Block`
    Defset,
    /// `'deftype' Ident '=' type ';'`
    Deftype,
    /// `'defvar' Ident '=' value ';'`
    Defvar,
    /// `'dump' value ';'`
    Dump,
    /// `'foreach' Ident '=' (RangeList | Range | value) 'in' (Block | statement)`
    Foreach,
    /// `'if' value 'then' (Block | statement) ('else' (Block | statement))?`
    If,
    /// `'include' String`
    Include,
    /// `'let' LetItem,+ 'in' (Block | statement)`
    Let,
    /// `'multiclass' Ident ParameterList? ParentList? (Block | ';')`
    Multiclass,

    // Parts of statements.
    /// `'{' statement* '}'`
    Block,
    /// `'{' (Field | FieldLet | Defvar | Assert | Dump | Include)* '}'`
    Body,
    /// `'field'? type Ident ('=' value)? ';'`
    Field,
    /// `'let' ('append' | 'prepend')? Ident RangeList? '=' value ';'`
    FieldLet,
    /// `('append' | 'prepend')? Ident RangeList? '=' value`
    LetItem,
    /// `'<' Parameter,+ '>'`
    ParameterList,
    /// `'field'? type Ident ('=' value)?`
    Parameter,
    /// `':' Parent,+`
    ParentList,
    /// `Ident ArgumentList?`
    Parent,

    // Parts of values.
    /// `'<' (value | NamedArgument),* '>'`
    ArgumentList,
    /// `(Ident | String) '=' value`
    NamedArgument,
    /// `'{' (Range | value),+ '}'`, or the same in angle brackets in a `LetItem`.
    RangeList,
    /// `value ('...' | '-') value`, or `value IntegerLiteral`.
    ///
    /// `4-7` is the two tokens `4` and `-7`, so the second form ends at the literal's negation.
    Range,
    /// `value (':' VarName)?`, or `VarName` alone.
    DagArgument,
    /// `value ':' value`, in `!cond` and `!switch`.
    Arm,

    // Types.
    /// `'bit' | 'code' | 'dag' | 'int' | 'string'`
    PrimitiveType,
    /// `'bits' '<' Integer '>'`
    BitsType,
    /// `'list' '<' type '>'`
    ListType,
    /// `Ident`: a class or a type alias.
    NamedType,

    // Values.
    /// `Ident`
    Identifier,
    /// `Integer`
    IntegerLiteral,
    /// `Binary`
    BinaryLiteral,
    /// `'true' | 'false'`
    BoolLiteral,
    /// `String+`
    StringLiteral,
    /// `Code`
    CodeLiteral,
    /// `'?'`
    Unset,
    /// `'{' value,* '}'`
    Bits,
    /// `'[' value,* ','? ']' ('<' type '>')?`
    List,
    /// `'(' DagArgument DagArgument,* ')'`, where the first is the operator.
    Dag,
    /// `Ident ArgumentList`
    ClassValue,
    /// `Bang ('<' type '>')? '(' (value | Arm),* ')'`
    ///
    /// The parser checks the type argument and the number of operands, and that each variable
    /// which the operator binds is an `Identifier`.
    Operation,
    /// `value '.' Ident`
    FieldAccess,
    /// `value RangeList`
    BitSlice,
    /// `value '[' (Range | value),+ ','? ']'`, where any comma makes the result a list.
    ListSlice,
    /// `value ('#' value)* '#'?`, with at least one `#`. No operand is itself a `Paste`.
    Paste,
}

impl SyntaxKind {
    /// The kind of a green node or token.
    #[inline]
    pub fn from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        Self::ALL.get(usize::from(raw.0)).copied().unwrap_or(Self::Error)
    }

    #[inline]
    pub(crate) const fn to_raw(self) -> rowan::SyntaxKind {
        rowan::SyntaxKind(self as u16)
    }

    #[inline]
    const fn is_between(self, first: Self, last: Self) -> bool {
        first as u8 <= self as u8 && self as u8 <= last as u8
    }

    /// Whether the grammar ignores it.
    #[inline]
    pub const fn is_trivia(self) -> bool {
        self.is_between(Self::Whitespace, Self::ByteOrderMark)
    }

    /// Whether it is either form of comment.
    #[inline]
    pub const fn is_comment(self) -> bool {
        matches!(self, Self::LineComment | Self::BlockComment)
    }

    #[inline]
    pub(crate) const fn is_keyword(self) -> bool {
        self.is_between(Self::AssertKeyword, Self::PrependKeyword)
    }

    #[inline]
    pub(crate) const fn is_statement_keyword(self) -> bool {
        self.is_between(Self::AssertKeyword, Self::MulticlassKeyword)
    }

    #[inline]
    pub(crate) const fn is_type_keyword(self) -> bool {
        self.is_between(Self::BitKeyword, Self::StringKeyword)
    }

    /// Whether it is the node of a statement.
    #[inline]
    pub const fn is_statement(self) -> bool {
        self.is_between(Self::Assert, Self::Multiclass)
    }

    /// Whether it is the node of a type.
    #[inline]
    pub const fn is_type(self) -> bool {
        self.is_between(Self::PrimitiveType, Self::NamedType)
    }

    /// Whether it is the node of a value.
    #[inline]
    pub const fn is_value(self) -> bool {
        self.is_between(Self::Identifier, Self::Paste)
    }
}

/// The language tag of rowan's trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TableGen {}

impl rowan::Language for TableGen {
    type Kind = SyntaxKind;

    #[inline]
    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        SyntaxKind::from_raw(raw)
    }

    #[inline]
    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        kind.to_raw()
    }
}

/// A node of the lossless tree.
pub type SyntaxNode = rowan::SyntaxNode<TableGen>;
/// A token of the lossless tree.
pub type SyntaxToken = rowan::SyntaxToken<TableGen>;
/// A node or a token.
pub type SyntaxElement = rowan::SyntaxElement<TableGen>;
