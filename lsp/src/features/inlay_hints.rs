//! Hints for the names of template arguments, and for the inferred types in patterns.

use semantics::{Place, TextRange, TextSize};
use syntax::{SyntaxKind, SyntaxNode};

use super::pattern_types::{self, MOST_RECORDS};
use super::resolve::{Resolver, tree};
use crate::analysis::Snapshot;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Hint {
    pub(crate) offset: TextSize,
    pub(crate) label: String,
}

/// `name =` before each positional argument whose text does not already say what it is.
pub(crate) fn argument_names(snapshot: &Snapshot, place: Place) -> Vec<Hint> {
    let resolver = Resolver::new(snapshot);
    let mut hints = Vec::new();
    let is_list = |node: &SyntaxNode| node.kind() == SyntaxKind::ArgumentList;
    for list in tree::nodes_in(&resolver.tree(place.file), place.range).filter(is_list) {
        snapshot.check_cancelled();
        let callee = list.parent().and_then(|node| resolver.callee(place.file, &node));
        let Some(template) = callee.map(|callee| callee.node()) else { continue };
        let names: Vec<_> = tree::parameters(&template).map(|it| tree::name_token(&it)).collect();
        if names.len() < 2 {
            continue;
        }
        for argument in tree::values(&list) {
            let offset = argument.text_range().start();
            let Some(Some(name)) = names.get(tree::commas_before(&list, offset)) else { continue };
            if place.range.contains_inclusive(offset) && !is_named(&argument, name.text()) {
                hints.push(Hint { offset, label: format!("{} =", name.text()) });
            }
        }
    }
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// Whether the argument is, or starts with, the name; or follows a comment such as `/*name=*/`.
fn is_named(argument: &SyntaxNode, name: &str) -> bool {
    let word = match argument.kind() {
        SyntaxKind::Dag => tree::dag_operator(argument).and_then(|it| tree::name_token(&it)),
        _ => tree::name_token(argument),
    };
    let before = argument.siblings_with_tokens(rowan::Direction::Prev).skip(1);
    let mut trivia = before.take_while(|element| element.kind().is_trivia());
    word.is_some_and(|word| word.text().eq_ignore_ascii_case(name))
        || trivia.any(|element| element.kind() == SyntaxKind::BlockComment)
}

/// `: type` after each value of a pattern whose type is not written.
pub(crate) fn pattern_types(snapshot: &Snapshot, place: Place) -> Vec<Hint> {
    const MOST_TYPES: usize = 3;
    let resolver = Resolver::new(snapshot);
    let mut hints = Vec::new();
    let may_hold_patterns = |node: &SyntaxNode| {
        matches!(node.kind(), SyntaxKind::Def | SyntaxKind::Defm | SyntaxKind::Class)
            && node.descendants().any(|inner| inner.kind() == SyntaxKind::Dag)
    };
    for statement in
        tree::nodes_in(&resolver.tree(place.file), place.range).filter(may_hold_patterns)
    {
        let records = resolver.records_through(place.file, &statement);
        // A hint from only some of the records would pass for the whole truth.
        if records.len() > MOST_RECORDS {
            continue;
        }
        for (argument, inferred) in
            pattern_types::infer(&resolver, place.file, &statement, &records)
        {
            let offset = argument.text_range().end();
            let is_wanted = !inferred.is_written && inferred.types.len() <= MOST_TYPES;
            if is_wanted && place.range.contains_range(TextRange::empty(offset)) {
                let types = inferred.types.join(" | ").replace('`', "");
                hints.push(Hint { offset, label: format!(": {types}") });
            }
        }
    }
    hints.sort_by_key(|hint| hint.offset);
    hints
}
