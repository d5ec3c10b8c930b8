//! A text seen as lines of tokens.

use std::ops::Range;

use rowan::{NodeOrToken, TextRange, TextSize};

use crate::{SyntaxKind, SyntaxNode};

pub(super) const TAB_WIDTH: usize = 8;

pub(super) struct Token {
    pub(super) kind: SyntaxKind,
    pub(super) parent: SyntaxKind,
    pub(super) range: TextRange,
    /// The index of its [`Line`].
    pub(super) line: usize,
}

/// The tokens that start on one line. A line on which none starts has no entry.
pub(super) struct Line {
    pub(super) tokens: Range<usize>,
    /// From the start of the line to its first token.
    pub(super) lead: TextRange,
    /// False if the lead is the end of a code block or comment, and so must not change.
    pub(super) is_indentable: bool,
    /// The width of the lead as it is, and as it will be.
    pub(super) old_width: usize,
    pub(super) new_width: usize,
}

pub(super) struct Page<'a> {
    pub(super) text: &'a str,
    /// All but whitespace.
    pub(super) tokens: Vec<Token>,
    pub(super) whitespace: Vec<TextRange>,
    pub(super) lines: Vec<Line>,
}

impl<'a> Page<'a> {
    pub(super) fn new(root: &SyntaxNode, text: &'a str) -> Self {
        let mut page = Self { text, tokens: Vec::new(), whitespace: Vec::new(), lines: Vec::new() };
        let mut line_start = TextSize::new(0);
        for token in root.descendants_with_tokens().filter_map(NodeOrToken::into_token) {
            let (kind, range) = (token.kind(), token.text_range());
            match kind {
                SyntaxKind::Whitespace => page.whitespace.push(range),
                SyntaxKind::ByteOrderMark => line_start = range.end(),
                _ => {
                    page.push(kind, token.parent().map_or(kind, |it| it.kind()), range, line_start)
                }
            }
            if let Some(end) = token.text().rfind(['\n', '\r']) {
                line_start = range.start() + TextSize::new(end as u32 + 1);
            }
        }
        page
    }

    fn push(
        &mut self,
        kind: SyntaxKind,
        parent: SyntaxKind,
        range: TextRange,
        line_start: TextSize,
    ) {
        let index = self.tokens.len();
        match self.lines.last_mut() {
            Some(line) if line.lead.start() == line_start => line.tokens.end += 1,
            _ => {
                let lead = TextRange::new(line_start, range.start());
                let is_indentable =
                    self.tokens.last().is_none_or(|last| last.range.end() <= line_start)
                        && !matches!(kind, SyntaxKind::Directive | SyntaxKind::Inactive);
                let width = advance(0, &self.text[lead]);
                self.lines.push(Line {
                    tokens: index..index + 1,
                    lead,
                    is_indentable,
                    old_width: width,
                    new_width: width,
                });
            }
        }
        self.tokens.push(Token { kind, parent, range, line: self.lines.len() - 1 });
    }

    /// The line that the token at `offset` leads, if it leads one.
    pub(super) fn line_led_at(&self, offset: TextSize) -> Option<usize> {
        let line = self.lines.binary_search_by_key(&offset, |line| line.lead.end()).ok()?;
        self.lines[line].is_indentable.then_some(line)
    }

    /// The lines whose first token lies in `range`.
    pub(super) fn lines_in(&self, range: TextRange) -> Range<usize> {
        let before = |offset| self.lines.partition_point(|line| line.lead.end() < offset);
        before(range.start())..before(range.end())
    }

    pub(super) fn first_token(&self, line: usize) -> &Token {
        &self.tokens[self.lines[line].tokens.start]
    }
}

/// The column after `text`, which starts at `column`.
pub(super) fn advance(column: usize, text: &str) -> usize {
    text.chars().fold(column, |column, character| match character {
        '\t' => (column / TAB_WIDTH + 1) * TAB_WIDTH,
        _ => column + 1,
    })
}
