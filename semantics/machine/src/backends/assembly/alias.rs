//! An `InstAlias`, with the arguments of its result paired with the instruction's operands.
//!
//! Mirrors the behaviour of `CodeGenInstAlias.cpp`.

use super::codes;
use crate::backends::fields::{self, Checked};
use crate::backends::llvm_version;
use crate::finding::counted;
use crate::{Constraint, Finding, Operand, Operands, Target};
use evaluate::{Argument, Dag, Record, RecordId, ValueKind, World};
use names::locate::Site;

/// Another way to write an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    /// The `InstAlias`.
    pub record: RecordId,
    /// What it stands for.
    pub instruction: RecordId,
    /// In the instruction's order. An input that is tied to an output of its class has none.
    pub operands: Vec<AliasOperand>,
}

/// What an alias gives for one operand of its instruction, or for one part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AliasOperand {
    /// The index in [`Operands::all`].
    pub operand: usize,
    /// `None` for the whole operand.
    pub part: Option<usize>,
    /// What is given.
    pub value: AliasValue,
    /// The argument of `ResultInst` that gives it.
    pub site: Site,
}

/// The value of an [`AliasOperand`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AliasValue {
    /// It comes from the assembly text.
    Written {
        /// Without the `$`.
        name: String,
        /// The register class or `Operand` that it is parsed as.
        class: RecordId,
    },
    /// A fixed register, or `zero_reg`.
    Register(RecordId),
    /// A fixed number.
    Immediate(i64),
}

impl Alias {
    /// `None` if an error that is reported elsewhere leaves it in doubt.
    pub fn read(record: Record, target: &Target) -> Result<Option<Self>, Box<Finding>> {
        fields::require(record, &["ResultInst", "AsmString"])?;
        let Some(result) = record.dag("ResultInst") else { return Ok(None) };
        let site = Site::field(record.id(), "ResultInst");
        let Some(instruction) = result_instruction(result, &site, target, &codes::BAD_ALIAS)?
        else {
            return Ok(None);
        };
        check_names(result, &site)?;
        let world = record.world();
        let mut reader = Reader {
            world,
            target,
            instruction: instruction.record,
            operands: &instruction.operands,
            has_nested_parts: llvm_version(world) >= 22,
            result,
            site,
            next: 0,
            read: Vec::new(),
        };
        reader.read_all()?;
        Ok(Some(Self {
            record: record.id(),
            instruction: instruction.record,
            operands: reader.read,
        }))
    }
}

/// The instruction that `dag`, at `site`, starts with. `None` if either is in doubt after an error.
pub(crate) fn result_instruction<'t>(
    dag: Dag,
    site: &Site,
    target: &'t Target,
    code: &'static evaluate::Code,
) -> Checked<Option<&'t crate::Instruction>> {
    let is_in_doubt = |argument: Argument| match argument.value.kind() {
        ValueKind::Def(record) => record.is_broken(),
        kind => matches!(kind, ValueKind::Unresolved),
    };
    if dag.arguments().chain([dag.head()]).any(is_in_doubt) {
        return Ok(None);
    }
    match dag.operator().def().and_then(|it| target.instructions().get(it.id())) {
        Some(instruction) => Ok(Some(instruction).filter(|it| !it.is_broken)),
        None => {
            let message = format!("`{}` is not an instruction", dag.operator());
            Err(Finding::new(code, site.clone().operator(), message).into())
        }
    }
}

/// The output that `operand` repeats, as a flat index.
pub(crate) fn tied_to(operand: &Operand) -> Option<usize> {
    match operand.parts[..] {
        [ref only] => match only.constraint {
            Some(Constraint::TiedTo(output)) => Some(output),
            _ => None,
        },
        _ => None,
    }
}

/// Whether an alias leaves `operand` out, because it is tied to an output of the same class.
pub(super) fn is_implied(operand: &Operand, operands: &Operands) -> bool {
    let output = tied_to(operand).and_then(|index| operands.all().get(index));
    output.is_some_and(|output| output.record == operand.record)
}

/// Whether the assembler parses a compound `operand` part by part.
pub(super) fn is_parsed_in_parts(operand: Record) -> bool {
    operand.def("ParserMatchClass").is_none_or(|class| class.string("Name") == Some("Imm"))
}

fn check_names(result: Dag, site: &Site) -> Checked<()> {
    let mut classes = rustc_hash::FxHashMap::default();
    for (index, argument) in result.arguments().enumerate() {
        let Some((name, class)) = argument.name().zip(argument.value.def()) else { continue };
        let (first_index, first) = *classes.entry(name).or_insert((index, class));
        if first != class {
            let message =
                format!("`${name}` is a `{}` here, but a `{}` before", class.name(), first.name());
            let finding = Finding::new(&codes::BAD_ALIAS, site.clone().child(index), message);
            return Err(finding
                .with_note(site.clone().child(first_index), "the first is here")
                .into());
        }
    }
    Ok(())
}

struct Reader<'a, 'w> {
    world: &'w World,
    target: &'a Target,
    instruction: RecordId,
    operands: &'a Operands,
    /// Since LLVM 22, the parts of a compound operand are written `(operand first, second)`.
    has_nested_parts: bool,
    result: Dag<'w>,
    site: Site,
    /// The index of the first argument that is not yet read.
    next: usize,
    read: Vec<AliasOperand>,
}

impl<'w> Reader<'_, 'w> {
    fn read_all(&mut self) -> Checked<()> {
        for (index, operand) in self.operands.all().iter().enumerate() {
            if !is_implied(operand, self.operands) {
                self.read_operand(index, operand)?;
            }
        }
        if self.next < self.result.len() {
            let name = self.world.record(self.instruction).name();
            let takes = counted(self.next, "operand", "operands");
            let message = format!("`{name}` takes {takes} here, so this is one too many");
            let finding =
                Finding::new(&codes::BAD_ALIAS, self.site.clone().child(self.next), message);
            return Err(finding
                .with_note(Site::record(self.instruction), "the instruction")
                .into());
        }
        Ok(())
    }

    /// The next argument, which is for the operand at `index`.
    fn peek(&self, index: usize) -> Checked<(Argument<'w>, Site)> {
        let argument = self.result.argument(self.next).ok_or_else(|| {
            let name = self.world.record(self.instruction).name();
            let message =
                format!("this ends before `${}` of `{name}`", self.operands.all()[index].name);
            self.reject(index, self.site.clone(), message)
        })?;
        Ok((argument, self.site.clone().child(self.next)))
    }

    fn reject(&self, index: usize, site: Site, message: String) -> Box<Finding> {
        let operand = self.operands.site(self.instruction, index);
        Finding::new(&codes::BAD_ALIAS, site, message).with_note(operand, "the operand").into()
    }

    fn read_operand(&mut self, index: usize, operand: &Operand) -> Checked<()> {
        let class = self.world.record(operand.record);
        let (argument, site) = self.peek(index)?;
        let is_compound = operand.parts.len() > 1;
        if let Some(parts) = argument.value.dag().filter(|_| self.has_nested_parts) {
            if parts.operator().def() != Some(class) || parts.len() != operand.parts.len() {
                let count = counted(operand.parts.len(), "part", "parts");
                return Err(self.reject(
                    index,
                    site,
                    format!("expected `({} ...)` with {count}", class.name()),
                ));
            }
            for (part, argument) in parts.arguments().enumerate() {
                self.read_part(index, part, argument, site.clone().child(part))?;
            }
        } else if let Some(value) = self.fit(index, argument, &site, class, is_compound)? {
            match value {
                AliasValue::Written { name, .. }
                    if is_compound && !self.has_nested_parts && is_parsed_in_parts(class) =>
                {
                    if name.is_empty() || operand.parts.iter().any(|part| part.name.is_none()) {
                        let message = format!(
                            "the assembler reads a `{}` part by part, so it and each of its parts need a name",
                            class.name()
                        );
                        return Err(self.reject(index, site, message));
                    }
                    self.read.extend(operand.parts.iter().enumerate().map(|(part, it)| {
                        let name = format!("{name}.{}", it.name.as_deref().unwrap_or_default());
                        let value = AliasValue::Written { name, class: it.record };
                        AliasOperand { operand: index, part: Some(part), value, site: site.clone() }
                    }));
                }
                value => self.read.push(AliasOperand { operand: index, part: None, value, site }),
            }
        } else if is_compound && !self.has_nested_parts {
            for part in 0..operand.parts.len() {
                let (argument, site) = self.peek(index)?;
                self.read_part(index, part, argument, site)?;
                self.next += 1;
            }
            return Ok(());
        } else {
            return Err(self.misfit(index, argument, site, class));
        }
        self.next += 1;
        Ok(())
    }

    fn read_part(
        &mut self,
        index: usize,
        part: usize,
        argument: Argument,
        site: Site,
    ) -> Checked<()> {
        let class = self.world.record(self.operands.all()[index].parts[part].record);
        let Some(value) = self.fit(index, argument, &site, class, false)? else {
            return Err(self.misfit(index, argument, site, class));
        };
        self.read.push(AliasOperand { operand: index, part: Some(part), value, site });
        Ok(())
    }

    fn misfit(&self, index: usize, argument: Argument, site: Site, class: Record) -> Box<Finding> {
        let message = format!(
            "`{}` does not fit `${}` of `{}`, which takes a `{}`",
            argument.value,
            self.operands.all()[index].name,
            self.world.record(self.instruction).name(),
            class.name(),
        );
        self.reject(index, site, message)
    }

    /// What `argument` gives for an operand of `class`. `None` if it is of another kind.
    fn fit(
        &self,
        index: usize,
        argument: Argument,
        site: &Site,
        class: Record,
        is_compound: bool,
    ) -> Checked<Option<AliasValue>> {
        let reject = |message: String| Err(self.reject(index, site.clone(), message));
        let fixed = |value| match argument.name() {
            Some(name) => reject(format!("a fixed value has no name; remove `:${name}`")),
            None => Ok(Some(value)),
        };
        let given = match argument.value.kind() {
            ValueKind::Def(given) => given,
            _ if is_compound || !class.is_a("Operand") => return Ok(None),
            ValueKind::Int(number) => return fixed(AliasValue::Immediate(number)),
            ValueKind::Bit(_) if !self.has_nested_parts => return Ok(None),
            _ => return Ok(argument.value.int().map(AliasValue::Immediate)),
        };
        let written = || {
            let name = argument.name().unwrap_or_default().to_owned();
            Some(AliasValue::Written { name, class: given.id() })
        };
        if given == class {
            return match argument.name() {
                Some(_) => Ok(written()),
                None => reject(format!(
                    "this needs the name that the text uses: `{}:$name`",
                    given.name()
                )),
            };
        }
        let registers = self.target.registers();
        let wanted = class.def("RegClass").unwrap_or(class);
        let given_class = given.def("RegClass").unwrap_or(given);
        if given.is_a("RegisterByHwMode") {
            return Ok(Some(AliasValue::Register(given.id())));
        }
        if given_class.is_a("RegClassByHwMode") {
            return Ok(written());
        }
        if let Some(subclass) = registers.class_of(given_class.id()) {
            let class = registers.class_of(wanted.id());
            return Ok(
                written().filter(|_| class.is_some_and(|it| registers.is_subclass(subclass, it)))
            );
        }
        if let Some(register) = registers.register_of(given.id()) {
            let optional =
                wanted.dag("MIOperandInfo").filter(|_| wanted.is_a("OptionalDefOperand"));
            let wanted = optional.and_then(|it| it.argument(0)?.value.def()).unwrap_or(wanted);
            return match registers.class_of(wanted.id()) {
                Some(class) if !registers.classes_of(register).contains(&class) => {
                    reject(format!("`{}` is not in `{}`", given.name(), wanted.name()))
                }
                None if !wanted.is_a("RegClassByHwMode") => Ok(None),
                _ => fixed(AliasValue::Register(given.id())),
            };
        }
        if given.name() == "zero_reg" {
            return Ok(Some(AliasValue::Register(given.id())));
        }
        let is_alike = class.is_a("Operand")
            && given.is_a("Operand")
            && (self.has_nested_parts || class.get("Type") == given.get("Type"));
        Ok(written().filter(|_| is_alike))
    }
}
