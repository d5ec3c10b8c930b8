//! The formatter. It mends indentation and spacing, and leaves all else to the author.
//!
//! Only spaces and tabs change: no line is broken or joined. Where TableGen is commonly written in
//! two ways, the way that the text already has is kept.

mod indentation;
mod page;
mod spacing;
#[cfg(test)]
mod tests;

use page::Page;
use rowan::{TextRange, TextSize};

use crate::{Parse, SyntaxKind};

/// Replaces blanks within one line, or adds the last line's end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The blanks to take out.
    pub range: TextRange,
    /// What to put in.
    pub text: String,
}

/// The edits that format a text, in order. `None` if it has syntax errors.
pub fn edits(parse: &Parse) -> Option<Vec<Edit>> {
    if !parse.errors().is_empty() {
        return None;
    }
    let (root, text) = (parse.syntax(), parse.syntax().to_string());
    let mut page = Page::new(&root, &text);
    if is_generated(&page) {
        return Some(Vec::new());
    }
    let mut edits = indentation::edits(&root, &mut page);
    edits.extend(spacing::edits(&page));
    edits.extend(line_ends(&page));
    edits.retain(|edit| text[edit.range] != edit.text);
    edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    Some(edits)
}

/// `text` after `edits`, which are in order.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = TextSize::new(0);
    for edit in edits {
        result.push_str(&text[TextRange::new(done, edit.range.start())]);
        result.push_str(&edit.text);
        done = edit.range.end();
    }
    result + &text[done.into()..]
}

/// Whether the opening comments ask that the text not be edited. Its generator would undo our work.
fn is_generated(page: &Page<'_>) -> bool {
    let mut comments = page.tokens.iter().take_while(|token| token.kind.is_comment());
    comments.any(|comment| page.text[comment.range].to_ascii_lowercase().contains("do not edit"))
}

/// Removes trailing blanks, and ends the last line as the first one ends.
fn line_ends(page: &Page<'_>) -> Vec<Edit> {
    let end_of_text = TextSize::of(page.text);
    let mut edits = Vec::new();
    for &whitespace in &page.whitespace {
        let mut start = whitespace.start();
        for piece in page.text[whitespace].split(['\n', '\r']) {
            let range = TextRange::at(start, TextSize::of(piece));
            if range.end() < whitespace.end() || range.end() == end_of_text {
                edits.push(Edit { range, text: String::new() });
            }
            start = range.end() + TextSize::new(1);
        }
    }
    let last = page.tokens.last().filter(|last| last.kind != SyntaxKind::Inactive);
    if last.is_some_and(|last| !page.text[last.range.end().into()..].contains(['\n', '\r'])) {
        let first_end = page.text.find(['\n', '\r']).map_or("\n", |start| &page.text[start..]);
        let line_end =
            ["\r\n", "\r"].into_iter().find(|it| first_end.starts_with(it)).unwrap_or("\n");
        edits.push(Edit { range: TextRange::empty(end_of_text), text: line_end.to_owned() });
    }
    edits
}
