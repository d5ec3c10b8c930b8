//! Leaves out the patterns that are for another type or other constants, without trying each.
//!
//! A target may have thousands of patterns for one opcode that differ only in those. Asking about
//! each of them would otherwise take quadratic time.

use std::sync::{Arc, Mutex};

use evaluate::RecordId;
use patterns::PatternId;
use rustc_hash::FxHashMap;

use super::Selector;
use super::emit::value_count;
use super::program::{Check, Program, Slot};
use crate::context::lock;
use crate::dag::{Dag, NodeId, Opcode, Type, Value};

/// The operand to take at each level, from the root down.
type Path = Vec<usize>;

/// Some patterns, by where they want literal constants and then by which.
type Sieve = FxHashMap<Vec<Path>, FxHashMap<Vec<i128>, Vec<PatternId>>>;

/// What decides a node's candidates, and the node's type if it has a value.
type Key = (Opcode, Option<RecordId>, Option<Type>);

/// The sieves that were needed so far.
#[derive(Default)]
pub(crate) struct Sieves(Mutex<FxHashMap<Key, Arc<Sieve>>>);

impl Selector<'_> {
    /// The candidates of a node, less some that surely fail before any C++ of theirs runs.
    pub(super) fn plausible(self, dag: &Dag, node: NodeId) -> Vec<PatternId> {
        let ty = (value_count(&dag[node]) > 0).then(|| dag.type_of(node.into()));
        let key = (dag[node].opcode.clone(), self.intrinsic(dag, node), ty);
        let known = lock(&self.cache.sieves.0).get(&key).cloned();
        let sieve = known.unwrap_or_else(|| {
            let sieve = Arc::new(self.sieve(self.candidates(dag, node), ty));
            lock(&self.cache.sieves.0).insert(key, sieve.clone());
            sieve
        });
        let mut plausible = Vec::new();
        for (paths, by_constants) in sieve.iter() {
            let reached: Option<Vec<_>> = paths.iter().map(|it| follow(dag, node, it)).collect();
            let Some(reached) = reached else { continue };
            if reached.iter().any(|&value| dag[value].is(Opcode::Opaque)) {
                plausible.extend(by_constants.values().flatten());
            } else {
                let constants: Option<Vec<_>> =
                    reached.iter().map(|&it| dag[it].integer()).collect();
                plausible
                    .extend(constants.and_then(|it| by_constants.get(&it)).into_iter().flatten());
            }
        }
        plausible.sort_unstable();
        plausible
    }

    fn sieve(self, candidates: &[PatternId], ty: Option<Type>) -> Sieve {
        let mut sieve = Sieve::default();
        for &id in candidates {
            let wanted = self.patterns.get(id).source().types().first().map(|&it| self.type_of(it));
            // Most patterns are for another type, and need never be compiled.
            if ty
                .zip(wanted)
                .is_some_and(|(ty, it)| ![ty, Type::CHAIN, Type::POINTER].contains(&it))
            {
                continue;
            }
            let program = self.program(id);
            let literals = program.steps.iter().filter_map(|step| match step.check {
                Check::Integer(value) => Some((path_to(program, step.slot), i128::from(value))),
                _ => None,
            });
            let (paths, constants) = literals.unzip();
            sieve.entry(paths).or_default().entry(constants).or_default().push(id);
        }
        sieve
    }
}

fn path_to(program: &Program, mut slot: Slot) -> Path {
    let mut path = Path::new();
    while slot != 0 {
        path.insert(0, program.parents[slot].1);
        slot = program.parents[slot].0;
    }
    path
}

/// The value at the end of a path, or the node on it whose operands are not shown.
fn follow(dag: &Dag, root: NodeId, path: &[usize]) -> Option<Value> {
    path.iter().try_fold(Value::from(root), |value, &index| match dag[value].is(Opcode::Opaque) {
        true => Some(value),
        false => dag[value].operands.get(index).copied(),
    })
}
