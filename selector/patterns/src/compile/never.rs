//! Finds patterns that can never match: those that LLVM leaves out of the selector, and those that
//! it keeps although it never builds their nodes.

use evaluate::{Record, RecordId};
use machine::{ModeId, ValueType};
use names::locate::Site;

use crate::Extension;
use crate::compiler::Compiler;
use crate::draft::{DraftId, DraftIds};
use crate::kind::Mark;
use crate::problem::{Problem, Remedy, quoted};
use crate::symbols::NodeRole;
use crate::types::modes_in;
use crate::{BuiltinCheck, NodeKind, Property, codes};

impl Compiler<'_, '_> {
    /// The alternatives that LLVM goes on with. There is a warning only if none is left: a fragment
    /// may well have an alternative that is useless in one of its uses.
    pub(super) fn keep_matchable(&mut self, sources: &[DraftId], result: DraftId) -> DraftIds {
        let untyped = |source| self.first_untyped(source).or_else(|| self.first_untyped(result));
        let is_kept = |&source: &DraftId| {
            untyped(source).is_none() && self.misplaced_constant(source).is_none()
        };
        let kept: DraftIds = sources.iter().copied().filter(is_kept).collect();
        if !kept.is_empty() {
            return kept;
        }
        if let Some(node) = untyped(sources[0]) {
            let message = format!(
                "nothing gives {} a type, so LLVM drops this pattern without a word; add a cast",
                self.label(node)
            );
            self.refuse(&codes::NEVER_MATCHES, node, message);
        } else if let Some((operator, constant)) = self.misplaced_constant(sources[0]) {
            let message = format!(
                "this pattern never matches: {} is commutative, and the DAG always has its constant on the right",
                self.label(operator)
            );
            self.refuse(&codes::NEVER_MATCHES, constant, message);
        }
        kept
    }

    /// A commutative node in the tree, and its constant that stands left of something else.
    fn misplaced_constant(&self, root: DraftId) -> Option<(DraftId, DraftId)> {
        self.draft
            .walk(root)
            .find_map(|node| Some((node, self.constant_on_left(node, self.draft.children(node))?)))
    }

    /// The constant that would be misplaced if `node` had these children.
    pub(super) fn constant_on_left(&self, node: DraftId, children: &[DraftId]) -> Option<DraftId> {
        let (&last, others) = children.split_last()?;
        let is_commutative =
            self.context.symbols.properties(self.draft[node].kind()?).has(Property::Commutative);
        if !is_commutative || self.is_constant(last) {
            return None;
        }
        others.iter().copied().find(|&child| self.is_constant(child))
    }

    pub(crate) fn is_constant(&self, node: DraftId) -> bool {
        match self.draft[node].kind() {
            Some(NodeKind::Integer(_) | NodeKind::AllOnes(_) | NodeKind::AllZeros(_)) => true,
            Some(NodeKind::Operator(record)) => self
                .context
                .symbols
                .node(record)
                .is_some_and(|info| info.role == NodeRole::Constant),
            _ => false,
        }
    }

    /// Warns if LLVM keeps `sources`, but no DAG can match any of them.
    pub(super) fn warn_if_hopeless(&mut self, sources: &[DraftId], result: DraftId) {
        let mut first = None;
        for &source in sources {
            let modes = self.viable_modes(source, result);
            let mut obstacles = modes_in(modes).map(|mode| self.obstacle(source, mode));
            let obstacle = match obstacles.next() {
                None => Some(self.problem(
                    &codes::NEVER_MATCHES,
                    source,
                    "there is no hardware mode in which all its types are possible",
                )),
                Some(obstacle) => obstacle.filter(|_| obstacles.all(|other| other.is_some())),
            };
            if obstacle.is_none() {
                first = None;
                break;
            }
            first = first.or(obstacle);
        }
        if let Some(mut problem) =
            first.or_else(|| self.opposed_predicates().filter(|_| !sources.is_empty()))
        {
            problem.message.insert_str(0, "this pattern never matches: ");
            self.report(problem);
        }
    }

    fn obstacle(&self, source: DraftId, mode: ModeId) -> Option<Problem> {
        self.draft.walk(source).find_map(|node| match self.draft[node].kind()? {
            NodeKind::Intrinsic(record) => self.plain_constant_for_immediate(node, record),
            NodeKind::Operator(record) => self.impossible_node(node, record, mode),
            _ => None,
        })
    }

    fn plain_constant_for_immediate(&self, node: DraftId, intrinsic: RecordId) -> Option<Problem> {
        let info = self.context.symbols.intrinsic(intrinsic)?;
        let is_plain = |child: DraftId| self.is_constant(child) && !self.draft[child].is_leaf();
        let mut arguments = self.draft.children(node).iter().copied().enumerate();
        let (_, constant) =
            arguments.find(|&(index, child)| info.is_immediate(index) && is_plain(child))?;
        let advice = if self.draft[constant].via.is_some() { "a `TImmLeaf`" } else { "`timm`" };
        let message = format!(
            "this argument of {} is an `ImmArg`, which arrives as a target constant; match it with {advice}",
            self.quoted(intrinsic)
        );
        let problem = self.problem(&codes::NEVER_MATCHES, constant, message);
        let problem =
            problem.note(Site::field(intrinsic, "IntrProperties"), "the `ImmArg` is declared here");
        Some(problem.remedy(Remedy::Replace { old: "imm".into(), new: "timm".into() }))
    }

    /// The type profiles of LLVM's own nodes allow more than `SelectionDAG::getNode` does.
    fn impossible_node(&self, node: DraftId, record: RecordId, mode: ModeId) -> Option<Problem> {
        let opcode = &*self.context.symbols.node(record)?.opcode;
        if !matches!(opcode, "ISD::SETCC" | "ISD::BITCAST" | "ISD::LOAD" | "ISD::STORE") {
            return None;
        }
        let operand = self.type_in(*self.draft.children(node).first()?, mode)?;
        let result = self.type_in(node, mode);
        let is_plain = |value: &ValueType| value.is_integer || value.is_float;
        let message = match (opcode, result) {
            ("ISD::SETCC", Some(result))
                if is_plain(result) && result.is_vector != operand.is_vector =>
            {
                format!(
                    "a comparison has a result for each element, so comparing {} never gives {}",
                    operand.name, result.name
                )
            }
            ("ISD::BITCAST", Some(result))
                if is_plain(result) && is_plain(operand) && result.size != operand.size =>
            {
                format!(
                    "a `bitconvert` keeps the size, but {} has {} bits and {} has {}",
                    operand.name, operand.size, result.name, result.size
                )
            }
            ("ISD::LOAD", Some(result)) => {
                self.impossible_access(node, result, "an extending load")?
            }
            ("ISD::STORE", _) => self.impossible_access(node, operand, "a truncating store")?,
            _ => return None,
        };
        Some(self.problem(&codes::NEVER_MATCHES, node, message))
    }

    /// An access that changes the width has a memory type that is narrower than its `value`.
    fn impossible_access(&self, node: DraftId, value: &ValueType, access: &str) -> Option<String> {
        let predicates = self.draft.marks(node).iter().filter_map(|mark| match *mark {
            Mark::Predicate { fragment, .. } => self.context.symbols.predicate(fragment),
            _ => None,
        });
        let mut checks = predicates.flat_map(|predicate| &predicate.checks);
        checks.clone().find(|check| {
            matches!(
                check,
                BuiltinCheck::Truncating(true)
                    | BuiltinCheck::Extension(Extension::Any | Extension::Sign | Extension::Zero)
            )
        })?;
        let memory = checks.find_map(|check| {
            if let BuiltinCheck::MemoryType(id) = check { Some(*id) } else { None }
        })?;
        let memory = &self.context.symbols.types.universe[memory];
        (value.size > 0 && memory.size >= value.size).then(|| {
            format!(
                "{access} of {} needs a value that is wider than that, but this one is {}",
                memory.name, value.name
            )
        })
    }

    fn type_in(&self, node: DraftId, mode: ModeId) -> Option<&ValueType> {
        let table = &self.context.symbols.types;
        let id = table.get(self.draft.types(node).next()?).get(mode).iter().next()?;
        Some(&table.universe[id])
    }

    /// Two `Predicates` of which one is the other with a `!` before it.
    fn opposed_predicates(&mut self) -> Option<Problem> {
        let predicates = self.record().defs("Predicates");
        predicates.clone().for_each(|predicate| self.mention(predicate.id()));
        let field = self.context.world.name("CondString");
        let is_one_term = |code: &&str| !code.contains(['&', '|', '=', '<', '?']);
        let (index, negative, positive) =
            predicates.clone().enumerate().find_map(|(index, negative)| {
                let negated = negative.string(field)?.strip_prefix('!').filter(is_one_term)?;
                let positive = predicates
                    .clone()
                    .find(|other: &Record| other.string(field) == Some(negated))?;
                Some((index, negative, positive))
            })?;
        let message = format!(
            "its predicates {} and {} exclude each other",
            quoted(positive),
            quoted(negative)
        );
        let problem = Problem::new(&codes::NEVER_MATCHES, self.unit.first_site(), message);
        Some(problem.note(
            Site::field(self.unit.record, "Predicates").child(index),
            "the predicates are listed here",
        ))
    }
}
