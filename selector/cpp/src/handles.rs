//! The numbers by which running code holds the nodes of its host.

/// A node of the host's DAG: LLVM's `SDNode *`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);

impl NodeId {
    /// The node with this number.
    pub const fn new(index: usize) -> NodeId {
        NodeId(index as u32)
    }

    /// Its number, counted from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// One of its results.
    pub fn result(self, result: usize) -> NodeValue {
        NodeValue { node: self, result: result as u32 }
    }
}

/// One result of a node: LLVM's `SDValue`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeValue {
    /// The node.
    pub node: NodeId,
    /// Which of its results.
    pub result: u32,
}

impl From<NodeId> for NodeValue {
    fn from(node: NodeId) -> NodeValue {
        node.result(0)
    }
}
