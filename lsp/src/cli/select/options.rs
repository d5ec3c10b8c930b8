//! What `tdls select` and `tdls coverage` share: the subtarget, and where samples come from.

use std::path::PathBuf;
use std::sync::Arc;

use evaluate::Severity;
use selector::sample::WrittenSettings;

use crate::cli::{Error, Status, report};
use ide::analysis::Snapshot;
use ide::selection::{NO_TARGET, SampleFile, Session};
use project::files::canonical;
use project::lines::Lines;

const HEADING: &str = "Subtarget (for samples under no @subtarget)";

#[derive(clap::Args)]
pub(crate) struct SubtargetOptions {
    /// The processor, as for llc.
    #[arg(long, value_name = "CPU", help_heading = HEADING)]
    mcpu: Option<String>,
    /// Features to turn on or off, as for llc: +a,-b.
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, help_heading = HEADING)]
    mattr: Vec<String>,
    /// Settle undecided C++, for all samples: NAME=true or NAME=false.
    #[arg(long, value_name = "NAME=BOOL", value_parser = assumptions, help_heading = HEADING)]
    assume: Vec<WrittenSettings>,
}

fn assumptions(text: &str) -> Result<WrittenSettings, String> {
    let mut written = WrittenSettings::default();
    written.read_assumptions(text, 0).map_err(|problem| problem.message)?;
    Ok(written)
}

impl SubtargetOptions {
    pub(crate) fn is_given(&self) -> bool {
        self.mcpu.is_some() || !self.mattr.is_empty()
    }

    /// `--mcpu` replaces the default subtarget, and `--mattr` adds to it.
    pub(crate) fn apply(&self, session: &mut Session<'_>) -> Result<(), Error> {
        if let Some(cpu) = &self.mcpu {
            session.defaults =
                selector::matcher::Settings { cpu: cpu.clone(), ..Default::default() };
        }
        session.defaults = session.defaults.with_features(&self.mattr.join(","));
        for (name, value) in self.assume.iter().flat_map(|written| &written.assumptions) {
            if let Some(problem) = session.misspelled_assumption(name) {
                let lines = Lines::new(name.text.as_str().into());
                report::outside(
                    "--assume".as_ref(),
                    &lines,
                    0..name.text.len(),
                    Severity::Warning,
                    &problem.message,
                );
            }
            session.defaults.assumptions.retain(|(earlier, _)| *earlier != name.text);
            session.defaults.assumptions.push((name.text.clone(), *value));
        }
        match session.selector().subtarget(&session.defaults) {
            Err(unknown) if self.is_given() => Err(Error::input(unknown.to_string())),
            _ => Ok(()),
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct SampleFiles {
    /// Also read the samples in this file, or in the `.td` files below this folder.
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    samples: Vec<PathBuf>,
}

impl SampleFiles {
    /// The root's own files first.
    pub(crate) fn read(&self, snapshot: &Snapshot) -> Result<Vec<Arc<SampleFile>>, Error> {
        let mut files = SampleFile::all(snapshot);
        for top in &self.samples {
            let unreadable = |error: &dyn std::fmt::Display| {
                Error::usage(format!("cannot read {}: {error}", top.display()))
            };
            for entry in walkdir::WalkDir::new(top).sort_by_file_name() {
                let entry = entry.map_err(|error| {
                    unreadable(
                        error.io_error().map_or(&error as &dyn std::fmt::Display, |error| error),
                    )
                })?;
                let path = canonical(entry.path());
                let is_wanted = entry.depth() == 0
                    || path.extension().is_some_and(|extension| extension == "td");
                if is_wanted && !path.is_dir() && files.iter().all(|file| file.path != path) {
                    let text = snapshot.read(&path).ok_or_else(|| {
                        Error::usage(format!("cannot read {}", entry.path().display()))
                    })?;
                    files.push(Arc::new(SampleFile::standalone(path, text)));
                }
            }
        }
        Ok(files)
    }
}

/// Reports the errors that leave records or patterns out, since any answer may be wrong for them.
pub(crate) fn open<'s>(snapshot: &'s Snapshot<'s>) -> Result<(Session<'s>, Status), Error> {
    let mut errors = snapshot.world().diagnostics().to_vec();
    let session = Session::new(snapshot);
    errors.extend_from_slice(patterns::diagnostics(snapshot.db()));
    errors.retain(evaluate::Diagnostic::is_error);
    let status = report::diagnostics(snapshot, &errors);
    match session {
        Some(session) => Ok((session, status)),
        None if status == Status::Errors => Err(Error::Reported),
        None => Err(Error::input(NO_TARGET)),
    }
}

pub(crate) fn report_findings(session: &Session<'_>, files: &[Arc<SampleFile>]) -> Status {
    let mut status = Status::Success;
    for file in files {
        for finding in session.findings(file) {
            status = status.max(match file.file {
                Some(own) => report::diagnostics(session.snapshot, &[finding.into_diagnostic(own)]),
                None => {
                    let (problem, code) = (finding.problem, finding.code);
                    let message = format!("{} [{}]", problem.message, code.name);
                    report::outside(
                        &file.path,
                        &file.lines,
                        problem.range,
                        code.severity,
                        &message,
                    );
                    if code.severity == Severity::Error { Status::Errors } else { Status::Success }
                }
            });
        }
    }
    status
}
