//! Finds what an identifier in a value refers to.
//!
//! The rules are those of `TGVarScope` in `llvm/lib/TableGen/TGParser.cpp`. The evaluator applies
//! them while it reads; here they are applied from one node outwards. A property test holds the
//! two equal.

use std::rc::Rc;

use evaluate::{File, TextSize};
use rustc_hash::FxHashMap;
use syntax::SyntaxNode;
use syntax::ast::{self, Navigate, Node, Statement, Template};

use super::{Declaration, DeclarationKind as Kind, Meaning, Resolver, Type};

/// An offset after all declarations.
pub(super) const ANYWHERE: TextSize = TextSize::new(u32::MAX);

/// What a block, body, parameter list or file declares.
#[derive(Default)]
pub(super) struct Table(FxHashMap<Box<str>, Vec<Entry>>);

struct Entry {
    declaration: Declaration,
    visible_from: TextSize,
}

impl Table {
    /// Of two declarations, the second is an error and the first stays.
    fn add(&mut self, declaration: Declaration, visible_from: TextSize) {
        let entries = self.0.entry(declaration.name().into()).or_default();
        if entries.iter().all(|entry| entry.declaration.kind != declaration.kind) {
            entries.push(Entry { declaration, visible_from });
        }
    }

    pub(super) fn find(&self, kind: Kind, name: &str, offset: TextSize) -> Option<Declaration> {
        let mut entries = self.0.get(name)?.iter();
        let entry = entries.find(|it| it.declaration.kind == kind && it.visible_from <= offset)?;
        Some(entry.declaration.clone())
    }

    /// In the order of the text.
    fn all(&self, kind: Kind, offset: TextSize) -> Vec<Declaration> {
        let visible = |it: &&Entry| it.declaration.kind == kind && it.visible_from <= offset;
        let mut entries: Vec<_> = self.0.values().flatten().filter(visible).collect();
        entries.sort_by_key(|it| {
            (it.visible_from, it.declaration.file.0, it.declaration.place().range.start())
        });
        entries.into_iter().map(|entry| entry.declaration.clone()).collect()
    }
}

/// One place to look for a name, as it is by the time that `offset` is read.
struct Scope {
    file: File,
    offset: TextSize,
    names: Names,
}

enum Names {
    /// A variable of `!foreach` or the like.
    Bound(ast::Name),
    /// The variable of a `foreach` statement.
    Loop(ast::Name),
    /// The `defvar`s of a block, body or included file.
    Variables(SyntaxNode),
    /// The own and inherited fields of a class or `def`.
    Fields(Statement),
    /// The template arguments, and `NAME`.
    Arguments(Template),
}

impl Resolver<'_> {
    /// What an identifier refers to. `None` if it is unknown, or stands for its own text.
    pub fn value_named(&self, file: File, identifier: &ast::Identifier) -> Option<Meaning> {
        let token = identifier.name()?;
        let name = token.text();
        if let Some(local) = self.local(file, identifier, name) {
            return Some(local);
        }
        if self.is_literal_text(file, identifier) {
            return None;
        }
        if let Some(record) = self.world.def(name) {
            return Some(Meaning::Record(record.id()));
        }
        let variable = self.global(Kind::Variable, file, name);
        variable.or_else(|| self.unevaluated(Kind::Record, file, name)).map(Meaning::Declared)
    }

    /// In the name of a record, and after a `#` that joins strings, global names are plain text.
    pub fn is_literal_text(&self, file: File, identifier: &ast::Identifier) -> bool {
        let first = identifier.parent_as::<ast::Paste>().and_then(|paste| paste.operands().next());
        identifier.definition_named().is_some()
            || first.is_some_and(|first| {
                *first != **identifier && !matches!(self.type_of(file, &first), Type::List(_))
            })
    }

    /// The variable, field or template argument that `name` would mean at `node`.
    pub fn local(&self, file: File, node: &SyntaxNode, name: &str) -> Option<Meaning> {
        let mut scopes = self.scopes_around(file, node).into_iter();
        let find = |scope: Scope| self.find_in(&scope, name);
        let found = scopes.find_map(find)?;
        // A loop replaces its variable by name before any field is resolved, and so takes the
        // mentions of a field of that name too.
        let is_field = matches!(&found, Meaning::Declared(it) if it.kind == Kind::Field);
        let mut loops = scopes.filter(|scope| is_field && matches!(scope.names, Names::Loop(_)));
        loops.find_map(find).or(Some(found))
    }

    /// The variables, template arguments and own fields that can be seen from `node`, innermost
    /// scope first. Those of parents are not among them.
    pub fn locals(&self, file: File, node: &SyntaxNode) -> Vec<Declaration> {
        let declared = |Scope { file, offset, names }| {
            let all = |holder: &SyntaxNode, kind| self.table(file, holder).all(kind, offset);
            match names {
                Names::Bound(token) | Names::Loop(token) => {
                    Some(vec![Declaration { kind: Kind::Variable, file, token }])
                }
                Names::Variables(holder) => Some(all(&holder, Kind::Variable)),
                Names::Fields(statement) => statement.body().map(|it| all(&it, Kind::Field)),
                Names::Arguments(template) => {
                    template.parameter_list().map(|it| all(&it, Kind::TemplateArgument))
                }
            }
        };
        self.scopes_around(file, node).into_iter().filter_map(declared).flatten().collect()
    }

    fn find_in(&self, scope: &Scope, name: &str) -> Option<Meaning> {
        let &Scope { file, offset, .. } = scope;
        let find = |holder: &SyntaxNode, kind| self.table(file, holder).find(kind, name, offset);
        let declaration = match &scope.names {
            Names::Bound(token) | Names::Loop(token) => (token.text() == name)
                .then(|| Declaration { kind: Kind::Variable, file, token: token.clone() }),
            Names::Variables(holder) => find(holder, Kind::Variable),
            Names::Fields(statement) => self.field_in_statement(file, statement, name, offset),
            Names::Arguments(template) if name == "NAME" => {
                return Some(Meaning::ImplicitName(file, template.clone()));
            }
            Names::Arguments(template) => {
                find(&*template.parameter_list()?, Kind::TemplateArgument)
            }
        };
        declaration.map(Meaning::Declared)
    }

    /// The scopes around `node`, each before those that it hides.
    fn scopes_around(&self, mut file: File, node: &SyntaxNode) -> Vec<Scope> {
        let mut scopes: Vec<Scope> = Vec::new();
        let (mut inner, mut offset) = (node.clone(), node.text_range().start());
        while let Some(outer) = inner.parent() {
            let scope = move |names| Scope { file, offset, names };
            let variables = || scope(Names::Variables(outer.clone()));
            match outer.typed() {
                Node::Operation(operation) => {
                    let bound = bound_variables(&operation, &inner).into_iter();
                    scopes.extend(bound.rev().map(|token| scope(Names::Bound(token))));
                }
                Node::Foreach(foreach) if inner.is::<ast::Block>() || inner.is::<Statement>() => {
                    scopes.extend(foreach.name().map(|token| scope(Names::Loop(token))));
                }
                Node::Body(_) => scopes.push(variables()),
                Node::Block(block) if is_scope(&block) => scopes.push(variables()),
                Node::Def(def) => scopes.push(scope(Names::Fields(Statement::Def(def)))),
                Node::Class(class) => {
                    // An operator that binds a variable opens the class's scope again. In it, the
                    // arguments hide the `defvar`s of the body, rather than the other way round.
                    let is_bound = |it: &Scope| matches!(it.names, Names::Bound(_));
                    let position =
                        scopes.iter().rposition(is_bound).map_or(scopes.len(), |it| it + 1);
                    // A field hides the argument of its name.
                    let fields = Names::Fields(Statement::Class(class.clone()));
                    let own = [fields, Names::Arguments(Template::Class(class))];
                    scopes.splice(position..position, own.map(scope));
                }
                Node::Multiclass(it) => {
                    scopes.push(scope(Names::Arguments(Template::Multiclass(it))))
                }
                Node::SourceFile(_) => {
                    let Some((includer, include)) = self.includer(file) else { break };
                    scopes.push(scope(Names::Variables(self.tree(file))));
                    (file, offset) = (includer, include.text_range().start());
                    inner = SyntaxNode::clone(&include);
                    continue;
                }
                _ => {}
            }
            inner = outer;
        }
        scopes
    }

    /// The `include` that first reads a file, if that brings it into a local scope.
    fn includer(&self, file: File) -> Option<(File, ast::Include)> {
        self.includers.get(file, || {
            let program = self.texts.program();
            let (path, _) = program.includes().find(|&(_, found)| found == file)?;
            // Only an earlier file counts, so that a chain of includers ends.
            let mut earlier = program.sources().iter().take_while(|source| source.file != file);
            earlier.find(|source| source.file == path.file)?;
            let is_includer_local = self.nested(|| self.includer(path.file))?.is_some();
            let include: ast::Include = self.token_at(path)?.parent_as()?;
            let opens_scope = |outer: SyntaxNode| match outer.typed() {
                Node::Block(block) => is_scope(&block),
                outer => matches!(outer, Node::Foreach(_) | Node::If(_)),
            };
            (is_includer_local || include.ancestors().any(opens_scope))
                .then_some((path.file, include))
        })
    }

    /// The local names of a block, body, parameter list or included file.
    pub(super) fn table(&self, file: File, holder: &SyntaxNode) -> Rc<Table> {
        self.local_tables.get_cyclic(holder.clone(), || {
            let mut table = Table::default();
            for node in in_same_scope(holder) {
                let (start, end) = (node.text_range().start(), node.text_range().end());
                // The value of a variable or argument still sees the name that it hides.
                let (kind, token, visible_from) = match node {
                    Node::Defvar(it) => (Kind::Variable, it.name(), end),
                    Node::Parameter(it) => (Kind::TemplateArgument, it.name(), end),
                    Node::Field(it) => (Kind::Field, it.name(), start + TextSize::new(1)),
                    Node::Include(include) if !holder.is::<ast::Body>() => {
                        let included = self.included_by(file, &include);
                        let theirs =
                            self.nested(|| included.map(|it| self.table(it, &self.tree(it))));
                        for it in
                            theirs.flatten().iter().flat_map(|it| it.all(Kind::Variable, ANYWHERE))
                        {
                            table.add(it, end);
                        }
                        continue;
                    }
                    _ => continue,
                };
                if let Some(token) = token {
                    table.add(Declaration { kind, file, token }, visible_from);
                }
            }
            Rc::new(table)
        })
    }

    /// A global name of `file` that the `World` lacks: it is just typed, or does not evaluate.
    pub(super) fn unevaluated(&self, kind: Kind, file: File, name: &str) -> Option<Declaration> {
        if self.texts.is_current() && self.world.diagnostics().is_empty() {
            return None;
        }
        let table = self.global_tables.get(file, || Rc::new(globals(file, &self.tree(file))));
        table.find(kind, name, ANYWHERE)
    }
}

/// Whether a `defvar` here ends with the braces. A `defset` makes no scope of its own.
fn is_scope(block: &ast::Block) -> bool {
    block.parent_as::<ast::Defset>().is_none()
}

/// The children of a node, and the statements that a `defset`, or a `let` without braces, leaves
/// in the same scope.
fn in_same_scope(holder: &SyntaxNode) -> impl Iterator<Item = Node> + use<> {
    let mut pending = vec![holder.children()];
    std::iter::from_fn(move || {
        loop {
            let Some(node) = pending.last_mut()?.next() else {
                pending.pop();
                continue;
            };
            match node.typed() {
                Node::Let(_) | Node::Defset(_) => pending.push(node.children()),
                Node::Block(block) if !is_scope(&block) => pending.push(node.children()),
                other => return Some(other),
            }
        }
    })
}

/// The global names that a file spells out.
fn globals(file: File, root: &SyntaxNode) -> Table {
    let mut table = Table::default();
    let mut add = |kind, token: Option<ast::Name>| {
        if let Some(token) = token {
            table.add(Declaration { kind, file, token }, TextSize::new(0));
        }
    };
    for variable in in_same_scope(root).filter_map(|node| node.to::<ast::Defvar>()) {
        add(Kind::Variable, variable.name());
    }
    let mut pending = vec![root.inner_statements()];
    while let Some(statements) = pending.last_mut() {
        match statements.next() {
            Some(Statement::Class(it)) => add(Kind::Class, it.name()),
            Some(Statement::Multiclass(it)) => add(Kind::Multiclass, it.name()),
            Some(Statement::Deftype(it)) => add(Kind::TypeAlias, it.name()),
            Some(Statement::Def(it)) => add(Kind::Record, it.name().and_then(|it| it.identifier())),
            Some(Statement::Defset(it)) => {
                add(Kind::Variable, it.name());
                pending.push(it.inner_statements());
            }
            Some(Statement::Let(it)) => pending.push(it.inner_statements()),
            Some(_) => {}
            None => drop(pending.pop()),
        }
    }
    table
}

/// The variables that an operator declares for its operand `inner`, or declares by it.
fn bound_variables(operation: &ast::Operation, inner: &SyntaxNode) -> Vec<ast::Name> {
    let positions = operation.operator().map_or(&[][..], |it| it.variable_operands());
    let Some(&last) = positions.last() else { return Vec::new() };
    let operands: Vec<_> = operation.operands().collect();
    let position = operands.iter().position(|operand| **operand == *inner);
    let sees = |index: usize| position == Some(index) || position >= Some((last + 1).max(2));
    let visible = positions.iter().filter(|&&index| sees(index));
    visible.filter_map(|&index| operands.get(index)?.identifier()).collect()
}
