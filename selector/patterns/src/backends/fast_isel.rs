//! The table of simple patterns that `FastISelEmitter.cpp` makes, and the clashes in it.

use evaluate::{Record, RecordId, World};
use indexmap::IndexMap;
use machine::backends::Backend;
use machine::{Finding, RegisterClassId, Target, ValueTypeId};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::{ModeCondition, Node, NodeKind, Pattern, PatternSet, codes};

/// All that FastISel looks at to choose an instruction, apart from the subtarget.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key<'s> {
    opcode: &'s str,
    operands: SmallVec<[Operand; 2]>,
    /// That of the first operand, or else of the result.
    input: Option<ValueTypeId>,
    output: Option<ValueTypeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand {
    Register,
    /// With the `ImmLeaf` that it must pass.
    Integer(Option<RecordId>),
    Float,
}

struct Reader<'w> {
    world: &'w World,
    target: &'w Target,
}

pub(super) fn check(world: &World, target: &Target, set: &PatternSet) -> Vec<Finding> {
    let reader = Reader { world, target };
    let mut table = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for pattern in set.patterns() {
        if let Some(key) = reader.key(pattern) {
            table.entry(key).or_default().push(pattern);
        }
    }
    let mut findings = Vec::new();
    for mut rivals in table.into_values().filter(|rivals| rivals.len() > 1) {
        // This needs the inferred classes, so it waits until there is something to tell apart.
        rivals.retain(|&pattern| reader.has_one_class(pattern));
        rivals.sort_by_key(|pattern| world.record(pattern.record()).order());
        findings.extend(reader.check_rivals(&rivals));
    }
    findings
}

impl Reader<'_> {
    fn record(&self, node: Node) -> Option<Record<'_>> {
        Some(self.world.record(node.kind().record()?))
    }

    fn is_operator(&self, node: Node, name: &str) -> bool {
        matches!(node.kind(), NodeKind::Operator(record) if self.world.record(record).given_name() == name)
    }

    /// `None` if FastISel leaves the pattern to the usual selector.
    fn key<'s>(&self, pattern: Pattern<'s>) -> Option<Key<'s>> {
        let (source, result) = (pattern.source(), pattern.result());
        let (NodeKind::Operator(_), NodeKind::Instruction(instruction)) =
            (source.kind(), result.kind())
        else {
            return None;
        };
        if source.descendants().len() > 3
            || source.types().len() > 1
            || source.predicates().next().is_some()
            || result.children().any(|child| matches!(child.kind(), NodeKind::Instruction(_)))
            || self.world.record(instruction).bit("FastISelShouldIgnore") == Some(true)
        {
            return None;
        }
        let is_extraction = self.world.record(instruction).name() == "EXTRACT_SUBREG";
        match is_extraction {
            true => result.child(1).filter(|index| index.kind().is_leaf()).map(|_| ())?,
            false => self.result_class(pattern).map(|_| ())?,
        }

        let output = source.types().first().copied();
        let input = source.child(0).map_or(output, |first| first.types().first().copied());
        let operands: SmallVec<_> = match self.constant(source) {
            Some(constant) => SmallVec::from_elem(constant, 1),
            None => {
                let mut passed = result.children();
                let mut inputs =
                    source.children().filter(|it| !matches!(it.kind(), NodeKind::Register(_)));
                let is_in_order =
                    inputs.all(|input| passed.next().is_some_and(|it| it.name() == input.name()));
                if !is_in_order || !is_extraction && passed.next().is_some() {
                    return None;
                }
                source.children().map(|child| self.operand(child, input)).collect::<Option<_>>()?
            }
        };
        let has_function = matches!(
            operands[..],
            [] | [_] | [Operand::Register, Operand::Register | Operand::Integer(_)]
        );
        has_function.then_some(Key { opcode: source.opcode()?, operands, input, output })
    }

    fn constant(&self, node: Node) -> Option<Operand> {
        (self.is_operator(node, "imm").then_some(Operand::Integer(None)))
            .or_else(|| self.is_operator(node, "fpimm").then_some(Operand::Float))
    }

    fn operand(&self, node: Node, wanted: Option<ValueTypeId>) -> Option<Operand> {
        let calls: SmallVec<[_; 1]> = node.predicates().map(|call| call.predicate).collect();
        match (self.constant(node), &calls[..], node.kind()) {
            (Some(Operand::Integer(_)), [only], _) => {
                let leaf = self.world.record(only.record);
                let is_simple = leaf.string("ImmediateCode").is_some_and(|code| !code.is_empty())
                    && !only.uses_operands
                    && leaf.bit("FastIselShouldIgnore") != Some(true);
                is_simple.then_some(Operand::Integer(Some(only.record)))
            }
            (constant @ Some(_), [], _) => constant,
            (
                None,
                [],
                NodeKind::RegisterClass(_) | NodeKind::Register(_) | NodeKind::ValueType(_),
            ) => (node.types() == [wanted?]).then_some(Operand::Register),
            _ => None,
        }
    }

    fn class_of(&self, record: Record) -> Option<RegisterClassId> {
        let class = if record.is_a("RegisterOperand") { record.def("RegClass")? } else { record };
        self.target.registers().class_of(class.id())
    }

    /// The class of the first operand of the instruction.
    fn result_class(&self, pattern: Pattern) -> Option<RegisterClassId> {
        let instruction = self.target.instructions().get(pattern.result().kind().record()?)?;
        self.class_of(self.world.record(instruction.operands.all().first()?.record))
    }

    /// Whether the class of the first register operand also holds the others.
    fn has_one_class(&self, pattern: Pattern) -> bool {
        let class = |node: Node| match node.kind() {
            NodeKind::Register(register) => self.class_of_register(register),
            NodeKind::ValueType(_) => self.result_class(pattern),
            _ => self.class_of(self.record(node)?),
        };
        let leaves = pattern.source().children().filter(|child| child.kind().is_leaf());
        leaves
            .map(class)
            .collect::<Option<Vec<_>>>()
            .is_some_and(|classes| classes.iter().all(|&class| self.is_subclass(class, classes[0])))
    }

    fn is_subclass(&self, class: RegisterClassId, of: RegisterClassId) -> bool {
        class == of || self.target.registers().lattice()[of].subclasses.contains(&class)
    }

    /// The largest class that has the register, if all that have it nest and have the same types.
    fn class_of_register(&self, record: RecordId) -> Option<RegisterClassId> {
        let registers = self.target.registers();
        let (register, lattice) = (registers.register_of(record)?, registers.lattice());
        let types = |class: RegisterClassId| &registers[lattice[class].allocated_like].types;
        let holders =
            lattice.iter().filter(|(_, class)| class.members.binary_search(&register).is_ok());
        let mut holders = holders.map(|(id, _)| id);
        let first = holders.next()?;
        holders.try_fold(first, |largest, class| match types(class) == types(largest) {
            true if self.is_subclass(largest, class) => Some(class),
            true if self.is_subclass(class, largest) => Some(largest),
            _ => None,
        })
    }

    /// The C++ conditions under which the pattern is tried, as FastISel compares them.
    fn conditions(&self, pattern: Pattern) -> (Vec<&str>, String) {
        let mut predicates: Vec<_> =
            pattern.predicates().iter().map(|&it| self.world.record(it)).collect();
        predicates.sort_by_cached_key(|predicate| predicate.name());
        predicates.dedup();
        let texts = predicates.into_iter().filter_map(|predicate| predicate.string("CondString"));
        let mode = match pattern.mode() {
            ModeCondition::Any => String::new(),
            mode => format!("{mode:?}"),
        };
        (texts.filter(|text| !text.is_empty()).collect(), mode)
    }

    /// For patterns of one key, in the order of their definition.
    fn check_rivals(&self, rivals: &[Pattern]) -> Vec<Finding> {
        let reject = |pattern: Pattern, message: &str, other: Pattern| {
            Finding::new(&codes::FAST_ISEL_CLASH, pattern.site(), message)
                .with_note(other.site(), "the other pattern is here")
                .rejected_by(&[Backend::FastIsel])
        };
        let mut findings = Vec::new();
        let mut by_conditions = FxHashMap::default();
        for &pattern in rivals {
            if let Some(other) = by_conditions.insert(self.conditions(pattern), pattern) {
                let message = "FastISel cannot tell this pattern from another with the same node, types and predicates";
                findings.push(reject(pattern, message, other));
            }
        }
        // Of two that are as complex, FastISel first tries the later in LLVM's list.
        let priority = |pattern: Pattern| {
            let record = self.world.record(pattern.record());
            let is_split = pattern.mode() != ModeCondition::Any;
            (pattern.complexity(), is_split, pattern.is_variant(), !record.is_a("Instruction"))
        };
        let is_before = |left: Pattern, right: Pattern| {
            let order = priority(left).cmp(&priority(right));
            order.then_with(|| self.list_position(left).cmp(&self.list_position(right))).is_gt()
        };
        if let Some(&always) =
            by_conditions.get(&(Vec::new(), String::new())).filter(|_| findings.is_empty())
            && let Some(&hidden) = rivals.iter().find(|&&it| is_before(always, it))
        {
            let message = "FastISel would never try this pattern, since it first tries another with \
                           the same node and types, and without predicates; raise `AddedComplexity`";
            findings.push(reject(hidden, message, always));
        }
        findings
    }

    /// LLVM lists instructions as they are defined, and other patterns by name.
    fn list_position(&self, pattern: Pattern) -> Option<usize> {
        let record = self.world.record(pattern.record());
        match record.is_a("Instruction") {
            true => self.world.derived_in_order("Instruction").position(|it| it == record),
            false => self.world.derived("Pattern").iter().position(|&it| it == record),
        }
    }
}
