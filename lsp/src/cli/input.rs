//! The arguments that name a program, which all analysing commands share.

use std::path::PathBuf;
use std::sync::Arc;

use evaluate::{Cancellation, Diagnostic};
use machine::{Part, Target};

use super::progress::ProgressLine;
use super::{Error, Status, report};
use ide::analysis::{Snapshot, configure};
use ide::selection::{Budget, set_recording};
use project::files::{Files, canonical};
use project::lit::{Llc, Source};
use project::settings::{self, Level, Settings};
use project::{Context, Project, Recipe};
use semantics::{Database, RootSettings};

const HEADING: &str = "Input";

#[derive(clap::Args)]
pub(crate) struct Input {
    /// A `.td` file. Without -I it may be any file of a target, whose root is then discovered.
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub(crate) file: PathBuf,
    /// Search DIR for includes, and take FILE as the root, as llvm-tblgen does.
    #[arg(short = 'I', value_name = "DIR", value_hint = clap::ValueHint::DirPath, help_heading = HEADING)]
    include_folders: Vec<PathBuf>,
    /// Define a macro for `#ifdef`.
    #[arg(short = 'D', value_name = "NAME", value_parser = settings::macro_name, help_heading = HEADING)]
    macros: Vec<String>,
    /// Reject what this major version of LLVM rejects [default: that of the checkout].
    #[arg(long, value_name = "N", value_parser = settings::llvm_version, help_heading = HEADING)]
    llvm_version: Option<u32>,
    /// Do not report the diagnostics that have this code.
    #[arg(short = 'A', long, value_name = "CODE", value_delimiter = ',', value_parser = settings::code_name, help_heading = HEADING)]
    allow: Vec<String>,
    /// Report the diagnostics that have this code as errors.
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = settings::code_name, help_heading = HEADING)]
    deny: Vec<String>,
}

impl Input {
    /// Finds the root and evaluates it. Its diagnostics are for the caller to report.
    pub(crate) fn load(&self) -> Result<Snapshot<'static>, Error> {
        self.load_with(false, |_, _| Ok(()))
    }

    /// The same for a command that will place findings all over the target.
    pub(crate) fn load_to_check(&self) -> Result<Snapshot<'static>, Error> {
        self.load_with(true, |_, _| Ok(()))
    }

    /// `prepare` may give the database further inputs.
    pub(crate) fn load_with(
        &self,
        will_place: bool,
        prepare: impl Fn(&mut Database, &Recipe) -> Result<(), Error>,
    ) -> Result<Snapshot<'static>, Error> {
        let unreadable =
            |error| Error::usage(format!("cannot read {}: {error}", self.file.display()));
        let (file, files, context) = (canonical(&self.file), Files::default(), self.context());
        let root = RootSettings { path: file.clone(), ..RootSettings::default() };
        let mut database = Database::new(Arc::new(files.clone()), root, Cancellation::default());
        database.input_at(&file).contents(&database).map_err(unreadable)?;

        let mut project = Project::around(&file, &files, &context);
        if !project.problems.is_empty() {
            report::problems(&project.problems);
            return Err(Error::Reported);
        }
        let is_given = !self.include_folders.is_empty();
        for mut recipe in if is_given { vec![project.as_given()] } else { project.roots() } {
            // llvm-tblgen tries the working directory first. For a root that was discovered it
            // comes last, so that the answer does not depend on where one stands.
            let folders = &mut recipe.settings.include_folders;
            folders.insert(if is_given { 0 } else { folders.len() }, PathBuf::new());

            let _progress =
                ProgressLine::start(&format!("Evaluating {}", report::display_path(&recipe.path)));
            configure(&mut database, &recipe);
            database.evaluate(will_place)?;
            // An `#ifdef` can hide the `include` that led to this root.
            if database.world().program().file(&file).is_some() {
                prepare(&mut database, &recipe)?;
                // The process is about to end, and freeing millions of values would only delay that.
                return Ok(Snapshot::new(Box::leak(Box::new(database))));
            }
        }
        Err(unreadable(std::io::ErrorKind::NotFound.into()))
    }

    fn context(&self) -> Context {
        let allowed = self.allow.iter().map(|code| (code.clone(), Level::Off));
        let denied = self.deny.iter().map(|code| (code.clone(), Level::Error));
        let settings = Settings {
            include_folders: self.include_folders.clone(),
            macros: self.macros.clone(),
            llvm_version: self.llvm_version,
            levels: allowed.chain(denied).collect(),
            ..Settings::default()
        };
        Context { settings, ..Context::default() }
    }
}

#[derive(clap::Args)]
pub(crate) struct RecordingOption {
    /// The file that holds the recorded tests [default: one in your cache].
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::FilePath)]
    pub(crate) recording: Option<PathBuf>,
}

impl RecordingOption {
    /// Loads the program with its recording, if it has one.
    pub(crate) fn load(&self, input: &Input) -> Result<Snapshot<'static>, Error> {
        input.load_with(false, |database, recipe| {
            let path = self.recording.clone().or_else(|| recipe.recording());
            let source =
                path.and_then(|path| Source::at(&path, database.root_folder(), &Files::default()));
            if let (Some(path), None) = (&self.recording, &source) {
                return Err(Error::usage(format!(
                    "there is no recording {}; `tdls record` makes one",
                    path.display()
                )));
            }
            set_recording(database, source, Budget::Unlimited);
            Ok(())
        })
    }
}

#[derive(clap::Args)]
pub(crate) struct LlcOption {
    /// An llc that has assertions [default: the setting `llc`, the build's, or that on PATH].
    #[arg(long, value_name = "PROGRAM", value_hint = clap::ValueHint::CommandName)]
    llc: Option<PathBuf>,
}

impl LlcOption {
    pub(crate) fn find(&self, snapshot: &Snapshot) -> Result<Llc, Error> {
        Llc::find(
            &Settings { llc: self.llc.clone(), ..Settings::default() }.over(snapshot.settings()),
        )
        .map_err(Error::input)
    }
}

/// The target, unless the language or that `part` has an error. A model of incomplete records would
/// mislead whatever reads it.
pub(super) fn sound_target<'db>(
    snapshot: &Snapshot<'db>,
    part: Part,
) -> Result<&'db Target, Error> {
    checked_target(snapshot, part, |_| true)
}

/// The same for a question that the warnings have nothing to do with.
pub(super) fn quiet_target<'db>(
    snapshot: &Snapshot<'db>,
    part: Part,
) -> Result<&'db Target, Error> {
    checked_target(snapshot, part, Diagnostic::is_error)
}

fn checked_target<'db>(
    snapshot: &Snapshot<'db>,
    part: Part,
    is_shown: fn(&Diagnostic) -> bool,
) -> Result<&'db Target, Error> {
    let require = |all: &[Diagnostic]| {
        let shown: Vec<_> = all.iter().filter(|it| is_shown(it)).cloned().collect();
        match report::diagnostics(snapshot, &shown) {
            Status::Errors => Err(Error::Reported),
            Status::Success => Ok(()),
        }
    };
    require(snapshot.world().diagnostics())?;
    let target =
        snapshot.target().ok_or_else(|| Error::input("the program defines no `Target`"))?;
    require(&snapshot.db().diagnostics_of(&[part]))?;
    Ok(target)
}
