//! One variant of an assembly string, which remembers where its pieces stand in the whole.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::codes;
use crate::Finding;
use evaluate::Record;
use names::locate::Site;

pub(super) struct AsmText<'w> {
    pub(super) record: Record<'w>,
    /// With each `{first|second}` replaced by one of its choices.
    pub(super) text: Cow<'w, str>,
    whole: &'w str,
    /// The ranges of `whole` that `text` is joined from.
    pieces: SmallVec<[Range<usize>; 6]>,
}

impl<'w> AsmText<'w> {
    /// `whole` is the `AsmString` of `record`.
    pub(super) fn new(record: Record<'w>, whole: &'w str, variant: i64) -> Self {
        let bytes = whole.as_bytes();
        let mut pieces = SmallVec::<[_; 6]>::new();
        let mut start = 0;
        while start < bytes.len() {
            let opens = |&at: &usize| at == start || !matches!(bytes[at - 1], b'$' | b'\\');
            let open = memchr::memchr_iter(b'{', &bytes[start..]).map(|it| start + it).find(opens);
            pieces.push(start..open.unwrap_or(bytes.len()));
            let Some(open) = open else { break };
            let close = closing_brace(bytes, open);
            let mut choices = whole[open + 1..close].split('|');
            if let Some(choice) = usize::try_from(variant).ok().and_then(|it| choices.nth(it)) {
                let offset = choice.as_ptr().addr() - whole.as_ptr().addr();
                pieces.push(offset..offset + choice.len());
            }
            start = close + 1;
        }
        let text = match &pieces[..] {
            [only] => Cow::Borrowed(&whole[only.clone()]),
            _ => pieces.iter().map(|piece| &whole[piece.clone()]).collect::<String>().into(),
        };
        Self { record, text, whole, pieces }
    }

    /// The place of these bytes of [`Self::text`], as far as they are written in one piece.
    pub(super) fn site(&self, range: Range<usize>) -> Site {
        let site = Site::field(self.record.id(), "AsmString");
        let mut skipped = range.start;
        for piece in &self.pieces {
            if skipped < piece.len() {
                let start = piece.start + skipped;
                let slice = self.whole.get(start..piece.end.min(start + range.len()));
                return site.substring(self.whole, slice.unwrap_or(self.whole));
            }
            skipped -= piece.len();
        }
        site
    }

    pub(super) fn reject(&self, range: Range<usize>, message: impl Into<String>) -> Finding {
        Finding::new(&codes::BAD_ASM_STRING, self.site(range), message)
    }
}

/// LLVM takes the end of the string for a brace that is never closed.
fn closing_brace(bytes: &[u8], open: usize) -> usize {
    let mut depth = 0_usize;
    let closes = |&at: &usize| {
        match bytes[at] {
            b'{' => depth += 1,
            b'}' if bytes[at - 1] != b'\\' => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    (open..bytes.len()).find(closes).unwrap_or(bytes.len())
}
