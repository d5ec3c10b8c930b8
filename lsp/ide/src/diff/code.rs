//! The samples and recorded functions whose code differs.

use std::path::PathBuf;
use std::sync::Arc;

use project::lines::Unit;
use rustc_hash::FxHashSet;
use selector::matcher::{Verdict, counted_instructions, is_same_code};
use selector::replay::Replayed;
use serde::Serialize;

use super::Pair;
use crate::selection::{SampleFile, Session};

#[derive(Serialize)]
pub(super) struct Change {
    pub(super) test: PathBuf,
    pub(super) line: usize,
    /// `None` for a sample.
    pub(super) function: Option<String>,
    pub(super) sample: Option<String>,
    /// The first for which the code differs so.
    pub(super) subtarget: String,
    pub(super) before: Vec<String>,
    pub(super) after: Vec<String>,
    /// Some node has no pattern any more.
    pub(super) fails: bool,
    /// Both are certain, and for a function tdls agreed with `llc`.
    pub(super) certain: bool,
}

fn differs(before: &[String], after: &[String]) -> bool {
    !is_same_code(before.iter().map(|it| &**it), after.iter().map(|it| &**it))
}

pub(super) fn of_samples(sessions: Pair<&Session>) -> Vec<Change> {
    let mut changes = Vec::new();
    for file in SampleFile::all(sessions[1].snapshot) {
        for written in &file.comments.samples {
            let [Some(Ok(old)), Some(Ok(new))] =
                sessions.map(|session| session.answer(&file, written))
            else {
                continue;
            };
            let [before, after] = [&old, &new].map(|it| {
                Vec::from_iter(
                    counted_instructions(it.selection.instructions())
                        .into_iter()
                        .map(str::to_owned),
                )
            });
            let fails = [&old, &new]
                .map(|it| it.selection.decisions.iter().any(|it| it.verdict() == Verdict::None));
            if differs(&before, &after) || fails[0] != fails[1] {
                let is_decided = |it: &selector::Answer| {
                    it.selection.decisions.iter().all(|it| {
                        it.verdict() != Verdict::Conditional && it.operand_doubts.is_empty()
                    })
                };
                changes.push(Change {
                    test: file.path.clone(),
                    line: file.lines.line_and_column(written.range.start, Unit::Byte).0 + 1,
                    function: None,
                    sample: Some(written.dag.split_whitespace().collect::<Vec<_>>().join(" ")),
                    subtarget: new.settings.to_string(),
                    before,
                    after,
                    fails: fails[1],
                    certain: [&old, &new].iter().all(|it| is_decided(it) && !it.selection.has_gaps),
                });
            }
        }
    }
    changes
}

/// `before` has the outcomes of the older description.
pub(super) fn of_tests(before: &[Replayed], session: &Session) -> Vec<Change> {
    let mut changes = Vec::new();
    for (old, new) in before.iter().zip(session.selector().replay(before, usize::MAX)) {
        if old.outcomes.iter().zip(&new.outcomes).all(|(old, new)| Arc::ptr_eq(old, new)) {
            continue;
        }
        let blocks: Vec<_> =
            old.blocks().zip(&new.outcomes).map(|((block, old), new)| (block, old, new)).collect();
        let mut seen = FxHashSet::default();
        for function in blocks.chunk_by(|(one, ..), (other, ..)| {
            (&one.function, one.subtarget) == (&other.function, other.subtarget)
        }) {
            let is_changed = |(_, old, new): &&(
                _,
                &Arc<selector::replay::Outcome>,
                &Arc<selector::replay::Outcome>,
            )| differs(&old.code, &new.code) || old.fails != new.fails;
            let changed: Vec<_> = function.iter().filter(is_changed).collect();
            let Some((block, ..)) = changed.first() else { continue };
            let before: Vec<_> = function.iter().flat_map(|(_, old, _)| old.code.clone()).collect();
            let after: Vec<_> = function.iter().flat_map(|(.., new)| new.code.clone()).collect();
            if seen.insert((&block.function, before.clone(), after.clone())) {
                let settings = old.test.lowered.subtargets.get(block.subtarget);
                changes.push(Change {
                    test: old.test.path.clone(),
                    line: block.line,
                    function: Some(block.function.clone()),
                    sample: None,
                    subtarget: settings.map(ToString::to_string).unwrap_or_default(),
                    before,
                    after,
                    fails: changed.iter().any(|(.., new)| new.fails),
                    certain: changed.iter().all(|(block, old, new)| {
                        old.is_sure(block) && (new.is_certain || new.fails)
                    }),
                });
            }
        }
    }
    changes
}
