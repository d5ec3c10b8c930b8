//! Which patterns GlobalISel imports, and what keeps it from the others.
//!
//! Mirrors the behaviour of `GlobalISelEmitter.cpp`.

mod classes;
mod misuse;
mod result;
mod source;

use evaluate::{Record, RecordId, World};
use machine::ValueTypeId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Node, NodeKind, Pattern, PatternSet, short_name};
pub(super) use misuse::check;

/// The kinds of thing that GlobalISel cannot import.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Obstacle {
    /// The pattern asks to be left out.
    Ignored,
    /// An `SDNode` has no equivalent.
    Node,
    /// A `ComplexPattern` has none.
    ComplexPattern,
    /// An `SDNodeXForm` has none.
    Transform,
    /// A fragment tests a node with C++ for the DAG.
    Predicate,
    /// It tests a register or value with such C++.
    LeafPredicate,
    /// A value has no low-level type.
    Type,
    /// A value is `bf16`.
    BrainFloat,
    /// The source has an operand of another kind.
    SourceOperand,
    /// The result has one.
    ResultOperand,
    /// The source and the result do not define the same values.
    Results,
    /// The pattern sets a physical register.
    PhysicalRegister,
    /// No register class can be inferred.
    RegisterClass,
}

impl Obstacle {
    /// What kind of thing is in the way.
    pub fn subject(self) -> &'static str {
        match self {
            Self::Ignored => "the pattern",
            Self::Node => "a node",
            Self::ComplexPattern => "a `ComplexPattern`",
            Self::Transform => "an `SDNodeXForm`",
            Self::Predicate | Self::LeafPredicate => "a fragment",
            Self::Results => "an instruction or node",
            Self::Type | Self::BrainFloat | Self::RegisterClass => "a value",
            Self::SourceOperand | Self::ResultOperand | Self::PhysicalRegister => "an operand",
        }
    }

    /// A name for programs, what is wrong, and what would help.
    pub fn words(self) -> [&'static str; 3] {
        match self {
            Self::Ignored => ["ignored", "is marked `GISelShouldIgnore`", ""],
            Self::Node => ["node", "has no generic opcode", "add a `GINodeEquiv`"],
            Self::ComplexPattern => [
                "complex-pattern",
                "has no matcher",
                "add a `GIComplexOperandMatcher` with a `GIComplexPatternEquiv`",
            ],
            Self::Transform => [
                "transform",
                "has no renderer",
                "add a `GICustomOperandRenderer` with a `GISDNodeXFormEquiv`",
            ],
            Self::Predicate => {
                ["predicate", "has a predicate only for the DAG", "give it `GISelPredicateCode`"]
            }
            Self::LeafPredicate => [
                "leaf-predicate",
                "tests an operand only for the DAG",
                "give it `GISelLeafPredicateCode`",
            ],
            Self::Type => ["type", "has no low-level type", ""],
            Self::BrainFloat => {
                ["bf16", "has a `bf16` type, which GlobalISel cannot tell from `f16`", ""]
            }
            Self::SourceOperand => ["source-operand", "cannot be matched", ""],
            Self::ResultOperand => [
                "result-operand",
                "cannot be rendered",
                "write it with its register class or type, as in the source",
            ],
            Self::Results => ["results", "does not define the values that are needed", ""],
            Self::PhysicalRegister => {
                ["physical-register", "is a physical register that the pattern sets", ""]
            }
            Self::RegisterClass => [
                "register-class",
                "has no register class that fits",
                "wrap it in a `COPY_TO_REGCLASS`",
            ],
        }
    }
}

/// Why a pattern is not imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Skip {
    /// Its kind.
    pub obstacle: Obstacle,
    /// The node, fragment, type or instruction that is in the way.
    pub culprit: Option<RecordId>,
}

impl Skip {
    /// A sentence without its full stop.
    pub fn describe(self, world: &World) -> String {
        let [_, fault, cure] = self.obstacle.words();
        let named = self.culprit.map(|it| format!("`{}`", short_name(world.record(it))));
        let subject = named.as_deref().unwrap_or(self.obstacle.subject());
        format!("{subject} {fault}{}{cure}", if cure.is_empty() { "" } else { "; " })
    }
}

type Imported<T = ()> = Result<T, Skip>;

fn refuse<T>(obstacle: Obstacle, node: Node) -> Imported<T> {
    Err(Skip { obstacle, culprit: node.kind().record() })
}

fn require(holds: bool, obstacle: Obstacle, node: Node) -> Imported {
    if holds { Ok(()) } else { refuse(obstacle, node) }
}

/// The importer of one target.
pub struct GlobalIsel<'a> {
    world: &'a World,
    set: &'a PatternSet,
    /// The `GINodeEquiv` of each `SDNode`.
    nodes: FxHashMap<RecordId, Record<'a>>,
    /// The complex patterns and transforms that have an equivalent.
    translated: FxHashSet<RecordId>,
    classes: classes::Classes<'a>,
}

impl<'a> GlobalIsel<'a> {
    /// Reads the equivalents.
    pub fn new(world: &'a World, set: &'a PatternSet) -> Self {
        let nodes = world
            .derived("GINodeEquiv")
            .into_iter()
            .filter_map(|it| Some((it.def("Node")?.id(), it)));
        let others = ["GIComplexPatternEquiv", "GISDNodeXFormEquiv"]
            .into_iter()
            .flat_map(|class| world.derived_in_order(class));
        let translated =
            others.filter_map(|it| it.def("SelDAGEquivalent")).map(Record::id).collect();
        Self {
            world,
            set,
            nodes: nodes.collect(),
            translated,
            classes: classes::Classes::new(set.target.registers()),
        }
    }

    /// `None` if the pattern is imported.
    pub fn skip(&self, pattern: Pattern) -> Option<Skip> {
        if self.world.record(pattern.record()).bit("GISelShouldIgnore") == Some(true) {
            return Some(Skip { obstacle: Obstacle::Ignored, culprit: None });
        }
        let types = self.set.target.value_types();
        let is_brain_float =
            |&id: &ValueTypeId| types[types[id].element.unwrap_or(id)].name == "bf16";
        if let Some(node) =
            pattern.source().descendants().find(|it| it.types().iter().any(is_brain_float))
        {
            return refuse::<()>(Obstacle::BrainFloat, node).err();
        }
        self.source(pattern).and_then(|names| self.result(pattern, &names)).err()
    }

    fn has_low_level_type(&self, id: ValueTypeId) -> bool {
        let ty = &self.set.target.value_types()[id];
        ty.is_vector || ty.is_integer || ty.is_float
    }

    fn require_type(&self, id: ValueTypeId, is_pointer: bool) -> Imported {
        let ty = &self.set.target.value_types()[id];
        match self.has_low_level_type(id) || is_pointer && ty.name == "iPTR" {
            true => Ok(()),
            false => Err(Skip { obstacle: Obstacle::Type, culprit: Some(ty.record) }),
        }
    }

    fn is_translated(&self, node: Node) -> bool {
        node.kind().record().is_some_and(|record| self.translated.contains(&record))
    }

    /// The name of the `SDNode` or instruction that is the operator.
    fn operator(&self, node: Node) -> &'a str {
        match node.kind() {
            NodeKind::Operator(record) | NodeKind::Instruction(record) => {
                self.world.record(record).given_name()
            }
            _ => "",
        }
    }

    fn leaf(&self, node: Node) -> Option<Record<'a>> {
        node.kind()
            .record()
            .filter(|_| node.kind().is_leaf())
            .map(|record| self.world.record(record))
    }
}

fn is_register_class(record: Record) -> bool {
    ["RegisterClass", "RegisterOperand", "RegisterClassLike"]
        .into_iter()
        .any(|class| record.is_a(class))
}
