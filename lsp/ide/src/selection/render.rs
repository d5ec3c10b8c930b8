//! Explanations for people: as text for a terminal, and as Markdown for a hover.

use std::fmt::Write;

use annotate_snippets::renderer::{AnsiColor, Style};

use selector::matcher::{Outcome, Verdict};

use super::explanation::{Candidate, CodeLine, Decision, Explanation, Location};
use super::{Breadth, counted};
use crate::markdown::{code, escape, fenced};

/// Explains the table of patterns.
pub const LEGEND: &str = "Patterns that can win come first, then the others in LLVM's order, with their complexity: ✓ wins, ? could win, · loses, ✗ fails.";

/// Said once where there is no C++ to run.
pub const PATTERNS_ALONE: &str = "The target's C++ was not found, so this is what the patterns alone select; its `Select` may take a node first.";

const CUSTOM_INSERTER: &str = "expanded by a custom inserter";

/// A message as Markdown. What it quotes stays code, and the rest stays text.
pub(crate) fn prose(message: &str) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        1 => code(part),
        _ => {
            let space = |is_there| if is_there { " " } else { "" };
            format!(
                "{}{}{}",
                space(part.starts_with(' ')),
                escape(part).replace('\n', " "),
                space(part.ends_with(' ') && !part.trim().is_empty())
            )
        }
    };
    message.split('`').enumerate().map(part).collect()
}

/// The styles of terminal output. The default has none.
#[derive(Clone, Copy, Default)]
pub struct Palette {
    /// For the answer.
    pub strong: Style,
    /// For what matters less.
    pub faint: Style,
    /// For a pattern that wins.
    pub good: Style,
    /// For one that may.
    pub doubtful: Style,
    /// For one that fails.
    pub bad: Style,
}

impl Palette {
    /// Colours if standard output is a terminal that wants them.
    pub fn for_stdout() -> Palette {
        if anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never {
            return Palette::default();
        }
        Palette {
            strong: Style::new().bold(),
            faint: Style::new().dimmed(),
            good: AnsiColor::Green.on_default().bold(),
            doubtful: AnsiColor::Yellow.on_default().bold(),
            bad: AnsiColor::Red.on_default().bold(),
        }
    }

    fn of_verdict(self, verdict: Verdict) -> Style {
        match verdict {
            Verdict::Selected => self.good,
            Verdict::Conditional => self.doubtful,
            Verdict::None => self.bad,
        }
    }

    fn of_outcome(self, outcome: Outcome) -> Style {
        match outcome {
            Outcome::Wins => self.good,
            Outcome::Possible | Outcome::Likeliest => self.doubtful,
            Outcome::Loses | Outcome::Fails(_) => self.faint,
        }
    }
}

impl Location {
    /// `NAME:LINE`, which is enough among the files of one target.
    pub fn short(&self) -> String {
        format!("{}:{}", self.path.file_name().unwrap_or_default().display(), self.line)
    }

    pub(crate) fn link(&self, label: &str) -> String {
        let label = escape(label);
        match url::Url::from_file_path(&self.path) {
            Ok(url) => format!("[{label}](<{url}#L{}>)", self.line),
            Err(()) => label,
        }
    }
}

impl Candidate {
    fn mark(&self) -> char {
        match self.outcome {
            Outcome::Wins => '✓',
            Outcome::Possible | Outcome::Likeliest => '?',
            Outcome::Loses => '·',
            Outcome::Fails(_) => '✗',
        }
    }

    /// A pattern of a multiclass is best known by its `defm`.
    fn places(&self) -> String {
        let defm = self.defm.iter().map(|defm| match &self.location {
            Some(own) if own.path == defm.path => format!("defm at {}", defm.line),
            _ => format!("defm at {}", defm.short()),
        });
        let places = self.location.iter().map(Location::short).chain(defm);
        places
            .chain(self.cpp.iter().map(|cpp| format!("see {}", cpp.short())))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// A candidate, and how many straight after it fail for the same reason.
struct Row<'c> {
    candidate: &'c Candidate,
    alike: usize,
}

impl Row<'_> {
    fn suffix(&self) -> String {
        if self.alike == 0 { String::new() } else { format!(" +{}", self.alike) }
    }
}

impl Decision {
    /// The patterns that the subtarget lacks are of interest one by one only if nothing matches.
    fn folded(&self, breadth: Breadth) -> Vec<&Candidate> {
        let disabled: Vec<_> =
            self.candidates.iter().filter(|candidate| candidate.disabled).collect();
        let folds = breadth != Breadth::All && self.verdict != Verdict::None && disabled.len() > 1;
        if folds { disabled } else { Vec::new() }
    }

    /// "3 patterns that this subtarget lacks: MAC needs `+mac`, ..."
    fn folded_line(&self, breadth: Breadth) -> Option<String> {
        const SHOWN: usize = 3;
        let folded = self.folded(breadth);
        let mut needs = indexmap::IndexMap::new();
        for candidate in &folded {
            let need = candidate.reason.split(" (").next().unwrap_or_default();
            needs.entry(need).or_insert(&candidate.instruction);
        }
        let shown = needs.iter().take(SHOWN).map(|(need, name)| format!("{name} {need}"));
        let shown: Vec<_> = shown.chain((needs.len() > SHOWN).then(|| "...".to_owned())).collect();
        let count = counted(folded.len(), "pattern");
        (!folded.is_empty())
            .then(|| format!("{count} that this subtarget lacks: {}", shown.join(", ")))
    }

    /// At most `limit` rows, and how many candidates they leave out. Those that can win are always
    /// there, and come first unless all are listed.
    fn rows(&self, breadth: Breadth, limit: usize) -> (Vec<Row<'_>>, usize) {
        let can_win = |candidate: &Candidate| candidate.outcome.can_win();
        let folds = !self.folded(breadth).is_empty();
        let mut listed: Vec<_> =
            self.candidates.iter().filter(|candidate| !(folds && candidate.disabled)).collect();
        if breadth != Breadth::All {
            listed.sort_by_key(|it| (it.outcome < Outcome::Likeliest, !can_win(it)));
        }
        let is_alike = |one: &&Candidate, other: &&Candidate| {
            breadth != Breadth::All
                && matches!(one.outcome, Outcome::Fails(_))
                && one.reason == other.reason
        };
        let mut room = limit
            .saturating_sub(self.candidates.iter().filter(|candidate| can_win(candidate)).count());
        let (mut rows, mut hidden) = (Vec::new(), 0);
        for run in listed.chunk_by(is_alike) {
            if !can_win(run[0]) {
                if room == 0 {
                    hidden += run.len();
                    continue;
                }
                room -= 1;
            }
            rows.push(Row { candidate: run[0], alike: run.len() - 1 });
        }
        (rows, hidden)
    }
}

impl Explanation {
    /// The whole explanation without colours, for an editor's window.
    pub fn plain(&self) -> String {
        format!(
            "{}  ({})\n{}",
            self.question,
            format!("{} {}", self.target, self.subtarget).trim_end(),
            self.text(Palette::default(), Breadth::Notable, usize::MAX)
        )
    }

    /// Everything below the question, with at most `limit` candidates for a node.
    pub fn text(&self, palette: Palette, breadth: Breadth, limit: usize) -> String {
        let Palette { faint, strong, .. } = palette;
        let style = palette.of_verdict(self.verdict);
        let mut out = format!("  {style}=> {}{style:#}\n", self.summary);
        for line in &self.code {
            let decision = line.decision.and_then(|index| self.decisions.get(index));
            let doubt = decision.filter(|decision| {
                line.decision != Some(0)
                    && decision.verdict != Verdict::Selected
                    && decision.instruction == line.instruction
            });
            let by_hand = line.by_hand.as_ref().map(|place| format!("by hand, {}", place.short()));
            let remarks = doubt
                .filter(|decision| {
                    decision.verdict != Verdict::None || !decision.remedies.is_empty()
                })
                .map(|decision| decision.summary.as_str());
            let remarks: Vec<_> = remarks
                .into_iter()
                .chain(by_hand.as_deref())
                .chain(line.custom_inserter.then_some(CUSTOM_INSERTER))
                .collect();
            let remark = if remarks.is_empty() {
                String::new()
            } else {
                format!("  {faint}; {}{faint:#}", remarks.join("; "))
            };
            _ = writeln!(out, "     {}{remark}", line.text);
        }
        let shown = if breadth == Breadth::All { self.decisions.len() } else { 1 };
        for (index, decision) in self.decisions.iter().take(shown).enumerate() {
            if index > 0 && !decision.candidates.is_empty() {
                _ = writeln!(out, "\n  {strong}{}{strong:#}", decision.node);
            }
            write_candidates(&mut out, palette, decision, breadth, limit);
        }
        let is_brief = limit != usize::MAX;
        for undecided in self
            .decisions
            .iter()
            .take(if is_brief { 0 } else { shown })
            .flat_map(|decision| &decision.undecided)
        {
            let place = undecided
                .location
                .as_ref()
                .map(|location| format!(" {faint}({}){faint:#}", location.short()))
                .unwrap_or_default();
            _ = writeln!(out, "  undecided: `{}`: {}{place}", undecided.name, undecided.reason);
        }
        for note in &self.notes {
            let place = note
                .location
                .as_ref()
                .map(|location| format!(" {faint}({}){faint:#}", location.short()))
                .unwrap_or_default();
            _ = writeln!(out, "  note: {}{place}", note.text);
        }
        out
    }

    /// The whole explanation, with links.
    pub fn markdown(&self) -> String {
        const CANDIDATES: usize = 15;
        let main = self.decisions.first();
        let mut out = format!("**{}**", prose(&self.summary));
        if let Some(location) = main.and_then(|main| main.location.as_ref()) {
            _ = write!(out, " · {}", location.link(&location.short()));
        }
        _ = write!(out, "\n\nfor {}", escape(&self.target));
        if !self.subtarget.is_empty() {
            _ = write!(out, " with {}", code(&self.subtarget));
        }
        if !self.code.is_empty() {
            let line = |line: &CodeLine| {
                if line.custom_inserter {
                    format!("{} ; {CUSTOM_INSERTER}\n", line.text)
                } else {
                    format!("{}\n", line.text)
                }
            };
            _ = write!(
                out,
                "\n\n{}",
                fenced("mir", &self.code.iter().map(line).collect::<String>())
            );
        }
        out += "\n\n";
        let link = |location: &Option<Location>| {
            location
                .as_ref()
                .map(|location| format!(" ({})", location.link(&location.short())))
                .unwrap_or_default()
        };
        if let Some(main) = main {
            let (rows, hidden) = main.rows(Breadth::Notable, CANDIDATES);
            for row @ Row { candidate, .. } in &rows {
                let name = candidate
                    .location
                    .as_ref()
                    .map_or(escape(&candidate.instruction), |location| {
                        location.link(&candidate.instruction)
                    });
                let (mark, Candidate { complexity, reason, cpp, .. }) =
                    (candidate.mark(), candidate);
                _ = writeln!(
                    out,
                    "- {mark} {name}{} (complexity {complexity}): {}{}",
                    row.suffix(),
                    prose(reason),
                    link(cpp)
                );
            }
            if let Some(line) = main.folded_line(Breadth::Notable) {
                _ = writeln!(out, "- ✗ {}", prose(&line));
            }
            let more = hidden + main.omitted;
            if more > 0 {
                _ = writeln!(out, "- and {}", counted(more, "other pattern"));
            }
            for undecided in &main.undecided {
                _ = write!(
                    out,
                    "\n{} is undecided: {}{}. Settle it with {}.\n",
                    code(&undecided.name),
                    prose(&undecided.reason),
                    link(&undecided.location),
                    code(format!("@assume {}={}", undecided.name, undecided.likely))
                );
            }
        }
        for other in
            self.decisions.iter().skip(1).filter(|decision| decision.verdict != Verdict::Selected)
        {
            _ = write!(out, "\n{}: {}\n", code(&other.node), prose(&other.summary));
        }
        for other in
            self.decisions.iter().skip(1).filter(|it| it.by_hand && it.verdict == Verdict::Selected)
        {
            _ = write!(
                out,
                "\n{} is selected by hand{}\n",
                code(&other.node),
                link(&other.location)
            );
        }
        if self.patterns_alone {
            _ = write!(out, "\n{PATTERNS_ALONE}\n");
        }
        for note in &self.notes {
            _ = write!(out, "\nNote: {}{}\n", prose(&note.text), link(&note.location));
        }
        out.trim_end().to_owned()
    }
}

fn write_candidates(
    out: &mut String,
    palette: Palette,
    decision: &Decision,
    breadth: Breadth,
    limit: usize,
) {
    let faint = palette.faint;
    let (rows, hidden) = decision.rows(breadth, limit);
    let cells = |row: &Row<'_>| {
        [
            row.candidate.instruction.clone() + &row.suffix(),
            row.candidate.complexity.to_string(),
            row.candidate.reason.clone(),
        ]
    };
    // One very long cell should not push all other rows apart.
    let width = |column: usize, most: usize| {
        rows.iter()
            .map(|row| cells(row)[column].chars().count())
            .filter(|&width| width <= most)
            .max()
            .unwrap_or(0)
    };
    let (names, ranks, reasons) = (width(0, 36), width(1, 12), width(2, 64));
    for row in &rows {
        let (mark, style) = (row.candidate.mark(), palette.of_outcome(row.candidate.outcome));
        let [name, complexity, reason] = cells(row);
        _ = writeln!(
            out,
            "  {style}{mark}{style:#}  {name:names$}  {faint}{complexity:>ranks$}{faint:#}  {reason:reasons$}  {faint}{}{faint:#}",
            row.candidate.places()
        );
    }
    if let Some(line) = decision.folded_line(breadth) {
        _ = writeln!(out, "  {faint}✗{faint:#}  {line}");
    }
    if hidden > 0 {
        _ = writeln!(out, "     {faint}and {hidden} more{faint:#}");
    } else if decision.omitted > 0 && limit == usize::MAX {
        _ = writeln!(
            out,
            "     {faint}and {} of other shapes or types{faint:#}",
            counted(decision.omitted, "pattern")
        );
    }
    for remedy in decision.remedies.iter().skip(1).take(limit) {
        _ = writeln!(out, "  also: `{}` would give {}", remedy.features, remedy.instruction);
    }
}
