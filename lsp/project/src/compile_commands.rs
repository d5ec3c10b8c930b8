//! `tablegen_compile_commands.yml`, in which LLVM's CMake rules list each root that they build.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use yaml_rust2::YamlLoader;

use super::Problem;
use super::files::canonical;
use super::settings::Settings;

pub(crate) const NAME: &str = "tablegen_compile_commands.yml";

/// The database in `folder`, or in one of its build folders.
pub(super) fn find_in(folder: &Path) -> Option<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut builds: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().contains("build"))
        .map(|entry| entry.path())
        .collect();
    builds.sort();
    let folders = std::iter::once(folder.to_owned()).chain(builds);
    folders.map(|folder| folder.join(NAME)).find(|path| path.is_file())
}

/// The roots with their include folders. CMake lists a root once for each backend that reads it.
pub(super) fn parse(
    path: &Path,
    text: &str,
    problems: &mut Vec<Problem>,
) -> Vec<(PathBuf, Settings)> {
    let documents = YamlLoader::load_from_str(text).unwrap_or_else(|error| {
        let before = text.chars().take(error.marker().index());
        let offset = before.map(char::len_utf8).sum();
        problems.push(Problem::new(path, text, offset..offset, error.info().to_owned()));
        Vec::new()
    });
    let folder = path.parent().unwrap_or(path);
    // Hundreds of roots share a few folders.
    let mut folders = FxHashMap::default();
    let mut resolve =
        |name| folders.entry(name).or_insert_with(|| canonical(&folder.join(name))).clone();
    let mut roots = IndexMap::new();
    for document in &documents {
        let Some(file) = document["filepath"].as_str() else { continue };
        roots.entry(file).or_insert_with(|| {
            let includes = document["includes"].as_str().unwrap_or_default().split(';');
            let folders = includes.filter(|name| !name.is_empty()).map(&mut resolve);
            Settings { include_folders: folders.collect(), ..Settings::default() }
        });
    }
    roots.into_iter().map(|(file, settings)| (canonical(&folder.join(file)), settings)).collect()
}
