//! What a `def`, `defm` or `foreach` produces.

use std::fmt::Write;

use evaluate::{File, Place, TextRange};
use syntax::ast::{Navigate, Statement};

use super::header::header;
use super::hover::plain_location;
use super::markdown::{abridge, count};
use super::resolve::Resolver;
use crate::analysis::{Position, Snapshot};

/// After this much text, only the names of further records are listed.
const LONGEST_TEXT: usize = 4 << 20;

/// Statements that stand closer than this are a table, which lenses would pull apart.
const CLOSEST_LINES: usize = 3;

/// The same for statements that make equally many records.
const CLOSEST_LINES_IF_EQUAL: usize = 12;

/// The number of records, shown above a statement.
pub struct Lens {
    /// The keyword of the statement. Its start is a position to [`expand`].
    pub range: TextRange,
    /// How many records it made.
    pub count: usize,
}

/// The records of a statement, as a document.
pub struct Expansion {
    /// The statement, with its file and line.
    pub title: String,
    /// The records as `llvm-tblgen` prints them.
    pub text: String,
}

/// A lens for each `defm` and `foreach`, and for each `def` in a multiclass.
///
/// Any other `def` makes one record, or as many as the loop around it shows.
pub fn lenses(snapshot: &Snapshot, file: File) -> Vec<Lens> {
    let resolver = Resolver::new(snapshot);
    let mut lenses = Vec::new();
    let mut pending: Vec<_> =
        resolver.tree(file).inner_statements().map(|it| (it, false)).collect();
    while let Some((statement, in_multiclass)) = pending.pop() {
        let is_wanted = match statement {
            Statement::Def(_) => in_multiclass,
            _ => matches!(statement, Statement::Defm(_) | Statement::Foreach(_)),
        };
        if let Some(keyword) = statement.keyword().filter(|_| is_wanted) {
            let count = resolver.count_made_by(file, &statement);
            lenses.push(Lens { range: keyword.text_range(), count });
        }
        let in_multiclass = in_multiclass || matches!(statement, Statement::Multiclass(_));
        pending.extend(statement.inner_statements().map(|inner| (inner, in_multiclass)));
    }
    lenses.sort_by_key(|lens| lens.range.start());
    let (text, mut previous) = (snapshot.text(file), None);
    lenses.retain(|lens| {
        let stands_apart = |(start, count)| {
            let closest = if count == lens.count { CLOSEST_LINES_IF_EQUAL } else { CLOSEST_LINES };
            text[TextRange::new(start, lens.range.start())].lines().count() > closest
        };
        previous.replace((lens.range.start(), lens.count)).is_none_or(stands_apart)
            || lens.count == 0
    });
    lenses
}

/// The records of the innermost statement at a cursor that can make any.
pub fn expand(snapshot: &Snapshot, position: Position) -> Option<Expansion> {
    use Statement::{Def, Defm, Defset, Foreach, If, Let, Multiclass};
    let resolver = Resolver::new(snapshot);
    let (file, root) = (position.file, resolver.tree(position.file));
    let makes_records = |statement: &Statement| {
        matches!(
            statement,
            Def(_) | Defm(_) | Defset(_) | Foreach(_) | If(_) | Let(_) | Multiclass(_)
        )
    };
    let around = [root.token_after(position.offset), root.token_before(position.offset)];
    let statement = around
        .iter()
        .flatten()
        .find_map(|it| it.parent_ancestors().filter_map(|it| it.to()).find(makes_records))?;

    let records = resolver.records_made_by(file, &statement);
    let title = plain_location(snapshot, Place { file, range: statement.text_range() });
    let header = abridge(&header(&statement));
    let mut text = format!("// {header}\n// {} from {title}\n", count(records.len(), "record"));
    for record in records.iter().map(|&id| snapshot.world().record(id)) {
        snapshot.check_cancelled();
        let _ = match text.len() {
            ..LONGEST_TEXT => write!(text, "\ndef {record}"),
            _ => writeln!(text, "def {}; // Fields left out.", record.name()),
        };
    }
    let name = header.split([':', '<', '=']).next().unwrap_or_default().trim();
    Some(Expansion { title: format!("{name} ({title})"), text })
}
