//! `tdls fmt`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use evaluate::Encoding;
use rayon::prelude::*;
use syntax::format;

use super::{Error, Outcome, Status, report};
use project::Problem;
use project::files::{Files, canonical};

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
    let (text, encoding) = evaluate::decode(Files::default().read(path)?);
    if encoding == Encoding::Utf16 {
        return Err(io::Error::other("it is UTF-16, which TableGen cannot read"));
    }
    if u32::try_from(text.len()).is_err() {
        return Err(io::ErrorKind::FileTooLarge.into());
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
    let result = format::apply(&text, &edits);
    // Latin-1 was read as one character for each byte.
    let bytes = if encoding == Encoding::Latin1 {
        result.chars().map(|it| it as u8).collect()
    } else {
        result.into_bytes()
    };
    replace(&canonical(path), &bytes).map(|()| None)
}

/// A reader sees the old file or the new one, and a failure leaves the old one.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
