//! The recorded blocks of a root's tests, selected with the text as it is now.

use std::fmt;

use evaluate::RecordId;
use project::lit::Source;
use rustc_hash::FxHashMap;
use salsa::Setter;
use selector::matcher::{Reach, Selector};
use selector::replay::{Block, Replayed};
use semantics::{Database, Db};

use super::counted;

/// How many blocks may be selected again for one state of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// About a second's worth.
    Brief,
    /// All that need it.
    Unlimited,
}

#[salsa::input(singleton)]
struct RecordingInput {
    #[returns(ref)]
    source: Option<Source>,
    #[returns(copy)]
    budget: Budget,
}

/// Gives a database its recording, or takes it away. Returns whether that is a change.
pub fn set_recording(database: &mut Database, source: Option<Source>, budget: Budget) -> bool {
    match RecordingInput::try_get(database) {
        None => _ = RecordingInput::new(database, source, budget),
        Some(input) if *input.source(database) == source => return false,
        Some(input) => {
            database.stop_readers();
            input.set_source(database).to(source);
        }
    }
    true
}

pub(crate) fn source(db: &Database) -> Option<&Source> {
    RecordingInput::try_get(db)?.source(db).as_ref()
}

#[salsa::tracked(returns(ref), no_eq)]
fn stored(db: &dyn Db) -> Result<Vec<Replayed>, String> {
    source(db).map_or(Ok(Vec::new()), Source::load)
}

/// A block that reaches a pattern.
#[derive(Clone, Copy)]
pub(super) struct Hit<'r> {
    pub(super) test: &'r Replayed,
    pub(super) block: &'r Block,
    pub(super) reach: Reach,
    /// What is selected in its place.
    pub(super) winner: Option<&'r str>,
}

/// The tests with their current outcomes.
#[derive(Default)]
pub struct Recorded {
    /// By path.
    pub tests: Vec<Replayed>,
    /// For each deep digest of a pattern: a test, a block, and an entry of what that reaches.
    hits: FxHashMap<u64, Vec<[u32; 3]>>,
    /// How far the outcomes can be trusted.
    pub agreement: Agreement,
}

#[salsa::tracked(returns(ref), no_eq)]
fn replayed(db: &dyn Db) -> Result<Recorded, String> {
    const BRIEF: usize = 2000;
    let stored = stored(db).as_ref().map_err(Clone::clone)?;
    let Some(selector) = (!stored.is_empty()).then(|| Selector::new(db)).flatten() else {
        return Ok(Recorded::default());
    };
    let is_brief = RecordingInput::get(db).budget(db) == Budget::Brief;
    let tests = selector.replay(stored, if is_brief { BRIEF } else { usize::MAX });
    let mut hits = FxHashMap::<_, Vec<_>>::default();
    for (test, replayed) in (0..).zip(&tests) {
        for (block, outcome) in (0..).zip(&replayed.outcomes) {
            (0..)
                .zip(&outcome.reached)
                .for_each(|(entry, it)| hits.entry(it.0).or_default().push([test, block, entry]));
        }
    }
    Ok(Recorded { agreement: Agreement::of(&tests), tests, hits })
}

/// Empty without a recording, and an error if it cannot be read.
pub fn recorded(db: &Database) -> Result<&Recorded, &str> {
    replayed(db).as_ref().map_err(|message| &**message)
}

impl Recorded {
    pub(super) fn hits<'r>(
        &'r self,
        db: &Database,
        pattern: RecordId,
    ) -> impl Iterator<Item = Hit<'r>> + Clone + use<'r> {
        let listed = (!self.hits.is_empty())
            .then(|| self.hits.get(&db.digests().record(pattern).deep))
            .flatten();
        listed.into_iter().flatten().map(|&[test, block, entry]| {
            let test = &self.tests[test as usize];
            let (block, outcome) =
                (&test.test.lowered.blocks[block as usize], &test.outcomes[block as usize]);
            let (_, reach, winner) = &outcome.reached[entry as usize];
            let reach =
                if outcome.is_sure(block) { *reach } else { Reach::Conditional.min(*reach) };
            Hit { test, block, reach, winner: winner.as_deref() }
        })
    }
}

/// How tdls compares with the `llc` that made a recording.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Agreement {
    /// All that are stored.
    pub tests: usize,
    /// All that are stored.
    pub blocks: usize,
    /// The blocks for which tdls selected what `llc` did.
    pub agreed: usize,
    /// Those of them that support sure claims.
    pub sure: usize,
    /// The blocks that an edit may reach, and that have not been selected since.
    pub stale: usize,
}

impl Agreement {
    /// Counts the blocks.
    pub fn of(tests: &[Replayed]) -> Self {
        let mut counts = Self { tests: tests.len(), ..Self::default() };
        for (block, outcome) in tests.iter().flat_map(Replayed::blocks) {
            counts.blocks += 1;
            counts.agreed += usize::from(outcome.has_agreed);
            counts.sure += usize::from(outcome.is_sure(block));
            counts.stale += usize::from(outcome.is_stale);
        }
        counts
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tests, blocks, agreed, sure, stale } = *self;
        let (blocks, tests) = (counted(blocks, "recorded block"), counted(tests, "test"));
        write!(
            formatter,
            "Of {blocks} in {tests}, tdls agreed with llc on {agreed}. Only the {sure} of those that are certain support a sure claim."
        )?;
        match stale {
            0 => Ok(()),
            _ => write!(
                formatter,
                " {stale} are left out, since the edits reach too many to follow here; `tdls record` catches up."
            ),
        }
    }
}
