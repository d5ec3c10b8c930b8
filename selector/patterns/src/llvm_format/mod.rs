//! Prints patterns in the form of the comments in LLVM's matcher table, to compare the two.

mod checks;
mod merge;

use std::fmt::{self, Write};

use evaluate::{RecordId, World};
use rustc_hash::FxHashMap;

use super::kind::Mark;
use super::symbols::intrinsic_numbers;
use super::{Node, NodeKind, Pattern, PatternSet};

/// Prints patterns as the `// Src:` and `// Dst:` comments of `llvm-tblgen -gen-dag-isel`.
pub struct LlvmFormat<'w> {
    world: &'w World,
    intrinsic_numbers: FxHashMap<RecordId, usize>,
    merged: Vec<bool>,
}

impl<'w> LlvmFormat<'w> {
    /// Works out which patterns LLVM's table merges.
    pub fn new(world: &'w World, set: &PatternSet) -> Self {
        Self {
            world,
            intrinsic_numbers: intrinsic_numbers(world),
            merged: merge::merged(world, set),
        }
    }

    /// Whether the table has a comment for `pattern`. It may lack one that repeats an earlier pattern.
    pub fn lists(&self, pattern: Pattern) -> bool {
        !self.merged[pattern.id().index()]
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

    /// The comment of `-gen-global-isel` for a pattern that it imports.
    pub fn rule(&self, pattern: Pattern) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            out.write_str("// ")?;
            self.write(pattern.source(), out)?;
            out.write_str("  =>  ")?;
            self.write(pattern.result(), out)
        })
    }

    fn write(&self, node: Node, out: &mut fmt::Formatter) -> fmt::Result {
        let name = |record| self.world.record(record).name();
        let symbols = node.symbols();
        let kind = node.kind();
        out.write_str(if kind.is_leaf() { "" } else { "(" })?;
        match (kind, kind.record()) {
            (NodeKind::Integer(value), _) => write!(out, "{value}")?,
            (NodeKind::Intrinsic(record), _) => {
                out.write_str(symbols.intrinsic(record).map_or("", |info| info.node_name))?
            }
            (_, Some(record)) => out.write_str(&name(record))?,
            (_, None) => out.write_char('?')?,
        }
        for candidates in node.candidate_types() {
            let names: Vec<_> =
                candidates.iter().map(|id| symbols.types.universe[id].name.as_str()).collect();
            write!(out, ":{{ *:[{}] }}", names.join(" "))?;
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
