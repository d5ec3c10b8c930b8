//! `tdls check`.

use super::input::Input;
use super::progress::ProgressLine;
use super::{Outcome, report};
use ide::analysis::backend_diagnostics;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load()?;
    let language = report::diagnostics(&snapshot, snapshot.world().diagnostics());
    let progress = ProgressLine::start("Checking the target");
    let diagnostics = backend_diagnostics(&snapshot, true);
    drop(progress);
    let status = language.max(report::diagnostics(&snapshot, &diagnostics));
    report::unchecked(&snapshot.settings().build.unchecked(snapshot.world()));
    Ok(status)
}
