//! A wrapper around tower-lsp's service, which keeps messages in order.
//!
//! tower-lsp runs its handlers concurrently, so a request can overtake the edit before it. Only
//! `Service::call` sees messages in their order of arrival, so they are queued from there. The
//! wrapped service is left with the life cycle.

use std::future::{Future, ready};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::task::{Context, Poll, Waker};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{self, Error, Id, Response};
use tower_lsp::lsp_types::{CancelParams, InitializeParams, InitializeResult};
use tower_lsp::{Client, ClientSocket, ExitedError, LanguageServer, LspService, Server};
use tower_service::Service;

use super::dispatch::to_answer;
use super::output::{Answer, Output};
use super::{Event, capabilities};
use evaluate::Cancellation;

/// Requests that wait for an evaluation must not keep later messages from being read.
const CONCURRENCY: usize = 1024;

/// tower-lsp goes on after the end of input until the sender is dropped.
type Unanswered = (oneshot::Sender<()>, Cancellation);

/// The requests that wait for their answers.
#[derive(Clone)]
struct Pending {
    by_id: Arc<Mutex<FxHashMap<Id, Unanswered>>>,
    output: Output,
}

/// A request that has not been answered. Dropping it answers with an internal error.
pub(super) struct Request {
    pub(super) method: String,
    pub(super) params: Value,
    pub(super) cancellation: Cancellation,
    id: Id,
    pending: Pending,
}

impl Request {
    pub(super) fn answer(self, answer: Answer) {
        self.send(answer);
    }

    fn send(&self, answer: Answer) {
        // The client may have given the id of a request that is over to a new one.
        if !self.cancellation.is_cancelled() {
            conclude(&self.pending, &self.id, answer);
        }
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.send(Err(Error::internal_error()));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn conclude(pending: &Pending, id: &Id, answer: Answer) {
    let waiting = lock(&pending.by_id).remove(id);
    if let Some((_sender, cancellation)) = waiting {
        cancellation.cancel();
        pending.output.answer(id, answer);
    }
}

fn not_initialized() -> Error {
    Error { code: (-32002).into(), message: "Server not initialized".into(), data: None }
}

struct LifeCycle;

#[tower_lsp::async_trait]
impl LanguageServer for LifeCycle {
    async fn initialize(&self, _: InitializeParams) -> jsonrpc::Result<InitializeResult> {
        Ok(InitializeResult::default())
    }

    async fn shutdown(&self) -> jsonrpc::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
struct Ending {
    is_shut_down: AtomicBool,
    has_exited: AtomicBool,
}

pub(super) struct Connection {
    router: Router,
    socket: ClientSocket,
}

impl Connection {
    pub(super) fn new(events: mpsc::Sender<Event>, output: Output) -> (Self, Client) {
        let mut handle = None;
        let (life_cycle, socket) = LspService::new(|client| {
            handle = Some(client);
            LifeCycle
        });
        let router = Router {
            life_cycle,
            events,
            pending: Pending { by_id: Arc::default(), output },
            is_serving: false,
            ending: Arc::default(),
        };
        (Self { router, socket }, handle.expect("the service was built"))
    }

    /// Returns on `exit`, at the end of input or after a malformed frame, and says whether the
    /// client had asked for a shutdown.
    pub(super) async fn serve(self) -> bool {
        let ending = self.router.ending.clone();
        let input = Input { stdin: tokio::io::stdin(), ending: ending.clone() };
        let server = Server::new(input, self.router.pending.output.clone(), self.socket);
        server.concurrency_level(CONCURRENCY).serve(self.router).await;
        ending.is_shut_down.load(Ordering::Relaxed)
    }
}

/// Ends at `exit`, after which tower-lsp would go on waiting for input.
struct Input {
    stdin: tokio::io::Stdin,
    ending: Arc<Ending>,
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<std::io::Result<()>> {
        if self.ending.has_exited.load(Ordering::Relaxed) {
            return Poll::Ready(Ok(()));
        }
        Pin::new(&mut self.stdin).poll_read(context, buffer)
    }
}

struct Router {
    life_cycle: LspService<LifeCycle>,
    events: mpsc::Sender<Event>,
    pending: Pending,
    is_serving: bool,
    ending: Arc<Ending>,
}

type Reply = Pin<Box<dyn Future<Output = Result<Option<Response>, ExitedError>> + Send>>;

impl Service<jsonrpc::Request> for Router {
    type Response = Option<Response>;
    type Error = ExitedError;
    type Future = Reply;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ExitedError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, message: jsonrpc::Request) -> Reply {
        match (message.method(), message.id().cloned()) {
            ("initialize", Some(id)) => self.initialize(id, &message),
            ("shutdown", Some(id)) => {
                self.ending.is_shut_down.fetch_or(self.is_serving, Ordering::Relaxed);
                self.is_serving = false;
                // tower-lsp rejects the `null` parameters that some clients send.
                self.life_cycle.call(jsonrpc::Request::build("shutdown").id(id).finish())
            }
            ("exit", _) => {
                self.ending.has_exited.store(true, Ordering::Relaxed);
                let ids: Vec<_> = lock(&self.pending.by_id).keys().cloned().collect();
                ids.iter()
                    .for_each(|id| conclude(&self.pending, id, Err(Error::request_cancelled())));
                Box::pin(ready(Ok(None)))
            }
            (_, id) if !self.is_serving => {
                let is_over = self.ending.is_shut_down.load(Ordering::Relaxed);
                let error = if is_over { Error::invalid_request() } else { not_initialized() };
                Box::pin(ready(Ok(id.map(|id| Response::from_error(id, error)))))
            }
            _ => self.enqueue(message),
        }
    }
}

impl Router {
    /// Finishes before the next message is read, for clients that do not wait for the answer.
    fn initialize(&mut self, id: Id, message: &jsonrpc::Request) -> Reply {
        let params = message.params().cloned().unwrap_or_default();
        // tower-lsp would turn a client away for any capability that its types cannot hold.
        let bare =
            jsonrpc::Request::build("initialize").id(id).params(json!({ "capabilities": {} }));
        let mut reply = self.life_cycle.call(bare.finish());
        match reply.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Ok(Some(response))) if response.is_ok() => {
                let result = capabilities::initialize_result(&capabilities::Client::new(&params));
                self.is_serving = true;
                self.pending.output.answer(response.id(), to_answer(&result));
                _ = self.events.send(Event::Initialize(params));
                Box::pin(ready(Ok(None)))
            }
            Poll::Ready(refusal) => Box::pin(ready(refusal)),
            Poll::Pending => reply,
        }
    }

    fn enqueue(&mut self, message: jsonrpc::Request) -> Reply {
        let (method, id, params) = message.into_parts();
        let (method, params) = (method.into_owned(), params.unwrap_or_default());
        let Some(id) = id else {
            if method != "$/cancelRequest" {
                _ = self.events.send(Event::Notification(method, params));
            } else if let Ok(CancelParams { id }) = serde_json::from_value(params) {
                conclude(&self.pending, &id.into(), Err(Error::request_cancelled()));
            }
            return Box::pin(ready(Ok(None)));
        };
        let (sender, is_answered) = oneshot::channel();
        let cancellation = Cancellation::default();
        conclude(&self.pending, &id, Err(Error::invalid_request()));
        lock(&self.pending.by_id).insert(id.clone(), (sender, cancellation.clone()));
        let request = Request { method, params, cancellation, id, pending: self.pending.clone() };
        _ = self.events.send(Event::Request(request));
        Box::pin(async move {
            _ = is_answered.await;
            Ok(None)
        })
    }
}
