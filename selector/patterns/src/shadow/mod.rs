//! Warns of records whose patterns are all beaten by patterns that are tried earlier.

mod trie;

use std::sync::Arc;

use evaluate::World;
use machine::ModeId;
use names::locate::Site;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::compiled::{Compiled, Root};
use super::outline::Outline;
use super::problem::{Problem, as_argument, quoted};
use super::unit::UnitKind;
use super::{NodeKind, Pattern, PatternId, PatternSet, codes};

/// The patterns with one root, in rank order, and who beats whom. It holds for any later set in
/// which that root has the same patterns in the same order.
pub(crate) struct Contest {
    members: Box<[(Arc<Compiled>, u32, ModeId)]>,
    winners: Box<[Option<u32>]>,
}

pub(crate) type Contests = Arc<FxHashMap<Root, Arc<Contest>>>;

impl PatternSet {
    /// The contests that a later set may take over.
    pub(crate) fn latest_contests(&self) -> Contests {
        self.contests.get().unwrap_or(&self.earlier_contests).clone()
    }

    /// For each pattern, the first that always beats it.
    fn winners(&self) -> Vec<Option<PatternId>> {
        // Not `get_or_init`: a thread that waits for the pool must not hold a lock that others wait for.
        let contests = self.contests.get().cloned().unwrap_or_else(|| {
            Arc::new(
                self.by_root
                    .par_iter()
                    .map(|(&root, ids)| (root, self.contest(root, ids)))
                    .collect(),
            )
        });
        let mut winners = vec![None; self.len()];
        for (root, ids) in &self.by_root {
            for (id, winner) in ids.iter().zip(&contests[root].winners) {
                winners[id.index()] = winner.map(|winner| ids[winner as usize]);
            }
        }
        let _ = self.contests.set(contests);
        winners
    }

    fn contest(&self, root: Root, ids: &[PatternId]) -> Arc<Contest> {
        let members = ids
            .iter()
            .map(|id| self.ranked[id.index()])
            .map(|entry| (&self.units[entry.unit as usize], entry.form, entry.mode));
        let still_holds = |earlier: &&Arc<Contest>| {
            let earlier =
                earlier.members.iter().map(|(unit, form, mode)| (Arc::as_ptr(unit), *form, *mode));
            earlier.eq(members.clone().map(|(unit, form, mode)| (Arc::as_ptr(unit), form, mode)))
        };
        self.earlier_contests.get(&root).filter(still_holds).cloned().unwrap_or_else(|| {
            let patterns: Vec<_> = ids.iter().map(|&id| self.get(id)).collect();
            Arc::new(Contest {
                members: members.map(|(unit, form, mode)| (unit.clone(), form, mode)).collect(),
                winners: trie::winners(&patterns),
            })
        })
    }

    pub(crate) fn shadow_problems(&self, world: &World) -> Vec<Problem> {
        #[derive(Clone, Copy)]
        enum Standing {
            Untried,
            Beaten { loser: PatternId, winner: PatternId },
            Wins,
        }
        let mut standings = vec![Standing::Untried; self.units.len()];
        for ((rank, entry), winner) in (0..).zip(&self.ranked).zip(self.winners()) {
            let standing = &mut standings[entry.unit as usize];
            *standing = match (*standing, winner) {
                (_, None) => Standing::Wins,
                (Standing::Untried, Some(winner)) => {
                    Standing::Beaten { loser: PatternId(rank), winner }
                }
                (standing, Some(_)) => standing,
            };
        }
        let problem = |standing| match standing {
            Standing::Beaten { loser, winner } => explain(world, self.get(loser), self.get(winner)),
            _ => None,
        };
        standings.into_par_iter().filter_map(problem).collect()
    }
}

fn explain(world: &World, loser: Pattern, winner: Pattern) -> Option<Problem> {
    let advantage = if winner.complexity() > loser.complexity() {
        Some(format!("has complexity {} against {}", winner.complexity(), loser.complexity()))
    } else if winner.cost() < loser.cost() {
        Some("has a cheaper result".to_owned())
    } else {
        (winner.code_size() < loser.code_size()).then(|| "has a smaller `CodeSize`".to_owned())
    };
    if !loser.compiled.problems.is_empty()
        || advantage.is_none() && is_harmless_tie(world, loser, winner)
    {
        return None;
    }
    let [site, rival_site] = [loser, winner].map(|pattern| pattern.source().site(world));
    let rival_site = as_argument(world, &rival_site).unwrap_or(rival_site);
    if Outline::new(world, loser) == Outline::new(world, winner) {
        let message = "this pattern is never used: another does just the same, and is tried first";
        return Some(
            Problem::new(&codes::DUPLICATE, site, message).note(rival_site, "the other pattern"),
        );
    }
    let rival = match winner.result().kind() {
        NodeKind::Instruction(record) => format!("one for {}", quoted(world.record(record))),
        _ => "another".to_owned(),
    };
    let why = advantage.as_deref().unwrap_or("comes first in a tie");
    let message =
        format!("this pattern is never used: {rival} matches all that it matches, and {why}");
    let mut problem =
        Problem::new(&codes::SHADOWED, site, message).note(rival_site, "this pattern wins");
    if winner.added_complexity() > loser.added_complexity() {
        let words = format!("it has an `AddedComplexity` of {}", winner.added_complexity());
        problem = problem.note(Site::field(winner.record(), "AddedComplexity"), words);
    }
    Some(problem)
}

/// Whether the two tie for one of the reasons that targets have for it.
fn is_harmless_tie(world: &World, loser: Pattern, winner: Pattern) -> bool {
    // A loop or multiclass over a table often meets a case twice.
    let statement = |pattern: Pattern| world.record(pattern.record()).origin().next();
    if statement(loser) == statement(winner) {
        return true;
    }
    // GlobalISel tells pointers from integers, and a later pass may choose between the encodings of
    // an instruction by the registers that they reach.
    let is_encoding = loser.compiled.unit.kind == UnitKind::Instruction;
    let is_pointer = |record| loser.set.target.value_types().address_space(record).is_some();
    let mut pairs = loser.source().descendants().zip(winner.source().descendants());
    pairs.any(|(own, other)| match (own.kind(), other.kind()) {
        (NodeKind::ValueType(own), NodeKind::ValueType(other)) => {
            own != other && (is_pointer(own) || is_pointer(other))
        }
        (NodeKind::RegisterClass(own), NodeKind::RegisterClass(other)) => {
            own != other && is_encoding
        }
        _ => false,
    })
}
