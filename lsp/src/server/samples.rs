//! An open file of samples, which a root's setting `samples` lists.
//!
//! It must get the answers that it counts with for that root. So it is read with the root's settings,
//! and through a file that seems to lie beside the root, since C++ and tests are found from there.

use std::path::{Path, PathBuf};

use project::files::{Files, canonical};
use project::{Project, Recipe, included_names};

/// The root that `file` includes, if that lists it.
pub(super) fn sampled_root(project: &mut Project, files: &Files, file: &Path) -> Option<PathBuf> {
    let [name] = &included_names(files.text(file).ok()?.as_bytes())[..] else { return None };
    let folders = project.recipe(file).settings.include_folders;
    let root = folders.iter().find_map(|folder| files.find(&folder.join(name)))?;
    let listed = project.recipe(&root).settings.samples;
    (root != file && listed.iter().any(|it| file.starts_with(canonical(it)))).then_some(root)
}

/// What a database is given to read `root`, or a file of its `samples`.
pub(super) fn inputs(root: &Recipe, samples: Option<&Path>, files: &Files) -> (Recipe, Files) {
    let (mut recipe, mut files) = (root.clone(), files.clone());
    if let Some(samples) = samples {
        recipe.settings.recording = root.recording();
        recipe.settings.include_folders.extend(samples.parent().map(Path::to_owned));
        // With its dot, no listing of the folder shows it.
        recipe.path.set_file_name(".samples.td");
        let name = samples.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
        files.set(recipe.path.clone(), format!("include \"{name}\"\n").into());
    }
    (recipe, files)
}
