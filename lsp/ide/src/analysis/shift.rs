//! Carries ranges from one text of a file to another.

use std::ops::Range;
use std::sync::Arc;

use evaluate::{TextRange, TextSize};
use imara_diff::{Algorithm, Diff, InternedInput};

/// A range of the old text, and the range of the new text that took its place.
type Change = [TextRange; 2];
const OLD: usize = 0;
const NEW: usize = 1;

/// The differences between two texts, in order.
#[derive(Clone, Debug, Default)]
pub struct Shift(Vec<Change>);

impl Shift {
    /// Most files are unchanged, and then share their text.
    pub fn of(old: &Arc<str>, new: &Arc<str>) -> Self {
        if Arc::ptr_eq(old, new) { Self::default() } else { Self::between([old, new]) }
    }

    fn between(texts: [&str; 2]) -> Self {
        let whole = narrowed(texts, texts.map(|text| TextRange::up_to(TextSize::of(text))));
        let parts = [OLD, NEW].map(|side| &texts[side][whole[side]]);
        if !parts.iter().all(|part| part.contains('\n')) {
            return Self(vec![whole]);
        }
        // Edits in two places must not lose the lines between them.
        let starts = [OLD, NEW].map(|side| {
            let ends = parts[side].split_inclusive('\n').scan(whole[side].start(), |end, line| {
                *end += TextSize::of(line);
                Some(*end)
            });
            std::iter::once(whole[side].start()).chain(ends).collect::<Vec<_>>()
        });
        let range = |side: usize, lines: Range<u32>| {
            TextRange::new(starts[side][lines.start as usize], starts[side][lines.end as usize])
        };
        let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(parts[OLD], parts[NEW]));
        Self(
            diff.hunks()
                .map(|hunk| narrowed(texts, [range(OLD, hunk.before), range(NEW, hunk.after)]))
                .collect(),
        )
    }

    /// The ranges that differ, in the old text and in the new one.
    pub(crate) fn changes(&self) -> &[[TextRange; 2]] {
        &self.0
    }

    /// `None` if an end of the range lay within text that was replaced.
    pub fn forward(&self, range: TextRange) -> Option<TextRange> {
        self.carry(range, OLD, NEW)
    }

    /// Where a range of the new text was in the old one. `None` if the edit touches it.
    pub fn backward(&self, range: TextRange) -> Option<TextRange> {
        self.carry(range, NEW, OLD)
    }

    fn carry(&self, range: TextRange, from: usize, to: usize) -> Option<TextRange> {
        let after = |passed: usize, offset: TextSize| match self.0[..passed].last() {
            Some(change) => Some(offset.checked_sub(change[from].end())? + change[to].end()),
            None => Some(offset),
        };
        // Text that is inserted at either end of a range stays outside it.
        let end = after(self.0.partition_point(|it| it[from].start() < range.end()), range.end())?;
        let is_passed =
            |it: &Change| it[from].start() < range.start() || it[from].end() == range.start();
        let start = after(self.0.partition_point(is_passed), range.start())?;
        Some(TextRange::new(start.min(end), end))
    }
}

/// Leaves out what the two ranges have in common at either end.
fn narrowed(texts: [&str; 2], change: Change) -> Change {
    let [old, new] = [OLD, NEW].map(|side| &texts[side][change[side]]);
    let [prefix, suffix] = syntax::common_ends(old, new).map(|length| TextSize::new(length as u32));
    change.map(|range| TextRange::new(range.start() + prefix, range.end() - suffix))
}

#[cfg(test)]
mod tests {
    use evaluate::{TextRange, TextSize};

    use super::Shift;

    fn follow<'a>(old: &str, word: &str, new: &'a str) -> Option<&'a str> {
        let range = TextRange::at(TextSize::new(old.find(word)? as u32), TextSize::of(word));
        Shift::between([old, new]).forward(range).map(|range| &new[range])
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
    fn lines_between_two_edits_are_kept() {
        let (old, new) =
            ("def A;\ndef B;\ndef C;\ndef D;\n", "// a\ndef A;\ndef B;\ndef  C;\ndef E;\ndef F");
        assert_eq!(["A", "B"].map(|name| follow(old, name, new)), [Some("A"), Some("B")]);
    }

    #[test]
    fn characters_are_not_split() {
        assert_eq!(follow("aé", "é", "aè"), Some("è"));
        assert_eq!(follow("éb", "é", "ĩb"), Some("ĩ"));
    }
}
