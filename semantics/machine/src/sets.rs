//! Set expressions, such as `(sub (sequence "R%u", 0, 15), SP)`, as `SetTheory.cpp` reads them.

use std::hash::Hash;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::finding::{Finding, counted};
use evaluate::{Code, Dag, Record, Value, ValueId, ValueKind};
use names::locate::Site;

/// How deeply expressions and the classes in them may nest.
const DEPTH_LIMIT: usize = 500;

const OPERATORS: [&str; 10] =
    ["add", "sub", "and", "shl", "trunc", "rotl", "rotr", "decimate", "interleave", "sequence"];

/// Members in order, without repeats.
pub(crate) type Set<T> = Rc<[T]>;

/// The state of an evaluation.
pub(crate) struct Progress<T> {
    /// Values share their parts, so without this a small expression could take exponential time.
    /// The flag says whether the set has gaps.
    expressions: FxHashMap<ValueId, (Set<T>, bool)>,
    depth: usize,
    /// Counts the parts that were left out, because of a mistake reported here or elsewhere.
    pub(crate) gaps: usize,
}

impl<T> Default for Progress<T> {
    fn default() -> Self {
        Self { expressions: FxHashMap::default(), depth: 0, gaps: 0 }
    }
}

/// Evaluates sets of one kind of member.
pub(crate) trait Sets<'w> {
    type Member: Copy + Eq + Hash;
    /// What may stand in an expression, for messages.
    const EXPECTED: &'static str;
    const MALFORMED: &'static Code;
    const TOO_DEEP: &'static Code;
    /// The operators that only this kind of set has.
    const OWN_OPERATORS: &'static [&'static str] = &[];

    fn progress(&mut self) -> &mut Progress<Self::Member>;

    fn push(&mut self, finding: Finding);

    /// The member that `name` is probably a misspelling of.
    fn closest(&self, name: &str) -> Option<String>;

    /// What a record in an expression stands for.
    fn record(&mut self, record: Record<'w>, site: &Site) -> Set<Self::Member>;

    /// Applies one of [`Self::OWN_OPERATORS`].
    fn own_operation(&mut self, name: &str, dag: Dag<'w>, site: &Site) -> Set<Self::Member> {
        self.malformed(name, dag, site)
    }

    fn report(&mut self, finding: Finding) -> Set<Self::Member> {
        self.progress().gaps += 1;
        self.push(finding);
        Set::default()
    }

    fn reject(&mut self, site: Site, message: impl Into<String>) -> Set<Self::Member> {
        self.report(Finding::new(Self::MALFORMED, site, message))
    }

    fn evaluate(&mut self, value: Value<'w>, site: &Site) -> Set<Self::Member> {
        let progress = self.progress();
        let earlier_gaps = progress.gaps;
        if let Some((set, has_gaps)) = progress.expressions.get(&value.id()) {
            progress.gaps += usize::from(*has_gaps);
            return set.clone();
        }
        if self.progress().depth == DEPTH_LIMIT {
            let message = format!("this set nests more than {DEPTH_LIMIT} deep");
            let site = Site::record(site.record);
            return self.report(Finding::new(Self::TOO_DEEP, site, message));
        }
        self.progress().depth += 1;
        let set = match value.kind() {
            ValueKind::Def(record) => self.record(record, site),
            ValueKind::List(list) => union(&self.each(list.iter(), site)),
            ValueKind::Dag(dag) => self.operation(dag, site),
            ValueKind::Unresolved => {
                self.progress().gaps += 1;
                Set::default()
            }
            _ => self.reject(site.clone(), format!("`{value}` is not {}", Self::EXPECTED)),
        };
        self.progress().depth -= 1;
        if value.dag().is_some() || value.list().is_some() {
            let progress = self.progress();
            progress.expressions.insert(value.id(), (set.clone(), progress.gaps > earlier_gaps));
        }
        set
    }

    fn each(
        &mut self,
        values: impl Iterator<Item = Value<'w>>,
        site: &Site,
    ) -> Vec<Set<Self::Member>> {
        let mut sets = Vec::new();
        for (position, value) in values.enumerate() {
            sets.push(self.evaluate(value, &site.clone().child(position)));
        }
        sets
    }

    fn operation(&mut self, dag: Dag<'w>, site: &Site) -> Set<Self::Member> {
        let name = dag.operator().def().map(Record::name).unwrap_or_default();
        let arguments = dag.arguments().map(|argument| argument.value);
        match (&*name, dag.len()) {
            ("add", _) => union(&self.each(arguments, site)),
            ("sub", 2..) | ("and", 2) => {
                let sets = self.each(arguments, site);
                let others: FxHashSet<_> = sets[1..].iter().flat_map(|set| set.iter()).collect();
                let is_kept = |member: &&Self::Member| others.contains(member) == (name == "and");
                sets[0].iter().filter(is_kept).copied().collect()
            }
            ("interleave", _) => {
                let sets = self.each(arguments, site);
                let longest = sets.iter().map(|set| set.len()).max().unwrap_or(0);
                let row = |row| sets.iter().filter_map(move |set| set.get(row).copied());
                distinct((0..longest).flat_map(row))
            }
            ("shl" | "trunc" | "rotl" | "rotr" | "decimate", 2) => self.slice(&name, dag, site),
            ("sequence", 3 | 4) => self.sequence(dag, site),
            _ if Self::OWN_OPERATORS.contains(&&*name) => self.own_operation(&name, dag, site),
            _ => self.malformed(&name, dag, site),
        }
    }

    fn malformed(&mut self, name: &str, dag: Dag<'w>, site: &Site) -> Set<Self::Member> {
        let takes = match name {
            "sub" => "a set and at least one set to remove",
            "and" => "two sets",
            "sequence" => "a format, a first and a last number, and perhaps a stride",
            _ if OPERATORS.contains(&name) => "a set and a number",
            _ => {
                let operators =
                    Self::OWN_OPERATORS.iter().chain(&OPERATORS).map(|it| format!("`{it}`"));
                let message = format!(
                    "`{}` is not a set operator; those are {}",
                    dag.operator(),
                    operators.collect::<Vec<_>>().join(", "),
                );
                return self.reject(site.clone().operator(), message);
            }
        };
        let given = counted(dag.len(), "argument", "arguments");
        self.reject(site.clone(), format!("`{name}` takes {takes}, but has {given}"))
    }

    fn number(&mut self, dag: Dag<'w>, position: usize, least: i64, site: &Site) -> Option<i64> {
        let value = dag.argument(position)?.value;
        let message = match value.kind() {
            ValueKind::Int(number) if number >= least => return Some(number),
            ValueKind::Int(number) => {
                format!("`{}` needs at least {least} here, not {number}", dag.operator())
            }
            _ => format!("`{}` needs an integer here, not `{value}`", dag.operator()),
        };
        self.reject(site.clone().child(position), message);
        None
    }

    /// An operator that takes a set and a number.
    fn slice(&mut self, name: &str, dag: Dag<'w>, site: &Site) -> Set<Self::Member> {
        let set = union(&self.each(dag.arguments().take(1).map(|argument| argument.value), site));
        let least = match name {
            "decimate" => 1,
            "shl" | "trunc" => 0,
            _ => i64::MIN,
        };
        let Some(number) = self.number(dag, 1, least, site).filter(|_| !set.is_empty()) else {
            return Set::default();
        };
        let count = usize::try_from(number).unwrap_or(usize::MAX);
        let turn = number.rem_euclid(set.len() as i64) as usize;
        let members = set.iter().copied();
        match name {
            "shl" => members.skip(count).collect(),
            "trunc" => members.take(count).collect(),
            "decimate" => members.step_by(count).collect(),
            "rotl" => members.cycle().skip(turn).take(set.len()).collect(),
            _ => members.cycle().skip(set.len() - turn).take(set.len()).collect(),
        }
    }

    fn sequence(&mut self, dag: Dag<'w>, site: &Site) -> Set<Self::Member> {
        let format = dag.argument(0).and_then(|argument| argument.value.string());
        let Some(format) = format.and_then(NameFormat::parse) else {
            let message = "`sequence` needs a string here, with at most one `%u` for the number";
            return self.reject(site.clone().child(0), message);
        };
        let (first, last) = (self.number(dag, 1, 0, site), self.number(dag, 2, 0, site));
        let stride = if dag.len() == 4 { self.number(dag, 3, 1, site) } else { Some(1) };
        let (Some(first), Some(last), Some(stride)) = (first, last, stride) else {
            return Set::default();
        };
        let steps = if format.conversion.is_some() { (last - first).abs() / stride } else { 0 };
        let mut sets = Vec::new();
        for step in 0..=steps {
            let name = format.apply(first + step * stride * (last - first).signum());
            let Some(record) = dag.as_value().world().def(&name) else {
                // If even the first name is missing, the format is to blame, and else the end.
                let culprit = site.clone().child(if step == 0 { 0 } else { 2 });
                let meant = (step == 0).then(|| self.closest(&name)).flatten();
                let message = format!("this sequence includes `{name}`, which is not defined");
                let finding = Finding::new(Self::MALFORMED, culprit, message);
                self.report(finding.with_suggestion(&name, meant));
                break;
            };
            sets.push(self.record(record, site));
        }
        union(&sets)
    }
}

fn distinct<T: Eq + Hash>(members: impl IntoIterator<Item = T>) -> Set<T> {
    members.into_iter().collect::<IndexSet<_, FxBuildHasher>>().into_iter().collect()
}

pub(crate) fn union<T: Copy + Eq + Hash>(sets: &[Set<T>]) -> Set<T> {
    match sets {
        [only] => only.clone(),
        _ => distinct(sets.iter().flat_map(|set| set.iter().copied())),
    }
}

/// A `printf` format with at most one number in it.
struct NameFormat<'a> {
    prefix: &'a str,
    /// The least number of digits, and the letter that chooses their base.
    conversion: Option<(u8, char)>,
    suffix: &'a str,
}

impl<'a> NameFormat<'a> {
    fn parse(format: &'a str) -> Option<Self> {
        let Some((prefix, rest)) = format.split_once('%') else {
            return Some(Self { prefix: format, conversion: None, suffix: "" });
        };
        let (width, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic())?);
        let width =
            if width.is_empty() { 0 } else { width.trim_start_matches('.').parse().ok()? };
        let letter = rest.chars().next().filter(|letter| "udixXo".contains(*letter))?;
        let suffix = Some(&rest[1..]).filter(|suffix| !suffix.contains('%'))?;
        Some(Self { prefix, conversion: Some((width, letter)), suffix })
    }

    fn apply(&self, number: i64) -> String {
        let Self { prefix, suffix, conversion } = self;
        let Some((width, letter)) = conversion else { return (*prefix).to_owned() };
        let width = usize::from(*width);
        match letter {
            'x' => format!("{prefix}{number:0width$x}{suffix}"),
            'X' => format!("{prefix}{number:0width$X}{suffix}"),
            'o' => format!("{prefix}{number:0width$o}{suffix}"),
            _ => format!("{prefix}{number:0width$}{suffix}"),
        }
    }
}
