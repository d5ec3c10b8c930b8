//! `tdls registers`.

mod listing;
mod llvm_format;
mod tables;
#[cfg(test)]
mod tests;

use std::io::Write;

use self::listing::Listing;
use super::filter::Filter;
use super::input::{Input, sound_target};
use super::{Error, Outcome, Status, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Show only what has one of these names, and show it in full. A `*` stands for any text.
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
    /// Print what `llvm-tblgen -gen-register-info -register-info-debug` does.
    #[arg(long, conflicts_with = "json")]
    llvm_format: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    let target = sound_target(&snapshot, machine::Part::Registers)?;
    if !target.registers().lattice().is_complete() {
        return Err(Error::input(
            "the register classes overlap in too many ways to infer all their subclasses",
        ));
    }

    let registers = target.registers();
    let filter = Filter::new(&arguments.names);
    let names = (registers.iter().map(|(_, register)| &register.name))
        .chain(registers.hierarchy().indices().map(|(_, index)| &index.name))
        .chain(registers.lattice().iter().map(|(_, class)| &class.name));
    filter.require_matches("register, index or class", names)?;

    let mut out = stdout();
    if arguments.llvm_format {
        llvm_format::write(target, &filter, &mut out)?;
    } else if arguments.json {
        serde_json::to_writer_pretty(&mut out, &Listing::new(target, &filter))?;
        writeln!(out)?;
    } else {
        tables::write(&Listing::new(target, &filter), !arguments.names.is_empty(), &mut out)?;
    }
    Ok(Status::Success)
}
