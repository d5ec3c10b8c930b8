//! What a name stands for, as far as icons and colours tell things apart.

use evaluate::Record;
use names::DeclarationKind;

/// The sort of thing that a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A `class`.
    Class,
    /// A `multiclass`.
    Multiclass,
    /// A `deftype`.
    TypeAlias,
    /// An argument of a class or multiclass, or `NAME`.
    TemplateArgument,
    /// A `defvar`, a `defset`, or the variable of a loop or operator.
    Variable,
    /// A field of a class or record.
    Field,
    /// A record of none of the kinds below.
    Record,
    /// A `Register`.
    Register,
    /// A `RegisterClass` or `RegisterOperand`.
    RegisterClass,
    /// A `SubRegIndex`.
    SubRegIndex,
    /// A `ValueType`.
    ValueType,
    /// An `Instruction`.
    Instruction,
    /// A node, fragment or intrinsic: what a pattern matches.
    Node,
    /// A `$name`.
    Operand,
    /// A name of the preprocessor's.
    Macro,
    /// A bang operator.
    Operator,
    /// A reserved word.
    Keyword,
    /// A file to include.
    File,
    /// A folder on the way to one.
    Folder,
    /// A statement that holds others, such as `let` or `foreach`.
    Block,
}

impl From<DeclarationKind> for Kind {
    fn from(kind: DeclarationKind) -> Kind {
        match kind {
            DeclarationKind::Class => Kind::Class,
            DeclarationKind::Multiclass => Kind::Multiclass,
            DeclarationKind::TypeAlias => Kind::TypeAlias,
            DeclarationKind::TemplateArgument => Kind::TemplateArgument,
            DeclarationKind::Variable => Kind::Variable,
            DeclarationKind::Field => Kind::Field,
            DeclarationKind::Record => Kind::Record,
        }
    }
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
