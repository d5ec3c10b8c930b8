//! Finds records by the names that users type, and says what hover says of them.

use evaluate::{Record, RecordId, closest_name};
use indexmap::IndexMap;
use machine::backends::intrinsics;
use semantics::Db;
use serde::Serialize;

use crate::analysis::Snapshot;
use crate::markdown::Markdown;
use crate::resolve::Resolver;
use crate::selection::{Location, statement};
use crate::{fuzzy, hover};

/// The names that records have outside TableGen: `-mcpu`'s, `-mattr`'s, the IR's, and mnemonics.
#[salsa::tracked(returns(deref))]
pub(crate) fn other_names(db: &dyn Db) -> Vec<(Box<str>, RecordId)> {
    db.read(|world| {
        let flags = ["Processor", "SubtargetFeature"]
            .into_iter()
            .flat_map(|class| world.derived_in_order(class));
        let flags = flags.filter_map(|it| Some((it.string("Name")?.into(), it.id())));
        let in_ir =
            world.derived_in_order("Intrinsic").map(|it| (intrinsics::name_of(it).into(), it.id()));
        let is_written = |it: &Record| {
            ["isPseudo", "isCodeGenOnly"].iter().all(|&flag| it.bit(flag) != Some(true))
        };
        let written = ["Instruction", "InstAlias"]
            .into_iter()
            .flat_map(|class| world.derived_in_order(class))
            .filter(is_written);
        let mnemonics = written.filter_map(|it| {
            Some((it.string("AsmString")?.split([' ', '\t', '{', '$']).next()?.into(), it.id()))
        });
        flags
            .chain(in_ir)
            .chain(mnemonics)
            .filter(|(name, _): &(Box<str>, _)| !name.is_empty())
            .collect()
    })
}

/// What is known of one record.
#[derive(Serialize)]
pub struct Shown {
    /// The record's own.
    pub name: String,
    /// Of the outermost statement that made it.
    pub location: Option<Location>,
    /// What hover says, with no list cut short.
    pub markdown: String,
    /// Its facts as plain text, by their labels.
    facts: std::collections::BTreeMap<String, Vec<String>>,
}

/// The record of this name first, and then those that have it as another name. The error suggests one.
pub fn show(snapshot: &Snapshot, name: &str) -> Result<Vec<Shown>, String> {
    let (world, resolver, others) =
        (snapshot.world(), Resolver::new(snapshot), other_names(snapshot.db()));
    let wanted = name.trim_start_matches(['+', '@']);
    let named = others.iter().filter(|(other, _)| **other == *wanted).map(|&(_, record)| record);
    // A feature often shares its name with a mnemonic.
    let named =
        named.filter(|&it| !name.starts_with('+') || world.record(it).is_a("SubtargetFeature"));
    let records: IndexMap<_, ()> =
        world.def(name).map(Record::id).into_iter().chain(named).map(|it| (it, ())).collect();
    if records.is_empty() {
        let known =
            others.iter().chain(fuzzy::named_records(snapshot.db())).map(|(name, _)| &**name);
        let advice = closest_name(wanted, known).map(|meant| format!("; did you mean `{meant}`?"));
        return Err(format!(
            "no record, processor, feature, mnemonic or intrinsic is named `{name}`{}",
            advice.unwrap_or_default()
        ));
    }
    let shown = |record: RecordId| {
        let mut out = Markdown::whole();
        hover::record(&resolver, world.record(record), &mut out);
        let facts = std::mem::take(&mut out.data).into_iter().collect();
        let location = Location::of(snapshot, statement(world, record));
        Shown {
            name: world.record(record).name().into_owned(),
            location,
            markdown: out.finish(),
            facts,
        }
    };
    Ok(records.into_keys().map(shown).collect())
}
