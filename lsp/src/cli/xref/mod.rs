//! `tdls xref`: where a name is defined and used, in TableGen and C++.

mod html;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use evaluate::{TextRange, closest_name};
use serde::Serialize;

use super::input::Input;
use super::{Error, Outcome, report, stdout};
use ide::analysis::Snapshot;
use ide::{cpp, references};
use project::lines::{Lines, Unit};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A record, class, multiclass or variable.
    #[arg(required_unless_present = "unused")]
    name: Option<String>,
    /// List the classes, multiclasses and records that nothing uses.
    #[arg(long, conflicts_with_all = ["name", "generated"])]
    unused: bool,
    /// Also search generated `.inc` files: those beside the root, in the include folders, and in DIR.
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true)]
    generated: Option<Vec<PathBuf>>,
    /// Print JSON.
    #[arg(long, conflicts_with = "html")]
    json: bool,
    /// Print a self-contained page, in which each entry links to the source around it.
    #[arg(long)]
    html: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Definition,
    Use,
    Unused,
}

#[derive(Serialize)]
struct Entry {
    role: Role,
    /// Counted from 1, as is the column.
    line: usize,
    column: usize,
    /// The text at the place.
    text: String,
    source_line: String,
    #[serde(skip)]
    range: TextRange,
}

#[derive(Serialize)]
struct FileEntries {
    path: String,
    entries: Vec<Entry>,
    #[serde(skip)]
    lines: Lines,
}

/// The files with a definition come first, then the other `.td` files, then C++.
#[derive(Serialize)]
struct Listing {
    /// None for the list of what is unused.
    name: Option<String>,
    files: Vec<FileEntries>,
}

impl Listing {
    fn new(
        snapshot: &Snapshot,
        name: Option<&str>,
        found: Vec<(Role, PathBuf, TextRange)>,
    ) -> Listing {
        let mut by_file: indexmap::IndexMap<PathBuf, Vec<(Role, TextRange)>> =
            indexmap::IndexMap::new();
        for (role, path, range) in found {
            by_file.entry(path).or_default().push((role, range));
        }
        let files = by_file
            .into_iter()
            .filter_map(|(path, places)| FileEntries::new(snapshot, &path, places));
        Listing { name: name.map(str::to_owned), files: files.collect() }
    }

    fn of_name(
        snapshot: &Snapshot,
        name: &str,
        generated: Option<&[PathBuf]>,
    ) -> Result<Listing, Error> {
        let world = snapshot.world();
        let Some(references) = references::by_name(snapshot, name) else {
            let records =
                world.defs().filter(|record| !record.is_anonymous()).map(|record| record.name());
            let classes = world.classes().into_iter().map(|class| class.name().into());
            let names: Vec<_> = records.chain(classes).collect();
            let closest = closest_name(name, names.iter().map(|name| &**name));
            let hint =
                closest.map(|closest| format!("; did you mean `{closest}`?")).unwrap_or_default();
            return Err(Error::input(format!(
                "no record, class, multiclass or variable is named `{name}`{hint}"
            )));
        };
        let located = |reference: &references::Reference| {
            let is_definition = reference.role == references::Role::Declaration;
            let role = if is_definition { Role::Definition } else { Role::Use };
            (role, snapshot.path(reference.place.file).to_owned(), reference.place.range)
        };
        let mut found: Vec<_> = references.uses.iter().map(located).collect();
        found.sort_by_key(|&(role, ..)| role);
        for record in references.records {
            let generated = generated
                .into_iter()
                .flat_map(|folders| cpp::generated_uses(snapshot, record, folders));
            let uses = cpp::uses(snapshot, record).into_iter().chain(generated);
            found.extend(uses.map(|location| (Role::Use, location.path, location.range)));
        }
        Ok(Listing::new(snapshot, Some(name), found))
    }

    fn of_unused(snapshot: &Snapshot) -> Listing {
        let found = cpp::unused(snapshot).into_iter();
        let found =
            found.map(|place| (Role::Unused, snapshot.path(place.file).to_owned(), place.range));
        Listing::new(snapshot, None, found.collect())
    }

    fn summary(&self) -> String {
        let count = |role| {
            self.files
                .iter()
                .flat_map(|file| &file.entries)
                .filter(|entry| entry.role == role)
                .count()
        };
        let counted = |count: usize, noun: &str| {
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        };
        let files = counted(self.files.len(), "file");
        match &self.name {
            Some(name) => format!("{name}: {} in {files}", counted(count(Role::Use), "use")),
            None => format!("{} in {files}", counted(count(Role::Unused), "unused name")),
        }
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for file in &self.files {
            writeln!(out, "{}", file.path)?;
            for on_line in file.entries.chunk_by(|a, b| a.line == b.line) {
                let Entry { line, source_line, .. } = &on_line[0];
                let mark = if on_line.iter().any(|entry| entry.role == Role::Definition) {
                    '*'
                } else {
                    ':'
                };
                writeln!(out, "{line:>6}{mark} {}", source_line.trim())?;
            }
            writeln!(out)?;
        }
        writeln!(out, "{}", self.summary())
    }
}

impl FileEntries {
    fn new(
        snapshot: &Snapshot,
        path: &Path,
        mut places: Vec<(Role, TextRange)>,
    ) -> Option<FileEntries> {
        let lines = Lines::new(match snapshot.file(path) {
            Some(file) => snapshot.text(file).into(),
            None => snapshot.read(path)?,
        });
        places.sort_by_key(|&(role, range)| (range.start(), role));
        places.dedup_by_key(|(_, range)| range.start());
        let entries = places.into_iter().filter_map(|(role, range)| {
            let text = lines.text().get(std::ops::Range::<usize>::from(range))?.to_owned();
            let (line, column) = lines.line_and_column(range.start().into(), Unit::Character);
            let source_line = lines.text()[lines.range(line)].trim_end().to_owned();
            Some(Entry { role, line: line + 1, column: column + 1, text, source_line, range })
        });
        Some(FileEntries { path: report::display_path(path), entries: entries.collect(), lines })
    }
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let folders = arguments.generated.as_deref();
    if let Some(folder) = folders.into_iter().flatten().find(|folder| !folder.is_dir()) {
        return Err(Error::usage(format!("--generated: `{}` is not a folder", folder.display())));
    }
    let snapshot = arguments.input.load()?;
    let status = report::diagnostics(&snapshot, snapshot.world().diagnostics());
    let listing = match &arguments.name {
        Some(name) => Listing::of_name(&snapshot, name, folders)?,
        None => Listing::of_unused(&snapshot),
    };
    let mut out = stdout();
    if arguments.json {
        serde_json::to_writer_pretty(&mut out, &listing)?;
        writeln!(out)?;
    } else if arguments.html {
        html::write(&listing, &mut out)?;
    } else {
        listing.write_text(&mut out)?;
    }
    out.flush()?;
    Ok(status)
}
