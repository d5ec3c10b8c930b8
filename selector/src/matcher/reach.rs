//! Which patterns a selection reaches, and which others could have had a say in it.

use evaluate::RecordId;
use indexmap::IndexMap;
use patterns::{NodeKind, Pattern};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::select::intrinsic_name;
use super::{Decision, Selection, Selector, Verdict};
use crate::dag::{Dag, NodeId, Opcode, Type};

/// How near a pattern comes to being selected, from least to most.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    /// It matches no node.
    Unreached,
    /// It matches, but another always wins.
    Loses,
    /// It wins if undecided C++ allows it.
    Conditional,
    /// It surely wins.
    Selected,
}

/// Short hashes of the opcode and type of a node, and of its operands' opcodes. A pattern can
/// match only a node that has all of its own.
pub(crate) type Footprint = SmallVec<[u16; 8]>;

fn mark(opcode: &str, detail: &str) -> u16 {
    xxh3_64_with_seed(detail.as_bytes(), xxh3_64(opcode.as_bytes())) as u16
}

pub(super) fn footprint(dag: &Dag, node: NodeId) -> Footprint {
    let (own, ty) = (&dag[node], dag.type_of(node.into()));
    let operands = own.operands.iter().map(|&operand| dag[operand].opcode.name());
    let details = ["", ty.name()].into_iter().chain(intrinsic_name(dag, own).map(|name| &**name));
    details.chain(operands).map(|detail| mark(own.opcode.name(), detail)).collect()
}

impl Selector<'_> {
    pub(crate) fn footprint(self, pattern: Pattern) -> Footprint {
        let root = pattern.source();
        let is_constant = matches!(root.kind(), NodeKind::Integer(_));
        let Some(opcode) = root.opcode().or(is_constant.then(|| Opcode::Constant.name())) else {
            return Footprint::new();
        };
        let ty = root
            .types()
            .first()
            .map(|&ty| self.type_of(ty))
            .filter(|ty| ty.bits().is_some() && *ty != Type::POINTER);
        let intrinsic = match root.kind() {
            NodeKind::Intrinsic(record) => self.world.record(record).given_name(),
            _ => "",
        };
        // `undef` also matches `poison`.
        let operands = root
            .children()
            .filter_map(|child| child.opcode())
            .filter(|&it| it != Opcode::Undef.name());
        let details = [intrinsic].into_iter().chain(ty.as_ref().map(Type::name)).chain(operands);
        details.map(|detail| mark(opcode, detail)).collect()
    }
}

impl Selection {
    /// The record of each pattern that matches at some node, with the decision in which it comes nearest.
    pub fn reached(&self, selector: Selector) -> IndexMap<RecordId, (Reach, &Decision)> {
        let mut best = IndexMap::new();
        // Once a user of a node is in doubt, so is whether the node is selected on its own.
        let mut is_certain = true;
        for decision in &self.decisions {
            is_certain &= decision.verdict() != Verdict::Conditional;
            let reach = if is_certain { Reach::Selected } else { Reach::Conditional };
            let contenders = decision.contenders.iter().map(|contender| (contender.pattern, reach));
            for (pattern, reach) in
                contenders.chain(decision.losers.iter().map(|&it| (it, Reach::Loses)))
            {
                let entry = best
                    .entry(selector.patterns.get(pattern).record())
                    .or_insert((reach, decision));
                if reach > entry.0 {
                    *entry = (reach, decision);
                }
            }
        }
        best
    }
}

/// The instructions that count when code is compared. These others only say where a value is.
pub fn counted_instructions<'n>(names: impl IntoIterator<Item = &'n str>) -> Vec<&'n str> {
    let is_copy =
        |name: &&str| ["COPY", "COPY_TO_REGCLASS", "EXTRACT_SUBREG", "IMPLICIT_DEF"].contains(name);
    names.into_iter().filter(|name| !is_copy(name)).collect()
}

/// Whether two lists have the same instructions. The order is the scheduler's to choose.
pub fn is_same_code<'n>(
    left: impl IntoIterator<Item = &'n str>,
    right: impl IntoIterator<Item = &'n str>,
) -> bool {
    let mut both = [counted_instructions(left), counted_instructions(right)];
    both.iter_mut().for_each(|names| names.sort_unstable());
    both[0] == both[1]
}
