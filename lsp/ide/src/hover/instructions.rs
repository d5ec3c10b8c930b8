//! Instructions with their encodings.

use evaluate::{Bits, Record, ValueKind};
use machine::{Constraint, Instruction, Operand, Target};

use crate::analysis::Snapshot;
use crate::markdown::{Markdown, code, codes, count, some};
use crate::signature_help::operand_label;

pub(super) fn instruction(
    snapshot: &Snapshot,
    target: &Target,
    record: Record,
    out: &mut Markdown,
) {
    let Some(instruction) = target.instructions().get(record.id()) else { return };
    let world = record.world();
    let all = &instruction.operands;
    let describe = |operand: &Operand| {
        let text = code(operand_label(world, operand));
        match operand.parts.first().and_then(|part| part.constraint) {
            Some(Constraint::EarlyClobber) => text + " (early clobber)",
            Some(Constraint::TiedTo(index)) => {
                let output = all.all().iter().rfind(|output| output.flat_index <= index);
                text + &output.map(|it| format!(" (tied to `${}`)", it.name)).unwrap_or_default()
            }
            None => text,
        }
    };
    let variadic = all.is_variadic().then(|| "any more".to_owned());
    let names = |records: &[_]| codes(records.iter().map(|&id| world.record(id).name()));
    let assembly = record.string("AsmString").filter(|text| !text.is_empty());
    let size = record.int("Size").and_then(|size| usize::try_from(size).ok()).filter(|&it| it > 0);
    out.facts([
        ("Assembly", assembly.map(|text| code(text.replace('\t', " "))).unwrap_or_default()),
        ("Outputs", some(all.outputs().iter().map(describe), 16)),
        ("Inputs", some(all.inputs().iter().map(describe).chain(variadic), 16)),
        ("Also writes", names(&instruction.implicit_defs)),
        ("Also reads", names(&instruction.implicit_uses)),
        ("Flags", flags(snapshot, instruction)),
        ("Predicates", codes(record.defs("Predicates").map(Record::name))),
        ("Size", size.map(|size| count(size, "byte")).unwrap_or_default()),
    ]);
    match record.get("Inst").map(|value| value.kind()) {
        Some(ValueKind::Bits(bits)) if bits.iter().any(|bit| !bit.is_unset()) => {
            out.block("text", &diagram(&runs(record, bits)));
        }
        Some(ValueKind::Dag(dag)) => out.facts([("Encoding", code(dag.as_value().to_string()))]),
        _ => {}
    }
}

fn flags(snapshot: &Snapshot, instruction: &Instruction) -> String {
    let written = [instruction.may_load, instruction.may_store, instruction.has_side_effects];
    let inferred =
        written.contains(&None).then(|| snapshot.patterns()?.inferred_flags(instruction.record));
    let inferred = inferred
        .flatten()
        .map_or([false; 3], |it| [it.may_load, it.may_store, it.has_side_effects]);
    let effects = ["mayLoad", "mayStore", "hasSideEffects"].into_iter().zip(written).zip(inferred);
    let effects = effects.filter_map(|((name, written), inferred)| match written {
        Some(is_set) => is_set.then(|| code(name)),
        None => inferred.then(|| code(name) + " (from its pattern)"),
    });
    some(effects.chain(instruction.flags().map(|flag| code(flag.field()))), usize::MAX)
}

/// Adjacent bits of an encoding that are constant, unset, or from one field in order.
struct Run {
    high: usize,
    low: usize,
    label: String,
}

/// The runs of an encoding, highest first.
fn runs(record: Record, bits: Bits) -> Vec<Run> {
    const WIDEST: usize = 1024;
    let kinds: Vec<_> =
        bits.iter().enumerate().take(WIDEST).map(|(at, bit)| (at, bit.kind())).rev().collect();
    let belong_together =
        |(_, high): &(usize, ValueKind), (_, low): &(usize, ValueKind)| match (high, low) {
            (ValueKind::Bit(_), ValueKind::Bit(_)) | (ValueKind::Unset, ValueKind::Unset) => true,
            (ValueKind::VarBit { name, bit }, ValueKind::VarBit { name: next, bit: lower }) => {
                name == next && *bit == lower + 1
            }
            _ => false,
        };
    let label = |run: &[(usize, ValueKind)]| match run[0].1 {
        ValueKind::VarBit { name, bit } => {
            let width = record.get(name).and_then(|field| field.bits()).map(Bits::len);
            match run.len() {
                length if Some(length) == width => name.to_owned(),
                1 => format!("{name}{{{bit}}}"),
                length => format!("{name}{{{bit}-{}}}", bit + 1 - length),
            }
        }
        ValueKind::Var(name) => name.to_owned(),
        ValueKind::Bit(_) => run
            .iter()
            .map(|(_, bit)| if matches!(bit, ValueKind::Bit(true)) { '1' } else { '0' })
            .collect(),
        _ => "?".to_owned(),
    };
    let runs = kinds.chunk_by(belong_together);
    runs.map(|run| Run { high: run[0].0, low: run[run.len() - 1].0, label: label(run) }).collect()
}

/// Boxes in rows, with the positions of their end bits above them.
fn diagram(runs: &[Run]) -> String {
    const WIDEST: usize = 76;
    let mut rows = vec![(String::new(), String::new())];
    for Run { high, low, label } in runs {
        let (left, right) = (high.to_string(), (high != low).then(|| low.to_string()));
        let width = (label.len() + 2).max(left.len() + right.as_ref().map_or(0, String::len) + 1);
        if rows.last().is_some_and(|(ruler, _)| !ruler.is_empty() && ruler.len() + width >= WIDEST)
        {
            rows.push(Default::default());
        }
        let (ruler, boxes) = rows.last_mut().expect("there is a first row");
        *ruler += &match right {
            None => format!(" {left:^width$}"),
            Some(right) => format!(" {left}{right:>rest$}", rest = width - left.len()),
        };
        *boxes += &format!("│{label:^width$}");
    }
    let rows = rows.iter().map(|(ruler, boxes)| format!("{}\n{boxes}│", ruler.trim_end()));
    rows.collect::<Vec<_>>().join("\n")
}
