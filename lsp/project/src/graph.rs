//! Which file includes which, judged from a quick scan of the text.
//!
//! The scan knows neither `#ifdef` nor block comments. Whoever loads a root learns the truth.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::files::{Files, canonical};
use super::layout;

/// The names in a text's `include` statements.
pub fn included_names(text: &[u8]) -> Vec<String> {
    name_ranges(text).map(|range| String::from_utf8_lossy(&text[range]).into_owned()).collect()
}

/// Where those names are, without their quotes.
pub(super) fn name_ranges(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const KEYWORD: &[u8] = b"include";
    let name_at = move |start: usize| {
        let rest = text[start + KEYWORD.len()..].trim_ascii_start().strip_prefix(b"\"")?;
        let line_start = memchr::memrchr2(b'\n', b'\r', &text[..start]).map_or(0, |end| end + 1);
        let before = &text[line_start..start];
        let in_word =
            before.last().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_cpp = before.trim_ascii_end().ends_with(b"#");
        if in_word || is_cpp || memchr::memmem::find(before, b"//").is_some() {
            return None;
        }
        let end = memchr::memchr2(b'"', b'\n', rest).filter(|&end| rest[end] == b'"')?;
        let first = text.len() - rest.len();
        Some(first..first + end)
    };
    memchr::memmem::find_iter(text, KEYWORD).filter_map(name_at)
}

/// Reads each file once. It does not follow changes, so it serves one question only.
pub(super) struct Graph<'a> {
    files: &'a Files,
    names: FxHashMap<PathBuf, Rc<[String]>>,
    /// What each file probably includes, whatever its root.
    edges: FxHashMap<PathBuf, Vec<PathBuf>>,
    installed: Option<Vec<PathBuf>>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(files: &'a Files) -> Self {
        Self { files, names: FxHashMap::default(), edges: FxHashMap::default(), installed: None }
    }

    pub(super) fn names(&mut self, file: &Path) -> Rc<[String]> {
        let scan = || included_names(self.files.text(file).unwrap_or_default().as_bytes()).into();
        self.names.entry(file.to_owned()).or_insert_with(scan).clone()
    }

    /// The files that `root` reads. Folders in which missing ones turn up are added to `folders`.
    pub(super) fn reach(&mut self, root: &Path, folders: &mut Vec<PathBuf>) -> BTreeSet<PathBuf> {
        let mut reached = BTreeSet::from([root.to_owned()]);
        let mut pending = vec![root.to_owned()];
        while let Some(file) = pending.pop() {
            for name in self.names(&file).iter() {
                let found = self.resolve(name, folders).or_else(|| {
                    folders.push(self.folder_with(name, &file, folders)?);
                    self.resolve(name, folders)
                });
                pending.extend(found.filter(|found| reached.insert(found.clone())));
            }
        }
        reached
    }

    /// Whether `root` reads `file`, with just these folders.
    pub(super) fn reaches(&mut self, root: &Path, folders: &[PathBuf], file: &Path) -> bool {
        let mut reached = BTreeSet::from([root.to_owned()]);
        let mut pending = vec![root.to_owned()];
        while let Some(includer) = pending.pop() {
            if includer == file {
                return true;
            }
            let names = self.names(&includer);
            let found = names.iter().filter_map(|name| self.resolve(name, folders));
            pending.extend(found.filter(|found| reached.insert(found.clone())));
        }
        false
    }

    /// Those of `scope` that include `file` directly.
    pub(super) fn includers(
        &mut self,
        file: &Path,
        scope: &[PathBuf],
        folders: &[PathBuf],
    ) -> Vec<PathBuf> {
        let includes = |candidate: &&PathBuf| {
            if !self.edges.contains_key(*candidate) {
                let resolve = |graph: &Self, name: &String| {
                    let further = || graph.resolve(name, &layout::further_folders(candidate, name));
                    graph.resolve(name, folders).or_else(further)
                };
                let names = self.names(candidate);
                let edges = names.iter().filter_map(|name| resolve(self, name)).collect();
                self.edges.insert(candidate.to_path_buf(), edges);
            }
            self.edges[*candidate].iter().any(|included| included == file)
        };
        scope.iter().filter(includes).cloned().collect()
    }

    pub(super) fn resolve(&self, name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
        folders.iter().find_map(|folder| self.files.find(&folder.join(name)))
    }

    fn folder_with(&mut self, name: &str, includer: &Path, known: &[PathBuf]) -> Option<PathBuf> {
        let mut candidates = layout::further_folders(includer, name);
        let has_its_llvm =
            name.starts_with("llvm/") && known.iter().any(|it| layout::holds_llvm(it));
        if name.contains('/') && !has_its_llvm {
            let installed = self.installed.get_or_insert_with(layout::installed_folders);
            candidates.extend(installed.iter().cloned());
        }
        let folder = candidates.iter().find(|folder| self.files.find(&folder.join(name)).is_some());
        folder.map(|folder| canonical(folder))
    }
}

#[cfg(test)]
mod tests {
    use super::included_names;

    #[test]
    fn scan_skips_comments_and_cpp() {
        let text = "include \"a.td\"\r// include \"b.td\"\n  #include \"c.h\"\n\
                    let x = 1 in include\n\"d e.td\" def reinclude \"f\"\ninclude \"open\n\"";
        assert_eq!(included_names(text.as_bytes()), ["a.td", "d e.td"]);
    }
}
