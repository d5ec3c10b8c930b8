//! The types that a value may have in each hardware mode.

use machine::{ByMode, ModeId, ValueTypeId};

use super::{Relation, TypeSet, Universe};

/// Modes are kept in one word, so later ones count as the default mode.
const MODE_LIMIT: usize = 64;

/// A set of types for some modes; the default mode's stands for the rest. No entry at all means
/// that nothing is known yet.
///
/// An entry is kept even if it equals the default's: LLVM splits a pattern by the modes that its
/// types mention, and that changes the pattern's rank.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ModeTypes(Vec<(ModeId, TypeSet)>);

impl ModeTypes {
    pub(crate) fn uniform(types: TypeSet) -> Self {
        Self(vec![(ModeId::DEFAULT, types)])
    }

    /// The union of a list such as a register class's.
    ///
    /// As in LLVM, a mode that a later type brings in does not get the types before it.
    pub(crate) fn union<'a>(list: impl IntoIterator<Item = &'a ByMode<ValueTypeId>>) -> Self {
        let mut union = Self::default();
        for types in list {
            for (mode, _) in types.iter().filter(|(mode, _)| mode.index() < MODE_LIMIT) {
                if let Err(position) = union.0.binary_search_by_key(&mode, |entry| entry.0) {
                    union.0.insert(position, (mode, TypeSet::EMPTY));
                }
            }
            for (mode, set) in &mut union.0 {
                types.get(*mode).into_iter().for_each(|&id| set.insert(id));
            }
        }
        union
    }

    pub(crate) fn from_entries(entries: impl IntoIterator<Item = (ModeId, TypeSet)>) -> Self {
        Self(entries.into_iter().filter(|(mode, _)| mode.index() < MODE_LIMIT).collect())
    }

    pub(crate) fn entries(&self) -> &[(ModeId, TypeSet)] {
        &self.0
    }

    pub(crate) fn get(&self, mode: ModeId) -> TypeSet {
        let entry = |wanted| self.0.iter().find(|(mode, _)| *mode == wanted);
        entry(mode).or_else(|| entry(ModeId::DEFAULT)).map_or(TypeSet::EMPTY, |entry| entry.1)
    }

    /// The types of all modes together.
    pub(crate) fn all(&self) -> TypeSet {
        self.0.iter().fold(TypeSet::EMPTY, |all, entry| all | entry.1)
    }

    /// A bit for each mode that has an entry.
    pub(crate) fn modes(&self) -> u64 {
        self.0.iter().fold(0, |modes, (mode, _)| modes | 1 << mode.index())
    }

    pub(crate) fn map(&self, mut change: impl FnMut(TypeSet) -> TypeSet) -> Self {
        Self(self.0.iter().map(|&(mode, types)| (mode, change(types))).collect())
    }

    /// Without the entries that say no more than the default, so that equal meanings compare equal.
    pub(super) fn reduced(&self) -> Self {
        let default = self.get(ModeId::DEFAULT);
        let is_telling =
            |&(mode, types): &(ModeId, TypeSet)| mode == ModeId::DEFAULT || types != default;
        Self(self.0.iter().copied().filter(is_telling).collect())
    }

    pub(super) fn meet(&self, other: &Self, universe: &Universe) -> Self {
        if self.reduced() == other.reduced() {
            return self.clone();
        }
        let has_default = self.modes() & 1 == 1;
        let modes = self.modes() | if has_default { other.modes() } else { 0 };
        let entry = |mode| (mode, universe.meet(self.get(mode), other.get(mode)));
        Self(super::modes_in(modes).map(entry).collect())
    }

    pub(super) fn relate(sides: [&Self; 2], relation: Relation, universe: &Universe) -> [Self; 2] {
        let assumed = universe.assumptions(relation).map(Self::uniform);
        let known =
            |side: usize| if sides[side].0.is_empty() { &assumed[side] } else { sides[side] };
        let sides = [known(0), known(1)];
        let mut narrowed = [Self::default(), Self::default()];
        for mode in super::modes_in(sides[0].modes() | sides[1].modes()) {
            let Some(sets) = universe.relate(relation, sides.map(|side| side.get(mode))) else {
                return [Self::uniform(TypeSet::EMPTY), Self::uniform(TypeSet::EMPTY)];
            };
            narrowed[0].0.push((mode, sets[0]));
            narrowed[1].0.push((mode, sets[1]));
        }
        narrowed
    }
}
