//! The queries from records to ranked patterns and their mistakes.
//!
//! Patterns are compiled by shard. A shard reads for itself every node, fragment and instruction
//! that it needs, so the log of its reads is all that it depends on, beside the types.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use evaluate::{Diagnostic, World};
use rustc_hash::FxBuildHasher;
use semantics::{Database, Db};

use super::compile::has_pattern;
use super::compiled::{CompiledShard, Member};
use super::compiler::{Compiler, Context, Workbench};
use super::definitions::Definitions;
use super::flags::Flags;
use super::fragments::Fragments;
use super::problem::{self, Problem};
use super::rank::Ranking;
use super::shadow::{self, Beaten, Rivals};
use super::symbols::{Foundation, Symbols};
use super::unit::{Unit, UnitKind};
use super::{PatternId, PatternSet};

/// The mean number of units in a shard. Smaller shards repeat more of each other's reading.
const SHARD_SIZE: u64 = 512;
/// Where no edit is expected, shards serve only to keep all cores busy.
const SINGLE_RUN_SHARD_SIZE: u64 = 1024;

/// A run of units, which lasts as long as its first does.
#[salsa::tracked]
struct Shard<'db> {
    #[returns(copy)]
    first: Option<Unit>,
    #[tracked]
    #[returns(deref)]
    units: Vec<Unit>,
}

/// The patterns with one root.
#[salsa::tracked]
struct Contest<'db> {
    #[returns(copy)]
    root: super::compiled::Root,
    #[tracked]
    #[returns(ref)]
    rivals: Rivals,
}

#[salsa::tracked(returns(ref), no_eq)]
fn foundation(db: &dyn Db) -> Arc<Foundation> {
    let (modes, value_types) = (db.modes().clone(), db.value_types().clone());
    let register_types = db.register_types().clone();
    Arc::new(db.read(|world| Foundation::new(world, modes, value_types, register_types)))
}

#[salsa::tracked(returns(ref), no_eq)]
fn definitions(db: &dyn Db) -> Arc<Definitions> {
    Arc::new(db.read(|world| Definitions::new(world, Symbols::new(world, foundation(db)))))
}

/// The units themselves decide where a shard ends, so a new one shifts no other.
#[salsa::tracked(returns(deref))]
fn shards_of(db: &dyn Db, _: (), kind: UnitKind) -> Vec<Shard<'_>> {
    let size = if db.is_single_run() { SINGLE_RUN_SHARD_SIZE } else { SHARD_SIZE };
    let starts_shard = |unit: &Unit| (FxBuildHasher.hash_one(unit) >> 8).is_multiple_of(size);
    let units = db.read(|world| list_units(world, kind));
    let runs = units.chunk_by(|_, next| !starts_shard(next));
    runs.map(|run| Shard::new(db, Some(run[0]).filter(starts_shard), run.to_vec())).collect()
}

fn list_units(world: &World, kind: UnitKind) -> Vec<Unit> {
    let class = match kind {
        UnitKind::Instruction => "Instruction",
        UnitKind::Standalone => "Pattern",
        UnitKind::Fragment => "PatFrags",
        UnitKind::Defaults => "OperandWithDefaultOps",
    };
    let field = world.name("Pattern");
    let is_unit = |&id: &_| kind != UnitKind::Instruction || has_pattern(world.record(id), field);
    world.members(class).filter(is_unit).map(|record| Unit { record, kind }).collect()
}

/// All shards, compiled.
fn compiled(db: &dyn Db) -> Vec<Arc<CompiledShard>> {
    foundation(db);
    let kinds = [UnitKind::Instruction, UnitKind::Standalone, UnitKind::Defaults];
    let shards = kinds.map(|kind| shards_of(db, (), kind)).concat();
    db.fetch_all(&shards, |db, &shard| compiled_shard(db, shard))
}

#[salsa::tracked(returns(clone), no_eq)]
fn compiled_shard<'db>(db: &'db dyn Db, shard: Shard<'db>) -> Arc<CompiledShard> {
    db.read(|world| {
        let (symbols, fragments) = (Symbols::new(world, foundation(db)), Fragments::new(world));
        let context = Context { world, symbols: &symbols };
        let mut bench = Workbench::new(context);
        let compile = |&unit| Compiler::new(context, &fragments, &mut bench, unit).compile();
        Arc::new(CompiledShard::new(shard.units(db).iter().map(compile).collect()))
    })
}

/// In the order of LLVM's list of patterns, which breaks ties of rank.
#[salsa::tracked(returns(ref), no_eq)]
fn units(db: &dyn Db) -> Arc<[Member]> {
    let mut units: Vec<_> = compiled(db).iter().flat_map(Member::all_of).collect();
    let [first, end] = [UnitKind::Instruction, UnitKind::Standalone]
        .map(|kind| units.partition_point(|it| it.unit.kind <= kind));
    db.read(|world| {
        let mut positions = vec![0; world.record_bound()];
        for (position, record) in (0u32..).zip(&*world.members_by_name("Pattern")) {
            positions[record.index()] = position;
        }
        units[first..end].sort_by_cached_key(|it| positions[it.unit.record.index()]);
    });
    units.into()
}

#[salsa::tracked(returns(ref), no_eq)]
fn ranking(db: &dyn Db) -> Arc<Ranking> {
    let units = units(db).clone();
    Arc::new(db.read(|world| Ranking::new(world, units)))
}

#[salsa::tracked(returns(ref), no_eq)]
fn flags(db: &dyn Db) -> Arc<Flags> {
    let flags = db.target().map(|target| db.read(|world| Flags::new(world, target, units(db))));
    Arc::new(flags.unwrap_or_default())
}

#[salsa::tracked(returns(ref), no_eq)]
fn assembled(db: &dyn Db) -> Option<Arc<PatternSet>> {
    let target = db.target()?.clone();
    let parts: [fn(&Database); 3] =
        [|db| _ = ranking(db), |db| _ = definitions(db), |db| _ = flags(db)];
    units(db);
    db.in_parallel(&parts, |db, part| part(db));
    let symbols = db.read(|world| {
        // It reads further records when a sample asks about them.
        world.note_all_records();
        Symbols::new(world, foundation(db))
    });
    Some(Arc::new(PatternSet {
        target,
        symbols,
        definitions: definitions(db).clone(),
        ranking: ranking(db).clone(),
        flags: flags(db).clone(),
        index: OnceLock::new(),
    }))
}

#[salsa::tracked(returns(deref))]
fn contests(db: &dyn Db) -> Vec<Contest<'_>> {
    let ranking = ranking(db);
    let contested = ranking.by_root.iter().filter(|(_, ids)| ids.len() > 1);
    contested.map(|(&root, ids)| Contest::new(db, root, Rivals::new(ranking, ids))).collect()
}

/// For each pattern of a contest, the first there that always beats it.
#[salsa::tracked(returns(clone))]
fn winners<'db>(db: &'db dyn Db, contest: Contest<'db>) -> Arc<[Option<u32>]> {
    contest.rivals(db).winners().into()
}

#[salsa::tracked(returns(deref))]
fn beaten(db: &dyn Db) -> Vec<Beaten> {
    let (ranking, contests) = (ranking(db), contests(db));
    let mut all: Vec<Option<PatternId>> = vec![None; ranking.entries.len()];
    let outcomes = db.fetch_all(contests, |db, &contest| winners(db, contest));
    for (contest, winners) in contests.iter().zip(outcomes) {
        let ids = &ranking.by_root[&contest.root(db)];
        for (id, winner) in ids.iter().zip(&*winners) {
            all[id.index()] = winner.map(|winner| ids[winner as usize]);
        }
    }
    shadow::beaten(ranking, all)
}

#[salsa::tracked(returns(deref))]
fn problems(db: &dyn Db) -> Vec<Problem> {
    // The model of the target takes a while, and is not needed here.
    if db.read(|world| world.members("Target").next().is_none()) {
        return Vec::new();
    }
    let shards = compiled(db);
    let of_units = shards.iter().flat_map(|shard| shard.problems());
    definitions(db).problems(&shards).chain(of_units).cloned().collect()
}

#[salsa::tracked(returns(deref))]
fn backend_findings(db: &dyn Db) -> Vec<machine::Finding> {
    let Some((target, set)) = db.target().zip(assembled(db).as_ref()) else { return Vec::new() };
    let build = &db.root_settings().build;
    db.read(|world| super::check_backends(world, target, set, build))
}

#[salsa::tracked(returns(deref))]
fn pattern_warnings(db: &dyn Db) -> Vec<Diagnostic> {
    let Some(set) = assembled(db) else { return Vec::new() };
    let shadowed = shadow::problems(db.world(), set, beaten(db));
    let all = problems(db).iter().chain(&flags(db).problems);
    let warnings = all.filter(|it| !it.is_error()).chain(&shadowed);
    problem::report_all(db.world(), &warnings.collect::<Vec<_>>())
}

/// What only some backend rejects in the patterns, placed in the text of the world.
pub fn backend_diagnostics(db: &Database) -> Vec<Diagnostic> {
    machine::place_all(db.world(), backend_findings(db).iter())
}

/// All patterns of the root. `None` if it defines no `Target`.
pub fn pattern_set(db: &Database) -> Option<&Arc<PatternSet>> {
    assembled(db).as_ref()
}

/// The errors that a pattern, fragment or node has by itself, placed in the text of the world.
/// After an edit, only the shards that it reaches are looked at.
pub fn own_errors(db: &Database) -> Vec<Diagnostic> {
    report_errors(db, problems(db))
}

/// Those in the flags of instructions, which all patterns have a say in.
pub fn flag_errors(db: &Database) -> Vec<Diagnostic> {
    report_errors(db, &flags(db).problems)
}

/// Both.
pub fn errors(db: &Database) -> Vec<Diagnostic> {
    [own_errors(db), flag_errors(db)].concat()
}

fn report_errors(db: &Database, problems: &[Problem]) -> Vec<Diagnostic> {
    problem::report_all(db.world(), &problems.iter().filter(|it| it.is_error()).collect::<Vec<_>>())
}

/// The warnings about the patterns.
pub fn warnings(db: &Database) -> &[Diagnostic] {
    pattern_warnings(db)
}
