//! `tdls.toml`. A bad setting is reported and left out; the others still hold.

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Problem;
use super::files::canonical;
use super::settings::{self, Build, Level, Settings};

pub(crate) const NAME: &str = "tdls.toml";

const SHARED_KEYS: [&str; 9] = [
    "include-folders",
    "macros",
    "llvm-version",
    "subtarget",
    "backends",
    "diagnostics",
    "samples",
    "recording",
    "llc",
];

#[derive(Debug, Default)]
pub(super) struct Manifest {
    /// For every root below the manifest's folder.
    pub(super) settings: Settings,
    pub(super) roots: Vec<(PathBuf, Settings)>,
    pub(super) compile_commands: Option<PathBuf>,
}

pub(super) fn parse(path: &Path, text: &str, problems: &mut Vec<Problem>) -> Manifest {
    let mut reader = Reader { path, text, problems };
    let (table, errors) = DeTable::parse_recoverable(text);
    if let Some(error) = errors.first() {
        // Later errors, and complaints about half-read values, would mostly follow from this one.
        reader.report(error.span().unwrap_or_default(), error.message().to_owned());
        return Reader { problems: &mut Vec::new(), ..reader }.manifest(table.get_ref());
    }
    reader.manifest(table.get_ref())
}

type Value<'t> = Spanned<DeValue<'t>>;

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    fn manifest(&mut self, table: &DeTable<'_>) -> Manifest {
        let settings = self.settings(table, &["root", "compile-commands"]);
        let roots = table.get("root").map_or_else(Vec::new, |value| {
            self.list("root", value, "tables, each under `[[root]]`", Self::root)
        });
        let compile_commands = table
            .get("compile-commands")
            .and_then(|value| self.path("compile-commands", value, "file", Path::is_file));
        Manifest { settings, roots, compile_commands }
    }

    fn root(&mut self, value: &Value<'_>) -> Option<(PathBuf, Settings)> {
        let table = self.expect("root", value, "a table", value.get_ref().as_table())?;
        let settings = self.settings(table, &["file"]);
        let Some(file) = table.get("file") else {
            self.report(value.span(), "`root` needs a `file`".to_owned());
            return None;
        };
        Some((self.path("file", file, "file", Path::is_file)?, settings))
    }

    fn settings(&mut self, table: &DeTable<'_>, other_keys: &[&'static str]) -> Settings {
        let mut result = Settings::default();
        for (spanned_key, value) in table {
            match spanned_key.get_ref().as_ref() {
                key @ "include-folders" => {
                    result.include_folders = self.list(key, value, "folders", |reader, item| {
                        reader.path(key, item, "folder", Path::is_dir)
                    });
                }
                key @ "samples" => {
                    result.samples = self.list(key, value, "files or folders", |reader, item| {
                        reader.path(key, item, "file or folder", Path::exists)
                    });
                }
                key @ "recording" => result.recording = self.path(key, value, "file", |_| true),
                key @ "llc" => {
                    // Its own name may choose what a program does, so a link is not followed.
                    let folder = self.path.parent().unwrap_or(self.path);
                    result.llc = self.string(key, value, |text| {
                        Ok(if text.contains(['/', '\\']) { folder.join(text) } else { text.into() })
                    });
                }
                key @ "macros" => {
                    result.macros = self.list(key, value, "names", |reader, item| {
                        reader.string(key, item, settings::macro_name)
                    });
                }
                key @ "llvm-version" => {
                    let version = settings::llvm_version(&self.text[value.span()]);
                    result.llvm_version = self.accept(key, value.span(), version);
                }
                key @ "subtarget" => {
                    result.subtarget = self.string(key, value, settings::subtarget)
                }
                key @ "backends" => {
                    let runs = self.list(key, value, "flags", |reader, item| {
                        reader.string(key, item, settings::backend_call)
                    });
                    if value.get_ref().is_array() {
                        result.build = Build::Known(runs.into());
                    }
                }
                key @ "diagnostics" => {
                    let table = self.expect(key, value, "a table", value.get_ref().as_table());
                    for (code, level) in table.into_iter().flatten() {
                        let name =
                            self.accept(key, code.span(), settings::code_name(code.get_ref()));
                        let level = self.string(code.get_ref(), level, level_named);
                        result.levels.extend(name.zip(level));
                    }
                }
                key if other_keys.contains(&key) => {}
                key => {
                    let known = SHARED_KEYS.iter().chain(other_keys).copied();
                    let message = match evaluate::closest_name(key, known.clone()) {
                        Some(closest) => format!("did you mean `{closest}`?"),
                        None => {
                            format!("the keys here are {}", known.collect::<Vec<_>>().join(", "))
                        }
                    };
                    self.report(spanned_key.span(), format!("unknown key `{key}`; {message}"));
                }
            }
        }
        result
    }

    fn list<T>(
        &mut self,
        key: &str,
        value: &Value<'_>,
        of: &str,
        mut item: impl FnMut(&mut Self, &Value<'_>) -> Option<T>,
    ) -> Vec<T> {
        let items = self.expect(key, value, &format!("a list of {of}"), value.get_ref().as_array());
        items.into_iter().flatten().filter_map(|value| item(self, value)).collect()
    }

    fn path(
        &mut self,
        key: &str,
        value: &Value<'_>,
        kind: &str,
        exists: fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        let folder = self.path.parent()?;
        self.string(key, value, |text| {
            let path = canonical(&folder.join(text));
            if exists(&path) { Ok(path) } else { Err(format!("there is no {kind} `{text}`")) }
        })
    }

    fn string<T>(
        &mut self,
        key: &str,
        value: &Value<'_>,
        convert: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        let text = self.expect(key, value, "a string", value.get_ref().as_str())?;
        self.accept(key, value.span(), convert(text))
    }

    fn expect<T>(
        &mut self,
        key: &str,
        value: &Value<'_>,
        wanted: &str,
        found: Option<T>,
    ) -> Option<T> {
        self.accept(key, value.span(), found.ok_or_else(|| format!("expected {wanted}")))
    }

    fn accept<T>(
        &mut self,
        key: &str,
        range: Range<usize>,
        result: Result<T, String>,
    ) -> Option<T> {
        result.map_err(|reason| self.report(range, format!("`{key}`: {reason}"))).ok()
    }

    fn report(&mut self, range: Range<usize>, message: String) {
        self.problems.push(Problem::new(self.path, self.text, range, message));
    }
}

fn level_named(name: &str) -> Result<Level, String> {
    match name {
        "off" => Ok(Level::Off),
        "warning" => Ok(Level::Warning),
        "error" => Ok(Level::Error),
        _ => Err(r#"expected "off", "warning" or "error""#.to_owned()),
    }
}
