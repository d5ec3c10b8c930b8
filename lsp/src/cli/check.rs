//! `tdls check`.

use super::input::Input;
use super::progress::ProgressLine;
use super::select::options;
use super::{Error, Outcome, report};
use evaluate::Diagnostic;
use ide::analysis::{Snapshot, backend_diagnostics, is_flooded};
use ide::diff::{Base, without_old};
use ide::selection::{SampleFile, Session};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Report only the diagnostics that this git revision does not have.
    #[arg(long, value_name = "REVISION")]
    base: Option<String>,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.load_to_check()?;
    let base = arguments
        .base
        .map(|name| Base::of(&snapshot.db().root_settings().path).open(&snapshot, &name))
        .transpose()
        .map_err(Error::input)?;
    let base = base.as_ref().map(Snapshot::new);
    let report = |find: fn(&Snapshot) -> Vec<Diagnostic>| {
        let progress = ProgressLine::start("Checking the target");
        let mut diagnostics = find(&snapshot);
        if let Some(base) = &base {
            without_old(base, &find(base), &snapshot, &mut diagnostics);
        }
        drop(progress);
        report::diagnostics(&snapshot, &diagnostics)
    };
    let status = report(|it| it.world().diagnostics().to_vec());
    if is_flooded(&snapshot) {
        return Ok(status);
    }
    let status = status.max(report(|it| backend_diagnostics(it, true)));
    let listed: Vec<_> = SampleFile::all(&snapshot)
        .into_iter()
        .filter(|it| it.file.is_none() && base.is_none())
        .collect();
    let session = (!listed.is_empty()).then(|| Session::new(&snapshot)).flatten();
    let status =
        session.map_or(status, |session| status.max(options::report_findings(&session, &listed)));
    report::unchecked(&snapshot.settings().build.unchecked(snapshot.world()));
    Ok(status)
}
