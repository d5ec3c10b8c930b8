//! Patterns that `GlobalISelEmitter.cpp` imports, and then cannot write out.
//!
//! For GlobalISel, a name in the source is an instruction, an operand of one, or both. The result
//! says which of the two it wants, and nothing checks that until the table is written.

use evaluate::{Name, Record, RecordId, World};
use machine::backends::Backend;
use machine::{Finding, OperandKind, Target};
use rustc_hash::FxHashSet;

use crate::{BuiltinCheck, Extension, Node, NodeKind, Pattern, PatternSet, codes};

struct Importer<'w> {
    world: &'w World,
    target: &'w Target,
    /// The nodes, complex patterns and transforms that have an equivalent.
    translated: FxHashSet<RecordId>,
    /// `imm` and `fpimm`, which become instructions.
    constants: [Option<RecordId>; 2],
    /// `timm` and `bb`, which stay operands.
    literals: [Option<RecordId>; 2],
    opcode: Option<Name>,
}

pub(super) fn check(world: &World, target: &Target, set: &PatternSet) -> Vec<Finding> {
    let equivalents = [
        ("GINodeEquiv", "Node"),
        ("GIComplexPatternEquiv", "SelDAGEquivalent"),
        ("GISDNodeXFormEquiv", "SelDAGEquivalent"),
    ];
    let originals =
        |(class, field)| world.derived_in_order(class).filter_map(move |it| it.def(field));
    let named = |name| world.def(name).map(Record::id);
    let importer = Importer {
        world,
        target,
        translated: equivalents.into_iter().flat_map(originals).map(Record::id).collect(),
        constants: ["imm", "fpimm"].map(named),
        literals: ["timm", "bb"].map(named),
        opcode: world.name("Opcode"),
    };
    let check = |pattern: Pattern| {
        let (node, message) = importer.misuse(pattern.result(), pattern.source())?;
        let finding = || Finding::new(&codes::GLOBAL_ISEL_OPERAND, node.site(world), message);
        importer.is_surely_imported(pattern).then(|| finding().rejected_by(&[Backend::GlobalIsel]))
    };
    set.patterns().filter(|pattern| !pattern.is_variant()).filter_map(check).collect()
}

fn is_one_of(node: Node, operators: [Option<RecordId>; 2]) -> bool {
    matches!(node.kind(), NodeKind::Operator(record) if operators.contains(&Some(record)))
}

impl Importer<'_> {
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

    /// A pattern that GlobalISel skips does no harm. This knows only the plain ones that it takes.
    fn is_surely_imported(&self, pattern: Pattern) -> bool {
        let (source, result) = (pattern.source(), pattern.result());
        let names: Vec<_> = source.descendants().filter_map(Node::name).collect();
        self.world.record(pattern.record()).bit("GISelShouldIgnore") != Some(true)
            && pattern.implicit_results().is_empty()
            && names.iter().collect::<FxHashSet<_>>().len() == names.len()
            && matches!(source.kind(), NodeKind::Operator(_) | NodeKind::Intrinsic(_))
            && !is_one_of(source, self.literals)
            && self.can_match(source)
            && self.can_build(result, source.types().len())
// A bare `$name` can only stand for an operand.
&& result.descendants().all(|it| it.kind() != NodeKind::Unset || it.name() != source.name())
    }

    fn has_plain_types(&self, node: Node) -> bool {
        let mut types = node.types().iter().map(|&id| &self.target.value_types()[id]);
        types.all(|it| (it.is_integer || it.is_float) && !it.name.ends_with("bf16"))
    }

    fn can_match(&self, node: Node) -> bool {
        let is_known = |check: &BuiltinCheck| {
            use BuiltinCheck::{Truncating, Unindexed};
            matches!(
                check,
                Unindexed | Truncating(false) | BuiltinCheck::Extension(Extension::None)
            )
        };
        let has_known_predicates = node.predicates().all(|call| {
            let code = self.world.record(call.predicate.record).string("ImmediateCode");
            !node.kind().is_leaf()
                && (code.is_some_and(|code| !code.is_empty())
                    || !call.predicate.has_code && call.predicate.checks.iter().all(is_known))
        });
        let can_match_children =
            || node.children().all(|it| it.types().len() == 1 && self.can_match(it));
        let is_supported = match node.kind() {
            _ if is_one_of(node, self.literals) => return has_known_predicates,
            NodeKind::Operator(record) => self.translated.contains(&record) && can_match_children(),
            NodeKind::Intrinsic(_) => !self.translated.is_empty() && can_match_children(),
            NodeKind::Complex(record) | NodeKind::ComplexOperator(record) => {
                self.translated.contains(&record)
            }
            NodeKind::RegisterClass(record) => {
                !self.world.record(record).is_a("PointerLikeRegClass")
            }
            NodeKind::ValueType(_) | NodeKind::Integer(_) => true,
            _ => false,
        };
        is_supported && has_known_predicates && self.has_plain_types(node)
    }

    fn can_build(&self, node: Node, outputs: usize) -> bool {
        let NodeKind::Instruction(record) = node.kind() else { return false };
        let Some(instruction) = self.target.instructions().get(record) else { return false };
        let operands = &instruction.operands;
        let is_register =
            |kind| matches!(kind, OperandKind::RegisterClass | OperandKind::RegisterOperand);
        let can_render = |child: Node| match (child.kind(), child.name()) {
            (NodeKind::Integer(_) | NodeKind::Register(_), None) => true,
            (NodeKind::Transform(transform), None) => self.translated.contains(&transform),
            (NodeKind::Instruction(_), None) => {
                self.has_plain_types(child) && self.can_build(child, 1)
            }
            (NodeKind::RegisterClass(record), Some(_)) => {
                !self.world.record(record).is_a("PointerLikeRegClass")
            }
            (NodeKind::Complex(record), Some(_)) => self.translated.contains(&record),
            (NodeKind::ValueType(_) | NodeKind::Unset, Some(_)) => true,
            (_, name) => {
                name.is_some()
                    && (is_one_of(child, self.constants) || is_one_of(child, self.literals))
            }
        };
        self.world.record(record).string("Namespace") != Some("TargetOpcode")
            && operands.outputs().len() == outputs
            && operands.outputs().iter().all(|output| is_register(output.kind))
            && operands.inputs().len() == node.children().len()
            && operands.all().iter().all(|operand| !operand.has_default)
            && node.children().all(can_render)
    }
}
