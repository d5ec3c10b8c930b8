//! Standard output.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::sync::OnceLock;

static LOST: OnceLock<String> = OnceLock::new();

/// Buffered, and flushed when dropped.
pub(crate) struct Output(BufWriter<StdoutLock<'static>>);

pub(crate) fn stdout() -> Output {
    Output(BufWriter::with_capacity(64 << 10, io::stdout().lock()))
}

/// Why the end of the output could not be written, such as a full disk.
pub(super) fn lost_output() -> Option<String> {
    LOST.get().cloned()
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
        if let Err(error) = self.flush()
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            LOST.get_or_init(|| format!("cannot write the output: {error}"));
        }
    }
}
