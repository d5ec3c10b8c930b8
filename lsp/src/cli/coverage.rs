//! `tdls coverage`: which patterns the samples and tests select, and which none reaches.

mod matrix;

use std::io::Write;

use super::input::{Input, RecordingOption};
use super::select::options::{self, SampleFiles, SubtargetOptions};
use super::{Error, Outcome, Status, report, stdout};
use ide::selection::{Agreement, Palette, PatternCoverage, Reach, Session, counted, recorded};

/// A real target has thousands of patterns that no sample reaches.
const LISTED_PER_FILE: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    files: SampleFiles,
    #[command(flatten)]
    recording: RecordingOption,
    /// List every pattern, and not only the first of each file that are not selected.
    #[arg(long, conflicts_with_all = ["json", "lcov"])]
    all: bool,
    /// Count only the patterns that the subtarget has.
    #[arg(long)]
    enabled: bool,
    /// Print JSON.
    #[arg(long)]
    json: bool,
    /// Print an LCOV tracefile, with a function for each pattern.
    #[arg(long, conflicts_with = "json")]
    lcov: bool,
    /// Fail if the samples surely select less than this share of the patterns.
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
    /// Show which generic operations on which value types have a pattern in the subtarget.
    #[arg(long, conflicts_with_all = ["lcov", "fail_under", "samples", "enabled"])]
    matrix: bool,
    #[command(flatten)]
    subtarget: SubtargetOptions,
    #[command(flatten)]
    input: Input,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

fn count(patterns: &[PatternCoverage], reach: Reach) -> usize {
    patterns.iter().filter(|pattern| pattern.reach == reach).count()
}

/// Rounded down, so that 100% means all.
fn share(patterns: &[PatternCoverage]) -> f64 {
    (count(patterns, Reach::Selected) * 1000)
        .checked_div(patterns.len())
        .map_or(100.0, |permille| permille as f64 / 10.0)
}

fn by_file(patterns: &[PatternCoverage]) -> impl Iterator<Item = &[PatternCoverage]> {
    patterns.chunk_by(|one, other| one.location.path == other.location.path)
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.recording.load(&arguments.input)?;
    let (mut session, status) = options::open(&snapshot)?;
    arguments.subtarget.apply(&mut session)?;
    let selector = session.selector();
    let subtarget = || session.default_subtarget().map_err(|error| Error::input(error.to_string()));
    let mut out = stdout();
    if arguments.matrix {
        matrix::print(&mut out, &session, &*subtarget()?, arguments.json, arguments.all)?;
        return Ok(status);
    }

    let files = arguments.files.read(&snapshot)?;
    let recording = recorded(snapshot.db()).map_err(Error::input)?.agreement;
    let mut patterns = session.coverage(&files);
    if arguments.enabled {
        let (set, subtarget) = (selector.patterns, subtarget()?);
        let enabled = set.patterns().filter(|&pattern| selector.is_enabled(&subtarget, pattern));
        let enabled: rustc_hash::FxHashSet<_> = enabled.map(|pattern| pattern.record()).collect();
        patterns.retain(|found| enabled.contains(&set.get(found.pattern).record()));
    }
    let samples = files.iter().map(|file| file.comments.samples.len()).sum();
    if arguments.json {
        write_json(&mut out, &patterns, samples, recording)?;
    } else if arguments.lcov {
        write_lcov(&mut out, &patterns)?;
    } else {
        write_text(&mut out, &session, &patterns, samples, recording, arguments.all)?;
    }
    out.flush()?;

    let mut status = status.max(options::report_findings(&session, &files));
    let selected = count(&patterns, Reach::Selected);
    if let Some(least) = arguments
        .fail_under
        .filter(|least| (selected as f64) * 100.0 < least * patterns.len() as f64)
    {
        report::failure(&format!(
            "the samples select {}% of the patterns, which is under {least}%",
            share(&patterns)
        ));
        status = Status::Errors;
    }
    Ok(status)
}

fn write_text(
    out: &mut impl Write,
    session: &Session<'_>,
    patterns: &[PatternCoverage],
    samples: usize,
    recording: Agreement,
    lists_all: bool,
) -> Result<(), Error> {
    const SOURCE_WIDTH: usize = 90;
    let Palette { strong, faint, good, doubtful, bad } = Palette::for_stdout();
    let selector = session.selector();
    for patterns in by_file(patterns) {
        let (path, selected) =
            (report::display_path(&patterns[0].location.path), count(patterns, Reach::Selected));
        writeln!(
            out,
            "{strong}{path}{strong:#}: {selected} of {} selected ({}%)",
            patterns.len(),
            share(patterns)
        )?;
        let wanted: Vec<_> = patterns
            .iter()
            .filter(|pattern| lists_all || pattern.reach != Reach::Selected)
            .collect();
        let listed =
            &wanted[..if lists_all { wanted.len() } else { wanted.len().min(LISTED_PER_FILE) }];
        let width = listed.iter().map(|pattern| pattern.instruction.len()).max().unwrap_or(0);
        for pattern in listed {
            let (word, style) = match pattern.reach {
                Reach::Selected => ("selected", good),
                Reach::Conditional => ("conditional", doubtful),
                Reach::Loses => ("loses", doubtful),
                Reach::Unreached => ("unreached", bad),
            };
            let mut source =
                selector.patterns.get(pattern.pattern).source().display(selector.world).to_string();
            if source.len() > SOURCE_WIDTH {
                source.replace_range(source.floor_char_boundary(SOURCE_WIDTH).., "...");
            }
            writeln!(
                out,
                "{faint}{:6}{faint:#}  {style}{word:11}{style:#}  {:width$}  {faint}{source}{faint:#}",
                pattern.location.line, pattern.instruction
            )?;
        }
        if wanted.len() > listed.len() {
            writeln!(
                out,
                "        {faint}and {} more; --all lists them{faint:#}",
                wanted.len() - listed.len()
            )?;
        }
        writeln!(out)?;
    }
    let verb = if samples == 1 && recording.tests == 0 { "selects" } else { "select" };
    let tests = if recording.tests == 0 {
        String::new()
    } else {
        format!(" and {}", counted(recording.tests, "test"))
    };
    write!(
        out,
        "{strong}{}{tests} {verb} {} of {} ({}%).{strong:#}",
        counted(samples, "sample"),
        count(patterns, Reach::Selected),
        counted(patterns.len(), "pattern"),
        share(patterns)
    )?;
    let others = [
        (Reach::Conditional, "Conditional"),
        (Reach::Loses, "Matched but beaten"),
        (Reach::Unreached, "Unreached"),
    ];
    for (count, phrase) in others
        .map(|(reach, phrase)| (count(patterns, reach), phrase))
        .into_iter()
        .filter(|&(count, _)| count > 0)
    {
        write!(out, " {phrase}: {count}.")?;
    }
    if recording.tests > 0 {
        write!(out, "\n{recording}")?;
    }
    Ok(writeln!(out)?)
}

fn write_json(
    out: &mut impl Write,
    patterns: &[PatternCoverage],
    samples: usize,
    recording: Agreement,
) -> Result<(), Error> {
    #[derive(serde::Serialize)]
    struct Totals {
        total: usize,
        selected: usize,
        conditional: usize,
        loses: usize,
        unreached: usize,
        percent: f64,
    }
    #[derive(serde::Serialize)]
    struct File<'a> {
        path: &'a std::path::Path,
        #[serde(flatten)]
        totals: Totals,
        patterns: &'a [PatternCoverage],
    }
    #[derive(serde::Serialize)]
    struct Report<'a> {
        samples: usize,
        recording: Agreement,
        #[serde(flatten)]
        totals: Totals,
        files: Vec<File<'a>>,
    }
    let totals = |patterns: &[PatternCoverage]| Totals {
        total: patterns.len(),
        selected: count(patterns, Reach::Selected),
        conditional: count(patterns, Reach::Conditional),
        loses: count(patterns, Reach::Loses),
        unreached: count(patterns, Reach::Unreached),
        percent: share(patterns),
    };
    let files = by_file(patterns).map(|patterns| File {
        path: &patterns[0].location.path,
        totals: totals(patterns),
        patterns,
    });
    serde_json::to_writer(
        &mut *out,
        &Report { samples, recording, totals: totals(patterns), files: files.collect() },
    )?;
    Ok(writeln!(out)?)
}

fn write_lcov(out: &mut impl Write, patterns: &[PatternCoverage]) -> Result<(), Error> {
    let hits = |pattern: &PatternCoverage| {
        pattern.samples.iter().filter(|visit| visit.reach == Reach::Selected).count()
    };
    // The format has no way to quote.
    let plain = |text: &str| text.replace(|it: char| it.is_control() || it == ',', "_");
    for patterns in by_file(patterns) {
        writeln!(
            out,
            "TN:\nSF:{}",
            patterns[0].location.path.to_string_lossy().replace(char::is_control, "_")
        )?;
        for pattern in patterns {
            writeln!(out, "FN:{},{}", pattern.location.line, plain(&pattern.record))?;
        }
        for pattern in patterns {
            writeln!(out, "FNDA:{},{}", hits(pattern), plain(&pattern.record))?;
        }
        writeln!(out, "FNF:{}\nFNH:{}", patterns.len(), count(patterns, Reach::Selected))?;
        let lines: Vec<(usize, usize)> = (patterns
            .chunk_by(|one, other| one.location.line == other.location.line))
        .map(|line| (line[0].location.line, line.iter().map(hits).sum()))
        .collect();
        for (line, hits) in &lines {
            writeln!(out, "DA:{line},{hits}")?;
        }
        writeln!(
            out,
            "LF:{}\nLH:{}\nend_of_record",
            lines.len(),
            lines.iter().filter(|&&(_, hits)| hits > 0).count()
        )?;
    }
    Ok(())
}
