//! The instructions of an `InstRW`: `instrs`, `instregex` and the usual operators on sets.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::regex::{Failure, Names};
use super::{READERS, codes};
use crate::Finding;
use crate::sets::{Progress, Set, Sets, union};
use evaluate::{Argument, Code, Dag, Name, Record, RecordId, World, closest_name};
use names::locate::Site;

/// The instructions that `(instregex pattern)` stands for, by name. `None` if that is not known.
pub fn regex_matches(world: &World, pattern: &str) -> Option<Vec<RecordId>> {
    match Names::of_instructions(world).matching(pattern) {
        Err(Failure::Unknown) => None,
        found => Some(found.unwrap_or_default()),
    }
}

/// The strings in an `instregex` that match an instruction of this name, if there were one.
pub fn regexes_matching(world: &World, name: &str) -> Vec<Site> {
    let names = Names::new(vec![(name.into(), ())]);
    let (field, operator) = (world.name("Instrs"), world.def("instregex"));
    let whole = |rule: Record| Some((rule.get(field)?.id(), Site::field(rule.id(), "Instrs")));
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for rule in world.derived_in_order("InstRW") {
        let mut pending = Vec::from_iter(whole(rule));
        seen.clear();
        while let Some((value, site)) = pending.pop() {
            let Some(dag) = world.value(value).dag().filter(|_| seen.insert(value)) else {
                continue;
            };
            for (index, Argument { value, .. }) in dag.arguments().enumerate() {
                let site = || site.clone().child(index);
                match value.string().filter(|_| dag.operator().def() == operator) {
                    Some(pattern) if names.matching(pattern).is_ok_and(|it| !it.is_empty()) => {
                        found.push(site())
                    }
                    None if value.dag().is_some() => pending.push((value.id(), site())),
                    _ => {}
                }
            }
        }
    }
    found
}

pub(super) struct InstructionSets<'w> {
    world: &'w World,
    instruction: Option<Name>,
    names: OnceCell<Names<'w>>,
    /// The models of a target repeat each other's expressions.
    matches: FxHashMap<&'w str, Result<Set<RecordId>, Failure>>,
    progress: Progress<RecordId>,
    pub(super) findings: Vec<Finding>,
}

impl<'w> InstructionSets<'w> {
    pub(super) fn new(world: &'w World) -> Self {
        Self {
            world,
            instruction: world.name("Instruction"),
            names: OnceCell::new(),
            matches: FxHashMap::default(),
            progress: Progress::default(),
            findings: Vec::new(),
        }
    }

    /// The instructions, and whether those are all that were meant.
    pub(super) fn of_rule(&mut self, rule: Record<'w>) -> (Set<RecordId>, bool) {
        let Some(dag) = rule.dag("Instrs") else { return (Set::default(), false) };
        let earlier_gaps = self.progress.gaps;
        let site = Site::field(rule.id(), "Instrs");
        let set = self.evaluate(dag.as_value(), &site);
        if set.is_empty() && self.progress.gaps == earlier_gaps && !rule.is_broken() {
            self.reject(site, "an `InstRW` needs at least one instruction, and this has none");
        }
        (set, self.progress.gaps == earlier_gaps)
    }

    /// The argument through which `rule` has `instruction`.
    pub(super) fn site_of(&mut self, rule: RecordId, instruction: RecordId) -> Site {
        let whole = Site::field(rule, "Instrs");
        let Some(dag) = self.world.record(rule).dag("Instrs") else { return whole };
        let position = dag.arguments().position(|argument| match argument.value.string() {
            Some(pattern) => self.matching(pattern).is_ok_and(|set| set.contains(&instruction)),
            None => argument.value.def().is_some_and(|def| def.id() == instruction),
        });
        match position {
            Some(position) => whole.child(position),
            None => whole,
        }
    }

    fn names(&self) -> &Names<'w> {
        self.names.get_or_init(|| Names::of_instructions(self.world))
    }

    fn matching(&mut self, pattern: &'w str) -> Result<Set<RecordId>, Failure> {
        if let Some(known) = self.matches.get(pattern) {
            return known.clone();
        }
        let found = self.names().matching(pattern).map(Set::from);
        self.matches.insert(pattern, found.clone());
        found
    }

    fn regex(&mut self, pattern: &'w str, site: Site) -> Set<RecordId> {
        let dead = |message: String| Finding::new(&codes::DEAD_REGEX, site, message);
        let finding = match self.matching(pattern) {
            Ok(set) if !set.is_empty() => return set,
            Ok(_) => {
                let finding =
                    dead(format!("no instruction has a name that starts like `{pattern}`"));
                let name = pattern.trim_start_matches('^').trim_end_matches('$');
                let is_name = name.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric());
                let meant = is_name.then(|| self.closest(name)).flatten();
                let meant = meant.map(|meant| format!("\"{}\"", pattern.replace(name, &meant)));
                finding.with_suggestion(&format!("\"{pattern}\""), meant)
            }
            Err(Failure::Malformed(reason)) => {
                dead(format!("this regular expression matches nothing, because {reason}"))
            }
            Err(Failure::Unknown) => {
                self.progress.gaps += 1;
                return Set::default();
            }
        };
        self.report(finding)
    }
}

impl<'w> Sets<'w> for InstructionSets<'w> {
    type Member = RecordId;
    const EXPECTED: &'static str = "an instruction or a set of instructions";
    const MALFORMED: &'static Code = &codes::BAD_INSTRUCTION_SET;
    const TOO_DEEP: &'static Code = &codes::BAD_INSTRUCTION_SET;
    const OWN_OPERATORS: &'static [&'static str] = &["instrs", "instregex"];

    fn progress(&mut self) -> &mut Progress<RecordId> {
        &mut self.progress
    }

    fn push(&mut self, finding: Finding) {
        self.findings.push(finding.rejected_by(READERS));
    }

    fn closest(&self, name: &str) -> Option<String> {
        // Each search visits all instructions, and a missing include makes every expression dead.
        const MOST_SUGGESTIONS: usize = 10;
        let known = self.names().iter().take_while(|_| self.findings.len() < MOST_SUGGESTIONS);
        closest_name(name, known).map(str::to_owned)
    }

    fn record(&mut self, record: Record<'w>, site: &Site) -> Set<RecordId> {
        if record.is_a(self.instruction) {
            return Set::from([record.id()]);
        }
        match record.get("Instrs").filter(|_| record.is_a("InstRW")) {
            // A rule that mentions itself finds itself empty, as in LLVM.
            Some(_) if record.id() == site.record => Set::default(),
            Some(value) => self.evaluate(value, &Site::field(record.id(), "Instrs")),
            None if record.is_broken() => {
                self.progress.gaps += 1;
                Set::default()
            }
            None => self.reject(site.clone(), format!("`{}` is not an instruction", record.name())),
        }
    }

    fn own_operation(&mut self, name: &str, dag: Dag<'w>, site: &Site) -> Set<RecordId> {
        let values = dag.arguments().map(|argument| argument.value);
        if name == "instrs" {
            return union(&self.each(values, site));
        }
        let sets = values.enumerate().map(|(position, value)| {
            let site = site.clone().child(position);
            match value.string() {
                Some(pattern) => self.regex(pattern, site),
                None => self.reject(
                    site,
                    format!(
                        "`instregex` takes strings, not `{value}`; `instrs` takes instructions"
                    ),
                ),
            }
        });
        union(&sets.collect::<Vec<_>>())
    }
}
