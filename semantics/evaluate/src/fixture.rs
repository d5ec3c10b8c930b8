//! Programs made from text, for the tests of this crate and those above it.
//!
//! A line `//- NAME` starts a file. The first file is the root; without such a line it is `main.td`.

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Contents, Diagnostic, File, Files, Place, Root, Severity, World, decode};

/// Files in memory. The first is the root.
#[derive(Clone, Debug, Default)]
pub struct Texts(Vec<(Arc<Path>, Contents)>);

impl Texts {
    /// Adds the file, or replaces what it holds.
    pub fn set(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> File {
        let (text, encoding) = decode(bytes.into());
        let entry = (path.as_ref().into(), Contents { text: text.into(), encoding });
        let file = self.find(path.as_ref()).unwrap_or(File(self.0.len() as u32));
        match self.0.get_mut(file.0 as usize) {
            Some(old) => *old = entry,
            None => self.0.push(entry),
        }
        file
    }

    /// The first file, which finds the others by their names.
    pub fn root(&self) -> Root {
        let include_folders = vec![PathBuf::new()];
        Root { file: File(0), include_folders, macros: Vec::new(), version: None }
    }
}

impl Files for Texts {
    fn find(&self, path: &Path) -> io::Result<File> {
        let index = self.0.iter().position(|(known, _)| **known == *path);
        Ok(File(index.ok_or(io::ErrorKind::NotFound)? as u32))
    }

    fn path(&self, file: File) -> Arc<Path> {
        self.0[file.0 as usize].0.clone()
    }

    fn contents(&self, file: File) -> Contents {
        self.0[file.0 as usize].1.clone()
    }
}

/// The fixture's files, and their root.
pub fn files(text: &str) -> (Texts, Root) {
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
    let mut texts = Texts::default();
    files.into_iter().for_each(|(path, text)| _ = texts.set(path, text));
    let root = texts.root();
    (texts, root)
}

/// The fixture, evaluated.
pub fn world(text: &str) -> World {
    let (files, root) = files(text);
    crate::evaluate(files, &root)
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
