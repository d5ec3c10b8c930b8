//! Turns what inference finds in a draft into problems with places.

use machine::ModeId;
use names::locate::Site;

use super::explain::{Explainer, describe_types};
use super::steps::{Cause, Conflict, Reason, SlotId, Step};
use crate::compiler::{Compiler, Failed};
use crate::draft::DraftId;
use crate::problem::{Problem, Remedy};
use crate::types::{Kind, TypeSet, Types};
use crate::{NodeKind, codes};

/// More quick fixes than this would bury the others.
const CASTS_OFFERED: usize = 6;

impl Compiler<'_, '_> {
    pub(super) fn report_conflict(&mut self, conflict: Conflict, steps: &[Step]) -> Failed {
        // Without a legal integer nothing can be typed, and the target model says so.
        let universe = &self.context.symbols.types.universe;
        if !universe.legal.overlaps(universe.of_kind(Kind::Integer)) {
            return self.abandon();
        }
        self.report(self.conflict_problem(conflict, steps))
    }

    pub(super) fn conflict_problem(&self, conflict: Conflict, steps: &[Step]) -> Problem {
        let label = |slot| self.slot_label(slot);
        let explanation =
            Explainer { context: self.context, slots: &self.draft.slots, label: &label }
                .explain(conflict, steps);
        let anchor = self.draft.owner(explanation.culprit).map(|(node, _)| self.draft[node].anchor);
        let site = self.head_of(anchor.unwrap_or_default());
        let mut problem = Problem::new(&codes::TYPE_CONTRADICTION, site, explanation.message);
        for (reason, words) in explanation.grounds {
            let inherited = match reason.cause {
                Cause::Fragment(fragment) => {
                    self.finished(fragment).and_then(|fragment| fragment.conflict.as_ref())
                }
                _ => None,
            };
            problem = match inherited {
                Some(inner) => problem.note(inner.site.clone(), inner.message.clone()),
                None if words.is_empty() => problem,
                None => self.with_ground(problem, reason, words),
            };
        }
        problem
    }

    /// Adds a note where the reason is written in the pattern, and one where it is declared.
    fn with_ground(&self, problem: Problem, reason: Reason, words: String) -> Problem {
        let declaration = match reason.cause {
            Cause::Constraint { node, index } => {
                let site =
                    self.context.symbols.node(node).map(|info| info.constraint_site(index.into()));
                site.map(|site| (site, format!("the constraint of {}", self.quoted(node))))
            }
            Cause::Operand { instruction, index } => {
                let found = self.context.symbols.instruction(instruction);
                let site = found.map(|found| found.operands.site(instruction, index.into()));
                site.map(|site| (site, format!("the operand of {}", self.quoted(instruction))))
            }
            Cause::ImplicitDef(instruction) => {
                let words = "the first register in `Defs` counts as a result".to_owned();
                Some((Site::field(instruction, "Defs").child(0), words))
            }
            Cause::Fragment(record) | Cause::Operator(record) => {
                Some((Site::record(record), format!("{} is defined here", self.quoted(record))))
            }
            _ => None,
        };
        let mut problem = problem.note(self.head_of(reason.anchor), words);
        problem
            .notes
            .extend(declaration.filter(|declaration| !problem.notes.contains(declaration)));
        problem
    }

    fn slot_label(&self, slot: SlotId) -> String {
        let Some((id, result)) = self.draft.owner(slot) else { return "this value".to_owned() };
        let (node, label) = (&self.draft[id], self.label(id));
        match node.results.len() {
            1 if node.name.is_some() || node.is_leaf() => label,
            1 => format!("the result of {label}"),
            _ => format!("result {result} of {label}"),
        }
    }

    pub(crate) fn report_ambiguity(&mut self, slot: SlotId) -> Failed {
        let Some((id, _)) = self.draft.owner(slot) else { return self.abandon() };
        let (node, open) = (self.draft[id], self.draft.slots[slot]);
        let names = self.likely_types(id, open.types);
        let written =
            self.unit.values(self.context.world).nth(node.anchor.0.into()).map(|(_, value)| value);
        // A cast around the use of a fragment reaches only the fragment's root.
        let is_reachable = self.draft.is_outermost(id);
        let advice = match (node.via, node.results.len()) {
            (Some(fragment), _) if !is_reachable => {
                format!("add a cast in {}", self.quoted(fragment))
            }
            (_, 1) => format!("pick one with a cast, as in `({} ...)`", names[0]),
            _ => format!(
                "pick one with a cast to a list of types, as in `([{}, ...] ...)`",
                names[0]
            ),
        };
        let message = format!(
            "cannot infer the type of {}: it could be {}; {advice}",
            self.slot_label(slot),
            describe_types(self.context, open.types)
        );
        let remedy = written
            .filter(|_| is_reachable && node.results.len() == 1)
            .map(|value| Remedy::Cast { is_dag: value.dag().is_some(), types: names });
        let problem =
            Problem { site: self.site(id), ..self.problem(&codes::UNINFERRED_TYPE, id, message) };
        self.report(
            self.with_ground(problem, open.reason, "these candidates come from here".to_owned())
                .remedy(remedy),
        )
    }

    /// The candidates to offer as casts: first those that the pattern has elsewhere.
    fn likely_types(&mut self, node: DraftId, types: Types) -> Vec<String> {
        let universe = &self.context.symbols.types.universe;
        let sets = self.cache.get(types).clone();
        let candidates =
            Some(sets.get(ModeId::DEFAULT)).filter(|set| !set.is_empty()).unwrap_or(sets.all());
        // LLVM allows a constant to be a vector, but the DAG has none.
        let scalars = candidates - universe.of_kind(Kind::Vector);
        let is_scalar =
            matches!(self.draft[node].kind(), Some(NodeKind::Integer(_) | NodeKind::Operator(_)))
                && self.is_constant(node)
                && !scalars.is_empty();
        let settled = self.draft.slots.iter().filter(|slot| slot.types.is_settled());
        let elsewhere =
            settled.fold(TypeSet::EMPTY, |all, slot| all | self.cache.get(slot.types).all());
        let offered = if is_scalar { scalars } else { candidates };
        let offered =
            (offered & elsewhere).iter().chain((offered - elsewhere).iter()).take(CASTS_OFFERED);
        let fixed = offered.map(|id| self.context.world.record(universe[id].record));
        // A fixed type would remove the pattern from the modes in which it is another.
        let value_types = &self.context.symbols.value_types;
        let by_mode = self.context.world.derived_in_order("ValueTypeByHwMode").filter(|it| {
            let fits = |(mode, &id)| sets.get(mode).contains(id);
            !it.is_anonymous()
                && value_types
                    .of_record(it.id())
                    .is_some_and(|it| it.simple().is_none() && it.iter().all(fits))
        });
        by_mode.take(1).chain(fixed).map(|it| it.name().into_owned()).collect()
    }

    /// A literal must fit its type, as a signed or as an unsigned number.
    pub(super) fn check_integers(&mut self, roots: &[DraftId]) {
        let literal = |node: DraftId| match self.draft[node].kind() {
            Some(NodeKind::Integer(value @ (..-1 | 2..))) => {
                Some((node, value, self.draft.types(node).next()?))
            }
            _ => None,
        };
        let literals: Vec<_> =
            roots.iter().flat_map(|&root| self.draft.walk(root)).filter_map(literal).collect();
        let universe = &self.context.symbols.types.universe;
        let checked_below = if self.context.symbols.dialect.is_lenient { 32 } else { 64 };
        for (node, value, types) in literals.into_iter().filter(|literal| literal.2.is_settled()) {
            let range = |bits: u32| -(1i128 << (bits - 1))..1i128 << bits;
            let is_narrow = |&id: &_| matches!(universe[id].size, bits @ 1.. if bits < checked_below && !range(bits).contains(&value.into()));
            let Some(narrow) = self.cache.get(types).all().iter().find(is_narrow) else { continue };
            let (name, range) = (&universe[narrow].name, range(universe[narrow].size));
            let message = format!(
                "{} does not fit in {name}, which holds {} to {}",
                self.label(node),
                range.start,
                range.end - 1
            );
            let mut problem = self.problem(&codes::INTEGER_TOO_WIDE, node, message);
            if let Some(slot) = self.draft[node].slot(0) {
                problem = self.with_ground(
                    problem,
                    self.draft.slots[slot].reason,
                    format!("this makes it {name}"),
                );
            }
            self.report(problem);
        }
    }
}
