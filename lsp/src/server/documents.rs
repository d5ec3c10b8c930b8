//! The texts that are open in the editor.

use std::path::PathBuf;
use std::sync::Arc;

use ropey::Rope;
use tower_lsp::lsp_types::{self as lsp, TextDocumentContentChangeEvent, TextDocumentItem};

use super::root::RootId;
use super::uris::path_of;
use project::files::{canonical, is_tablegen};
use project::lines::Unit;
use project::{included_names, is_configuration};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    TableGen,
    Configuration,
    Cpp,
}

pub(super) struct Document {
    /// `None` for a text that is no file, such as an old revision. It gets only what syntax gives.
    pub(super) path: Option<PathBuf>,
    pub(super) language: Language,
    pub(super) version: i32,
    pub(super) root: Option<RootId>,
    /// The root that the user chose for it.
    pub(super) chosen_root: Option<PathBuf>,
    rope: Rope,
    /// `None` from an edit until the next [`Self::flush`].
    text: Option<Arc<str>>,
    includes: Vec<String>,
}

impl Document {
    pub(super) fn open(item: &TextDocumentItem) -> Self {
        let untitled = || {
            let name: String =
                item.uri.path().chars().filter(char::is_ascii_alphanumeric).collect();
            canonical(&std::env::temp_dir().join("tdls-untitled").join(name))
        };
        let path = path_of(&item.uri).or_else(|| (item.uri.scheme() == "untitled").then(untitled));
        let language = match &path {
            Some(path) if is_configuration(path) => Language::Configuration,
            Some(path) if is_tablegen(path) => Language::TableGen,
            _ if matches!(&*item.language_id, "c" | "cpp") => Language::Cpp,
            _ => Language::TableGen,
        };
        let rope = Rope::from_str(&item.text);
        Self {
            path,
            language,
            version: item.version,
            root: None,
            chosen_root: None,
            rope,
            text: None,
            includes: Vec::new(),
        }
    }

    pub(super) fn edit(&mut self, change: &TextDocumentContentChangeEvent, unit: Unit) {
        self.text = None;
        let Some(lsp::Range { start, end }) = change.range else {
            self.rope = Rope::from_str(&change.text);
            return;
        };
        let [start, end] =
            [start.min(end), start.max(end)].map(|it| self.character_index(it, unit));
        self.rope.remove(start..end);
        self.rope.insert(start, &change.text);
    }

    fn character_index(&self, position: lsp::Position, unit: Unit) -> usize {
        let line = position.line as usize;
        let Some(text) = self.rope.get_line(line) else { return self.rope.len_chars() };
        let bytes = unit.bytes(text.chars(), position.character as usize);
        self.rope.line_to_char(line) + text.byte_to_char(bytes)
    }

    pub(super) fn text(&self) -> Arc<str> {
        self.text.clone().unwrap_or_else(|| String::from(&self.rope).into())
    }

    /// The text, if it changed since the last call, and whether its includes did.
    pub(super) fn flush(&mut self) -> Option<(Arc<str>, bool)> {
        if self.text.is_some() {
            return None;
        }
        let text = self.text.insert(self.text()).clone();
        let includes = included_names(text.as_bytes());
        Some((text, std::mem::replace(&mut self.includes, includes) != self.includes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, [start, end]: [(u32, u32); 2], unit: Unit) -> Arc<str> {
        let item =
            TextDocumentItem::new("x:a.td".parse().unwrap(), "tablegen".into(), 1, text.into());
        let mut document = Document::open(&item);
        let range =
            lsp::Range::new(lsp::Position::new(start.0, start.1), lsp::Position::new(end.0, end.1));
        document.edit(
            &TextDocumentContentChangeEvent {
                range: Some(range),
                range_length: None,
                text: "_".into(),
            },
            unit,
        );
        document.text()
    }

    /// Another crate could turn on ropey's Unicode line breaks, since features unify.
    #[test]
    fn only_cr_and_lf_end_lines() {
        let text = "a\u{b}\u{c}\u{85}\u{2028}\u{2029}b\rc\r\nd";
        assert_eq!(&*edited(text, [(1, 0), (2, 0)], Unit::Utf16), text.replace("c\r\n", "_"));
    }

    #[test]
    fn columns_count_in_the_agreed_unit() {
        assert_eq!(&*edited("😀ab", [(0, 2), (0, 3)], Unit::Utf16), "😀_b");
        assert_eq!(&*edited("😀ab", [(0, 4), (0, 5)], Unit::Byte), "😀_b");
    }

    #[test]
    fn wild_ranges_are_clamped() {
        assert_eq!(&*edited("ab\r\ncd", [(0, 1), (0, 99)], Unit::Utf16), "a_\r\ncd");
        assert_eq!(&*edited("ab\ncd", [(9, 9), (1, 1)], Unit::Utf16), "ab\nc_");
    }
}
