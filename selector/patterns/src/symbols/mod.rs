//! What each record means where a pattern mentions it.
//!
//! A record is read when it is first met. Mirrors what `CodeGenDAGPatterns.cpp`, in
//! `llvm/utils/TableGen/Common`, reads of nodes, complex patterns and instructions.

mod instructions;
mod intrinsics;
mod nodes;
mod predicates;

use std::sync::{Arc, Mutex};

use evaluate::{Dag, Record, RecordId, Value, ValueId, World};
use machine::{
    ByMode, HwModes, Instruction, InstructionReader, RegisterTypes, ValueTypeId, ValueTypes,
};

pub(crate) use instructions::{Input, InstructionRole, Presence, Signature, is_filled_by_default};
pub use intrinsics::IntrinsicInfo;
pub(crate) use intrinsics::intrinsic_numbers;
pub(crate) use nodes::NodeRole;
pub use nodes::{ComplexInfo, ConstraintKind, NodeInfo, Properties, Property, TypeConstraint};
pub use predicates::{AtomicOrdering, BuiltinCheck, NodePredicate};

use super::NodeKind;
use super::by_record::ByRecord;
use super::dialect::Dialect;
use super::parse::arguments_in;
use super::problem::Problem;
use super::types::{ModeTypes, TypeTable, Types, Universe};

/// A record can be both an operator and a leaf: an `ImmLeaf` is often an `Operand` too.
#[derive(Debug, Default)]
pub(crate) struct Symbol {
    pub(crate) operator: Option<Operator>,
    pub(crate) leaf: Option<Leaf>,
    /// The types of an instruction operand of this kind.
    operand: Types,
    /// Whether a mistake that is reported elsewhere leaves its meaning in doubt.
    pub(crate) is_broken: bool,
    pub(crate) problems: Box<[Problem]>,
    /// The mistakes that LLVM sees only once a pattern uses the record.
    pub(crate) latent_problems: Box<[Problem]>,
}

/// What a record does at the head of a dag.
#[derive(Debug)]
pub(crate) enum Operator {
    Cast(Types),
    Fragment(Option<NodePredicate>),
    Node(NodeInfo),
    Intrinsic(IntrinsicInfo),
    Instruction(Signature),
    Complex(ComplexInfo),
    Transform,
    Set,
    /// `(implicit REGISTER)`, which LLVM 20 removed.
    Implicit,
}

/// What a record is as an argument of a dag.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub(crate) kind: NodeKind,
    /// The types of `record:$name`.
    pub(crate) named: Types,
    /// The types without a name, where a class or value type stands for itself.
    pub(crate) unnamed: Types,
    /// How many machine operands it fills.
    pub(crate) parts: usize,
}

/// What every pattern rests on. If any of it changes, all are compiled again.
pub(crate) struct Foundation {
    pub(crate) modes: Arc<HwModes>,
    pub(crate) value_types: Arc<ValueTypes>,
    pub(crate) register_types: Arc<RegisterTypes>,
    pub(crate) dialect: Dialect,
    pub(crate) types: TypeTable,
}

impl Foundation {
    pub(crate) fn new(
        world: &World,
        modes: Arc<HwModes>,
        value_types: Arc<ValueTypes>,
        register_types: Arc<RegisterTypes>,
    ) -> Self {
        let dialect = Dialect::of(world);
        let universe = Universe::new(world, &value_types, &register_types.legal, dialect);
        Self { modes, value_types, register_types, dialect, types: TypeTable::new(universe) }
    }
}

pub(crate) struct Symbols {
    foundation: Arc<Foundation>,
    instructions: Mutex<InstructionReader>,
    by_record: ByRecord<Symbol>,
    null_fragment: Option<ValueId>,
}

impl std::ops::Deref for Symbols {
    type Target = Foundation;

    fn deref(&self) -> &Foundation {
        &self.foundation
    }
}

impl Symbols {
    pub(crate) fn new(world: &World, foundation: &Arc<Foundation>) -> Arc<Self> {
        let instructions = Mutex::new(InstructionReader::new(world));
        let by_record = ByRecord::new(world);
        let null_fragment = world.def("null_frag").map(|it| it.as_value().id());
        Arc::new(Self { foundation: foundation.clone(), instructions, by_record, null_fragment })
    }

    /// A pattern with `null_frag` in it is switched off.
    pub(crate) fn mentions_null_fragment(&self, tree: Value) -> bool {
        let head = |value: Value| value.dag().map_or(value, Dag::operator).id();
        arguments_in(tree).any(|argument| Some(head(argument.value)) == self.null_fragment)
    }

    /// The symbol of a record that has been read.
    pub(crate) fn known(&self, record: RecordId) -> Option<&Symbol> {
        self.by_record.get(record)
    }

    /// An instruction that has been read, and is not broken.
    pub(crate) fn instruction(&self, record: RecordId) -> Option<&Instruction> {
        self.signature(record).map(|signature| &signature.instruction)
    }

    pub(crate) fn operator(&self, record: RecordId) -> Option<&Operator> {
        self.known(record)?.operator.as_ref()
    }

    pub(crate) fn node(&self, record: RecordId) -> Option<&NodeInfo> {
        if let Operator::Node(node) = self.operator(record)? { Some(node) } else { None }
    }

    pub(crate) fn intrinsic(&self, record: RecordId) -> Option<&IntrinsicInfo> {
        if let Operator::Intrinsic(intrinsic) = self.operator(record)? {
            Some(intrinsic)
        } else {
            None
        }
    }

    pub(crate) fn complex(&self, record: RecordId) -> Option<&ComplexInfo> {
        if let Operator::Complex(complex) = self.operator(record)? { Some(complex) } else { None }
    }

    pub(crate) fn signature(&self, record: RecordId) -> Option<&Signature> {
        if let Operator::Instruction(signature) = self.operator(record)? {
            Some(signature)
        } else {
            None
        }
    }

    pub(crate) fn predicate(&self, record: RecordId) -> Option<&NodePredicate> {
        if let Operator::Fragment(predicate) = self.operator(record)? {
            predicate.as_ref()
        } else {
            None
        }
    }

    pub(crate) fn properties(&self, kind: NodeKind) -> Properties {
        match kind.record().and_then(|record| self.operator(record)) {
            Some(Operator::Node(node)) => node.properties,
            Some(Operator::Intrinsic(intrinsic)) => intrinsic.properties,
            Some(Operator::Complex(complex)) => complex.properties,
            _ => Properties::default(),
        }
    }

    #[inline]
    pub(crate) fn read(&self, record: Record) -> &Symbol {
        let (problems, latent_problems) = Default::default();
        let reader = Reader { symbols: self, world: record.world(), problems, latent_problems };
        self.by_record.get_or_make(record.id(), || reader.symbol(record))
    }
}

/// Reads one record. Its methods give `None` where a field is missing or unresolved.
struct Reader<'a> {
    symbols: &'a Symbols,
    world: &'a World,
    problems: Vec<Problem>,
    latent_problems: Vec<Problem>,
}

/// The record in a field, unless it is broken.
fn follow<'w>(record: Record<'w>, field: &str) -> Option<Record<'w>> {
    record.def(field).filter(|found| !found.is_broken())
}

impl Reader<'_> {
    fn symbol(mut self, record: Record) -> Symbol {
        let meaning = self.meaning(record).filter(|_| !record.is_broken());
        Symbol {
            is_broken: meaning.is_none(),
            problems: self.problems.into(),
            latent_problems: self.latent_problems.into(),
            ..meaning.unwrap_or_default()
        }
    }

    fn meaning(&mut self, record: Record) -> Option<Symbol> {
        if record.is_a("Instruction") {
            let operator = Some(Operator::Instruction(self.signature(record)?));
            return Some(Symbol { operator, ..Symbol::default() });
        }
        let operator = if record.is_a("ValueType") {
            Some(Operator::Cast(self.value_type(record)))
        } else if record.is_a("PatFrags") {
            Some(Operator::Fragment(self.predicate(record)))
        } else if record.is_a("Intrinsic") {
            Some(Operator::Intrinsic(self.intrinsic(record)?))
        } else if record.is_a("SDNode") {
            Some(Operator::Node(self.node(record)?))
        } else if record.is_a("ComplexPattern") {
            Some(Operator::Complex(self.complex(record)?))
        } else if record.is_a("SDNodeXForm") {
            Some(Operator::Transform)
        } else {
            match record.given_name() {
                "set" => Some(Operator::Set),
                "implicit" => Some(Operator::Implicit),
                _ => None,
            }
        };
        let operand = self.declared_types(record)?;
        let leaf = self.leaf(record, operator.as_ref(), operand);
        Some(Symbol { operator, leaf, operand, ..Symbol::default() })
    }

    fn leaf(
        &mut self,
        record: Record,
        operator: Option<&Operator>,
        operand: Types,
    ) -> Option<Leaf> {
        let id = record.id();
        let leaf = |kind, types| Leaf { kind, named: types, unnamed: types, parts: 1 };
        let is_class = record.is_a("RegisterClass") || record.is_a("RegisterClassLike");
        Some(match operator {
            Some(&Operator::Cast(types)) => {
                Leaf { unnamed: self.named_type("Other"), ..leaf(NodeKind::ValueType(id), types) }
            }
            Some(Operator::Complex(complex)) => {
                let is_register = is_class || record.is_a("RegisterOperand");
                let types = if is_register { operand } else { complex.types };
                Leaf { parts: complex.operands, ..leaf(NodeKind::Complex(id), types) }
            }
            _ if record.is_a("RegisterOperand") || record.is_a("PointerLikeRegClass") => {
                leaf(NodeKind::RegisterClass(id), operand)
            }
            _ if is_class => Leaf {
                unnamed: self.named_type("i32"),
                ..leaf(NodeKind::RegisterClass(id), operand)
            },
            _ if record.is_a("Register") => {
                leaf(NodeKind::Register(id), self.types(self.symbols.register_types.of(id)))
            }
            _ if record.is_a("SubRegIndex") => {
                leaf(NodeKind::SubRegIndex(id), self.named_type("i32"))
            }
            _ if record.is_a("CondCode") => leaf(NodeKind::CondCode(id), self.named_type("Other")),
            _ if record.is_a("Operand") => {
                let parts = record.dag("MIOperandInfo").map_or(1, |parts| parts.len().max(1));
                Leaf { parts, ..leaf(NodeKind::Operand(id), operand) }
            }
            _ => {
                let kind = match record.given_name() {
                    "node" | "srcvalue" => NodeKind::Any(id),
                    "zero_reg" => NodeKind::ZeroRegister(id),
                    "undef_tied_input" => NodeKind::UndefinedInput(id),
                    "immAllOnesV" => NodeKind::AllOnes(id),
                    "immAllZerosV" => NodeKind::AllZeros(id),
                    _ => return None,
                };
                leaf(kind, Types::UNKNOWN)
            }
        })
    }

    /// The types of an operand or register class; unknown for any other record.
    fn declared_types(&mut self, record: Record) -> Option<Types> {
        if record.is_a("unknown_class") {
            Some(Types::UNKNOWN)
        } else if record.is_a("Operand") {
            Some(self.value_type(record.def("Type")?))
        } else if record.is_a("RegisterOperand") {
            let class = follow(record, "RegClass")?;
            Some(self.class_types(class))
        } else {
            Some(self.class_types(record))
        }
    }

    fn class_types(&mut self, class: Record) -> Types {
        let table = &*self.symbols.value_types;
        let listed = |class: Record| -> Vec<_> {
            class.defs("RegTypes").filter_map(|listed| table.of_record(listed.id())).collect()
        };
        if class.is_a("PointerLikeRegClass") {
            self.named_type("iPTR")
        } else if class.is_a("RegClassByHwMode") {
            let classes =
                self.symbols.modes.select(class, |class| Some(ModeTypes::union(listed(class))));
            let entries = classes.iter().map(|(mode, types)| (mode, types.get(mode)));
            self.symbols.types.declared(&ModeTypes::from_entries(entries))
        } else {
            self.types(listed(class))
        }
    }

    /// The types of an instruction operand, from the symbol of its kind.
    fn operand_types(&mut self, kind: RecordId) -> Option<Types> {
        let kind = self.world.get_record(kind)?;
        // An instruction that is its own operand would otherwise be read without end.
        if kind.is_a("Instruction") {
            return None;
        }
        let symbol = self.symbols.read(kind);
        (!symbol.is_broken).then_some(symbol.operand)
    }

    fn types<'t>(&self, list: impl IntoIterator<Item = &'t ByMode<ValueTypeId>>) -> Types {
        self.symbols.types.declared(&ModeTypes::union(list))
    }

    fn value_type(&self, record: Record) -> Types {
        self.types(self.symbols.value_types.of_record(record.id()))
    }

    fn named_type(&self, name: &str) -> Types {
        self.types(&self.symbols.value_types.named(name).map(ByMode::uniform))
    }
}
