//! `tdls instructions`.

use std::io::{self, Write};

use evaluate::{RecordId, World};
use machine::{Constraint, ModeId, Target};
use serde::Serialize;

use super::filter::Filter;
use super::input::{Input, sound_target};
use super::table::table;
use super::{Outcome, Status, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Show only the instructions of these names. A `*` stands for any text.
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Print a JSON array.
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    let world = snapshot.world();
    let target = sound_target(&snapshot, machine::Part::Instructions)?;
    let filter = Filter::new(&arguments.names);
    let name = |instruction: &machine::Instruction| world.record(instruction.record).name();
    filter.require_matches("instruction", target.instructions().iter().map(name))?;
    let wanted =
        target.instructions().iter().filter(|instruction| filter.admits(&name(instruction)));
    let listing: Vec<_> =
        wanted.map(|instruction| Instruction::new(world, target, instruction)).collect();

    let mut out = stdout();
    if arguments.json {
        serde_json::to_writer_pretty(&mut out, &listing)?;
        writeln!(out)?;
    } else {
        write_table(&listing, &mut out)?;
    }
    Ok(Status::Success)
}

#[derive(Serialize)]
struct Instruction {
    name: String,
    /// The machine operands: a compound operand gives one for each part.
    operands: Vec<Operand>,
    variadic: bool,
    implicit_defs: Vec<String>,
    implicit_uses: Vec<String>,
    /// The `bit` fields that are set. What only a pattern implies is not among them.
    flags: Vec<&'static str>,
    encodings: Vec<Encoding>,
}

#[derive(Serialize)]
struct Operand {
    name: String,
    class: String,
    output: bool,
    /// The position of the output that must have the same register.
    tied_to: Option<usize>,
    early_clobber: bool,
    has_default: bool,
}

#[derive(Serialize)]
struct Encoding {
    /// `None` for the default mode.
    mode: Option<String>,
    bits: String,
}

impl Instruction {
    fn new(world: &World, target: &Target, instruction: &machine::Instruction) -> Self {
        let name = |record: &RecordId| world.record(*record).name().into_owned();
        let mut operands = Vec::new();
        for (index, operand) in instruction.operands.all().iter().enumerate() {
            operands.extend(operand.parts.iter().enumerate().map(|(position, part)| Operand {
                name: match (&part.alias, &part.name) {
                    (Some(alias), _) => alias.to_string(),
                    _ if operand.parts.len() == 1 => operand.name.to_string(),
                    (_, Some(part)) => format!("{}.{part}", operand.name),
                    (_, None) => format!("{}.{position}", operand.name),
                },
                class: name(&part.record),
                output: index < instruction.operands.outputs().len(),
                tied_to: match part.constraint {
                    Some(Constraint::TiedTo(output)) => Some(output),
                    _ => None,
                },
                early_clobber: part.constraint == Some(Constraint::EarlyClobber),
                has_default: operand.has_default,
            }));
        }
        let effects = [
            ("mayLoad", instruction.may_load),
            ("mayStore", instruction.may_store),
            ("hasSideEffects", instruction.has_side_effects),
        ];
        let effects = effects.into_iter().filter_map(|(field, value)| value?.then_some(field));
        let encoding = |(mode, encoding): (ModeId, &machine::Encoding)| Encoding {
            mode: (mode != ModeId::DEFAULT).then(|| target.modes()[mode].name.clone()),
            bits: encoding.to_string(),
        };
        Self {
            name: name(&instruction.record),
            operands,
            variadic: instruction.operands.is_variadic(),
            implicit_defs: instruction.implicit_defs.iter().map(name).collect(),
            implicit_uses: instruction.implicit_uses.iter().map(name).collect(),
            flags: effects.chain(instruction.flags().map(machine::Flag::field)).collect(),
            encodings: target.encodings(world, instruction).iter().map(encoding).collect(),
        }
    }

    /// The outputs or the inputs, with the implicit registers in brackets.
    fn side(&self, output: bool) -> String {
        let explicit =
            self.operands.iter().filter(|operand| operand.output == output).map(|operand| {
                let note = match operand.tied_to {
                    Some(output) => format!(" = ${}", self.operands[output].name),
                    None if operand.early_clobber => " (early)".to_owned(),
                    None if operand.has_default => " (default)".to_owned(),
                    None => String::new(),
                };
                format!("{}:${}{note}", operand.class, operand.name)
            });
        let rest = (self.variadic && !output).then(|| "...".to_owned());
        let implicit = if output { &self.implicit_defs } else { &self.implicit_uses };
        let implicit = (!implicit.is_empty()).then(|| format!("[{}]", implicit.join(", ")));
        explicit.chain(rest).chain(implicit).collect::<Vec<_>>().join(", ")
    }
}

fn write_table(listing: &[Instruction], out: &mut impl Write) -> io::Result<()> {
    let row = |instruction: &Instruction| {
        let encodings = instruction.encodings.iter().map(|encoding| match &encoding.mode {
            Some(mode) => format!("({mode}: {})", encoding.bits),
            None => encoding.bits.clone(),
        });
        let encodings = encodings.collect::<Vec<_>>().join(" ");
        vec![
            instruction.name.clone(),
            instruction.side(true),
            instruction.side(false),
            encodings,
            instruction.flags.join(" "),
        ]
    };
    let text =
        table(&["INSTRUCTION", "OUTPUTS", "INPUTS", "ENCODING", "FLAGS"], listing.iter().map(row));
    out.write_all(text.unwrap_or_default().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use ide::analysis::fixture::Fixture;

    #[test]
    fn shows_machine_operands_and_encodings() {
        let fixture = Fixture::new(include_str!("../../../examples/toy/Toy.td"));
        let (world, target) = (fixture.snapshot.world(), fixture.snapshot.target().unwrap());
        let instruction = |name| target.instructions().get(world.def(name).unwrap().id()).unwrap();
        let listing =
            ["MAC", "LW", "JUMP"].map(|name| Instruction::new(world, target, instruction(name)));
        let mut out = Vec::new();
        write_table(&listing, &mut out).unwrap();
        expect_test::expect![[r#"
            INSTRUCTION  OUTPUTS  INPUTS                            ENCODING                                    FLAGS
            MAC          GPR:$rd  GPR:$sum = $rd, GPR:$ra, GPR:$rb  00100010 rd{3...0} ra{3...0} rb{3...0} 000000000000
            LW           GPR:$rd  GPR:$ra, simm16:$value            00110000 rd{3...0} ra{3...0} value{15...0}
            JUMP                  label:$value                      0100000100000000 value{15...0}              isBranch isBarrier isTerminator
        "#]].assert_eq(&String::from_utf8(out).unwrap());
    }
}
