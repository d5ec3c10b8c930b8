//! The loop that owns the server's state and reacts to events.

use std::collections::{BTreeMap, BTreeSet};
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
use tower_lsp::lsp_types::notification::{DidChangeWatchedFiles, Notification};
use tower_lsp::lsp_types::request::{self, RegisterCapability, Request, WorkspaceConfiguration};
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
use super::routes::Routes;
use super::uris::{Uris, path_of};
use evaluate::Cancellation;
use ide::analysis::{Area, Snapshot};
use project::Problem;
use project::files::Files;

/// Joins the events of one save, so that a half-written file is seldom read.
const DISK_DELAY: Duration = Duration::from_millis(30);
const IDLE_INTERVAL: Duration = Duration::from_secs(2);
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
    /// Where the editor or the disk has changed since the roots were last told.
    pub(super) changed_paths: Vec<PathBuf>,
    pub(super) disk_events: BTreeSet<PathBuf>,
    /// Shared by all roots, since one request may read several.
    pub(super) interruption: Cancellation,
    pub(super) routes: Routes,
    /// How many workers are busy.
    pub(super) running: usize,
    /// Whether the choice of roots, or their settings, may have changed.
    pub(super) is_layout_changed: bool,
    pub(super) waiting: Vec<Waiting>,
    pub(super) published: Published,
    pub(super) statuses: FxHashMap<Url, Status>,
    /// Whether anything happened that the client may need to hear of.
    pub(super) has_news: bool,
    initial_settings: Value,
    settings: Value,
    shown_errors: FxHashSet<String>,
    next_disk_check: Option<Instant>,
    next_release: Option<Instant>,
    /// How often memory was released since anything happened.
    releases: u32,
    next_refresh: Option<Instant>,
}

impl State {
    pub(super) fn new(events: Sender<Event>, outbox: Outbox, workers: Handle) -> Self {
        let disk = events.clone();
        let files = Files::watched(move |paths| _ = disk.send(Event::Disk(paths)));
        let files = files.unwrap_or_else(|error| {
            outbox.show_error(format!("tdls cannot watch the disk, and may miss changes: {error}"));
            Files::default()
        });
        Self {
            events,
            outbox,
            workers,
            client: Arc::new(Client::new(&Value::Null)),
            options: Arc::new(Options::read(&[], Vec::new()).0),
            uris: Arc::default(),
            documents: IndexMap::new(),
            files,
            roots: BTreeMap::new(),
            next_root: RootId(0),
            problems: Vec::new(),
            changed_paths: Vec::new(),
            disk_events: BTreeSet::new(),
            interruption: Cancellation::default(),
            routes: super::handlers::routes(),
            running: 0,
            is_layout_changed: false,
            waiting: Vec::new(),
            published: Published::new(),
            statuses: FxHashMap::default(),
            has_news: false,
            initial_settings: Value::Null,
            settings: Value::Null,
            shown_errors: FxHashSet::default(),
            next_disk_check: None,
            next_release: None,
            releases: 0,
            next_refresh: None,
        }
    }

    pub(super) fn run(mut self, inbox: &Receiver<Event>) {
        loop {
            let timers = [self.next_refresh, self.next_disk_check, self.next_release];
            let waiting = self.waiting.iter().map(Waiting::deadline);
            let wake = waiting.chain(timers).flatten().min();
            let patience =
                wake.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
            let first = match inbox.recv_timeout(patience) {
                Ok(event) => Some(event),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            // Edits that have piled up are parsed once. A request that came meanwhile must not wait
            // for diagnostics to be published.
            for first in [first, None] {
                for event in first.into_iter().chain(inbox.try_iter().take(256)) {
                    self.guarded(|state| state.handle(event));
                }
                self.guarded(Self::catch_up);
            }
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
            Event::Notification(method, params) => match self.routes.notification(&method) {
                Some(handler) => {
                    if let Err(error) = handler(self, &params) {
                        tracing::error!("bad parameters of {method}: {error}");
                    }
                }
                None => tracing::debug!("ignored {method}"),
            },
            Event::Request(request) => self.dispatch(request),
            Event::Disk(paths) => {
                self.disk_events.extend(paths);
                self.next_disk_check.get_or_insert(Instant::now() + DISK_DELAY);
            }
            Event::Worked(interrupted) => {
                self.running -= 1;
                self.waiting.splice(..0, interrupted.map(|waiting| *waiting));
                self.note_activity();
            }
            Event::Configuration(settings) => {
                self.settings = settings;
                self.configure();
            }
            Event::Background(id, report) => {
                let Some(root) = self.roots.get_mut(&id) else { return };
                if matches!(report, Report::Evaluated(_) | Report::Found(Area::Samples, ..)) {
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
        if self.next_disk_check.take_if(|time| *time <= Instant::now()).is_some() {
            self.check_disk();
        }
        self.synchronize();
        if self.next_release.take_if(|time| *time <= Instant::now()).is_some() {
            self.release_memory();
        }
    }

    fn note_activity(&mut self) {
        (self.next_release, self.releases) = (Some(Instant::now() + 2 * IDLE_INTERVAL), 0);
    }

    /// Repeated, since idle workers and the threads of a closed root take a while to end.
    fn release_memory(&mut self) {
        if self.running == 0 && self.roots.values().all(Root::is_checked) {
            self.roots.values_mut().for_each(|root| root.database.free_replaced());
        }
        crate::memory::release();
        self.releases += 1;
        self.next_release = (self.releases < 6).then(|| Instant::now() + IDLE_INTERVAL);
    }

    fn tell_client(&mut self) {
        let refresh = self.next_refresh.take_if(|time| *time <= Instant::now());
        self.start_waiting_requests();
        if std::mem::take(&mut self.has_news) {
            self.note_activity();
            self.publish_diagnostics();
            self.publish_statuses();
        }
        let refreshes = [
            (self.client.refreshes_hints, request::InlayHintRefreshRequest::METHOD),
            (self.client.refreshes_lenses, request::CodeLensRefresh::METHOD),
            (self.client.refreshes_tokens, request::SemanticTokensRefresh::METHOD),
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

    pub(super) fn initialized(&mut self, _: lsp::InitializedParams) {
        self.watch_files();
        self.ask_for_settings();
    }

    /// The client may see what our own watcher cannot, as on a network drive.
    pub(super) fn files_changed(&mut self, params: lsp::DidChangeWatchedFilesParams) {
        for change in params.changes {
            let Some(path) = path_of(&change.uri) else { continue };
            self.is_layout_changed |=
                change.typ != lsp::FileChangeType::CHANGED || self.files.unsaved(&path).is_none();
            self.changed_paths.push(path);
        }
    }

    pub(super) fn configuration_changed(&mut self, params: lsp::DidChangeConfigurationParams) {
        match self.client.configuration {
            true => self.ask_for_settings(),
            false => self.handle(Event::Configuration(params.settings["tdls"].clone())),
        }
    }

    pub(super) fn folders_changed(&mut self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let is_removed = |uri: &Url| params.event.removed.iter().any(|folder| folder.uri == *uri);
        Arc::make_mut(&mut self.uris).folders.retain(|(_, uri)| !is_removed(uri));
        self.add_folders(params.event.added.into_iter().map(|folder| folder.uri));
        self.configure();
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
                method: DidChangeWatchedFiles::METHOD.to_owned(),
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

    pub(super) fn converter<'db>(&self, snapshot: Snapshot<'db>) -> Converter<'db> {
        Converter::new(snapshot, self.client.clone(), self.uris.clone())
    }
}
