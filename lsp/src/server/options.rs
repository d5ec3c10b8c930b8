//! The editor's settings: `initializationOptions`, and the section `tdls` of its configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use project::Context;
use project::files::canonical;
use project::settings::{self, Level, Settings};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Options {
    pub(super) context: Context,
    pub(super) argument_hints: bool,
    pub(super) type_hints: bool,
    pub(super) sample_hints: bool,
    pub(super) pattern_hints: bool,
    pub(super) global_isel_hints: bool,
    pub(super) code_lenses: bool,
    /// Whether the workspace may choose the `llc` that runs.
    pub(super) is_trusted: bool,
    pub(super) cpp_navigation: bool,
    pub(super) generated_references: bool,
}

impl Options {
    /// Each key comes from the first of `layers` that has it. A bad one is left out, and named in
    /// the messages that are returned. Paths are relative to the first workspace folder.
    pub(super) fn read(layers: &[&Value], workspace_folders: Vec<PathBuf>) -> (Self, Vec<String>) {
        let mut reader = Reader { layers, errors: Vec::new() };
        let base = workspace_folders.first().map_or(Path::new(""), PathBuf::as_path);
        let path = |text: String| canonical(&base.join(text));
        let levels = |levels: BTreeMap<String, Level>| {
            levels
                .into_iter()
                .map(|(code, level)| Ok((settings::code_name(&code)?, level)))
                .collect()
        };
        let settings = Settings {
            host: None,
            include_folders: reader
                .get("includeFolders", |list: Vec<String>| Ok(list.into_iter().map(path).collect()))
                .unwrap_or_default(),
            macros: reader
                .get("macros", |list: Vec<String>| {
                    list.iter().map(|it| settings::macro_name(it)).collect()
                })
                .unwrap_or_default(),
            llvm_version: reader
                .get("llvmVersion", |number: u32| settings::llvm_version(&number.to_string())),
            subtarget: reader.get("subtarget", |text: String| settings::subtarget(&text)),
            build: reader
                .get("backends", |calls: Vec<String>| settings::backends(&calls))
                .unwrap_or_default(),
            levels: reader.get("diagnostics", levels).unwrap_or_default(),
            // A bare name is looked for on PATH.
            llc: reader.get("llc", |text: String| {
                Ok(if text.contains(['/', '\\']) { base.join(text) } else { text.into() })
            }),
            build_folder: None,
            recording: reader.get("recording", |text| Ok(path(text))),
            samples: reader
                .get("samples", |list: Vec<String>| Ok(list.into_iter().map(path).collect()))
                .unwrap_or_default(),
        };
        let compile_commands = reader.get("compileCommands", |text: String| {
            Some(path(text.clone()))
                .filter(|path| path.is_file())
                .ok_or(format!("there is no file `{text}`"))
        });
        let mut flag = |key, default| reader.get(key, Ok::<bool, _>).unwrap_or(default);
        let options = Self {
            argument_hints: flag("inlayHints.templateArguments", true),
            type_hints: flag("inlayHints.patternTypes", true),
            sample_hints: flag("inlayHints.samples", true),
            pattern_hints: flag("inlayHints.patternCoverage", true),
            global_isel_hints: flag("inlayHints.globalIsel", false),
            is_trusted: flag("trustWorkspace", false),
            code_lenses: flag("codeLenses", true),
            cpp_navigation: flag("cpp.navigation", true),
            generated_references: flag("cpp.generatedReferences", false),
            context: Context { workspace_folders, compile_commands, settings },
        };
        (options, reader.errors)
    }
}

struct Reader<'a> {
    layers: &'a [&'a Value],
    errors: Vec<String>,
}

impl Reader<'_> {
    fn get<T: DeserializeOwned, U>(
        &mut self,
        key: &str,
        accept: impl FnOnce(T) -> Result<U, String>,
    ) -> Option<U> {
        let value =
            self.layers.iter().find_map(|&layer| key.split('.').try_fold(layer, Value::get));
        // Editors send an empty string or null for a setting that is cleared.
        let value = value.filter(|value| !value.is_null() && **value != "")?;
        // Lua cannot tell an empty table from an empty list.
        if value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(|it| it.is_empty())
        {
            return None;
        }
        let result = T::deserialize(value).map_err(|error| error.to_string()).and_then(accept);
        result
            .map_err(|reason| {
                self.errors.push(format!("The setting `tdls.{key}` is ignored: {reason}"))
            })
            .ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Options;

    #[test]
    fn a_bad_setting_is_named_and_spares_the_others() {
        let first = json!({ "macros": "A", "inlayHints": { "samples": false }, "subtarget": "" });
        let second =
            json!({ "llvmVersion": 18, "inlayHints": { "samples": true, "patternTypes": false } });
        let (options, errors) = Options::read(&[&first, &second], Vec::new());
        assert!(matches!(&errors[..], [only] if only.contains("`tdls.macros`")), "{errors:?}");
        assert_eq!(
            (options.sample_hints, options.type_hints, options.argument_hints),
            (false, false, true)
        );
        assert_eq!(options.context.settings.llvm_version, Some(18));
    }

    #[test]
    fn a_cleared_setting_loses_its_value_from_the_start() {
        let initial = json!({ "subtarget": "-mcpu=a", "llvmVersion": 18, "macros": ["A"] });
        let cleared = json!({ "subtarget": "", "llvmVersion": null, "macros": [] });
        assert_eq!(
            Options::read(&[&cleared, &initial], Vec::new()),
            Options::read(&[], Vec::new())
        );
    }
}
