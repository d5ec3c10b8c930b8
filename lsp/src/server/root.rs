//! A root that some open file uses: its text, its last evaluation, and the work under way.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use evaluate::{File, Files as _, Program};
use rustc_hash::FxHashMap;
use semantics::Database;

use super::background::{self, CheckInput, Report, Reporter, Worker};
use super::diagnostics::Findings;
use ide::analysis::{Evaluation, Snapshot, Sources, new_database};
use project::files::{Files, Stamp};
use project::{Recipe, is_main};

/// A statement that is half typed would take all its users down with it. So an edit that adds a
/// syntax error is evaluated only once the typing pauses.
const BROKEN_SYNTAX_DELAY: Duration = Duration::from_millis(400);

/// Never used twice, so a late report of a closed root finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RootId(pub(super) u64);

pub(super) struct Root {
    pub(super) recipe: Recipe,
    /// The user's choice, in place of the recipe's.
    pub(super) subtarget: Option<String>,
    pub(super) sources: Arc<Sources>,
    pub(super) findings: Findings,
    /// Whether `sources` must be loaded again.
    pub(super) is_outdated: bool,
    /// Whether the evaluator is waiting for the typing to pause.
    pub(super) is_deferred: bool,
    database: Database,
    evaluation: Option<Arc<Evaluation>>,
    /// Whether the evaluator is done with `sources`, be it by failing.
    is_evaluated: bool,
    is_checked: bool,
    open_files: Vec<File>,
    stamps: FxHashMap<File, Stamp>,
    evaluator: Worker<Arc<Sources>>,
    checker: Worker<CheckInput>,
}

impl Root {
    /// Starts on the root, unless it turns out not to include `wanted`.
    pub(super) fn open(
        recipe: Recipe,
        files: &Files,
        wanted: Option<&Path>,
        reporter: Reporter,
    ) -> io::Result<Option<Self>> {
        let _span = tracing::debug_span!("open").entered();
        let mut database = new_database();
        for (path, text) in files.all_unsaved() {
            database.set_text(path, text.clone());
        }
        let sources = Arc::new(Sources::load(&database, &recipe, files, None)?);
        if wanted.is_some_and(|path| sources.file(path).is_none()) {
            return Ok(None);
        }
        let mut evaluator = background::evaluator(reporter.clone())?;
        evaluator.submit(sources.clone(), Duration::ZERO);
        Ok(Some(Self {
            recipe,
            subtarget: None,
            sources,
            findings: Findings::default(),
            is_outdated: false,
            is_deferred: false,
            database,
            evaluation: None,
            is_evaluated: false,
            is_checked: false,
            open_files: Vec::new(),
            stamps: FxHashMap::default(),
            evaluator,
            checker: background::checker(reporter)?,
        }))
    }

    pub(super) fn includes(&self, path: &Path) -> bool {
        self.sources.file(path).is_some()
    }

    /// Whether it only adds to the main root of its folder, which the files of both then prefer.
    pub(super) fn is_wrapper(&self) -> bool {
        let included = self.sources.program.sources().iter().skip(1);
        let mut paths = included.filter_map(|source| self.sources.path(source.file));
        paths.any(|path| is_main(path) && path.parent() == self.recipe.path.parent())
    }

    /// Whether a change to this C++ file may alter a selection.
    pub(super) fn is_beside(&self, path: &Path) -> bool {
        self.recipe.path.parent().is_some_and(|folder| path.starts_with(folder))
    }

    pub(super) fn set_text(&mut self, path: &Path, text: &Arc<str>) {
        let old = self.database.known_file(path);
        let is_same = old.is_some_and(|old| {
            self.database.exists(old) && self.database.contents(old).text == *text
        });
        if !is_same {
            self.database.set_text(path, text.clone());
            // A file that is new to the database may be the one that an `include` was missing.
            self.is_outdated |=
                self.includes(path) || !self.sources.program.diagnostics().is_empty();
        }
    }

    /// Goes back to what is on the disk.
    pub(super) fn revert(&mut self, path: &Path) {
        if let Some(file) = self.database.known_file(path) {
            self.is_outdated |= self.database.reload(file) && self.includes(path);
        }
    }

    /// Takes in the files that changed on the disk and are not open. Returns whether any did.
    pub(super) fn reread(&mut self, files: &Files) -> bool {
        let mut is_changed = false;
        for file in self.database.known_files() {
            let path = &*self.database.path(file);
            if files.unsaved(path).is_some() {
                self.stamps.remove(&file);
                continue;
            }
            // A file without a stamp is read again: it may have changed since it was first read.
            let stamp = Stamp::of(path);
            if self.stamps.insert(file, stamp) != Some(stamp) {
                is_changed |= self.database.reload(file);
            }
        }
        self.is_outdated |= is_changed;
        is_changed
    }

    /// Where a new file could change what the root reads, or what includes it.
    pub(super) fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.sources.program.sources().iter();
        let parents = files.filter_map(|source| self.sources.path(source.file)?.parent());
        parents.map(Path::to_owned).chain(self.recipe.settings.include_folders.clone())
    }

    /// Fails if the root's own file is gone.
    pub(super) fn reload(&mut self, files: &Files) -> io::Result<()> {
        let _span = tracing::debug_span!("load").entered();
        let mut recipe = self.recipe.clone();
        recipe.settings.subtarget = self.subtarget.clone().or(recipe.settings.subtarget);
        let sources = Arc::new(Sources::load(&self.database, &recipe, files, Some(&self.sources))?);
        let errors =
            |program: &Program| program.diagnostics().iter().filter(|it| it.is_error()).count();
        let evaluated = self.evaluation.as_ref().map(|evaluation| evaluation.world().program());
        self.is_deferred = evaluated.is_some_and(|old| errors(&sources.program) > errors(old));
        let delay = if self.is_deferred { BROKEN_SYNTAX_DELAY } else { Duration::ZERO };
        self.evaluator.submit(sources.clone(), delay);
        self.sources = sources;
        (self.is_outdated, self.is_evaluated, self.is_checked) = (false, false, false);
        Ok(())
    }

    /// The open files decide which checks are worth their cost.
    pub(super) fn set_open_files(&mut self, files: Vec<File>) {
        if self.open_files != files {
            self.open_files = files;
            self.check();
        }
    }

    fn check(&mut self) {
        if let Some(snapshot) = self.snapshot().filter(|_| self.is_evaluated) {
            self.is_checked = false;
            self.checker.submit((snapshot, self.open_files.clone()), Duration::ZERO);
        }
    }

    /// Returns the message of a fault of our own.
    pub(super) fn receive(&mut self, report: Report) -> Result<(), String> {
        match report {
            Report::EditEvaluated(sources, until, diagnostics) => {
                self.findings.edit_evaluated(sources, until, diagnostics)
            }
            Report::Evaluated(sources, evaluation) => {
                self.is_evaluated = Arc::ptr_eq(&sources, &self.sources);
                self.findings.evaluated(sources, evaluation.world().diagnostics());
                self.evaluation = Some(evaluation);
                self.check();
            }
            Report::EvaluationFailed(sources, message) => {
                self.is_evaluated = Arc::ptr_eq(&sources, &self.sources);
                self.is_checked = self.is_evaluated;
                self.findings = Findings::default();
                return Err(message);
            }
            Report::Checked(sources, result) => {
                self.is_checked = Arc::ptr_eq(&sources, &self.sources);
                self.findings.checked(sources, result.clone().unwrap_or_default());
                result?;
            }
        }
        Ok(())
    }

    /// `None` until the first evaluation ends.
    pub(super) fn snapshot(&self) -> Option<Snapshot> {
        Some(Snapshot::new(self.sources.clone(), self.evaluation.clone()?))
    }

    pub(super) fn has_evaluation(&self) -> bool {
        self.evaluation.is_some()
    }

    pub(super) fn is_evaluated(&self) -> bool {
        self.is_evaluated
    }

    pub(super) fn is_checked(&self) -> bool {
        self.is_checked
    }
}
