//! `tdls select`: the answer for each sample, for one DAG, or for a stream of questions.

mod batch;
mod chosen;
pub(super) mod options;

use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use evaluate::limits::FILE_SIZE;
use patterns::PatternId;
use selector::matcher::Settings;
use selector::matcher::Verdict;
use selector::sample;

use super::input::{Input, LlcOption};
use super::{Error, Outcome, Status, report, stdout};
use ide::selection::{
    Breadth, Explanation, Functions, LEGEND, PATTERNS_ALONE, Palette, Session, counted, explain_ir,
};
use options::{SampleFiles, SubtargetOptions};

/// How many candidates each of many samples gets.
const CANDIDATES_PER_SAMPLE: usize = 4;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("question").args(["dag", "dag_file", "ir", "batch", "samples", "examples"]))]
#[command(group = clap::ArgGroup::new("format").args(["json", "dot", "brief", "batch"]))]
pub(crate) struct Arguments {
    /// Select this DAG, or this text of `llc`, and not the samples in the files.
    #[arg(long, value_name = "TEXT")]
    dag: Option<String>,
    /// Read the DAG, a "Cannot select" message or a `-debug-only=isel` dump from PATH; `-` is standard input.
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::FilePath)]
    dag_file: Option<PathBuf>,
    /// Have llc lower this file of LLVM IR, and select each of its basic blocks.
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::FilePath)]
    ir: Option<PathBuf>,
    /// With --ir, only the blocks of this function.
    #[arg(long, value_name = "NAME", requires = "ir")]
    function: Option<String>,
    #[command(flatten)]
    llc: LlcOption,
    /// Answer one JSON question a line from standard input.
    #[arg(long)]
    batch: bool,
    /// Make a sample from each pattern, or from those of --pattern, and say how the pattern fares.
    #[arg(long, conflicts_with_all = ["dot", "brief", "all"])]
    examples: bool,
    #[command(flatten)]
    files: SampleFiles,
    /// Ask only about these patterns, at every node: an instruction or a record, with * for any text, or FILE:LINE.
    #[arg(long, value_name = "PATTERN", conflicts_with_all = ["batch", "all", "brief"])]
    pattern: Option<String>,
    /// List every candidate, at every node.
    #[arg(long, conflicts_with = "brief")]
    all: bool,
    /// Print one line for each answer.
    #[arg(long)]
    brief: bool,
    /// Print one JSON object a line.
    #[arg(long)]
    json: bool,
    /// Print the DAG for Graphviz, with the nodes that each instruction covers.
    #[arg(long)]
    dot: bool,
    #[command(flatten)]
    subtarget: SubtargetOptions,
    #[command(flatten)]
    input: Input,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let question = arguments.question()?;
    let snapshot = arguments.input.load()?;
    let (mut session, status) = options::open(&snapshot)?;
    if let Some(pasted) = question.as_ref().and_then(|(_, text)| sample::pasted_settings(text)) {
        session.defaults = Settings::from(&pasted);
    }
    if arguments.ir.is_some() {
        // The file knows its subtarget better than a default does.
        session.defaults = Settings::default();
    }
    arguments.subtarget.apply(&mut session)?;
    let chosen =
        arguments.pattern.as_deref().map(|name| chosen::patterns(&session, name)).transpose()?;
    let printer = Printer {
        arguments: &arguments,
        session: &session,
        chosen: chosen.unwrap_or_default(),
        palette: Palette::for_stdout(),
    };
    let own = match question {
        Some((_, text)) if arguments.ir.is_some() => printer.module(&text)?,
        Some((path, text)) => printer.question(path, text)?,
        None if arguments.batch => batch::serve(&session, arguments.all)?,
        None if arguments.examples => chosen::examples(&session, &printer.chosen, arguments.json)?,
        None => printer.samples()?,
    };
    Ok(status.max(own))
}

impl Arguments {
    /// The text of a single question, and what to call its source.
    fn question(&self) -> Result<Option<(PathBuf, String)>, Error> {
        let Some(path) = self.dag_file.as_ref().or(self.ir.as_ref()) else {
            return Ok(self.dag.clone().map(|text| ("<dag>".into(), text)));
        };
        let unreadable = |error| Error::usage(format!("cannot read {}: {error}", path.display()));
        // It may be a pipe, so its size is known only by reading.
        let source: Box<dyn Read> = match path.as_os_str() == "-" {
            true => Box::new(std::io::stdin()),
            false => Box::new(std::fs::File::open(path).map_err(unreadable)?),
        };
        let mut bytes = Vec::new();
        if source.take(FILE_SIZE as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?
            > FILE_SIZE
        {
            return Err(Error::input(format!(
                "{} is over the limit of {FILE_SIZE} bytes",
                path.display()
            )));
        }
        Ok(Some((path.clone(), evaluate::decode(&bytes).0.into_owned())))
    }

    fn breadth(&self) -> Breadth {
        match self {
            Arguments { all: true, .. } => Breadth::All,
            Arguments { brief: true, .. } | Arguments { dot: true, .. } => Breadth::Winner,
            Arguments { pattern: Some(_), .. } => Breadth::All,
            _ => Breadth::Notable,
        }
    }
}

struct Printer<'a> {
    arguments: &'a Arguments,
    session: &'a Session<'a>,
    chosen: Vec<PatternId>,
    palette: Palette,
}

impl Printer<'_> {
    /// Prints in a format for programs, if one was asked for.
    fn print_data(&self, out: &mut impl Write, explanation: &Explanation) -> Result<bool, Error> {
        if self.arguments.json {
            serde_json::to_writer(&mut *out, explanation)?;
            writeln!(out)?;
        } else if self.arguments.dot {
            out.write_all(explanation.dot().as_bytes())?;
        }
        Ok(self.arguments.json || self.arguments.dot)
    }

    fn question(&self, path: PathBuf, text: String) -> Outcome {
        let session = self.session;
        let subtarget = session
            .selector()
            .subtarget(&session.defaults)
            .map_err(|unknown| Error::input(unknown.to_string()))?;
        let mut out = stdout();
        let explanations = match session.explain_question(
            &subtarget,
            &text,
            self.arguments.breadth(),
            &self.chosen,
        ) {
            Ok(explanations) => explanations,
            Err(problem) => {
                if self.arguments.json {
                    writeln!(out, "{}", batch::error(&problem.message))?;
                }
                report::problems(&[project::Problem {
                    path,
                    text: Arc::from(text),
                    range: problem.range,
                    message: problem.message,
                }]);
                return Ok(Status::Errors);
            }
        };
        self.print(&mut out, &explanations)
    }

    fn module(&self, text: &str) -> Outcome {
        let (session, arguments) = (self.session, self.arguments);
        let functions = arguments
            .function
            .as_deref()
            .map_or(Functions::All, |name| Functions::Named(name.trim_start_matches('@')));
        let llc = arguments.llc.find(session.snapshot)?;
        let found = explain_ir(
            session,
            text,
            &session.defaults,
            &llc,
            &functions,
            arguments.breadth(),
            &self.chosen,
        );
        let (explanations, failure) = found.map_err(Error::input)?;
        self.print(&mut stdout(), &explanations)?;
        failure.map_or(Ok(Status::Success), |failure| {
            Err(Error::input(format!("llc failed here: {failure}")))
        })
    }

    fn print(&self, mut out: impl Write, explanations: &[Explanation]) -> Outcome {
        let Palette { strong, faint, .. } = self.palette;
        for (index, explanation) in explanations.iter().enumerate() {
            if self.arguments.brief {
                writeln!(out, "{}", explanation.summary)?;
            } else if !self.print_data(&mut out, explanation)? {
                let gap = if index == 0 { "" } else { "\n" };
                let subtarget = if explanation.subtarget.is_empty() {
                    "no -mtriple, -mcpu or -mattr"
                } else {
                    &explanation.subtarget
                };
                writeln!(
                    out,
                    "{gap}{strong}{}{strong:#}  {faint}{subtarget}{faint:#}",
                    explanation.question
                )?;
                out.write_all(
                    explanation.text(self.palette, self.arguments.breadth(), usize::MAX).as_bytes(),
                )?;
            }
        }
        self.print_scope(&mut out)?;
        Ok(Status::Success)
    }

    /// Says once what all the answers leave out.
    fn print_scope(&self, out: &mut impl Write) -> std::io::Result<()> {
        let (Arguments { json, dot, brief, .. }, faint) = (self.arguments, self.palette.faint);
        if *json || *dot || *brief || self.session.selector().has_cpp_files() {
            return Ok(());
        }
        writeln!(out, "{faint}{PATTERNS_ALONE}{faint:#}")
    }

    fn samples(&self) -> Outcome {
        let (session, arguments) = (self.session, self.arguments);
        let Palette { strong, faint, .. } = self.palette;
        let files = arguments.files.read(session.snapshot)?;
        let limit = if arguments.all || !self.chosen.is_empty() {
            usize::MAX
        } else {
            CANDIDATES_PER_SAMPLE
        };
        let mut out = stdout();
        let (mut verdicts, mut heading) = (Vec::new(), String::new());
        for (file, written) in files
            .iter()
            .flat_map(|file| file.comments.samples.iter().map(move |sample| (file, sample)))
        {
            let Ok(explanation) =
                session.explain_sample(file, written, arguments.breadth(), &self.chosen)
            else {
                verdicts.push(None);
                continue;
            };
            verdicts.push(Some(explanation.verdict));
            let Some(location) = &explanation.location else { continue };
            let path = report::display_path(&file.path);
            if arguments.brief {
                writeln!(
                    out,
                    "{path}:{}: {} => {}",
                    location.line, explanation.question, explanation.summary
                )?;
            } else if !self.print_data(&mut out, &explanation)? {
                let own = if explanation.subtarget.is_empty() {
                    path
                } else {
                    format!("{path}, with {}", explanation.subtarget)
                };
                if own != heading {
                    writeln!(
                        out,
                        "{strong}{own}{strong:#}\n{faint}{}{faint:#}",
                        "─".repeat(own.chars().count())
                    )?;
                    heading = own;
                }
                writeln!(
                    out,
                    "{strong}{}{strong:#}  {faint}line {}{faint:#}",
                    explanation.question, location.line
                )?;
                writeln!(out, "{}", explanation.text(self.palette, arguments.breadth(), limit))?;
            }
        }
        if !(arguments.json || arguments.dot || arguments.brief) {
            if !verdicts.is_empty() {
                writeln!(out, "{faint}{LEGEND}{faint:#}")?;
                self.print_scope(&mut out)?;
            }
            writeln!(out, "{}", totals(&verdicts))?;
        }
        out.flush()?;
        Ok(options::report_findings(session, &files))
    }
}

/// A sample with a mistake has no verdict.
fn totals(verdicts: &[Option<Verdict>]) -> String {
    if verdicts.is_empty() {
        return "No samples. Write one in a comment, as `// @sample (add i32:$a, i32:$b)`, or use --dag.".to_owned();
    }
    let kinds = [
        (Some(Verdict::Selected), "selected"),
        (Some(Verdict::Conditional), "conditional"),
        (Some(Verdict::None), "without a pattern"),
        (None, "with mistakes"),
    ];
    let count = |(verdict, phrase)| match verdicts.iter().filter(|&&found| found == verdict).count()
    {
        0 => None,
        count => Some(format!("{count} {phrase}")),
    };
    format!(
        "{}: {}.",
        counted(verdicts.len(), "sample"),
        kinds.into_iter().filter_map(count).collect::<Vec<_>>().join(", ")
    )
}
