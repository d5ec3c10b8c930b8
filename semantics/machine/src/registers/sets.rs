//! Set expressions, such as `(sub (sequence "R%u", 0, 15), SP)`, and the tuples that they zip.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Register, Registers};
use crate::finding::{Finding, counted};
use crate::{RegisterId, codes};
use evaluate::{Dag, Record, RecordId, Value, ValueId, ValueKind, World, closest_name};
use names::locate::Site;

/// How deeply expressions and the classes in them may nest.
const DEPTH_LIMIT: usize = 500;

const OPERATORS: [&str; 10] =
    ["add", "sub", "and", "shl", "trunc", "rotl", "rotr", "decimate", "interleave", "sequence"];

/// Registers in order, without repeats.
pub(super) type Set = Rc<[RegisterId]>;

fn distinct(registers: impl IntoIterator<Item = RegisterId>) -> Set {
    registers.into_iter().collect::<IndexSet<_, FxBuildHasher>>().into_iter().collect()
}

/// Evaluates sets, adding each tuple to the registers when it is first made.
pub(super) struct Evaluator<'a, 'w> {
    world: &'w World,
    pub(super) registers: &'a mut Registers,
    named_sets: FxHashMap<RecordId, Set>,
    /// Values share their parts, so without this a small expression could take exponential time.
    expressions: FxHashMap<ValueId, Set>,
    tuple_names: FxHashMap<String, RecordId>,
    depth: usize,
    /// Counts the parts that were left out, because of a mistake reported here or elsewhere.
    pub(super) gaps: usize,
}

impl<'a, 'w> Evaluator<'a, 'w> {
    pub(super) fn new(world: &'w World, registers: &'a mut Registers) -> Self {
        Self {
            world,
            registers,
            named_sets: FxHashMap::default(),
            expressions: FxHashMap::default(),
            tuple_names: FxHashMap::default(),
            depth: 0,
            gaps: 0,
        }
    }

    fn report(&mut self, finding: Finding) -> Set {
        self.gaps += 1;
        self.registers.findings.push(finding);
        Set::default()
    }

    fn reject(&mut self, site: Site, message: impl Into<String>) -> Set {
        self.report(Finding::new(&codes::BAD_REGISTER_SET, site, message))
    }

    /// What a register, class, list of tuples or save list stands for.
    pub(super) fn record(&mut self, record: Record<'w>, site: &Site) -> Set {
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
                self.gaps += 1;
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

    pub(super) fn evaluate(&mut self, value: Value<'w>, site: &Site) -> Set {
        if let Some(set) = self.expressions.get(&value.id()) {
            return set.clone();
        }
        if self.depth == DEPTH_LIMIT {
            let message = format!("this set nests more than {DEPTH_LIMIT} deep");
            let site = Site::record(site.record);
            return self.report(Finding::new(&codes::REGISTER_LIMIT, site, message));
        }
        self.depth += 1;
        let set = match value.kind() {
            ValueKind::Def(record) => self.record(record, site),
            ValueKind::List(list) => union(&self.each(list.iter(), site)),
            ValueKind::Dag(dag) => self.operation(dag, site),
            ValueKind::Unresolved => {
                self.gaps += 1;
                Set::default()
            }
            _ => self
                .reject(site.clone(), format!("`{value}` is not a register or a set of registers")),
        };
        self.depth -= 1;
        if value.dag().is_some() || value.list().is_some() {
            self.expressions.insert(value.id(), set.clone());
        }
        set
    }

    fn each(&mut self, values: impl Iterator<Item = Value<'w>>, site: &Site) -> Vec<Set> {
        let mut sets = Vec::new();
        for (position, value) in values.enumerate() {
            sets.push(self.evaluate(value, &site.clone().child(position)));
        }
        sets
    }

    fn operation(&mut self, dag: Dag<'w>, site: &Site) -> Set {
        let name = dag.operator().def().map(Record::name).unwrap_or_default();
        let arguments = dag.arguments().map(|argument| argument.value);
        match (&*name, dag.len()) {
            ("add", _) => union(&self.each(arguments, site)),
            ("sub", 2..) | ("and", 2) => {
                let sets = self.each(arguments, site);
                let others: FxHashSet<_> = sets[1..].iter().flat_map(|set| set.iter()).collect();
                let is_kept = |register: &&RegisterId| others.contains(register) == (name == "and");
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
            _ => self.malformed(&name, dag, site),
        }
    }

    fn malformed(&mut self, name: &str, dag: Dag<'w>, site: &Site) -> Set {
        let takes = match name {
            "sub" => "a set and at least one set to remove",
            "and" => "two sets",
            "sequence" => "a format, a first and a last number, and perhaps a stride",
            _ if OPERATORS.contains(&name) => "a set and a number",
            _ => {
                let message = format!(
                    "`{}` is not a set operator; those are {}",
                    dag.operator(),
                    OPERATORS.map(|operator| format!("`{operator}`")).join(", "),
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
    fn slice(&mut self, name: &str, dag: Dag<'w>, site: &Site) -> Set {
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
        let registers = set.iter().copied();
        match name {
            "shl" => registers.skip(count).collect(),
            "trunc" => registers.take(count).collect(),
            "decimate" => registers.step_by(count).collect(),
            "rotl" => registers.cycle().skip(turn).take(set.len()).collect(),
            _ => registers.cycle().skip(set.len() - turn).take(set.len()).collect(),
        }
    }

    fn sequence(&mut self, dag: Dag<'w>, site: &Site) -> Set {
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
            let Some(record) = self.world.def(&name) else {
                // If even the first name is missing, the format is to blame, and else the end.
                let culprit = site.clone().child(if step == 0 { 0 } else { 2 });
                let known = self.registers.registers.iter().map(|register| register.name.as_str());
                let meant = closest_name(&name, known).filter(|_| step == 0).map(str::to_owned);
                let message = format!("this sequence includes `{name}`, which is not defined");
                let finding = Finding::new(&codes::BAD_REGISTER_SET, culprit, message);
                self.report(finding.with_suggestion(&name, meant));
                break;
            };
            sets.push(self.record(record, site));
        }
        union(&sets)
    }

    /// Makes one register of each row of the lists in a `RegisterTuples`.
    fn tuples(&mut self, tuples: Record<'w>) -> Set {
        let indices: Vec<_> = (tuples.defs("SubRegIndices"))
            .filter_map(|index| self.registers.index_of(index.id()))
            .collect();
        let site = |field| Site::field(tuples.id(), field);
        let mistake = |field, message: String| {
            Finding::new(&codes::BAD_REGISTER_TUPLES, site(field), message)
        };
        let columns = self.each(tuples.list("SubRegs").iter(), &site("SubRegs"));
        if tuples.is_broken() {
            self.gaps += 1;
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

fn union(sets: &[Set]) -> Set {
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
