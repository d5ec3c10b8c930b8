//! The strings in an `instregex`, which mention the instructions that they match.

use evaluate::{Place, Record, RecordId, TextRange};
use machine::backends::schedules::{regex_matches, regexes_matching};
use names::locate::{Site, locate};
use syntax::ast::{self, Navigate};

use super::resolve::Resolver;
use crate::analysis::{Position, Snapshot};

/// The expression at a cursor, and its instructions. One that is pasted from parts has none here.
pub(super) fn at(resolver: &Resolver, position: Position) -> Option<(TextRange, Vec<RecordId>)> {
    let token =
        resolver.tree_around(position.file, position.offset).token_after(position.offset)?;
    let holder = token.parent()?;
    let literal = holder.to::<ast::StringLiteral>()?;
    let dag = holder.parent().filter(|it| it.is::<ast::DagArgument>())?.parent_as::<ast::Dag>()?;
    let pattern = dag.has_operator(&["instregex"]).then(|| literal.value())?;
    Some((holder.text_range(), regex_matches(resolver.world, &pattern)?))
}

/// The expressions that match `record`.
pub(super) fn uses(snapshot: &Snapshot, record: Record) -> Vec<Place> {
    let sites =
        record.is_a("Instruction").then(|| regexes_matching(record.world(), &record.name()));
    sites.iter().flatten().filter_map(|site| place(snapshot, site)).collect()
}

/// An expression of an `InstRW` that a new name would take `record` out of (`true`), or into.
pub(super) fn changed_by(
    snapshot: &Snapshot,
    record: Record,
    new_name: &str,
) -> Option<(Place, bool)> {
    let [old, new] = (record.is_a("Instruction"))
        .then(|| [&*record.name(), new_name].map(|name| regexes_matching(record.world(), name)))?;
    let only_in = |own: &[Site], other: &[Site]| {
        place(snapshot, own.iter().find(|site| other.iter().all(|it| it.record != site.record))?)
    };
    only_in(&old, &new).map(|it| (it, true)).or_else(|| only_in(&new, &old).map(|it| (it, false)))
}

fn place(snapshot: &Snapshot, site: &Site) -> Option<Place> {
    snapshot.to_current(locate(snapshot.world(), site))
}
