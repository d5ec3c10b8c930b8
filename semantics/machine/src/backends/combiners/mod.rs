//! GlobalISel's combiners, as `GlobalISelCombinerEmitter.cpp` reads them since LLVM 18.
//!
//! A rule is a graph: instruction patterns are joined by the names of their operands. Each rule
//! reports only its first mistake, since the later steps rest on the earlier ones.

mod apply;
pub(super) mod codes;
mod fragment;
mod matching;
mod pattern;
mod read;
mod rule;

use rustc_hash::FxHashSet;

use super::required::unset_fields;
use super::{Backend, Build};
use crate::{Finding, Target};
use evaluate::{Code, Record, RecordId, World, closest_name};
use names::locate::Site;

const EMITTER: &[Backend] = &[Backend::GlobalIselCombiner];

/// Why a rule was given up. `None` if the reason is reported elsewhere.
type Mistake = Option<Box<Finding>>;

fn mistake<T>(code: &'static Code, site: &Site, message: impl Into<String>) -> Result<T, Mistake> {
    fail(Finding::new(code, site.clone(), message))
}

fn fail<T>(finding: Finding) -> Result<T, Mistake> {
    Err(Some(Box::new(finding.rejected_by(EMITTER))))
}

/// The rules and groups that `combiners` consist of, each once and in order, themselves included.
pub fn members(
    world: &World,
    combiners: impl DoubleEndedIterator<Item = RecordId>,
) -> Vec<RecordId> {
    let mut pending: Vec<_> = combiners.rev().collect();
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            found.push(next);
            pending.extend(world.record(next).defs("Rules").rev().map(Record::id));
        }
    }
    found
}

pub(super) fn check(world: &World, target: &Target, build: &Build) -> Vec<Finding> {
    let defined: Vec<_> = world.derived_in_order("GICombiner").collect();
    let requested = || build.runs_of(Backend::GlobalIselCombiner).flat_map(|run| run.combiners());
    let missing = requested().filter(|name| world.def(name).is_none());
    let spare: Vec<_> =
        defined.iter().filter(|it| requested().all(|name| name != it.name())).collect();
    let mut findings: Vec<_> = missing.map(|name| unknown_combiner(name, &spare, target)).collect();
    // Older rules are written in another way, and checked by another program.
    if world.def("GIReplaceReg").is_none() {
        return findings;
    }

    let built = members(
        world,
        requested()
            .filter_map(|name| world.def(name))
            .map(Record::id)
            .collect::<Vec<_>>()
            .into_iter(),
    );
    let built: FxHashSet<_> = built.into_iter().collect();
    let mut reader = read::Reader::new(world, target);
    for id in members(world, defined.iter().map(|it| it.id())) {
        let found = check_member(&mut reader, world.record(id));
        findings.extend(found.into_iter().map(|finding| {
            match built.is_empty() || built.contains(&id) {
                true => finding,
                false => {
                    finding.softened("an error once `-combiners` names a combiner that has it")
                }
            }
        }));
    }
    findings
}

fn check_member<'w>(reader: &mut read::Reader<'w>, record: Record<'w>) -> Vec<Finding> {
    if record.is_broken() {
        return Vec::new();
    }
    if record.get("Rules").is_some_and(|rules| !rules.is_unset()) {
        let mut findings =
            unset_fields(record, &["Rules", "Classname", "CombineAllMethodName"], EMITTER);
        if let Some(index) = record.defs("Rules").position(|member| member == record) {
            let site = Site::field(record.id(), "Rules").child(index);
            findings.push(
                Finding::new(&codes::BAD_RULE, site, "a group cannot contain itself")
                    .rejected_by(EMITTER),
            );
        }
        return findings;
    }
    let fields = ["Defs", "Action0", "Action1", "Match", "Apply", "MaxPermutations"];
    let mut findings = unset_fields(record, &fields, EMITTER);
    if findings.is_empty() {
        let checked = rule::Rule::read(reader, record).and_then(|rule| rule.check());
        findings.extend(checked.err().flatten().map(|finding| *finding));
    }
    findings
}

/// It stands at the combiner that was probably renamed: one that the build does not ask for.
fn unknown_combiner(name: &str, spare: &[&Record], target: &Target) -> Finding {
    let names: Vec<_> = spare.iter().map(|it| it.name()).collect();
    let closest = closest_name(name, names.iter().map(|it| &**it));
    let renamed = spare.iter().find(|it| Some(&*it.name()) == closest).or(spare.first());
    let message = format!("the build asks for the combiner `{name}`, which is not defined");
    let site = Site::record(renamed.map_or(target.record(), |it| it.id()));
    let finding = Finding::new(&codes::UNKNOWN_COMBINER, site, message).rejected_by(EMITTER);
    match renamed {
        Some(renamed) => finding.with_suggestion(&renamed.name(), Some(name.to_owned())),
        None => finding,
    }
}
