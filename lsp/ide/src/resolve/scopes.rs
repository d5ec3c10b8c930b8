//! Finds what an identifier in a value refers to, from the innermost scope outwards.

use std::rc::Rc;

use evaluate::{File, TextSize};
use rustc_hash::FxHashMap;
use syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

use super::{Declaration, Resolver, Symbol, Type, tree};
use crate::Kind;

/// What the children of one node declare, by name and then in order.
pub(super) type Scope = FxHashMap<Box<str>, Vec<Entry>>;

pub(super) struct Entry {
    pub(super) declaration: Declaration,
    visible_from: TextSize,
}

impl Resolver<'_> {
    /// The names in a block, body or parameter list, or the global ones of a file.
    pub(super) fn scope(&self, file: File, node: &SyntaxNode) -> Rc<Scope> {
        self.scopes.get(node.clone(), || {
            let mut scope = Scope::default();
            let is_file = node.kind() == SyntaxKind::SourceFile;
            let mut pending: Vec<_> = node.children().collect();
            pending.reverse();
            while let Some(child) = pending.pop() {
                let kind = match child.kind() {
                    SyntaxKind::Defvar | SyntaxKind::Defset => Kind::Variable,
                    SyntaxKind::Field => Kind::Field,
                    SyntaxKind::Parameter => Kind::TemplateArgument,
                    SyntaxKind::Class if is_file => Kind::Class,
                    SyntaxKind::Multiclass if is_file => Kind::Multiclass,
                    SyntaxKind::Deftype if is_file => Kind::TypeAlias,
                    SyntaxKind::Def if is_file => Kind::Record,
                    SyntaxKind::Let if is_file => {
                        let inner = tree::inner_statements(&child);
                        pending.extend(inner.filter(|it| it.kind() != SyntaxKind::Defvar));
                        continue;
                    }
                    _ => continue,
                };
                let holder = match kind {
                    Kind::Record => tree::child(&child, SyntaxKind::Identifier),
                    _ => Some(child.clone()),
                };
                let Some(token) = holder.as_ref().and_then(tree::name_token) else { continue };
                // A variable's own value still sees the one that it hides.
                let visible_from = match kind {
                    Kind::Variable => child.text_range().end(),
                    _ => token.text_range().start(),
                };
                let entries = scope.entry(token.text().into()).or_default();
                entries
                    .push(Entry { declaration: Declaration { kind, file, token }, visible_from });
            }
            Rc::new(scope)
        })
    }

    /// The first declaration of this kind among a node's children that can be seen at `offset`.
    pub(super) fn declared_in(
        &self,
        file: File,
        node: &SyntaxNode,
        kind: Kind,
        name: &str,
        offset: TextSize,
    ) -> Option<Declaration> {
        let scope = self.scope(file, node);
        let mut entries = scope.get(name)?.iter();
        let entry = entries.find(|it| it.declaration.kind == kind && it.visible_from <= offset)?;
        Some(entry.declaration.clone())
    }

    /// A global name of `file` that the `World` lacks: it is just typed, or does not evaluate.
    pub(super) fn unevaluated(&self, kind: Kind, file: File, name: &str) -> Option<Declaration> {
        if self.snapshot.is_current() && self.world.diagnostics().is_empty() {
            return None;
        }
        self.declared_in(file, &self.tree(file), kind, name, TextSize::new(u32::MAX))
    }

    /// What an `Identifier` refers to. `None` if it is unknown, or stands for its own text.
    pub(crate) fn value_named(
        &self,
        file: File,
        node: &SyntaxNode,
        token: &SyntaxToken,
    ) -> Option<Symbol> {
        let name = token.text();
        if let Some(local) = self.local(file, node, name) {
            return Some(local);
        }
        if self.is_literal_text(file, node) {
            return None;
        }
        if let Some(record) = self.world.def(name) {
            return Some(Symbol::Record(record.id()));
        }
        let variable = self.template(Kind::Variable, file, name);
        variable.or_else(|| self.unevaluated(Kind::Record, file, name)).map(Symbol::Declared)
    }

    /// In the name of a record, and after a `#` that joins strings, global names are plain text.
    pub(crate) fn is_literal_text(&self, file: File, identifier: &SyntaxNode) -> bool {
        if tree::statement_named_by(identifier).is_some() {
            return true;
        }
        if identifier.parent().is_none_or(|parent| parent.kind() != SyntaxKind::Paste) {
            return false;
        }
        let first = identifier.parent().and_then(|paste| paste.first_child());
        first
            .filter(|first| first != identifier)
            .is_some_and(|first| !matches!(self.type_of(file, &first), Type::List(_)))
    }

    /// A variable, field or template argument that can be seen from `node`.
    pub(crate) fn local(&self, file: File, node: &SyntaxNode, name: &str) -> Option<Symbol> {
        let offset = node.text_range().start();
        let mut inner = node.clone();
        for outer in node.ancestors().skip(1) {
            let found = match outer.kind() {
                SyntaxKind::Operation | SyntaxKind::Foreach => {
                    let mut variables = bound_variables(&outer, &inner).into_iter();
                    let token = variables.find(|token| token.text() == name);
                    token.map(|token| Declaration { kind: Kind::Variable, file, token })
                }
                SyntaxKind::Body | SyntaxKind::Block if is_local_scope(&outer) => {
                    self.declared_in(file, &outer, Kind::Variable, name, offset)
                }
                SyntaxKind::Def => self.field_in_statement(file, &outer, name, offset),
                SyntaxKind::Class | SyntaxKind::Multiclass if name == "NAME" => {
                    return Some(Symbol::ImplicitName(file, outer));
                }
                // LLVM looks for a field before it looks for a template argument.
                SyntaxKind::Class => self
                    .field_in_statement(file, &outer, name, offset)
                    .or_else(|| self.template_argument(file, &outer, name, offset)),
                SyntaxKind::Multiclass => self.template_argument(file, &outer, name, offset),
                _ => None,
            };
            if let Some(declaration) = found {
                return Some(Symbol::Declared(declaration));
            }
            inner = outer;
        }
        None
    }

    fn template_argument(
        &self,
        file: File,
        template: &SyntaxNode,
        name: &str,
        offset: TextSize,
    ) -> Option<Declaration> {
        let list = tree::child(template, SyntaxKind::ParameterList)?;
        self.declared_in(file, &list, Kind::TemplateArgument, name, offset)
    }

    /// The variables, template arguments and own fields that can be seen from `node`, innermost
    /// scope first. Those of parents are not among them.
    pub(crate) fn locals(&self, file: File, node: &SyntaxNode) -> Vec<Declaration> {
        let offset = node.text_range().start();
        let mut found = Vec::new();
        for (inner, outer) in node.ancestors().zip(node.ancestors().skip(1)) {
            let variables = bound_variables(&outer, &inner).into_iter();
            found.extend(variables.map(|token| Declaration { kind: Kind::Variable, file, token }));
            let holder = match outer.kind() {
                SyntaxKind::Body | SyntaxKind::Block => Some(outer),
                _ => tree::child(&outer, SyntaxKind::ParameterList),
            };
            if let Some(holder) = holder {
                let scope = self.scope(file, &holder);
                let entries = scope.values().flatten().filter(|it| it.visible_from <= offset);
                let start = found.len();
                found.extend(entries.map(|entry| entry.declaration.clone()));
                found[start..].sort_by_key(|it| it.token.text_range().start());
            }
        }
        found
    }
}

/// Whether a `defvar` here ends with the braces. A `defset` makes no scope of its own.
fn is_local_scope(braces: &SyntaxNode) -> bool {
    braces
        .ancestors()
        .skip(1)
        .any(|outer| outer.kind().is_statement() && outer.kind() != SyntaxKind::Defset)
}

/// The variables that a loop or an operator declares for its child `inner`.
fn bound_variables(outer: &SyntaxNode, inner: &SyntaxNode) -> Vec<SyntaxToken> {
    if outer.kind() == SyntaxKind::Foreach {
        let is_body = inner.kind() == SyntaxKind::Block || inner.kind().is_statement();
        return Vec::from_iter(tree::name_token(outer).filter(|_| is_body));
    }
    let positions = tree::operator_of(outer).map_or(&[][..], |it| it.variable_operands());
    let Some(&last) = positions.last() else { return Vec::new() };
    let operands: Vec<_> = tree::values(outer).collect();
    let position = operands.iter().position(|operand| operand == inner);
    let sees = |index: usize| position == Some(index) || position >= Some((last + 1).max(2));
    let visible = positions.iter().filter(|&&index| sees(index));
    let names = visible.filter_map(|&index| operands.get(index));
    names.filter(|it| it.kind() == SyntaxKind::Identifier).filter_map(tree::name_token).collect()
}
