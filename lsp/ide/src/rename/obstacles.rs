//! The uses of a name that a rename could not follow, and the clashes that a new name would cause.

use evaluate::{File, Place, Record, TextRange};
use names::{Declaration, DeclarationKind, Type};
use project::files::is_tablegen;
use rustc_hash::FxHashSet;
use syntax::ast::{self, Navigate, Statement, Token};

use super::{Refusal, Subject};
use crate::references::occurrences;
use crate::resolve::{Resolver, Symbol};
use crate::{Kind, definition};

pub(super) fn check(resolver: &Resolver, subject: &Subject) -> Result<(), Refusal> {
    if let Symbol::Operand(file, owner, _) = &subject.symbol {
        return check_operand(resolver, subject, *file, owner);
    }
    check_spellings(resolver, subject)?;
    check_other_words(resolver, subject)?;
    match &subject.symbol {
        Symbol::Declared(field) if field.kind == DeclarationKind::Field => {
            check_field(resolver, field)?
        }
        Symbol::Macro(name) if resolver.snapshot.root().macros.contains(name) => {
            return Err(Refusal(format!("the settings define `{name}`")));
        }
        _ => {}
    }
    if subject.is_global(resolver) { check_other_roots(resolver, subject) } else { Ok(()) }
}

/// Each reference must be the whole name, as an identifier.
fn check_spellings(resolver: &Resolver, subject: &Subject) -> Result<(), Refusal> {
    let (snapshot, name) = (resolver.snapshot, &subject.name);
    for (&place, (file, token)) in subject.places.iter().zip(subject.tokens(resolver)) {
        let reason = match &snapshot.text(place.file)[place.range] {
            text if text.trim_matches('"') == name && text != name => "is used in a string",
            text if text != name => "is built from parts",
            _ => match token
                .to()
                .iter()
                .flat_map(|name| resolver.resolve(file, name))
                .find(|it| *it != subject.symbol)
            {
                Some(Symbol::Declared(_)) => "shares a `let` with another class's field",
                Some(_) => "is the start of other names",
                None => continue,
            },
        };
        return Err(Refusal::at(snapshot, place, format!("`{name}` {reason}")));
    }
    Ok(())
}

/// Each whole word in the root, with the token that holds it.
fn words(resolver: &Resolver, word: &str) -> Vec<(Place, Token)> {
    let wanted = FxHashSet::from_iter([word.to_owned()]);
    let mut found = Vec::new();
    for file in resolver.snapshot.files() {
        for range in occurrences(resolver.snapshot.text(file), &wanted) {
            let place = Place { file, range };
            found.extend(resolver.token_at(place).map(|token| (place, token)));
        }
    }
    found
}

/// Looks at the same word where it is not known to be a reference.
fn check_other_words(resolver: &Resolver, subject: &Subject) -> Result<(), Refusal> {
    let kind = resolver.kind_of(&subject.symbol);
    let scope = match &subject.symbol {
        Symbol::Declared(local) if !subject.is_global(resolver) => {
            let outermost = local.node().ancestors().filter(|it| it.is::<Statement>()).last();
            outermost.map(|statement| Place { file: local.file, range: statement.text_range() })
        }
        _ => None,
    };
    let is_in_scope = |it: &Place| {
        scope.is_none_or(|scope| scope.file == it.file && scope.range.contains_range(it.range))
    };
    for (place, token) in
        words(resolver, &subject.name).into_iter().filter(|(it, _)| is_in_scope(it))
    {
        let before = &resolver.snapshot.text(place.file)[..place.range.start().into()];
        let reason = match &token {
            Token::Inactive(_) => "appears in text that the preprocessor skips",
            // Backends take the names of classes and fields as strings, as in `FilterClass`.
            Token::Quoted(string)
                if matches!(kind, Kind::Class | Kind::Field) && string.value() == subject.name =>
            {
                "is used in a string"
            }
            Token::Quoted(_) | Token::Code(_)
                if subject.symbol.record().is_some() && before.ends_with("::") =>
            {
                "is used in C++ code"
            }
            Token::Name(name) if is_unknown(resolver, place.file, name) => {
                "may be meant by the unresolved name"
            }
            _ => continue,
        };
        return Err(Refusal::at(resolver.snapshot, place, format!("`{}` {reason}", subject.name)));
    }
    Ok(())
}

fn is_unknown(resolver: &Resolver, file: File, name: &ast::Name) -> bool {
    let is_text = name.parent_as().is_some_and(|it| resolver.is_literal_text(file, &it));
    !is_text && resolver.resolve(file, name).is_empty()
}

/// One record of each kind that has the field.
fn holders<'s>(resolver: &Resolver<'s>, field: &Declaration) -> Vec<Record<'s>> {
    let Some(owner) = field.node().enclosing_statement() else { return Vec::new() };
    let records = resolver
        .records_through(field.file, &owner)
        .into_iter()
        .map(|id| resolver.world.record(id));
    let mut seen = FxHashSet::default();
    let shape = |record: Record| {
        let lists =
            ["OutOperandList", "InOperandList"].map(|list| record.get(list).map(|it| it.id()));
        (record.record_type().index(), record.fields().len(), lists)
    };
    records.filter(|&record| seen.insert(shape(record))).collect()
}

/// A field is tied by its name alone to its namesake in another parent, and to an operand.
fn check_field(resolver: &Resolver, field: &Declaration) -> Result<(), Refusal> {
    let (snapshot, name) = (resolver.snapshot, field.name());
    for record in holders(resolver, field) {
        let fields =
            record.classes().into_iter().filter_map(|class| resolver.field_of_class(class, name));
        if let Some(other) =
            fields.chain(resolver.field_of_record(record, name)).find(|it| it != field)
        {
            let reason = format!("in `{}`, `{name}` is also the field declared", record.name());
            return Err(Refusal::at(snapshot, other.place(), reason));
        }
        let lists =
            ["OutOperandList", "InOperandList"].into_iter().filter_map(|list| record.dag(list));
        let operands = lists.flat_map(|list| list.arguments());
        let mut names = operands
            .flat_map(|it| it.value.dag().into_iter().flat_map(|it| it.arguments()).chain([it]));
        if names.any(|operand| operand.name() == Some(name)) {
            let place = snapshot.to_current(record.place()).unwrap_or(field.place());
            return Err(Refusal::at(
                snapshot,
                place,
                format!("`{name}` encodes the operand `${name}` of `{}`", record.name()),
            ));
        }
    }
    Ok(())
}

/// A `$name` is its statement's own only in a `Pat` whose dags are all written out.
fn check_operand(
    resolver: &Resolver,
    subject: &Subject,
    file: File,
    owner: &Statement,
) -> Result<(), Refusal> {
    let is_pattern = |parent: ast::Parent| {
        parent.name().is_some_and(|it| matches!(it.text(), "Pat" | "Pattern"))
    };
    let may_bring_names = |value: &ast::Value| {
        !matches!(value, ast::Value::Dag(_) | ast::Value::List(_))
            && resolver.type_of(file, value).element() == Type::Dag
    };
    let obstacle = match owner.parents().any(is_pattern) {
        true => (owner.descendants().filter_map(|it| it.to()))
            .find(may_bring_names)
            .map(|it| (it.text_range(), "may also be used in the dag from")),
        false => Some((
            owner.name_range(),
            "may also be used by the parents, fields or strings of the statement",
        )),
    };
    obstacle.map_or(Ok(()), |(range, reason)| {
        Err(Refusal::at(
            resolver.snapshot,
            Place { file, range },
            format!("`${}` {reason}", subject.name),
        ))
    })
}

/// Only the files of this root are searched, so no other root may see the name.
fn check_other_roots(resolver: &Resolver, subject: &Subject) -> Result<(), Refusal> {
    let (snapshot, name) = (resolver.snapshot, &subject.name);
    let Some(folder) = snapshot.path(snapshot.root().file).parent() else { return Ok(()) };
    if let Some(&shared) =
        subject.places.iter().find(|it| !snapshot.path(it.file).starts_with(folder))
    {
        return Err(Refusal::at(
            snapshot,
            shared,
            format!("`{name}` is in a file that other roots may include,"),
        ));
    }
    let listed = snapshot.db().entries(folder).iter().map(|entry| folder.join(&entry.name));
    let others = listed.filter(|path| is_tablegen(path) && snapshot.file(path).is_none());
    let others: Vec<_> = others
        .filter_map(|path| Some((syntax::parse(&snapshot.read(&path)?, &[]), path)))
        .collect();
    let is_shared = |event: &syntax::Event| {
        snapshot
            .file(&folder.join(&event.name))
            .is_some_and(|file| snapshot.path(file).starts_with(folder))
    };
    if !others.iter().any(|(parse, _)| parse.events().iter().any(is_shared)) {
        return Ok(());
    }
    let wanted = FxHashSet::from_iter([name.clone()]);
    for (parse, path) in &others {
        let (root, text) = (parse.syntax(), parse.syntax().to_string());
        let is_code = |range: &TextRange| {
            root.token_after(range.start()).is_some_and(|it| !matches!(it, Token::Comment(_)))
        };
        if let Some(range) = occurrences(&text, &wanted).into_iter().find(is_code) {
            let line = text[..range.start().into()].matches('\n').count() + 1;
            let file = path.file_name().unwrap_or_default().display();
            return Err(Refusal(format!(
                "`{name}` is also used by another root, at {file}:{line}"
            )));
        }
    }
    Ok(())
}

pub(super) fn check_new_name(
    resolver: &Resolver,
    subject: &Subject,
    new_name: &str,
) -> Result<(), Refusal> {
    let clash = match &subject.symbol {
        Symbol::Operand(file, owner, _) => resolver
            .operand_uses(owner, new_name)
            .first()
            .map(|&(_, range)| Place { file: *file, range }),
        Symbol::Macro(_) => resolver.directives(new_name).first().map(|&(place, _)| place),
        Symbol::Declared(it)
            if matches!(
                it.kind,
                DeclarationKind::Class | DeclarationKind::Multiclass | DeclarationKind::TypeAlias
            ) =>
        {
            resolver.global(it.kind, it.file, new_name).map(|other| other.place())
        }
        _ => value_clash(resolver, subject, new_name),
    };
    clash.map_or(Ok(()), |place| {
        Err(Refusal::at(resolver.snapshot, place, format!("`{new_name}` already has a meaning")))
    })
}

/// Where the new name would hide another, or be hidden by one.
fn value_clash(resolver: &Resolver, subject: &Subject, new_name: &str) -> Option<Place> {
    let place_of = |symbol: Symbol| definition::places(resolver, &[symbol]).first().copied();
    let identifier = Token::parent_as::<ast::Identifier>;
    let hides_it = subject.tokens(resolver).into_iter().find_map(|(file, token)| {
        let node = identifier(&token)
            .filter(|it| it.definition_named().is_none() || !subject.is_global(resolver))?;
        resolver.local(file, &node, new_name)
    });
    if let Some(other) = hides_it {
        return place_of(other.into());
    }
    if let Symbol::Declared(field) = &subject.symbol
        && field.kind == DeclarationKind::Field
        && let Some(other) = holders(resolver, field)
            .into_iter()
            .find_map(|it| resolver.field_of_record(it, new_name))
    {
        return Some(other.place());
    }
    let mut uses = words(resolver, new_name).into_iter();
    let captured = uses.find(|(place, token)| {
        identifier(token).is_some_and(|it| {
            resolver
                .local(place.file, &it, &subject.name)
                .is_some_and(|it| subject.symbol == it.into())
        })
    });
    let record = resolver.world.def(new_name).filter(|_| subject.symbol.record().is_some());
    captured.map(|(place, _)| place).or_else(|| place_of(Symbol::Record(record?.id())))
}
