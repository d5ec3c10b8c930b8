//! `tdls fmt`.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use evaluate::Encoding;
use rayon::prelude::*;
use syntax::format;

use super::{Error, Outcome, Status, report};
use project::Problem;
use project::files::Files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The files to format in place.
    #[arg(required = true, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Write nothing, and fail if a file would change.
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    if let Some(missing) = arguments.files.iter().find(|path| !path.is_file()) {
        return Err(Error::usage(format!("{} is not a file", missing.display())));
    }
    let results: Vec<_> =
        arguments.files.par_iter().map(|path| format_file(path, arguments.check)).collect();
    let mut status = Status::Success;
    for (path, result) in arguments.files.iter().zip(results) {
        match result {
            Ok(None) => continue,
            Ok(Some(problem)) => report::problems(&[problem]),
            Err(error) => report::failure(&format!("cannot format {}: {error}", path.display())),
        }
        status = Status::Errors;
    }
    Ok(status)
}

fn format_file(path: &Path, is_check: bool) -> io::Result<Option<Problem>> {
    let bytes = Files::default().read(path)?;
    let (text, encoding) = evaluate::decode(&bytes);
    if encoding == Encoding::Utf16 {
        return Err(io::Error::other("it is UTF-16, which TableGen cannot read"));
    }
    let parse = syntax::parse(&text, &[]);
    let problem =
        |range: syntax::TextRange, message| Problem::new(path, &text, range.into(), message);
    let Some(edits) = format::edits(&parse) else {
        let error = parse.errors().first();
        return Ok(
            error.map(|it| problem(it.range, format!("{}; the file is left as it is", it.message)))
        );
    };
    let Some(first) = edits.first() else { return Ok(None) };
    if is_check {
        return Ok(Some(problem(
            first.range,
            "the file is not formatted; this is the first change".to_owned(),
        )));
    }
    rewrite(path, &bytes, &with_own_bytes(&format::apply(&text, &edits), &bytes)).map(|()| None)
}

/// Puts back what the reader left out or replaced. Formatting changes only white space.
fn with_own_bytes(formatted: &str, original: &[u8]) -> Vec<u8> {
    const REPLACEMENT: &str = "\u{fffd}";
    let mut replaced = original.utf8_chunks().flat_map(|chunk| {
        let real = chunk.valid().matches(REPLACEMENT).map(str::as_bytes);
        real.chain(Some(chunk.invalid()).filter(|bytes| !bytes.is_empty()))
    });
    let mark = "\u{feff}".as_bytes();
    let mut bytes = if original.starts_with(mark) { mark.to_vec() } else { Vec::new() };
    for piece in formatted.split(REPLACEMENT) {
        bytes.extend(piece.as_bytes());
        bytes.extend(replaced.next().unwrap_or_default());
    }
    bytes
}

/// Writes into the file itself, which keeps its owner, its attributes and its hard links.
fn rewrite(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    if path.metadata()?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut file = File::options().read(true).write(true).open(path)?;
    let mut now = Vec::new();
    file.read_to_end(&mut now)?;
    if now != old {
        return Err(io::Error::other("it was saved meanwhile, and is left as it is"));
    }
    // Growing it first finds a full disk while nothing is lost yet.
    file.write_all(new.get(old.len()..).unwrap_or_default())
        .inspect_err(|_| _ = file.set_len(old.len() as u64))?;
    file.rewind()?;
    file.write_all(new)?;
    file.set_len(new.len() as u64)?;
    file.sync_all()
}
