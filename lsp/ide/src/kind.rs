//! What a name stands for, as far as icons and colours tell things apart.

use evaluate::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Class,
    Multiclass,
    TypeAlias,
    TemplateArgument,
    /// A `defvar`, a `defset`, or the variable of a loop or operator.
    Variable,
    Field,
    /// A record of none of the kinds below.
    Record,
    Register,
    RegisterClass,
    SubRegIndex,
    ValueType,
    Instruction,
    /// A node, fragment or intrinsic: what a pattern matches.
    Node,
    /// A `$name`.
    Operand,
    Macro,
    Operator,
    Keyword,
    File,
    Folder,
    /// A statement that holds others, such as `let` or `foreach`.
    Block,
}

impl Kind {
    pub(super) fn of(record: Record) -> Kind {
        const BY_CLASS: [(&str, Kind); 8] = [
            ("Instruction", Kind::Instruction),
            ("Register", Kind::Register),
            ("RegisterClass", Kind::RegisterClass),
            ("RegisterOperand", Kind::RegisterClass),
            ("SubRegIndex", Kind::SubRegIndex),
            ("ValueType", Kind::ValueType),
            ("SDPatternOperator", Kind::Node),
            ("ComplexPattern", Kind::Node),
        ];
        let known = BY_CLASS.iter().find(|(class, _)| record.is_a(*class));
        known.map_or(Kind::Record, |&(_, kind)| kind)
    }
}
