//! Finds patterns by the node that they are tried for, and by their record.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use semantics::RecordId;

use super::{NodeKind, Pattern, PatternId, PatternSet};

#[derive(Default)]
pub(super) struct Index {
    pub(super) by_opcode: FxHashMap<Arc<str>, Vec<PatternId>>,
    pub(super) by_intrinsic: FxHashMap<RecordId, Vec<PatternId>>,
    /// The `DefaultOps` of each operand, by the position of its unit.
    pub(super) defaults: FxHashMap<RecordId, usize>,
}

impl Index {
    pub(super) fn new(set: &PatternSet) -> Self {
        let mut index = Self::default();
        for pattern in set.patterns() {
            index.add(set, pattern);
        }
        let units = set.units.iter().enumerate().rev();
        let defaults =
            units.take_while(|(_, compiled)| compiled.unit.kind == super::unit::UnitKind::Defaults);
        index.defaults =
            defaults.map(|(position, compiled)| (compiled.unit.record, position)).collect();
        index
    }

    fn add(&mut self, set: &PatternSet, pattern: Pattern) {
        let mut add = |opcode: &str| match self.by_opcode.get_mut(opcode) {
            Some(patterns) if patterns.last() == Some(&pattern.id()) => {}
            Some(patterns) => patterns.push(pattern.id()),
            None => _ = self.by_opcode.insert(opcode.into(), vec![pattern.id()]),
        };
        let root = pattern.source();
        match root.kind() {
            NodeKind::Intrinsic(record) => {
                self.by_intrinsic.entry(record).or_default().push(pattern.id())
            }
            NodeKind::Complex(record) | NodeKind::ComplexOperator(record) => {
                let roots = set.complex(record).into_iter().flat_map(|info| &info.roots);
                roots.filter_map(|&root| set.node(root)).for_each(|info| add(&info.opcode));
            }
            NodeKind::Integer(_) => add("ISD::Constant"),
            NodeKind::AllOnes(_) | NodeKind::AllZeros(_) => {
                let is_scalable =
                    root.types().iter().any(|&id| set.symbols.types.universe[id].is_scalable);
                add(if is_scalable { "ISD::SPLAT_VECTOR" } else { "ISD::BUILD_VECTOR" });
            }
            _ => root.opcode().into_iter().for_each(add),
        }
    }
}
