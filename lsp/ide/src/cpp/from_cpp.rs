//! From a name in a C++ file to the record that generates it.

use std::path::Path;

use evaluate::{Place, Record, RecordId, TextRange, TextSize, World};
use selector::cpp::{SourceFile, generated_record};

use super::text_range;
use crate::analysis::Snapshot;

/// The records that `scope::name` stands for. Several `SDNode`s can share an opcode.
pub(super) fn records_named<'w>(world: &'w World, scope: &str, name: &str) -> Vec<Record<'w>> {
    if !scope.ends_with("ISD") {
        return generated_record(world, scope, name).into_iter().collect();
    }
    let opcode = format!("{scope}::{name}");
    let nodes =
        world.derived_in_order("SDNode").filter(|node| node.string("Opcode") == Some(&opcode));
    nodes.chain(world.def(name).filter(|code| scope == "ISD" && code.is_a("CondCode"))).collect()
}

/// Where records are defined now, the outermost `defm` of each first.
pub(super) fn definitions(snapshot: &Snapshot, records: &[Record<'_>]) -> Vec<Place> {
    let origins = records.iter().flat_map(|record| record.origin());
    let origins = origins.filter(|origin| {
        matches!(origin.kind, evaluate::OriginKind::Def | evaluate::OriginKind::Defm)
    });
    origins.filter_map(|origin| snapshot.to_current(origin.place)).collect()
}

/// The range of the `scope::name` at an offset of a C++ file, and its records.
pub fn records_in_cpp(
    snapshot: &Snapshot,
    path: &Path,
    offset: TextSize,
) -> Option<(TextRange, Vec<RecordId>)> {
    let file = SourceFile::new(path, snapshot.read(path)?);
    let offset = usize::from(offset);
    let name = file
        .qualified_names()
        .find(|name| offset <= name.range.end)
        .filter(|name| name.range.start <= offset)?;
    let records = records_named(snapshot.world(), name.scope, name.name);
    (!records.is_empty())
        .then(|| (text_range(name.range), records.iter().map(|record| record.id()).collect()))
}

/// Go to definition in a C++ file. Empty for every name that is not a record's.
pub fn definition_in_cpp(snapshot: &Snapshot, path: &Path, offset: TextSize) -> Vec<Place> {
    let (_, records) = records_in_cpp(snapshot, path, offset).unwrap_or_default();
    let records: Vec<Record<'_>> =
        records.into_iter().map(|id| snapshot.world().record(id)).collect();
    definitions(snapshot, &records)
}
