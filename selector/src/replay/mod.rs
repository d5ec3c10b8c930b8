//! Selects recorded basic blocks again, with the description as it is now.
//!
//! A recording of thousands of tests takes minutes to select. So each block keeps its last
//! [`Outcome`] and the [`Basis`] on which it was found, and only those are selected again that
//! the difference can reach.

mod basis;
mod logs;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::matcher::{Detail, Reach, Selector, Settings, counted_instructions, is_same_code};
use crate::sample::Question;
pub use basis::Basis;
use basis::Difference;
pub use logs::{ForeignCode, LoggedCode};

/// What `llc` made of one test. Recordings store it as JSON, so its fields keep their names.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Lowered {
    /// The distinct subtargets of its functions.
    pub subtargets: Vec<Settings>,
    /// Those of each run of `llc` in turn.
    pub blocks: Vec<Block>,
}

/// One basic block, without its DAG.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    /// Without the `@`.
    pub function: String,
    /// Of the function's `define`, counted from 1.
    pub line: usize,
    /// An index into [`Lowered::subtargets`].
    pub subtarget: usize,
    /// Whether `llc` got all the flags of the test that may bear on its code.
    pub is_faithful: bool,
    /// What `llc` selected. `None` if it failed on the block.
    pub code: Option<Vec<String>>,
    /// What it had selected before the target's `PostprocessISelDAG`, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched: Option<Vec<String>>,
}

impl Block {
    /// Whether `llc` selected these instructions.
    pub fn agrees_with(&self, code: &[String]) -> bool {
        let mut own = self.code.iter().chain(&self.matched);
        own.any(|own| is_same_code(own.iter().map(|it| &**it), code.iter().map(|it| &**it)))
    }
}

/// A recorded test.
pub struct Test {
    /// Its file.
    pub path: std::path::PathBuf,
    /// Its blocks.
    pub lowered: Lowered,
    /// Unpacks the text of each block's DAG.
    pub dags: Box<dyn Fn() -> Vec<String> + Send + Sync>,
}

/// What tdls selects for a block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// Without copies.
    pub code: Vec<String>,
    /// Nothing in the code hangs on anything undecided.
    pub is_certain: bool,
    /// Some node has no pattern, or the DAG cannot be read.
    pub fails: bool,
    /// The code is `llc`'s, or was before the description was edited.
    pub has_agreed: bool,
    /// It would have to be selected again, and has not been.
    #[serde(skip)]
    pub is_stale: bool,
    /// The deep digest of each pattern that matches, how near it comes, and what beats it.
    pub reached: Vec<(u64, Reach, Option<String>)>,
    /// Of all nodes that the matcher saw, sorted.
    footprint: Vec<u16>,
}

impl Outcome {
    /// Whether it can support a sure claim.
    pub fn is_sure(&self, block: &Block) -> bool {
        block.is_faithful && self.has_agreed && self.is_certain && !self.is_stale
    }
}

/// A test with an outcome for each of its blocks.
#[derive(Clone)]
pub struct Replayed {
    /// As it was recorded.
    pub test: Arc<Test>,
    /// The description for which the outcomes hold.
    pub basis: Arc<Basis>,
    /// In the order of the blocks.
    pub outcomes: Vec<Arc<Outcome>>,
}

impl Replayed {
    /// For a test that has never been selected.
    pub fn new(test: Test) -> Self {
        let stale = Arc::new(Outcome { is_stale: true, ..Outcome::default() });
        Self {
            outcomes: vec![stale; test.lowered.blocks.len()],
            test: Arc::new(test),
            basis: Arc::default(),
        }
    }

    /// Each block with its outcome.
    pub fn blocks(&self) -> impl Iterator<Item = (&Block, &Arc<Outcome>)> {
        self.test.lowered.blocks.iter().zip(&self.outcomes)
    }
}

impl Selector<'_> {
    /// The tests with the outcomes that they have now. At most `budget` blocks are selected, and
    /// the others that need it are marked stale.
    pub fn replay(self, tests: &[Replayed], mut budget: usize) -> Vec<Replayed> {
        const CHUNK: usize = 64;
        if tests.is_empty() {
            return Vec::new();
        }
        let basis = basis::current(self.db);
        let mut differences: Vec<(&Arc<Basis>, Difference)> = Vec::new();
        let (mut replayed, mut jobs) = (tests.to_vec(), Vec::new());
        for (number, old) in tests.iter().enumerate() {
            let known = differences.iter().position(|(known, _)| Arc::ptr_eq(known, &old.basis));
            let known = known.unwrap_or_else(|| {
                differences.push((&old.basis, Difference::new(self, &old.basis, basis)));
                differences.len() - 1
            });
            let is_reached = |&index: &usize| differences[known].1.reaches(&old.outcomes[index]);
            let reached: Vec<_> = (0..old.outcomes.len()).filter(is_reached).collect();
            let (now, never) = reached.split_at(reached.len().min(budget));
            budget -= now.len();
            jobs.extend(now.chunks(CHUNK).map(|indices| (number, indices.to_vec())));
            for &index in never {
                let has_agreed = old.outcomes[index].has_agreed;
                replayed[number].outcomes[index] =
                    Arc::new(Outcome { has_agreed, is_stale: true, ..Outcome::default() });
            }
            replayed[number].basis = basis.clone();
        }
        let outcomes = self.db.in_parallel(&jobs, |db, (number, indices)| {
            Selector::new(db)
                .map(|selector| selector.outcomes(&tests[*number], indices))
                .unwrap_or_default()
        });
        for ((number, indices), outcomes) in jobs.iter().zip(outcomes) {
            indices
                .iter()
                .zip(outcomes)
                .for_each(|(&index, it)| replayed[*number].outcomes[index] = it);
        }
        replayed
    }

    /// Selects all blocks of a new test, on this thread.
    pub fn play(self, test: Test) -> Replayed {
        let new = Replayed::new(test);
        let outcomes = self.outcomes(&new, &Vec::from_iter(0..new.outcomes.len()));
        Replayed { basis: basis::current(self.db).clone(), outcomes, ..new }
    }

    fn outcomes(self, old: &Replayed, indices: &[usize]) -> Vec<Arc<Outcome>> {
        let (lowered, dags) = (&old.test.lowered, (old.test.dags)());
        let outcome = |&index: &usize| {
            self.db.check_cancelled();
            let block = &lowered.blocks[index];
            let inputs = lowered.subtargets.get(block.subtarget).zip(dags.get(index));
            let outcome = inputs.and_then(|(settings, dag)| self.outcome_of(settings, dag));
            let mut outcome = outcome.unwrap_or(Outcome { fails: true, ..Outcome::default() });

            outcome.has_agreed = old.outcomes[index].has_agreed
                || !outcome.fails && block.agrees_with(&outcome.code);
            Arc::new(outcome)
        };
        indices.iter().map(outcome).collect()
    }

    fn outcome_of(self, settings: &Settings, dag: &str) -> Option<Outcome> {
        let (subtarget, Question::Dags(samples)) =
            self.read_question(&self.subtarget(settings).ok()?, dag).ok()?
        else {
            return None;
        };
        let selection = self.select(&subtarget, samples.first()?, Detail::Losers);
        let reached = selection.reached(self).into_iter().map(|(record, (reach, decision))| {
            let winner = (reach == Reach::Loses).then(|| decision.title(self)).flatten();
            (self.db.digests().record(record).deep, reach, winner)
        });
        let mut footprint: Vec<_> =
            selection.decisions.iter().flat_map(|it| it.footprint.iter().copied()).collect();
        footprint.sort_unstable();
        footprint.dedup();
        Some(Outcome {
            code: counted_instructions(selection.instructions())
                .into_iter()
                .map(str::to_owned)
                .collect(),
            is_certain: selection.is_certain(),
            fails: selection
                .decisions
                .iter()
                .any(|it| it.verdict() == crate::matcher::Verdict::None),
            has_agreed: false,
            is_stale: false,
            reached: reached.collect(),
            footprint,
        })
    }
}
