//! The conditions of `AssemblerPredicate`s. Each backend reads them with a grammar of its own.

use super::codes;
use crate::Finding;
use evaluate::{Dag, Record, Value, ValueKind};
use names::locate::Site;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grammar {
    /// `all_of`, `any_of` and `not` at any depth.
    Decoder,
    /// `all_of` or `any_of`, of features and their negations.
    Compressor,
    /// Like the compressor's, but `(any_of A, (any_of B, C))` counts as flat.
    Printer,
}

/// Those of the `Predicates` of `record` that the assembler sees.
pub(crate) fn of_assembler(record: Record<'_>) -> impl Iterator<Item = Record<'_>> {
    record.defs("Predicates").filter(|it| it.bit("AssemblerMatcherPredicate") == Some(true))
}

/// The first thing in the condition of `predicate` that `grammar` does not allow.
pub(crate) fn check(predicate: Record, grammar: Grammar) -> Option<Finding> {
    let condition = predicate.get("AssemblerCondDag").filter(|_| !predicate.is_broken())?;
    condition.dag()?;
    let mut pending = vec![(condition, Site::field(predicate.id(), "AssemblerCondDag"), None)];
    // Parts are shared, so a small dag can stand for any number of them.
    for _ in 0..1 << 16 {
        let (value, site, outer) = pending.pop()?;
        let mistake = match value.dag() {
            Some(dag) => combination(dag, outer, grammar),
            None => feature(value),
        };
        if let Some(message) = mistake {
            return Some(Finding::new(&codes::BAD_ASSEMBLER_PREDICATE, site, message));
        }
        let Some(dag) = value.dag() else { continue };
        for (index, argument) in dag.arguments().enumerate().rev() {
            let is_tail = grammar == Grammar::Printer
                && (outer.is_none() && operator(dag) == "any_of")
                && (index, dag.len()) == (1, 2);
            let inside = if is_tail { Inside::Tail } else { Inside::of(dag, outer) };
            pending.push((argument.value, site.clone().child(index), Some(inside)));
        }
    }
    None
}

/// What a part of a condition stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inside {
    List,
    Negation,
    /// The second of the two arguments of an outermost `any_of`, whose operator the printer ignores.
    Tail,
}

impl Inside {
    fn of(dag: Dag, outer: Option<Self>) -> Self {
        if operator(dag) == "not" && outer != Some(Self::Tail) {
            Self::Negation
        } else {
            Self::List
        }
    }
}

fn operator(dag: Dag) -> String {
    dag.operator().to_string()
}

fn combination(dag: Dag, outer: Option<Inside>, grammar: Grammar) -> Option<String> {
    let operator = operator(dag);
    let is_nested = grammar == Grammar::Decoder;
    let reader = if grammar == Grammar::Printer { "the printer of aliases" } else { "compression" };
    Some(match (&*operator, outer) {
        (_, Some(Inside::Tail)) => return None,
        ("all_of" | "any_of", _) if dag.is_empty() => format!("`{operator}` needs a feature"),
        ("not", _) if dag.len() != 1 => "`not` takes one feature".to_owned(),
        ("all_of" | "any_of" | "not", _) if is_nested => return None,
        ("all_of" | "any_of", None) | ("not", Some(Inside::List)) => return None,
        ("not", None) => format!("{reader} needs `all_of` or `any_of` around this `not`"),
        ("all_of" | "any_of" | "not", _) => format!("{reader} cannot read a nested `{operator}`"),
        _ if dag.is_empty() => {
            format!("a condition starts with `all_of` or `any_of`: `(all_of {operator})`")
        }
        _ => format!("expected `all_of`, `any_of` or `not`, found `{operator}`"),
    })
}

fn feature(value: Value) -> Option<String> {
    match value.kind() {
        ValueKind::Unresolved => None,
        ValueKind::Def(record) if record.is_a("SubtargetFeature") || record.is_broken() => None,
        ValueKind::Def(record) if record.is_a("Predicate") => {
            Some(format!("`{value}` is a `Predicate`; name the `SubtargetFeature` that it tests"))
        }
        _ => Some(format!("`{value}` is not a `SubtargetFeature`")),
    }
}
