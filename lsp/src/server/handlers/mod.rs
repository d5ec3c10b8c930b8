//! One function for each request, which calls a feature and converts its answer.

mod changes;
mod decorations;
mod information;
mod kinds;
mod navigation;
mod selection;
mod text;

pub(super) use kinds::{TOKEN_MODIFIERS, TOKEN_TYPES};

use tower_lsp::lsp_types::{self as lsp, notification as n, request as r};

use super::extensions::{self, DocumentParams};
use super::routes::{Needs, Routes, Scope};
use super::state::State;

/// Declares the requests of docs/protocol.md.
macro_rules! own_requests {
    ($($name:ident = $method:literal, $params:ty;)*) => {$(
        enum $name {}

        impl r::Request for $name {
            type Params = $params;
            type Result = serde_json::Value;
            const METHOD: &'static str = $method;
        }
    )*};
}

own_requests! {
    Expansion = "tdls/expansion", lsp::TextDocumentPositionParams;
    ExplainSelection = "tdls/explainSelection", lsp::TextDocumentPositionParams;
    Select = "tdls/select", selection::SelectParams;
    SelectIr = "tdls/selectIr", selection::IrParams;
    Diff = "tdls/diff", selection::DiffParams;
    Targets = "tdls/targets", DocumentParams;
    SubtargetAt = "tdls/subtargetAt", lsp::TextDocumentPositionParams;
    DefinitionOfName = "tdls/definitionOfName", navigation::NameParams;
    Coverage = "tdls/coverage", DocumentParams;
    Status = "tdls/status", DocumentParams;
    Roots = "tdls/roots", DocumentParams;
    SetRoot = "tdls/setRoot", DocumentParams;
    Subtargets = "tdls/subtargets", DocumentParams;
    SetSubtarget = "tdls/setSubtarget", DocumentParams;
}

pub(super) fn routes() -> Routes {
    use Needs::{Current, Last, Patterns, Recent, Refreshed, Reread};
    use Scope::{Root, RootOfAnyLanguage, Sharing, Workspace};
    Routes::default()
        .on_notification::<n::Initialized>(State::initialized)
        .on_notification::<n::DidOpenTextDocument>(|state, it| state.open(&it.text_document))
        .on_notification::<n::DidChangeTextDocument>(|state, it| state.edit(&it))
        .on_notification::<n::DidCloseTextDocument>(|state, it| state.close(&it.text_document.uri))
        .on_notification::<n::DidSaveTextDocument>(|state, _| state.reread_all())
        .on_notification::<n::DidChangeWatchedFiles>(State::files_changed)
        .on_notification::<n::DidChangeConfiguration>(State::configuration_changed)
        .on_notification::<n::DidChangeWorkspaceFolders>(State::folders_changed)
        .on_text::<r::DocumentSymbolRequest, _>(text::outline)
        .on_text::<r::FoldingRangeRequest, _>(text::folds)
        .on_text::<r::SelectionRangeRequest, _>(text::selection_ranges)
        .on_text::<r::Formatting, _>(text::formatting)
        .on_text::<r::RangeFormatting, _>(text::range_formatting)
        .on_root::<r::GotoDefinition, _>(RootOfAnyLanguage, Recent, navigation::definition)
        .on_roots::<r::References, _>(Sharing, Patterns, navigation::references)
        .on_root::<r::DocumentHighlightRequest, _>(Root, Recent, navigation::highlights)
        .on_roots::<r::GotoImplementation, _>(Sharing, Patterns, navigation::implementations)
        .on_root::<r::TypeHierarchyPrepare, _>(Root, Recent, navigation::hierarchy_item)
        .on_root::<r::TypeHierarchySupertypes, _>(Root, Recent, navigation::supertypes)
        .on_root::<r::TypeHierarchySubtypes, _>(Root, Recent, navigation::subtypes)
        .on_root::<r::DocumentLinkRequest, _>(Root, Last, navigation::links)
        .on_roots::<r::WorkspaceSymbolRequest, _>(Workspace, Last, navigation::workspace_symbols)
        .on_root::<r::HoverRequest, _>(RootOfAnyLanguage, Recent, information::hover)
        .on_root::<r::Completion, _>(Root, Last, information::completion)
        .on_root::<r::SignatureHelpRequest, _>(Root, Last, information::signature_help)
        .on_root::<Expansion, _>(Root, Current, information::expansion)
        .on_root::<r::InlayHintRequest, _>(Root, Refreshed, decorations::inlay_hints)
        .on_root::<r::CodeLensRequest, _>(Root, Recent, decorations::code_lenses)
        .on_root::<r::SemanticTokensFullRequest, _>(Root, Recent, decorations::all_tokens)
        .on_root::<r::SemanticTokensRangeRequest, _>(Root, Recent, decorations::tokens_in_range)
        .try_on_root::<r::PrepareRenameRequest, _>(Current, changes::prepare_rename)
        .try_on_root::<r::Rename, _>(Reread, changes::rename)
        .on_state::<r::WillRenameFiles>(changes::rename_files)
        .on_root::<r::CodeActionRequest, _>(Root, Recent, changes::code_actions)
        .try_on_root::<ExplainSelection, _>(Current, selection::explain)
        .try_on_root::<Select, _>(Current, selection::select)
        .try_on_root::<SelectIr, _>(Current, selection::select_ir)
        .try_on_root::<Diff, _>(Current, selection::diff)
        .on_root::<SubtargetAt, _>(Root, Last, selection::subtarget_at)
        .on_root::<DefinitionOfName, _>(Root, Recent, navigation::definition_of_name)
        .on_state::<Targets>(extensions::targets)
        .on_root::<Coverage, _>(Root, Current, selection::coverage)
        .on_root::<Subtargets, _>(Root, Last, extensions::subtargets)
        .on_state::<Status>(extensions::status)
        .on_state::<Roots>(extensions::roots)
        .on_state::<SetRoot>(extensions::set_root)
        .on_state::<SetSubtarget>(extensions::set_subtarget)
}
