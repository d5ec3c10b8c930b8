//! Hints for the names of template arguments, and for the inferred types in patterns.

use evaluate::{Place, TextRange, TextSize};
use indexmap::IndexMap;
use syntax::{SyntaxKind, SyntaxNode};

use super::pattern_types::{self, Inferred, MOST_RECORDS};
use super::resolve::{Resolver, tree};
use crate::analysis::Snapshot;

#[derive(Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: TextSize,
    pub label: String,
}

/// `name =` before each positional argument whose text does not already say what it is.
pub fn argument_names(snapshot: &Snapshot, place: Place) -> Vec<Hint> {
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
        // Every reader knows the source and the result of a pattern by their places.
        let class = tree::name_token(&template).and_then(|it| resolver.world.class(it.text()));
        let is_pattern = class.is_some_and(|class| class.is_a("Pattern"));
        for argument in tree::values(&list).filter(|it| !is_pattern || it.kind() != SyntaxKind::Dag)
        {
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

/// `: type` after each value of a pattern whose type is neither written nor said before.
pub fn pattern_types(snapshot: &Snapshot, place: Place) -> Vec<Hint> {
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
        let found = pattern_types::infer(&resolver, place.file, &statement, &records);
        for (argument, inferred) in &found {
            let offset = argument.text_range().end();
            let is_wanted = !inferred.is_written && inferred.brief.len() <= MOST_TYPES;
            if is_wanted
                && place.range.contains_range(TextRange::empty(offset))
                && model(&found, argument).is_none_or(|model| !tells(model, inferred))
            {
                let types: Vec<_> = inferred.brief.iter().map(String::as_str).collect();
                hints.push(Hint { offset, label: format!(": {}", types.join(" | ")) });
            }
        }
    }
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// The value whose type a reader takes `argument` to have: an earlier use of its `$name`, or else
/// the operation around it, or else the root of the pattern's source.
fn model<'f>(
    found: &'f IndexMap<SyntaxNode, Inferred>,
    argument: &SyntaxNode,
) -> Option<&'f Inferred> {
    let name = |argument: &SyntaxNode| {
        let name = tree::tokens(argument).find(|token| token.kind() == SyntaxKind::VarName);
        name.map(|token| token.text().to_owned())
    };
    let earlier =
        || found.iter().filter(|(other, _)| other.text_range().end() < argument.text_range().end());
    let namesake =
        name(argument).and_then(|own| earlier().find(|(it, _)| name(it).as_ref() == Some(&own)));
    let operators: Vec<_> = (argument.ancestors())
        .filter(|node| node.kind() == SyntaxKind::Dag)
        .filter_map(|dag| tree::child(&dag, SyntaxKind::DagArgument))
        .collect();
    let around = || operators.iter().filter(|&it| it != argument).find_map(|it| found.get(it));
    // Only the outermost operator of a result stands for the source's root.
    let is_root = || operators.last() == Some(argument);
    let source = || earlier().min_by_key(|(it, _)| it.text_range().start()).filter(|_| is_root());
    namesake.map(|(_, it)| it).or_else(around).or_else(|| source().map(|(_, it)| it))
}

/// Of an operation with several results, the first stands for its operands too.
fn tells(model: &Inferred, value: &Inferred) -> bool {
    let first_results = model.types.iter().map(|types| types.split(", ").next());
    model.types == value.types || first_results.eq(value.types.iter().map(|it| Some(it.as_str())))
}
