//! What the user can set for a root, whether in `tdls.toml`, in the editor or by a flag.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use evaluate::{Diagnostic, Severity};
pub use machine::backends::Build;
use machine::backends::{Backend, Run};

/// The oldest LLVM whose language is known.
pub const OLDEST_LLVM: u32 = 14;

/// How a root is read and checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// Searched in order.
    pub include_folders: Vec<PathBuf>,
    /// Defined before the first line.
    pub macros: Vec<String>,
    /// The major version. That of a checkout may be older than [`OLDEST_LLVM`].
    pub llvm_version: Option<u32>,
    /// `-mtriple`, `-mcpu` and the like, for samples that no `@subtarget` precedes.
    pub subtarget: Option<String>,
    /// What the root's build runs.
    pub build: Build,
    /// By the name of a diagnostic's code.
    pub levels: BTreeMap<String, Level>,
    /// The program that lowers IR.
    pub llc: Option<PathBuf>,
    /// The folder of the build's list of roots, which may hold an `llc` too.
    pub build_folder: Option<PathBuf>,
    /// Where the blocks of the target's tests are stored.
    pub recording: Option<PathBuf>,
    /// Files of samples that the root does not include, and folders of them.
    pub samples: Vec<PathBuf>,
    /// The root that probably lacks an `include` of this one, which is then no real root.
    pub host: Option<Host>,
}

/// A root beside a file that no root includes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// Canonical.
    pub root: PathBuf,
    /// All that it includes.
    pub files: BTreeSet<PathBuf>,
    /// What it would call the file in an `include`.
    pub name: String,
}

impl Settings {
    /// Adds what `weaker` sets, where this does not say otherwise.
    #[must_use]
    pub fn over(mut self, weaker: &Self) -> Self {
        extend_without_repeats(&mut self.include_folders, &weaker.include_folders);
        extend_without_repeats(&mut self.macros, &weaker.macros);
        self.llvm_version = self.llvm_version.or(weaker.llvm_version);
        self.subtarget = self.subtarget.or_else(|| weaker.subtarget.clone());
        extend_without_repeats(&mut self.samples, &weaker.samples);
        self.llc = self.llc.or_else(|| weaker.llc.clone());
        self.build_folder = self.build_folder.or_else(|| weaker.build_folder.clone());
        self.recording = self.recording.or_else(|| weaker.recording.clone());
        if !self.build.is_known() {
            self.build = weaker.build.clone();
        }
        for (code, &level) in &weaker.levels {
            self.levels.entry(code.clone()).or_insert(level);
        }
        self
    }

    /// The diagnostic as the user wants to see it, if at all.
    pub fn adjust(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        match self.levels.get(diagnostic.code.name) {
            Some(Level::Off) => return None,
            Some(Level::Warning) => diagnostic.severity = Severity::Warning,
            Some(Level::Error) => diagnostic.severity = Severity::Error,

            None => {}
        }
        Some(diagnostic)
    }
}

fn extend_without_repeats<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

/// What the user makes of a kind of diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Not shown.
    Off,
    /// Shown as a warning.
    Warning,
    /// Shown as an error.
    Error,
}

/// Accepts the name of a diagnostic's code, or says what is wrong with it.
pub fn code_name(name: &str) -> Result<String, String> {
    let names = || selector::codes().map(|code| code.name);
    if names().any(|known| known == name) {
        return Ok(name.to_owned());
    }
    Err(with_suggestion(format!("no diagnostic has the code `{name}`"), name, names()))
}

/// Accepts what `#define` would, or says what is wrong with it.
pub fn macro_name(name: &str) -> Result<String, String> {
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
        return Ok(name.to_owned());
    }
    Err(format!("`{name}` is not a macro name; TableGen's macros have no values"))
}

/// Accepts a major version of LLVM, or says what is wrong with it.
pub fn llvm_version(text: &str) -> Result<u32, String> {
    let version = text.parse().ok().filter(|&version| version >= OLDEST_LLVM);
    version.ok_or_else(|| format!("expected a major version of LLVM, {OLDEST_LLVM} or later"))
}

/// Accepts the options of a `@subtarget` line, or says what is wrong with them.
pub fn subtarget(text: &str) -> Result<String, String> {
    let outcome = selector::sample::WrittenSettings::default().read_subtarget(text, 0);
    outcome.map(|()| text.to_owned()).map_err(|problem| problem.message)
}

/// Accepts the arguments of each call of `llvm-tblgen`, or says what is wrong with one.
pub fn backends(calls: &[String]) -> Result<Build, String> {
    Ok(Build::Known(calls.iter().map(|it| backend_call(it)).collect::<Result<_, _>>()?))
}

/// Accepts the arguments of one call of `llvm-tblgen`, or says what is wrong with them.
pub fn backend_call(text: &str) -> Result<Run, String> {
    let run = Run::new(text.split_whitespace());
    let run =
        run.ok_or_else(|| format!("expected a flag such as `-gen-emitter`, found `{text}`"))?;
    // Forks have backends of their own, so only a near miss is a mistake.
    let known = Backend::ALL.iter().map(|backend| backend.flag());
    match evaluate::closest_name(run.flag(), known).filter(|_| run.backend().is_none()) {
        Some(meant) => Err(format!("no backend is `{}`; did you mean `{meant}`?", run.flag())),
        None => Ok(run),
    }
}

/// Adds "did you mean" if a candidate is close to `name`.
pub fn with_suggestion<'a>(
    message: String,
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    match evaluate::closest_name(name, candidates) {
        Some(closest) => format!("{message}; did you mean `{closest}`?"),
        None => message,
    }
}
