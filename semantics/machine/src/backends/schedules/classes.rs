//! Sorts the instructions into classes, which each `InstRW` splits further.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::instruction_sets::InstructionSets;
use super::{Class, List, Map, READERS, Rule, Schedules, codes, describe_all};
use crate::Finding;
use crate::backends::required::unset_fields;
use evaluate::{Record, RecordId, Value, World};
use names::locate::Site;

/// The class of the instructions of which nothing is said.
pub(super) const UNSCHEDULED: usize = 0;

impl Schedules {
    pub(super) fn read_classes(&mut self, world: &World) {
        let no_itinerary = world.def("NoItinerary").map(Record::id);
        let fields = ["Itinerary", "SchedRW"].map(|field| world.name(field));
        self.lists.insert(List::default(), Site::record(self.models[0].record));
        self.classes.push(Class { itinerary: None, own: 0, rules: SmallVec::new(), size: 0 });
        let mut by_content = FxHashMap::from_iter([((None, 0), UNSCHEDULED)]);
        let mut by_value = FxHashMap::default();
        for record in world.derived_in_order("Instruction") {
            let values = fields.map(|field| record.get(field));
            let class = *by_value.entry(values.map(|it| it.map(Value::id))).or_insert_with(|| {
                let has_list = values[1].is_some_and(|list| !list.is_unset());
                let required =
                    if has_list { &["Itinerary", "SchedRW"][..] } else { &["Itinerary"] };
                self.findings.extend(unset_fields(record, required, READERS));
                let itinerary = values[0].and_then(Value::def).map(Record::id);
                let itinerary = itinerary.filter(|_| itinerary != no_itinerary);
                let own = self.read_list(record, "SchedRW");
                *by_content.entry((itinerary, own)).or_insert_with(|| {
                    self.classes.push(Class { itinerary, own, rules: SmallVec::new(), size: 0 });
                    self.classes.len() - 1
                })
            });
            self.classes[class].size += 1;
            self.class_of.insert(record.id(), class);
        }
    }

    pub(super) fn read_rules(&mut self, world: &World) {
        let mut sets = InstructionSets::new(world);
        let mut overlaps = Vec::new();
        for record in world.derived("InstRW") {
            self.findings.extend(unset_fields(record, &["OperandReadWrites", "Instrs"], READERS));
            let list = self.read_list(record, "OperandReadWrites");
            let (instructions, is_whole) = sets.of_rule(record);
            let Some(model) = self.required_owner(record) else { continue };
            self.models[model].has_gaps |= !is_whole;
            let rule = Rule { record: record.id(), model, list };
            let shared = self.apply(world, rule, &instructions);
            overlaps.extend(shared.into_iter().map(|(first, shared)| (rule, first, shared)));
        }
        for (rule, first, shared) in overlaps {
            let message = format!(
                "{} already has an `InstRW` for {}",
                self.model_name(world, rule.model),
                describe_all(world, &shared)
            );
            let [site, earlier] = [rule.record, first].map(|it| sets.site_of(it, shared[0]));
            let note = format!("this also matches `{}`", world.record(shared[0]).name());
            let finding = Finding::new(&codes::OVERLAP, site, message).with_note(earlier, note);
            self.findings.push(finding.rejected_by(READERS));
        }
        self.findings.extend(sets.findings);
    }

    /// Returns the earlier rules of the same model that it may not overlap, with what they share.
    fn apply(
        &mut self,
        world: &World,
        rule: Rule,
        instructions: &[RecordId],
    ) -> Map<RecordId, Vec<RecordId>> {
        let mut by_class = Map::<usize, Vec<RecordId>>::default();
        for instruction in instructions {
            by_class.entry(self.class_of[instruction]).or_default().push(*instruction);
        }
        let model = world.record(self.models[rule.model].record);
        let mut overlaps = Map::<_, Vec<_>>::default();
        for (id, members) in by_class {
            let class = &mut self.classes[id];
            // The class that `SchedRW` gives stays even if it loses all its instructions, and LLVM
            // still wants resources for it.
            let is_reused = !class.rules.is_empty() && class.size == members.len();
            if let Some(first) = class.rule_of(rule.model) {
                if !is_reused || model.bit("FullInstRWOverlapCheck") != Some(false) {
                    overlaps.entry(first.record).or_default().extend(members);
                }
            } else if is_reused {
                class.rules.push(rule);
            } else {
                let mut split = Class { size: members.len(), ..class.clone() };
                split.rules.push(rule);
                class.size -= split.size;
                self.class_of.extend(members.into_iter().map(|it| (it, self.classes.len())));
                self.classes.push(split);
            }
        }
        overlaps
    }
}
