//! The `tdls` program: a language server for TableGen, and the same analyses as commands.
//!
//! `project` finds the root of a file, and `ide` answers questions about it in plain data. `server`
//! and `cli` present those answers, and know nothing of how they are computed.

mod cli;
mod memory;
mod server;

fn main() -> std::process::ExitCode {
    cli::main()
}
