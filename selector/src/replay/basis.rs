//! A fingerprint of all that selection reads, and which blocks a change of it can reach.
//!
//! It outlives the process, so salsa cannot keep it. A record counts as read by every block unless
//! it is known to matter only through the patterns or instructions that mention it.

use std::sync::Arc;

use evaluate::Record;
use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Database, Db};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Outcome;
use crate::matcher::{Footprint, Selector};

/// Classes whose records selection reads only through a pattern or an instruction, or not at all.
const LOCAL: [&str; 22] = [
    "AsmOperandClass",
    "CallingConv",
    "ComplexPattern",
    "CompressPat",
    "GICombine",
    "InstAlias",
    "InstRW",
    "ItinRW",
    "MnemonicAlias",
    "Operand",
    "PatFrags",
    "Pattern",
    "Predicate",
    "ProcReadAdvance",
    "ProcResourceKind",
    "ProcWriteResources",
    "RegisterOperand",
    "SDNodeXForm",
    "SDTypeProfile",
    "SchedAlias",
    "SchedMachineModel",
    "SchedReadWrite",
];

/// Classes of which even a new record can change what is selected. So can a new row of a table.
const ENUMERATED: [&str; 4] = ["HwMode", "Register", "RegisterClass", "RegisterTuples"];

/// The description, as deep digests.
#[derive(Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Basis {
    /// Of this program's version, the C++, and the records that must stay exactly as they are.
    whole: u64,
    /// The records that must stay, while others of their kind may come. Sorted.
    foundations: Vec<u64>,
    /// Sorted.
    instructions: Vec<u64>,
    /// In the order of their ranks.
    patterns: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Role {
    Enumerated,
    Foundation,
    Instruction,
    Local,
}

pub(super) fn current(db: &Database) -> &Arc<Basis> {
    basis(db)
}

#[salsa::tracked(returns(ref), no_eq)]
fn basis(db: &dyn Db) -> Arc<Basis> {
    let (world, digests) = (db.world(), db.digests());
    let files = crate::library(db).index().map(|index| index.files()).unwrap_or_default();
    let texts = files.iter().map(|file| &**file.text()).chain([env!("CARGO_PKG_VERSION")]);
    let whole = texts.fold(0u64, |sum, text| sum.wrapping_add(xxh3_64(text.as_bytes())));
    let mut basis = Basis { whole, ..Basis::default() };

    let tables =
        world.derived_in_order("GenericTable").filter_map(|table| table.string("FilterClass"));
    let enumerated: Vec<_> = tables.chain(ENUMERATED).collect();
    let role = |record: Record| match () {
        () if enumerated.iter().any(|&class| record.is_a(class)) => Role::Enumerated,
        () if record.is_a("Instruction") => Role::Instruction,
        () if LOCAL.iter().any(|&class| record.is_a(class)) => Role::Local,
        () => Role::Foundation,
    };
    let mut roles = FxHashMap::default();
    for record in world.defs().filter(|record| !digests.is_part(record.id())) {
        let digest = digests.record(record.id()).deep;
        match roles.entry(record.record_type().index()).or_insert_with(|| role(record)) {
            Role::Enumerated => basis.whole = basis.whole.wrapping_add(digest),
            Role::Foundation => basis.foundations.push(digest),
            Role::Instruction => basis.instructions.push(digest),
            Role::Local => {}
        }
    }
    basis.foundations.sort_unstable();
    basis.instructions.sort_unstable();

    let mut seen = FxHashSet::default();
    let patterns = patterns::pattern_set(db).into_iter().flat_map(|set| set.patterns());
    basis.patterns =
        patterns.map(|it| digests.record(it.record()).deep).filter(|&it| seen.insert(it)).collect();
    Arc::new(basis)
}

/// What has changed from one basis to the current one.
#[derive(Default)]
pub(super) struct Difference<'a> {
    is_total: bool,
    has_new_foundations: bool,
    /// The patterns that went, changed or moved.
    gone: FxHashSet<u64>,
    /// Of those that came, changed or moved.
    footprints: FxHashSet<Footprint>,
    /// Whether an instruction went or changed. Then these are the ones that did not.
    kept_instructions: Option<FxHashSet<&'a str>>,
}

impl<'a> Difference<'a> {
    pub(super) fn new(selector: Selector<'a>, old: &Basis, new: &Basis) -> Self {
        let keeps = |old: &[u64], new: &[u64]| old.iter().all(|it| new.binary_search(it).is_ok());
        if old.whole != new.whole || !keeps(&old.foundations, &new.foundations) {
            return Self { is_total: true, ..Self::default() };
        }
        let digest = |record| selector.db.digests().record(record).deep;

        let mut input = InternedInput::default();
        input.update_before(old.patterns.iter().copied());
        input.update_after(new.patterns.iter().copied());
        let (mut gone, mut come) = (FxHashSet::default(), FxHashSet::<u64>::default());
        for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
            gone.extend(hunk.before.map(|index| old.patterns[index as usize]));
            come.extend(hunk.after.map(|index| new.patterns[index as usize]));
        }
        let new_patterns =
            selector.patterns.patterns().filter(|it| come.contains(&digest(it.record())));

        let kept_instructions = (!keeps(&old.instructions, &new.instructions)).then(|| {
            let is_kept = |it: &Record| {
                let digest = digest(it.id());
                old.instructions.binary_search(&digest).is_ok()
                    || new.instructions.binary_search(&digest).is_err()
            };
            selector
                .world
                .derived_in_order("Instruction")
                .filter(is_kept)
                .map(Record::given_name)
                .collect()
        });
        Self {
            is_total: false,
            has_new_foundations: new.foundations.len() > old.foundations.len(),
            gone,
            footprints: new_patterns.map(|it| selector.footprint(it)).collect(),
            kept_instructions,
        }
    }

    /// Whether a block with this outcome may now have another.
    pub(super) fn reaches(&self, outcome: &Outcome) -> bool {
        let has = |mark| outcome.footprint.binary_search(mark).is_ok();
        self.is_total
            || outcome.is_stale
            // A DAG that could not be read may have a node that is new.
            || self.has_new_foundations && outcome.fails
            || outcome.reached.iter().any(|(pattern, ..)| self.gone.contains(pattern))
            || self.footprints.iter().any(|footprint| footprint.iter().all(has))
            || self
                .kept_instructions
                .as_ref()
                .is_some_and(|kept| outcome.code.iter().any(|it| !kept.contains(&**it)))
    }
}
