//! Gives each open file a root, and keeps the roots in step with edits and with the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp::lsp_types::{self as lsp, Url};

use super::background::Reporter;
use super::documents::{Document, Language};
use super::root::{Root, RootId};
use super::samples::sampled_root;
use super::state::State;
use project::lines::{Lines, Unit};
use project::{self, Project, Recipe};

impl State {
    pub(super) fn open(&mut self, item: &lsp::TextDocumentItem) {
        let document = Document::open(item);
        if let Some(path) = &document.path {
            Arc::make_mut(&mut self.uris).documents.insert(path.clone(), item.uri.clone());
        }
        self.documents.shift_remove(&item.uri);
        self.documents.insert(item.uri.clone(), document);
    }

    pub(super) fn edit(&mut self, params: &lsp::DidChangeTextDocumentParams) {
        let Some((uri, mut document)) =
            self.documents.shift_remove_entry(&params.text_document.uri)
        else {
            return;
        };
        params.content_changes.iter().for_each(|change| document.edit(change, self.client.unit));
        document.version = params.text_document.version;
        self.documents.insert(uri, document);
    }

    pub(super) fn close(&mut self, uri: &Url) {
        let Some(Document { path: Some(path), language, .. }) = self.documents.shift_remove(uri)
        else {
            return;
        };
        self.has_news = true;
        let uris = &mut Arc::make_mut(&mut self.uris).documents;
        // The file may also be open under another name, through a link.
        if let Some((uri, twin)) =
            self.documents.iter().find(|(_, it)| it.path.as_ref() == Some(&path))
        {
            uris.insert(path.clone(), uri.clone());
            return self.set_text(&path, language, &twin.text());
        }
        uris.remove(&path);
        let unsaved = self.files.read(&path).ok();
        self.files.forget(&path);
        self.is_layout_changed |=
            language != Language::Cpp && unsaved != self.files.read(&path).ok();
        self.changed_paths.push(path);
    }

    fn set_text(&mut self, path: &Path, language: Language, text: &Arc<str>) {
        self.files.set(path.to_owned(), text.clone());
        self.changed_paths.push(path.to_owned());
        self.has_news = true;
        self.is_layout_changed |= language == Language::Configuration;
    }

    /// For when no watcher is to be trusted: its word may be late, and some drives send none.
    pub(super) fn reread_all(&mut self) {
        self.changed_paths.push(PathBuf::new());
    }

    /// Takes in the events on the disk that have piled up.
    pub(super) fn check_disk(&mut self) {
        let changes = self.files.changes(std::mem::take(&mut self.disk_events));
        self.is_layout_changed |= changes.bear_on_roots;
        self.changed_paths.extend(changes.paths);
    }

    /// Brings the roots up to date with every message so far.
    pub(super) fn synchronize(&mut self) {
        let mut edits = Vec::new();
        for document in self.documents.values_mut() {
            let (Some((text, has_other_includes)), Some(path)) = (document.flush(), &document.path)
            else {
                continue;
            };
            self.is_layout_changed |= has_other_includes
                && document.root.is_some()
                && document.language == Language::TableGen;
            edits.push((path.clone(), document.language, text));
        }
        for (path, language, text) in edits {
            self.set_text(&path, language, &text);
        }
        if std::mem::take(&mut self.is_layout_changed) {
            self.rediscover();
        }
        let paths = std::mem::take(&mut self.changed_paths);
        if !paths.is_empty() {
            self.roots.values_mut().for_each(|root| root.refresh(&self.files, &paths));
        }
        let is_gone = |_: &RootId, root: &mut Root| {
            self.has_news |= root.is_outdated;
            root.is_outdated && !root.reload(&self.files)
        };
        self.roots.extract_if(.., is_gone).for_each(|(_, root)| root.close());
        if self.has_news {
            self.assign_roots();
        }
    }

    /// Reads the configuration again, and closes the roots that others have come to include.
    fn rediscover(&mut self) {
        self.has_news = true;
        let old_problems = std::mem::take(&mut self.problems);
        for id in self.roots.keys().copied().collect::<Vec<_>>() {
            let path = self.roots[&id].recipe.path.clone();
            let is_chosen = self.is_chosen(&path);
            let (samples, files) = (self.roots[&id].samples.clone(), self.files.clone());
            let recipe = self.ask_project(&path, &old_problems, |project| {
                let is_wanted = match &samples {
                    Some(file) => sampled_root(project, &files, file).as_ref() == Some(&path),
                    None if is_chosen => true,
                    None => project.is_root() && sampled_root(project, &files, &path).is_none(),
                };
                is_wanted.then(|| project.recipe(&path))
            });
            match self.roots.get_mut(&id).zip(recipe) {
                Some((root, recipe)) => {
                    root.is_outdated |= root.recipe != recipe;
                    root.recipe = recipe;
                }
                None => self.roots.remove(&id).into_iter().for_each(Root::close),
            }
        }
    }

    fn is_chosen(&self, root: &Path) -> bool {
        self.documents.values().any(|document| document.chosen_root.as_deref() == Some(root))
    }

    fn assign_roots(&mut self) {
        for index in 0..self.documents.len() {
            if self.documents[index].language == Language::TableGen {
                self.documents[index].root = self.find_root(index);
            }
        }
        // A header that was opened alone joins the target that is opened after it.
        let contains = |outer: &Root, inner: &Root| outer.includes(&inner.recipe.path);
        for index in 0..self.documents.len() {
            let document = &self.documents[index];
            let Some(own) = document.root.and_then(|id| self.roots.get(&id)) else {
                self.documents[index].root = None;
                continue;
            };
            let is_wider = |other: &Root| {
                contains(other, own)
                    && !contains(own, other)
                    && !other.is_wrapper()
                    && document.path.as_ref().is_some_and(|it| other.includes(it))
            };
            if let Some((&id, _)) = self
                .roots
                .iter()
                .find(|(_, other)| document.chosen_root.is_none() && is_wider(other))
            {
                self.documents[index].root = Some(id);
            }
        }
        let is_unused = |&id: &RootId, root: &mut Root| {
            let users = || self.documents.values().filter(|document| document.root == Some(id));
            let mut files: Vec<_> =
                users().filter_map(|it| root.program.file(it.path.as_ref()?)).collect();
            files.sort();
            root.set_open_files(files);
            users().next().is_none()
        };
        self.roots.extract_if(.., is_unused).for_each(|(_, root)| root.close());
    }

    fn find_root(&mut self, index: usize) -> Option<RootId> {
        let document = &self.documents[index];
        let (path, current) = (document.path.clone()?, document.root);
        if let Some(chosen) = document.chosen_root.clone() {
            let id = self.root_at(&chosen).or_else(|| {
                let recipe = self.ask_project(&chosen, &[], |project| project.recipe(&chosen));
                self.open_root(recipe, None, Some(&path))
            });
            match id.filter(|id| self.roots[id].includes(&path)) {
                Some(id) => return Some(id),
                None => self.documents[index].chosen_root = None,
            }
        }
        let includes = |id: &RootId| self.roots.get(id).is_some_and(|root| root.includes(&path));
        let in_use = self
            .documents
            .values()
            .rev()
            .filter_map(|it| it.root)
            .chain(self.roots.keys().copied());
        let suitable = in_use.filter(includes).find(|id| !self.roots[id].is_wrapper());
        current.filter(includes).or(suitable).or_else(|| self.open_samples(&path)).or_else(|| {
            let recipes = self.ask_project(&path, &[], |project| project.roots());
            recipes.into_iter().find_map(|recipe| match self.root_at(&recipe.path) {
                Some(id) => self.roots[&id].includes(&path).then_some(id),
                None => self.open_root(recipe, None, Some(&path)),
            })
        })
    }

    fn open_samples(&mut self, file: &Path) -> Option<RootId> {
        let files = self.files.clone();
        let recipe = self.ask_project(file, &[], |project| {
            sampled_root(project, &files, file).map(|root| project.recipe(&root))
        })?;
        self.open_root(recipe, Some(file.to_owned()), Some(file))
    }

    /// A C++ file gets its root with its first request, so that merely opening one loads nothing.
    pub(super) fn assign_cpp_root(&mut self, uri: &Url) {
        let Some(Document { path: Some(path), root: None, .. }) = self.documents.get(uri) else {
            return;
        };
        let path = path.clone();
        let last_used = self.documents.values().rev().find_map(|document| document.root);
        let root = project::targets::root_of_cpp(&path, &self.files).and_then(|file| {
            let recipe = self.ask_project(&file, &[], |project| project.roots().swap_remove(0));
            self.root_at(&recipe.path).or_else(|| self.open_root(recipe, None, None))
        });
        self.documents[uri].root = root.or(last_used);
    }

    fn root_at(&self, path: &Path) -> Option<RootId> {
        let is_it = |root: &Root| root.recipe.path == path && root.samples.is_none();
        self.roots.iter().find(|(_, root)| is_it(root)).map(|(&id, _)| id)
    }

    fn open_root(
        &mut self,
        recipe: Recipe,
        samples: Option<PathBuf>,
        wanted: Option<&Path>,
    ) -> Option<RootId> {
        // The root may lie under another `tdls.toml` than the file that led to it.
        let recipe = self.ask_project(&recipe.path, &[], |project| project.recipe(&recipe.path));
        let id = self.next_root;
        self.next_root.0 += 1;
        let name = recipe.path.file_name().unwrap_or_default().display().to_string();
        let outbox = self.client.progress.then(|| self.outbox.clone());
        let reporter =
            Reporter { root: id, name: name.clone(), events: self.events.clone(), outbox };
        let twin = self.roots.values().find(|root| root.recipe.path == recipe.path);
        let subtarget = twin.and_then(|twin| twin.subtarget.clone());
        let root =
            Root::open(recipe, samples, &self.files, self.interruption.clone(), wanted, reporter);
        let mut root = root.unwrap_or_else(|error| {
            self.show_error_once(format!("Cannot load {name}: {error}"));
            None
        })?;
        if subtarget.is_some() {
            root.subtarget = subtarget;
            root.reload(&self.files);
        }
        self.roots.insert(id, root);
        Some(id)
    }

    /// Notes the configuration's mistakes, and shows those that are not among `known`.
    fn ask_project<T>(
        &mut self,
        file: &Path,
        known: &[project::Problem],
        ask: impl FnOnce(&mut Project<'_>) -> T,
    ) -> T {
        let _span = tracing::debug_span!("discover").entered();
        let mut project = Project::around(file, &self.files, &self.options.context);
        let answer = ask(&mut project);
        for problem in project.problems {
            if self.problems.contains(&problem) {
                continue;
            }
            // Whoever has the file open sees the diagnostic.
            if !known.contains(&problem) && self.files.unsaved(&problem.path).is_none() {
                let (line, _) = Lines::new(problem.text.clone())
                    .line_and_column(problem.range.start, Unit::Byte);
                self.outbox.show_error(format!(
                    "{}:{}: {}",
                    problem.path.display(),
                    line + 1,
                    problem.message
                ));
            }
            self.problems.push(problem);
        }
        answer
    }
}
