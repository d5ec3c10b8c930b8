//! What derives from a class or overrides a field, and which patterns use a record.

use evaluate::{Class, OriginKind, Place, Record, TextRange};
use names::{Declaration, DeclarationKind};
use syntax::ast::{self, Navigate};

use super::Kind;
use super::references::{Role, in_all_files};
use super::resolve::{Resolver, Symbol};
use crate::analysis::{Position, Snapshot};

/// A class can have tens of thousands of records, which no tree view survives.
const MOST_RECORDS: usize = 500;

/// A class, multiclass, record or variable.
pub struct Item {
    /// Its whole name, which the text may not spell.
    pub name: String,
    /// Its sort.
    pub kind: Kind,
    /// Its name. For a generated record, that of the outermost `defm`.
    pub place: Place,
    /// The statement around that.
    pub extent: TextRange,
}

impl Item {
    pub(super) fn new(
        resolver: &Resolver,
        name: &str,
        kind: Kind,
        evaluated: Place,
    ) -> Option<Item> {
        let place = resolver.snapshot.to_current(evaluated)?;
        let statement = resolver.token_at(place)?.holder().enclosing_statement();
        let extent = statement.map_or(place.range, |it| it.text_range().cover(place.range));
        Some(Item { name: name.to_owned(), kind, place, extent })
    }

    pub(super) fn of_record(resolver: &Resolver, record: Record) -> Option<Item> {
        let outermost = record.origin().find(|origin| origin.kind != OriginKind::Foreach)?;
        Item::new(
            resolver,
            &record.name(),
            resolver.kind_of(&Symbol::Record(record.id())),
            outermost.place,
        )
    }

    fn of_class(resolver: &Resolver, class: Class) -> Option<Item> {
        Item::new(resolver, class.name(), Kind::Class, class.place())
    }

    fn of_declaration(declaration: &Declaration) -> Item {
        let (name, extent) = (declaration.name().to_owned(), declaration.node().text_range());
        Item { name, kind: declaration.kind.into(), place: declaration.place(), extent }
    }
}

/// For a class or multiclass, the statements that derive from it. For a field, the `let`s that
/// override it. For an instruction, node or other record, the patterns that use it.
pub fn implementations(snapshot: &Snapshot, position: Position) -> Vec<Place> {
    let resolver = Resolver::new(snapshot);
    let Some(mention) = resolver.mention_at(position) else { return Vec::new() };
    match &mention.symbols[..] {
        [Symbol::Declared(declaration)]
            if matches!(declaration.kind, DeclarationKind::Class | DeclarationKind::Multiclass) =>
        {
            let heirs = heirs(&resolver, declaration).into_iter();
            heirs.map(|(file, statement)| Place { file, range: statement.name_range() }).collect()
        }
        [Symbol::Declared(_), ..] => {
            let uses = in_all_files(&resolver, &mention.symbols).uses.into_iter();
            uses.filter(|it| it.role == Role::Write).map(|it| it.place).collect()
        }
        symbols => patterns_using(&resolver, symbols),
    }
}

/// The statements that name a class or multiclass as a parent.
fn heirs(resolver: &Resolver, parent: &Declaration) -> Vec<(evaluate::File, ast::Statement)> {
    let uses = in_all_files(resolver, &[Symbol::Declared(parent.clone())]).uses.into_iter();
    let heirs = uses.filter_map(|it| {
        let parent: ast::Parent = resolver.token_at(it.place)?.parent_as()?;
        Some((it.place.file, parent.enclosing_statement()?))
    });
    heirs.collect()
}

/// The outermost statement of each pattern that mentions one of the records.
fn patterns_using(resolver: &Resolver, symbols: &[Symbol]) -> Vec<Place> {
    let mut users = indexmap::IndexSet::new();
    for record in symbols.iter().filter_map(Symbol::record) {
        resolver.snapshot.check_cancelled();
        let Some(patterns) = resolver.snapshot.patterns() else { break };
        for user in patterns.users(record) {
            let mut origins = resolver.world.record(user).origin();
            users.extend(origins.find(|it| it.kind != OriginKind::Foreach).map(|it| it.place));
        }
    }
    users.into_iter().filter_map(|place| resolver.snapshot.to_current(place)).collect()
}

/// The class, multiclass or record at a cursor.
pub fn item_at(snapshot: &Snapshot, position: Position) -> Option<Item> {
    let resolver = Resolver::new(snapshot);
    match resolver.mention_at(position)?.symbols.first()? {
        Symbol::Record(id) => Item::of_record(&resolver, snapshot.world().record(*id)),
        Symbol::Declared(it)
            if matches!(it.kind, DeclarationKind::Class | DeclarationKind::Multiclass) =>
        {
            Some(Item::of_declaration(it))
        }
        _ => None,
    }
}

/// The direct parents of what is named at a position.
///
/// One `defm` is the place of many records, so a `name` picks among them.
pub fn supertypes(snapshot: &Snapshot, position: Position, name: &str) -> Vec<Item> {
    let resolver = Resolver::new(snapshot);
    let symbols = resolver.mention_at(position).map(|it| it.symbols).unwrap_or_default();
    if let [Symbol::Declared(declaration)] = &symbols[..] {
        let parents =
            declaration.node().to::<ast::Template>().into_iter().flat_map(|it| it.parents());
        let parents = parents
            .filter_map(|parent| resolver.callee(declaration.file, &ast::Call::Parent(parent)));
        return parents.map(|parent| Item::of_declaration(&parent)).collect();
    }
    let parents = snapshot.world().def(name).into_iter().flat_map(Record::parents);
    parents.filter_map(|class| Item::of_class(&resolver, class)).collect()
}

/// The classes or multiclasses, and then the named records, that derive directly from what is
/// named at a position.
pub fn subtypes(snapshot: &Snapshot, position: Position) -> Vec<Item> {
    let (resolver, world) = (Resolver::new(snapshot), snapshot.world());
    let symbols = resolver.mention_at(position).map(|it| it.symbols).unwrap_or_default();
    let [Symbol::Declared(declaration)] = &symbols[..] else { return Vec::new() };
    let templates = heirs(&resolver, declaration).into_iter().filter_map(|(file, statement)| {
        let token = statement.name()?;
        Some(Item::of_declaration(&Declaration { kind: declaration.kind, file, token }))
    });
    let class =
        world.class(declaration.name()).filter(|_| declaration.kind == DeclarationKind::Class);
    let records = world.derived_in_order(class.map(Class::key)).filter(|record| {
        !record.is_anonymous() && record.parents().any(|parent| Some(parent) == class)
    });
    let records =
        records.take(MOST_RECORDS).filter_map(|record| Item::of_record(&resolver, record));
    templates.chain(records).collect()
}
