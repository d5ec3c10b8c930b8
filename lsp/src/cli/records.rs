//! `tdls records`.

use std::io::Write;

use evaluate::dump;

use super::input::Input;
use super::{Outcome, Status, report, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Print JSON, as `llvm-tblgen --dump-json` does.
    #[arg(long)]
    json: bool,
    /// Evaluate every record, and print only how many there are.
    #[arg(long, conflicts_with = "json")]
    count: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    let world = snapshot.world();
    // Records that an error has left incomplete would mislead whatever reads them.
    if report::diagnostics(&snapshot, world.diagnostics()) == Status::Errors {
        return Ok(Status::Errors);
    }
    let mut out = stdout();
    if arguments.count {
        writeln!(out, "{}", world.defs().len())?;
    } else if arguments.json {
        dump::json(world, &mut out)?;
    } else {
        dump::text(world, &mut out)?;
    }
    Ok(Status::Success)
}
