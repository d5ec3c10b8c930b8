//! One message, with its cure, in place of the many that follow from a fault in a root's setup.

use std::path::Path;

use evaluate::{Diagnostic, Note, Place, TextRange, TextSize, codes};
use project::cmake;
use project::lines::line_end;
use project::settings::{Host, OLDEST_LLVM};
use rustc_hash::FxHashSet;

use super::Snapshot;
use crate::references::occurrences;
use crate::silencing;

/// Up to this many uses of what an LLVM lacks are taken for slips, and shown one by one.
const MOST_SLIPS: usize = 20;
const NAME_THE_HEADERS: &str = "with `-I`, or in the include folders of `tdls.toml`";

/// What the user is to see of some diagnostics, which are placed in the current text.
pub fn shown(snapshot: &Snapshot, all: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let adjust = |diagnostic| silencing::adjusted(snapshot, diagnostic);
    let mut all: Vec<_> = all.into_iter().filter_map(adjust).collect();
    if let Some(cause) = cause(snapshot, &all) {
        // What is wrong with the text of the user's own files is wrong in any case, unless the text
        // is for an LLVM with another grammar.
        let is_about_text = |it: &Diagnostic| {
            old_version(snapshot).is_none()
                && it.code != &codes::MISSING_INCLUDE
                && it.place != cause.place
                && is_own(snapshot, it.place)
                && snapshot.program().diagnostics().contains(it)
        };
        all.retain(is_about_text);
        return adjust(cause).into_iter().chain(all).collect();
    }
    for diagnostic in &mut all {
        if let Some(message) = not_built(snapshot, diagnostic) {
            diagnostic.message = message;
        }
    }
    if let Some(first) = all.iter_mut().find(|it| is_unknown(it) && it.fixes.is_empty()) {
        first.notes.extend(installed_headers(snapshot));
    }
    all
}

/// Whether one fault explains the errors of the evaluation, so that further checks are in vain.
pub fn is_flooded(snapshot: &Snapshot) -> bool {
    let adjust = |diagnostic: &Diagnostic| snapshot.settings().adjust(diagnostic.clone());
    let all: Vec<_> = snapshot.world().diagnostics().iter().filter_map(adjust).collect();
    cause(snapshot, &all).is_some()
}

fn cause(snapshot: &Snapshot, all: &[Diagnostic]) -> Option<Diagnostic> {
    let errors: Vec<_> = all.iter().filter(|it| it.is_error()).collect();
    missing_headers(snapshot, &errors)
        .or_else(|| not_included(snapshot, snapshot.settings().host.as_ref()?, &errors))
        .or_else(|| too_old(snapshot, &errors))
        .or_else(|| other_version(snapshot, &errors))
}

fn is_own(snapshot: &Snapshot, place: Place) -> bool {
    snapshot.db().is_own(place.file)
}

fn is_unknown(diagnostic: &Diagnostic) -> bool {
    [&codes::UNKNOWN_CLASS, &codes::UNKNOWN_NAME, &codes::UNKNOWN_FIELD].contains(&diagnostic.code)
}

fn marked<'s>(snapshot: &Snapshot<'s>, diagnostic: &Diagnostic) -> Option<&'s str> {
    let Place { file, range } = diagnostic.place;
    snapshot.source(file)?.text.get(std::ops::Range::from(range))
}

fn missing_name<'s>(snapshot: &Snapshot<'s>, diagnostic: &Diagnostic) -> Option<&'s str> {
    let name =
        (diagnostic.code == &codes::MISSING_INCLUDE).then(|| marked(snapshot, diagnostic))?;
    Some(name?.trim_matches('"'))
}

/// The `include` that leads from the root to the first header, or else the start of the root.
fn first_header(snapshot: &Snapshot) -> Place {
    let start = |file| Place { file, range: TextRange::default() };
    let mut includes = snapshot.program().includes();
    let first = includes.find(|&(_, file)| !is_own(snapshot, start(file)));
    first.map_or(start(snapshot.root().file), |(place, _)| place)
}

/// An `include "llvm/..."` fails, and no include folder has a folder `llvm` at all.
fn missing_headers(snapshot: &Snapshot, errors: &[&Diagnostic]) -> Option<Diagnostic> {
    errors.iter().find_map(|error| {
        let name = missing_name(snapshot, error)?;
        let (project, _) = name.split_once('/')?;
        let mut folders = snapshot.root().include_folders.iter();
        let is_absent = folders.all(|it| snapshot.db().entries(&it.join(project)).is_empty());
        let message = format!(
            "cannot find `{name}`, nor any other header of `{project}`; install its development \
             package, or name its `include` folder {NAME_THE_HEADERS}"
        );
        (is_absent && ["llvm", "mlir", "clang"].contains(&project))
            .then(|| Diagnostic { message, ..(*error).clone() })
    })
}

/// The message for a missing file that the build seems to make.
fn not_built(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<String> {
    let name = missing_name(snapshot, diagnostic)?;
    let file_name = Path::new(name).file_name()?.to_str()?;
    let searched = snapshot.root().include_folders.iter().map(|folder| folder.join(name));
    let mut places = searched.chain([snapshot.path(diagnostic.place.file).to_owned()]);
    let is_generated = places.any(|place| {
        let recipe = snapshot.read(&place.with_file_name(cmake::NAME));
        recipe.is_some_and(|text| cmake::generates(&text, file_name))
    });
    is_generated.then(|| {
        format!(
            "`{name}` is generated, and is not built yet; build the project, and if the file is \
             still not found, name the build's `include` folder {NAME_THE_HEADERS}"
        )
    })
}

fn not_included(snapshot: &Snapshot, host: &Host, errors: &[&Diagnostic]) -> Option<Diagnostic> {
    let first = errors.iter().find(|it| is_unknown(it))?;
    let unknown = marked(snapshot, first)?;
    let words = FxHashSet::from_iter([unknown.to_owned()]);
    let mut texts = host.files.iter().filter_map(|path| snapshot.read(path));
    texts.find(|text| !occurrences(text, &words).is_empty())?;

    let (db, root) = (snapshot.db(), host.root.file_name()?.display());
    let text = snapshot.read(&host.root)?;
    let line_end = line_end(&text);
    let gap = if text.ends_with('\n') { "" } else { line_end };
    let include = format!("include \"{}\"", host.name);
    let end = TextRange::empty(TextSize::of(&*text));
    let message = format!(
        "`{unknown}` is unknown because no root includes this file; add `{include}` to `{root}`"
    );
    Some(Diagnostic::new(&codes::NOT_INCLUDED, first.place, message).with_fix(
        format!("Include this file in `{root}`"),
        Place { file: db.input_at(&host.root).file(db), range: end },
        format!("{gap}{include}{line_end}"),
    ))
}

fn old_version(snapshot: &Snapshot) -> Option<u32> {
    snapshot.settings().llvm_version.filter(|&version| version < OLDEST_LLVM)
}

/// LLVM's own headers have errors, since they are older than any rules that are known here.
fn too_old(snapshot: &Snapshot, errors: &[&Diagnostic]) -> Option<Diagnostic> {
    let version = old_version(snapshot)?;
    errors.iter().find(|error| !is_own(snapshot, error.place))?;
    let message = format!(
        "these headers are those of LLVM {version}, and tdls can check only LLVM {OLDEST_LLVM} and \
         later; to port the target, name the headers of a newer LLVM {NAME_THE_HEADERS}"
    );
    Some(Diagnostic::new(&codes::UNSUPPORTED, first_header(snapshot), message))
}

fn other_version(snapshot: &Snapshot, errors: &[&Diagnostic]) -> Option<Diagnostic> {
    let unsupported: Vec<_> = errors.iter().filter(|it| it.code == &codes::UNSUPPORTED).collect();
    let first = unsupported.first().filter(|_| unsupported.len() > MOST_SLIPS)?;
    let message = format!(
        "{}. With {} such errors, these files seem to be written for another LLVM: name its \
         headers {NAME_THE_HEADERS}, or set `llvm-version`",
        first.message,
        unsupported.len()
    );
    let notes = installed_headers(snapshot).into_iter().collect();
    Some(Diagnostic { notes, ..Diagnostic::new(first.code, first.place, message) })
}

/// Says which LLVM a root outside any checkout got, since that may not be the one that it is for.
fn installed_headers(snapshot: &Snapshot) -> Option<Note> {
    let version = snapshot.settings().llvm_version?;
    let is_used = |folder: &Path| {
        let target = folder.join("llvm/Target/Target.td");
        snapshot.file(&target).is_some()
            && snapshot.read(&folder.join("llvm/Config/llvm-config.h")).is_some()
    };
    let folder = snapshot.root().include_folders.iter().find(|folder| is_used(folder))?;
    let message = format!(
        "the headers are those of LLVM {version} in `{}`; name those of another {NAME_THE_HEADERS}",
        folder.display()
    );
    Some(Note { place: first_header(snapshot), message })
}
