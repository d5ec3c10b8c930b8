//! Fixes that follow from the text at a mistake. Diagnostics bring their own for misspelt names.

use evaluate::{File, Fix, Place, TextRange, closest_name};
use names::Type;
use syntax::BangOperator;
use syntax::ast::{self, Navigate};

use super::resolve::Resolver;
use crate::analysis::Snapshot;

/// The fixes for what touches a range.
pub fn fixes(snapshot: &Snapshot, place: Place) -> Vec<Fix> {
    let resolver = Resolver::new(snapshot);
    let mut fixes = Vec::new();
    for node in resolver.tree(place.file).nodes_in(place.range) {
        snapshot.check_cancelled();
        fixes.extend(node.to().and_then(|call| missing_arguments(&resolver, place.file, &call)));
        fixes.extend(node.to().and_then(|value| missing_cast(&resolver, place.file, &value)));
        fixes.extend(node.to().and_then(|operation| misspelt_operator(place.file, &operation)));
    }
    let errors = snapshot.source(place.file).into_iter().flat_map(|source| source.parse.errors());
    for error in errors.filter(|error| error.range.intersect(place.range).is_some()) {
        let range = TextRange::empty(error.range.end());
        fixes.extend(error.missing.map(|text| Fix {
            title: format!("Add `{text}`"),
            place: Place { range, ..place },
            replacement: text.to_owned(),
        }));
    }
    fixes
}

fn misspelt_operator(file: File, operation: &ast::Operation) -> Option<Fix> {
    let bang = operation.bang().filter(|bang| bang.operator().is_none())?;
    let names = BangOperator::ALL.iter().map(|operator| operator.name());
    let meant = closest_name(bang.bare(), names)?;
    let place = Place { file, range: bang.text_range() };
    Some(Fix { title: format!("Change to `!{meant}`"), place, replacement: format!("!{meant}") })
}

/// A cast between a name and its record, from a number to text, or down to a subclass.
fn missing_cast(resolver: &Resolver, file: File, value: &ast::Value) -> Option<Fix> {
    let wanted = Some(resolver.expected_type(file, value)).filter(|it| *it != Type::Unknown)?;
    let found = resolver.type_of(file, value);
    let can_cast = match (&found, &wanted) {
        (Type::String, Type::Record(_)) => true,
        (Type::Record(_), Type::Record(_)) => wanted.fits(&found),
        (Type::Int | Type::Record(_) | Type::Def(_), Type::String) => true,
        _ => false,
    };
    // Evaluation can know a more exact type than the text shows, and then no cast is needed.
    let is_reported = || {
        let errors = resolver.world.diagnostics().iter().filter(|diagnostic| diagnostic.is_error());
        let mut places = errors.filter_map(|error| resolver.snapshot.to_current(error.place));
        places.any(|it| it.file == file && it.range.intersect(value.text_range()).is_some())
    };
    (can_cast && !found.fits(&wanted) && is_reported()).then(|| Fix {
        title: format!("Cast to `{wanted}`"),
        place: Place { file, range: value.text_range() },
        replacement: format!("!cast<{wanted}>({})", value.text()),
    })
}

fn missing_arguments(resolver: &Resolver, file: File, call: &ast::Call) -> Option<Fix> {
    let (_, template) = resolver.template_of(file, call)?;
    let list = call.argument_list();
    let given: Vec<_> = list.iter().flat_map(ast::ArgumentList::arguments).collect();
    let covered: Vec<ast::Parameter> =
        given.iter().filter_map(|it| resolver.parameter_for(file, it)?.token.parent_as()).collect();
    let mut by_name = given.iter().any(|it| matches!(it, ast::Argument::Named(_)));
    let (mut names, mut arguments) = (Vec::new(), Vec::new());
    for parameter in template.parameters().filter(|it| !covered.contains(it)) {
        // `?` is no default: LLVM asks for a value all the same.
        if parameter.default().is_some_and(|default| !default.is::<ast::Unset>()) {
            by_name = true;
            continue;
        }
        let name = parameter.name()?.text().to_owned();
        let value =
            placeholder(resolver, file, call, &name, &resolver.written_type(parameter.ty()));
        arguments.push(if by_name { format!("{name} = {value}") } else { value });
        names.push(format!("`{name}`"));
    }
    let text = Some(arguments.join(", ")).filter(|text| !text.is_empty())?;
    let (offset, replacement) = match (&list, given.last()) {
        (None, _) => (call.text_range().end(), format!("<{text}>")),
        (Some(list), None) => (list.first_token()?.text_range().end(), text),
        (Some(_), Some(last)) => (last.text_range().end(), format!(", {text}")),
    };
    let title = format!(
        "Add {} {}",
        if names.len() == 1 { "argument" } else { "arguments" },
        names.join(", ")
    );
    Some(Fix { title, place: Place { file, range: TextRange::empty(offset) }, replacement })
}

/// A variable of the same name and a fitting type, which is usually meant, or else an empty value.
fn placeholder(
    resolver: &Resolver,
    file: File,
    call: &ast::Call,
    name: &str,
    wanted: &Type,
) -> String {
    let namesake = resolver.local(file, call, name);
    if namesake.is_some_and(|meaning| resolver.type_of_meaning(&meaning).fits(wanted)) {
        return name.to_owned();
    }
    match wanted {
        Type::Bit => "false",
        Type::Bits(_) | Type::Int => "0",
        Type::String => "\"\"",
        Type::List(_) => "[]",
        _ => "?",
    }
    .to_owned()
}
