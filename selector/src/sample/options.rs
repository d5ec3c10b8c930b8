//! The options that choose a subtarget: in a `@subtarget` line, or on a command line of `llc`.

use std::collections::BTreeMap;

use evaluate::closest_name;

use super::comments::words;
use super::log::Plain;
use super::{Problem, Word};
use crate::cpp::OPTIONS;
use crate::subtarget::Settings;

/// What holds for a sample. The ranges are those of the text that the settings came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WrittenSettings {
    /// Of `-mtriple`.
    pub triple: Option<Word>,
    /// Of `-mcpu`.
    pub cpu: Option<Word>,
    /// Each with its sign.
    pub features: Vec<Word>,
    options: BTreeMap<String, String>,
    attributes: BTreeMap<String, String>,
    /// Each name of an `@assume`, with its value.
    pub assumptions: Vec<(Word, bool)>,
    /// The options of the `@subtarget` that is in force. If none is, the user's default applies.
    pub subtarget: Option<std::ops::Range<usize>>,
    /// A line above could not be read, so an answer might be to another question than the user's.
    pub is_broken: bool,
}

/// The options of a `@subtarget` line, without their dashes.
pub fn option_names() -> impl Iterator<Item = &'static str> + Clone {
    let others = OPTIONS.into_iter().map(|(name, _)| name);
    ["mtriple", "mcpu", "mattr"].into_iter().chain(others).chain(["attribute"])
}

impl From<&WrittenSettings> for Settings {
    fn from(written: &WrittenSettings) -> Settings {
        let text = |word: &Option<Word>| word.iter().map(|word| word.text.as_str()).collect();
        let features: Vec<&str> =
            written.features.iter().map(|feature| feature.text.as_str()).collect();
        Settings {
            triple: text(&written.triple),
            cpu: text(&written.cpu),
            features: features.join(","),
            options: written.options.clone(),
            attributes: written.attributes.clone(),
            assumptions: written
                .assumptions
                .iter()
                .map(|(name, value)| (name.text.clone(), *value))
                .collect(),
        }
    }
}

/// `-name=value`, `-name` or `-O2`, with one dash or two.
pub fn split_option(word: &str) -> Option<(&str, Option<&str>)> {
    let option = word.strip_prefix('-')?;
    let option = option.strip_prefix('-').unwrap_or(option);
    Some(match option.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None if option.len() == 2 && option.starts_with('O') => ("O", Some(&option[1..])),
        None => (option, None),
    })
}

/// `llc`, in any folder, with a version or an extension.
pub fn is_llc(word: &str) -> bool {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe");
    let is_version = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || c == '.');
    name == "llc" || name.strip_prefix("llc-").is_some_and(is_version)
}

/// The settings of the `llc` command line among pasted text. A crash report's own comes first, and
/// otherwise the last before the DAGs.
pub fn pasted_settings(text: &str) -> Option<WrittenSettings> {
    let plain = Plain::new(text);
    let read = |line: &str| {
        let words = line.split_whitespace().map(|word| word.replace(['"', '\'', '`'], ""));
        let mut arguments = words.skip_while(|word| !is_llc(word)).skip(1);
        let mut settings = WrittenSettings::default();
        while let Some(word) = arguments.next().filter(|word| !["|", "&&", ";"].contains(&&**word))
        {
            let Some((name, value)) = split_option(&word) else { continue };
            if option_names().any(|known| known == name)
                && let Some(value) = value.map(str::to_owned).or_else(|| arguments.next())
            {
                // That `llc` took the value, so it is a fork's own, and the other options hold.
                _ = settings.set(name, Word::at(&value, 0));
            }
        }
        Some(settings).filter(|settings| *settings != WrittenSettings::default())
    };
    let reported = plain.lines().find(|line| line.contains("Program arguments:"));
    let before = plain.lines_before_nodes().rev().chain(plain.lines());
    reported.map_or_else(|| before.into_iter().find_map(read), read)
}

impl WrittenSettings {
    /// Reads `-mtriple=TRIPLE -mattr=+a,-b`, which starts at `offset` of its file.
    pub fn read_subtarget(&mut self, text: &str, offset: usize) -> Result<(), Problem> {
        self.subtarget = Some(offset..offset + text.len());
        for word in words(text, offset) {
            let dashed = format!("-{}", word.text.trim_start_matches('-'));
            let (name, value) = split_option(&dashed).unwrap_or_default();
            let spelled = word.text.split('=').next().unwrap_or_default();
            match (option_names().any(|known| known == name), value) {
                (true, Some(value)) => {
                    self.set(name, Word::at(value, word.range.end - value.len()))?
                }
                (true, None) => {
                    let message = format!("`{spelled}` takes its value after `=`");
                    return Err(Problem::new(word.range, message));
                }
                (false, _) => {
                    let range = word.range.start..word.range.start + spelled.len();
                    let message = format!(
                        "expected an option such as `-mtriple=TRIPLE`, `-mcpu=NAME` or `-mattr=+FEATURE`, found `{spelled}`"
                    );
                    let suggestion =
                        closest_name(name, option_names()).map(|name| format!("-{name}"));
                    return Err(Problem::new(range, message).suggest(suggestion.as_deref()));
                }
            }
        }
        Ok(())
    }

    /// Sets one of the [`option_names`].
    pub fn set(&mut self, name: &str, value: Word) -> Result<(), Problem> {
        match name {
            "mtriple" => self.triple = Some(value),
            "mcpu" => self.cpu = Some(value),
            "mattr" => {
                let mut start = value.range.start;
                for feature in value.text.split(',') {
                    self.features.extend((!feature.is_empty()).then(|| Word::at(feature, start)));
                    start += feature.len() + 1;
                }
            }
            "attribute" => {
                let (name, value) = value.text.split_once('=').unwrap_or((&value.text, ""));
                self.attributes.insert(name.to_owned(), value.to_owned());
            }
            _ => {
                let known = OPTIONS.iter().find(|(known, _)| *known == name);
                let values = known.map_or(&[][..], |(_, values)| values);
                if !values.is_empty() && !values.contains(&value.text.as_str()) {
                    let message = format!("`-{name}` takes one of `{}`", values.join("`, `"));
                    return Err(Problem::new(value.range, message));
                }
                if !value.text.is_empty() {
                    self.options.insert(name.to_owned(), value.text);
                }
            }
        }
        Ok(())
    }

    /// Reads one or more of `NAME=true` and `NAME=false`. A C++ name may hold commas and spaces.
    pub fn read_assumptions(&mut self, text: &str, offset: usize) -> Result<(), Problem> {
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches([' ', '\t', ',']);
            let start = offset + text.len() - rest.len();
            let found = rest.match_indices('=').find_map(|(at, _)| {
                let after = rest[at + 1..].trim_start();
                let (value, after) = match after.strip_prefix("true") {
                    Some(after) => (true, after),
                    None => (false, after.strip_prefix("false")?),
                };
                let name = rest[..at].trim_end();
                let is_whole = after.is_empty() || after.starts_with([' ', '\t', ',']);
                (is_whole && !name.is_empty()).then_some((name, value, after))
            });
            let Some((name, value, after)) = found else {
                let message = "an assumption reads `NAME=true` or `NAME=false`";
                return Err(Problem::new(start..offset + text.len(), message));
            };
            self.assumptions.retain(|(earlier, _)| earlier.text != name);
            self.assumptions.push((Word::at(name, start), value));
            rest = after;
            if rest.trim_matches([' ', '\t', ',']).is_empty() {
                return Ok(());
            }
        }
    }
}
