//! What the analyses report, and where.

use rowan::TextRange;

use crate::File;

/// A range of a file's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// One of the program's files.
    pub file: File,
    /// In bytes.
    pub range: TextRange,
}

/// How much a diagnostic matters, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The build fails.
    Error,
    /// The build passes, but probably not as meant.
    Warning,
    /// Output that the program asked for, with `dump`.
    Note,
}

/// A kind of diagnostic. Users turn kinds off by name, so a name never changes.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Code {
    /// As users write it.
    pub name: &'static str,
    /// Unless the diagnostic or the user says otherwise.
    pub severity: Severity,
    /// One sentence for the reference.
    pub summary: &'static str,
}

/// Declares the codes of one area, and `CODES`, the list of them.
#[doc(hidden)]
#[macro_export]
macro_rules! declare_codes {
    ($($constant:ident = $severity:ident $name:literal $summary:literal;)*) => {
        $(#[doc = $summary] pub static $constant: $crate::Code =
            $crate::Code { name: $name, severity: $crate::Severity::$severity, summary: $summary };)*

        /// Every code that this area reports.
        pub static CODES: &[&$crate::Code] = &[$(&$constant),*];
    };
}

/// A message about a place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// Its kind.
    pub code: &'static Code,
    /// The code's severity, unless the LLVM version makes it stricter.
    pub severity: Severity,
    /// Plain text, with names in backticks.
    pub message: String,
    /// Where the user's mistake stands.
    pub place: Place,
    /// Other places that explain it.
    pub notes: Vec<Note>,
    /// Alternatives, the likeliest first.
    pub fixes: Vec<Fix>,
}

/// A related place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    /// Where to look.
    pub place: Place,
    /// What is there.
    pub message: String,
}

/// An edit that probably mends the mistake.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    /// For a menu.
    pub title: String,
    /// The text to replace.
    pub place: Place,
    /// The text to put there.
    pub replacement: String,
}

impl Diagnostic {
    /// With the code's severity.
    pub fn new(code: &'static Code, place: Place, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity,
            message: message.into(),
            place,
            notes: Vec::new(),
            fixes: Vec::new(),
        }
    }

    /// Adds a related place.
    #[must_use]
    pub fn with_note(mut self, place: Place, message: impl Into<String>) -> Self {
        self.notes.push(Note { place, message: message.into() });
        self
    }

    /// Adds an edit that probably mends it.
    #[must_use]
    pub fn with_fix(
        mut self,
        title: impl Into<String>,
        place: Place,
        replacement: impl Into<String>,
    ) -> Self {
        self.fixes.push(Fix { title: title.into(), place, replacement: replacement.into() });
        self
    }

    /// Whether the build would fail.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The candidate that `name` is most likely a misspelling of.
///
/// Ties go to the first in byte order, so the order of the candidates does not matter.
pub fn closest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST: usize = 200;
    if name.len() > LONGEST {
        return None;
    }
    let allowed = (name.len() / 3).clamp(1, 3);
    let lower_case = name.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| {
            (strsim::osa_distance(&lower_case, &candidate.to_ascii_lowercase()), candidate)
        })
        .filter(|&(distance, _)| distance <= allowed && distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}
