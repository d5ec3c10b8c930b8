//! Changes the graph as LLVM's `SelectionDAG.cpp` does, at a cost that follows the change.
//!
//! Every change is written down, so a fork of the graph is a checkpoint to which it can return.

use super::{Dag, Node, NodeId, Use, Value};

/// The room between the heights of a node and its user, for the instructions that come between.
const HEIGHT_STEP: u64 = 1 << 12;

/// What undoes one change.
#[derive(Clone, Debug)]
pub(super) enum Change {
    Operand { user: NodeId, index: usize, old: Value },
    Node(NodeId, Box<Node>),
    Root(NodeId),
}

/// A state of a [`Dag`] to which it can return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint(usize);

impl Dag {
    /// Changes since an earlier call show as another checkpoint. Added nodes are no change.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.journal.len())
    }

    /// Undoes the changes since a checkpoint. The nodes that were added stay, but are not alive.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for change in self.journal.split_off(checkpoint.0).into_iter().rev() {
            match change {
                Change::Operand { user, index, old } => self.set_operand(user, index, old),
                Change::Node(id, old) => self.morph(id, *old),
                Change::Root(old) => self.move_root(old),
            }
        }
        self.journal.truncate(checkpoint.0);
    }

    /// Sets the node that keeps all others alive.
    pub fn set_root(&mut self, root: NodeId) {
        self.move_root(root);
        for node in self.operands_first(root) {
            let below = self[node].operands.iter().map(|operand| self.height(operand.node)).max();
            self.raise(node, below.map_or(0, |below| below + HEIGHT_STEP), false);
        }
    }

    fn move_root(&mut self, root: NodeId) {
        let old = std::mem::replace(&mut self.root, root);
        self.journal.push(Change::Root(old));
        self.refresh(root);
        self.refresh(old);
    }

    /// Makes a node alive or not, as its uses demand, and so on for its operands.
    fn refresh(&mut self, node: NodeId) {
        let is_stale = |dag: &Dag, node| {
            dag.is_alive(node) != (node == dag.root || !dag.uses(node).is_empty())
        };
        if !is_stale(self, node) {
            return;
        }
        let mut pending = vec![node];
        while let Some(user) = pending.pop() {
            if !is_stale(self, user) {
                continue;
            }
            let links = &mut self.links[user.index()];
            links.is_alive = !links.is_alive;
            let is_alive = links.is_alive;
            if is_alive {
                links.successor = None;
                self.revived.push(user);
            }
            for index in 0..self[user].operands.len() {
                let operand = self[user].operands[index];
                self.count_use(user, index, operand, is_alive);
                if is_alive {
                    self.raise(user, self.height(operand.node) + 1, true);
                }
                pending.push(operand.node);
            }
        }
    }

    fn count_use(&mut self, user: NodeId, index: usize, operand: Value, is_counted: bool) {
        let used = Use { user, operand: index as u32, result: operand.result };
        let uses = &mut self.links[operand.node.index()].uses;
        if is_counted {
            uses.push(used);
        } else if let Some(at) = uses.iter().rposition(|other| *other == used) {
            uses.remove(at);
        }
    }

    /// Makes a node at least this high, and its users that are alive higher if they must follow.
    fn raise(&mut self, node: NodeId, height: u64, with_users: bool) {
        if self.height(node) >= height {
            return;
        }
        let mut pending = vec![(node, height, 0)];
        while let Some((node, height, distance)) = pending.pop() {
            // Only a cycle, which faulty C++ can make, gives a longer path than there are nodes.
            if distance > self.nodes.len() {
                return;
            }
            if self.height(node) < height {
                self.links[node.index()].height = height;
                let users = self.uses(node).iter().filter(|_| with_users);
                pending.extend(users.map(|used| (used.user, height + 1, distance + 1)));
            }
        }
    }

    fn link(&mut self, user: NodeId, index: usize, operand: Value) {
        self.links[operand.node.index()].users.push(user);
        self.raise(user, self.height(operand.node) + 1, true);
        if self.is_alive(user) {
            self.count_use(user, index, operand, true);
            self.refresh(operand.node);
        }
    }

    fn unlink(&mut self, user: NodeId, index: usize, operand: Value) {
        if self.is_alive(user) {
            self.count_use(user, index, operand, false);
            self.refresh(operand.node);
        }
    }

    fn set_operand(&mut self, user: NodeId, index: usize, new: Value) {
        let old = std::mem::replace(&mut self.nodes[user.index()].operands[index], new);
        self.journal.push(Change::Operand { user, index, old });
        // The new operand comes first, so that what both reach never dies.
        self.link(user, index, new);
        self.unlink(user, index, old);
    }

    /// Makes a node another in place, so that its users keep it.
    fn morph(&mut self, id: NodeId, new: Node) {
        let operands = new.operands.clone();
        let old = std::mem::replace(&mut self.nodes[id.index()], new);
        operands.iter().enumerate().for_each(|(index, &operand)| self.link(id, index, operand));
        old.operands.iter().enumerate().for_each(|(index, &old)| self.unlink(id, index, old));
        self.journal.push(Change::Node(id, Box::new(old)));
    }

    /// LLVM's `MorphNodeTo`: gives an equal node if one is alive, and else changes this one.
    pub fn change(&mut self, id: NodeId, new: Node) -> NodeId {
        if let Some(equal) = self.find(&new, |other| other != id && self.is_alive(other)) {
            return equal;
        }
        if new.operands.is_empty() {
            self.leaves.insert(new.clone(), id);
        }
        self.morph(id, new);
        // It may have to be selected again.
        self.revived.push(id);
        id
    }

    /// Sets what a machine node only remarks. No checkpoint sees it.
    pub(crate) fn annotate(&mut self, id: NodeId, from: &Node) {
        let node = &mut self.nodes[id.index()];
        if node.is_machine() {
            (node.memory, node.flags) = (from.memory, from.flags);
        }
    }

    /// Makes the users of each first value use the second. Users that become equal become one.
    pub fn replace(&mut self, pairs: &[(Value, Value)]) {
        let mut changed = Vec::new();
        pairs.iter().for_each(|&(old, new)| self.redirect(old, new, &mut changed));
        while let Some(user) = changed.pop() {
            let is_twin = |other| other != user && self.is_alive(other) && self.is_alive(user);
            if let Some(twin) = self.find(&self[user], is_twin) {
                for result in 0..self[user].types.len() {
                    self.redirect(user.result(result), twin.result(result), &mut changed);
                }
            }
        }
    }

    /// Replaces each result of a node by that of another with the same number.
    pub fn replace_node(&mut self, old: NodeId, new: NodeId) {
        let results = 0..self[old].types.len().min(self[new].types.len());
        self.replace(&results.map(|at| (old.result(at), new.result(at))).collect::<Vec<_>>());
    }

    fn redirect(&mut self, old: Value, new: Value, changed: &mut Vec<NodeId>) {
        if old == new {
            return;
        }
        for at in 0..self.links[old.node.index()].users.len() {
            let user = self.links[old.node.index()].users[at];
            for index in 0..self[user].operands.len() {
                if self[user].operands[index] == old && user != new.node {
                    self.set_operand(user, index, new);
                    changed.push(user);
                }
            }
        }
        if old.node == self.root {
            self.move_root(new.node);
        }
        let successor = &mut self.links[old.node.index()].successor;
        if successor.is_none_or(|(result, _)| old.result <= result) {
            *successor = Some((old.result, new));
        }
    }

    /// The value itself while its node is alive, and else what has taken its place.
    pub fn current(&self, mut value: Value) -> Value {
        for _ in 0..self.nodes.len() {
            match self.links[value.node.index()].successor {
                Some((result, next)) if !self.is_alive(value.node) && result == value.result => {
                    value = next;
                }
                _ => break,
            }
        }
        value
    }

    /// The node itself while it is alive, and else the one that has taken its place.
    pub fn successor(&self, node: NodeId) -> NodeId {
        let result = self.links[node.index()].successor.map_or(0, |(result, _)| result);
        self.current(node.result(result as usize)).node
    }

    /// The nodes that came alive or changed since they were last taken.
    pub(crate) fn revived(&self) -> &[NodeId] {
        &self.revived
    }

    pub(crate) fn take_revived(&mut self) -> Vec<NodeId> {
        std::mem::take(&mut self.revived)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::dag::{Dag, Node, NodeId, Opcode, Type, Value};

    /// Each node that is alive, with its operands. Checks what the graph keeps about them.
    fn state(dag: &Dag) -> Vec<(NodeId, Vec<Value>)> {
        let mut alive = dag.operands_first(dag.root());
        alive.sort_unstable();
        for node in (0..dag.len()).map(NodeId::new) {
            let operands = alive.iter().flat_map(|&user| &dag[user].operands);
            assert_eq!(dag.is_alive(node), alive.contains(&node));
            assert_eq!(dag.uses(node).len(), operands.filter(|it| it.node == node).count());
            assert!(dag.uses(node).iter().all(|used| dag.height(used.user) > dag.height(node)));
        }
        alive.into_iter().map(|node| (node, dag[node].operands.to_vec())).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn edits_keep_the_uses_true_and_can_be_undone(pairs: [(u8, u8); 12], edits: [(u8, u8); 6]) {
            let mut dag = Dag::default();
            let mut values = vec![dag.constant(0, Type::I32), dag.constant(1, Type::I32)];
            for pair in pairs {
                let operands = [pair.0, pair.1].map(|at| values[usize::from(at) % values.len()]);
                values.push(dag.add(Node::new(Opcode::And, [Type::I32], operands)).into());
            }
            let root = dag.add(Node::new(Opcode::TokenFactor, [Type::CHAIN], values[8..].to_vec()));
            dag.set_root(root);
            let (before, checkpoint) = (state(&dag), dag.checkpoint());
            for edit in edits {
                let [old, new] = [edit.0, edit.1].map(|at| values[usize::from(at) % values.len()]);
                if !dag.operands_first(new.node).contains(&old.node) {
                    dag.replace(&[(old, new)]);
                    state(&dag);
                }
            }
            dag.roll_back(checkpoint);
            prop_assert_eq!(state(&dag), before);
        }
    }
}
