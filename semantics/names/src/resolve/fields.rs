//! Where fields are declared, and what sets them.

use std::rc::Rc;

use evaluate::{Class, File, OriginKind, Record, TextSize};
use indexmap::IndexMap;
use syntax::SyntaxNode;
use syntax::ast::{self, Navigate, Node, Statement};

use super::scopes::ANYWHERE;
use super::{Declaration, DeclarationKind as Kind, Resolver, Type};

/// A declaration or `let` that gives a field a value.
pub struct Setter {
    /// The file of the node.
    pub file: File,
    /// It has a value.
    pub node: ast::Assignment,
}

impl<'s> Resolver<'s> {
    /// The fields that the name in a declaration, `let` or field access stands for.
    pub(super) fn fields_named(&self, file: File, token: &ast::Name) -> Vec<Declaration> {
        let name = token.text();
        let of_classes = |classes: &[Class<'s>]| {
            let mut found = Vec::new();
            for field in classes.iter().filter_map(|&class| self.field_of_class(class, name)) {
                if !found.contains(&field) {
                    found.push(field);
                }
            }
            found
        };
        match token.holder() {
            Node::FieldAccess(access) => {
                match access.base().map(|base| self.type_of(file, &base)) {
                    Some(Type::Def(record)) => Vec::from_iter(self.field_of_record(record, name)),
                    Some(Type::Record(classes)) => {
                        of_classes(&classes).into_iter().take(1).collect()
                    }
                    _ => Vec::new(),
                }
            }
            Node::LetItem(item) => {
                item.parent().map_or(Vec::new(), |it| of_classes(&self.classes_under(file, &it)))
            }
            node => Vec::from_iter(node.enclosing_statement().and_then(|statement| {
                self.field_in_statement(file, &statement, name, node.text_range().end())
            })),
        }
    }

    /// A field that a `class` or `def` has by the time that `offset` is read.
    pub(super) fn field_in_statement(
        &self,
        file: File,
        statement: &Statement,
        name: &str,
        offset: TextSize,
    ) -> Option<Declaration> {
        let mut parents = self.parents_before(statement, offset);
        let own = || self.table(file, &*statement.body()?).find(Kind::Field, name, offset);
        parents.find_map(|class| self.field_of_class(class, name)).or_else(own)
    }

    /// The classes in a statement's list of parents that end before `offset`.
    pub fn parents_before(
        &self,
        statement: &Statement,
        offset: TextSize,
    ) -> impl Iterator<Item = Class<'s>> + use<'s> {
        let world = self.world;
        let parents = statement.parents().take_while(move |it| it.text_range().end() <= offset);
        parents.filter_map(move |parent| world.class(parent.name()?.text()))
    }

    /// The first declaration of a field, in a class or its superclasses.
    pub fn field_of_class(&self, class: Class<'s>, name: &str) -> Option<Declaration> {
        let key = self.world.name(name)?;
        class.field(key)?;
        self.class_fields.get((class.key(), key), || {
            let classes = class.classes().into_iter().chain([class]);
            classes.filter(|class| class.field(key).is_some()).find_map(|class| {
                let (file, statement) = self.class_statement(class)?;
                self.table(file, &*statement.body()?).find(Kind::Field, name, ANYWHERE)
            })
        })
    }

    /// The first declaration of a field, in a record's classes or its `def`.
    pub fn field_of_record(&self, record: Record<'s>, name: &str) -> Option<Declaration> {
        record.parents().find_map(|class| self.field_of_class(class, name)).or_else(|| {
            let (file, statement) = self.def_statement(record)?;
            self.field_in_statement(file, &statement, name, ANYWHERE)
        })
    }

    fn class_statement(&self, class: Class) -> Option<(File, Statement)> {
        let (file, token) = self.token_of(class.place())?;
        Some((file, Statement::Class(token.parent_as()?)))
    }

    /// The `def` of a record. An instance of a class has none.
    pub fn def_statement(&self, record: Record) -> Option<(File, Statement)> {
        let origin = record.origin().last().filter(|it| it.kind == OriginKind::Def)?;
        let (file, token) = self.token_of(origin.place)?;
        Some((file, Statement::Def(token.holder().enclosing()?)))
    }

    /// The parents of everything that a statement or file defines, through its `defm`s too.
    pub fn classes_under(&self, file: File, node: &SyntaxNode) -> Rc<[Class<'s>]> {
        // A multiclass may use itself.
        self.classes_under.get_cyclic(node.clone(), || {
            let mut classes = IndexMap::new();
            self.nested(|| self.add_classes_under(file, node, &mut classes));
            classes.into_values().collect()
        })
    }

    fn add_classes_under(
        &self,
        file: File,
        node: &SyntaxNode,
        classes: &mut IndexMap<evaluate::Name, Class<'s>>,
    ) {
        let mut add = |found: &[Class<'s>]| classes.extend(found.iter().map(|it| (it.key(), *it)));
        let parents = node.to::<Statement>().into_iter().flat_map(|it| it.parents());
        for callee in parents.filter_map(|parent| self.callee(file, &ast::Call::Parent(parent))) {
            match callee.kind {
                Kind::Multiclass => add(&self.classes_under(callee.file, &callee.node())),
                _ => add(self.world.class(callee.name()).as_slice()),
            }
        }
        if let Some(included) = node.to().and_then(|include| self.included_by(file, &include)) {
            add(&self.classes_under(included, &self.tree(included)));
        }
        for inner in node.inner_statements() {
            self.nested(|| self.add_classes_under(file, &inner, classes));
        }
    }

    /// What gives a value to a field of a record, in the order in which they apply.
    pub fn setters(&self, record: Record<'s>, name: &str) -> Vec<Setter> {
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
            let Some(defm) = token.holder().enclosing_statement() else {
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
fn setters_of(file: File, statement: &Statement, name: &str) -> Vec<Setter> {
    let sets_it = |item: &ast::Assignment| {
        item.name().is_some_and(|token| token.text() == name) && item.value().is_some()
    };
    statement.assignments().into_iter().filter(sets_it).map(|node| Setter { file, node }).collect()
}
