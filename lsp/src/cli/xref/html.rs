//! A listing as one page without scripts or outside resources.

use std::fmt::{self, Display};
use std::io::{self, Write};

use super::{FileEntries, Listing, Role};

/// The lines shown on each side of an entry.
const CONTEXT: usize = 4;

const STYLE: &str = "\
:root { color-scheme: light dark }
body { font-family: system-ui, sans-serif; margin: 2em }
h3, li { font-family: monospace }
pre { margin: 0 0 1em; overflow-x: auto }
pre a { display: inline-block; min-width: 7ch; color: gray; text-decoration: none; user-select: none }
pre span:target { background: #8884 }
mark.definition { font-weight: bold; outline: 1px solid }";

/// Source text, which must never become markup.
struct Escaped<'t>(&'t str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            other => write!(f, "{other}"),
        })
    }
}

pub(super) fn write(listing: &Listing, out: &mut impl Write) -> io::Result<()> {
    let summary = listing.summary();
    let title = Escaped(&summary);
    writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
    writeln!(out, "<title>{title}</title>\n<style>\n{STYLE}\n</style>\n<h1>{title}</h1>")?;
    for (number, file) in listing.files.iter().enumerate() {
        writeln!(out, "<h3><a href=\"#f{number}\">{}</a></h3>\n<ul>", Escaped(&file.path))?;
        for on_line in file.entries.chunk_by(|a, b| a.line == b.line) {
            let (line, text) = (on_line[0].line, Escaped(on_line[0].source_line.trim()));
            writeln!(out, "<li><a href=\"#f{number}-{line}\">{line}</a> {text}</li>")?;
        }
        writeln!(out, "</ul>")?;
    }
    writeln!(out, "<h2>Source</h2>")?;
    for (number, file) in listing.files.iter().enumerate() {
        writeln!(out, "<h3 id=\"f{number}\">{}</h3>", Escaped(&file.path))?;
        write_excerpts(number, file, out)?;
    }
    writeln!(out, "</html>")
}

fn write_excerpts(number: usize, file: &FileEntries, out: &mut impl Write) -> io::Result<()> {
    let text = file.lines.text();
    let line_count = text.lines().count();
    for near in file.entries.chunk_by(|a, b| b.line - a.line <= 2 * CONTEXT + 1) {
        let (first, last) =
            (near[0].line.saturating_sub(CONTEXT).max(1), near[near.len() - 1].line + CONTEXT);
        let mut entries = near.iter().peekable();
        write!(out, "<pre>")?;
        for line in first..=last.min(line_count) {
            write!(out, "<span id=\"f{number}-{line}\"><a href=\"#f{number}-{line}\">{line}</a>")?;
            let range = file.lines.range(line - 1);
            let (mut at, end) = (range.start, range.start + text[range].trim_end().len());
            while let Some(entry) = entries.next_if(|entry| entry.line == line) {
                let start = usize::from(entry.range.start()).clamp(at, end);
                let stop = usize::from(entry.range.end()).clamp(start, end);
                let class = if entry.role == Role::Use { "use" } else { "definition" };
                write!(
                    out,
                    "{}<mark class=\"{class}\">{}</mark>",
                    Escaped(&text[at..start]),
                    Escaped(&text[start..stop])
                )?;
                at = stop;
            }
            writeln!(out, "{}</span>", Escaped(&text[at..end]))?;
        }
        writeln!(out, "</pre>")?;
    }
    Ok(())
}
