//! Every kind of diagnostic, gathered.

use semantics::{Code, Diagnostic};

use super::Snapshot;

pub(crate) fn codes() -> impl Iterator<Item = &'static Code> {
    [semantics::CODES].into_iter().flatten().copied()
}

/// The mistakes that LLVM's backends would find, and those in samples, placed as evaluated.
pub(crate) fn backend_diagnostics(_snapshot: &Snapshot) -> Vec<Diagnostic> {
    Vec::new()
}
