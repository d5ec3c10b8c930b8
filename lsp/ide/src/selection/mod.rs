//! Samples in the editor and on the command line: their answers, their mistakes, and what they cover.

mod action;
mod assist;
mod coverage;
mod explanation;
mod graph;
mod hints;
mod render;
mod samples;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use machine::Target;
use patterns::PatternSet;
use rustc_hash::FxHashMap;
use selector::cpp::Library;
use selector::matcher::{Cache, Selector, Settings};

use crate::analysis::{Snapshot, lock};

pub use action::sample_action;
pub use assist::{CompletionKind, completions, definition, hover};
pub use coverage::{PatternCoverage, Reach, coverage};
pub use explanation::{
    Breadth, Explanation, Location, NO_TARGET, cpp_location, explain, explain_text,
};
pub use hints::{HintKind, hints};
pub use render::{LEGEND, PATTERNS_ALONE, Palette};
pub use samples::{SampleFile, code_list, diagnostics, sample_ranges};

/// What is kept for one `World` and one state of the C++ files.
struct Memory {
    library: Arc<Library>,
    cache: Cache,
    answers: Mutex<FxHashMap<(Settings, String), samples::SharedAnswer>>,
}

/// A snapshot that has a target, ready for questions.
pub struct Session<'s> {
    pub snapshot: &'s Snapshot,
    target: &'s Target,
    patterns: &'s PatternSet,
    memory: Arc<Memory>,
    /// For samples under no `@subtarget`. Its assumptions hold for all.
    pub defaults: Settings,
}

impl<'s> Session<'s> {
    /// `None` without a `Target`, or while its patterns are not ready.
    pub fn new(snapshot: &'s Snapshot) -> Option<Self> {
        let (target, patterns) = (snapshot.target()?, snapshot.patterns()?);
        let library = super::cpp::library(snapshot);
        let latest = snapshot.cached(Mutex::<Option<Arc<Memory>>>::default);
        let mut latest = lock(&latest);
        latest.take_if(|memory| !Arc::ptr_eq(&memory.library, &library));
        let fresh = || {
            Arc::new(Memory {
                cache: Cache::new(library.clone()),
                library,
                answers: Mutex::default(),
            })
        };
        let memory = latest.get_or_insert_with(fresh).clone();
        // A setting that cannot be read is reported where it is written.
        let defaults = snapshot
            .settings()
            .subtarget
            .as_deref()
            .and_then(|text| samples::read_subtarget(text).ok());
        Some(Session { snapshot, target, patterns, memory, defaults: defaults.unwrap_or_default() })
    }

    pub fn selector(&self) -> Selector<'_> {
        Selector {
            world: self.snapshot.world(),
            target: self.target,
            patterns: self.patterns,
            cache: &self.memory.cache,
        }
    }
}

/// "1 sample", "2 samples".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
