//! Leaf nodes that carry a value: constants, frame indices, symbols and blocks.

use std::ops::Range;

use super::draft::Shape;
use super::term::{Term, TermKind};
use super::{Problem, Word};
use crate::dag::{Opcode, Payload};

pub(super) enum Literal {
    Constant(Shape),
    Payload(Payload),
}

/// The meaning of a leaf node such as `(timm 1)`, whose arguments are not operands.
pub(super) fn literal(
    opcode: &Opcode,
    operator: &Word,
    arguments: &[Term],
    name: Option<&str>,
    range: &Range<usize>,
) -> Result<Option<Literal>, Problem> {
    let kind = opcode.generic_name().unwrap_or_default();
    let kinds: Vec<&TermKind> = arguments.iter().map(|argument| &argument.kind).collect();
    let symbol = |name: String, offset: i128| {
        Literal::Payload(Payload::Symbol { name: name.into(), offset: offset as i64 })
    };
    let text = &operator.text;
    let fail = |example: &str| {
        Err(Problem::new(range.clone(), format!("`{text}` needs a value, as in `{example}`")))
    };
    Ok(Some(match (kind.strip_prefix("Target").unwrap_or(kind), &kinds[..]) {
        ("Constant", &[&TermKind::Integer(value)]) => Literal::Constant(Shape::Integer {
            value,
            is_target: *opcode == Opcode::TargetConstant,
        }),
        ("Constant", _) => return fail(&format!("({text} 4)")),
        ("ConstantFP", &[&TermKind::Integer(value)]) => {
            Literal::Constant(Shape::Float(value as f64))
        }
        ("ConstantFP", &[&TermKind::Float(value)]) => Literal::Constant(Shape::Float(value)),
        ("ConstantFP", _) => return fail("(f32 1.5)"),
        ("CONDCODE", _) => return fail("SETLT"),
        ("VALUETYPE", _) => return fail("i8"),
        ("FrameIndex" | "JumpTable" | "ConstantPool", []) => Literal::Payload(Payload::Index(0)),
        ("FrameIndex" | "JumpTable" | "ConstantPool", &[&TermKind::Integer(index)]) => {
            Literal::Payload(Payload::Index(index as i64))
        }
        ("BasicBlock", []) => symbol(format!("%bb.{}", name.unwrap_or("1")), 0),
        ("ExternalSymbol" | "MCSymbol", []) => symbol(format!("&{}", name.unwrap_or("symbol")), 0),
        (
            "GlobalAddress" | "GlobalTLSAddress" | "BlockAddress" | "ExternalSymbol" | "MCSymbol",
            arguments,
        ) => match arguments {
            [] => symbol(format!("@{}", name.unwrap_or("global")), 0),
            [TermKind::Symbol(name)] => symbol(name.clone(), 0),
            [TermKind::Symbol(name), TermKind::Integer(offset)] => symbol(name.clone(), *offset),
            _ => return fail(&format!("({text} @name, 8)")),
        },
        _ => return Ok(None),
    }))
}
