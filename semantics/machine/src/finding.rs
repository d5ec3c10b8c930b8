//! Mistakes that have no position yet, so that they stay true while the text moves.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use evaluate::{Code, Diagnostic, Severity, World};
use names::locate::{self, Site};

#[derive(Clone, Debug)]
pub struct Finding {
    code: &'static Code,
    severity: Severity,
    site: Site,
    message: String,
    notes: Vec<(Site, String)>,
    /// What is written at the site, and what was probably meant.
    respelling: Option<(String, String)>,
}

impl Finding {
    pub(crate) fn new(code: &'static Code, site: Site, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity,
            site,
            message: message.into(),
            notes: Vec::new(),
            respelling: None,
        }
    }

    pub(crate) fn with_note(mut self, site: Site, message: impl Into<String>) -> Self {
        self.notes.push((site, message.into()));
        self
    }

    /// Adds "did you mean", and a fix if the site turns out to spell `written`.
    pub(crate) fn with_suggestion(mut self, written: &str, meant: Option<String>) -> Self {
        if let Some(meant) = meant {
            self.message += &format!("; did you mean `{meant}`?");
            self.respelling = Some((written.to_owned(), meant));
        }
        self
    }

    /// Makes it a warning, and says why.
    pub(crate) fn softened(mut self, reason: &str) -> Self {
        self.severity = Severity::Warning;
        let line_end = self.message.find('\n').unwrap_or(self.message.len());
        self.message.insert_str(line_end, &format!(" ({reason})"));
        self
    }

    fn place(&self, world: &World) -> Diagnostic {
        let mut diagnostic = locate::report(world, self.code, self.message.clone(), &self.site);
        diagnostic.severity = self.severity;
        let notes = self.notes.iter().map(|(site, text)| locate::note(world, text.clone(), site));
        diagnostic.notes.splice(0..0, notes);
        let place = diagnostic.place;
        match &self.respelling {
            Some((written, meant)) if locate::text_at(world, place) == Some(written) => {
                diagnostic.with_fix(format!("Replace with `{meant}`"), place, meant.clone())
            }
            _ => diagnostic,
        }
    }
}

/// Finds the place of each finding. A mistake in a class shows in every record of that class, so
/// the findings of one kind at one place become one diagnostic that counts the others.
pub fn place_all<'f>(
    world: &World,
    findings: impl Iterator<Item = &'f Finding>,
) -> Vec<Diagnostic> {
    let mut merged = IndexMap::<_, (&Finding, Vec<_>), FxBuildHasher>::default();
    // Errors come first, so that no number of warnings can crowd them out.
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by_key(|finding| finding.severity);
    for finding in findings.into_iter().take(evaluate::limits::DIAGNOSTICS) {
        let key = (finding.code.name, locate::locate(world, &finding.site));
        let (first, others) = merged.entry(key).or_insert((finding, Vec::new()));
        let record = finding.site.record;
        if record != first.site.record && !others.contains(&record) {
            others.push(record);
        }
    }
    let place = |(finding, others): (&Finding, Vec<_>)| {
        let diagnostic = finding.place(world);
        let Some(&next) = others.first() else { return diagnostic };
        let next = world.record(next);
        let message = match others.len() - 1 {
            0 => format!("the same holds for `{}`", next.name()),
            more => format!("the same holds for `{}` and {more} more", next.name()),
        };
        diagnostic.with_note(next.place(), message)
    };
    merged.into_values().map(place).collect()
}

/// "1 entry", "2 entries".
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
