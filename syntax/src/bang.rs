//! The bang operators: their spelling, operands, versions and documentation.

/// Whether an operator takes `<type>` before its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeArgument {
    Never,
    Optional,
    Required,
}

/// What is known of an operator without evaluating it.
#[derive(Debug)]
pub struct OperatorInfo {
    /// The name, without `!`.
    pub name: &'static str,
    pub min_operands: usize,
    /// `usize::MAX` if there is no limit.
    pub max_operands: usize,
    pub type_argument: TypeArgument,
    /// The first major version of LLVM that has it, or 14 for all earlier ones.
    pub since: u32,
    /// The operands as they are shown to the user.
    pub operands: &'static [&'static str],
    pub result: &'static str,
    pub summary: &'static str,
}

const MANY: usize = usize::MAX;

macro_rules! operators {
    ($($variant:ident $name:literal $type:ident $min:literal $max:tt $since:literal
        [$($operand:literal),*] $result:literal $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum BangOperator {
            $(#[doc = $summary] $variant,)*
        }

        impl BangOperator {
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

            pub const fn info(self) -> &'static OperatorInfo {
                match self {
                    $(BangOperator::$variant => &OperatorInfo {
                        name: $name,
                        min_operands: $min,
                        max_operands: $max,
                        type_argument: TypeArgument::$type,
                        since: $since,
                        operands: &[$($operand),*],
                        result: $result,
                        summary: $summary,
                    },)*
                }
            }
        }
    };
}

operators! {
    Add "add" Never 2 MANY 14 ["int a", "int b", "..."] "int" "The sum of the operands.";
    And "and" Never 2 MANY 14 ["int a", "int b", "..."] "int" "The bitwise AND of the operands.";
    Cast "cast" Required 1 1 14 ["value"] "type"
        "The value as another type. A string becomes the record of that name.";
    Con "con" Never 2 MANY 14 ["dag a", "dag b", "..."] "dag"
        "One dag with the arguments of all, which must have the same operator.";
    Cond "cond" Never 1 MANY 14 ["condition: value", "..."] "value"
        "The value of the first condition that holds.";
    Dag "dag" Never 3 3 14 ["operator", "list arguments", "list<string> names"] "dag"
        "A dag built from lists of arguments and names, either of which may be `?`.";
    Div "div" Never 2 2 16 ["int a", "int b"] "int" "The signed quotient, rounded towards zero.";
    Empty "empty" Never 1 1 14 ["value"] "int" "Whether a string, list or dag has nothing in it.";
    Eq "eq" Never 2 2 14 ["a", "b"] "bit" "Whether two numbers, strings or records are the same.";
    Exists "exists" Required 1 1 16 ["string name"] "int"
        "Whether there is a record of this name and type.";
    Filter "filter" Never 3 3 14 ["variable", "list items", "condition"] "list"
        "The items for which the condition holds.";
    Find "find" Never 2 3 14 ["string text", "string wanted", "int start = 0"] "int"
        "The position of a string in another, or -1.";
    Foldl "foldl" Never 5 5 14 ["start", "list items", "accumulator", "variable", "step"] "value"
        "The accumulator after the step has been applied to each item, first to last.";
    Foreach "foreach" Never 3 3 14 ["variable", "items", "value"] "list or dag"
        "The value for each item of a list, or each part of a dag.";
    Ge "ge" Never 2 2 14 ["a", "b"] "bit" "Whether a number or string is at least another.";
    GetDagArg "getdagarg" Required 2 2 17 ["dag source", "key"] "type"
        "The argument with this index or name, or `?` if it has another type.";
    GetDagName "getdagname" Never 2 2 17 ["dag source", "int index"] "string"
        "The name of an argument, or `?` if it has none.";
    GetDagOp "getdagop" Optional 1 1 14 ["dag source"] "record" "The operator of a dag.";
    GetDagOpName "getdagopname" Never 1 1 22 ["dag source"] "string"
        "The name given to a dag's operator.";
    Gt "gt" Never 2 2 14 ["a", "b"] "bit" "Whether a number or string is greater than another.";
    Head "head" Never 1 1 14 ["list items"] "item" "The first item of a list.";
    If "if" Never 3 3 14 ["condition", "then", "else"] "value"
        "The second operand if the first is not zero, or else the third.";
    Initialized "initialized" Never 1 1 20 ["value"] "int" "Whether the value is other than `?`.";
    Instances "instances" Required 0 1 21 ["string regex = \".*\""] "list<type>"
        "The records of a type whose names match, sorted by name.";
    Interleave "interleave" Never 2 2 14 ["list items", "string separator"] "string"
        "The items as one string, with the separator between them.";
    IsA "isa" Required 1 1 14 ["value"] "int" "Whether the value has this type.";
    Le "le" Never 2 2 14 ["a", "b"] "bit" "Whether a number or string is at most another.";
    ListConcat "listconcat" Never 2 MANY 14 ["list a", "list b", "..."] "list"
        "The items of all the lists, in order.";
    ListFlatten "listflatten" Never 1 1 20 ["list lists"] "list"
        "The items of the inner lists, in order.";
    ListRemove "listremove" Never 2 2 16 ["list items", "list unwanted"] "list"
        "The items that are not in the second list.";
    ListSplat "listsplat" Never 2 2 14 ["value", "int count"] "list"
        "A list that repeats one value.";
    LogTwo "logtwo" Never 1 1 16 ["int a"] "int" "The base 2 logarithm, rounded down.";
    Lt "lt" Never 2 2 14 ["a", "b"] "bit" "Whether a number or string is less than another.";
    Match "match" Never 2 2 21 ["string text", "string regex"] "bit"
        "Whether a POSIX extended regular expression matches in the text.";
    Mul "mul" Never 2 MANY 14 ["int a", "int b", "..."] "int" "The product of the operands.";
    Ne "ne" Never 2 2 14 ["a", "b"] "bit" "Whether two numbers, strings or records differ.";
    Not "not" Never 1 1 14 ["int a"] "int" "1 for zero, and 0 for anything else.";
    Or "or" Never 2 MANY 14 ["int a", "int b", "..."] "int" "The bitwise OR of the operands.";
    Range "range" Never 1 3 17 ["int start = 0", "int end", "int step = 1"] "list<int>"
        "The integers from the start to just before the end. For a list, its indices.";
    Repr "repr" Never 1 1 18 ["value"] "string" "Any value as text, for debugging.";
    SetDagArg "setdagarg" Never 3 3 17 ["dag source", "key", "value"] "dag"
        "The dag with the argument of this index or name replaced.";
    SetDagName "setdagname" Never 3 3 17 ["dag source", "key", "string name"] "dag"
        "The dag with the argument of this index or name renamed.";
    SetDagOp "setdagop" Never 2 2 14 ["dag source", "operator"] "dag"
        "The dag with another operator.";
    SetDagOpName "setdagopname" Never 2 2 22 ["dag source", "string name"] "dag"
        "The dag with another name for its operator.";
    Shl "shl" Never 2 2 14 ["int a", "int count"] "int" "The number shifted left.";
    Size "size" Never 1 1 14 ["value"] "int"
        "How many bytes a string has, items a list, or arguments a dag.";
    Sort "sort" Never 3 3 23 ["variable", "list items", "key"] "list"
        "The items in the order of their keys. Equal ones keep their order.";
    Sra "sra" Never 2 2 14 ["int a", "int count"] "int"
        "The number shifted right, keeping its sign.";
    Srl "srl" Never 2 2 14 ["int a", "int count"] "int"
        "The number shifted right, filled with zeros.";
    StrConcat "strconcat" Never 2 MANY 14 ["string a", "string b", "..."] "string"
        "The strings joined together.";
    Sub "sub" Never 2 2 14 ["int a", "int b"] "int" "The first operand minus the second.";
    Subst "subst" Never 3 3 14 ["old", "new", "value"] "value"
        "The value with a substring or a record replaced.";
    Substr "substr" Never 2 3 14 ["string text", "int start", "int length = rest"] "string"
        "A part of a string.";
    Switch "switch" Never 3 MANY 23 ["key", "case: value", "...", "default"] "value"
        "The value of the first case that equals the key, or else the default.";
    Tail "tail" Never 1 1 14 ["list items"] "list" "A list without its first item.";
    ToLower "tolower" Never 1 1 17 ["string text"] "string" "The text in lower case.";
    ToUpper "toupper" Never 1 1 17 ["string text"] "string" "The text in upper case.";
    Xor "xor" Never 2 MANY 14 ["int a", "int b", "..."] "int"
        "The bitwise exclusive OR of the operands.";
}

impl BangOperator {
    /// The name, without `!`.
    pub const fn name(self) -> &'static str {
        self.info().name
    }

    /// The first major version of LLVM that no longer takes this spelling of an operator.
    pub fn spelling_removed_in(text: &str) -> Option<u32> {
        matches!(text.trim_start_matches('!'), "getop" | "setop").then_some(22)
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
        let operands = info.operands.join(", ");
        format!("!{}{type_argument}({operands}) -> {}", info.name, info.result)
    }
}
