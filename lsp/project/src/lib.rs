//! Finds the roots of a file, and the settings with which each is read.
//!
//! A root that `tdls.toml`, the build or CMake names comes first. Otherwise the search starts in the
//! file's own folder and widens only if it must, so the size of the checkout does not matter.
//! Nothing is kept between questions, so an answer is never out of date.

pub mod cmake;
mod compile_commands;
pub mod files;
pub mod git;
mod graph;
mod layout;
pub mod lines;
pub mod lit;
mod manifest;
mod moves;
pub mod settings;
pub mod targets;
#[cfg(test)]
mod tests;
mod watcher;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::Files;
use graph::Graph;
pub use graph::included_names;
use manifest::Manifest;
pub use moves::{Edit, includes_after};
use settings::{Host, OLDEST_LLVM, Settings};

use crate::lines::{Lines, Unit};

/// A root file, and how to read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// Canonical.
    pub path: PathBuf,
    /// From all sources together.
    pub settings: Settings,
}

impl Recipe {
    /// Where its recording is, or would be.
    pub fn recording(&self) -> Option<PathBuf> {
        self.settings.recording.clone().or_else(|| lit::default_recording(&self.path))
    }

    /// The part that decides the program.
    pub fn root_settings(&self) -> semantics::RootSettings {
        let Settings { include_folders, macros, llvm_version, build, .. } = self.settings.clone();
        let path = self.path.clone();
        let version = llvm_version.map(|version| version.max(OLDEST_LLVM));
        semantics::RootSettings { path, include_folders, macros, version, build }
    }
}

/// A mistake in a file that is no part of a program, such as a configuration file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Of the file.
    pub path: PathBuf,
    /// Of the whole file.
    pub text: Arc<str>,
    /// In bytes.
    pub range: Range<usize>,
    /// What is wrong there.
    pub message: String,
}

impl Problem {
    /// `text` is that of the whole file.
    pub fn new(path: &Path, text: &str, range: Range<usize>, message: String) -> Self {
        Self { path: path.to_owned(), text: text.into(), range, message }
    }
}

/// What the editor or the command line says. It overrides the configuration files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    /// Canonical.
    pub workspace_folders: Vec<PathBuf>,
    /// The build's list of roots, if the user names one.
    pub compile_commands: Option<PathBuf>,
    /// For every root.
    pub settings: Settings,
}

/// Where tdls keeps what it can make again.
pub fn cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("tdls"))
}

/// Whether the file says which roots there are, or how they are read.
pub fn is_configuration(path: &Path) -> bool {
    [manifest::NAME, compile_commands::NAME, cmake::NAME].iter().any(|name| path.ends_with(name))
}

/// Whether the file is named after its folder. Such a file stays a root when another wraps it to
/// add records that only one backend may see.
pub fn is_main(file: &Path) -> bool {
    file.file_stem() == file.parent().and_then(Path::file_name)
}

/// The surroundings of one file.
pub struct Project<'a> {
    file: &'a Path,
    files: &'a Files,
    context: &'a Context,
    graph: Graph<'a>,
    manifest: Manifest,
    built_roots: Vec<(PathBuf, Settings)>,
    /// The mistakes in the configuration files.
    pub problems: Vec<Problem>,
}

impl<'a> Project<'a> {
    /// Reads the configuration that applies to `file`, a canonical path.
    pub fn around(file: &'a Path, files: &'a Files, context: &'a Context) -> Self {
        let mut problems = Vec::new();
        // A file outside the workspace, such as an installed header, takes the workspace's.
        let workspace = context.workspace_folders.iter().map(PathBuf::as_path);
        let is_outside = !workspace.clone().any(|folder| file.starts_with(folder));
        let folders = || file.ancestors().skip(1).chain(workspace.clone().filter(|_| is_outside));

        let manifest = folders().find_map(|folder| {
            let path = folder.join(manifest::NAME);
            Some(manifest::parse(&path, &files.text(&path).ok()?, &mut problems))
        });
        let mut manifest = manifest.unwrap_or_default();

        let named = context.compile_commands.clone().or_else(|| manifest.compile_commands.clone());
        let database = named.or_else(|| folders().find_map(compile_commands::find_in));
        let built_roots = database.as_ref().and_then(|path| {
            Some(compile_commands::parse(path, &files.text(path).ok()?, &mut problems))
        });
        manifest.settings.build_folder = database.and_then(|path| Some(path.parent()?.to_owned()));
        problems.sort_by_key(|problem| (problem.path.clone(), problem.range.start));

        let built_roots = built_roots.unwrap_or_default();
        Self { file, files, context, graph: Graph::new(files), manifest, built_roots, problems }
    }

    /// The file as its own root, with exactly the context's include folders and macros.
    pub fn as_given(&self) -> Recipe {
        let Settings { include_folders, macros, .. } = self.context.settings.clone();
        let settings = Settings { include_folders, macros, ..self.configured(self.file) };
        with_version(self.file, settings)
    }

    /// How `root` is to be read.
    pub fn recipe(&mut self, root: &Path) -> Recipe {
        let (mut recipe, reach) = self.recipe_and_reach(root);
        recipe.settings.host = self.host(root, &reach);
        recipe
    }

    /// The root near `file` that it may be meant for, unless it is a root itself or shares a file
    /// with that one.
    fn host(&mut self, file: &Path, reach: &BTreeSet<PathBuf>) -> Option<Host> {
        if is_main(file) || self.built_roots.iter().any(|(path, _)| path == file) {
            return None;
        }
        let folders = layout::nearby_folders(file);
        let mut roots: Vec<_> = self.listed_roots().collect();
        roots.sort_by_key(|root| std::cmp::Reverse(shared_depth(root, file)));
        roots.extend(folders.iter().flat_map(|folder| targets::built_in(folder, self.files)));
        if roots.iter().any(|root| root == file) {
            return None;
        }
        for folder in folders {
            if !roots.is_empty() {
                break;
            }
            let neighbours = self.files.list(folder);
            let common = self.common_folders();
            roots.extend(
                neighbours
                    .iter()
                    .filter(|it| {
                        !reach.contains(*it)
                            && !self.graph.names(it).is_empty()
                            && (is_main(it)
                                || self.graph.includers(it, &neighbours, &common).is_empty())
                    })
                    .cloned(),
            );
            roots.sort_by_key(|root| !is_main(root));
            // Among equals, any choice would be a guess.
            if roots.len() > 1 && !is_main(&roots[0]) {
                return None;
            }
        }
        let (Recipe { path: root, settings }, files) = self.recipe_and_reach(roots.first()?);
        let name = include_name(file, &settings.include_folders)?;
        files.is_disjoint(reach).then_some(Host { root, files, name })
    }

    /// A file and line that spell `name`, in any root that includes the file.
    pub fn find_mention(
        &mut self,
        name: &str,
        is_exempt: impl Fn(&Path) -> bool,
    ) -> Option<(PathBuf, usize)> {
        let roots = self.all_roots();
        let files: BTreeSet<_> =
            roots.iter().flat_map(|root| self.recipe_and_reach(root).1).collect();
        files.into_iter().filter(|path| !is_exempt(path)).find_map(|path| {
            let text = self.files.text(&path).ok().filter(|text| text.contains(name))?;
            let elements = syntax::parse(&text, &[]).syntax().descendants_with_tokens();
            let token = elements
                .filter_map(|it| it.into_token())
                .find(|it| it.text().trim_matches('"') == name)?;
            let (line, _) =
                Lines::new(text).line_and_column(token.text_range().start().into(), Unit::Byte);
            Some((path, line + 1))
        })
    }

    /// The likeliest roots of the file, the best first. The file itself is the last resort.
    pub fn roots(&mut self) -> Vec<Recipe> {
        let mut roots = self.declared_roots();
        if roots.is_empty() {
            roots.extend(self.root_by_cmake());
        }
        if roots.is_empty() {
            let tops = self.nearby_tops(self.file);
            roots = self.those_that_reach(tops);
        }
        if roots.is_empty() {
            roots = self.built_roots_that_reach(true);
        }
        // A file that includes nothing is seldom whole, so it is worth a longer search.
        if roots.iter().all(|root| self.graph.names(&root.path).is_empty()) {
            let scope = self.wide_scope();
            let includers = self.graph.includers(self.file, &scope, &self.common_folders());
            let tops = includers.iter().flat_map(|includer| self.nearby_tops(includer)).collect();
            roots.splice(..0, self.those_that_reach(tops));
        }
        match roots.iter().position(|root| root.path == self.file) {
            Some(own) => roots[own] = self.recipe(self.file),
            None => roots.push(self.recipe(self.file)),
        }
        roots
    }

    /// Whether the file is declared a root, is a main file, or is included by no file near it.
    pub fn is_root(&mut self) -> bool {
        let mut declared = self.manifest.roots.iter().chain(&self.built_roots);
        declared.any(|(path, _)| path == self.file)
            || match self.root_by_cmake() {
                Some(root) => root.path == self.file,
                None => {
                    let tops = self.nearby_tops(self.file);
                    tops.is_empty() || tops.contains(self.file)
                }
            }
    }

    /// The roots that `tdls.toml` lists.
    pub fn listed_roots(&self) -> impl Iterator<Item = PathBuf> {
        self.manifest.roots.iter().map(|(path, _)| path.clone())
    }

    /// Every root that the user might choose for the file. This may search the whole tree.
    pub fn all_roots(&mut self) -> Vec<PathBuf> {
        let mut roots = self.roots();
        roots.extend(self.built_roots_that_reach(false));
        let scope = self.wide_scope();
        let tops = self.tops(self.file, |_| scope.clone());
        roots.extend(self.those_that_reach(tops));
        let paths: BTreeSet<_> = roots.into_iter().map(|root| root.path).collect();
        paths.into_iter().collect()
    }

    /// The file itself if CMake names it, or else the busiest root beside it that includes it.
    fn root_by_cmake(&mut self) -> Option<Recipe> {
        let mut roots = targets::built_in(self.file.parent()?, self.files);
        roots.sort_by_key(|root| root != self.file);
        let file = self.file;
        roots
            .iter()
            .map(|root| self.recipe_and_reach(root))
            .find(|(_, reach)| reach.contains(file))
            .map(|(recipe, _)| recipe)
    }

    fn declared_roots(&mut self) -> Vec<Recipe> {
        let declared: Vec<_> = self.manifest.roots.iter().map(|(path, _)| path.clone()).collect();
        let mut roots = self.those_that_reach(declared.iter().cloned().collect());
        let order = |root: &Recipe| declared.iter().position(|path| *path == root.path);
        roots.sort_by_key(|root| (root.path != self.file, order(root)));
        if roots.is_empty() && self.built_roots.iter().any(|(path, _)| path == self.file) {
            roots.push(self.recipe(self.file));
        }
        roots
    }

    fn built_roots_that_reach(&mut self, first_only: bool) -> Vec<Recipe> {
        let mut candidates = self.built_roots.clone();
        candidates.sort_by_key(|(root, _)| std::cmp::Reverse(shared_depth(root, self.file)));
        let reaching = candidates.into_iter().filter(|(root, settings)| {
            self.graph.reaches(root, &settings.include_folders, self.file)
        });
        let roots: Vec<_> = reaching.take(if first_only { 1 } else { usize::MAX }).collect();
        roots.iter().map(|(root, _)| self.recipe(root)).collect()
    }

    /// Ranks by nearness. Among neighbours, the root named after its folder is the main one; among
    /// strangers, the smallest is the cheapest to load.
    fn those_that_reach(&mut self, candidates: BTreeSet<PathBuf>) -> Vec<Recipe> {
        let mut ranked = Vec::new();
        for candidate in candidates {
            let (recipe, reach) = self.recipe_and_reach(&candidate);
            if reach.contains(self.file) {
                let is_main = is_main(&candidate);
                let size: u64 = reach.iter().filter_map(|it| Some(it.metadata().ok()?.len())).sum();
                let nearness = std::cmp::Reverse((shared_depth(&candidate, self.file), is_main));
                ranked.push(((nearness, size), recipe));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        // A stray file that nothing includes has told us nothing yet.
        ranked
            .retain(|(_, root)| root.path != self.file || !self.graph.names(self.file).is_empty());
        ranked.into_iter().map(|(_, recipe)| recipe).collect()
    }

    fn nearby_tops(&mut self, file: &Path) -> BTreeSet<PathBuf> {
        let files = self.files;
        self.tops(file, |file| {
            layout::nearby_folders(file).into_iter().flat_map(|it| files.list(it)).collect()
        })
    }

    /// Follows includes backwards from `file`, to the main files and those that nothing includes.
    fn tops(&mut self, file: &Path, scope: impl Fn(&Path) -> Vec<PathBuf>) -> BTreeSet<PathBuf> {
        let folders = self.common_folders();
        let mut tops = BTreeSet::new();
        let mut seen = BTreeSet::from([file.to_owned()]);
        let mut pending = vec![file.to_owned()];
        while let Some(file) = pending.pop() {
            let includers = self.graph.includers(&file, &scope(&file), &folders);
            if includers.is_empty() || is_main(&file) && !self.graph.names(&file).is_empty() {
                tops.insert(file);
            }
            pending.extend(includers.into_iter().filter(|includer| seen.insert(includer.clone())));
        }
        tops
    }

    /// The sources of the project whose header the file is, or else of its workspace folder.
    fn wide_scope(&self) -> Vec<PathBuf> {
        let project = layout::enclosing_include_folder(self.file).and_then(Path::parent);
        let mut workspace = self.context.workspace_folders.iter().map(PathBuf::as_path);
        let tree = match workspace.find(|folder| self.file.starts_with(folder)) {
            Some(folder) => project.filter(|project| project.starts_with(folder)).or(Some(folder)),
            // An installed header's "project" would be all of `/usr`.
            None => project.filter(|project| !project.join("bin").is_dir()),
        };
        tree.map(layout::sources_below).unwrap_or_default()
    }

    fn common_folders(&self) -> Vec<PathBuf> {
        self.context.settings.clone().over(&self.manifest.settings).include_folders
    }

    fn configured(&self, root: &Path) -> Settings {
        fn entry<'s>(roots: &'s [(PathBuf, Settings)], root: &Path) -> Option<&'s Settings> {
            roots.iter().find(|(path, _)| path == root).map(|(_, settings)| settings)
        }
        let layers = [
            entry(&self.manifest.roots, root),
            Some(&self.manifest.settings),
            entry(&self.built_roots, root),
        ];
        let mut settings =
            layers.into_iter().flatten().fold(self.context.settings.clone(), Settings::over);
        if !settings.build.is_known() {
            let text = self.files.text(&root.with_file_name(cmake::NAME)).unwrap_or_default();
            settings.build =
                cmake::build(&text, &root.file_name().unwrap_or_default().to_string_lossy());
        }
        settings
    }

    fn recipe_and_reach(&mut self, root: &Path) -> (Recipe, BTreeSet<PathBuf>) {
        let usual =
            Settings { include_folders: layout::usual_folders(root), ..Settings::default() };
        let mut settings = self.configured(root).over(&usual);
        let reach = self.graph.reach(root, &mut settings.include_folders);
        (with_version(root, settings), reach)
    }
}

fn with_version(root: &Path, mut settings: Settings) -> Recipe {
    let from_layout = || settings.include_folders.iter().find_map(|it| layout::llvm_version(it));
    settings.llvm_version = settings.llvm_version.or_else(from_layout);
    Recipe { path: root.to_owned(), settings }
}

/// What an `include` calls `file`: its path from the first folder that holds it, or else from the first.
fn include_name(file: &Path, folders: &[PathBuf]) -> Option<String> {
    let folder = folders.iter().find(|folder| file.starts_with(folder)).or(folders.first())?;
    let path = pathdiff::diff_paths(file, folder)?;
    let parts: Option<Vec<_>> = path.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/").replace('"', "\\\""))
}

fn shared_depth(left: &Path, right: &Path) -> usize {
    left.components().zip(right.components()).take_while(|(left, right)| left == right).count()
}
