//! Finds the user's `llc`, runs it, and cuts its log into blocks.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::Invocation;
use crate::settings::Settings;

/// The second has the nodes that C++ makes by hand.
const LOGS: &str = "-debug-only=isel,selectiondag";
const BEFORE_SELECTION: &str = "Optimized legalized selection DAG: ";
const AFTER_SELECTION: &str = "Selected selection DAG: ";

/// In bytes.
const LONGEST_LOG: u64 = 512 << 20;

/// An `llc` that has assertions.
#[derive(Clone, Debug)]
pub struct Llc {
    program: PathBuf,

    pub(super) default_triple: String,
    /// Changes when the program is rebuilt.
    pub(super) identity: String,
}

impl Llc {
    /// The one that the settings name, or else the build's, or else the first on `PATH`.
    pub fn find(settings: &Settings) -> Result<Self, String> {
        let name = format!("llc{}", env::consts::EXE_SUFFIX);
        let built = settings.build_folder.iter().map(|folder| folder.join("bin").join(&name));
        let search_path = env::var_os("PATH").unwrap_or_default();
        // A relative entry would let the working directory choose.
        let on_path = |name: &Path| {
            env::split_paths(&search_path)
                .filter(|it| it.is_absolute())
                .map(|it| it.join(name))
                .find(|it| it.is_file())
        };
        let program = match &settings.llc {
            Some(given) if given.parent() == Some(Path::new("")) => on_path(given).unwrap_or_else(|| crate::files::canonical(given)),
            Some(given) => std::path::absolute(given).unwrap_or_else(|_| given.clone()),
            None => built.into_iter().find(|it| it.is_file()).or_else(|| on_path(name.as_ref())).ok_or(
                "no `llc` is in the build folder or on PATH; name one that has assertions with `--llc` or the setting `llc`",
            )?,
        };
        Self::probe(program)
    }

    fn probe(program: PathBuf) -> Result<Self, String> {
        let shown = program.display();
        let (text, failure) = capture(
            Command::new(&program).arg("--version"),
            "",
            Duration::from_secs(30),
            true,
        )
        .map_err(|error| {
            format!("cannot run {shown}: {error}; name another with `--llc` or the setting `llc`")
        })?;
        let after =
            |label: &str| text.lines().find_map(|line| Some(line.split_once(label)?.1.trim()));
        let version = after("LLVM version")
            .and_then(|it| it.split('.').next()?.parse::<u32>().ok())
            .filter(|_| failure.is_none());
        let version =
            version.ok_or_else(|| format!("{shown} does not answer `--version` as llc does"))?;
        if !text.contains("with assertions") {
            return Err(format!(
                "{shown} has no assertions, so it cannot log its DAGs; build LLVM with -DLLVM_ENABLE_ASSERTIONS=ON, and name that llc with `--llc` or the setting `llc`"
            ));
        }
        let file = program.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        let identity = format!("{version} {file:?}");
        Ok(Self {
            default_triple: after("Default target:").unwrap_or_default().to_owned(),
            identity,
            program,
        })
    }

    /// The log, and why the run failed.
    pub(super) fn run(
        &self,
        invocation: &Invocation,
        module: &str,
        limit: Duration,
    ) -> (String, Option<String>) {
        let settings = &invocation.settings;
        // Tests often leave out the `+`, which not every build of LLVM forgives.
        let names = settings.features.split(',').filter(|name| !name.is_empty());
        let signed = |name: &str| {
            if name.starts_with(['+', '-']) { name.to_owned() } else { format!("+{name}") }
        };
        let features = names.map(signed).collect::<Vec<_>>().join(",");
        let main = [("mtriple", &settings.triple), ("mcpu", &settings.cpu), ("mattr", &features)];
        let options =
            main.into_iter().chain(settings.options.iter().map(|(name, value)| (&**name, value)));
        let flags =
            options.filter(|(_, value)| !value.is_empty()).map(|(name, value)| match name {
                "O" => format!("-O{value}"),
                _ => format!("-{name}={value}"),
            });
        let mut command = Command::new(&self.program);
        command.args(flags).args(&invocation.passed).args([LOGS, "-filetype=null", "-o", "-"]);
        let (log, failure) = capture(&mut command, module, limit, false)
            .unwrap_or_else(|error| (String::new(), Some(error.to_string())));
        let failure = failure.map(|status| self.explain(&log, &settings.triple).unwrap_or(status));
        (log, failure)
    }

    fn explain(&self, log: &str, triple: &str) -> Option<String> {
        let line = log.lines().find(|line| {
            ["error:", "LLVM ERROR:", "Assertion `"].iter().any(|it| line.contains(it))
        })?;
        let lacks_target = ["No available targets", "unable to get target", "invalid target"]
            .iter()
            .any(|it| line.contains(it));
        Some(match lacks_target {
            true => format!(
                "{} was built without the target of `{triple}`; add it to LLVM_TARGETS_TO_BUILD",
                self.program.display()
            ),
            false => {
                // The place of a parse error may stand on the next line.
                let next = log
                    .split_once(line)
                    .and_then(|(_, rest)| rest.lines().nth(1))
                    .filter(|it| it.contains("error:"));
                next.unwrap_or(line).trim().chars().take(300).collect()
            }
        })
    }
}

/// Runs a program in an empty folder. Returns one of its streams, and how it failed.
fn capture(
    command: &mut Command,
    input: &str,
    limit: Duration,
    wants_output: bool,
) -> io::Result<(String, Option<String>)> {
    let (folder, mut source, mut log) =
        (tempfile::tempdir()?, tempfile::tempfile()?, tempfile::tempfile()?);
    source.write_all(input.as_bytes())?;
    source.rewind()?;
    match wants_output {
        true => command.stdout(log.try_clone()?).stderr(Stdio::null()),
        false => command.stdout(Stdio::null()).stderr(log.try_clone()?),
    };
    let (mut child, started) =
        (command.current_dir(&folder).stdin(source).spawn()?, Instant::now());
    let failure = loop {
        let overrun = match child.try_wait()? {
            Some(status) => break (!status.success()).then(|| format!("llc ended with {status}")),
            None if started.elapsed() > limit => "llc is over the time limit".to_owned(),
            None if log.metadata()?.len() > LONGEST_LOG => {
                format!("llc's log is over the limit of {LONGEST_LOG} bytes")
            }
            None => {
                thread::sleep(Duration::from_millis(3));
                continue;
            }
        };
        child.kill()?;
        child.wait()?;
        return Ok((String::new(), Some(overrun)));
    };
    let mut bytes = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut bytes)?;
    Ok((evaluate::decode(&bytes).0.replace('\r', ""), failure))
}

pub(super) struct Logged<'l> {
    /// `FUNCTION:BLOCK`.
    pub(super) title: &'l str,
    /// With its heading.
    pub(super) dag: &'l str,
    /// The steps of selection, and the DAG after them.
    pub(super) selected: Option<(&'l str, &'l str)>,
}

pub(super) fn blocks(log: &str) -> Vec<Logged<'_>> {
    fn listing(text: &str) -> &str {
        text.find("\n\n").map_or(text, |end| &text[..=end])
    }
    let starts: Vec<_> =
        log.match_indices(BEFORE_SELECTION).map(|(at, _)| at).chain([log.len()]).collect();
    let block = |ends: &[usize]| {
        let text = &log[ends[0]..ends[1]];
        let heading = text.lines().next().unwrap_or_default();
        let title =
            heading.split_once('\'').map_or("", |(_, rest)| rest.trim_end().trim_end_matches('\''));
        Logged {
            title,
            dag: listing(text),
            selected: text.find(AFTER_SELECTION).map(|at| (&text[..at], listing(&text[at..]))),
        }
    };
    starts.windows(2).map(block).collect()
}
