//! Requests that need only the document's syntax, and so are answered before any evaluation.

use serde_json::{Value, json};
use tower_lsp::lsp_types as lsp;

use super::kinds;
use super::navigation::Symbol;
use crate::server::convert::{offset_in, range_in};
use crate::server::dispatch::Text;
use ide::folding::{self, FoldKind};
use ide::outline::{self, Entry};
use ide::selection_ranges;

impl Text {
    fn range(&self, range: syntax::TextRange) -> lsp::Range {
        range_in(&self.lines, range.into(), self.client.unit)
    }
}

pub(super) fn outline(text: &Text, _: lsp::DocumentSymbolParams) -> Value {
    let entries = outline::outline(&text.parse.syntax());
    if text.client.nested_symbols {
        return nested(text, entries);
    }
    let mut symbols = Vec::new();
    flatten(text, entries, None, &mut symbols);
    json!(symbols)
}

fn nested(text: &Text, entries: Vec<Entry>) -> Value {
    let symbol = |entry: Entry| {
        let mut symbol = json!({
            "name": entry.name,
            "detail": entry.detail,
            "kind": kinds::symbol(entry.kind, &text.client.document_symbols),
            "range": text.range(entry.extent),
            "selectionRange": text.range(entry.range),
        });
        // The macro would copy the children at each level.
        symbol["children"] = nested(text, entry.children);
        symbol
    };
    entries.into_iter().map(symbol).collect()
}

fn flatten(text: &Text, entries: Vec<Entry>, container: Option<&str>, symbols: &mut Vec<Symbol>) {
    for Entry { name, kind, extent, children, .. } in entries {
        let location = lsp::Location::new(text.uri.clone(), text.range(extent));
        symbols.push(Symbol {
            name: name.clone(),
            kind: kinds::symbol(kind, &text.client.document_symbols),
            location,
            container_name: container.map(str::to_owned),
        });
        flatten(text, children, Some(&name), symbols);
    }
}

pub(super) fn folds(text: &Text, _: lsp::FoldingRangeParams) -> Vec<lsp::FoldingRange> {
    let folds = folding::folds(&text.parse.syntax()).into_iter().filter_map(|fold| {
        let lsp::Range { start, end } = text.range(fold.range);
        let kind = match fold.kind {
            FoldKind::Comment => Some(lsp::FoldingRangeKind::Comment),
            FoldKind::Includes => Some(lsp::FoldingRangeKind::Imports),
            FoldKind::Region => Some(lsp::FoldingRangeKind::Region),
            FoldKind::Code => None,
        };
        // A client that folds whole lines would also hide what follows the fold, such as `else {`.
        let rest = &text.lines.text()[fold.range.end().into()..];
        let is_followed = rest.lines().next().is_some_and(|rest| rest.contains('{'));
        let end_line =
            end.line - u32::from(text.client.line_folding_only && is_followed && end.line > 0);
        let character = |position: lsp::Position| {
            Some(position.character).filter(|_| !text.client.line_folding_only)
        };
        (start.line < end_line).then(|| lsp::FoldingRange {
            start_line: start.line,
            start_character: character(start),
            end_line,
            end_character: character(end),
            kind,
            collapsed_text: None,
        })
    });
    folds.collect()
}

pub(super) fn selection_ranges(
    text: &Text,
    params: lsp::SelectionRangeParams,
) -> Vec<lsp::SelectionRange> {
    let tree = text.parse.syntax();
    let chain = |position| {
        let ranges = selection_ranges::selection_ranges(
            &tree,
            offset_in(&text.lines, position, text.client.unit),
        );
        let innermost = ranges.into_iter().rev().fold(None, |parent: Option<_>, range| {
            Some(lsp::SelectionRange { range: text.range(range), parent: parent.map(Box::new) })
        });
        innermost.unwrap_or(lsp::SelectionRange {
            range: lsp::Range::new(position, position),
            parent: None,
        })
    };
    params.positions.into_iter().map(chain).collect()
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
