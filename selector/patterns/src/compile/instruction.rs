//! Makes a source and a result of an instruction's own pattern, by matching names with its operands.

use evaluate::{Name, RecordId};
use machine::{Operand, Operands};
use names::locate::Site;

use super::Trees;
use super::operands::Inputs;
use crate::compiler::{Compiler, Outcome};
use crate::draft::{DraftId, DraftIds, Head};
use crate::kind::Mark;
use crate::parse::{Cursor, Side};
use crate::problem::{Problem, Remedy};
use crate::symbols::is_filled_by_default;
use crate::{NodeKind, codes};

/// What the trees of an instruction's pattern read and write.
#[derive(Default)]
struct Effects {
    inputs: Inputs,
    outputs: Vec<(Name, DraftId)>,
    registers: Vec<RecordId>,
}

impl Compiler<'_, '_> {
    pub(super) fn instruction(&mut self) -> Outcome<Trees> {
        let record = self.record();
        let written = record.list("Pattern");
        if written.iter().any(|it| self.context.symbols.mentions_null_fragment(it)) {
            return Ok(Trees::default());
        }
        self.symbol(record);
        let (Some(signature), Some(instruction)) = (
            self.context.symbols.signature(record.id()),
            self.context.symbols.instruction(record.id()),
        ) else {
            return Err(self.abandon());
        };
        let mut cursor = Cursor::default();
        let trees = written.iter().map(|tree| self.parse(&mut cursor, tree, Side::Source));
        let trees: DraftIds = trees.collect::<Outcome<_>>()?;
        self.check()?;

        let mut effects = Effects::default();
        for &tree in &trees {
            self.statement(tree, &mut effects)?;
        }
        self.check()?;
        // Only the first tree is matched. The others merely declare what else is written.
        let source = match self.draft[trees[0]].head {
            Head::Set => *self.draft.children(trees[0]).last().expect("an empty `set` is refused"),
            Head::Implicit => {
                return Err(self.refuse(
                    &codes::BAD_SET,
                    trees[0],
                    "the first tree of a pattern must be the one to match",
                ));
            }
            _ => trees[0],
        };

        let outputs = self.match_outputs(&instruction.operands, &effects.outputs);
        self.check()?;
        let operands =
            self.match_inputs(&instruction.operands, outputs.len(), &effects.inputs, trees[0]);
        self.check()?;
        let head = Head::Node(NodeKind::Instruction(record.id()));
        let result =
            self.draft.add(head, self.draft[source].anchor, &operands, signature.result_count);
        for (slot, &output) in self.draft[result].slots().zip(&outputs) {
            if let Some(written) = self.draft[output].slot(0) {
                self.draft.slots[slot] = self.draft.slots[written];
            }
        }
        self.pattern(source, result, effects.registers)
    }

    fn statement(&mut self, tree: DraftId, effects: &mut Effects) -> Outcome {
        let children = self.draft.child_list(tree);
        match (self.draft[tree].head, &children[..]) {
            (Head::Set, []) => {
                self.refuse(&codes::BAD_SET, tree, "`set` takes the outputs and then their value");
                Ok(())
            }
            (Head::Set, [destinations @ .., value]) => {
                for &destination in destinations {
                    self.destination(destination, effects)?;
                }
                self.find_inputs(*value, &mut effects.inputs)
            }
            (Head::Implicit, registers) => {
                for &register in registers {
                    match self.draft[register].kind() {
                        Some(NodeKind::Register(record)) => effects.registers.push(record),
                        _ => {
                            _ = self.refuse(&codes::BAD_SET, register, "`implicit` takes registers")
                        }
                    }
                }
                Ok(())
            }
            _ => {
                if self.draft[tree].results.len() > 0 {
                    let message = format!(
                        "nothing receives the value of {}; write `(set CLASS:$output, ...)` around it",
                        self.label(tree)
                    );
                    self.refuse(&codes::BAD_SET, tree, message);
                }
                self.find_inputs(tree, &mut effects.inputs)
            }
        }
    }

    fn destination(&mut self, written: DraftId, effects: &mut Effects) -> Outcome {
        let inlined = self.inline_all(&[written])?.first().copied().unwrap_or(written);
        match (self.draft[inlined].kind(), self.draft[inlined].name) {
            (Some(NodeKind::Register(register)), _) => effects.registers.push(register),
            (Some(NodeKind::RegisterClass(_) | NodeKind::ValueType(_)), Some(name)) => {
                if let Some(&(_, first)) = effects.outputs.iter().find(|output| output.0 == name) {
                    let problem = self.problem(
                        &codes::BAD_SET,
                        written,
                        format!("`${}` is set twice", self.text(name)),
                    );
                    self.report(problem.note(self.head(first), "it is first set here"));
                } else if self.check().is_ok() {
                    effects.outputs.push((name, self.infer_alone(inlined)?));
                }
            }
            (Some(NodeKind::RegisterClass(_) | NodeKind::ValueType(_)), None) => {
                self.refuse(
                    &codes::BAD_SET,
                    written,
                    "this output needs the `$name` that it has in the operand list",
                );
            }
            _ => {
                let message = "`set` writes to a register, or to an output given as `CLASS:$name`; only its last operand is the value";
                self.refuse(&codes::BAD_SET, written, message);
            }
        }
        Ok(())
    }

    /// The destinations in the order of the operands, of which they must be the first.
    fn match_outputs(&mut self, operands: &Operands, outputs: &[(Name, DraftId)]) -> DraftIds {
        let is_set =
            |operand: &Operand| outputs.iter().any(|output| self.text(output.0) == &*operand.name);
        let unset: Vec<_> =
            operands.outputs().iter().enumerate().filter(|(_, operand)| !is_set(operand)).collect();
        let mut ordered = Vec::new();
        for &(name, node) in outputs {
            let text = self.text(name);
            let problem = match operands.named(text) {
                Some((index, operand)) if index < outputs.len() => {
                    self.check_class(operands, index, operand, node);
                    ordered.push((index, node));
                    continue;
                }
                Some((index, _)) if index >= operands.outputs().len() => {
                    let problem = Problem::new(
                        &codes::BAD_SET,
                        self.site(node).name(),
                        format!("`${text}` is an input, so it cannot be set"),
                    );
                    problem.note(operands.site(self.unit.record, index), "it is declared here")
                }
                Some(_) => {
                    let Some(&(index, skipped)) = unset.first() else { continue };
                    let message = format!(
                        "`${text}` is set, but the output `${}` before it is not",
                        skipped.name
                    );
                    let problem = Problem::new(&codes::BAD_SET, self.site(node).name(), message);
                    problem.note(
                        operands.site(self.unit.record, index),
                        "the outputs that are set must come first",
                    )
                }
                None => self.not_an_operand(
                    name,
                    node,
                    "OutOperandList",
                    unset.iter().map(|entry| entry.1),
                ),
            };
            self.report(problem);
        }
        ordered.sort_by_key(|entry| entry.0);
        ordered.into_iter().map(|entry| entry.1).collect()
    }

    /// The operands of the result: a copy of the input for each operand after the `set` first.
    fn match_inputs(
        &mut self,
        operands: &Operands,
        set: usize,
        inputs: &Inputs,
        tree: DraftId,
    ) -> DraftIds {
        let (mut children, mut missing) = (DraftIds::new(), Vec::new());
        for (index, operand) in operands.all().iter().enumerate().skip(set) {
            match inputs.iter().find(|input| self.text(input.0) == &*operand.name) {
                Some(&(_, node)) => {
                    self.check_class(operands, index, operand, node);
                    let copy = self.draft.copy_tree(node);
                    self.draft.edit_marks(copy, |marks| {
                        marks.retain(|mark| matches!(mark, Mark::Transform(_)))
                    });
                    children.push(self.wrap_in_transform(copy));
                }
                None if is_filled_by_default(self.context.world.record(operand.record)) => {}
                None => missing.push((index, operand)),
            }
        }
        if children.len() < inputs.len() {
            for &(name, node) in inputs {
                let problem = match operands.named(self.text(name)) {
                    Some((index, _)) if index >= set => continue,
                    Some(_) => {
                        let message = format!(
                            "`${}` is an output, so the pattern cannot read it; add an input that is tied to it",
                            self.text(name)
                        );
                        Problem::new(&codes::UNBOUND_NAME, self.site(node).name(), message)
                    }
                    None => self.not_an_operand(
                        name,
                        node,
                        "InOperandList",
                        missing.iter().map(|entry| entry.1),
                    ),
                };
                self.report(problem);
            }
            // A misspelt name also leaves the right one unused.
            return children;
        }
        if let Some(&(first, _)) = missing.first() {
            let names: Vec<_> =
                missing.iter().map(|(_, operand)| format!("`${}`", operand.name)).collect();
            let names = crate::problem::listed(&names, "or");
            let message = match first < operands.outputs().len() {
                true => format!("the pattern does not set or use {names}"),
                false => {
                    format!("the pattern never uses {names}, so selection has no value to give it")
                }
            };
            let problem = Problem::new(&codes::UNUSED_NAME, self.site(tree), message);
            self.report(missing.iter().fold(problem, |problem, &(index, _)| {
                problem.note(operands.site(self.unit.record, index), "the operand is declared here")
            }));
        }
        children
    }

    fn not_an_operand<'o>(
        &self,
        name: Name,
        node: DraftId,
        list: &'static str,
        unused: impl Iterator<Item = &'o Operand>,
    ) -> Problem {
        let unused: Vec<_> =
            unused.filter_map(|operand| self.context.world.name(&operand.name)).collect();
        let message = format!("`${}` is not an operand of this instruction", self.text(name));
        let problem = Problem::new(&codes::UNBOUND_NAME, self.site(node).name(), message);
        self.with_suggestion(problem, name, &unused)
            .note(Site::field(self.unit.record, list), "the operands are listed here")
    }

    /// A leaf repeats its operand's class, unless it is a value type or a `ComplexPattern`.
    fn check_class(&mut self, operands: &Operands, index: usize, operand: &Operand, node: DraftId) {
        let written = match self.draft[node].kind() {
            Some(NodeKind::ValueType(_) | NodeKind::Complex(_)) | None => return,
            Some(kind) => {
                kind.record().filter(|&written| kind.is_leaf() && written != operand.record)
            }
        };
        let Some(written) = written else { return };
        let message = format!(
            "`${}` is {} here, but {} in the operand list",
            operand.name,
            self.quoted(written),
            self.quoted(operand.record)
        );
        let [old, new] = [written, operand.record].map(|record| self.context.world.record(record));
        let remedy = (!new.is_anonymous() && !new.is_a("Operand"))
            .then(|| Remedy::Replace { old: old.name().into(), new: new.name().into() });
        let problem = self.problem(&codes::OPERAND_MISMATCH, node, message).remedy(remedy);
        self.report(
            problem.note(operands.site(self.unit.record, index), "the operand is declared here"),
        );
    }
}
