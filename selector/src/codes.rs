//! Every diagnostic code, and the reference that lists them.

use evaluate::Code;

/// The codes of each area, under the heading that it has in the reference.
fn areas() -> [(&'static str, &'static [&'static Code]); 4] {
    [
        ("The language", evaluate::CODES),
        ("[Registers, instructions and subtargets](target-checks.md)", machine::CODES),
        ("[Patterns](pattern-checks.md)", patterns::CODES),
        ("[Samples](selection.md)", crate::sample::codes::CODES),
    ]
}

/// The codes of all areas.
pub fn codes() -> impl Iterator<Item = &'static Code> {
    areas().into_iter().flat_map(|(_, codes)| codes).copied()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fmt::Write;

    use super::{areas, codes};

    const INTRODUCTION: &str = "\
# Diagnostics

<!-- Generated from the tables of codes. Refresh with `UPDATE_EXPECT=1 cargo test -p tdls-selector reference`. -->

Each diagnostic has a code, which never changes. `--allow CODE` turns one off and `--deny CODE` makes it an error. The
table `diagnostics` of [`tdls.toml` or the editor's settings](configuration.md) does the same.

The checks beyond the language run only if the program defines a `Target`. They leave out a record that an error
of the language has broken, and what rests on it. In the editor, patterns are checked once a file is open that bears on
them.
";

    #[test]
    fn the_reference_lists_every_code() {
        let mut text = INTRODUCTION.to_owned();
        for (heading, codes) in areas() {
            write!(text, "\n## {heading}\n\n| Code | Severity | Meaning |\n|---|---|---|\n")
                .unwrap();
            for code in codes {
                let severity = format!("{:?}", code.severity).to_lowercase();
                writeln!(
                    text,
                    "| `{}` | {severity} | {} |",
                    code.name,
                    code.summary.replace('|', "\\|")
                )
                .unwrap();
            }
        }
        expect_test::expect_file!["../../docs/diagnostics.md"].assert_eq(&text);
    }

    #[test]
    fn no_two_codes_share_a_name() {
        let mut names = BTreeSet::new();
        assert_eq!(codes().map(|code| code.name).find(|name| !names.insert(*name)), None);
    }
}
