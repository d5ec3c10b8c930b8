//! The report for people: as text for a terminal, and as Markdown for a review.

use std::path::Path;

use indexmap::IndexMap;

use super::records::{Change, Fate};
use super::{Diff, code, contests};
use crate::markdown;
use crate::selection::{counted, prose};

/// How many entries of each list are shown, unless all are asked for.
const SHOWN: usize = 12;

/// A line of the report, with its depth. Backticks quote the user's text.
type Line = (usize, String);

fn place(path: &Path, line: usize) -> String {
    format!("{}:{line}", path.file_name().unwrap_or_default().display())
}

fn quoted(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}

fn list<T>(
    lines: &mut Vec<Line>,
    depth: usize,
    items: &[T],
    most: usize,
    mut add: impl FnMut(&mut Vec<Line>, &T),
) {
    items.iter().take(most).for_each(|item| add(lines, item));
    lines.extend((items.len() > most).then(|| (depth, format!("and {} more", items.len() - most))));
}

fn record_lines(lines: &mut Vec<Line>, change: &Change, most: usize) {
    let verb = match change.change {
        _ if change.is_reclassified => "has other classes",
        Fate::Added => "is new",
        Fate::Removed => "is gone",
        Fate::Changed => "changes",
    };
    lines.push((2, format!("{} {} {verb}", change.kind, quoted(&change.title))));
    list(lines, 3, &change.fields, most / 3, |lines, field| {
        let [before, after] = [&field.before, &field.after]
            .map(|it| it.as_deref().map_or("nothing".to_owned(), quoted));
        let name = if field.name == "Inst" { "encoding" } else { &field.name };
        lines.push((
            3,
            if before == after {
                format!("{name}: inside {after}")
            } else {
                format!("{name}: {before} → {after}")
            },
        ));
    });
}

fn contest_lines(lines: &mut Vec<Line>, upset: &contests::Upset) {
    let [before, after] = [&upset.before, &upset.after].map(|it| {
        let place = it.location.as_ref().map(|it| format!(" ({})", it.short()));
        quoted(&it.instruction) + &place.unwrap_or_default()
    });
    lines.push((1, format!("{after} now beats {before}")));
    lines.push((2, format!("on {}{}", quoted(&upset.sample), with(&upset.subtarget))));
}

fn with(subtarget: &str) -> String {
    if subtarget.is_empty() { String::new() } else { format!(" with {}", quoted(subtarget)) }
}

fn code_lines(lines: &mut Vec<Line>, change: &code::Change) {
    let subject = change
        .function
        .as_ref()
        .map(|name| format!("@{name}"))
        .or(change.sample.clone())
        .unwrap_or_default();
    let doubt = if change.certain { "" } else { ", probably" };
    lines.push((
        1,
        format!(
            "{} {}{}{doubt}",
            place(&change.test, change.line),
            quoted(&subject),
            with(&change.subtarget)
        ),
    ));
    // A long function is shown by what it loses and gains.
    let (mut before, mut after) = (change.before.clone(), change.after.clone());
    let is_long = before.len().max(after.len()) > 8;
    if is_long {
        before.retain(|name| {
            after.iter().position(|it| it == name).map(|index| after.remove(index)).is_none()
        });
    }
    let [before, after] = [before, after].map(|names| {
        if names.is_empty() { "nothing".to_owned() } else { quoted(&names.join(" ")) }
    });
    let after = if change.fails { "cannot select".to_owned() } else { after };
    lines.push((2, format!("{before} → {after}{}", if is_long { ", among others" } else { "" })));
}

impl Diff {
    fn lines(&self, lists_all: bool) -> Vec<Line> {
        let most = if lists_all { usize::MAX } else { SHOWN };
        let mut lines = Vec::new();
        if !self.selection.is_empty() {
            let functions = self.selection.iter().filter(|it| it.function.is_some()).count();
            let counts = [(functions, "function"), (self.selection.len() - functions, "sample")];
            let counts: Vec<_> = counts
                .into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, noun)| counted(count, noun))
                .collect();
            lines.push((0, format!("The code of {} changes", counts.join(" and "))));
            list(&mut lines, 1, &self.selection, most, code_lines);
        }
        if !self.contests.is_empty() {
            lines.push((0, "Another pattern wins".to_owned()));
            list(&mut lines, 1, &self.contests, most, contest_lines);
        }
        let mut groups = IndexMap::<_, Vec<_>>::new();
        self.records
            .iter()
            .chain(&self.reclassified)
            .for_each(|it| groups.entry(&it.cause).or_default().push(it));
        groups.sort_by_key(|cause, _| cause.as_ref().map(|it| (&it.path, it.line)));
        if !groups.is_empty() {
            lines.push((
                0,
                format!(
                    "{} by {}",
                    counted(groups.values().map(Vec::len).sum(), "changed record"),
                    counted(groups.len(), "statement")
                ),
            ));
        }
        list(
            &mut lines,
            1,
            &Vec::from_iter(groups),
            most.saturating_mul(4),
            |lines, (cause, changes)| {
                lines.push((
                    1,
                    cause.as_ref().map_or("elsewhere".to_owned(), |cause| {
                        let side = if cause.in_base {
                            format!(" in {}", self.base)
                        } else {
                            String::new()
                        };
                        format!(
                            "{}{side} {}",
                            place(&cause.path, cause.line),
                            quoted(&cause.statement)
                        )
                    }),
                ));
                list(lines, 2, changes, most, |lines, change| record_lines(lines, change, most));
            },
        );
        lines
    }

    /// What the report leaves out.
    fn scope(&self) -> String {
        let tests = match self.recording {
            Some(agreement) if self.selection.iter().all(|it| it.function.is_none()) => {
                format!("No recorded function changes. {agreement}")
            }
            Some(agreement) => agreement.to_string(),
            None => "No tests are recorded; `tdls record` stores them.".to_owned(),
        };
        match self.untried_contests {
            0 => tests,
            count => format!(
                "{tests} {} not tried against its rivals.",
                counted(count, "more pattern") + if count == 1 { " was" } else { " were" }
            ),
        }
    }

    /// One line if nothing has changed.
    pub fn text(&self, lists_all: bool) -> String {
        if self.is_empty() {
            return format!("Nothing has changed in meaning since {}.\n", self.base);
        }
        let line = |(index, (depth, text)): (usize, Line)| {
            let gap = if depth == 0 && index > 0 { "\n" } else { "" };
            format!(
                "{gap}{}{}\n",
                "  ".repeat(depth),
                text.replace('`', "").replace(char::is_control, " ")
            )
        };
        self.lines(lists_all).into_iter().enumerate().map(line).collect::<String>()
            + "\n"
            + &self.scope()
            + "\n"
    }

    /// The same for a review, or an editor.
    pub fn markdown(&self, lists_all: bool) -> String {
        if self.is_empty() {
            return format!(
                "Nothing has changed in meaning since {}.\n",
                markdown::code(&self.base)
            );
        }
        let line = |(depth, text): Line| match depth {
            0 => format!("\n### {}\n\n", prose(&text)),
            _ => format!("{}- {}\n", "  ".repeat(depth - 1), prose(&text)),
        };
        let body: String = self.lines(lists_all).into_iter().map(line).collect();
        format!("## Changes since {}\n{body}\n{}\n", markdown::code(&self.base), self.scope())
    }
}
