//! The table of subregister indices, which grows as the hierarchy needs names for more parts.

use rustc_hash::FxHashMap;

use super::{BitRange, Registers};
use crate::{ModeId, SubRegIndexId};
use evaluate::RecordId;

/// No more indices are inferred than this. The largest targets need a few hundred.
pub(super) const INFERRED_LIMIT: usize = 4096;

/// How a subregister index came to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IndexOrigin {
    /// By this record.
    Declared(RecordId),
    /// The `inner` part of the `outer` part.
    Composed {
        /// The index of the part.
        outer: SubRegIndexId,
        /// The index within that part.
        inner: SubRegIndexId,
    },
    /// These parts together.
    Concatenated(Vec<SubRegIndexId>),
}

/// A name for a part of a register.
#[derive(Clone, Debug)]
pub struct SubRegIndex {
    /// As LLVM generates it.
    pub name: String,
    /// Whether it is declared or inferred.
    pub origin: IndexOrigin,
    /// Two indices overlap in some register only if their masks do.
    pub lane_mask: u64,
    /// Whether every register that has this index is covered by its subregisters.
    pub has_covered_owners: bool,
    /// Whether it only ever involves artificial registers.
    pub(super) is_artificial: bool,
    /// One for each mode.
    ranges: Vec<BitRange>,
}

impl SubRegIndex {
    /// The bits that it names in a mode.
    pub fn range(&self, mode: ModeId) -> BitRange {
        self.ranges[mode.index()]
    }

    /// `None` if it is inferred.
    pub fn record(&self) -> Option<RecordId> {
        match self.origin {
            IndexOrigin::Declared(record) => Some(record),
            _ => None,
        }
    }
}

/// For each pair of indices, the index of the inner part of the outer part.
///
/// Large targets look up millions of pairs, so the rows are dense.
#[derive(Clone, Debug, Default)]
pub(super) struct Compositions {
    rows: Vec<Vec<Option<SubRegIndexId>>>,
}

impl Compositions {
    pub(super) fn get(&self, outer: SubRegIndexId, inner: SubRegIndexId) -> Option<SubRegIndexId> {
        *self.rows.get(outer.index())?.get(inner.index())?
    }

    /// Each inner index that composes with `outer`, and the result.
    pub(super) fn of(
        &self,
        outer: SubRegIndexId,
    ) -> impl DoubleEndedIterator<Item = (SubRegIndexId, SubRegIndexId)> {
        let row = self.rows.get(outer.index()).map_or(&[][..], Vec::as_slice).iter().enumerate();
        row.filter_map(|(inner, &result)| Some((SubRegIndexId::from_index(inner), result?)))
    }

    /// Keeps the first result for a pair, and returns it.
    fn insert(
        &mut self,
        outer: SubRegIndexId,
        inner: SubRegIndexId,
        result: SubRegIndexId,
    ) -> SubRegIndexId {
        if self.rows.len() <= outer.index() {
            self.rows.resize(outer.index() + 1, Vec::new());
        }
        let row = &mut self.rows[outer.index()];
        if row.len() <= inner.index() {
            row.resize(inner.index() + 1, None);
        }
        *row[inner.index()].get_or_insert(result)
    }
}

#[derive(Debug)]
pub(super) struct IndexTable {
    pub(super) indices: Vec<SubRegIndex>,
    pub(super) compositions: Compositions,
    /// For each index, those that it is known to be the concatenation of.
    pub(super) parts: Vec<Vec<SubRegIndexId>>,
    by_parts: FxHashMap<Vec<SubRegIndexId>, SubRegIndexId>,
    declared_count: usize,
}

crate::ids::index_by!(IndexTable, indices: SubRegIndexId => SubRegIndex);

impl IndexTable {
    pub(super) fn new(registers: &Registers) -> Self {
        let mut table = Self {
            indices: Vec::new(),
            compositions: Compositions::default(),
            parts: Vec::new(),
            by_parts: FxHashMap::default(),
            declared_count: registers.indices.len(),
        };
        for declared in &registers.indices {
            let range =
                |mode| declared.ranges.get(ModeId::from_index(mode)).copied().unwrap_or_default();
            let ranges = (0..registers.mode_count).map(range).collect();
            let origin = IndexOrigin::Declared(declared.record);
            table.push(declared.name.clone(), origin, ranges, declared.covered_by.clone());
        }
        table
    }

    pub(super) fn ids(&self) -> impl DoubleEndedIterator<Item = SubRegIndexId> + use<> {
        (0..self.indices.len()).map(SubRegIndexId::from_index)
    }

    pub(super) fn is_full(&self) -> bool {
        self.indices.len() >= self.declared_count + INFERRED_LIMIT
    }

    fn push(
        &mut self,
        name: String,
        origin: IndexOrigin,
        ranges: Vec<BitRange>,
        parts: Vec<SubRegIndexId>,
    ) -> SubRegIndexId {
        let index = SubRegIndex {
            name,
            origin,
            lane_mask: 0,
            has_covered_owners: true,
            is_artificial: true,
            ranges,
        };
        self.indices.push(index);
        self.parts.push(parts);
        SubRegIndexId::from_index(self.indices.len() - 1)
    }

    /// Notes that `result` is the `inner` part of the `outer` part, which tells its bits if they
    /// are not known. Returns the result that the pair had first.
    pub(super) fn relate(
        &mut self,
        outer: SubRegIndexId,
        inner: SubRegIndexId,
        result: SubRegIndexId,
    ) -> SubRegIndexId {
        for mode in 0..self[result].ranges.len() {
            if self[result].ranges[mode].offset.is_none()
                && let Some(range) = self[outer].ranges[mode].narrowed(self[inner].ranges[mode])
            {
                self.indices[result.index()].ranges[mode] = range;
            }
        }
        self.compositions.insert(outer, inner, result)
    }

    /// The index for the `inner` part of the `outer` part, made if need be. `None` at the limit.
    pub(super) fn composed(
        &mut self,
        outer: SubRegIndexId,
        inner: SubRegIndexId,
    ) -> Option<SubRegIndexId> {
        if self.is_full() || self.compositions.get(outer, inner).is_some() {
            return self.compositions.get(outer, inner);
        }
        let name = format!("{}_then_{}", self[outer].name, self[inner].name);
        let ranges = vec![BitRange::default(); self[outer].ranges.len()];
        let result = self.push(name, IndexOrigin::Composed { outer, inner }, ranges, Vec::new());
        Some(self.relate(outer, inner, result))
    }

    /// The index for `parts` together, made if need be. `None` at the limit.
    pub(super) fn concatenated(&mut self, parts: &[SubRegIndexId]) -> Option<SubRegIndexId> {
        let known = self.by_parts.get(parts).copied();
        if self.is_full() || known.is_some() {
            return known;
        }
        let name = parts.iter().map(|&part| self[part].name.as_str()).collect::<Vec<_>>().join("_");
        let range = |mode: usize| {
            let ranges = parts.iter().map(|&part| self[part].ranges[mode]);
            ranges.reduce(BitRange::followed_by).unwrap_or_default()
        };
        let ranges = (0..self[*parts.first()?].ranges.len()).map(range).collect();
        let result =
            self.push(name, IndexOrigin::Concatenated(parts.to_vec()), ranges, parts.to_vec());
        self.by_parts.insert(parts.to_vec(), result);
        Some(result)
    }

    /// Breaks each concatenation down to indices that are none themselves, so that one set of
    /// bits has one spelling, and makes them known to [`Self::concatenated`].
    pub(super) fn settle_concatenations(&mut self) {
        let order =
            post_order(self.indices.len(), self.ids(), |index| self.parts[index.index()].clone());
        for index in order {
            let parts = &self.parts[index.index()];
            let smallest = parts.iter().flat_map(|part| self.smallest_parts(part));
            // Only indices that list one part many times over could have more.
            self.parts[index.index()] = smallest.take(INFERRED_LIMIT).copied().collect();
        }
        for index in self.ids().filter(|index| !self.parts[index.index()].is_empty()) {
            self.by_parts.entry(self.parts[index.index()].clone()).or_insert(index);
        }
    }

    pub(super) fn smallest_parts<'a>(&'a self, index: &'a SubRegIndexId) -> &'a [SubRegIndexId] {
        match self.parts[index.index()].as_slice() {
            [] => std::slice::from_ref(index),
            parts => parts,
        }
    }
}

/// The indices that `roots` reach, each after its `successors` unless they form a cycle.
pub(super) fn post_order(
    count: usize,
    roots: impl Iterator<Item = SubRegIndexId>,
    successors: impl Fn(SubRegIndexId) -> Vec<SubRegIndexId>,
) -> Vec<SubRegIndexId> {
    let mut seen = vec![false; count];
    let mut order = Vec::with_capacity(count);
    let mut path = vec![(None, roots.collect::<Vec<_>>().into_iter())];
    while let Some((index, rest)) = path.last_mut() {
        match rest.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
            Some(next) => path.push((Some(next), successors(next).into_iter())),
            None => {
                order.extend(*index);
                path.pop();
            }
        }
    }
    order
}

impl BitRange {
    /// Where the `inner` part of these bits lies in the whole register.
    pub(super) fn narrowed(self, inner: Self) -> Option<Self> {
        Some(Self { offset: Some(self.offset?.wrapping_add(inner.offset?)), size: inner.size })
    }

    /// The bit after the last.
    pub(super) fn end(self) -> Option<u32> {
        Some(u32::from(self.offset?) + u32::from(self.size?))
    }

    fn followed_by(self, next: Self) -> Self {
        let is_adjacent = self.end().is_some() && self.end() == next.offset.map(u32::from);
        Self {
            offset: self.offset.filter(|_| is_adjacent),
            size: self.size.zip(next.size).map(|(left, right)| left.wrapping_add(right)),
        }
    }
}
