//! Nodes as DAG text, for explanations and graphs.

use rustc_hash::FxHashMap;

use super::Selector;
use super::select::intrinsic_name;
use crate::dag::{Dag, Extension, Memory, NodeId, Opcode, Payload, Type, Value};

/// Operands below this depth are left out.
const DEPTH: usize = 3;

/// What the payload of a leaf says, as MIR prints it.
pub(super) fn literal(dag: &Dag, value: Value) -> Option<String> {
    Some(match &dag[value].payload {
        Payload::None
        | Payload::Shuffle(_)
        | Payload::AddressSpaces { .. }
        | Payload::Alignment(_) => return None,
        Payload::Integer(value) => value.to_string(),
        Payload::Float(bits) => format!("{:?}", f64::from_bits(*bits)),
        Payload::Condition(name)
        | Payload::Intrinsic(name)
        | Payload::Record(name)
        | Payload::Opaque(name) => name.to_string(),
        Payload::Type(ty) => ty.to_string(),
        Payload::Register(None) => "$noreg".to_owned(),
        Payload::Register(Some(name)) => format!("${}", name.to_lowercase()),
        Payload::Virtual(name) => format!("%{name}"),
        Payload::Index(index) if dag[value].opcode.name().ends_with("FrameIndex") => {
            format!("%stack.{index}")
        }
        Payload::Index(index) if dag[value].opcode.name().ends_with("JumpTable") => {
            format!("%jump-table.{index}")
        }
        Payload::Index(index) => format!("%const.{index}"),
        Payload::Symbol { name, offset: 0 } => name.to_string(),
        Payload::Symbol { name, offset } => {
            format!("{name} {} {}", if *offset < 0 { '-' } else { '+' }, offset.unsigned_abs())
        }
    })
}

/// The name of the first record with this opcode.
pub(super) fn opcode_name(selector: Selector<'_>, opcode: &Opcode) -> String {
    match selector.vocabulary().nodes(opcode.name()).first() {
        Some(&record) => selector.name_of(record),
        None => opcode.generic_name().unwrap_or(opcode.name()).to_owned(),
    }
}

fn operator(selector: Selector<'_>, dag: &Dag, node: NodeId) -> String {
    let node = &dag[node];
    match (&node.opcode, node.memory) {
        (Opcode::Load, Some(Memory { extension, ty, .. })) => match extension {
            Extension::None => "load".to_owned(),
            Extension::Any => format!("extload{ty}"),
            Extension::Sign => format!("sextload{ty}"),
            Extension::Zero => format!("zextload{ty}"),
        },
        (Opcode::Store, Some(memory)) if memory.is_truncating => format!("truncstore{}", memory.ty),
        (Opcode::Store, _) => "store".to_owned(),
        (opcode, _) => intrinsic_name(dag, node)
            .map_or_else(|| opcode_name(selector, opcode), |name| name.to_string()),
    }
}

/// The operands that DAG text shows: no chain, glue, number of an intrinsic or unused offset.
pub fn shown_operands(dag: &Dag, node: NodeId) -> impl Iterator<Item = Value> {
    let node = &dag[node];
    let is_access = node.is(Opcode::Load) || node.is(Opcode::Store);
    node.operands.iter().enumerate().filter_map(move |(index, &operand)| {
        let source = &dag[operand];
        let is_token = [Type::CHAIN, Type::GLUE].contains(&dag.type_of(operand))
            && source.payload == Payload::None;
        let is_offset = is_access && index + 1 == node.operands.len() && source.is(Opcode::Undef);
        let is_number = matches!(source.payload, Payload::Intrinsic(_));
        (!is_token && !is_offset && !is_number && !node.is(Opcode::CopyFromReg)).then_some(operand)
    })
}

/// A node without its operands: `add`, `12`, `$a`.
pub fn node_label(selector: Selector<'_>, dag: &Dag, node: NodeId) -> String {
    if let (Opcode::CopyFromReg, Some(&register)) = (&dag[node].opcode, dag[node].operands.get(1)) {
        match (&dag[register].payload, literal(dag, register)) {
            // A sample names its inputs, and a dump numbers them.
            (Payload::Virtual(name), _) if !name.starts_with(|c: char| c.is_ascii_digit()) => {
                return format!("${name}");
            }
            (_, Some(text)) => return text,
            _ => {}
        }
    }
    literal(dag, node.into()).unwrap_or_else(|| operator(selector, dag, node))
}

/// A value in a few characters: `12`, `$a`, `(shl ...)`.
pub(super) fn brief(selector: Selector<'_>, dag: &Dag, value: Value) -> String {
    let label = node_label(selector, dag, value.node);
    if shown_operands(dag, value.node).next().is_some() { format!("({label} ...)") } else { label }
}

/// A value with its operands, a few levels deep.
pub(super) fn term(
    selector: Selector<'_>,
    dag: &Dag,
    labels: &FxHashMap<NodeId, String>,
    value: Value,
) -> String {
    let text = nested(selector, dag, value, DEPTH);
    let ty = dag.type_of(value);
    let text = if ty == Type::CHAIN || ty == Type::GLUE { text } else { format!("({ty} {text})") };
    match labels.get(&value.node) {
        Some(label) if label.starts_with('$') => format!("{text}:{label}"),
        Some(label) => format!("{label}: {text}"),
        None => text,
    }
}

fn nested(selector: Selector<'_>, dag: &Dag, value: Value, depth: usize) -> String {
    const WIDTH: usize = 8;
    let mut operands = shown_operands(dag, value.node).peekable();
    if depth == 0 || operands.peek().is_none() {
        return brief(selector, dag, value);
    }
    let mut shown: Vec<String> = operands
        .by_ref()
        .take(WIDTH)
        .map(|operand| nested(selector, dag, operand, depth - 1))
        .collect();
    shown.extend(operands.next().map(|_| "...".to_owned()));
    let result = if value.result == 0 { String::new() } else { format!(".{}", value.result) };
    format!("({} {}){result}", node_label(selector, dag, value.node), shown.join(", "))
}
