//! Inlay hints: on a sample, what it selects; on a pattern, where it wins or loses.

use evaluate::{Place, TextSize};
use selector::Answer;
use selector::matcher::Verdict;
use selector::sample::WrittenSample;

use super::explanation::NOTHING_TO_SELECT;
use super::samples::{SampleFile, text_range};
use super::{Location, Session};
use crate::analysis::Snapshot;
use crate::markdown;

/// What a hint is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    /// What a sample selects.
    Sample,
    /// How the patterns of a statement fare.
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

    pub(super) fn link(text: String, location: Option<Location>) -> HintPart {
        let place = location.as_ref().and_then(|location| location.place);
        HintPart { text, place, cpp: location.filter(|_| place.is_none()) }
    }
}

/// The hints on samples and patterns in a part of a file.
pub fn hints(snapshot: &Snapshot, within: Place) -> Vec<Hint> {
    let files = SampleFile::all(snapshot);
    if files.iter().all(|file| file.comments.samples.is_empty())
        && super::recording_source(snapshot.db()).is_none()
    {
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
                hints.push(session.sample_hint(&answer, written));
            }
        }
    }
    hints.extend(session.pattern_hints(&session.visits(&files), within));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

impl Session<'_> {
    fn sample_hint(&self, answer: &Answer, written: &WrittenSample) -> Hint {
        const SHOWN: usize = 4;
        let (selector, selection) = (self.selector(), &answer.selection);
        let mut parts = vec![HintPart::plain("→ ")];
        match selection.main() {
            // The line says already what is selected.
            Some(main)
                if written.expected.is_some()
                    && self.check_expectation(written, answer).is_none() =>
            {
                parts = vec![HintPart::link("✓".to_owned(), self.decision_location(main))];
            }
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
        Hint {
            offset: text_range(&written.range).end(),
            kind: HintKind::Sample,
            parts,
            tooltip: markdown::fenced("mir", &code),
        }
    }
}
