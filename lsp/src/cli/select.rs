//! `tdls select`.

use super::input::Input;
use super::{Outcome, report};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    Ok(report::diagnostics(&snapshot, snapshot.world().diagnostics()))
}
