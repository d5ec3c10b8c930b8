//! What a node of a pattern is.

use evaluate::RecordId;

/// What a node of a pattern is, and the record that says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// An `SDNode`. Those such as `imm` and `bb` have no children.
    Operator(RecordId),
    /// A call of an intrinsic. The children are its arguments, without the intrinsic's number.
    Intrinsic(RecordId),
    /// A `ComplexPattern` as a leaf: its name stands for all that it yields.
    Complex(RecordId),
    /// A `ComplexPattern` as an operator: its children name what it yields, and match nothing.
    ComplexOperator(RecordId),
    /// An `Instruction`, in a result.
    Instruction(RecordId),
    /// An `SDNodeXForm`.
    Transform(RecordId),
    /// A literal.
    Integer(i64),
    /// A `RegisterClass`, `RegisterOperand` or `PointerLikeRegClass`.
    RegisterClass(RecordId),
    /// A physical register.
    Register(RecordId),
    /// A `SubRegIndex`.
    SubRegIndex(RecordId),
    /// An `Operand`.
    Operand(RecordId),
    /// A `CondCode`.
    CondCode(RecordId),
    /// With a name, any value of the type. Without, the type itself, as in `sext_inreg`.
    ValueType(RecordId),
    /// `immAllOnesV`
    AllOnes(RecordId),
    /// `immAllZerosV`
    AllZeros(RecordId),
    /// `srcvalue` or `node`
    Any(RecordId),
    /// `zero_reg`
    ZeroRegister(RecordId),
    /// `undef_tied_input`
    UndefinedInput(RecordId),
    /// A bare `$name`.
    Unset,
}

impl NodeKind {
    /// `None` for a literal or a bare name.
    pub fn record(self) -> Option<RecordId> {
        match self {
            Self::Operator(record)
            | Self::Intrinsic(record)
            | Self::Complex(record)
            | Self::ComplexOperator(record)
            | Self::Instruction(record)
            | Self::Transform(record)
            | Self::RegisterClass(record)
            | Self::Register(record)
            | Self::SubRegIndex(record)
            | Self::Operand(record)
            | Self::CondCode(record)
            | Self::ValueType(record)
            | Self::AllOnes(record)
            | Self::AllZeros(record)
            | Self::Any(record)
            | Self::ZeroRegister(record)
            | Self::UndefinedInput(record) => Some(record),
            Self::Integer(_) | Self::Unset => None,
        }
    }

    /// Whether it is not the operator of a dag.
    pub fn is_leaf(self) -> bool {
        !matches!(
            self,
            Self::Operator(_)
                | Self::Intrinsic(_)
                | Self::ComplexOperator(_)
                | Self::Instruction(_)
                | Self::Transform(_)
        )
    }
}

/// What inlining a fragment leaves on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    /// The node must pass the fragment's predicate. One that uses operands has a scope.
    Predicate { fragment: RecordId, scope: Option<Scope> },
    /// In a result, the node's value goes through this `SDNodeXForm`.
    Transform(RecordId),
    /// The node is an operand of the predicate with this scope.
    Argument { scope: Scope, index: u16 },
}

impl Mark {
    /// Whether two nodes that differ in it are different patterns.
    pub(crate) fn is_significant(&self) -> bool {
        !matches!(self, Self::Argument { .. })
    }
}

/// One use of a fragment whose predicate uses its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    /// The record in which the fragment was inlined.
    pub(crate) owner: RecordId,
    pub(crate) number: u32,
}

/// `ISD::LoadExtType`, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    /// The load is as wide as its result.
    None,
    /// The new bits are undefined.
    Any,
    /// The new bits repeat the sign.
    Sign,
    /// The new bits are zero.
    Zero,
}
