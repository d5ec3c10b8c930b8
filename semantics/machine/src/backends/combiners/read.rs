//! Reads the dags of patterns, as `PatternParser.cpp` does.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fragment::Fragment;
use super::pattern::{Kind, Operand, Pattern, Type};
use super::{Mistake, codes, mistake};
use crate::finding::counted;
use crate::{Flag, Target};
use evaluate::{Argument, Dag, Record, RecordId, Value, ValueKind, World};
use names::locate::Site;

pub(super) struct Reader<'w> {
    pub(super) world: &'w World,
    target: &'w Target,
    /// `None` for one whose mistake is already reported.
    fragments: FxHashMap<RecordId, Option<Rc<Fragment<'w>>>>,
}

/// The operands that a pattern takes.
struct Shape<'w> {
    outputs: usize,
    inputs: usize,
    /// Whether more operands are outputs, if there may be more.
    extra_are_outputs: Option<bool>,
    type_variables: Vec<Option<&'w str>>,
    extra_type_variable: Option<&'w str>,
}

impl Shape<'_> {
    fn fixed(outputs: usize, inputs: usize) -> Self {
        Self {
            outputs,
            inputs,
            extra_are_outputs: None,
            type_variables: Vec::new(),
            extra_type_variable: None,
        }
    }
}

pub(super) fn is_named(value: Value, name: &str) -> bool {
    value.def().is_some_and(|record| record.name() == name)
}

impl<'w> Reader<'w> {
    pub(super) fn new(world: &'w World, target: &'w Target) -> Self {
        Self { world, target, fragments: FxHashMap::default() }
    }

    /// The arguments of a dag such as `(match ...)`.
    pub(super) fn patterns(
        &mut self,
        list: Dag<'w>,
        site: &Site,
        in_fragment: bool,
    ) -> Result<Vec<Pattern<'w>>, Mistake> {
        if list.is_empty() {
            return mistake(
                &codes::BAD_RULE,
                site,
                format!("`{}` needs at least one pattern", list.operator()),
            );
        }
        let read =
            |(index, argument)| self.pattern(argument, site.clone().child(index), in_fragment);
        list.arguments().enumerate().map(read).collect()
    }

    fn pattern(
        &mut self,
        argument: Argument<'w>,
        site: Site,
        in_fragment: bool,
    ) -> Result<Pattern<'w>, Mistake> {
        let Argument { value, .. } = argument;
        let bare = |kind, site| Pattern {
            site,
            name: argument.name(),
            kind,
            operands: Vec::new(),
            output_count: 0,
            flag_sources: Vec::new(),
        };
        if let Some(code) = value.string() {
            return Ok(bare(Kind::Code(code), site));
        }
        let Some((dag, operator)) = value.dag().and_then(|dag| Some((dag, dag.operator().def()?)))
        else {
            return not_a_pattern(value, &site);
        };
        if operator.is_broken() {
            return Err(None);
        }
        let name = operator.name();
        let (kind, shape) = match &*name {
            _ if operator.is_a("Instruction") || operator.is_a("Intrinsic") => {
                let shape = self.shape(operator)?;
                (
                    Kind::Instruction {
                        record: operator,
                        is_variadic: shape.extra_are_outputs.is_some(),
                    },
                    shape,
                )
            }
            "wip_match_opcode" | "GIReplaceReg" | "GIEraseRoot" if in_fragment => {
                return mistake(
                    &codes::BAD_FRAGMENT,
                    &site,
                    format!("a fragment cannot have `{name}`"),
                );
            }
            "wip_match_opcode" => {
                return check_opcodes(dag, &site).map(|()| bare(Kind::AnyOpcode, site));
            }
            "GIReplaceReg" => (Kind::Replace, Shape::fixed(1, 1)),
            "GIEraseRoot" => (Kind::Erase, Shape::fixed(0, 0)),
            // A later LLVM may have more.
            _ if operator.is_a("GIBuiltinInst") => return Err(None),
            _ if !operator.is_a("GICombinePatFrag") => {
                return not_a_pattern(dag.operator(), &site.operator());
            }
            _ if in_fragment => {
                return mistake(&codes::BAD_FRAGMENT, &site, "a fragment cannot use another");
            }
            _ => {
                let fragment = self.fragment(operator)?;
                let shape = Shape::fixed(
                    fragment.output_count,
                    fragment.parameters.len() - fragment.output_count,
                );
                (Kind::Fragment(fragment), shape)
            }
        };
        let mut pattern = bare(kind, site);
        read_operands(&mut pattern, dag)?;
        fit(&mut pattern, &shape, &name)?;
        Ok(pattern)
    }

    fn fragment(&mut self, record: Record<'w>) -> Result<Rc<Fragment<'w>>, Mistake> {
        if let Some(known) = self.fragments.get(&record.id()) {
            return known.clone().ok_or(None);
        }
        let fragment = Fragment::read(self, record).map(Rc::new);
        self.fragments.insert(record.id(), fragment.clone().ok());
        fragment
    }

    fn shape(&self, record: Record<'w>) -> Result<Shape<'w>, Mistake> {
        if record.is_a("Intrinsic") {
            return Ok(Shape::fixed(
                record.list("RetTypes").len(),
                record.list("ParamTypes").len(),
            ));
        }
        let instruction =
            self.target.instructions().get(record.id()).filter(|it| !it.is_broken).ok_or(None)?;
        let operands = &instruction.operands;
        let last_output =
            record.dag("OutOperandList").and_then(|list| list.arguments().next_back());
        let has_open_outputs = last_output.is_some_and(|it| is_named(it.value, "variable_ops"));
        let type_variable = |operand: Record<'w>| {
            let name = operand.string("OperandType")?.strip_prefix("OPERAND_GENERIC_");
            name.filter(|number| number.len() == 1)
        };
        Ok(Shape {
            outputs: operands.outputs().len(),
            inputs: operands.inputs().len(),
            extra_are_outputs: (operands.is_variadic() || has_open_outputs)
                .then(|| has_open_outputs || instruction.has(Flag::VariadicOpsAreDefs)),
            type_variables: operands
                .all()
                .iter()
                .map(|it| type_variable(self.world.record(it.record)))
                .collect(),
            extra_type_variable: record.def("variadicOpsType").and_then(type_variable),
        })
    }
}

fn not_a_pattern<T>(value: Value, site: &Site) -> Result<T, Mistake> {
    if let ValueKind::Unresolved = value.kind() {
        return Err(None);
    }
    let message = format!(
        "expected a dag of an instruction, intrinsic or fragment, or C++ code, but found `{value}`"
    );
    mistake(&codes::BAD_PATTERN, site, message)
}

fn check_opcodes(dag: Dag, site: &Site) -> Result<(), Mistake> {
    if dag.is_empty() {
        return mistake(
            &codes::BAD_PATTERN,
            site,
            "`wip_match_opcode` needs at least one instruction",
        );
    }
    for (index, Argument { value, .. }) in dag.arguments().enumerate() {
        if !value.def().is_some_and(|it| it.is_a("Instruction") || it.is_broken()) {
            return mistake(
                &codes::BAD_PATTERN,
                &site.clone().child(index),
                format!("`{value}` is not an instruction"),
            );
        }
    }
    Ok(())
}

fn read_operands<'w>(pattern: &mut Pattern<'w>, dag: Dag<'w>) -> Result<(), Mistake> {
    let mut has_flags = false;
    for (index, argument) in dag.arguments().enumerate() {
        let site = pattern.site.clone().child(index);
        match argument.value.dag().filter(|it| !it.is_empty() && is_named(it.operator(), "MIFlags"))
        {
            None => pattern.operands.push(read_operand(argument, site)?),
            Some(_) if !pattern.is_instruction() => {
                return mistake(&codes::BAD_PATTERN, &site, "only an instruction has `MIFlags`");
            }
            Some(_) if has_flags => {
                return mistake(
                    &codes::BAD_PATTERN,
                    &site,
                    "an instruction has one `MIFlags`; list all flags in it",
                );
            }
            Some(flags) => {
                has_flags = true;
                pattern.flag_sources = read_flags(flags, &site)?;
            }
        }
    }
    Ok(())
}

/// Returns the patterns whose flags are copied.
fn read_flags<'w>(flags: Dag<'w>, site: &Site) -> Result<Vec<(&'w str, Site)>, Mistake> {
    let require_flag = |value: Value, site: Site| match value.def() {
        Some(flag) if flag.is_a("MIFlagEnum") || flag.is_broken() => Ok(()),
        _ => mistake(
            &codes::BAD_PATTERN,
            &site,
            format!("`{value}` is not a flag, such as `FmNoNans`"),
        ),
    };
    let mut sources = Vec::new();
    for (index, argument) in flags.arguments().enumerate() {
        let site = site.clone().child(index);
        match (argument.value.kind(), argument.name()) {
            (ValueKind::Unset, Some(name)) => sources.push((name, site)),
            (ValueKind::Def(_) | ValueKind::Unset, _) => require_flag(argument.value, site)?,
            (ValueKind::Dag(negated), _) if is_named(negated.operator(), "not") => {
                for (index, flag) in negated.arguments().enumerate() {
                    require_flag(flag.value, site.clone().child(index))?;
                }
            }
            _ => {}
        }
    }
    Ok(sources)
}

fn read_operand<'w>(argument: Argument<'w>, site: Site) -> Result<Operand<'w>, Mistake> {
    let (value, name) = (argument.value, argument.name());
    let is_integer = |it: Argument| matches!(it.value.kind(), ValueKind::Int(_));
    let (is_immediate, written_type) = match value.kind() {
        ValueKind::Int(_) => (true, None),
        ValueKind::Dag(cast) if cast.len() == 1 && cast.arguments().all(is_integer) => {
            (true, Some(read_type(cast.operator(), &site)?))
        }
        ValueKind::Unset if name.is_some() => (false, None),
        ValueKind::Def(_) if name.is_some() => (false, Some(read_type(value, &site)?)),
        ValueKind::Unresolved => return Err(None),
        _ => {
            let message = format!(
                "an operand is `$name`, `type:$name`, a number or `(type number)`, but this is `{value}`"
            );
            return mistake(&codes::BAD_PATTERN, &site, message);
        }
    };
    Ok(Operand { site, name, is_immediate, written_type, type_variable: None })
}

fn read_type<'w>(value: Value<'w>, site: &Site) -> Result<Type<'w>, Mistake> {
    let message = match value.def() {
        Some(record) if record.is_broken() => return Err(None),
        Some(record) if record.is_a("ValueType") => return Ok(Type::Value(record)),
        Some(record) if record.is_a("GITypeOf") => {
            let name = record.string("OpName").unwrap_or_default();
            match name.strip_prefix('$') {
                Some(name) => return Ok(Type::Of(name)),
                None => format!("`GITypeOf` takes a name with its dollar sign: `\"${name}\"`"),
            }
        }
        Some(record) if record.is_a("GIVariadic") => {
            let [least, most] = ["MinArgs", "MaxArgs"].map(|it| record.int(it).unwrap_or(0));
            if least != 0 && (most == 0 || most > least) {
                return Ok(Type::Variadic(least, most));
            }
            "`GIVariadic` needs a minimum of at least 1, and a greater maximum or 0".to_owned()
        }
        Some(record) if record.is_a("GISpecialType") => return Err(None),
        _ => format!("`{value}` is not a type, such as `i32` or `GITypeOf<\"$x\">`"),
    };
    mistake(&codes::BAD_TYPE, site, message)
}

/// Checks the number and kinds of the operands, and tells the outputs from the inputs.
fn fit<'w>(pattern: &mut Pattern<'w>, shape: &Shape<'w>, name: &str) -> Result<(), Mistake> {
    let (wanted, given) = (shape.outputs + shape.inputs, pattern.operands.len());
    if given < wanted || given > wanted && shape.extra_are_outputs.is_none() {
        let message = format!(
            "`{name}` takes {} and {}{}, but has {}",
            counted(shape.outputs, "output", "outputs"),
            counted(shape.inputs, "input", "inputs"),
            if shape.extra_are_outputs.is_some() { " or more" } else { "" },
            counted(given, "operand", "operands"),
        );
        return mistake(&codes::BAD_PATTERN, &pattern.site, message);
    }
    let extra_outputs = if shape.extra_are_outputs == Some(true) { given - wanted } else { 0 };
    pattern.output_count = shape.outputs + extra_outputs;
    let mut variables = shape.type_variables.clone();
    if !variables.is_empty() {
        let at = if extra_outputs > 0 { shape.outputs } else { wanted };
        variables.splice(at..at, vec![shape.extra_type_variable; given - wanted]);
    }
    for (operand, variable) in pattern.operands.iter_mut().zip(variables) {
        operand.type_variable = variable;
    }

    for (index, operand) in pattern.operands.iter().enumerate() {
        let wants_number = match &pattern.kind {
            Kind::Fragment(fragment) => fragment.parameters[index].is_immediate,
            Kind::Replace => false,
            _ if index < shape.outputs && operand.written_type.is_some() => false,
            _ => continue,
        };
        if wants_number != operand.is_immediate || wants_number && operand.name.is_some() {
            let what = if wants_number { "a number without a name" } else { "a `$name`" };
            return mistake(
                &codes::BAD_PATTERN,
                &operand.site,
                format!("`{name}` needs {what} here"),
            );
        }
    }
    Ok(())
}
