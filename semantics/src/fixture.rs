//! Programs made from text, for the tests of this crate and those above it.
//!
//! A line `//- NAME` starts a file. The first file is the root; without such a line it is `main.td`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Database, Diagnostic, FileSystem, Place, Root, Severity, World};

struct Files(BTreeMap<PathBuf, String>);

impl FileSystem for Files {
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.get(path).ok_or(io::ErrorKind::NotFound)?.clone().into_bytes())
    }
}

/// A database that holds the fixture's files, and their root.
pub fn database(text: &str) -> (Database, Root) {
    let mut files: Vec<(PathBuf, String)> = Vec::new();
    for line in text.split_inclusive('\n') {
        match (line.strip_prefix("//- "), files.last_mut()) {
            (Some(name), _) => files.push((name.trim().into(), String::new())),
            (None, Some((_, text))) => text.push_str(line),
            (None, None) => files.push(("main.td".into(), line.into())),
        }
    }
    if files.len() > 1 && files[0].1.trim().is_empty() {
        files.remove(0);
    }
    let path = files.first().map_or("main.td".into(), |(path, _)| path.clone());
    let mut files: BTreeMap<_, _> = files.into_iter().collect();
    files.entry(path.clone()).or_default();
    let database = Database::new(Arc::new(Files(files)));
    let file = database.file(&path).expect("the root is among the files");
    (
        database,
        Root { file, include_folders: vec![PathBuf::new()], macros: Vec::new(), version: None },
    )
}

pub fn world(text: &str) -> World {
    let (database, root) = database(text);
    crate::evaluate(&database, &root)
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
