//! The code action that writes a sample for the pattern at the cursor.

use evaluate::{Fix, OriginKind, Place};
use patterns::PatternId;
use selector::matcher::{Detail, Settings, Verdict};
use selector::sample;
use syntax::ast::{Definition, Navigate};

use super::Session;
use super::samples::{SampleFile, text_range};
use crate::analysis::{Position, Snapshot};
use project::lines::Unit;

/// An edit that puts the sample above the statement, if that makes a pattern.
pub fn sample_action(snapshot: &Snapshot, position: Position) -> Option<Fix> {
    let token = snapshot.tree(position.file).token_after(position.offset)?;
    let range = token.holder().enclosing::<Definition>()?.text_range();
    let session = Session::new(snapshot)?;
    let patterns =
        session.patterns_within(snapshot.to_evaluated(Place { file: position.file, range })?);

    let lines = snapshot.lines(position.file)?;
    let line = lines.range(lines.line_and_column(range.start().into(), Unit::Byte).0);
    let file = SampleFile::of(snapshot, position.file);
    let written =
        file.as_ref().map(|file| file.comments.settings_at(line.start).clone()).unwrap_or_default();
    let in_force = session.settings(&written);
    let (settings, text) = session.sample_for(&in_force, &patterns)?;

    let mut directives = vec![format!("@sample {text}")];
    if settings != in_force {
        directives.splice(0..0, settings.directives());
        // The samples below must keep their meaning.
        let mut below = file
            .iter()
            .flat_map(|file| &file.comments.samples)
            .filter(|sample| sample.range.start > line.start);
        let inherits = |sample: &sample::WrittenSample| {
            let settings = file.as_ref().map(|file| &file.comments.settings[sample.settings].1);
            settings.is_some_and(|settings| settings.subtarget == written.subtarget)
        };
        if below.any(inherits) {
            directives.extend(in_force.directives());
        }
    }
    let source = lines.text();
    let indent = &source[line.start..line.end - source[line.clone()].trim_start().len()];
    let end = if source[line.end..].starts_with("\r\n") { "\r\n" } else { "\n" };
    Some(Fix {
        title: "Make a sample from this pattern".to_owned(),
        place: Place { file: position.file, range: text_range(&(line.start..line.start)) },
        replacement: directives
            .iter()
            .map(|directive| format!("{indent}// {directive}{end}"))
            .collect(),
    })
}

impl Session<'_> {
    /// The patterns that a statement in `place` takes part in making, as written and in their order.
    pub fn patterns_within(&self, place: Place) -> Vec<PatternId> {
        let world = self.snapshot.world();
        let is_inside = |origin: evaluate::Origin| {
            origin.kind != OriginKind::Foreach
                && origin.place.file == place.file
                && place.range.contains_range(origin.place.range)
        };
        let mut found: Vec<_> = self
            .patterns
            .patterns()
            .filter(|pattern| world.record(pattern.record()).origin().any(is_inside))
            .collect();
        found.sort_by_key(|pattern| (world.record(pattern.record()).order(), pattern.is_variant()));
        found.iter().map(|pattern| pattern.id()).collect()
    }

    /// A sample for one of `patterns`, with `=> NAME` if that pattern surely wins it.
    fn sample_for(
        &self,
        settings: &Settings,
        patterns: &[PatternId],
    ) -> Option<(Settings, String)> {
        let selector = self.selector();
        let given = selector.subtarget(settings).ok()?;
        let meanings: Vec<_> = selector.meanings(&given).collect();
        let is_enabled = |pattern: &&PatternId| {
            meanings.iter().any(|meant| selector.is_enabled(meant, self.patterns.get(**pattern)))
        };
        let pattern = *patterns.iter().find(is_enabled).or(patterns.first())?;
        let mut example = selector.example(&meanings, pattern)?;
        let read = |given: &_| selector.read_sample(given, &example.dag).ok();
        let (subtarget, sample) = read(&selector.subtarget(&example.settings).ok()?)?;
        // A triple that the sample gets anyway need not be written.
        if read(&given).is_some_and(|(found, _)| found.settings() == subtarget.settings()) {
            example.settings = settings.clone();
        }
        let selection = selector.select(&subtarget, &sample, Detail::Winner);
        let is_own = |winner: PatternId| {
            self.patterns.get(winner).record() == self.patterns.get(pattern).record()
        };
        let main = selection.main().filter(|main| {
            main.verdict() == Verdict::Selected && main.winner().is_some_and(is_own)
        });
        let expectation =
            main.and_then(|main| main.instruction(selector)).map(|name| format!(" => {name}"));
        Some((example.settings, example.dag + &expectation.unwrap_or_default()))
    }
}
