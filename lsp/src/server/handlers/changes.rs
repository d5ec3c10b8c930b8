//! Requests whose answers change the user's files.

use std::collections::HashMap;
use std::path::Path;

use evaluate::{Diagnostic, Fix, Place};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{self as lsp, CodeActionKind};

use crate::server::convert::range_in;
use crate::server::diagnostics::to_lsp;
use crate::server::dispatch::{Context, parameters, refusal, to_answer};
use crate::server::state::State;
use crate::server::transport::Request;
use crate::server::uris::path_of;
use ide::analysis::Position;
use ide::{Kind, definition, quick_fixes, rename, selection, semantic_tokens};
use project::Project;
use project::files::Files;
use project::lines::Lines;

pub(super) fn prepare_rename(
    context: &Context,
    params: lsp::TextDocumentPositionParams,
) -> Result<Option<lsp::Range>> {
    let Some(position) = context.position(params.position) else { return Ok(None) };
    let range = rename::prepare(&context.snapshot, position)
        .map_err(|reason| refusal(reason.to_string()))?;
    Ok(context.convert.range(Place { file: position.file, range }))
}

pub(super) fn rename(
    context: &Context,
    params: lsp::RenameParams,
) -> Result<Option<lsp::WorkspaceEdit>> {
    let Some(position) = context.position(params.text_document_position.position) else {
        return Ok(None);
    };
    let places = rename::rename(&context.snapshot, position, &params.new_name)
        .map_err(|reason| refusal(reason.to_string()))?;
    if let Some(reason) = use_in_distant_root(context, position) {
        return Err(refusal(reason));
    }
    let mut changes: HashMap<_, Vec<_>> = HashMap::new();
    for place in places {
        let path = context.snapshot.path(place.file);
        let Some(lsp::Location { uri, range }) =
            context.convert.location_in(path, place.range.into())
        else {
            continue;
        };
        if !changes.contains_key(&uri) {
            check_bytes(context.files, path)?;
        }
        changes.entry(uri).or_default().push(lsp::TextEdit::new(range, params.new_name.clone()));
    }
    let users = rename::cpp_users(&context.snapshot, position);
    let names: Vec<_> = users.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    if !names.is_empty() {
        let message = format!(
            "The rename does not change C++. These files use the record: {}.",
            names.join(", ")
        );
        context.outbox.show(lsp::MessageType::WARNING, message);
    }
    Ok(Some(lsp::WorkspaceEdit::new(changes)))
}

fn check_bytes(files: &Files, path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default().display();
    files.survives_edit(path).then_some(()).ok_or_else(|| refusal(format!("Cannot rename: {name} is not UTF-8, so an edit could change its other bytes. Save it as UTF-8 first.")))
}

/// Mends the `include`s of files that are about to move. It needs no root to be open.
pub(super) fn rename_files(state: &mut State, request: Request) {
    let (files, options) = (state.files.clone(), state.options.clone());
    let (uris, unit) = (state.uris.clone(), state.client.unit);
    state.start(request, move |params| {
        let params: lsp::RenameFilesParams = parameters(params)?;
        let path = |uri: &str| path_of(&uri.parse().ok()?);
        let moves: Vec<_> =
            params.files.iter().filter_map(|it| path(&it.old_uri).zip(path(&it.new_uri))).collect();
        let mut changes: HashMap<_, Vec<_>> = HashMap::new();
        for edit in project::includes_after(&moves, &files, &options.context) {
            check_bytes(&files, &edit.path)?;
            let Some((uri, text)) = uris.uri(&edit.path).zip(files.text(&edit.path).ok()) else {
                continue;
            };
            let range = range_in(&Lines::new(text), edit.range, unit);
            changes.entry(uri).or_default().push(lsp::TextEdit::new(range, edit.name));
        }
        to_answer(&(!changes.is_empty()).then(|| lsp::WorkspaceEdit::new(changes)))
    });
}

/// The feature looks at the root's neighbours. A header that is its own root may also be included
/// from anywhere in the project, which only the workspace's settings can tell.
fn use_in_distant_root(
    Context { snapshot, options, files, .. }: &Context,
    position: Position,
) -> Option<String> {
    let range = rename::prepare(snapshot, position).ok()?;
    let name = &snapshot.text(position.file)[range];
    let tokens = semantic_tokens::tokens(snapshot, position.file, Some(range));
    let kind =
        tokens.iter().find(|token| token.range.contains_range(range)).map(|token| token.kind);
    let is_local = |kind| matches!(kind, Kind::TemplateArgument | Kind::Operand | Kind::Variable);
    if kind.is_some_and(is_local) && snapshot.world().variable(name).is_none() {
        return None;
    }
    let home = snapshot.path(definition::definition(snapshot, position)?.targets.first()?.file);
    let (path, line) = Project::around(home, files, &options.context)
        .find_mention(name, |path| snapshot.file(path).is_some())?;
    Some(format!(
        "Cannot rename: `{name}` is also used by another root, at {}:{line}.",
        path.file_name()?.display()
    ))
}

pub(super) fn code_actions(
    context: &Context,
    params: lsp::CodeActionParams,
) -> Option<Vec<lsp::CodeAction>> {
    let file = context.file().filter(|_| context.client().code_action_literals)?;
    let (snapshot, within) = (&context.snapshot, context.convert.place(file, params.range)?);
    let action = |fix: &Fix, kind: CodeActionKind, diagnostic: Option<&Diagnostic>| {
        let is_asked_for = |only: &Vec<CodeActionKind>| {
            only.iter().any(|it| kind.as_str().starts_with(it.as_str()))
        };
        let path = Some(snapshot.path(fix.place.file))
            .filter(|it| fix.place.file == file || context.files.survives_edit(it))?;
        let location = context
            .convert
            .location_in(path, fix.place.range.into())
            .filter(|_| params.context.only.as_ref().is_none_or(is_asked_for))?;
        let edit = lsp::TextEdit::new(location.range, fix.replacement.clone());
        Some(lsp::CodeAction {
            title: fix.title.clone(),
            kind: Some(kind),
            diagnostics: diagnostic.and_then(|it| to_lsp(&context.convert, it)).map(|it| vec![it]),
            edit: Some(lsp::WorkspaceEdit::new(HashMap::from([(location.uri, vec![edit])]))),
            is_preferred: diagnostic.map(|diagnostic| diagnostic.fixes.len() == 1),
            ..lsp::CodeAction::default()
        })
    };

    let (mut actions, mut silences) = (Vec::new(), Vec::new());
    for diagnostic in context.findings.current(snapshot) {
        if diagnostic.place.file == file && diagnostic.place.range.intersect(within.range).is_some()
        {
            actions.extend(
                diagnostic
                    .fixes
                    .iter()
                    .filter_map(|fix| action(fix, CodeActionKind::QUICKFIX, Some(&diagnostic))),
            );
            let silence = ide::silencing::fix(snapshot, &diagnostic);
            let silence =
                silence.and_then(|fix| action(&fix, CodeActionKind::QUICKFIX, Some(&diagnostic)));
            silences.extend(silence.map(|it| lsp::CodeAction { is_preferred: Some(false), ..it }));
        }
    }
    let more = quick_fixes::fixes(snapshot, within)
        .into_iter()
        .filter_map(|fix| action(&fix, CodeActionKind::QUICKFIX, None));
    for action in more.chain(silences) {
        if actions.iter().all(|known| known.edit != action.edit) {
            actions.push(action);
        }
    }
    let sample =
        selection::sample_action(snapshot, Position { file, offset: within.range.start() });
    actions.extend(sample.and_then(|fix| action(&fix, CodeActionKind::REFACTOR, None)));
    Some(actions)
}
