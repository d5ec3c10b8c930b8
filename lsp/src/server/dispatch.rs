//! Takes a request to its handler, once as much is known as the handler needs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use evaluate::{Cancelled, File};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{self as lsp, Url};

use super::background::panic_message;
use super::capabilities::Client;
use super::convert::Converter;
use super::diagnostics::Findings;
use super::documents::Language;
use super::handlers;
use super::options::Options;
use super::root::{Root, RootId};
use super::state::State;
use super::transport::{Answer, Request};
use ide::analysis::{Position, Snapshot};
use project::lines::Lines;

/// Most edits are evaluated within this time, which is too short to feel like waiting.
const GRACE: Duration = Duration::from_millis(150);

/// Which evaluation will do for a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Needs {
    /// The last one, for answers that are typed against.
    Last,
    /// The current one if it comes soon, and patterns only if they are built.
    Recent,
    /// The same, for answers that the client asks for again when told to.
    Refreshed,
    /// The current one if it comes soon, and patterns however long they take.
    Patterns,
    /// Exactly the current one, for answers that change files or become documents.
    Current,
}

/// What a handler that needs no evaluation sees.
pub(super) struct Text {
    pub(super) uri: Url,
    pub(super) lines: Arc<Lines>,
    pub(super) parse: syntax::Parse,
    pub(super) client: Arc<Client>,
}

/// What a handler sees of a root.
pub(super) struct Context {
    pub(super) snapshot: Snapshot,
    pub(super) convert: Converter,
    pub(super) options: Arc<Options>,
    pub(super) findings: Findings,
    /// The document that the request names.
    pub(super) subject: Subject,
}

pub(super) enum Subject {
    TableGen(File),
    Cpp(PathBuf, Lines),
    None,
}

impl Context {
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

type Run<T> = Box<dyn FnOnce(&T, &Value) -> Answer + Send>;

pub(super) enum Handler {
    Text(Run<Text>),
    /// For the root of the document that the request names.
    Root(Needs, Run<Context>),
    /// For the same, and for every other open root that includes the document.
    Sharing(Needs, Run<[Context]>),
    /// For all open roots.
    Workspace(Run<[Context]>),
    /// Runs on the thread that owns the state.
    State(fn(&mut State, Request)),
}

/// Lets a handler take and return the protocol's types.
pub(super) fn typed<T: ?Sized + 'static, P: DeserializeOwned + 'static, R: Serialize + 'static>(
    handler: fn(&T, P) -> R,
) -> Run<T> {
    Box::new(move |context, params| to_answer(&handler(context, parameters(params)?)))
}

/// The same, for a handler that can refuse.
pub(super) fn fallible<
    T: ?Sized + 'static,
    P: DeserializeOwned + 'static,
    R: Serialize + 'static,
>(
    handler: fn(&T, P) -> Result<R>,
) -> Run<T> {
    Box::new(move |context, params| to_answer(&handler(context, parameters(params)?)?))
}

pub(super) fn parameters<P: DeserializeOwned>(params: &Value) -> Result<P> {
    P::deserialize(params).map_err(|error| Error::invalid_params(error.to_string()))
}

pub(super) fn to_answer(result: &impl Serialize) -> Answer {
    serde_json::to_value(result)
        .map_err(|error| failure(ErrorCode::InternalError, error.to_string()))
}

/// A request that was understood and cannot be met. Editors show the message.
pub(super) fn refusal(message: impl Into<String>) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    failure(ErrorCode::ServerError(REQUEST_FAILED), message.into())
}

fn failure(code: ErrorCode, message: String) -> Error {
    Error { code, message: message.into(), data: None }
}

/// A request whose roots are not evaluated far enough.
pub(super) struct Waiting {
    request: Request,
    needs: Needs,
    run: Run<[Context]>,
    roots: Vec<RootId>,
    /// The document, and its text when the request came.
    subject: Option<(PathBuf, Language, Option<Arc<str>>)>,
    grace_ends: Option<Instant>,
}

impl Waiting {
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.grace_ends
    }

    fn can_use(&self, root: &Root) -> bool {
        let is_patient =
            self.needs == Needs::Current || self.grace_ends.is_some() && !root.is_deferred;
        root.is_evaluated() || root.has_evaluation() && !is_patient
    }
}

impl State {
    pub(super) fn dispatch(&mut self, request: Request) {
        let Some(handler) = handlers::for_method(&request.method) else {
            return request.answer(Err(Error::method_not_found()));
        };
        let uri = ["/textDocument/uri", "/item/uri"]
            .into_iter()
            .find_map(|path| request.params.pointer(path));
        let uri = uri.and_then(|uri| Url::deserialize(uri).ok());
        match (handler, uri) {
            (Handler::State(run), _) => run(self, request),
            (Handler::Workspace(run), _) => {
                let roots = self.roots.keys().copied().collect();
                self.waiting.push(Waiting {
                    request,
                    needs: Needs::Last,
                    run,
                    roots,
                    subject: None,
                    grace_ends: None,
                });
            }
            (_, None) => {
                request.answer(Err(Error::invalid_params("the request names no document")))
            }
            (Handler::Text(run), Some(uri)) => self.start_on_text(request, uri, run),
            (Handler::Root(needs, run), Some(uri)) => {
                let run =
                    Box::new(move |contexts: &[Context], params: &Value| run(&contexts[0], params));
                self.wait_for_roots(request, &uri, needs, 1, run);
            }
            (Handler::Sharing(needs, run), Some(uri)) => {
                self.wait_for_roots(request, &uri, needs, usize::MAX, run)
            }
        }
        self.start_waiting_requests();
    }

    fn start_on_text(&self, request: Request, uri: Url, run: Run<Text>) {
        let Some(document) =
            self.documents.get(&uri).filter(|it| it.language == Language::TableGen)
        else {
            return request.answer(Ok(Value::Null));
        };
        // The root knows which macros are defined.
        let loaded = document.root.and_then(|id| {
            let sources = &self.roots.get(&id)?.sources;
            let file = sources.file(document.path.as_ref()?)?;
            Some((sources.lines(file)?, sources.source(file)?.parse.clone()))
        });
        let (text, client) = (document.text(), self.client.clone());
        self.start(request, move |params| {
            let (lines, parse) = loaded
                .unwrap_or_else(|| (Arc::new(Lines::new(text.clone())), syntax::parse(&text, &[])));
            run(&Text { uri, lines, parse, client }, params)
        });
    }

    fn wait_for_roots(
        &mut self,
        request: Request,
        uri: &Url,
        needs: Needs,
        most: usize,
        run: Run<[Context]>,
    ) {
        let language =
            self.documents.get(uri).map_or(Language::TableGen, |document| document.language);
        if language == Language::Cpp {
            if !self.options.cpp_navigation || !handlers::serves_cpp(&request.method) {
                return request.answer(Ok(Value::Null));
            }
            self.assign_cpp_root(uri);
        }
        let path = self.uris.path(uri);
        let own = self.documents.get(uri).and_then(|document| document.root);
        let includes = |root: &Root| path.as_ref().is_some_and(|path| root.includes(path));
        let others = self.roots.iter().filter(|&(&id, root)| Some(id) != own && includes(root));
        let roots: Vec<_> = own.into_iter().chain(others.map(|(&id, _)| id)).take(most).collect();
        let Some(path) = path.filter(|_| !roots.is_empty()) else {
            return request.answer(Ok(Value::Null));
        };
        let text = self.files.unsaved(&path).cloned();
        let grace_ends = (needs != Needs::Last).then(|| Instant::now() + GRACE);
        self.waiting.push(Waiting {
            request,
            needs,
            run,
            roots,
            subject: Some((path, language, text)),
            grace_ends,
        });
    }

    pub(super) fn start_waiting_requests(&mut self) {
        let now = Instant::now();
        for mut waiting in std::mem::take(&mut self.waiting) {
            waiting.grace_ends.take_if(|end| *end <= now);
            // Its positions are those of a text that is gone.
            let is_outdated = waiting
                .subject
                .as_ref()
                .is_some_and(|(path, _, text)| self.files.unsaved(path) != text.as_ref());
            let roots: Vec<_> = waiting.roots.iter().filter_map(|id| self.roots.get(id)).collect();
            if waiting.request.cancellation.is_cancelled() {
                continue;
            } else if is_outdated || roots.is_empty() && waiting.subject.is_some() {
                waiting.request.answer(Err(Error::content_modified()));
            } else if roots.iter().all(|root| waiting.can_use(root)) {
                self.start_on_roots(waiting, &roots);
            } else {
                self.waiting.push(waiting);
            }
        }
    }

    fn start_on_roots(
        &self,
        Waiting { request, needs, run, subject, .. }: Waiting,
        roots: &[&Root],
    ) {
        let waits_for_patterns = match needs {
            Needs::Last | Needs::Recent => false,
            Needs::Refreshed => !self.client.refreshes_hints,
            Needs::Patterns | Needs::Current => true,
        };
        let context = |root: &&Root| {
            let snapshot =
                root.snapshot().filter(|it| needs != Needs::Current || it.is_current())?;
            let snapshot = snapshot
                .with_files(self.files.clone())
                .cancelled_by(request.cancellation.clone())
                .waiting_for_patterns(waits_for_patterns);
            let subject = match &subject {
                Some((path, Language::Cpp, Some(text))) => {
                    Subject::Cpp(path.clone(), Lines::new(text.clone()))
                }
                Some((path, ..)) => {
                    root.sources.file(path).map_or(Subject::None, Subject::TableGen)
                }
                None => Subject::None,
            };
            Some(Context {
                snapshot,
                convert: self.converter(&root.sources),
                options: self.options.clone(),
                findings: root.findings.clone(),
                subject,
            })
        };
        match roots.iter().map(context).collect::<Option<Vec<_>>>() {
            Some(contexts) => self.start(request, move |params| run(&contexts, params)),
            None => request
                .answer(Err(failure(ErrorCode::InternalError, "the evaluation failed".to_owned()))),
        }
    }

    pub(super) fn start(
        &self,
        request: Request,
        work: impl FnOnce(&Value) -> Answer + Send + 'static,
    ) {
        self.workers.spawn_blocking(move || {
            let _span = tracing::debug_span!("request", request.method).entered();
            let answer = guarded(|| work(&request.params));
            request.answer(answer);
        });
    }
}

fn guarded(work: impl FnOnce() -> Answer) -> Answer {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        if panic.is::<Cancelled>() {
            return Err(Error::request_cancelled());
        }
        Err(failure(
            ErrorCode::InternalError,
            format!("tdls met an internal error: {}", panic_message(&*panic)),
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_reply() {
        let error = guarded(|| panic!("out of {}", "range")).unwrap_err();
        assert_eq!(
            (error.code, &*error.message),
            (ErrorCode::InternalError, "tdls met an internal error: out of range")
        );
    }
}
