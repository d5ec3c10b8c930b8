//! What is said of a statement that makes patterns: where they win, and whether GlobalISel has them.

use evaluate::{OriginKind, Place, TextRange, TextSize};
use indexmap::{IndexMap, IndexSet};
use patterns::{GlobalIsel, PatternId};
use rustc_hash::{FxHashMap, FxHashSet};
use selector::matcher::Reach;
use semantics::{Db, FileInput};
use syntax::ast::{Navigate, Statement};

use super::coverage::{Visit, Visits};
use super::hints::{Hint, HintKind, HintPart};
use super::recorded::{Hit, recorded};
use super::{SampleFile, Session, counted};
use crate::analysis::Snapshot;
use crate::markdown::{Markdown, code, escape};

/// How many samples and functions a tooltip lists.
const LISTED: usize = 12;

/// For each `def` and `defm` of a file, one pattern of each record that it takes part in making.
#[salsa::tracked(returns(ref), no_eq)]
fn statements(db: &dyn Db, input: FileInput) -> IndexMap<TextRange, Vec<PatternId>> {
    let (world, file, mut seen) = (db.world(), input.file(db), FxHashSet::default());
    let mut found = IndexMap::<_, Vec<_>>::new();
    for pattern in patterns::pattern_set(db)
        .into_iter()
        .flat_map(|set| set.patterns())
        .filter(|it| seen.insert(it.record()))
    {
        let origins = world.record(pattern.record()).origin();
        for origin in origins.filter(|it| {
            it.place.file == file && matches!(it.kind, OriginKind::Def | OriginKind::Defm)
        }) {
            found.entry(origin.place.range).or_default().push(pattern.id());
        }
    }
    found.sort_by_key(|range, _| range.start());
    found
}

/// Where some patterns win and lose.
struct Standing<'a> {
    patterns: usize,
    /// The best that each pattern does, if it matches anywhere.
    reaches: Vec<Reach>,
    samples: Vec<&'a Visit>,
    hits: Vec<Hit<'a>>,
}

impl Standing<'_> {
    /// "2 samples and 14 functions of 6 tests"
    fn places(&self, reach: Reach) -> String {
        let hits = || self.hits.iter().filter(|hit| hit.reach == reach);
        let functions: FxHashSet<_> =
            hits().map(|hit| (std::ptr::from_ref(hit.test), &hit.block.function)).collect();
        let tests: FxHashSet<_> = functions.iter().map(|(test, _)| *test).collect();
        let samples = self.samples.iter().filter(|visit| visit.reach == reach).count();
        let of_tests = (!tests.is_empty()).then(|| {
            format!("{} of {}", counted(functions.len(), "function"), counted(tests.len(), "test"))
        });
        (samples > 0)
            .then(|| counted(samples, "sample"))
            .into_iter()
            .chain(of_tests)
            .collect::<Vec<_>>()
            .join(" and ")
    }

    fn label(&self) -> Option<String> {
        let best = self.reaches.iter().copied().max()?;
        let places = self.places(best);
        let count = self.reaches.iter().filter(|&&reach| reach == best).count();
        let subject = if self.patterns == 1 {
            String::new()
        } else {
            format!("{count} of {} patterns ", self.patterns)
        };
        let [wins, matches] = if count == 1 { ["wins", "matches"] } else { ["win", "match"] };
        Some(match best {
            Reach::Selected => format!("{subject}{wins} in {places}"),
            Reach::Conditional => format!("{subject}may win in {places}"),
            _ => {
                let of_samples =
                    self.samples.iter().filter_map(|visit| visit.summary.split([' ', ',']).next());
                let winners: IndexSet<_> =
                    self.hits.iter().filter_map(|hit| hit.winner).chain(of_samples).collect();
                let winner = winners
                    .first()
                    .filter(|_| winners.len() == 1)
                    .map(|name| format!(" by {name}"));
                format!(
                    "{subject}{matches} in {places}, always beaten{}",
                    winner.unwrap_or_default()
                )
            }
        })
    }

    /// The best first, and each function once.
    fn listed(&self) -> (Vec<Visit>, usize) {
        let mut seen = FxHashSet::default();
        let mut hits: Vec<_> = self.hits.iter().collect();
        hits.sort_by_key(|hit| std::cmp::Reverse(hit.reach));
        hits.retain(|hit| seen.insert((std::ptr::from_ref(hit.test), &hit.block.function)));
        let total = hits.len() + self.samples.len();
        let hits = hits.into_iter().take(LISTED).map(|&hit| Visit::from(hit));
        let mut visits: Vec<_> = self.samples.iter().map(|&it| it.clone()).chain(hits).collect();
        visits.sort_by_key(|visit| std::cmp::Reverse(visit.reach));
        visits.truncate(LISTED);
        (visits, total.saturating_sub(LISTED))
    }
}

impl<'s> Session<'s> {
    /// Each statement that touches `within`, by where it ends, with its patterns.
    fn statements_in(&self, within: Place) -> impl Iterator<Item = (TextSize, &'s [PatternId])> {
        let (snapshot, tree) = (self.snapshot, self.snapshot.tree(within.file));
        let touched = tree.nodes_in(within.range).filter_map(|node| node.to::<Statement>());
        let start = touched
            .filter(|it| matches!(it, Statement::Def(_) | Statement::Defm(_)))
            .map(|it| it.text_range().start())
            .next();
        let range = within.range.cover_offset(start.unwrap_or(within.range.start()));
        statements(snapshot.db(), snapshot.db().input(within.file)).iter().filter_map(
            move |(&evaluated, patterns)| {
                let name = snapshot
                    .to_current(Place { range: evaluated, ..within })
                    .filter(|it| it.range.intersect(range).is_some())?;
                let statement =
                    tree.token_after(name.range.start())?.holder().enclosing_statement()?;
                Some((statement.text_range().end(), &patterns[..]))
            },
        )
    }

    fn standing<'a>(&'a self, visits: &'a Visits, patterns: &[PatternId]) -> Standing<'a> {
        let db = self.snapshot.db();
        let mut standing = Standing {
            patterns: patterns.len(),
            reaches: Vec::new(),
            samples: Vec::new(),
            hits: Vec::new(),
        };
        for record in patterns.iter().map(|&it| self.patterns.get(it).record()) {
            let samples = visits.get(&record).into_iter().flatten();
            let hits: Vec<_> =
                recorded(db).into_iter().flat_map(|it| it.hits(db, record)).collect();
            standing.reaches.extend(
                samples.clone().map(|it| it.reach).chain(hits.iter().map(|it| it.reach)).max(),
            );
            standing.samples.extend(samples);
            standing.hits.extend(hits);
        }
        standing
    }

    /// The label, where a click on it leads, and the details.
    fn coverage_of(&self, visits: &Visits, patterns: &[PatternId]) -> Option<(HintPart, String)> {
        let standing = self.standing(visits, patterns);
        let agreement =
            recorded(self.snapshot.db()).map(|it| it.agreement).ok().filter(|it| it.blocks > 0);
        let label = standing.label().or_else(|| {
            agreement.filter(|it| it.stale == 0).map(|_| "no test reaches this".to_owned())
        })?;
        let (listed, more) = standing.listed();
        let lines = listed.iter().map(|visit| {
            let fate = match (visit.reach, &visit.function) {
                (Reach::Selected, _) => "wins".to_owned(),
                (Reach::Conditional, Some(_)) => "may win".to_owned(),
                (Reach::Conditional, None) => {
                    format!("may win: {}", super::render::prose(&visit.summary))
                }
                _ => format!("loses to {}", super::render::prose(&visit.summary)),
            };
            format!(
                "- {} {} {fate}",
                visit.location.link(&visit.location.short()),
                code(&visit.sample)
            )
        });
        let mut details = Markdown::default();
        details.paragraph(
            &lines
                .chain((more > 0).then(|| format!("- and {more} more")))
                .collect::<Vec<_>>()
                .join("\n"),
        );
        details.paragraph(&agreement.map(|it| it.to_string()).unwrap_or_default());
        Some((
            HintPart::link(label, listed.into_iter().next().map(|visit| visit.location)),
            details.finish(),
        ))
    }

    pub(super) fn pattern_hints(&self, visits: &Visits, within: Place) -> Vec<Hint> {
        let hint = |(offset, patterns)| {
            let (part, tooltip) = self.coverage_of(visits, patterns)?;
            Some(Hint { offset, kind: HintKind::Pattern, parts: vec![part], tooltip })
        };
        self.statements_in(within).filter_map(hint).collect()
    }

    /// How many of the records GlobalISel skips wholly, and why it skips the first few.
    fn skipped(&self, importer: &GlobalIsel, patterns: &[PatternId]) -> (usize, Vec<String>) {
        let mut reasons = FxHashMap::<_, usize>::default();
        for skip in patterns.iter().filter_map(|&it| importer.skip(self.patterns.get(it))) {
            *reasons.entry(skip.describe(self.snapshot.world())).or_default() += 1;
        }
        let count = reasons.values().sum();
        let mut reasons: Vec<_> = reasons.into_iter().collect();
        reasons.sort_by(|left, right| (right.1, &left.0).cmp(&(left.1, &right.0)));
        (count, reasons.into_iter().take(3).map(|(reason, _)| reason).collect())
    }
}

fn skip_label(skipped: usize, total: usize) -> String {
    match (skipped, total) {
        (0, 1) => "GlobalISel imports this".to_owned(),
        (0, _) => format!("GlobalISel imports all {total} patterns"),
        (_, 1) => "GlobalISel skips this".to_owned(),
        _ => format!("GlobalISel skips {skipped} of {total} patterns"),
    }
}

/// A hint for each statement with a pattern that GlobalISel does not import.
pub fn global_isel_hints(snapshot: &Snapshot, within: Place) -> Vec<Hint> {
    let Some(session) = Session::new(snapshot) else { return Vec::new() };
    let importer = GlobalIsel::new(snapshot.world(), session.patterns);
    let hint = |(offset, patterns): (_, &[_])| {
        let (count, reasons) = session.skipped(&importer, patterns);
        let text =
            format!("{}: {}", skip_label(count, patterns.len()), reasons.first()?.replace('`', ""));
        let tooltip =
            reasons.iter().map(|it| super::render::prose(it)).collect::<Vec<_>>().join("\n\n");
        Some(Hint {
            offset,
            kind: HintKind::Pattern,
            parts: vec![HintPart::link(text, None)],
            tooltip,
        })
    };
    session.statements_in(within).filter_map(hint).collect()
}

/// Markdown on the patterns of the statement at `place`.
pub(crate) fn statement_hover(snapshot: &Snapshot, place: Place) -> Option<String> {
    let session = Session::new(snapshot)?;
    let (_, patterns) = session.statements_in(place).find(|(end, _)| *end == place.range.end())?;
    let mut out = Markdown::default();
    if let Some((label, details)) =
        session.coverage_of(&session.visits(&SampleFile::all(snapshot)), patterns)
    {
        out.paragraph(&format!("**{}**", escape(&label.text)));
        out.paragraph(&details);
    }
    if snapshot.world().derived_in_order("GINodeEquiv").next().is_some() {
        let importer = GlobalIsel::new(snapshot.world(), session.patterns);
        let (count, reasons) = session.skipped(&importer, patterns);
        let reasons = reasons.iter().map(|it| format!("\n- {}", super::render::prose(it)));
        out.paragraph(&format!(
            "{}{}",
            skip_label(count, patterns.len()),
            reasons.collect::<String>()
        ));
    }
    Some(out.finish())
}
