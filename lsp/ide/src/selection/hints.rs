//! Inlay hints: on a sample, what it selects; on a pattern, which samples it wins or loses.

use std::fmt::Write;

use evaluate::{OriginKind, Place, RecordId, TextSize};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use selector::Answer;
use selector::matcher::Verdict;
use semantics::Db;

use super::coverage::{Reach, Visits, best_reach};
use super::explanation::NOTHING_TO_SELECT;
use super::samples::{SampleFile, text_range};
use super::{Location, Session, counted};
use crate::analysis::Snapshot;
use project::lines::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    Sample,
    Pattern,
}

#[derive(Clone, Debug)]
pub struct Hint {
    pub offset: TextSize,
    pub kind: HintKind,
    pub parts: Vec<HintPart>,
    /// Markdown.
    pub tooltip: String,
}

#[derive(Clone, Debug)]
pub struct HintPart {
    pub text: String,
    /// Where a click leads.
    pub place: Option<Place>,
    /// Where it leads, if that is in a C++ file.
    pub cpp: Option<Location>,
}

impl HintPart {
    fn plain(text: impl Into<String>) -> HintPart {
        HintPart { text: text.into(), place: None, cpp: None }
    }

    fn link(text: String, location: Option<Location>) -> HintPart {
        let place = location.as_ref().and_then(|location| location.place);
        HintPart { text, place, cpp: location.filter(|_| place.is_none()) }
    }
}

/// How many pattern records each `def`, `defm` and `foreach` makes.
#[salsa::tracked(returns(ref))]
fn pattern_counts(db: &dyn Db) -> FxHashMap<Place, usize> {
    let (snapshot, mut counts) = (Snapshot::new(db), FxHashMap::default());
    let Some(session) = Session::new(&snapshot) else { return counts };
    let records: FxHashSet<_> = session.patterns.patterns().map(|it| it.record()).collect();
    for place in records.into_iter().flat_map(|record| session.statements(record)) {
        *counts.entry(place).or_default() += 1;
    }
    counts
}

pub fn hints(snapshot: &Snapshot, within: Place) -> Vec<Hint> {
    let files = SampleFile::all(snapshot);
    if files.iter().all(|file| file.comments.samples.is_empty()) {
        return Vec::new();
    }
    let Some(session) = Session::new(snapshot) else { return Vec::new() };
    let mut hints = Vec::new();
    for file in files.iter().filter(|file| file.file == Some(within.file)) {
        for written in file
            .comments
            .samples
            .iter()
            .filter(|sample| text_range(&sample.range).intersect(within.range).is_some())
        {
            if let Some(Ok(answer)) = session.answer(file, written) {
                hints.push(session.sample_hint(&answer, text_range(&written.range).end()));
            }
        }
    }
    hints.extend(session.pattern_hints(&session.visits(&files), within));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

impl Session<'_> {
    fn sample_hint(&self, answer: &Answer, offset: TextSize) -> Hint {
        const SHOWN: usize = 4;
        let (selector, selection) = (self.selector(), &answer.selection);
        let mut parts = vec![HintPart::plain("→ ")];
        match selection.main() {
            None => parts.push(HintPart::plain(NOTHING_TO_SELECT)),
            Some(main) => {
                let summary = main.short_summary(selector).replace('`', "");
                let title = main.title(selector).unwrap_or_default();
                let (name, rest) =
                    summary.split_at(if summary.starts_with(&title) { title.len() } else { 0 });
                let others =
                    selection.decisions.iter().rev().filter(|other| {
                        other.node != main.node && main.verdict() == Verdict::Selected
                    });
                let others: Vec<_> = others
                    .filter(|other| {
                        other.instruction(selector).is_some() || other.verdict() == Verdict::None
                    })
                    .collect();
                parts.extend([
                    HintPart::link(name.to_owned(), self.decision_location(main)),
                    HintPart::plain(rest),
                ]);
                for (index, other) in others.iter().take(SHOWN).enumerate() {
                    let doubt = if other.verdict() == Verdict::Conditional { "?" } else { "" };
                    let name = other
                        .instruction(selector)
                        .unwrap_or_else(|| format!("no pattern for {}", other.text));
                    parts.push(HintPart::plain(if index == 0 { " after " } else { ", " }));
                    parts.push(HintPart::link(
                        format!("{name}{doubt}"),
                        self.decision_location(other),
                    ));
                }
                parts.extend(
                    (others.len() > SHOWN)
                        .then(|| HintPart::plain(format!(" and {} more", others.len() - SHOWN))),
                );
            }
        }
        parts.retain(|part| !part.text.is_empty());
        let code: String = selection.lines.iter().map(|line| format!("{}\n", line.text)).collect();
        Hint { offset, kind: HintKind::Sample, parts, tooltip: format!("```mir\n{code}```") }
    }

    fn statements(&self, record: RecordId) -> impl Iterator<Item = Place> {
        let origins = self.snapshot.world().record(record).origin();
        origins.filter(|origin| origin.kind != OriginKind::Multiclass).map(|origin| origin.place)
    }

    fn pattern_hints(&self, visits: &Visits, within: Place) -> Vec<Hint> {
        let world = self.snapshot.world();
        let Some(lines) = self.snapshot.lines(within.file) else { return Vec::new() };
        let mut records: Vec<RecordId> = visits.keys().copied().collect();
        records.sort_by_key(|&record| world.record(record).order());
        // A line has room for one hint, that of its first statement.
        let mut by_line: IndexMap<usize, (Place, Vec<RecordId>)> = IndexMap::new();
        for record in records {
            for place in self.statements(record).filter(|place| place.file == within.file) {
                let Some(current) = self
                    .snapshot
                    .to_current(place)
                    .filter(|current| current.range.intersect(within.range).is_some())
                else {
                    continue;
                };
                let (line, _) = lines.line_and_column(current.range.start().into(), Unit::Byte);
                let (first, records) = by_line.entry(line).or_insert((place, Vec::new()));
                records.extend((*first == place).then_some(record));
            }
        }
        let hint = |(line, (place, records)): (usize, (Place, Vec<RecordId>))| {
            let is_single = self.statements(records[0]).count() == 1;
            let total = if is_single { 1 } else { self.pattern_count(place) };
            let (text, tooltip) = self.describe_visits(visits, &records, total);
            let first = visits[&records[0]]
                .iter()
                .max_by_key(|visit| visit.reach)
                .and_then(|visit| visit.location.place);
            Hint {
                offset: text_range(&lines.range(line)).end(),
                kind: HintKind::Pattern,
                parts: vec![HintPart { text, place: first, cpp: None }],
                tooltip,
            }
        };
        by_line.into_iter().map(hint).collect()
    }

    fn pattern_count(&self, statement: Place) -> usize {
        pattern_counts(self.snapshot.db()).get(&statement).copied().unwrap_or(1)
    }

    /// The label and the tooltip for those of a statement's `total` patterns that samples reach.
    fn describe_visits(
        &self,
        visits: &Visits,
        records: &[RecordId],
        total: usize,
    ) -> (String, String) {
        const LISTED: usize = 20;
        let all = || records.iter().flat_map(|record| &visits[record]);
        let phrase = |reach: Reach| {
            let (one, many) = match reach {
                Reach::Selected => ("wins", "win"),
                Reach::Conditional => ("may win", "may win"),
                _ => ("matches but loses", "match but lose"),
            };
            if total == 1 {
                let count = all().filter(|visit| visit.reach == reach).count();
                (count > 0).then(|| format!("{one} {}", counted(count, "sample")))
            } else {
                let count =
                    records.iter().filter(|record| best_reach(&visits[record]) == reach).count();
                (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }))
            }
        };
        let phrases: Vec<_> = [Reach::Selected, Reach::Conditional, Reach::Loses]
            .into_iter()
            .filter_map(phrase)
            .collect();
        let label = if total == 1 {
            phrases.join(", ")
        } else {
            format!("of {total} patterns, {}", phrases.join(", "))
        };
        let mut tooltip = String::new();
        for visit in all().take(LISTED) {
            let verb = match visit.reach {
                Reach::Selected => "wins, as",
                Reach::Conditional => "may win:",
                _ => "loses to",
            };
            _ = writeln!(
                tooltip,
                "- {} `{}` {verb} {}",
                visit.location.link(&visit.location.short()),
                visit.sample,
                visit.summary
            );
        }
        if let Some(more @ 1..) = all().count().checked_sub(LISTED) {
            _ = writeln!(tooltip, "- and {more} more");
        }
        (label, tooltip)
    }
}
