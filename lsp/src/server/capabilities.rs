//! What the client can do, and what the server offers it.

use serde_json::{Value, json};
use tower_lsp::lsp_types::SymbolKind;

use super::handlers::{TOKEN_MODIFIERS, TOKEN_TYPES};
use project::lines::Unit;

/// The client's capabilities, as far as they alter our answers.
#[derive(Clone, Debug)]
pub(super) struct Client {
    pub(super) unit: Unit,
    pub(super) progress: bool,
    pub(super) configuration: bool,
    pub(super) watches_files: bool,
    pub(super) related_information: bool,
    pub(super) definition_links: bool,
    pub(super) markdown_hover: bool,
    pub(super) markdown_completion: bool,
    pub(super) markdown_signatures: bool,
    pub(super) snippets: bool,
    pub(super) parameter_offsets: bool,
    pub(super) nested_symbols: bool,
    pub(super) document_symbols: Vec<SymbolKind>,
    pub(super) workspace_symbols: Vec<SymbolKind>,
    pub(super) code_links: bool,
    pub(super) line_folding_only: bool,
    pub(super) prepares_rename: bool,
    pub(super) code_action_literals: bool,
    pub(super) refreshes_hints: bool,
    pub(super) refreshes_lenses: bool,
    pub(super) refreshes_tokens: bool,
    /// Whether it wants `tdls/statusChanged`.
    pub(super) status: bool,
    /// The commands of docs/protocol.md that it implements.
    commands: Vec<Value>,
}

impl Client {
    pub(super) fn new(initialize_params: &Value) -> Self {
        let at = |path: &str| initialize_params["capabilities"].pointer(path);
        let flag = |path: &str| at(path).and_then(Value::as_bool).unwrap_or(false);
        let list = |path: &str| at(path).and_then(Value::as_array).cloned().unwrap_or_default();
        let has = |path: &str, item: &str| list(path).iter().any(|it| it == item);
        let kinds = |path: &str| serde_json::from_value(list(path).into()).unwrap_or_default();
        let signature = "/textDocument/signatureHelp/signatureInformation";
        Self {
            unit: if has("/general/positionEncodings", "utf-8") { Unit::Byte } else { Unit::Utf16 },
            progress: flag("/window/workDoneProgress"),
            configuration: flag("/workspace/configuration"),
            watches_files: flag("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            related_information: flag("/textDocument/publishDiagnostics/relatedInformation"),
            definition_links: flag("/textDocument/definition/linkSupport"),
            markdown_hover: has("/textDocument/hover/contentFormat", "markdown"),
            markdown_completion: has(
                "/textDocument/completion/completionItem/documentationFormat",
                "markdown",
            ),
            markdown_signatures: has(&format!("{signature}/documentationFormat"), "markdown"),
            snippets: flag("/textDocument/completion/completionItem/snippetSupport"),

            parameter_offsets: flag(&format!(
                "{signature}/parameterInformation/labelOffsetSupport"
            )),
            nested_symbols: flag("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            document_symbols: kinds("/textDocument/documentSymbol/symbolKind/valueSet"),
            workspace_symbols: kinds("/workspace/symbol/symbolKind/valueSet"),
            code_links: flag("/textDocument/publishDiagnostics/codeDescriptionSupport"),
            line_folding_only: flag("/textDocument/foldingRange/lineFoldingOnly"),
            prepares_rename: flag("/textDocument/rename/prepareSupport"),
            code_action_literals: at("/textDocument/codeAction/codeActionLiteralSupport").is_some(),
            refreshes_hints: flag("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: flag("/workspace/codeLens/refreshSupport"),
            refreshes_tokens: flag("/workspace/semanticTokens/refreshSupport"),
            status: flag("/experimental/statusNotification"),
            commands: list("/experimental/commands"),
        }
    }

    pub(super) fn implements(&self, command: &str) -> bool {
        self.commands.iter().any(|it| it == command)
    }
}

/// Written as JSON, because tower-lsp's types lack parts of LSP 3.17.
pub(super) fn initialize_result(client: &Client) -> Value {
    json!({
        "serverInfo": { "name": "tdls", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": if client.unit == Unit::Byte { "utf-8" } else { "utf-16" },
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "documentSymbolProvider": true,
            "foldingRangeProvider": true,
            "selectionRangeProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "implementationProvider": true,
            "typeHierarchyProvider": true,
            "documentLinkProvider": {},
            "workspaceSymbolProvider": true,
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": ["!", "$", ".", ":", "<", "(", "@", "/", "\""] },
            "signatureHelpProvider": { "triggerCharacters": ["<", "(", ","], "retriggerCharacters": [" ", ">", ")"] },
            "inlayHintProvider": true,
            "codeLensProvider": {},
            "semanticTokensProvider": {
                "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
                "full": true,
                "range": true,
            },
            "renameProvider": if client.prepares_rename { json!({ "prepareProvider": true }) } else { json!(true) },
            "codeActionProvider": if client.code_action_literals { json!({ "codeActionKinds": ["quickfix", "refactor"] }) } else { json!(false) },
            "documentFormattingProvider": true,
            "documentRangeFormattingProvider": true,
            "workspace": {
                "workspaceFolders": { "supported": true, "changeNotifications": true },
                "fileOperations": { "willRename": { "filters": [
                    { "scheme": "file", "pattern": { "glob": "**/*.td", "matches": "file" } },
                    { "scheme": "file", "pattern": { "glob": "**", "matches": "folder" } },
                ] } },
            },
        },
    })
}
