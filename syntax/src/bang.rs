//! The bang operators: their spelling, operands, versions and documentation.

use std::fmt;

use self::Operand::{Any, Arm, More, Optional, Typed};

/// Whether an operator takes `<type>` before its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeArgument {
    /// It takes none.
    Never,
    /// It may have one.
    Optional,
    /// It must have one.
    Required,
}

/// An operand, as a signature lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The name of one that has no fixed type.
    Any(&'static str),
    /// A type and a name.
    Typed(&'static str, &'static str),
    /// A type, a name, and what is taken if the operand is left out.
    Optional(&'static str, &'static str, &'static str),
    /// `name: value`
    Arm(&'static str),
    /// Any number of further ones, like the one before.
    More,
}

impl fmt::Display for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Any(name) => formatter.write_str(name),
            Typed(ty, name) => write!(formatter, "{ty} {name}"),
            Optional(ty, name, default) => write!(formatter, "{ty} {name} = {default}"),
            Arm(name) => write!(formatter, "{name}: value"),
            More => formatter.write_str("..."),
        }
    }
}

/// The type of what an operator gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultType {
    /// `bit`
    Bit,
    /// `int`
    Int,
    /// `string`
    String,
    /// `dag`
    Dag,
    /// A list, or a type that follows from the operands, in words.
    Other(&'static str),
}

impl fmt::Display for ResultType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bit => "bit",
            Self::Int => "int",
            Self::String => "string",
            Self::Dag => "dag",
            Self::Other(words) => words,
        })
    }
}

/// What is known of an operator without evaluating it.
#[derive(Debug)]
pub struct OperatorInfo {
    /// The name, without `!`.
    pub name: &'static str,
    /// The fewest operands that it takes.
    pub min_operands: usize,
    /// `usize::MAX` if there is no limit.
    pub max_operands: usize,
    /// Whether `<type>` comes before them.
    pub type_argument: TypeArgument,
    /// The first major version of LLVM that has it, or 14 for all earlier ones.
    pub since: u32,
    /// The operands, in order.
    pub operands: &'static [Operand],
    /// The type of what it gives.
    pub result: ResultType,
    /// What it does, as Markdown.
    pub summary: &'static str,
}

const MANY: usize = usize::MAX;

macro_rules! operators {
    ($($variant:ident $name:literal $type:ident $min:literal $max:tt $since:literal
        [$($operand:expr),*] $result:ident $(($described:literal))? $summary:literal;)*) => {
        /// An operator such as `!add`, of any version of LLVM.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum BangOperator {
            $(#[doc = $summary] $variant,)*
        }

        impl BangOperator {
            /// Every operator, by name.
            pub const ALL: &[BangOperator] = &[$(BangOperator::$variant,)*];

            /// The operator of a `Bang` token's text, with or without its `!`.
            pub fn from_text(text: &str) -> Option<BangOperator> {
                match text.strip_prefix('!').unwrap_or(text) {
                    $($name => Some(BangOperator::$variant),)*
                    "getop" => Some(BangOperator::GetDagOp),
                    "setop" => Some(BangOperator::SetDagOp),
                    _ => None,
                }
            }

            /// Its row of the table.
            pub const fn info(self) -> &'static OperatorInfo {
                match self {
                    $(BangOperator::$variant => &OperatorInfo {
                        name: $name,
                        min_operands: $min,
                        max_operands: $max,
                        type_argument: TypeArgument::$type,
                        since: $since,
                        operands: &[$($operand),*],
                        result: ResultType::$result $(($described))?,
                        summary: $summary,
                    },)*
                }
            }
        }
    };
}

operators! {
    Add "add" Never 2 MANY 14 [Typed("int", "a"), Typed("int", "b"), More] Int
        "The sum of the operands.";
    And "and" Never 2 MANY 14 [Typed("int", "a"), Typed("int", "b"), More] Int
        "The bitwise AND of the operands.";
    Cast "cast" Required 1 1 14 [Any("value")] Other("type")
        "The value as another type. A string becomes the record of that name.";
    Con "con" Never 2 MANY 14 [Typed("dag", "a"), Typed("dag", "b"), More] Dag
        "One dag with the arguments of all, which must have the same operator.";
    Cond "cond" Never 1 MANY 14 [Arm("condition"), More] Other("value")
        "The value of the first condition that holds.";
    Dag "dag" Never 3 3 14
        [Any("operator"), Typed("list", "arguments"), Typed("list<string>", "names")] Dag
        "A dag built from lists of arguments and names, either of which may be `?`.";
    Div "div" Never 2 2 16 [Typed("int", "a"), Typed("int", "b")] Int
        "The signed quotient, rounded towards zero.";
    Empty "empty" Never 1 1 14 [Any("value")] Int
        "Whether a string, list or dag has nothing in it.";
    Eq "eq" Never 2 2 14 [Any("a"), Any("b")] Bit
        "Whether two numbers, strings or records are the same.";
    Exists "exists" Required 1 1 16 [Typed("string", "name")] Int
        "Whether there is a record of this name and type.";
    Filter "filter" Never 3 3 14
        [Any("variable"), Typed("list", "items"), Any("condition")] Other("list")
        "The items for which the condition holds.";
    Find "find" Never 2 3 14
        [Typed("string", "text"), Typed("string", "wanted"), Optional("int", "start", "0")] Int
        "The position of a string in another, or -1.";
    Foldl "foldl" Never 5 5 14
        [Any("start"), Typed("list", "items"), Any("accumulator"), Any("variable"), Any("step")] Other("value")
        "The accumulator after the step has been applied to each item, first to last.";
    Foreach "foreach" Never 3 3 14
        [Any("variable"), Any("items"), Any("value")] Other("list or dag")
        "The value for each item of a list, or each part of a dag.";
    Ge "ge" Never 2 2 14 [Any("a"), Any("b")] Bit "Whether a number or string is at least another.";
    GetDagArg "getdagarg" Required 2 2 17 [Typed("dag", "source"), Any("key")] Other("type")
        "The argument with this index or name, or `?` if it has another type.";
    GetDagName "getdagname" Never 2 2 17 [Typed("dag", "source"), Typed("int", "index")] String
        "The name of an argument, or `?` if it has none.";
    GetDagOp "getdagop" Optional 1 1 14 [Typed("dag", "source")] Other("record")
        "The operator of a dag.";
    GetDagOpName "getdagopname" Never 1 1 22 [Typed("dag", "source")] String
        "The name given to a dag's operator.";
    Gt "gt" Never 2 2 14 [Any("a"), Any("b")] Bit
        "Whether a number or string is greater than another.";
    Head "head" Never 1 1 14 [Typed("list", "items")] Other("item") "The first item of a list.";
    If "if" Never 3 3 14 [Any("condition"), Any("then"), Any("else")] Other("value")
        "The second operand if the first is not zero, or else the third.";
    Initialized "initialized" Never 1 1 20 [Any("value")] Int
        "Whether the value is other than `?`.";
    Instances "instances" Required 0 1 21
        [Optional("string", "regex", "\".*\"")] Other("list<type>")
        "The records of a type whose names match, sorted by name.";
    Interleave "interleave" Never 2 2 14
        [Typed("list", "items"), Typed("string", "separator")] String
        "The items as one string, with the separator between them.";
    IsA "isa" Required 1 1 14 [Any("value")] Int "Whether the value has this type.";
    Le "le" Never 2 2 14 [Any("a"), Any("b")] Bit "Whether a number or string is at most another.";
    ListConcat "listconcat" Never 2 MANY 14
        [Typed("list", "a"), Typed("list", "b"), More] Other("list")
        "The items of all the lists, in order.";
    ListFlatten "listflatten" Never 1 1 20 [Typed("list", "lists")] Other("list")
        "The items of the inner lists, in order.";
    ListRemove "listremove" Never 2 2 16
        [Typed("list", "items"), Typed("list", "unwanted")] Other("list")
        "The items that are not in the second list.";
    ListSplat "listsplat" Never 2 2 14 [Any("value"), Typed("int", "count")] Other("list")
        "A list that repeats one value.";
    LogTwo "logtwo" Never 1 1 16 [Typed("int", "a")] Int "The base 2 logarithm, rounded down.";
    Lt "lt" Never 2 2 14 [Any("a"), Any("b")] Bit
        "Whether a number or string is less than another.";
    Match "match" Never 2 2 21 [Typed("string", "text"), Typed("string", "regex")] Bit
        "Whether a POSIX extended regular expression matches in the text.";
    Mul "mul" Never 2 MANY 14 [Typed("int", "a"), Typed("int", "b"), More] Int
        "The product of the operands.";
    Ne "ne" Never 2 2 14 [Any("a"), Any("b")] Bit "Whether two numbers, strings or records differ.";
    Not "not" Never 1 1 14 [Typed("int", "a")] Int "1 for zero, and 0 for anything else.";
    Or "or" Never 2 MANY 14 [Typed("int", "a"), Typed("int", "b"), More] Int
        "The bitwise OR of the operands.";
    Range "range" Never 1 3 17
        [Optional("int", "start", "0"), Typed("int", "end"), Optional("int", "step", "1")] Other("list<int>")
        "The integers from the start to just before the end. For a list, its indices.";
    Repr "repr" Never 1 1 18 [Any("value")] String "Any value as text, for debugging.";
    SetDagArg "setdagarg" Never 3 3 17 [Typed("dag", "source"), Any("key"), Any("value")] Dag
        "The dag with the argument of this index or name replaced.";
    SetDagName "setdagname" Never 3 3 17
        [Typed("dag", "source"), Any("key"), Typed("string", "name")] Dag
        "The dag with the argument of this index or name renamed.";
    SetDagOp "setdagop" Never 2 2 14 [Typed("dag", "source"), Any("operator")] Dag
        "The dag with another operator.";
    SetDagOpName "setdagopname" Never 2 2 22 [Typed("dag", "source"), Typed("string", "name")] Dag
        "The dag with another name for its operator.";
    Shl "shl" Never 2 2 14 [Typed("int", "a"), Typed("int", "count")] Int
        "The number shifted left.";
    Size "size" Never 1 1 14 [Any("value")] Int
        "How many bytes a string has, items a list, or arguments a dag.";
    Sort "sort" Never 3 3 23 [Any("variable"), Typed("list", "items"), Any("key")] Other("list")
        "The items in the order of their keys. Equal ones keep their order.";
    Sra "sra" Never 2 2 14 [Typed("int", "a"), Typed("int", "count")] Int
        "The number shifted right, keeping its sign.";
    Srl "srl" Never 2 2 14 [Typed("int", "a"), Typed("int", "count")] Int
        "The number shifted right, filled with zeros.";
    StrConcat "strconcat" Never 2 MANY 14 [Typed("string", "a"), Typed("string", "b"), More] String
        "The strings joined together.";
    Sub "sub" Never 2 2 14 [Typed("int", "a"), Typed("int", "b")] Int
        "The first operand minus the second.";
    Subst "subst" Never 3 3 14 [Any("old"), Any("new"), Any("value")] Other("value")
        "The value with a substring or a record replaced.";
    Substr "substr" Never 2 3 14
        [Typed("string", "text"), Typed("int", "start"), Optional("int", "length", "rest")] String
        "A part of a string.";
    Switch "switch" Never 3 MANY 23 [Any("key"), Arm("case"), More, Any("default")] Other("value")
        "The value of the first case that equals the key, or else the default.";
    Tail "tail" Never 1 1 14 [Typed("list", "items")] Other("list")
        "A list without its first item.";
    ToLower "tolower" Never 1 1 17 [Typed("string", "text")] String "The text in lower case.";
    ToUpper "toupper" Never 1 1 17 [Typed("string", "text")] String "The text in upper case.";
    Xor "xor" Never 2 MANY 14 [Typed("int", "a"), Typed("int", "b"), More] Int
        "The bitwise exclusive OR of the operands.";
}

impl BangOperator {
    /// The name, without `!`.
    pub const fn name(self) -> &'static str {
        self.info().name
    }

    /// Which operands declare a variable. Its scope is the last operand.
    pub const fn variable_operands(self) -> &'static [usize] {
        match self {
            Self::Filter | Self::Foreach | Self::Sort => &[0],
            Self::Foldl => &[2, 3],
            _ => &[],
        }
    }

    /// How a call is written, such as `!cast<type>(value) -> type`.
    pub fn signature(self) -> String {
        let info = self.info();
        let type_argument = match info.type_argument {
            TypeArgument::Never => "",
            TypeArgument::Optional | TypeArgument::Required => "<type>",
        };
        let operands = info.operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(", ");
        format!("!{}{type_argument}({operands}) -> {}", info.name, info.result)
    }
}
