//! Reads the models, the reads and writes, and their aliases.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Access, AccessId, Alias, Arm, Depth, Form, List, ListId, Model, ModelId, Owner, READERS, Rule,
    Schedules, codes, describe,
};
use crate::Finding;
use crate::backends::required::unset_fields;
use evaluate::{Record, RecordId, World};
use names::locate::Site;

/// The classes whose records belong to a model, and whether they must say to which.
const OWNED: [(&str, bool); 12] = [
    ("InstRW", true),
    ("ItinRW", true),
    ("WriteRes", true),
    ("SchedWriteRes", true),
    ("ReadAdvance", true),
    ("RegisterFile", true),
    ("RetireControlUnit", true),
    ("MemoryQueue", true),
    ("STIPredicate", true),
    ("SchedReadAdvance", false),
    ("ProcResGroup", false),
    ("ProcResourceUnits", false),
];

const MODEL_FIELDS: [&str; 11] = [
    "IssueWidth",
    "MicroOpBufferSize",
    "LoopMicroOpBufferSize",
    "LoadLatency",
    "HighLatency",
    "MispredictPenalty",
    "Itineraries",
    "PostRAScheduler",
    "CompleteModel",
    "UnsupportedFeatures",
    "EnableIntervals",
];

impl Schedules {
    pub(super) fn read_models(&mut self, world: &World) {
        let Some(no_model) = world.def("NoSchedModel") else { return };
        self.add_model(no_model.id(), no_model, None);
        for processor in world.derived_in_order("Processor") {
            self.findings.extend(unset_fields(processor, &["SchedModel", "ProcItin"], READERS));
            let Some(model) = processor.def("SchedModel") else {
                self.has_unknown_model = true;
                continue;
            };
            let has_entries = |itineraries: &Record| !itineraries.list("IID").is_empty();
            let id = match processor.def("ProcItin").filter(has_entries) {
                Some(own) => self.add_model(own.id(), model, Some(own)),
                None => {
                    self.add_model(model.id(), model, model.def("Itineraries").filter(has_entries))
                }
            };
            self.model_of.insert(processor.id(), id);
        }
    }

    fn add_model(&mut self, key: RecordId, record: Record, itineraries: Option<Record>) -> ModelId {
        self.models.get_index_of(&key).unwrap_or_else(|| {
            self.findings.extend(unset_fields(record, &MODEL_FIELDS, READERS));
            let model = Model {
                record: record.id(),
                itineraries: itineraries.map(Record::id),
                definitions: FxHashMap::default(),
                has_tables: false,
                resources: Default::default(),
                by_itinerary: Default::default(),
                has_gaps: record.is_broken(),
            };
            self.models.insert_full(key, model).0
        })
    }

    pub(super) fn owner(&self, record: Record) -> Owner {
        match record.get("SchedModel").map(|value| value.def()) {
            None => Owner::Absent,
            Some(None) => Owner::Unset,
            Some(Some(model)) => {
                self.models.get_index_of(&model.id()).map_or(Owner::Unused, Owner::Model)
            }
        }
    }

    /// The model of a record that needs one. If it names none, any model may be the one that lacks it.
    pub(super) fn required_owner(&mut self, record: Record) -> Option<ModelId> {
        match self.owner(record) {
            Owner::Model(model) => {
                self.models[model].has_gaps |= record.is_broken();
                Some(model)
            }
            Owner::Unused => None,
            Owner::Unset | Owner::Absent => {
                self.models.values_mut().for_each(|model| model.has_gaps = true);
                None
            }
        }
    }

    pub(super) fn check_owners(&mut self, world: &World, depth: Depth) {
        let (rules, others) = OWNED.split_at(1);
        let owned = match depth {
            Depth::Instructions => &[],
            Depth::Rules => rules,
            Depth::Whole => others,
        };
        for &(class, is_required) in owned {
            let records = world.derived_in_order(class).filter(|it| !it.is_broken());
            let owners: Vec<_> = records.map(|it| (it, self.owner(it))).collect();
            // A forgotten `let` affects a run of records, and is one mistake.
            for run in owners.chunk_by(|left, right| left.1 == Owner::Unset && right.1 == left.1) {
                let (record, owner) = run[0];
                if let Owner::Model(_) = owner {
                    continue;
                }
                let site = Site::field(record.id(), "SchedModel");
                let finding = match (owner, record.def("SchedModel")) {
                    (Owner::Unset, _) if is_required => {
                        let others = match run.len() - 1 {
                            0 => String::new(),
                            more => format!(", nor do {more} more after it"),
                        };
                        let message = format!(
                            "this `{class}` belongs to no model{others}; put it under \
                             `let SchedModel = ... in`"
                        );
                        Finding::new(&codes::NO_MODEL, site, message)
                    }
                    (Owner::Unused, Some(model))
                        if !self.has_unknown_model && self.unused_models.insert(model.id()) =>
                    {
                        let message = format!(
                            "no processor uses {}, so nothing can belong to it; add a \
                             `ProcessorModel` for it",
                            describe(world, model.id())
                        );
                        Finding::new(&codes::NO_MODEL, Site::record(model.id()), message)
                            .with_note(site, format!("this `{class}` belongs to it"))
                    }
                    _ => continue,
                };
                self.findings.push(finding.rejected_by(READERS));
            }
        }
    }

    /// Marks a read or write as used, with all that it is made of.
    fn access(&mut self, record: Record) -> AccessId {
        let mut pending = Vec::new();
        let id = self.enlist(record, &mut pending);
        while let Some((id, record)) = pending.pop() {
            let fields = ["Writes", "Repeat", "Variants", "Variadic"];
            self.findings.extend(unset_fields(record, &fields, READERS));
            self.accesses[id].form = if record.is_a("WriteSequence") {
                let writes =
                    record.defs("Writes").map(|it| self.enlist(it, &mut pending)).collect();
                Form::Sequence { writes, repeat: record.int("Repeat").unwrap_or(1) }
            } else if record.is_a("SchedVariant") {
                let arms = record.defs("Variants").filter_map(|arm| {
                    self.findings.extend(unset_fields(arm, &["Predicate", "Selected"], READERS));
                    let selected = arm.defs("Selected").map(|it| self.enlist(it, &mut pending));
                    let selected = selected.collect();
                    Some(Arm { record: arm.id(), predicate: arm.def("Predicate")?.id(), selected })
                });
                let is_variadic = record.bit("Variadic") == Some(true);
                Form::Variant { arms: arms.collect(), is_variadic }
            } else if record.is_a("SchedWriteRes") || record.is_a("SchedReadAdvance") {
                Form::Defined
            } else {
                Form::Plain
            };
        }
        id
    }

    fn enlist<'w>(
        &mut self,
        record: Record<'w>,
        pending: &mut Vec<(AccessId, Record<'w>)>,
    ) -> AccessId {
        self.accesses.get_index_of(&record.id()).unwrap_or_else(|| {
            let access =
                Access { form: Form::Plain, owner: self.owner(record), aliases: Vec::new() };
            let (id, _) = self.accesses.insert_full(record.id(), access);
            pending.push((id, record));
            id
        })
    }

    pub(super) fn read_list(&mut self, record: Record, field: &'static str) -> ListId {
        let write = record.world().name("SchedWrite");
        let mut list = List::default();
        for element in record.defs(field) {
            let side = if element.is_a(write) { &mut list.writes } else { &mut list.reads };
            side.push(self.access(element));
        }
        let entry = self.lists.entry(list);
        let id = entry.index();
        entry.or_insert_with(|| Site::field(record.id(), field));
        id
    }

    pub(super) fn read_itinerary_rules(&mut self, world: &World) {
        let used: FxHashSet<_> = self.classes.iter().map(|class| class.itinerary).collect();
        for record in world.derived("ItinRW") {
            let fields = ["OperandReadWrites", "MatchedItinClasses"];
            self.findings.extend(unset_fields(record, &fields, READERS));
            let list = self.read_list(record, "OperandReadWrites");
            let Some(model) = self.required_owner(record) else { continue };
            self.models[model].has_tables = true;
            for (index, class) in record.defs("MatchedItinClasses").enumerate() {
                let key = Some(class.id()).filter(|_| class.name() != "NoItinerary");
                if !used.contains(&key) {
                    continue;
                }
                let rule = Rule { record: record.id(), model, list };
                let first =
                    self.models[model].by_itinerary.entry(class.id()).or_insert(rule).record;
                if first != record.id() {
                    let message = format!(
                        "{} already has an `ItinRW` for `{}`",
                        self.model_name(world, model),
                        class.name()
                    );
                    let site = Site::field(record.id(), "MatchedItinClasses").child(index);
                    let finding = Finding::new(&codes::OVERLAP, site, message).with_note(
                        Site::field(first, "MatchedItinClasses"),
                        "it is also listed here",
                    );
                    self.findings.push(finding.rejected_by(READERS));
                }
            }
        }
    }

    pub(super) fn read_aliases(&mut self, world: &World) {
        let mut aliases = Vec::new();
        for record in world.derived("SchedAlias") {
            self.findings.extend(unset_fields(record, &["MatchRW", "AliasRW"], READERS));
            let (Some(from), Some(to)) = (record.def("MatchRW"), record.def("AliasRW")) else {
                self.required_owner(record);
                continue;
            };
            let (class, kind) = if from.is_a("SchedWrite") {
                ("SchedWrite", "write")
            } else {
                ("SchedRead", "read")
            };
            if to.is_a(class) {
                let alias =
                    Alias { record: record.id(), owner: self.owner(record), to: self.access(to) };
                aliases.push((from, alias));
                continue;
            }
            if let Owner::Model(model) = self.owner(record) {
                self.models[model].has_gaps = true;
            }
            if !to.is_broken() && !from.is_broken() {
                let [from, to] = [from, to].map(|it| describe(world, it.id()));
                let message =
                    format!("{from} is a {kind}, so its alias must be one, but {to} is not");
                let site = Site::field(record.id(), "AliasRW");
                self.findings
                    .push(Finding::new(&codes::BAD_ALIAS, site, message).rejected_by(READERS));
            }
        }

        // LLVM notices a chain of aliases only if it meets them in this order.
        let mut targets = FxHashMap::default();
        for (from, alias) in aliases {
            targets.entry(alias.to).or_insert(alias.record);
            let Some(id) = self.accesses.get_index_of(&from.id()) else { continue };
            let Some(&first) = targets.get(&id) else {
                self.accesses[id].aliases.push(alias);
                continue;
            };
            if let Owner::Model(model) = alias.owner {
                self.models[model].has_gaps = true;
            }
            let name = describe(world, from.id());
            let message = format!("{name} is itself an alias, so it cannot have one");
            let finding =
                Finding::new(&codes::BAD_ALIAS, Site::field(alias.record, "MatchRW"), message)
                    .with_note(Site::field(first, "AliasRW"), "it is made an alias here");
            self.findings.push(finding.rejected_by(READERS));
        }
    }
}
