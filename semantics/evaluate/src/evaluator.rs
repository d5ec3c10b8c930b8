//! The evaluator: from the trees of a program to a [`World`].

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};

use crate::engine::{Engine, Halt, Memory};
use crate::program::Inclusion;
use crate::read::unit::Feed;
use crate::{Cancelled, Diagnostic, File, Files, Program, Root, World};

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

    /// Called between statements.
    fn progress(&mut self, _progress: Progress) {}

    /// The language diagnostics of all statements up to and including those that were edited.
    /// `until` is the last of them; what follows it in the program is not evaluated yet.
    fn edit_evaluated(&mut self, _until: crate::Place, _diagnostics: Vec<Diagnostic>) {}
}

impl Observer for () {}

/// Evaluates one root again and again, redoing only the statements that an edit reaches.
#[derive(Default)]
pub struct Evaluator {
    /// `None` before the first run, and after one that panicked.
    memory: Option<Memory>,
    generation: u64,
    version: Option<u32>,
    /// The size of the store after the first whole run of this generation.
    first_size: Option<usize>,
    evaluated: usize,
}

fn new_generation() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Evaluator {
    /// A cancelled run keeps the statements that it finished for the next one.
    pub fn evaluate(
        &mut self,
        program: &Arc<Program>,
        observer: &mut dyn Observer,
    ) -> Result<World, Cancelled> {
        let memory = self.take_memory(program.root().version);
        let mut engine = Engine::new(
            memory,
            Feed::new(program.inclusions().iter().cloned()),
            self.version,
            observer,
        );
        engine.log.is_recording = true;
        engine.progress.program = Some(program);
        engine.evaluate_program();

        self.evaluated = engine.progress.evaluated;
        let diagnostics =
            (engine.halt != Some(Halt::Cancelled)).then(|| engine.diagnostics(program));
        let (memory, tables) = engine.into_parts();
        let memory = self.memory.insert(memory);
        let diagnostics = diagnostics.ok_or(Cancelled)?;
        memory.sheets.drop_stale();
        self.first_size.get_or_insert(memory.store.size());
        Ok(World::new(memory.store.clone(), tables, self.generation, program.clone(), diagnostics))
    }

    /// How many top-level statements the last run evaluated rather than reused.
    pub fn evaluated_statements(&self) -> usize {
        self.evaluated
    }

    /// The store only grows, so it starts afresh when edits have left too much behind in it.
    fn take_memory(&mut self, version: Option<u32>) -> Memory {
        const SLACK: usize = 8 << 20;
        let is_lean = |memory: &Memory| {
            self.first_size.is_none_or(|first| memory.store.size() < first + first / 2 + SLACK)
        };
        self.memory
            .take()
            .filter(|memory| self.version == version && is_lean(memory))
            .unwrap_or_else(|| {
                (self.generation, self.version, self.first_size) =
                    (new_generation(), version, None);
                Memory::default()
            })
    }
}

/// Loads and evaluates a root once. Files are parsed on a second thread meanwhile.
///
/// The trees of the files in `kept` stay, for a caller that will look for places there.
pub fn evaluate(files: impl Files + Send, root: &Root, kept: Option<&Path>) -> World {
    // Trees that wait take memory. With fewer, evaluation waits at a row of large files.
    const FILES_AHEAD: usize = 10;
    let (sender, receiver) = mpsc::sync_channel(FILES_AHEAD);
    std::thread::scope(|scope| {
        let loader = scope.spawn(move || {
            let mut announce = |inclusion: Inclusion| {
                let source = inclusion.source.as_ref().zip(kept);
                let is_kept =
                    source.is_some_and(|(it, folder)| it.canonical_path.starts_with(folder));
                _ = sender.send(inclusion);
                is_kept
            };
            crate::program::load_with(&files, root, Some(&mut announce))
        });
        let mut memory = Memory::default();
        memory.index.nodes.first_place_wins = true;
        let mut observer = ();
        let feed = Feed::new(receiver.into_iter());
        let mut engine = Engine::new(memory, feed, root.version, &mut observer);
        engine.evaluate_program();
        engine.feed.drain();
        let program = loader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let diagnostics = engine.diagnostics(&program);
        let (memory, tables) = engine.into_parts();
        World::new(memory.store, tables, new_generation(), Arc::new(program), diagnostics)
    })
}
