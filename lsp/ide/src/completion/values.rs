//! Completion where a value or a `$name` belongs.

use evaluate::{File, Record, TextRange};
use syntax::{BangOperator, SyntaxKind, SyntaxNode, SyntaxToken};

use super::candidates::{Candidates, Group, Source};
use crate::Kind;
use crate::resolve::{Resolver, Type, owner_of_operand, tree};
use crate::signature_help::{dag_operands, record_of};

pub(super) fn value<'s>(
    resolver: &Resolver<'s>,
    file: File,
    node: &SyntaxNode,
    out: &mut Candidates<'_, 's>,
) {
    let Some(parent) = node.parent() else { return };
    let is_new_variable = tree::operator_of(&parent).is_some_and(|operator| {
        operator
            .variable_operands()
            .contains(&tree::commas_before(&parent, node.text_range().start()))
    });
    if is_new_variable || matches!(parent.kind(), SyntaxKind::Def | SyntaxKind::Defm) {
        return;
    }
    let slot = (parent.kind() == SyntaxKind::DagArgument)
        .then(|| Slot::of(resolver, file, &parent))
        .flatten();
    let wanted = match &slot {
        Some(Slot::Only(class)) => Type::of_class(resolver.world.class(*class)),
        Some(Slot::Operator { .. }) => Type::Record([].into()),
        _ => resolver.expected_type(file, node),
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
    if let Some(statement) =
        tree::enclosing_statement(node).filter(|it| it.kind() != SyntaxKind::Defm)
        && statement.kind() != SyntaxKind::Multiclass
    {
        out.add_fields(resolver.parents_before(&statement, node.text_range().start()), &wanted);
    }
    if resolver.local(file, node, "NAME").is_some() && Type::String.fits(&wanted) {
        out.add("NAME", Group::Likely, Source::Simple(Kind::TemplateArgument));
    }
    if resolver.is_literal_text(file, node) {
        return;
    }
    argument_names(resolver, file, node, " = ", out);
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
    fn of(resolver: &Resolver<'s>, file: File, argument: &SyntaxNode) -> Option<Self> {
        let dag = argument.parent()?;
        if argument.prev_sibling().is_none() {
            return Some(Slot::Operator { in_result: is_in_result(&dag) });
        }
        let index = tree::commas_before(&dag, argument.text_range().start());
        let Some(operator) = record_of(resolver, file, &tree::dag_operator(&dag)?) else {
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
fn is_in_result(dag: &SyntaxNode) -> bool {
    let list = dag.ancestors().find(|outer| outer.kind() == SyntaxKind::ArgumentList);
    list.is_some_and(|list| {
        list.first_child().is_some_and(|source| source.kind() == SyntaxKind::Dag)
            && tree::commas_before(&list, dag.text_range().start()) == 1
    })
}

/// The names of the template arguments that the list around `argument` has not given yet.
pub(super) fn argument_names<'s>(
    resolver: &Resolver<'s>,
    file: File,
    argument: &SyntaxNode,
    suffix: &str,
    out: &mut Candidates<'_, 's>,
) {
    let Some(list) = argument.parent().filter(|it| it.kind() == SyntaxKind::ArgumentList) else {
        return;
    };
    let Some(callee) = list.parent().and_then(|call| resolver.callee(file, &call)) else { return };
    let others = list.children().filter(|other| other != argument);
    let given: Vec<_> =
        others.filter_map(|it| Some(resolver.parameter_for(file, &it)?.token)).collect();
    let follows_named =
        argument.prev_sibling().is_some_and(|it| it.kind() == SyntaxKind::NamedArgument);
    let group = if follows_named { Group::Near } else { Group::Unlikely };
    let names =
        tree::parameters(&callee.node()).filter_map(|parameter| tree::name_token(&parameter));
    for name in names.filter(|name| !given.contains(name)) {
        out.add(format!("{}{suffix}", name.text()), group, Source::Simple(Kind::TemplateArgument));
    }
}

/// The `$name`s that the statement binds. Those that this dag has not used yet come first.
pub(super) fn operands<'s>(
    resolver: &Resolver<'s>,
    file: File,
    token: &SyntaxToken,
    out: &mut Candidates<'_, 's>,
) {
    let sigil = if token.kind() == SyntaxKind::VarName { "$" } else { "" };
    let Some(owner) = owner_of_operand(token) else { return };
    let outermost = token.parent_ancestors().filter(|outer| outer.kind() == SyntaxKind::Dag).last();
    let is_here = |name: &SyntaxToken| {
        outermost.as_ref().is_some_and(|dag| dag.text_range().contains_range(name.text_range()))
    };
    let all = owner.descendants_with_tokens().filter_map(|element| element.into_token());
    let names = all.filter(|other| other.kind() == SyntaxKind::VarName && other != token);
    let (here, elsewhere): (Vec<_>, Vec<_>) = names.partition(is_here);
    for name in elsewhere.iter().chain(&here) {
        let is_used = here.iter().any(|used| used.text() == name.text());
        let group = if is_used { Group::Plain } else { Group::Near };
        out.add(format!("{sigil}{}", &name.text()[1..]), group, Source::Simple(Kind::Operand));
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
    token: &SyntaxToken,
    word: TextRange,
    out: &mut Candidates<'_, 's>,
) {
    let before = &token.text()[..usize::from(word.start() - token.text_range().start())];
    if before.ends_with('$') || before.ends_with("${") {
        return operands(resolver, file, token, out);
    }
    let cast = token.parent_ancestors().nth(1).filter(|outer| {
        matches!(tree::operator_of(outer), Some(BangOperator::Cast | BangOperator::Exists))
    });
    if let Some(wanted @ Type::Record(_)) =
        cast.filter(|_| before == "\"").map(|it| resolver.written_type(&it))
    {
        out.add_records(|record| Type::Def(record).fits(&wanted).then_some(Group::Plain));
    }
}
