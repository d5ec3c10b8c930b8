//! Patterns that `GlobalISelEmitter.cpp` imports, and then cannot write out.
//!
//! For GlobalISel, a name in the source is an instruction, an operand of one, or both. The result
//! says which of the two it wants, and nothing checks that until the table is written.

use evaluate::{Name, Record, RecordId, World};
use machine::Finding;
use machine::backends::Backend;

use super::GlobalIsel;
use crate::{Node, NodeKind, Pattern, PatternSet, codes};

struct Writer<'w> {
    world: &'w World,
    /// `imm` and `fpimm`, which become instructions.
    constants: [Option<RecordId>; 2],
    /// `timm` and `bb`, which stay operands.
    literals: [Option<RecordId>; 2],
    opcode: Option<Name>,
}

pub(in crate::backends) fn check(world: &World, set: &PatternSet) -> Vec<Finding> {
    let named = |name| world.def(name).map(Record::id);
    let writer = Writer {
        world,
        constants: ["imm", "fpimm"].map(named),
        literals: ["timm", "bb"].map(named),
        opcode: world.name("Opcode"),
    };
    let importer = GlobalIsel::new(world, set);
    let check = |pattern: Pattern| {
        let (node, message) = writer.misuse(pattern.result(), pattern.source())?;
        let finding = || Finding::new(&codes::GLOBAL_ISEL_OPERAND, node.site(world), message);
        importer.skip(pattern).is_none().then(|| finding().rejected_by(&[Backend::GlobalIsel]))
    };
    set.written().filter_map(check).collect()
}

fn is_one_of(node: Node, operators: [Option<RecordId>; 2]) -> bool {
    matches!(node.kind(), NodeKind::Operator(record) if operators.contains(&Some(record)))
}

impl Writer<'_> {
    /// The first operand in `result` that asks for what `source` does not give.
    fn misuse<'s>(&self, result: Node<'s>, source: Node) -> Option<(Node<'s>, &'static str)> {
        result.children().find_map(|node| {
            let (named, wants_instruction) = match node.kind() {
                NodeKind::Instruction(_) if node.name().is_none() => return self.misuse(node, source),
                NodeKind::Transform(transform) => {
                    let opcode = self.world.record(transform).def(self.opcode).map(Record::id);
                    (node.child(0)?, opcode != self.literals[0])
                }
                _ if is_one_of(node, self.constants) => (node, true),
                _ if is_one_of(node, self.literals) => (node, false),
                NodeKind::RegisterClass(_) | NodeKind::ValueType(_) => (node, false),
                _ => return None,
            };
            let is_transform = named.index() != node.index();
            let Some(name) = named.name() else {
                let message = "GlobalISel needs a `$name` of the source as the operand of a transform of `timm`";
                return (is_transform && !wants_instruction).then_some((node, message));
            };
            let is_named = |it: &Node| it.name() == Some(name);
            let matched = source.descendants().find(is_named)?;
            let is_complex = |it: &Node| matches!(it.kind(), NodeKind::ComplexOperator(_));
            let is_yielded = source.descendants().filter(is_complex).any(|it| it.children().any(|it| is_named(&it)));
            let is_root = matched.index() == source.index();
            let is_operand_only = matched.kind().is_leaf() || is_one_of(matched, self.literals);
            let message = match (wants_instruction, is_transform) {
                (_, false) if is_yielded => return None,
                (_, true) if is_yielded => "GlobalISel cannot transform what a `ComplexPattern` yields",
                (true, true) if is_operand_only => "GlobalISel needs an `imm` in the source for this transform; for a `timm`, declare it as `SDNodeXForm<timm, ...>`",
                (true, false) if is_operand_only => "GlobalISel needs this to be an `imm` in the source too; write it the same on both sides",
                (false, _) if is_root => "this names the root of the source, which GlobalISel has only as an instruction; write `imm`, or a transform of `imm`",
                _ => return None,
            };
            Some((node, message))
        })
    }
}
