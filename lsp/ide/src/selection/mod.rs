//! Samples in the editor and on the command line: their answers, their mistakes, and what they cover.

mod action;
mod assist;
mod coverage;
mod explanation;
mod graph;
mod hints;
mod recorded;
mod render;
mod samples;
mod statements;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use patterns::PatternSet;
use selector::matcher::{Selector, Settings, SettingsError, Subtarget};

use crate::analysis::Snapshot;

pub use action::sample_action;
pub use assist::{CompletionKind, completions, definition, hover};
pub use coverage::{PatternCoverage, coverage, statement};
pub use explanation::{
    Breadth, Explanation, Functions, Location, NO_TARGET, cpp_location, explain, explain_ir,
    explain_text,
};
pub use hints::{HintKind, hints};
pub(crate) use recorded::source as recording_source;
pub use recorded::{Agreement, Budget, recorded, set_recording};
pub(crate) use render::prose;
pub use render::{LEGEND, PATTERNS_ALONE, Palette};
pub use samples::{
    SampleFile, check_subtarget, code_list, diagnostics, question_ranges, read_subtarget,
    subtarget_at,
};
pub use selector::matcher::Reach;
pub use statements::global_isel_hints;
pub(crate) use statements::statement_hover;

/// A snapshot that has a target, ready for questions.
pub struct Session<'s> {
    /// What the questions are asked of.
    pub snapshot: &'s Snapshot<'s>,
    patterns: &'s PatternSet,
    selector: Selector<'s>,
    /// For samples under no `@subtarget`. Its assumptions hold for all.
    pub defaults: Settings,
}

impl<'s> Session<'s> {
    /// `None` without a `Target`, or while its patterns are not ready.
    pub fn new(snapshot: &'s Snapshot) -> Option<Self> {
        let patterns = snapshot.patterns()?;
        let selector = Selector::new(snapshot.db())?;
        // A setting that cannot be read is reported where it is written.
        let defaults = snapshot
            .settings()
            .subtarget
            .as_deref()
            .and_then(|text| samples::read_subtarget(text).ok());
        Some(Session { snapshot, patterns, selector, defaults: defaults.unwrap_or_default() })
    }

    /// The subtarget that the defaults most likely mean.
    pub fn default_subtarget(&self) -> Result<Arc<Subtarget>, SettingsError> {
        let given = self.selector.subtarget(&self.defaults)?;
        let meant = self.selector.meanings(&given).next();
        Ok(meant.unwrap_or(given))
    }

    /// For questions that this has no method for.
    pub fn selector(&self) -> Selector<'s> {
        self.selector
    }
}

/// "1 sample", "2 samples".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The `-mcpu` of the setting `subtarget`.
pub(crate) fn default_cpu(snapshot: &Snapshot) -> Option<String> {
    Some(samples::read_subtarget(snapshot.settings().subtarget.as_deref()?).ok()?.cpu)
}
