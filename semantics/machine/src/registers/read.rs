//! Reads the records of registers, subregister indices and classes, and numbers them as LLVM does.

use rustc_hash::FxHashSet;

use super::sets::Evaluator;
use super::{BitRange, ClassSize, DeclaredIndex, Register, RegisterClass, Registers};
use crate::finding::{Finding, counted};
use crate::sets::Sets;
use crate::{
    ByMode, HwModes, ModeId, RegisterClassId, RegisterId, SubRegIndexId, ValueTypes, codes,
};
use evaluate::{Record, Value, World};
use names::locate::Site;

impl Registers {
    /// Reads what is declared, and infers nothing yet.
    pub fn read(world: &World, modes: &HwModes, types: &ValueTypes) -> Self {
        let mut this = Self { mode_count: modes.len(), ..Self::default() };
        this.read_indices(world, modes);
        this.read_registers(world);

        let mut sets = Evaluator::new(&mut this);
        let tuples = world.derived("RegisterTuples");
        for &record in tuples.iter().chain(&world.derived("CalleeSavedRegs")) {
            let set = sets.record(record, &Site::record(record.id()));
            sets.registers.sets.insert(record.id(), set.to_vec());
            if let Some(others) = record.get("OtherPreserved").filter(|it| it.dag().is_some()) {
                sets.evaluate(others, &Site::field(record.id(), "OtherPreserved"));
            }
        }
        for (index, record) in world.derived("RegisterClass").into_iter().enumerate() {
            let class = read_class(record, &mut sets, modes, types);
            sets.registers.class_ids.insert(record.id(), RegisterClassId::from_index(index));
            sets.registers.classes.push(class);
        }
        for table in world.derived_in_order("RegClassByHwMode") {
            let classes = modes.select(table, |class| this.class_of(class.id()));
            this.classes_by_mode.insert(table.id(), classes);
        }

        this.renumber(&this.llvm_order(world, &tuples));
        this.classes_of = vec![Vec::new(); this.registers.len()];
        for (index, class) in this.classes.iter().enumerate() {
            for member in &class.members {
                this.classes_of[member.index()].push(RegisterClassId::from_index(index));
            }
        }
        this.legal_types = super::distinct_types(this.classes.iter());
        this
    }

    fn read_indices(&mut self, world: &World, modes: &HwModes) {
        let records = world.derived("SubRegIndex");
        let ids = (0..records.len()).map(SubRegIndexId::from_index);
        self.index_ids = records.iter().map(|record| record.id()).zip(ids).collect();
        for record in records {
            let listed = |field| -> Vec<_> {
                record.defs(field).filter_map(|index| self.index_of(index.id())).collect()
            };
            let (composed_of, mut covered_by) =
                (listed("ComposedOf"), listed("CoveringSubRegIndices"));
            let mut reject = |field, message: &str| {
                let site = Site::field(record.id(), field);
                self.findings.push(Finding::new(&codes::BAD_SUBREGISTER_INDEX, site, message));
            };
            if !matches!(composed_of.len(), 0 | 2) {
                reject("ComposedOf", "`ComposedOf` takes two indices: the outer, then the inner");
            }
            if covered_by.len() == 1 {
                reject(
                    "CoveringSubRegIndices",
                    "`CoveringSubRegIndices` takes at least two indices",
                );
                covered_by.clear();
            }
            self.indices.push(DeclaredIndex {
                name: record.name().into_owned(),
                record: record.id(),
                ranges: with_default(
                    modes,
                    record.def("SubRegRanges"),
                    read_range,
                    read_range(record),
                ),
                composed_of: composed_of.try_into().ok(),
                covered_by,
            });
        }
    }

    fn read_registers(&mut self, world: &World) {
        let records: Vec<_> = world.derived_in_order("Register").collect();
        let ids = (0..records.len()).map(RegisterId::from_index);
        self.register_ids = records.iter().map(|record| record.id()).zip(ids).collect();
        for record in records {
            self.check_list_lengths(record);
            let pair = |(index, register): (Value, Value)| {
                Some((self.index_of(index.def()?.id())?, self.register_of(register.def()?.id())?))
            };
            let pairs = record.list("SubRegIndices").iter().zip(record.list("SubRegs").iter());
            let register = Register {
                name: record.name().into_owned(),
                record: record.id(),
                is_tuple: false,
                asm_name: record.string("AsmName").unwrap_or_default().to_owned(),
                encoding: record.int("HWEncoding"),
                subregisters: pairs.map_while(pair).collect(),
                aliases: record
                    .defs("Aliases")
                    .filter_map(|alias| self.register_of(alias.id()))
                    .collect(),
                costs: record.list("CostPerUse").iter().filter_map(Value::int).collect(),
                is_covered: record.bit("CoveredBySubRegs") == Some(true),
                is_artificial: record.bit("isArtificial") == Some(true),
            };
            self.registers.push(register);
        }
    }

    fn check_list_lengths(&mut self, register: Record) {
        let (indices, subregisters) = (register.list("SubRegIndices"), register.list("SubRegs"));
        if indices.len() == subregisters.len() || register.is_broken() {
            return;
        }
        let message = format!(
            "`{}` has {} but {}",
            register.name(),
            counted(subregisters.len(), "subregister", "subregisters"),
            counted(indices.len(), "subregister index", "subregister indices"),
        );
        let site = |field| Site::field(register.id(), field);
        let finding = |field| Finding::new(&codes::BAD_SUBREGISTERS, site(field), message);
        self.findings.push(match (indices.len(), subregisters.len()) {
            (0, _) => finding("SubRegs"),
            (_, 0) => finding("SubRegIndices"),
            _ => finding("SubRegIndices").with_note(site("SubRegs"), "the subregisters"),
        });
    }

    /// The declared registers by position and name, then the tuples of each `RegisterTuples`.
    /// A target that gives its registers positions has the tuples sorted in among them.
    fn llvm_order(&self, world: &World, tuples: &[Record]) -> Vec<RegisterId> {
        let mut positions: Vec<i64> = Vec::with_capacity(self.registers.len());
        for register in &self.registers {
            positions.push(match register.subregisters.first().filter(|_| register.is_tuple) {
                Some((_, leader)) => positions[leader.index()],
                None => world.record(register.record).int("PositionOrder").unwrap_or(0),
            });
        }
        let sort = |registers: &mut [RegisterId]| {
            registers.sort_by_cached_key(|&id| (positions[id.index()], name_key(&self[id].name)));
        };
        let mut order: Vec<_> = (0..self.register_ids.len()).map(RegisterId::from_index).collect();
        sort(&mut order);
        let mut placed: FxHashSet<_> = order.iter().copied().collect();
        for record in tuples {
            let start = order.len();
            order.extend(self.sets[&record.id()].iter().filter(|&&tuple| placed.insert(tuple)));
            sort(&mut order[start..]);
        }
        // Tuples whose list was given up after an error.
        order.extend(self.iter().map(|(id, _)| id).filter(|id| !placed.contains(id)));
        if positions.iter().any(|&position| position != 0) {
            sort(&mut order);
        }
        order
    }

    fn renumber(&mut self, order: &[RegisterId]) {
        let mut new_ids = order.to_vec();
        for (position, old) in order.iter().enumerate() {
            new_ids[old.index()] = RegisterId::from_index(position);
        }
        let mut numbered: Vec<_> = new_ids.iter().zip(self.registers.drain(..)).collect();
        numbered.sort_unstable_by_key(|(id, _)| **id);
        self.registers.extend(numbered.into_iter().map(|(_, register)| register));

        let in_registers = self.registers.iter_mut().flat_map(|register| {
            register.subregisters.iter_mut().map(|(_, id)| id).chain(&mut register.aliases)
        });
        let in_classes = self.classes.iter_mut().flat_map(|class| &mut class.members);
        let in_tables = self.register_ids.values_mut().chain(self.sets.values_mut().flatten());
        for id in in_registers.chain(in_classes).chain(in_tables) {
            *id = new_ids[id.index()];
        }
    }
}

/// Orders names by how many runs of letters and digits they have, then by the runs of letters,
/// then by the numbers: `R2`, `R10`, `S1`, `R0_R1`.
fn name_key(name: &str) -> impl Ord {
    let runs =
        name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    let numbers = runs.clone().skip(1).step_by(2).map(|digits| (digits.len(), digits));
    (runs.clone().count(), runs.step_by(2).collect::<Vec<_>>(), numbers.collect::<Vec<_>>())
}

fn read_range(record: Record) -> BitRange {
    // LLVM keeps these in 16 bits, where -1 is the greatest.
    let number = |field| record.int(field).map(|bits| bits as u16).filter(|&bits| bits != u16::MAX);
    BitRange { offset: number("Offset"), size: number("Size") }
}

/// The values of a table by mode, with `default` if the table has none for the default mode.
fn with_default<T: Copy>(
    modes: &HwModes,
    table: Option<Record>,
    read: impl Fn(Record) -> T,
    default: T,
) -> ByMode<T> {
    let table = table.map(|table| modes.select(table, |object| Some(read(object))));
    let entries = table.iter().flat_map(ByMode::iter).map(|(mode, &value)| (mode, value));
    entries.chain([(ModeId::DEFAULT, default)]).collect()
}

fn read_class(
    record: Record,
    sets: &mut Evaluator,
    modes: &HwModes,
    value_types: &ValueTypes,
) -> RegisterClass {
    let bits = |record: Record, field| record.int(field).unwrap_or(0) as u32;
    let types: Vec<_> = record
        .defs("RegTypes")
        .filter_map(|entry| value_types.of_record(entry.id()))
        .cloned()
        .collect();
    let first_type = types.first().and_then(|first| first.iter().next());
    let size = match bits(record, "Size") {
        0 => first_type.map_or(0, |(_, &first)| value_types[first].size),
        size => size,
    };
    let own_size = ClassSize { register: size, spill: size, alignment: bits(record, "Alignment") };
    let table_size = |info: Record| ClassSize {
        register: bits(info, "RegSize"),
        spill: bits(info, "SpillSize"),
        alignment: bits(info, "SpillAlignment"),
    };
    let class = RegisterClass {
        name: record.name().into_owned(),
        record: record.id(),
        types,
        members: sets.record(record, &Site::record(record.id())).to_vec(),
        sizes: with_default(modes, record.def("RegInfos"), table_size, own_size),
        is_allocatable: record.bit("isAllocatable") != Some(false),
        allocation_priority: record.int("AllocationPriority").unwrap_or(0),
        base_class_order: record.int("BaseClassOrder"),
        weight: record.int("Weight"),
        generates_pressure_set: record.bit("GeneratePressureSet") != Some(false),
    };
    if !record.is_broken() {
        check_class(record, &class, sets);
    }
    class
}

fn check_class(record: Record, class: &RegisterClass, sets: &mut Evaluator) {
    let site = |field| Site::field(record.id(), field);
    let mut mistakes = Vec::new();
    if record.get("RegTypes").and_then(Value::list).is_some_and(|types| types.is_empty()) {
        let message = "a register class needs a type; `untyped` with a `Size` will do";
        mistakes.push((site("RegTypes"), message.to_owned()));
    }
    let is_sized = record.int("Size") != Some(0) || record.def("RegInfos").is_some();
    if !is_sized && record.defs("RegTypes").next().is_some_and(|first| first.name() == "iPTR") {
        let message = "`iPTR` has no size for the class to take; give it a `Size`";
        mistakes.push((site("RegTypes").child(0), message.to_owned()));
    }
    // The priority lost a bit when `GlobalPriority` got its own field.
    let highest = if record.get("GlobalPriority").is_some() { 31 } else { 63 };
    if !(0..=highest).contains(&class.allocation_priority) {
        let message = format!("`AllocationPriority` must be from 0 to {highest}");
        mistakes.push((site("AllocationPriority"), message));
    }
    for (position, order) in record.list("AltOrders").iter().enumerate() {
        let site = site("AltOrders").child(position);
        let members: FxHashSet<_> = class.members.iter().collect();
        let stranger = sets.evaluate(order, &site).iter().copied().find(|id| !members.contains(id));
        if let Some(stranger) = stranger.filter(|_| sets.progress.gaps == 0) {
            let name = &sets.registers[stranger].name;
            mistakes
                .push((site, format!("this order has `{name}`, which is not in `{}`", class.name)));
        }
    }
    let finding = |(site, message)| Finding::new(&codes::BAD_REGISTER_CLASS, site, message);
    sets.registers.findings.extend(mistakes.into_iter().map(finding));
}
