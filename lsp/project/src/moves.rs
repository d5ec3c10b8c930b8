//! What becomes of the `include`s when files or folders are renamed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::files::{Files, below, canonical};
use crate::graph::name_ranges;
use crate::{Context, Project, include_name};

/// A new name for an `include`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Of the includer, before the move.
    pub path: PathBuf,
    /// Of the old name without its quotes, in bytes.
    pub range: Range<usize>,
    /// To put there.
    pub name: String,
}

/// The edits with which each root still reads the same files once `moves` are made. Each is an old
/// and a new canonical path, and the files must still be at the old one.
pub fn includes_after(moves: &[(PathBuf, PathBuf)], files: &Files, context: &Context) -> Vec<Edit> {
    let moved = |path: &Path| {
        let mut new = moves.iter().filter_map(|(old, new)| {
            Some(new.iter().chain(path.strip_prefix(old).ok()?).collect::<PathBuf>())
        });
        new.next().unwrap_or_else(|| path.to_owned())
    };
    let sources: Vec<_> = moves.iter().flat_map(|(old, _)| below(old, "td")).flatten().collect();
    let Some(first) = sources.first() else { return Vec::new() };
    let (mut project, mut roots) = (Project::around(first, files, context), BTreeSet::new());
    for source in &sources {
        project.file = source;
        roots.extend(project.all_roots());
    }
    let mut edits = BTreeMap::new();
    for root in roots {
        let (recipe, reach) = project.recipe_and_reach(&root);
        let (folders, new_root) = (recipe.settings.include_folders, moved(&root));
        // The folder of a root is searched wherever the root goes.
        let new_folder = |folder: &PathBuf| match new_root.parent() {
            Some(new) if root.parent() == Some(folder) => new.to_owned(),
            _ => moved(folder),
        };
        let new_folders: Vec<_> = folders.iter().map(new_folder).collect();
        for path in reach {
            let text = files.text(&path).unwrap_or_default();
            for range in name_ranges(text.as_bytes()) {
                let old_name = &text[range.clone()];
                let Some(old) = project.graph.resolve(old_name, &folders) else { continue };
                let new = moved(&old);
                if new_folders.iter().all(|folder| canonical(&folder.join(old_name)) != new)
                    && let Some(name) = include_name(&new, &new_folders)
                {
                    let key = (path.clone(), range.start);
                    edits.entry(key).or_insert(Edit { path: path.clone(), range, name });
                }
            }
        }
    }
    edits.into_values().collect()
}
