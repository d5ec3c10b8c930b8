//! The names by which a command's output is narrowed.

use crate::cli::Error;

/// Names in which `*` stands for any text. With none, everything is admitted.
pub(super) struct Filter<'a> {
    globs: &'a [String],
}

impl<'a> Filter<'a> {
    pub(super) fn new(globs: &'a [String]) -> Self {
        Self { globs }
    }

    pub(super) fn admits(&self, name: &str) -> bool {
        self.globs.is_empty() || self.globs.iter().any(|glob| fits(glob, name))
    }

    /// Fails if a glob fits none of `names`, since printing nothing would hide a misspelling.
    pub(super) fn require_matches(
        &self,
        kind: &str,
        names: impl Iterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        let names: Vec<_> = names.take_while(|_| !self.globs.is_empty()).collect();
        let names = || names.iter().map(AsRef::as_ref);
        let Some(glob) = self.globs.iter().find(|glob| !names().any(|name| fits(glob, name)))
        else {
            return Ok(());
        };
        let prefix = format!("{glob}*");
        let meant = names().any(|name| fits(&prefix, name)).then_some(prefix.as_str());
        let meant = names().find(|name| name.eq_ignore_ascii_case(glob)).or(meant);
        let advice = meant.or_else(|| evaluate::closest_name(glob, names()));
        let advice = advice.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        Err(Error::input(format!("no {kind} is named `{glob}`{advice}")))
    }
}

pub(super) fn fits(glob: &str, name: &str) -> bool {
    let mut parts = glob.split('*');
    let Some(rest) = name.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let rest = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(fits("R1", "R1") && fits("R*", "R") && fits("*_with_*", "A_with_b"));
        assert!(!fits("R1", "R10") && !fits("a*a", "a"));
    }

    #[test]
    fn a_name_that_fits_nothing_is_an_error() {
        let message = |glob: &str| match Filter::new(&[glob.into()])
            .require_matches("class", ["GPR", "ADDrr"].iter())
        {
            Err(Error::Input(message)) => message,
            other => format!("{other:?}"),
        };
        assert_eq!(message("G*"), "Ok(())");
        assert_eq!(message("gpr"), "no class is named `gpr`; did you mean `GPR`?");
        assert_eq!(message("ADD"), "no class is named `ADD`; did you mean `ADD*`?");
    }
}
