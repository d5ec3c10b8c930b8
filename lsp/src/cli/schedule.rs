//! `tdls schedule`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use evaluate::{OriginKind, RecordId};
use ide::analysis::Snapshot;
use machine::backends::schedules::{self, Schedule, Schedules};
use project::lines::Unit;
use serde::Serialize;

use super::filter::Filter;
use super::input::{Input, sound_target};
use super::table::table;
use super::{Error, Outcome, Status, report, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Show only the instructions of these names. A `*` stands for any text.
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The processor, as for llc [default: one for each scheduling model].
    #[arg(long, value_name = "CPU", required_unless_present = "names")]
    mcpu: Option<String>,
    /// Print one JSON object a line.
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    let world = snapshot.world();
    let target = sound_target(&snapshot, machine::Part::Whole)?;
    let filter = Filter::new(&arguments.names);
    let instructions = target.instructions().iter().map(|it| world.record(it.record));
    filter.require_matches("instruction", instructions.clone().map(|it| it.name()))?;
    let schedules = snapshot.db().schedules();
    let processors = match &arguments.mcpu {
        Some(cpu) => {
            let named = target.subtargets().processor_named(cpu);
            vec![named.map_err(|unknown| Error::usage(unknown.to_string()))?]
        }
        None => schedules.representatives(target.subtargets()),
    };
    let mut mistakes = machine::place_all(world, schedules.findings(world).iter());
    mistakes.retain(evaluate::Diagnostic::is_error);
    if report::diagnostics(&snapshot, &mistakes) == Status::Errors {
        return Err(Error::Reported);
    }

    let reader = Reader { snapshot: &snapshot, schedules };
    let rows = (instructions.filter(|it| filter.admits(&it.name())))
        .flat_map(|instruction| processors.iter().map(move |&it| reader.row(it, instruction.id())));
    let mut out = stdout();
    if arguments.json {
        for row in rows {
            serde_json::to_writer(&mut out, &row)?;
            writeln!(out)?;
        }
    } else {
        write_table(rows, arguments.mcpu.is_none(), &mut out)?;
    }
    Ok(Status::Success)
}

#[derive(Serialize)]
struct Row {
    instruction: String,
    cpu: String,
    /// `none`, `fixed` or `variant`.
    kind: &'static str,
    #[serde(flatten)]
    fixed: Option<Case>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variants: Vec<Case>,
    #[serde(skip_serializing_if = "Option::is_none")]
    itinerary: Option<Itinerary>,
}

#[derive(Serialize)]
struct Case {
    #[serde(skip_serializing_if = "Option::is_none")]
    predicates: Option<Vec<String>>,
    #[serde(flatten)]
    timing: Option<Timing>,
    decided_by: Statement,
}

#[derive(Serialize)]
struct Timing {
    micro_ops: i64,
    latencies: Vec<i64>,
    /// The cycle at which each is released.
    resources: BTreeMap<String, i64>,
    /// For the resources that are not taken at once.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    acquired: BTreeMap<String, i64>,
    read_advances: Vec<Advance>,
}

#[derive(Serialize)]
struct Advance {
    input: usize,
    cycles: i64,
    /// Empty if it holds for every write.
    writes: Vec<String>,
}

#[derive(Serialize)]
struct Itinerary {
    micro_ops: i64,
    stages: Vec<Stage>,
    operand_cycles: Vec<i64>,
    decided_by: Statement,
}

#[derive(Serialize)]
struct Stage {
    cycles: i64,
    units: Vec<String>,
}

#[derive(Serialize)]
struct Statement {
    path: String,
    line: usize,
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    snapshot: &'a Snapshot<'a>,
    schedules: &'a Schedules,
}

impl Reader<'_> {
    fn name(self, record: RecordId) -> String {
        self.snapshot.world().record(record).name().into_owned()
    }

    /// The outermost statement that made the record.
    fn statement(self, record: RecordId) -> Statement {
        let record = self.snapshot.world().record(record);
        let origin = record.origin().find(|origin| origin.kind != OriginKind::Foreach);
        let place = origin.map_or(record.place(), |origin| origin.place);
        let lines = self.snapshot.lines(place.file);
        let line =
            lines.map_or(0, |it| it.line_and_column(place.range.start().into(), Unit::Byte).0);
        Statement {
            path: report::display_path(self.snapshot.path(place.file)).to_string(),
            line: line + 1,
        }
    }

    fn row(self, processor: &machine::Processor, instruction: RecordId) -> Row {
        let world = self.snapshot.world();
        let (kind, fixed, variants) =
            match self.schedules.schedule(world, processor.record, instruction) {
                Schedule::None => ("none", None, Vec::new()),
                Schedule::Fixed(only) => {
                    ("fixed", Some(Case { predicates: None, ..self.case(&only) }), Vec::new())
                }
                Schedule::Variant(all) => {
                    ("variant", None, all.iter().map(|it| self.case(it)).collect())
                }
            };
        let stage = |stage: &schedules::Stage| Stage {
            cycles: stage.cycles,
            units: stage.units.iter().map(|&unit| self.name(unit)).collect(),
        };
        let itinerary =
            self.schedules.itinerary(world, processor.record, instruction).map(|it| Itinerary {
                micro_ops: it.micro_ops,
                stages: it.stages.iter().map(stage).collect(),
                operand_cycles: it.operand_cycles,
                decided_by: self.statement(it.record),
            });
        Row {
            instruction: self.name(instruction),
            cpu: processor.name.clone(),
            kind,
            fixed,
            variants,
            itinerary,
        }
    }

    fn case(self, outcome: &schedules::Outcome) -> Case {
        let world = self.snapshot.world();
        let predicates =
            outcome.predicates.iter().map(|&it| schedules::predicate_text(world.record(it)));
        Case {
            predicates: Some(predicates.collect()),
            timing: outcome.timing.as_ref().map(|timing| self.timing(timing)),
            decided_by: self.statement(outcome.decided_by),
        }
    }

    fn timing(self, timing: &schedules::Timing) -> Timing {
        let uses = || timing.resources.iter().map(|it| (self.name(it.resource), it));
        let advance = |same: &[schedules::Advance]| Advance {
            input: same[0].input,
            cycles: same[0].cycles,
            writes: same.iter().filter_map(|it| it.from).map(|it| self.name(it)).collect(),
        };
        let advances = timing.advances.chunk_by(|a, b| (a.input, a.cycles) == (b.input, b.cycles));
        Timing {
            micro_ops: timing.micro_ops,
            latencies: timing.latencies.clone(),
            resources: uses().map(|(name, it)| (name, it.release)).collect(),
            acquired: uses()
                .filter(|(_, it)| it.acquire != 0)
                .map(|(name, it)| (name, it.acquire))
                .collect(),
            read_advances: advances.map(advance).collect(),
        }
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl Statement {
    fn cell(&self) -> String {
        let file = std::path::Path::new(&self.path).file_name().unwrap_or_default();
        format!("{}:{}", file.display(), self.line)
    }
}

impl Case {
    fn cells(&self) -> [String; 6] {
        let condition = match self.predicates.as_deref() {
            None => String::new(),
            Some([]) => "otherwise".to_owned(),
            Some(all) => joined(all, " && "),
        };
        let place = self.decided_by.cell();
        let Some(timing) = &self.timing else {
            return [condition, "-".to_owned(), String::new(), String::new(), String::new(), place];
        };
        let resources =
            timing.resources.iter().map(|(name, release)| match timing.acquired.get(name) {
                Some(acquire) => format!("{name}[{acquire}..{release}]"),
                None if *release == 1 => name.clone(),
                None => format!("{name}[{release}]"),
            });
        let advances = timing.read_advances.iter().map(|Advance { input, cycles, writes }| {
            format!("{input}: {cycles}{}", if writes.is_empty() { "" } else { " from some writes" })
        });
        let latencies = joined(&timing.latencies, ", ");
        [
            condition,
            latencies,
            timing.micro_ops.to_string(),
            joined(resources, " "),
            joined(advances, ", "),
            place,
        ]
    }
}

impl Itinerary {
    fn cells(&self) -> [String; 6] {
        let stages = self.stages.iter().map(|it| format!("{}[{}]", it.units.join("|"), it.cycles));
        [
            "itinerary".to_owned(),
            joined(self.operand_cycles.first(), ""),
            if self.micro_ops < 0 { "varies".to_owned() } else { self.micro_ops.to_string() },
            joined(stages, " then "),
            String::new(),
            self.decided_by.cell(),
        ]
    }
}

fn write_table(
    rows: impl Iterator<Item = Row>,
    shows_cpu: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let lines = |row: Row| {
        let cases = row.fixed.iter().chain(&row.variants).map(Case::cells);
        let mut lines: Vec<_> = cases.chain(row.itinerary.iter().map(Itinerary::cells)).collect();
        if lines.is_empty() {
            lines.push(["", "-", "", "", "", ""].map(str::to_owned));
        }
        let start = [row.instruction, if shows_cpu { row.cpu } else { String::new() }];
        lines.into_iter().map(move |cells| start.iter().cloned().chain(cells).collect())
    };
    let headings = [
        "Instruction",
        "CPU",
        "If",
        "Latency",
        "Micro-ops",
        "Resources",
        "Read advances",
        "Decided at",
    ];
    out.write_all(table(&headings, rows.flat_map(lines)).unwrap_or_default().as_bytes())
}
