//! Changes in which of two overlapping patterns wins. Each is shown by a sample that both match.

use evaluate::RecordId;
use indexmap::IndexSet;
use patterns::{Pattern, PatternId};
use rustc_hash::{FxHashMap, FxHashSet};
use selector::matcher::{Detail, Example, Selector, Verdict};
use serde::Serialize;

use super::Pair;
use super::records::Comparison;
use crate::selection::{Location, Session};

/// How many samples are made and selected.
const TRIALS: usize = 200;

#[derive(Serialize)]
pub(super) struct Upset {
    pub(super) sample: String,
    pub(super) subtarget: String,
    pub(super) before: Contestant,
    pub(super) after: Contestant,
}

#[derive(Serialize)]
pub(super) struct Contestant {
    pub(super) instruction: String,
    /// In the current text.
    pub(super) location: Option<Location>,
}

/// The upsets, and how many candidates were not tried.
pub(super) fn upsets(sessions: Pair<&Session>, found: &Comparison) -> (Vec<Upset>, usize) {
    let [old, new] = sessions.map(Session::selector);
    let [old_digests, new_digests] = sessions.map(|it| it.snapshot.db().digests());
    // What each older pattern has become.
    let paired: FxHashMap<_, _> =
        found.changes.iter().filter_map(|it| it.records[0].zip(it.records[1])).collect();
    let mut alike = FxHashMap::default();
    for record in new.patterns.patterns().map(Pattern::record) {
        alike.entry(new_digests.record(record).fields).or_insert(record);
    }
    let successor = |record: RecordId| {
        paired.get(&record).or(alike.get(&old_digests.record(record).fields)).copied()
    };

    let edited: FxHashSet<_> = found.changes.iter().filter_map(|it| it.records[1]).collect();
    let mut old_ranks = FxHashMap::default();
    for pattern in old.patterns.patterns() {
        successor(pattern.record())
            .into_iter()
            .for_each(|record| _ = old_ranks.entry(record).or_insert(pattern.id()));
    }
    let candidates = candidates(new, &edited, &old_ranks);

    let Ok(given) = new.subtarget(&sessions[1].defaults) else {
        return (Vec::new(), candidates.len());
    };
    let meanings: Vec<_> =
        if candidates.is_empty() { Vec::new() } else { new.meanings(&given).collect() };
    let mut seen = FxHashSet::default();
    let upset = |&pattern: &PatternId| {
        sessions[1].snapshot.check_cancelled();
        let example = new.example(&meanings, pattern)?;
        let ((before, _), (after, losers)) = (contest(old, &example)?, contest(new, &example)?);
        let former = successor(old.patterns.get(before).record())?;
        let winner = new.patterns.get(after).record();
        let former = losers.into_iter().find(|&it| new.patterns.get(it).record() == former);
        let former = former.filter(|&it| {
            new.patterns.get(it).record() != winner
                && seen.insert((new.patterns.get(it).record(), winner))
        })?;
        let [before, after] = [former, after].map(|it| Contestant {
            instruction: new.title_of(it),
            location: sessions[1].pattern_location(it),
        });
        Some(Upset { sample: example.dag, subtarget: example.settings.to_string(), before, after })
    };
    (
        candidates.iter().take(TRIALS).filter_map(upset).collect(),
        candidates.len().saturating_sub(TRIALS),
    )
}

/// The patterns that now stand behind a rival which they did not stand behind, and those rivals.
fn candidates(
    selector: Selector,
    edited: &FxHashSet<RecordId>,
    old_ranks: &FxHashMap<RecordId, PatternId>,
) -> IndexSet<PatternId> {
    let (set, mut seen) = (selector.patterns, FxHashSet::default());
    let firsts: Vec<_> = set.patterns().filter(|it| seen.insert(it.record())).collect();
    let mut groups = indexmap::IndexMap::<_, Vec<Pattern>>::new();
    for pattern in firsts {
        let source = pattern.source();
        let intrinsic = source
            .kind()
            .record()
            .filter(|_| matches!(source.kind(), patterns::NodeKind::Intrinsic(_)));
        groups.entry((source.opcode(), intrinsic, source.types())).or_default().push(pattern);
    }
    let old_rank = |pattern: &Pattern| old_ranks.get(&pattern.record());
    let (mut own, mut rivals) = (IndexSet::new(), IndexSet::new());
    for group in groups.values() {
        // Text that only moves can change a tie, with no record edited.
        let has_moved = |pair: &&[Pattern]| {
            old_rank(&pair[0]).zip(old_rank(&pair[1])).is_some_and(|(first, second)| first > second)
        };
        own.extend(group.windows(2).filter(has_moved).flatten().map(|it| it.id()));
        for (index, pattern) in
            group.iter().enumerate().filter(|(_, it)| edited.contains(&it.record()))
        {
            own.insert(pattern.id());
            let is_overtaken = |rival: &&Pattern| {
                old_rank(pattern)
                    .is_none_or(|rank| old_rank(rival).is_some_and(|other| other < rank))
            };
            rivals.extend(group[index + 1..].iter().filter(is_overtaken).map(|it| it.id()));
        }
    }
    own.into_iter().chain(rivals).collect()
}

/// The pattern that surely wins a sample, and those that match it too.
fn contest(selector: Selector, example: &Example) -> Option<(PatternId, Vec<PatternId>)> {
    let (subtarget, sample) =
        selector.read_sample(&selector.subtarget(&example.settings).ok()?, &example.dag).ok()?;
    let selection = selector.select(&subtarget, &sample, Detail::Losers);
    let main = selection.main().filter(|main| main.verdict() == Verdict::Selected)?;
    Some((main.winner()?, main.losers.clone()))
}
