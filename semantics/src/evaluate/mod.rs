//! The evaluator.

use crate::{Database, Diagnostic, File, Program, Root, World};

/// The observer asked for the evaluation to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

/// How far an evaluation has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The file that is being evaluated.
    pub file: File,
    /// The share of the program's text that is done, from 0 to 1.
    pub fraction: f32,
}

/// Follows an evaluation. `()` observes nothing.
pub trait Observer {
    /// Asked often, also inside long statements.
    fn is_cancelled(&self) -> bool {
        false
    }

    fn progress(&mut self, _progress: Progress) {}

    /// The language diagnostics of all statements up to and including those that were edited.
    /// `until` is the last of them; what follows it in the program is not evaluated yet.
    fn edit_evaluated(&mut self, _until: crate::Place, _diagnostics: Vec<Diagnostic>) {}
}

impl Observer for () {}

/// Evaluates one root again and again, redoing only the statements that an edit reaches.
#[derive(Default)]
pub struct Evaluator {}

impl Evaluator {
    pub fn evaluate(
        &mut self,
        _program: &Program,
        _observer: &mut dyn Observer,
    ) -> Result<World, Cancelled> {
        Err(Cancelled)
    }
}

/// Loads and evaluates a root once.
pub fn evaluate(database: &Database, root: &Root) -> World {
    let program = crate::load(database, root);
    World {
        store: Default::default(),
        tables: Default::default(),
        generation: 0,
        sources: program.sources().to_vec(),
        diagnostics: Vec::new(),
        derived: Default::default(),
    }
}
