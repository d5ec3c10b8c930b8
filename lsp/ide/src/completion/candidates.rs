//! Collects names, keeps the best, and only then works out what to show for each.

use std::borrow::Cow;

use evaluate::{Class, Place, Record, TextRange};
use names::{Declaration, DeclarationKind, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{self, Navigate};
use syntax::{BangOperator, Operand, TypeArgument};

use super::{Completion, Completions};
use crate::Kind;
use crate::comments::documentation;
use crate::fuzzy::{self, Match};
use crate::header::header;
use crate::markdown::{abridge, escape};
use crate::resolve::{Resolver, Symbol};
use crate::signature_help::describe_operator;

const MOST_ITEMS: usize = 200;

/// How likely a name is at this place, whatever has been typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    /// Declared close by, or just what the place asks for.
    Near,
    Likely,
    Plain,
    Unlikely,
}

pub(super) enum Source<'s> {
    Simple(Kind),
    Record(Record<'s>),
    Declared(Declaration),
    /// A field, with the class that it was found in.
    Field(evaluate::Type<'s>, Option<Class<'s>>),
    /// A class or multiclass, and whether arguments follow it here.
    Template(Kind, Place, bool),
    Global(evaluate::Value<'s>),
    Operator(BangOperator),
}

struct Candidate<'s> {
    label: Cow<'s, str>,
    group: Group,
    quality: Match,
    source: Source<'s>,
}

pub(super) struct Candidates<'r, 's> {
    resolver: &'r Resolver<'s>,
    /// The part of the word before the cursor, and the whole of it.
    typed: &'s str,
    word: &'s str,
    range: TextRange,
    /// Whether the word already has its brackets after it.
    has_brackets: bool,
    found: Vec<Candidate<'s>>,
}

impl<'r, 's> Candidates<'r, 's> {
    pub(super) fn new(
        resolver: &'r Resolver<'s>,
        text: &'s str,
        typed: TextRange,
        range: TextRange,
    ) -> Self {
        let has_brackets = text[range.end().into()..].starts_with(['<', '(']);
        Candidates {
            resolver,
            typed: &text[typed],
            word: &text[range],
            range,
            has_brackets,
            found: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, label: impl Into<Cow<'s, str>>, group: Group, source: Source<'s>) {
        let label = label.into();
        if let Some(quality) = fuzzy::find(self.typed, &label) {
            self.found.push(Candidate { label, group, quality, source });
        }
    }

    pub(super) fn add_keywords(&mut self, group: Group, keywords: &[&'static str]) {
        keywords
            .iter()
            .for_each(|&keyword| self.add(keyword, group, Source::Simple(Kind::Keyword)));
    }

    pub(super) fn add_declaration(&mut self, declaration: Declaration, group: Group) {
        self.add(declaration.name().to_owned(), group, Source::Declared(declaration));
    }

    /// The classes whose records have the wanted type.
    pub(super) fn add_classes(&mut self, group: Group, wanted: &Type, with_arguments: bool) {
        for class in self.resolver.world.classes() {
            if fuzzy::find(self.typed, class.name()).is_some()
                && Type::of_class(Some(class)).fits(wanted)
            {
                self.add(
                    class.name(),
                    group,
                    Source::Template(Kind::Class, class.place(), with_arguments),
                );
            }
        }
    }

    pub(super) fn add_type_aliases(&mut self) {
        for file in self.resolver.snapshot.files() {
            let text = self.resolver.snapshot.text(file).as_bytes();
            if memchr::memmem::find(text, b"deftype").is_none() {
                continue;
            }
            let aliases =
                self.resolver.tree(file).children().filter_map(|it| it.to::<ast::Deftype>());
            for token in aliases.filter_map(|alias| alias.name()) {
                self.add_declaration(
                    Declaration { kind: DeclarationKind::TypeAlias, file, token },
                    Group::Plain,
                );
            }
        }
    }

    /// The fields of some classes that have the wanted type.
    pub(super) fn add_fields(
        &mut self,
        classes: impl IntoIterator<Item = Class<'s>>,
        wanted: &Type,
    ) {
        let mut seen = FxHashSet::default();
        for class in classes {
            for field in class.fields().filter(|field| seen.insert(field.name)) {
                if Type::evaluated(field.declared_type).fits(wanted) {
                    self.add(
                        field.name,
                        Group::Likely,
                        Source::Field(field.declared_type, Some(class)),
                    );
                }
            }
        }
    }

    /// The named records that `group_of` gives a group, which may depend only on their classes.
    pub(super) fn add_records(&mut self, group_of: impl Fn(Record<'s>) -> Option<Group>) {
        let world = self.resolver.world;
        let mut by_type = FxHashMap::default();
        for (name, id) in fuzzy::named_records(self.resolver.snapshot.db()) {
            let Some(quality) = fuzzy::find(self.typed, name) else { continue };
            let record = world.record(*id);
            if let Some(group) =
                *by_type.entry(record.record_type().index()).or_insert_with(|| group_of(record))
            {
                self.found.push(Candidate {
                    label: Cow::Borrowed(name),
                    group,
                    quality,
                    source: Source::Record(record),
                });
            }
        }
    }

    pub(super) fn finish(mut self) -> Completions {
        let mut found = std::mem::take(&mut self.found);
        // With nothing typed, the order of the alphabet is the easiest to search.
        let length = |it: &Candidate| if self.typed.is_empty() { 0 } else { it.label.len() };
        let key = |it: &Candidate<'s>| {
            let is_loose = it.quality > Match::PrefixInAnyCase;
            (it.label != self.word, is_loose, it.group, it.quality, length(it), it.label.clone())
        };
        let is_incomplete = fuzzy::keep_best(&mut found, MOST_ITEMS, key);
        // An inner name hides an outer one, and so do the first of two equal items.
        let mut seen = FxHashSet::default();
        found.retain(|it| {
            seen.insert((it.label.clone(), matches!(it.source, Source::Template(Kind::Class, ..))))
        });
        let items = found.into_iter().map(|candidate| self.describe(candidate)).collect();
        Completions { range: self.range, items, is_incomplete }
    }

    fn describe(&self, candidate: Candidate<'s>) -> Completion {
        let resolver = self.resolver;
        let label = candidate.label.into_owned();
        let comment = |node: &syntax::SyntaxNode| documentation(node).map(|text| escape(&text));
        let mut snippet = None;
        let (kind, detail, documentation) = match candidate.source {
            Source::Simple(kind) => (kind, None, None),
            Source::Record(record) => {
                let comment = resolver.def_statement(record).and_then(|(_, def)| comment(&def));
                let parents: Vec<_> = record.parents().map(Class::name).collect();
                (resolver.kind_of(&Symbol::Record(record.id())), Some(parents.join(", ")), comment)
            }
            Source::Declared(declaration) => {
                let known = Some(resolver.type_of_declaration(&declaration))
                    .filter(|it| *it != Type::Unknown);
                (
                    declaration.kind.into(),
                    known.map(|it| it.to_string()),
                    comment(&declaration.node()),
                )
            }
            Source::Field(declared, class) => {
                let declaration = class.and_then(|class| resolver.field_of_class(class, &label));
                (
                    Kind::Field,
                    Some(declared.to_string()),
                    declaration.and_then(|it| comment(&it.node())),
                )
            }
            Source::Global(value) => (Kind::Variable, Some(value.value_type().to_string()), None),
            Source::Template(kind, place, with_arguments) => {
                let node =
                    resolver.token_of(place).and_then(|(_, it)| it.parent_as::<ast::Template>());
                let list = node.as_ref().and_then(ast::Template::parameter_list);
                let parameters = list.iter().flat_map(ast::ParameterList::parameters);
                let required = parameters.take_while(|it| it.default().is_none());
                let names: Vec<_> = required.filter_map(|it| it.name()).collect();
                if with_arguments && !names.is_empty() {
                    snippet = Some(format!(
                        "{label}<{}>",
                        placeholders(names.iter().map(|it| it.text()), 1)
                    ));
                }
                (kind, list.map(|list| abridge(&header(&list))), node.and_then(|it| comment(&it)))
            }
            Source::Operator(operator) => {
                snippet = Some(operator_snippet(operator));
                (Kind::Operator, Some(operator.signature()), Some(describe_operator(operator)))
            }
        };
        let detail = detail.filter(|detail| !detail.is_empty());
        Completion {
            label,
            kind,
            detail,
            documentation,
            snippet: snippet.filter(|_| !self.has_brackets),
        }
    }
}

fn placeholders(names: impl Iterator<Item = impl std::fmt::Display>, first: usize) -> String {
    let numbered = names.zip(first..).map(|(name, number)| format!("${{{number}:{name}}}"));
    numbered.collect::<Vec<_>>().join(", ")
}

fn operator_snippet(operator: BangOperator) -> String {
    let info = operator.info();
    let names = info.operands.iter().filter_map(|operand| match *operand {
        Operand::Any(name) | Operand::Typed(_, name) => Some(name.to_owned()),
        Operand::Arm(_) => Some(operand.to_string()),
        Operand::Optional(..) | Operand::More => None,
    });
    match info.type_argument {
        TypeArgument::Required => {
            format!("!{}<${{1:type}}>({})", info.name, placeholders(names, 2))
        }
        _ => format!("!{}({})", info.name, placeholders(names, 1)),
    }
}
