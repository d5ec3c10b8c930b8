//! The resources of each model, and the records that say how reads and writes use them.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{AccessId, Form, ModelId, Owner, READERS, Schedules, TABLE_WRITER, codes, describe};
use crate::Finding;
use crate::backends::required::{is_before_llvm, unset_fields};
use evaluate::{Record, RecordId, World};
use names::locate::Site;

impl Schedules {
    pub(super) fn read_resources(&mut self, world: &World) {
        let mut added = FxHashSet::default();
        for (record, model) in self.borrowed_definitions() {
            self.add_definition(world.record(record), model, &mut added);
        }
        for (class, subject) in [("WriteRes", "WriteType"), ("ReadAdvance", "ReadType")] {
            for record in world.derived_in_order(class) {
                self.findings.extend(unset_fields(record, &[subject], READERS));
                let Some(model) = self.required_owner(record) else { continue };
                self.add_definition(record, model, &mut added);
                match record.def(subject) {
                    Some(access) => self.define(access, record, model, (class, subject)),
                    None => self.models[model].has_gaps = true,
                }
            }
        }
        for class in ["SchedWriteRes", "SchedReadAdvance"] {
            for record in world.derived_in_order(class) {
                if let Owner::Model(model) = self.owner(record) {
                    self.add_definition(record, model, &mut added);
                }
            }
        }
        for class in ["ProcResGroup", "ProcResourceUnits"] {
            for record in world.derived_in_order(class) {
                if let Owner::Model(model) = self.owner(record) {
                    self.models[model].resources.insert(record.id());
                }
            }
        }
    }

    /// A model takes over what its `ItinRW`s and variants name, whichever model that belongs to.
    fn borrowed_definitions(&self) -> Vec<(RecordId, ModelId)> {
        let mut pending: Vec<(AccessId, ModelId)> = Vec::new();
        for rule in self.models.values().flat_map(|model| model.by_itinerary.values()) {
            let list = self.list(rule.list);
            pending.extend(list.writes.iter().chain(&list.reads).map(|&it| (it, rule.model)));
        }
        for (&(model, _), cases) in &self.cases {
            let operands = cases.iter().flat_map(|case| case.writes.iter().chain(&case.reads));
            pending.extend(operands.filter(|it| it.len() == 1).map(|it| (it[0], model)));
        }
        let mut seen = FxHashSet::default();
        let mut steps = 0;
        while let Some((id, model)) = pending.pop() {
            if !seen.insert((id, model)) {
                continue;
            }
            for alias in &self.accesses[id].aliases {
                let model = if let Owner::Model(own) = alias.owner { own } else { model };
                let mut parts = Vec::new();
                if self.flatten(alias.to, 0, &mut steps, &mut parts).is_ok() {
                    pending.extend(parts.into_iter().map(|part| (part, model)));
                }
            }
        }
        let mut seen: Vec<_> = seen.into_iter().collect();
        seen.retain(|&(id, _)| matches!(self.accesses[id].form, Form::Defined));
        seen.sort_unstable();
        seen.into_iter().map(|(id, model)| (self.record_of(id), model)).collect()
    }

    fn define(
        &mut self,
        access: Record,
        record: Record,
        model: ModelId,
        (class, subject): (&str, &'static str),
    ) {
        let world = record.world();
        let first = *self.models[model].definitions.entry(access.id()).or_insert(record.id());
        // Older versions notice only if the read or write is in use.
        if first != record.id()
            && (!is_before_llvm(world, 20) || self.accesses.contains_key(&access.id()))
        {
            let (model, access) = (self.model_name(world, model), describe(world, access.id()));
            let message = format!("{model} already has a `{class}` for {access}");
            let finding = Finding::new(&codes::OVERLAP, Site::field(record.id(), subject), message)
                .with_note(Site::field(first, subject), "the first is here");
            self.findings.push(finding.rejected_by(READERS));
        }
    }

    fn add_definition(
        &mut self,
        record: Record,
        model: ModelId,
        added: &mut FxHashSet<(RecordId, ModelId)>,
    ) {
        if !added.insert((record.id(), model)) {
            return;
        }
        let world = record.world();
        let [resources, writes] = ["ProcResources", "ValidWrites"].map(|it| world.name(it));
        self.findings.extend(unset_fields(record, &["ProcResources", "ValidWrites"], READERS));
        self.models[model].has_tables |= record.get(resources).is_some();
        for (index, kind) in record.defs(resources).enumerate() {
            if !self.models[model].resources.contains(&kind.id()) {
                self.add_resource(
                    kind,
                    model,
                    Site::field(record.id(), "ProcResources").child(index),
                );
            }
        }
        for (index, write) in record.defs(writes).enumerate() {
            if !self.accesses.contains_key(&write.id()) && !is_before_llvm(world, 19) {
                let message = format!(
                    "no instruction has the write {}, so nothing can be forwarded from it",
                    describe(world, write.id())
                );
                let site = Site::field(record.id(), "ValidWrites").child(index);
                self.findings
                    .push(Finding::new(&codes::UNUSED_WRITE, site, message).rejected_by(READERS));
            }
        }
    }

    /// Adds a resource with those that it is part of.
    fn add_resource(&mut self, mut kind: Record, model: ModelId, mut site: Site) {
        while !self.models[model].resources.contains(&kind.id()) && !kind.is_broken() {
            let units = match self.units_of(kind, model) {
                Ok(units) => units,
                Err(message) => {
                    let finding = Finding::new(&codes::BAD_RESOURCE, site, message)
                        .with_note(Site::record(kind.id()), "it is defined here");
                    self.models[model].resources.insert(kind.id());
                    return self.findings.push(finding.rejected_by(READERS));
                }
            };
            let is_new = self.models[model].resources.insert(units.id());
            let Some(whole) = units.def("Super").filter(|_| is_new) else { return };
            (kind, site) = (whole, Site::field(units.id(), "Super"));
        }
    }

    fn units_of<'w>(&self, kind: Record<'w>, model: ModelId) -> Result<Record<'w>, String> {
        let world = kind.world();
        let is_own = |record: &Record| {
            record.def("SchedModel").is_some_and(|it| it.id() == self.models[model].record)
        };
        let is_group = kind.is_a("ProcResGroup");
        if kind.is_a("ProcResourceUnits") || is_group && is_own(&kind) {
            return Ok(kind);
        }
        let (name, model) = (describe(world, kind.id()), self.model_name(world, model));
        let field = world.name("Kind");
        let mut units = (world.derived_in_order("ProcResourceUnits"))
            .filter(|units| units.def(field) == Some(kind) && is_own(units));
        match (units.next(), units.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => Err(format!("{model} has several `ProcResourceUnits` of {name}")),
            _ if is_group => Err(format!("the group {name} does not belong to {model}")),
            _ => Err(format!("{model} has no units of {name}; make it a `ProcResource`")),
        }
    }

    pub(super) fn check_resources(&self, world: &World) -> Vec<Finding> {
        let mut findings = self.check_extras(world);
        for (id, model) in self.models.values().enumerate() {
            let resources: Vec<_> = model.resources.iter().map(|&it| world.record(it)).collect();
            findings.extend(check_groups(&resources));
            if model.has_tables {
                for &resource in resources.iter().filter(|it| !it.is_broken()) {
                    let fields = ["BufferSize", "NumUnits", "Resources"];
                    findings.extend(unset_fields(resource, &fields, TABLE_WRITER));
                    findings.extend(self.check_parts(resource, id));
                }
            } else if let Some(first) = resources.first().filter(|_| !model.has_gaps) {
                let name = self.model_name(world, id);
                let message = format!("{name} has resources, but no `WriteRes` or `SchedWriteRes`");
                let finding =
                    Finding::new(&codes::BAD_RESOURCE, Site::record(model.record), message)
                        .with_note(Site::record(first.id()), "this resource belongs to it");
                findings.push(finding.rejected_by(TABLE_WRITER));
            }
        }
        findings
    }

    /// The members of a group, and what a resource is part of, must be units of the same model.
    fn check_parts(&self, resource: Record, model: ModelId) -> Vec<Finding> {
        let world = resource.world();
        let site = |field| Site::field(resource.id(), field);
        let members = resource.defs("Resources").enumerate();
        let members = members.filter(|(_, member)| member.int("NumUnits") > Some(0));
        let mut findings: Vec<_> = (members
            .map(|(index, it)| (site("Resources").child(index), it)))
        .chain(
            resource
                .def("Super")
                .filter(|it| it.is_a("ProcResourceUnits"))
                .map(|it| (site("Super"), it)),
        )
        .filter_map(|(site, part)| self.foreign_resource(part, model, site))
        .collect();
        if let Some(whole) = resource.def("Super").filter(|it| !it.is_broken()) {
            let name = describe(world, whole.id());
            let message = match whole.is_a("ProcResourceUnits") {
                false => format!("`Super` must be a `ProcResource`, and {name} is not"),
                true if whole == resource => format!("{name} cannot be part of itself"),
                true => return findings,
            };
            let finding = Finding::new(&codes::BAD_RESOURCE, site("Super"), message);
            findings.push(finding.rejected_by(TABLE_WRITER));
        }
        findings
    }

    pub(super) fn foreign_resource(
        &self,
        resource: Record,
        model: ModelId,
        site: Site,
    ) -> Option<Finding> {
        let world = resource.world();
        (!self.models[model].resources.contains(&resource.id()) && !resource.is_broken()).then(
            || {
                let (name, model) = (describe(world, resource.id()), self.model_name(world, model));
                Finding::new(
                    &codes::BAD_RESOURCE,
                    site,
                    format!("{name} is not a resource of {model}"),
                )
                .with_note(Site::record(resource.id()), "it is defined here")
                .rejected_by(TABLE_WRITER)
            },
        )
    }

    /// What only `llvm-mca` uses.
    fn check_extras(&self, world: &World) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mistake = |site, message: String| {
            Finding::new(&codes::BAD_RESOURCE, site, message).rejected_by(READERS)
        };
        for class in ["RetireControlUnit", "LoadQueue", "StoreQueue"] {
            let mut firsts = FxHashMap::default();
            for record in world.derived_in_order(class) {
                let fields = ["ReorderBufferSize", "MaxRetirePerCycle", "QueueDescriptor"];
                findings.extend(unset_fields(record, &fields, TABLE_WRITER));
                let Owner::Model(model) = self.owner(record) else { continue };
                let first = *firsts.entry(model).or_insert(record.id());
                if first != record.id() {
                    let message =
                        format!("{} already has a `{class}`", self.model_name(world, model));
                    let finding = mistake(Site::record(record.id()), message);
                    findings.push(finding.with_note(Site::record(first), "the first is here"));
                }
            }
        }
        for file in world.derived_in_order("RegisterFile") {
            let fields = [
                "NumPhysRegs",
                "RegClasses",
                "RegCosts",
                "AllowMoveElimination",
                "MaxMovesEliminatedPerCycle",
                "AllowZeroMoveEliminationOnly",
            ];
            findings.extend(unset_fields(file, &fields, READERS));
            if file.int("NumPhysRegs") == Some(0) {
                let message = "a register file needs at least one physical register".to_owned();
                findings.push(mistake(Site::field(file.id(), "NumPhysRegs"), message));
            }
        }
        findings
    }
}

/// Two groups that share a unit must both lie within some group.
fn check_groups(resources: &[Record]) -> Vec<Finding> {
    let groups: Vec<_> = resources.iter().filter(|it| it.is_a("ProcResGroup")).collect();
    let mut holders = FxHashMap::<_, FixedBitSet>::default();
    for (index, group) in groups.iter().enumerate() {
        for member in group.defs("Resources") {
            holders
                .entry(member.id())
                .or_insert_with(|| FixedBitSet::with_capacity(groups.len()))
                .insert(index);
        }
    }
    let combined = |group: &Record, combine: fn(&mut FixedBitSet, &FixedBitSet)| {
        let mut sets = group.defs("Resources").map(|member| &holders[&member.id()]);
        let mut all = sets.next().cloned().unwrap_or_default();
        sets.for_each(|set| combine(&mut all, set));
        all
    };
    let around: Vec<_> =
        groups.iter().map(|it| combined(it, FixedBitSet::intersect_with)).collect();
    let clash = |(index, group): (usize, &&Record)| {
        let touched = combined(group, FixedBitSet::union_with);
        let is_apart = |&other: &usize| other < index && around[index].is_disjoint(&around[other]);
        let other = groups[touched.ones().find(is_apart)?];
        let [name, other_name] = [group, other].map(|it| describe(it.world(), it.id()));
        let message = format!(
            "{name} shares a unit with {other_name}, so some group must hold all units of both"
        );
        let finding =
            Finding::new(&codes::BAD_RESOURCE, Site::field(group.id(), "Resources"), message)
                .with_note(Site::field(other.id(), "Resources"), "the other group is here");
        Some(finding.rejected_by(READERS))
    };
    groups.iter().enumerate().filter_map(clash).collect()
}
