//! Which patterns the samples and recorded blocks reach. A pattern here is a record, with all its variants and modes.

use std::sync::Arc;

use evaluate::{OriginKind, Place, RecordId, World};
use rustc_hash::FxHashMap;
use selector::matcher::Reach;
use serde::Serialize;

use super::recorded::{Hit, recorded};
use super::samples::{SampleFile, text_range};
use super::{Location, Session};
use crate::analysis::Snapshot;
use project::lines::Unit;

/// One sample or recorded block that reaches a pattern.
#[derive(Clone, Debug, Serialize)]
pub struct Visit {
    /// How near the pattern comes there.
    pub reach: Reach,
    /// The text of the sample, or `@` and the name of the function.
    pub sample: String,
    /// Of the sample, or of the function in its test.
    pub location: Location,
    /// What is selected at that node. For a block that is said only if the pattern loses.
    pub summary: String,
    /// `None` for a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
}

impl From<Hit<'_>> for Visit {
    fn from(Hit { test, block, reach, winner }: Hit) -> Self {
        let location =
            Location { path: test.test.path.clone(), line: block.line, column: 1, place: None };
        let (sample, function) = (format!("@{}", block.function), Some(block.function.clone()));
        Self { reach, sample, location, summary: winner.unwrap_or_default().to_owned(), function }
    }
}

/// How one pattern fares in the samples and the recorded tests.
#[derive(Clone, Debug, Serialize)]
pub struct PatternCoverage {
    /// The pattern.
    #[serde(skip)]
    pub pattern: patterns::PatternId,
    /// The name of its record.
    pub record: String,
    /// What it emits, for display.
    pub instruction: String,
    /// The outermost `defm` or `def` that made it.
    pub location: Location,
    /// How the recorded blocks reach it.
    pub reach: Reach,
    /// The samples that reach it.
    pub samples: Vec<Visit>,
}

/// The patterns of one statement, for a sign in the gutter.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub place: Place,
    pub patterns: usize,
    pub selected: usize,
    /// How often a sample selects one of them.
    pub samples: usize,
}

pub(super) type Visits = FxHashMap<RecordId, Vec<Visit>>;

fn best_reach(visits: &[Visit]) -> Reach {
    visits.iter().map(|visit| visit.reach).max().unwrap_or(Reach::Unreached)
}

/// The outermost `def` or `defm` that made a record.
pub fn statement(world: &World, record: RecordId) -> Place {
    let record = world.record(record);
    record
        .origin()
        .find(|origin| origin.kind != OriginKind::Foreach)
        .map_or(record.place(), |origin| origin.place)
}

/// Each statement that makes patterns, by file and line.
pub fn coverage(snapshot: &Snapshot) -> Vec<Coverage> {
    let Some(session) = Session::new(snapshot) else { return Vec::new() };
    let patterns = session.coverage(&SampleFile::all(snapshot));
    let statements = patterns.chunk_by(|one, other| one.location.place == other.location.place);
    let sum = |patterns: &[PatternCoverage]| {
        Some(Coverage {
            place: patterns[0].location.place?,
            patterns: patterns.len(),
            selected: patterns.iter().filter(|pattern| pattern.reach == Reach::Selected).count(),
            samples: patterns
                .iter()
                .flat_map(|pattern| &pattern.samples)
                .filter(|visit| visit.reach == Reach::Selected)
                .count(),
        })
    };
    statements.filter_map(sum).collect()
}

impl Session<'_> {
    pub(super) fn visits(&self, files: &[Arc<SampleFile>]) -> Visits {
        let selector = self.selector();
        let mut visits = Visits::default();
        for (file, written) in files
            .iter()
            .flat_map(|file| file.comments.samples.iter().map(move |sample| (file, sample)))
        {
            let Some(Ok(answer)) = self.answer(file, written) else { continue };
            let (line, column) = file.lines.line_and_column(written.range.start, Unit::Character);
            let place = file.file.map(|file| Place { file, range: text_range(&written.range) });
            let location =
                Location { path: file.path.clone(), line: line + 1, column: column + 1, place };
            let sample = written.dag.split_whitespace().collect::<Vec<_>>().join(" ");
            for (record, (reach, decision)) in answer.selection.reached(selector) {
                let (sample, location, summary) =
                    (sample.clone(), location.clone(), decision.summary(selector));
                visits.entry(record).or_default().push(Visit {
                    reach,
                    sample,
                    location,
                    summary,
                    function: None,
                });
            }
        }
        visits
    }

    /// Every pattern, by file and line.
    pub fn coverage(&self, files: &[Arc<SampleFile>]) -> Vec<PatternCoverage> {
        let (world, db) = (self.snapshot.world(), self.snapshot.db());
        let mut visits = self.visits(files);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut found = Vec::new();
        for pattern in self.patterns.patterns().filter(|pattern| seen.insert(pattern.record())) {
            let record = world.record(pattern.record());
            let Some(location) = self.location(statement(world, record.id())) else { continue };
            let mut samples = visits.remove(&record.id()).unwrap_or_default();
            samples.extend(
                recorded(db).into_iter().flat_map(|it| it.hits(db, record.id())).map(Visit::from),
            );
            let instruction = self.selector().title_of(pattern.id());
            found.push((
                record.order(),
                PatternCoverage {
                    pattern: pattern.id(),
                    record: record.name().into_owned(),
                    instruction,
                    location,
                    reach: best_reach(&samples),
                    samples,
                },
            ));
        }
        found.sort_by(|(order, one), (other_order, other)| {
            let key = |pattern: &PatternCoverage| (pattern.location.line, pattern.location.column);
            (one.location.path.as_os_str(), key(one), order).cmp(&(
                other.location.path.as_os_str(),
                key(other),
                other_order,
            ))
        });
        found.into_iter().map(|(_, pattern)| pattern).collect()
    }
}
