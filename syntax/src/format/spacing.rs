//! The blanks between the tokens of a line.
//!
//! A line that takes part in an alignment is left as it is. Since such lines do not change, they
//! are still aligned on a second run, which makes formatting idempotent.

use rowan::TextRange;

use super::Edit;
use super::page::{Page, Token, advance};
use crate::SyntaxKind::*;

/// How many lines apart two rows of a table may be.
const ROW_DISTANCE: usize = 20;
/// Padding aligns the token after it or, before a number, the comma after that.
const PADDED_TOKENS: usize = 2;

pub(super) fn edits(page: &Page<'_>) -> Vec<Edit> {
    let is_aligned = aligned_lines(page);
    let pairs = page
        .tokens
        .windows(2)
        .filter(|pair| pair[0].line == pair[1].line && !is_aligned[pair[0].line]);
    let edits = pairs.filter_map(|pair| {
        let range = gap(&pair[0], &pair[1]);
        Some(Edit { range, text: wanted(&pair[0], &pair[1], !range.is_empty())?.to_owned() })
    });
    edits.collect()
}

fn gap(left: &Token, right: &Token) -> TextRange {
    TextRange::new(left.range.end(), right.range.start())
}

/// `None` leaves the gap as it is.
fn wanted(left: &Token, right: &Token, has_space: bool) -> Option<&'static str> {
    let is_spaced = |token: &Token| match token.kind {
        Equals => !matches!(token.parent, NamedArgument | Parameter),
        InKeyword | ThenKeyword | ElseKeyword => true,
        _ => false,
    };
    let is_space = match (left.kind, right.kind) {
        _ if left.kind.is_trivia() || right.kind.is_trivia() => return None,
        (_, Comma | Semicolon) => false,
        (LeftParen | LeftAngle, _) | (_, RightParen | RightAngle) => false,
        (Comma, RightBracket) | (DefKeyword | DefmKeyword, Colon) => has_space,
        (Comma, _) => has_space || !matches!(left.parent, RangeList | Bits | List | ListSlice),
        (Semicolon, RightBrace) => has_space,
        (Semicolon, _) => true,
        (Colon, _) if left.parent == ParentList => true,
        (_, Colon) if right.parent == ParentList => true,
        (_, LeftBrace) if matches!(right.parent, Body | Block) => true,
        _ => has_space || is_spaced(left) || is_spaced(right),
    };
    Some(if is_space { " " } else { "" })
}

fn aligned_lines(page: &Page<'_>) -> Vec<bool> {
    let columns = columns(page);
    let token_at = |line: usize, column: usize| {
        let tokens = page.lines[line].tokens.clone();
        Some(tokens.start + columns[tokens].binary_search(&column).ok()?)
    };
    let mut is_aligned = vec![false; page.lines.len()];
    for (index, line) in page.lines.iter().enumerate() {
        let near =
            index.saturating_sub(ROW_DISTANCE)..page.lines.len().min(index + ROW_DISTANCE + 1);
        for start in line.tokens.start + 1..line.tokens.end {
            let (left, right) = (&page.tokens[start - 1], &page.tokens[start]);
            let blanks = &page.text[gap(left, right)];
            if blanks.is_empty() || blanks == " " && wanted(left, right, true) != Some("") {
                continue;
            }
            for (padded, &column) in
                (start..line.tokens.end).zip(&columns[start..]).take(PADDED_TOKENS)
            {
                for other in near.clone().filter(|&other| other != index) {
                    // Wide padding that misses its column by one was still meant to reach it.
                    let slack = usize::from(padded == start && blanks.len() > 3);
                    let mut partners =
                        (column - slack..=column + slack).filter_map(|it| token_at(other, it));
                    if partners.any(|partner| are_one_column(page, padded, partner)) {
                        (is_aligned[index], is_aligned[other]) = (true, true);
                    }
                }
            }
        }
        // A line that continues a statement may hang from a token above it.
        if is_continuation(page, index) {
            let above = (near.start..index)
                .rev()
                .find(|&other| page.lines[other].new_width < line.new_width);
            if let Some(above) = above.filter(|&above| token_at(above, line.new_width).is_some()) {
                is_aligned[above] = true;
            }
        }
    }
    is_aligned
}

fn is_continuation(page: &Page<'_>, line: usize) -> bool {
    let mut before = page.tokens[..page.lines[line].tokens.start].iter().rev().take(ROW_DISTANCE);
    let ends_item = |token: &Token| {
        matches!(token.kind, LeftBrace | RightBrace) && matches!(token.parent, Body | Block)
    };
    before.find(|token| !token.kind.is_trivia()).is_some_and(|token| !ends_item(token))
}

/// Whether two tokens stand in one column by design: they and their lines are of the same build.
fn are_one_column(page: &Page<'_>, upper: usize, lower: usize) -> bool {
    // The cells of a column may hold any values.
    let build = |token: &Token| {
        let is_fixed = matches!(token.kind, Colon | Semicolon | Comma | Equals | LeftAngle);
        (is_fixed.then_some(token.kind), token.kind.is_comment())
    };
    let features = |index: usize| {
        let token = &page.tokens[index];
        (build(token), build(&page.tokens[index.saturating_sub(1)]))
    };
    let (upper_line, lower_line) = (page.tokens[upper].line, page.tokens[lower].line);
    let is_comment = page.tokens[upper].kind.is_comment() && page.tokens[lower].kind.is_comment();
    let starts_statement = |line: usize| page.first_token(line).kind.is_statement_keyword();
    let is_level = page.lines[upper_line].new_width == page.lines[lower_line].new_width;
    let is_mark = matches!(page.tokens[upper].kind, Comma | Semicolon | RightAngle | RightParen);
    is_comment
        || features(upper) == features(lower)
            && (is_level || !is_mark)
            && starts_statement(upper_line) == starts_statement(lower_line)
}

/// The column of each token, once its line is indented.
fn columns(page: &Page<'_>) -> Vec<usize> {
    let mut columns = Vec::with_capacity(page.tokens.len());
    for line in &page.lines {
        let (mut column, mut offset) = (line.new_width, line.lead.end());
        for token in &page.tokens[line.tokens.clone()] {
            column = advance(column, &page.text[TextRange::new(offset, token.range.start())]);
            offset = token.range.start();
            columns.push(column);
        }
    }
    columns
}
