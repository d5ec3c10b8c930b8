//! Selects a whole DAG in the order of LLVM's `SelectionDAGISel.cpp`: `PreprocessISelDAG`, and then
//! for each node, users first, the target's `Select`, which hands most nodes to the matcher.
//!
//! A hook first runs on what is known. If a change of the DAG hangs on something unknown, it is
//! undone, the hook runs again along its likeliest path, and the decision is conditional.

use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::emit;
use super::listing::{Origin, list};
use super::queue::Queue;
use super::run::Doubt;
use super::select::{built_in, is_passive, needs_selection};
use super::{Decision, Detail, Hand, Rewrite, Selection, Selector, Subtarget, Verdict, text};
use crate::cpp::{Effects, Following, Hook, Hooks, Undecided};
use crate::dag::{Checkpoint, Dag, Node, NodeId, Opcode};
use crate::sample::Sample;

struct Block<'a> {
    selector: Selector<'a>,
    subtarget: &'a Subtarget,
    hooks: &'a Hooks<'a>,
    sample: &'a Sample,
    detail: Detail,
    /// A node's decision comes before those of the nodes that its `Select` hands to the matcher.
    /// It is `None` if nothing was decided for it.
    decisions: Vec<Option<Decision>>,
    /// Later entries for a node count.
    origins: Vec<(NodeId, Origin)>,
    /// The nodes that the matcher has seen in the current turn.
    matched: FxHashSet<NodeId>,
    rewrites: Vec<Rewrite>,
    focus: Option<NodeId>,
}

/// All that a turn can return to.
#[derive(Clone, Copy)]
struct Turn {
    node: NodeId,
    /// The index of the node's decision.
    slot: usize,
    checkpoint: Checkpoint,
    origins: usize,
    first_new_node: usize,
}

impl Selector<'_> {
    /// The code for a sample, and how each of its nodes was decided.
    pub fn select(self, subtarget: &Subtarget, sample: &Sample, detail: Detail) -> Selection {
        let hooks = Hooks::new(subtarget.interpreter(), self.world, self.target, &sample.dag);
        let mut block = Block {
            hooks: &hooks,
            selector: self,
            subtarget,
            sample,
            detail,
            decisions: Vec::new(),
            origins: Vec::new(),
            matched: FxHashSet::default(),
            rewrites: Vec::new(),
            focus: sample.focus,
        };
        let mut dag = sample.dag.clone();
        let unfollowed = block.preprocess(&mut dag);
        let ran_out = block.select_all(&mut dag);
        block.finish(&dag, unfollowed.into_iter().chain(ran_out))
    }
}

impl Block<'_> {
    fn preprocess(&mut self, dag: &mut Dag) -> Option<Undecided> {
        let before = dag.checkpoint();
        let mut run = |following| {
            self.hooks.preprocess(dag, following).inspect_err(|_| dag.roll_back(before))
        };
        let (effects, undecided) = match run(Following::Exactly) {
            Ok(effects) => (effects, None),
            Err(undecided) => (run(Following::Likeliest).unwrap_or_default(), Some(undecided)),
        };
        for (node, place) in effects.replaced {
            if self.rewrites.iter().all(|earlier| earlier.node != node) {
                self.rewrites.push(Rewrite { node, hook: Hook::Preprocess, place });
            }
        }
        undecided
    }

    fn select_all(&mut self, dag: &mut Dag) -> Option<Undecided> {
        let mut queue = Queue::new(dag);
        // C++ may make a node that needs the same again.
        for _ in 0..8 * dag.len() + 100 {
            self.focus = self.focus.map(|focus| match self.decision_at(focus) {
                Some(_) => focus,
                None => dag.successor(focus),
            });
            let node = queue.next(dag, |node| self.matched.contains(&node))?;
            let is_leaf = dag[node].operands.is_empty() || node == dag.root();
            if needs_selection(dag, node) || !is_leaf && !dag[node].is(Opcode::Opaque) {
                self.turn(dag, node);
            }
            if self.is_stuck() {
                return None;
            }
        }
        let reason = "selection keeps making new nodes".to_owned();
        Some(Undecided { name: Hook::Select.to_string(), reason, place: None, likely: None })
    }

    fn decision_at(&self, node: NodeId) -> Option<&Decision> {
        self.decisions.iter().flatten().find(|decision| decision.node == node)
    }

    /// Without a pattern for the sample's own node there is no code to show, and its operands might
    /// be folded once a pattern exists.
    fn is_stuck(&self) -> bool {
        self.focus
            .and_then(|focus| self.decision_at(focus))
            .is_some_and(|it| it.verdict() == Verdict::None)
    }

    fn blank(&self, dag: &Dag, node: NodeId) -> Decision {
        Decision {
            node,
            text: text::term(self.selector, dag, &self.sample.labels, node.into()),
            hand: None,
            hook_doubts: Vec::new(),
            operand_doubts: Vec::new(),
            is_passive: is_passive(&dag[node]),
            contenders: Vec::new(),
            likeliest: 0,
            built_in: None,
            covered: vec![node],
            losers: Vec::new(),
            candidates: Vec::new(),
            remedies: Vec::new(),
            illegal_type: None,
            other_readings: Vec::new(),
            footprint: super::reach::footprint(dag, node),
        }
    }

    fn undo(&mut self, dag: &mut Dag, turn: Turn) {
        dag.roll_back(turn.checkpoint);
        self.decisions.truncate(turn.slot);
        self.decisions.push(None);
        self.origins.truncate(turn.origins);
        self.matched.clear();
    }

    fn turn(&mut self, dag: &mut Dag, node: NodeId) {
        let mut doubts = Vec::from_iter(self.relax(dag, node).map(|it| Doubt::of_hook(it, false)));
        let turn = Turn {
            node,
            slot: self.decisions.len(),
            checkpoint: dag.checkpoint(),
            origins: self.origins.len(),
            first_new_node: dag.len(),
        };
        let (mut following, mut undecided) = (Following::Exactly, None);
        let mut effects = self.run_select(dag, turn, following, &doubts);
        if let Err(cause) = effects {
            doubts.push(Doubt::of_hook(cause.clone(), false));
            (following, undecided) = (Following::Likeliest, Some(cause));
            effects = self.run_select(dag, turn, following, &doubts);
        }
        let effects = effects.unwrap_or_else(|_| {
            self.undo(dag, turn);
            self.select_code(dag, node, turn, &doubts);
            Effects::default()
        });
        if self.decisions[turn.slot].is_none() {
            let decision = self.hand_decision(dag, turn, following, effects, &doubts);
            self.decisions[turn.slot] = decision.map(|mut decision| {
                let likely = decision.hook_doubts.last_mut().filter(|_| undecided.is_some());
                likely.into_iter().for_each(|doubt| doubt.is_likely = decision.hand.is_some());
                decision
            });
        }
    }

    /// Runs the target's `Select` from the start of the turn.
    fn run_select(
        &mut self,
        dag: &mut Dag,
        turn: Turn,
        following: Following,
        doubts: &[Doubt],
    ) -> Result<Effects, Undecided> {
        self.undo(dag, turn);
        let hooks = self.hooks;
        let mut select_code = |dag: &mut Dag, node| self.select_code(dag, node, turn, doubts);
        let effects = hooks.select(dag, turn.node, following, &mut select_code)?;
        let is_left = dag.is_alive(turn.node) && needs_selection(dag, turn.node);
        if is_left && !self.matched.contains(&turn.node) {
            let reason = "it returns without selecting the node".to_owned();
            let place = self.subtarget.interpreter().library().hook(Hook::Select).pop();
            return Err(Undecided { name: Hook::Select.to_string(), reason, place, likely: None });
        }
        let origin = |place| Origin { decision: turn.slot, place: Some(place) };
        self.origins
            .extend(effects.made.iter().map(|(node, place)| (*node, origin(place.clone()))));
        Ok(effects)
    }

    /// The decision for a node that `Select` did not hand to the matcher, if there is anything to say.
    fn hand_decision(
        &mut self,
        dag: &mut Dag,
        turn: Turn,
        following: Following,
        effects: Effects,
        doubts: &[Doubt],
    ) -> Option<Decision> {
        let place_in = |places: &[(NodeId, _)], wanted| {
            places.iter().rfind(|(node, _)| *node == wanted).map(|(_, place)| Clone::clone(place))
        };
        let successor = dag.successor(turn.node);
        let made_at = place_in(&effects.made, successor);
        let replaced_at = place_in(&effects.replaced, turn.node);
        let makes_code = effects.made.iter().any(|&(node, _)| dag.is_alive(node));
        let is_rewrite = made_at.is_none()
            && successor != turn.node
            && !is_passive_by_hand(dag, successor, turn);
        if let (true, Some(place)) = (is_rewrite, replaced_at.clone()) {
            self.rewrites.push(Rewrite { node: turn.node, hook: Hook::Select, place });
            if !makes_code && doubts.is_empty() {
                return None;
            }
        }
        let last_made =
            || effects.made.last().filter(|_| makes_code).map(|(_, place)| place.clone());
        let instruction = dag[successor].opcode.instruction().map(|name| name.to_string());
        let hand =
            made_at.or(replaced_at).or_else(last_made).map(|place| Hand { instruction, place });
        if hand.is_none() && doubts.is_empty() {
            return None;
        }

        // The node and the patterns that lose to the hook are described as they were before it ran.
        let tries_patterns = self.detail > Detail::Winner || !doubts.is_empty();
        let goes_back = tries_patterns || turn.node.index() >= self.sample.dag.len();
        if goes_back {
            self.undo(dag, turn);
        }
        let before = if goes_back { &*dag } else { &self.sample.dag };
        let mut decision =
            Decision { hand, hook_doubts: doubts.to_vec(), ..self.blank(before, turn.node) };
        if tries_patterns && !decision.is_passive {
            self.selector.decide(self.subtarget, self.sample, dag, &mut decision, self.detail);
        }
        if goes_back && self.run_select(dag, turn, following, doubts).is_err() {
            self.undo(dag, turn);
        }
        decision.covered = self.selector.covered(&self.sample.dag, dag, turn.node, Vec::new());
        Some(decision)
    }

    /// LLVM selects a strict operation as the ordinary one, where the target has no use for it.
    fn relax(&mut self, dag: &mut Dag, node: NodeId) -> Option<Undecided> {
        let relaxed = match dag[node].opcode.generic_name()?.strip_prefix("STRICT_")? {
            "FSETCC" | "FSETCCS" => Opcode::named("ISD::SETCC"),
            name => Opcode::named(&format!("ISD::{name}")),
        };
        let answer = self.subtarget.interpreter().relaxes(self.selector.world, dag, node);
        if let (Some(true), [chain, operands @ ..]) =
            (answer.truth(), &dag[node].operands.clone()[..])
        {
            dag.replace(&[(node.result(1), *chain)]);
            let plain = Node::new(relaxed, [dag.type_of(node.into())], operands.iter().copied());
            let changed = dag.change(node, Node { flags: dag[node].flags, ..plain });
            dag.replace_node(node, changed);
        }
        answer.undecided()
    }

    /// What the generated `SelectCode` does.
    fn select_code(&mut self, dag: &mut Dag, node: NodeId, turn: Turn, doubts: &[Doubt]) {
        self.matched.insert(node);
        if is_passive(&dag[node]) {
            return;
        }
        let name = dag[node].opcode.generic_name().unwrap_or_default().to_ascii_uppercase();
        if let (true, Some(&operand)) = (name.starts_with("ASSERT"), dag[node].operands.first()) {
            return dag.replace(&[(node.into(), operand)]);
        }
        let is_own = node == turn.node && self.decisions[turn.slot].is_none();
        let slot = if is_own { turn.slot } else { self.decisions.len() };
        self.decisions.extend((!is_own).then_some(None));
        let hook_doubts = if is_own { doubts.to_vec() } else { Vec::new() };
        let mut decision =
            Decision { built_in: built_in(&name), hook_doubts, ..self.blank(dag, node) };
        let (selector, first_new_node) = (self.selector, dag.len());
        if let Some(instruction) = decision.built_in {
            let old = dag[node].clone();
            let new = dag.machine(instruction, old.types, old.operands);
            dag.replace_node(node, new);
        } else if let Some(mut trial) =
            selector.decide(self.subtarget, self.sample, dag, &mut decision, self.detail)
        {
            let slots = selector.program(trial.pattern).covered.iter();
            let named = slots.map(|&slot| trial.values[slot].node).collect();
            let undecided = emit(selector, self.subtarget, dag, &mut trial);
            decision
                .operand_doubts
                .extend(undecided.into_iter().map(|it| Doubt::of_hook(it, false)));
            decision.covered = selector.covered(&self.sample.dag, dag, node, named);
        }
        // A node of an undone run may have been found again, so the new ones are not all.
        let mut made: Vec<NodeId> = (first_new_node..dag.len()).map(NodeId::new).collect();
        made.extend(
            dag.revived()
                .iter()
                .filter(|&&node| (turn.first_new_node..first_new_node).contains(&node.index())),
        );
        self.origins
            .extend(made.into_iter().map(|node| (node, Origin { decision: slot, place: None })));
        self.decisions[slot] = Some(decision);
    }

    /// `unfollowed` is what hangs over the whole DAG.
    fn finish(mut self, dag: &Dag, unfollowed: impl Iterator<Item = Undecided>) -> Selection {
        let is_stuck = self.is_stuck();
        let mut count = 0;
        let number = |decision: &Option<Decision>| {
            count += usize::from(decision.is_some());
            decision.as_ref().map(|_| count - 1)
        };
        let numbers: Vec<Option<usize>> = self.decisions.iter().map(number).collect();
        let renumber = |(node, origin): (NodeId, Origin)| {
            Some((node, Origin { decision: numbers[origin.decision]?, ..origin }))
        };
        let origins: FxHashMap<_, _> = self.origins.drain(..).filter_map(renumber).collect();
        let mut decisions: Vec<Decision> = self.decisions.drain(..).flatten().collect();
        let focus = decisions.iter().position(|decision| Some(decision.node) == self.focus);
        for undecided in unfollowed {
            if decisions.is_empty() {
                decisions.push(self.blank(dag, self.focus.unwrap_or(dag.root())));
            }
            decisions[focus.unwrap_or(0)].hook_doubts.push(Doubt::of_hook(undecided, false));
        }
        if let Some(main) = decisions.get_mut(focus.unwrap_or(0)) {
            let others = self.sample.gaps.iter().flat_map(|gap| &gap.other_roots);
            main.other_readings = others.cloned().collect();
            if !self.sample.is_logged && main.illegal_type.is_none() {
                main.illegal_type =
                    self.selector.illegal_types(self.subtarget, self.sample).first().copied();
            }
        }
        Selection {
            has_gaps: !self.sample.gaps.is_empty() || self.subtarget.unapplied.is_some(),
            lines: if is_stuck {
                Vec::new()
            } else {
                list(self.selector, dag, &decisions, &origins)
            },
            decisions,
            focus,
            rewrites: self.rewrites,
        }
    }
}

/// Whether what took a node's place needs no decision of its own: a copy, or a value that was there.
fn is_passive_by_hand(dag: &Dag, successor: NodeId, turn: Turn) -> bool {
    successor.index() < turn.first_new_node
        || is_passive(&dag[successor]) && !dag[successor].is_machine()
}
