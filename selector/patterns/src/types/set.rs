//! A set of value types.

use std::ops::{BitAnd, BitOr, Sub};

use machine::{ValueTypeId, ValueTypes};

const WORDS: usize = ValueTypes::CAPACITY / 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TypeSet([u64; WORDS]);

impl TypeSet {
    pub(crate) const EMPTY: Self = Self([0; WORDS]);

    pub(crate) fn insert(&mut self, id: ValueTypeId) {
        self.0[id.index() / 64] |= 1 << (id.index() % 64);
    }

    pub(crate) fn contains(&self, id: ValueTypeId) -> bool {
        self.0[id.index() / 64] >> (id.index() % 64) & 1 == 1
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::EMPTY
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// In the order of LLVM's enumeration.
    pub(crate) fn iter(self) -> impl Iterator<Item = ValueTypeId> + Clone {
        (self.0.into_iter().enumerate())
            .flat_map(|(word, bits)| ones(bits).map(move |bit| word * 64 + bit))
            .map(ValueTypeId::from_index)
    }

    pub(crate) fn filter(self, mut keep: impl FnMut(ValueTypeId) -> bool) -> Self {
        self.iter().filter(|&id| keep(id)).collect()
    }

    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| operation(self.0[word], other.0[word])))
    }
}

/// The positions of the set bits, lowest first.
pub(crate) fn ones(bits: u64) -> impl Iterator<Item = usize> + Clone {
    let nonzero = |bits: u64| (bits != 0).then_some(bits);
    std::iter::successors(nonzero(bits), move |bits| nonzero(bits & (bits - 1)))
        .map(|bits| bits.trailing_zeros() as usize)
}

impl FromIterator<ValueTypeId> for TypeSet {
    fn from_iter<I: IntoIterator<Item = ValueTypeId>>(ids: I) -> Self {
        let mut set = Self::EMPTY;
        ids.into_iter().for_each(|id| set.insert(id));
        set
    }
}

impl BitAnd for TypeSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combine(other, |left, right| left & right)
    }
}

impl BitOr for TypeSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(other, |left, right| left | right)
    }
}

impl Sub for TypeSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, |left, right| left & !right)
    }
}
