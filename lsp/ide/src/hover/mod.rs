//! Hover: the declaration of a name, its comment, and what evaluation made of it.

mod fields;
mod instructions;
mod nodes;
mod registers;
mod schedules;
mod subtargets;

use evaluate::{File, OriginKind, Place, Record, RecordId, TextRange};
use names::{Declaration, DeclarationKind, Type};
use syntax::SyntaxNode;
use syntax::ast::{self, Navigate, Node, Statement, Token};

use super::comments::documentation;
use super::header::{header, parent_names, title};
use super::markdown::{Markdown, abridge, code, codes, count, escape};
use super::resolve::{Resolver, Symbol};
use super::{Kind, inferred_indices, instregex, pattern_types};
use crate::analysis::{Position, Snapshot};
use crate::selection::{self, Location, prose};
use machine::backends::calling_conventions;
use project::lines::Unit;

const WIDEST_HEADER: usize = 90;

/// What is shown over a piece of text.
pub struct Hover {
    /// The text that it is about.
    pub range: TextRange,
    /// The user's own text in it is escaped.
    pub markdown: String,
}

/// `None` if there is nothing to say of the word at a cursor.
pub fn hover(snapshot: &Snapshot, position: Position) -> Option<Hover> {
    let resolver = Resolver::new(snapshot);
    let mut out = Markdown::default();
    let token = resolver.word_at(position);
    let range = match (resolver.mention_at(position), &token) {
        (Some(mention), Some(token)) => {
            out.paragraph(&patterns(snapshot, position.file, token).unwrap_or_default());
            symbols(&resolver, &mention.symbols, position.file, token, &mut out);
            mention.range
        }
        (_, Some(Token::Number(token))) => {
            out.paragraph(&number(token)?);
            token.text_range()
        }

        _ if let Some((range, matches)) = instregex::at(&resolver, position) => {
            let names = codes(matches.iter().map(|&id| resolver.world.record(id).name()));
            out.paragraph(&match matches.len() {
                0 => "Matches no instruction.".to_owned(),
                number => format!("Matches {}: {names}", count(number, "instruction")),
            });
            range
        }
        _ => {
            let (range, target, index) = inferred_indices::at(&resolver, position)?;
            out.block("tablegen", &target.registers().hierarchy()[index].name);
            registers::subregister_index(target, index, &mut out);
            range
        }
    };
    if let Some(token) = &token {
        out.paragraph(
            &pattern_types::describe(&resolver, position.file, token).unwrap_or_default(),
        );
    }
    let markdown = out.finish();
    (!markdown.is_empty()).then_some(Hover { range, markdown })
}

/// What a hover on the name of a record shows.
pub fn record_markdown(snapshot: &Snapshot, id: RecordId) -> String {
    let mut out = Markdown::default();
    record(&Resolver::new(snapshot), snapshot.world().record(id), &mut out);
    out.finish()
}

fn symbols(resolver: &Resolver, all: &[Symbol], file: File, token: &Token, out: &mut Markdown) {
    match all {
        [] => {}
        [Symbol::Record(id)] => record(resolver, resolver.world.record(*id), out),
        [Symbol::Record(_), ..] => {
            let names =
                all.iter().filter_map(Symbol::record).map(|id| resolver.world.record(id).name());
            out.paragraph(&format!("{}: {}", count(all.len(), "record"), codes(names)));
        }
        [Symbol::Declared(first), ..] if first.kind == DeclarationKind::Field => {
            fields::field(resolver, first, file, token, out);
        }
        [Symbol::Declared(first), ..] => declaration(resolver, first, out),
        [Symbol::ImplicitName(_, template), ..] => {
            out.block("tablegen", "string NAME");
            out.paragraph(match template {
                ast::Template::Class(_) => "The name of the record that derives from this class.",
                _ => "The name of the `defm` that uses this multiclass.",
            });
        }
        [Symbol::Operand(file, owner, name), ..] => {
            let bindings = resolver.operand_bindings(*file, owner, name).into_iter();
            let mut lines: Vec<_> = bindings.filter_map(|place| operand(resolver, place)).collect();
            lines.dedup();
            lines.truncate(4);
            if !lines.is_empty() {
                out.block("tablegen", &lines.join("\n"));
            }
        }
        [Symbol::Macro(name), ..] => {
            let mut directives = resolver.directives(name).into_iter();
            out.block("tablegen", &format!("#define {name}"));
            out.paragraph(&match directives.find(|(_, defines)| *defines) {
                _ if resolver.snapshot.root().macros.contains(name) => {
                    "Defined by the settings.".into()
                }
                Some((place, _)) => format!("Defined at {}.", location(resolver.snapshot, place)),
                None => "Not defined.".into(),
            });
        }
        [Symbol::File(file), ..] => {
            out.paragraph(&code(resolver.snapshot.path(*file).to_string_lossy()));
        }
        [Symbol::Operator(operator), ..] => {
            out.block("tablegen", &operator.signature());
            out.paragraph(&super::signature_help::describe_operator(*operator));
        }
    }
}

fn operand(resolver: &Resolver, place: Place) -> Option<String> {
    let argument: ast::DagArgument = resolver.token_at(place)?.parent_as()?;
    Some(abridge(&header(&argument)))
}

fn number(token: &ast::Number) -> Option<String> {
    // A range such as `7-4` ends in what looks like a negative number.
    let value = token.value().filter(|&value| value > 1)?;
    Some(format!("`{value}` = `{value:#x}` = `{value:#b}`"))
}

/// `File.td:12`, as a link.
fn location(snapshot: &Snapshot, place: Place) -> String {
    let label = plain_location(snapshot, place);
    Location::at(snapshot, place).map_or_else(|| escape(&label), |location| location.link(&label))
}

pub(super) fn plain_location(snapshot: &Snapshot, place: Place) -> String {
    let name = snapshot.path(place.file).file_name().unwrap_or_default().to_string_lossy();
    let line = snapshot
        .lines(place.file)
        .map(|lines| lines.line_and_column(place.range.start().into(), Unit::Character).0 + 1);
    line.map_or_else(|| name.to_string(), |line| format!("{name}:{line}"))
}

/// `class A` or `defm B`, for the statement around a node.
fn owner(node: &SyntaxNode) -> Option<String> {
    let statement = node.enclosing_statement()?;
    let keyword = statement.keyword()?;
    let name = match statement.to::<ast::Definition>() {
        Some(definition) => definition.name().map(|name| header(&name)),
        None => statement.name().map(|name| name.text().to_owned()),
    };
    Some(name.map_or(keyword.text().to_owned(), |name| format!("{} {name}", keyword.text())))
}

fn declaration(resolver: &Resolver, declaration: &Declaration, out: &mut Markdown) {
    let node = declaration.node();
    let shown = match (&node, node.to()) {
        (Node::Operation(_), _) => declaration.name().to_owned(),
        (_, Some(template)) => template_header(&template),
        _ => abridge(&title(&node)),
    };
    out.block("tablegen", &shown);
    if !matches!(node, Node::Operation(_) | Node::Foreach(_)) {
        out.text(&documentation(&node).unwrap_or_default());
    }
    match declaration.kind {
        DeclarationKind::TemplateArgument => {
            let owner =
                owner(&node).map(|owner| format!("A template argument of {}.", code(owner)));
            out.paragraph(&owner.unwrap_or_default());
        }
        DeclarationKind::Variable => {
            let inferred = Some(resolver.type_of_declaration(declaration));
            let inferred =
                inferred.filter(|it| *it != Type::Unknown).map(|it| code(it.to_string()));
            let value = resolver.global_value(declaration).map(|value| code(value.to_string()));
            out.facts([
                ("Type", inferred.unwrap_or_default()),
                ("Value", value.unwrap_or_default()),
            ]);
        }
        _ => {}
    }
}

/// The name, template arguments and parents of a class or multiclass, wrapped if they are long.
fn template_header(template: &ast::Template) -> String {
    let name = owner(template).unwrap_or_default();
    let parameters: Vec<_> = template.parameters().map(|it| abridge(&header(&it))).collect();
    let parents = parent_names(template.parents());
    let parents = if parents.is_empty() { parents } else { format!(" : {parents}") };
    let on_one_line = format!("{name}<{}>{parents}", parameters.join(", "));
    match parameters.len() {
        0 => name + &parents,
        _ if on_one_line.len() <= WIDEST_HEADER => on_one_line,
        _ => format!("{name}<\n  {}\n>{parents}", parameters.join(",\n  ")),
    }
}

pub(crate) fn record(resolver: &Resolver, record: Record, out: &mut Markdown) {
    let snapshot = resolver.snapshot;
    let links = record.origin().filter(|it| matches!(it.kind, OriginKind::Def | OriginKind::Defm));
    let links: Vec<_> = links
        .filter_map(|origin| {
            let (file, token) = resolver.token_of(origin.place)?;
            let statement = token.holder().enclosing_statement()?;
            Some((statement, Place { file, range: token.text_range() }))
        })
        .collect();
    let parents: Vec<_> = record.parents().map(|class| class.name()).collect();
    let is_plain = |statement: &Statement| {
        statement
            .to::<ast::Definition>()
            .and_then(|it| it.name())
            .is_some_and(|name| name.text() == *record.name())
    };
    let written = match &links[..] {
        [(statement, _)] if is_plain(statement) => Some(header(statement)),
        _ => None,
    };
    let is_generated = written.is_none() && !links.is_empty();
    let header = match written.filter(|header| header.len() <= WIDEST_HEADER) {
        Some(header) => header,
        None if parents.is_empty() => format!("def {}", record.name()),
        None => format!("def {} : {}", record.name(), parents.join(", ")),
    };
    out.block("tablegen", &abridge(&header));
    out.text(&links.iter().find_map(|(statement, _)| documentation(statement)).unwrap_or_default());
    details(snapshot, record, out);
    if is_generated {
        let steps = links.iter().filter_map(|(statement, place)| {
            Some(format!("{} ({})", code(owner(statement)?), location(snapshot, *place)))
        });
        out.paragraph(&format!("Made by {}.", steps.collect::<Vec<_>>().join(" › ")));
    }
    if out.is_abridged() {
        let name = record
            .string("Name")
            .filter(|_| record.is_anonymous())
            .map_or(record.name(), Into::into);
        out.paragraph(&format!("{} lists the rest.", code(format!("tdls show FILE {name}"))));
    }
}

/// What the target's model knows of a record.
fn details(snapshot: &Snapshot, record: Record, out: &mut Markdown) {
    let kind = Kind::of(record);
    if kind == Kind::Node {
        return nodes::node(snapshot, record, out);
    }
    if record.is_a("CallingConv") {
        let rules = record.defs("Actions").map(|rule| prose(&calling_conventions::describe(rule)));
        return out.steps("Rules", rules.collect(), 10);
    }
    let has_model = kind != Kind::Record
        || ["SubtargetFeature", "Processor", "Predicate"]
            .into_iter()
            .any(|class| record.is_a(class));
    let Some(target) = has_model.then(|| snapshot.target()).flatten() else { return };
    match kind {
        Kind::Instruction => {
            instructions::instruction(snapshot, target, record, out);
            schedules::instruction(snapshot, target, record.id(), out);
        }
        Kind::Register => registers::register(target, record, out),
        Kind::RegisterClass => registers::class(target, record, out),
        Kind::ValueType => registers::value_type(target, record, out),
        Kind::SubRegIndex => {
            if let Some(index) = target.registers().index_of(record.id()) {
                registers::subregister_index(target, index, out);
            }
        }
        _ => subtargets::record(snapshot, target.subtargets(), record, out),
    }
}

/// `label` as a link to the statement that made a record.
fn link(snapshot: &Snapshot, record: RecordId, label: &str) -> String {
    let place = selection::statement(snapshot.world(), record);
    Location::of(snapshot, place).map_or_else(|| escape(label), |location| location.link(label))
}

/// On the keyword of a `def` or `defm`: how its patterns fare.
fn patterns(snapshot: &Snapshot, file: File, token: &Token) -> Option<String> {
    let statement =
        token.parent_as::<ast::Definition>().filter(|_| matches!(token, Token::Keyword(_)))?;
    selection::statement_hover(snapshot, Place { file, range: statement.text_range() })
}
