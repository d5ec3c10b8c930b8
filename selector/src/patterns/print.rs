//! Prints trees, for people and in the form of the comments in LLVM's matcher table.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;
use semantics::{RecordId, World};

use super::kind::Mark;
use super::symbols::intrinsic_numbers;
use super::{Node, NodeKind, Pattern};

/// `(add GPR:$a, imm{small}:$b)`, with a cast around each node that its parent's type does not
/// tell the type of.
pub(super) fn readable(node: Node, world: &World, out: &mut impl Write) -> fmt::Result {
    write_readable(node, None, world, out)
}

fn write_readable(node: Node, parent: Option<Node>, world: &World, out: &mut impl Write) -> fmt::Result {
    let universe = &node.set.symbols.types.universe;
    let is_evident = parent.is_some_and(|parent| parent.types().first() == node.types().first())
        || matches!(node.kind(), NodeKind::ValueType(_) | NodeKind::CondCode(_) | NodeKind::SubRegIndex(_))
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

    let is_dag = node.size() > 1 || matches!(node.kind(), NodeKind::Instruction(_) | NodeKind::Intrinsic(_));
    if is_dag {
        out.write_char('(')?;
    }
    match (node.kind(), node.kind().record()) {
        (NodeKind::Integer(value), _) => write!(out, "{value}")?,
        (_, Some(record)) => out.write_str(&world.record(record).name())?,
        (_, None) => {}
    }
    let predicates: Vec<_> = node.predicates().map(|call| world.record(call.predicate.record).name()).collect();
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
        write!(out, "{}${}", if node.kind() == NodeKind::Unset { "" } else { ":" }, world.text(name))?;
    }
    out.write_str(if cast.is_some() { ")" } else { "" })
}

/// Prints patterns as the `// Src:` and `// Dst:` comments of `llvm-tblgen -gen-dag-isel`.
pub struct LlvmFormat<'w> {
    world: &'w World,
    intrinsic_numbers: FxHashMap<RecordId, usize>,
}

impl<'w> LlvmFormat<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, intrinsic_numbers: intrinsic_numbers(world) }
    }

    /// Both lines. They lack the names that LLVM makes up for the operands of predicates.
    pub fn display(&self, pattern: Pattern) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            out.write_str("// Src: ")?;
            self.write(pattern.source(), out)?;
            write!(out, " - Complexity = {}\n// Dst: ", pattern.complexity())?;
            self.write(pattern.result(), out)
        })
    }

    fn write(&self, node: Node, out: &mut fmt::Formatter) -> fmt::Result {
        let name = |record| self.world.record(record).name();
        let symbols = &node.set.symbols;
        let kind = node.kind();
        out.write_str(if kind.is_leaf() { "" } else { "(" })?;
        match (kind, kind.record()) {
            (NodeKind::Integer(value), _) => write!(out, "{value}")?,
            (NodeKind::Intrinsic(record), _) => out.write_str(symbols.intrinsic(record).map_or("", |info| info.node_name))?,
            (_, Some(record)) => out.write_str(&name(record))?,
            (_, None) => out.write_char('?')?,
        }
        for &id in node.types() {
            write!(out, ":{{ *:[{}] }}", symbols.types.universe[id].name)?;
        }
        let mut separator = " ";
        if let NodeKind::Intrinsic(record) = kind {
            write!(out, " {}:{{ *:[iPTR] }}", self.intrinsic_numbers.get(&record).unwrap_or(&0))?;
            separator = ", ";
        }
        for child in node.children() {
            out.write_str(std::mem::replace(&mut separator, ", "))?;
            self.write(child, out)?;
        }
        out.write_str(if kind.is_leaf() { "" } else { ")" })?;
        for mark in node.marks() {
            if let Mark::Predicate { fragment, .. } = *mark {
                write!(out, "<<P:Predicate_{}>>", name(fragment))?;
            }
        }
        for mark in node.marks() {
            if let Mark::Transform(transform) = *mark {
                write!(out, "<<X:{}>>", name(transform))?;
            }
        }
        node.name().map_or(Ok(()), |name| write!(out, ":${}", self.world.text(name)))
    }
}
