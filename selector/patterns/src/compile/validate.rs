//! Checks the names of a pattern, and that a matcher can be made of its trees.

use evaluate::Name;
use names::locate::Site;
use smallvec::SmallVec;

use crate::compiler::Compiler;
use crate::draft::DraftId;
use crate::kind::Mark;
use crate::problem::Problem;
use crate::unit::UnitKind;
use crate::{NodeKind, codes};

type Named = SmallVec<[(Name, DraftId); 16]>;

impl Compiler<'_, '_> {
    fn named_nodes(&self, root: DraftId) -> Named {
        self.draft.walk(root).filter_map(|node| Some((self.draft[node].name?, node))).collect()
    }

    /// Every name of the result must be bound by the source.
    pub(super) fn check_bound(&mut self, sources: &[DraftId], result: DraftId) {
        let used = self.named_nodes(result);
        for &source in sources {
            let bound = self.named_nodes(source);
            for &(name, node) in used.iter().filter(|(name, _)| !has(&bound, *name)) {
                let mut unused: Vec<_> =
                    bound.iter().map(|entry| entry.0).filter(|&name| !has(&used, name)).collect();
                unused.dedup();
                let message = format!("the source does not bind `${}`", self.text(name));
                let problem = Problem::new(&codes::UNBOUND_NAME, self.name_site(node), message);
                self.report(self.with_suggestion(problem, name, &unused));
            }
        }
    }

    pub(super) fn validate(&mut self, source: DraftId, result: DraftId) {
        let (bound, used) = (self.named_nodes(source), self.named_nodes(result));
        for &(name, node) in bound.iter().filter(|(name, _)| !has(&used, *name)) {
            // A name that occurs twice has a use: it says that the two are one node.
            if bound.iter().filter(|other| other.0 == name).count() == 1 {
                let message = format!(
                    "the result never uses `${}`; write `srcvalue` to match a value and ignore it",
                    self.text(name)
                );
                let problem = self.problem(&codes::UNUSED_NAME, node, message);
                self.report(Problem { site: self.name_site(node), ..problem });
            }
        }
        if let Some(NodeKind::Complex(record) | NodeKind::ComplexOperator(record)) =
            self.draft[source].kind()
            && self.context.symbols.complex(record).is_some_and(|info| info.roots.is_empty())
        {
            let message = format!(
                "{} is the whole source, so it must list the nodes that it is tried for",
                self.quoted(record)
            );
            let problem = self.problem(&codes::BAD_OPERATOR, source, message);
            self.report(problem.note(Site::field(record, "RootNodes"), "list them here"));
        }
        self.check_matchable(source, &mut SmallVec::new());
        self.check_emittable(result);
        // LLVM then replaces the value by whatever its matcher recorded first. That is harmless if
        // a predicate makes sure that the value is unused, as for an atomic that returns nothing.
        if self.unit.kind == UnitKind::Standalone
            && !self.draft.has_predicate(source)
            && self.draft[source].results.len() > 0
            && self.draft[result].results.len() == 0
        {
            let message = format!(
                "{} has no output, so nothing replaces the value of {}",
                self.label(result),
                self.label(source)
            );
            self.refuse(&codes::MISSING_VALUE, result, message);
        }
    }

    fn name_site(&self, node: DraftId) -> Site {
        self.site(node).name()
    }

    fn check_matchable(&mut self, id: DraftId, seen: &mut SmallVec<[Name; 16]>) {
        let node = self.draft[id];
        // The second use of a name is only compared with the first.
        if node.name.is_some_and(|name| seen.contains(&name)) {
            return;
        }
        seen.extend(node.name);
        let Some(kind) = node.kind() else { return };
        let is_bound = node.name.is_some()
            || self.draft.marks(id).iter().any(|mark| matches!(mark, Mark::Argument { .. }));
        let advice = match kind {
            NodeKind::ComplexOperator(_) => return,
            NodeKind::Complex(_) if !is_bound => "needs a `$name` for what it yields",
            NodeKind::Operand(_) => {
                "is an operand kind, which matches nothing; use `imm`, an `ImmLeaf` or a `ComplexPattern`"
            }
            NodeKind::ZeroRegister(_)
            | NodeKind::UndefinedInput(_)
            | NodeKind::Instruction(_)
            | NodeKind::Transform(_) => "can only stand in a result",
            NodeKind::Any(record) if self.context.world.record(record).given_name() == "node" => {
                "can only stand in a fragment; use a register class or type"
            }
            _ => {
                return self
                    .draft
                    .child_list(id)
                    .into_iter()
                    .for_each(|child| self.check_matchable(child, seen));
            }
        };
        let what = kind.record().map(|record| self.quoted(record)).unwrap_or_default();
        self.refuse(&codes::BAD_LEAF, id, format!("{what} {advice}"));
    }

    /// A named node of a result is taken from the source. Any other must be something to emit.
    fn check_emittable(&mut self, id: DraftId) {
        let node = self.draft[id];
        match node.kind().filter(|_| node.name.is_none()) {
            Some(NodeKind::Instruction(_) | NodeKind::Transform(_)) => {
                self.draft.child_list(id).into_iter().for_each(|child| self.check_emittable(child));
            }
            None
            | Some(
                NodeKind::Integer(_)
                | NodeKind::Register(_)
                | NodeKind::RegisterClass(_)
                | NodeKind::SubRegIndex(_)
                | NodeKind::ZeroRegister(_)
                | NodeKind::UndefinedInput(_),
            ) => {}
            Some(_) => {
                let message = format!(
                    "{} has no value to give an instruction; it needs a `$name` from the source",
                    self.label(id)
                );
                self.refuse(&codes::BAD_LEAF, id, message);
            }
        }
    }
}

fn has(named: &Named, name: Name) -> bool {
    named.iter().any(|entry| entry.0 == name)
}
