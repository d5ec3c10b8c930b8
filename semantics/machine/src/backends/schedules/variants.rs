//! Expands the variants in a list of reads and writes into the cases that a model tells apart.

use rustc_hash::FxHashSet;

use super::{
    AccessId, Arm, Case, Form, ListId, ModelId, NO_MODEL, Owner, READERS, Schedules, codes,
    describe,
};
use crate::Finding;
use evaluate::World;
use names::locate::Site;

/// How deeply sequences, aliases and variants may nest.
pub(super) const DEPTH_LIMIT: usize = 100;
/// How many reads and writes one list may visit.
pub(super) const STEP_LIMIT: usize = 2_000_000;

/// Why a list cannot be expanded.
enum Fault {
    Runaway(AccessId),
    Other(Box<Finding>),
}

/// What may replace a read or write.
enum Choice<'s> {
    Arm { variant: AccessId, arm: &'s Arm, is_variadic: bool },
    Sequence(AccessId),
}

struct Expansion<'s> {
    schedules: &'s Schedules,
    world: &'s World,
    model: ModelId,
    steps: usize,
}

impl Owner {
    fn is_every_model(self) -> bool {
        matches!(self, Self::Unset | Self::Absent | Self::Model(NO_MODEL))
    }

    fn covers(self, model: ModelId) -> bool {
        self.is_every_model() || self == Self::Model(model)
    }
}

impl Schedules {
    pub(super) fn expand_variants(&mut self, world: &World) {
        let mut reported = FxHashSet::default();
        for model in NO_MODEL + 1..self.models.len() {
            for list in self.lists_of(model) {
                let cases = Expansion { schedules: self, world, model, steps: 0 }.expand(list);
                match cases {
                    Ok(cases) if cases.is_empty() => {}
                    Ok(cases) => {
                        self.cases.insert((model, list), cases);
                    }
                    Err(Fault::Other(finding)) => {
                        self.models[model].has_gaps = true;
                        if reported.insert(finding.clone()) {
                            self.findings.push(*finding);
                        }
                    }
                    // The other lists may take as long.
                    Err(Fault::Runaway(access)) => {
                        self.models.values_mut().for_each(|model| model.has_gaps = true);
                        return self.findings.push(self.runaway(world, access));
                    }
                }
            }
        }
    }

    /// The lists whose variants LLVM expands for `model`.
    fn lists_of(&self, model: ModelId) -> Vec<ListId> {
        let own = self.classes.iter().map(|class| class.own);
        let rules = (self.classes.iter().filter_map(|class| class.rule_of(model)))
            .chain(self.models[model].by_itinerary.values());
        let mut lists: Vec<_> = (own.filter(|&own| !self.list(own).writes.is_empty()))
            .chain(rules.map(|rule| rule.list))
            .collect();
        lists.sort_unstable();
        lists.dedup();
        lists
    }

    pub(super) fn runaway(&self, world: &World, access: AccessId) -> Finding {
        let record = self.record_of(access);
        let message = format!(
            "{} leads back to itself, or stands for more reads and writes than LLVM can list",
            describe(world, record)
        );
        Finding::new(&codes::BAD_VARIANT, Site::record(record), message).rejected_by(READERS)
    }

    /// Appends `access`, or the writes of its sequence. Fails with the one that runs away.
    pub(super) fn flatten(
        &self,
        access: AccessId,
        depth: usize,
        steps: &mut usize,
        out: &mut Vec<AccessId>,
    ) -> Result<(), AccessId> {
        *steps += 1;
        let Form::Sequence { writes, repeat } = &self.accesses[access].form else {
            out.push(access);
            return Ok(());
        };
        for _ in (0..*repeat).take_while(|_| !writes.is_empty()) {
            if depth == DEPTH_LIMIT || *steps > STEP_LIMIT {
                return Err(access);
            }
            writes.iter().try_for_each(|&write| self.flatten(write, depth + 1, steps, out))?;
        }
        Ok(())
    }
}

impl<'s> Expansion<'s> {
    /// Empty if no predicate decides anything.
    fn expand(&mut self, list: ListId) -> Result<Vec<Case>, Fault> {
        let list = self.schedules.list(list);
        if list.writes.iter().chain(&list.reads).all(|&access| self.is_final(access)) {
            return Ok(Vec::new());
        }
        let writes =
            list.writes.iter().map(|&write| self.flat(&[write])).collect::<Result<_, _>>()?;
        let reads = list.reads.iter().map(|&read| vec![read]).collect();
        let mut cases = vec![Case { predicates: Vec::new(), writes, reads }];
        for round in 0.. {
            let mut replaced = None;
            for case in std::mem::take(&mut cases) {
                cases.extend(self.substitute(case, &mut replaced)?);
            }
            match replaced {
                None => break,
                Some(access) if round == DEPTH_LIMIT => return Err(Fault::Runaway(access)),
                Some(_) => {}
            }
        }
        cases.retain(|case| !case.predicates.is_empty());
        Ok(cases)
    }

    /// A quick test that holds for most reads and writes.
    fn is_final(&self, access: AccessId) -> bool {
        let accesses = &self.schedules.accesses;
        let is_simple = |id: AccessId| matches!(accesses[id].form, Form::Plain | Form::Defined);
        let mut aliases = accesses[access].aliases.iter().filter(|it| it.owner.covers(self.model));
        is_simple(access) && aliases.all(|it| is_simple(it.to) && !it.owner.is_every_model())
    }

    fn flat(&mut self, accesses: &[AccessId]) -> Result<Vec<AccessId>, Fault> {
        let mut out = Vec::new();
        for &access in accesses {
            self.schedules.flatten(access, 0, &mut self.steps, &mut out).map_err(Fault::Runaway)?;
        }
        Ok(out)
    }

    /// Replaces the outermost variants of `case`, and notes one that it replaced.
    fn substitute(
        &mut self,
        case: Case,
        replaced: &mut Option<AccessId>,
    ) -> Result<Vec<Case>, Fault> {
        let mut results = vec![Case { predicates: case.predicates, ..Case::default() }];
        let writes = case.writes.iter().map(|operand| (false, operand));
        for (is_read, operand) in writes.chain(case.reads.iter().map(|operand| (true, operand))) {
            results.iter_mut().for_each(|result| result.side(is_read).push(Vec::new()));
            for &access in operand {
                let (choices, is_general) = self.choices(access)?;
                // LLVM keeps the first choice in place and adds the others at the end, which gives
                // the order in which the predicates are tried.
                for index in 0..results.len() {
                    let is_open =
                        |choice: &&Choice| self.is_open(choice, &choices, &results[index]);
                    let open: Vec<_> = choices.iter().filter(is_open).collect();
                    self.steps += 1 + open.len() * results[index].size();
                    if self.steps > STEP_LIMIT {
                        return Err(Fault::Runaway(replaced.unwrap_or(access)));
                    }
                    let Some((first, others)) = open.split_first() else {
                        if is_general {
                            return Err(self.nothing_to_choose(access));
                        }
                        results[index].append(is_read, &[access]);
                        continue;
                    };
                    *replaced = Some(access);
                    for choice in others {
                        let mut copy = results[index].clone();
                        self.take(choice, is_read, &mut copy)?;
                        results.push(copy);
                    }
                    self.take(first, is_read, &mut results[index])?;
                }
            }
        }
        Ok(results)
    }

    /// What may replace `access` in this model, and whether something is meant for every model.
    fn choices(&self, id: AccessId) -> Result<(Vec<Choice<'s>>, bool), Fault> {
        let schedules = self.schedules;
        let arms = |variant: AccessId| match &schedules.accesses[variant].form {
            &Form::Variant { ref arms, is_variadic } => {
                Some(arms.iter().map(move |arm| Choice::Arm { variant, arm, is_variadic }))
            }
            _ => None,
        };
        let access = &schedules.accesses[id];
        let own = arms(id).filter(|_| access.owner.covers(self.model));
        let mut is_general = own.is_some() && access.owner.is_every_model();
        let mut choices: Vec<_> = own.into_iter().flatten().collect();
        let mut source = schedules.record_of(id);
        for alias in access.aliases.iter().filter(|alias| alias.owner.covers(self.model)) {
            if !choices.is_empty() {
                let message = format!(
                    "{} already has a variant or sequence for {}, so it cannot have this alias too",
                    schedules.model_name(self.world, self.model),
                    describe(self.world, schedules.record_of(id))
                );
                let finding = Finding::new(&codes::OVERLAP, Site::record(alias.record), message);
                return Err(fault(finding.with_note(Site::record(source), "it is here")));
            }
            choices.extend(arms(alias.to).into_iter().flatten());
            if let Form::Sequence { .. } = schedules.accesses[alias.to].form {
                choices.push(Choice::Sequence(alias.to));
            }
            is_general |= alias.owner.is_every_model();
            source = alias.record;
        }
        Ok((choices, is_general))
    }

    /// Two arms of one variant exclude each other, also where another variant repeats them.
    fn is_open(&self, choice: &Choice, all: &[Choice], case: &Case) -> bool {
        let Choice::Arm { arm, .. } = choice else { return true };
        let is_offered = |predicate| {
            all.iter().any(|it| matches!(it, Choice::Arm { arm, .. } if arm.predicate == predicate))
        };
        let has_rival = |variant: AccessId| match &self.schedules.accesses[variant].form {
            Form::Variant { arms, .. } => arms.iter().any(|it| it.predicate == arm.predicate),
            _ => false,
        };
        let mut earlier = case.predicates.iter().take_while(|(_, held)| *held != arm.predicate);
        !earlier.any(|&(variant, held)| has_rival(variant) && is_offered(held))
    }

    fn take(&mut self, choice: &Choice, is_read: bool, case: &mut Case) -> Result<(), Fault> {
        let (variant, arm, is_variadic) = match *choice {
            Choice::Arm { variant, arm, is_variadic } => (variant, arm, is_variadic),
            Choice::Sequence(sequence) => {
                case.append(is_read, &self.flat(&[sequence])?);
                return Ok(());
            }
        };
        case.predicates.push((variant, arm.predicate));
        let reject = |message| {
            Err(fault(Finding::new(
                &codes::BAD_VARIANT,
                Site::field(arm.record, "Selected"),
                message,
            )))
        };
        if !is_variadic {
            if is_read && arm.selected.len() > 1 {
                return reject(
                    "one operand has one read; set `Variadic` to give these an operand each",
                );
            }
            case.append(is_read, &self.flat(&arm.selected)?);
            return Ok(());
        }
        if arm.selected.is_empty() {
            return reject("each arm of a `Variadic` variant must select something");
        }
        let start = case.side(is_read).pop().unwrap_or_default();
        for &selected in &arm.selected {
            let operand = [start.clone(), self.flat(&[selected])?].concat();
            self.steps += operand.len();
            case.side(is_read).push(operand);
        }
        Ok(())
    }

    fn nothing_to_choose(&self, id: AccessId) -> Fault {
        let record = self.schedules.record_of(id);
        let name = describe(self.world, record);
        let mut aliases = self.schedules.accesses[id].aliases.iter();
        fault(match aliases.find(|alias| alias.owner.is_every_model()) {
            Some(alias) => Finding::new(
                &codes::NO_MODEL,
                Site::field(alias.record, "SchedModel"),
                format!(
                    "this alias of {name} belongs to no model; put it under `let SchedModel = ... in`"
                ),
            ),
            None => Finding::new(
                &codes::BAD_VARIANT,
                Site::field(record, "Variants"),
                format!("{name} has no arm that can be chosen"),
            ),
        })
    }
}

fn fault(finding: Finding) -> Fault {
    Fault::Other(Box::new(finding.rejected_by(READERS)))
}

impl Case {
    fn side(&mut self, is_read: bool) -> &mut Vec<Vec<AccessId>> {
        if is_read { &mut self.reads } else { &mut self.writes }
    }

    /// Adds to the last operand.
    fn append(&mut self, is_read: bool, accesses: &[AccessId]) {
        self.side(is_read).last_mut().expect("an operand is open").extend(accesses);
    }

    fn size(&self) -> usize {
        let operands = self.writes.iter().chain(&self.reads);
        self.predicates.len() + operands.map(|operand| operand.len() + 1).sum::<usize>()
    }
}
