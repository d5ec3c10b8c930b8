//! The checks that LLVM's matcher table makes for a pattern, in their order.

use evaluate::{Name, RecordId, World};
use machine::{ModeId, ValueTypeId};

use crate::outline::conditions;
use crate::{Node, NodeKind, Pattern, PatternSet, Property, Solver, TypeVariable};

/// A step of the table. It applies to the current node, or to the child with this number.
pub(super) type Step<'w> = (Check<'w>, Option<usize>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Check<'w> {
    Opcode(&'w str),
    Type(ValueTypeId),
    Integer(i64),
    Intrinsic(RecordId),
    /// A condition code, value type or vector of all ones or zeros.
    Leaf(NodeKind),
    Mask(&'w str, i64),
    Same(usize),
    Predicate(RecordId),
    Foldable,
    Conditions(Vec<&'w str>, usize),
    Remember,
    /// The rest can neither move nor be moved across.
    Enter(usize),
    EnterSibling(usize),
    Leave,
    Capture(Property),
    Complex(RecordId),
    Emit,
}

struct Lister<'w> {
    root: Node<'w>,
    /// Knows the types that the checks so far imply. Only the others are checked.
    solver: Solver<'w>,
    variables: Vec<Vec<TypeVariable>>,
    names: Vec<Name>,
    complex: Vec<Step<'w>>,
}

pub(super) fn steps<'w>(
    world: &'w World,
    set: &'w PatternSet,
    pattern: Pattern<'w>,
) -> Vec<Step<'w>> {
    let root = pattern.source();
    let mut solver = set.solver(world, ModeId::DEFAULT);
    let variables: Vec<Vec<_>> = (root.descendants())
        .map(|node| match node.kind() {
            NodeKind::ValueType(record) if node.name().is_none() => {
                let named = set
                    .target
                    .value_types()
                    .of_record(record)
                    .and_then(|types| types.get(pattern.mode));
                vec![solver.value_type_operand(named.copied().unwrap_or(node.types()[0]))]
            }
            _ => node.types().iter().map(|_| solver.variable("")).collect(),
        })
        .collect();
    for (node, own) in root.descendants().zip(&variables) {
        let operands: Vec<_> =
            node.children().map(|child| variables[child.index() - root.index()][0]).collect();
        match node.kind() {
            NodeKind::Operator(record) | NodeKind::Intrinsic(record) => {
                solver.node(record, own, &operands)
            }
            NodeKind::Integer(_) => solver.integer(own[0]),
            NodeKind::CondCode(_) | NodeKind::SubRegIndex(_) | NodeKind::Operand(_) => {
                solver.require(own[0], node.types()[0])
            }
            _ => {}
        }
    }
    // The pattern's own types satisfy these constraints, so there is no conflict.
    let _ = solver.solve();

    let mut lister = Lister { root, solver, variables, names: Vec::new(), complex: Vec::new() };
    let mut steps = lister.node(root, 0);
    let conditions = conditions(world, pattern);
    if !conditions.is_empty() || pattern.form.is_split() {
        let mode = if pattern.form.is_split() { pattern.mode.index() + 1 } else { 0 };
        steps.push((Check::Conditions(conditions, mode), None));
    }
    steps.extend(lister.complex);
    steps.push((Check::Emit, None));
    steps
}

impl<'w> Lister<'w> {
    fn node(&mut self, node: Node<'w>, depth: usize) -> Vec<Step<'w>> {
        let mut type_checks = Vec::new();
        for (&variable, &id) in
            self.variables[node.index() - self.root.index()].iter().zip(node.types())
        {
            if self.solver.candidates(variable) != [id] {
                self.solver.require(variable, id);
                let _ = self.solver.solve();
                type_checks.push((Check::Type(id), None));
            }
        }
        let mut steps = Vec::new();
        if let Some(name) = node.name() {
            if let Some(first) = self.names.iter().position(|&seen| seen == name) {
                return vec![(Check::Same(first), None)];
            }
            self.names.push(name);
            steps.push((Check::Remember, None));
        }
        match node.kind() {
            NodeKind::Operator(_) | NodeKind::Intrinsic(_) => {
                self.operator(node, depth, &mut steps)
            }
            NodeKind::Integer(value) => steps.push((Check::Integer(value), None)),
            NodeKind::Register(_) => steps.push((Check::Remember, None)),
            kind @ (NodeKind::Complex(record) | NodeKind::ComplexOperator(record)) => {
                steps.extend((!kind.is_leaf()).then_some((Check::Remember, None)));
                self.complex.push((Check::Complex(record), None));
            }
            NodeKind::ValueType(_) if node.name().is_some() => {}
            kind @ (NodeKind::ValueType(_)
            | NodeKind::CondCode(_)
            | NodeKind::AllOnes(_)
            | NodeKind::AllZeros(_)) => {
                steps.push((Check::Leaf(kind), None));
            }
            _ => {}
        }
        steps.extend(node.predicates().map(|call| (Check::Predicate(call.predicate.record), None)));
        steps.extend(type_checks);
        steps
    }

    fn operator(&mut self, node: Node<'w>, depth: usize, steps: &mut Vec<Step<'w>>) {
        let opcode = node.opcode().unwrap_or_default();
        let mut operands: Vec<_> = node.children().collect();
        let mask = match (opcode, operands.last().map(|last| last.kind())) {
            ("ISD::AND" | "ISD::OR", Some(NodeKind::Integer(mask)))
                if node.predicates().next().is_none() =>
            {
                Some(mask)
            }
            _ => None,
        };
        let mask = mask.filter(|&mask| !(mask as u32).is_power_of_two());
        if mask.is_none() || depth == 0 {
            // The opcode of the root is checked before the root is remembered.
            steps.insert(if depth == 0 { 0 } else { steps.len() }, (Check::Opcode(opcode), None));
        }
        if let Some(mask) = mask {
            steps.push((Check::Mask(opcode, mask), None));
            operands.pop();
        }

        let has = |property| node.properties().has(property);
        let is_inner = depth > 0;
        let is_only_operand = depth == 1
            && self.root.children().len() == 1
            && !self.root.properties().has(Property::HasChain);
        let preamble = [
            (has(Property::MemOperand), Check::Capture(Property::MemOperand)),
            (has(Property::HasChain), Check::Remember),
            (has(Property::HasChain) && is_inner && !is_only_operand, Check::Foldable),
            (has(Property::OutGlue) && is_inner, Check::Remember),
            (has(Property::InGlue) || has(Property::OptInGlue), Check::Capture(Property::InGlue)),
        ];
        steps.extend(preamble.into_iter().filter(|entry| entry.0).map(|entry| (entry.1, None)));

        let mut number = usize::from(has(Property::HasChain));
        if let NodeKind::Intrinsic(record) = node.kind() {
            steps.push((Check::Intrinsic(record), Some(number)));
            number += 1;
        }
        for (number, operand) in (number..).zip(operands) {
            let inner = self.node(operand, depth + 1);
            append_child(steps, number, inner);
        }
    }
}

/// The table checks a child from its parent as far as it has short forms for that.
fn append_child<'w>(steps: &mut Vec<Step<'w>>, number: usize, mut inner: Vec<Step<'w>>) {
    let has_short_form = |(check, child): &Step| match check {
        _ if child.is_some() => false,
        Check::Remember | Check::Type(_) => number < 8,
        Check::Integer(_) => number < 5,
        Check::Same(_) => number < 4,
        Check::Leaf(NodeKind::CondCode(_)) => number == 2,
        _ => false,
    };
    let mut short = inner.iter().take_while(|step| has_short_form(step)).count();
    let is_sibling = short < inner.len() && steps.last() == Some(&(Check::Leave, None));
    if is_sibling {
        steps.pop();
        short = 0;
        if let [(Check::Remember, None), (Check::Opcode(_), None), ..] = inner[..] {
            inner.swap(0, 1);
        }
    }
    steps.extend(inner.drain(..short).map(|(check, _)| (check, Some(number))));
    if !inner.is_empty() {
        steps.push((
            if is_sibling { Check::EnterSibling(number) } else { Check::Enter(number) },
            None,
        ));
        steps.extend(inner);
        steps.push((Check::Leave, None));
    }
}
