//! One node of the graph, and the facts that it carries besides its operands.

use std::sync::Arc;

use smallvec::SmallVec;

use patterns::Extension;

use super::{Opcode, Type, Value};

/// LLVM's `SDNode`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// What it does.
    pub opcode: Opcode,
    /// The values, then the chain, then glue.
    pub types: SmallVec<[Type; 2]>,
    /// With the chain and glue, as in LLVM.
    pub operands: SmallVec<[Value; 4]>,
    /// What a leaf or a special node holds.
    pub payload: Payload,
    /// Such as `nsw`.
    pub flags: Flags,
    /// Those of a symbol, which say how it is relocated.
    pub target_flags: u32,
    /// LLVM does not fold this constant.
    pub is_opaque_constant: bool,
    /// Of a node that accesses memory.
    pub memory: Option<Memory>,
    /// Whether the threads of a GPU may see different values, if that is known.
    pub divergence: Option<bool>,
}

impl Node {
    /// Without a payload, flags or memory.
    pub fn new(
        opcode: Opcode,
        types: impl IntoIterator<Item = Type>,
        operands: impl IntoIterator<Item = Value>,
    ) -> Node {
        Node {
            opcode,
            types: types.into_iter().collect(),
            operands: operands.into_iter().collect(),
            payload: Payload::None,
            flags: Flags::default(),
            target_flags: 0,
            is_opaque_constant: false,
            memory: None,
            divergence: Some(false),
        }
    }

    /// The same node with a payload.
    pub fn with(self, payload: Payload) -> Node {
        Node { payload, ..self }
    }

    /// Whether it has this opcode.
    pub fn is(&self, opcode: Opcode) -> bool {
        self.opcode == opcode
    }

    /// Whether LLVM shares one node for both. The memory of a machine node is only a remark.
    pub(super) fn is_same_as(&self, other: &Node) -> bool {
        self.operands == other.operands
            && self.opcode == other.opcode
            && self.types == other.types
            && (self.is_machine() || self == other)
    }

    /// Whether it is an instruction.
    pub fn is_machine(&self) -> bool {
        matches!(self.opcode, Opcode::Machine(_))
    }

    /// The sign-extended value of a `Constant` or `TargetConstant`.
    pub fn integer(&self) -> Option<i128> {
        match self.payload {
            Payload::Integer(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a `ConstantFP` or `TargetConstantFP`.
    pub fn float(&self) -> Option<f64> {
        match self.payload {
            Payload::Float(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// The number of the result that is the outgoing chain.
    pub fn chain_result(&self) -> Option<usize> {
        self.types.iter().rposition(|&ty| ty == Type::CHAIN)
    }
}

/// What the subclasses of `SDNode` add.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Payload {
    None,
    /// Sign-extended from the width of the node's type.
    Integer(i128),
    /// The bits of an `f64`, whatever the node's type.
    Float(u64),
    /// The name of a `CondCode` record, such as `SETLT`.
    Condition(Arc<str>),
    Type(Type),
    /// The name of a `Register` record. `None` is register 0.
    Register(Option<Arc<str>>),
    /// A virtual register, by the sample's name for it.
    Virtual(Arc<str>),
    /// A frame index, jump table or constant pool entry.
    Index(i64),
    /// A global, an external symbol or a basic block.
    Symbol {
        name: Arc<str>,
        offset: i64,
    },
    /// The constant that names an intrinsic, by its record. Its number is not modelled.
    Intrinsic(Arc<str>),
    /// The constant that names a register class or a subregister index, by its record.
    Record(Arc<str>),
    /// The mask of a shuffle; -1 is an undefined lane.
    Shuffle(Arc<[i32]>),
    /// Those of an `addrspacecast`.
    AddressSpaces {
        from: u32,
        to: u32,
    },
    /// That of an `AssertAlign`, in bytes.
    Alignment(u64),
    /// Stands for a value that undecided C++ would have made. The text says what it is.
    Opaque(Arc<str>),
}

/// LLVM's `SDNodeFlags`, by the words of IR and of DAG dumps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u16);

impl Flags {
    /// As logs print them, in the order of their bits.
    pub const NAMES: [&str; 15] = [
        "nuw",
        "nsw",
        "exact",
        "disjoint",
        "samesign",
        "nneg",
        "inbounds",
        "nnan",
        "ninf",
        "nsz",
        "arcp",
        "contract",
        "afn",
        "reassoc",
        "nofpexcept",
    ];

    fn bit(name: &str) -> u16 {
        Flags::NAMES.iter().position(|&known| known == name).map_or(0, |index| 1 << index)
    }

    /// Whether the flag of this name is set.
    pub fn has(self, name: &str) -> bool {
        self.0 & Flags::bit(name) != 0
    }

    /// Sets a flag, and says whether `name` is one.
    pub fn set(&mut self, name: &str) -> bool {
        self.0 |= Flags::bit(name);
        Flags::bit(name) != 0
    }

    /// One bit for each of the names, the first lowest.
    pub(crate) fn bits(self) -> u16 {
        self.0
    }

    pub(crate) fn of_bits(bits: u16) -> Flags {
        Flags(bits)
    }

    /// Those that are set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Flags::NAMES.into_iter().filter(move |name| self.has(name))
    }
}

/// The memory operand of a `MemSDNode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    /// The type in memory.
    pub ty: Type,
    /// Of a load.
    pub extension: Extension,
    /// Of a store.
    pub is_truncating: bool,
    /// Whether the address is updated.
    pub indexing: Indexing,
    /// In bytes.
    pub alignment: u64,
    /// Of the pointer.
    pub address_space: u32,
    /// Of an atomic access.
    pub ordering: Ordering,
    /// `volatile` in a log.
    pub is_volatile: bool,
    /// `non-temporal` in a log.
    pub is_non_temporal: bool,
    /// `invariant` in a log.
    pub is_invariant: bool,
    /// `dereferenceable` in a log.
    pub is_dereferenceable: bool,
    /// An expanding load or a compressing store.
    pub is_packed: bool,
    /// Of a gather or scatter.
    pub has_unsigned_index: bool,
    /// The IR limits the loaded value by `!range`, and a log does not say how.
    pub has_range: bool,
    /// The target has set flags of its own.
    pub has_target_flags: bool,
}

impl Memory {
    /// An unindexed access in address space 0, aligned to its size.
    pub fn plain(ty: Type) -> Memory {
        Memory {
            ty,
            extension: Extension::None,
            is_truncating: false,
            indexing: Indexing::Unindexed,
            alignment: u64::from(ty.bits().unwrap_or(8)).div_ceil(8).next_power_of_two(),
            address_space: 0,
            ordering: Ordering::NotAtomic,
            is_volatile: false,
            is_non_temporal: false,
            is_invariant: false,
            is_dereferenceable: false,
            is_packed: false,
            has_unsigned_index: false,
            has_range: false,
            has_target_flags: false,
        }
    }
}

/// `ISD::MemIndexedMode`, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum Indexing {
    Unindexed,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

impl Indexing {
    pub(crate) const NAMES: [(&str, Indexing); 4] = [
        ("pre_inc", Indexing::PreIncrement),
        ("pre_dec", Indexing::PreDecrement),
        ("post_inc", Indexing::PostIncrement),
        ("post_dec", Indexing::PostDecrement),
    ];

    pub(crate) fn named(name: &str) -> Option<Indexing> {
        Indexing::NAMES.into_iter().find(|(known, _)| *known == name).map(|(_, indexing)| indexing)
    }
}

/// `AtomicOrdering`, with its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in LLVM")]
pub enum Ordering {
    NotAtomic = 0,
    Unordered = 1,
    Monotonic = 2,
    Acquire = 4,
    Release = 5,
    AcquireRelease = 6,
    SequentiallyConsistent = 7,
}

impl Ordering {
    /// By the words of IR.
    pub(crate) const NAMES: [(&str, Ordering); 6] = [
        ("unordered", Ordering::Unordered),
        ("monotonic", Ordering::Monotonic),
        ("acquire", Ordering::Acquire),
        ("release", Ordering::Release),
        ("acq_rel", Ordering::AcquireRelease),
        ("seq_cst", Ordering::SequentiallyConsistent),
    ];

    pub(crate) fn named(name: &str) -> Option<Ordering> {
        Ordering::NAMES.into_iter().find(|(known, _)| *known == name).map(|(_, ordering)| ordering)
    }

    /// Empty if the access is not atomic.
    pub(crate) fn name(self) -> &'static str {
        Ordering::NAMES
            .into_iter()
            .find(|(_, ordering)| *ordering == self)
            .map_or("", |(name, _)| name)
    }

    /// The weakest ordering that is as strong as both.
    pub(crate) fn merged(self, other: Ordering) -> Ordering {
        match (self, other) {
            (Ordering::Acquire, Ordering::Release) | (Ordering::Release, Ordering::Acquire) => {
                Ordering::AcquireRelease
            }
            _ if self as u8 >= other as u8 => self,
            _ => other,
        }
    }

    /// Whether it is at least `Acquire`.
    pub fn acquires(self) -> bool {
        matches!(
            self,
            Ordering::Acquire | Ordering::AcquireRelease | Ordering::SequentiallyConsistent
        )
    }

    /// Whether it is at least `Release`.
    pub fn releases(self) -> bool {
        matches!(
            self,
            Ordering::Release | Ordering::AcquireRelease | Ordering::SequentiallyConsistent
        )
    }
}
