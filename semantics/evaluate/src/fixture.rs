//! Programs made from text, for the tests of this crate and those above it.
//!
//! A line `//- NAME` starts a file. The first file is the root; without such a line it is `main.td`.

use std::fmt::Write;
use std::path::PathBuf;

use crate::{Diagnostic, File, Place, Root, Severity, Texts, World};

/// The name and text of each file, the root first.
pub fn split(text: &str) -> Vec<(&str, String)> {
    let mut files = vec![("main.td", String::new())];
    for line in text.split_inclusive('\n') {
        match (line.strip_prefix("//- "), files.last_mut()) {
            (None, Some((_, text))) => text.push_str(line),
            (name, _) => files.extend(name.map(|name| (name.trim(), String::new()))),
        }
    }
    if files.len() > 1 && files[0].1.trim().is_empty() {
        files.remove(0);
    }
    files
}

/// The fixture's files, and their root.
pub fn files(text: &str) -> (Texts, Root) {
    let mut texts = Texts::default();
    split(text).into_iter().for_each(|(path, text)| _ = texts.set(path, text));
    let include_folders = vec![PathBuf::new()];
    (texts, Root { file: File(0), include_folders, macros: Vec::new(), version: None })
}

/// The fixture, evaluated.
pub fn world(text: &str) -> World {
    let (files, root) = files(text);
    crate::evaluate(files, &root, None)
}

/// `NAME:LINE:COLUMN`, both counted from 1.
pub fn position(world: &World, place: Place) -> String {
    let source = world.source(place.file).expect("the place is in the program");
    let before = &source.text[..place.range.start().into()];
    let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count());
    format!("{}:{}:{}", source.path.display(), before.matches('\n').count() + 1, column + 1)
}

/// A line for each diagnostic, note and fix, with the first line of the text that it marks.
pub fn render(world: &World, diagnostics: &[Diagnostic]) -> String {
    let at = |place: Place| {
        let text =
            &world.source(place.file).expect("the place is in the program").text[place.range];
        format!("{} `{}`", position(world, place), text.lines().next().unwrap_or_default())
    };
    let mut out = String::new();
    for diagnostic in diagnostics {
        let severity = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        let _ = writeln!(
            out,
            "{} {severity}[{}]: {}",
            at(diagnostic.place),
            diagnostic.code.name,
            diagnostic.message
        );
        for note in &diagnostic.notes {
            let _ = writeln!(out, "  {} note: {}", at(note.place), note.message);
        }
        for fix in &diagnostic.fixes {
            let _ = writeln!(out, "  {} fix: `{}`", at(fix.place), fix.replacement);
        }
    }
    out
}
