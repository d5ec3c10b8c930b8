//! `tdls call`.

use std::io::Write;

use ide::selection::Location;
use machine::backends::calling_conventions::{Assignment, Destination};
use project::settings::with_suggestion;
use serde_json::{Value, json};

use super::input::{Input, quiet_target};
use super::select::options::SubtargetOptions;
use super::{Error, Outcome, Status, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A `CallingConv` record.
    convention: String,
    /// The type of each argument, as type legalization leaves it.
    #[arg(required = true, value_name = "TYPE")]
    types: Vec<String>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subtarget: SubtargetOptions,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    let (world, target) = (snapshot.world(), quiet_target(&snapshot, machine::Part::Registers)?);
    let (name, all_types) = (&arguments.convention, target.value_types());
    let convention = world.def(name).filter(|it| it.is_a("CallingConv")).ok_or_else(|| {
        let known: Vec<_> =
            world.derived("CallingConv").into_iter().map(|it| it.given_name()).collect();
        let advice = evaluate::closest_name(name, known.iter().copied())
            .map(|meant| format!("did you mean `{meant}`?"));
        let listed = || {
            if known.is_empty() {
                "the target's are all in C++".to_owned()
            } else {
                format!("there are {}", known.join(", "))
            }
        };
        Error::input(format!(
            "no calling convention is named `{name}`; {}",
            advice.unwrap_or_else(listed)
        ))
    })?;
    let named = |name: &String| {
        let unknown = || {
            with_suggestion(
                format!("no value type is named `{name}`"),
                name,
                all_types.iter().map(|(_, it)| &*it.name),
            )
        };
        all_types.named(name).ok_or_else(|| Error::input(unknown()))
    };
    let types: Vec<_> = arguments.types.iter().map(named).collect::<Result<_, _>>()?;
    let (session, subtarget) = arguments.subtarget.open(&snapshot)?;
    let assignments = session.selector().assign(&subtarget, convention.id(), &types);

    let location = |site| Location::of(&snapshot, ide::locate(world, site));
    let mut out = stdout();
    if arguments.json {
        let entry = |it: &Assignment| {
            let step = |step: &machine::backends::calling_conventions::Step| json!({ "convention": world.record(step.convention).name(), "rule": step.text, "location": Location::of(&snapshot, ide::locate(world, &step.site)) });
            let mut entry = json!({ "type": all_types[it.location_type].name, "indirect": it.is_indirect, "steps": it.steps.iter().map(step).collect::<Value>() });
            match &it.destination {
                Destination::Register(register) => {
                    entry["register"] = json!(target.registers()[*register].name)
                }
                Destination::Stack(offset) => entry["stack"] = json!(offset),
                Destination::Unhandled => entry["unhandled"] = json!(true),
                Destination::Unknown(reason) => entry["unknown"] = json!(reason),
            }
            entry
        };
        writeln!(
            out,
            "{}",
            json!({ "arguments": assignments.iter().map(entry).collect::<Value>() })
        )?;
        return Ok(Status::Success);
    }
    for (name, assignment) in arguments.types.iter().zip(&assignments) {
        let destination = match &assignment.destination {
            Destination::Register(register) => target.registers()[*register].name.clone(),
            Destination::Stack(offset) => format!("stack + {offset}"),
            Destination::Unhandled => "no rule takes it".to_owned(),
            Destination::Unknown(reason) => format!("unknown: {reason}"),
        };
        writeln!(
            out,
            "{name} => {destination}{}",
            if assignment.is_indirect { ", as a pointer to it" } else { "" }
        )?;
        for step in &assignment.steps {
            let place = location(&step.site).map(|it| it.short()).unwrap_or_default();
            writeln!(out, "    {place}  {}", step.text.replace('`', ""))?;
        }
    }
    Ok(Status::Success)
}
