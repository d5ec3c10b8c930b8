//! `tdls registers`.

mod listing;
mod llvm_format;
mod tables;
#[cfg(test)]
mod tests;

use std::io::Write;

use self::listing::Listing;
use super::input::Input;
use super::{Error, Outcome, Status, report, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Show only what has this in its name, in any case, and show it in full.
    #[arg(value_name = "NAME")]
    filter: Option<String>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
    /// Print what `llvm-tblgen -gen-register-info -register-info-debug` does.
    #[arg(long, conflicts_with = "json")]
    llvm_format: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    let world = snapshot.world();
    // A model of incomplete records would mislead whatever reads it.
    if report::diagnostics(&snapshot, world.diagnostics()) == Status::Errors {
        return Ok(Status::Errors);
    }
    let target =
        snapshot.target().ok_or_else(|| Error::input("the program defines no `Target`"))?;
    if report::diagnostics(&snapshot, &target.register_diagnostics(world)) == Status::Errors {
        return Ok(Status::Errors);
    }
    if !target.registers().lattice().is_complete() {
        return Err(Error::input(
            "the register classes overlap in too many ways to infer all their subclasses",
        ));
    }

    let filter = arguments.filter.as_deref().unwrap_or_default().to_lowercase();
    let is_wanted = |name: &str| filter.is_empty() || name.to_lowercase().contains(&filter);
    let mut out = stdout();
    if arguments.llvm_format {
        llvm_format::write(target, &is_wanted, &mut out)?;
        return Ok(Status::Success);
    }
    let listing = Listing::new(target, &is_wanted);
    if arguments.json {
        serde_json::to_writer_pretty(&mut out, &listing)?;
        writeln!(out)?;
    } else if let Some(filter) = arguments.filter.as_ref().filter(|_| listing.is_empty()) {
        return Err(Error::input(format!(
            "no register, index, class or pressure set has `{filter}` in its name"
        )));
    } else {
        tables::write(&listing, arguments.filter.is_some(), &mut out)?;
    }
    Ok(Status::Success)
}
