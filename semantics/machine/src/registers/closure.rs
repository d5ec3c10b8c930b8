//! Finds every subregister of every register, and an index for each.
//!
//! LLVM names an inferred index after the first register that needs it, so the order in which
//! registers and their parts are visited here is part of the result.

use std::collections::btree_map::{BTreeMap, Entry};

use rustc_hash::FxHashSet;

use super::Registers;
use super::bit_set::BitSet;
use super::hierarchy::{Structure, Unit};
use super::indices::IndexTable;
use crate::finding::Finding;
use crate::{RegisterId, SubRegIndexId, codes};
use names::locate::Site;

/// How many registers may lie one inside the next.
const DEPTH_LIMIT: usize = 64;

pub(super) type Subregister = (SubRegIndexId, RegisterId);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Pending,
    Started,
    Done { height: usize },
}

/// The index of each subregister in one register at a time.
pub(super) struct Names {
    indices: Vec<Option<SubRegIndexId>>,
    named: Vec<RegisterId>,
}

impl Names {
    pub(super) fn new(register_count: usize) -> Self {
        Self { indices: vec![None; register_count], named: Vec::new() }
    }

    pub(super) fn load(&mut self, subregisters: &[Subregister]) {
        for register in self.named.drain(..) {
            self.indices[register.index()] = None;
        }
        for &subregister in subregisters {
            self.add(subregister);
        }
    }

    /// Keeps the first index of a register, and returns it.
    fn add(&mut self, (index, register): Subregister) -> SubRegIndexId {
        self.named.push(register);
        *self.indices[register.index()].get_or_insert(index)
    }

    pub(super) fn get(&self, register: RegisterId) -> Option<SubRegIndexId> {
        self.indices[register.index()]
    }
}

pub(super) struct Closure<'r> {
    registers: &'r Registers,
    pub(super) table: IndexTable,
    pub(super) structures: Vec<Structure>,
    pub(super) units: Vec<Unit>,
    pub(super) findings: Vec<Finding>,
    /// What each register lists, less the entries that are mistakes.
    listed: Vec<Vec<Subregister>>,
    /// Aliasing holds both ways, whichever of the two declares it.
    aliases: Vec<Vec<RegisterId>>,
    visits: Vec<Visit>,
    names: Names,
}

impl<'r> Closure<'r> {
    pub(super) fn compute(registers: &'r Registers) -> Self {
        let count = registers.registers.len();
        let mut this = Self {
            registers,
            table: IndexTable::new(registers),
            structures: vec![Structure::default(); count],
            units: Vec::new(),
            findings: Vec::new(),
            listed: vec![Vec::new(); count],
            aliases: vec![Vec::new(); count],
            visits: vec![Visit::Pending; count],
            names: Names::new(count),
        };
        this.relate_declared_indices();
        for (id, register) in registers.iter() {
            for &alias in &register.aliases {
                this.aliases[id.index()].push(alias);
                this.aliases[alias.index()].push(id);
            }
        }
        for (id, _) in registers.iter() {
            this.visit(id, 0);
        }
        this.table.settle_concatenations();
        this.add_secondary_subregisters();
        for (id, _) in registers.iter().filter(|(_, register)| !register.is_artificial) {
            for &(index, subregister) in &this.structures[id.index()].subregisters {
                this.table.indices[index.index()].is_artificial &=
                    registers[subregister].is_artificial;
            }
        }
        this
    }

    fn relate_declared_indices(&mut self) {
        for (id, declared) in self.table.ids().zip(&self.registers.indices) {
            let Some([outer, inner]) = declared.composed_of else { continue };
            let first = self.table.relate(outer, inner, id);
            if first != id {
                let [outer, inner, other] =
                    [outer, inner, first].map(|index| &self.table[index].name);
                let message = format!("`{inner}` of `{outer}` already has the index `{other}`");
                let site = Site::record(declared.record);
                let other = Site::record(self.registers.indices[first.index()].record);
                let finding = Finding::new(&codes::BAD_SUBREGISTER_INDEX, site, message);
                self.findings.push(finding.with_note(other, "it is defined here"));
            }
        }
    }

    fn visit(&mut self, id: RegisterId, depth: usize) {
        if self.visits[id.index()] != Visit::Pending {
            return;
        }
        self.visits[id.index()] = Visit::Started;
        let height = self.visit_listed(id, depth);
        let listed = self.listed[id.index()].clone();
        let subregisters = self.inherit(&listed);
        self.name(id, &listed, &subregisters);
        self.note_concatenations(&listed);
        self.assign_units(id, &listed);

        let is_split = |(_, part): &Subregister| self.structures[part.index()].has_disjoint_parts;
        self.structures[id.index()].has_disjoint_parts =
            listed.len() > 1 || listed.iter().any(is_split);
        self.structures[id.index()].subregisters = subregisters;
        self.visits[id.index()] = Visit::Done { height };
    }

    /// Completes the subregisters that `id` lists, keeps the sound ones, and returns its height.
    fn visit_listed(&mut self, id: RegisterId, depth: usize) -> usize {
        let registers = self.registers;
        let register = &registers[id];
        for &(index, part) in &register.subregisters {
            self.table.indices[index.index()].is_artificial &= registers[part].is_artificial;
        }
        let mut height = 0;
        let mut listed: Vec<Subregister> = Vec::new();
        for (position, &(index, part)) in register.subregisters.iter().enumerate() {
            if depth < DEPTH_LIMIT {
                self.visit(part, depth + 1);
            }
            let site = |field| Site::field(register.record, field).child(position);
            let (name, part_name) = (&register.name, &registers[part].name);
            let clash = listed.iter().find(|earlier| earlier.0 == index || earlier.1 == part);
            let (code, field, message) = match (self.visits[part.index()], clash) {
                (Visit::Started, _) if part == id => (
                    &codes::SUBREGISTER_CYCLE,
                    "SubRegs",
                    format!("`{name}` cannot be its own subregister"),
                ),
                (Visit::Started, _) => {
                    let message =
                        format!("`{name}` cannot contain `{part_name}`, which contains it");
                    (&codes::SUBREGISTER_CYCLE, "SubRegs", message)
                }
                (_, Some(&(_, other))) if other == part => (
                    &codes::BAD_SUBREGISTERS,
                    "SubRegs",
                    format!("`{name}` has `{part_name}` twice"),
                ),
                (_, Some(&(_, other))) => {
                    let (index, other) = (&self.table[index].name, &registers[other].name);
                    let message = format!(
                        "`{index}` cannot name both `{other}` and `{part_name}` in `{name}`"
                    );
                    (&codes::BAD_SUBREGISTERS, "SubRegIndices", message)
                }
                (Visit::Done { height: below }, None) if below < DEPTH_LIMIT => {
                    height = height.max(below + 1);
                    listed.push((index, part));
                    continue;
                }
                _ => (
                    &codes::REGISTER_LIMIT,
                    "SubRegs",
                    format!("registers nest more than {DEPTH_LIMIT} deep here"),
                ),
            };
            self.findings.push(Finding::new(code, site(field), message));
        }
        self.listed[id.index()] = listed;
        height
    }

    /// The listed subregisters and all of theirs.
    ///
    /// A nested subregister keeps its own index if that is still free. Otherwise it takes a
    /// composition that is already known, and failing that a new one.
    fn inherit(&mut self, listed: &[Subregister]) -> Vec<Subregister> {
        let structures = &self.structures;
        let parts_of = |register: RegisterId| &structures[register.index()].subregisters;
        let mut all: BTreeMap<_, _> = listed.iter().copied().collect();
        let mut unnamed = FxHashSet::default();
        for &(index, nested) in listed.iter().flat_map(|&(_, part)| parts_of(part)) {
            match all.entry(index) {
                Entry::Occupied(_) => _ = unnamed.insert(nested),
                Entry::Vacant(free) => _ = free.insert(nested),
            }
        }

        let mut routes = listed.to_vec();
        let mut next = 0;
        while let Some(&(outer, part)) = routes.get(next) {
            next += 1;
            for &(inner, nested) in parts_of(part) {
                if let Some(index) = self.table.compositions.get(outer, inner)
                    && !all.contains_key(&index)
                    && unnamed.remove(&nested)
                {
                    all.insert(index, nested);
                    routes.push((index, nested));
                }
            }
        }
        // The last routes lead to the smallest parts, whose compositions most registers can share.
        for &(outer, part) in routes.iter().rev() {
            let part = all.get(&outer).copied().unwrap_or(part);
            for &(inner, nested) in parts_of(part) {
                if unnamed.remove(&nested) {
                    all.extend(self.table.composed(outer, inner).map(|index| (index, nested)));
                }
            }
        }
        all.into_iter().collect()
    }

    /// Loads the names of the subregisters, each of which must have only one.
    fn name(&mut self, id: RegisterId, listed: &[Subregister], subregisters: &[Subregister]) {
        let register = &self.registers[id];
        self.names.load(listed);
        let mut renamed = None;
        for &(index, part) in subregisters {
            self.table.indices[index.index()].has_covered_owners &= register.is_covered;
            let first = self.names.add((index, part));
            if first != index {
                renamed.get_or_insert((part, first, index));
            }
        }
        if let Some((part, first, second)) = renamed {
            let message = format!(
                "`{}` is in `{}` both as `{}` and as `{}`; a subregister has one index",
                self.registers[part].name,
                register.name,
                self.table[first].name,
                self.table[second].name,
            );
            let site = Site::field(register.record, "SubRegs");
            self.findings.push(Finding::new(&codes::BAD_SUBREGISTERS, site, message));
        }
    }

    /// The index of a covered subregister already spells the concatenation of that one's parts.
    fn note_concatenations(&mut self, listed: &[Subregister]) {
        for &(index, part) in listed {
            let pieces = &self.listed[part.index()];
            if self.registers[part].is_covered
                && !self.registers[part].is_artificial
                && self.table.parts[index.index()].is_empty()
                && pieces.iter().all(|&(index, _)| !self.table[index].is_artificial)
            {
                let names: Option<_> =
                    pieces.iter().map(|&(_, piece)| self.names.get(piece)).collect();
                self.table.parts[index.index()] = names.unwrap_or_default();
            }
        }
    }

    /// A register without parts has a unit of its own, and each pair of aliases shares one.
    fn assign_units(&mut self, id: RegisterId, listed: &[Subregister]) {
        let mut units = std::mem::take(&mut self.structures[id.index()].units);
        if listed.is_empty() {
            units.insert(self.units.len());
            self.units.push(Unit { register: id, alias: None });
        }
        let inherited =
            listed.iter().flat_map(|(_, part)| self.structures[part.index()].units.iter());
        units.absorb(&BitSet::of(inherited));
        for &alias in &self.aliases[id.index()] {
            if self.visits[alias.index()] == Visit::Pending {
                units.insert(self.units.len());
                self.structures[alias.index()].units.insert(self.units.len());
                self.units.push(Unit { register: id, alias: Some(alias) });
            }
        }
        self.structures[id.index()].units = units;
    }

    /// A covered register also contains any other covered register whose parts it has: one that
    /// lists `A`, `B`, `C` and `D` contains a pair of `B` and `C`.
    fn add_secondary_subregisters(&mut self) {
        let covered =
            self.registers.iter().filter(|(_, register)| register.is_covered).map(|(id, _)| id);
        let mut starting_with = vec![Vec::new(); self.structures.len()];
        for id in covered.clone() {
            if let [(_, first), _, ..] = self.listed[id.index()][..] {
                starting_with[first.index()].push(id);
            }
        }
        for id in covered {
            let mut subregisters = std::mem::take(&mut self.structures[id.index()].subregisters);
            let primary_count = subregisters.len();
            self.names.load(&subregisters);
            self.find_secondary(id, &starting_with, &mut subregisters);
            for &(outer, secondary) in &subregisters[primary_count..] {
                for &(inner, nested) in &self.structures[secondary.index()].subregisters {
                    match self.names.get(nested) {
                        Some(index) => _ = self.table.relate(outer, inner, index),
                        None if nested == id => self.findings.push(self.twins([id, secondary])),
                        None => {}
                    }
                }
            }
            subregisters.sort_unstable();
            subregisters.shrink_to_fit();
            self.structures[id.index()].subregisters = subregisters;
        }
    }

    /// Each of two registers that the same parts cover would contain the other.
    fn twins(&self, twins: [RegisterId; 2]) -> Finding {
        let [later, earlier] = twins.map(|id| &self.registers[id]);
        let message = format!(
            "`{}` and `{}` are covered by the same subregisters, so each contains the other",
            later.name, earlier.name
        );
        let finding =
            Finding::new(&codes::SUBREGISTER_CYCLE, Site::field(later.record, "SubRegs"), message);
        finding
            .with_note(Site::record(earlier.record), format!("`{}` is defined here", earlier.name))
    }

    fn find_secondary(
        &mut self,
        id: RegisterId,
        starting_with: &[Vec<RegisterId>],
        found: &mut Vec<Subregister>,
    ) {
        let mut taken: FxHashSet<_> = found.iter().map(|&(index, _)| index).collect();
        let mut parts = Vec::new();
        let mut next = 0;
        while let Some(&(_, first)) = found.get(next) {
            next += 1;
            for &candidate in &starting_with[first.index()] {
                let pieces =
                    self.listed[candidate.index()].iter().map(|&(_, piece)| self.names.get(piece));
                // From the back, since the last piece is the likeliest to be missing.
                if candidate == id
                    || self.names.get(candidate).is_some()
                    || pieces.clone().rev().any(|piece| piece.is_none())
                {
                    continue;
                }
                parts.clear();
                for piece in pieces.flatten() {
                    parts.extend_from_slice(self.table.smallest_parts(&piece));
                }
                if let Some(index) =
                    self.table.concatenated(&parts).filter(|&index| taken.insert(index))
                {
                    self.names.add((index, candidate));
                    found.push((index, candidate));
                }
            }
        }
    }
}
