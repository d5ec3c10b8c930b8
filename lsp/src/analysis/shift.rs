//! Carries ranges from one text of a file to another.

use std::sync::Arc;

use semantics::{TextRange, TextSize};

/// The difference between two texts, taken as one replacement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shift {
    start: TextSize,
    old_end: TextSize,
    new_end: TextSize,
}

impl Shift {
    /// Most files are unchanged, and then share their text.
    pub(crate) fn of(old: &Arc<str>, new: &Arc<str>) -> Self {
        if Arc::ptr_eq(old, new) { Self::default() } else { Self::between(old, new) }
    }

    fn between(old: &str, new: &str) -> Self {
        const CHUNK: usize = 256;
        let (old_bytes, new_bytes) = (old.as_bytes(), new.as_bytes());
        let chunks = old_bytes.chunks_exact(CHUNK).zip(new_bytes.chunks_exact(CHUNK));
        let skipped = chunks.take_while(|(old, new)| old == new).count() * CHUNK;
        let pairs = old_bytes[skipped..].iter().zip(&new_bytes[skipped..]);
        let start =
            old.floor_char_boundary(skipped + pairs.take_while(|(old, new)| old == new).count());

        let (old_rest, new_rest) = (&old_bytes[start..], &new_bytes[start..]);
        let chunks = old_rest.rchunks_exact(CHUNK).zip(new_rest.rchunks_exact(CHUNK));
        let skipped = chunks.take_while(|(old, new)| old == new).count() * CHUNK;
        let pairs = old_rest.iter().rev().zip(new_rest.iter().rev()).skip(skipped);
        let common = skipped + pairs.take_while(|(old, new)| old == new).count();
        let old_end = old.ceil_char_boundary(old.len() - common);
        let new_end = new.len() - (old.len() - old_end);

        let size = |offset: usize| TextSize::new(offset as u32);
        Self { start: size(start), old_end: size(old_end), new_end: size(new_end) }
    }

    pub(crate) fn reversed(self) -> Self {
        Self { old_end: self.new_end, new_end: self.old_end, ..self }
    }

    /// `None` if an end of the range lay within the text that was replaced.
    pub(crate) fn apply(self, range: TextRange) -> Option<TextRange> {
        let moved = |offset: TextSize| {
            (offset >= self.old_end).then(|| offset - self.old_end + self.new_end)
        };
        // Text that is inserted at either end of a range stays outside it.
        if range.end() <= self.start {
            Some(range)
        } else if range.start() >= self.old_end {
            Some(TextRange::at(moved(range.start())?, range.len()))
        } else if range.start() <= self.start {
            Some(TextRange::new(range.start(), moved(range.end())?))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use semantics::{TextRange, TextSize};

    use super::Shift;

    fn follow<'a>(old: &str, word: &str, new: &'a str) -> Option<&'a str> {
        let range = TextRange::at(TextSize::new(old.find(word)? as u32), TextSize::of(word));
        Shift::between(old, new).apply(range).map(|range| &new[range])
    }

    #[test]
    fn ranges_follow_their_text() {
        let padding = "x".repeat(700);
        let old = format!("{padding} def A; def B; {padding}");
        let new = format!("{padding} def A; /* é */ def B; {padding}");
        assert_eq!(follow(&old, "A", &new), Some("A"));
        assert_eq!(follow(&old, "B", &new), Some("B"));
        assert_eq!(follow(&old, "A; def B", &new), Some("A; /* é */ def B"));
        assert_eq!(follow(&new, "é", &old), None);
    }

    #[test]
    fn characters_are_not_split() {
        assert_eq!(follow("aé", "é", "aè"), Some("è"));
        assert_eq!(follow("éb", "é", "ĩb"), Some("ĩ"));
    }
}
