//! The requests that show and choose a file's root and subtarget. See docs/protocol.md.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Error;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{TextDocumentIdentifier, Url};

use super::dispatch::{Context, parameters, refusal, to_answer};
use super::documents::Language;
use super::output::Answer;
use super::root::Root;
use super::state::State;
use super::transport::Request;
use super::uris::path_of;
use project::Project;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DocumentParams {
    text_document: TextDocumentIdentifier,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Status {
    uri: Url,
    version: i32,
    root: Url,
    state: Stage,
    subtarget: Option<String>,
    llvm_version: Option<u32>,
    include_folders: Vec<String>,
    macros: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Stage {
    Loading,
    Evaluating,
    Checking,
    Ready,
}

enum StatusChanged {}

impl Notification for StatusChanged {
    type Params = Status;
    const METHOD: &'static str = "tdls/statusChanged";
}

impl State {
    fn status(&self, uri: &Url) -> Option<Status> {
        let document = self.documents.get(uri).filter(|it| it.language == Language::TableGen)?;
        let root = self.roots.get(&document.root?)?;
        let state = match (root.is_evaluated(), root.database.has_world(), root.is_checked()) {
            (false, false, _) => Stage::Loading,
            (false, true, _) => Stage::Evaluating,
            (true, _, false) => Stage::Checking,
            (true, _, true) => Stage::Ready,
        };
        let settings = root.snapshot().settings();
        Some(Status {
            uri: uri.clone(),
            version: document.version,
            root: self.uris.uri(&root.recipe.path)?,
            state,
            subtarget: settings.subtarget.clone(),
            llvm_version: settings.llvm_version,
            include_folders: settings
                .include_folders
                .iter()
                .map(|it| it.display().to_string())
                .collect(),
            macros: settings.macros.clone(),
        })
    }

    pub(super) fn publish_statuses(&mut self) {
        if self.client.status {
            let statuses: Vec<_> =
                self.documents.keys().filter_map(|uri| self.status(uri)).collect();
            for status in statuses.iter().filter(|it| self.statuses.get(&it.uri) != Some(it)) {
                self.outbox.notify::<StatusChanged>(status.clone());
            }
            self.statuses =
                statuses.into_iter().map(|status| (status.uri.clone(), status)).collect();
        }
    }
}

fn document_uri(params: &Value) -> Result<Url, Error> {
    Ok(parameters::<DocumentParams>(params)?.text_document.uri)
}

pub(super) fn status(state: &mut State, request: Request) {
    let answer = document_uri(&request.params).and_then(|uri| to_answer(&state.status(&uri)));
    request.answer(answer);
}

pub(super) fn roots(state: &mut State, request: Request) {
    let (files, options, uris) = (state.files.clone(), state.options.clone(), state.uris.clone());
    let loaded: Vec<_> =
        state.roots.values().map(|it| (it.recipe.path.clone(), it.program.clone())).collect();
    state.start(request, move |params| {
        let Some(path) = uris.path(&document_uri(params)?) else { return to_answer(&json!([])) };
        let mut roots = Project::around(&path, &files, &options.context).all_roots();
        roots.extend(
            loaded.iter().filter(|(_, it)| it.file(&path).is_some()).map(|(root, _)| root.clone()),
        );
        roots.sort();
        roots.dedup();
        to_answer(&roots.iter().filter_map(|root| uris.uri(root)).collect::<Vec<_>>())
    });
}

pub(super) fn targets(state: &mut State, request: Request) {
    let (files, options, uris) = (state.files.clone(), state.options.clone(), state.uris.clone());
    let has_target = |root: &&Root| {
        !root.database.has_world()
            || root.database.world().derived_in_order("Target").next().is_some()
    };
    let loaded: Vec<_> =
        state.roots.values().filter(has_target).map(|it| it.recipe.path.clone()).collect();
    state.start(request, move |params| {
        let mut places = options.context.workspace_folders.clone();
        places.extend(uris.path(&document_uri(params)?));
        let mut known = loaded.clone();
        for place in &places {
            known
                .extend(Project::around(&place.join("_"), &files, &options.context).listed_roots());
        }
        let text = params["text"].as_str().unwrap_or_default();
        let (mut roots, fitting) = project::targets::candidates(text, &places, &known, &files);
        let sure = fitting == 1 || roots.len() == 1;
        roots.truncate(if sure { 1 } else { usize::MAX });
        let roots: Vec<_> = roots.iter().filter_map(|root| uris.uri(root)).collect();
        to_answer(&json!({ "roots": roots, "sure": sure }))
    });
}

pub(super) fn set_root(state: &mut State, request: Request) {
    let answer = choose_root(state, &request.params);
    request.answer(answer);
}

fn choose_root(state: &mut State, params: &Value) -> Answer {
    let (uri, root) = (document_uri(params)?, parameters::<Option<Url>>(&params["root"])?);
    let document = state.documents.get_mut(&uri).ok_or_else(|| refusal("The file is not open."))?;
    let earlier = std::mem::replace(&mut document.chosen_root, root.as_ref().and_then(path_of));
    if root.is_none() {
        document.root = None;
    }
    state.refresh();
    state.synchronize();
    if root.is_some() && state.documents[&uri].chosen_root.is_none() {
        state.documents[&uri].chosen_root = earlier;
        return Err(refusal("That root does not include the file."));
    }
    to_answer(&state.status(&uri))
}

pub(super) fn set_subtarget(state: &mut State, request: Request) {
    let answer = choose_subtarget(state, &request.params);
    request.answer(answer);
}

fn choose_subtarget(state: &mut State, params: &Value) -> Answer {
    let (uri, flags) = (document_uri(params)?, parameters::<Option<String>>(&params["subtarget"])?);
    let root = state.documents.get(&uri).and_then(|document| state.roots.get(&document.root?));
    let root = root.ok_or_else(|| refusal("The file is not open."))?;
    // As a remedy spells them.
    let bare =
        |flags: &str| flags.starts_with('+') || flags.starts_with('-') && !flags.contains('=');
    let flags = flags.map(|it| if bare(it.trim()) { format!("-mattr={}", it.trim()) } else { it });
    if let Some(flags) = &flags {
        let snapshot = root.database.has_world().then(|| root.snapshot());
        ide::selection::check_subtarget(snapshot.as_ref(), flags).map_err(refusal)?;
    }
    // An open file of samples has a copy of the root.
    let path = root.recipe.path.clone();
    for root in state.roots.values_mut().filter(|root| root.recipe.path == path) {
        root.subtarget = flags.clone();
        root.is_outdated = true;
    }
    state.synchronize();
    to_answer(&state.status(&uri))
}

pub(super) fn subtargets(context: &Context, _: DocumentParams) -> Value {
    let world = context.snapshot.world();
    let mut processors: Vec<_> =
        world.derived_in_order("Processor").filter_map(|it| it.string("Name")).collect();
    processors.sort_unstable();
    let mut features: Vec<_> = world
        .derived_in_order("SubtargetFeature")
        .filter_map(|feature| {
            Some((feature.string("Name").filter(|it| !it.is_empty())?, feature.string("Desc")))
        })
        .collect();
    features.sort_unstable();
    let features = features
        .into_iter()
        .map(|(name, description)| json!({ "name": name, "description": description }));
    json!({ "processors": processors, "features": features.collect::<Vec<_>>() })
}
