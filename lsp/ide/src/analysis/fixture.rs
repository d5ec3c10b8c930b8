//! Snapshots made from text, for the tests of features.
//!
//! A line `//- NAME` starts a file, which may be C++. The first file is the root; without such a
//! line it is `main.td`. `<|>` marks a cursor, and a comment of carets marks the text above it.
//! The example's `include` folder is on the include path.

use std::path::{Path, PathBuf};

use evaluate::{File, Place, TextRange, TextSize};
use project::Recipe;
use project::lines::{Lines, Unit};
use project::settings::Settings;
use semantics::RootSettings;
use semantics::fixture::Editor;

use super::{Position, Snapshot, configure};

const MARKER: &str = "<|>";
const LIBRARY: &str = include_str!("../../../../examples/toy/include/llvm/Target/Target.td");

/// A root in memory, and the markers in its text.
pub struct Fixture {
    /// Its database lives as long as the test process.
    pub snapshot: Snapshot<'static>,
    /// The name of the file and the offset in it, for each `<|>`.
    pub markers: Vec<(String, TextSize)>,
}

/// Where a file of a fixture lies.
pub fn path(name: &str) -> PathBuf {
    std::path::absolute(Path::new("/fixture").join(name)).expect("the path is not empty")
}

/// The files of a fixture, for a test that goes on editing them.
pub fn editor(text: &str) -> Editor {
    let (files, _) = split(text);
    let (root, library) = (path(&files[0].0), path("").with_file_name("library"));
    let include_folders = vec![root.parent().unwrap().to_owned(), path(""), library.clone()];
    let root = RootSettings { path: root, include_folders, ..RootSettings::default() };
    let files = files.into_iter().map(|(name, text)| (path(&name), text));
    let library = (library.join("llvm/Target/Target.td"), LIBRARY.to_owned());
    let mut editor = Editor::new(files.chain([library]), root);
    set_up(&mut editor);
    editor
}

/// Gives a new database the default settings for its root.
pub fn set_up(editor: &mut Editor) {
    let RootSettings { path, include_folders, .. } = editor.database.root_settings().clone();
    let settings = Settings { include_folders, ..Settings::default() };
    configure(&mut editor.database, &Recipe { path, settings });
}

impl Fixture {
    /// Evaluates the files.
    pub fn new(text: &str) -> Self {
        Self::edited(text, text)
    }

    /// The files read as in `current`, while the `World` is still that of `evaluated`.
    pub fn edited(evaluated: &str, current: &str) -> Self {
        let (mut editor, (files, markers)) = (editor(evaluated), split(current));
        for (name, text) in files {
            editor.write(path(&name), Some(&text));
        }
        Self { snapshot: Snapshot::new(Box::leak(Box::new(editor.database))), markers }
    }

    /// Where a file of the fixture lies.
    pub fn path(&self, name: &str) -> PathBuf {
        path(name)
    }

    /// One that the root includes.
    pub fn file(&self, name: &str) -> File {
        self.snapshot.file(&self.path(name)).expect("the root includes the file")
    }

    /// The place of the `<|>` marker.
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
