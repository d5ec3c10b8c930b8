//! The `tdls` program: a language server for TableGen, and the same analyses as commands.
//!
//! `project` finds the root of a file, `analysis` holds what is known of a root, and `features`
//! answers questions about it in plain data. `server` and `cli` present those answers.

mod cli;
mod server;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
