//! What an instruction costs on the processors of its target.

use evaluate::{RecordId, World};
use indexmap::IndexMap;
use machine::backends::schedules::{Outcome, Schedule, Schedules, Timing, predicate_text};
use machine::{Processor, Target};

use super::location;
use crate::analysis::Snapshot;
use crate::markdown::{Markdown, code, codes, count, some};

/// How many different timings are listed. `tdls schedule` has the rest.
const MOST_LINES: usize = 6;

pub(super) fn instruction(
    snapshot: &Snapshot,
    target: &Target,
    record: RecordId,
    out: &mut Markdown,
) {
    let (world, schedules) = (snapshot.world(), snapshot.db().schedules());
    let chosen = crate::selection::default_cpu(snapshot);
    let chosen = chosen.and_then(|cpu| target.subtargets().processor_named(&cpu).ok());
    let mut lines = Vec::new();
    if let Some(processor) = chosen {
        let outcomes = match schedules.schedule(world, processor.record, record) {
            Schedule::None => Vec::new(),
            Schedule::Fixed(only) => vec![only],
            Schedule::Variant(all) => all,
        };
        let line =
            |outcome| format!("- On {}{}", code(&processor.name), details(snapshot, outcome));
        lines.extend(outcomes.iter().take(MOST_LINES).map(line));
    }

    let is_chosen =
        |it: &Processor| !lines.is_empty() && chosen.is_some_and(|own| own.record == it.record);
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for processor in
        schedules.representatives(target.subtargets()).into_iter().filter(|it| !is_chosen(it))
    {
        if let Some(text) = summary(world, schedules, processor.record, record) {
            alike.entry(text).or_default().push(code(&processor.name));
        }
    }
    let more = alike.len().saturating_sub(MOST_LINES);
    let line =
        |(text, processors): (String, Vec<_>)| format!("- On {}: {text}", some(processors, 4));
    lines.extend(alike.into_iter().take(MOST_LINES).map(line));
    lines.extend((more > 0).then(|| format!("- `tdls schedule` lists {more} more")));
    out.paragraph(&lines.join("\n"));
}

fn cost(timing: &Timing) -> String {
    let latencies: Vec<_> = timing.latencies.iter().map(i64::to_string).collect();
    let micro_ops = count(usize::try_from(timing.micro_ops).unwrap_or(0), "micro-op");
    format!("latency {}, {micro_ops}", latencies.join("/"))
}

/// `None` if the processor's model says nothing.
fn summary(
    world: &World,
    schedules: &Schedules,
    processor: RecordId,
    record: RecordId,
) -> Option<String> {
    match schedules.schedule(world, processor, record) {
        Schedule::Fixed(only) => only.timing.as_ref().map(cost),
        Schedule::Variant(all) => {
            let latencies = all.iter().filter_map(|it| it.timing.as_ref()?.latencies.first());
            Some(match (latencies.clone().min()?, latencies.max()?) {
                (least, most) if least == most => format!("latency {least}"),
                (least, most) => format!("latency {least} to {most}, as predicates decide"),
            })
        }
        Schedule::None => {
            let itinerary = schedules.itinerary(world, processor, record)?;
            Some(format!("an itinerary of {}", count(itinerary.stages.len(), "stage")))
        }
    }
}

fn details(snapshot: &Snapshot, outcome: &Outcome) -> String {
    let world = snapshot.world();
    let conditions: Vec<_> =
        outcome.predicates.iter().map(|&it| code(predicate_text(world.record(it)))).collect();
    let condition = if conditions.is_empty() {
        String::new()
    } else {
        format!(", if {}", conditions.join(" and "))
    };
    let text = outcome.timing.as_ref().map_or("unsupported".to_owned(), |timing| {
        match codes(timing.resources.iter().map(|it| world.record(it.resource).name())) {
            none if none.is_empty() => cost(timing),
            resources => format!("{}, using {resources}", cost(timing)),
        }
    });
    let place = snapshot.to_current(world.record(outcome.decided_by).place());
    let place = place.map(|it| format!(" ({})", location(snapshot, it))).unwrap_or_default();
    format!("{condition}: {text}{place}")
}
