//! Snapshots made from text, for the tests of features.
//!
//! A line `//- NAME` starts a file, which may be C++. The first file is the root; without such a
//! line it is `main.td`. `<|>` marks a cursor, and a comment of carets marks the text above it.
//! The example's `include` folder is on the include path.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use evaluate::{Evaluator, File, Place, TextRange, TextSize};

use super::{Evaluation, Position, Snapshot, Sources, new_database};
use project::Recipe;
use project::files::{Files, canonical};
use project::lines::{Lines, Unit};
use project::settings::Settings;

const MARKER: &str = "<|>";

pub struct Fixture {
    pub snapshot: Snapshot,
    /// The name of the file and the offset in it, for each `<|>`.
    pub markers: Vec<(String, TextSize)>,
    folder: tempfile::TempDir,
}

impl Fixture {
    pub fn new(text: &str) -> Self {
        Self::edited(text, text)
    }

    /// The files read as in `current`, while the `World` is still that of `evaluated`.
    pub fn edited(evaluated: &str, current: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = canonical(folder.path());
        let (files, _) = split(evaluated);
        for (name, text) in &files {
            fs::create_dir_all(top.join(name).parent().unwrap()).unwrap();
            fs::write(top.join(name), text).unwrap();
        }
        let example =
            canonical(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/toy/include"));
        let path = top.join(&files[0].0);
        let include_folders = vec![path.parent().unwrap().to_owned(), top.clone(), example];
        let recipe = Recipe { path, settings: Settings { include_folders, ..Settings::default() } };

        let mut database = new_database();
        let sources = Sources::load(&database, &recipe, &Files::default(), None).unwrap();
        let world = Evaluator::default().evaluate(&sources.program, &mut ()).unwrap();

        let (files, markers) = split(current);
        for (name, text) in files {
            database.set_text(&top.join(name), text);
        }
        let sources = Sources::load(&database, &recipe, &Files::default(), Some(&sources)).unwrap();
        let snapshot =
            Snapshot::new(Arc::new(sources), Arc::new(Evaluation::new(world, Arc::default())));
        Self { snapshot, markers, folder }
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        canonical(&self.folder.path().join(name))
    }

    pub fn file(&self, name: &str) -> File {
        self.snapshot.file(&self.path(name)).expect("the root includes the file")
    }

    pub fn cursor(&self) -> Position {
        let [(name, offset)] = &self.markers[..] else { panic!("the fixture needs one cursor") };
        Position { file: self.file(name), offset: *offset }
    }

    /// What each `// ^^^ note` marks in the last line of code above it, with its note.
    pub fn annotations(&self) -> Vec<(Place, String)> {
        let mut found = Vec::new();
        for file in self.snapshot.files() {
            let (mut start, mut code_start) = (0, 0);
            for line in self.snapshot.text(file).split_inclusive('\n') {
                let comment = line.trim_start().strip_prefix("//").map(str::trim_start);
                if let Some(carets) = comment.filter(|comment| comment.starts_with('^')) {
                    let note = carets.trim_start_matches('^');
                    let offset = TextSize::new((code_start + line.len() - carets.len()) as u32);
                    let range = TextRange::at(offset, TextSize::of(carets) - TextSize::of(note));
                    found.push((Place { file, range }, note.trim().to_owned()));
                } else {
                    code_start = start;
                }
                start += line.len();
            }
        }
        found
    }

    /// `NAME:LINE:COLUMN`, and the first line of the text there.
    pub fn show(&self, place: Place) -> String {
        let text = self.snapshot.text(place.file);
        let (line, column) =
            Lines::new(text.into()).line_and_column(place.range.start().into(), Unit::Character);
        let name = self.snapshot.path(place.file).file_name().unwrap().display();
        format!(
            "{name}:{}:{} `{}`",
            line + 1,
            column + 1,
            text[place.range].lines().next().unwrap_or_default()
        )
    }
}

type Named<T> = Vec<(String, T)>;

fn split(text: &str) -> (Named<String>, Named<TextSize>) {
    let mut files = vec![("main.td".to_owned(), String::new())];
    let mut markers = Vec::new();
    for line in text.strip_prefix('\n').unwrap_or(text).split_inclusive('\n') {
        if let Some(name) = line.trim_start().strip_prefix("//- ") {
            files.push((name.trim().to_owned(), String::new()));
            continue;
        }
        let (name, text) = files.last_mut().unwrap();
        for (index, part) in line.split(MARKER).enumerate() {
            if index > 0 {
                markers.push((name.clone(), TextSize::of(&*text)));
            }
            text.push_str(part);
        }
    }
    if files.len() > 1 && files[0].1.trim().is_empty() {
        files.remove(0);
    }
    (files, markers)
}
