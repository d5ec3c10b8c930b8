//! Seeded edits of the test programs.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::{PROGRAMS, diagnostics, records};
use crate::fixture;

pub(super) fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Clone, Debug)]
pub(super) struct Edit {
    kind: u8,
    at: Index,
    from: Index,
}

pub(super) fn edits(most: usize) -> impl Strategy<Value = Vec<Edit>> {
    let edit = (0..8u8, any::<Index>(), any::<Index>()).prop_map(|(kind, at, from)| Edit {
        kind,
        at,
        from,
    });
    proptest::collection::vec(edit, 1..=most)
}

impl Edit {
    /// Most edits keep the text well formed, so that they reach the evaluator.
    pub(super) fn apply(&self, text: &str) -> String {
        let is_word = |part: &&str| part.starts_with(|first: char| first.is_ascii_alphanumeric());
        let mut parts: Vec<&str> = match self.kind {
            0..3 => text.split_inclusive('\n').collect(),
            _ => {
                let runs = text.as_bytes().chunk_by(|a, b| {
                    (a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()) || !b.is_ascii()
                });
                runs.map(|run| str::from_utf8(run).unwrap()).collect()
            }
        };
        if parts.is_empty() {
            return String::new();
        }
        let (at, from) = (self.at.index(parts.len()), self.from.index(parts.len()));
        match self.kind {
            0 | 3 => _ = parts.remove(at),
            1 | 4 => parts.insert(at, parts[from]),
            2 => parts.insert(at, "def;\n"),
            _ => {
                // A word for a word, or a number for a number.
                let Some(at) = (at..parts.len()).find(|&at| is_word(&parts[at])) else {
                    return text.into();
                };
                let first = |part: &str| {
                    (part.as_bytes()[0].is_ascii_digit(), part.as_bytes()[0].is_ascii_uppercase())
                };
                let alike = parts[from..]
                    .iter()
                    .copied()
                    .filter(is_word)
                    .find(|part| first(part) == first(parts[at]));
                parts[at] = alike.unwrap_or("0");
            }
        }
        parts.concat()
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn a_mutated_program_is_evaluated_or_explained(program in 0..PROGRAMS.len(), edits in edits(6)) {
        let text = edits.iter().fold(PROGRAMS[program].1.to_owned(), |text, edit| edit.apply(&text));
        let world = fixture::world(&text);
        // Rendering also shows that each place lies in the text.
        let (records, diagnostics) = (records(&world), diagnostics(&world));
        prop_assert!(world.has_errors() || !records.contains("<error>"), "a value failed in silence:\n{text}\n{diagnostics}");
    }
}
