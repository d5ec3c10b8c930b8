//! A model of LLVM's SelectionDAG: what a sample means, and what the matcher and C++ code look at.
//!
//! Operands are in LLVM's order: the chain first, glue last, and a load or store has its `undef` offset.
//! Selection rewrites the graph as LLVM does, so the users of the node in hand are already machine nodes.

mod known_bits;
mod node;
mod opcode;

use std::ops::Index;

use rustc_hash::FxHashMap;

pub use cpp::{NodeId, NodeValue as Value, ValueType as Type};
pub use known_bits::KnownBits;
pub use node::{Flags, Indexing, Memory, Node, Ordering, Payload};
pub use opcode::Opcode;
pub use patterns::Extension;

/// Operand number `operand` of `user` is result number `result` of the used node: LLVM's `SDUse`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: NodeId,
    pub operand: u32,
    pub result: u32,
}

/// The graph. Only nodes that the root reaches count as users, so adding a node disturbs nothing.
#[derive(Clone, Debug)]
pub struct Dag {
    nodes: Vec<Node>,
    uses: Vec<Vec<Use>>,
    shared: FxHashMap<Node, NodeId>,
    root: NodeId,
}

impl Default for Dag {
    fn default() -> Dag {
        let entry = Node::new(Opcode::EntryToken, [Type::CHAIN], []);
        Dag {
            nodes: vec![entry],
            uses: vec![Vec::new()],
            shared: FxHashMap::default(),
            root: Dag::ENTRY,
        }
    }
}

impl Dag {
    /// The `EntryToken`, where every chain starts.
    pub const ENTRY: NodeId = NodeId::new(0);

    /// Adds a node, or finds an equal one. As in LLVM, a node that makes glue is never shared.
    pub fn add(&mut self, node: Node) -> NodeId {
        if node.types.last() == Some(&Type::GLUE) {
            return self.add_distinct(node);
        }
        if let Some(&found) = self.shared.get(&node)
            && self[found] == node
        {
            return found;
        }
        let id = self.add_distinct(node.clone());
        self.shared.insert(node, id);
        id
    }

    /// Adds a node even if an equal one exists.
    pub fn add_distinct(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.uses.push(Vec::new());
        NodeId::new(self.nodes.len() - 1)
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

    pub fn root(&self) -> NodeId {
        self.root
    }

    /// Sets the node that keeps all others alive, and counts the uses again.
    pub fn set_root(&mut self, root: NodeId) {
        self.root = root;
        self.uses.iter_mut().for_each(Vec::clear);
        for user in self.operands_first(root) {
            for (operand, value) in self.nodes[user.index()].operands.iter().enumerate() {
                let operand = operand as u32;
                self.uses[value.node.index()].push(Use { user, operand, result: value.result });
            }
        }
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

    /// Makes the users of each first value use the second, and counts the uses again.
    pub fn replace(&mut self, pairs: &[(Value, Value)]) {
        let mut root = self.root;
        for &(old, new) in pairs {
            for used in &self.uses[old.node.index()] {
                if used.result == old.result {
                    self.nodes[used.user.index()].operands[used.operand as usize] = new;
                }
            }
            if old.node == self.root {
                root = new.node;
            }
        }
        self.set_root(root);
    }

    /// The type of a value. A result that the node lacks is `untyped`.
    pub fn type_of(&self, value: Value) -> Type {
        self[value.node].types.get(value.result as usize).copied().unwrap_or(Type::UNTYPED)
    }

    /// The uses of all results of a node, chain and glue too.
    pub fn uses(&self, node: NodeId) -> &[Use] {
        &self.uses[node.index()]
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
