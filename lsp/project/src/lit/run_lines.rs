//! The invocations of `llc` in the `RUN` lines of a test.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use selector::matcher::Settings;
use selector::sample::{Word, WrittenSettings, is_llc, option_names, split_option};

/// These bear on the code, and neither name a file nor start a program.
const HARMLESS: &[&str] = &[
    "data-sections",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "emulated-tls",
    "enable-no-infs-fp-math",
    "enable-no-nans-fp-math",
    "enable-no-signed-zeros-fp-math",
    "enable-no-trapping-fp-math",
    "enable-unsafe-fp-math",
    "fp-contract",
    "frame-pointer",
    "function-sections",
    "stackrealign",
    "tailcallopt",
];

/// A flag with one of these in its name bears only on later passes, or on what is printed or checked.
const IMMATERIAL: &[&str] = &[
    "alias",
    "asm",
    "debug",
    "filetype",
    "print",
    "reg-names",
    "regalloc",
    "remarks",
    "sched",
    "show",
    "simplify-mir",
    "stats",
    "stop-after",
    "stop-before",
    "syntax",
    "verif",
    "opaque-pointers",
    "block-placement",
    "block-section",
    "fixup",
    "integrated-as",
    "isel-abort",
    "peephole",
    "section-names",
    "shrink-wrap",
    "types-checking",
];

/// How a test runs `llc`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    /// The flags that choose the subtarget.
    pub settings: Settings,
    /// The other flags that `llc` gets.
    pub(super) passed: Vec<String>,
    /// The flags that it does not get, although they may bear on the code.
    pub(super) dropped: Vec<String>,
    /// The words that a `sed` before it would replace.
    pub(super) substitutions: Vec<(String, String)>,
}

/// Why a run of `llc` is not recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    /// Its triple is not one of this target's.
    OtherTarget,
    /// It has `-global-isel`.
    GlobalIsel,
    /// It has `-O0` or `-fast-isel`.
    Unoptimized,
    /// It stands behind `not`.
    ExpectedFailure,
    /// It reads something else than the test.
    OtherInput,
    /// It runs single passes, or has a value that is not understood.
    NoSelection,
}

impl fmt::Display for Skip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::OtherTarget => "for another target",
            Self::GlobalIsel => "for GlobalISel",
            Self::Unoptimized => "for -O0 or FastISel",
            Self::ExpectedFailure => "that must fail",
            Self::OtherInput => "on the output of another command",
            Self::NoSelection => "with flags that rule out selection",
        })
    }
}

/// Each run of `llc`, in order.
pub fn invocations(test: &str) -> Vec<Result<Invocation, Skip>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[0-9&]?>+&?|<|[|&;]+|(?:[^\s|&;<>'"]|'[^']*'|"[^"]*")+"#)
            .expect("it is well formed")
    });
    let mut found = Vec::new();
    for line in commands(test) {
        let tokens: Vec<_> = TOKEN.find_iter(&line).map(|it| it.as_str()).collect();
        for pipeline in tokens.split(|token| ["&&", "||", ";", "&"].contains(token)) {
            // What the commands so far have made of the test. `None` if it is not known.
            let mut piped = None;
            for command in pipeline.split(|token| ["|", "|&"].contains(token)).map(Command::new) {
                let input = if command.reads_test { Some(Vec::new()) } else { piped.take() };
                match command.words.iter().position(|word| is_llc(word)) {
                    Some(start) if command.words[..start].iter().any(|word| word == "not") => {
                        found.push(Err(Skip::ExpectedFailure))
                    }
                    Some(start)
                        if start == 0 || command.words[0] == "env" || command.words[0] == "%if" =>
                    {
                        found.push(read_flags(&command.words[start + 1..], input));
                    }
                    _ => piped = input.and_then(|input| command.filter(input)),
                }
            }
        }
    }
    found
}

/// The text after each `RUN:`, with the lines that continue it.
fn commands(test: &str) -> Vec<String> {
    let (mut commands, mut is_open) = (Vec::<String>::new(), false);
    for (_, line) in test.lines().filter_map(|line| line.split_once("RUN:")) {
        if !is_open {
            commands.push(String::new());
        }
        is_open = line.trim_end().ends_with('\\');
        if let Some(command) = commands.last_mut() {
            command.push_str(line.trim_end().trim_end_matches('\\'));
        }
    }
    commands
}

struct Command {
    /// Without quotes, redirections and the test's own name.
    words: Vec<String>,
    reads_test: bool,
}

impl Command {
    fn new(tokens: &[&str]) -> Self {
        let mut command = Self { words: Vec::new(), reads_test: false };
        let mut tokens = tokens
            .iter()
            .map(|token| (token.ends_with(['>', '&']), token.replace(['\'', '"'], "")));
        while let Some((is_redirection, word)) = tokens.next() {
            match &*word {
                _ if is_redirection => _ = tokens.next(),
                "%s" => command.reads_test = true,
                "<" => {}
                _ => command.words.push(word),
            }
        }
        command
    }

    /// The substitutions after this command, if all that it does is to replace plain words.
    fn filter(&self, mut substitutions: Vec<(String, String)>) -> Option<Vec<(String, String)>> {
        let (program, arguments) = self.words.split_first()?;
        match &**program {
            "cat" | "llvm-as" if arguments.iter().all(|it| it == "-o" || it == "-") => {}
            "sed" => {
                let is_plain =
                    |word: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
                for script in arguments.iter().filter(|it| *it != "-e") {
                    let ["s", old, new, "g"] = script.split('/').collect::<Vec<_>>()[..] else {
                        return None;
                    };
                    // Each may at most double the text.
                    let is_followed = is_plain(old)
                        && is_plain(new)
                        && new.len() <= 2 * old.len()
                        && substitutions.len() < 4;
                    substitutions.push(
                        (is_followed && !old.is_empty())
                            .then(|| (old.to_owned(), new.to_owned()))?,
                    );
                }
            }
            _ => return None,
        }
        Some(substitutions)
    }
}

fn read_flags(
    words: &[String],
    substitutions: Option<Vec<(String, String)>>,
) -> Result<Invocation, Skip> {
    let (mut invocation, mut written) = (Invocation::default(), WrittenSettings::default());
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let Some((name, value)) = split_option(word).filter(|(name, _)| !name.is_empty()) else {
            if word.contains("%t") || word.contains("%S") || word.contains("%p") {
                return Err(Skip::OtherInput);
            }
            continue;
        };
        let is_on = !matches!(value, Some("0" | "false"));
        match name {
            "global-isel" if is_on => return Err(Skip::GlobalIsel),
            "fast-isel" if is_on => return Err(Skip::Unoptimized),
            "run-pass" | "passes" | "start-after" | "start-before" => {
                return Err(Skip::NoSelection);
            }
            "global-isel" | "fast-isel" => {}
            "o" | "M" => _ = words.next_if(|_| value.is_none()),
            _ if name != "attribute" && option_names().any(|known| known == name) => {
                let value = value.or_else(|| words.next().map(|it| &**it)).unwrap_or_default();
                written.set(name, Word::at(value, 0)).map_err(|_| Skip::NoSelection)?;
            }
            _ if HARMLESS.contains(&name) => {
                let value = value
                    .or_else(|| words.next_if(|it| !it.starts_with(['-', '%'])).map(|it| &**it));
                invocation
                    .passed
                    .push(value.map_or(format!("-{name}"), |value| format!("-{name}={value}")));
            }
            _ if IMMATERIAL.iter().any(|part| name.contains(part)) => {}
            _ => invocation.dropped.push(word.clone()),
        }
    }
    invocation.settings = Settings::from(&written);
    if invocation.settings.options.get("O").is_some_and(|level| level == "0") {
        return Err(Skip::Unoptimized);
    }
    invocation.substitutions = substitutions.ok_or(Skip::OtherInput)?;
    Ok(invocation)
}
