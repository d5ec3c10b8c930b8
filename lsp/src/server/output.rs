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
use serde_json::json;
use tokio::io::AsyncWrite;
use tower_lsp::jsonrpc::{self, Id};

/// The result of a request as JSON text, or its error.
pub(super) type Answer = jsonrpc::Result<String>;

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

impl Output {
    pub(super) fn notify(&self, method: &str, params: impl Serialize) {
        match serde_json::to_string(&params) {
            Ok(params) => self.send([("method", &json!(method).to_string()), ("params", &params)]),
            Err(error) => tracing::error!("a message cannot be written: {error}"),
        }
    }

    pub(super) fn answer(&self, id: &Id, answer: Answer) {
        let (key, value) = match answer {
            Ok(result) => ("result", result),
            Err(error) => ("error", json!(error).to_string()),
        };
        self.send([("id", &json!(id).to_string()), (key, &value)]);
    }

    /// The values are JSON already. serde_json's `RawValue` would parse each once more.
    fn send(&self, [(first_key, first), (second_key, second)]: [(&str, &str); 2]) {
        let head = format!(r#"{{"jsonrpc":"2.0","{first_key}":{first},"{second_key}":"#);
        let length = head.len() + second.len() + "}".len();
        let frame = [&format!("Content-Length: {length}\r\n\r\n{head}"), second, "}"].concat();
        _ = self.frames.send(Some(frame.into_bytes()));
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
