//! Turns the reports of a run into diagnostics: with places in today's text, and suggestions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{Namespace, Report, Unknown};
use crate::engine::Engine;
use crate::store::{Name, RecordId, Span};
use crate::{Diagnostic, Place, Program, Severity, closest_name, codes, limits};

/// A search of all records takes milliseconds, so only the first few unknown names get one.
const MOST_SUGGESTIONS: usize = 10;

impl Engine<'_> {
    /// Keeps those of a statement's reports that no earlier error explains.
    pub(crate) fn collect_reports(&mut self, reports: &[Report]) {
        for report in reports {
            let is_follow_on = report.unknown.as_ref().is_some_and(|unknown| {
                self.lost.covers(
                    &unknown.name,
                    matches!(unknown.namespace, Namespace::Value | Namespace::Record(_)),
                )
            });
            // Warnings must not crowd out an error.
            let count =
                &mut self.progress.report_counts[usize::from(report.severity == Severity::Error)];
            if !is_follow_on && (*count <= limits::DIAGNOSTICS || report.code == &codes::LIMIT) {
                *count += 1;
                self.progress.reports.push(report.clone());
            }
        }
    }

    /// The program's own diagnostics and those of the run so far, by file and position.
    pub(crate) fn diagnostics(&self, program: &Program) -> Vec<Diagnostic> {
        let mut diagnostics = program.diagnostics().to_vec();
        let mut seen = FxHashSet::default();
        let mut suggestions = 0;
        for report in &self.progress.reports {
            // An enclosing `let` is one mistake, however many statements it meets.
            let is_repeatable = report.code == &codes::DUMP || report.code == &codes::ASSERTION;
            if !seen.insert((report.code.name, report.span)) && !is_repeatable {
                continue;
            }
            let mut report = report.clone();
            if let Some(unknown) = report.unknown.take() {
                suggestions += 1;
                report = self.explain_unknown(report, &unknown, suggestions <= MOST_SUGGESTIONS);
            }
            diagnostics.extend(self.diagnostic(report));
        }
        let order: FxHashMap<_, _> =
            program.sources().iter().map(|source| source.file).zip(0..).collect();
        diagnostics.sort_by_key(|diagnostic| {
            (order.get(&diagnostic.place.file), diagnostic.place.range.start())
        });
        if self.progress.report_counts[1] > limits::DIAGNOSTICS
            && let Some(last) = diagnostics.last()
        {
            let message = format!(
                "there are more errors than the limit of {}; the rest are not shown",
                limits::DIAGNOSTICS
            );
            diagnostics.push(Diagnostic::new(&codes::LIMIT, last.place, message));
        }
        diagnostics
    }

    fn diagnostic(&self, report: Report) -> Option<Diagnostic> {
        let place: Place = self.tables.place(report.span)?;
        let mut diagnostic = Diagnostic {
            severity: report.severity,
            ..Diagnostic::new(report.code, place, report.message)
        };
        for (span, message) in report.notes {
            if let Some(place) = self.tables.place(span) {
                diagnostic = diagnostic.with_note(place, message);
            }
        }
        if let Some(replacement) = report.replacement {
            diagnostic =
                diagnostic.with_fix(format!("Change to `{replacement}`"), place, replacement);
        }
        Some(diagnostic)
    }

    fn explain_unknown(&self, report: Report, unknown: &Unknown, may_search: bool) -> Report {
        let key = self.store.names.find(unknown.name.as_bytes());
        if let Some((span, note)) = key.and_then(|key| self.namesake(unknown.namespace, key)) {
            return report.note(span, format!("`{}` {note}", unknown.name));
        }
        let tables = &self.tables;
        let record_name = |record: &RecordId| {
            tables.spelled(self.store.record(*record)?.header().name).as_string()
        };
        let candidates: Vec<Name> = match unknown.namespace {
            _ if !may_search => Vec::new(),
            Namespace::Class => tables.classes.keys().copied().collect(),
            Namespace::Multiclass => tables.multiclasses.keys().copied().collect(),
            Namespace::Type => {
                tables.classes.keys().chain(tables.type_aliases.keys()).copied().collect()
            }
            Namespace::Value => tables
                .order
                .iter()
                .filter_map(record_name)
                .chain(tables.variables.keys().copied())
                .collect(),
            Namespace::Record(type_id) => match self.store.type_classes(type_id) {
                Some(&[class]) => tables
                    .derived(&self.store, &tables.order, class)
                    .filter_map(|id| record_name(&id))
                    .collect(),
                _ => Vec::new(),
            },
        };
        let keywords = if unknown.namespace == Namespace::Type {
            &["bit", "code", "dag", "int", "string"][..]
        } else {
            &[]
        };
        let candidates = candidates
            .into_iter()
            .map(|name| self.store.names.text(name))
            .chain(keywords.iter().copied());
        let closest = closest_name(&unknown.name, candidates.chain(unknown.local.as_deref()));
        let mut report = report.suggest(closest.map(str::to_owned));
        if let Namespace::Record(_) = unknown.namespace {
            // The name was computed, so the marked text is not the name.
            report.replacement = None;
        }
        report
    }

    /// Something of this very name that is defined too late, or is of another kind.
    fn namesake(&self, namespace: Namespace, name: Name) -> Option<(Span, &'static str)> {
        const LATER: &str = "is defined here, after its use";
        let tables = &self.tables;
        let class = tables.classes.get(&name).map(|class| class.template.span);
        let multiclass = tables.multiclasses.get(&name).map(|multiclass| multiclass.template.span);
        let record = tables.defs.get(name.index()).and_then(|id| self.store.record(id));
        let record =
            record.and_then(|record| Some(self.store.frames(record.header().origin).next()?.span));
        let variable = tables.variables.get(&name).map(|&(_, span)| span);
        let options = match namespace {
            Namespace::Value => [
                (record, LATER),
                (variable, LATER),
                (class, "is a class; `<>` after its name makes a record of it"),
            ],
            Namespace::Record(_) => [
                (record, LATER),
                (variable, "is a variable, not a record"),
                (class, "is a class, not a record"),
            ],
            Namespace::Class | Namespace::Type => [
                (class, LATER),
                (multiclass, "is a multiclass, which only `defm` can use"),
                (record, "is a record, not a class"),
            ],
            Namespace::Multiclass => [
                (multiclass, LATER),
                (class, "is a class; use `def`, or name a multiclass first"),
                (record, "is a record"),
            ],
        };
        options.into_iter().find_map(|(span, note)| Some((span?, note)))
    }
}
