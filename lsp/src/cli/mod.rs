//! The command line. Each command has a module with its `Arguments` and `run`.

mod call;
mod check;
mod coverage;
mod decode;
mod diff;
mod filter;
mod format;
mod input;
mod instructions;
mod output;
mod patterns;
mod progress;
mod record;
mod records;
mod registers;
mod report;
mod schedule;
mod select;
mod show;
mod table;
mod xref;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use output::stdout;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

const AFTER_HELP: &str = "\
Without a command, tdls is a language server on standard input and output.

Exit status: 0 without errors, 1 with errors in the input, 2 for a wrong call.";

/// A language server and instruction selector for LLVM's TableGen.
#[derive(Parser)]
#[command(name = "tdls", version, args_conflicts_with_subcommands = true, after_help = AFTER_HELP)]
struct Arguments {
    /// Serve on standard input and output, which is the default.
    #[arg(long)]
    stdio: bool,
    /// Some editors pass this along with `--stdio`.
    #[arg(long = "clientProcessId", hide = true)]
    client_process_id: Option<u32>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Report every mistake in the language, registers, instructions, patterns and samples.
    Check(check::Arguments),
    /// Print the classes and records, as `llvm-tblgen --print-records` does.
    Records(records::Arguments),
    /// Print the registers, subregister indices and register classes.
    Registers(registers::Arguments),
    /// Print the instructions with their operands, encodings and flags.
    Instructions(instructions::Arguments),
    /// Print the latency, micro-ops and resources of instructions on a processor.
    Schedule(schedule::Arguments),
    /// Print the selection patterns with their inferred types.
    Patterns(patterns::Arguments),
    /// Say which instructions are selected for each sample, or for one DAG.
    Select(select::Arguments),
    /// Report which patterns the samples and recorded tests select.
    Coverage(coverage::Arguments),
    /// Store the basic blocks of lit tests, for coverage and diff.
    Record(record::Arguments),
    /// Say what has changed in meaning since a git revision, and whose code changes.
    Diff(diff::Arguments),
    /// Say which instruction a word encodes.
    Decode(decode::Arguments),
    /// Assign arguments to registers and the stack, by a calling convention.
    Call(call::Arguments),
    /// Print what hover says of a record, processor, feature, mnemonic or intrinsic.
    Show(show::Arguments),
    /// List the definition and uses of a name, in TableGen and C++.
    Xref(xref::Arguments),
    /// Mend indentation and spacing.
    Fmt(format::Arguments),
    /// Print a completion script for a shell.
    Completions { shell: clap_complete::Shell },
}

/// How a command ended. The greater of two is that of both together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Success,
    /// The input has errors, which were reported.
    Errors,
}

/// Why a command could not do its work.
#[derive(Debug)]
pub(crate) enum Error {
    Usage(String),
    Input(String),
    /// What is wrong was reported already.
    Reported,
    Io(io::Error),
}

impl Error {
    /// The call is wrong.
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    /// The input is wrong, at no particular place.
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::Input(message.into())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Io(error.into())
    }
}

pub(crate) type Outcome = Result<Status, Error>;

pub(crate) fn main() -> ExitCode {
    let arguments = Arguments::parse_from(std::env::args_os().map(with_two_dashes));
    start_logging();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(semantics::threads::HELPER_STACK_SIZE);
    if let Err(error) = pool.build_global() {
        tracing::warn!("no thread pool: {error}");
    }
    let outcome = match semantics::threads::spawn("tdls", || run(arguments.command)) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(error.into()),
    };
    let (status, message) = match outcome {
        Ok(Status::Success) => (0, None),
        Ok(Status::Errors) | Err(Error::Reported) => (1, None),
        Err(Error::Io(error)) => (1, Some(error.to_string())),
        Err(Error::Input(message)) => (1, Some(message)),
        Err(Error::Usage(message)) => (2, Some(message)),
    };
    if let Some(message) = message.or_else(output::lost_output) {
        report::failure(&message);
        return ExitCode::from(status.max(1));
    }
    ExitCode::from(status)
}

/// Lets `-mtriple`, `-mcpu` and `-mattr` be written as for `llc`.
fn with_two_dashes(word: OsString) -> OsString {
    match word.to_str() {
        Some(text) if matches!(text.split('=').next(), Some("-mtriple" | "-mcpu" | "-mattr")) => {
            format!("-{text}").into()
        }
        _ => word,
    }
}

fn run(command: Option<Command>) -> Outcome {
    match command {
        None => crate::server::run(),
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Records(arguments)) => records::run(arguments),
        Some(Command::Registers(arguments)) => registers::run(arguments),
        Some(Command::Instructions(arguments)) => instructions::run(arguments),
        Some(Command::Schedule(arguments)) => schedule::run(arguments),
        Some(Command::Patterns(arguments)) => patterns::run(arguments),
        Some(Command::Select(arguments)) => select::run(arguments),
        Some(Command::Coverage(arguments)) => coverage::run(arguments),
        Some(Command::Record(arguments)) => record::run(arguments),
        Some(Command::Diff(arguments)) => diff::run(arguments),
        Some(Command::Decode(arguments)) => decode::run(arguments),
        Some(Command::Call(arguments)) => call::run(arguments),
        Some(Command::Show(arguments)) => show::run(arguments),
        Some(Command::Xref(arguments)) => xref::run(arguments),
        Some(Command::Fmt(arguments)) => format::run(arguments),
        Some(Command::Completions { shell }) => {
            // The generator panics if a write fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tdls", &mut script);
            stdout().write_all(&script)?;
            Ok(Status::Success)
        }
    }
}

/// `TDLS_LOG` names the level, such as `debug`.
fn start_logging() {
    let level = std::env::var("TDLS_LOG").ok().and_then(|level| level.parse().ok());
    let ours = Targets::new()
        .with_target("tdls", level.unwrap_or(Level::ERROR))
        .with_default(Level::ERROR);
    let lines = fmt::layer()
        .with_writer(io::stderr)
        .with_span_events(fmt::format::FmtSpan::CLOSE)
        .log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(ours).init();
}
