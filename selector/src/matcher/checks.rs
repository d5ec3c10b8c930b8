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

/// The bits of its other operand that must be known, for the `and` or `or` at `operation` to do
/// what it would do with `mask` as its constant. `None` if it cannot.
pub(super) fn mask_gap(dag: &Dag, operation: Value, mask: i64) -> Option<(Value, u128)> {
    let [operand, constant, ..] = dag[operation].operands[..] else { return None };
    let ty = dag.type_of(operand);
    // LLVM extends the pattern's 64 bits with zeros.
    let (wanted, found) =
        (ty.unsigned((mask as u64).into()), ty.unsigned(dag[constant].integer()?));
    (found & !wanted == 0).then_some((operand, wanted & !found))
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

    (!dag.can_fold(folded.node, path[1].node, root.node, true)).then_some(Obstacle::Cycle)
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
    let follows =
        |&node: &NodeId| dag.reaches(inputs.iter().map(|input| input.node).collect(), node, None);
    (!nodes.iter().any(follows)).then_some(inputs)
}
