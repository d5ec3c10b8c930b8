//! Markdown in which text from the user's files stays text.

/// Shown text is cut off here.
const WIDEST: usize = 240;

/// Paragraphs, separated by empty lines.
#[derive(Default)]
pub(super) struct Markdown(String);

impl Markdown {
    /// Adds a paragraph that is already Markdown, unless it is empty.
    pub(super) fn paragraph(&mut self, markdown: &str) {
        if !self.0.is_empty() && !markdown.is_empty() {
            self.0.push_str("\n\n");
        }
        self.0.push_str(markdown);
    }

    pub(super) fn text(&mut self, text: &str) {
        self.paragraph(&escape(text));
    }

    pub(super) fn block(&mut self, language: &str, text: &str) {
        let fence = "`".repeat(longest_backticks(text).max(2) + 1);
        self.paragraph(&format!("{fence}{language}\n{}\n{fence}", text.trim_end()));
    }

    /// Adds a list of `label: Markdown`, without the items that are empty.
    pub(super) fn facts<'a>(&mut self, facts: impl IntoIterator<Item = (&'a str, String)>) {
        let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
        let lines: Vec<_> = facts.map(|(label, value)| format!("- {label}: {value}")).collect();
        self.paragraph(&lines.join("\n"));
    }

    pub(super) fn finish(self) -> String {
        self.0
    }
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
