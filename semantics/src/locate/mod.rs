//! Finds where a part of a record's value was written.
//!
//! Values carry no positions: they are shared, and most are never asked for. A checker names what
//! is wrong by a [`Site`], and only then is the source searched for it.

mod site;

pub use site::{Part, Site};

use crate::{Code, Diagnostic, Note, OriginKind, Place, World};

/// The best place for `site`: where its value is written, or else the record's name.
pub fn locate(world: &World, site: &Site) -> Place {
    world.record(site.record).place()
}

/// A diagnostic at `site`, with notes that lead from there to the statement that made the record.
pub fn report(
    world: &World,
    code: &'static Code,
    message: impl Into<String>,
    site: &Site,
) -> Diagnostic {
    let mut diagnostic = Diagnostic::new(code, locate(world, site), message);
    let record = world.record(site.record);
    let origins: Vec<_> =
        record.origin().filter(|origin| origin.kind == OriginKind::Defm).collect();
    for origin in origins.iter().rev() {
        diagnostic = diagnostic.with_note(origin.place, "instantiated here");
    }
    diagnostic
}

pub fn note(world: &World, message: impl Into<String>, site: &Site) -> Note {
    Note { place: locate(world, site), message: message.into() }
}

/// The source text at `place`.
pub(crate) fn text_at(world: &World, place: Place) -> Option<&str> {
    world.source(place.file)?.text.get(std::ops::Range::<usize>::from(place.range))
}
