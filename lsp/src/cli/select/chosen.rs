//! Questions about chosen patterns: `--pattern` and `--examples`.

use std::io::Write;

use evaluate::{Place, Record, TextRange, closest_name};
use patterns::PatternId;
use selector::matcher::Outcome as Fate;
use selector::sample;

use crate::cli::{Error, Outcome, Status, stdout};
use ide::selection::Session;

/// The patterns of a record, those that select an instruction, or those of the statement at `FILE:LINE`.
pub(super) fn patterns(session: &Session<'_>, name: &str) -> Result<Vec<PatternId>, Error> {
    let (snapshot, selector) = (session.snapshot, session.selector());
    if let Some((path, Ok(line @ 1..))) =
        name.rsplit_once(':').map(|(path, line)| (path, line.parse::<usize>()))
    {
        let file = snapshot
            .file(path.as_ref())
            .or_else(|| snapshot.files().find(|&file| snapshot.path(file).ends_with(path)));
        let found = file.and_then(|file| Some((file, snapshot.lines(file)?.range(line - 1))));
        let (file, range) =
            found.ok_or_else(|| Error::input(format!("the target includes no file `{path}`")))?;
        let patterns = session.patterns_within(Place {
            file,
            range: TextRange::new((range.start as u32).into(), (range.end as u32).into()),
        });
        return Some(patterns).filter(|patterns| !patterns.is_empty()).ok_or_else(|| {
            Error::input(format!("no `def` or `defm` of a pattern starts at {name}"))
        });
    }
    let record = selector.world.def(name).ok_or_else(|| {
        let names: Vec<_> =
            selector.world.derived_in_order("Instruction").map(Record::name).collect();
        let suggestion = closest_name(name, names.iter().map(|name| &**name))
            .map(|name| format!("; did you mean `{name}`?"));
        Error::input(format!("no record is named `{name}`{}", suggestion.unwrap_or_default()))
    })?;
    let named = selector.patterns.patterns().filter(|pattern| {
        pattern.record() == record.id() || pattern.result().kind().record() == Some(record.id())
    });
    let patterns: Vec<_> = named.map(|pattern| pattern.id()).collect();
    Some(patterns)
        .filter(|patterns| !patterns.is_empty())
        .ok_or_else(|| Error::input(format!("no pattern selects `{name}`")))
}

/// Makes a sample from each pattern, and puts it to that pattern. The text is a file of samples.
pub(super) fn examples(session: &Session<'_>, chosen: &[PatternId], as_json: bool) -> Outcome {
    let selector = session.selector();
    let base = selector
        .subtarget(&session.defaults)
        .map_err(|unknown| Error::input(unknown.to_string()))?;
    let is_chosen =
        |pattern: &patterns::Pattern<'_>| chosen.is_empty() || chosen.contains(&pattern.id());
    let mut patterns: Vec<_> = selector
        .patterns
        .patterns()
        .filter(is_chosen)
        .filter(|pattern| as_json || !pattern.is_variant())
        .collect();
    patterns.sort_by_key(|pattern| selector.world.record(pattern.record()).order());
    let mut out = stdout();
    let mut in_force = None;
    for pattern in patterns {
        let example = selector.example(&base, pattern.id());
        let subtarget = selector
            .subtarget(&example.settings)
            .map_err(|unknown| Error::input(unknown.to_string()))?;
        let fate = sample::read_sample(selector, &subtarget, &example.dag)
            .map_err(|problem| problem.message);
        let fate = fate.and_then(|sample| {
            selector
                .explain_pattern(&subtarget, &sample, pattern.id())
                .ok_or_else(|| "there is nothing to select".to_owned())
        });
        let (outcome, reason) = match fate {
            Ok(candidate) => (candidate.outcome, candidate.reason),
            Err(message) => (Fate::Fails(selector::matcher::Stage::Shape), message),
        };
        let location = session.pattern_location(pattern.id());
        if as_json {
            let line = serde_json::json!({
                "record": selector.world.record(pattern.record()).name(),
                "instruction": selector.instruction_of(pattern.id()),
                "location": location,
                "has_cpp": selector.has_cpp(pattern.id()),
                "cpu": example.settings.cpu,
                "features": example.settings.features,
                "assume": example.settings.assumptions.iter().cloned().collect::<std::collections::BTreeMap<_, _>>(),
                "dag": example.dag,
                "outcome": outcome.name(),
                "reason": reason,
            });
            writeln!(out, "{line}")?;
            continue;
        }
        if in_force.as_ref() != Some(&example.settings) {
            writeln!(out, "// {}", example.settings.directives().join("\n// "))?;
        }
        let about = format!(
            "{} at {}",
            selector.title_of(pattern.id()),
            location.map(|location| location.short()).unwrap_or_default()
        );
        match (selector.instruction_of(pattern.id()), outcome) {
            (Some(name), Fate::Wins) if reason == "wins" => {
                writeln!(out, "// @sample {} => {name}", example.dag)?
            }
            (_, Fate::Fails(_)) => writeln!(out, "// No sample for {about}: {reason}")?,
            _ => writeln!(out, "// @sample {} // {about} {reason}", example.dag)?,
        }
        in_force = Some(example.settings);
    }
    Ok(Status::Success)
}
