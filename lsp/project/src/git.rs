//! The files as a git revision has them. Nothing here reads or writes the index, or runs a filter.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use semantics::{Entry, FileSystem, Stored};

use crate::files::{Files, canonical};

/// A commit of the repository around some folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    top: PathBuf,
    commit: String,
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // A repository's own configuration must not choose a program.
    git.args(["-c", "core.fsmonitor=false", "--no-optional-locks", "--literal-pathspecs"]);
    // Nor may a partial clone reach out for what it lacks.
    git.env("GIT_ALLOW_PROTOCOL", "none");
    git.current_dir(folder).stdin(Stdio::null()).stderr(Stdio::null());
    git
}

/// `None` if git fails.
fn ask(folder: &Path, arguments: &[&str]) -> io::Result<Option<String>> {
    let output = git(folder).args(arguments).output()?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

impl Revision {
    /// `name` is anything that git takes for a commit.
    pub fn named(name: &str, folder: &Path) -> Result<Self, String> {
        let ask = |arguments: &[&str]| {
            ask(folder, arguments).map_err(|error| format!("cannot run git: {error}"))
        };
        let top = ask(&["rev-parse", "--show-toplevel"])?;
        let top = top.ok_or_else(|| {
            format!(
                "{} is in no git repository, so there is nothing to compare with",
                folder.display()
            )
        })?;
        let commit = ask(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])?;
        let commit = commit.ok_or_else(|| format!("git knows no revision `{name}`"))?;
        Ok(Self {
            top: canonical(top.trim_end_matches(['\r', '\n']).as_ref()),
            commit: commit.trim().to_owned(),
        })
    }

    /// What is outside the repository, or ignored by it, comes from the disk.
    pub fn files(&self) -> io::Result<impl FileSystem + use<>> {
        let mut reader = git(&self.top)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(reader.stdout.take().expect("it is piped"));
        Ok(Committed { revision: self.clone(), reader: Mutex::new((reader, answers)) })
    }

    /// As git spells it. `None` outside the repository.
    fn name_of(&self, path: &Path) -> Option<String> {
        let parts: Option<Vec<_>> =
            path.strip_prefix(&self.top).ok()?.iter().map(|part| part.to_str()).collect();
        Some(parts?.join("/")).filter(|name| !name.contains(['\n', '\r']))
    }

    /// Whether git leaves the path alone: it is generated, or in a submodule.
    fn is_untracked_on_purpose(&self, name: &str) -> bool {
        let is_nested = self
            .top
            .join(name)
            .ancestors()
            .take_while(|it| *it != self.top)
            .any(|it| it.join(".git").exists());
        let mut check = Command::new("git");
        check.args([
            "-c",
            "core.fsmonitor=false",
            "check-ignore",
            "--no-index",
            "--quiet",
            "--",
            name,
        ]);
        is_nested
            || check
                .current_dir(&self.top)
                .stdin(Stdio::null())
                .output()
                .is_ok_and(|it| it.status.success())
    }
}

struct Committed {
    revision: Revision,
    reader: Mutex<(Child, BufReader<ChildStdout>)>,
}

impl Committed {
    fn blob(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let (reader, answers) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let question = format!("{}:{name}\n", self.revision.commit);
        reader.stdin.as_mut().expect("it is piped").write_all(question.as_bytes())?;
        let mut heading = String::new();
        answers.read_line(&mut heading)?;
        let mut words = heading.split_whitespace().rev();
        let Some(Ok(size)) = words.next().map(str::parse::<usize>) else { return Ok(None) };
        let mut bytes = vec![0; size + 1];
        answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok((words.next() == Some("blob")).then_some(bytes))
    }
}

impl FileSystem for Committed {
    fn canonical(&self, path: &Path) -> PathBuf {
        canonical(path)
    }

    fn stored(&self, path: &Path) -> io::Result<Stored> {
        let Some(name) = self.revision.name_of(&canonical(path)) else {
            return Files::default().stored(path);
        };
        match self.blob(&name)? {
            Some(bytes) => Ok(Stored::Saved(bytes)),
            None if path.is_file() && self.revision.is_untracked_on_purpose(&name) => {
                Files::default().stored(path)
            }
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn entries(&self, folder: &Path) -> Vec<Entry> {
        let Some(name) = self.revision.name_of(folder) else {
            return Files::default().entries(folder);
        };
        let tree = format!("{}:{name}", self.revision.commit);
        let listing =
            ask(&self.revision.top, &["ls-tree", "-z", &tree]).ok().flatten().unwrap_or_default();
        let entry = |line: &str| {
            let (kind, name) = line.split_once('\t').filter(|(_, name)| !name.starts_with('.'))?;
            Some(Entry { name: name.into(), is_folder: kind.contains("tree") })
        };
        let mut entries: Vec<_> = listing.split('\0').filter_map(entry).collect();
        entries.sort();
        entries
    }
}

impl Drop for Committed {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        _ = self.reader.get_mut().unwrap_or_else(PoisonError::into_inner).0.wait();
    }
}
