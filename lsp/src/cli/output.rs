//! Standard output.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::sync::OnceLock;

static LOST: OnceLock<String> = OnceLock::new();

/// Buffered, and flushed when dropped. Once the reader has all that it wanted, the rest is dropped:
/// the command still has to find its exit status.
pub(crate) struct Output(BufWriter<UntilClosed>);

struct UntilClosed(StdoutLock<'static>);

pub(crate) fn stdout() -> Output {
    Output(BufWriter::with_capacity(64 << 10, UntilClosed(io::stdout().lock())))
}

/// Why the end of the output could not be written, such as a full disk.
pub(super) fn lost_output() -> Option<String> {
    LOST.get().cloned()
}

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) }
    })
}

impl Write for UntilClosed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            LOST.get_or_init(|| format!("cannot write the output: {error}"));
        }
    }
}
