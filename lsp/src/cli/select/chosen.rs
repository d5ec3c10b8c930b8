//! Questions about chosen patterns: `--pattern` and `--examples`.

use std::io::Write;
use std::sync::Arc;

use evaluate::{Place, Record, TextRange};
use patterns::PatternId;
use selector::matcher::{Detail, Outcome as Fate};

use crate::cli::filter::{Filter, fits};
use crate::cli::{Error, Outcome, Status, stdout};
use ide::selection::{Session, code_list};

/// The patterns of a record, those that select an instruction, or those of the statement at `FILE:LINE`.
/// In a name, `*` stands for any text.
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
    let names = |pattern: &patterns::Pattern<'_>| {
        let records = [pattern.record()].into_iter().chain(pattern.result().kind().record());
        records.map(|record| selector.world.record(record).name())
    };
    let named =
        selector.patterns.patterns().filter(|pattern| names(pattern).any(|own| fits(name, &own)));
    let patterns: Vec<_> = named.map(|pattern| pattern.id()).collect();
    if patterns.is_empty() && selector.world.def(name).is_none() {
        let names = selector.world.derived_in_order("Instruction").map(Record::name);
        Filter::new(&[name.to_owned()]).require_matches("record", names)?;
    }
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
    let meanings: Vec<_> = selector.meanings(&base).collect();
    let mut chosen = chosen.to_vec();
    chosen.sort_unstable();
    let is_chosen = |pattern: &patterns::Pattern<'_>| {
        chosen.is_empty() || chosen.binary_search(&pattern.id()).is_ok()
    };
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
        let Some(example) = selector.example(&meanings, pattern.id()) else { continue };
        let subtarget = selector
            .subtarget(&example.settings)
            .map_err(|unknown| Error::input(unknown.to_string()))?;
        let reading = selector.read_sample(&subtarget, &example.dag);
        let fate = reading.as_ref().map_err(|problem| problem.message.clone());
        let fate = fate.and_then(|(subtarget, sample)| {
            selector
                .explain_pattern(subtarget, sample, pattern.id())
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
                "triple": example.settings.triple,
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
                let select = |(subtarget, sample): &(Arc<_>, _)| {
                    selector.select(subtarget, sample, Detail::Winner)
                };
                let selection = reading.iter().map(select).find(|selection| selection.is_certain());
                let expected = selection.map_or(name, |selection| code_list(&selection));
                writeln!(out, "// @sample {} => {expected}", example.dag)?
            }
            (_, Fate::Fails(_)) => writeln!(out, "// No sample for {about}: {reason}")?,
            _ => writeln!(out, "// @sample {} // {about} {reason}", example.dag)?,
        }
        in_force = Some(example.settings);
    }
    Ok(Status::Success)
}
