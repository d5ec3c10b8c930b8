//! What a `def`, `defm` or `foreach` produces.

use std::fmt::Write;

use evaluate::{File, Place, TextRange};
use syntax::{SyntaxKind, SyntaxNode};

use super::hover::plain_location;
use super::markdown::{abridge, count};
use super::resolve::{Resolver, tree};
use crate::analysis::{Position, Snapshot};

/// After this much text, only the names of further records are listed.
const LONGEST_TEXT: usize = 4 << 20;

pub struct Lens {
    /// The keyword of the statement. Its start is a position to [`expand`].
    pub range: TextRange,
    pub count: usize,
}

pub struct Expansion {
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
    let mut pending = vec![(resolver.tree(file), false)];
    while let Some((node, in_multiclass)) = pending.pop() {
        let is_wanted = match node.kind() {
            SyntaxKind::Def => in_multiclass,
            kind => matches!(kind, SyntaxKind::Defm | SyntaxKind::Foreach),
        };
        if let Some(keyword) = node.first_token().filter(|_| is_wanted) {
            lenses.push(Lens {
                range: keyword.text_range(),
                count: resolver.count_made_by(file, &node),
            });
        }
        let in_multiclass = in_multiclass || node.kind() == SyntaxKind::Multiclass;
        pending.extend(tree::inner_statements(&node).map(|inner| (inner, in_multiclass)));
    }
    lenses.sort_by_key(|lens| lens.range.start());
    lenses
}

/// The records of the innermost statement at a cursor that can make any.
pub fn expand(snapshot: &Snapshot, position: Position) -> Option<Expansion> {
    use SyntaxKind::{Def, Defm, Defset, Foreach, If, Let, Multiclass};
    let resolver = Resolver::new(snapshot);
    let (file, root) = (position.file, resolver.tree(position.file));
    let makes_records = |node: &SyntaxNode| {
        matches!(node.kind(), Def | Defm | Defset | Foreach | If | Let | Multiclass)
    };
    let around =
        [tree::token_after(&root, position.offset), tree::token_before(&root, position.offset)];
    let statement =
        around.iter().flatten().find_map(|it| it.parent_ancestors().find(makes_records))?;

    let records = resolver.records_made_by(file, &statement);
    let title = plain_location(snapshot, Place { file, range: statement.text_range() });
    let header = abridge(&tree::header(&statement));
    let mut text = format!("// {header}\n// {} from {title}\n", count(records.len(), "record"));
    for record in records.iter().map(|&id| snapshot.world().record(id)) {
        snapshot.check_cancelled();
        let _ = match text.len() {
            ..LONGEST_TEXT => write!(text, "\ndef {record}"),
            _ => writeln!(text, "def {}; // Fields left out.", record.name()),
        };
    }
    Some(Expansion { title, text })
}
