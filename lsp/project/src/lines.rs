//! Lines and columns. A line ends at LF, CRLF or a lone CR, as in both TableGen and LSP.

use std::ops::Range;
use std::sync::Arc;

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Bytes of UTF-8.
    Byte,
    /// Code units of UTF-16.
    Utf16,
    /// Code points.
    Character,
}

impl Unit {
    fn width(self, character: char) -> usize {
        match self {
            Self::Byte => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Character => 1,
        }
    }

    /// The length of `text` in this unit.
    pub fn count(self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { text.chars().map(|it| self.width(it)).sum() }
    }

    /// The bytes that the first `column` units of a line take, rounded down to a character.
    pub fn bytes(self, line: impl Iterator<Item = char>, mut column: usize) -> usize {
        let within = line.take_while(|&character| {
            let rest = column.checked_sub(self.width(character));
            column = rest.unwrap_or(0);
            rest.is_some() && !matches!(character, '\n' | '\r')
        });
        within.map(char::len_utf8).sum()
    }
}

/// How a line that is added to `text` should end.
pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// A text and the starts of its lines. Whatever lies outside the text is moved to its nearest end.
#[derive(Debug)]
pub struct Lines {
    text: Arc<str>,
    starts: Vec<u32>,
}

impl Lines {
    /// Finds the lines.
    pub fn new(text: Arc<str>) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&end| bytes[end] == b'\n' || bytes.get(end + 1) != Some(&b'\n'));
        let starts = std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect();
        Self { text, starts }
    }

    /// The whole text.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The bytes of a line, without its end.
    pub fn range(&self, line: usize) -> Range<usize> {
        let start_of =
            |line: usize| self.starts.get(line).map_or(self.text.len(), |&it| it as usize);
        let start = start_of(line);
        start..start + self.text[start..start_of(line + 1)].trim_end_matches(['\n', '\r']).len()
    }

    /// Both counted from 0.
    pub fn line_and_column(&self, offset: usize, unit: Unit) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start as usize <= offset) - 1;
        (line, unit.count(&self.text[self.starts[line] as usize..offset]))
    }

    /// The byte at a line and column, both counted from 0.
    pub fn offset(&self, line: usize, column: usize, unit: Unit) -> usize {
        let range = self.range(line);
        range.start + unit.bytes(self.text[range].chars(), column)
    }
}

#[cfg(test)]
mod tests {
    use super::{Lines, Unit};

    #[test]
    fn every_line_end_counts_once() {
        let lines = Lines::new("a\r\nb\rc\nd\u{2028}e".into());
        let found = [3, 5, 7, 11].map(|offset| lines.line_and_column(offset, Unit::Character));
        assert_eq!(found, [(1, 0), (2, 0), (3, 0), (3, 2)]);
    }

    #[test]
    fn columns_are_clamped_to_characters_and_lines() {
        let lines = Lines::new("é😀x\r\ny".into());
        let offsets = [1, 2, 3, 4, 99].map(|column| lines.offset(0, column, Unit::Utf16));
        assert_eq!(offsets, [2, 2, 6, 7, 7]);
        assert_eq!(lines.offset(0, 1, Unit::Byte), 0);
        assert_eq!(lines.offset(9, 0, Unit::Byte), 10);
        assert_eq!(lines.line_and_column(6, Unit::Utf16), (0, 3));
    }
}
