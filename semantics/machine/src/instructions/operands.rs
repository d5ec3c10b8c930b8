//! The explicit operands of an instruction.

use smallvec::SmallVec;

use crate::codes;
use crate::finding::{Finding, counted};
use evaluate::{Argument, Dag, Record, RecordId, ValueKind, closest_name};
use names::locate::Site;

/// The class of record that an operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandKind {
    /// A `RegisterClass`, or a `RegClassByHwMode`.
    RegisterClass,
    /// A class with a way of its own to be printed or parsed.
    RegisterOperand,
    /// An `Operand`: an immediate, or a compound of several machine operands.
    Operand,
    /// A `PointerLikeRegClass`, such as `ptr_rc`.
    PointerClass,
    /// `unknown`: the pattern decides the type.
    Unknown,
}

impl OperandKind {
    fn of(record: Record) -> Option<Self> {
        let classes = [
            ("RegisterOperand", Self::RegisterOperand),
            ("Operand", Self::Operand),
            ("RegisterClass", Self::RegisterClass),
            ("PointerLikeRegClass", Self::PointerClass),
            ("RegisterClassLike", Self::RegisterClass),
            ("unknown_class", Self::Unknown),
        ];
        classes.into_iter().find(|(class, _)| record.is_a(*class)).map(|(_, kind)| kind)
    }
}

/// What `Constraints` asks of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// An input that must get the same register as the output with this flat index.
    TiedTo(usize),
    /// An output that is written before the inputs are read.
    EarlyClobber,
}

/// One machine operand.
#[derive(Clone, Debug)]
pub struct OperandPart {
    /// Its name in `MIOperandInfo`, for `$operand.part`.
    pub name: Option<Box<str>>,
    /// The name that the instruction gives it, as in `(address $base, $offset):$operand`.
    pub alias: Option<Box<str>>,
    /// Its entry in `MIOperandInfo`, or else the operand's own record.
    pub record: RecordId,
    /// From the instruction's `Constraints`.
    pub constraint: Option<Constraint>,
    /// Whether `DisableEncoding` lists it.
    pub is_unencoded: bool,
}

/// One entry of an instruction's operand lists.
#[derive(Clone, Debug)]
pub struct Operand {
    /// Without the `$`.
    pub name: Box<str>,
    /// Its class or `Operand`.
    pub record: RecordId,
    /// What sort of record that is.
    pub kind: OperandKind,
    /// The position of its first part among the machine operands.
    pub flat_index: usize,
    /// One, unless the operand is compound.
    pub parts: SmallVec<[OperandPart; 1]>,
    /// Whether a pattern may leave it out, because it has `DefaultOps`.
    pub has_default: bool,
    /// Whether it is a `PredicateOp`.
    pub is_predicate: bool,
    /// Its position in `OutOperandList` or `InOperandList`.
    pub position: usize,
}

/// The outputs, then the inputs.
#[derive(Clone, Debug, Default)]
pub struct Operands {
    operands: Vec<Operand>,
    output_count: usize,
    is_variadic: bool,
}

/// The indices of an operand and of one of its parts.
pub(crate) type PartIndex = (usize, usize);

impl Operands {
    /// The outputs, then the inputs.
    pub fn all(&self) -> &[Operand] {
        &self.operands
    }

    /// Those of `OutOperandList`.
    pub fn outputs(&self) -> &[Operand] {
        &self.operands[..self.output_count]
    }

    /// Those of `InOperandList`.
    pub fn inputs(&self) -> &[Operand] {
        &self.operands[self.output_count..]
    }

    /// Whether `variable_ops` allows more operands than these.
    pub fn is_variadic(&self) -> bool {
        self.is_variadic
    }

    /// The number of machine operands, in which a compound operand counts as its parts.
    pub fn flat_count(&self) -> usize {
        self.operands.last().map_or(0, |last| last.flat_index + last.parts.len())
    }

    /// The operand of this name, with its index in [`Self::all`].
    pub fn named(&self, name: &str) -> Option<(usize, &Operand)> {
        self.operands.iter().enumerate().find(|(_, operand)| &*operand.name == name)
    }

    /// Where the operand with this index in [`Self::all`] stands in `instruction`.
    pub fn site(&self, instruction: RecordId, index: usize) -> Site {
        let list = if index < self.output_count { "OutOperandList" } else { "InOperandList" };
        Site::field(instruction, list).child(self.operands[index].position)
    }

    /// The first part of the operand called `name`, or the part with that alias.
    pub(crate) fn find(&self, name: &str) -> Option<PartIndex> {
        self.operands.iter().enumerate().find_map(|(index, operand)| {
            let aliased =
                || operand.parts.iter().position(|part| part.alias.as_deref() == Some(name));
            let part = if &*operand.name == name { 0 } else { aliased()? };
            Some((index, part))
        })
    }

    /// The names of the operands and the aliases of their parts.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.operands.iter().flat_map(|operand| {
            let aliases = operand.parts.iter().filter_map(|part| part.alias.as_deref());
            std::iter::once(&*operand.name).chain(aliases)
        })
    }

    pub(crate) fn part(&self, (operand, part): PartIndex) -> &OperandPart {
        &self.operands[operand].parts[part]
    }

    pub(super) fn part_mut(&mut self, (operand, part): PartIndex) -> &mut OperandPart {
        &mut self.operands[operand].parts[part]
    }

    /// The finding for a `$name` at `site` that is no operand of `instruction`.
    pub(crate) fn unknown_name(
        &self,
        code: &'static evaluate::Code,
        instruction: Record,
        site: Site,
        name: &str,
    ) -> Finding {
        let mut message = format!("`{}` has no operand `${name}`", instruction.name());
        let meant = closest_name(name, self.names()).map(|meant| format!("${meant}"));
        if meant.is_none() && !self.operands.is_empty() {
            let names: Vec<_> = self.names().map(|name| format!("`${name}`")).collect();
            message += &format!("; it has {}", names.join(", "));
        }
        Finding::new(code, site, message).with_suggestion(&format!("${name}"), meant)
    }

    /// The operands, and whether all of them could be read.
    pub(super) fn read(instruction: Record, findings: &mut Vec<Finding>) -> (Self, bool) {
        let mut reader =
            Reader { instruction, findings, operands: Self::default(), is_whole: true };
        reader.list("OutOperandList", "outs");
        reader.operands.output_count = reader.operands.operands.len();
        reader.list("InOperandList", "ins");
        (reader.operands, reader.is_whole)
    }
}

struct Reader<'a, 'w> {
    instruction: Record<'w>,
    findings: &'a mut Vec<Finding>,
    operands: Operands,
    is_whole: bool,
}

impl Reader<'_, '_> {
    fn reject(&mut self, site: Site, message: impl Into<String>) {
        self.is_whole = false;
        self.findings.push(Finding::new(&codes::BAD_OPERAND, site, message));
    }

    fn list(&mut self, field: &'static str, operator: &str) {
        let site = Site::field(self.instruction.id(), field);
        let value = self.instruction.get(field);
        let Some(list) = value.and_then(|value| value.dag()) else {
            self.is_whole = false;
            if value.is_some_and(|value| value.is_unset()) {
                let name = self.instruction.name();
                let message = format!("`{name}` has no `{field}`; an empty one is `({operator})`");
                self.reject(Site::record(self.instruction.id()), message);
            }
            return;
        };
        if list.operator().def().is_none_or(|written| written.name() != operator) {
            let message =
                format!("`{field}` must start with `{operator}`, not `{}`", list.operator());
            self.reject(site.clone().operator(), message);
        }
        for (position, argument) in list.arguments().enumerate() {
            self.operand(argument, position, site.clone().child(position));
        }
    }

    fn operand(&mut self, argument: Argument, position: usize, site: Site) {
        let aliases = argument.value.dag();
        let value = aliases.map_or(argument.value, Dag::operator);
        let record = match value.kind() {
            ValueKind::Def(record) => record,
            ValueKind::Unresolved => return self.is_whole = false,
            ValueKind::Unset => {
                let name = argument.name().unwrap_or("name");
                return self.reject(site, format!("this operand needs a class: `Class:${name}`"));
            }
            _ => return self.reject(site, format!("`{value}` is not an operand class")),
        };
        let Some(kind) = OperandKind::of(record) else {
            return match &*record.name() {
                "variable_ops" => self.operands.is_variadic = true,
                _ if record.is_broken() => self.is_whole = false,
                _ => self.reject(site, not_an_operand(record)),
            };
        };
        let Some(name) = argument.name() else {
            let message = format!("this operand needs a name: `{}:$name`", record.name());
            return self.reject(site, message);
        };
        self.claim(name, site.clone().name());

        let operand = Operand {
            name: name.into(),
            record: record.id(),
            kind,
            flat_index: self.operands.flat_count(),
            parts: self.parts(record),
            has_default: record.is_a("OperandWithDefaultOps"),
            is_predicate: record.is_a("PredicateOp"),
            position,
        };
        self.operands.operands.push(operand);
        if let Some(aliases) = aliases {
            self.name_parts(record, aliases, site);
        }
    }

    fn parts(&mut self, operand: Record) -> SmallVec<[OperandPart; 1]> {
        let part = |name: Option<&str>, record: Record| OperandPart {
            name: name.map(Box::from),
            alias: None,
            record: record.id(),
            constraint: None,
            is_unencoded: false,
        };
        let info = operand.dag("MIOperandInfo").filter(|_| operand.is_a("Operand"));
        if info.is_some_and(|info| info.operator().def().is_none_or(|head| head.name() != "ops")) {
            let site = Site::field(operand.id(), "MIOperandInfo").operator();
            self.reject(site, "`MIOperandInfo` must start with `ops`");
        }
        match info.filter(|info| !info.is_empty()) {
            Some(info) => (info.arguments())
                .map(|argument| part(argument.name(), argument.value.def().unwrap_or(operand)))
                .collect(),
            None => [part(None, operand)].into(),
        }
    }

    /// Names the parts of the last operand, which is written `(record $first, $second):$name`.
    fn name_parts(&mut self, record: Record, aliases: Dag, site: Site) {
        let index = self.operands.operands.len() - 1;
        let parts = &self.operands.operands[index].parts;
        let count =
            if parts[0].record == record.id() && parts.len() == 1 { 0 } else { parts.len() };
        if aliases.len() != count || count == 0 {
            let (has, given) = (counted(count, "part", "parts"), aliases.len());
            let message = format!("`{}` has {has}, but this names {given}", record.name());
            return self.reject(site, message);
        }
        for (part, alias) in aliases.arguments().enumerate() {
            let site = site.clone().child(part);
            match alias.name().filter(|_| alias.value.is_unset()) {
                Some(name) => {
                    self.claim(name, site.name());
                    self.operands.part_mut((index, part)).alias = Some(name.into());
                }
                None => self.reject(site, "only a `$name` may stand for a part of an operand"),
            }
        }
    }

    fn claim(&mut self, name: &str, site: Site) {
        let Some((first, _)) = self.operands.find(name) else { return };
        let message = format!("`{}` already has an operand `${name}`", self.instruction.name());
        // The count of outputs is still zero while they are being read.
        let is_output =
            site.field.as_deref() == Some("OutOperandList") || first < self.operands.output_count;
        let list = if is_output { "OutOperandList" } else { "InOperandList" };
        let first =
            Site::field(self.instruction.id(), list).child(self.operands.operands[first].position);
        self.is_whole = false;
        self.findings.push(
            Finding::new(&codes::BAD_OPERAND, site, message)
                .with_note(first.name(), "the first is here"),
        );
    }
}

fn not_an_operand(record: Record) -> String {
    let advice = [
        ("Register", "a register; list it in `Uses` or `Defs`, or give it a register class"),
        ("ValueType", "a value type; use a register class or an `Operand` of that type"),
        ("ComplexPattern", "only a `ComplexPattern`; use an `Operand` with `MIOperandInfo`"),
        ("SDPatternOperator", "only for patterns; use a register class or an `Operand`"),
    ];
    let what = advice.into_iter().find(|(class, _)| record.is_a(*class));
    let what = what.map_or("neither a register class nor an `Operand`", |(_, what)| what);
    format!("`{}` cannot be an operand: it is {what}", record.name())
}
