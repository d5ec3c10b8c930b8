//! `tdls diff`.

use std::io::Write;

use ide::diff::{Base, diff};

use super::input::{Input, RecordingOption};
use super::progress::ProgressLine;
use super::{Error, Outcome, Status, report, stdout};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The git revision to compare with.
    #[arg(long, value_name = "REVISION", default_value = "HEAD")]
    base: String,
    /// Exit with 1 if anything has changed.
    #[arg(long)]
    exit_code: bool,
    /// List everything, and not only the first of each kind.
    #[arg(long)]
    all: bool,
    /// Print one JSON object.
    #[arg(long)]
    json: bool,
    /// Print Markdown, for a review.
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    #[command(flatten)]
    recording: RecordingOption,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.recording.load(&arguments.input)?;
    let errors: Vec<_> =
        snapshot.world().diagnostics().iter().filter(|it| it.is_error()).cloned().collect();
    if report::diagnostics(&snapshot, &errors) == Status::Errors {
        return Err(Error::Reported);
    }
    let progress = ProgressLine::start(&format!("Comparing with {}", arguments.base));
    // The process is about to end, and freeing the older records would only delay that.
    let base = Box::leak(Box::new(Base::of(&snapshot.db().root_settings().path)));
    let diff = diff(&snapshot, base, &arguments.base).map_err(Error::input)?;
    drop(progress);
    let text = match (arguments.json, arguments.markdown) {
        (true, _) => serde_json::to_string(&diff)? + "\n",
        (_, true) => diff.markdown(arguments.all),
        _ => diff.text(arguments.all),
    };
    stdout().write_all(text.as_bytes())?;
    Ok(if arguments.exit_code && !diff.is_empty() { Status::Errors } else { Status::Success })
}
