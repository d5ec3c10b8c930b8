//! Compiles the source of a pattern to the checks that LLVM's matcher table makes for it.
//!
//! The patterns of an opcode, in rank order, are the alternatives of one scope: when a check
//! fails, the next pattern starts afresh. Checks have no effects, so their order is ours to choose.
//! They are sorted by [`Stage`], which makes the first failure the one that a reader cares about.

use std::sync::Arc;

use evaluate::{Name, RecordId};
use machine::ValueTypeId;
use rustc_hash::FxHashMap;

use super::Selector;
use crate::dag::{Opcode, Type};
use crate::subtarget::Requirement;
use patterns::{BuiltinCheck, ConstraintKind, Node, NodeKind, Pattern, Property};

/// A value that a pattern has reached. Slot 0 holds the root.
pub(crate) type Slot = usize;

/// The kinds of check, in the order in which they are made. A later failure is a nearer miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Opcodes and operands.
    Shape,
    /// The value types.
    Types,
    /// Literal constants, condition codes and repeated names.
    Values,
    /// The fields of fragments, such as the type in memory.
    Fields,
    /// The C++ of fragments.
    Code,
    /// The predicates and the hardware mode.
    Subtarget,
    /// The C++ of complex patterns.
    ComplexPatterns,
    /// Whether chained nodes may become one instruction.
    Folding,
}

#[derive(Clone, Debug)]
pub(crate) enum Check {
    /// Fills the slot with its operand of the parent.
    Exists,
    Opcode(Opcode),
    /// The slot is the operand that names an intrinsic.
    Intrinsic(Arc<str>),
    Type {
        result: usize,
        ty: Type,
    },
    Pointer,
    Same(Slot),
    Integer(i64),
    /// The constant of an `and` or `or` may lack bits that make no difference.
    Mask {
        is_and: bool,
        mask: i64,
    },
    Condition(Arc<str>),
    ValueType(Type),
    Uniform {
        is_ones: bool,
    },
    Field {
        fragment: RecordId,
        check: BuiltinCheck,
    },
    Code {
        fragment: RecordId,
        operands: Vec<Slot>,
    },
    Subtarget(Requirement),
    Complex(RecordId),
    Foldable,
    /// The value of a chained node has no other user.
    Unshared,
    ChainsMerge,
}

impl Check {
    pub(crate) fn stage(&self) -> Stage {
        match self {
            Check::Exists | Check::Opcode(_) | Check::Intrinsic(_) | Check::Uniform { .. } => {
                Stage::Shape
            }
            Check::Type { .. } | Check::Pointer => Stage::Types,
            Check::Same(_)
            | Check::Integer(_)
            | Check::Mask { .. }
            | Check::Condition(_)
            | Check::ValueType(_) => Stage::Values,
            Check::Field { .. } => Stage::Fields,
            Check::Code { .. } => Stage::Code,
            Check::Subtarget(_) => Stage::Subtarget,
            Check::Complex(_) => Stage::ComplexPatterns,
            Check::Foldable | Check::Unshared | Check::ChainsMerge => Stage::Folding,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub slot: Slot,
    pub check: Check,
}

/// What a name of the source stands for in the result.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    Value(Slot),
    /// Some of the outputs of the `ComplexPattern` at a slot.
    Outputs(Slot, std::ops::Range<usize>),
}

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub steps: Vec<Step>,
    /// For each slot, its parent and which operand of that it is.
    pub parents: Vec<(Slot, usize)>,
    pub bindings: FxHashMap<Name, Binding>,
    pub requirements: Vec<Requirement>,
    /// The slots whose nodes the pattern's instructions replace.
    pub covered: Vec<Slot>,
    pub chained: Vec<Slot>,
    /// Values that are copied to a physical register.
    pub physical_inputs: Vec<(Slot, RecordId)>,
}

pub(crate) fn compile(selector: Selector<'_>, pattern: Pattern<'_>) -> Program {
    let mut compiler = Compiler {
        selector,
        program: Program { parents: vec![(0, 0)], ..Program::default() },
        first_uses: FxHashMap::default(),
        slots: FxHashMap::default(),
    };
    compiler.node(pattern.source(), 0, false);
    let Compiler { mut program, .. } = compiler;
    program.requirements = selector.requirements(pattern);
    let requirements =
        program.requirements.iter().map(|&requirement| Check::Subtarget(requirement));
    let merge = (program.chained.len() > 1).then_some(Check::ChainsMerge);
    program.steps.extend(requirements.chain(merge).map(|check| Step { slot: 0, check }));
    program.steps.sort_by_key(|step| step.check.stage());
    program.steps.shrink_to_fit();
    program
}

struct Compiler<'a> {
    selector: Selector<'a>,
    program: Program,
    /// A `ComplexPattern` with operands is known by all their names.
    first_uses: FxHashMap<Vec<Name>, Slot>,
    /// By the index of the pattern's node.
    slots: FxHashMap<usize, Slot>,
}

impl Compiler<'_> {
    fn check(&mut self, slot: Slot, check: Check) {
        self.program.steps.push(Step { slot, check });
    }

    fn operand(&mut self, parent: Slot, index: usize) -> Slot {
        self.program.parents.push((parent, index));
        let slot = self.program.parents.len() - 1;
        self.check(slot, Check::Exists);
        slot
    }

    /// Says whether the names are new. If not, the node only has to be the one seen before.
    fn is_first_use(&mut self, names: Vec<Name>, slot: Slot) -> bool {
        let first = *self.first_uses.entry(names).or_insert(slot);
        if first != slot {
            self.check(slot, Check::Same(first));
        }
        first == slot
    }

    fn node(&mut self, node: Node<'_>, slot: Slot, is_type_implied: bool) {
        self.slots.insert(node.index(), slot);
        if let Some(name) = node.name() {
            if !self.is_first_use(vec![name], slot) {
                return;
            }
            self.program.bindings.insert(name, Binding::Value(slot));
        }
        for (result, &ty) in node.types().iter().enumerate().skip(usize::from(is_type_implied)) {
            self.result_type(node, slot, result, ty);
        }
        match node.kind() {
            NodeKind::Operator(_) | NodeKind::Intrinsic(_) => self.operator(node, slot),
            NodeKind::Integer(value) => self.check(slot, Check::Integer(value)),
            NodeKind::CondCode(code) => {
                self.check(slot, Check::Condition(self.selector.name_of(code).into()))
            }
            NodeKind::ValueType(record) if node.name().is_none() => {
                let ty = self
                    .selector
                    .target
                    .value_types()
                    .of_record(record)
                    .and_then(|ty| ty.iter().next());
                self.check(
                    slot,
                    Check::ValueType(
                        ty.map_or(Type::UNTYPED, |(_, &ty)| self.selector.type_of(ty)),
                    ),
                );
            }
            NodeKind::AllOnes(_) => self.check(slot, Check::Uniform { is_ones: true }),
            NodeKind::AllZeros(_) => self.check(slot, Check::Uniform { is_ones: false }),
            NodeKind::Register(register) => self.program.physical_inputs.push((slot, register)),
            NodeKind::Complex(record) | NodeKind::ComplexOperator(record) => {
                self.complex(node, slot, record)
            }
            _ => {}
        }
        for call in node.predicates() {
            let fragment = call.predicate.record;
            for check in call.predicate.checks.iter() {
                self.check(slot, Check::Field { fragment, check: check.clone() });
            }
            if call.predicate.has_code {
                let operands = call
                    .operands
                    .iter()
                    .filter_map(|operand| self.slots.get(&operand.index()).copied())
                    .collect();
                self.check(slot, Check::Code { fragment, operands });
            }
        }
    }

    fn result_type(&mut self, node: Node<'_>, slot: Slot, result: usize, id: ValueTypeId) {
        let ty = self.selector.type_of(id);
        if self.selector.is_pointer(id) {
            if result == 0 && !self.is_implied(node, 0) {
                self.check(slot, Check::Pointer);
            }
        } else if ty != Type::CHAIN {
            self.check(slot, Check::Type { result, ty });
        }
    }

    /// Whether the profile of `node` fixes the type at `position`, counting results first.
    ///
    /// LLVM checks no type that it can infer, so a real node that breaks its profile still matches.
    fn is_implied(&self, node: Node<'_>, position: usize) -> bool {
        let NodeKind::Operator(record) = node.kind() else { return false };
        let constraints = self
            .selector
            .patterns
            .node(record)
            .into_iter()
            .flat_map(|info| info.constraints.iter());
        // Where LLVM infers `iPTR`, it checks any other type.
        let child = position.checked_sub(node.types().len()).and_then(|at| node.children().nth(at));
        let ty = child.map_or(node.types().get(position), |child| child.types().first());
        let is_pointer = ty.is_none_or(|&ty| self.selector.is_pointer(ty));
        constraints.into_iter().any(|constraint| {
            let operand = constraint.operand;
            match constraint.kind {
                ConstraintKind::SameAs(other) => operand.max(other) == position && operand != other,
                ConstraintKind::Pointer => operand == position && is_pointer,
                ConstraintKind::Type(ref ty) => {
                    operand == position
                        && ty
                            .simple()
                            .is_some_and(|&ty| is_pointer || !self.selector.is_pointer(ty))
                }
                _ => false,
            }
        })
    }

    fn operator(&mut self, node: Node<'_>, slot: Slot) {
        let opcode = Opcode::named(node.opcode().unwrap_or_default());
        self.check(slot, Check::Opcode(opcode.clone()));
        self.program.covered.push(slot);
        let has_chain = node.properties().has(Property::HasChain);
        if has_chain {
            self.program.chained.push(slot);
        }
        let mut first = usize::from(has_chain);
        let is_intrinsic = matches!(node.kind(), NodeKind::Intrinsic(_));
        if let NodeKind::Intrinsic(record) = node.kind() {
            let number = self.operand(slot, first);
            self.check(number, Check::Intrinsic(self.selector.name_of(record).into()));
            first += 1;
        }
        let mask = self.mask(node);
        let operands: Vec<_> = node.children().collect();
        for (index, &child) in operands.iter().enumerate() {
            let operand = self.operand(slot, first + index);
            if let (1, Some(mask)) = (index, mask) {
                self.slots.insert(child.index(), operand);
                self.check(operand, Check::Mask { is_and: opcode == Opcode::And, mask });
                continue;
            }
            let is_address = is_intrinsic
                && child.types().first().is_some_and(|&ty| self.selector.is_pointer(ty));
            self.node(
                child,
                operand,
                is_address || self.is_implied(node, node.types().len() + index),
            );

            // The only operand of a root without chain or glue can make no cycle, so LLVM does not ask the target.
            let is_tied = [Property::HasChain, Property::InGlue, Property::OptInGlue]
                .map(|tie| node.properties().has(tie));
            let is_alone =
                slot == 0 && operands.len() == 1 && !is_intrinsic && !is_tied.contains(&true);
            if self.program.chained.contains(&operand) && child.opcode().is_some() {
                self.check(operand, if is_alone { Check::Unshared } else { Check::Foldable });
            }
        }
    }

    /// The DAG combiner drops bits from a mask if it knows them, so LLVM allows for that.
    fn mask(&self, node: Node<'_>) -> Option<i64> {
        let record = self.selector.world.record(node.kind().record()?);
        let constant =
            node.children().nth(1).filter(|_| matches!(&*record.name(), "and" | "or"))?;
        let NodeKind::Integer(mask) = constant.kind() else { return None };
        let is_plain = node.predicates().next().is_none() && constant.predicates().next().is_none();
        (is_plain && !(mask as u32).is_power_of_two()).then_some(mask)
    }

    fn complex(&mut self, node: Node<'_>, slot: Slot, record: RecordId) {
        let Some(info) = self.selector.patterns.complex(record) else { return };
        // One without outputs only tests its value, and the name stands for that.
        if let Some(name) = node.name().filter(|_| info.operands > 0) {
            self.program.bindings.insert(name, Binding::Outputs(slot, 0..info.operands));
        }
        if node.children().len() > 0 {
            let mut names: Vec<Name> =
                self.selector.world.name(&self.selector.name_of(record)).into_iter().collect();
            names.extend(node.children().filter_map(|child| child.name()));
            if !self.is_first_use(names, slot) {
                return;
            }
            let mut start = 0;
            for child in node.children() {
                let end = start + super::emit::width(self.selector, child);
                self.program
                    .bindings
                    .extend(child.name().map(|name| (name, Binding::Outputs(slot, start..end))));
                start = end;
            }
        }
        self.check(slot, Check::Complex(record));
    }
}
