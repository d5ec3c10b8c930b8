//! The units of each file, kept from run to run in the order in which they stand.

use std::collections::BTreeMap;
use std::sync::Arc;

use rowan::TextRange;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::journal::Entry;
use super::stretch::Stretch;
use crate::store::UnitId;
use crate::{File, Source};

/// An entry outlives its statement by this many runs, so that a file which a half-typed comment
/// or include hides for a moment need not be evaluated again.
const GRACE_RUNS: u32 = 8;

/// Of the text of a statement.
type Digest = [u8; 16];

pub(crate) struct Unit {
    pub(crate) id: UnitId,
    pub(crate) range: TextRange,
    digest: Digest,
    /// `None` until it has been evaluated.
    pub(crate) entry: Option<Entry>,
}

/// The units of one inclusion of a file.
#[derive(Default)]
pub(crate) struct Sheet {
    source: Option<Arc<Source>>,
    pub(crate) units: Vec<Unit>,
    /// How many of them this run has met.
    pub(crate) met: usize,
    /// Whether `units` are those of this very text, so that none needs to be looked up.
    pub(crate) is_unchanged: bool,
    /// By the position of its first statement.
    pub(crate) stretches: BTreeMap<usize, Stretch>,
    /// Those of earlier texts, with the run that set each aside. Of equal ones, the first comes last.
    spare: FxHashMap<Digest, Vec<(u32, Unit)>>,
    run: u32,
}

impl Sheet {
    fn set_aside_unmet(&mut self) {
        for unit in self.units.drain(self.met..).rev() {
            let equal = self.spare.entry(unit.digest).or_insert_with(|| Vec::with_capacity(1));
            equal.push((self.run, unit));
        }
        self.stretches.clear();
        self.is_unchanged = false;
    }

    /// The next unit, which stands at `range`.
    pub(crate) fn meet(
        &mut self,
        source: &Source,
        range: TextRange,
        new_id: impl FnOnce() -> UnitId,
    ) -> &mut Unit {
        if self.units.get(self.met).is_none_or(|expected| expected.range != range) {
            self.set_aside_unmet();
            let digest = digest(source, range);
            self.units.push(match self.spare.get_mut(&digest).and_then(Vec::pop) {
                Some((_, unit)) => Unit { range, ..unit },
                None => Unit { id: new_id(), range, digest, entry: None },
            });
        }
        self.met += 1;
        &mut self.units[self.met - 1]
    }
}

fn digest(source: &Source, range: TextRange) -> Digest {
    // Macros can give one text several meanings.
    let inactive = source.parse.inactive_ranges();
    let first_inactive = inactive.partition_point(|skipped| skipped.end() <= range.start());
    let inactive =
        inactive[first_inactive..].iter().take_while(|skipped| skipped.start() < range.end());
    let seed = inactive.fold(0u64, |seed, skipped| {
        seed.wrapping_mul(0x1_0000_0007)
            .wrapping_add(u64::from(u32::from(skipped.end() - range.start())))
    });
    xxh3_128_with_seed(source.text[range].as_bytes(), seed).to_le_bytes()
}

/// A file, and how often the run has included it before.
pub(crate) type SheetKey = (File, u32);

/// The sheets that are not being read.
#[derive(Default)]
pub(crate) struct Sheets {
    closed: FxHashMap<SheetKey, Sheet>,
    inclusions: FxHashMap<File, u32>,
    unit_count: usize,
    pub(crate) run: u32,
}

impl Sheets {
    pub(crate) fn start_run(&mut self) {
        self.run += 1;
        self.inclusions.clear();
    }

    pub(crate) fn new_id(&mut self) -> UnitId {
        self.unit_count += 1;
        UnitId::new(self.unit_count - 1)
    }

    pub(crate) fn open(&mut self, source: &Arc<Source>) -> (SheetKey, Sheet) {
        let inclusions = self.inclusions.entry(source.file).or_default();
        let key = (source.file, std::mem::replace(inclusions, *inclusions + 1));
        let mut sheet = self.closed.remove(&key).unwrap_or_default();
        (sheet.met, sheet.run, sheet.is_unchanged) = (0, self.run, true);
        if sheet.source.replace(source.clone()).as_ref() != Some(source) {
            sheet.set_aside_unmet();
        }
        (key, sheet)
    }

    pub(crate) fn close(&mut self, key: SheetKey, mut sheet: Sheet) {
        // The spare room of all files together is that of thousands of units.
        if sheet.units.capacity() > sheet.units.len() + sheet.units.len() / 8 {
            sheet.units = sheet.units.drain(..).collect();
        }
        self.closed.insert(key, sheet);
    }

    pub(crate) fn drop_stale(&mut self) {
        let is_recent = |run: u32| run + GRACE_RUNS > self.run;
        self.closed.retain(|_, sheet| {
            sheet.spare.retain(|_, equal| {
                equal.retain(|(run, _)| is_recent(*run));
                !equal.is_empty()
            });
            sheet.spare.shrink_to_fit();
            is_recent(sheet.run)
        });
    }
}
