//! The pieces of records that hold trees, and the way from a node back to where it is written.

use evaluate::{RecordId, Value, World};
use names::locate::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum UnitKind {
    /// The `Pattern` of an instruction.
    Instruction,
    /// A `Pat` or `Pattern` record.
    Standalone,
    Fragment,
    /// The `DefaultOps` of an operand.
    Defaults,
}

/// What is compiled in one go. A record can be several, such as a fragment that is also an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unit {
    pub(crate) record: RecordId,
    pub(crate) kind: UnitKind,
}

/// A written value of a unit, by its position in a pre-order walk of the unit's trees.
///
/// Every node carries one, so it is two bytes; it becomes a [`Site`] only when someone asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Anchor(pub(crate) u16);

impl Unit {
    /// Where the source of a pattern is written.
    pub(crate) fn first_site(self) -> Site {
        match self.kind {
            UnitKind::Instruction => Site::field(self.record, "Pattern").child(0),
            UnitKind::Standalone => Site::field(self.record, "PatternToMatch"),
            UnitKind::Fragment => Site::field(self.record, "Fragments").child(0),
            UnitKind::Defaults => Site::field(self.record, "DefaultOps"),
        }
    }

    /// The outermost values, in the order in which they are read.
    pub(crate) fn trees(self, world: &World) -> Vec<(Site, Value<'_>)> {
        let record = world.record(self.record);
        let site = |field| Site::field(self.record, field);
        let elements = |field| {
            let elements = record.list(field).iter().enumerate();
            elements.map(move |(index, value)| (site(field).child(index), value))
        };
        match self.kind {
            UnitKind::Instruction => elements("Pattern").collect(),
            UnitKind::Fragment => elements("Fragments").collect(),
            UnitKind::Standalone => {
                let source =
                    record.get("PatternToMatch").map(|value| (site("PatternToMatch"), value));
                source.into_iter().chain(elements("ResultInstrs")).collect()
            }
            UnitKind::Defaults => {
                let arguments =
                    record.dag("DefaultOps").into_iter().flat_map(|dag| dag.arguments());
                (arguments.enumerate())
                    .map(|(index, argument)| (site("DefaultOps").child(index), argument.value))
                    .collect()
            }
        }
    }

    /// The written values in the order of their anchors.
    pub(crate) fn values(self, world: &World) -> impl Iterator<Item = (Site, Value<'_>)> {
        let mut pending = self.trees(world);
        pending.reverse();
        std::iter::from_fn(move || {
            let (site, value) = pending.pop()?;
            let arguments =
                value.dag().into_iter().flat_map(|dag| dag.arguments().enumerate().rev());
            pending.extend(
                arguments.map(|(index, argument)| (site.clone().child(index), argument.value)),
            );
            Some((site, value))
        })
    }

    pub(crate) fn site(self, world: &World, anchor: Anchor) -> Site {
        self.values(world).nth(anchor.0.into()).map_or(Site::record(self.record), |(site, _)| site)
    }

    /// The operator if the value is a dag, or else the value.
    pub(crate) fn head(self, world: &World, anchor: Anchor) -> Site {
        match self.values(world).nth(anchor.0.into()) {
            Some((site, value)) if value.dag().is_some() => site.operator(),
            Some((site, _)) => site,
            None => Site::record(self.record),
        }
    }
}
