//! The register model as tables for people.

use std::io::{self, Write};

use super::listing::Listing;
use crate::cli::table::table;

/// Longer lists are cut short, unless they are asked for in full.
const SHORT_LIST: usize = 4;

pub(super) fn write(listing: &Listing, is_full: bool, out: &mut impl Write) -> io::Result<()> {
    let list = |items: Vec<String>| match &items[..] {
        [first @ .., last] if !is_full && items.len() > SHORT_LIST => {
            format!("{} ... {last}", first[..SHORT_LIST - 2].join(" "))
        }
        _ => items.join(" "),
    };
    let names = |names: &[&str]| list(names.iter().map(|&name| name.to_owned()).collect());
    let number = |number: Option<u16>| number.map_or("?".to_owned(), |number| number.to_string());

    let registers = listing.registers.iter().map(|register| {
        let parts =
            register.subregisters.iter().map(|part| format!("{}={}", part.index, part.register));
        vec![
            register.name.to_owned(),
            register.asm_name.to_owned(),
            register.encoding.map_or("?".to_owned(), |encoding| encoding.to_string()),
            list(register.units.iter().map(usize::to_string).collect()),
            names(&register.classes),
            list(parts.collect()),
        ]
    });
    let indices = listing.indices.iter().map(|index| {
        vec![
            index.name.to_owned(),
            by_mode(index.ranges.iter().map(|range| (range.mode, number(range.offset)))),
            by_mode(index.ranges.iter().map(|range| (range.mode, number(range.size)))),
            index.lane_mask.clone(),
            index.inferred_from.clone().unwrap_or_default(),
        ]
    });
    let classes = listing.classes.iter().map(|class| {
        vec![
            class.name.to_owned(),
            list(class.types.clone()),
            by_mode(class.sizes.iter().map(|size| (size.mode, size.register.to_string()))),
            if class.allocatable { class.weight.to_string() } else { "-".to_owned() },
            class.members.len().to_string(),
            names(&class.members),
            class.inferred_from.clone().unwrap_or_default(),
        ]
    });
    let sets =
        listing.pressure_sets.iter().map(|set| vec![set.name.to_owned(), set.limit.to_string()]);

    let tables = [
        table(&["REGISTER", "ASSEMBLY", "ENCODING", "UNITS", "CLASSES", "SUBREGISTERS"], registers),
        table(&["INDEX", "OFFSET", "SIZE", "LANES", "INFERRED FROM"], indices),
        table(&["CLASS", "TYPES", "BITS", "WEIGHT", "COUNT", "MEMBERS", "INFERRED FROM"], classes),
        table(&["PRESSURE SET", "LIMIT"], sets),
    ];
    out.write_all(tables.into_iter().flatten().collect::<Vec<_>>().join("\n").as_bytes())
}

/// `32 (Wide: 64)`. The default mode comes first.
fn by_mode<'a>(mut values: impl Iterator<Item = (&'a str, String)>) -> String {
    let default = values.next().map(|(_, value)| value).unwrap_or_default();
    let others = values.filter(|(_, value)| *value != default);
    others.fold(default.clone(), |text, (mode, value)| format!("{text} ({mode}: {value})"))
}
