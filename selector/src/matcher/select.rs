//! Selects a whole DAG as LLVM does: users first, and at each node the first pattern that matches.

use std::sync::Arc;

use evaluate::RecordId;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::emit::{emit, value_count};
use super::listing::{Line, list};
use super::run::{Doubt, Run, Trial};
use super::{Candidate, Remedy, Selector, Subtarget, text};
use crate::dag::{Dag, Node, NodeId, Opcode, Payload, Type, Value};
use crate::sample::Sample;
use patterns::PatternId;

/// How much to find out at each node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Winner,
    /// Also the patterns that match but lose.
    Losers,
    /// Also why each other pattern fails.
    Reasons,
}

/// How sure a decision is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Selected,
    /// It hangs on C++ that was not decided.
    Conditional,
    /// No pattern matches.
    None,
}

/// A pattern that wins if those before it fail and its doubts hold.
#[derive(Clone, Debug)]
pub struct Contender {
    pub pattern: PatternId,
    pub doubts: Vec<Doubt>,
}

/// What was selected for one node.
#[derive(Clone, Debug)]
pub struct Decision {
    pub node: NodeId,
    /// The node as DAG text.
    pub text: String,
    /// In rank order. All but the last have doubts; if that has too, it may be that nothing matches.
    pub contenders: Vec<Contender>,
    /// The index of the contender that selection went on with.
    pub likeliest: usize,
    /// The instruction that LLVM's selector makes for this opcode without asking any pattern.
    pub built_in: Option<&'static str>,
    /// The nodes that the likeliest pattern covers, `node` first.
    pub covered: Vec<NodeId>,
    /// The patterns that match, or may, but cannot win. Needs [`Detail::Losers`].
    pub losers: Vec<PatternId>,
    /// In rank order, one for each record. Needs [`Detail::Reasons`].
    pub candidates: Vec<Candidate>,
    /// If nothing matches, the features that would make something match, the fewest first.
    pub remedies: Vec<Remedy>,
}

impl Decision {
    pub fn verdict(&self) -> Verdict {
        match self.contenders.first() {
            Some(first) if !first.doubts.is_empty() => Verdict::Conditional,
            None if self.built_in.is_none() => Verdict::None,
            _ => Verdict::Selected,
        }
    }

    pub fn winner(&self) -> Option<PatternId> {
        self.contenders.get(self.likeliest).map(|contender| contender.pattern)
    }

    /// The outermost instruction of the winner, or of the likeliest one.
    pub fn instruction(&self, selector: Selector<'_>) -> Option<String> {
        self.built_in.map(str::to_owned).or_else(|| selector.instruction_of(self.winner()?))
    }

    /// The outermost instruction of each pattern that could win, without repeats.
    pub fn possible(&self, selector: Selector<'_>) -> Vec<String> {
        let names = self
            .contenders
            .iter()
            .filter_map(|contender| selector.instruction_of(contender.pattern));
        names.chain(self.built_in.map(str::to_owned)).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// Whether every contender may fail.
    pub fn may_fail(&self) -> bool {
        self.contenders.last().map_or(self.built_in.is_none(), |last| !last.doubts.is_empty())
    }
}

#[derive(Clone, Debug)]
pub struct Selection {
    /// In the order of selection, users first.
    pub decisions: Vec<Decision>,
    /// The index of the decision for the sample's own node.
    pub focus: Option<usize>,
    /// The selected code, on the likeliest path.
    pub lines: Vec<Line>,
}

impl Selection {
    /// The decision that the answer is about: for a whole block, the first that fails, if one does.
    pub fn main(&self) -> Option<&Decision> {
        let failed = || self.decisions.iter().find(|decision| decision.verdict() == Verdict::None);
        self.focus.map(|index| &self.decisions[index]).or_else(failed).or(self.decisions.first())
    }

    /// The names of all instructions, in the order of the code.
    pub fn instructions(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().filter_map(|line| line.instruction.as_deref())
    }
}

pub(super) fn needs_selection(dag: &Dag, node: NodeId) -> bool {
    // The `undef` offset of a load or store that has no pattern is no value.
    let is_shown = |used: &crate::dag::Use| {
        text::shown_operands(dag, used.user).any(|operand| operand.node == node)
    };
    !is_passive(&dag[node]) && (!dag[node].is(Opcode::Undef) || dag.uses(node).iter().any(is_shown))
}

/// Whether a node is written into the instruction that uses it, and never held in a register.
fn is_immediate(node: &Node) -> bool {
    let name = node.opcode.generic_name().unwrap_or_default();
    name.starts_with("Target") || ["CONDCODE", "VALUETYPE", "BasicBlock"].contains(&name)
}

/// Whether LLVM leaves a node as it is.
fn is_passive(node: &Node) -> bool {
    const PASSIVE: [&str; 13] = [
        "EntryToken",
        "TokenFactor",
        "CopyFromReg",
        "CopyToReg",
        "Register",
        "RegisterMask",
        "REGISTERMASK",
        "MCSymbol",
        "MDNODE",
        "EH_LABEL",
        "ANNOTATION_LABEL",
        "LIFETIME_START",
        "LIFETIME_END",
    ];
    let name = node.opcode.generic_name().unwrap_or_default();
    node.is_machine() || node.is(Opcode::Opaque) || is_immediate(node) || PASSIVE.contains(&name)
}

impl<'a> Selector<'a> {
    pub fn select(self, subtarget: &Subtarget, sample: &Sample, detail: Detail) -> Selection {
        let mut dag = sample.dag.clone();
        let mut decisions = Vec::new();
        let mut done = FxHashSet::default();
        // The number of nodes before each decision tells which decision made a node.
        let mut first_nodes = Vec::new();
        // A transform may make a node that needs the same pattern again.
        let budget = 2 * dag.len() + 100;
        while decisions.len() < budget
            && let Some(node) = dag
                .operands_first(dag.root())
                .into_iter()
                .rfind(|node| !done.contains(node) && needs_selection(&dag, *node))
        {
            done.insert(node);
            let name = dag[node].opcode.generic_name().unwrap_or_default().to_ascii_uppercase();
            if let (true, Some(&operand)) = (name.starts_with("ASSERT"), dag[node].operands.first())
            {
                dag.replace(&[(node.into(), operand)]);
                continue;
            }
            first_nodes.push(dag.len());
            let text = text::term(self, &dag, &sample.labels, node.into());
            let mut decision = Decision {
                node,
                text,
                contenders: Vec::new(),
                likeliest: 0,
                built_in: built_in(&name),
                covered: vec![node],
                losers: Vec::new(),
                candidates: Vec::new(),
                remedies: Vec::new(),
            };
            if let Some(instruction) = decision.built_in {
                let old = dag[node].clone();
                let new = dag.machine(instruction, old.types.iter().copied(), old.operands);
                dag.replace(
                    &(0..old.types.len())
                        .map(|result| (node.result(result), new.result(result)))
                        .collect::<Vec<_>>(),
                );
            } else if let Some(trial) =
                self.decide(subtarget, sample, &mut dag, &mut decision, detail)
            {
                let operands = dag.operands_first(node);
                emit(self, subtarget, &mut dag, &trial);
                decision.covered = self.covered(&sample.dag, &dag, &trial, &operands);
            }
            let is_stuck = decision.verdict() == Verdict::None;
            decisions.push(decision);
            if is_stuck && sample.focus == Some(node) {
                // There is no code to show, and the operands might be folded once a pattern exists.
                return Selection {
                    focus: Some(decisions.len() - 1),
                    decisions,
                    lines: Vec::new(),
                };
            }
        }
        let focus = decisions.iter().position(|decision| Some(decision.node) == sample.focus);
        let lines = list(self, &dag, &decisions, &first_nodes);
        Selection { decisions, focus, lines }
    }

    /// The nodes of the sample that become part of a pattern's instructions: those that it spells
    /// out, those that a `ComplexPattern` folds, and their immediates. `dag` has those instructions.
    fn covered(self, sample: &Dag, dag: &Dag, trial: &Trial, operands: &[NodeId]) -> Vec<NodeId> {
        let slots = [0].iter().chain(&self.program(trial.pattern).covered);
        let mut covered: IndexSet<_> = slots.map(|&slot| trial.values[slot].node).collect();
        let alive: FxHashSet<_> = dag.operands_first(dag.root()).into_iter().collect();
        let operands = operands.iter().filter(|node| node.index() < sample.len());
        covered.extend(operands.filter(|&&node| !alive.contains(&node) && !is_passive(&dag[node])));
        let written = covered.iter().filter(|node| node.index() < sample.len());
        let immediates: Vec<_> = (written.flat_map(|&node| &sample[node].operands))
            .map(|operand| operand.node)
            .filter(|&node| is_immediate(&sample[node]))
            .collect();
        covered.extend(immediates);
        covered.into_iter().collect()
    }

    /// The patterns that LLVM tries for a node, in order.
    pub(super) fn candidates(self, dag: &Dag, node: NodeId) -> &'a [PatternId] {
        match self.intrinsic(dag, node) {
            Some(intrinsic) => self.patterns.intrinsic_candidates(intrinsic),
            None => self.patterns.candidates(dag[node].opcode.name()),
        }
    }

    fn intrinsic(self, dag: &Dag, node: NodeId) -> Option<RecordId> {
        Some(self.world.def(intrinsic_name(dag, &dag[node])?)?.id())
    }

    /// Fills in the decision, and gives the trial to go on with.
    fn decide(
        self,
        subtarget: &Subtarget,
        sample: &Sample,
        dag: &mut Dag,
        decision: &mut Decision,
        detail: Detail,
    ) -> Option<Trial> {
        let ty = dag.type_of(decision.node.into());
        let has_value = value_count(&dag[decision.node]) > 0;
        let (mut contenders, mut others): (Vec<Trial>, Vec<Trial>) = Default::default();
        let mut disabled = Vec::new();
        let candidates = self.candidates(dag, decision.node);
        let mut run = Run { selector: self, subtarget, dag, root: decision.node };
        for &id in candidates {
            let is_settled = contenders.last().is_some_and(|last| last.doubts.is_empty());
            if is_settled && detail == Detail::Winner {
                break;
            }
            // Most patterns are for another type or subtarget, and need never be compiled or run.
            if detail < Detail::Reasons {
                let pattern = self.patterns.get(id);
                let wanted = pattern
                    .source()
                    .types()
                    .first()
                    .filter(|&&wanted| has_value && !self.is_pointer(wanted));
                if wanted.is_some_and(|&wanted| ![ty, Type::CHAIN].contains(&self.type_of(wanted)))
                {
                    continue;
                }
                if self.first_unmet(subtarget, &self.program(id).requirements).is_some() {
                    disabled.push(id);
                    continue;
                }
            }
            let trial = run.try_pattern(id);
            // If all that an earlier contender hangs on holds, that one has won already.
            let is_asked =
                |doubt: &Doubt| trial.doubts.iter().any(|own| own.asks_the_same_as(doubt));
            if trial.failure.is_some() {
                others.extend((detail == Detail::Reasons).then_some(trial));
            } else if contenders.iter().any(|earlier| earlier.doubts.iter().all(is_asked)) {
                decision.losers.push(id);
                others.push(trial);
            } else {
                contenders.push(trial);
            }
        }

        // If all are unlikely, one still has to match, or the target could not compile this DAG.
        let unlikely = |trial: &Trial| trial.doubts.iter().filter(|doubt| !doubt.is_likely).count();
        let first_likely = contenders.iter().position(|trial| unlikely(trial) == 0);
        let least_unlikely =
            || (0..contenders.len()).rev().min_by_key(|&index| unlikely(&contenders[index]));
        decision.likeliest = first_likely.or_else(least_unlikely).unwrap_or(0);
        decision.contenders = contenders
            .iter()
            .map(|trial| Contender { pattern: trial.pattern, doubts: trial.doubts.clone() })
            .collect();
        if contenders.is_empty() {
            disabled.extend(others.iter().map(|trial| trial.pattern));
            decision.remedies = self.remedies(&mut run, &disabled);
        }
        if detail == Detail::Reasons {
            decision.candidates =
                self.explain_all(&run, sample, decision, contenders.iter().chain(&others));
        }
        contenders.into_iter().nth(decision.likeliest)
    }
}

/// The record name of the intrinsic that a node calls.
pub(super) fn intrinsic_name<'d>(dag: &'d Dag, node: &'d Node) -> Option<&'d Arc<str>> {
    node.operands.iter().take(2).find_map(|&operand: &Value| match &dag[operand].payload {
        Payload::Intrinsic(name) => Some(name),
        _ => None,
    })
}

fn built_in(name: &str) -> Option<&'static str> {
    Some(match name {
        "UNDEF" | "POISON" => "IMPLICIT_DEF",
        "FREEZE" => "COPY",
        "ARITH_FENCE" => "ARITH_FENCE",
        "MEMBARRIER" => "MEMBARRIER",
        "FAKE_USE" => "FAKE_USE",
        "INLINEASM" => "INLINEASM",
        "INLINEASM_BR" => "INLINEASM_BR",
        "STACKMAP" => "STACKMAP",
        "PATCHPOINT" => "PATCHPOINT",
        "JUMP_TABLE_DEBUG_INFO" => "JUMP_TABLE_DEBUG_INFO",
        _ => return None,
    })
}
