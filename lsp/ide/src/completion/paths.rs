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
        let folder = Path::new(".").join(base).join(folder);
        for entry in snapshot.db().entries(&folder) {
            let Some(name) = entry.name.to_str() else { continue };
            let path = folder.join(name);
            if entry.is_folder {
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
