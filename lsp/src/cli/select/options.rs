//! What `tdls select` and `tdls coverage` share: the subtarget, and where samples come from.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;
use evaluate::Severity;
use selector::cpp::OPTIONS;
use selector::matcher::{Settings, Subtarget};
use selector::sample::WrittenSettings;

use crate::cli::{Error, Status, report};
use ide::analysis::Snapshot;
use ide::selection::{NO_TARGET, SampleFile, Session, read_subtarget};
use project::files::{Files, below};
use project::lines::Lines;

const HEADING: &str = "Subtarget (for samples under no @subtarget)";

#[derive(clap::Args)]
pub(crate) struct SubtargetOptions {
    /// The target triple, as for llc. Without one, a triple is taken on which the types are legal.
    #[arg(long, value_name = "TRIPLE", help_heading = HEADING)]
    mtriple: Option<String>,
    /// The processor, as for llc.
    #[arg(long, value_name = "CPU", help_heading = HEADING)]
    mcpu: Option<String>,
    /// Features to turn on or off, as for llc: +a,-b.
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, help_heading = HEADING)]
    mattr: Vec<String>,
    /// The ABI, as for llc.
    #[arg(long, value_name = "ABI", help_heading = HEADING)]
    target_abi: Option<String>,
    /// As for llc.
    #[arg(long, value_name = "MODEL", value_parser = values("relocation-model"), help_heading = HEADING)]
    relocation_model: Option<String>,
    /// As for llc.
    #[arg(long, value_name = "MODEL", value_parser = values("code-model"), help_heading = HEADING)]
    code_model: Option<String>,
    /// As for llc.
    #[arg(long, value_name = "ABI", value_parser = values("float-abi"), help_heading = HEADING)]
    float_abi: Option<String>,
    /// An attribute of the function, such as optsize or tune-cpu=NAME.
    #[arg(long, value_name = "NAME[=VALUE]", help_heading = HEADING)]
    attribute: Vec<String>,
    /// Settle undecided C++, for all samples: NAME=true or NAME=false.
    #[arg(long, value_name = "NAME=BOOL", value_parser = assumptions, help_heading = HEADING)]
    assume: Vec<WrittenSettings>,
}

fn assumptions(text: &str) -> Result<WrittenSettings, String> {
    let mut written = WrittenSettings::default();
    written.read_assumptions(text, 0).map_err(|problem| problem.message)?;
    Ok(written)
}

fn values(option: &str) -> PossibleValuesParser {
    let listed = OPTIONS.into_iter().filter(|(name, _)| *name == option);
    PossibleValuesParser::new(listed.flat_map(|(_, values)| values))
}

impl SubtargetOptions {
    pub(crate) fn is_given(&self) -> bool {
        self.mtriple.is_some() || self.mcpu.is_some() || !self.mattr.is_empty()
    }

    fn set(&self, settings: &mut Settings) {
        if let Some(triple) = &self.mtriple {
            *settings = Settings::default().with_triple(triple);
        }
        if let Some(cpu) = &self.mcpu {
            (settings.cpu, settings.features) = (cpu.clone(), String::new());
        }
        *settings = settings.with_features(&self.mattr.join(","));
        let options = [
            ("target-abi", &self.target_abi),
            ("relocation-model", &self.relocation_model),
            ("code-model", &self.code_model),
            ("float-abi", &self.float_abi),
        ];
        settings.options.extend(
            options.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?))),
        );
        for attribute in &self.attribute {
            let (name, value) = attribute.split_once('=').unwrap_or((attribute, ""));
            settings.attributes.insert(name.to_owned(), value.to_owned());
        }
    }

    /// The setting `subtarget` as these options leave it.
    pub(crate) fn over(&self, setting: Option<&str>) -> Option<String> {
        let mut settings = setting.and_then(|text| read_subtarget(text).ok()).unwrap_or_default();
        self.set(&mut settings);
        Some(settings.to_string()).filter(|text| !text.is_empty())
    }

    /// For a command that asks about the subtarget, and has no use for the patterns' errors.
    pub(crate) fn open<'s>(
        &self,
        snapshot: &'s Snapshot<'s>,
    ) -> Result<(Session<'s>, Arc<Subtarget>), Error> {
        let mut session = Session::new(snapshot).ok_or_else(|| Error::input(NO_TARGET))?;
        self.apply(&mut session)?;
        let subtarget =
            session.default_subtarget().map_err(|error| Error::input(error.to_string()))?;
        Ok((session, subtarget))
    }

    /// `--mtriple` replaces the default subtarget, `--mcpu` its processor and features, and the
    /// others add to it.
    pub(crate) fn apply(&self, session: &mut Session<'_>) -> Result<(), Error> {
        self.set(&mut session.defaults);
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
        let selector = session.selector();
        let cpu = self.mcpu.clone().unwrap_or_default();
        let given = Settings { cpu, features: self.mattr.join(","), ..Settings::default() };
        if let Some(unknown) = selector.unknown_names(&given).next() {
            return Err(Error::input(unknown.to_string()));
        }
        match selector.subtarget(&session.defaults) {
            Err(error) if self.is_given() => Err(Error::input(error.to_string())),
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
            let unreadable =
                |error| Error::usage(format!("cannot read {}: {error}", top.display()));
            for path in below(top, "td").map_err(unreadable)? {
                if files.iter().all(|file| file.path != path) {
                    let text = Files::default().text(&path).map_err(unreadable)?;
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
    errors.extend(patterns::errors(snapshot.db()));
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
