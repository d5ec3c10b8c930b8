//! Which patterns the samples reach. A pattern here is a record, with all its variants and modes.

use std::sync::Arc;

use evaluate::{OriginKind, Place, RecordId, World};
use rustc_hash::FxHashMap;
use selector::matcher::Verdict;
use serde::Serialize;

use super::samples::{SampleFile, text_range};
use super::{Location, Session};
use crate::analysis::Snapshot;
use project::lines::Unit;

/// How near a pattern comes to being selected, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    Unreached,
    /// It matches, but another always wins.
    Loses,
    /// It wins if undecided C++ allows it.
    Conditional,
    Selected,
}

/// One sample that reaches a pattern.
#[derive(Clone, Debug, Serialize)]
pub struct Visit {
    pub reach: Reach,
    pub sample: String,
    pub location: Location,
    /// What the sample selects at that node.
    pub summary: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct PatternCoverage {
    #[serde(skip)]
    pub pattern: patterns::PatternId,
    pub record: String,
    pub instruction: String,
    /// The outermost `defm` or `def` that made it.
    pub location: Location,
    pub reach: Reach,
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

pub(super) fn best_reach(visits: &[Visit]) -> Reach {
    visits.iter().map(|visit| visit.reach).max().unwrap_or(Reach::Unreached)
}

fn statement(world: &World, record: RecordId) -> Place {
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
            let mut best: FxHashMap<RecordId, (Reach, String)> = FxHashMap::default();
            // Once a user of a node is in doubt, so is whether the node is selected on its own.
            let mut is_certain = true;
            for decision in &answer.selection.decisions {
                is_certain &= decision.verdict() != Verdict::Conditional;
                let reach = if is_certain { Reach::Selected } else { Reach::Conditional };
                let contenders =
                    decision.contenders.iter().map(|contender| (contender.pattern, reach));
                for (pattern, reach) in
                    contenders.chain(decision.losers.iter().map(|&loser| (loser, Reach::Loses)))
                {
                    let entry = best
                        .entry(self.patterns.get(pattern).record())
                        .or_insert((Reach::Unreached, String::new()));
                    if reach > entry.0 {
                        *entry = (reach, decision.summary(selector));
                    }
                }
            }
            let sample = written.dag.split_whitespace().collect::<Vec<_>>().join(" ");
            for (record, (reach, summary)) in best {
                visits.entry(record).or_default().push(Visit {
                    reach,
                    sample: sample.clone(),
                    location: location.clone(),
                    summary,
                });
            }
        }
        visits
    }

    /// Every pattern, by file and line.
    pub fn coverage(&self, files: &[Arc<SampleFile>]) -> Vec<PatternCoverage> {
        let world = self.snapshot.world();
        let mut visits = self.visits(files);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut found = Vec::new();
        for pattern in self.patterns.patterns().filter(|pattern| seen.insert(pattern.record())) {
            let record = world.record(pattern.record());
            let Some(location) = self.location(statement(world, record.id())) else { continue };
            let samples = visits.remove(&record.id()).unwrap_or_default();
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
