//! The language server.
//!
//! `transport` hands messages, in their order of arrival, to one thread that owns all state
//! (`state`). That thread only applies edits and parses, and is the one writer of each root's
//! database. Each root evaluates and checks on threads of its own (`background`). Requests run on a
//! few workers (`dispatch`), and one that a write interrupts is tried again.

mod background;
mod capabilities;
mod convert;
mod diagnostics;
mod dispatch;
mod documents;
mod extensions;
mod handlers;
mod options;
mod outbox;
mod output;
mod reference;
mod root;
mod routes;
mod samples;
mod state;
mod transport;
mod uris;
mod workspace;

use std::path::PathBuf;
use std::sync::mpsc;

use serde_json::Value;

use crate::cli::{Error, Outcome, Status};
use semantics::threads;

/// Everything to which the server reacts.
enum Event {
    /// The parameters of `initialize`.
    Initialize(Value),
    Notification(String, Value),
    Request(transport::Request),
    /// The answer to `workspace/configuration`.
    Configuration(Value),
    Background(root::RootId, background::Report),
    /// The watcher saw something happen at these paths.
    Disk(Vec<PathBuf>),
    /// A worker is free. It hands back a request that a write has interrupted.
    Worked(Option<Box<dispatch::Waiting>>),
}

pub(crate) fn run() -> Outcome {
    crate::memory::use_small_pages();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .thread_stack_size(threads::STACK_SIZE)
        // Standard input takes one.
        .max_blocking_threads(dispatch::WORKERS + 1)
        .build()?;
    let (events, inbox) = mpsc::channel();
    let (writer, output) = output::Writer::start()?;
    let (connection, client) = transport::Connection::new(events.clone(), output.clone());
    let outbox = outbox::Outbox::new(client, runtime.handle().clone(), output);
    let workers = runtime.handle().clone();
    threads::spawn("state", move || state::State::new(events, outbox, workers).run(&inbox))?;

    let was_shut_down = runtime.block_on(connection.serve());
    writer.finish();
    // The thread that reads standard input may be blocked for good.
    runtime.shutdown_background();
    if was_shut_down {
        Ok(Status::Success)
    } else {
        Err(Error::input("the connection ended without a shutdown request"))
    }
}
