//! Completion that knows the place and the type that it wants.

mod candidates;
mod paths;
mod values;

use evaluate::{File, TextRange};
use syntax::{BangOperator, SyntaxKind, SyntaxNode, SyntaxToken};

use self::candidates::{Candidates, Group, Source};
use super::Kind;
use super::resolve::{Resolver, Type, tree};
use crate::analysis::{Position, Snapshot};

#[derive(Debug)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    pub detail: Option<String>,
    /// Markdown.
    pub documentation: Option<String>,
    /// What to insert in place of the label, for a client that knows snippets.
    pub snippet: Option<String>,
}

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

pub fn complete(snapshot: &Snapshot, position: Position) -> Completions {
    let resolver = Resolver::new(snapshot);
    let nothing =
        || Completions { range: TextRange::empty(position.offset), ..Completions::default() };
    let Some((token, range)) = word(&resolver, position) else { return nothing() };
    let (file, text) = (position.file, snapshot.text(position.file));
    let typed = TextRange::new(range.start(), position.offset);
    let mut candidates = Candidates::new(&resolver, text, typed, range);
    match token.kind() {
        SyntaxKind::Ident => identifier(&resolver, file, &token, &mut candidates),
        SyntaxKind::VarName => values::operands(&resolver, file, &token, &mut candidates),
        SyntaxKind::Bang => {
            let version = snapshot.root().version.unwrap_or(u32::MAX);
            for &operator in BangOperator::ALL.iter().filter(|it| it.info().since <= version) {
                candidates.add(
                    format!("!{}", operator.name()),
                    Group::Plain,
                    Source::Operator(operator),
                );
            }
        }
        SyntaxKind::String if token.parent().is_some_and(|it| it.kind() == SyntaxKind::Include) => {
            let folder = TextRange::new(token.text_range().start(), range.start());
            paths::includes(snapshot, file, text[folder].trim_start_matches('"'), &mut candidates);
        }
        SyntaxKind::String => values::in_string(&resolver, file, &token, range, &mut candidates),
        _ => return nothing(),
    }
    candidates.finish()
}

/// The token at the cursor, and the word to replace in the current text.
///
/// Where no word is begun, or it spells a keyword so far, the token is from a tree of the text with
/// a letter put in. The parser then tells what belongs here.
fn word(resolver: &Resolver, position: Position) -> Option<(SyntaxToken, TextRange)> {
    let Position { file, offset } = position;
    let source = resolver.snapshot.source(file)?;
    let (before, after) = source.text.split_at_checked(offset.into())?;
    let existing = tree::token_before(&resolver.tree(file), offset);
    let token =
        match existing.filter(|it| matches!(it.kind(), SyntaxKind::Ident | SyntaxKind::VarName)) {
            Some(token) => token,
            None => {
                let parse = syntax::parse(&[before, PLACEHOLDER, after].concat(), &source.macros);
                tree::token_after(&parse.syntax(), offset)?
            }
        };
    let is_path = token.parent().is_some_and(|parent| parent.kind() == SyntaxKind::Include);
    let is_word = |it: char| match it {
        '/' | '"' | '\n' | '\r' => false,
        _ => is_path || it.is_ascii_alphanumeric() || it == '_',
    };
    let mut start = before.trim_end_matches(is_word);
    if matches!(token.kind(), SyntaxKind::Bang | SyntaxKind::VarName) {
        start = start.strip_suffix(['!', '$']).unwrap_or(start);
    }
    // A number that is being typed is no name, although a letter after it would make it one.
    if token.kind() == SyntaxKind::Ident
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
    token: &SyntaxToken,
    out: &mut Candidates<'_, 's>,
) {
    let Some(node) = token.parent() else { return };
    let outer = node.parent();
    let outer_kind = outer.as_ref().map(SyntaxNode::kind);
    match node.kind() {
        SyntaxKind::Parent => parents(resolver, &node, out),
        SyntaxKind::ClassValue => {
            out.add_classes(Group::Plain, &resolver.expected_type(file, &node), true)
        }
        SyntaxKind::NamedType => {
            if outer.is_some_and(|it| {
                it.kind() == SyntaxKind::Field && it.first_token().as_ref() == Some(token)
            }) {
                out.add_keywords(Group::Near, &["let", "field", "defvar", "assert", "dump"]);
            }
            let is_cast = outer_kind == Some(SyntaxKind::Operation);
            out.add_keywords(
                if is_cast { Group::Plain } else { Group::Near },
                &["bit", "bits", "code", "dag", "int", "list", "string"],
            );
            out.add_classes(Group::Plain, &Type::Unknown, false);
            out.add_type_aliases();
        }
        SyntaxKind::FieldLet => {
            let Some(statement) = tree::enclosing_statement(&node) else { return };
            let own = resolver.locals(file, &node).into_iter().filter(|it| it.kind == Kind::Field);
            own.for_each(|field| out.add_declaration(field, Group::Near));
            out.add_fields(
                resolver.parents_before(&statement, node.text_range().start()),
                &Type::Unknown,
            );
        }
        SyntaxKind::LetItem => {
            let classes =
                outer.map(|statement| resolver.classes_under(file, &statement)).unwrap_or_default();
            // Until there is a statement to govern, an instruction is the best guess.
            let guess = resolver.world.class("Instruction").filter(|_| classes.is_empty());
            out.add_fields(classes.iter().copied().chain(guess), &Type::Unknown);
        }
        SyntaxKind::FieldAccess => {
            match node.first_child().map(|base| resolver.type_of(file, &base)) {
                Some(Type::Def(record)) => record.fields().for_each(|field| {
                    out.add(field.name, Group::Plain, Source::Field(field.declared_type, None));
                }),
                Some(other) => out.add_fields(other.classes(), &Type::Unknown),
                None => {}
            }
        }
        SyntaxKind::NamedArgument => values::argument_names(resolver, file, &node, "", out),
        SyntaxKind::Identifier => values::value(resolver, file, &node, out),
        SyntaxKind::Error if node.first_token().as_ref() == Some(token) => keywords(&node, out),
        _ => {}
    }
}

fn parents<'s>(resolver: &Resolver<'s>, parent: &SyntaxNode, out: &mut Candidates<'_, 's>) {
    let statement = tree::enclosing_statement(parent).map(|statement| statement.kind());
    let takes_multiclasses = matches!(statement, Some(SyntaxKind::Defm | SyntaxKind::Multiclass));
    if takes_multiclasses {
        for multiclass in resolver.world.multiclasses() {
            out.add(
                multiclass.name(),
                Group::Plain,
                Source::Template(Kind::Multiclass, multiclass.place(), true),
            );
        }
    }
    if !takes_multiclasses
        || (statement == Some(SyntaxKind::Defm) && parent.prev_sibling().is_some())
    {
        out.add_classes(Group::Plain, &Type::Unknown, true);
    }
}

/// The keywords that could stand where the parser found a stray word.
fn keywords(stray: &SyntaxNode, out: &mut Candidates) {
    let within =
        |kinds: &[SyntaxKind]| stray.ancestors().any(|outer| kinds.contains(&outer.kind()));
    let has = |node: &SyntaxNode, kind| tree::tokens(node).any(|token| token.kind() == kind);
    let Some(outer) =
        stray.parent().and_then(|it| it.ancestors().find(|it| it.kind() != SyntaxKind::Error))
    else {
        return;
    };
    match outer.kind() {
        SyntaxKind::Let | SyntaxKind::Foreach if !has(&outer, SyntaxKind::InKeyword) => {
            return out.add_keywords(Group::Plain, &["in"]);
        }
        SyntaxKind::If if !has(&outer, SyntaxKind::ThenKeyword) => {
            return out.add_keywords(Group::Plain, &["then"]);
        }
        SyntaxKind::SourceFile
        | SyntaxKind::Block
        | SyntaxKind::Let
        | SyntaxKind::Foreach
        | SyntaxKind::If => {}
        _ => return,
    }
    out.add_keywords(Group::Near, &["def", "defm", "let"]);
    out.add_keywords(Group::Plain, &["assert", "defvar", "dump", "foreach", "if", "include"]);
    if stray.prev_sibling().is_some_and(|before| before.kind() == SyntaxKind::If) {
        out.add_keywords(Group::Plain, &["else"]);
    }
    if !within(&[SyntaxKind::Multiclass]) {
        out.add_keywords(Group::Plain, &["defset", "deftype"]);
        if !within(&[SyntaxKind::Foreach, SyntaxKind::If]) {
            out.add_keywords(Group::Plain, &["class", "multiclass"]);
        }
    }
}
