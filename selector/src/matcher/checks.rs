//! The checks that LLVM's selector makes itself, with no help from a target.

use super::Selector;
use crate::dag::{Dag, Indexing, NodeId, Opcode, Payload, Type, Value};
use patterns::BuiltinCheck;

/// Whether a node is as a field of a fragment demands.
pub(super) fn field_holds(
    selector: Selector<'_>,
    dag: &Dag,
    node: NodeId,
    check: &BuiltinCheck,
) -> bool {
    let uses = || dag.use_count(node.into());
    match (check, dag[node].memory) {
        (BuiltinCheck::NoUse, _) => uses() == 0,
        (BuiltinCheck::OneUse, _) => uses() == 1,
        (_, None) => false,
        (BuiltinCheck::AddressSpaces(spaces), Some(memory)) => {
            spaces.contains(&memory.address_space.into())
        }
        (&BuiltinCheck::MinAlignment(bytes), Some(memory)) => {
            i128::from(memory.alignment) >= bytes.into()
        }
        (&BuiltinCheck::MemoryType(ty), Some(memory)) => memory.ty == selector.type_of(ty),
        (&BuiltinCheck::ScalarMemoryType(ty), Some(memory)) => {
            memory.ty.scalar() == selector.type_of(ty)
        }
        (BuiltinCheck::Unindexed, Some(memory)) => memory.indexing == Indexing::Unindexed,
        (&BuiltinCheck::Extension(extension), Some(memory)) => memory.extension == extension,
        (&BuiltinCheck::Truncating(wanted), Some(memory)) => memory.is_truncating == wanted,
        (&BuiltinCheck::Ordering(ordering), Some(memory)) => memory.ordering == ordering.into(),
        (&BuiltinCheck::AcquireOrStronger(wanted), Some(memory)) => {
            memory.ordering.acquires() == wanted
        }
        (&BuiltinCheck::ReleaseOrStronger(wanted), Some(memory)) => {
            memory.ordering.releases() == wanted
        }
    }
}

/// Whether the `and` or `or` at `operation` does what it would do with `mask` as its constant.
pub(super) fn mask_fits(dag: &Dag, operation: Value, is_and: bool, mask: i64) -> Option<bool> {
    let [operand, constant, ..] = dag[operation].operands[..] else { return Some(false) };
    let Some(constant) = dag[constant].integer() else { return Some(false) };
    let ty = dag.type_of(operand);
    // LLVM extends the pattern's 64 bits with zeros.
    let (wanted, found) = (ty.unsigned((mask as u64).into()), ty.unsigned(constant));
    if found & !wanted != 0 {
        return Some(false);
    }
    let known = dag.known_bits(operand);
    if is_and { known.are_zero(wanted & !found) } else { known.are_one(wanted & !found) }
}

/// `immAllOnesV` and `immAllZerosV`, which look through bitcasts and ignore undefined lanes.
pub(super) fn is_uniform(dag: &Dag, mut value: Value, is_ones: bool) -> bool {
    while let (true, Some(&source)) = (dag[value].is(Opcode::Bitcast), dag[value].operands.first())
    {
        value = source;
    }
    let node = &dag[value];
    let ty = dag.type_of(value);
    let mut lanes = node.operands.iter().filter(|&&lane| !dag[lane].is(Opcode::Undef)).peekable();
    let wanted = -i128::from(is_ones);
    (node.is(Opcode::BuildVector) || node.is(Opcode::SplatVector))
        && lanes.peek().is_some()
        && lanes.all(|&lane| match dag[lane].payload {
            Payload::Integer(lane) => ty.wrap(lane) == wanted,
            Payload::Float(bits) => bits == wanted as u64,
            _ => false,
        })
}

/// Why a chained node cannot become part of its user's instruction.
#[derive(Clone, Copy, Debug)]
pub(super) enum Obstacle {
    /// This value, the node's own or one on the way to it, is needed elsewhere too.
    Shared(Value),
    /// The instruction would have to come both before and after another node.
    Cycle,
}

/// `path` leads from the chained node to the root of the pattern.
pub(super) fn folding_obstacle(dag: &Dag, path: &[Value]) -> Option<Obstacle> {
    let [folded, ref between @ .., root] = *path else { return None };
    let value_uses = |node: NodeId| {
        dag.uses(node)
            .iter()
            .filter(|used| dag.type_of(node.result(used.result as usize)) != Type::CHAIN)
            .count()
    };
    if let Some(&shared) = between.iter().find(|value| value_uses(value.node) > 1) {
        return Some(Obstacle::Shared(shared));
    }
    if dag.use_count(folded) != 1 {
        return Some(Obstacle::Shared(folded));
    }

    // Glued nodes are scheduled as one, so a cycle through any of them counts, and so do their chains.
    let glued_user = |&node: &NodeId| {
        let is_glue = |result: u32| dag.type_of(node.result(result as usize)) == Type::GLUE;
        dag.uses(node).iter().find(|used| is_glue(used.result)).map(|used| used.user)
    };
    let last = std::iter::successors(Some(root.node), glued_user).last().unwrap_or(root.node);
    let user = path[1].node;
    let mut pending: Vec<NodeId> = [user, last]
        .iter()
        .flat_map(|&node| dag[node].operands.iter())
        .filter(|&&operand| {
            operand.node != folded.node
                && (last != root.node || dag.type_of(operand) != Type::CHAIN)
        })
        .map(|operand| operand.node)
        .collect();
    let mut seen = rustc_hash::FxHashSet::from_iter([user]);
    while let Some(node) = pending.pop() {
        if node == folded.node {
            return Some(Obstacle::Cycle);
        }
        if seen.insert(node) {
            pending.extend(dag[node].operands.iter().map(|operand| operand.node));
        }
    }
    None
}

/// The chains that one instruction for all of `nodes` must follow, unless one of them follows it.
pub(super) fn input_chains(dag: &Dag, nodes: &[NodeId]) -> Option<Vec<Value>> {
    let mut pending: Vec<Value> =
        nodes.iter().rev().filter_map(|&node| dag[node].operands.first().copied()).collect();
    if nodes.len() == 1 {
        return Some(pending);
    }
    let mut seen = rustc_hash::FxHashSet::from_iter(nodes.iter().copied().chain([Dag::ENTRY]));
    let mut inputs = Vec::new();
    while let Some(chain) = pending.pop() {
        if dag.type_of(chain) != Type::CHAIN || !seen.insert(chain.node) {
            continue;
        }
        if dag[chain].is(Opcode::TokenFactor) {
            pending.extend(dag[chain].operands.iter().copied());
        } else {
            inputs.push(chain);
        }
    }
    let follows = |input: &Value| {
        dag.operands_first(input.node).iter().any(|earlier| nodes.contains(earlier))
    };
    (!inputs.iter().any(follows)).then_some(inputs)
}
