//! Finds the block that lacks its `}`.
//!
//! Such a block takes the `}` of the one around it, so the lack shows only at the end of the
//! text. Indentation tells where it really is, but must not matter in a correct text. So the
//! parser first ignores it and only notes where it disagrees with the braces. If a block is left
//! open, the first such place is blamed and the text is parsed again.

use std::cmp::Reverse;

/// How many blocks are blamed one at a time. Each costs another parse.
const CAREFUL_ROUNDS: usize = 3;

/// Blocks are named by the token index of their `{`.
#[derive(Default)]
pub(super) struct Braces {
    /// The blocks that end where their indentation does. Sorted.
    blamed: Vec<usize>,
    /// The blocks that the text ended in, innermost first.
    left_open: Vec<usize>,
    /// Tokens that are indented as if a block had ended before them, each with that block.
    doubts: Vec<(usize, usize)>,
    rounds: usize,
}

impl Braces {
    pub(super) fn is_blamed(&self, block: usize) -> bool {
        self.blamed.binary_search(&block).is_ok()
    }

    pub(super) fn all_match(&self) -> bool {
        self.rounds == 0
    }

    pub(super) fn leave_open(&mut self, block: usize) {
        self.left_open.push(block);
    }

    pub(super) fn doubt(&mut self, block: usize, token: usize) {
        self.doubts.push((token, block));
    }

    /// Draws the lesson from a parse. Returns whether another parse would do better.
    pub(super) fn blame(&mut self) -> bool {
        let left_open = std::mem::take(&mut self.left_open);
        let doubts = std::mem::take(&mut self.doubts);
        let (Some(&innermost), Some(&outermost)) = (left_open.first(), left_open.last()) else {
            return false;
        };
        self.rounds += 1;
        if self.rounds <= CAREFUL_ROUNDS {
            let inside = doubts.into_iter().filter(|&(_, block)| block >= outermost);
            let first = inside.min_by_key(|&(token, block)| (token, Reverse(block)));
            self.blamed.push(first.map_or(innermost, |(_, block)| block));
        } else {
            self.blamed.extend(left_open);
        }
        self.blamed.sort_unstable();
        self.rounds <= CAREFUL_ROUNDS + 1
    }
}
