//! A root that some open file uses: its database, and the work under way.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use evaluate::{Cancellation, File, Program};
use ide::analysis::{Area, Snapshot, Warmth, configure};
use ide::diff::Base;
use ide::selection::{Budget, set_recording};
use project::files::Files;
use project::lit::Source;
use project::{Recipe, is_main};
use semantics::Database;

use super::background::{self, Check, Report, Reporter, Worker};
use super::diagnostics::Findings;
use super::samples::inputs;

/// A statement that is half typed would take all its users down with it. So an edit that adds a
/// syntax error is evaluated only once the typing pauses.
const BROKEN_SYNTAX_DELAY: Duration = Duration::from_millis(400);

/// Never used twice, so a late report of a closed root finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RootId(pub(super) u64);

pub(super) struct Root {
    pub(super) recipe: Recipe,
    /// The open file of samples that this copy of the root is for.
    pub(super) samples: Option<PathBuf>,
    /// The user's choice, in place of the recipe's.
    pub(super) subtarget: Option<String>,
    /// Each root has one of its own, so that closing the root frees all that it used.
    pub(super) database: Database,
    /// The current text.
    pub(super) program: Arc<Program>,
    pub(super) warmth: Warmth,
    pub(super) findings: Findings,
    /// The revision that it was last compared with.
    pub(super) base: Base,
    /// Whether an input has changed since the last [`Self::reload`].
    pub(super) is_outdated: bool,
    /// Whether the evaluator is waiting for the typing to pause.
    pub(super) is_deferred: bool,
    /// Whether the evaluator is done with `program`, be it by failing.
    is_evaluated: bool,
    is_checked: bool,
    /// The number of the latest check.
    checks: u64,
    open_files: Vec<File>,
    evaluator: Worker<Arc<Program>>,
    checker: Worker<Check>,
}

impl Root {
    /// Starts on the root, unless it turns out not to include `wanted`.
    pub(super) fn open(
        recipe: Recipe,
        samples: Option<PathBuf>,
        files: &Files,
        interruption: Cancellation,
        wanted: Option<&Path>,
        reporter: Reporter,
    ) -> io::Result<Option<Self>> {
        let _span = tracing::debug_span!("open").entered();
        let (read, seen) = inputs(&recipe, samples.as_deref(), files);
        let mut database = Database::new(Arc::new(seen), read.root_settings(), interruption);
        configure(&mut database, &read);
        load_recording(&mut database, &recipe, files);
        let program = database.program().map_err(|it| io::Error::other(it.to_string()))?.clone();
        if wanted.is_some_and(|path| program.file(path).is_none()) {
            return Ok(None);
        }
        let mut evaluator = background::evaluator(reporter.clone())?;
        evaluator.submit(program.clone(), Duration::ZERO);
        Ok(Some(Self {
            base: Base::of(&recipe.path),
            recipe,
            samples,
            subtarget: None,
            database,
            program,
            warmth: Warmth::default(),
            findings: Findings::default(),
            is_outdated: false,
            is_deferred: false,
            is_evaluated: false,
            is_checked: false,
            checks: 0,
            open_files: Vec::new(),
            evaluator,
            checker: background::checker(reporter)?,
        }))
    }

    /// Freeing a large root takes long enough to be felt, so another thread does it.
    pub(super) fn close(mut self) {
        self.database.stop_readers();
        _ = semantics::threads::spawn("closer", move || drop(self));
    }

    pub(super) fn snapshot(&self) -> Snapshot<'_> {
        Snapshot::new(&self.database)
    }

    pub(super) fn includes(&self, path: &Path) -> bool {
        self.program.file(path).is_some()
    }

    /// Whether it only adds to the main root of its folder, which the files of both then prefer.
    pub(super) fn is_wrapper(&self) -> bool {
        let mut paths = self.program.sources().iter().skip(1).map(|source| &source.canonical_path);
        self.samples.is_some()
            || paths.any(|path| is_main(path) && path.parent() == self.recipe.path.parent())
    }

    /// Takes in what has changed at `paths`, in the editor or on the disk.
    pub(super) fn refresh(&mut self, files: &Files, paths: &[PathBuf]) {
        let (_, seen) = inputs(&self.recipe, self.samples.as_deref(), files);
        self.is_outdated |= self.database.refresh(Arc::new(seen), paths);
        self.is_outdated |= load_recording(&mut self.database, &self.recipe, files);
    }

    /// Starts the work that the changed inputs call for. False if the root's own file is gone.
    pub(super) fn reload(&mut self, files: &Files) -> bool {
        let _span = tracing::debug_span!("load").entered();
        let (mut recipe, _) = inputs(&self.recipe, self.samples.as_deref(), files);
        recipe.settings.subtarget = self.subtarget.clone().or(recipe.settings.subtarget);
        configure(&mut self.database, &recipe);
        load_recording(&mut self.database, &recipe, files);
        let Ok(program) = self.database.program() else { return false };
        if !Arc::ptr_eq(program, &self.program) {
            let errors =
                |program: &Program| program.diagnostics().iter().filter(|it| it.is_error()).count();
            self.is_deferred = self.database.has_world()
                && errors(program) > errors(self.database.world().program());
            let delay = if self.is_deferred { BROKEN_SYNTAX_DELAY } else { Duration::ZERO };
            self.evaluator.submit(program.clone(), delay);
            (self.program, self.is_evaluated) = (program.clone(), false);
        }
        self.is_outdated = false;
        self.check();
        true
    }

    /// The open files decide which checks are worth their cost.
    pub(super) fn set_open_files(&mut self, files: Vec<File>) {
        if self.open_files != files {
            self.open_files = files;
            self.check();
        }
    }

    /// Whether the database's world is that of the current text.
    pub(super) fn is_current(&self) -> bool {
        self.database.has_world() && Arc::ptr_eq(self.database.world().program(), &self.program)
    }

    fn check(&mut self) {
        self.checks += 1;
        // After a failed evaluation there is nothing to check.
        self.is_checked = self.is_evaluated && !self.is_current();
        if self.is_current() {
            let job = Check {
                number: self.checks,
                database: self.database.clone(),
                program: self.program.clone(),
                warmth: self.warmth.clone(),
                had_patterns: self.findings.has(Area::Patterns),
                open_files: self.open_files.clone(),
            };
            self.checker.submit(job, Duration::ZERO);
        }
    }

    /// Returns the message of a fault of our own.
    pub(super) fn receive(&mut self, report: Report) -> Result<(), String> {
        match report {
            Report::EditEvaluated(program, until, diagnostics) => {
                self.findings.edit_evaluated(program, until, diagnostics)
            }
            Report::Evaluated(world) => {
                self.is_evaluated = Arc::ptr_eq(world.program(), &self.program);
                self.findings.evaluated(world.program().clone(), world.diagnostics());
                if !self.database.set_world(world) {
                    self.warmth = Warmth::default();
                }
                self.check();
            }
            Report::EvaluationFailed(program, message) => {
                self.is_evaluated = Arc::ptr_eq(&program, &self.program);
                self.is_checked = self.is_evaluated;
                self.findings = Findings::default();
                return Err(message);
            }
            Report::Found(area, program, diagnostics) => {
                self.findings.found(area, program, diagnostics)
            }
            Report::Checked(number, result) => {
                self.is_checked |= number == self.checks;
                result.inspect_err(|_| self.findings.forget_areas())?;
            }
            // A write to another root did it, since one to this root starts a new check.
            Report::CheckInterrupted(number) if number == self.checks => self.check(),
            Report::CheckInterrupted(_) => {}
        }
        Ok(())
    }

    pub(super) fn is_evaluated(&self) -> bool {
        self.is_evaluated
    }

    pub(super) fn is_checked(&self) -> bool {
        self.is_checked
    }
}

/// Returns whether it has changed.
fn load_recording(database: &mut Database, recipe: &Recipe, files: &Files) -> bool {
    let source =
        recipe.recording().and_then(|path| Source::at(&path, database.root_folder(), files));
    set_recording(database, source, Budget::Brief)
}
