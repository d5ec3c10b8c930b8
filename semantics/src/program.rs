//! The queries from files to a program.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use evaluate::{Contents, Encoding, File, Files, Program, Root, Source};
use machine::backends::Build;
use salsa::Setter;
use syntax::{Macro, Parse};

use crate::{Database, Db, FileInput};

/// What `llvm-tblgen` would be given on its command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RootSettings {
    /// The root file.
    pub path: PathBuf,
    /// Searched in order.
    pub include_folders: Vec<PathBuf>,
    /// Defined before the first line.
    pub macros: Vec<String>,
    /// The major version of LLVM, if it is known.
    pub version: Option<u32>,
    /// The backends that are run on it.
    pub build: Build,
}

#[salsa::input(singleton)]
pub(crate) struct RootInput {
    #[returns(ref)]
    settings: RootSettings,
    /// The program of [`Database::evaluate`], which loads as it goes, until a file changes.
    #[returns(ref)]
    loaded: Option<Arc<Program>>,
}

#[salsa::tracked(returns(clone))]
fn tested_macros(db: &dyn Db, input: FileInput) -> Arc<BTreeSet<String>> {
    Arc::new(evaluate::tested_macros(&db.contents(input.file(db)).text))
}

/// The tree of a file, given the macros that other files define for it.
#[salsa::tracked(returns(clone), no_eq)]
fn parse(db: &dyn Db, input: FileInput, macros: Vec<Macro>) -> Parse {
    let (file, text) = (input.file(db), db.contents(input.file(db)).text);
    // The result is the same without the older tree, so the query does not depend on that.
    match db.world.as_ref().and_then(|world| world.program().source(file)) {
        Some(older) => older.parse.reparse(text, &macros),
        None => syntax::parse_lazily(text, &macros),
    }
}

#[salsa::tracked(returns(ref), no_eq)]
fn program(db: &dyn Db) -> io::Result<Arc<Program>> {
    match RootInput::get(db).loaded(db) {
        Some(program) => Ok(program.clone()),
        None => Ok(evaluate::load(db.database(), &db.root()?)),
    }
}

#[salsa::tracked(returns(copy))]
fn is_single_run(db: &dyn Db) -> bool {
    RootInput::get(db).loaded(db).is_some()
}

/// Stays as it is while other files are edited.
#[salsa::tracked(returns(ref))]
fn source(db: &dyn Db, input: FileInput) -> Option<Arc<Source>> {
    db.program().ok()?.source(input.file(db)).cloned()
}

impl Database {
    /// The root file, and how it is read.
    pub fn root_settings(&self) -> &RootSettings {
        RootInput::get(self).settings(self)
    }

    /// The folder of the root file, which holds the rest of a target.
    pub fn root_folder(&self) -> &Path {
        self.canonical(&self.root_settings().path).parent().unwrap_or(Path::new(""))
    }

    /// Does nothing if the settings are as before.
    pub fn set_root_settings(&mut self, settings: RootSettings) {
        if settings != *self.root_settings() {
            self.stop_readers();
            self.forget_loaded();
            RootInput::get(self).set_settings(self).to(settings);
        }
    }

    fn root(&self) -> io::Result<Root> {
        let RootSettings { path, include_folders, macros, version, .. } =
            self.root_settings().clone();
        Ok(Root { file: self.find(&path)?, include_folders, macros, version })
    }

    /// The current text, parsed. It is the same `Arc` until one of its files changes, and an error
    /// if the root file cannot be read.
    pub fn program(&self) -> Result<&Arc<Program>, &io::Error> {
        program(self).as_ref()
    }

    /// The current text and tree of a file, if the program includes it.
    pub fn source(&self, file: File) -> Option<&Arc<Source>> {
        source(self, self.input(file)).as_ref()
    }

    /// Loads and evaluates the root at once, for a caller that expects no edits. That is quicker
    /// than the two steps, and keeps no trees but, if `will_place` findings, those of the target's own files.
    pub fn evaluate(&mut self, will_place: bool) -> io::Result<()> {
        let kept = will_place.then(|| self.root_folder());
        let world = evaluate::evaluate(self.clone(), &self.root()?, kept);
        let program = world.program().clone();
        self.set_world(world);
        RootInput::get(self).set_loaded(self).to(Some(program));
        Ok(())
    }

    /// Whether the world is that of [`Self::evaluate`], so that nothing need be ready for an edit.
    pub fn is_single_run(&self) -> bool {
        is_single_run(self)
    }

    pub(crate) fn forget_loaded(&mut self) {
        if RootInput::get(self).loaded(self).is_some() {
            RootInput::get(self).set_loaded(self).to(None);
        }
    }
}

impl Files for Database {
    fn find(&self, path: &Path) -> io::Result<File> {
        let input = self.input_at(self.canonical(path));
        input.contents(self).map(|_| input.file(self))
    }

    fn path(&self, file: File) -> Arc<Path> {
        self.input(file).path(self).clone()
    }

    fn contents(&self, file: File) -> Contents {
        let gone = |_| Contents { text: "".into(), encoding: Encoding::Utf8 };
        self.input(file).contents(self).cloned().unwrap_or_else(gone)
    }

    fn tested_macros(&self, file: File) -> Arc<BTreeSet<String>> {
        tested_macros(self, self.input(file))
    }

    fn parse(&self, file: File, macros: Vec<Macro>) -> Parse {
        parse(self, self.input(file), macros)
    }

    fn parse_ahead(&self, wanted: &dyn Fn() -> Vec<(File, Vec<Macro>)>) {
        // Later, nearly every tree is there already.
        if self.world.is_none() {
            self.in_parallel(&wanted(), |db, (file, macros)| _ = db.parse(*file, macros.clone()));
        }
    }
}
