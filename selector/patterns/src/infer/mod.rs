//! Type inference: narrows the types of a draft's nodes until nothing changes.

mod explain;
mod gather;
mod report;
mod solver;
mod steps;

use evaluate::Name;

pub(crate) use explain::{describe_types_briefly, describe_types_quoting};
pub use solver::{Solver, TypeConflict, TypeVariable};
pub(crate) use steps::{Cause, Reason, Slot, SlotId};
use steps::{Conflict, Rule, Step, Strictness, apply_all};

use super::compiler::{Compiler, Failed, Outcome};
use super::draft::{DraftId, DraftIds};
use super::problem::Problem;
use super::symbols::NodeRole;
use super::types::Types;
use super::unit::UnitKind;
use super::{NodeKind, codes, limits};

/// Trees whose names are in one scope, and their steps.
struct System {
    roots: DraftIds,
    /// The named nodes, grouped by name, each group in the order of the trees.
    named: Vec<(Name, DraftId)>,
    steps: Vec<Step>,
    name_steps: Vec<Step>,
    has_bitconvert: bool,
}

impl System {
    fn first_named(&self, name: Name) -> Option<DraftId> {
        self.named.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

impl Compiler<'_, '_> {
    /// Narrows one slot at once, as a cast does.
    pub(crate) fn require(&mut self, slot: SlotId, types: Types, reason: Reason) -> Outcome {
        let strictness = if self.unit.kind == UnitKind::Fragment {
            Strictness::Lenient
        } else {
            Strictness::Strict
        };
        let step = Step { slot, rule: Rule::Is(types), reason };
        match step.apply(&mut self.draft.slots, self.cache, strictness) {
            Ok(_) => Ok(()),
            Err(conflict) => Err(self.report_conflict(conflict, &[])),
        }
    }

    /// Infers what a tree implies by itself. Types may be left open.
    pub(crate) fn infer_alone(&mut self, root: DraftId) -> Outcome<DraftId> {
        let mut system = self.system(&[root], None);
        self.check()?;
        self.settle(&mut system)?;
        Ok(system.roots[0])
    }

    /// Like [`Self::infer_alone`], but a conflict is returned and leaves its slots empty.
    pub(crate) fn infer_fragment(&mut self, roots: &mut DraftIds) -> Outcome<Option<Problem>> {
        let mut system = self.system(roots, None);
        self.check()?;
        let mut problem = None;
        if let Err(conflict) = self.run(&mut system, Strictness::Strict) {
            problem = Some(self.conflict_problem(conflict, &system.steps));
            self.run(&mut system, Strictness::Lenient).map_err(|_| Failed)?;
        }
        *roots = system.roots;
        self.check_integers(roots);
        self.check().map(|()| problem)
    }

    /// Infers every type of the alternatives of a source and of their result.
    pub(crate) fn infer_pattern(
        &mut self,
        sources: &mut DraftIds,
        result: &mut DraftId,
    ) -> Outcome {
        let mut source = self.system(sources, None);
        let mut replacement = self.system(&[*result], Some(&source));
        self.check()?;
        for _ in 0..limits::PASSES {
            self.settle(&mut source)?;
            self.settle(&mut replacement)?;
            let root = self.draft[replacement.roots[0]];
            let reason = Reason { cause: Cause::Replacement, anchor: root.anchor };
            let mut has_narrowed = false;
            for &matched in &source.roots {
                for (slot, other) in self.draft[matched].slots().zip(root.slots()) {
                    let step = Step { slot, rule: Rule::Same(other), reason };
                    has_narrowed |=
                        (step.apply(&mut self.draft.slots, self.cache, Strictness::Strict))
                            .map_err(|conflict| self.report_conflict(conflict, &[]))?;
                }
            }
            // An instruction inside a result often has a choice that nothing can see, such as
            // between the types of its register class. LLVM then takes the first.
            let is_done = !has_narrowed
                && (self.first_ambiguous(&source.roots).is_some()
                    || !self.pick_instruction_type(replacement.roots[0]));
            if is_done {
                break;
            }
        }
        (*sources, *result) = (source.roots, replacement.roots[0]);
        if let Some(open) =
            self.first_ambiguous(sources).or_else(|| self.first_ambiguous(&[*result]))
        {
            return Err(self.report_ambiguity(open));
        }
        self.check_integers(sources);
        self.check_integers(&[*result]);
        self.check()
    }

    /// The names of a result take their types from `source`.
    fn system(&mut self, roots: &[DraftId], source: Option<&System>) -> System {
        let mut steps = Vec::with_capacity(48);
        roots.iter().for_each(|&root| self.gather(root, &mut steps));
        let (mut named, mut has_bitconvert) = (Vec::new(), false);
        for node in roots.iter().flat_map(|&root| self.draft.walk(root)) {
            named.extend(self.draft[node].name.map(|name| (name, node)));
            has_bitconvert |= self.is_bitconvert(node);
        }
        // By text, since the numbers of names depend on the history of edits.
        named.sort_by(|left: &(Name, _), right| match left.0 == right.0 {
            true => std::cmp::Ordering::Equal,
            false => self.text(left.0).cmp(self.text(right.0)),
        });
        named.dedup();

        let mut name_steps = Vec::new();
        for group in named.chunk_by(|left, right| left.0 == right.0) {
            let slots =
                group.iter().filter_map(|&(_, node)| Some((node, self.draft[node].slot(0)?)));
            let step = |(node, slot): (DraftId, SlotId), rule| Step {
                slot,
                rule,
                reason: Reason { cause: Cause::Name, anchor: self.draft[node].anchor },
            };
            let bound =
                source.and_then(|source| self.draft[source.first_named(group[0].0)?].slot(0));
            // A result that is only `CLASS:$x` changes the type of `$x`, as a `bitconvert` needs.
            let is_retyped = |node| {
                node == roots[0]
                    && matches!(self.draft[node].kind(), Some(NodeKind::RegisterClass(_)))
            };
            if let Some(bound) = bound {
                let followers = slots.clone().filter(|&(node, _)| !is_retyped(node));
                name_steps.extend(followers.map(|follower| step(follower, Rule::Follows(bound))));
            }
            let pairs = slots.clone().zip(slots.skip(1));
            name_steps.extend(pairs.map(|(earlier, (_, later))| step(earlier, Rule::Same(later))));
        }
        System { roots: DraftIds::from_slice(roots), named, steps, name_steps, has_bitconvert }
    }

    fn settle(&mut self, system: &mut System) -> Outcome {
        self.run(system, Strictness::Strict)
            .map_err(|conflict| self.report_conflict(conflict, &system.steps))?;
        self.check()
    }

    fn run(&mut self, system: &mut System, strictness: Strictness) -> Result<(), Conflict> {
        for _ in 0..limits::PASSES {
            let mut has_changed =
                apply_all(&system.steps, &mut self.draft.slots, self.cache, strictness)?;
            if system.has_bitconvert && self.drop_trivial_bitconverts(&mut system.roots) {
                system.steps.clear();
                system.roots.iter().for_each(|&root| self.gather(root, &mut system.steps));
                has_changed = true;
            }
            has_changed |=
                apply_all(&system.name_steps, &mut self.draft.slots, self.cache, strictness)?;
            if !has_changed {
                break;
            }
        }
        Ok(())
    }

    fn is_bitconvert(&self, node: DraftId) -> bool {
        let Some(NodeKind::Operator(record)) = self.draft[node].kind() else { return false };
        self.context.symbols.node(record).is_some_and(|info| info.role == NodeRole::Bitconvert)
    }

    /// The DAG holds no `bitconvert` from a type to itself. Whether one was dropped.
    fn drop_trivial_bitconverts(&mut self, nodes: &mut [DraftId]) -> bool {
        let mut has_dropped = false;
        for node in nodes {
            while let Some(operand) = self.converted_to_own_type(*node) {
                if self.draft.has_predicate(*node) && !self.context.symbols.dialect.is_lenient {
                    let message = format!(
                        "{} converts a type to itself, so no node is left for its predicate",
                        self.label(*node)
                    );
                    self.refuse(&codes::BAD_OPERATOR, *node, message);
                }
                (*node, has_dropped) = (operand, true);
            }
            let mut children = self.draft.child_list(*node);
            if self.drop_trivial_bitconverts(&mut children) {
                children
                    .iter()
                    .enumerate()
                    .for_each(|(index, &child)| self.draft.set_child(*node, index, child));
                has_dropped = true;
            }
        }
        has_dropped
    }

    fn converted_to_own_type(&mut self, node: DraftId) -> Option<DraftId> {
        let operand = *self.draft.children(node).first().filter(|_| self.is_bitconvert(node))?;
        let (to, from) = (self.draft.types(node).next()?, self.draft.types(operand).next()?);
        let is_trivial = to.is_settled() && self.cache.reduced(to) == self.cache.reduced(from);
        (is_trivial && self.draft[node].name.is_none()).then_some(operand)
    }

    /// The outermost slot that has several types left.
    pub(crate) fn first_ambiguous(&self, roots: &[DraftId]) -> Option<SlotId> {
        let nodes = roots.iter().flat_map(|&root| self.draft.walk(root));
        nodes
            .flat_map(|node| self.draft[node].slots())
            .find(|&slot| self.draft.slots[slot].types.is_ambiguous())
    }

    /// Settles the innermost instruction that has a choice of types. Whether there was one.
    fn pick_instruction_type(&mut self, node: DraftId) -> bool {
        if self.draft.child_list(node).into_iter().any(|child| self.pick_instruction_type(child)) {
            return true;
        }
        let Some(NodeKind::Instruction(_)) = self.draft[node].kind() else { return false };
        let Some(open) =
            self.draft[node].slots().find(|&slot| self.draft.slots[slot].types.is_ambiguous())
        else {
            return false;
        };
        self.draft.slots[open].types = self.cache.first(self.draft.slots[open].types);
        true
    }
}
