//! The records that came, went or changed.

use evaluate::{Record, RecordId, Value};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use semantics::is_numbered;
use serde::Serialize;

use super::Pair;
use super::causes::{self, Cause};
use crate::analysis::Snapshot;
use crate::markdown::abridge;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fate {
    Added,
    Removed,
    Changed,
}

/// The first class that fits says what a record is.
const KINDS: [(&str, &str); 17] = [
    ("Instruction", "instruction"),
    ("InstructionEncoding", "encoding"),
    ("Pattern", "pattern"),
    ("Register", "register"),
    ("RegisterClass", "register class"),
    ("SubtargetFeature", "feature"),
    ("Processor", "processor"),
    ("Predicate", "predicate"),
    ("InstAlias", "alias"),
    ("DAGOperand", "operand"),
    ("SDPatternOperator", "node"),
    ("SchedReadWrite", "schedule"),
    ("InstRW", "schedule"),
    ("ProcWriteResources", "schedule"),
    ("ProcReadAdvance", "schedule"),
    ("SchedAlias", "schedule"),
    ("SchedMachineModel", "schedule"),
];

#[derive(Serialize)]
pub(super) struct Change {
    /// `None` if it holds an anonymous number.
    name: Option<String>,
    pub(super) change: Fate,
    pub(super) kind: &'static str,
    /// Its name, or else what it says.
    pub(super) title: String,
    pub(super) fields: Vec<FieldChange>,
    pub(super) cause: Option<Cause>,
    #[serde(skip)]
    pub(super) is_reclassified: bool,
    #[serde(skip)]
    pub(super) records: Pair<Option<RecordId>>,
}

#[derive(Serialize)]
pub(super) struct FieldChange {
    pub(super) name: String,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
}

pub(super) struct Comparison {
    pub(super) changes: Vec<Change>,
}

fn kind(record: Record) -> &'static str {
    KINDS.iter().find(|(class, _)| record.is_a(*class)).map_or("record", |(_, kind)| kind)
}

fn title(record: Record) -> String {
    let shown = ["PatternToMatch", "AsmString", "Name", "Instrs", "WriteType", "ReadType"]
        .into_iter()
        .find_map(|field| record.get(field));
    match shown.filter(|_| is_numbered(record)) {
        None => patterns::short_name(record),
        Some(value) => match record.list("ResultInstrs").get(0) {
            Some(result) => abridge(&format!("{value} => {result}")),
            None => abridge(&value.to_string()),
        },
    }
}

pub(super) fn compare(snapshots: Pair<&Snapshot>) -> Comparison {
    let (worlds, digests) = (snapshots.map(Snapshot::world), snapshots.map(|it| it.db().digests()));
    let mut pairs: Vec<Pair<Option<Record>>> = Vec::new();
    let stands_alone =
        |side: usize, record: Record| is_numbered(record) && !digests[side].is_part(record.id());

    let mut unmatched = IndexMap::<_, Vec<Record>>::new();
    for old in worlds[0].defs() {
        if stands_alone(0, old) {
            unmatched.entry(digests[0].record(old.id()).fields).or_default().push(old);
        } else if !is_numbered(old) && worlds[1].def(old.given_name()).is_none() {
            pairs.push([Some(old), None]);
        }
    }
    for new in worlds[1].defs() {
        let own = digests[1].record(new.id());
        let old = match is_numbered(new) {
            false => worlds[0].def(new.given_name()),
            true if stands_alone(1, new) => unmatched.get_mut(&own.fields).and_then(|alike| {
                let same =
                    alike.iter().position(|it| digests[0].record(it.id()).kinds == own.kinds);
                (!alike.is_empty()).then(|| alike.swap_remove(same.unwrap_or(0)))
            }),
            true => continue,
        };
        if old
            .map(|old| digests[0].record(old.id()))
            .is_none_or(|old| (old.fields, old.kinds) != (own.fields, own.kinds))
        {
            pairs.push([old, Some(new)]);
        }
    }
    pairs.extend(unmatched.into_values().flatten().map(|old| [Some(old), None]));

    let edits = causes::edits(snapshots);
    join_edited(&mut pairs, &edits);
    let describe = |records: Pair<Option<Record>>| {
        snapshots[1].check_cancelled();
        let side = usize::from(records[1].is_some());
        let record = records[side]?;
        let fields = records[0]
            .zip(records[1])
            .map(|(old, new)| fields(snapshots, [old, new]))
            .unwrap_or_default();
        Some(Change {
            name: (!is_numbered(record)).then(|| record.given_name().to_owned()),
            change: match records {
                [None, _] => Fate::Added,
                [_, None] => Fate::Removed,
                _ => Fate::Changed,
            },
            kind: kind(record),
            title: title(record),
            cause: edits[side].cause(record, fields.first().map(|it| &*it.name)),
            is_reclassified: records[0].zip(records[1]).is_some_and(|(old, new)| {
                digests[0].record(old.id()).fields == digests[1].record(new.id()).fields
            }),
            fields,
            records: records.map(|it| it.map(Record::id)),
        })
    };
    Comparison { changes: pairs.into_iter().filter_map(describe).collect() }
}

/// Where one edit takes away some anonymous records and brings as many of that kind, they are the same ones.
fn join_edited(pairs: &mut Vec<Pair<Option<Record>>>, edits: &Pair<causes::Edits>) {
    let mut groups = FxHashMap::<_, Pair<Vec<usize>>>::default();
    for (index, pair) in pairs.iter().enumerate() {
        let (side, record) = match *pair {
            [Some(old), None] => (0, old),
            [None, Some(new)] => (1, new),
            _ => continue,
        };
        if is_numbered(record)
            && let Some(edit) = edits[side].cause(record, None).and_then(|cause| cause.edit)
        {
            groups.entry((edit, kind(record))).or_default()[side].push(index);
        }
    }
    for [mut gone, come] in groups.into_values().filter(|[gone, come]| gone.len() == come.len()) {
        gone.sort_by_key(|&index| pairs[index][0].map(Record::order));
        for (old, new) in gone.into_iter().zip(come) {
            pairs[new][0] = pairs[old][0].take();
        }
    }
    pairs.retain(|pair| pair.iter().any(Option::is_some));
}

fn fields(snapshots: Pair<&Snapshot>, records: Pair<Record>) -> Vec<FieldChange> {
    let gone = records[0].fields().filter(|field| records[1].get(field.name).is_none());
    let change = |name: &str| {
        let values = records.map(|record| record.get(name));
        let [old, new] = [0, 1].map(|side| {
            values[side]
                .map(|it| snapshots[side].db().digests().value(it))
                .map(|it| (it.fields, it.kinds))
        });
        let [before, after] = (old != new).then(|| {
            [0, 1].map(|side| values[side].map(|value| show(records[side], name, value)))
        })?;
        Some(FieldChange { name: name.to_owned(), before, after })
    };
    let mut changes: Vec<_> =
        records[1].fields().chain(gone).filter_map(|field| change(field.name)).collect();
    // The encoding says most, and the fields that it is made of follow from it.
    changes.sort_by_key(|change| change.name != "Inst");
    changes
}

fn show(record: Record, field: &str, value: Value) -> String {
    let encoding = (field == "Inst").then(|| machine::Encoding::read(record)).flatten();
    match (encoding, value.bits().zip(value.int()), value.def()) {
        (Some(encoding), ..) => encoding.to_string(),
        (_, Some((bits, number)), _) => format!("0b{number:0width$b}", width = bits.len()),
        (.., Some(record)) => title(record),
        _ => abridge(&value.to_string()),
    }
}
