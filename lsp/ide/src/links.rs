//! Links from includes to the files that they found.

use evaluate::{File, TextRange, TextSize};

use crate::analysis::Snapshot;

/// Each path, without its quotes, in order.
pub fn links(snapshot: &Snapshot, file: File) -> Vec<(TextRange, File)> {
    let includes = snapshot.program().includes().filter(|(path, _)| path.file == file);
    let unquoted = |range: TextRange| {
        let path = snapshot.text(file)[range].trim_matches('"');
        TextRange::at(range.start() + TextSize::of('"'), TextSize::of(path))
    };
    let mut links: Vec<_> = includes.map(|(path, found)| (unquoted(path.range), found)).collect();
    links.sort_by_key(|(range, _)| range.start());
    links.dedup();
    links
}
