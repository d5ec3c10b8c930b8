//! A line on the terminal that says what long work is under way.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// The line is erased when this is dropped.
pub(crate) struct ProgressLine(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl ProgressLine {
    pub(crate) fn start(message: &str) -> Self {
        let message = message.to_owned();
        Self::showing(move || message.clone())
    }

    /// With a bar that follows `done`.
    pub(crate) fn counting(noun: &'static str, done: Arc<AtomicUsize>, total: usize) -> Self {
        const WIDTH: usize = 30;
        Self::showing(move || {
            let done = done.load(Ordering::Relaxed);
            format!("[{:WIDTH$}] {done} of {total} {noun}", "=".repeat(WIDTH * done / total.max(1)))
        })
    }

    fn showing(message: impl Fn() -> String + Send + 'static) -> Self {
        let is_capable = std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        Self((io::stderr().is_terminal() && is_capable).then(|| {
            let (stop, stopped) = mpsc::channel();
            (stop, thread::spawn(move || paint(message, &stopped)))
        }))
    }

    /// Makes room for a message. The line comes back by itself.
    pub(crate) fn clear(&self) {
        if self.0.is_some() {
            _ = io::stderr().write_all(CLEAR_LINE.as_bytes());
        }
    }
}

fn paint(message: impl Fn() -> String, stopped: &mpsc::Receiver<()>) {
    let (started, mut pause) = (Instant::now(), DELAY);
    while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        // A line that wraps could not be erased.
        let line =
            format!("{CLEAR_LINE}{:.68} ({:.1} s)", message(), started.elapsed().as_secs_f32());
        _ = io::stderr().write_all(line.as_bytes());
        pause = INTERVAL;
    }
    if pause == INTERVAL {
        _ = io::stderr().write_all(CLEAR_LINE.as_bytes());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.0.take() {
            drop(stop);
            _ = painter.join();
        }
    }
}
