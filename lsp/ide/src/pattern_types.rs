//! The inferred types of the values that a statement's patterns spell out.

use evaluate::{File, RecordId};
use indexmap::{IndexMap, IndexSet};
use names::locate::locate;
use syntax::SyntaxNode;
use syntax::ast::{DagArgument, Navigate, Token, Value};

use super::markdown::{code, count, some};
use super::resolve::Resolver;

/// A statement in a multiclass can make thousands of patterns. This many are looked at.
pub(super) const MOST_RECORDS: usize = 16;

#[derive(Default)]
pub(super) struct Inferred {
    /// For each group of records that agree, the type of each result. None of them is empty.
    pub(super) types: Vec<Vec<String>>,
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
) -> IndexMap<DagArgument, Inferred> {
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
            let Some(anchor) = place
                .and_then(|it| anchor(&statement.covering_element(it.range).ancestors().next()?))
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
fn is_identifier_operand(resolver: &Resolver, file: File, argument: &DagArgument) -> bool {
    let value = argument.value().filter(|_| argument.name().is_none());
    let classes = value.map(|value| resolver.type_of(file, &value).classes()).unwrap_or_default();
    classes.iter().any(|class| class.is_a("SubRegIndex") || class.is_a("RegisterClass"))
}

/// The argument that a node is or fills, or for a dag, its operator.
fn anchor(node: &SyntaxNode) -> Option<DagArgument> {
    let argument = node.to::<DagArgument>();
    match argument.as_ref().map_or_else(|| node.to(), DagArgument::value) {
        Some(Value::Dag(dag)) => dag.head(),
        _ => argument.or_else(|| node.parent_as()),
    }
}

/// A paragraph on the type of the pattern node that a token belongs to.
pub(super) fn describe(resolver: &Resolver, file: File, token: &Token) -> Option<String> {
    let argument = token.parent_ancestors().take(2).find_map(|it| it.to::<DagArgument>())?;
    let statement = argument.enclosing_statement()?;
    let records = resolver.records_through(file, &argument);
    let inferred = infer(resolver, file, &statement, &records).swap_remove(&anchor(&argument)?)?;
    let types = some(inferred.types.iter().map(|results| code(results.join(", "))), 8);
    Some(match records.len() {
        all if all > MOST_RECORDS => {
            format!("Type here, in the first {MOST_RECORDS} of {}: {types}", count(all, "record"))
        }
        _ => format!("Type here: {types}"),
    })
}
