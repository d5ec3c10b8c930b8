//! Puts decisions into words: the answer, and the reason for each candidate.

use std::cmp::Reverse;

use evaluate::RecordId;
use indexmap::{IndexMap, IndexSet};

use super::checks::{Obstacle, folding_obstacle};
use super::program::{Check, Stage};
use super::remedy::{Effort, Searches};
use super::run::{Doubt, Failure, Run, Trial, path};
use super::{Contender, Decision, Detail, Remedy, Selector, Subtarget, Verdict, text};
use crate::cpp::CppPlace;
use crate::dag::{Extension, Opcode, Ordering, Value};
use crate::sample::Sample;
use crate::subtarget::Requirement;
use patterns::{BuiltinCheck, PatternId};

/// How a pattern fares at a node. Greater is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// A check of this stage refuses it.
    Fails(Stage),
    /// It matches, or may, but an earlier pattern always wins.
    Loses,
    /// It could win, but is not the likeliest.
    Possible,
    /// It is the likeliest of several that could win, or wins only if its doubts hold.
    Likeliest,
    /// It is selected.
    Wins,
}

impl Outcome {
    /// The word for it in listings and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Fails(_) => "fails",
            Outcome::Loses => "loses",
            Outcome::Possible | Outcome::Likeliest => "possible",
            Outcome::Wins => "wins",
        }
    }

    /// Whether the pattern wins, or could.
    pub fn can_win(self) -> bool {
        self > Outcome::Loses
    }
}

impl serde::Serialize for Outcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// How one pattern fared at one node.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The pattern that was tried.
    pub pattern: PatternId,
    /// How it fared.
    pub outcome: Outcome,
    /// A phrase, with names in backquotes.
    pub reason: String,
    /// The line of C++ that decided, or could not be followed.
    pub place: Option<CppPlace>,
    /// How many of its checks passed.
    progress: usize,
}

impl Candidate {
    /// For each record, the variant or mode that got furthest; in rank order.
    pub fn best_of_each_record(
        selector: Selector<'_>,
        candidates: impl Iterator<Item = Candidate>,
    ) -> Vec<Candidate> {
        let mut best: Vec<Candidate> = candidates.collect();
        let record = |candidate: &Candidate| selector.patterns.get(candidate.pattern).record();
        best.sort_by_key(|candidate| {
            (record(candidate).index(), Reverse((candidate.outcome, candidate.progress)))
        });
        best.dedup_by_key(|candidate| record(candidate));
        best.sort_by_key(|candidate| candidate.pattern);
        best
    }
}

fn conditions(doubts: &[Doubt]) -> String {
    let phrase = |doubt: &Doubt| match (doubt.is_complex, doubt.is_negated()) {
        (true, _) => format!("`{}` matches", doubt.name),
        (false, false) => format!("`{}` holds", doubt.name),
        (false, true) => format!("`{}` does not hold", doubt.name),
    };
    joined(doubts.iter().map(phrase), " and ")
}

/// "if `A` holds", or "unless `B` holds".
fn proviso(doubts: &[Doubt]) -> String {
    match doubts.iter().all(Doubt::is_negated) {
        true => format!(
            "unless {}",
            joined(doubts.iter().map(|it| format!("`{}` holds", it.name)), " or ")
        ),
        false => format!("if {}", conditions(doubts)),
    }
}

fn joined(phrases: impl Iterator<Item = String>, separator: &str) -> String {
    phrases.collect::<IndexSet<_>>().into_iter().collect::<Vec<_>>().join(separator)
}

impl Decision {
    /// The answer in a line: "ADD, unless `selectAddress` matches (then LEA)".
    pub fn summary(&self, selector: Selector<'_>) -> String {
        let title = || self.title(selector).unwrap_or_default();
        let summary = match (&self.hand, self.hook_doubts.first()) {
            (Some(_), None) => format!("{}, selected by hand", title()),
            (Some(_), Some(doubt)) => {
                format!("{}, if `{}` selects it by hand", title(), doubt.name)
            }
            (None, Some(doubt)) => {
                format!("{}, unless `{}` takes it", self.pattern_summary(selector), doubt.name)
            }
            (None, None) => match self.other_readings.first() {
                Some(other) => {
                    format!(
                        "{}, or {other} if the log is read otherwise",
                        self.pattern_summary(selector)
                    )
                }
                None => self.pattern_summary(selector),
            },
        };
        match (self.illegal_type, self.verdict()) {
            (Some(ty), Verdict::None) => format!("`{ty}` is not a legal type here, and {summary}"),
            (Some(ty), _) => format!("`{ty}` is not a legal type here; if it were: {summary}"),
            (None, _) => summary,
        }
    }

    /// What the summary calls that which selects the node.
    pub fn title(&self, selector: Selector<'_>) -> Option<String> {
        match &self.hand {
            Some(hand) => {
                Some(hand.instruction.clone().unwrap_or_else(|| "no instruction".to_owned()))
            }
            None => self.winner().map(|pattern| selector.title_of(pattern)),
        }
    }

    fn pattern_summary(&self, selector: Selector<'_>) -> String {
        const SHOWN: usize = 3;
        let Some(likeliest) = self.contenders.get(self.likeliest) else {
            return match (self.built_in, self.remedies.first()) {
                (Some(instruction), _) => instruction.to_owned(),
                (_, Some(remedy)) => format!(
                    "no pattern matches; `{}` would give {}",
                    remedy.features,
                    selector.title_of(remedy.pattern)
                ),
                _ if self.is_passive => "no instruction".to_owned(),
                _ => "no pattern matches".to_owned(),
            };
        };
        let title = |contender: &Contender| selector.title_of(contender.pattern);
        let mut summary = title(likeliest);
        if !likeliest.doubts.is_empty() {
            summary += &format!(", {}", proviso(&likeliest.doubts));
            let others = self.contenders[self.likeliest + 1..]
                .iter()
                .map(title)
                .filter(|other| *other != title(likeliest));
            let others: Vec<_> = others.collect::<IndexSet<_>>().into_iter().collect();
            if !others.is_empty() {
                let more = if others.len() > SHOWN { " or others" } else { "" };
                summary +=
                    &format!(" (else {}{more})", others[..others.len().min(SHOWN)].join(" or "));
            }
        }
        let before = self.contenders[..self.likeliest]
            .iter()
            .map(|earlier| format!("{} (then {})", conditions(&earlier.doubts), title(earlier)));
        let before: Vec<_> = before.collect::<IndexSet<_>>().into_iter().collect();
        if !before.is_empty() {
            summary += &format!(", unless {}", before[..before.len().min(SHOWN)].join(" or "));
            if before.len() > SHOWN {
                summary += &format!(" or {} more", before.len() - SHOWN);
            }
        }
        summary
    }

    /// The summary, or just the names if the conditions are too long for the end of a line:
    /// "ADD? or LEA, INC".
    pub fn short_summary(&self, selector: Selector<'_>) -> String {
        const WIDEST: usize = 80;
        const SHOWN: usize = 8;
        let summary = self.summary(selector);
        let Some(winner) = self.winner().filter(|_| summary.len() > WIDEST) else { return summary };
        let titles = self.contenders.iter().map(|it| it.pattern);
        let titles: IndexSet<_> =
            [winner].into_iter().chain(titles).map(|it| selector.title_of(it)).collect();
        let titles: Vec<_> = titles.into_iter().collect();
        match &titles[1..] {
            [] => summary,
            others if others.len() <= SHOWN => format!("{}? or {}", titles[0], others.join(", ")),
            others => format!("{}? or {}, ...", titles[0], others[..SHOWN].join(", ")),
        }
    }

    /// The candidates worth reading, in rank order: those that fit in shape and types, or else the nearest misses.
    pub fn notable(&self) -> Vec<&Candidate> {
        const MISSES: usize = 5;
        let fitting = |candidate: &&Candidate| candidate.outcome > Outcome::Fails(Stage::Types);
        let mut shown: Vec<&Candidate> = self.candidates.iter().collect();
        let count = shown.iter().copied().filter(fitting).count();
        shown.sort_by_key(|candidate| Reverse((candidate.outcome, candidate.progress)));
        shown.truncate(if self.verdict() == Verdict::None { count.max(MISSES) } else { count });
        shown.sort_by_key(|candidate| candidate.pattern);
        shown
    }
}

impl Selector<'_> {
    /// How one chosen pattern fares at the sample's own node.
    pub fn explain_pattern(
        self,
        subtarget: &Subtarget,
        sample: &Sample,
        pattern: PatternId,
    ) -> Option<Candidate> {
        let selection = self.select(subtarget, sample, Detail::Winner);
        let decision =
            selection.main().filter(|decision| decision.node.index() < sample.dag.len())?;
        let mut run =
            Run { selector: self, subtarget, dag: &mut sample.dag.clone(), root: decision.node };
        let trial = run.try_pattern(pattern);
        let mut candidate = self.explain(&run, sample, decision, &trial, &mut Searches::default());
        if candidate.outcome > Outcome::Fails(Stage::Shape)
            && !self.candidates(&sample.dag, decision.node).contains(&pattern)
        {
            candidate.outcome = Outcome::Fails(Stage::Shape);
            candidate.reason = format!(
                "is never tried for `{}`",
                text::node_label(self, &sample.dag, decision.node)
            );
        }
        Some(candidate)
    }

    /// The patterns of an intrinsic whose operands are not known, and the features that would enable one.
    pub fn explain_intrinsic(
        self,
        subtarget: &Subtarget,
        intrinsic: RecordId,
    ) -> (Vec<Candidate>, Vec<Remedy>) {
        let (mut remedies, mut searches) = (Vec::<Remedy>::new(), Searches::default());
        let explain = |&pattern: &PatternId| {
            let unmet = self.first_unmet(subtarget, &self.program(pattern).requirements);
            let features = unmet
                .filter(|_| searches.allow(self, pattern))
                .and_then(|_| self.features_for(subtarget, pattern));
            let progress = usize::MAX - features.as_ref().map_or(0, String::len);
            let (outcome, reason) = match unmet {
                Some(requirement) => {
                    (Outcome::Fails(Stage::Subtarget), self.needs(requirement, features.as_deref()))
                }
                None => (
                    Outcome::Possible,
                    format!(
                        "is enabled, for `{}`",
                        self.patterns.get(pattern).source().display(self.world)
                    ),
                ),
            };
            let is_new =
                |features: &String| remedies.iter().all(|remedy| remedy.features != *features);
            let new = features.filter(is_new);
            remedies.extend(new.map(|features| Remedy { pattern, features }));
            Candidate { pattern, outcome, reason, place: None, progress }
        };
        let candidates = Candidate::best_of_each_record(
            self,
            self.patterns.intrinsic_candidates(intrinsic).iter().map(explain),
        );
        remedies.sort_by_key(|remedy| remedy.features.matches(',').count());
        (candidates, remedies)
    }

    /// Whether any check of a pattern's source is C++.
    pub fn has_cpp(self, pattern: PatternId) -> bool {
        self.program(pattern)
            .steps
            .iter()
            .any(|step| matches!(step.check, Check::Code { .. } | Check::Complex(_)))
    }

    fn needs(self, requirement: Requirement, features: Option<&str>) -> String {
        let name = self.short_name(requirement.record());
        let condition = match requirement {
            Requirement::Predicate(_) => format!("`{name}`"),
            Requirement::Mode(_, true) => format!("mode `{name}`"),
            Requirement::Mode(_, false) => format!("another mode than `{name}`"),
        };
        features.map_or(format!("needs {condition}"), |features| {
            format!("needs `{features}` ({condition})")
        })
    }

    fn short_name(self, record: RecordId) -> String {
        patterns::short_name(self.world.record(record))
    }

    /// The variants and modes of one record count once, as the one that got furthest.
    pub(super) fn explain_all<'t>(
        self,
        run: &Run<'_>,
        sample: &Sample,
        decision: &Decision,
        trials: impl Iterator<Item = &'t Trial>,
    ) -> Vec<Candidate> {
        let mut best: IndexMap<RecordId, (_, &Trial)> = IndexMap::new();
        for trial in trials {
            let is_in_mode = self
                .first_unmet(run.subtarget, &self.program(trial.pattern).requirements)
                .is_none_or(|unmet| !matches!(unmet, Requirement::Mode(..)));
            let rating = (
                self.outcome(decision, trial),
                is_in_mode,
                trial.failure.as_ref().map(|failure| failure.step),
            );
            let entry =
                best.entry(self.patterns.get(trial.pattern).record()).or_insert((rating, trial));
            if rating > entry.0 {
                *entry = (rating, trial);
            }
        }
        let mut searches = Searches::default();
        let mut candidates: Vec<_> = best
            .values()
            .map(|(_, trial)| self.explain(run, sample, decision, trial, &mut searches))
            .collect();
        candidates.sort_by_key(|candidate| candidate.pattern);
        candidates
    }

    fn outcome(self, decision: &Decision, trial: &Trial) -> Outcome {
        match &trial.failure {
            Some(failure) => {
                Outcome::Fails(self.program(trial.pattern).steps[failure.step].check.stage())
            }
            None if decision.winner() == Some(trial.pattern) => match decision.verdict() {
                Verdict::Selected => Outcome::Wins,
                _ => Outcome::Likeliest,
            },
            None if decision
                .contenders
                .iter()
                .any(|contender| contender.pattern == trial.pattern) =>
            {
                Outcome::Possible
            }
            None => Outcome::Loses,
        }
    }

    fn explain(
        self,
        run: &Run<'_>,
        sample: &Sample,
        decision: &Decision,
        trial: &Trial,
        searches: &mut Searches,
    ) -> Candidate {
        let outcome = self.outcome(decision, trial);
        let place = match &trial.failure {
            Some(failure) => failure.place.clone(),
            None if let Some(hand) = &decision.hand => Some(hand.place.clone()),
            None => trial.doubts.first().and_then(|doubt| doubt.place.clone()),
        };
        let reason = match (&trial.failure, outcome) {
            (Some(failure), _) => self.failure(run, sample, trial, failure, searches),
            (None, Outcome::Loses) => {
                let is_beaten_by = |earlier: &&Contender| {
                    earlier
                        .doubts
                        .iter()
                        .all(|doubt| trial.doubts.iter().any(|own| own.asks_the_same_as(doubt)))
                };
                let winner = decision.contenders.iter().find(is_beaten_by);
                let unbeaten = match decision.hand {
                    Some(_) => "the target's `Select` gets there first",
                    None => "is never tried",
                };
                let rank = winner.map_or(unbeaten.to_owned(), |winner| {
                    self.lower_rank(trial.pattern, winner.pattern)
                });
                format!(
                    "{}, but {rank}",
                    if trial.doubts.is_empty() { "matches" } else { "may match" }
                )
            }
            _ if !trial.doubts.is_empty() => format!("wins {}", proviso(&trial.doubts)),
            _ if let Some(doubt) = decision.hook_doubts.first() => {
                format!("wins unless `{}` takes the node", doubt.name)
            }
            _ if decision.contenders.len() > 1 => "wins if no pattern above does".to_owned(),
            _ => "wins".to_owned(),
        };
        let progress = trial.failure.as_ref().map_or(usize::MAX, |failure| failure.step);
        Candidate { pattern: trial.pattern, outcome, reason, place, progress }
    }

    /// The first rule of LLVM's order that puts `loser` after `winner`.
    fn lower_rank(self, loser: PatternId, winner: PatternId) -> String {
        let title = self.title_of(winner);
        let (loser, winner) = (self.patterns.get(loser), self.patterns.get(winner));
        if loser.complexity() != winner.complexity() {
            format!("complexity {} is below {}", loser.complexity(), winner.complexity())
        } else if loser.cost() != winner.cost() {
            format!("its result costs {}, and that of {title} {}", loser.cost(), winner.cost())
        } else if loser.code_size() != winner.code_size() {
            format!("`CodeSize` {} is above {}", loser.code_size(), winner.code_size())
        } else if loser.is_variant() && !winner.is_variant() {
            format!("only with its operands reordered, which loses the tie with {title}")
        } else {
            format!("ties with {title}, which comes first")
        }
    }

    fn failure(
        self,
        run: &Run<'_>,
        sample: &Sample,
        trial: &Trial,
        failure: &Failure,
        searches: &mut Searches,
    ) -> String {
        let program = self.program(trial.pattern);
        let step = &program.steps[failure.step];
        let dag = &*run.dag;
        let show = |value: Value| match sample.labels.get(&value.node) {
            Some(label) => format!("`{label}`"),
            None if dag[value].integer().is_some() || dag[value].float().is_some() => {
                text::brief(self, dag, value)
            }
            None => format!("`{}`", text::brief(self, dag, value)),
        };
        let (parent, index) = program.parents[step.slot];
        let Some(&value) = trial.values.get(step.slot) else {
            return format!("needs {} to have {} operands", show(trial.values[parent]), index + 1);
        };
        let subject = show(value);
        let name = |record: RecordId| self.short_name(record);
        match &step.check {
            Check::Exists => format!("needs more operands than {subject} has"),
            Check::Opcode(wanted) if *wanted == Opcode::Constant => {
                format!("needs a constant, not {subject}")
            }
            Check::Opcode(wanted)
                if *wanted == Opcode::TargetConstant && dag[value].integer().is_some() =>
            {
                format!("needs `(timm {subject})`, not a plain constant")
            }
            Check::Opcode(wanted) => {
                format!("needs `{}`, not {subject}", text::opcode_name(self, wanted))
            }
            Check::Intrinsic(wanted) => format!("needs `{wanted}`, not {subject}"),
            Check::Type { result: 0, ty } if step.slot == 0 => {
                format!("is for `{ty}`, not `{}`", dag.type_of(value))
            }
            Check::Type { result: 0, ty } => {
                format!("needs {subject} to be `{ty}`, not `{}`", dag.type_of(value))
            }
            Check::Type { result, ty } => {
                format!("needs result {result} of {subject} to be `{ty}`")
            }
            Check::Pointer => format!("needs {subject} to have the type of a pointer"),
            Check::Same(other) => {
                format!("needs {subject} and {} to be the same node", show(trial.values[*other]))
            }
            &Check::Integer(wanted)
                if dag[value].integer() == Some(dag.type_of(value).wrap(wanted.into())) =>
            {
                format!(
                    "needs {wanted}, which never matches: LLVM compares it with the signed value, {subject}"
                )
            }
            Check::Integer(wanted) => format!("needs {wanted}, not {subject}"),
            Check::Mask { mask, .. } => format!("needs the mask {mask}, not {subject}"),
            Check::Condition(wanted) => format!("needs `{wanted}`, not {subject}"),
            Check::ValueType(wanted) => format!("needs `{wanted}`, not {subject}"),
            Check::Uniform { is_ones } => format!(
                "needs a vector of {}, not {subject}",
                if *is_ones { "all ones" } else { "zeros" }
            ),
            Check::Field { fragment, check } if step.slot == 0 => {
                format!("`{}` needs {}", name(*fragment), self.demand(check))
            }
            Check::Field { fragment, check } => {
                format!("{subject} fails `{}`, which needs {}", name(*fragment), self.demand(check))
            }
            Check::Code { fragment, .. } => format!("{subject} fails `{}`", name(*fragment)),
            Check::Complex(record) => format!(
                "`{}` rejects {subject}",
                self.world.record(*record).string("SelectFunc").unwrap_or_default()
            ),
            &Check::Subtarget(requirement) if !searches.allow(self, trial.pattern) => {
                self.needs(requirement, None)
            }
            &Check::Subtarget(requirement) => {
                match self.enable(run.subtarget, trial.pattern, Effort::Mentioned) {
                    Ok((features, _)) => self.needs(requirement, Some(&features)),
                    Err(obstacle) => self.needs(obstacle.unwrap_or(requirement), None),
                }
            }
            Check::Foldable => match folding_obstacle(dag, &path(program, trial, step.slot)) {
                Some(Obstacle::Shared(shared)) if shared == value => {
                    format!("cannot fold {subject}, which has other users")
                }
                Some(Obstacle::Shared(shared)) => {
                    format!("cannot fold {subject}, since {} has other users", show(shared))
                }
                Some(Obstacle::Cycle) => {
                    format!("cannot fold {subject}, since another operand depends on it")
                }
                None => format!("the target declines to fold {subject}"),
            },
            Check::Unshared => format!("cannot fold {subject}, which has other users"),
            Check::ChainsMerge => {
                "cannot merge its chained nodes, since another lies between them".to_owned()
            }
        }
    }

    fn demand(self, check: &BuiltinCheck) -> String {
        match *check {
            BuiltinCheck::MemoryType(ty) => format!("`{}` in memory", self.type_of(ty)),
            BuiltinCheck::ScalarMemoryType(ty) => {
                format!("elements of `{}` in memory", self.type_of(ty))
            }
            BuiltinCheck::AddressSpaces(ref spaces) => format!(
                "address space {}",
                spaces.iter().map(i64::to_string).collect::<Vec<_>>().join(" or ")
            ),
            BuiltinCheck::MinAlignment(bytes) => format!("an alignment of {bytes}"),
            BuiltinCheck::Unindexed => "an unindexed access".to_owned(),
            BuiltinCheck::Extension(extension) => match extension {
                Extension::None => "a load that does not extend",
                Extension::Any => "an any-extending load",
                Extension::Sign => "a sign-extending load",
                Extension::Zero => "a zero-extending load",
            }
            .to_owned(),
            BuiltinCheck::Truncating(truncates) => format!(
                "a store that {}",
                if truncates { "truncates" } else { "does not truncate" }
            ),
            BuiltinCheck::Ordering(ordering) => {
                format!("the ordering `{}`", Ordering::from(ordering).name())
            }
            BuiltinCheck::AcquireOrStronger(is) => {
                format!("an ordering that {}", if is { "acquires" } else { "does not acquire" })
            }
            BuiltinCheck::ReleaseOrStronger(is) => {
                format!("an ordering that {}", if is { "releases" } else { "does not release" })
            }
            BuiltinCheck::NoUse => "an unused result".to_owned(),
            BuiltinCheck::OneUse => "exactly one use".to_owned(),
        }
    }
}
