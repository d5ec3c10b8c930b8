//! The table from the protocol's messages to their handlers.
//!
//! A message is named by its type, which also fixes the parameters that its handler takes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::request::Request as Method;

use super::dispatch::{Context, Text, parameters, to_answer};
use super::output::Answer;
use super::state::State;
use super::transport::Request;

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
    /// Exactly the current one, for answers that become documents.
    Current,
    /// The same once every closed file is read again, for answers that change those files.
    Reread,
}

/// Which roots a request is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// That of the document which it names.
    Root,
    /// The same, also for a C++ document. Everything else there is left to its own server.
    RootOfAnyLanguage,
    /// The same, and every other open root that includes the document.
    Sharing,
    /// All that are open.
    Workspace,
}

pub(super) type OnRoots = Arc<dyn Fn(&[Context], &Value) -> Answer + Send + Sync>;
pub(super) type OnText = Arc<dyn Fn(&Text, &Value) -> Answer + Send + Sync>;
type OnNotification = Arc<dyn Fn(&mut State, &Value) -> serde_json::Result<()> + Send + Sync>;

#[derive(Clone)]
pub(super) enum Handler {
    Text(OnText),
    Roots(Scope, Needs, OnRoots),
    /// Runs on the thread that owns the state.
    State(fn(&mut State, Request)),
}

#[derive(Default)]
pub(super) struct Routes {
    requests: FxHashMap<&'static str, Handler>,
    notifications: FxHashMap<&'static str, OnNotification>,
}

impl Routes {
    pub(super) fn request(&self, method: &str) -> Option<Handler> {
        self.requests.get(method).cloned()
    }

    pub(super) fn notification(&self, method: &str) -> Option<OnNotification> {
        self.notifications.get(method).cloned()
    }

    fn with<M: Method>(mut self, handler: Handler) -> Self {
        self.requests.insert(M::METHOD, handler);
        self
    }

    pub(super) fn on_text<M: Method<Params: 'static>, R: Serialize + 'static>(
        self,
        handler: fn(&Text, M::Params) -> R,
    ) -> Self {
        let run = move |text: &Text, params: &Value| to_answer(&handler(text, parameters(params)?));
        self.with::<M>(Handler::Text(Arc::new(run)))
    }

    pub(super) fn on_roots<M: Method<Params: 'static>, R: Serialize + 'static>(
        self,
        scope: Scope,
        needs: Needs,
        handler: fn(&[Context], M::Params) -> R,
    ) -> Self {
        let run =
            move |all: &[Context], params: &Value| to_answer(&handler(all, parameters(params)?));
        self.with::<M>(Handler::Roots(scope, needs, Arc::new(run)))
    }

    pub(super) fn on_root<M: Method<Params: 'static>, R: Serialize + 'static>(
        self,
        scope: Scope,
        needs: Needs,
        handler: fn(&Context, M::Params) -> R,
    ) -> Self {
        let run = move |all: &[Context], params: &Value| {
            to_answer(&handler(&all[0], parameters(params)?))
        };
        self.with::<M>(Handler::Roots(scope, needs, Arc::new(run)))
    }

    /// For a handler that can refuse.
    pub(super) fn try_on_root<M: Method<Params: 'static>, R: Serialize + 'static>(
        self,
        needs: Needs,
        handler: fn(&Context, M::Params) -> Result<R>,
    ) -> Self {
        let run = move |all: &[Context], params: &Value| {
            to_answer(&handler(&all[0], parameters(params)?)?)
        };
        self.with::<M>(Handler::Roots(Scope::Root, needs, Arc::new(run)))
    }

    pub(super) fn on_state<M: Method>(self, handler: fn(&mut State, Request)) -> Self {
        self.with::<M>(Handler::State(handler))
    }

    pub(super) fn on_notification<N: Notification<Params: 'static>>(
        mut self,
        handler: fn(&mut State, N::Params),
    ) -> Self {
        let run = move |state: &mut State, params: &Value| {
            // Some clients leave out parameters that say nothing.
            let empty = Value::Object(Default::default());
            let params = if params.is_null() { &empty } else { params };
            N::Params::deserialize(params).map(|params| handler(state, params))
        };
        self.notifications.insert(N::METHOD, Arc::new(run));
        self
    }
}
