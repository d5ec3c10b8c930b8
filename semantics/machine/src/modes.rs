//! Hardware modes, and values that differ by mode.
//!
//! Mirrors `llvm/utils/TableGen/Common/CodeGenHwModes.cpp` and `InfoByHwMode.cpp`.

use smallvec::SmallVec;

use super::finding::{Finding, counted};
use super::ids::index_by;
use super::{ModeId, codes};
use evaluate::{Record, RecordId, World};
use names::locate::Site;

/// A set of subtargets in which types, sizes or encodings differ.
#[derive(Clone, Debug)]
pub struct HwMode {
    /// `None` for the default mode of a program that does not define it.
    pub record: Option<RecordId>,
    /// Of its record.
    pub name: String,
    /// The features that turn the mode on, as in `-mattr`. LLVM 22 has only predicates.
    pub features: String,
    /// What must hold in it.
    pub predicates: Vec<RecordId>,
}

/// The default mode, then the others by name.
#[derive(Debug)]
pub struct HwModes {
    modes: Vec<HwMode>,
}

index_by!(HwModes, modes: ModeId => HwMode);

impl HwModes {
    /// Reads every `HwMode`.
    pub fn read(world: &World) -> Self {
        let default = HwMode {
            record: world.def("DefaultMode").map(Record::id),
            name: "DefaultMode".to_owned(),
            features: String::new(),
            predicates: Vec::new(),
        };
        let mut modes = vec![default];
        for record in world.derived("HwMode").into_iter().take(u16::MAX.into()) {
            if Some(record.id()) != modes[0].record {
                modes.push(HwMode {
                    record: Some(record.id()),
                    name: record.name().into_owned(),
                    features: record.string("Features").unwrap_or_default().to_owned(),
                    predicates: record.defs("Predicates").map(Record::id).collect(),
                });
            }
        }
        Self { modes }
    }

    /// The number of modes, with the default.
    #[expect(clippy::len_without_is_empty, reason = "there is always the default mode")]
    pub fn len(&self) -> usize {
        self.modes.len()
    }

    /// The default mode comes first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ModeId, &HwMode)> + Clone {
        self.modes.iter().enumerate().map(|(index, mode)| (ModeId::from_index(index), mode))
    }

    /// `None` if the record is no mode.
    pub fn of_record(&self, record: RecordId) -> Option<ModeId> {
        self.modes.iter().position(|mode| mode.record == Some(record)).map(ModeId::from_index)
    }

    /// Reads a `HwModeSelect`. The first value for a mode counts.
    pub fn select<'w, T>(
        &self,
        table: Record<'w>,
        mut read: impl FnMut(Record<'w>) -> Option<T>,
    ) -> ByMode<T> {
        let pairs = table.list("Modes").iter().zip(table.list("Objects").iter());
        pairs
            .filter_map(|(mode, object)| {
                Some((self.of_record(mode.def()?.id())?, read(object.def()?)?))
            })
            .collect()
    }

    pub(crate) fn check(&self, world: &World) -> Vec<Finding> {
        let mut findings = Vec::new();
        for table in world.derived_in_order("HwModeSelect").filter(|table| !table.is_broken()) {
            let site = Site::field(table.id(), "Modes");
            let modes: Vec<_> = table.defs("Modes").collect();
            let values = table.get("Objects").and_then(|objects| objects.list());
            // Newer versions of `HwModeSelect` assert this themselves.
            if let Some(values) = values.filter(|values| values.len() != modes.len())
                && !world.has_errors()
            {
                let message = format!(
                    "this table has {} but {}",
                    counted(modes.len(), "mode", "modes"),
                    counted(values.len(), "value", "values"),
                );
                findings.push(Finding::new(&codes::BAD_MODE_TABLE, site.clone(), message));
            }
            let mut first_positions = rustc_hash::FxHashMap::default();
            for (position, mode) in modes.iter().enumerate() {
                let first = *first_positions.entry(mode.id()).or_insert(position);
                if first != position {
                    let message = format!(
                        "hardware mode `{}` is listed twice, so this entry is ignored",
                        mode.name()
                    );
                    findings.push(
                        Finding::new(&codes::REPEATED_MODE, site.clone().child(position), message)
                            .with_note(site.clone().child(first), "the entry that counts"),
                    );
                }
            }
        }
        findings
    }
}

/// A value for each of some modes. The default mode's value stands for the modes that have none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByMode<T> {
    /// Sorted by mode, without repeats.
    entries: SmallVec<[(ModeId, T); 2]>,
}

impl<T> ByMode<T> {
    /// The same value in every mode.
    pub fn uniform(value: T) -> Self {
        [(ModeId::DEFAULT, value)].into_iter().collect()
    }

    /// The entry for a mode, or else the default one.
    pub fn get(&self, mode: ModeId) -> Option<&T> {
        let entry = |wanted| self.entries.iter().find(|(mode, _)| *mode == wanted);
        entry(mode).or_else(|| entry(ModeId::DEFAULT)).map(|(_, value)| value)
    }

    /// The value, if only the default mode has one.
    pub fn simple(&self) -> Option<&T> {
        match self.entries.as_slice() {
            [(ModeId::DEFAULT, value)] => Some(value),
            _ => None,
        }
    }

    /// The modes that have a value of their own.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ModeId, &T)> + Clone {
        self.entries.iter().map(|(mode, value)| (*mode, value))
    }

    /// Whether no mode has an entry.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl<T> FromIterator<(ModeId, T)> for ByMode<T> {
    /// Keeps the first value of each mode.
    fn from_iter<I: IntoIterator<Item = (ModeId, T)>>(entries: I) -> Self {
        let mut entries: SmallVec<[_; 2]> = entries.into_iter().collect();
        entries.sort_by_key(|(mode, _)| *mode);
        entries.dedup_by_key(|(mode, _)| *mode);
        Self { entries }
    }
}
