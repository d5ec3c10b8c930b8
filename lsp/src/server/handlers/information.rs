//! Hover, completion, signature help and expansion.

use evaluate::{Place, TextRange};
use serde_json::{Value, json};
use tower_lsp::lsp_types as lsp;

use super::kinds;
use crate::server::convert::{markup, offset_in, range_in};
use crate::server::dispatch::{Context, Subject};
use ide::analysis::Position;
use ide::selection::{self, CompletionKind};
use ide::{completion, cpp, expansion, hover, signature_help};

pub(super) fn hover(context: &Context, params: lsp::HoverParams) -> Option<lsp::Hover> {
    let (snapshot, client) = (&context.snapshot, context.client());
    let position = params.text_document_position_params.position;
    let (range, markdown) = if let Subject::Cpp(path, lines) = &context.subject {
        let (range, records) =
            cpp::records_in_cpp(snapshot, path, offset_in(lines, position, client.unit))?;
        (
            range_in(lines, range.into(), client.unit),
            hover::record_markdown(snapshot, *records.first()?),
        )
    } else {
        let position = context.position(position)?;
        let of_name =
            || hover::hover(snapshot, position).map(|hover| (hover.range, hover.markdown));
        let (range, markdown) = selection::hover(snapshot, position).or_else(of_name)?;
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
    let (range, mut list) =
        in_sample(context, position).unwrap_or_else(|| in_code(context, position));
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

fn in_code(context: &Context, position: Position) -> (TextRange, lsp::CompletionList) {
    let (found, client) = (completion::complete(&context.snapshot, position), context.client());
    let items = found.items.into_iter().map(|item| {
        let snippet = item.snippet.filter(|_| client.snippets);
        let documentation = item.documentation.map(|text| markup(text, client.markdown_completion));
        lsp::CompletionItem {
            label: item.label,
            kind: Some(kinds::completion(item.kind)),
            detail: item.detail,
            documentation: documentation.map(lsp::Documentation::MarkupContent),
            insert_text_format: snippet.as_ref().map(|_| lsp::InsertTextFormat::SNIPPET),
            insert_text: snippet,
            ..lsp::CompletionItem::default()
        }
    });
    (
        found.range,
        lsp::CompletionList { is_incomplete: found.is_incomplete, items: items.collect() },
    )
}

pub(super) fn signature_help(
    context: &Context,
    params: lsp::SignatureHelpParams,
) -> Option<lsp::SignatureHelp> {
    let position = context.position(params.text_document_position_params.position)?;
    let (found, client) =
        (signature_help::signature(&context.snapshot, position)?, context.client());
    let parameters = found.parameters.iter().map(|range| {
        let label = if client.parameter_offsets {
            lsp::ParameterLabel::LabelOffsets(
                [range.start, range.end].map(|end| client.unit.count(&found.label[..end]) as u32),
            )
        } else {
            lsp::ParameterLabel::Simple(found.label[range.clone()].to_owned())
        };
        lsp::ParameterInformation { label, documentation: None }
    });
    let documentation = found.documentation.map(|text| markup(text, client.markdown_signatures));
    let signature = lsp::SignatureInformation {
        parameters: Some(parameters.collect()),
        label: found.label,
        documentation: documentation.map(lsp::Documentation::MarkupContent),
        active_parameter: None,
    };
    let active_parameter = found.active.map(|index| index as u32);
    Some(lsp::SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter,
    })
}

pub(super) fn expansion(
    context: &Context,
    params: lsp::TextDocumentPositionParams,
) -> Option<Value> {
    let expansion = expansion::expand(&context.snapshot, context.position(params.position)?)?;
    Some(json!({ "title": expansion.title, "text": expansion.text }))
}
