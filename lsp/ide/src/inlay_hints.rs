//! Hints for the names of template arguments, and for the inferred types in patterns.

use evaluate::{Place, TextRange, TextSize};
use indexmap::IndexMap;
use syntax::ast::{self, DagArgument, Navigate, Node, Token, Value};

use super::pattern_types::{self, Inferred, MOST_RECORDS};
use super::resolve::Resolver;
use crate::analysis::Snapshot;

/// Text that is shown between two tokens.
#[derive(Debug, PartialEq, Eq)]
pub struct Hint {
    /// Where it goes.
    pub offset: TextSize,
    /// Plain text.
    pub label: String,
}

/// `name =` before each positional argument whose text does not already say what it is.
pub fn argument_names(snapshot: &Snapshot, place: Place) -> Vec<Hint> {
    let resolver = Resolver::new(snapshot);
    let mut hints = Vec::new();
    for node in resolver.tree(place.file).nodes_in(place.range) {
        let Node::ArgumentList(list) = node else { continue };
        snapshot.check_cancelled();
        let callee = list.parent_as().and_then(|call| resolver.template_of(place.file, &call));
        let Some((_, template)) = callee else { continue };
        let names: Vec<_> = template.parameters().map(|it| it.name()).collect();
        if names.len() < 2 {
            continue;
        }
        for argument in list.positional() {
            let offset = argument.text_range().start();
            let Some(Some(name)) = names.get(list.commas_before(offset)) else { continue };
            if place.range.contains_inclusive(offset) && is_mute(&argument) {
                hints.push(Hint { offset, label: format!("{} =", name.text()) });
            }
        }
    }
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// Whether the argument is a number or is empty, and follows no comment such as `/*name=*/`.
fn is_mute(argument: &Value) -> bool {
    let says_nothing = match argument {
        Value::IntegerLiteral(_)
        | Value::BinaryLiteral(_)
        | Value::BoolLiteral(_)
        | Value::Unset(_) => true,
        _ => {
            matches!(argument, Value::List(_) | Value::StringLiteral(_))
                && argument.text_range().len() == TextSize::new(2)
        }
    };
    let before = argument.first_token().and_then(|first| Token::new(first).previous());
    let mut trivia = std::iter::successors(before, Token::previous).take_while(Token::is_trivia);
    says_nothing
        && !trivia.any(|token| matches!(token, Token::Comment(comment) if comment.is_block()))
}

/// `: type` after each value of a pattern whose type is neither written nor said before.
pub fn pattern_types(snapshot: &Snapshot, place: Place) -> Vec<Hint> {
    const LONGEST_TYPE: usize = 12;
    let resolver = Resolver::new(snapshot);
    let mut hints = Vec::new();
    let may_hold_patterns = |node: &Node| {
        matches!(node, Node::Def(_) | Node::Defm(_) | Node::Class(_))
            && node.descendants().any(|inner| inner.is::<ast::Dag>())
    };
    for statement in resolver.tree(place.file).nodes_in(place.range).filter(may_hold_patterns) {
        let records = resolver.records_through(place.file, &statement);
        // A hint from only some of the records would pass for the whole truth.
        if records.len() > MOST_RECORDS {
            continue;
        }
        let found = pattern_types::infer(&resolver, place.file, &statement, &records);
        for (argument, inferred) in &found {
            let offset = argument.text_range().end();
            let [brief] = &inferred.brief.iter().collect::<Vec<_>>()[..] else { continue };
            if !inferred.is_written
                && brief.len() <= LONGEST_TYPE
                && inferred.types.iter().all(|results| results.len() == 1)
                && place.range.contains_range(TextRange::empty(offset))
                && model(&found, argument).is_none_or(|model| !tells(model, inferred))
            {
                hints.push(Hint { offset, label: format!(": {brief}") });
            }
        }
    }
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// The value whose type a reader takes `argument` to have: an earlier use of its `$name`, or else
/// the operation around it, or else the root of the pattern's source.
fn model<'f>(
    found: &'f IndexMap<DagArgument, Inferred>,
    argument: &DagArgument,
) -> Option<&'f Inferred> {
    let name = |argument: &DagArgument| Some(argument.name()?.text().to_owned());
    let earlier =
        || found.iter().filter(|(other, _)| other.text_range().end() < argument.text_range().end());
    let namesake =
        name(argument).and_then(|own| earlier().find(|(it, _)| name(it).as_ref() == Some(&own)));
    let operators: Vec<_> =
        argument.ancestors().filter_map(|outer| outer.to::<ast::Dag>()?.head()).collect();
    let around = || operators.iter().filter(|&it| it != argument).find_map(|it| found.get(it));
    // Only the outermost operator of a result stands for the source's root.
    let is_root = || operators.last() == Some(argument);
    let source = || earlier().min_by_key(|(it, _)| it.text_range().start()).filter(|_| is_root());
    namesake.map(|(_, it)| it).or_else(around).or_else(|| source().map(|(_, it)| it))
}

/// Of an operation with several results, the first stands for its operands too.
fn tells(model: &Inferred, value: &Inferred) -> bool {
    let first_results = model.types.iter().map(|results| &results[..1]);
    model.types == value.types || first_results.eq(&value.types)
}
