//! What is decided at each node, and the search for the first pattern that matches there.

use std::sync::Arc;

use evaluate::RecordId;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::listing::Line;
use super::run::{Doubt, Run, Trial};
use super::{Candidate, Remedy, Selector, Subtarget, text};
use crate::cpp::{CppPlace, Hook};
use crate::dag::{Dag, Node, NodeId, Opcode, Payload, Type, Value};
use crate::sample::Sample;
use patterns::PatternId;

/// How much to find out at each node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Only what wins.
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
    /// One pattern surely wins.
    Selected,
    /// It hangs on C++ that was not decided.
    Conditional,
    /// No pattern matches.
    None,
}

/// A pattern that wins if those before it fail and its doubts hold.
#[derive(Clone, Debug)]
pub struct Contender {
    /// The pattern that may win.
    pub pattern: PatternId,
    /// What that hangs on.
    pub doubts: Vec<Doubt>,
}

/// What the target's `Select` made of a node, without asking any pattern.
#[derive(Clone, Debug)]
pub struct Hand {
    /// The outermost one. The code may also just pass a value on.
    pub instruction: Option<String>,
    /// The line that made the instruction, or else that replaced the node.
    pub place: CppPlace,
}

/// C++ turned a node into others, which were then selected in its place.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// The node that was replaced.
    pub node: NodeId,
    /// The function that did it.
    pub hook: Hook,
    /// The line that did it.
    pub place: CppPlace,
}

/// What was selected for one node.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The node that is selected.
    pub node: NodeId,
    /// The node as DAG text.
    pub text: String,
    /// What `Select()` made of it.
    pub hand: Option<Hand>,
    /// The hooks that may take the node, and could not be followed.
    pub hook_doubts: Vec<Doubt>,
    /// The C++ for the winner's operands that was not decided, and may make more instructions.
    pub operand_doubts: Vec<Doubt>,
    /// LLVM leaves such a node as it is, so only a hook can make anything of it.
    pub is_passive: bool,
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
    /// A type that does not reach selection: of a node that nothing matches, or of a written sample.
    pub illegal_type: Option<Type>,
    /// What is selected if the log is read in another way.
    pub other_readings: Vec<String>,
    pub(crate) footprint: super::Footprint,
}

impl Decision {
    /// How sure the answer is.
    pub fn verdict(&self) -> Verdict {
        match self.contenders.first() {
            _ if !self.hook_doubts.is_empty() || !self.other_readings.is_empty() => {
                Verdict::Conditional
            }
            _ if self.hand.is_some() => Verdict::Selected,
            Some(first) if !first.doubts.is_empty() => Verdict::Conditional,
            None if self.built_in.is_none() => Verdict::None,
            _ => Verdict::Selected,
        }
    }

    /// The likeliest pattern, if a pattern selects the node.
    pub fn winner(&self) -> Option<PatternId> {
        self.contenders.get(self.likeliest).filter(|_| self.hand.is_none()).map(|it| it.pattern)
    }

    /// The outermost instruction of the winner, or of the likeliest one.
    pub fn instruction(&self, selector: Selector<'_>) -> Option<String> {
        match &self.hand {
            Some(hand) => hand.instruction.clone(),
            None => {
                self.built_in.map(str::to_owned).or_else(|| selector.instruction_of(self.winner()?))
            }
        }
    }

    /// The outermost instruction of each pattern that could win, without repeats.
    pub fn possible(&self, selector: Selector<'_>) -> Vec<String> {
        let names = self
            .contenders
            .iter()
            .filter_map(|contender| selector.instruction_of(contender.pattern));
        let by_hand = self.hand.iter().filter_map(|hand| hand.instruction.clone());
        by_hand
            .chain(names)
            .chain(self.built_in.map(str::to_owned))
            .chain(self.other_readings.iter().cloned())
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect()
    }

    /// Whether every contender may fail.
    pub fn may_fail(&self) -> bool {
        self.hand.is_none()
            && self
                .contenders
                .last()
                .map_or(self.built_in.is_none(), |last| !last.doubts.is_empty())
    }

    /// All that the decision, or the code for it, hangs on.
    pub fn doubts(&self) -> impl Iterator<Item = &Doubt> {
        let of_patterns = self.contenders.iter().flat_map(|contender| &contender.doubts);
        self.hook_doubts.iter().chain(of_patterns).chain(&self.operand_doubts)
    }
}

/// What became of a whole DAG.
#[derive(Clone, Debug)]
pub struct Selection {
    /// In the order of selection, users first.
    pub decisions: Vec<Decision>,
    /// The index of the decision for the sample's own node.
    pub focus: Option<usize>,
    /// The selected code, on the likeliest path.
    pub lines: Vec<Line>,
    /// What C++ changed before the patterns were tried.
    pub rewrites: Vec<Rewrite>,
    /// The triple could not be applied, or the log leaves something unsaid that matters.
    pub has_gaps: bool,
}

impl Selection {
    /// The decision that the answer is about: for a whole block, the first that fails, if one does.
    pub fn main(&self) -> Option<&Decision> {
        let failed = || self.decisions.iter().find(|decision| decision.verdict() == Verdict::None);
        self.focus.map(|index| &self.decisions[index]).or_else(failed).or(self.decisions.first())
    }

    /// Whether all nodes are selected, and nothing in the code hangs on anything undecided.
    pub fn is_certain(&self) -> bool {
        !self.has_gaps
            && self
                .decisions
                .iter()
                .all(|it| it.verdict() == Verdict::Selected && it.operand_doubts.is_empty())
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
pub(super) fn is_passive(node: &Node) -> bool {
    const PASSIVE: [&str; 15] = [
        "MDNODE_SDNODE",
        "PSEUDO_PROBE",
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
    /// The nodes of the sample that become part of the instructions for `root`: those that are
    /// `named`, those that die with it, and their immediates. `dag` has those instructions.
    pub(super) fn covered(
        self,
        sample: &Dag,
        dag: &Dag,
        root: NodeId,
        named: Vec<NodeId>,
    ) -> Vec<NodeId> {
        let mut covered: IndexSet<_> = [root].into_iter().chain(named).collect();
        let (mut pending, mut seen) = (vec![root], FxHashSet::default());
        while let Some(node) = pending.pop().filter(|node| node.index() < sample.len()) {
            let operands = sample[node].operands.iter().map(|operand| operand.node);
            let dead = operands.filter(|&operand| !dag.is_alive(operand) && seen.insert(operand));
            pending.extend(dead);
            covered.extend((!is_passive(&sample[node])).then_some(node));
        }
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

    pub(super) fn intrinsic(self, dag: &Dag, node: NodeId) -> Option<RecordId> {
        Some(self.world.def(intrinsic_name(dag, &dag[node])?)?.id())
    }

    /// Fills in the decision, and gives the trial to go on with.
    pub(super) fn decide(
        self,
        subtarget: &Subtarget,
        sample: &Sample,
        dag: &mut Dag,
        decision: &mut Decision,
        detail: Detail,
    ) -> Option<Trial> {
        let (mut contenders, mut others): (Vec<Trial>, Vec<Trial>) = Default::default();
        let mut disabled = Vec::new();
        let is_taken = decision.hand.is_some() && decision.hook_doubts.is_empty();
        let candidates = match detail {
            Detail::Reasons => self.candidates(dag, decision.node).to_vec(),
            _ => self.plausible(dag, decision.node),
        };
        let mut run = Run { selector: self, subtarget, dag, root: decision.node };
        for id in candidates {
            let is_settled = contenders.last().is_some_and(|last| last.doubts.is_empty());
            if is_settled && detail == Detail::Winner {
                break;
            }
            if detail < Detail::Reasons
                && self.first_unmet(subtarget, &self.program(id).requirements).is_some()
            {
                disabled.push(id);
                continue;
            }
            let before = run.dag.checkpoint();
            let trial = run.try_pattern(id);
            // LLVM does not get this far, so the C++ of this pattern must leave no trace.
            if is_settled || is_taken {
                run.dag.roll_back(before);
            }
            // If all that an earlier contender hangs on holds, that one has won already.
            let is_asked =
                |doubt: &Doubt| trial.doubts.iter().any(|own| own.asks_the_same_as(doubt));
            if trial.failure.is_some() {
                others.extend((detail == Detail::Reasons).then_some(trial));
            } else if is_taken
                || contenders.iter().any(|earlier| earlier.doubts.iter().all(is_asked))
            {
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
        if contenders.is_empty() && decision.hand.is_none() {
            disabled.extend(others.iter().map(|trial| trial.pattern));
            decision.illegal_type = self.illegal_type_at(subtarget, run.dag, decision.node);
            decision.remedies = self.remedies(&mut run, decision.illegal_type, &disabled);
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

pub(super) fn built_in(name: &str) -> Option<&'static str> {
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
        "CONVERGENCECTRL_ANCHOR" => "CONVERGENCECTRL_ANCHOR",
        "CONVERGENCECTRL_ENTRY" => "CONVERGENCECTRL_ENTRY",
        "CONVERGENCECTRL_LOOP" => "CONVERGENCECTRL_LOOP",
        "CONVERGENCECTRL_GLUE" => "CONVERGENCECTRL_GLUE",
        "READ_REGISTER" | "WRITE_REGISTER" => "COPY",
        _ => return None,
    })
}
