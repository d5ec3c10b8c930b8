//! What GlobalISel can match.

use evaluate::{Name, Record, RecordId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{GlobalIsel, Imported, Obstacle, Skip, is_register_class, refuse, require};
use crate::{BuiltinCheck, Extension, Node, NodeKind, NodePredicate, Pattern};

/// A `ComplexPattern` with the names of what it yields.
type Call = (RecordId, Vec<Option<Name>>);

/// What the source has bound so far.
#[derive(Default)]
pub(super) struct Names {
    pub(super) operands: FxHashSet<Name>,
    /// The outputs of complex patterns.
    pub(super) yielded: FxHashMap<Name, Call>,
    calls: FxHashSet<Call>,
}

/// What the generic instruction says of an operand.
#[derive(Clone, Copy, Default)]
struct Role {
    is_pointer: bool,
    is_immediate: bool,
}

impl Role {
    fn of(instruction: Option<Record>, list: &str, index: usize) -> Self {
        let operand = instruction.and_then(|it| it.dag(list)?.argument(index)?.value.def());
        let has = |field| {
            operand.is_some_and(|it| it.is_a("TypedOperand") && it.bit(field) == Some(true))
        };
        Self { is_pointer: has("IsPointer"), is_immediate: has("IsImmediate") }
    }
}

fn is_built_in(check: &BuiltinCheck) -> bool {
    match check {
        BuiltinCheck::ScalarMemoryType(_) => false,
        BuiltinCheck::AddressSpaces(spaces) => !spaces.is_empty(),
        _ => true,
    }
}

impl<'a> GlobalIsel<'a> {
    pub(super) fn source(&self, pattern: Pattern) -> Imported<Names> {
        for root in [pattern.result(), pattern.source()] {
            self.require_predicates(root, is_built_in)?;
        }
        let mut names = Names::default();
        self.instruction(pattern.source(), &mut names)?;
        Ok(names)
    }

    fn has_code(&self, predicate: &NodePredicate, field: &str) -> bool {
        self.world.record(predicate.record).string(field).is_some_and(|code| !code.is_empty())
    }

    /// A fragment passes if any one of its checks is understood, whatever C++ it has besides.
    fn require_predicates(
        &self,
        node: Node,
        is_understood: impl Fn(&BuiltinCheck) -> bool,
    ) -> Imported {
        let is_foreign = |it: &&NodePredicate| {
            !it.checks.iter().any(&is_understood)
                && !self.has_code(it, "ImmediateCode")
                && !self.has_code(it, "GISelPredicateCode")
        };
        let foreign = node.predicates().map(|call| call.predicate).find(is_foreign);
        foreign.map_or(Ok(()), |it| {
            Err(Skip { obstacle: Obstacle::Predicate, culprit: Some(it.record) })
        })
    }

    fn equivalent(&self, node: Node) -> Imported<Option<Record<'a>>> {
        let operator = match node.kind() {
            NodeKind::Integer(_) => return Ok(None),
            NodeKind::Operator(record) => Some(record),
            NodeKind::Intrinsic(record) => node
                .symbols()
                .intrinsic(record)
                .and_then(|it| self.world.def(it.node_name))
                .map(Record::id),
            _ => return refuse(Obstacle::SourceOperand, node),
        };
        operator
            .and_then(|it| self.nodes.get(&it))
            .map_or_else(|| refuse(Obstacle::Node, node), |&it| Ok(Some(it)))
    }

    fn instruction(&self, node: Node, names: &mut Names) -> Imported {
        let equivalent = self.equivalent(node)?;
        let choice = |field| equivalent?.def(field);
        let first_type = node.child(0).and_then(|it| it.types().first());
        let is_float = first_type.is_some_and(|&id| self.set.target.value_types()[id].is_float);
        let generic = choice("IfFloatingPoint").filter(|_| is_float).or_else(|| choice("I"));
        for (index, &ty) in node.types().iter().enumerate() {
            self.require_type(ty, Role::of(generic, "OutOperandList", index).is_pointer)?;
        }
        self.require_predicates(node, |check| match check {
            BuiltinCheck::Extension(Extension::Sign) => choice("IfSignExtend").is_some(),
            BuiltinCheck::Extension(Extension::Zero) => choice("IfZeroExtend").is_some(),
            _ => is_built_in(check),
        })?;
        for check in node.predicates().flat_map(|call| call.predicate.checks.first()) {
            if let BuiltinCheck::MemoryType(ty) = *check {
                self.require_type(ty, false)?;
            }
        }

        let mut operands: Vec<_> = node.children().collect();
        match generic.map_or("G_CONSTANT", Record::given_name) {
            "G_CONSTANT" | "G_FCONSTANT" | "G_FRAME_INDEX" => return Ok(()),
            name @ ("G_ICMP" | "G_FCMP")
                if let Some(last) = operands.last().copied().filter(|it| it.kind().is_leaf()) =>
            {
                require(
                    matches!(last.kind(), NodeKind::CondCode(_)),
                    Obstacle::SourceOperand,
                    last,
                )?;
                let field = if name == "G_ICMP" { "ICmpPredicate" } else { "FCmpPredicate" };
                require(
                    self.leaf(last)
                        .and_then(|it| it.string(field))
                        .is_some_and(|it| !it.is_empty()),
                    Obstacle::SourceOperand,
                    last,
                )?;
                names.operands.extend(operands.pop().and_then(Node::name));
            }
            _ => {}
        }
        for (index, operand) in operands.into_iter().enumerate() {
            let role = match node.kind() {
                NodeKind::Intrinsic(record) => Role {
                    is_pointer: (self.world.record(record).defs("ParamTypes").nth(index))
                        .is_some_and(|it| {
                            it.is_a("LLVMQualPointerType") || it.is_a("LLVMAnyPointerType")
                        }),
                    is_immediate: node
                        .symbols()
                        .intrinsic(record)
                        .is_some_and(|it| it.is_immediate(index)),
                },
                _ => Role::of(generic, "InOperandList", index),
            };
            self.operand(operand, role, names)?;
        }
        Ok(())
    }

    fn operand(&self, node: Node, role: Role, names: &mut Names) -> Imported {
        let call = match node.kind() {
            NodeKind::ComplexOperator(record) => {
                Some((record, node.children().map(Node::name).collect()))
            }
            _ => None,
        };
        // A repeat is only compared with the first.
        let is_new = match (&call, node.name()) {
            (Some(call), _) => names.calls.insert(call.clone()),
            (None, name) => name.is_none_or(|name| names.operands.insert(name)),
        };
        if !is_new {
            return Ok(());
        }
        let &[ty] = node.types() else { return refuse(Obstacle::Results, node) };
        if matches!(self.operator(node), "bb" | "timm")
            || matches!(node.kind(), NodeKind::ValueType(_)) && node.name().is_none()
        {
            return Ok(());
        }
        if !role.is_immediate {
            self.require_type(ty, role.is_pointer)?;
        }
        if let Some(call) = call {
            require(self.is_translated(node), Obstacle::ComplexPattern, node)?;
            let is_shared =
                call.1.iter().flatten().any(|&name| {
                    *names.yielded.entry(name).or_insert_with(|| call.clone()) != call
                });
            return require(!is_shared, Obstacle::SourceOperand, node);
        }
        if !node.kind().is_leaf() {
            return self.instruction(node, names);
        }
        if node.predicates().next().is_some() {
            let foreign = node
                .predicates()
                .find(|call| !self.has_code(call.predicate, "GISelLeafPredicateCode"));
            return foreign.map_or(Ok(()), |it| {
                Err(Skip { obstacle: Obstacle::LeafPredicate, culprit: Some(it.predicate.record) })
            });
        }
        match node.kind() {
            _ if self.leaf(node).is_some_and(is_register_class) => Ok(()),
            NodeKind::Integer(_) | NodeKind::ValueType(_) => Ok(()),
            NodeKind::Register(record) => {
                let is_held = node
                    .symbols()
                    .register_types
                    .of(record)
                    .iter()
                    .any(|it| it.iter().any(|(_, &own)| own == ty));
                require(is_held, Obstacle::RegisterClass, node)
            }
            NodeKind::Complex(_) => {
                require(self.is_translated(node), Obstacle::ComplexPattern, node)
            }
            NodeKind::AllOnes(_) | NodeKind::AllZeros(_) => self.require_type(ty, false),
            _ => require(
                self.leaf(node).is_some_and(|it| it.given_name() == "srcvalue"),
                Obstacle::SourceOperand,
                node,
            ),
        }
    }
}
