//! Markdown in which text from the user's files stays text.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::{Captures, Regex};

/// Shown text is cut off here.
const WIDEST: usize = 240;

/// Paragraphs, separated by empty lines.
#[derive(Default)]
pub(super) struct Markdown {
    text: String,
    /// Whether lists are whole, for a reader who has asked for all.
    is_whole: bool,
    is_abridged: bool,
    /// Each fact as plain text, by its label.
    pub(super) data: IndexMap<String, Vec<String>>,
}

impl Markdown {
    pub(super) fn whole() -> Self {
        Self { is_whole: true, ..Self::default() }
    }

    /// Whether a list was cut short.
    pub(super) fn is_abridged(&self) -> bool {
        self.is_abridged
    }

    /// Adds a fact that has many items, and shows the first few.
    pub(super) fn list(
        &mut self,
        label: &str,
        items: impl IntoIterator<Item = String>,
        limit: usize,
    ) {
        let items: Vec<_> = items.into_iter().collect();
        self.is_abridged |= !self.is_whole && items.len() > limit;
        self.item(
            label,
            &some(items.iter().cloned(), if self.is_whole { usize::MAX } else { limit }),
        );
        self.data.insert(
            label.to_owned(),
            items.iter().map(|item| plain(item).replace('`', "")).collect(),
        );
    }

    /// Adds a numbered list, and shows the first few.
    pub(super) fn steps(&mut self, label: &str, items: Vec<String>, limit: usize) {
        let limit = if self.is_whole { usize::MAX } else { limit };
        self.is_abridged |= items.len() > limit;
        let lines: Vec<_> = (1..)
            .zip(&items)
            .take(limit)
            .map(|(number, item): (usize, _)| format!("{number}. {item}"))
            .collect();
        self.paragraph(&lines.join("\n"));
        self.data.insert(
            label.to_owned(),
            items.iter().map(|item| plain(item).replace('`', "")).collect(),
        );
    }

    fn item(&mut self, label: &str, value: &str) {
        let line = format!("- {label}: {value}");
        match self.text.rsplit('\n').next() {
            _ if value.is_empty() => {}
            Some(last) if last.starts_with("- ") => self.text += &format!("\n{line}"),
            _ => self.paragraph(&line),
        }
    }

    /// Adds a paragraph that is already Markdown, unless it is empty.
    pub(super) fn paragraph(&mut self, markdown: &str) {
        if !self.text.is_empty() && !markdown.is_empty() {
            self.text.push_str("\n\n");
        }
        self.text.push_str(markdown);
    }

    pub(super) fn text(&mut self, text: &str) {
        self.paragraph(&escape(text));
    }

    pub(super) fn block(&mut self, language: &str, text: &str) {
        self.paragraph(&fenced(language, text));
    }

    /// Adds a list of `label: Markdown`, without the items that are empty.
    pub(super) fn facts<'a>(&mut self, facts: impl IntoIterator<Item = (&'a str, String)>) {
        for (label, value) in facts.into_iter().filter(|(_, value)| !value.is_empty()) {
            self.list(label, [value], 1);
        }
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}

/// For a reader that cannot show Markdown: the same without fences, links and escapes.
pub fn plain(markdown: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`[^`]*`|\\([[:punct:]])|\[((?:\\.|[^\]\\])*)\]\(<[^>]*>\)")
            .expect("it is well formed")
    });
    let (mut text, mut fence) = (String::new(), None);
    for line in markdown.split_inclusive('\n') {
        let ticks = line.len() - line.trim_start_matches('`').len();
        if ticks >= fence.unwrap_or(3) && !line[ticks..].contains('`') {
            fence = fence.xor(Some(ticks));
        } else if fence.is_some() {
            text += line;
        } else {
            text += &MARKUP.replace_all(line, |found: &Captures| match found.get(2) {
                Some(label) => plain(label.as_str()),
                None => found.get(1).map_or(&found[0], |it| it.as_str()).to_owned(),
            });
        }
    }
    text
}

pub(super) fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

fn longest_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// A text on one line, and no longer than fits a popup.
pub(super) fn abridge(text: &str) -> String {
    let end = text.floor_char_boundary(WIDEST);
    let lines: Vec<_> = text[..end].split(['\n', '\r']).map(str::trim).collect();
    lines.join(" ") + if end < text.len() { "…" } else { "" }
}

pub(super) fn code(text: impl AsRef<str>) -> String {
    let text = abridge(text.as_ref());
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    let space = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

/// The first few items, and how many more there are.
pub(super) fn some(items: impl IntoIterator<Item = String>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(limit).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub(super) fn codes(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    some(items.into_iter().map(code), 12)
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for line in text.split(['\n', '\r']).map(str::trim) {
        let is_word = |index: Option<usize>| {
            index
                .and_then(|index| line.as_bytes().get(index))
                .is_some_and(u8::is_ascii_alphanumeric)
        };
        let after_digits =
            line.len() - line.trim_start_matches(|it: char| it.is_ascii_digit()).len();
        for (index, character) in line.char_indices() {
            let is_special = match character {
                '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' => true,
                '_' => !(is_word(index.checked_sub(1)) && is_word(Some(index + 1))),
                '#' | '-' | '+' | '=' => index == 0,
                '.' | ')' => index > 0 && index == after_digits,
                _ => false,
            };
            if is_special {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped.push('\n');
    }
    escaped.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::{Markdown, code, escape};

    #[test]
    fn text_cannot_become_markup() {
        assert_eq!(escape("![a](b) <img> _x_ a_b"), r"!\[a\](b) \<img\> \_x\_ a_b");
        assert_eq!(escape("# a\n    - b\n1. c - d."), "\\# a\n\\- b\n1\\. c - d.");
    }

    #[test]
    fn code_cannot_close_its_fence() {
        assert_eq!(code("a`b\n\nc"), "`` a`b  c ``");
        let mut markdown = Markdown::default();
        markdown.block("text", "```");
        assert_eq!(markdown.finish(), "````text\n```\n````");
    }
}
