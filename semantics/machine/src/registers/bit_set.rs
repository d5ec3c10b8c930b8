//! Sets of registers or units.

/// A bit set that stores only the words from its first member to its last.
///
/// The members of a class have neighbouring numbers, so among thousands of registers most sets
/// take a few words, and most pairs are seen to be disjoint without reading any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct BitSet {
    first_word: usize,
    /// Neither the first nor the last is zero, so equal sets have equal fields.
    words: Vec<u64>,
}

const BITS: usize = u64::BITS as usize;

impl BitSet {
    pub(super) fn of(members: impl Iterator<Item = usize> + Clone) -> Self {
        let Some(first_word) = members.clone().min().map(|least| least / BITS) else {
            return Self::default();
        };
        let mut words = Vec::new();
        for member in members {
            let word = member / BITS - first_word;
            if word >= words.len() {
                words.resize(word + 1, 0);
            }
            words[word] |= 1 << (member % BITS);
        }
        Self { first_word, words }
    }

    fn word(&self, index: usize) -> u64 {
        self.words.get(index.wrapping_sub(self.first_word)).copied().unwrap_or(0)
    }

    fn end_word(&self) -> usize {
        self.first_word + self.words.len()
    }

    fn shared_words(&self, other: &Self) -> std::ops::Range<usize> {
        self.first_word.max(other.first_word)..self.end_word().min(other.end_word())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn contains(&self, member: usize) -> bool {
        self.word(member / BITS) >> (member % BITS) & 1 != 0
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.words.iter().zip(self.first_word..).flat_map(|(&word, index)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| index * BITS + rest.trailing_zeros() as usize)
        })
    }

    pub(super) fn is_subset(&self, other: &Self) -> bool {
        (self.words.iter().zip(self.first_word..))
            .all(|(word, index)| word & !other.word(index) == 0)
    }

    pub(super) fn intersects(&self, other: &Self) -> bool {
        self.shared_words(other).any(|index| self.word(index) & other.word(index) != 0)
    }

    pub(super) fn intersection(&self, other: &Self) -> Self {
        let word = |index| self.word(index) & other.word(index);
        let mut occupied = self.shared_words(other).filter(|&index| word(index) != 0);
        let Some(first_word) = occupied.next() else { return Self::default() };
        let last_word = occupied.next_back().unwrap_or(first_word);
        Self { first_word, words: (first_word..=last_word).map(word).collect() }
    }

    /// Adds the members of `other`, and tells whether any was new.
    pub(super) fn absorb(&mut self, other: &Self) -> bool {
        if other.is_subset(self) {
            return false;
        }
        let first_word =
            if self.is_empty() { other.first_word } else { self.first_word.min(other.first_word) };
        let all = first_word..self.end_word().max(other.end_word());
        *self = Self {
            first_word,
            words: all.map(|index| self.word(index) | other.word(index)).collect(),
        };
        true
    }

    pub(super) fn insert(&mut self, member: usize) {
        self.absorb(&Self::of(std::iter::once(member)));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::btree_set;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::BitSet;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_a_tree_set(left in btree_set(0..200usize, 0..12), right in btree_set(100..400usize, 0..40)) {
            let of = |set: &BTreeSet<usize>| BitSet::of(set.iter().copied());
            prop_assert_eq!(&of(&left).iter().collect::<BTreeSet<_>>(), &left);
            prop_assert_eq!(of(&left).intersection(&of(&right)), of(&(&left & &right)));
            prop_assert_eq!(of(&left).intersects(&of(&right)), !left.is_disjoint(&right));
            let mut union = of(&left);
            prop_assert_eq!(union.absorb(&of(&right)), !right.is_subset(&left));
            prop_assert_eq!(union, of(&(&left | &right)));
        }
    }
}
