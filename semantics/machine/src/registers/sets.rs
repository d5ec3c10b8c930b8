//! Sets of registers, and the tuples that they zip.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Register, Registers};
use crate::finding::{Finding, counted};
use crate::sets::{self, Progress, Sets};
use crate::{RegisterId, codes};
use evaluate::{Code, Record, RecordId, Value, closest_name};
use names::locate::Site;

/// Registers in order, without repeats.
type Set = sets::Set<RegisterId>;

/// Evaluates sets, adding each tuple to the registers when it is first made.
pub(super) struct Evaluator<'a> {
    pub(super) registers: &'a mut Registers,
    named_sets: FxHashMap<RecordId, Set>,
    tuple_names: FxHashMap<String, RecordId>,
    pub(super) progress: Progress<RegisterId>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(registers: &'a mut Registers) -> Self {
        Self {
            registers,
            named_sets: FxHashMap::default(),
            tuple_names: FxHashMap::default(),
            progress: Progress::default(),
        }
    }

    /// Makes one register of each row of the lists in a `RegisterTuples`.
    fn tuples(&mut self, tuples: Record) -> Set {
        let indices: Vec<_> = (tuples.defs("SubRegIndices"))
            .filter_map(|index| self.registers.index_of(index.id()))
            .collect();
        let site = |field| Site::field(tuples.id(), field);
        let mistake = |field, message: String| {
            Finding::new(&codes::BAD_REGISTER_TUPLES, site(field), message)
        };
        let columns = self.each(tuples.list("SubRegs").iter(), &site("SubRegs"));
        if tuples.is_broken() {
            self.progress.gaps += 1;
            return Set::default();
        }
        if indices.len() != columns.len() {
            let message = format!(
                "there must be one index for each list of registers, but this has {} for {}",
                counted(indices.len(), "index", "indices"),
                counted(columns.len(), "list", "lists"),
            );
            return self.report(mistake("SubRegIndices", message));
        }
        if columns.len() < 2 {
            return self
                .report(mistake("SubRegs", "a tuple needs at least two subregisters".into()));
        }

        let rows = columns.iter().map(|column| column.len()).min().unwrap_or(0);
        let asm_names = tuples.list("RegAsmNames");
        if !asm_names.is_empty() && asm_names.len() < rows {
            let names = counted(asm_names.len(), "name", "names");
            self.report(mistake(
                "RegAsmNames",
                format!("there are {rows} tuples but only {names}"),
            ));
        }
        let mut made = Vec::with_capacity(rows);
        for row in 0..rows {
            let parts = columns.iter().map(|column| column[row]);
            let names: Vec<_> =
                parts.clone().map(|part| self.registers[part].name.as_str()).collect();
            let name = names.join("_");
            if name.len() > evaluate::limits::STRING_LENGTH >> 10 {
                let message = "the names of these tuples of tuples grow too long";
                return self.report(Finding::new(&codes::REGISTER_LIMIT, site("SubRegs"), message));
            }
            if let Some(&first) = self.tuple_names.get(&name) {
                let finding = mistake("SubRegs", format!("the tuple `{name}` is made twice"));
                self.report(finding.with_note(Site::record(first), "it is also made here"));
                continue;
            }
            self.tuple_names.insert(name.clone(), tuples.id());
            let leader = &self.registers[columns[0][row]];
            let tuple = Register {
                name,
                record: tuples.id(),
                is_tuple: true,
                asm_name: asm_names.get(row).and_then(Value::string).unwrap_or_default().to_owned(),
                encoding: leader.encoding,
                subregisters: indices.iter().copied().zip(parts).collect(),
                aliases: Vec::new(),
                costs: leader.costs.clone(),
                is_covered: true,
                is_artificial: leader.is_artificial,
            };
            made.push(RegisterId::from_index(self.registers.registers.len()));
            self.registers.registers.push(tuple);
        }
        made.into()
    }
}

impl<'w> Sets<'w> for Evaluator<'_> {
    type Member = RegisterId;
    const EXPECTED: &'static str = "a register or a set of registers";
    const MALFORMED: &'static Code = &codes::BAD_REGISTER_SET;
    const TOO_DEEP: &'static Code = &codes::REGISTER_LIMIT;

    fn progress(&mut self) -> &mut Progress<RegisterId> {
        &mut self.progress
    }

    fn push(&mut self, finding: Finding) {
        self.registers.findings.push(finding);
    }

    fn closest(&self, name: &str) -> Option<String> {
        let known = self.registers.registers.iter().map(|register| register.name.as_str());
        closest_name(name, known).map(str::to_owned)
    }

    /// What a register, class, list of tuples or save list stands for.
    fn record(&mut self, record: Record<'w>, site: &Site) -> Set {
        if let Some(register) = self.registers.register_of(record.id()) {
            return Rc::new([register]);
        }
        if let Some(set) = self.named_sets.get(&record.id()) {
            return set.clone();
        }
        let list = [("RegisterClass", "MemberList"), ("CalleeSavedRegs", "SaveList")];
        let field = list.into_iter().find(|(class, _)| record.is_a(*class)).map(|(_, field)| field);
        if field.is_none() && !record.is_a("RegisterTuples") {
            if record.is_broken() {
                self.progress.gaps += 1;
                return Set::default();
            }
            let message = format!("`{}` is not a register or a set of registers", record.name());
            return self.reject(site.clone(), message);
        }
        // A set that mentions itself finds itself empty, as in LLVM.
        self.named_sets.insert(record.id(), Set::default());
        let set = match field {
            Some(field) => match record.get(field) {
                Some(value) => self.evaluate(value, &Site::field(record.id(), field)),
                None => Set::default(),
            },
            None => self.tuples(record),
        };
        self.named_sets.insert(record.id(), set.clone());
        set
    }
}
