//! Diagnostics on standard error, in the form that quickfix lists and problem matchers read.

use std::fmt::Write as _;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::renderer::{self, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use evaluate::{Diagnostic, Place, Severity};

use super::Status;
use ide::analysis::{Snapshot, shown};
use project::Problem;
use project::lines::{Lines, Unit};

/// The most bytes of a line that an excerpt takes on either side of the start of its mark.
const EXCERPT_REACH: usize = 500;

/// Prints those of `diagnostics` that the settings do not turn off.
pub(crate) fn diagnostics(snapshot: &Snapshot, diagnostics: &[Diagnostic]) -> Status {
    let mut status = Status::Success;
    for diagnostic in shown(snapshot, diagnostics.iter().cloned()) {
        let mut out = String::new();
        let mut add = |place: Place, severity, message: &str, label| {
            let Some(lines) = snapshot.lines(place.file) else { return };
            let mark =
                Mark { path: snapshot.path(place.file), lines: &lines, range: place.range.into() };
            mark.render(&mut out, severity, message, label);
        };
        // The code belongs on the first line, where editors look.
        let (first, rest) =
            diagnostic.message.split_once('\n').unwrap_or((&diagnostic.message, ""));
        let message = format!("{first} [{}]\n{rest}", diagnostic.code.name);
        let fix = diagnostic.fixes.first().map(|fix| fix.title.as_str());
        add(diagnostic.place, diagnostic.severity, &message, fix);
        for note in &diagnostic.notes {
            add(note.place, Severity::Note, &note.message, None);
        }
        print(&out);
        if diagnostic.is_error() {
            status = Status::Errors;
        }
    }
    status
}

/// Says which backends of the build a clean check promises nothing about.
pub(super) fn unchecked(flags: &[&str]) {
    if !flags.is_empty() {
        print(&format!("The build also runs what tdls does not check: {}\n", flags.join(", ")));
    }
}

/// Prints a diagnostic in a file that is no part of the program.
pub(super) fn outside(
    path: &Path,
    lines: &Lines,
    range: Range<usize>,
    severity: Severity,
    message: &str,
) {
    let mut out = String::new();
    Mark { path, lines, range }.render(&mut out, severity, message, None);
    print(&out);
}

pub(super) fn problems(problems: &[Problem]) {
    for Problem { path, text, range, message } in problems {
        outside(path, &Lines::new(text.clone()), range.clone(), Severity::Error, message);
    }
}

/// An error that has no place.
pub(super) fn failure(message: &str) {
    let style = renderer::DEFAULT_ERROR_STYLE;
    print(&format!("{style}error:{style:#} {}\n", printable(message)));
}

/// A path as short as the working directory allows.
pub(crate) fn display_path(path: &Path) -> String {
    let here = std::env::current_dir().ok().filter(|here| here.parent().is_some());
    here.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path).display().to_string()
}

/// Messages quote the user's text, which must not steer the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), "\u{fffd}")
}

/// The stream drops colours where they are not wanted.
fn print(text: &str) {
    // There is nowhere left to say that this failed.
    _ = anstream::stderr().write_all(text.as_bytes());
}

struct Mark<'a> {
    path: &'a Path,
    lines: &'a Lines,
    range: Range<usize>,
}

impl Mark<'_> {
    fn render(&self, out: &mut String, severity: Severity, message: &str, label: Option<&str>) {
        let (word, level, style) = match severity {
            Severity::Error => ("error", Level::ERROR, renderer::DEFAULT_ERROR_STYLE),
            Severity::Warning => ("warning", Level::WARNING, renderer::DEFAULT_WARNING_STYLE),
            Severity::Note => ("note", Level::NOTE, renderer::DEFAULT_NOTE_STYLE),
        };
        let (line, column) = self.lines.line_and_column(self.range.start, Unit::Character);
        let bold = Style::new().bold();
        let place = format!("{}:{}:{}", display_path(self.path), line + 1, column + 1);
        let message = printable(message.trim_end());
        let message = message.replace('\n', "\n    ");
        _ = writeln!(out, "{bold}{place}:{bold:#} {style}{word}:{style:#} {bold}{message}{bold:#}");

        let (text, whole) = (self.lines.text(), self.lines.range(line));
        let from = text
            .floor_char_boundary(self.range.start.saturating_sub(EXCERPT_REACH))
            .clamp(whole.start, whole.end);
        let to = text.floor_char_boundary(self.range.start + EXCERPT_REACH).clamp(from, whole.end);
        let within = |offset: usize| text.floor_char_boundary(offset).clamp(from, to) - from;
        let annotation =
            AnnotationKind::Primary.span(within(self.range.start)..within(self.range.end));
        let snippet = Snippet::source(&text[from..to])
            .line_start(line + 1)
            .annotation(annotation.label(label));
        let excerpt = Renderer::styled().render(&[Group::with_level(level).element(snippet)]);
        // The renderer opens with an empty gutter line, which the heading makes needless.
        _ = writeln!(out, "{}", excerpt.split_once('\n').map_or(&*excerpt, |(_, rest)| rest));
    }
}
