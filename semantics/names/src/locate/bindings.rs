//! Follows fields, template arguments and variables back to the text that gave them their values.
//!
//! The resolver says which declaration a name means. This adds which value it had for one record.

use std::cell::Cell;
use std::rc::Rc;

use evaluate::{Record, World};
use syntax::ast::{self, Assignment, Navigate, Node, Statement};

use super::written::{Makers, Written};
use crate::{Declaration, Meaning, Resolver};

/// The steps that one search may take. Running out only makes the place less precise.
const FUEL: u32 = 2_000;
/// How far classes, or names and operators, are followed into one another.
pub(super) const DEPTH_LIMIT: u32 = 48;

/// Which mention of a field is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mention {
    /// The `let` or declaration that has the last word on its whole value.
    Assignment,
    Declaration,
}

pub(super) struct Bindings<'w> {
    world: &'w World,
    pub(super) resolver: Resolver<'w>,
    pub(super) makers: Makers,
    fuel: Cell<u32>,
}

impl<'w> Bindings<'w> {
    pub(super) fn new(record: Record<'w>) -> Self {
        let (world, resolver) = (record.world(), Resolver::new(record.world()));
        let makers = Written::makers(&resolver, record);
        Self { world, resolver, makers, fuel: Cell::new(FUEL) }
    }

    /// Takes a step, if any are left.
    pub(super) fn step(&self) -> Option<()> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        Some(())
    }

    /// The `Field`, `FieldLet` or `LetItem` for a field of the record.
    pub(super) fn field(&self, name: &str, mention: Mention) -> Option<Written> {
        self.field_of(&self.makers, name, mention)
    }

    /// What a `defm` adds is applied after all that its multiclass says, so it is searched first.
    fn field_of(&self, makers: &Makers, name: &str, mention: Mention) -> Option<Written> {
        let wanted = Wanted { makers, name, mention };
        makers.iter().find_map(|maker| match maker.node {
            Node::ClassValue(_) => self.field_in_class(maker, wanted, 0),
            _ => {
                let statement = Written { owner: Some(makers.clone()), ..maker.clone() };
                self.field_in_statement(&statement, wanted, 0)
            }
        })
    }

    /// Parents are applied from left to right, then enclosing `let`s, then the body.
    fn field_in_statement(&self, written: &Written, wanted: Wanted, depth: u32) -> Option<Written> {
        let statement: Statement = written.node.to()?;
        let is_wanted = |item: &Assignment| {
            item.name().is_some_and(|name| name.text() == wanted.name)
                && (matches!(item, Assignment::Field(_))
                    || wanted.mention == Mention::Assignment && item.bits().is_none())
        };
        let in_parents = || {
            let parents: Vec<_> = statement.parents().collect();
            let mut calls = parents.iter().rev().map(|parent| written.at(parent));
            calls.find_map(|call| self.field_in_class(&call, wanted, depth + 1))
        };
        let own = statement.assignments().into_iter().rfind(is_wanted);
        own.map(|item| written.at(&item)).or_else(in_parents)
    }

    fn field_in_class(&self, written: &Written, wanted: Wanted, depth: u32) -> Option<Written> {
        let call: ast::Call = written.node.to().filter(|_| depth < DEPTH_LIMIT)?;
        self.world.class(call.name()?.text())?.field(wanted.name)?;
        self.step()?;
        let (file, ast::Template::Class(class)) = self.resolver.template_of(written.file, &call)?
        else {
            return None;
        };
        let (call, owner) = (Some(Rc::new(written.clone())), Some(wanted.makers.clone()));
        let class = Written { file, node: Node::Class(class), call, owner };
        self.field_in_statement(&class, wanted, depth)
    }

    /// The expression that an `Identifier` or a `FieldAccess` stands for.
    pub(super) fn meaning(&self, expression: &Written, depth: u32) -> Option<Written> {
        self.step().filter(|()| depth < DEPTH_LIMIT)?;
        match &expression.node {
            Node::Identifier(it) => match self.resolver.value_named(expression.file, it)? {
                Meaning::Declared(declaration) => self.value_of(&declaration, expression),
                Meaning::Record(_) | Meaning::ImplicitName(..) => None,
            },
            Node::FieldAccess(access) => {
                let mut base = expression.at(&*access.base()?);
                while let Some(meaning) = self.meaning(&base, depth + 1) {
                    base = meaning;
                }
                let makers = match &base.node {
                    Node::ClassValue(_) => [base].into(),
                    Node::Identifier(it) => match self.resolver.value_named(base.file, it)? {
                        Meaning::Record(id) => {
                            Written::makers(&self.resolver, self.world.record(id))
                        }
                        _ => return None,
                    },
                    _ => return None,
                };
                self.field_of(&makers, access.name()?.text(), Mention::Assignment)?.assigned()
            }
            _ => None,
        }
    }

    /// The text that gave a declared name the value that it has at `usage`. The variable of a loop
    /// or operator has many.
    fn value_of(&self, declaration: &Declaration, usage: &Written) -> Option<Written> {
        let beside_declaration =
            |value: ast::Value| Written { file: declaration.file, ..usage.at(&value) };
        match declaration.node() {
            Node::Defvar(variable) => variable.value().map(beside_declaration),
            Node::Field(_) => {
                let makers = usage.owner.as_ref()?;
                self.field_of(makers, declaration.name(), Mention::Assignment)?.assigned()
            }
            Node::Parameter(parameter) => {
                let call = usage.call.as_deref()?;
                let given = argument(&call.node.to()?, &parameter).map(|value| call.at(&value));
                given.or_else(|| parameter.default().map(beside_declaration))
            }
            _ => None,
        }
    }
}

/// A mention of a field of the record that some statements made.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    makers: &'a Makers,
    name: &'a str,
    mention: Mention,
}

/// What `call` passes for a parameter.
fn argument(call: &ast::Call, parameter: &ast::Parameter) -> Option<ast::Value> {
    let name = parameter.name()?;
    let list: ast::ParameterList = parameter.parent_as()?;
    let position = list.parameters().position(|other| other == *parameter)?;
    call.argument_list()?.arguments().enumerate().find_map(|(index, argument)| match argument {
        ast::Argument::Named(named) if named.name()?.text() == name.text() => named.value(),
        ast::Argument::Positional(value) if index == position => Some(value),
        _ => None,
    })
}
