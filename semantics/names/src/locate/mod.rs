//! Finds where a part of a record's value was written.
//!
//! Values carry no positions: they are shared, and most are never asked for. A checker names what
//! is wrong by a [`Site`], and only then is the source searched for it, through the record's `def`,
//! the `let`s around it, its classes, and the arguments of the `defm`s that made it.

mod bindings;
mod search;
mod site;
#[cfg(test)]
mod tests;
mod written;

pub use site::{Part, Site};

use evaluate::{Code, Diagnostic, Note, OriginKind, Place, TextRange, World};

use crate::Resolver;

/// The best place for `site`: where its value is written, or else the record's name.
pub fn locate(world: &World, site: &Site) -> Place {
    search::search(world, site).unwrap_or_else(|| world.record(site.record).place())
}

/// A diagnostic at `site`, with notes that lead from there to the statement that made the record.
pub fn report(
    world: &World,
    code: &'static Code,
    message: impl Into<String>,
    site: &Site,
) -> Diagnostic {
    let place = locate(world, site);
    let mut diagnostic = Diagnostic::new(code, place, message);
    let record = world.record(site.record);
    let origins: Vec<_> = record.origin().collect();
    for origin in origins.iter().rev().filter(|origin| !is_same_line(world, origin.place, place)) {
        let message = match origin.kind {
            OriginKind::Def | OriginKind::Instance if record.is_anonymous() => {
                "in this record".into()
            }
            OriginKind::Def | OriginKind::Instance => format!("in `{}`", record.name()),
            OriginKind::Defm => "instantiated by this `defm`".into(),
            OriginKind::Multiclass => "inherited here".into(),
            OriginKind::Foreach => continue,
        };
        diagnostic = diagnostic.with_note(origin.place, message);
    }
    diagnostic
}

/// A note at `site`.
pub fn note(world: &World, message: impl Into<String>, site: &Site) -> Note {
    Note { place: locate(world, site), message: message.into() }
}

/// Whether `place` lies in the `def` of `record` itself, rather than in a class of it.
pub fn is_in_definition(record: evaluate::Record, place: Place) -> bool {
    definition(record)
        .is_some_and(|own| own.file == place.file && own.range.contains_range(place.range))
}

/// The text of the `def` of `record`.
pub fn definition_text(record: evaluate::Record<'_>) -> Option<&str> {
    text_at(record.world(), definition(record)?)
}

fn definition(record: evaluate::Record) -> Option<Place> {
    let makers = written::Written::makers(&Resolver::new(record.world()), record);
    makers.last().map(|definition| definition.place())
}

/// The source text at `place`.
pub fn text_at(world: &World, place: Place) -> Option<&str> {
    world.source(place.file)?.text.get(std::ops::Range::<usize>::from(place.range))
}

fn is_same_line(world: &World, left: Place, right: Place) -> bool {
    let starts = [left, right].map(|place| TextRange::empty(place.range.start()));
    let between = Place { file: left.file, range: starts[0].cover(starts[1]) };
    left.file == right.file && text_at(world, between).is_some_and(|text| !text.contains('\n'))
}
