//! The parameters of the template, operator or instruction around a cursor.

use std::ops::Range;

use evaluate::{File, Record, TextSize, World};
use machine::Operand;
use syntax::{BangOperator, SyntaxKind, SyntaxNode, TypeArgument};

use super::comments::documentation;
use super::markdown::{abridge, escape};
use super::resolve::{Resolver, Type, tree};
use crate::analysis::{Position, Snapshot};

pub struct Signature {
    pub label: String,
    /// Byte ranges of the label.
    pub parameters: Vec<Range<usize>>,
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

pub fn signature(snapshot: &Snapshot, position: Position) -> Option<Signature> {
    let resolver = Resolver::new(snapshot);
    let Position { file, offset } = position;
    // An unclosed list ends at its last token, so look there rather than at the cursor.
    let last = tree::significant_before(&resolver.tree(file), offset)?;
    let is_closer = matches!(last.kind(), SyntaxKind::RightAngle | SyntaxKind::RightParen);
    let mut around = last.parent_ancestors().skip(usize::from(is_closer));
    around.find_map(|node| match node.kind() {
        SyntaxKind::ArgumentList => template(&resolver, file, &node, offset),
        SyntaxKind::Operation => operator(&node, offset),
        SyntaxKind::Dag => dag(&resolver, file, &node, offset),
        _ => None,
    })
}

fn template(
    resolver: &Resolver,
    file: File,
    list: &SyntaxNode,
    offset: TextSize,
) -> Option<Signature> {
    let callee = resolver.callee(file, &list.parent()?)?;
    let parameters: Vec<_> = tree::parameters(&callee.node()).collect();
    let index = tree::commas_before(list, offset);
    let current =
        list.children().find(|it| tree::commas_before(list, it.text_range().start()) == index);
    let active = match current.filter(|argument| argument.kind() == SyntaxKind::NamedArgument) {
        Some(named) => resolver
            .parameter_for(file, &named)
            .and_then(|found| parameters.iter().position(|it| *it == found.node())),
        None => Some(index),
    };
    let labels = parameters.iter().map(|parameter| abridge(&tree::header(parameter)));
    let signature = Signature::new(&format!("{}<", callee.name()), labels, ">").at(active);
    Some(Signature {
        documentation: documentation(&callee.node()).map(|it| escape(&it)),
        ..signature
    })
}

fn operator(operation: &SyntaxNode, offset: TextSize) -> Option<Signature> {
    let operator = tree::operator_of(operation)?;
    let info = operator.info();
    tree::tokens(operation)
        .find(|it| it.kind() == SyntaxKind::LeftParen && it.text_range().end() <= offset)?;
    let mut index = tree::commas_before(operation, offset);
    if let Some(repeats) = info.operands.iter().position(|operand| *operand == "...") {
        index = index.min(repeats);
    }
    let type_argument = if info.type_argument == TypeArgument::Never { "" } else { "<type>" };
    let open = format!("!{}{type_argument}(", info.name);
    let operands = info.operands.iter().map(|&operand| operand.to_owned());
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

fn dag(resolver: &Resolver, file: File, dag: &SyntaxNode, offset: TextSize) -> Option<Signature> {
    let operator = tree::dag_operator(dag)?;
    let record = record_of(resolver, file, &operator)?;
    let (operands, results) = dag_operands(resolver, record)?;
    let name = if operands.is_empty() {
        record.name().into_owned()
    } else {
        format!("{} ", record.name())
    };
    let close =
        if results.is_empty() { ")".to_owned() } else { format!(") -> {}", results.join(", ")) };
    let index = (offset > operator.text_range().end()).then(|| tree::commas_before(dag, offset));
    Some(
        Signature::new(&format!("({name}"), operands.into_iter().map(|(label, _)| label), &close)
            .at(index),
    )
}

/// The record that the operator of a dag is, or the first of those that it can be.
pub(super) fn record_of<'s>(
    resolver: &Resolver<'s>,
    file: File,
    value: &SyntaxNode,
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
