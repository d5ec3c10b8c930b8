//! Lines and columns. A line ends at LF, CRLF or a lone CR, as in both TableGen and LSP.

use std::ops::Range;
use std::sync::Arc;

use str_indices::lines_crlf as breaks;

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

/// A text and the starts of some of its lines. Whatever lies outside the text is moved to its nearest end.
#[derive(Debug)]
pub struct Lines {
    text: Arc<str>,
    marks: Vec<Mark>,
}

/// Where a line starts. To count the lines between two is far quicker than to find each.
#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    line: usize,
    start: usize,
}

/// The fewest bytes between two marks.
const SPACING: usize = if cfg!(test) { 4 } else { 256 };

impl Lines {
    /// Counts the lines.
    pub fn new(text: Arc<str>) -> Self {
        let next = |mark: &Mark| {
            let from = text.ceil_char_boundary(mark.start + SPACING);
            let start = from + breaks::to_byte_idx(&text[from..], 1);
            let line = mark.line + breaks::count_breaks(&text[mark.start..start]);
            (start < text.len()).then_some(Mark { line, start })
        };
        let marks = std::iter::successors(Some(Mark::default()), next).collect();
        Self { text, marks }
    }

    /// The whole text.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    fn last_mark(&self, is_before: impl Fn(&Mark) -> bool) -> Mark {
        self.marks[self.marks.partition_point(is_before) - 1]
    }

    fn start_after(&self, mark: Mark, line: usize) -> usize {
        mark.start + breaks::to_byte_idx(&self.text[mark.start..], line - mark.line)
    }

    /// The bytes of a line, without its end.
    pub fn range(&self, line: usize) -> Range<usize> {
        let start = self.start_after(self.last_mark(|it| it.line <= line), line);
        let rest = &self.text.as_bytes()[start..];
        start..start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    /// Both counted from 0.
    pub fn line_and_column(&self, offset: usize, unit: Unit) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let mark = self.last_mark(|it| it.start <= offset);
        let line = mark.line + breaks::from_byte_idx(&self.text[mark.start..], offset - mark.start);
        (line, unit.count(&self.text[self.start_after(mark, line)..offset]))
    }

    /// The byte at a line and column, both counted from 0.
    pub fn offset(&self, line: usize, column: usize, unit: Unit) -> usize {
        let range = self.range(line);
        range.start + unit.bytes(self.text[range].chars(), column)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Lines, Unit};

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn lines_are_found_where_they_were_written(shapes: Vec<(u8, u8)>, last: u8) {
            let content = |length: u8| "aé".repeat(usize::from(length % 12).saturating_sub(4));
            let (mut text, mut ranges) = (String::new(), Vec::new());
            let ends = shapes.iter().map(|&(length, end)| (length, ["\n", "\r\n", "\r"][usize::from(end % 3)]));
            for (length, end) in ends.chain([(last, "")]) {
                let start = text.len();
                text += &content(length);
                // An LF right after a CR would end no line of its own.
                text += if text.ends_with('\r') && end == "\n" { "b" } else { "" };
                ranges.push(start..text.len());
                text += end;
            }
            let lines = Lines::new(text.as_str().into());
            for (line, range) in ranges.iter().enumerate() {
                prop_assert_eq!(&lines.range(line), range);
                prop_assert_eq!(lines.line_and_column(range.start, Unit::Byte), (line, 0));
                prop_assert_eq!(lines.line_and_column(range.end, Unit::Byte), (line, range.len()));
            }
            prop_assert_eq!(lines.range(ranges.len()), text.len()..text.len());
        }
    }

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
