//! The ever larger pieces of syntax around a cursor.

use evaluate::{TextRange, TextSize};
use syntax::SyntaxNode;
use syntax::ast::{Navigate, Node, Token};

/// Innermost first. Each range holds the one before it, and the last is the whole file.
pub fn selection_ranges(root: &SyntaxNode, offset: TextSize) -> Vec<TextRange> {
    let token = root
        .word_at(offset)
        .or_else(|| root.token_after(offset))
        .or_else(|| root.token_before(offset));
    let Some(token) = token else { return vec![root.text_range()] };
    let mut ranges = Vec::new();
    let content = match token {
        Token::Quoted(_) => inside(token.text_range(), 1),
        Token::Code(_) => inside(token.text_range(), 2),
        _ => None,
    };
    ranges.extend(content);
    ranges.extend((!matches!(token, Token::Whitespace(_))).then(|| token.text_range()));
    for node in token.parent_ancestors() {
        use Node::{ArgumentList, Bits, Dag, List, ParameterList, RangeList};
        if matches!(
            node.typed(),
            ArgumentList(_) | Bits(_) | Dag(_) | List(_) | ParameterList(_) | RangeList(_)
        ) {
            let content = inside(node.text_range(), 1);
            // A list that is not closed has no delimiter to leave out.
            let inner = ranges.last().copied().unwrap_or(token.text_range());
            ranges.extend(content.filter(|content| content.contains_range(inner)));
        }
        ranges.push(node.text_range());
    }
    ranges.retain(|range| range.contains_inclusive(offset));
    ranges.dedup();
    ranges
}

/// A range without the delimiters at its ends.
fn inside(range: TextRange, delimiter: u32) -> Option<TextRange> {
    let delimiter = TextSize::new(delimiter);
    (range.len() > delimiter + delimiter)
        .then(|| TextRange::new(range.start() + delimiter, range.end() - delimiter))
}
