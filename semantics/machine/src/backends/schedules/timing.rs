//! What an instruction costs on a processor: a row of LLVM's scheduling tables.

use super::classes::UNSCHEDULED;
use super::resolve::{Plan, Source, cycle_fields, is_unsupported};
use super::{AccessId, ModelId, Schedules};
use evaluate::{Record, RecordId, World};

/// The number of micro-ops that marks a row as unsupported. The table keeps 13 bits of the number.
const NO_MICRO_OPS: i64 = (1 << 13) - 1;

/// What a processor's model says about an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// Nothing, or that the instruction is unsupported.
    None,
    /// One timing, whatever the operands are.
    Fixed(Outcome),
    /// The first outcome whose predicates hold.
    Variant(Vec<Outcome>),
}

/// A timing, and how it comes about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The `InstRW` or `ItinRW` that gives the reads and writes, or else the instruction.
    pub decided_by: RecordId,
    /// The scheduling predicates that must hold, without those that always do.
    pub predicates: Vec<RecordId>,
    /// `None` if the model has none, or calls it unsupported.
    pub timing: Option<Timing>,
}

/// The costs of an instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// How many operations it is split into.
    pub micro_ops: i64,
    /// The cycles until each result is ready.
    pub latencies: Vec<i64>,
    /// With the groups and larger resources that those in the writes are part of.
    pub resources: Vec<ResourceUse>,
    /// The inputs that are read late.
    pub advances: Vec<Advance>,
    /// The `WriteRes` and `SchedWriteRes` records that all this adds up.
    pub definitions: Vec<RecordId>,
}

/// When a resource is busy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceUse {
    /// A `ProcResource` or `ProcResGroup`.
    pub resource: RecordId,
    /// The cycle at which it is taken.
    pub acquire: i64,
    /// The cycle at which it is free again.
    pub release: i64,
}

/// An input that is needed only some cycles after the instruction starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advance {
    /// Its position among the inputs.
    pub input: usize,
    /// By how much that shortens the latency of what it waits for.
    pub cycles: i64,
    /// The write that this holds for. `None` if it holds for all.
    pub from: Option<RecordId>,
}

impl Schedules {
    /// What the model of `processor` says about `instruction`.
    pub fn schedule(&self, world: &World, processor: RecordId, instruction: RecordId) -> Schedule {
        let (Some(&model), Some(&class)) =
            (self.model_of.get(&processor), self.class_of.get(&instruction))
        else {
            return Schedule::None;
        };
        if class == UNSCHEDULED || !self.models[model].has_tables {
            return Schedule::None;
        }
        let outcome = |source: Source, predicates, timing| Outcome {
            decided_by: source.rule.unwrap_or(instruction),
            predicates,
            timing,
        };
        let is_always_true = |&predicate: &RecordId| {
            world.record(predicate).def("Pred").is_some_and(|it| it.is_a("MCTrue"))
        };
        match self.plan(world, &self.classes[class], model) {
            Plan::Fixed(main, fallback) => {
                let lists = || std::iter::once(main).chain(fallback).map(|it| self.list(it.list));
                let writes = lists().flat_map(|list| list.writes.chunks(1));
                match self.timing(world, model, writes, lists().flat_map(|list| &list.reads)) {
                    None => Schedule::None,
                    timing => {
                        Schedule::Fixed(outcome(fallback.unwrap_or(main), Vec::new(), timing))
                    }
                }
            }
            Plan::Variant(sources) => {
                let mut outcomes = Vec::new();
                for source in sources {
                    outcomes.extend(self.cases_of(source, model).iter().map(|case| {
                        let mut predicates: Vec<_> =
                            case.predicates.iter().map(|it| it.1).collect();
                        predicates.retain(|predicate| !is_always_true(predicate));
                        predicates.dedup();
                        let writes =
                            case.writes.iter().map(Vec::as_slice).filter(|it| !it.is_empty());
                        let timing = self.timing(world, model, writes, case.reads.iter().flatten());
                        outcome(source, predicates, timing)
                    }));
                }
                // Of those without a condition, LLVM keeps the last, and tries it after the rest.
                let otherwise = outcomes.extract_if(.., |it| it.predicates.is_empty()).last();
                outcomes.extend(otherwise);
                Schedule::Variant(outcomes)
            }
        }
    }

    fn timing<'a>(
        &self,
        world: &World,
        model: ModelId,
        writes: impl Iterator<Item = &'a [AccessId]>,
        reads: impl Iterator<Item = &'a AccessId>,
    ) -> Option<Timing> {
        let mut timing = Timing::default();
        for operand in writes {
            let mut latency = 0_i64;
            let steps = operand.iter().map(|&write| self.resolve_write(world, write, model).ok());
            for step in steps.collect::<Option<Vec<_>>>()?.into_iter().flatten() {
                if is_unsupported(step) {
                    // Later operands still add to the mark, so that it can wrap into a valid count.
                    timing.micro_ops = NO_MICRO_OPS;
                    break;
                }
                latency = latency.saturating_add(step.int("Latency")?);
                timing.micro_ops =
                    timing.micro_ops.wrapping_add(step.int("NumMicroOps")?) & NO_MICRO_OPS;
                timing.definitions.push(step.id());
                self.add_uses(step, model, &mut timing.resources);
            }
            timing.latencies.push(latency);
        }
        for (input, &read) in reads.enumerate() {
            let Some(advance) = self.resolve_read(world, read, model).ok()? else { continue };
            let cycles = advance.int("Cycles").filter(|_| !is_unsupported(advance))?;
            let writes: Vec<_> = advance.defs("ValidWrites").map(|it| Some(it.id())).collect();
            let writes = if writes.is_empty() { vec![None] } else { writes };
            timing.advances.extend(writes.into_iter().enumerate().map(|(index, from)| {
                let extra = advance.list("CycleTunables").get(index).and_then(|it| it.int());
                Advance { input, cycles: cycles.saturating_add(extra.unwrap_or(0)), from }
            }));
        }
        timing.advances.retain(|advance| advance.cycles != 0);
        timing.resources.sort_by_cached_key(|it| world.record(it.resource).name());
        (!timing.latencies.is_empty() && timing.micro_ops != NO_MICRO_OPS).then_some(timing)
    }

    fn add_uses(&self, write: Record, model: ModelId, uses: &mut Vec<ResourceUse>) {
        let world = write.world();
        let fields = cycle_fields(write);
        let members = world.name("Resources");
        let all = &self.models[model].resources;
        for (index, resource) in write.defs("ProcResources").enumerate() {
            let [acquire, release] =
                fields.map(|it| write.list(it).get(index).and_then(|it| it.int()));
            let (acquire, release) = (acquire.unwrap_or(0), release.unwrap_or(1));
            let units: Vec<_> = match resource.get(members) {
                Some(_) => resource.defs(members).collect(),
                None => vec![resource],
            };
            let groups = all.iter().map(|&it| world.record(it)).filter(|&group| {
                let holds = |unit: &Record| group.defs(members).any(|member| member == *unit);
                group != resource && group.get(members).is_some() && units.iter().all(holds)
            });
            let wholes =
                std::iter::successors(Some(resource), |part| part.def("Super")).take(all.len());
            for resource in wholes.chain(groups).map(Record::id) {
                match uses.iter_mut().find(|it| it.resource == resource) {
                    Some(earlier) => earlier.release = earlier.release.saturating_add(release),
                    None => uses.push(ResourceUse { resource, acquire, release }),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::backends::cases;

    /// The numbers are those in the tables of `llvm-tblgen -gen-subtarget` for the same text.
    #[test]
    fn follows_rules_aliases_sequences_variants_and_itineraries() {
        let world = cases::world("", include_str!("../cases/timing.td"));
        let schedules = Schedules::new(&world);
        assert_eq!(schedules.findings(&world), []);
        let name = |record: RecordId| world.record(record).name().into_owned();
        let describe = |outcome: &Outcome| {
            let conditions: String =
                outcome.predicates.iter().map(|&it| format!("if {}: ", name(it))).collect();
            let Timing { micro_ops, latencies, resources, advances, .. } =
                outcome.timing.as_ref().unwrap();
            let uses: Vec<_> = resources
                .iter()
                .map(|it| format!("{}={}", name(it.resource), it.release))
                .collect();
            let advances: Vec<_> = advances.iter().map(|it| (it.input, it.cycles)).collect();
            format!("{conditions}{latencies:?} {micro_ops} {} {advances:?}", uses.join(","))
        };
        let processor = world.def("Core").unwrap().id();
        let row = |instruction: Record| {
            let text = match schedules.schedule(&world, processor, instruction.id()) {
                Schedule::None => "none".to_owned(),
                Schedule::Fixed(only) => describe(&only),
                Schedule::Variant(all) => all.iter().map(describe).collect::<Vec<_>>().join("; "),
            };
            format!("{}: {text}\n", instruction.name())
        };
        expect![[r#"
            NOP: none
            ADD: [1] 1 Alu=1,Both=1 [(1, 2)]
            MUL: [4] 2 Alu=3,Mul=3 []
            DIV: none
            DIVMOD: [0, 4] 1 Alu=3,Mul=3 []
            MAC: [10, 1] 7 Alu=9,Both=3,Mul=6 []
            SHL: if Short: [1] 1 Alu=1,Both=1 []; [4] 2 Alu=3,Mul=3 []
            LD: [3] 1 Both=1,Memory=1 []
        "#]]
        .assert_eq(&world.derived_in_order("Bare").map(row).collect::<String>());

        let itinerary =
            schedules.itinerary(&world, processor, world.def("LD").unwrap().id()).unwrap();
        assert_eq!((itinerary.stages[0].cycles, itinerary.operand_cycles), (2, vec![3, 1]));
    }
}
