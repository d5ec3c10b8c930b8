//! Lists the steps that a tree calls for.
//!
//! Meeting a pointer with a set of integers forgets the set, so the outcome of inference depends on
//! the order of the steps. They are listed in the order in which LLVM takes them.

use evaluate::RecordId;
use names::locate::Site;

use super::steps::{Cause, Misfit, Port, Reason, Rule, SlotId, Step};
use crate::compiler::Compiler;
use crate::draft::DraftId;
use crate::problem::{Problem, counted, listed};
use crate::symbols::{Input, InstructionRole, NodeInfo, Presence, Signature};
use crate::types::{Kind, Types};
use crate::{NodeKind, codes};

impl Compiler<'_, '_> {
    /// Mistakes are reported, and fail the unit at its next check.
    pub(super) fn gather(&mut self, id: DraftId, steps: &mut Vec<Step>) {
        let node = self.draft[id];
        let Some(kind) = node.kind() else { return };
        let symbols = self.context.symbols;
        let reason = |cause| Reason { cause, anchor: node.anchor };
        let children = self.draft.child_list(id);
        if let Some(&void) = children.iter().find(|&&child| self.draft[child].results.len() == 0) {
            let message = format!("{} has no result, so it cannot be an operand", self.label(void));
            self.refuse(&codes::BAD_OPERATOR, void, message);
            return;
        }
        match kind {
            NodeKind::Integer(_) => {
                steps.extend(node.slots().map(|slot| Step {
                    slot,
                    rule: Rule::Has(Kind::Integer),
                    reason: reason(Cause::Literal),
                }));
            }
            NodeKind::Operator(record) => {
                children.iter().for_each(|&child| self.gather(child, steps));
                if let Some(info) = symbols.node(record) {
                    self.gather_constraints(id, record, info, steps);
                }
            }
            NodeKind::Intrinsic(record) => {
                let Some(info) = symbols.intrinsic(record) else { return };
                let reason = reason(Cause::Operator(record));
                node.slots()
                    .zip(&info.results)
                    .for_each(|(slot, &types)| require(steps, Some(slot), types, reason));
                for (&child, &types) in children.iter().zip(&info.parameters) {
                    self.gather(child, steps);
                    require(steps, self.draft[child].slot(0), types, reason);
                }
            }
            NodeKind::Instruction(record) => {
                if let Some(signature) = symbols.signature(record) {
                    self.gather_instruction(id, record, signature, steps);
                }
                children.iter().for_each(|&child| self.gather(child, steps));
            }
            NodeKind::ComplexOperator(record) => {
                if let Some(info) = symbols.complex(record).filter(|info| !info.is_untyped) {
                    require(steps, node.slot(0), info.types, reason(Cause::Leaf(record)));
                }
                children.iter().for_each(|&child| self.gather(child, steps));
            }
            NodeKind::Transform(_) => children.iter().for_each(|&child| self.gather(child, steps)),
            leaf => {
                let Some(record) = leaf.record() else { return };
                let Some(leaf) = symbols.known(record).and_then(|symbol| symbol.leaf) else {
                    return;
                };
                let types = if node.name.is_some() { leaf.named } else { leaf.unnamed };
                require(steps, node.slot(0), types, reason(Cause::Leaf(record)));
            }
        }
    }

    fn gather_constraints(
        &mut self,
        id: DraftId,
        record: RecordId,
        info: &NodeInfo,
        steps: &mut Vec<Step>,
    ) {
        let node = self.draft[id];
        for (index, constraint) in info.constraints.iter().enumerate() {
            let operand = |number: usize| {
                self.draft.children(id).get(number.checked_sub(info.results)?).copied()
            };
            let port = |number| match operand(number) {
                None => Some(Port { slot: node.slot(number)?, named_type: None }),
                Some(child) => Some(Port {
                    slot: self.draft[child].slot(0)?,
                    named_type: self.named_type(child),
                }),
            };
            let cause = Cause::Constraint { node: record, index: index as u16 };
            let problem = match Step::of_constraint(
                constraint,
                Reason { cause, anchor: node.anchor },
                port,
            ) {
                Ok(step) => {
                    steps.push(step);
                    continue;
                }
                Err(Misfit::NotAValueType) => {
                    let message =
                        format!("{} needs a value type here, such as `i8`", self.quoted(record));
                    self.problem(
                        &codes::BAD_LEAF,
                        operand(constraint.operand).unwrap_or(id),
                        message,
                    )
                }
                // The profile is wrong, however the node is used.
                Err(Misfit::NoSuchOperand(number)) if info.operands.is_some() => {
                    let message = format!(
                        "there is no value {}: the profile has {}, counted together from 0",
                        number as isize,
                        info.shape(node.children.len())
                    );
                    let problem =
                        Problem::new(&codes::BAD_NODE, info.constraint_site(index), message);
                    self.report(problem.note(self.head(id), "the profile is used here"));
                    continue;
                }
                Err(Misfit::NoSuchOperand(number)) => {
                    let message = format!(
                        "{} takes at least {}, but gets {}",
                        self.quoted(record),
                        counted(number.saturating_add(1).saturating_sub(info.results), "operand"),
                        node.children.len(),
                    );
                    self.problem(&codes::OPERAND_COUNT, id, message)
                }
            };
            self.report(problem.note(info.constraint_site(index), "because of this constraint"));
        }
    }

    fn named_type(&self, node: DraftId) -> Option<Types> {
        let NodeKind::ValueType(record) = self.draft[node].kind()? else { return None };
        Some(self.context.symbols.known(record)?.leaf?.named)
    }

    fn gather_instruction(
        &mut self,
        id: DraftId,
        record: RecordId,
        signature: &Signature,
        steps: &mut Vec<Step>,
    ) {
        let node = self.draft[id];
        let reason = |cause| Reason { cause, anchor: node.anchor };
        let of_operand = |index| reason(Cause::Operand { instruction: record, index });
        for (index, &types) in signature.outputs.iter().enumerate() {
            require(steps, node.slot(index), types, of_operand(index as u16));
        }
        if let Some(types) = signature.implicit_result {
            require(
                steps,
                node.slot(signature.outputs.len()),
                types,
                reason(Cause::ImplicitDef(record)),
            );
        }
        let children = self.draft.child_list(id);
        match (signature.role, node.slot(0), children.first()) {
            (InstructionRole::InsertSubregister, Some(slot), Some(&whole)) => {
                let rule = self.draft[whole].slot(0).map(Rule::Same);
                steps.extend(rule.map(|rule| Step {
                    slot,
                    rule,
                    reason: reason(Cause::Operator(record)),
                }));
            }
            (InstructionRole::RegisterSequence, ..)
                if !self.check_register_sequence(id, &children) =>
            {
                return;
            }
            _ => {}
        }

        let mut given = children.iter().copied().peekable();
        for (position, input) in signature.inputs.iter().enumerate() {
            let Some(&first) = given.peek().filter(|_| input.presence != Presence::Defaulted)
            else {
                if input.presence == Presence::Required {
                    return self.too_few_operands(id, record, &signature.inputs[position..]);
                }
                continue;
            };
            // The parts of a compound operand are given one by one, unless one node fills them all.
            let is_split = self.parts_filled(first) < input.parts.len();
            for &types in
                if is_split { &input.parts[..] } else { std::slice::from_ref(&input.types) }
            {
                let Some(child) = given.next() else {
                    return self.too_few_operands(id, record, &signature.inputs[position..]);
                };
                require(steps, self.draft[child].slot(0), types, of_operand(input.operand));
            }
        }
        let taken = children.len() - given.len();
        if let Some(extra) = given.next().filter(|_| !signature.is_variadic) {
            let message = format!(
                "{} takes {}, but gets {}",
                self.quoted(record),
                counted(taken, "operand"),
                children.len()
            );
            let problem = self.problem(&codes::OPERAND_COUNT, extra, message);
            self.report(
                problem
                    .note(Site::field(record, "InOperandList"), "its operands are declared here"),
            );
        }
    }

    /// How many machine operands a node of a result stands for.
    fn parts_filled(&self, node: DraftId) -> usize {
        match self.draft[node].kind() {
            Some(
                NodeKind::Complex(record)
                | NodeKind::ComplexOperator(record)
                | NodeKind::Operand(record),
            ) => self
                .context
                .symbols
                .known(record)
                .and_then(|symbol| symbol.leaf)
                .map_or(1, |leaf| leaf.parts),
            _ => 1,
        }
    }

    fn too_few_operands(&mut self, node: DraftId, record: RecordId, rest: &[Input]) {
        let Some(instruction) = self.context.symbols.instruction(record) else { return };
        let describe = |input: &Input| {
            let name = &instruction.operands.all()[usize::from(input.operand)].name;
            match input.parts.len() {
                0 => format!("`${name}`"),
                parts => format!("the {parts} parts of `${name}`"),
            }
        };
        let is_missing =
            |&(index, input): &(usize, &Input)| index == 0 || input.presence == Presence::Required;
        let missing: Vec<_> =
            rest.iter().enumerate().filter(is_missing).map(|(_, input)| describe(input)).collect();
        let message = format!(
            "{} gets {}, which is too few to fill {}",
            self.quoted(record),
            counted(self.draft[node].children.len(), "operand"),
            listed(&missing, "and"),
        );
        let declared = instruction.operands.site(record, rest[0].operand.into());
        self.report(
            self.problem(&codes::OPERAND_COUNT, node, message)
                .note(declared, "the operand is declared here"),
        );
    }

    /// Whether the operands are a class, then pairs of a value and a subregister index.
    fn check_register_sequence(&mut self, node: DraftId, children: &[DraftId]) -> bool {
        if children.len() < 3 || children.len().is_multiple_of(2) {
            let message = format!(
                "`REG_SEQUENCE` takes a register class, then pairs of a value and a subregister index, but gets {}",
                counted(children.len(), "operand"),
            );
            self.refuse(&codes::OPERAND_COUNT, node, message);
            return false;
        }
        let mut is_sound = true;
        for (index, &child) in children.iter().enumerate().step_by(2) {
            let (classes, what) = match index {
                0 => (&["RegisterClass", "RegisterClassLike"][..], "a register class"),
                _ => (&["SubRegIndex"][..], "a subregister index"),
            };
            let record = self.draft[child].record().map(|record| self.context.world.record(record));
            if !record.is_some_and(|record| classes.iter().any(|&class| record.is_a(class))) {
                self.refuse(&codes::BAD_LEAF, child, format!("`REG_SEQUENCE` needs {what} here"));
                is_sound = false;
            }
        }
        is_sound
    }
}

fn require(steps: &mut Vec<Step>, slot: Option<SlotId>, types: Types, reason: Reason) {
    if let Some(slot) = slot.filter(|_| types != Types::UNKNOWN) {
        steps.push(Step { slot, rule: Rule::Is(types), reason });
    }
}
