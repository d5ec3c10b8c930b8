//! Messages to the client, from any thread, without waiting.

use tokio::runtime::Handle;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tower_lsp::lsp_types::notification::{self, Notification};
use tower_lsp::lsp_types::request::{self, Request};
use tower_lsp::lsp_types::{self as lsp, WorkDoneProgress};
use tower_lsp::{Client, jsonrpc};
use tower_service::Service;

use super::output::Output;

#[derive(Clone)]
pub(super) struct Outbox {
    client: Client,
    runtime: Handle,
    output: Output,
}

impl Outbox {
    pub(super) fn new(client: Client, runtime: Handle, output: Output) -> Self {
        Self { client, runtime, output }
    }

    pub(super) fn notify<N: Notification>(&self, params: N::Params) {
        self.output.notify(N::METHOD, params);
    }

    pub(super) fn show_error(&self, message: String) {
        self.show(lsp::MessageType::ERROR, message);
    }

    pub(super) fn show(&self, typ: lsp::MessageType, message: String) {
        self.notify::<notification::ShowMessage>(lsp::ShowMessageParams { typ, message });
    }

    /// `then` runs if the client answers without an error.
    pub(super) fn request<R>(
        &self,
        params: R::Params,
        then: impl FnOnce(R::Result) + Send + 'static,
    ) where
        R: Request<Params: Send + 'static> + 'static,
    {
        let client = self.client.clone();
        self.runtime.spawn(async move { client.send_request::<R>(params).await.map(then).is_ok() });
    }

    /// Sends a request that has no parameters. `Client` would write them as `null`, which JSON-RPC forbids.
    pub(super) fn refresh(&self, method: &'static str) {
        let mut client = self.client.clone();
        let request = jsonrpc::Request::build(method).id(client.next_request_id()).finish();
        self.runtime.spawn(async move { client.call(request).await });
    }

    pub(super) fn progress(&self, title: String) -> Progress {
        let (reports, mut queue) = unbounded_channel();
        let outbox = self.clone();
        self.runtime.spawn(async move {
            let token =
                lsp::ProgressToken::String(format!("tdls/{}", outbox.client.next_request_id()));
            let params = lsp::WorkDoneProgressCreateParams { token: token.clone() };
            if outbox.client.send_request::<request::WorkDoneProgressCreate>(params).await.is_err()
            {
                return;
            }
            let send = |progress| {
                let value = lsp::ProgressParamsValue::WorkDone(progress);
                outbox.notify::<notification::Progress>(lsp::ProgressParams {
                    token: token.clone(),
                    value,
                });
            };
            send(WorkDoneProgress::Begin(lsp::WorkDoneProgressBegin {
                title,
                percentage: Some(0),
                ..Default::default()
            }));
            while let Some(report) = queue.recv().await {
                send(WorkDoneProgress::Report(report));
            }
            send(WorkDoneProgress::End(lsp::WorkDoneProgressEnd::default()));
        });
        Progress(reports)
    }
}

/// Work that the editor shows until this is dropped.
pub(super) struct Progress(UnboundedSender<lsp::WorkDoneProgressReport>);

impl Progress {
    pub(super) fn report(&self, message: String, percentage: u32) {
        _ = self.0.send(lsp::WorkDoneProgressReport {
            cancellable: None,
            message: Some(message),
            percentage: Some(percentage),
        });
    }
}
