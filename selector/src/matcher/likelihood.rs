//! Guesses what undecided C++ will say, to choose the likeliest of several possible answers.
//!
//! A guess never makes an answer certain. It rests on what the `.td` files give away about a
//! `ComplexPattern`: which opcodes it lists, and whether its outputs are registers or immediates.

use evaluate::RecordId;

use super::emit::{Filler, fillers, width};
use super::program::{Binding, Check, Program, Step};
use super::run::{Run, Trial};
use crate::dag::{Dag, Opcode, Value};
use crate::subtarget::Requirement;
use patterns::NodeKind;

pub(super) fn guess(run: &Run<'_>, program: &Program, step: &Step, trial: &Trial) -> bool {
    match step.check {
        Check::Complex(record) => complex_pattern_matches(run, program, step, trial, record),
        // Conditions mostly ask for something special, or rule it out.
        Check::Subtarget(Requirement::Predicate(record)) => run
            .selector
            .world
            .record(record)
            .string("CondString")
            .is_some_and(|code| code.trim_start().starts_with('!')),
        Check::Subtarget(Requirement::Mode(_, holds)) => !holds,
        // Nearly every encoding of immediates has room for a small number.
        Check::Code { fragment, .. } => match run.dag[trial.values[step.slot]].integer() {
            Some(value) => {
                (0..256).contains(&value)
                    && run
                        .selector
                        .patterns
                        .get(trial.pattern)
                        .result()
                        .descendants()
                        .all(|node| !matches!(node.kind(), NodeKind::Transform(_)))
            }
            None => {
                let code =
                    run.selector.world.record(fragment).string("PredicateCode").unwrap_or_default();
                code.contains("OneUse") && run.dag.use_count(trial.values[step.slot]) == 1
            }
        },
        Check::Foldable => true,
        _ => false,
    }
}

fn is_constant(dag: &Dag, value: Value) -> bool {
    let node = &dag[value];
    node.operands.is_empty() && !node.is(Opcode::Register)
}

fn complex_pattern_matches(
    run: &Run<'_>,
    program: &Program,
    step: &Step,
    trial: &Trial,
    record: RecordId,
) -> bool {
    let (dag, patterns) = (&*run.dag, run.selector.patterns);
    let Some(info) = patterns.complex(record) else { return false };
    let value = trial.values[step.slot];
    let node = &dag[value];
    let registers = register_outputs(run, program, step, trial);
    let is_input = node.is(Opcode::CopyFromReg);
    let variables = if is_input {
        1
    } else {
        node.operands.iter().filter(|&&operand| !is_constant(dag, operand)).count()
    };
    let is_listed = info
        .roots
        .iter()
        .any(|&root| patterns.node(root).is_some_and(|root| *root.opcode == *node.opcode.name()));

    if registers == 0 {
        return is_constant(dag, value) && (is_listed || info.roots.is_empty());
    }
    let is_address =
        step.slot != 0 && dag[trial.values[program.parents[step.slot].0]].memory.is_some();
    if is_address && info.operands > 1 {
        // A base and an offset can express any address. A mode with an index needs two registers.
        return registers != 2 || variables == 2;
    }
    let is_shift = matches!(node.opcode.generic_name(), Some("SHL" | "SRL" | "SRA"));
    let is_shifted_operand = is_shift && info.roots.is_empty() && info.operands > 1;
    (is_listed || is_shifted_operand) && (step.slot != 0 || is_shift) && registers == variables
}

/// How many outputs of the `ComplexPattern` at the step fill register operands of an instruction.
fn register_outputs(run: &Run<'_>, program: &Program, step: &Step, trial: &Trial) -> usize {
    let selector = run.selector;
    let mut count = 0;
    for node in selector.patterns.get(trial.pattern).result().descendants() {
        let NodeKind::Instruction(record) = node.kind() else { continue };
        let Some(instruction) = selector.target.instructions().get(record) else { continue };
        let parts: Vec<_> =
            instruction.operands.all().iter().flat_map(|operand| &operand.parts).collect();
        for filler in fillers(program, instruction, node) {
            if let Filler::Child { child, first_part } = filler
                && let Some(Binding::Outputs(slot, outputs)) =
                    child.name().and_then(|name| program.bindings.get(&name))
                && *slot == step.slot
            {
                let filled =
                    parts.iter().skip(first_part).take(outputs.len().max(width(selector, child)));
                let is_register = |record: RecordId| {
                    ["RegisterClass", "RegisterOperand", "PointerLikeRegClass"]
                        .iter()
                        .any(|&class| selector.world.record(record).is_a(class))
                };
                count += filled.filter(|part| is_register(part.record)).count();
            }
        }
    }
    count
}
