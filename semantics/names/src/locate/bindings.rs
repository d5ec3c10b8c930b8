//! Follows fields, template arguments and variables back to the text that gave them their values.

use std::cell::Cell;
use std::rc::Rc;

use syntax::SyntaxKind;

use super::written::Written;
use evaluate::{Record, World};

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
    pub(super) world: &'w World,
    record: Record<'w>,
    pub(super) makers: Vec<Written>,
    fuel: Cell<u32>,
}

impl<'w> Bindings<'w> {
    pub(super) fn new(record: Record<'w>) -> Self {
        Self {
            world: record.world(),
            record,
            makers: Written::makers(record),
            fuel: Cell::new(FUEL),
        }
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
    fn field_of(&self, makers: &[Written], name: &str, mention: Mention) -> Option<Written> {
        makers.iter().find_map(|maker| match maker.kind() {
            SyntaxKind::ClassValue => self.field_in_class(maker, name, mention, 0),
            _ => self.field_in_statement(maker, name, mention, 0),
        })
    }

    /// Parents are applied from left to right, then enclosing `let`s, then the body.
    fn field_in_statement(
        &self,
        statement: &Written,
        name: &str,
        mention: Mention,
        depth: u32,
    ) -> Option<Written> {
        let is_wanted = |item: &Written| match item.kind() {
            SyntaxKind::Field => item.is_named(name),
            SyntaxKind::FieldLet | SyntaxKind::LetItem if mention == Mention::Assignment => {
                item.is_named(name)
                    && item.children().all(|child| child.kind() != SyntaxKind::RangeList)
            }
            _ => false,
        };
        let in_lets = || {
            let lets = statement.node.ancestors().filter(|node| node.kind() == SyntaxKind::Let);
            lets.map(|node| statement.at(node))
                .find_map(|group| group.children().filter(is_wanted).last())
        };
        let in_parents = || {
            let parents: Vec<_> = statement.parents().collect();
            parents
                .iter()
                .rev()
                .find_map(|parent| self.field_in_class(parent, name, mention, depth + 1))
        };
        statement
            .items(SyntaxKind::Body)
            .filter(is_wanted)
            .last()
            .or_else(in_lets)
            .or_else(in_parents)
    }

    fn field_in_class(
        &self,
        call: &Written,
        name: &str,
        mention: Mention,
        depth: u32,
    ) -> Option<Written> {
        let class = self.world.class(&call.name()?).filter(|_| depth < DEPTH_LIMIT)?;
        class.field(name)?;
        self.step()?;
        let mut statement = Written::around(self.world, class.place(), &[SyntaxKind::Class])?;
        statement.call = Some(Rc::new(call.clone()));
        self.field_in_statement(&statement, name, mention, depth)
    }

    /// The expression that an `Identifier` or a `FieldAccess` stands for.
    pub(super) fn meaning(&self, expression: &Written, depth: u32) -> Option<Written> {
        self.step().filter(|()| depth < DEPTH_LIMIT)?;
        let name = expression.name()?;
        match expression.kind() {
            SyntaxKind::Identifier => self.variable(expression, &name),
            SyntaxKind::FieldAccess => {
                let mut base = expression.values().next()?;
                while let Some(meaning) = self.meaning(&base, depth + 1) {
                    base = meaning;
                }
                let makers = match base.kind() {
                    SyntaxKind::ClassValue => vec![base],
                    SyntaxKind::Identifier => Written::makers(self.world.def(&base.name()?)?),
                    _ => return None,
                };
                self.field_of(&makers, &name, Mention::Assignment)?.values().last()
            }
            _ => None,
        }
    }

    fn variable(&self, identifier: &Written, name: &str) -> Option<Written> {
        for inner in identifier.node.ancestors() {
            let Some(scope) = inner.parent().map(|scope| identifier.at(scope)) else { break };
            match scope.kind() {
                SyntaxKind::Body | SyntaxKind::Block => {
                    let earlier = inner.siblings(rowan::Direction::Prev).skip(1);
                    let variables = earlier.filter(|node| node.kind() == SyntaxKind::Defvar);
                    if let Some(variable) =
                        variables.map(|node| scope.at(node)).find(|it| it.is_named(name))
                    {
                        return variable.values().last();
                    }
                }
                SyntaxKind::Foreach if scope.is_named(name) => return None,
                SyntaxKind::Operation if binds(&scope, name) => return None,
                SyntaxKind::Class | SyntaxKind::Multiclass => {
                    let mut parameters = scope.items(SyntaxKind::ParameterList).enumerate();
                    if let Some((position, parameter)) =
                        parameters.find(|(_, it)| it.is_named(name))
                    {
                        return argument(scope.call.as_deref()?, position, &parameter);
                    }
                }
                _ => {}
            }
        }
        if self.record.get(name).is_some() {
            return self.field(name, Mention::Assignment)?.values().last();
        }
        let variable = self.world.variable(name)?;
        Written::around(self.world, variable.place, &[SyntaxKind::Defvar])?.values().last()
    }
}

/// Whether the operation has a variable of this name, as `!foreach(name, ...)` does.
fn binds(operation: &Written, name: &str) -> bool {
    let positions: &[usize] = match operation.operator().as_deref() {
        Some("!foreach" | "!filter") => &[0],
        Some("!foldl") => &[2, 3],
        _ => &[],
    };
    positions
        .iter()
        .filter_map(|&position| operation.values().nth(position))
        .any(|it| it.is_named(name))
}

/// What `call` passes for a parameter, or else the parameter's default.
fn argument(call: &Written, position: usize, parameter: &Written) -> Option<Written> {
    let name = parameter.name()?;
    let given =
        call.items(SyntaxKind::ArgumentList).enumerate().find_map(
            |(index, argument)| match argument.kind() {
                SyntaxKind::NamedArgument => {
                    argument.values().last().filter(|_| argument.is_named(&name))
                }
                _ => (index == position).then_some(argument),
            },
        );
    given.or_else(|| parameter.values().last())
}
