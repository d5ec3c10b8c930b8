//! Finds patterns by the opcode that they are tried for.

use std::sync::Arc;

use evaluate::RecordId;
use rustc_hash::FxHashMap;

use super::compiled::Root;
use super::unit::UnitKind;
use super::{NodeKind, PatternId, PatternSet};

#[derive(Default)]
pub(crate) struct Index {
    pub(crate) by_opcode: FxHashMap<Arc<str>, Vec<PatternId>>,
    /// The `DefaultOps` of each operand, by the position of its unit.
    pub(crate) defaults: FxHashMap<RecordId, usize>,
}

impl Index {
    pub(crate) fn new(set: &PatternSet) -> Self {
        let mut index = Self::default();
        for (root, ids) in &set.ranking.by_root {
            let first = set.get(ids[0]).source();
            match (root, first.kind()) {
                (Root::Opcode(_), _) => index.add(first.opcode().unwrap_or_default(), ids),
                (_, NodeKind::Intrinsic(_)) => {}
                _ => ids.iter().for_each(|&id| index.add_leaf(set, id)),
            }
        }
        for ids in index.by_opcode.values_mut() {
            ids.sort_unstable();
            ids.dedup();
        }
        let units = set.ranking.units.iter().enumerate().rev();
        let defaults = units.take_while(|(_, compiled)| compiled.unit.kind == UnitKind::Defaults);
        index.defaults =
            defaults.map(|(position, compiled)| (compiled.unit.record, position)).collect();
        index
    }

    fn add(&mut self, opcode: &str, ids: &[PatternId]) {
        self.by_opcode.entry(opcode.into()).or_default().extend(ids);
    }

    /// Adds a pattern whose root has no opcode of its own.
    fn add_leaf(&mut self, set: &PatternSet, id: PatternId) {
        let root = set.get(id).source();
        match root.kind() {
            NodeKind::Complex(record) | NodeKind::ComplexOperator(record) => {
                let roots = set.complex(record).into_iter().flat_map(|info| &info.roots);
                roots
                    .filter_map(|&root| set.node(root))
                    .for_each(|info| self.add(&info.opcode, &[id]));
            }
            NodeKind::Integer(_) => self.add("ISD::Constant", &[id]),
            NodeKind::AllOnes(_) | NodeKind::AllZeros(_) => {
                let is_scalable =
                    root.types().iter().any(|&id| set.symbols.types.universe[id].is_scalable);
                self.add(
                    if is_scalable { "ISD::SPLAT_VECTOR" } else { "ISD::BUILD_VECTOR" },
                    &[id],
                );
            }
            _ => {}
        }
    }
}
