//! Completion that knows the place and the type that it wants.

mod candidates;
mod paths;
mod values;

use evaluate::{File, TextRange};
use names::{DeclarationKind, Type};
use syntax::BangOperator;
use syntax::ast::{self, Navigate, Node, Statement, Token};

use self::candidates::{Candidates, Group, Source};
use super::Kind;
use super::resolve::Resolver;
use crate::analysis::{Position, Snapshot};

/// One item of the list.
#[derive(Debug)]
pub struct Completion {
    /// What is shown, and inserted.
    pub label: String,
    /// Its sort.
    pub kind: Kind,
    /// Its type, parents or parameters.
    pub detail: Option<String>,
    /// Markdown.
    pub documentation: Option<String>,
    /// What to insert in place of the label, for a client that knows snippets.
    pub snippet: Option<String>,
}

/// The list at a cursor.
#[derive(Debug, Default)]
pub struct Completions {
    /// The word that an item replaces. It holds the cursor.
    pub range: TextRange,
    /// Best first.
    pub items: Vec<Completion>,
    /// Whether typing on can bring up items that are not listed.
    pub is_incomplete: bool,
}

/// Stands in for the word that the user is about to type.
const PLACEHOLDER: &str = "z";

/// What could stand at a cursor.
pub fn complete(snapshot: &Snapshot, position: Position) -> Completions {
    let resolver = Resolver::new(snapshot);
    let nothing =
        || Completions { range: TextRange::empty(position.offset), ..Completions::default() };
    let Some((token, range)) = word(&resolver, position) else { return nothing() };
    let (file, text) = (position.file, snapshot.text(position.file));
    let typed = TextRange::new(range.start(), position.offset);
    let mut candidates = Candidates::new(&resolver, text, typed, range);
    match &token {
        Token::Name(name) => identifier(&resolver, file, name, &mut candidates),
        Token::OperandName(_) => values::operands(&resolver, file, &token, &mut candidates),
        Token::Bang(_) => {
            let version = snapshot.root().version.unwrap_or(u32::MAX);
            for &operator in BangOperator::ALL.iter().filter(|it| it.info().since <= version) {
                candidates.add(
                    format!("!{}", operator.name()),
                    Group::Plain,
                    Source::Operator(operator),
                );
            }
        }
        Token::Quoted(path) if path.parent_as::<ast::Include>().is_some() => {
            let folder = TextRange::new(token.text_range().start(), range.start());
            paths::includes(snapshot, file, text[folder].trim_start_matches('"'), &mut candidates);
        }
        Token::Quoted(_) => values::in_string(&resolver, file, &token, range, &mut candidates),
        _ => return nothing(),
    }
    candidates.finish()
}

/// The token at the cursor, and the word to replace in the current text.
///
/// Where no word is begun, or it spells a keyword so far, the token is from a tree of the text with
/// a letter put in. The parser then tells what belongs here.
fn word(resolver: &Resolver, position: Position) -> Option<(Token, TextRange)> {
    let Position { file, offset } = position;
    let source = resolver.snapshot.source(file)?;
    let (before, after) = source.text.split_at_checked(offset.into())?;
    let last = offset.checked_sub(1.into());
    let existing = last.and_then(|last| resolver.tree_around(file, last).token_after(last));
    let token = match existing.filter(|it| matches!(it, Token::Name(_) | Token::OperandName(_))) {
        Some(token) => token,
        None => {
            let text = [before, PLACEHOLDER, after].concat();
            source.parse.reparse(text.into(), &source.macros).syntax().token_after(offset)?
        }
    };
    let is_path = token.parent_as::<ast::Include>().is_some();
    let is_word = |it: char| match it {
        '/' | '"' | '\n' | '\r' => false,
        _ => is_path || it.is_ascii_alphanumeric() || it == '_',
    };
    let mut start = before.trim_end_matches(is_word);
    if matches!(token, Token::Bang(_) | Token::OperandName(_)) {
        start = start.strip_suffix(['!', '$']).unwrap_or(start);
    }
    // A number that is being typed is no name, although a letter after it would make it one.
    if matches!(token, Token::Name(_))
        && before[start.len()..].starts_with(|it: char| it.is_ascii_digit())
    {
        return None;
    }
    let rest = &after[..after.len() - after.trim_start_matches(is_word).len()];
    Some((
        token,
        TextRange::new(evaluate::TextSize::of(start), offset + evaluate::TextSize::of(rest)),
    ))
}

fn identifier<'s>(
    resolver: &Resolver<'s>,
    file: File,
    token: &ast::Name,
    out: &mut Candidates<'_, 's>,
) {
    let starts =
        |node: &syntax::SyntaxNode| node.text_range().start() == token.text_range().start();
    match token.holder() {
        Node::Parent(parent) => parents(resolver, &parent, out),
        Node::ClassValue(call) => {
            let wanted = resolver.expected_type(file, &ast::Value::ClassValue(call));
            out.add_classes(Group::Plain, &wanted, true)
        }
        Node::NamedType(named) => {
            if named.parent_as::<ast::Field>().is_some_and(|field| starts(&field)) {
                out.add_keywords(Group::Near, &["let", "field", "defvar", "assert", "dump"]);
            }
            let is_cast = named.parent_as::<ast::Operation>().is_some();
            out.add_keywords(
                if is_cast { Group::Plain } else { Group::Near },
                &["bit", "bits", "code", "dag", "int", "list", "string"],
            );
            out.add_classes(Group::Plain, &Type::Unknown, false);
            out.add_type_aliases();
        }
        Node::FieldLet(item) => {
            let Some(statement) = item.enclosing_statement() else { return };
            let mut own = resolver.locals(file, &item);
            own.retain(|it| it.kind == DeclarationKind::Field);
            own.into_iter().for_each(|field| out.add_declaration(field, Group::Near));
            out.add_fields(
                resolver.parents_before(&statement, item.text_range().start()),
                &Type::Unknown,
            );
        }
        Node::LetItem(item) => {
            let classes =
                item.parent().map(|it| resolver.classes_under(file, &it)).unwrap_or_default();
            // Until there is a statement to govern, an instruction is the best guess.
            let guess = resolver.world.class("Instruction").filter(|_| classes.is_empty());
            out.add_fields(classes.iter().copied().chain(guess), &Type::Unknown);
        }
        Node::FieldAccess(access) => {
            match access.base().map(|base| resolver.type_of(file, &base)) {
                Some(Type::Def(record)) => record.fields().for_each(|field| {
                    out.add(field.name, Group::Plain, Source::Field(field.declared_type, None));
                }),
                Some(other) => out.add_fields(other.classes(), &Type::Unknown),
                None => {}
            }
        }
        Node::NamedArgument(named) => {
            values::argument_names(resolver, file, &ast::Argument::Named(named), "", out)
        }
        Node::Identifier(identifier) => values::value(resolver, file, &identifier, out),
        Node::Error(stray) if starts(&stray) => keywords(&stray, out),
        _ => {}
    }
}

fn parents<'s>(resolver: &Resolver<'s>, parent: &ast::Parent, out: &mut Candidates<'_, 's>) {
    let (takes_multiclasses, takes_classes) = match parent.enclosing_statement() {
        Some(Statement::Multiclass(_)) => (true, false),
        Some(Statement::Defm(_)) => (true, parent.prev_sibling().is_some()),
        _ => (false, true),
    };
    if takes_multiclasses {
        for multiclass in resolver.world.multiclasses() {
            out.add(
                multiclass.name(),
                Group::Plain,
                Source::Template(Kind::Multiclass, multiclass.place(), true),
            );
        }
    }
    if takes_classes {
        out.add_classes(Group::Plain, &Type::Unknown, true);
    }
}

/// The keywords that could stand where the parser found a stray word.
fn keywords(stray: &ast::Error, out: &mut Candidates) {
    use Node::{Block, Foreach, If, Let, SourceFile};
    let Some(outer) = stray.ancestors().find(|it| !it.is::<ast::Error>()) else { return };
    if let Some(keyword) = outer.to::<Statement>().and_then(|it| it.missing_keyword()) {
        return out.add_keywords(Group::Plain, &[keyword]);
    }
    if !matches!(outer.typed(), SourceFile(_) | Block(_) | Let(_) | Foreach(_) | If(_)) {
        return;
    }
    out.add_keywords(Group::Near, &["def", "defm", "let"]);
    out.add_keywords(Group::Plain, &["assert", "defvar", "dump", "foreach", "if", "include"]);
    if stray.prev_sibling().is_some_and(|before| before.is::<ast::If>()) {
        out.add_keywords(Group::Plain, &["else"]);
    }
    if stray.enclosing::<ast::Multiclass>().is_none() {
        out.add_keywords(Group::Plain, &["defset", "deftype"]);
        if !stray.ancestors().any(|outer| matches!(outer.typed(), Foreach(_) | If(_))) {
            out.add_keywords(Group::Plain, &["class", "multiclass"]);
        }
    }
}
