//! The names of records in samples, which stand in comments and so are no references.

use std::ops::Range;

use evaluate::{Place, TextRange, TextSize};
use rustc_hash::FxHashSet;
use selector::sample::Expectation;

use crate::analysis::Snapshot;
use crate::references::occurrences;
use crate::selection::SampleFile;

/// Where a sample, its expectation or an `@assume` names the record. Some places may be in files
/// of samples that the root does not include.
pub(super) fn mentions(snapshot: &Snapshot, name: &str) -> Vec<Place> {
    let (db, wanted) = (snapshot.db(), FxHashSet::from_iter([name.to_owned()]));
    let mut places = Vec::new();
    for file in SampleFile::all(snapshot) {
        let assumptions = file.comments.settings.iter().flat_map(|(_, it)| &it.assumptions);
        let mut words: Vec<_> = assumptions.map(|(word, _)| word).collect();
        let mut ranges = Vec::new();
        for sample in &file.comments.samples {
            match &sample.expected {
                Some(Expectation::Root(word)) => words.push(word),
                Some(Expectation::Code(all, _)) => words.extend(all),
                None => {}
            }
            let found = occurrences(&sample.dag, &wanted).into_iter().map(Range::<usize>::from);
            let found = found.filter(|range| names_record(&sample.dag[..range.start]));
            ranges.extend(found.map(|it| sample.start + it.start..sample.start + it.end));
        }
        ranges.extend(words.into_iter().filter(|it| it.text == name).map(|it| it.range.clone()));
        ranges.sort_by_key(|range| range.start);
        // An `@assume` repeats those before it.
        ranges.dedup();
        let file = db.input_at(&file.path).file(db);
        let size = |offset: usize| TextSize::new(offset as u32);
        let place =
            |it: Range<usize>| Place { file, range: TextRange::new(size(it.start), size(it.end)) };
        places.extend(ranges.into_iter().map(place));
    }
    places
}

/// Whether the word after this much of a dag is a record, and no `$name`, symbol or attribute.
fn names_record(before: &str) -> bool {
    let attributes = before.rsplit_once('[').filter(|(_, rest)| !rest.contains(']'));
    let is_attribute = attributes.is_some_and(|(_, rest)| rest.rfind('=') <= rest.rfind(','));
    let is_quoted = before.matches('"').count() % 2 == 1;
    !is_attribute && !is_quoted && !before.trim_end().ends_with(['$', '@'])
}
