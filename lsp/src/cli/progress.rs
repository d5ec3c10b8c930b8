//! A line on the terminal that says what long work is under way.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::analysis::lock;

/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// The line is erased when this is dropped.
pub(crate) struct ProgressLine {
    message: Arc<Mutex<String>>,
    painter: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl ProgressLine {
    pub(crate) fn start(message: &str) -> Self {
        let message = Arc::new(Mutex::new(message.to_owned()));
        let is_capable = std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        let painter = (io::stderr().is_terminal() && is_capable).then(|| {
            let (stop, stopped) = mpsc::channel();
            let message = message.clone();
            (stop, thread::spawn(move || paint(&message, &stopped)))
        });
        Self { message, painter }
    }

    pub(crate) fn set(&self, message: impl FnOnce() -> String) {
        if self.painter.is_some() {
            *lock(&self.message) = message();
        }
    }
}

fn paint(message: &Mutex<String>, stopped: &mpsc::Receiver<()>) {
    let mut pause = DELAY;
    let mut frames = "|/-\\".chars().cycle();
    while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
        let line = format!("{CLEAR_LINE}{} {:.70}", frames.next().unwrap_or(' '), *lock(message));
        _ = io::stderr().write_all(line.as_bytes());
        pause = INTERVAL;
    }
    if pause == INTERVAL {
        _ = io::stderr().write_all(CLEAR_LINE.as_bytes());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            _ = painter.join();
        }
    }
}
