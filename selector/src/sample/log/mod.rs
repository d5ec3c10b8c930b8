//! Reads what `llc` prints: "Cannot select" messages and the DAGs of `-debug-only=isel`.
//!
//! A log leaves some things unsaid: it rounds floating-point constants, and gives most target nodes
//! only a size in memory. Each other way to read it is selected too, and one that gives other code
//! makes the answer uncertain.

mod build;
mod floats;
mod lines;
mod memory;
mod syntax;

use std::ops::Range;
use std::sync::Arc;

use evaluate::RecordId;

use super::{Gap, Judgement, Problem, Question, Sample};
use crate::vocabulary::Vocabulary;
use build::{Choice, build};
use lines::Listing;
pub(super) use lines::Plain;

/// How many other ways to read one DAG are tried.
const READING_LIMIT: usize = 64;

pub(super) fn read(
    vocabulary: &Vocabulary,
    text: &Plain,
    judge: &dyn Fn(&Sample) -> Judgement,
) -> Result<Question, Problem> {
    if let Some((subject, range)) = text.failure()
        && let Some((_, name)) = subject.split_once("intrinsic %")
    {
        return intrinsic(vocabulary, name, range).map(|(record, _)| Question::Intrinsic(record));
    }
    let read =
        |listing: &Listing<'_>| settle(|chosen| build(vocabulary, text, listing, chosen), judge);
    text.listings()?.iter().map(read).collect::<Result<_, _>>().map(Question::Dags)
}

fn intrinsic(
    vocabulary: &Vocabulary,
    name: &str,
    range: Range<usize>,
) -> Result<(RecordId, Arc<str>), Problem> {
    vocabulary.intrinsic(name).ok_or_else(|| {
        let problem = Problem::new(range, format!("no `Intrinsic` record is named `{name}`"));
        Problem { suggestion: None, ..problem.suggest(vocabulary.closest_intrinsic(name)) }
    })
}

/// Tries the readings of each choice in turn. The target compiles what it makes, so a reading with
/// fewer nodes that cannot be selected is the truer one.
fn settle(
    build: impl Fn(&[usize]) -> Result<(Sample, Vec<Choice>), Problem>,
    judge: &dyn Fn(&Sample) -> Judgement,
) -> Result<Sample, Problem> {
    let (mut sample, choices) = build(&[])?;
    if choices.is_empty() {
        return Ok(sample);
    }
    let mut chosen = vec![0; choices.len()];
    let mut best = judge(&sample);
    let (mut gaps, mut budget) = (Vec::new(), READING_LIMIT);
    for (index, choice) in choices.into_iter().enumerate() {
        let mut other_roots = (choice.count > budget).then(Vec::new);
        for reading in (1..choice.count).take(budget) {
            let mut trial = chosen.clone();
            trial[index] = reading;
            let (other, _) = build(&trial)?;
            let found = judge(&other);
            if found.failures < best.failures {
                (sample, best, chosen, other_roots) = (other, found, trial, None);
            } else if found.failures == best.failures && found.instructions != best.instructions {
                let root = found.root.filter(|root| Some(root) != best.root.as_ref());
                other_roots.get_or_insert_default().extend(root);
            }
        }
        budget = budget.saturating_sub(choice.count - 1);
        gaps.extend(other_roots.map(|other_roots| Gap { reason: choice.reason, other_roots }));
    }
    sample.gaps.extend(gaps);
    Ok(sample)
}
