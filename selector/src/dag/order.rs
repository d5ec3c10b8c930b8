//! Which nodes come before which.

use rustc_hash::FxHashSet;

use super::{Dag, NodeId, Type, Value};

impl Dag {
    /// Greater than that of every node that this one reaches, while it is alive.
    pub(crate) fn height(&self, node: NodeId) -> u64 {
        self.links[node.index()].height
    }

    /// The nodes that `from` reaches, itself too, each after its operands.
    pub fn operands_first(&self, from: NodeId) -> Vec<NodeId> {
        let mut order = Vec::new();
        let mut seen = vec![false; self.nodes.len()];
        let mut stack = vec![(from, 0)];
        seen[from.index()] = true;
        while let Some((node, next)) = stack.pop() {
            let Some(operand) = self[node].operands.get(next) else {
                order.push(node);
                continue;
            };
            stack.push((node, next + 1));
            if !std::mem::replace(&mut seen[operand.node.index()], true) {
                stack.push((operand.node, 0));
            }
        }
        order
    }

    /// The nodes that are alive, as LLVM sorts them before it selects from the last to the first:
    /// the leaves, and then each node as soon as its last operand has had its turn.
    pub(crate) fn selection_order(&self) -> Vec<NodeId> {
        let mut waiting: Vec<usize> = self.nodes.iter().map(|node| node.operands.len()).collect();
        let all = (0..self.nodes.len()).map(NodeId::new);
        let mut order: Vec<_> =
            all.filter(|&node| self.is_alive(node) && waiting[node.index()] == 0).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            let mut users: Vec<NodeId> = self.uses(node).iter().map(|used| used.user).collect();
            // LLVM keeps the newest use first.
            users.sort_unstable_by(|a, b| b.cmp(a));
            for user in users {
                waiting[user.index()] -= 1;
                order.extend((waiting[user.index()] == 0).then_some(user));
            }
        }
        order
    }

    /// Whether one of `from` is `goal` or reaches it, on a path that avoids `barrier`.
    pub(crate) fn reaches(
        &self,
        mut from: Vec<NodeId>,
        goal: NodeId,
        barrier: Option<NodeId>,
    ) -> bool {
        let mut seen = FxHashSet::from_iter(barrier);
        while let Some(node) = from.pop() {
            if node == goal {
                return true;
            }
            let may_reach = self.height(node) > self.height(goal) || !self.is_alive(node);
            if may_reach && seen.insert(node) {
                from.extend(self[node].operands.iter().map(|operand| operand.node));
            }
        }
        false
    }

    /// The node that takes the glue of this one.
    pub(crate) fn glued_user(&self, node: NodeId) -> Option<NodeId> {
        let is_glue = |result: u32| self.type_of(node.result(result as usize)) == Type::GLUE;
        self.uses(node).iter().find(|used| is_glue(used.result)).map(|used| used.user)
    }

    /// LLVM's `IsLegalToFold`: whether `folded` can become part of `user` in the instruction for
    /// `root`, without that coming both before and after another node.
    pub(crate) fn can_fold(
        &self,
        folded: NodeId,
        user: NodeId,
        root: NodeId,
        skips_chains: bool,
    ) -> bool {
        if self.uses(folded).iter().all(|used| used.user == user) {
            return true;
        }
        // Glued nodes are scheduled as one, so a cycle through any of them counts, and so do their chains.
        let glued = std::iter::successors(Some(root), |&node| self.glued_user(node));
        let last = glued.take(self.nodes.len()).last().unwrap_or(root);
        let counts = |operand: &&Value| {
            let is_skipped = skips_chains && last == root && self.type_of(**operand) == Type::CHAIN;
            operand.node != folded && !is_skipped
        };
        let operands = [user, last].into_iter().flat_map(|node| &self[node].operands);
        !self.reaches(operands.filter(counts).map(|it| it.node).collect(), folded, Some(user))
    }
}
