//! What a feature sees of one root: the current text, and the last evaluation.
//!
//! A [`Snapshot`] is immutable and holds no database, so a slow feature never delays an edit.
//! The evaluation may be a keystroke behind the text. Features take and return places in the
//! current text, and convert those of the `World`.

mod cache;
mod checks;
mod evaluation;
pub mod fixture;
mod shift;
mod sources;

use std::any::Any;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub use cache::lock;
pub use checks::{backend_diagnostics, bears_on_patterns};
use evaluate::{Cancelled, File, Place, Program, Root, Source, TextRange, TextSize, World};
pub use evaluation::{Evaluation, Lineage};
use machine::Target;
use patterns::PatternSet;
use rustc_hash::FxHashMap;
pub use shift::Shift;
pub use sources::{Sources, new_database, root_of};
use syntax::SyntaxNode;

use project::files::{Files, canonical};
use project::settings::Settings;

/// A cursor in the current text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: File,
    pub offset: TextSize,
}

/// Tells a computation that nobody waits for it any more.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub struct Snapshot {
    sources: Arc<Sources>,
    evaluation: Arc<Evaluation>,
    files: Files,
    cancellation: Cancellation,
    waits_for_patterns: bool,
    /// From the evaluated text of each file that differs, to the current one.
    shifts: Mutex<FxHashMap<File, Option<Shift>>>,
}

impl Snapshot {
    pub fn new(sources: Arc<Sources>, evaluation: Arc<Evaluation>) -> Self {
        Self {
            files: sources.files.clone(),
            sources,
            evaluation,
            cancellation: Cancellation::default(),
            waits_for_patterns: true,
            shifts: Mutex::default(),
        }
    }

    #[must_use]
    pub fn cancelled_by(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }

    /// For the open files that are no part of the root, and so may be newer than its sources.
    #[must_use]
    pub fn with_files(self, files: Files) -> Self {
        Self { files, ..self }
    }

    /// Without waiting, [`Self::patterns`] gives nothing until the root's first set is built.
    #[must_use]
    pub fn waiting_for_patterns(self, waits_for_patterns: bool) -> Self {
        Self { waits_for_patterns, ..self }
    }

    /// Unwinds if the answer is no longer wanted. Long loops call this.
    pub fn check_cancelled(&self) {
        if self.cancellation.is_cancelled() {
            std::panic::resume_unwind(Box::new(Cancelled));
        }
    }

    pub fn sources(&self) -> &Arc<Sources> {
        &self.sources
    }

    pub fn program(&self) -> &Program {
        &self.sources.program
    }

    pub fn root(&self) -> &Root {
        self.program().root()
    }

    pub fn settings(&self) -> &Settings {
        &self.sources.settings
    }

    /// In the order of inclusion.
    pub fn files(&self) -> impl Iterator<Item = File> + '_ {
        self.program().sources().iter().map(|source| source.file)
    }

    /// The file at `path`, if the root includes it.
    pub fn file(&self, path: &Path) -> Option<File> {
        self.sources.file(path).or_else(|| self.sources.file(&canonical(path)))
    }

    /// `None` if the root no longer includes the file.
    pub fn source(&self, file: File) -> Option<&Source> {
        self.sources.source(file).map(Arc::as_ref)
    }

    /// The file as it is, or as it was when the root last included it.
    fn known_source(&self, file: File) -> &Source {
        let source = self.sources.source(file).or_else(|| self.world().source(file));
        source.expect("the file is one of this root's")
    }

    pub fn text(&self, file: File) -> &str {
        &self.known_source(file).text
    }

    pub fn tree(&self, file: File) -> SyntaxNode {
        self.known_source(file).parse.syntax()
    }

    /// Canonical.
    pub fn path(&self, file: File) -> &Path {
        self.sources.path(file).unwrap_or_else(|| &self.known_source(file).path)
    }

    /// The text of any file, C++ too, with unsaved changes.
    pub fn read(&self, path: &Path) -> Option<Arc<str>> {
        self.files.read_text(&canonical(path))
    }

    pub fn disk(&self) -> &Files {
        &self.files
    }

    /// The files that are open in the editor, C++ too, by canonical path.
    pub fn unsaved(&self) -> impl Iterator<Item = (&Path, &Arc<str>)> {
        self.files.all_unsaved()
    }

    pub fn world(&self) -> &World {
        self.evaluation.world()
    }

    /// Whether the `World` is that of the current text.
    pub fn is_current(&self) -> bool {
        let (old, new) = (self.world().sources(), self.program().sources());
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.text == new.text)
    }

    /// `None` if the program defines no target.
    pub fn target(&self) -> Option<&Target> {
        self.evaluation.target()
    }

    /// `None` if there is no target, or if the caller is not to wait for the first set.
    pub fn patterns(&self) -> Option<&PatternSet> {
        (self.waits_for_patterns || self.has_patterns()).then(|| self.evaluation.patterns())?
    }

    /// Whether [`Self::patterns`] costs at most an update.
    pub fn has_patterns(&self) -> bool {
        self.evaluation.lineage.has_patterns()
    }

    /// Where a place of the `World` is now. `None` if an edit has destroyed it.
    pub fn to_current(&self, place: Place) -> Option<Place> {
        self.shifted(place, Shift::forward)
    }

    /// Where a place of the current text was in the `World`. `None` if it is newer.
    pub fn to_evaluated(&self, place: Place) -> Option<Place> {
        self.shifted(place, Shift::backward)
    }

    fn shifted(
        &self,
        place: Place,
        carry: fn(&Shift, TextRange) -> Option<TextRange>,
    ) -> Option<Place> {
        let mut shifts = lock(&self.shifts);
        let shift = shifts.entry(place.file).or_insert_with(|| {
            let (old, new) = (self.world().source(place.file)?, self.sources.source(place.file)?);
            Some(Shift::of(&old.text, &new.text))
        });
        Some(Place { range: carry(shift.as_ref()?, place.range)?, ..place })
    }

    /// A value that is computed once for this `World`.
    pub fn cached<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        self.evaluation.cache.get(compute)
    }

    /// A value that is computed once for the current text of `file`.
    pub fn cached_for_file<T: Any + Send + Sync>(
        &self,
        file: File,
        compute: impl FnOnce() -> T,
    ) -> Arc<T> {
        match self.sources.cache(file) {
            Some(cache) => cache.get(compute),
            None => Arc::new(compute()),
        }
    }

    /// A value that is computed once while the root is open.
    pub fn cached_for_root<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        self.evaluation.lineage.cache.get(compute)
    }
}
