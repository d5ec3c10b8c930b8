//! Mistakes in patterns, kept without positions so that they outlive edits elsewhere.

use rustc_hash::{FxHashMap, FxHashSet};
use semantics::locate::{self, Site};
use semantics::{Code, Diagnostic, Fix, Place, Record, Severity, World};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Problem {
    pub(super) code: &'static Code,
    pub(super) site: Site,
    pub(super) message: String,
    pub(super) notes: Vec<(Site, String)>,
    pub(super) remedy: Option<Remedy>,
}

/// An edit at the problem's site. It is offered only where the source spells out what it replaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Remedy {
    /// Wraps the value in a cast to one of these types.
    Cast { is_dag: bool, is_named: bool, types: Vec<String> },
    Replace { old: String, new: String },
}

impl Problem {
    pub(super) fn new(code: &'static Code, site: Site, message: impl Into<String>) -> Self {
        Self { code, site, message: message.into(), notes: Vec::new(), remedy: None }
    }

    #[must_use]
    pub(super) fn note(mut self, site: Site, message: impl Into<String>) -> Self {
        self.notes.push((site, message.into()));
        self
    }

    #[must_use]
    pub(super) fn remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    pub(super) fn is_error(&self) -> bool {
        self.code.severity == Severity::Error
    }

    fn report(&self, world: &World, site: &Site) -> Diagnostic {
        let mut diagnostic = locate::report(world, self.code, self.message.clone(), site);
        let notes = self.notes.iter().map(|(site, message)| locate::note(world, message.clone(), site));
        let notes: Vec<_> = notes.filter(|note| note.place != diagnostic.place).collect();
        diagnostic.notes.splice(0..0, notes);
        diagnostic.fixes = self.fixes(world).unwrap_or_default();
        diagnostic
    }

    fn fixes(&self, world: &World) -> Option<Vec<Fix>> {
        let remedy = self.remedy.as_ref()?;
        let mut place = locate::locate(world, &self.site);
        let source = &world.source(place.file)?.text;
        let text = |place: Place| source.get(std::ops::Range::<usize>::from(place.range));
        match remedy {
            Remedy::Replace { old, new } => {
                let title = format!("Change to `{new}`");
                (text(place)? == old).then(|| vec![Fix { title, place, replacement: new.clone() }])
            }
            Remedy::Cast { is_dag, is_named, types } => {
                if place == world.record(self.site.record).place() {
                    return None;
                }
                if *is_named {
                    let name = locate::locate(world, &self.site.clone().name());
                    let gap = u32::from(name.range.start()).checked_sub(place.range.end().into());
                    if name.file != place.file || gap.is_some_and(|gap| gap > 3) {
                        return None;
                    }
                    place.range = place.range.cover(name.range);
                }
                let text = text(place).filter(|text| text.starts_with('(') == *is_dag)?;
                let cast = |name| Fix {
                    title: format!("Cast to `{name}`"),
                    place,
                    replacement: format!("({name} {text})"),
                };
                Some(types.iter().map(cast).collect())
            }
        }
    }
}

/// Finds the places of `problems`. A mistake in a class or multiclass is reported once, however
/// many records are made from it.
pub(super) fn report_all(world: &World, problems: &[&Problem]) -> Vec<Diagnostic> {
    let statement = |problem: &Problem| world.record(problem.site.record).origin().next().map(|origin| origin.place);
    let mut groups: FxHashMap<_, usize> = FxHashMap::default();
    let mut firsts: Vec<(&Problem, FxHashSet<_>)> = Vec::new();
    for &problem in problems {
        let key = (problem.code.name, locate::locate(world, &problem.site));
        let group = *groups.entry(key).or_insert_with(|| {
            firsts.push((problem, FxHashSet::default()));
            firsts.len() - 1
        });
        firsts[group].1.insert((statement(problem), problem.site.record));
    }
    let report = |(problem, records): (&Problem, FxHashSet<_>)| {
        let mut diagnostic = problem.report(world, &problem.site);
        if records.len() > 1 {
            let others = counted(records.len() - 1, "more record");
            diagnostic.message += &format!(" (and likewise in {others})");
        }
        diagnostic
    };
    firsts.into_iter().map(report).collect()
}

/// A record's name for a message. The number of an anonymous record would mean nothing to the
/// reader, and would go stale.
pub(super) fn quoted(record: Record) -> String {
    match record.parents().next().filter(|_| record.is_anonymous()) {
        Some(class) => format!("`{}<...>`", class.name()),
        None => format!("`{}`", record.name()),
    }
}

/// "no operands", "1 operand", "2 operands".
pub(super) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// "a", "a or b", "a, b or c". A long list is cut short.
pub(super) fn listed(items: &[String], conjunction: &str) -> String {
    const LONGEST: usize = 8;
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] if items.len() <= LONGEST => format!("{} {conjunction} {last}", most.join(", ")),
        _ => {
            let shown = LONGEST - 2;
            format!("{} {conjunction} {} others", items[..shown].join(", "), items.len() - shown)
        }
    }
}
