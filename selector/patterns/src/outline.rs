//! What a pattern checks and emits, without how it is spelled.

use evaluate::{Name, RecordId, World};
use machine::ValueTypeId;

use super::kind::Mark;
use super::{Node, NodeKind, Pattern};

/// Equal for two patterns of which LLVM makes the same matcher, even if their names, register
/// classes or `SDNode` records differ.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Outline<'w> {
    parts: Vec<Part>,
    conditions: Vec<&'w str>,
}

#[derive(PartialEq, Eq, Hash)]
enum Part {
    /// A leaf of the source that matches any value.
    Any,
    Opcode(Name),
    Exact(NodeKind),
    Children(usize),
    Type(ValueTypeId),
    Predicate(RecordId),
    /// A name, by the position of its first use in the source.
    Bound(Option<usize>),
    /// A constant of the source that becomes a target constant in the result.
    Converted,
    /// The mode, and the modes that the pattern is split into.
    Mode(usize, u64),
}

impl<'w> Outline<'w> {
    pub(crate) fn new(world: &'w World, pattern: Pattern) -> Self {
        let mut outline = Self {
            parts: vec![Part::Mode(pattern.mode.index(), pattern.form.modes & !1)],
            conditions: conditions(world, pattern),
        };
        let source = pattern.source();
        source.descendants().for_each(|node| outline.add_matched(node, source));
        outline.add_emitted(pattern.result(), source);
        outline
    }

    fn add_matched(&mut self, node: Node, source: Node) {
        self.parts.push(match node.kind() {
            NodeKind::Operator(record) if let Some(info) = node.symbols().node(record) => {
                Part::Opcode(info.opcode_key)
            }
            NodeKind::ValueType(_) if node.name().is_some() => Part::Any,
            NodeKind::RegisterClass(_) | NodeKind::Any(_) => Part::Any,
            kind => Part::Exact(kind),
        });
        self.add_shape(node);
        self.parts.extend(node.marks().iter().filter_map(|mark| match *mark {
            Mark::Predicate { fragment, .. } => Some(Part::Predicate(fragment)),
            _ => None,
        }));
        self.parts.extend(node.name().map(|name| binding(name, source)));
    }

    fn add_emitted(&mut self, node: Node, source: Node) {
        let Some(name) = node.name() else {
            self.parts.push(Part::Exact(node.kind()));
            self.add_shape(node);
            return node.children().for_each(|child| self.add_emitted(child, source));
        };
        self.parts.push(binding(name, source));
        if matches!(node.opcode(), Some("ISD::Constant" | "ISD::ConstantFP")) {
            self.parts.push(Part::Converted);
        }
    }

    fn add_shape(&mut self, node: Node) {
        self.parts.push(Part::Children(node.children().len()));
        self.parts.extend(node.types().iter().copied().map(Part::Type));
    }
}

fn binding(name: Name, source: Node) -> Part {
    Part::Bound(source.descendants().position(|node| node.name() == Some(name)))
}

/// The C++ of the pattern's `Predicates`, in the order of their names.
pub(crate) fn conditions<'w>(world: &'w World, pattern: Pattern) -> Vec<&'w str> {
    let mut predicates: Vec<_> =
        pattern.predicates().iter().map(|&record| world.record(record)).collect();
    predicates.sort_by_key(|predicate| predicate.name());
    predicates.dedup();
    predicates
        .iter()
        .filter_map(|predicate| predicate.string("CondString"))
        .filter(|code| !code.is_empty())
        .collect()
}
