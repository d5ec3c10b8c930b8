//! The part of C++ that the interpreter runs.

#![expect(missing_docs, reason = "the names are those of the grammar of C++")]

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// An identifier, or a scope with its qualifiers.
pub type Name = Arc<str>;

/// A declaration as the interpreter runs it.
#[derive(Debug)]
pub enum Parsed {
    Function(Function),
    Variable(Variable),
    Alias(Type),
    Expression(Expression),
    Empty,
    Unreadable,
}

/// An integer type of the machine that LLVM runs on, which is taken to be LP64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerType {
    pub bits: u8,
    pub is_signed: bool,
}

impl IntegerType {
    /// `bool`
    pub const BOOL: Self = Self { bits: 1, is_signed: false };
    /// `int`
    pub const INT: Self = Self { bits: 32, is_signed: true };
    /// `unsigned`
    pub const UNSIGNED: Self = Self { bits: 32, is_signed: false };
    /// `int64_t`
    pub const INT64: Self = Self { bits: 64, is_signed: true };
    /// `uint64_t`
    pub const UINT64: Self = Self { bits: 64, is_signed: false };

    /// The type with this name, if it is an integer type.
    pub fn named(name: &str) -> Option<Self> {
        let (bits, is_signed) = match name {
            "bool" => (1, false),
            "char" | "int8_t" => (8, true),
            "uint8_t" => (8, false),
            "short" | "int16_t" => (16, true),
            "uint16_t" => (16, false),
            "int" | "signed" | "int32_t" => (32, true),
            "unsigned" | "uint32_t" => (32, false),
            "long" | "int64_t" | "intptr_t" | "ptrdiff_t" | "ssize_t" => (64, true),
            "uint64_t" | "uintptr_t" | "size_t" => (64, false),
            _ => return None,
        };
        Some(Self { bits, is_signed })
    }

    /// Converts a number to this type.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - u32::from(self.bits);
        match self {
            Self::BOOL => i128::from(value != 0),
            Self { is_signed: true, .. } => value << unused >> unused,
            _ => ((value as u128) << unused >> unused) as i128,
        }
    }
}

/// Tells a piece of syntax from all others, so that what it means can be remembered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyntaxId(u64);

impl SyntaxId {
    pub(crate) fn fresh() -> SyntaxId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        SyntaxId(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// `scope::name<arguments>`
#[derive(Clone, Debug)]
pub struct Path {
    /// None if the path is not written anywhere.
    pub id: Option<SyntaxId>,
    /// Empty if there is none. `llvm` is left out.
    pub scope: Name,
    pub name: Name,
    /// It begins with `::` or `llvm::`.
    pub is_global: bool,
    /// The template arguments of the name, or else of its scope.
    pub arguments: Arc<[Expression]>,
}

impl Path {
    /// A name without scope, which is written nowhere.
    pub fn plain(name: &str) -> Path {
        Path {
            id: None,
            scope: Name::default(),
            name: name.into(),
            is_global: false,
            arguments: Arc::default(),
        }
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let separator = if self.scope.is_empty() { "" } else { "::" };
        write!(f, "{}{separator}{}", self.scope, self.name)
    }
}

/// A type as it is written.
#[derive(Clone, Debug)]
pub struct Type {
    pub path: Path,
    pub integer: Option<IntegerType>,
    pub is_const: bool,
    pub is_pointer: bool,
    pub is_reference: bool,
    /// The lengths of an array, outermost first, where they are written.
    pub lengths: Vec<Option<Arc<Expression>>>,
}

impl Type {
    /// The type that a path names, without qualifiers.
    pub fn named(path: Path) -> Type {
        Type {
            integer: IntegerType::named(&path.name),
            path,
            is_const: false,
            is_pointer: false,
            is_reference: false,
            lengths: Vec::new(),
        }
    }
}

/// How a variable gets its first value.
#[derive(Debug)]
pub enum Initializer {
    None,
    /// `= value`
    Value(Expression),
    /// `(arguments)`
    Arguments(Vec<Expression>),
}

/// A variable, a field or a parameter.
#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    /// The names of `auto [a, b]`.
    pub bindings: Vec<Name>,
    pub ty: Type,
    pub initializer: Initializer,
    pub is_static: bool,
}

/// A parameter of a function template.
#[derive(Debug)]
pub struct TemplateParameter {
    pub name: Name,
    /// None for a type parameter.
    pub ty: Option<Type>,
    pub default: Option<Expression>,
}

/// A function, with its body if it has one.
#[derive(Debug)]
pub struct Function {
    pub template_parameters: Vec<TemplateParameter>,
    pub parameters: Vec<Variable>,
    pub result: Type,
    pub is_const: bool,
    pub is_virtual: bool,
    pub member_initializers: Vec<(Name, Vec<Expression>)>,
    pub body: Option<Statement>,
}

/// A lambda expression.
#[derive(Debug)]
pub struct Lambda {
    pub function: Function,
    /// Every name in the body that could be a variable, and whether it is captured by reference.
    pub captures: Vec<(Name, bool)>,
}

/// A statement with its place.
#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// In the bytes of the file.
    pub range: Range<usize>,
}

/// What a statement does.
#[derive(Debug)]
pub enum StatementKind {
    Expression(Expression),
    Declare(Vec<Variable>),
    /// `using name = type`
    Alias(Name, Type),
    Block(Vec<Statement>),
    If {
        condition: Expression,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Switch(Box<Switch>),
    Loop(Box<Loop>),
    ForEach {
        variable: Box<Variable>,
        list: Expression,
        body: Box<Statement>,
    },
    Return(Option<Expression>),
    Break,
    Continue,
    Labeled(Name, Box<Statement>),
    Goto(Name),
    Unsupported(Name),
}

/// A `switch`, with its body as one list.
#[derive(Debug)]
pub struct Switch {
    pub id: SyntaxId,
    pub value: Expression,
    /// Each label with the statement at which it enters the body.
    pub labels: Vec<(Expression, usize)>,
    pub default: Option<usize>,
    pub body: Vec<Statement>,
}

/// A `for`, `while` or `do` loop.
#[derive(Debug)]
pub struct Loop {
    pub condition: Option<Expression>,
    pub update: Option<Expression>,
    pub body: Statement,
    /// A `do` loop.
    pub runs_first: bool,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Complement,
    Plus,
}

/// An operator that evaluates both its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Binary {
    pub(crate) const ALL: [Binary; 16] = [
        Binary::Add,
        Binary::Subtract,
        Binary::Multiply,
        Binary::Divide,
        Binary::Remainder,
        Binary::And,
        Binary::Or,
        Binary::Xor,
        Binary::ShiftLeft,
        Binary::ShiftRight,
        Binary::Equal,
        Binary::NotEqual,
        Binary::Less,
        Binary::LessOrEqual,
        Binary::Greater,
        Binary::GreaterOrEqual,
    ];

    /// The names of the functions that overload the operator, and its assigning form.
    pub(crate) fn functions(self) -> [&'static str; 2] {
        match self {
            Binary::Add => ["operator+", "operator+="],
            Binary::Subtract => ["operator-", "operator-="],
            Binary::Multiply => ["operator*", "operator*="],
            Binary::Divide => ["operator/", "operator/="],
            Binary::Remainder => ["operator%", "operator%="],
            Binary::And => ["operator&", "operator&="],
            Binary::Or => ["operator|", "operator|="],
            Binary::Xor => ["operator^", "operator^="],
            Binary::ShiftLeft => ["operator<<", "operator<<="],
            Binary::ShiftRight => ["operator>>", "operator>>="],
            Binary::Equal => ["operator==", ""],
            Binary::NotEqual => ["operator!=", ""],
            Binary::Less => ["operator<", ""],
            Binary::LessOrEqual => ["operator<=", ""],
            Binary::Greater => ["operator>", ""],
            Binary::GreaterOrEqual => ["operator>=", ""],
        }
    }
}

/// An expression. What has no variant is `Unsupported`.
#[derive(Debug)]
pub enum Expression {
    Integer(i128, IntegerType),
    Float {
        value: f64,
        is_single: bool,
    },
    Text(Name),
    Null,
    This,
    Name(Path),
    /// A template argument that is surely a type.
    Type(Type),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    /// `&&` stops at false, and `||` at true.
    Logical {
        stops_at: bool,
        operands: Box<[Expression; 2]>,
    },
    Assign(Option<Binary>, Box<[Expression; 2]>),
    /// `++` or `--`
    Step {
        operator: Binary,
        target: Box<Expression>,
        gives_old: bool,
    },
    Conditional(Box<[Expression; 3]>),
    Comma(Box<[Expression; 2]>),
    Dereference(Box<Expression>),
    AddressOf(Box<Expression>),
    Field(Box<Expression>, Name),
    Index(Box<[Expression; 2]>),
    Call(Path, Vec<Expression>),
    Method(Box<Expression>, Path, Vec<Expression>),
    /// A call of a computed function.
    Apply(Box<Expression>, Vec<Expression>),
    Cast(Box<Type>, Box<Expression>),
    New(Box<Type>, Vec<Expression>),
    SizeOf(Box<Expression>),
    /// `{a, b}`
    List(Vec<Expression>),
    Lambda(Arc<Lambda>),
    Unsupported(Name),
}
