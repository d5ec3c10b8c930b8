//! The loop that owns the server's state and reacts to events.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower_lsp::lsp_types::request::{RegisterCapability, WorkspaceConfiguration};
use tower_lsp::lsp_types::{self as lsp, Url};

use super::Event;
use super::background::{Report, panic_message};
use super::capabilities::Client;
use super::convert::Converter;
use super::diagnostics::Published;
use super::dispatch::Waiting;
use super::documents::Document;
use super::extensions::Status;
use super::options::Options;
use super::outbox::Outbox;
use super::root::{Root, RootId};
use super::uris::{Uris, path_of};
use ide::analysis::Sources;
use project::Problem;
use project::files::{Files, Stamp};

/// Not every client watches files, and none watches those outside its workspace.
const DISK_INTERVAL: Duration = Duration::from_secs(2);
/// Joins the refreshes of stages that end close together.
const REFRESH_DELAY: Duration = Duration::from_millis(30);

pub(super) struct State {
    pub(super) events: Sender<Event>,
    pub(super) outbox: Outbox,
    pub(super) workers: Handle,
    pub(super) client: Arc<Client>,
    pub(super) options: Arc<Options>,
    pub(super) uris: Arc<Uris>,
    /// The one that was last opened or edited comes last.
    pub(super) documents: IndexMap<Url, Document>,
    pub(super) files: Files,
    pub(super) roots: BTreeMap<RootId, Root>,
    pub(super) next_root: RootId,
    pub(super) problems: Vec<Problem>,
    /// The configuration files and folders on which the choice of roots rests.
    pub(super) layout: FxHashMap<PathBuf, Stamp>,
    pub(super) is_layout_changed: bool,
    pub(super) waiting: Vec<Waiting>,
    pub(super) published: Published,
    pub(super) statuses: FxHashMap<Url, Status>,
    /// Whether anything happened that the client may need to hear of.
    pub(super) has_news: bool,
    initial_settings: Value,
    settings: Value,
    shown_errors: FxHashSet<String>,
    next_disk_check: Instant,
    /// How often the disk was checked since anything happened.
    idle_checks: u32,
    next_refresh: Option<Instant>,
}

impl State {
    pub(super) fn new(events: Sender<Event>, outbox: Outbox, workers: Handle) -> Self {
        Self {
            events,
            outbox,
            workers,
            client: Arc::new(Client::new(&Value::Null)),
            options: Arc::new(Options::read(&[], Vec::new()).0),
            uris: Arc::default(),
            documents: IndexMap::new(),
            files: Files::default(),
            roots: BTreeMap::new(),
            next_root: RootId(0),
            problems: Vec::new(),
            layout: FxHashMap::default(),
            is_layout_changed: false,
            waiting: Vec::new(),
            published: Published::new(),
            statuses: FxHashMap::default(),
            has_news: false,
            initial_settings: Value::Null,
            settings: Value::Null,
            shown_errors: FxHashSet::default(),
            next_disk_check: Instant::now() + DISK_INTERVAL,
            idle_checks: 0,
            next_refresh: None,
        }
    }

    pub(super) fn run(mut self, inbox: &Receiver<Event>) {
        loop {
            let deadlines =
                self.waiting.iter().filter_map(Waiting::deadline).chain(self.next_refresh);
            let wake = deadlines.fold(self.next_disk_check, Instant::min);
            let first = match inbox.recv_timeout(wake.saturating_duration_since(Instant::now())) {
                Ok(event) => Some(event),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            // Edits that have piled up are parsed once.
            for event in first.into_iter().chain(inbox.try_iter().take(256)) {
                self.guarded(|state| state.handle(event));
            }
            self.guarded(Self::catch_up);
            self.guarded(Self::tell_client);
        }
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self))) {
            self.show_fault(&panic_message(&*panic));
        }
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Initialize(params) => self.initialize(&params),
            Event::Notification(method, params) => {
                if let Err(error) = self.notified(&method, &params) {
                    tracing::error!("bad parameters of {method}: {error}");
                }
            }
            Event::Request(request) => {
                self.synchronize();
                self.dispatch(request);
            }
            Event::Configuration(settings) => {
                self.settings = settings;
                self.configure();
            }
            Event::Background(id, report) => {
                let Some(root) = self.roots.get_mut(&id) else { return };
                if !matches!(report, Report::EditEvaluated(..)) {
                    self.next_refresh.get_or_insert(Instant::now() + REFRESH_DELAY);
                }
                self.has_news = true;
                if let Err(message) = root.receive(report) {
                    self.show_fault(&message);
                }
            }
        }
    }

    fn catch_up(&mut self) {
        if Instant::now() >= self.next_disk_check {
            self.next_disk_check = Instant::now() + DISK_INTERVAL;
            self.check_disk();
            self.release_memory_if_idle();
        }
        self.synchronize();
    }

    /// Repeated, since the threads of a closed root take a while to free what they hold.
    fn release_memory_if_idle(&mut self) {
        self.idle_checks = self.idle_checks.saturating_add(1);
        if (2..=4).contains(&self.idle_checks) {
            ide::threads::release_memory();
        }
    }

    fn tell_client(&mut self) {
        let refresh = self.next_refresh.take_if(|time| *time <= Instant::now());
        self.start_waiting_requests();
        if std::mem::take(&mut self.has_news) {
            self.idle_checks = 0;
            self.publish_diagnostics();
            self.publish_statuses();
        }
        let refreshes = [
            (self.client.refreshes_hints, "workspace/inlayHint/refresh"),
            (self.client.refreshes_lenses, "workspace/codeLens/refresh"),
            (self.client.refreshes_tokens, "workspace/semanticTokens/refresh"),
        ];
        for (is_supported, method) in refreshes {
            if is_supported && refresh.is_some() {
                self.outbox.refresh(method);
            }
        }
    }

    /// Has the client ask again for what it shows.
    pub(super) fn refresh(&mut self) {
        self.next_refresh = Some(Instant::now());
        self.has_news = true;
    }

    fn initialize(&mut self, params: &Value) {
        self.client = Arc::new(Client::new(params));
        let uris: Vec<_> = match params["workspaceFolders"].as_array() {
            Some(folders) => folders.iter().map(|folder| &folder["uri"]).collect(),
            None => vec![&params["rootUri"]],
        };
        self.add_folders(uris.into_iter().filter_map(|uri| Url::deserialize(uri).ok()));
        self.initial_settings = params["initializationOptions"].clone();
        self.configure();
    }

    fn add_folders(&mut self, uris: impl Iterator<Item = Url>) {
        Arc::make_mut(&mut self.uris)
            .folders
            .extend(uris.filter_map(|uri| Some((path_of(&uri)?, uri))));
    }

    fn notified(&mut self, method: &str, params: &Value) -> serde_json::Result<()> {
        match method {
            "initialized" => {
                self.watch_files();
                self.ask_for_settings();
            }
            "textDocument/didOpen" => {
                self.open(&lsp::DidOpenTextDocumentParams::deserialize(params)?.text_document)
            }
            "textDocument/didChange" => {
                self.edit(&lsp::DidChangeTextDocumentParams::deserialize(params)?)
            }
            "textDocument/didClose" => {
                self.close(&lsp::DidCloseTextDocumentParams::deserialize(params)?.text_document.uri)
            }
            "textDocument/didSave" => self.next_disk_check = Instant::now(),
            "workspace/didChangeWatchedFiles" => {
                // A file that comes or goes can matter without being in any folder that we look at.
                let changes = lsp::DidChangeWatchedFilesParams::deserialize(params)?.changes;
                self.is_layout_changed |=
                    changes.iter().any(|it| it.typ != lsp::FileChangeType::CHANGED);
                self.next_disk_check = Instant::now();
            }
            "workspace/didChangeConfiguration" if self.client.configuration => {
                self.ask_for_settings()
            }
            "workspace/didChangeConfiguration" => {
                self.handle(Event::Configuration(params["settings"]["tdls"].clone()))
            }
            "workspace/didChangeWorkspaceFolders" => {
                let change = lsp::DidChangeWorkspaceFoldersParams::deserialize(params)?.event;
                let is_removed = |uri: &Url| change.removed.iter().any(|folder| folder.uri == *uri);
                Arc::make_mut(&mut self.uris).folders.retain(|(_, uri)| !is_removed(uri));
                self.add_folders(change.added.into_iter().map(|folder| folder.uri));
                self.configure();
            }
            _ => tracing::debug!("ignored {method}"),
        }
        Ok(())
    }

    fn watch_files(&self) {
        if self.client.watches_files {
            let globs = [
                "**/*.td",
                "**/tdls.toml",
                "**/CMakeLists.txt",
                "**/tablegen_compile_commands.yml",
            ];
            let registration = lsp::Registration {
                id: "files".to_owned(),
                method: "workspace/didChangeWatchedFiles".to_owned(),
                register_options: Some(
                    json!({ "watchers": globs.map(|glob| json!({ "globPattern": glob })) }),
                ),
            };
            self.outbox.request::<RegisterCapability>(
                lsp::RegistrationParams { registrations: vec![registration] },
                drop,
            );
        }
    }

    fn ask_for_settings(&self) {
        if self.client.configuration {
            let items =
                vec![lsp::ConfigurationItem { scope_uri: None, section: Some("tdls".to_owned()) }];
            let events = self.events.clone();
            self.outbox.request::<WorkspaceConfiguration>(
                lsp::ConfigurationParams { items },
                move |mut sections| {
                    _ = events.send(Event::Configuration(sections.pop().unwrap_or_default()));
                },
            );
        }
    }

    fn configure(&mut self) {
        let folders = self.uris.folders.iter().map(|(path, _)| path.clone()).collect();
        let (options, errors) = Options::read(&[&self.settings, &self.initial_settings], folders);
        errors.into_iter().for_each(|error| self.show_error_once(error));
        if options != *self.options {
            self.is_layout_changed |= options.context != self.options.context;
            self.options = Arc::new(options);
            if !self.roots.is_empty() {
                self.refresh();
            }
        }
    }

    pub(super) fn show_error_once(&mut self, message: String) {
        if self.shown_errors.insert(message.clone()) {
            self.outbox.show_error(message);
        }
    }

    fn show_fault(&mut self, message: &str) {
        self.show_error_once(format!("tdls met an internal error, and carries on: {message}"));
    }

    pub(super) fn converter(&self, sources: &Arc<Sources>) -> Converter {
        Converter::new(sources.clone(), self.client.clone(), self.uris.clone(), self.files.clone())
    }
}
