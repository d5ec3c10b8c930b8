//! The part of C++ that the interpreter runs.

use std::ops::Range;
use std::sync::Arc;

pub(crate) type Name = Arc<str>;

#[derive(Debug)]
pub(crate) enum Parsed {
    Function(Function),
    Variable(Variable),
    Alias(Type),
    Expression(Expression),
    Empty,
    Unreadable,
}

/// An integer type of the machine that LLVM runs on, which is taken to be LP64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IntegerType {
    pub(crate) bits: u8,
    pub(crate) is_signed: bool,
}

impl IntegerType {
    pub(crate) const BOOL: Self = Self { bits: 1, is_signed: false };
    pub(crate) const INT: Self = Self { bits: 32, is_signed: true };
    pub(crate) const UNSIGNED: Self = Self { bits: 32, is_signed: false };
    pub(crate) const INT64: Self = Self { bits: 64, is_signed: true };
    pub(crate) const UINT64: Self = Self { bits: 64, is_signed: false };

    pub(crate) fn named(name: &str) -> Option<Self> {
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
    pub(crate) fn wrap(self, value: i128) -> i128 {
        let unused = 128 - u32::from(self.bits);
        match self {
            Self::BOOL => i128::from(value != 0),
            Self { is_signed: true, .. } => value << unused >> unused,
            _ => ((value as u128) << unused >> unused) as i128,
        }
    }
}

/// `scope::name<arguments>`
#[derive(Clone, Debug)]
pub(crate) struct Path {
    /// Empty if there is none. `llvm` is left out.
    pub(crate) scope: Name,
    pub(crate) name: Name,
    /// It begins with `::` or `llvm::`.
    pub(crate) is_global: bool,
    /// The template arguments of the name, or else of its scope.
    pub(crate) arguments: Arc<[Expression]>,
}

impl Path {
    pub(crate) fn plain(name: &str) -> Path {
        Path {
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

#[derive(Clone, Debug)]
pub(crate) struct Type {
    pub(crate) path: Path,
    pub(crate) integer: Option<IntegerType>,
    pub(crate) is_const: bool,
    pub(crate) is_pointer: bool,
    pub(crate) is_reference: bool,
    /// The lengths of an array, outermost first, where they are written.
    pub(crate) lengths: Vec<Option<Arc<Expression>>>,
}

impl Type {
    pub(crate) fn named(path: Path) -> Type {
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

#[derive(Debug)]
pub(crate) enum Initializer {
    None,
    /// `= value`
    Value(Expression),
    /// `(arguments)`
    Arguments(Vec<Expression>),
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) name: Name,
    /// The names of `auto [a, b]`.
    pub(crate) bindings: Vec<Name>,
    pub(crate) ty: Type,
    pub(crate) initializer: Initializer,
    pub(crate) is_static: bool,
}

#[derive(Debug)]
pub(crate) struct TemplateParameter {
    pub(crate) name: Name,
    /// None for a type parameter.
    pub(crate) ty: Option<Type>,
    pub(crate) default: Option<Expression>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) template_parameters: Vec<TemplateParameter>,
    pub(crate) parameters: Vec<Variable>,
    pub(crate) result: Type,
    pub(crate) is_const: bool,
    pub(crate) is_virtual: bool,
    pub(crate) member_initializers: Vec<(Name, Vec<Expression>)>,
    pub(crate) body: Option<Statement>,
}

#[derive(Debug)]
pub(crate) struct Lambda {
    pub(crate) function: Function,
    /// Every name in the body that could be a variable, and whether it is captured by reference.
    pub(crate) captures: Vec<(Name, bool)>,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    /// In the bytes of the file.
    pub(crate) range: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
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
    Unsupported(Name),
}

#[derive(Debug)]
pub(crate) struct Switch {
    pub(crate) value: Expression,
    /// Each label with the statement at which it enters the body.
    pub(crate) labels: Vec<(Expression, usize)>,
    pub(crate) default: Option<usize>,
    pub(crate) body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) condition: Option<Expression>,
    pub(crate) update: Option<Expression>,
    pub(crate) body: Statement,
    /// A `do` loop.
    pub(crate) runs_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Not,
    Negate,
    Complement,
    Plus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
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

#[derive(Debug)]
pub(crate) enum Expression {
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
