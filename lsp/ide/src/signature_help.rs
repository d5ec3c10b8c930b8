//! The parameters of the template, operator or instruction around a cursor.

use std::ops::Range;

use evaluate::{File, Record, TextSize, World};
use machine::Operand;
use names::Type;
use syntax::ast::{self, Navigate, Node, Token};
use syntax::{BangOperator, TypeArgument};

use super::comments::documentation;
use super::header::header;
use super::markdown::{abridge, escape};
use super::resolve::Resolver;
use crate::analysis::{Position, Snapshot};

/// How something is called.
pub struct Signature {
    /// The whole call, with its parameters.
    pub label: String,
    /// Byte ranges of the label.
    pub parameters: Vec<Range<usize>>,
    /// The index of the parameter at the cursor.
    pub active: Option<usize>,
    /// Markdown.
    pub documentation: Option<String>,
}

impl Signature {
    fn new(open: &str, parameters: impl IntoIterator<Item = String>, close: &str) -> Self {
        let mut label = open.to_owned();
        let mut ranges = Vec::new();
        for parameter in parameters {
            label += if ranges.is_empty() { "" } else { ", " };
            ranges.push(label.len()..label.len() + parameter.len());
            label += &parameter;
        }
        Signature { label: label + close, parameters: ranges, active: None, documentation: None }
    }

    fn at(self, index: Option<usize>) -> Self {
        Signature { active: index.filter(|&index| index < self.parameters.len()), ..self }
    }
}

/// The innermost call around a cursor that has a known signature.
pub fn signature(snapshot: &Snapshot, position: Position) -> Option<Signature> {
    let resolver = Resolver::new(snapshot);
    let Position { file, offset } = position;
    // An unclosed list ends at its last token, so look there rather than at the cursor.
    let mut before =
        std::iter::successors(resolver.tree(file).token_before(offset), Token::previous);
    let last = before.find(|token| !token.is_trivia())?;
    let mut around = last.parent_ancestors().skip(usize::from(last.closes_arguments()));
    around.find_map(|node| match node.typed() {
        Node::ArgumentList(list) => template(&resolver, file, &list, offset),
        Node::Operation(operation) => operator(&operation, offset),
        Node::Dag(it) => dag(&resolver, file, &it, offset),
        _ => None,
    })
}

fn template(
    resolver: &Resolver,
    file: File,
    list: &ast::ArgumentList,
    offset: TextSize,
) -> Option<Signature> {
    let (_, template) = resolver.template_of(file, &list.parent_as()?)?;
    let index = list.commas_before(offset);
    let active =
        match list.arguments().find(|it| list.commas_before(it.text_range().start()) == index) {
            Some(named @ ast::Argument::Named(_)) => {
                let name = resolver.parameter_for(file, &named).map(|found| found.token);
                template.parameters().position(|it| name.is_some() && it.name() == name)
            }
            _ => Some(index),
        };
    let labels = template.parameters().map(|parameter| abridge(&header(&parameter)));
    let signature =
        Signature::new(&format!("{}<", template.name()?.text()), labels, ">").at(active);
    Some(Signature { documentation: documentation(&template).map(|it| escape(&it)), ..signature })
}

fn operator(operation: &ast::Operation, offset: TextSize) -> Option<Signature> {
    let operator = operation.operator()?;
    let info = operator.info();
    operation.operands_start().filter(|&start| start <= offset)?;
    let mut index = operation.commas_before(offset);
    if let Some(repeats) = info.operands.iter().position(|it| *it == syntax::Operand::More) {
        index = index.min(repeats);
    }
    let type_argument = if info.type_argument == TypeArgument::Never { "" } else { "<type>" };
    let open = format!("!{}{type_argument}(", info.name);
    let operands = info.operands.iter().map(ToString::to_string);
    let signature =
        Signature::new(&open, operands, &format!(") -> {}", info.result)).at(Some(index));
    Some(Signature { documentation: Some(describe_operator(operator)), ..signature })
}

/// Markdown on what an operator does.
pub(super) fn describe_operator(operator: BangOperator) -> String {
    let info = operator.info();
    match info.since {
        ..=14 => info.summary.to_owned(),
        since => format!("{} Since LLVM {since}.", info.summary),
    }
}

fn dag(resolver: &Resolver, file: File, dag: &ast::Dag, offset: TextSize) -> Option<Signature> {
    let operator = dag.operator()?;
    let record = record_of(resolver, file, &operator)?;
    let (operands, results) = dag_operands(resolver, record)?;
    let name = if operands.is_empty() {
        record.name().into_owned()
    } else {
        format!("{} ", record.name())
    };
    let close =
        if results.is_empty() { ")".to_owned() } else { format!(") -> {}", results.join(", ")) };
    let index = (offset > operator.text_range().end()).then(|| dag.commas_before(offset));
    Some(
        Signature::new(&format!("({name}"), operands.into_iter().map(|(label, _)| label), &close)
            .at(index),
    )
}

/// The record that the operator of a dag is, or the first of those that it can be.
pub(super) fn record_of<'s>(
    resolver: &Resolver<'s>,
    file: File,
    value: &ast::Value,
) -> Option<Record<'s>> {
    match resolver.type_of(file, value) {
        Type::Def(record) => Some(record),
        _ => Some(resolver.world.record(*resolver.records_named_by(file, value).first()?)),
    }
}

/// `GPR:$rd`. An anonymous record's number says nothing, so its class is shown instead.
pub(super) fn operand_label(world: &World, operand: &Operand) -> String {
    let record = world.record(operand.record);
    let class = record.parents().next().filter(|_| record.is_anonymous());
    let kind = match (class, record.def("RegClass")) {
        (Some(class), Some(registers)) => format!("{}<{}>", class.name(), registers.name()),
        (Some(class), None) => format!("{}<…>", class.name()),
        (None, _) => record.name().into_owned(),
    };
    format!("{kind}:${}", operand.name)
}

type Operands<'s> = Vec<(String, Option<Record<'s>>)>;

/// The operands that a pattern gives to an instruction, fragment or intrinsic, and its results.
pub(super) fn dag_operands<'s>(
    resolver: &Resolver<'s>,
    record: Record<'s>,
) -> Option<(Operands<'s>, Vec<String>)> {
    let world = resolver.world;
    if record.is_a("Instruction") {
        let operands = &resolver.snapshot.target()?.instructions().get(record.id())?.operands;
        let label = |operand| operand_label(world, operand);
        // A pattern skips operands that have defaults, unless they come last.
        let required =
            operands.inputs().iter().rposition(|it| !it.has_default).map_or(0, |last| last + 1);
        let inputs = operands
            .inputs()
            .iter()
            .enumerate()
            .filter(|(at, it)| *at >= required || !it.has_default);
        let inputs = inputs.map(|(_, it)| match it.has_default {
            true => (format!("[{}]", label(it)), Some(world.record(it.record))),
            false => (label(it), Some(world.record(it.record))),
        });
        let rest = operands.is_variadic().then(|| ("...".to_owned(), None));
        return Some((
            inputs.chain(rest).collect(),
            operands.outputs().iter().map(label).collect(),
        ));
    }
    if record.is_a("PatFrags") {
        let names =
            record.dag("Operands")?.arguments().map(|it| format!("${}", it.name().unwrap_or("_")));
        return Some((names.map(|name| (name, None)).collect(), Vec::new()));
    }
    let names = |field| record.defs(field).map(|it| it.name().into_owned());
    record
        .is_a("Intrinsic")
        .then(|| (names("ParamTypes").map(|it| (it, None)).collect(), names("RetTypes").collect()))
}
