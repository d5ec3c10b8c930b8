//! The diagnostics that a revision did not have.

use evaluate::Diagnostic;
use rustc_hash::FxHashMap;

use crate::analysis::{Shift, Snapshot};

/// Takes out of `new` as many of each message as the same file had in `old`, those first that
/// stand where they stood.
pub fn without_old(
    base: &Snapshot,
    old: &[Diagnostic],
    current: &Snapshot,
    new: &mut Vec<Diagnostic>,
) {
    // Numbers name anonymous records and count the like, and both shift with edits elsewhere.
    let key = |snapshot: &Snapshot, it: &Diagnostic| {
        let message = it.message.split(" (and likewise in").next().unwrap_or_default();
        let pieces = message
            .split("anonymous_")
            .map(|piece| piece.trim_start_matches(|it: char| it.is_ascii_digit()));
        (
            snapshot.path(it.place.file).to_owned(),
            it.code.name,
            it.severity,
            pieces.collect::<String>(),
        )
    };
    let (mut known, mut shifts) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
    for diagnostic in old {
        let file = diagnostic.place.file;
        let shift = shifts.entry(file).or_insert_with(|| {
            Some(Shift::of(
                &base.source(file)?.text,
                &current.source(current.file(base.path(file))?)?.text,
            ))
        });
        known
            .entry(key(base, diagnostic))
            .or_default()
            .push(shift.as_ref().and_then(|it| it.forward(diagnostic.place.range)));
    }
    for needs_place in [true, false] {
        new.retain(|diagnostic| {
            let Some(places) = known.get_mut(&key(current, diagnostic)) else { return true };
            let found = places
                .iter()
                .position(|&place| !needs_place || place == Some(diagnostic.place.range));
            found.map(|index| places.swap_remove(index)).is_none()
        });
    }
}
