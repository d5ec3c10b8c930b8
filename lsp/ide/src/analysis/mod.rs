//! What a feature sees of one root: its database, with the current text and the last evaluation.
//!
//! The evaluation may be a keystroke behind the text. Features take and return places in the
//! current text, and convert those of the `World`.

mod checks;
pub mod fixture;
mod floods;
mod shift;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use checks::{Area, backend_diagnostics, bears_on_patterns, check_areas};
use evaluate::{Cancellation, File, Place, Program, Root, Source, TextRange, TextSize, World};
pub use floods::{is_flooded, shown};
use machine::Target;
use patterns::PatternSet;
use project::Recipe;
use project::lines::Lines;
use project::settings::Settings;
use salsa::Setter;
use semantics::{Database, Db, FileInput};
pub use shift::Shift;
use syntax::{Parse, SyntaxNode};

/// A cursor in the current text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// One that the root includes.
    pub file: File,
    /// In bytes.
    pub offset: TextSize,
}

#[salsa::input(singleton)]
struct SettingsInput {
    #[returns(ref)]
    settings: Settings,
}

/// Gives a database its root and settings. Every database needs this before a [`Snapshot`] reads it.
pub fn configure(database: &mut Database, recipe: &Recipe) {
    database.set_root_settings(recipe.root_settings());
    match SettingsInput::try_get(database) {
        None => _ = SettingsInput::new(database, recipe.settings.clone()),
        Some(input) if *input.settings(database) == recipe.settings => {}
        Some(input) => {
            database.stop_readers();
            input.set_settings(database).to(recipe.settings.clone());
        }
    }
}

#[salsa::tracked(returns(clone), no_eq)]
fn lines(db: &dyn Db, input: FileInput) -> Option<Arc<Lines>> {
    Some(Arc::new(Lines::new(input.contents(db).ok()?.text.clone())))
}

/// From the evaluated text of a file to the current one.
#[salsa::tracked(returns(ref), no_eq)]
fn file_shift(db: &dyn Db, input: FileInput) -> Option<Shift> {
    let file = input.file(db);
    Some(Shift::of(&db.world().source(file)?.text, &db.source(file)?.text))
}

/// Whether a root's patterns have been built, so that they cost at most an update. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Warmth(Arc<AtomicBool>);

impl Warmth {
    /// Whether the patterns have been built.
    pub fn is_warm(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A root's database, and the terms on which one caller reads it.
#[derive(Clone)]
pub struct Snapshot<'db> {
    db: &'db Database,
    cancellation: Cancellation,
    warmth: Warmth,
    waits_for_patterns: bool,
}

impl<'db> Snapshot<'db> {
    /// For a database that is [`configure`]d, and whose root file exists.
    pub fn new(db: &'db Database) -> Self {
        let (cancellation, warmth) = Default::default();
        Self { db, cancellation, warmth, waits_for_patterns: true }
    }

    /// For a caller that may stop waiting.
    #[must_use]
    pub fn cancelled_by(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }

    /// Without waiting, [`Self::patterns`] gives nothing until the root's first set is built.
    #[must_use]
    pub fn with_patterns(self, warmth: Warmth, waits_for_patterns: bool) -> Self {
        Self { warmth, waits_for_patterns, ..self }
    }

    /// For the queries that have no method here.
    pub fn db(&self) -> &'db Database {
        self.db
    }

    /// Unwinds if the answer is no longer wanted, or a write is waiting. Long loops call this.
    pub fn check_cancelled(&self) {
        self.cancellation.check();
        self.db.check_cancelled();
    }

    /// Makes a snapshot on the same terms from another thread's handle, unless work is cancelled.
    pub(crate) fn for_helpers(&self) -> impl Fn(&Database) -> Snapshot<'_> + Sync {
        let Self { cancellation, warmth, waits_for_patterns, .. } = self;
        |db| {
            let snapshot = Snapshot::new(db).cancelled_by(cancellation.clone());
            snapshot.check_cancelled();
            snapshot.with_patterns(warmth.clone(), *waits_for_patterns)
        }
    }

    /// The current text.
    pub fn program(&self) -> &'db Arc<Program> {
        self.db.program().expect("a root whose file is gone is closed")
    }

    /// The root file, and how it is read.
    pub fn root(&self) -> &'db Root {
        self.program().root()
    }

    /// What the user has set for the root.
    pub fn settings(&self) -> &'db Settings {
        SettingsInput::get(self.db).settings(self.db)
    }

    /// In the order of inclusion.
    pub fn files(&self) -> impl Iterator<Item = File> + use<'db> {
        self.program().sources().iter().map(|source| source.file)
    }

    /// The file at `path`, if the root includes it.
    pub fn file(&self, path: &Path) -> Option<File> {
        self.program().file(path).or_else(|| self.program().file(self.db.canonical(path)))
    }

    /// `None` if the root no longer includes the file.
    pub fn source(&self, file: File) -> Option<&'db Source> {
        self.db.source(file).map(Arc::as_ref)
    }

    /// The file as it is, or as it was when the root last included it.
    fn known_source(&self, file: File) -> &'db Source {
        let source = self.db.source(file).or_else(|| self.world().source(file));
        source.expect("the file is one of this root's")
    }

    /// Of a file that the root includes, or did at its last evaluation.
    pub fn text(&self, file: File) -> &'db str {
        &self.known_source(file).text
    }

    /// Of a file that the root includes, or did at its last evaluation.
    pub fn parse(&self, file: File) -> &'db Parse {
        &self.known_source(file).parse
    }

    /// Its whole lossless tree.
    pub fn tree(&self, file: File) -> SyntaxNode {
        self.parse(file).syntax()
    }

    /// Canonical.
    pub fn path(&self, file: File) -> &'db Path {
        self.db.input(file).path(self.db)
    }

    /// `None` if the root no longer includes the file.
    pub fn lines(&self, file: File) -> Option<Arc<Lines>> {
        self.source(file).and_then(|_| lines(self.db, self.db.input(file)))
    }

    /// The lines of any file, C++ too.
    pub fn lines_at(&self, path: &Path) -> Option<Arc<Lines>> {
        lines(self.db, self.db.input_at(self.db.canonical(path)))
    }

    /// The text of any file, C++ too, with unsaved changes.
    pub fn read(&self, path: &Path) -> Option<Arc<str>> {
        self.db.text_at(path).cloned()
    }

    /// The last evaluation.
    pub fn world(&self) -> &'db World {
        self.db.world()
    }

    /// Whether the `World` is that of the current text.
    pub fn is_current(&self) -> bool {
        let (old, new) = (self.world().sources(), self.program().sources());
        Arc::ptr_eq(self.world().program(), self.program())
            || old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.text == new.text)
    }

    /// `None` if the program defines no target.
    pub fn target(&self) -> Option<&'db Target> {
        self.db.target()
    }

    /// `None` if there is no target, or if the caller is not to wait for the first set.
    pub fn patterns(&self) -> Option<&'db PatternSet> {
        let is_wanted = self.waits_for_patterns || self.warmth.is_warm();
        let patterns = is_wanted.then(|| patterns::pattern_set(self.db))??;
        self.warmth.0.store(true, Ordering::Relaxed);
        Some(patterns)
    }

    /// Where a place of the `World` is now. `None` if an edit has destroyed it.
    pub fn to_current(&self, place: Place) -> Option<Place> {
        self.shifted(place, Shift::forward)
    }

    /// Where a place of the current text was in the `World`. `None` if it is newer.
    pub(crate) fn to_evaluated(&self, place: Place) -> Option<Place> {
        self.shifted(place, Shift::backward)
    }

    fn shifted(
        &self,
        place: Place,
        carry: fn(&Shift, TextRange) -> Option<TextRange>,
    ) -> Option<Place> {
        let shift = file_shift(self.db, self.db.input(place.file)).as_ref()?;
        Some(Place { range: carry(shift, place.range)?, ..place })
    }
}
