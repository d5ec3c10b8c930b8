//! A model of LLVM's SelectionDAG: what a sample means, and what the matcher and C++ code look at.
//!
//! Operands are in LLVM's order: the chain first, glue last, and a load or store has its `undef` offset.
//! Selection rewrites the graph as LLVM does, so the users of the node in hand are already machine nodes.

mod edit;
mod known_bits;
mod node;
mod opcode;
mod order;

use std::ops::Index;

use rustc_hash::FxHashMap;

pub use cpp::{NodeId, NodeValue as Value, ValueType as Type};
use edit::Change;
pub use edit::Checkpoint;
pub use known_bits::{Hints, KnownBits};
pub use node::{Flags, Indexing, Memory, Node, Ordering, Payload};
pub use opcode::Opcode;
pub use patterns::Extension;

/// Operand number `operand` of `user` is result number `result` of the used node: LLVM's `SDUse`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The node that has the operand.
    pub user: NodeId,
    /// Which of its operands.
    pub operand: u32,
    /// Which result of the used node that is.
    pub result: u32,
}

/// How one node is tied to the others.
#[derive(Clone, Debug, Default)]
struct Links {
    /// By the nodes that are alive, the oldest first.
    uses: Vec<Use>,
    /// Every node that has or had this one as an operand, alive or not.
    users: Vec<NodeId>,
    /// Greater than that of each operand.
    height: u64,
    is_alive: bool,
    /// What took the place of the first result that was replaced.
    successor: Option<(u32, Value)>,
}

/// The graph. Only nodes that the root reaches are alive and count as users, so adding a node
/// disturbs nothing, and no node is ever removed.
#[derive(Clone, Debug)]
pub struct Dag {
    nodes: Vec<Node>,
    links: Vec<Links>,
    leaves: FxHashMap<Node, NodeId>,
    root: NodeId,
    journal: Vec<Change>,
    /// The nodes that came alive since they were last taken.
    revived: Vec<NodeId>,
}

impl Default for Dag {
    fn default() -> Dag {
        Dag {
            nodes: vec![Node::new(Opcode::EntryToken, [Type::CHAIN], [])],
            links: vec![Links { is_alive: true, ..Links::default() }],
            leaves: FxHashMap::default(),
            root: Dag::ENTRY,
            journal: Vec::new(),
            revived: Vec::new(),
        }
    }
}

impl Dag {
    /// The `EntryToken`, where every chain starts.
    pub const ENTRY: NodeId = NodeId::new(0);

    /// Adds a node, or finds an equal one.
    pub fn add(&mut self, node: Node) -> NodeId {
        if let Some(found) = self.find(&node, |_| true) {
            return found;
        }
        if node.operands.is_empty() {
            self.leaves.insert(node.clone(), NodeId::new(self.nodes.len()));
        }
        self.add_distinct(node)
    }

    /// A node that LLVM would take for this one. One that makes glue is never shared.
    fn find(&self, node: &Node, is_wanted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        if node.types.last() == Some(&Type::GLUE) {
            return None;
        }
        let users = node.operands.iter().map(|operand| &self.links[operand.node.index()].users[..]);
        let leaf = || self.leaves.get(node).map(std::slice::from_ref);
        let candidates = users.min_by_key(|users| users.len()).or_else(leaf)?.iter().copied();
        let equal = candidates.filter(|&other| self[other].is_same_as(node) && is_wanted(other));
        equal.min_by_key(|&other| !self.is_alive(other))
    }

    /// Adds a node even if an equal one exists.
    pub fn add_distinct(&mut self, node: Node) -> NodeId {
        let id = NodeId::new(self.nodes.len());
        let mut height = 0;
        for operand in &node.operands {
            let links = &mut self.links[operand.node.index()];
            links.users.push(id);
            height = height.max(links.height + 1);
        }
        self.nodes.push(node);
        self.links.push(Links { height, ..Links::default() });
        id
    }

    /// A node without operands.
    pub fn leaf(&mut self, opcode: Opcode, ty: Type, payload: Payload) -> Value {
        self.add(Node::new(opcode, [ty], []).with(payload)).into()
    }

    /// A `Constant`. The value is cut to the width of the type.
    pub fn constant(&mut self, value: i128, ty: Type) -> Value {
        self.leaf(Opcode::Constant, ty, Payload::Integer(ty.wrap(value)))
    }

    /// A `TargetConstant`. The value is cut to the width of the type.
    pub fn target_constant(&mut self, value: i128, ty: Type) -> Value {
        self.leaf(Opcode::TargetConstant, ty, Payload::Integer(ty.wrap(value)))
    }

    /// A physical register by the name of its record, or register 0 for `None`.
    pub fn register(&mut self, name: Option<&str>, ty: Type) -> Value {
        self.leaf(Opcode::Register, ty, Payload::Register(name.map(Into::into)))
    }

    /// The undefined value of a type.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.leaf(Opcode::Undef, ty, Payload::None)
    }

    /// A machine node, by the name of the instruction's record.
    pub fn machine(
        &mut self,
        instruction: &str,
        types: impl IntoIterator<Item = Type>,
        operands: impl IntoIterator<Item = Value>,
    ) -> NodeId {
        self.add(Node::new(Opcode::Machine(instruction.into()), types, operands))
    }

    /// How many nodes were ever added.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The node that all others lead to.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The type of a value. A result that the node lacks is `untyped`.
    pub fn type_of(&self, value: Value) -> Type {
        self[value.node].types.get(value.result as usize).copied().unwrap_or(Type::UNTYPED)
    }

    /// The uses of all results of a node, chain and glue too.
    pub fn uses(&self, node: NodeId) -> &[Use] {
        &self.links[node.index()].uses
    }

    /// Whether the root reaches a node.
    pub fn is_alive(&self, node: NodeId) -> bool {
        self.links[node.index()].is_alive
    }

    /// How often one result is used.
    pub fn use_count(&self, value: Value) -> usize {
        self.uses(value.node).iter().filter(|used| used.result == value.result).count()
    }
}

impl Index<NodeId> for Dag {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Index<Value> for Dag {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self[value.node]
    }
}
