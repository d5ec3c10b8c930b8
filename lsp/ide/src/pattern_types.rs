//! The inferred types of the values that a statement's patterns spell out.

use evaluate::{File, RecordId};
use indexmap::{IndexMap, IndexSet};
use names::locate::locate;
use syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

use super::markdown::{code, count, some};
use super::resolve::{Resolver, tree};

/// A statement in a multiclass can make thousands of patterns. This many are looked at.
pub(super) const MOST_RECORDS: usize = 16;

#[derive(Default)]
pub(super) struct Inferred {
    /// The distinct types, one for each group of records that agree.
    pub(super) types: Vec<String>,
    /// The same without the names of modes.
    pub(super) brief: IndexSet<String>,
    /// Whether the text already says them.
    pub(super) is_written: bool,
}

/// By `DagArgument`: a leaf, or the operator of a dag.
pub(super) fn infer(
    resolver: &Resolver,
    file: File,
    statement: &SyntaxNode,
    records: &[RecordId],
) -> IndexMap<SyntaxNode, Inferred> {
    let mut found = IndexMap::<_, Inferred>::new();
    let has_patterns = |&&id: &&RecordId| {
        let record = resolver.world.record(id);
        record.is_a("Pattern") || (record.is_a("Instruction") && !record.list("Pattern").is_empty())
    };
    for &record in records.iter().filter(has_patterns).take(MOST_RECORDS) {
        resolver.snapshot.check_cancelled();
        let Some(patterns) = resolver.snapshot.patterns() else { break };
        for typed in patterns.node_types(resolver.world, record) {
            let place = resolver.snapshot.to_current(locate(resolver.world, &typed.site));
            let place = place
                .filter(|it| it.file == file && statement.text_range().contains_range(it.range));
            let Some(anchor) = place.and_then(|it| anchor(statement.covering_element(it.range)))
            else {
                continue;
            };
            let inferred = found.entry(anchor).or_default();
            inferred.is_written |= typed.written;
            if !typed.types.is_empty() && !inferred.types.contains(&typed.types) {
                inferred.types.push(typed.types);
                inferred.brief.insert(typed.brief);
            }
        }
    }
    found.retain(|argument, it| {
        !it.types.is_empty() && !is_identifier_operand(resolver, file, argument)
    });
    found
}

/// Whether an argument only picks a subregister index or a class. LLVM passes those as `i32`,
/// which says nothing about the pattern.
fn is_identifier_operand(resolver: &Resolver, file: File, argument: &SyntaxNode) -> bool {
    let is_named = tree::tokens(argument).any(|token| token.kind() == SyntaxKind::VarName);
    let value = tree::values(argument).next().filter(|_| !is_named);
    let classes = value.map(|value| resolver.type_of(file, &value).classes()).unwrap_or_default();
    classes.iter().any(|class| class.is_a("SubRegIndex") || class.is_a("RegisterClass"))
}

fn anchor(element: syntax::SyntaxElement) -> Option<SyntaxNode> {
    let node = element.as_node().cloned().or_else(|| element.parent())?;
    let value = match node.kind() {
        SyntaxKind::DagArgument => tree::values(&node).next().unwrap_or(node.clone()),
        _ => node.clone(),
    };
    match value.kind() {
        SyntaxKind::Dag => tree::child(&value, SyntaxKind::DagArgument),
        SyntaxKind::DagArgument => Some(value),
        _ => value.parent().filter(|parent| parent.kind() == SyntaxKind::DagArgument),
    }
}

/// A paragraph on the type of the pattern node that a token belongs to.
pub(super) fn describe(resolver: &Resolver, file: File, token: &SyntaxToken) -> Option<String> {
    let argument =
        token.parent_ancestors().take(2).find(|it| it.kind() == SyntaxKind::DagArgument)?;
    let statement = tree::enclosing_statement(&argument)?;
    let records = resolver.records_through(file, &argument);
    let inferred =
        infer(resolver, file, &statement, &records).swap_remove(&anchor(argument.into())?)?;
    let types = some(inferred.types.iter().map(|types| code(types.replace('`', ""))), 8);
    Some(match records.len() {
        all if all > MOST_RECORDS => {
            format!("Type here, in the first {MOST_RECORDS} of {}: {types}", count(all, "record"))
        }
        _ => format!("Type here: {types}"),
    })
}
