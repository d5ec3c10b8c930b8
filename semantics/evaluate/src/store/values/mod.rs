//! Values as 32-bit handles.
//!
//! Small values live in the handle. Every other value is a node: a header and its operands, in one
//! run of a pool. Nodes are hash-consed, so equal handles mean equal values.

mod nodes;

pub(crate) use nodes::*;

use super::{Label, Name, RecordId};

/// A handle to a value. Equal values have equal handles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(u32);

const TAG_SHIFT: u32 = 29;
const PAYLOAD: u32 = (1 << TAG_SHIFT) - 1;
/// Tag 0 holds a few constants, and then labels.
const FIRST_LABEL: u32 = 8;
const STRING: u32 = 1;
const CODE: u32 = 2;
const DEF: u32 = 3;
const INT: u32 = 4;
const PACKED_BITS: u32 = 5;
/// A node that no substitution can change.
const CLOSED_NODE: u32 = 6;
const OPEN_NODE: u32 = 7;

/// The widest concrete `bits` that fit in a handle beside their width.
pub(crate) const PACKED_WIDTH: u32 = 24;

impl ValueId {
    pub(crate) const UNSET: Self = Self(0);
    pub(crate) const FALSE: Self = Self(1);
    pub(crate) const TRUE: Self = Self(2);
    /// What an expression gives after its error was reported. Whatever uses it fails in silence.
    pub(crate) const FAILED: Self = Self(3);
    /// No value at all, such as the name of a dag argument that has none.
    pub(crate) const ABSENT: Self = Self(4);

    const fn tagged(tag: u32, payload: u32) -> Self {
        Self((tag << TAG_SHIFT) | payload)
    }

    const fn tag(self) -> u32 {
        self.0 >> TAG_SHIFT
    }

    const fn payload(self) -> u32 {
        self.0 & PAYLOAD
    }

    /// Its high bits are the well-mixed ones.
    pub(crate) const fn hash_pair(first: Self, second: Self) -> u32 {
        const GOLDEN: u32 = 0x9e37_79b9;
        (first.0.wrapping_mul(GOLDEN).rotate_left(16) ^ second.0).wrapping_mul(GOLDEN)
    }

    /// Of a node, a small number that no other has. Later nodes have higher ones.
    pub(crate) const fn ordinal(self) -> usize {
        self.payload() as usize / HEADER
    }

    /// The name of a finished anonymous record. In expressions it is a [`Kind::AnonymousName`].
    pub(crate) const fn label(label: Label) -> Self {
        Self(FIRST_LABEL + label.index() as u32)
    }

    pub(crate) const fn as_label(self) -> Option<Label> {
        if self.0 >= FIRST_LABEL && self.0 <= PAYLOAD {
            Some(Label::new((self.0 - FIRST_LABEL) as usize))
        } else {
            None
        }
    }

    pub(crate) const fn is_node(self) -> bool {
        self.tag() >= CLOSED_NODE
    }

    pub(crate) const fn bit(set: bool) -> Self {
        Self(1 + set as u32)
    }

    pub(crate) const fn string(text: Name) -> Self {
        Self::tagged(STRING, text.index() as u32)
    }

    /// A string that was written, or built from one written, as `[{ ... }]`.
    pub(crate) const fn formatted(text: Name, is_code: bool) -> Self {
        Self::tagged(if is_code { CODE } else { STRING }, text.index() as u32)
    }

    pub(crate) const fn def(record: RecordId) -> Self {
        Self::tagged(DEF, record.index() as u32)
    }

    pub(crate) const fn small_int(value: i64) -> Option<Self> {
        let limit = 1 << (TAG_SHIFT - 1);
        if value >= -limit && value < limit {
            Some(Self::tagged(INT, value as u32 & PAYLOAD))
        } else {
            None
        }
    }

    /// A number that a node keeps among its operands.
    pub(crate) const fn number(number: usize) -> Self {
        Self::tagged(INT, number as u32 & PAYLOAD)
    }

    pub(crate) const fn as_number(self) -> usize {
        self.payload() as usize
    }

    pub(crate) const fn packed_bits(width: u32, bits: u32) -> Self {
        Self::tagged(PACKED_BITS, (width << PACKED_WIDTH) | (bits & ((1 << width) - 1)))
    }

    pub(crate) const fn as_bit(self) -> Option<bool> {
        match self {
            Self::FALSE => Some(false),
            Self::TRUE => Some(true),
            _ => None,
        }
    }

    pub(crate) const fn as_string(self) -> Option<Name> {
        match self.tag() {
            STRING | CODE => Some(Name::new(self.payload() as usize)),
            _ => None,
        }
    }

    pub(crate) const fn is_code(self) -> bool {
        self.tag() == CODE
    }

    pub(crate) const fn as_def(self) -> Option<RecordId> {
        if self.tag() == DEF { Some(RecordId::new(self.payload() as usize)) } else { None }
    }

    /// Width and bits.
    pub(crate) const fn as_packed_bits(self) -> Option<(u32, u32)> {
        if self.tag() != PACKED_BITS {
            return None;
        }
        Some((self.payload() >> PACKED_WIDTH, self.0 & ((1 << PACKED_WIDTH) - 1)))
    }

    /// One bit of packed bits, if they have it.
    #[inline]
    pub(crate) fn packed_bit(self, position: usize) -> Option<Self> {
        let (width, bits) = self.as_packed_bits()?;
        (position < width as usize).then(|| Self::bit(bits >> position & 1 != 0))
    }

    /// Whether some substitution could change this value.
    pub(crate) const fn is_open(self) -> bool {
        self.tag() == OPEN_NODE
    }
}

/// What a node is. The comments give the operands where they are not those of the operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Three numbers of 22 bits, lowest first.
    LargeInt,
    /// Lowest bit first.
    Bits,
    List,
    /// Pairs of a value and its `$name`; the operator comes first.
    Dag,
    /// Its name, and the number of its bit in a [`Mask`].
    Variable,
    /// A value and the number of a bit.
    BitOf,
    /// The [`Label`] of an anonymous name.
    AnonymousName,
    /// `Class<args>`: where it is written ([`INSTANCE_PLACE`] numbers), the class, then pairs of a
    /// value and its position or qualified name.
    Instance,
    /// A record and the name of a field.
    Field,
    /// A list and an index.
    Element,
    /// A list and a list of indices.
    Slice,
    /// `a...b`.
    InclusiveRange,
    /// Pairs of a condition and a value.
    Cond,
    /// The list, the body, then the name of the variable.
    Foreach,
    /// As `Foreach`.
    Filter,
    /// As `Foreach`.
    Sort,
    /// The start, the list, the body, then the names of the accumulator and the variable.
    Foldl,
    /// The operand and the number of a type.
    IsA,
    /// As `IsA`.
    Exists,
    /// As `IsA`.
    Instances,
    Cast,
    Not,
    Head,
    Tail,
    Size,
    Empty,
    GetDagOp,
    GetDagOpName,
    LogTwo,
    ListFlatten,
    Repr,
    ToLower,
    ToUpper,
    Initialized,
    Con,
    Match,
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    Shl,
    Sra,
    Srl,
    Eq,
    Ne,
    Le,
    Lt,
    Ge,
    Gt,
    ListConcat,
    ListSplat,
    ListRemove,
    StrConcat,
    Interleave,
    SetDagOp,
    SetDagOpName,
    GetDagArg,
    GetDagName,
    If,
    MakeDag,
    Range,
    Subst,
    Substr,
    Find,
    SetDagArg,
    SetDagName,
}

/// How many operands of a [`Kind::Instance`] say where it is written.
pub(crate) const INSTANCE_PLACE: usize = 3;

impl Kind {
    /// In the order of declaration, which a test holds.
    #[rustfmt::skip]
    const ALL: [Self; 69] = {
        use Kind::*;
        [
            LargeInt, Bits, List, Dag, Variable, BitOf, AnonymousName, Instance, Field, Element,
            Slice, InclusiveRange, Cond, Foreach, Filter, Sort, Foldl, IsA, Exists, Instances, Cast,
            Not, Head, Tail, Size, Empty, GetDagOp, GetDagOpName, LogTwo, ListFlatten, Repr, ToLower,
            ToUpper, Initialized, Con, Match, Add, Sub, Mul, Div, And, Or, Xor, Shl, Sra, Srl, Eq, Ne,
            Le, Lt, Ge, Gt, ListConcat, ListSplat, ListRemove, StrConcat, Interleave, SetDagOp,
            SetDagOpName, GetDagArg, GetDagName, If, MakeDag, Range, Subst, Substr, Find, SetDagArg,
            SetDagName,
        ]
    };

    /// For an operator that binds variables, the position of its body. Their names follow it.
    pub(crate) const fn body_position(self) -> Option<usize> {
        match self {
            Self::Foreach | Self::Filter | Self::Sort => Some(1),
            Self::Foldl => Some(2),
            _ => None,
        }
    }
}

/// A summary of what could change a value, so that a substitution skips what it cannot affect.
///
/// A variable's bit is set exactly when some variable that shares the bit occurs free.
pub(crate) struct Mask;

impl Mask {
    const PLAIN_BITS: usize = 13;
    const CLASS_BITS: usize = 10;
    const MULTICLASS_BITS: usize = 6;

    /// Fields and loop variables.
    pub(crate) const PLAIN: u32 = (1 << Self::PLAIN_BITS) - 1;
    pub(crate) const ANONYMOUS_NAME: u32 = 1 << 29;
    pub(crate) const VARIABLES: u32 = (1 << 30) - 1;
    /// The value has a lookup that gives up, or fails, in a record's final pass.
    pub(crate) const FINAL_PASS: u32 = 1 << 30;
    /// The value has a part that any pass simplifies.
    pub(crate) const ANY_PASS: u32 = 1 << 31;

    pub(crate) const fn plain_bit(name: Name) -> usize {
        name.index() % Self::PLAIN_BITS
    }

    /// Template arguments are substituted together, so those of one owner share a bit.
    pub(crate) const fn argument_bit(owner: Name, is_multiclass: bool) -> usize {
        if is_multiclass {
            Self::PLAIN_BITS + Self::CLASS_BITS + owner.index() % Self::MULTICLASS_BITS
        } else {
            Self::PLAIN_BITS + owner.index() % Self::CLASS_BITS
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_of_kinds_is_in_order() {
        assert!(Kind::ALL.iter().enumerate().all(|(index, &kind)| kind as usize == index));
        assert_eq!(Kind::ALL.last(), Some(&Kind::SetDagName));
    }
}
