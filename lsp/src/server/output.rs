//! The one way to standard output.
//!
//! Answers and notifications are written as text by whichever thread has them. tower-lsp would want
//! each as a tree of JSON values, which for a long list takes as long as finding it.

use std::io::{self, Write};
use std::pin::Pin;
use std::sync::mpsc::{self, Sender};
use std::task::{Context, Poll};
use std::thread::{self, JoinHandle};

use serde::Serialize;
use tokio::io::AsyncWrite;
use tower_lsp::jsonrpc::{self, Id};

/// The result of a request as JSON text, or its error.
pub(super) type Answer = jsonrpc::Result<Box<serde_json::value::RawValue>>;

/// Sending never waits for the client to read. Clones share the order of their messages.
#[derive(Clone)]
pub(super) struct Output {
    /// `None` ends the thread.
    frames: Sender<Option<Vec<u8>>>,
    /// Of tower-lsp's own messages, which it flushes whole.
    unflushed: Vec<u8>,
}

/// The thread that writes.
pub(super) struct Writer(Output, JoinHandle<()>);

impl Writer {
    pub(super) fn start() -> io::Result<(Self, Output)> {
        let (frames, queue) = mpsc::channel::<Option<Vec<u8>>>();
        let thread = thread::Builder::new().name("output".to_owned()).spawn(move || {
            let mut stdout = io::stdout();
            for frame in queue.into_iter().map_while(|frame| frame) {
                // A client that is gone ends the input too.
                _ = stdout.write_all(&frame).and_then(|()| stdout.flush());
            }
        })?;
        let output = Output { frames, unflushed: Vec::new() };
        Ok((Self(output.clone(), thread), output))
    }

    /// Waits until all that was sent so far is written.
    pub(super) fn finish(self) {
        _ = self.0.frames.send(None);
        _ = self.1.join();
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Body<'a, T> {
    Notification { method: &'a str, params: T },
    Result { id: &'a Id, result: T },
    Error { id: &'a Id, error: T },
}

impl Output {
    pub(super) fn notify(&self, method: &str, params: impl Serialize) {
        self.send(Body::Notification { method, params });
    }

    pub(super) fn answer(&self, id: &Id, answer: Answer) {
        match answer {
            Ok(result) => self.send(Body::Result { id, result }),
            Err(error) => self.send(Body::Error { id, error }),
        }
    }

    fn send(&self, body: Body<impl Serialize>) {
        #[derive(Serialize)]
        struct Message<T> {
            jsonrpc: &'static str,
            #[serde(flatten)]
            body: T,
        }
        match serde_json::to_vec(&Message { jsonrpc: "2.0", body }) {
            Ok(json) => {
                let header = format!("Content-Length: {}\r\n\r\n", json.len());
                _ = self.frames.send(Some([header.as_bytes(), &json].concat()));
            }
            Err(error) => tracing::error!("a message cannot be written: {error}"),
        }
    }
}

impl AsyncWrite for Output {
    fn poll_write(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Poll::Ready(self.unflushed.write(bytes))
    }

    fn poll_flush(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        let frames = std::mem::take(&mut self.unflushed);
        if !frames.is_empty() {
            _ = self.frames.send(Some(frames));
        }
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
