//! Tells which target a C++ file, a module or a log is about, without evaluating any.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::files::{Files, canonical};
use crate::{cmake, is_main, layout};

fn calls(folder: &Path, files: &Files) -> Vec<cmake::Call> {
    cmake::calls(&files.text(&folder.join(cmake::NAME)).unwrap_or_default())
}

/// The roots that the `CMakeLists.txt` of a folder names. That with the most backends is first.
pub(crate) fn built_in(folder: &Path, files: &Files) -> Vec<PathBuf> {
    let calls = calls(folder, files);
    let mut roots: Vec<_> = calls.iter().map(|call| &call.root).collect();
    roots.sort_by_key(|&root| (Reverse(calls.iter().filter(|it| it.root == *root).count()), root));
    roots.dedup();
    roots.into_iter().filter_map(|root| files.find(&folder.join(root))).collect()
}

fn main_file(folder: &Path, files: &Files) -> Option<PathBuf> {
    let built = built_in(folder, files).into_iter().next();
    built.or_else(|| files.list(folder).into_iter().min_by_key(|file| !is_main(file)))
}

/// The root whose generated files the C++ at `path` includes, itself or through its header.
/// Failing that, the root that it is named after.
pub fn root_of_cpp(path: &Path, files: &Files) -> Option<PathBuf> {
    let texts = [path, &path.with_extension("h")].map(|it| files.text(it).unwrap_or_default());
    let name = path.file_name()?.to_string_lossy();
    layout::nearby_folders(path).into_iter().find_map(|folder| {
        let calls = calls(folder, files);
        let main = main_file(folder, files)?;
        let generates = |text: &str, root: &Path| {
            calls
                .iter()
                .any(|it| text.contains(&it.output) && canonical(&folder.join(&it.root)) == root)
        };
        let mut roots = built_in(folder, files);
        if roots.is_empty() && !is_main(&main) {
            roots.extend(files.list(folder).iter().cloned());
        }
        let by_output = texts.iter().find_map(|text| roots.iter().find(|it| generates(text, it)));
        let is_namesake = |root: &&PathBuf| {
            root.file_stem().is_some_and(|it| name.starts_with(&*it.to_string_lossy()))
        };
        Some(by_output.or_else(|| roots.iter().find(is_namesake)).cloned().unwrap_or(main))
    })
}

/// The targets near some `places`, with those that `text` points to first, and how many those are.
/// `known` are roots that count in any case.
pub fn candidates(
    text: &str,
    places: &[PathBuf],
    known: &[PathBuf],
    files: &Files,
) -> (Vec<PathBuf>, usize) {
    let above = places.iter().chain(known).flat_map(|place| place.ancestors());
    let homes: BTreeSet<_> =
        above.flat_map(|it| ["lib/Target", "llvm/lib/Target"].map(|home| it.join(home))).collect();
    let folders = homes.iter().flat_map(|home| home.read_dir().into_iter().flatten().flatten());
    let folders = folders.map(|entry| canonical(&entry.path()));
    let found = folders.filter(|folder| !known.iter().any(|root| root.parent() == Some(folder)));
    let roots: BTreeSet<_> =
        found.filter_map(|it| main_file(&it, files)).chain(known.iter().cloned()).collect();
    let clues = Clues::of(text);
    let (mut fitting, others): (Vec<_>, Vec<_>) =
        roots.into_iter().partition(|it| clues.point_to(it, files));
    let count = fitting.len();
    fitting.extend(others);
    (fitting, count)
}

struct Clues<'t> {
    /// The first word of each triple.
    architectures: BTreeSet<&'t str>,
    /// Such as `WrenISD::`.
    namespaces: BTreeSet<&'t str>,
}

impl<'t> Clues<'t> {
    fn of(text: &'t str) -> Self {
        static TRIPLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:-mtriple|-march|target triple)[= "']+([a-z]\w*)"#)
                .expect("it is fixed")
        });
        static NODE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(\w+ISD::)").expect("it is fixed"));
        let all = |regex: &Regex| {
            regex
                .captures_iter(text)
                .filter_map(|it| Some(it.get(1)?.as_str()))
                .take(1000)
                .collect()
        };
        Self { architectures: all(&TRIPLE), namespaces: all(&NODE) }
    }

    fn point_to(&self, root: &Path, files: &Files) -> bool {
        let Some(folder) = root.parent() else { return false };
        let has_nodes = || {
            let texts = files.list(folder).into_iter().filter_map(|file| files.text(&file).ok());
            texts
                .into_iter()
                .any(|text| self.namespaces.iter().any(|it| text.contains(&format!("\"{it}"))))
        };
        let own = own_architectures(root, files);
        let aliases = files.text(&folder.join("../../TargetParser/Triple.cpp")).unwrap_or_default();
        let is_own = |given: &&str| {
            let meant = aliases.lines().filter(|line| line.contains(&format!("\"{given}\"")));
            let mut meant =
                meant.filter_map(|line| line.split_once("Triple::")).map(|(_, name)| word(name));
            own.iter().any(|it| given.starts_with(it))
                || meant.any(|name| own.iter().any(|it| it == name))
        };
        self.architectures.iter().any(is_own) || !self.namespaces.is_empty() && has_nodes()
    }
}

fn word(text: &str) -> &str {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
}

/// Those that the target registers, or else its name.
fn own_architectures(root: &Path, files: &Files) -> Vec<String> {
    let sources = root.with_file_name("TargetInfo").read_dir().into_iter().flatten().flatten();
    let texts: Vec<_> = sources.filter_map(|entry| files.text(&entry.path()).ok()).collect();
    let registered = texts.iter().flat_map(|text| text.split("Triple::").skip(1)).map(word);
    let name = root.file_stem().map(|stem| stem.to_string_lossy().to_lowercase());
    registered.map(str::to_owned).chain(name).filter(|it| !it.is_empty()).collect()
}
