//! Requests that need only the document's syntax, and so are answered before any evaluation.

use tower_lsp::lsp_types as lsp;

use crate::server::convert::range_in;
use crate::server::dispatch::Text;

impl Text {
    fn range(&self, range: syntax::TextRange) -> lsp::Range {
        range_in(&self.lines, range.into(), self.client.unit)
    }
}

/// The text's own indentation step counts for more than the editor's options.
pub(super) fn formatting(
    text: &Text,
    _: lsp::DocumentFormattingParams,
) -> Option<Vec<lsp::TextEdit>> {
    format(text)
}

pub(super) fn range_formatting(
    text: &Text,
    params: lsp::DocumentRangeFormattingParams,
) -> Option<Vec<lsp::TextEdit>> {
    let lsp::Range { start, end } = params.range;
    // A selection of whole lines ends at the start of the next.
    let last = if end.character == 0 && end.line > start.line { end.line - 1 } else { end.line };
    let mut edits = format(text)?;
    edits.retain(|edit| (start.line..=last).contains(&edit.range.start.line));
    Some(edits)
}

fn format(text: &Text) -> Option<Vec<lsp::TextEdit>> {
    let edits = syntax::format::edits(&text.parse)?.into_iter();
    Some(edits.map(|edit| lsp::TextEdit::new(text.range(edit.range), edit.text)).collect())
}
