//! The order in which nodes are selected: each after all its users, while the DAG changes.

use crate::dag::{Dag, NodeId};

pub(super) struct Queue {
    /// The next is last. A node may be here twice.
    stack: Vec<NodeId>,
    is_waiting: Vec<bool>,
}

impl Queue {
    pub(super) fn new(dag: &mut Dag) -> Queue {
        dag.take_revived();
        let stack = dag.selection_order();
        let mut is_waiting = vec![false; dag.len()];
        stack.iter().for_each(|node| is_waiting[node.index()] = true);
        Queue { stack, is_waiting }
    }

    /// `is_settled` says which of the nodes that came alive need no turn.
    pub(super) fn next(
        &mut self,
        dag: &mut Dag,
        is_settled: impl Fn(NodeId) -> bool,
    ) -> Option<NodeId> {
        self.is_waiting.resize(dag.len(), false);
        let mut new = dag.take_revived();
        new.retain(|&node| dag.is_alive(node) && !dag[node].is_machine() && !is_settled(node));
        new.retain(|node| !std::mem::replace(&mut self.is_waiting[node.index()], true));
        new.sort_by_key(|&node| dag.height(node));
        self.stack.extend(new);
        while let Some(node) = self.stack.pop() {
            // The heights rule out a cycle, which faulty C++ could make.
            let goes_first = |&user: &NodeId| {
                self.is_waiting[user.index()] && dag.height(user) > dag.height(node)
            };
            if !self.is_waiting[node.index()] {
                continue;
            }
            if let Some(user) = dag.uses(node).iter().map(|used| used.user).find(goes_first) {
                self.stack.extend([node, user]);
                continue;
            }
            self.is_waiting[node.index()] = false;
            if dag.is_alive(node) && !dag[node].is_machine() {
                return Some(node);
            }
        }
        None
    }
}
