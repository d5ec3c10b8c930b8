//! One function for each request, which calls a feature and converts its answer.

mod changes;
mod decorations;
mod information;
mod kinds;
mod navigation;
mod selection;
mod text;

pub(super) use kinds::{TOKEN_MODIFIERS, TOKEN_TYPES};

use super::dispatch::{Handler, Needs, fallible, typed};
use super::extensions;

pub(super) fn for_method(method: &str) -> Option<Handler> {
    use Handler::{Root, Sharing, State, Text, Workspace};
    use Needs::{Current, Last, Patterns, Recent, Refreshed};
    Some(match method {
        "textDocument/documentSymbol" => Text(typed(text::outline)),
        "textDocument/foldingRange" => Text(typed(text::folds)),
        "textDocument/selectionRange" => Text(typed(text::selection_ranges)),
        "textDocument/formatting" => Text(typed(text::formatting)),
        "textDocument/rangeFormatting" => Text(typed(text::range_formatting)),

        "textDocument/definition" => Root(Recent, typed(navigation::definition)),
        "textDocument/references" => Sharing(Patterns, typed(navigation::references)),
        "textDocument/documentHighlight" => Root(Recent, typed(navigation::highlights)),
        "textDocument/implementation" => Sharing(Patterns, typed(navigation::implementations)),
        "textDocument/prepareTypeHierarchy" => Root(Recent, typed(navigation::hierarchy_item)),
        "typeHierarchy/supertypes" => Root(Recent, typed(navigation::supertypes)),
        "typeHierarchy/subtypes" => Root(Recent, typed(navigation::subtypes)),
        "textDocument/documentLink" => Root(Last, typed(navigation::links)),
        "workspace/symbol" => Workspace(typed(navigation::workspace_symbols)),

        "textDocument/hover" => Root(Recent, typed(information::hover)),
        "textDocument/completion" => Root(Last, typed(information::completion)),
        "textDocument/signatureHelp" => Root(Last, typed(information::signature_help)),
        "tdls/expansion" => Root(Current, typed(information::expansion)),

        "textDocument/inlayHint" => Root(Refreshed, typed(decorations::inlay_hints)),
        "textDocument/codeLens" => Root(Recent, typed(decorations::code_lenses)),
        "textDocument/semanticTokens/full" => Root(Recent, typed(decorations::all_tokens)),
        "textDocument/semanticTokens/range" => Root(Recent, typed(decorations::tokens_in_range)),

        "textDocument/prepareRename" => Root(Current, fallible(changes::prepare_rename)),
        "textDocument/rename" => Root(Current, fallible(changes::rename)),
        "textDocument/codeAction" => Root(Recent, typed(changes::code_actions)),

        "tdls/explainSelection" => Root(Current, fallible(selection::explain)),
        "tdls/select" => Root(Current, fallible(selection::select)),
        "tdls/coverage" => Root(Current, typed(selection::coverage)),

        "tdls/status" => State(extensions::status),
        "tdls/roots" => State(extensions::roots),
        "tdls/setRoot" => State(extensions::set_root),
        "tdls/subtargets" => Root(Last, typed(extensions::subtargets)),
        "tdls/setSubtarget" => State(extensions::set_subtarget),
        _ => return None,
    })
}

/// Everything else in a C++ file is left to its own server.
pub(super) fn serves_cpp(method: &str) -> bool {
    matches!(method, "textDocument/definition" | "textDocument/hover")
}
