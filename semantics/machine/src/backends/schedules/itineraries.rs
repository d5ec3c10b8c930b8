//! Itineraries: the older way to schedule, by the stages of a pipeline.

use rustc_hash::FxHashSet;

use super::Schedules;
use crate::Finding;
use crate::backends::Backend;
use crate::backends::required::unset_fields;
use evaluate::{Record, RecordId, World};

const READERS: &[Backend] = &[Backend::Subtarget, Backend::DfaPacketizer];

/// An `InstrItinData`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Itinerary {
    /// Its record.
    pub record: RecordId,
    /// Negative if C++ decides.
    pub micro_ops: i64,
    /// In the order of the pipeline.
    pub stages: Vec<Stage>,
    /// The cycle at which each operand is read or written.
    pub operand_cycles: Vec<i64>,
}

/// An `InstrStage`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    /// How long it holds a unit.
    pub cycles: i64,
    /// Any one of these will do.
    pub units: Vec<RecordId>,
}

impl Schedules {
    /// The itinerary of `instruction` on `processor`, if that has one for it.
    pub fn itinerary(
        &self,
        world: &World,
        processor: RecordId,
        instruction: RecordId,
    ) -> Option<Itinerary> {
        let class = self.classes[*self.class_of.get(&instruction)?].itinerary?;
        let all = world.record(self.models[*self.model_of.get(&processor)?].itineraries?);
        let field = world.name("TheClass");
        // Of several entries for one class, the last counts.
        let entry = all.defs("IID").rfind(|it| it.def(field).is_some_and(|it| it.id() == class))?;
        let stage = |stage: Record| Stage {
            cycles: stage.int("Cycles").unwrap_or(0),
            units: stage.defs("Units").map(Record::id).collect(),
        };
        Some(Itinerary {
            record: entry.id(),
            micro_ops: entry.int("NumMicroOps").unwrap_or(1),
            stages: entry.defs("Stages").map(stage).collect(),
            operand_cycles: entry.list("OperandCycles").iter().filter_map(|it| it.int()).collect(),
        })
    }

    pub(super) fn check_itineraries(&self, world: &World) -> Vec<Finding> {
        let used: FxHashSet<_> = self.classes.iter().filter_map(|class| class.itinerary).collect();
        let mut seen = FxHashSet::default();
        let mut findings = Vec::new();
        let mut require = |record: Record, fields: &[&'static str]| {
            let is_new = seen.insert(record.id());
            findings.extend(unset_fields(record, if is_new { fields } else { &[] }, READERS));
            is_new
        };
        for all in self.models.values().filter_map(|model| model.itineraries) {
            let all = world.record(all);
            if !require(all, &["FU", "BP", "IID"]) {
                continue;
            }
            for entry in all.defs("IID") {
                if entry.def("TheClass").is_none_or(|class| used.contains(&class.id()))
                    && require(
                        entry,
                        &["TheClass", "Stages", "OperandCycles", "Bypasses", "NumMicroOps"],
                    )
                {
                    for stage in entry.defs("Stages") {
                        require(stage, &["Cycles", "Units", "TimeInc", "Kind"]);
                    }
                }
            }
        }
        findings
    }
}
