//! What the user says of a subtarget.

use std::collections::BTreeMap;
use std::fmt;

use machine::UnknownName;

use crate::cpp::{CppPlace, Invocation};

/// With a triple, these mean what they mean to `llc`. Without one, the processor and the features
/// are all that is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Empty for none.
    pub triple: String,
    /// Empty for none.
    pub cpu: String,
    /// As in `-mattr`: `+a,-b`.
    pub features: String,
    /// The other options of `llc`, by their names in [`crate::cpp::OPTIONS`]. A test may also set
    /// the target's own, to numbers.
    pub options: BTreeMap<String, String>,
    /// Those of the function. One such as `optsize` has an empty value.
    pub attributes: BTreeMap<String, String>,
    /// The answers of C++ that is not to be run.
    pub assumptions: Vec<(String, bool)>,
}

impl Settings {
    /// The `@subtarget` and `@assume` lines that put these settings in force.
    pub fn directives(&self) -> Vec<String> {
        let assumptions =
            self.assumptions.iter().map(|(name, value)| format!("@assume {name}={value}"));
        [format!("@subtarget {self}").trim_end().to_owned()]
            .into_iter()
            .chain(assumptions)
            .collect()
    }

    /// With more features, which win over those before them.
    #[must_use]
    pub fn with_features(&self, more: &str) -> Settings {
        let separator = if self.features.is_empty() || more.is_empty() { "" } else { "," };
        Settings { features: format!("{}{separator}{more}", self.features), ..self.clone() }
    }

    /// With nothing else given.
    #[must_use]
    pub fn with_triple(&self, triple: &str) -> Settings {
        Settings { triple: triple.to_owned(), ..self.clone() }
    }

    pub(crate) fn names_triple(&self) -> bool {
        !self.triple.is_empty() || self.options.contains_key("march")
    }

    /// Whether they say nothing of the machine.
    pub(crate) fn is_open(&self) -> bool {
        !self.names_triple() && self.cpu.is_empty() && self.features.is_empty()
    }

    pub(super) fn invocation(&self) -> Invocation {
        let Settings { triple, cpu, features, options, attributes, .. } = self.clone();
        Invocation { triple, cpu, features, options, attributes }
    }
}

/// The options as a `@subtarget` line has them.
impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let main = [("mtriple", &self.triple), ("mcpu", &self.cpu), ("mattr", &self.features)];
        let others = self.options.iter().map(|(name, value)| (name.as_str(), value));
        let given = main.into_iter().chain(others).filter(|(_, value)| !value.is_empty());
        let options = given.map(|(name, value)| match name {
            "O" => format!("-O{value}"),
            _ => format!("-{name}={value}"),
        });
        let attributes = self.attributes.iter().map(|(name, value)| match value.is_empty() {
            true => format!("-attribute={name}"),
            false => format!("-attribute={name}={value}"),
        });
        formatter.write_str(&options.chain(attributes).collect::<Vec<_>>().join(" "))
    }
}

/// Why settings give no subtarget.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum SettingsError {
    UnknownName(UnknownName),
    ForeignTriple {
        given: String,
        known: Vec<String>,
    },
    /// The target's C++ reports a fatal error.
    Refused {
        message: String,
        place: Option<CppPlace>,
    },
}

impl fmt::Display for SettingsError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SettingsError::UnknownName(unknown) => unknown.fmt(formatter),
            SettingsError::ForeignTriple { given, known } => {
                let known = known.join("`, `");
                write!(
                    formatter,
                    "`{given}` is no architecture of this target, which has `{known}`"
                )
            }
            SettingsError::Refused { message, place } => {
                write!(formatter, "llc would refuse this subtarget: {message}")?;
                place.iter().try_for_each(|place| write!(formatter, " ({place})"))
            }
        }
    }
}

impl std::error::Error for SettingsError {}
