//! What `llc` is told, by its command line and by the function that it compiles.

use std::collections::BTreeMap;

/// The options of `llc` that bear on selection besides `-mtriple`, `-mcpu` and `-mattr`. Where the
/// values are listed, they are in the order of LLVM's enumerators.
pub const OPTIONS: [(&str, &[&str]); 6] = [
    ("march", &[]),
    ("target-abi", &[]),
    ("relocation-model", &["static", "pic", "dynamic-no-pic", "ropi", "rwpi", "ropi-rwpi"]),
    ("code-model", &["tiny", "small", "kernel", "medium", "large"]),
    ("float-abi", &["default", "soft", "hard"]),
    ("O", &["0", "1", "2", "3"]),
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Invocation {
    pub triple: String,
    pub cpu: String,
    pub features: String,
    /// By the names in [`OPTIONS`].
    pub options: BTreeMap<String, String>,
    pub attributes: BTreeMap<String, String>,
}

impl Invocation {
    pub(crate) fn option(&self, name: &str) -> &str {
        self.options.get(name).map_or("", String::as_str)
    }

    /// The enumerator that an option chooses, if it is given.
    pub(crate) fn choice(&self, name: &str) -> Option<usize> {
        let (_, values) = OPTIONS.iter().find(|(known, _)| *known == name)?;
        values.iter().position(|value| *value == self.option(name))
    }

    pub(crate) fn optimization_level(&self) -> usize {
        self.choice("O").unwrap_or(2)
    }

    /// `llc` hands `-mcpu` and `-mattr` to a function as attributes too, after the function's own.
    pub(crate) fn attribute(&self, name: &str) -> Option<String> {
        let own = self.attributes.get(name).cloned();
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        match (name, own) {
            ("target-cpu", None) => given(&self.cpu),
            ("target-features", None) => given(&self.features),
            ("target-features", Some(own)) if !self.features.is_empty() => {
                Some(format!("{own},{}", self.features))
            }
            (_, own) => own,
        }
    }
}
