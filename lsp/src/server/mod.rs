//! The language server.

pub(crate) fn run() -> crate::cli::Outcome {
    Err(crate::cli::Error::usage("the server is not wired in"))
}
