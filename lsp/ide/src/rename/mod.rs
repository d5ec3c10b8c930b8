//! Rename across files, wholly or not at all.
//!
//! A name can be used in ways that no edit can follow: pasted together, in a string, in skipped
//! text, or by another root. `obstacles` looks for each of those. As a last check the renamed
//! program is evaluated, and must have no new error and as many records as before.

mod obstacles;
mod samples;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use evaluate::{File, Place, TextRange, Texts, World};
use names::DeclarationKind;
use syntax::ast::{self, Navigate, Token};

use super::hover::plain_location;
use super::references::in_all_files;
use super::resolve::{Resolver, Symbol};
use crate::analysis::{Position, Snapshot};
use project::lines::{Lines, Unit};

/// Why a name cannot be changed.
#[derive(Debug)]
pub struct Refusal(String);

impl Refusal {
    fn at(snapshot: &Snapshot, place: Place, reason: impl fmt::Display) -> Self {
        Refusal(format!("{reason} at {}", plain_location(snapshot, place)))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Cannot rename: {}.", self.0)
    }
}

/// A symbol that can be renamed, and every place that spells it.
struct Subject {
    symbol: Symbol,
    name: String,
    /// The spelling at the cursor.
    range: TextRange,
    places: Vec<Place>,
}

/// The name at a cursor, if it can be renamed.
pub fn prepare(snapshot: &Snapshot, position: Position) -> Result<TextRange, Refusal> {
    Ok(subject(&Resolver::new(snapshot), position)?.range)
}

/// The places to replace with `new_name`. Those of a `$name` leave out the `$`. Some may be in
/// files of samples that the root does not include.
pub fn rename(
    snapshot: &Snapshot,
    position: Position,
    new_name: &str,
) -> Result<Vec<Place>, Refusal> {
    let resolver = Resolver::new(snapshot);
    let subject = subject(&resolver, position)?;
    if new_name == subject.name {
        return Ok(subject.places);
    }
    let is_valid = match subject.symbol {
        // These may spell a keyword, but may not start with a digit.
        Symbol::Operand(..) | Symbol::Macro(_) => {
            new_name.starts_with(|first: char| !first.is_ascii_digit())
                && syntax::literal::is_identifier(&format!("_{new_name}"))
        }
        _ => syntax::literal::is_identifier(new_name) && new_name != "NAME",
    };
    if !is_valid {
        return Err(Refusal(format!("`{new_name}` is not a valid name")));
    }
    obstacles::check_new_name(&resolver, &subject, new_name)?;
    if !matches!(subject.symbol, Symbol::Operand(..)) {
        check_by_evaluation(snapshot, &subject.places, new_name)?;
    }
    let in_samples = subject.symbol.record().map(|_| samples::mentions(snapshot, &subject.name));
    Ok(subject.places.into_iter().chain(in_samples.into_iter().flatten()).collect())
}

/// The target's C++ files that use the record at a cursor, and that a rename leaves as they are.
pub fn cpp_users(snapshot: &Snapshot, position: Position) -> BTreeSet<PathBuf> {
    let symbols = Resolver::new(snapshot).mention_at(position).map(|mention| mention.symbols);
    let Some(id) = symbols.and_then(|symbols| symbols.first()?.record()) else {
        return BTreeSet::new();
    };
    let record = snapshot.world().record(id);
    // C++ knows a node by its opcode and a `ComplexPattern` by its function, which both stay.
    let is_named_apart = record.is_a("SDNode") || record.is_a("ComplexPattern");
    let uses = (!is_named_apart).then(|| crate::cpp::uses(snapshot, id));
    uses.into_iter().flatten().map(|location| location.path).collect()
}

fn subject(resolver: &Resolver, position: Position) -> Result<Subject, Refusal> {
    let snapshot = resolver.snapshot;
    let nothing = || Refusal("there is no name here that is known".to_owned());
    let mention = resolver.mention_at(position).ok_or_else(nothing)?;
    let here = Place { file: position.file, range: mention.range };
    let (symbol, name) = match &mention.symbols[..] {
        [symbol @ Symbol::Record(id)] => (symbol, resolver.world.record(*id).name().into_owned()),
        [Symbol::Record(_), ..] => {
            return Err(Refusal::at(snapshot, here, "several names are built from the text"));
        }
        [symbol @ Symbol::Declared(declaration)] => (symbol, declaration.name().to_owned()),
        [_, Symbol::Declared(other), ..] => {
            return Err(Refusal::at(
                snapshot,
                other.place(),
                "this `let` also sets the field declared",
            ));
        }
        [symbol @ (Symbol::Operand(_, _, name) | Symbol::Macro(name))] => (symbol, name.clone()),
        _ => return Err(nothing()),
    };
    let uses = in_all_files(resolver, std::slice::from_ref(symbol)).uses;
    let places: Vec<_> = uses.into_iter().map(|reference| reference.place).collect();
    let subject = Subject { symbol: symbol.clone(), name, range: mention.range, places };
    obstacles::check(resolver, &subject)?;
    let is_at_cursor =
        |place: &&Place| place.file == here.file && here.range.contains_range(place.range);
    let range = subject.places.iter().find(is_at_cursor).ok_or_else(nothing)?.range;
    Ok(Subject { range, ..subject })
}

impl Subject {
    /// Whether other statements, and so other files, can spell it.
    fn is_global(&self, resolver: &Resolver) -> bool {
        match &self.symbol {
            Symbol::Declared(it) if it.kind == DeclarationKind::Variable => {
                resolver.global_value(it).is_some()
                    || it.node().parent_as::<ast::SourceFile>().is_some()
            }
            Symbol::Declared(it) => it.kind != DeclarationKind::TemplateArgument,
            symbol => !matches!(symbol, Symbol::Operand(..)),
        }
    }

    fn tokens(&self, resolver: &Resolver) -> Vec<(File, Token)> {
        self.places.iter().filter_map(|&it| Some((it.file, resolver.token_at(it)?))).collect()
    }
}

fn check_by_evaluation(
    snapshot: &Snapshot,
    places: &[Place],
    new_name: &str,
) -> Result<(), Refusal> {
    let renamed = evaluate_with(snapshot, places, new_name);
    let unrenamed = (!snapshot.is_current()).then(|| evaluate_with(snapshot, &[], new_name));
    let before = unrenamed.as_ref().unwrap_or(snapshot.world());
    // Renaming moves no text to another line.
    let errors = |world: &World| {
        let errors = world.diagnostics().iter().filter(|diagnostic| diagnostic.is_error());
        let described = errors.filter_map(|error| {
            let source = world.source(error.place.file)?;
            let start = error.place.range.start().into();
            let (line, _) = Lines::new(source.text.clone()).line_and_column(start, Unit::Character);
            let place = format!("{}:{}", source.path.file_name()?.display(), line + 1);
            Some((place, error.message.clone()))
        });
        described.collect::<Vec<_>>()
    };
    let known = errors(before);
    let is_new = |(place, _): &(String, String)| known.iter().all(|(old, _)| old != place);
    if let Some((place, message)) = errors(&renamed).into_iter().find(is_new) {
        return Err(Refusal(format!("it would cause an error at {place} ({message})")));
    }
    let (old, new) = (before.defs().len(), renamed.defs().len());
    if old != new {
        return Err(Refusal(format!("there would be {new} records in place of {old}")));
    }
    Ok(())
}

/// Evaluates a copy of the root in which some places, sorted in each file, are replaced.
fn evaluate_with(snapshot: &Snapshot, places: &[Place], replacement: &str) -> World {
    let (mut files, mut root) = (Texts::default(), snapshot.root().clone());
    for source in snapshot.program().sources() {
        let (mut text, mut copied) = (String::new(), 0);
        for place in places.iter().filter(|place| place.file == source.file) {
            text += &source.text[copied..place.range.start().into()];
            text += replacement;
            copied = place.range.end().into();
        }
        let copy = files.set(&source.canonical_path, text + &source.text[copied..]);
        if source.file == snapshot.root().file {
            root.file = copy;
        }
    }
    for (spelling, file) in snapshot.program().spellings() {
        files.link(spelling, snapshot.path(file));
    }
    snapshot.db().detached(move || evaluate::evaluate(files, &root, None))
}
