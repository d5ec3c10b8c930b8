//! Takes a request to its handler, once as much is known as the handler needs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use evaluate::File;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{self as lsp, Url};

use super::Event;
use super::background::panic_message;
use super::capabilities::Client;
use super::convert::Converter;
use super::diagnostics::Findings;
use super::documents::Language;
use super::options::Options;
use super::outbox::Outbox;
use super::output::Answer;
use super::root::{Root, RootId};
use super::routes::{Handler, Needs, OnRoots, OnText, Scope};
use super::state::State;
use super::transport::Request;
use ide::analysis::{Position, Snapshot};
use ide::diff::Base;
use project::files::Files;
use project::lines::Lines;

/// Most edits are evaluated within this time, which is too short to feel like waiting.
const GRACE: Duration = Duration::from_millis(150);

/// Enough that a slow request does not hold up the next keystroke's. Each keeps memory of its own.
pub(super) const WORKERS: usize = 4;

/// What a handler that needs no evaluation sees.
pub(super) struct Text {
    pub(super) uri: Url,
    pub(super) lines: Arc<Lines>,
    pub(super) parse: syntax::Parse,
    pub(super) client: Arc<Client>,
}

/// What a handler sees of a root.
pub(super) struct Context<'a> {
    pub(super) snapshot: Snapshot<'a>,
    pub(super) convert: Converter<'a>,
    pub(super) options: &'a Options,
    pub(super) files: &'a Files,
    pub(super) findings: &'a Findings,
    pub(super) base: &'a Base,
    pub(super) outbox: &'a Outbox,
    /// The document that the request names.
    pub(super) subject: Subject,
}

pub(super) enum Subject {
    TableGen(File),
    Cpp(PathBuf, Lines),
    None,
}

impl Context<'_> {
    pub(super) fn client(&self) -> &Client {
        &self.convert.client
    }

    pub(super) fn file(&self) -> Option<File> {
        if let Subject::TableGen(file) = self.subject { Some(file) } else { None }
    }

    pub(super) fn position(&self, position: lsp::Position) -> Option<Position> {
        let file = self.file()?;
        Some(Position { file, offset: self.convert.offset(file, position)? })
    }
}

pub(super) fn parameters<P: DeserializeOwned>(params: &Value) -> Result<P> {
    P::deserialize(params).map_err(|error| Error::invalid_params(error.to_string()))
}

pub(super) fn to_answer(result: &impl Serialize) -> Answer {
    serde_json::to_string(result).map_err(unwritable)
}

/// A result that cannot be put into JSON is our fault.
pub(super) fn unwritable(error: serde_json::Error) -> Error {
    failure(ErrorCode::InternalError, error.to_string())
}

/// A request that was understood and cannot be met. Editors show the message.
pub(super) fn refusal(message: impl Into<String>) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    failure(ErrorCode::ServerError(REQUEST_FAILED), message.into())
}

fn failure(code: ErrorCode, message: String) -> Error {
    Error { code, message: message.into(), data: None }
}

/// A request that waits for its roots to be evaluated far enough, or for a worker.
pub(super) struct Waiting {
    request: Request,
    needs: Needs,
    run: OnRoots,
    roots: Vec<RootId>,
    /// The document, and its text when the request came.
    subject: Option<(PathBuf, Language, Option<Arc<str>>)>,
    grace_ends: Option<Instant>,
}

impl Waiting {
    fn new(request: Request, roots: Vec<RootId>, run: OnRoots) -> Self {
        Self { request, needs: Needs::Last, run, roots, subject: None, grace_ends: None }
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.grace_ends
    }

    fn needs_current(&self) -> bool {
        matches!(self.needs, Needs::Current | Needs::Reread)
    }

    fn can_use(&self, root: &Root) -> bool {
        let is_patient = self.needs_current() || self.grace_ends.is_some() && !root.is_deferred;
        root.is_evaluated() || root.database.has_world() && !is_patient
    }
}

impl State {
    pub(super) fn dispatch(&mut self, request: Request) {
        let Some(handler) = self.routes.request(&request.method) else {
            return request.answer(Err(Error::method_not_found()));
        };
        if let Handler::Roots(_, Needs::Reread, _) = handler {
            self.reread_all();
        }
        self.synchronize();
        let uri = ["/textDocument/uri", "/item/uri"]
            .into_iter()
            .find_map(|path| request.params.pointer(path));
        match (handler, uri.and_then(|uri| Url::deserialize(uri).ok())) {
            (Handler::State(run), _) => run(self, request),
            (Handler::Roots(Scope::Workspace, _, run), _) => {
                self.waiting.push(Waiting::new(request, self.roots.keys().copied().collect(), run));
            }
            (_, None) => {
                request.answer(Err(Error::invalid_params("the request names no document")))
            }
            (Handler::Text(run), Some(uri)) => self.start_on_text(request, uri, run),
            (Handler::Roots(scope, needs, run), Some(uri)) => {
                self.wait_for_roots(request, &uri, scope, needs, run)
            }
        }
        self.start_waiting_requests();
    }

    fn start_on_text(&mut self, request: Request, uri: Url, run: OnText) {
        let Some(document) =
            self.documents.get(&uri).filter(|it| it.language == Language::TableGen)
        else {
            return request.answer(to_answer(&()));
        };
        // The root knows which macros are defined.
        let loaded = document.root.and_then(|id| {
            let root = self.roots.get(&id)?;
            let file = root.program.file(document.path.as_ref()?)?;
            Some((root.snapshot().lines(file)?, root.program.source(file)?.parse.clone()))
        });
        let (text, client) = (document.text(), self.client.clone());
        self.start(request, move |params| {
            let alone = || (Arc::new(Lines::new(text.clone())), syntax::parse(&text, &[]));
            let (lines, parse) = loaded.clone().unwrap_or_else(alone);
            run(&Text { uri: uri.clone(), lines, parse, client: client.clone() }, params)
        });
    }

    /// For work that needs no root.
    pub(super) fn start(
        &mut self,
        request: Request,
        work: impl Fn(&Value) -> Answer + Send + Sync + 'static,
    ) {
        self.waiting.push(Waiting::new(
            request,
            Vec::new(),
            Arc::new(move |_, params| work(params)),
        ));
    }

    fn wait_for_roots(
        &mut self,
        request: Request,
        uri: &Url,
        scope: Scope,
        needs: Needs,
        run: OnRoots,
    ) {
        let language =
            self.documents.get(uri).map_or(Language::TableGen, |document| document.language);
        if language == Language::Cpp {
            if !self.options.cpp_navigation || scope != Scope::RootOfAnyLanguage {
                return request.answer(to_answer(&()));
            }
            self.assign_cpp_root(uri);
        }
        let path = self.uris.path(uri);
        let own = self.documents.get(uri).and_then(|document| document.root);
        let includes = |root: &Root| path.as_ref().is_some_and(|path| root.includes(path));
        let others = self.roots.iter().filter(|&(&id, root)| Some(id) != own && includes(root));
        let most = if scope == Scope::Sharing { usize::MAX } else { 1 };
        let roots: Vec<_> = own.into_iter().chain(others.map(|(&id, _)| id)).take(most).collect();
        let Some(path) = path.filter(|_| !roots.is_empty()) else {
            return request.answer(to_answer(&()));
        };
        let text = self.files.unsaved(&path).cloned();
        let grace_ends = (needs != Needs::Last).then(|| Instant::now() + GRACE);
        let subject = Some((path, language, text));
        self.waiting.push(Waiting { request, needs, run, roots, subject, grace_ends });
    }

    pub(super) fn start_waiting_requests(&mut self) {
        let now = Instant::now();
        for mut waiting in std::mem::take(&mut self.waiting) {
            waiting.grace_ends.take_if(|end| *end <= now);
            waiting.roots.retain(|id| self.roots.contains_key(id));
            // Its positions are those of a text that is gone.
            let is_outdated = waiting.subject.as_ref().is_some_and(|(path, _, text)| {
                waiting.roots.is_empty() || self.files.unsaved(path) != text.as_ref()
            });
            let is_ready = || waiting.roots.iter().all(|id| waiting.can_use(&self.roots[id]));
            if waiting.request.cancellation.is_cancelled() {
                continue;
            } else if is_outdated {
                waiting.request.answer(Err(Error::content_modified()));
            } else if self.running < WORKERS && is_ready() {
                self.start_on_worker(waiting);
            } else {
                self.waiting.push(waiting);
            }
        }
    }

    /// A request gets its databases only now, since a write must wait for whoever holds one.
    fn start_on_worker(&mut self, waiting: Waiting) {
        let roots = waiting.roots.iter().map(|id| &self.roots[id]);
        let is_usable = |root: &Root| {
            root.is_current() || !waiting.needs_current() && root.database.has_world()
        };
        if !roots.clone().all(is_usable) {
            let error = failure(ErrorCode::InternalError, "the evaluation failed".to_owned());
            return waiting.request.answer(Err(error));
        }
        let roots: Vec<_> = roots
            .map(|it| {
                (it.database.clone(), it.warmth.clone(), it.findings.clone(), it.base.clone())
            })
            .collect();
        let waits_for_patterns = match waiting.needs {
            Needs::Last | Needs::Recent => false,
            Needs::Refreshed => !self.client.refreshes_hints,
            Needs::Patterns | Needs::Current | Needs::Reread => true,
        };
        let (client, uris, options) =
            (self.client.clone(), self.uris.clone(), self.options.clone());
        let (files, events, outbox) =
            (self.files.clone(), self.events.clone(), self.outbox.clone());
        self.running += 1;
        self.workers.spawn_blocking(move || {
            let Waiting { request, run, subject, .. } = &waiting;
            let _span = tracing::debug_span!("request", request.method).entered();
            let answer = guarded(|| {
                let contexts = roots.iter().map(|(database, warmth, findings, base)| {
                    let snapshot = Snapshot::new(database)
                        .cancelled_by(request.cancellation.clone())
                        .with_patterns(warmth.clone(), waits_for_patterns);
                    let subject = match subject {
                        Some((path, Language::Cpp, Some(text))) => {
                            Subject::Cpp(path.clone(), Lines::new(text.clone()))
                        }
                        Some((path, ..)) => {
                            snapshot.program().file(path).map_or(Subject::None, Subject::TableGen)
                        }
                        None => Subject::None,
                    };
                    let convert = Converter::new(snapshot.clone(), client.clone(), uris.clone());
                    Context {
                        snapshot,
                        convert,
                        options: &options,
                        files: &files,
                        findings,
                        base,
                        outbox: &outbox,
                        subject,
                    }
                });
                run(&contexts.collect::<Vec<_>>(), &request.params)
            });
            drop(roots);
            let interrupted = match answer {
                Some(answer) => {
                    waiting.request.answer(answer);
                    None
                }
                None => Some(Box::new(waiting)),
            };
            _ = events.send(Event::Worked(interrupted));
        });
    }
}

/// `None` if the work was cancelled.
fn guarded(work: impl FnOnce() -> Answer) -> Option<Answer> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(answer) => Some(answer),
        Err(payload) if semantics::is_cancellation(&*payload) => None,
        Err(panic) => {
            let message = format!("tdls met an internal error: {}", panic_message(&*panic));
            Some(Err(failure(ErrorCode::InternalError, message)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_reply() {
        let error = guarded(|| panic!("out of {}", "range")).unwrap().unwrap_err();
        assert_eq!(
            (error.code, &*error.message),
            (ErrorCode::InternalError, "tdls met an internal error: out of range")
        );
    }
}
