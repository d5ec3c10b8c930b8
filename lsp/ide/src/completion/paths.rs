//! Completion of the path in an `include`.

use std::path::Path;

use evaluate::File;

use super::candidates::{Candidates, Group, Source};
use crate::Kind;
use crate::analysis::Snapshot;
use project::files::is_tablegen;

/// The folders and TableGen files in `folder`, under each include folder of the root.
pub(super) fn includes(snapshot: &Snapshot, file: File, folder: &str, out: &mut Candidates) {
    for base in &snapshot.root().include_folders {
        let entries = std::fs::read_dir(Path::new(".").join(base).join(folder));
        for path in entries.into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = path.file_name().and_then(|name| name.to_str());
            let Some(name) = name.filter(|name| !name.starts_with('.')) else { continue };
            if path.is_dir() {
                out.add(format!("{name}/"), Group::Plain, Source::Simple(Kind::Folder));
            } else if is_tablegen(&path) {
                let group = match snapshot.file(&path) {
                    Some(included) if included == file => continue,
                    Some(_) => Group::Unlikely,
                    None => Group::Likely,
                };
                out.add(name.to_owned(), group, Source::Simple(Kind::File));
            }
        }
    }
}
