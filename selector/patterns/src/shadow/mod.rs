//! Warns of records whose patterns are all beaten by patterns that are tried earlier.

mod trie;

use std::sync::Arc;

use evaluate::World;
use machine::ModeId;
use names::locate::Site;
use rayon::prelude::*;

use super::compiled::Compiled;
use super::outline::Outline;
use super::problem::{Problem, as_argument, quoted};
use super::rank::Ranking;
use super::unit::UnitKind;
use super::{NodeKind, Pattern, PatternId, PatternSet, codes};

/// The patterns with one root, in rank order.
#[derive(Clone)]
pub(crate) struct Rivals(Vec<(Arc<Compiled>, u32, ModeId)>);

/// An edit compiles its whole shard again, and most of that comes out as it was.
impl PartialEq for Rivals {
    fn eq(&self, other: &Self) -> bool {
        let pairs = || self.patterns().zip(other.patterns());
        let is_new = |(own, theirs): &(Pattern, Pattern)| {
            !std::ptr::eq(own.form, theirs.form) || own.mode != theirs.mode
        };
        // Of two equal values salsa keeps the older, which would keep many old units alive.
        self.0.len() == other.0.len()
            && pairs().filter(is_new).count() <= self.0.len() / 2
            && pairs().filter(is_new).all(|(own, theirs)| trie::are_alike(own, theirs))
    }
}

impl Rivals {
    pub(crate) fn new(ranking: &Ranking, ids: &[PatternId]) -> Self {
        let entries = ids.iter().map(|id| ranking.entries[id.index()]);
        Self(
            entries.map(|it| (ranking.units[it.unit as usize].clone(), it.form, it.mode)).collect(),
        )
    }

    fn patterns(&self) -> impl Iterator<Item = Pattern<'_>> {
        let numbered = (0..).map(PatternId).zip(&self.0);
        numbered.map(|(id, (unit, form, mode))| Pattern::new(id, unit, *form, *mode))
    }

    /// For each, the index of the first that always beats it.
    pub(crate) fn winners(&self) -> Box<[Option<u32>]> {
        trie::winners(&self.patterns().collect::<Vec<_>>())
    }
}

/// The first pattern of a record none of whose patterns ever wins, and what beats it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Beaten {
    loser: PatternId,
    winner: PatternId,
}

/// `winners` has, for each pattern, the first that always beats it.
pub(crate) fn beaten(ranking: &Ranking, winners: Vec<Option<PatternId>>) -> Vec<Beaten> {
    let mut first = vec![None; ranking.units.len()];
    let mut wins = vec![false; ranking.units.len()];
    for ((rank, entry), winner) in (0..).zip(&ranking.entries).zip(winners) {
        let (unit, loser) = (entry.unit as usize, PatternId(rank));
        match winner {
            Some(winner) => _ = first[unit].get_or_insert(Beaten { loser, winner }),
            None => wins[unit] = true,
        }
    }
    first.into_iter().zip(wins).filter_map(|(first, wins)| first.filter(|_| !wins)).collect()
}

pub(crate) fn problems(world: &World, set: &PatternSet, beaten: &[Beaten]) -> Vec<Problem> {
    let problem = |it: &Beaten| explain(world, set.get(it.loser), set.get(it.winner));
    beaten.par_iter().filter_map(problem).collect()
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
    let is_pointer = |record| loser.compiled.symbols.value_types.address_space(record).is_some();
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
