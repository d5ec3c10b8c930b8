//! Searches the global names of a root, generated ones too.

use evaluate::{Place, RecordId};

use super::Kind;
use super::fuzzy::{self};
use super::hierarchy::Item;
use super::resolve::Resolver;
use crate::analysis::Snapshot;

const MOST_RESULTS: usize = 200;

enum Target {
    Record(RecordId),
    Other(Kind, Place),
}

/// The best matches, best first.
pub fn search(snapshot: &Snapshot, query: &str) -> Vec<Item> {
    let world = snapshot.world();
    let query: String = query.split_whitespace().collect();
    let records = fuzzy::named_records(snapshot.db());
    let records = records
        .iter()
        .chain(crate::show::other_names(snapshot.db()))
        .map(|(name, id)| (&**name, Target::Record(*id)));
    let others = (world.classes().into_iter().map(|it| (it.name(), Kind::Class, it.place())))
        .chain(world.multiclasses().into_iter().map(|it| (it.name(), Kind::Multiclass, it.place())))
        .chain(world.variables().into_iter().map(|it| (it.name, Kind::Variable, it.place)))
        .map(|(name, kind, place)| (name, Target::Other(kind, place)));
    let mut found: Vec<_> = (others.chain(records).enumerate())
        .filter_map(|(index, (name, target))| {
            Some((fuzzy::find(&query, name)?, name, index, target))
        })
        .collect();
    fuzzy::keep_best(&mut found, MOST_RESULTS, |&(quality, name, index, _)| {
        (quality, name.len(), name, index)
    });
    let resolver = Resolver::new(snapshot);
    let item = |(_, name, _, target)| match target {
        Target::Record(id) => Item::of_record(&resolver, world.record(id)).map(|item| match world
            .record(id)
        {
            record if record.name() == name => item,
            // Editors filter the answers again, by what they are called.
            record => Item { name: format!("{name} ({})", patterns::short_name(record)), ..item },
        }),
        Target::Other(kind, place) => Item::new(&resolver, name, kind, place),
    };
    found.into_iter().filter_map(item).collect()
}
