//! What the editor shows within the text: inlay hints, code lenses and colours.

use semantics::{File, Place, TextRange, TextSize};
use serde_json::json;
use tower_lsp::lsp_types as lsp;

use super::kinds::TokenStyle;
use crate::features::selection::{self, HintKind, counted};
use crate::server::convert::markup;
use crate::server::dispatch::Context;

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
        let (padding_left, padding_right) = (kind.is_none().then_some(true), kind.map(|_| true));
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
    let wants_selection = options.sample_hints || options.pattern_hints;
    for found in if wants_selection { selection::hints(snapshot, within) } else { Vec::new() } {
        if found.kind == HintKind::Sample && !options.sample_hints
            || found.kind == HintKind::Pattern && !options.pattern_hints
        {
            continue;
        }
        let parts = found.parts.into_iter().map(|part| lsp::InlayHintLabelPart {
            value: part.text,
            location: part.place.and_then(|place| context.convert.location(place)),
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
