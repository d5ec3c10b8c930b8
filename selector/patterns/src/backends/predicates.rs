//! Fragments whose predicate `TreePredicateFn` in `CodeGenDAGPatterns.cpp` cannot write as C++.

use evaluate::{Record, Value, World};
use machine::Finding;
use machine::backends::Backend;
use names::locate::Site;
use rustc_hash::FxHashMap;

use crate::{PatternSet, codes};

/// The fields that are about a memory access, which a constant is not.
const ACCESS_FIELDS: [&str; 10] = [
    "IsLoad",
    "IsStore",
    "IsUnindexed",
    "IsNonExtLoad",
    "IsAnyExtLoad",
    "IsSignExtLoad",
    "IsZeroExtLoad",
    "IsTruncStore",
    "MemoryVT",
    "ScalarMemoryVT",
];

/// How many fragments are followed to find the node at the root of one.
const DEPTH_LIMIT: usize = 100;

pub(super) fn check(world: &World, set: &PatternSet) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut latent = FxHashMap::default();
    for fragment in world.derived_in_order("PatFrags").filter(|it| !it.is_broken()) {
        if has_code(fragment, "GISelPredicateCode") && has_code(fragment, "GISelLeafPredicateCode")
        {
            let message =
                "a fragment has `GISelPredicateCode` or `GISelLeafPredicateCode`, not both";
            findings.push(reject(Site::field(fragment.id(), "GISelLeafPredicateCode"), message));
        }
        latent.extend(check_code(fragment).map(|finding| (fragment.id(), finding)));
    }
    // LLVM writes the code only of the predicates that some pattern has.
    for pattern in set.written() {
        if latent.is_empty() {
            break;
        }
        let calls = pattern.source().descendants().flat_map(|node| node.predicates());
        findings.extend(calls.filter_map(|call| latent.remove(&call.predicate.record)));
    }
    findings
}

fn has_code(fragment: Record, field: &str) -> bool {
    fragment.string(field).is_some_and(|code| !code.is_empty())
}

fn reject(site: Site, message: impl Into<String>) -> Finding {
    Finding::new(&codes::BAD_FRAGMENT, site, message).rejected_by(&[Backend::DagIsel])
}

fn check_code(fragment: Record) -> Option<Finding> {
    let site = |field| Site::field(fragment.id(), field);
    if has_code(fragment, "ImmediateCode") {
        let is_set = |value: Value| value.def().is_some() || value.bit() == Some(true);
        let field = ACCESS_FIELDS.into_iter().find(|&it| fragment.get(it).is_some_and(is_set))?;
        return Some(reject(
            site(field),
            format!("a constant is no memory access, so it cannot have `{field}`"),
        ));
    }
    if let Some(index) = fragment.list("AddressSpaces").iter().position(Value::is_unset) {
        return Some(reject(site("AddressSpaces").child(index), "an address space is a number"));
    }
    let alternatives = Some(fragment.list("Fragments")).filter(|list| list.len() > 1)?;
    let first = node_class(alternatives.get(0)?)?;
    alternatives.iter().enumerate().find_map(|(index, alternative)| {
        let class = node_class(alternative).filter(|&class| class != first)?;
        let message = format!("the predicate gets one class of node, but this is a `{class}` and the first is a `{first}`");
        Some(reject(site("Fragments").child(index), message))
    })
}

/// The C++ class of the node at the root of a tree.
fn node_class(mut tree: Value<'_>) -> Option<&str> {
    for _ in 0..DEPTH_LIMIT {
        let dag = tree.dag();
        let operator = dag.map_or(tree, |dag| dag.operator()).def()?;
        tree = match dag.filter(|_| operator.is_a("ValueType")) {
            Some(cast) => cast.argument(0)?.value,
            None if operator.is_a("PatFrags") => operator.list("Fragments").get(0)?,
            None => return operator.string("SDClass"),
        };
    }
    None
}
