//! From the C++ in a `.td` file to its definition.

use evaluate::{Place, Record};
use selector::cpp::{Hook, Library};
use syntax::ast::{Navigate, Node, Statement, Token};

use super::from_cpp::{definitions, records_named};
use super::{Destination, library};
use crate::analysis::{Position, Snapshot};

/// An identifier in a string or a code block, with the text on both sides.
struct Word<'t> {
    before: &'t str,
    name: &'t str,
    after: &'t str,
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word_character).len()..]
}

impl<'t> Word<'t> {
    fn at(text: &'t str, offset: usize) -> Option<Self> {
        let before = text.get(..offset)?.trim_end_matches(is_word_character);
        let rest = &text[before.len()..];
        let (name, after) =
            rest.split_at(rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()));
        (!name.is_empty()).then_some(Word { before, name, after })
    }

    /// The `a::b` of `a::b::name`.
    fn scope(&self) -> &'t str {
        let Some(before) = self.before.strip_suffix("::") else { return "" };
        &before[before.trim_end_matches(|c| is_word_character(c) || c == ':').len()..]
    }

    /// The `a` of `a->name`, `a.name` or `a().name`.
    fn receiver(&self) -> Option<&'t str> {
        let before = self.before.trim_end();
        let before = before.strip_suffix("->").or_else(|| before.strip_suffix('.'))?.trim_end();
        Some(last_word(before.strip_suffix("()").unwrap_or(before)))
    }
}

/// Go to definition on a `SelectFunc`, an opcode, a name in C++ code, or `usesCustomInserter`.
/// Empty anywhere else, without a look at the C++ files.
pub fn definition(snapshot: &Snapshot, position: Position) -> Vec<Destination> {
    let tree = snapshot.tree(position.file);
    if position.offset > tree.text_range().end() {
        return Vec::new();
    }
    let mut tokens = tree.token_at_offset(position.offset).map(Token::new);
    tokens
        .find_map(|token| match token {
            Token::Quoted(_) | Token::Code(_) => in_code(snapshot, position, &token),
            Token::Name(_) if token.text() == "usesCustomInserter" => {
                custom_inserters(snapshot, position, &token)
            }
            _ => None,
        })
        .unwrap_or_default()
}

fn in_code(snapshot: &Snapshot, position: Position, token: &Token) -> Option<Vec<Destination>> {
    let word = Word::at(token.text(), (position.offset - token.text_range().start()).into())?;
    let world = snapshot.world();
    let is_string = matches!(token, Token::Quoted(_));
    // A node's class may paste its namespace onto the string.
    let is_opcode = |opcode: &str| {
        opcode.rsplit("::").next() == Some(word.name)
            && token.string_value().is_some_and(|text| opcode.ends_with(&*text))
    };
    if is_string && word.after == "\"" {
        let nodes = made_by(snapshot, position, &statement(token)?, "SDNode");
        let opcode =
            nodes.iter().filter_map(|node| node.string("Opcode")).find(|opcode| is_opcode(opcode));
        if let Some(opcode) = opcode {
            return Some(opcode_places(&library(snapshot), opcode));
        }
    }

    let selects = |pattern: Record<'_>| {
        pattern.string("SelectFunc").and_then(|f| f.split('<').next()) == Some(word.name)
    };
    let is_code = !is_string
        || !word.scope().is_empty()
        || word.after.starts_with('(')
        || word.before == "\"" && world.derived_in_order("ComplexPattern").any(selects);
    if !is_code {
        return None;
    }
    let scope = word.scope();
    if scope.ends_with("ISD") && world.def(word.name).is_none_or(|record| !record.is_a("CondCode"))
    {
        return Some(opcode_places(&library(snapshot), &format!("{scope}::{}", word.name)));
    }
    let mut records = records_named(world, scope, word.name);
    if records.is_empty() {
        let library = library(snapshot);
        let places = match word.receiver() {
            Some(receiver) => library.member_definitions(receiver, word.name),
            None => library.definitions(scope, word.name),
        };
        if !places.is_empty() {
            return Some(places.into_iter().map(Destination::from).collect());
        }
        let feature = word.receiver().and_then(|_| library.feature_of_getter(world, word.name));
        records.extend(feature.map(|feature| world.record(feature)));
    }
    Some(definitions(snapshot, &records).into_iter().map(Destination::TableGen).collect())
}

/// The enumerator, where it is written by hand, and the `case` labels of the hooks.
fn opcode_places(library: &Library, opcode: &str) -> Vec<Destination> {
    let (scope, name) = opcode.rsplit_once("::").unwrap_or(("", opcode));
    let cases = Hook::OF_NODES.into_iter().flat_map(|hook| library.cases(hook, opcode));
    let mut places: Vec<_> = library.definitions(scope, name).into_iter().chain(cases).collect();
    if places.is_empty() {
        places = library.mentions(scope, name);
    }
    places.into_iter().map(Destination::from).collect()
}

fn statement(token: &Token) -> Option<Statement> {
    token.holder().enclosing()
}

/// The records of a class that a statement makes, or that derive from the class that it defines.
fn made_by<'s>(
    snapshot: &'s Snapshot<'s>,
    position: Position,
    statement: &Statement,
    class: &str,
) -> Vec<Record<'s>> {
    let world = snapshot.world();
    let Some(place) =
        snapshot.to_evaluated(Place { file: position.file, range: statement.text_range() })
    else {
        return Vec::new();
    };
    let is_inside =
        |other: Place| other.file == place.file && place.range.contains_range(other.range);
    let classes: Vec<_> =
        world.classes().into_iter().filter(|class| is_inside(class.place())).collect();
    let is_made = |record: &Record<'_>| {
        record.origin().any(|origin| is_inside(origin.place))
            || classes.iter().any(|class| record.is_a(class.key()))
    };
    world.derived_in_order(class).filter(is_made).collect()
}

/// The `case` of each instruction that the `let` applies to, or else the function itself.
fn custom_inserters(
    snapshot: &Snapshot,
    position: Position,
    token: &Token,
) -> Option<Vec<Destination>> {
    token
        .parent_ancestors()
        .take(2)
        .find(|node| matches!(node.typed(), Node::FieldLet(_) | Node::LetItem(_)))?;
    let mut instructions = made_by(snapshot, position, &statement(token)?, "Instruction");
    instructions.retain(|instruction| instruction.bit("usesCustomInserter") == Some(true));
    if instructions.is_empty() {
        return None;
    }
    let library = library(snapshot);
    let mut places: Vec<_> = instructions
        .iter()
        .flat_map(|each| library.cases(Hook::CustomInserter, &each.name()))
        .collect();
    if places.is_empty() {
        places = library.hook(Hook::CustomInserter);
    }
    Some(places.into_iter().map(Destination::from).collect())
}
