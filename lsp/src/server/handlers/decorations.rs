//! What the editor shows within the text: inlay hints, code lenses and colours.

use evaluate::{File, Place, TextRange, TextSize};
use serde_json::json;
use tower_lsp::lsp_types as lsp;

use super::kinds::TokenStyle;
use crate::server::convert::markup;
use crate::server::dispatch::Context;
use ide::selection::{self, HintKind, counted};
use ide::{expansion, inlay_hints, semantic_tokens};

const SHOW_EXPANSION: &str = "tdls.showExpansion";
const EXPLAIN_SELECTION: &str = "tdls.explainSelection";

pub(super) fn inlay_hints(
    context: &Context,
    params: lsp::InlayHintParams,
) -> Option<Vec<lsp::InlayHint>> {
    let (snapshot, options) = (&context.snapshot, &context.options);
    let within = context.convert.place(context.file()?, params.range)?;
    let hint = |offset: TextSize, label: lsp::InlayHintLabel, kind: Option<lsp::InlayHintKind>| {
        let position =
            context.convert.range(Place { range: TextRange::empty(offset), ..within })?.start;
        let (padding_left, padding_right) = (
            kind.is_none().then_some(true),
            (kind == Some(lsp::InlayHintKind::PARAMETER)).then_some(true),
        );
        Some(lsp::InlayHint {
            position,
            label,
            kind,
            text_edits: None,
            tooltip: None,
            padding_left,
            padding_right,
            data: None,
        })
    };

    let mut hints = Vec::new();
    if options.argument_hints {
        let names = inlay_hints::argument_names(snapshot, within).into_iter();
        hints.extend(names.filter_map(|it| {
            hint(it.offset, it.label.into(), Some(lsp::InlayHintKind::PARAMETER))
        }));
    }
    if options.type_hints {
        let types = inlay_hints::pattern_types(snapshot, within).into_iter();
        hints.extend(
            types.filter_map(|it| hint(it.offset, it.label.into(), Some(lsp::InlayHintKind::TYPE))),
        );
    }
    let wants_selection = options.sample_hints || options.pattern_hints;
    let mut found = if wants_selection { selection::hints(snapshot, within) } else { Vec::new() };
    found.retain(|it| {
        if it.kind == HintKind::Sample { options.sample_hints } else { options.pattern_hints }
    });
    if options.global_isel_hints {
        found.extend(selection::global_isel_hints(snapshot, within));
    }
    for found in found {
        let parts = found.parts.into_iter().map(|part| lsp::InlayHintLabelPart {
            value: part.text,
            location: match (part.place, part.cpp) {
                (Some(place), _) => context.convert.location(place),
                (_, cpp) => {
                    cpp.and_then(|cpp| context.convert.location_at(&cpp.path, cpp.line - 1, 0))
                }
            },
            ..lsp::InlayHintLabelPart::default()
        });
        let tooltip = Some(markup(found.tooltip, context.client().markdown_hover).into());
        hints.extend(
            hint(found.offset, parts.collect::<Vec<_>>().into(), None)
                .map(|hint| lsp::InlayHint { tooltip, ..hint }),
        );
    }
    hints.sort_by_key(|hint| hint.position);
    Some(hints)
}

pub(super) fn code_lenses(
    context: &Context,
    params: lsp::CodeLensParams,
) -> Option<Vec<lsp::CodeLens>> {
    let file = context.file().filter(|_| context.options.code_lenses)?;
    let lens = |range: TextRange, title: String, command: &str| {
        let range = context.convert.range(Place { file, range })?;
        // Without the command, the lens is a plain label.
        let command = if context.client().implements(command) { command } else { "" };
        let arguments =
            vec![json!({ "textDocument": params.text_document, "position": range.start })];
        let command = lsp::Command::new(title, command.to_owned(), Some(arguments));
        Some(lsp::CodeLens { range, command: Some(command), data: None })
    };
    let counts = expansion::lenses(&context.snapshot, file).into_iter();
    let mut lenses: Vec<_> = counts
        .filter_map(|it| lens(it.range, counted(it.count, "record"), SHOW_EXPANSION))
        .collect();
    if context.client().implements(EXPLAIN_SELECTION) {
        let samples = selection::question_ranges(&context.snapshot, file).into_iter();
        lenses
            .extend(samples.filter_map(|range| {
                lens(range, "Explain selection".to_owned(), EXPLAIN_SELECTION)
            }));
    }
    Some(lenses)
}

pub(super) fn all_tokens(
    context: &Context,
    _: lsp::SemanticTokensParams,
) -> Option<lsp::SemanticTokens> {
    tokens(context, context.file()?, None)
}

pub(super) fn tokens_in_range(
    context: &Context,
    params: lsp::SemanticTokensRangeParams,
) -> Option<lsp::SemanticTokens> {
    let place = context.convert.place(context.file()?, params.range)?;
    tokens(context, place.file, Some(place.range))
}

fn tokens(context: &Context, file: File, within: Option<TextRange>) -> Option<lsp::SemanticTokens> {
    let (lines, unit) = (context.snapshot.lines(file)?, context.client().unit);
    let names = semantic_tokens::tokens(&context.snapshot, file, within).into_iter();
    let names = names
        .filter_map(|token| Some((token.range, TokenStyle::of(token.kind, token.is_declaration)?)));
    let inactive = semantic_tokens::inactive(&context.snapshot, file).iter().copied();
    let inactive = inactive.filter_map(|range| {
        Some((within.map_or(Some(range), |it| it.intersect(range))?, TokenStyle::inactive()?))
    });
    let mut styled: Vec<_> = names.chain(inactive).collect();
    styled.sort_by_key(|(range, _)| range.start());

    let (mut data, mut previous, mut done) = (Vec::with_capacity(styled.len()), (0, 0), 0);
    for (range, TokenStyle(token_type, token_modifiers_bitset)) in styled {
        // Not every client takes tokens that overlap, or that span lines.
        let (mut start, end) = (usize::from(range.start()).max(done), usize::from(range.end()));
        while start < end {
            let (line, column) = lines.line_and_column(start, unit);
            let length = unit
                .count(lines.text().get(start..end.min(lines.range(line).end)).unwrap_or_default())
                as u32;
            if length > 0 {
                let (delta_line, delta_start) = (
                    line - previous.0,
                    if line == previous.0 { column - previous.1 } else { column },
                );
                data.push(lsp::SemanticToken {
                    delta_line: delta_line as u32,
                    delta_start: delta_start as u32,
                    length,
                    token_type,
                    token_modifiers_bitset,
                });
                previous = (line, column);
            }
            start = lines.range(line + 1).start.max(start + 1);
        }
        done = done.max(end);
    }
    Some(lsp::SemanticTokens { result_id: None, data })
}
