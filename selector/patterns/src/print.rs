//! Prints trees for people.

use std::fmt::{self, Write};

use evaluate::{Record, World};

use super::{Node, NodeKind};

/// The number of an anonymous record would mean nothing to the reader, and would go stale.
pub fn short_name(record: Record) -> String {
    match record.parents().next().filter(|_| record.is_anonymous()) {
        Some(class) => format!("{}<...>", class.name()),
        None => record.name().into_owned(),
    }
}

/// `(add GPR:$a, imm{small}:$b)`, with a cast around each node that its parent's type does not
/// tell the type of.
pub(crate) fn readable(node: Node, world: &World, out: &mut impl Write) -> fmt::Result {
    write_readable(node, None, world, out)
}

fn write_readable(
    node: Node,
    parent: Option<Node>,
    world: &World,
    out: &mut impl Write,
) -> fmt::Result {
    let universe = &node.symbols().types.universe;
    let is_evident = parent.is_some_and(|parent| parent.types().first() == node.types().first())
        || matches!(
            node.kind(),
            NodeKind::ValueType(_) | NodeKind::CondCode(_) | NodeKind::SubRegIndex(_)
        )
        || matches!(node.kind(), NodeKind::RegisterClass(_)) && node.name().is_none();
    let names: Vec<_> = node.types().iter().map(|&id| universe[id].name.as_str()).collect();
    let cast = match names[..] {
        [] | ["Other" | "iPTR"] => None,
        [_] if is_evident => None,
        [only] => Some(only.to_owned()),
        _ => Some(format!("[{}]", names.join(", "))),
    };
    if let Some(cast) = &cast {
        write!(out, "({cast} ")?;
    }

    let is_dag =
        node.size() > 1 || matches!(node.kind(), NodeKind::Instruction(_) | NodeKind::Intrinsic(_));
    if is_dag {
        out.write_char('(')?;
    }
    match (node.kind(), node.kind().record()) {
        (NodeKind::Integer(value), _) => write!(out, "{value}")?,
        (_, Some(record)) => out.write_str(&short_name(world.record(record)))?,
        (_, None) => {}
    }
    let predicates: Vec<_> =
        node.predicates().map(|call| short_name(world.record(call.predicate.record))).collect();
    if !predicates.is_empty() {
        write!(out, "{{{}}}", predicates.join(", "))?;
    }
    for (index, child) in node.children().enumerate() {
        out.write_str(if index == 0 { " " } else { ", " })?;
        write_readable(child, Some(node), world, out)?;
    }
    if is_dag {
        out.write_char(')')?;
    }
    if let Some(name) = node.name() {
        write!(
            out,
            "{}${}",
            if node.kind() == NodeKind::Unset { "" } else { ":" },
            world.text(name)
        )?;
    }
    out.write_str(if cast.is_some() { ")" } else { "" })
}
