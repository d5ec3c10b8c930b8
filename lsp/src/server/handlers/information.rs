//! Hover, completion, signature help and expansion.

use semantics::{Place, TextRange};
use serde_json::{Value, json};
use tower_lsp::lsp_types as lsp;

use super::kinds;
use crate::analysis::Position;
use crate::features::selection::{self, CompletionKind};
use crate::server::convert::{markup, offset_in, range_in};
use crate::server::dispatch::{Context, Subject};

pub(super) fn hover(context: &Context, params: lsp::HoverParams) -> Option<lsp::Hover> {
    let (snapshot, client) = (&context.snapshot, context.client());
    let position = params.text_document_position_params.position;
    let (range, markdown) = {
        let position = context.position(position)?;
        let (range, markdown) = selection::hover(snapshot, position)?;
        (context.convert.range(Place { file: position.file, range })?, markdown)
    };
    let contents = lsp::HoverContents::Markup(markup(markdown, client.markdown_hover));
    Some(lsp::Hover { contents, range: Some(range) })
}

pub(super) fn completion(
    context: &Context,
    params: lsp::CompletionParams,
) -> Option<lsp::CompletionList> {
    let position = context.position(params.text_document_position.position)?;
    let (range, mut list) = in_sample(context, position)?;
    let range = context.convert.range(Place { file: position.file, range })?;
    for (rank, item) in list.items.iter_mut().enumerate() {
        let text = item.insert_text.take().unwrap_or_else(|| item.label.clone());
        item.text_edit = Some(lsp::TextEdit::new(range, text).into());
        item.sort_text = Some(format!("{rank:05}"));
    }
    Some(list)
}

fn in_sample(context: &Context, position: Position) -> Option<(TextRange, lsp::CompletionList)> {
    let found = selection::completions(&context.snapshot, position)?;
    let items = found.items.into_iter().map(|item| lsp::CompletionItem {
        label: item.label,
        detail: Some(item.detail).filter(|detail| !detail.is_empty()),
        kind: Some(match item.kind {
            CompletionKind::Keyword => lsp::CompletionItemKind::KEYWORD,
            CompletionKind::Record => lsp::CompletionItemKind::CONSTANT,
            CompletionKind::Variable => lsp::CompletionItemKind::VARIABLE,
            CompletionKind::Setting => lsp::CompletionItemKind::VALUE,
        }),
        ..lsp::CompletionItem::default()
    });
    // What is offered there depends on what has been typed.
    Some((found.range, lsp::CompletionList { is_incomplete: true, items: items.collect() }))
}
