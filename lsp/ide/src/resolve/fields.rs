//! Where fields are declared, and what sets them.

use std::rc::Rc;

use evaluate::{Class, File, OriginKind, Record, TextSize};
use indexmap::IndexMap;
use syntax::{SyntaxKind, SyntaxNode};

use super::{Declaration, Resolver, Type, tree};
use crate::Kind;

const ANYWHERE: TextSize = TextSize::new(u32::MAX);

/// A `Field`, `FieldLet` or `LetItem` that gives a field a value.
pub(crate) struct Setter {
    pub(crate) file: File,
    pub(crate) node: SyntaxNode,
}

impl<'s> Resolver<'s> {
    /// The fields that the name in a declaration, `let` or field access stands for.
    pub(crate) fn fields_named(
        &self,
        file: File,
        node: &SyntaxNode,
        name: &str,
    ) -> Vec<Declaration> {
        let of_classes = |classes: &[Class<'s>]| {
            let mut found = Vec::new();
            for field in classes.iter().filter_map(|&class| self.field_of_class(class, name)) {
                if !found.contains(&field) {
                    found.push(field);
                }
            }
            found
        };
        match node.kind() {
            SyntaxKind::FieldAccess => {
                match node.first_child().map(|base| self.type_of(file, &base)) {
                    Some(Type::Def(record)) => Vec::from_iter(self.field_of_record(record, name)),
                    Some(Type::Record(classes)) => {
                        of_classes(&classes).into_iter().take(1).collect()
                    }
                    _ => Vec::new(),
                }
            }
            SyntaxKind::LetItem => {
                node.parent().map_or(Vec::new(), |it| of_classes(&self.classes_under(file, &it)))
            }
            _ => Vec::from_iter(tree::enclosing_statement(node).and_then(|statement| {
                self.field_in_statement(file, &statement, name, node.text_range().end())
            })),
        }
    }

    /// A field that a `class` or `def` has by the time that `offset` is read.
    pub(super) fn field_in_statement(
        &self,
        file: File,
        statement: &SyntaxNode,
        name: &str,
        offset: TextSize,
    ) -> Option<Declaration> {
        let mut parents = self.parents_before(statement, offset);
        parents.find_map(|class| self.field_of_class(class, name)).or_else(|| {
            let body = statement.last_child().filter(|it| it.kind() == SyntaxKind::Body)?;
            self.declared_in(file, &body, Kind::Field, name, offset)
        })
    }

    /// The classes in a statement's list of parents that end before `offset`.
    pub(crate) fn parents_before(
        &self,
        statement: &SyntaxNode,
        offset: TextSize,
    ) -> impl Iterator<Item = Class<'s>> + use<'s> {
        let world = self.world;
        let parents =
            tree::parents(statement).take_while(move |it| it.text_range().end() <= offset);
        parents.filter_map(move |parent| world.class(parent.first_token()?.text()))
    }

    pub(crate) fn field_of_class(&self, class: Class<'s>, name: &str) -> Option<Declaration> {
        let key = self.world.name(name)?;
        self.class_fields.get((class.key(), key), || {
            class.field(key)?;
            class.classes().into_iter().chain([class]).find_map(|class| self.own_field(class, name))
        })
    }

    /// The declaration of a field in the body of this very class.
    pub(crate) fn own_field(&self, class: Class, name: &str) -> Option<Declaration> {
        let (file, statement) = self.class_statement(class)?;
        let body = tree::child(&statement, SyntaxKind::Body)?;
        self.declared_in(file, &body, Kind::Field, name, ANYWHERE)
    }

    pub(crate) fn field_of_record(&self, record: Record<'s>, name: &str) -> Option<Declaration> {
        record.parents().find_map(|class| self.field_of_class(class, name)).or_else(|| {
            let (file, statement) = self.def_statement(record)?;
            self.field_in_statement(file, &statement, name, ANYWHERE)
        })
    }

    pub(crate) fn class_statement(&self, class: Class) -> Option<(File, SyntaxNode)> {
        let (file, token) = self.token_of(class.place())?;
        Some((file, token.parent().filter(|node| node.kind() == SyntaxKind::Class)?))
    }

    /// The `def` of a record. An instance of a class has none.
    pub(crate) fn def_statement(&self, record: Record) -> Option<(File, SyntaxNode)> {
        let origin = record.origin().last().filter(|it| it.kind == OriginKind::Def)?;
        let (file, token) = self.token_of(origin.place)?;
        Some((file, token.parent_ancestors().find(|node| node.kind() == SyntaxKind::Def)?))
    }

    /// The parents of everything that a statement defines, through its `defm`s too.
    pub(crate) fn classes_under(&self, file: File, statement: &SyntaxNode) -> Rc<[Class<'s>]> {
        self.classes_under.get(statement.clone(), || {
            // A multiclass may use itself.
            self.classes_under.get(statement.clone(), Rc::default);
            let mut classes = IndexMap::new();
            self.nested(|| self.add_classes_under(file, statement, &mut classes));
            classes.into_values().collect()
        })
    }

    fn add_classes_under(
        &self,
        file: File,
        statement: &SyntaxNode,
        classes: &mut IndexMap<evaluate::Name, Class<'s>>,
    ) {
        let mut add = |found: &[Class<'s>]| classes.extend(found.iter().map(|it| (it.key(), *it)));
        for callee in tree::parents(statement).filter_map(|parent| self.callee(file, &parent)) {
            match callee.kind {
                Kind::Multiclass => add(&self.classes_under(callee.file, &callee.node())),
                _ => add(self.world.class(callee.name()).as_slice()),
            }
        }
        if statement.kind() == SyntaxKind::Include
            && let Some(included) = self.included_by(file, statement)
        {
            add(&self.classes_under(included, &self.tree(included)));
        }
        for inner in tree::inner_statements(statement) {
            self.nested(|| self.add_classes_under(file, &inner, classes));
        }
    }

    /// What gives a value to a field of a record, in the order in which they apply.
    pub(crate) fn setters(&self, record: Record<'s>, name: &str) -> Vec<Setter> {
        let mut setters = Vec::new();
        let add_classes = |classes: &[Class], setters: &mut Vec<Setter>| {
            for (file, statement) in classes.iter().filter_map(|&it| self.class_statement(it)) {
                setters.extend(setters_of(file, &statement, name));
            }
        };
        let def = self.def_statement(record);
        // The classes that a `defm` adds apply after the body of the `def`.
        let written: Vec<_> = match &def {
            Some((_, statement)) => self.parents_before(statement, ANYWHERE).collect(),
            None => record.parents().collect(),
        };
        let is_early = |class: &Class| written.iter().any(|parent| parent.is_a(class.key()));
        let (early, late): (Vec<_>, Vec<_>) = record.classes().into_iter().partition(is_early);
        add_classes(&early, &mut setters);
        let Some((file, statement)) = def else { return setters };
        setters.extend(setters_of(file, &statement, name));
        let origins: Vec<_> = record.origin().filter(|it| it.kind == OriginKind::Defm).collect();
        for (file, token) in origins.iter().rev().filter_map(|it| self.token_of(it.place)) {
            let Some(defm) = token.parent().as_ref().and_then(tree::enclosing_statement) else {
                continue;
            };
            let added: Vec<_> = self.parents_before(&defm, ANYWHERE).collect();
            let is_added = |class: &Class| added.iter().any(|parent| parent.is_a(class.key()));
            add_classes(&late.iter().copied().filter(is_added).collect::<Vec<_>>(), &mut setters);
            setters.extend(setters_of(file, &defm, name));
        }
        setters
    }
}

/// The `let`s around a statement, outermost first, and then the items of its body.
fn setters_of(file: File, statement: &SyntaxNode, name: &str) -> Vec<Setter> {
    let mut holders: Vec<_> =
        statement.ancestors().filter(|outer| outer.kind() == SyntaxKind::Let).collect();
    holders.reverse();
    holders.extend(tree::child(statement, SyntaxKind::Body));
    let sets_it = |item: &SyntaxNode| {
        matches!(item.kind(), SyntaxKind::Field | SyntaxKind::FieldLet | SyntaxKind::LetItem)
            && tree::name_token(item).is_some_and(|token| token.text() == name)
            && tree::values(item).next().is_some()
    };
    let items = holders.iter().flat_map(SyntaxNode::children).filter(sets_it);
    items.map(|node| Setter { file, node }).collect()
}
