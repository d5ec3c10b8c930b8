//! Follows a class, in one model, to the records that define its reads and writes.

use rustc_hash::FxHashSet;

use super::variants::{DEPTH_LIMIT, STEP_LIMIT};
use super::{
    AccessId, Alias, Case, Class, Form, ListId, Map, ModelId, Owner, Rule, Schedules, TABLE_WRITER,
    codes, describe, describe_all,
};
use crate::Finding;
use crate::backends::required::unset_fields;
use crate::finding::counted;
use evaluate::{Record, RecordId, World};
use names::locate::Site;

/// A list of reads and writes, with the `InstRW` or `ItinRW` that gives it, if any does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub(super) list: ListId,
    pub(super) rule: Option<RecordId>,
}

/// The lists that a class has in a model.
pub(super) enum Plan {
    /// The second is an `ItinRW`, which adds to a list without writes.
    Fixed(Source, Option<Source>),
    /// Each of these has cases.
    Variant(Vec<Source>),
}

/// Why a read or write has no meaning.
pub(super) enum Fault {
    Undefined(AccessId),
    TwoAliases(AccessId, [RecordId; 2]),
    /// A definition of its own, and one through an alias.
    DefinedTwice(AccessId, [RecordId; 2]),
    /// LLVM asks for the model of what an alias leads to, even of another model's alias.
    BareAlias(Alias),
    Empty(AccessId),
    Runaway(AccessId),
}

impl Schedules {
    pub(super) fn plan(&self, world: &World, class: &Class, model: ModelId) -> Plan {
        let source = |rule: &Rule| Source { list: rule.list, rule: Some(rule.record) };
        let main = class.rule_of(model).map_or(Source { list: class.own, rule: None }, source);
        let by_itinerary = &self.models[model].by_itinerary;
        let itinerary = (!by_itinerary.is_empty())
            .then(|| class.itinerary.or_else(|| Some(world.def("NoItinerary")?.id())))
            .flatten();
        let fallback = itinerary.and_then(|it| by_itinerary.get(&it)).map(source);
        let has_writes = !self.list(main.list).writes.is_empty();
        // The variants of an `ItinRW` count even where the class has writes of its own.
        let sources =
            fallback.into_iter().chain((has_writes || main.rule.is_some()).then_some(main));
        let variants: Vec<_> =
            sources.filter(|it| self.cases.contains_key(&(model, it.list))).collect();
        match variants.is_empty() {
            true => Plan::Fixed(main, fallback.filter(|_| !has_writes)),
            false => Plan::Variant(variants),
        }
    }

    pub(super) fn cases_of(&self, source: Source, model: ModelId) -> &[Case] {
        self.cases.get(&(model, source.list)).map_or(&[], Vec::as_slice)
    }

    /// The definitions of the steps of a write, up to the first that is `Unsupported`.
    pub(super) fn resolve_write<'w>(
        &self,
        world: &'w World,
        write: AccessId,
        model: ModelId,
    ) -> Result<Vec<Record<'w>>, Fault> {
        let mut steps = Vec::new();
        self.follow(write, model, 0, &mut 0, &mut steps)?;
        if steps.is_empty() {
            return Err(Fault::Empty(write));
        }
        let mut definitions = Vec::new();
        for step in steps {
            let definition = world.record(self.definition(step, model)?);
            definitions.push(definition);
            if is_unsupported(definition) {
                break;
            }
        }
        Ok(definitions)
    }

    /// `None` for `ReadDefault`, which needs no definition.
    pub(super) fn resolve_read<'w>(
        &self,
        world: &'w World,
        read: AccessId,
        model: ModelId,
    ) -> Result<Option<Record<'w>>, Fault> {
        match self.definition(read, model) {
            Err(Fault::Undefined(_))
                if world.record(self.record_of(read)).name() == "ReadDefault" =>
            {
                Ok(None)
            }
            found => found.map(|id| Some(world.record(id))),
        }
    }

    /// Goes through aliases and sequences.
    fn follow(
        &self,
        id: AccessId,
        model: ModelId,
        depth: usize,
        count: &mut usize,
        steps: &mut Vec<AccessId>,
    ) -> Result<(), Fault> {
        *count += 1;
        let is_too_much = |count: usize| depth == DEPTH_LIMIT || count > STEP_LIMIT;
        let applies = |alias: &Alias| [Owner::Unset, Owner::Model(model)].contains(&alias.owner);
        match (self.sole_alias(id, applies)?, &self.accesses[id].form) {
            (Some(_), _) if is_too_much(*count) => return Err(Fault::Runaway(id)),
            (Some(alias), _) => self.follow(alias.to, model, depth + 1, count, steps)?,
            (None, Form::Sequence { writes, repeat }) => {
                for _ in (0..*repeat).take_while(|_| !writes.is_empty()) {
                    if is_too_much(*count) {
                        return Err(Fault::Runaway(id));
                    }
                    writes
                        .iter()
                        .try_for_each(|&it| self.follow(it, model, depth + 1, count, steps))?;
                }
            }
            (None, _) => steps.push(id),
        }
        Ok(())
    }

    fn sole_alias(
        &self,
        id: AccessId,
        applies: impl Fn(&Alias) -> bool,
    ) -> Result<Option<&Alias>, Fault> {
        let mut aliases = self.accesses[id].aliases.iter().filter(|alias| applies(alias));
        match (aliases.next(), aliases.next()) {
            (Some(first), Some(second)) => {
                Err(Fault::TwoAliases(id, [first.record, second.record]))
            }
            (only, _) => Ok(only),
        }
    }

    /// Here LLVM chooses an alias by the model of what it leads to, rather than by its own.
    fn definition(&self, id: AccessId, model: ModelId) -> Result<RecordId, Fault> {
        let is_defined = |id: AccessId| matches!(self.accesses[id].form, Form::Defined);
        if is_defined(id) {
            return Ok(self.record_of(id));
        }
        let owner = |alias: &Alias| self.accesses[alias.to].owner;
        if let Some(&alias) = self.accesses[id].aliases.iter().find(|it| owner(it) == Owner::Absent)
        {
            return Err(Fault::BareAlias(alias));
        }
        let alias =
            self.sole_alias(id, |it| [Owner::Unset, Owner::Model(model)].contains(&owner(it)))?;
        if let Some(alias) = alias.filter(|alias| is_defined(alias.to)) {
            return Ok(self.record_of(alias.to));
        }
        let of = |id: AccessId| self.models[model].definitions.get(&self.record_of(id)).copied();
        match (of(id), alias.and_then(|alias| of(alias.to))) {
            (Some(own), Some(other)) => Err(Fault::DefinedTwice(id, [own, other])),
            (own, other) => own.or(other).ok_or(Fault::Undefined(id)),
        }
    }

    pub(super) fn check_definitions(&self, world: &World) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut checked = FxHashSet::default();
        for model in (0..self.models.len()).filter(|&model| self.models[model].has_tables) {
            let mut audit = Audit {
                schedules: self,
                world,
                model,
                ends_reads: vec![None; self.accesses.len()],
                undefined: Map::default(),
                checked: &mut checked,
                findings: &mut findings,
                has_run_away: false,
            };
            audit.run();
            if audit.has_run_away {
                break;
            }
        }
        findings
    }
}

pub(super) fn is_unsupported(definition: Record) -> bool {
    definition.bit("Unsupported") == Some(true)
}

/// The fields that say when each resource is taken and given back. LLVM 18 renamed them.
pub(super) fn cycle_fields(definition: Record) -> [&'static str; 2] {
    match definition.get("ResourceCycles") {
        Some(_) => ["StartAtCycles", "ResourceCycles"],
        None => ["AcquireAtCycles", "ReleaseAtCycles"],
    }
}

/// Visits each read and write that one model needs, once.
struct Audit<'a> {
    schedules: &'a Schedules,
    world: &'a World,
    model: ModelId,
    /// For those that were visited: whether it is an `Unsupported` read, after which LLVM stops.
    ends_reads: Vec<Option<bool>>,
    /// With the place that first needs it.
    undefined: Map<RecordId, Site>,
    /// The definitions that were checked, in any model.
    checked: &'a mut FxHashSet<RecordId>,
    findings: &'a mut Vec<Finding>,
    has_run_away: bool,
}

impl Audit<'_> {
    fn run(&mut self) {
        let Self { schedules, model, .. } = *self;
        let mut seen = FxHashSet::default();
        for class in &schedules.classes {
            match schedules.plan(self.world, class, model) {
                Plan::Fixed(main, fallback) => {
                    for source in std::iter::once(main)
                        .chain(fallback)
                        .filter(|it| seen.insert((it.list, false)))
                    {
                        let list = schedules.list(source.list);
                        self.visit(source, list.writes.iter(), list.reads.iter());
                    }
                }
                Plan::Variant(sources) => {
                    for source in sources.into_iter().filter(|it| seen.insert((it.list, true))) {
                        for case in schedules.cases_of(source, model) {
                            self.visit(
                                source,
                                case.writes.iter().flatten(),
                                case.reads.iter().flatten(),
                            );
                        }
                    }
                }
            }
        }
        if !self.undefined.is_empty() && !schedules.models[model].has_gaps {
            self.report_undefined();
        }
    }

    fn visit<'i>(
        &mut self,
        source: Source,
        writes: impl Iterator<Item = &'i AccessId>,
        reads: impl Iterator<Item = &'i AccessId>,
    ) {
        let Self { schedules, world, model, .. } = *self;
        for &write in writes {
            if self.has_run_away || self.ends_reads[write].replace(false).is_some() {
                continue;
            }
            match schedules.resolve_write(world, write, model) {
                Ok(steps) => {
                    steps.into_iter().for_each(|step| self.check_write(step, source, write))
                }
                Err(fault) => self.report(fault, source, write),
            }
        }
        for &read in reads {
            let is_last = self.ends_reads[read].unwrap_or_else(|| {
                let found = schedules.resolve_read(world, read, model);
                let found = found.map_err(|fault| self.report(fault, source, read)).ok().flatten();
                let fields = ["Cycles", "CycleTunables", "Unsupported"];
                self.findings.extend(
                    found.into_iter().flat_map(|it| unset_fields(it, &fields, TABLE_WRITER)),
                );
                found.is_some_and(is_unsupported)
            });
            self.ends_reads[read] = Some(is_last);
            if is_last {
                break;
            }
        }
    }

    /// Where `source` names `access`, or else all of its list.
    fn site(&self, source: Source, access: AccessId) -> Site {
        let whole = match source.rule {
            Some(rule) => Site::field(rule, "OperandReadWrites"),
            None => self.schedules.lists[source.list].clone(),
        };
        let field = whole.field.as_deref().unwrap_or_default();
        let access = self.schedules.record_of(access);
        let position = self.world.record(whole.record).defs(field).position(|it| it.id() == access);
        match position {
            Some(position) => whole.child(position),
            None => whole,
        }
    }

    fn check_write(&mut self, definition: Record, source: Source, write: AccessId) {
        let schedules = self.schedules;
        if is_unsupported(definition) || definition.is_broken() {
            return;
        }
        if !matches!(schedules.owner(definition), Owner::Unset | Owner::Unused) {
            for resource in definition.defs("ProcResources") {
                if !schedules.models[self.model].resources.contains(&resource.id()) {
                    let listed = Site::field(definition.id(), "ProcResources");
                    let finding =
                        schedules.foreign_resource(resource, self.model, self.site(source, write));
                    self.findings
                        .extend(finding.map(|it| it.with_note(listed, "the write uses it here")));
                    break;
                }
            }
        }
        if self.checked.insert(definition.id()) {
            let [acquire, release] = cycle_fields(definition);
            let fields = [
                "Latency",
                "NumMicroOps",
                "BeginGroup",
                "EndGroup",
                "SingleIssue",
                "RetireOOO",
                "Unsupported",
                acquire,
                release,
            ];
            self.findings.extend(unset_fields(definition, &fields, TABLE_WRITER));
            self.findings.extend(check_cycles(definition).map(|it| it.rejected_by(TABLE_WRITER)));
        }
    }

    fn report(&mut self, fault: Fault, source: Source, access: AccessId) {
        let Self { schedules, world, .. } = *self;
        let name = |id| describe(world, schedules.record_of(id));
        let model = || schedules.model_name(world, self.model);
        let finding = match fault {
            Fault::Undefined(id) => {
                let (record, site) = (schedules.record_of(id), self.site(source, access));
                if !world.record(record).is_broken() {
                    self.undefined.entry(record).or_insert(site);
                }
                return;
            }
            Fault::TwoAliases(id, [first, second]) => {
                let message = format!("{} already has an alias for {}", model(), name(id));
                Finding::new(&codes::OVERLAP, Site::field(second, "MatchRW"), message)
                    .with_note(Site::field(first, "MatchRW"), "the other is here")
            }
            Fault::DefinedTwice(id, [own, other]) => {
                let message = format!("{} defines both {} and its alias", model(), name(id));
                Finding::new(&codes::OVERLAP, Site::record(own), message)
                    .with_note(Site::record(other), "the alias is defined here")
            }
            Fault::BareAlias(alias) => {
                let message = format!(
                    "LLVM cannot tell which model {} is for; use a `SchedWriteRes`, \
                     `SchedReadAdvance`, sequence or variant",
                    name(alias.to)
                );
                Finding::new(&codes::BAD_ALIAS, Site::field(alias.record, "AliasRW"), message)
            }
            Fault::Empty(id) => {
                let message = format!("{} stands for no write at all", name(id));
                Finding::new(&codes::BAD_VARIANT, Site::record(schedules.record_of(id)), message)
            }
            Fault::Runaway(id) => {
                self.has_run_away = true;
                schedules.runaway(world, id)
            }
        };
        self.findings.push(finding.rejected_by(TABLE_WRITER));
    }

    /// A rule is to blame for what it names. For what the instructions name, the model is.
    fn report_undefined(&mut self) {
        const NOTES: usize = 5;
        let Self { schedules, world, model, .. } = *self;
        let message = |missing: &[RecordId]| {
            let is_write = |&id: &RecordId| world.record(id).is_a("SchedWrite");
            let cure = match (missing.iter().any(is_write), missing.iter().all(is_write)) {
                _ if missing.iter().all(|&id| world.record(id).is_a("SchedVariant")) => "arms",
                (_, true) => "`WriteRes` or `SchedAlias`",
                (false, _) => "`ReadAdvance` or `SchedAlias`",
                (true, false) => "`WriteRes` or `ReadAdvance`",
            };
            let model = schedules.model_name(world, model);
            format!("{model} has no {cure} for {}", describe_all(world, missing))
        };
        let at_model = Site::record(schedules.models[model].record);
        // What none of several models defines is new, and so is the instruction that names it.
        let is_new = |missing: RecordId| {
            let definers =
                [("WriteRes", "WriteType"), ("ReadAdvance", "ReadType"), ("SchedAlias", "MatchRW")];
            let defines = |&(class, field): &(&str, &str)| {
                world
                    .derived_in_order(class)
                    .any(|it| it.def(field).is_some_and(|it| it.id() == missing))
            };
            schedules.models.len() > 2 && !definers.iter().any(defines)
        };
        let is_own =
            |missing, site: &Site| site.field.as_deref() == Some("SchedRW") && !is_new(missing);
        let (own, of_rules): (Vec<_>, Vec<_>) =
            self.undefined.iter().partition(|(missing, site)| is_own(**missing, site));
        let mut findings: Vec<_> = (of_rules.into_iter())
            .map(|(&missing, site)| {
                Finding::new(&codes::MISSING_RESOURCES, site.clone(), message(&[missing]))
                    .with_note(Site::record(missing), "it is defined here")
                    .with_note(at_model.clone(), "the model is here")
            })
            .collect();
        if !own.is_empty() {
            let missing: Vec<_> = own.iter().map(|(id, _)| **id).collect();
            let finding = Finding::new(&codes::MISSING_RESOURCES, at_model, message(&missing));
            findings.push(own.into_iter().take(NOTES).fold(finding, |finding, (&id, site)| {
                finding.with_note(site.clone(), format!("this needs {}", describe(world, id)))
            }));
        }
        self.findings.extend(findings.into_iter().map(|it| it.rejected_by(TABLE_WRITER)));
    }
}

fn check_cycles(definition: Record) -> Option<Finding> {
    let fields @ [acquire, release] = cycle_fields(definition);
    let site = |field| Site::field(definition.id(), field);
    let count = definition.list("ProcResources").len();
    for field in fields {
        let given = definition.list(field).len();
        if given != 0 && given != count {
            let message = format!(
                "`{field}` needs one entry for each resource, but has {given} for {}",
                counted(count, "resource", "resources")
            );
            let finding = Finding::new(&codes::BAD_CYCLES, site(field), message);
            return Some(finding.with_note(site("ProcResources"), "the resources are here"));
        }
    }
    (0..count).find_map(|index| {
        let [from, to] =
            fields.map(|field| definition.list(field).get(index).and_then(|it| it.int()));
        let (start, end) = (from.unwrap_or(0), to.unwrap_or(1));
        let message = match () {
            _ if start < 0 => format!("a resource cannot be acquired at cycle {start}"),
            _ if start > end => {
                format!("this resource is acquired at cycle {start}, but released at {end}")
            }
            _ => return None,
        };
        let field = if from.is_some() { acquire } else { release };
        Some(Finding::new(&codes::BAD_CYCLES, site(field).child(index), message))
    })
}
