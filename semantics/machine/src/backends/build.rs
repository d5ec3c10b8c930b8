//! What the build of a root runs, and what that makes of a finding.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Backend, usage};
use crate::{Finding, codes};
use evaluate::{Diagnostic, Place, Severity, TextRange, World};

/// One call of `llvm-tblgen`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    /// The flag that chooses the backend, with one dash.
    flag: String,
    /// The other flags, without dashes, and their values.
    options: Vec<(String, String)>,
}

impl Run {
    /// From the arguments of the call. `None` if none of them chooses a backend.
    pub fn new<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut flag = None;
        let mut options = Vec::new();
        let mut arguments = arguments.into_iter().peekable();
        while let Some(argument) = arguments.next() {
            let name = argument.trim_start_matches('-');
            if name.starts_with("gen-") {
                flag = Some(format!("-{name}"));
            } else if name != argument {
                let is_value = |next: &&str| !next.starts_with('-');
                let (name, value) = (name.split_once('='))
                    .unwrap_or_else(|| (name, arguments.next_if(is_value).unwrap_or_default()));
                options.push((name.to_owned(), value.trim_matches('"').to_owned()));
            }
        }
        Some(Self { flag: flag?, options })
    }

    /// The flag that chooses its backend, such as `-gen-asm-writer`.
    pub fn flag(&self) -> &str {
        &self.flag
    }

    /// `None` if tdls does not check that backend.
    pub fn backend(&self) -> Option<Backend> {
        Backend::from_flag(&self.flag)
    }

    /// The value of an option, such as `sdnode-namespace` or `intrinsic-prefix`.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().rfind(|(it, _)| it == name).map(|(_, value)| value.as_str())
    }

    /// The index in `AssemblyWriters` or `AssemblyParsers` that it generates.
    pub fn number(&self) -> usize {
        let text = self.option("asmwriternum").or_else(|| self.option("asmparsernum"));
        text.and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    /// The names that `-combiners` gives.
    pub fn combiners(&self) -> impl Iterator<Item = &str> {
        let lists = self.options.iter().filter(|(name, _)| name == "combiners");
        lists.flat_map(|(_, list)| list.split(',')).filter(|name| !name.is_empty())
    }
}

/// The calls of `llvm-tblgen` that the build makes for one root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Build {
    /// Nothing says, so a backend counts where the description uses its records.
    #[default]
    Unknown,
    /// From `CMakeLists.txt`, or from the setting `backends`.
    Known(Arc<[Run]>),
}

impl Build {
    /// From the arguments of each call, such as `-gen-asm-writer -asmwriternum=1`.
    pub fn of<'a>(calls: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Known(calls.into_iter().filter_map(|it| Run::new(it.split_whitespace())).collect())
    }

    /// Whether something says what the build runs.
    pub fn is_known(&self) -> bool {
        *self != Self::Unknown
    }

    fn calls(&self) -> &[Run] {
        match self {
            Self::Unknown => &[],
            Self::Known(runs) => runs,
        }
    }

    /// The calls of `backend`, for their options. An unknown build has none.
    pub fn runs_of(&self, backend: Backend) -> impl Iterator<Item = &Run> {
        self.calls().iter().filter(move |run| run.backend() == Some(backend))
    }

    /// Whether the build runs `backend`, or is taken to.
    pub fn runs(&self, backend: Backend, world: &World) -> bool {
        match self {
            Self::Unknown => usage::is_used(backend, world),
            Self::Known(_) => self.runs_of(backend).next().is_some(),
        }
    }

    /// Like [`Self::runs`], but records that another backend also reads are no evidence.
    pub(crate) fn surely_runs(&self, backend: Backend, world: &World) -> bool {
        match self {
            Self::Unknown => usage::has_own_settings(backend, world),
            Self::Known(_) => self.runs(backend, world),
        }
    }

    /// The flags of the backends that it runs and tdls does not check, each once.
    pub fn unchecked(&self, world: &World) -> Vec<&str> {
        let is_unchecked = |run: &&Run| match run.backend() {
            Some(Backend::Disassembler) => !crate::encoding::has_generic_decoder(world),
            backend => backend.is_none(),
        };
        let flags = self.calls().iter().filter(is_unchecked).map(Run::flag);
        flags.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// An error if the build is known to run a backend that needs a `Target`, and there is none.
    pub fn missing_target(&self, world: &World) -> Option<Diagnostic> {
        use Backend::{IntrinsicEnums, IntrinsicImpl};
        let mut backends = self.calls().iter().filter_map(Run::backend);
        let backend = backends.find(|it| {
            ![IntrinsicEnums, IntrinsicImpl, Backend::SearchableTables, Backend::CallingConv]
                .contains(it)
        })?;
        let is_missing = world.class("Target").is_some()
            && world.derived_in_order("Target").next().is_none()
            && !world.has_errors();
        let place = Place { file: world.program().root().file, range: TextRange::default() };
        let message =
            format!("the build runs `{backend}`, which needs a record of the class `Target`");
        is_missing.then(|| Diagnostic::new(&codes::BAD_TARGET, place, message))
    }

    /// Gives each finding its severity: an error stays one if a backend that rejects it runs, and
    /// else becomes a warning.
    pub fn weigh(&self, world: &World, findings: Vec<Finding>) -> Vec<Finding> {
        let mut known = FxHashMap::default();
        let mut runs = |&it: &Backend| *known.entry(it).or_insert_with(|| self.runs(it, world));
        let weigh = |finding: Finding| match finding.backends() {
            [first, ..] if finding.severity() == Severity::Error => {
                if finding.backends().iter().any(&mut runs) {
                    return finding;
                }
                let reason = match self {
                    Self::Unknown => format!("an error if the build runs `{first}`"),
                    Self::Known(_) => format!("an error once the build runs `{first}`"),
                };
                finding.softened(&reason)
            }
            _ => finding,
        };
        findings.into_iter().map(weigh).collect()
    }
}
