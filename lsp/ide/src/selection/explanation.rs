//! An answer as plain data, from which the text, the JSON, the hover and the graph are all made.

use std::path::PathBuf;
use std::sync::Arc;

use evaluate::{OriginKind, Place, RecordId};
use patterns::PatternId;
use rustc_hash::FxHashSet;
use selector::cpp::CppPlace;
use selector::matcher::{self, Detail, Outcome, Selection, Settings, Subtarget, Verdict};
use selector::sample::{self, Problem, Question, Sample, WrittenSample};
use serde::Serialize;

use super::Session;
use super::graph::{self, GraphNode};
use super::samples::{SampleFile, read_subtarget, text_range};
use crate::analysis::{Position, Snapshot};
use project::lines::Unit;
use project::lit::{self, Job, Llc, Lowering};
use project::settings::with_suggestion;

/// How many chosen patterns are explained if none is a candidate at any node.
const UNTRIED_PATTERNS: usize = 20;

/// Which candidates an explanation lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breadth {
    /// None, which is much faster.
    Winner,
    /// Those whose shape and types fit, or else the nearest misses.
    Notable,
    /// Every pattern that was tried.
    All,
}

/// Lines and columns count from 1.
#[derive(Clone, Debug, Serialize)]
pub struct Location {
    /// The file.
    pub path: PathBuf,
    /// For display.
    pub line: usize,
    /// For display, as `line` is.
    pub column: usize,
    /// In the current text. `None` outside the root's files.
    #[serde(skip)]
    pub place: Option<Place>,
}

/// What is selected for one DAG, and why.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// That of the node that the answer is about.
    pub verdict: Verdict,
    /// The instruction that this node most likely becomes.
    pub root: Option<String>,
    /// All that it may become.
    pub possible: Vec<String>,
    /// The code of the whole DAG.
    pub instructions: Vec<String>,
    /// Nothing in `instructions` hangs on anything undecided.
    pub certain: bool,
    /// The target's C++ was not found, so its hand-written selection is left out.
    pub patterns_alone: bool,
    /// The answer in one line.
    pub summary: String,
    /// The sample as written, or what a dump is about.
    pub question: String,
    /// The name of the `Target` record.
    pub target: String,
    /// The options of `llc` that the answer is for.
    pub subtarget: String,
    /// For a block that `llc` has lowered.
    #[serde(flatten)]
    pub compiled: Option<Compiled>,
    /// Where the sample is written.
    pub location: Option<Location>,
    /// The same code, with its operands.
    pub code: Vec<CodeLine>,
    /// The one that the answer is about comes first.
    pub decisions: Vec<Decision>,
    /// The DAG, each node after its operands.
    pub nodes: Vec<GraphNode>,
    /// What else the user should know.
    pub notes: Vec<Remark>,
}

/// What `llc` made of a block of IR.
#[derive(Clone, Debug, Serialize)]
pub struct Compiled {
    /// Without the `@`.
    pub function: String,
    /// Its instructions, without copies. `None` if it failed on the block.
    pub llc: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CodeLine {
    pub text: String,
    pub instruction: Option<String>,
    /// An index into the decisions.
    pub decision: Option<usize>,
    /// The line of C++ that made it, if no pattern did.
    pub by_hand: Option<Location>,
    pub custom_inserter: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Remark {
    pub text: String,
    pub location: Option<Location>,
}

/// What is selected for one node.
#[derive(Clone, Debug, Serialize)]
pub struct Decision {
    pub node: String,
    pub verdict: Verdict,
    pub summary: String,
    pub instruction: Option<String>,
    /// The target's `Select` took the node.
    pub by_hand: bool,
    /// Of the winning pattern, or of the line of C++ that selects by hand.
    pub location: Option<Location>,
    /// The ids of the nodes that the pattern covers.
    pub covers: Vec<usize>,
    pub undecided: Vec<Undecided>,
    pub remedies: Vec<Remedy>,
    /// In rank order.
    pub candidates: Vec<Candidate>,
    /// How many more patterns were tried, and failed in shape or types.
    pub omitted: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Undecided {
    /// What `@assume` takes.
    pub name: String,
    pub reason: String,
    pub likely: bool,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Remedy {
    pub features: String,
    pub instruction: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    pub instruction: String,
    pub source: String,
    pub complexity: i64,
    pub outcome: Outcome,
    pub reason: String,
    /// It fits the node, but the subtarget lacks it.
    pub disabled: bool,
    pub location: Option<Location>,
    /// The outermost `defm` that made the pattern.
    pub defm: Option<Location>,
    /// The line of C++ that decided.
    pub cpp: Option<Location>,
}

/// The explanation of the sample at a position, or what is wrong with it. `None` outside samples.
pub fn explain(snapshot: &Snapshot, position: Position) -> Option<Result<Explanation, String>> {
    let file = SampleFile::of(snapshot, position.file)?;
    let written = file.sample_at(position.offset)?;
    Some(match Session::new(snapshot) {
        Some(session) => session.explain_sample(&file, written, Breadth::Notable, &[]),
        None => Err(NO_TARGET.to_owned()),
    })
}

/// The explanations of DAG text or pasted `llc` text: one for each basic block.
pub fn explain_text(
    snapshot: &Snapshot,
    text: &str,
    subtarget: Option<&str>,
) -> Result<Vec<Explanation>, String> {
    let session = Session::new(snapshot).ok_or(NO_TARGET)?;
    let pasted = || sample::pasted_settings(text).map(|written| Settings::from(&written));
    let given = subtarget.filter(|text| !text.trim().is_empty()).map(read_subtarget).transpose()?;
    let settings = given.or_else(pasted).unwrap_or_else(|| session.defaults.clone());
    let subtarget =
        session.selector().subtarget(&settings).map_err(|unknown| unknown.to_string())?;
    session
        .explain_question(&subtarget, text, Breadth::Notable, &[])
        .map_err(|problem| problem.message)
}

/// Which functions of a module a question is about.
pub enum Functions<'a> {
    /// Every one.
    All,
    /// The one of this name.
    Named(&'a str),
    /// The one around this line, counted from 1.
    AtLine(usize),
}

/// Has `llc` lower a module, and explains each block. With them comes the failure of `llc`, if it
/// failed after it had logged some. `given` are the settings that override the module's.
pub fn explain_ir(
    session: &Session,
    text: &str,
    given: &Settings,
    llc: &Llc,
    functions: &Functions,
    breadth: Breadth,
    chosen: &[PatternId],
) -> Result<(Vec<Explanation>, Option<String>), String> {
    let selector = session.selector();
    let job = Job::for_question(given, text, llc, selector)?;
    let wanted = match *functions {
        Functions::All => None,
        Functions::AtLine(line) => {
            Some(job.module().function_at(line).ok_or("the file defines no function")?.to_owned())
        }
        Functions::Named(name) if job.module().names().any(|it| it == name) => {
            Some(name.to_owned())
        }
        Functions::Named(name) => {
            return Err(with_suggestion(
                format!("the file defines no function `{name}`"),
                name,
                job.module().names(),
            ));
        }
    };
    let (mut lowering, llc) = (Lowering::default(), llc.clone());
    let log = session.snapshot.db().detached(move || job.run(&llc, lit::TIME_LIMIT));
    lowering
        .add(log, selector)
        .map_err(|_| format!("the file is for another target than {}", selector.target.name()))?;
    let mut explanations = Vec::new();
    for (block, dag) in lowering.lowered.blocks.iter().zip(&lowering.dags) {
        if wanted.as_ref().is_some_and(|name| *name != block.function) {
            continue;
        }
        let subtarget = selector
            .subtarget(&lowering.lowered.subtargets[block.subtarget])
            .map_err(|error| error.to_string())?;
        let found = session.explain_question(&subtarget, dag, breadth, chosen);
        for mut explanation in
            found.map_err(|problem| format!("in `{}`: {}", block.function, problem.message))?
        {
            if let Some(code) =
                block.code.as_ref().filter(|_| !block.agrees_with(&explanation.instructions))
            {
                let text = format!(
                    "this llc gives other code, from the description that it was built with: {}",
                    code.join(", ")
                );
                explanation.notes.push(Remark { text, location: None });
            }
            let compiled =
                Some(Compiled { function: block.function.clone(), llc: block.code.clone() });
            explanations.push(Explanation { compiled, ..explanation });
        }
    }
    match (explanations.is_empty(), lowering.failure) {
        (true, failure) => Err(failure.unwrap_or_else(|| {
            "llc logged no DAG for it; with -O0 or GlobalISel it makes none".to_owned()
        })),
        (false, failure) => Ok((explanations, failure)),
    }
}

/// Why a program cannot answer any question.
pub const NO_TARGET: &str = "the program defines no `Target`, so there is nothing to select with";

impl Session<'_> {
    /// `chosen` patterns, if there are any, are the only candidates listed.
    pub fn explain_sample(
        &self,
        file: &SampleFile,
        written: &WrittenSample,
        breadth: Breadth,
        chosen: &[PatternId],
    ) -> Result<Explanation, String> {
        const MISTAKE: &str = "the subtarget of this sample has a mistake";
        let answer =
            self.answer(file, written).ok_or(MISTAKE)?.map_err(|problem| problem.message)?;
        let subtarget = self.selector().subtarget(&answer.settings).map_err(|_| MISTAKE)?;
        let (line, column) = file.lines.line_and_column(written.range.start, Unit::Character);
        let place = file.file.map(|file| Place { file, range: text_range(&written.range) });
        Ok(Explanation {
            location: Some(Location {
                path: file.path.clone(),
                line: line + 1,
                column: column + 1,
                place,
            }),
            ..self.explain_dag(&subtarget, &answer.sample, &written.dag, breadth, chosen)
        })
    }

    /// Selects what a question asks for, and explains it.
    pub fn explain_question(
        &self,
        subtarget: &Arc<Subtarget>,
        text: &str,
        breadth: Breadth,
        chosen: &[PatternId],
    ) -> Result<Vec<Explanation>, Problem> {
        let written = if text.trim_start().starts_with('(') { text } else { "" };
        let (subtarget, question) = &self.selector().read_question(subtarget, text)?;
        Ok(match question {
            Question::Dags(samples) => samples
                .iter()
                .map(|sample| self.explain_dag(subtarget, sample, written, breadth, chosen))
                .collect(),
            Question::Intrinsic(intrinsic) => vec![self.explain_intrinsic(subtarget, *intrinsic)],
        })
    }

    fn explain_dag(
        &self,
        subtarget: &Subtarget,
        sample: &Sample,
        written: &str,
        breadth: Breadth,
        chosen: &[PatternId],
    ) -> Explanation {
        let selector = self.selector();
        let detail = if breadth == Breadth::Winner { Detail::Winner } else { Detail::Reasons };
        let selection = selector.select(subtarget, sample, detail);
        let main = selection.main();
        let mut order: Vec<usize> = (0..selection.decisions.len()).collect();
        order.sort_by_key(|&index| {
            main.is_none_or(|main| main.node != selection.decisions[index].node)
        });
        let mut decisions: Vec<_> = order
            .iter()
            .map(|&index| self.decision(&selection.decisions[index], breadth))
            .collect();
        if !chosen.is_empty() {
            let record = |pattern: PatternId| self.patterns.get(pattern).record();
            let records: FxHashSet<RecordId> = chosen.iter().copied().map(record).collect();
            for (decision, &index) in decisions.iter_mut().zip(&order) {
                let tried = selection.decisions[index].candidates.iter();
                let tried = tried.filter(|candidate| records.contains(&record(candidate.pattern)));
                decision.candidates = tried.map(|candidate| self.candidate(candidate)).collect();
                decision.omitted = 0;
            }
            // Say why they are not even tried.
            if decisions.iter().all(|decision| decision.candidates.is_empty())
                && let Some(first) = decisions.first_mut()
            {
                let tried = chosen.iter().take(UNTRIED_PATTERNS);
                let tried = tried
                    .filter_map(|&pattern| selector.explain_pattern(subtarget, sample, pattern));
                first.candidates = matcher::Candidate::best_of_each_record(selector, tried)
                    .iter()
                    .map(|candidate| self.candidate(candidate))
                    .collect();
            }
        }
        let line = |line: &matcher::Line| CodeLine {
            text: line.text.clone(),
            instruction: line.instruction.clone(),
            decision: order.iter().position(|&index| Some(index) == line.decision),
            by_hand: line.by_hand.as_ref().map(cpp_location),
            custom_inserter: line.has_custom_inserter,
        };
        let question = match (&sample.title, main) {
            (Some(title), _) => title.clone(),
            (None, Some(main)) if written.is_empty() => main.text.clone(),
            _ => written.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        Explanation {
            verdict: main.map_or(Verdict::None, matcher::Decision::verdict),
            root: main.and_then(|main| main.instruction(selector)),
            possible: main.map(|main| main.possible(selector)).unwrap_or_default(),
            instructions: selection.instructions().map(str::to_owned).collect(),
            certain: selection.is_certain(),
            patterns_alone: !selector.has_cpp_files(),
            summary: main.map_or(NOTHING_TO_SELECT.to_owned(), |main| main.summary(selector)),
            question,
            target: selector.target.name().to_owned(),
            subtarget: subtarget.settings().to_string(),
            compiled: None,
            location: None,
            code: selection.lines.iter().map(line).collect(),
            decisions,
            nodes: graph::nodes(selector, sample),
            notes: self.notes(subtarget, sample, &selection),
        }
    }

    fn notes(&self, subtarget: &Subtarget, sample: &Sample, selection: &Selection) -> Vec<Remark> {
        let remarks = self.selector().remarks(subtarget, sample, selection).into_iter();
        remarks
            .map(|remark| Remark {
                text: remark.text,
                location: remark.place.as_ref().map(cpp_location),
            })
            .collect()
    }

    /// The message names no operands, so all that can be said is which patterns the subtarget has.
    fn explain_intrinsic(&self, subtarget: &Subtarget, intrinsic: RecordId) -> Explanation {
        let selector = self.selector();
        let name = selector.world.record(intrinsic).name().into_owned();
        let (candidates, remedies) = selector.explain_intrinsic(subtarget, intrinsic);
        let summary = match remedies.first() {
            _ if candidates.is_empty() => "no pattern has this intrinsic as its root".to_owned(),
            _ if candidates.iter().any(|candidate| candidate.outcome == Outcome::Possible) => {
                "this subtarget has patterns for it, so the operands or their types did not fit"
                    .to_owned()
            }
            Some(remedy) => format!(
                "no pattern is enabled; `{}` would give {}",
                remedy.features,
                selector.title_of(remedy.pattern)
            ),
            None => "no pattern is enabled".to_owned(),
        };
        let decision = Decision {
            node: name.clone(),
            verdict: Verdict::None,
            summary: summary.clone(),
            instruction: None,
            by_hand: false,
            location: None,
            covers: Vec::new(),
            undecided: Vec::new(),
            remedies: self.remedies(&remedies),
            candidates: candidates.iter().map(|candidate| self.candidate(candidate)).collect(),
            omitted: 0,
        };
        Explanation {
            verdict: decision.verdict,
            root: None,
            possible: Vec::new(),
            instructions: Vec::new(),
            certain: false,
            patterns_alone: !self.selector().has_cpp_files(),
            summary,
            question: name,
            target: selector.target.name().to_owned(),
            subtarget: subtarget.settings().to_string(),
            compiled: None,
            location: None,
            code: Vec::new(),
            decisions: vec![decision],
            nodes: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn remedies(&self, remedies: &[matcher::Remedy]) -> Vec<Remedy> {
        remedies
            .iter()
            .map(|remedy| Remedy {
                features: remedy.features.clone(),
                instruction: self.selector().title_of(remedy.pattern),
            })
            .collect()
    }

    fn decision(&self, decision: &matcher::Decision, breadth: Breadth) -> Decision {
        let selector = self.selector();
        let listed = if breadth == Breadth::All {
            decision.candidates.iter().collect()
        } else {
            decision.notable()
        };
        let mut undecided: Vec<Undecided> = Vec::new();
        for doubt in decision.doubts() {
            if undecided.iter().all(|earlier| earlier.name != doubt.name) {
                let location = doubt
                    .place
                    .as_ref()
                    .map(cpp_location)
                    .or_else(|| self.location(selector.world.record(doubt.record?).place()));
                undecided.push(Undecided {
                    name: doubt.name.clone(),
                    reason: doubt.reason.clone(),
                    likely: doubt.is_likely != doubt.is_negated(),
                    location,
                });
            }
        }
        Decision {
            node: decision.text.clone(),
            verdict: decision.verdict(),
            summary: decision.summary(selector),
            instruction: decision.instruction(selector),
            by_hand: decision.hand.is_some(),
            location: self.decision_location(decision),
            covers: decision.covered.iter().map(|node| node.index()).collect(),
            undecided,
            remedies: self.remedies(&decision.remedies),
            omitted: decision.candidates.len() - listed.len(),
            candidates: listed.into_iter().map(|candidate| self.candidate(candidate)).collect(),
        }
    }

    fn candidate(&self, candidate: &matcher::Candidate) -> Candidate {
        let (world, pattern) = (self.snapshot.world(), self.patterns.get(candidate.pattern));
        let defm =
            world.record(pattern.record()).origin().find(|origin| origin.kind == OriginKind::Defm);
        Candidate {
            instruction: self.selector().title_of(candidate.pattern),
            source: pattern.source().display(world).to_string(),
            complexity: pattern.complexity(),
            outcome: candidate.outcome,
            reason: candidate.reason.clone(),
            disabled: candidate.outcome == Outcome::Fails(matcher::Stage::Subtarget),
            location: self.pattern_location(candidate.pattern),
            defm: defm.and_then(|defm| self.location(defm.place)),
            cpp: candidate.place.as_ref().map(cpp_location),
        }
    }

    /// Where the winning pattern is, or the line of C++ that selects by hand.
    pub(super) fn decision_location(&self, decision: &matcher::Decision) -> Option<Location> {
        match &decision.hand {
            Some(hand) => Some(cpp_location(&hand.place)),
            None => self.pattern_location(decision.winner()?),
        }
    }

    /// Where a pattern is written.
    pub fn pattern_location(&self, pattern: PatternId) -> Option<Location> {
        self.location(self.snapshot.world().record(self.patterns.get(pattern).record()).place())
    }

    /// Where a place of the `World` is now.
    pub fn location(&self, evaluated: Place) -> Option<Location> {
        Location::of(self.snapshot, evaluated)
    }
}

impl Location {
    /// Where a place of the `World` is now.
    pub fn of(snapshot: &Snapshot, evaluated: Place) -> Option<Self> {
        Self::at(snapshot, snapshot.to_current(evaluated)?)
    }

    /// Of a place in the current text.
    pub(crate) fn at(snapshot: &Snapshot, place: Place) -> Option<Self> {
        let (line, column) = snapshot
            .lines(place.file)?
            .line_and_column(place.range.start().into(), Unit::Character);
        Some(Self {
            path: snapshot.path(place.file).to_owned(),
            line: line + 1,
            column: column + 1,
            place: Some(place),
        })
    }
}

pub(super) const NOTHING_TO_SELECT: &str = "nothing to select";

/// The same for a place in C++.
pub fn cpp_location(place: &CppPlace) -> Location {
    Location { path: place.path.to_path_buf(), line: place.line as usize, column: 1, place: None }
}
