//! `tdls record`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use ide::selection::{Agreement, counted};
use project::lit::{self, Event};

use super::input::{Input, LlcOption, RecordingOption};
use super::progress::ProgressLine;
use super::select::options;
use super::{Error, Outcome, Status, report, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Lit tests, or folders with `.ll` files below them.
    #[arg(required = true, value_name = "TEST", value_hint = clap::ValueHint::AnyPath)]
    tests: Vec<PathBuf>,
    #[command(flatten)]
    llc: LlcOption,
    #[command(flatten)]
    recording: RecordingOption,
    /// How long llc may take for all runs of one test.
    #[arg(long, value_name = "SECONDS", default_value_t = lit::TIME_LIMIT.as_secs())]
    time_limit: u64,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let mut tests = indexmap::IndexSet::new();
    for top in &arguments.tests {
        let found = project::files::below(top, "ll");
        tests
            .extend(found.map_err(|error| {
                Error::usage(format!("cannot read {}: {error}", top.display()))
            })?);
    }
    let tests = Vec::from_iter(tests);
    let snapshot = arguments.input.load()?;
    if options::open(&snapshot)?.1 == Status::Errors {
        return Err(Error::input(
            "the description has errors, so its code could not be compared with llc's",
        ));
    }
    let llc = arguments.llc.find(&snapshot)?;
    let path = arguments.recording.recording.or(snapshot.settings().recording.clone());
    let path = path.or_else(|| lit::default_recording(&snapshot.db().root_settings().path));
    let path =
        path.ok_or_else(|| Error::usage("you have no cache folder; name a file with --recording"))?;

    let done = Arc::new(AtomicUsize::new(0));
    let progress = ProgressLine::counting("tests", done.clone(), tests.len());
    let report = |event: Event| match event {
        Event::Done => _ = done.fetch_add(1, Ordering::Relaxed),
        Event::Failed(test, reason) => {
            progress.clear();
            report::failure(&format!("{}: {reason}", report::display_path(test)));
        }
    };
    let limit = Duration::from_secs(arguments.time_limit);
    let (tally, stored) =
        lit::record(snapshot.db(), &tests, &llc, &path, limit, report).map_err(Error::input)?;
    drop(progress);

    let mut out = stdout();
    write!(out, "Recorded {}.", counted(tally.recorded, "test"))?;
    for (count, what) in [
        (tally.unchanged, "Unchanged"),
        (tally.failed, "Failed"),
        (tally.without_llc, "Without a run of llc"),
    ] {
        if count > 0 {
            write!(out, " {what}: {count}.")?;
        }
    }
    writeln!(out)?;
    for (reason, &count) in &tally.skipped {
        writeln!(out, "Left out {} {reason}.", counted(count, "run"))?;
    }
    writeln!(out, "{}", Agreement::of(&stored))?;
    writeln!(out, "{} has {} KiB.", report::display_path(&path), path.metadata()?.len() >> 10)?;
    Ok(if tally.failed > 0 { Status::Errors } else { Status::Success })
}
