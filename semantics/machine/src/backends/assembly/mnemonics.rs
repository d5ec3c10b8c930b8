//! `MnemonicAlias` and `TokenAlias`: other spellings of single words.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::codes;
use crate::Finding;
use evaluate::{Record, World};
use names::locate::Site;

pub(super) fn check(target: Record, findings: &mut Vec<Finding>) {
    check_mnemonics(target, findings);
    check_tokens(target.world(), findings);
}

fn reject(alias: Record, field: &'static str, message: String) -> Finding {
    Finding::new(&codes::BAD_ALIAS, Site::field(alias.id(), field), message)
}

fn check_mnemonics(target: Record, findings: &mut Vec<Finding>) {
    let variants: Vec<_> =
        target.defs("AssemblyParserVariants").filter_map(|it| it.string("Name")).collect();
    let mut unconditional = FxHashMap::default();
    for alias in target.world().derived_in_order("MnemonicAlias").filter(|it| !it.is_broken()) {
        let [from, to, variant] = ["FromMnemonic", "ToMnemonic", "AsmVariantName"]
            .map(|field| alias.string(field).unwrap_or_default());
        if !variant.is_empty() && !variants.contains(&variant) {
            continue;
        }
        let from = from.to_ascii_lowercase();
        if alias.list("Predicates").is_empty() {
            let first = *unconditional.entry((variant, from.clone())).or_insert(alias);
            if let Some(other) = first.string("ToMnemonic").filter(|&other| other != to) {
                let message = format!("`{from}` already stands for `{other}`, with no predicate");
                let finding = reject(alias, "FromMnemonic", message);
                findings.push(finding.with_note(Site::record(first.id()), "the first is here"));
            }
            continue;
        }
        if to == from {
            findings.push(reject(alias, "ToMnemonic", format!("`{from}` stands for itself")));
        }
        for (index, predicate) in alias.defs("Predicates").enumerate() {
            let reason = if predicate.bit("AssemblerMatcherPredicate") != Some(true) {
                "it is no `AssemblerPredicate`"
            } else if predicate.string("CondString") == Some("") {
                "its `CondString` is empty"
            } else {
                continue;
            };
            let message = format!("the assembler cannot test `{}`: {reason}", predicate.name());
            let site = Site::field(alias.id(), "Predicates").child(index);
            let finding = Finding::new(&codes::BAD_ALIAS, site, message);
            findings.push(finding.with_note(Site::record(predicate.id()), "the predicate"));
        }
    }
}

/// LLVM follows the first alias of each token until there is none, so a circle never ends.
fn check_tokens(world: &World, findings: &mut Vec<Finding>) {
    let mut first_aliases = IndexMap::<_, _, FxBuildHasher>::default();
    for alias in world.derived("TokenAlias") {
        let Some((from, to)) = alias.string("FromToken").zip(alias.string("ToToken")) else {
            continue;
        };
        if from == to {
            findings.push(reject(alias, "ToToken", format!("`{from}` stands for itself")));
        } else {
            first_aliases.entry(from).or_insert((to, alias));
        }
    }
    let mut walks = FxHashMap::default();
    for (walk, mut token) in first_aliases.keys().copied().enumerate() {
        while let Some(&(next, alias)) = first_aliases.get(token) {
            if let Some(&earlier) = walks.get(token) {
                if earlier == walk {
                    let message = format!("the aliases of `{token}` lead back to it");
                    findings.push(reject(alias, "ToToken", message));
                }
                break;
            }
            walks.insert(token, walk);
            token = next;
        }
    }
}
