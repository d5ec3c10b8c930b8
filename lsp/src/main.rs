//! The `tdls` program: a language server for TableGen, and the same analyses as commands.
//!
//! `project` finds the root of a file, `analysis` holds what is known of a root, and `features`
//! answers questions about it in plain data. `server` and `cli` present those answers.

mod analysis;
mod cli;
mod features;
mod lines;
mod project;
mod server;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For threads that analyse. The limits on nesting keep recursion within it, in debug builds too.
const STACK_SIZE: usize = 64 << 20;
/// For the threads of a pool, of which there is one for each core.
const WORKER_STACK_SIZE: usize = 16 << 20;

fn main() -> std::process::ExitCode {
    cli::main()
}
