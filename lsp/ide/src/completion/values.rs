//! Completion where a value or a `$name` belongs.

use evaluate::{File, Record, TextRange};
use names::Type;
use syntax::BangOperator;
use syntax::ast::{self, Navigate, Statement, Token};

use super::candidates::{Candidates, Group, Source};
use crate::Kind;
use crate::resolve::{Resolver, owner_of_operand};
use crate::signature_help::{dag_operands, record_of};

pub(super) fn value<'s>(
    resolver: &Resolver<'s>,
    file: File,
    node: &ast::Identifier,
    out: &mut Candidates<'_, 's>,
) {
    let value = ast::Value::Identifier(node.clone());
    let is_new_variable = node.parent_as::<ast::Operation>().is_some_and(|operation| {
        let position = operation.commas_before(node.text_range().start());
        operation.operator().is_some_and(|it| it.variable_operands().contains(&position))
    });
    if is_new_variable || node.parent_as::<ast::Definition>().is_some() {
        return;
    }
    let slot = node.parent_as().and_then(|argument| Slot::of(resolver, file, &argument));
    let wanted = match &slot {
        Some(Slot::Only(class)) => Type::of_class(resolver.world.class(*class)),
        Some(Slot::Operator { .. }) => Type::Record([].into()),
        _ => resolver.expected_type(file, &value),
    };
    let is_record = |found: &Type| matches!(found, Type::Record(_) | Type::Def(_));

    for local in resolver.locals(file, node) {
        let found = resolver.type_of_declaration(&local);
        // A record or list of another type may be on the way to a field or item of the right one.
        if found.fits(&wanted) {
            out.add_declaration(local, Group::Near);
        } else if is_record(&found) || matches!(found, Type::List(_)) {
            out.add_declaration(local, Group::Unlikely);
        }
    }
    if let Some(statement @ (Statement::Class(_) | Statement::Def(_))) = node.enclosing_statement()
    {
        out.add_fields(resolver.parents_before(&statement, node.text_range().start()), &wanted);
    }
    if resolver.local(file, node, "NAME").is_some() && Type::String.fits(&wanted) {
        out.add("NAME", Group::Likely, Source::Simple(Kind::TemplateArgument));
    }
    if resolver.is_literal_text(file, node) {
        return;
    }
    argument_names(resolver, file, &ast::Argument::Positional(value), " = ", out);
    if matches!(wanted, Type::Bit | Type::Int | Type::Unknown) && slot.is_none() {
        out.add_keywords(
            if wanted == Type::Bit { Group::Near } else { Group::Unlikely },
            &["false", "true"],
        );
    }
    for variable in resolver.world.variables() {
        if Type::of_value(variable.value).fits(&wanted) {
            out.add(variable.name, Group::Plain, Source::Global(variable.value));
        }
    }
    if is_record(&wanted) || wanted == Type::Unknown {
        if let Some(Slot::Operand(Some(record))) = slot.as_ref().filter(|_| wanted == Type::Unknown)
        {
            out.add(record.name(), Group::Near, Source::Record(*record));
        }
        out.add_records(|record| {
            let is_likely = slot.as_ref().is_none_or(|slot| slot.suits(record));
            Type::Def(record).fits(&wanted).then_some(if is_likely {
                Group::Likely
            } else {
                Group::Plain
            })
        });
        out.add_classes(Group::Unlikely, &wanted, true);
    }
}

/// What a place in a dag is for.
enum Slot<'s> {
    Operator {
        in_result: bool,
    },
    /// An argument, with what the instruction declares there.
    Operand(Option<Record<'s>>),
    /// An argument that must be of this class.
    Only(&'static str),
}

impl<'s> Slot<'s> {
    fn of(resolver: &Resolver<'s>, file: File, argument: &ast::DagArgument) -> Option<Self> {
        let dag: ast::Dag = argument.parent_as()?;
        if argument.prev_sibling().is_none() {
            return Some(Slot::Operator { in_result: is_in_result(&dag) });
        }
        let index = dag.commas_before(argument.text_range().start());
        let Some(operator) = record_of(resolver, file, &dag.operator()?) else {
            return Some(Slot::Operand(None));
        };
        Some(match (&*operator.name(), index) {
            ("EXTRACT_SUBREG", 1) | ("INSERT_SUBREG" | "SUBREG_TO_REG", 2) => {
                Slot::Only("SubRegIndex")
            }
            ("REG_SEQUENCE", 2..) if index.is_multiple_of(2) => Slot::Only("SubRegIndex"),
            ("REG_SEQUENCE", 0) | ("COPY_TO_REGCLASS", 1) => Slot::Only("DAGOperand"),
            _ => Slot::Operand(
                dag_operands(resolver, operator).and_then(|(all, _)| all.get(index)?.1),
            ),
        })
    }

    fn suits(&self, record: Record) -> bool {
        let classes: &[&str] = match self {
            Slot::Operator { in_result: true } => {
                &["Instruction", "SDNodeXForm", "OutPatFrag", "ValueType"]
            }
            Slot::Operator { in_result: false } => &["SDPatternOperator", "ValueType"],
            Slot::Operand(_) => {
                &["DAGOperand", "ValueType", "ComplexPattern", "PatLeaf", "ImmLeaf"]
            }
            Slot::Only(_) => return true,
        };
        // `ins`, `outs` and `set` have no class at all.
        classes.iter().any(|class| record.is_a(*class)) || record.parents().next().is_none()
    }
}

/// Whether a dag is within the second argument of a class, as the result of a `Pat` is.
fn is_in_result(dag: &ast::Dag) -> bool {
    dag.enclosing::<ast::ArgumentList>().is_some_and(|list| {
        list.first_child().is_some_and(|source| source.is::<ast::Dag>())
            && list.commas_before(dag.text_range().start()) == 1
    })
}

/// The names of the template arguments that the list around `argument` has not given yet.
pub(super) fn argument_names<'s>(
    resolver: &Resolver<'s>,
    file: File,
    argument: &ast::Argument,
    suffix: &str,
    out: &mut Candidates<'_, 's>,
) {
    let Some(list) = argument.parent_as::<ast::ArgumentList>() else { return };
    let callee = list.parent_as().and_then(|call| resolver.template_of(file, &call));
    let Some((_, template)) = callee else { return };
    let others = list.arguments().filter(|other| other != argument);
    let given: Vec<_> =
        others.filter_map(|it| Some(resolver.parameter_for(file, &it)?.token)).collect();
    let follows_named = argument.prev_sibling().is_some_and(|it| it.is::<ast::NamedArgument>());
    let group = if follows_named { Group::Near } else { Group::Unlikely };
    let names = template.parameters().filter_map(|parameter| parameter.name());
    for name in names.filter(|name| !given.contains(name)) {
        out.add(format!("{}{suffix}", name.text()), group, Source::Simple(Kind::TemplateArgument));
    }
}

/// The `$name`s that the statement binds. Those that this dag has not used yet come first.
pub(super) fn operands<'s>(
    resolver: &Resolver<'s>,
    file: File,
    token: &Token,
    out: &mut Candidates<'_, 's>,
) {
    let sigil = if matches!(token, Token::OperandName(_)) { "$" } else { "" };
    let Some(owner) = owner_of_operand(token) else { return };
    let outermost = token.parent_ancestors().filter(|outer| outer.is::<ast::Dag>()).last();
    let is_here = |name: &ast::OperandName| {
        outermost.as_ref().is_some_and(|dag| dag.text_range().contains_range(name.text_range()))
    };
    let names = owner.all_tokens().filter(|other| other != token).filter_map(|other| other.to());
    let (here, elsewhere): (Vec<_>, Vec<_>) = names.partition(is_here);
    for name in elsewhere.iter().chain(&here) {
        let is_used = here.iter().any(|used| used.text() == name.text());
        let group = if is_used { Group::Plain } else { Group::Near };
        out.add(format!("{sigil}{}", name.bare()), group, Source::Simple(Kind::Operand));
    }
    // The lists of operands may come from a class.
    let records = resolver.records_through(file, &owner);
    let record = records.first().map(|&id| resolver.world.record(id));
    let lists =
        ["OutOperandList", "InOperandList"].into_iter().filter_map(|list| record?.dag(list));
    for name in lists.flat_map(|list| list.arguments()).filter_map(|operand| operand.name()) {
        out.add(format!("{sigil}{name}"), Group::Likely, Source::Simple(Kind::Operand));
    }
}

/// Operands after a `$`, and the names of records in a cast.
pub(super) fn in_string<'s>(
    resolver: &Resolver<'s>,
    file: File,
    token: &Token,
    word: TextRange,
    out: &mut Candidates<'_, 's>,
) {
    let before = &token.text()[..usize::from(word.start() - token.text_range().start())];
    if before.ends_with('$') || before.ends_with("${") {
        return operands(resolver, file, token, out);
    }
    let cast = token.holder().parent_as::<ast::Operation>().filter(|outer| {
        matches!(outer.operator(), Some(BangOperator::Cast | BangOperator::Exists))
    });
    if let Some(wanted @ Type::Record(_)) =
        cast.filter(|_| before == "\"").map(|it| resolver.written_type(it.ty()))
    {
        out.add_records(|record| Type::Def(record).fits(&wanted).then_some(Group::Plain));
    }
}
