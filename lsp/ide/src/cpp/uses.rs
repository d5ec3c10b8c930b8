//! The uses of a record in C++ files.

use std::path::PathBuf;

use evaluate::{Record, RecordId, World};
use rayon::prelude::*;
use selector::cpp::SourceFile;

use super::from_cpp::records_named;
use super::{CppLocation, library};
use crate::analysis::Snapshot;

/// How C++ spells a record.
pub(super) struct Spellings {
    /// These stand after a namespace, which must be the record's.
    pub(super) qualified: Vec<String>,
    /// These are functions and fields, and stand alone.
    pub(super) bare: Vec<String>,
}

pub(super) fn spellings(record: Record<'_>) -> Spellings {
    let name = record.name().into_owned();
    let field = |field: &str| record.string(field).filter(|text| !text.is_empty());
    let mut bare = Vec::new();
    let qualified = if record.is_a("RegisterClass") {
        vec![format!("{name}RegClass"), format!("{name}RegClassID")]
    } else if record.is_a("Intrinsic") {
        name.strip_prefix("int_").map(str::to_owned).into_iter().collect()
    } else if record.is_a("SDNode") {
        field("Opcode")
            .and_then(|opcode| opcode.rsplit("::").next())
            .map(str::to_owned)
            .into_iter()
            .collect()
    } else if record.is_a("ValueType") {
        vec![field("LLVMName").map_or(name, str::to_owned)]
    } else {
        vec![name]
    };
    if record.is_a("ComplexPattern") {
        bare.extend(
            field("SelectFunc").and_then(|function| function.split('<').next()).map(str::to_owned),
        );
    }
    if record.is_a("CallingConv") {
        bare.push(record.name().into_owned());
    }
    // Several features share a field that holds a level.
    if let (true, Some(flag), Some("true" | "false")) =
        (record.is_a("SubtargetFeature"), field("FieldName"), field("Value"))
    {
        let (first, rest) = flag.split_at(flag.ceil_char_boundary(1));
        bare.extend([flag.to_owned(), first.to_ascii_lowercase() + rest]);
    }
    Spellings { qualified, bare }
}

/// In a generated file an enumerator is also declared, without its namespace.
fn uses_in(
    world: &World,
    record: Record<'_>,
    spellings: &Spellings,
    file: &SourceFile,
    is_generated: bool,
) -> Vec<CppLocation> {
    let Spellings { qualified, bare } = spellings;
    if !qualified
        .iter()
        .chain(bare)
        .any(|word| memchr::memmem::find(file.text().as_bytes(), word.as_bytes()).is_some())
    {
        return Vec::new();
    }
    let is_one_of = |words: &[String], word: &str| words.iter().any(|each| each == word);
    let mut ranges: Vec<_> = file
        .qualified_names()
        .filter(|used| is_one_of(qualified, used.name))
        .filter(|used| {
            records_named(world, used.scope, used.name)
                .iter()
                .any(|named| named.id() == record.id())
        })
        .map(|used| used.range)
        .collect();
    let is_open = |namespace: &str| file.opens_namespace(namespace) && !record.is_a("Register");
    let needs_no_scope = is_generated || record.string("Namespace").is_some_and(is_open);
    ranges.extend(file.words().filter_map(|(word, range)| {
        let is_member = file.text()[..range.start].ends_with([':', '.', '>']);
        (is_one_of(bare, word) || needs_no_scope && !is_member && is_one_of(qualified, word))
            .then_some(range)
    }));
    ranges.sort_by_key(|range| range.start);
    ranges.dedup();
    ranges.into_iter().map(|range| CppLocation::new(file.path(), range)).collect()
}

/// The uses in the target's own C++ files, by path and position.
pub fn uses(snapshot: &Snapshot, record: RecordId) -> Vec<CppLocation> {
    let (library, world) = (library(snapshot), snapshot.world());
    let spellings = spellings(world.record(record));
    let files = library.index().map(|index| index.own_files()).unwrap_or_default();
    files
        .par_iter()
        .flat_map_iter(|file| uses_in(world, world.record(record), &spellings, file, false))
        .collect()
}

/// The uses in the `.inc` files of the root's folder, its include folders and `more_folders`.
pub fn generated_uses(
    snapshot: &Snapshot,
    record: RecordId,
    more_folders: &[PathBuf],
) -> Vec<CppLocation> {
    let world = snapshot.world();
    let folders = snapshot.root().include_folders.iter().chain(more_folders).map(PathBuf::as_path);
    let (db, mut paths) = (snapshot.db(), Vec::new());
    for folder in folders.chain([db.root_folder()]).filter(|it| !it.as_os_str().is_empty()) {
        let entries = db.entries(folder).iter().map(|entry| folder.join(&entry.name));
        let generated = entries.filter(|path| path.extension().is_some_and(|it| it == "inc"));
        paths.extend(generated.map(|path| db.canonical(&path).to_owned()));
    }
    paths.sort();
    paths.dedup();
    let spellings = spellings(world.record(record));
    // One file at a time: a matcher table can have 100 MB.
    let in_file = |path: &PathBuf| {
        snapshot.check_cancelled();
        let file = SourceFile::new(path, db.read_once(path)?);
        Some(uses_in(world, world.record(record), &spellings, &file, true))
    };
    paths.iter().filter_map(in_file).flatten().collect()
}
