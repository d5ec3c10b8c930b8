//! Whether a model with `CompleteModel` knows every instruction.

use rustc_hash::FxHashSet;

use super::classes::UNSCHEDULED;
use super::{Map, ModelId, READERS, Schedules, codes, describe, describe_all};
use crate::Finding;
use evaluate::{Record, RecordId, World};
use names::locate::Site;

/// If a model lacks more instructions than this, the mistake is taken to be the model's.
const MOST_FORGOTTEN: usize = 10;

impl Schedules {
    pub(super) fn check_completeness(&self, world: &World) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut forgotten = Map::<RecordId, Vec<RecordId>>::default();
        let claim = |model: RecordId| Site::field(model, "CompleteModel");
        for (id, model) in self.models.values().enumerate() {
            if model.has_gaps || world.record(model.record).bit("CompleteModel") != Some(true) {
                continue;
            }
            let missing = self.missing_instructions(world, id);
            let is_built_in =
                |&it: &RecordId| world.record(it).string("Namespace") == Some("TargetOpcode");
            if missing.len() <= MOST_FORGOTTEN && !missing.iter().any(is_built_in) {
                missing
                    .into_iter()
                    .for_each(|it| forgotten.entry(it).or_default().push(model.record));
                continue;
            }
            let message = format!(
                "{} claims to be complete, but does not schedule {}; add an `InstRW`, or set \
                 `CompleteModel = false`",
                describe(world, model.record),
                describe_all(world, &missing)
            );
            let finding = Finding::new(&codes::INCOMPLETE_MODEL, claim(model.record), message);
            findings.push(missing.iter().take(MOST_FORGOTTEN).fold(finding, |finding, &it| {
                finding
                    .with_note(Site::record(it), format!("{} is defined here", describe(world, it)))
            }));
        }
        for (instruction, models) in forgotten {
            let message = format!(
                "{} is not scheduled by {}; give it `Sched<[...]>`, an `InstRW`, or \
                 `hasNoSchedulingInfo`",
                describe(world, instruction),
                describe_all(world, &models)
            );
            let finding =
                Finding::new(&codes::INCOMPLETE_MODEL, Site::record(instruction), message);
            findings.push(finding.with_note(claim(models[0]), "this model claims to be complete"));
        }
        findings.into_iter().map(|finding| finding.rejected_by(READERS)).collect()
    }

    fn missing_instructions(&self, world: &World, id: ModelId) -> Vec<RecordId> {
        let model = &self.models[id];
        let is_known = |class: &super::Class| {
            !self.list(class.own).writes.is_empty()
                || model.itineraries.is_some() && class.itinerary.is_some()
                || class.rules.iter().any(|rule| self.models[rule.model].record == model.record)
        };
        let known: Vec<_> = self.classes.iter().map(is_known).collect();
        let unsupported: FxHashSet<_> =
            world.record(model.record).defs("UnsupportedFeatures").map(Record::id).collect();
        let [exempt, predicates, own] =
            ["hasNoSchedulingInfo", "Predicates", "SchedRW"].map(|it| world.name(it));
        let is_missing = |record: Record, class: usize| {
            // An empty `SchedRW` excuses an instruction, unless some model has a rule for it.
            let is_excused =
                class == UNSCHEDULED && record.get(own).is_some_and(|it| !it.is_unset());
            !(is_excused
                || record.is_broken()
                || record.bit(exempt) == Some(true)
                || record.defs(predicates).any(|predicate| unsupported.contains(&predicate.id())))
        };
        (self.class_of.iter())
            .filter(|&(&record, &class)| !known[class] && is_missing(world.record(record), class))
            .map(|(&record, _)| record)
            .collect()
    }
}
