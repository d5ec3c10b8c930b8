//! Strings in which a backend takes the name of a class, a field or a record.

use evaluate::{Class, File, Place, Record, TextRange, TextSize};
use machine::backends::{StringName, string_names};
use names::DeclarationKind;
use names::locate::{Site, locate};
use rustc_hash::FxHashSet;
use syntax::ast::{self, Navigate, Token};

use super::{Mention, Resolver, Symbol};

impl<'s> Resolver<'s> {
    /// What a string such as that of `FilterClass` names. Its range leaves out the quotes.
    pub(crate) fn name_in_string(&self, file: File, token: &Token) -> Option<Mention> {
        let text = token.text().strip_prefix('"')?.strip_suffix('"')?;
        let mut symbols = Vec::new();
        for kind in self.kinds_of_string(file, token) {
            let found: Vec<_> = match kind {
                StringName::Class => Vec::from_iter(
                    self.global(DeclarationKind::Class, file, text).map(Symbol::Declared),
                ),
                StringName::Enum => {
                    Vec::from_iter(self.world.def(text).map(|it| Symbol::Record(it.id())))
                }
                StringName::Field(class) => match self.field_of_class(class, text) {
                    Some(field) => vec![Symbol::Declared(field)],
                    None => (self.examples_of(class))
                        .filter_map(|record| {
                            self.field_of_record(record, text).map(Symbol::Declared)
                        })
                        .collect(),
                },
            };
            for symbol in found {
                if !symbols.contains(&symbol) {
                    symbols.push(symbol);
                }
            }
        }
        let range =
            TextRange::at(token.text_range().start() + TextSize::of('"'), TextSize::of(text));
        (!symbols.is_empty()).then_some(Mention { range, symbols })
    }

    /// One record of `class` for each list of parents, since its fields may come from any of them.
    pub(crate) fn examples_of(
        &self,
        class: Class<'s>,
    ) -> impl Iterator<Item = Record<'s>> + use<'s> {
        let mut seen = FxHashSet::default();
        let records = self.world.derived_in_order(class.key());
        records.filter(move |it| seen.insert((it.record_type().index(), it.fields().len())))
    }

    /// What the string `token` is taken for, in each record that it ends up in.
    pub(crate) fn kinds_of_string(&self, file: File, token: &Token) -> Vec<StringName<'s>> {
        let Some(literal) = token.parent_as::<ast::StringLiteral>() else { return Vec::new() };
        let is_whole = |outer: &syntax::SyntaxNode| {
            outer.is::<ast::List>() || !outer.is::<ast::Value>() && !outer.is::<ast::DagArgument>()
        };
        if !literal.parent().is_some_and(|outer| is_whole(&outer)) {
            return Vec::new();
        }
        let assigned = literal.enclosing::<ast::Assignment>().and_then(|it| it.name());
        let records =
            self.records_through(file, &literal).into_iter().map(|id| self.world.record(id));
        let mut kinds = Vec::new();
        let mut plain_types = FxHashSet::default();
        for record in records {
            if plain_types.contains(&record.record_type().index()) {
                continue;
            }
            let names = string_names(record);
            if names.is_empty() {
                plain_types.insert(record.record_type().index());
            }
            for (field, kind) in names {
                let is_here = match &assigned {
                    Some(name) => name.text() == field,
                    None => {
                        self.is_passed_to(record, field, Place { file, range: token.text_range() })
                    }
                };
                kinds.extend(is_here.then_some(kind));
            }
        }
        kinds
    }

    /// Whether the string at `place` is the value of `field`, or an element of it.
    fn is_passed_to(&self, record: Record, field: &str, place: Place) -> bool {
        let site = Site::field(record.id(), field.to_owned());
        let elements = (0..record.list(field).len()).map(|index| site.clone().child(index));
        elements
            .chain([site.clone()])
            .any(|it| self.snapshot.to_current(locate(self.world, &it)) == Some(place))
    }
}
