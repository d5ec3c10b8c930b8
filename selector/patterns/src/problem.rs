//! Mistakes in patterns, kept without positions so that they outlive edits elsewhere.

use evaluate::{Code, Diagnostic, Fix, Note, Record, Severity, TextRange, TextSize, World};
use indexmap::IndexMap;
use names::locate::{self, Site};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::codes;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub(crate) code: &'static Code,
    pub(crate) site: Site,
    pub(crate) message: String,
    pub(crate) notes: Vec<(Site, String)>,
    pub(crate) remedy: Option<Remedy>,
}

/// An edit at the problem's site. It is offered only where the source spells out what it replaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    /// Wraps the value in a cast to one of these types.
    Cast {
        is_dag: bool,

        types: Vec<String>,
    },
    Replace {
        old: String,
        new: String,
    },
}

impl Problem {
    pub(crate) fn new(code: &'static Code, site: Site, message: impl Into<String>) -> Self {
        Self { code, site, message: message.into(), notes: Vec::new(), remedy: None }
    }

    #[must_use]
    pub(crate) fn note(mut self, site: Site, message: impl Into<String>) -> Self {
        self.notes.push((site, message.into()));
        self
    }

    #[must_use]
    pub(crate) fn remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.code.severity == Severity::Error
    }

    /// A record that is wrong where it stands is blamed where it is chosen, which may be in the
    /// arguments of a `defm`.
    fn blamed(&self, world: &World) -> Site {
        let is_about_choice = [
            &codes::TYPE_CONTRADICTION,
            &codes::BAD_OPERATOR,
            &codes::BAD_LEAF,
            &codes::OPERAND_MISMATCH,
            &codes::DUPLICATE,
            &codes::SHADOWED,
        ];
        let argument = is_about_choice.contains(&self.code).then(|| as_argument(world, &self.site));
        argument.flatten().unwrap_or_else(|| self.site.clone())
    }

    fn report(&self, world: &World, site: &Site) -> Diagnostic {
        let mut diagnostic = locate::report(world, self.code, self.message.clone(), site);
        let mut notes: Vec<Note> = Vec::new();
        let own = (self.site.clone(), "it is used here".to_owned());
        for (site, message) in self.notes.iter().chain([&own]) {
            let note = locate::note(world, message.clone(), site);
            if note.place != diagnostic.place
                && notes.iter().all(|earlier| earlier.place != note.place)
            {
                notes.push(note);
            }
        }
        diagnostic.notes.splice(0..0, notes);
        diagnostic.fixes = self.fixes(world).unwrap_or_default();
        diagnostic
    }

    fn fixes(&self, world: &World) -> Option<Vec<Fix>> {
        let remedy = self.remedy.as_ref()?;
        let mut place = locate::locate(world, &self.site);
        let source = &world.source(place.file)?.text;
        let text = source.get(std::ops::Range::<usize>::from(place.range))?;
        match remedy {
            Remedy::Replace { old, new } => {
                // The place of a leaf takes in its name.
                text.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with(':'))?;
                place.range = TextRange::at(place.range.start(), TextSize::of(old));
                Some(vec![Fix {
                    title: format!("Change to `{new}`"),
                    place,
                    replacement: new.clone(),
                }])
            }
            Remedy::Cast { is_dag, types } => {
                let is_found = place != world.record(self.site.record).place();
                let cast = |name| Fix {
                    title: format!("Cast to `{name}`"),
                    place,
                    replacement: format!("({name} {text})"),
                };
                (is_found && text.starts_with('(') == *is_dag)
                    .then(|| types.iter().map(cast).collect())
            }
        }
    }
}

/// Finds the places of `problems`. A mistake in a class or multiclass is reported once, however
/// many records are made from it.
pub(crate) fn report_all(world: &World, problems: &[&Problem]) -> Vec<Diagnostic> {
    let blamed = |problem: &&Problem| {
        let site = problem.blamed(world);
        (locate::locate(world, &site), site)
    };
    let mut groups: IndexMap<_, (Site, Vec<&Problem>), FxBuildHasher> = IndexMap::default();
    for (&problem, (place, site)) in
        problems.iter().zip(problems.par_iter().map(blamed).collect::<Vec<_>>())
    {
        groups.entry((problem.code.name, place)).or_insert((site, Vec::new())).1.push(problem);
    }
    let report = |(site, group): &(Site, Vec<&Problem>)| {
        let site = sole_argument_at_fault(world, group).unwrap_or_else(|| site.clone());
        let mut diagnostic = group[0].report(world, &site);
        let records: FxHashSet<_> = group.iter().map(|problem| problem.site.record).collect();
        if records.len() > 1 {
            diagnostic.message +=
                &format!(" (and likewise in {})", counted(records.len() - 1, "more record"));
        }
        diagnostic
    };
    groups.into_values().collect::<Vec<_>>().par_iter().map(report).collect()
}

/// A contradiction in the body of a class or multiclass is more likely the fault of its use, if the
/// other side of it is an argument, and only one use fails.
fn sole_argument_at_fault(world: &World, group: &[&Problem]) -> Option<Site> {
    if *group[0].code != codes::TYPE_CONTRADICTION || as_argument(world, &group[0].site).is_some() {
        return None;
    }
    let mut arguments = group.iter().map(|problem| {
        let is_in_same_tree =
            |site: &&Site| (site.record, &site.field) == (problem.site.record, &problem.site.field);
        let mut grounds = problem.notes.iter().map(|(site, _)| site).filter(is_in_same_tree);
        grounds.find_map(|site| as_argument(world, site))
    });
    let site = arguments.next()??;
    let place = locate::locate(world, &site);
    arguments
        .all(|other| other.is_some_and(|other| locate::locate(world, &other) == place))
        .then_some(site)
}

/// The template argument that gives the leaf or operator at `site`, if it is not spelled out there.
pub(crate) fn as_argument(world: &World, site: &Site) -> Option<Site> {
    let choice = site.clone().choice();
    let [written, chosen] = [site, &choice].map(|site| locate::locate(world, site));
    (written.file != chosen.file || !written.range.contains_range(chosen.range)).then_some(choice)
}

/// A record's name for a message.
pub(crate) fn quoted(record: Record) -> String {
    format!("`{}`", super::short_name(record))
}

/// "no operands", "1 operand", "2 operands".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// "a", "a or b", "a, b or c". A long list is cut short.
pub(crate) fn listed(items: &[String], conjunction: &str) -> String {
    const LONGEST: usize = 8;
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] if items.len() <= LONGEST => {
            format!("{} {conjunction} {last}", most.join(", "))
        }
        _ => {
            let shown = LONGEST - 2;
            format!("{} {conjunction} {} others", items[..shown].join(", "), items.len() - shown)
        }
    }
}
