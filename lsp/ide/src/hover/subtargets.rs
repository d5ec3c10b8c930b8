//! Processors, features and predicates.

use evaluate::Record;
use machine::{Condition, FeatureId, Processor, Subtargets};
use rustc_hash::FxHashSet;
use selector::cpp::Answer;

use super::link;
use crate::analysis::Snapshot;
use crate::markdown::{Markdown, code, count, escape};
use crate::selection::{Session, cpp_location, prose};

const SHOWN: usize = 10;

pub(super) fn record(snapshot: &Snapshot, all: &Subtargets, record: Record, out: &mut Markdown) {
    if let Some(id) = all.feature_of(record.id()) {
        feature(snapshot, all, id, out);
    } else if let Some(found) = all.processors().iter().find(|it| it.record == record.id()) {
        processor(snapshot, all, found, out);
    } else if record.is_a("Predicate") {
        predicate(snapshot, all, record, out);
    }
}

/// The features and all that they imply, each with what brings it in.
fn derived(snapshot: &Snapshot, all: &Subtargets, features: &[FeatureId]) -> Vec<String> {
    let entry = |(id, cause): (FeatureId, Option<FeatureId>)| {
        let cause = cause.map(|it| format!(" (by {})", escape(&all[it].name)));
        link(snapshot, all[id].record, &all[id].name) + &cause.unwrap_or_default()
    };
    all.derivation(features)
        .into_iter()
        .filter(|(id, _)| !all[*id].name.is_empty())
        .map(entry)
        .collect()
}

fn processor(snapshot: &Snapshot, all: &Subtargets, processor: &Processor, out: &mut Markdown) {
    let model = snapshot.world().record(processor.record).def("SchedModel");
    out.facts([
        ("Chosen by", code(format!("-mcpu={}", processor.name))),
        ("Model", model.map(|it| link(snapshot, it.id(), &it.name())).unwrap_or_default()),
    ]);
    out.list("Features", derived(snapshot, all, &processor.features), SHOWN);
    out.list("Tuning", derived(snapshot, all, &processor.tune_features), SHOWN / 2);
}

fn feature(snapshot: &Snapshot, all: &Subtargets, id: FeatureId, out: &mut Markdown) {
    let (world, implying) = (snapshot.world(), all.implying(id));
    out.text(&all[id].description);
    out.facts([("Turned on by", code(format!("-mattr=+{}", all[id].name)))]);
    out.list("Implies", derived(snapshot, all, &all[id].implies), SHOWN);
    out.list(
        "Implied by",
        implying.iter().map(|it| link(snapshot, all[it].record, &all[it].name)),
        SHOWN,
    );
    let has_it = |it: &&Processor| {
        it.features.iter().chain(&it.tune_features).any(|&own| own == id || implying.contains(own))
    };
    out.list(
        "Processors",
        all.processors().iter().filter(has_it).map(|it| link(snapshot, it.record, &it.name)),
        SHOWN,
    );

    let asks_for_it = |predicate: &Record| {
        let conditions = [
            Some(Condition::of_code(*predicate, all, &|_| None)),
            Condition::of_assembler(*predicate, all),
        ];
        conditions.iter().flatten().any(|it| it.features().contains(&(id, true)))
    };
    let predicates: Vec<_> = world.derived_in_order("Predicate").filter(asks_for_it).collect();
    out.list(
        "Predicates",
        predicates.iter().map(|it| link(snapshot, it.id(), &it.name())),
        SHOWN / 2,
    );
    guarded(snapshot, &predicates, "Enables", out);
}

/// The instructions that list one of the predicates.
fn guarded(snapshot: &Snapshot, predicates: &[Record], label: &str, out: &mut Markdown) {
    let (world, ids) =
        (snapshot.world(), predicates.iter().map(|it| it.id()).collect::<FxHashSet<_>>());
    let field = world.name("Predicates");
    let instructions = world
        .derived_in_order("Instruction")
        .filter(|it| it.defs(field).any(|it| ids.contains(&it.id())));
    let names: Vec<_> = instructions.map(|it| code(it.name())).collect();
    let label = format!("{label} {}", count(names.len(), "instruction"));
    if !names.is_empty() {
        out.list(&label, names, SHOWN / 2);
    }
}

fn predicate(snapshot: &Snapshot, all: &Subtargets, record: Record, out: &mut Markdown) {
    let verdict = || {
        let session = Session::new(snapshot)?;
        let subtarget = session.default_subtarget().ok()?;
        let flags = Some(subtarget.settings().to_string())
            .filter(|it| !it.is_empty())
            .map_or("no flags".to_owned(), code);
        let (word, place) = match session.selector().holds(&subtarget, record.id()) {
            Answer::Yes(place) => ("yes".to_owned(), place),
            Answer::No(place) => ("no".to_owned(), place),
            Answer::Unknown(undecided) => {
                (format!("undecided, as {}", prose(&undecided.reason)), undecided.place)
            }
        };
        let place =
            place.map(|it| cpp_location(&it)).map(|it| format!(" ({})", it.link(&it.short())));
        Some(format!("{word}{}, with {flags}", place.unwrap_or_default()))
    };
    let assembler = Condition::of_assembler(record, all).map(|it| code(it.describe(all)));
    out.facts([
        ("Holds", verdict().unwrap_or_default()),
        (
            "Condition",
            record.string("CondString").filter(|it| !it.is_empty()).map(code).unwrap_or_default(),
        ),
        ("For the assembler", assembler.unwrap_or_default()),
    ]);
    guarded(snapshot, &[record], "Guards", out);
}
