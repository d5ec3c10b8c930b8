//! The samples of a file, their answers, and the diagnostics that follow from both.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use evaluate::{Code, Diagnostic, File, Place, Record, TextRange, TextSize, closest_name};
use machine::NameKind;
use selector::matcher::{
    Decision, Selection, Settings, SettingsError, Verdict, counted_instructions, is_same_code,
};
use selector::sample::codes::{INVALID, MISMATCH, SUSPICIOUS, UNDECIDED};
use selector::sample::{
    self, Comments, Expectation, Problem, Word, WrittenSample, WrittenSettings,
};
use selector::{Answer, SharedAnswer};
use semantics::{Db, FileInput};
use syntax::SyntaxNode;

use super::Session;
use crate::analysis::{Position, Snapshot};
use project::lines::Lines;

/// `=> none` expects that no pattern matches.
const NOTHING: &str = "none";

/// A file with `@` directives in its comments.
pub struct SampleFile {
    /// `None` for a file of samples that the root does not include.
    pub file: Option<File>,
    /// Where it is.
    pub path: PathBuf,
    /// Its text.
    pub lines: Arc<Lines>,
    /// Its directives.
    pub comments: Comments,
}

#[salsa::tracked(returns(clone), no_eq)]
fn sample_file(db: &dyn Db, input: FileInput) -> Option<Arc<SampleFile>> {
    let (snapshot, file) = (Snapshot::new(db), input.file(db));
    snapshot.source(file).filter(|source| sample::may_have_samples(&source.text))?;
    let lines = snapshot.lines(file)?;
    let comments = read_comments(lines.text(), &snapshot.tree(file));
    Some(Arc::new(SampleFile {
        file: Some(file),
        path: snapshot.path(file).into(),
        lines,
        comments,
    }))
}

#[salsa::tracked(returns(clone), no_eq)]
fn listed_file(db: &dyn Db, input: FileInput) -> Option<Arc<SampleFile>> {
    Some(Arc::new(SampleFile::standalone(
        input.path(db).to_path_buf(),
        input.contents(db).ok()?.text.clone(),
    )))
}

impl SampleFile {
    /// `None` if the file has no directives.
    pub fn of(snapshot: &Snapshot, file: File) -> Option<Arc<SampleFile>> {
        sample_file(snapshot.db(), snapshot.db().input(file))
    }

    /// Those of the root in the order of inclusion, and then those of the setting `samples`.
    pub fn all(snapshot: &Snapshot) -> Vec<Arc<SampleFile>> {
        let files: indexmap::IndexSet<File> = snapshot.files().collect();
        let (db, mut pending) = (snapshot.db(), snapshot.settings().samples.clone());
        let mut listed = indexmap::IndexSet::new();
        let mut folders = rustc_hash::FxHashSet::default();
        while let Some(path) = pending.pop().map(|path| db.canonical(&path)) {
            let entries = db
                .entries(path)
                .iter()
                .filter(|it| it.is_folder || project::files::is_tablegen(it.name.as_ref()));
            pending.extend(
                entries
                    .rev()
                    .map(|entry| path.join(&entry.name))
                    .filter(|it| folders.insert(db.canonical(it))),
            );
            listed.extend(snapshot.file(path).is_none().then(|| db.input_at(path)));
        }
        // One setting may serve several roots, and a file's `include` says which it is for.
        let is_for_this_root = |file: &Arc<SampleFile>| {
            project::included_names(file.lines.text().as_bytes()).iter().all(|name| {
                let name = Path::new(name).file_name();
                snapshot.files().any(|own| snapshot.path(own).file_name() == name)
            })
        };
        let listed =
            listed.into_iter().filter_map(|input| listed_file(db, input)).filter(is_for_this_root);
        files.into_iter().filter_map(|file| SampleFile::of(snapshot, file)).chain(listed).collect()
    }

    /// For a file that the root does not include.
    pub fn standalone(path: PathBuf, text: Arc<str>) -> SampleFile {
        let comments = read_comments(&text, &syntax::parse(&text, &[]).syntax());
        SampleFile { file: None, path, lines: Arc::new(Lines::new(text)), comments }
    }

    pub(super) fn sample_at(&self, offset: TextSize) -> Option<&WrittenSample> {
        self.comments
            .samples
            .iter()
            .find(|sample| (sample.range.start..=sample.range.end).contains(&offset.into()))
    }
}

/// Only the tree knows whether `//` starts a comment, or stands in a string or in inactive text.
fn read_comments(text: &str, tree: &SyntaxNode) -> Comments {
    sample::read_comments(text, syntax::line_comments(tree))
}

pub(super) fn text_range(range: &Range<usize>) -> TextRange {
    TextRange::new((range.start as u32).into(), (range.end as u32).into())
}

/// Where the samples of a file are that ask a question. Tests come in rows, and say their answer.
pub fn question_ranges(snapshot: &Snapshot, file: File) -> Vec<TextRange> {
    let file = SampleFile::of(snapshot, file);
    file.iter()
        .flat_map(|file| &file.comments.samples)
        .filter(|sample| sample.expected.is_none())
        .map(|sample| text_range(&sample.range))
        .collect()
}

/// The options in force for a sample at a position, and whether a `@subtarget` line gives them.
pub fn subtarget_at(snapshot: &Snapshot, position: Position) -> (String, bool) {
    let file = SampleFile::of(snapshot, position.file);
    let written = file.as_ref().and_then(|file| {
        let line = file.lines.range(
            file.lines.line_and_column(position.offset.into(), project::lines::Unit::Byte).0,
        );
        Some(file.comments.settings_at(line.end)).filter(|it| it.subtarget.is_some())
    });
    let default = || snapshot.settings().subtarget.clone().unwrap_or_default();
    (written.map_or_else(default, |it| Settings::from(it).to_string()), written.is_some())
}

/// Reads the options of a `@subtarget` line.
pub fn read_subtarget(text: &str) -> Result<Settings, String> {
    let mut written = WrittenSettings::default();
    written.read_subtarget(text, 0).map_err(|problem| problem.message)?;
    Ok(Settings::from(&written))
}

/// Says what is wrong with such options. Their names are checked only against a `snapshot`.
pub fn check_subtarget(snapshot: Option<&Snapshot>, text: &str) -> Result<(), String> {
    let settings = read_subtarget(text)?;
    let Some((snapshot, target)) = snapshot.and_then(|it| Some((it, it.db().target()?))) else {
        return Ok(());
    };
    settings.unknown_names(snapshot.world(), target).next().map_or(Ok(()), |it| Err(it.to_string()))
}

/// What stands after `=>` in a test of all the code.
pub fn code_list(selection: &Selection) -> String {
    format!("[{}]", counted_instructions(selection.instructions()).join(", "))
}

/// A diagnostic that needs no `File`.
pub struct Finding {
    pub code: &'static Code,
    pub problem: Problem,
    notes: Vec<(Place, String)>,
}

impl Finding {
    fn new(code: &'static Code, problem: Problem) -> Finding {
        Finding { code, problem, notes: Vec::new() }
    }

    pub fn into_diagnostic(self, file: File) -> Diagnostic {
        let place = Place { file, range: text_range(&self.problem.range) };
        let mut diagnostic = Diagnostic::new(self.code, place, self.problem.message);
        for (place, message) in self.notes {
            diagnostic = diagnostic.with_note(place, message);
        }
        match self.problem.suggestion {
            Some(suggestion) => {
                diagnostic.with_fix(format!("replace with `{suggestion}`"), place, suggestion)
            }
            None => diagnostic,
        }
    }
}

/// The mistakes in all samples of the root, placed in the current text.
pub fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let files = SampleFile::all(snapshot);
    // Without a directive, the patterns are not worth building.
    let is_used = |file: &Arc<SampleFile>| file.comments != sample::read_comments("", []);
    let Some(session) = files.iter().any(is_used).then(|| Session::new(snapshot)).flatten() else {
        return Vec::new();
    };
    let of_file = |file: &Arc<SampleFile>| {
        Some(session.findings(file).into_iter().zip(std::iter::repeat(file.file?)))
    };
    files
        .iter()
        .filter_map(of_file)
        .flatten()
        .map(|(finding, file)| finding.into_diagnostic(file))
        .collect()
}

impl Session<'_> {
    pub(super) fn settings(&self, written: &WrittenSettings) -> Settings {
        let own = Settings::from(written);
        let assumptions = self
            .defaults
            .assumptions
            .iter()
            .filter(|(name, _)| own.assumptions.iter().all(|(other, _)| other != name));
        let assumptions = assumptions.chain(&own.assumptions).cloned().collect();
        Settings {
            assumptions,
            ..if written.subtarget.is_some() { own } else { self.defaults.clone() }
        }
    }

    /// `None` if the sample's settings are at fault.
    pub(crate) fn answer(
        &self,
        file: &SampleFile,
        written: &WrittenSample,
    ) -> Option<SharedAnswer> {
        self.snapshot.check_cancelled();
        let settings = Some(&file.comments.settings[written.settings].1).filter(|settings| {
            !settings.is_broken && self.unknown_names(settings).next().is_none()
        })?;
        self.selector().answer(self.settings(settings), &written.dag)
    }

    /// In the order of the text.
    pub fn findings(&self, file: &SampleFile) -> Vec<Finding> {
        let comments = &file.comments;
        let mut found: Vec<_> = comments
            .problems
            .iter()
            .map(|problem| Finding::new(&INVALID, problem.clone()))
            .collect();
        found.extend(
            comments.misspellings.iter().map(|problem| Finding::new(&SUSPICIOUS, problem.clone())),
        );
        for (_, settings) in &comments.settings {
            found.extend(
                self.unknown_names(settings).map(|problem| Finding::new(&INVALID, problem)),
            );
            found.extend(self.refusal(settings).map(|problem| Finding::new(&INVALID, problem)));
            let assumptions = settings
                .assumptions
                .iter()
                .filter_map(|(name, _)| self.misspelled_assumption(name));
            found.extend(assumptions.map(|problem| Finding::new(&SUSPICIOUS, problem)));
        }
        for written in &comments.samples {
            let placed = |problem: &Problem| {
                let range = written.start + problem.range.start..written.start + problem.range.end;
                Problem {
                    range: if range.is_empty() { written.range.clone() } else { range },
                    ..problem.clone()
                }
            };
            let settings = &comments.settings[written.settings].1;
            match self.answer(file, written) {
                Some(Ok(answer)) => {
                    found.extend(
                        answer
                            .sample
                            .warnings
                            .iter()
                            .map(|problem| Finding::new(&SUSPICIOUS, placed(problem))),
                    );
                    found.extend(self.check_expectation(written, &answer));
                }
                Some(Err(problem)) => found.push(Finding::new(&INVALID, placed(&problem))),
                None if settings.subtarget.is_some() => {}
                None => {
                    let unknown = self.selector().subtarget(&self.defaults).err();
                    let problem = |unknown| Problem {
                        range: written.range.clone(),
                        message: format!("in the default subtarget, {unknown}"),
                        suggestion: None,
                    };
                    found.extend(unknown.map(|unknown| Finding::new(&INVALID, problem(unknown))));
                }
            }
        }
        found.sort_by_key(|finding| finding.problem.range.start);
        // An `@assume` repeats the settings before it.
        found.dedup_by(|one, other| one.problem == other.problem);
        found
    }

    /// What the target's C++ has against a `@subtarget`.
    fn refusal(&self, written: &WrittenSettings) -> Option<Problem> {
        let line = written.subtarget.clone().filter(|_| !written.is_broken)?;
        let error = self.selector().subtarget(&self.settings(written)).err()?;
        let range = match (&error, &written.triple) {
            (SettingsError::UnknownName(_), _) => return None,
            (SettingsError::ForeignTriple { .. }, Some(triple)) => triple.range.clone(),
            _ => line,
        };
        Some(Problem { range, message: error.to_string(), suggestion: None })
    }

    fn unknown_names<'a>(
        &'a self,
        settings: &'a WrittenSettings,
    ) -> impl Iterator<Item = Problem> + 'a {
        let unknown = |settings| self.selector().unknown_names(&settings).next();
        let cpu = settings.cpu.iter().map(move |cpu| {
            (cpu, unknown(Settings { cpu: cpu.text.clone(), ..Settings::default() }))
        });
        let features = settings.features.iter().map(move |feature| {
            (feature, unknown(Settings::default().with_features(&feature.text)))
        });
        cpu.chain(features).filter_map(|(word, unknown)| {
            let unknown = unknown?;
            let sign = usize::from(
                unknown.kind == NameKind::Feature
                    && word.text.starts_with(['+', '-'])
                    && word.text.len() > 1,
            );
            Some(Problem {
                range: word.range.start + sign..word.range.end,
                message: unknown.to_string(),
                suggestion: unknown.suggestion,
            })
        })
    }

    /// An assumption may name any C++ function, so only a near miss is suspicious.
    pub fn misspelled_assumption(&self, name: &Word) -> Option<Problem> {
        let world = self.snapshot.world();
        let known = super::assist::assumable_names(world);
        if known.contains(&name.text) || world.def(&name.text).is_some() {
            return None;
        }
        let suggestion = closest_name(&name.text, known.iter().map(String::as_str))?;
        let call = format!("{}(", name.text);
        if world.sources().iter().any(|source| source.text.contains(&call)) {
            return None;
        }
        let message = format!("no pattern hangs on `{}`; did you mean `{suggestion}`?", name.text);
        Some(Problem {
            range: name.range.clone(),
            message,
            suggestion: Some(suggestion.to_owned()),
        })
    }

    pub(super) fn check_expectation(
        &self,
        written: &WrittenSample,
        answer: &Answer,
    ) -> Option<Finding> {
        match written.expected.as_ref()? {
            Expectation::Root(name) => self.check_root(name, answer.selection.main()?),
            Expectation::Code(names, range) => self.check_code(names, range, answer),
        }
    }

    fn check_name(&self, name: &Word) -> Option<Finding> {
        let world = self.snapshot.world();
        if world.def(&name.text).is_some_and(|record| record.is_a("Instruction")) {
            return None;
        }
        let names: Vec<_> = world.derived_in_order("Instruction").map(Record::name).collect();
        let problem =
            Problem::new(name.range.clone(), format!("no instruction is named `{}`", name.text));
        let suggestion = closest_name(&name.text, names.iter().map(|name| &**name));
        Some(Finding::new(&INVALID, problem.suggest(suggestion)))
    }

    /// The order is not compared, since the scheduler chooses it.
    fn check_code(&self, names: &[Word], range: &Range<usize>, answer: &Answer) -> Option<Finding> {
        if let Some(finding) = names.iter().find_map(|name| self.check_name(name)) {
            return Some(finding);
        }
        let (selector, selection) = (self.selector(), &answer.selection);
        let expected = || counted_instructions(names.iter().map(|name| name.text.as_str()));
        let is_equal = is_same_code(expected(), selection.instructions());
        let (wanted, found) = (expected().join(", "), code_list(selection));
        let with_verdict =
            |verdict| selection.decisions.iter().find(|decision| decision.verdict() == verdict);
        let describe = |decision: &Decision| {
            format!("for `{}`, {}", decision.text, decision.summary(selector))
        };
        let (code, message, suggestion) = match with_verdict(Verdict::Conditional).map(describe) {
            Some(doubt) => (
                &UNDECIDED,
                format!("this test is not decided: {doubt}; settle it with `@assume`"),
                None,
            ),
            None if let Some(failure) = with_verdict(Verdict::None).map(describe) => {
                (&MISMATCH, format!("expected [{wanted}], but {failure}"), None)
            }
            None if !selection.is_certain() => {
                (&UNDECIDED, format!("this test is not decided: the code is likely {found}"), None)
            }
            None if is_equal => return None,
            None => (
                &MISMATCH,
                format!("expected [{wanted}], but the sample selects {found}"),
                Some(found),
            ),
        };
        Some(Finding::new(code, Problem { range: range.clone(), message, suggestion }))
    }

    fn check_root(&self, expected: &Word, decision: &Decision) -> Option<Finding> {
        let selector = self.selector();
        let (name, world) = (expected.text.as_str(), selector.world);
        let problem = |message: String, suggestion: Option<String>| Problem {
            range: expected.range.clone(),
            message,
            suggestion,
        };
        let wants_nothing = name == NOTHING && world.def(name).is_none();
        if !wants_nothing && let Some(finding) = self.check_name(expected) {
            return Some(finding);
        }
        let possible = decision.possible(selector);
        let is_possible = if wants_nothing {
            decision.may_fail()
        } else {
            possible.iter().any(|other| other == name)
        };
        let is_sure = match decision.verdict() {
            Verdict::Conditional => {
                !decision.may_fail()
                    && decision.hook_doubts.is_empty()
                    && decision
                        .contenders
                        .iter()
                        .all(|contender| selector.title_of(contender.pattern) == name)
            }
            _ => is_possible,
        };
        let summary = decision.summary(selector);
        let mut finding = match decision.verdict() {
            _ if is_sure => return None,
            _ if is_possible || !decision.hook_doubts.is_empty() => Finding::new(
                &UNDECIDED,
                problem(
                    format!("this test is not decided: {summary}; settle it with `@assume`"),
                    None,
                ),
            ),
            Verdict::None => {
                Finding::new(&MISMATCH, problem(format!("expected {name}, but {summary}"), None))
            }
            Verdict::Selected => Finding::new(
                &MISMATCH,
                problem(
                    format!("expected {name}, but the sample selects {summary}"),
                    decision.instruction(selector),
                ),
            ),
            Verdict::Conditional => Finding::new(
                &MISMATCH,
                problem(format!("expected {name}, but the sample selects {summary}"), None),
            ),
        };
        let winner = decision.winner().and_then(|pattern| {
            self.snapshot.to_current(world.record(self.patterns.get(pattern).record()).place())
        });
        finding.notes.extend(winner.map(|place| (place, "this pattern wins".to_owned())));
        Some(finding)
    }
}
