//! The code that `llc` has selected for a block, read from its log.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::Regex;

use crate::matcher::{Selector, counted_instructions, is_same_code};

const END_OF_SELECTION: &str = "===== Instruction selection ends";

/// The instructions of one block, without copies.
#[derive(Debug, Default)]
pub struct LoggedCode {
    /// As they leave the selector.
    pub code: Vec<String>,
    /// As they were before the target's `PostprocessISelDAG`, if that differs.
    pub matched: Option<Vec<String>>,
}

/// Most of the instructions are unknown here, so the log is another target's.
#[derive(Debug)]
pub struct ForeignCode;

/// The number and the name of each node that a trace makes or changes.
fn made(trace: &str) -> impl Iterator<Item = (&str, &str)> {
    static MADE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:Morphed|new machine) node: t([0-9]+): \S+ = ([A-Za-z0-9_]+)")
            .expect("it is well formed")
    });
    MADE.captures_iter(trace).map(|found| found.extract().1.into())
}

impl Selector<'_> {
    /// `trace` is the log of the steps of selection, and `listing` the DAG after it.
    pub fn logged_code(self, trace: &str, listing: &str) -> Result<LoggedCode, ForeignCode> {
        static NODE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^\s*t([0-9]+): \S+ = ([A-Za-z0-9_]+)").expect("it is well formed")
        });
        // A node without operands is printed inside each of its users, as `NAME:types`.
        static LEAF: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[ ,]([A-Z][A-Za-z0-9_]*):([a-zU][A-Za-z0-9,]*[a-z0-9])")
                .expect("it is well formed")
        });
        let nodes = NODE.captures_iter(listing).map(|found| found.extract().1.into());
        let nodes: Vec<(&str, &str)> = nodes.collect();
        let leaves = LEAF.captures_iter(listing).map(|found| found.extract().1);
        let leaves = IndexSet::<[&str; 2]>::from_iter(leaves).into_iter().map(|[name, _]| name);
        let leaves: Vec<_> = leaves.collect();
        let code = self.instructions(nodes.iter().map(|it| it.1).chain(leaves.iter().copied()));

        let is_foreign = |name: &str| {
            name.chars().take(2).all(|it| it.is_ascii_uppercase())
                && self.world.def(name).is_none()
                && !name.ends_with("ISD")
        };
        if nodes.iter().filter(|(_, name)| is_foreign(name)).count() > code.len() {
            return Err(ForeignCode);
        }

        // tdls stops before the clean-up, which no DAG is logged for. The trace has the nodes that
        // the clean-up drops, and tells which ones it brings.
        let (during, after) = trace.split_once(END_OF_SELECTION).unwrap_or_default();
        let later: IndexSet<_> = made(after).map(|(number, _)| number).collect();
        let kept = nodes.into_iter().filter(|(number, _)| !later.contains(number));
        let all: IndexMap<_, _> = kept.chain(made(during)).collect();
        let untraced = leaves.into_iter().filter(|leaf| all.values().all(|name| name != leaf));
        let matched = self.instructions(all.values().copied().chain(untraced));
        let is_same = is_same_code(code.iter().map(|it| &**it), matched.iter().map(|it| &**it));
        Ok(LoggedCode { matched: (!is_same).then_some(matched), code })
    }

    /// Those of the names of nodes that count as code.
    fn instructions<'n>(self, names: impl Iterator<Item = &'n str>) -> Vec<String> {
        let names = counted_instructions(names).into_iter().map(|name| {
            if name.starts_with("inlineasm") { name.to_uppercase() } else { name.to_owned() }
        });
        names.filter(|name| self.world.def(name).is_some_and(|it| it.is_a("Instruction"))).collect()
    }
}
