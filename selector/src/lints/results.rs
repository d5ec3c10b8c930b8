//! Whether what a pattern gives its instructions fits their operands.

use evaluate::{Record, RecordId};
use machine::lints::{IMMEDIATE_OUT_OF_RANGE, MISSING_SUBREGISTER, WRONG_OPERAND_KIND};
use machine::{Finding, Operand, OperandKind, RegisterClass, SubRegIndexId, ValueTypeId};
use patterns::{Node, NodeKind, Pattern};
use rustc_hash::FxHashMap;

use super::Subject;
use super::immediates::{Immediates, probes};
use super::predicates::is_generic;
use crate::dag::Type;

/// A larger amount than the width gives poison, so any code will do for it.
const SHIFTS: [&str; 7] =
    ["ISD::SHL", "ISD::SRL", "ISD::SRA", "ISD::ROTL", "ISD::ROTR", "ISD::FSHL", "ISD::FSHR"];

/// Any constant can be an operand of these.
const ARITHMETIC: [&str; 7] =
    ["ISD::ADD", "ISD::SUB", "ISD::MUL", "ISD::AND", "ISD::OR", "ISD::XOR", "ISD::SETCC"];

struct Checker<'a> {
    subject: Subject<'a>,
    immediates: Immediates<'a>,
    has_index: FxHashMap<(Result<RecordId, ValueTypeId>, SubRegIndexId), bool>,
    witnesses: FxHashMap<Search, Option<(i64, String)>>,
    findings: Vec<Finding>,
}

/// All that the search for a witness depends on. Thousands of patterns ask the same.
type Search = (Vec<RecordId>, ValueTypeId, [bool; 2], RecordId, Option<RecordId>, usize);

pub(super) fn check(subject: Subject) -> Vec<Finding> {
    let immediates = Immediates::new(subject);
    let (has_index, witnesses, findings) = Default::default();
    let mut checker = Checker { subject, immediates, has_index, witnesses, findings };
    for pattern in subject.patterns.written() {
        for node in pattern.result().descendants() {
            if let NodeKind::Instruction(record) = node.kind() {
                checker.instruction(pattern, node, subject.world.record(record));
            }
        }
    }
    checker.findings
}

fn is_constant(node: Node) -> bool {
    matches!(node.opcode(), Some("ISD::Constant" | "ISD::TargetConstant"))
}

impl Checker<'_> {
    fn instruction(&mut self, pattern: Pattern, node: Node, record: Record) {
        if node.children().any(|it| matches!(it.kind(), NodeKind::SubRegIndex(_))) {
            self.indices(node, record.given_name());
        }
        let Some(instruction) = self.subject.target.instructions().get(record.id()) else { return };
        let inputs = instruction.operands.inputs();
        let skips_defaults = inputs.len() != node.children().len();
        let inputs = || inputs.iter().filter(move |it| !(skips_defaults && it.has_default));
        // The parts of a compound operand may be given one by one.
        if inputs().count() == node.children().len() && !instruction.is_broken {
            for (operand, child) in
                inputs().zip(node.children()).take_while(|it| it.0.parts.len() == 1)
            {
                self.operand(pattern, record, operand, child);
            }
        }
    }

    fn operand(&mut self, pattern: Pattern, instruction: Record, operand: &Operand, child: Node) {
        let (world, source) = (self.subject.world, pattern.source());
        let bound = child.name().filter(|_| {
            child.children().len() == 0 && !matches!(child.kind(), NodeKind::Transform(_))
        });
        let origin = bound
            .and_then(|name| source.descendants().find(|it| it.name() == Some(name)))
            .unwrap_or(child);
        let is_immediate = is_constant(origin) || matches!(child.kind(), NodeKind::Integer(_));
        let is_register =
            matches!(origin.kind(), NodeKind::RegisterClass(_) | NodeKind::Instruction(_));
        if !is_immediate && (!is_register || operand.kind != OperandKind::Operand) {
            return;
        }
        let class = world.record(operand.record);
        let stated = class.string("OperandType").unwrap_or("OPERAND_REGISTER");
        let kinds = match operand.kind {
            OperandKind::RegisterClass | OperandKind::RegisterOperand => {
                (stated == "OPERAND_REGISTER").then_some(("a register", "an immediate"))
            }
            OperandKind::Operand if is_register => {
                let is_number =
                    stated == "OPERAND_IMMEDIATE" || class.get("ImmediateCode").is_some();
                is_number.then_some(("an immediate", "a register"))
            }
            _ => None,
        };
        let whose = || format!("`${}` of `{}`", operand.name, instruction.name());
        // C++ decides what the operands of a pseudo instruction mean.
        if let Some((wanted, given)) = kinds.filter(|_| instruction.bit("isPseudo") != Some(true)) {
            let message = format!("{} is {wanted}, but this is {given}", whose());
            return self.findings.push(Finding::new(
                &WRONG_OPERAND_KIND,
                child.site(world),
                message,
            ));
        }
        if !is_immediate || operand.kind != OperandKind::Operand {
            return;
        }
        let refusal = match child.kind() {
            NodeKind::Integer(value) => {
                self.immediates.refusal(instruction, operand, value).map(|it| ("gives", value, it))
            }
            _ => self
                .witness(source, origin, instruction, operand)
                .map(|(value, it)| ("can give", value, it)),
        };
        self.findings.extend(refusal.map(|(gives, value, refusal)| {
            let message = format!("this {gives} {} the value {value}, which {refusal}", whose());
            Finding::new(&IMMEDIATE_OUT_OF_RANGE, child.site(world), message)
        }));
    }

    /// A value that the source's `constant` matches and the operand refuses, with the reason.
    fn witness(
        &mut self,
        source: Node,
        constant: Node,
        instruction: Record,
        operand: &Operand,
    ) -> Option<(i64, String)> {
        let leaves: Vec<_> = constant.predicates().map(|it| it.predicate.record).collect();
        let code = self.immediates.code(operand.record);
        if leaves.iter().any(|&it| self.immediates.code(it).is_none_or(|it| Some(it) == code)) {
            return None;
        }
        let is_parent = |it: &Node| it.children().any(|it| it.index() == constant.index());
        let parent = source.descendants().find(is_parent).and_then(Node::opcode);
        let is_free = is_generic(source) && parent.is_none_or(|it| ARITHMETIC.contains(&it));
        let has_other_code = source
            .descendants()
            .any(|it| it.children().len() > 0 && it.predicates().any(|it| it.predicate.has_code));
        // The vector limits the number of a lane.
        let is_lane = parent.is_some_and(|it| it.ends_with("_VECTOR_ELT"));
        if leaves.is_empty() && !is_free || has_other_code || is_lane {
            return None;
        }
        let ty = *constant.types().first()?;
        let is_shift = parent.is_some_and(|it| SHIFTS.contains(&it));
        // Without a predicate, the operand's field in this instruction decides.
        let holder = code.is_none().then_some(instruction.id());
        let key = (leaves, ty, [is_shift, is_free], operand.record, holder, operand.flat_index);
        let search = |(leaves, ..): &Search| {
            let ty = &self.subject.target.value_types()[ty];
            // An operation with zero is mostly folded away before selection.
            let values = probes(ty.size).filter(|&it| it != 0);
            let values = values.filter(|it| !is_shift || (0..ty.size.into()).contains(it));
            let mut values = values.chain((is_free && !is_shift).then_some(0));
            let ty = Some(Type::named(&ty.name)).filter(|_| ty.size > 1)?;
            values.find_map(|value| {
                let immediates = &mut self.immediates;
                leaves
                    .iter()
                    .all(|&it| immediates.accepts(it, value, ty) == Some(true))
                    .then_some(())?;
                Some((value, immediates.refusal(instruction, operand, value)?))
            })
        };
        self.witnesses.entry(key).or_insert_with_key(search).clone()
    }

    /// The class in a leaf gives only a type, so any class with that type may have the index.
    fn indices(&mut self, node: Node, instruction: &str) {
        let (world, target) = (self.subject.world, self.subject.target);
        let holder = match (instruction, node.child(0).map(Node::kind)) {
            ("REG_SEQUENCE", Some(NodeKind::RegisterClass(class))) => Some(Ok(class)),
            ("EXTRACT_SUBREG", _) => node.child(0).and_then(|whole| {
                match (whole.kind(), whole.child(1).map(Node::kind)) {
                    // A copy to a class, whatever type it is given.
                    (NodeKind::Instruction(_), Some(NodeKind::RegisterClass(class)))
                        if whole.child(1)?.name().is_none() =>
                    {
                        Some(Ok(class))
                    }
                    _ => whole.types().first().map(|&it| Err(it)),
                }
            }),
            ("INSERT_SUBREG" | "SUBREG_TO_REG", _) => node.types().first().map(|&it| Err(it)),
            _ => None,
        };
        let (Some(holder), registers) = (holder, target.registers()) else { return };
        let is_holder = |class: &&RegisterClass| match holder {
            Ok(record) => class.record == record,
            Err(ty) => class.types.iter().any(|it| it.iter().any(|(_, &it)| it == ty)),
        };
        for child in node.children() {
            let NodeKind::SubRegIndex(record) = child.kind() else { continue };
            let Some(index) = registers.index_of(record) else { continue };
            let has_index = self.has_index.entry((holder, index)).or_insert_with(|| {
                let classes = registers.classes().map(|(_, it)| it).filter(is_holder);
                let mut members = classes.flat_map(|it| &it.members).peekable();
                members.peek().is_none()
                    || members.any(|&it| registers.hierarchy().subregister(it, index).is_some())
            });
            if !*has_index {
                let holder = match holder {
                    Ok(class) => format!("of `{}`", world.record(class).name()),
                    Err(ty) => format!("that holds {}", target.value_types()[ty].name),
                };
                let message = format!(
                    "no register {holder} has a subregister `{}`",
                    world.record(record).name()
                );
                self.findings.push(Finding::new(&MISSING_SUBREGISTER, child.site(world), message));
            }
        }
    }
}
