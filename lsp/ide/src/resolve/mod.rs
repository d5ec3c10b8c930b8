//! What the names in the current text stand for.
//!
//! Scopes, fields and types are read from the syntax, so they work in text that does not evaluate
//! and in multiclasses that nothing uses. Global names come from the `World`, since most are made
//! by evaluation.

mod computed;
mod fields;
mod operands;
mod origins;
mod scopes;
pub(super) mod tree;
mod types;

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use evaluate::{Class, File, Name, Place, RecordId, TextRange, World};
use rustc_hash::FxHashMap;
use syntax::{BangOperator, EventKind, SyntaxKind, SyntaxNode, SyntaxToken};

pub(super) use self::fields::Setter;
pub(super) use self::operands::{operand_names, owner_of_operand};
pub(super) use self::types::Type;
use super::Kind;
use crate::analysis::{Position, Snapshot};

/// Something that can be named.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Record(RecordId),
    Declared(Declaration),
    /// `NAME`, in this class or multiclass.
    ImplicitName(File, SyntaxNode),
    /// A `$name`, without the `$`, in this statement.
    Operand(File, SyntaxNode, String),
    Macro(String),
    File(File),
    Operator(BangOperator),
}

impl Symbol {
    pub(super) fn record(&self) -> Option<RecordId> {
        if let Symbol::Record(id) = self { Some(*id) } else { None }
    }
}

/// A name that one token of the current text declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Declaration {
    pub(super) kind: Kind,
    pub(super) file: File,
    pub(super) token: SyntaxToken,
}

impl Declaration {
    pub(super) fn name(&self) -> &str {
        self.token.text()
    }

    pub(super) fn place(&self) -> Place {
        Place { file: self.file, range: self.token.text_range() }
    }

    /// The statement, field, parameter or operation that holds the name.
    pub(super) fn node(&self) -> SyntaxNode {
        let mut ancestors = self.token.parent_ancestors();
        let node = ancestors.find(|node| node.kind() != SyntaxKind::Identifier);
        node.expect("an identifier is never the root")
    }
}

/// A piece of text, and what it names. Computed names and outer `let`s can name several things.
#[derive(Debug)]
pub(super) struct Mention {
    pub(super) range: TextRange,
    pub(super) symbols: Vec<Symbol>,
}

struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}

/// Resolves names for one request, and remembers what many of them share.
pub(super) struct Resolver<'s> {
    pub(super) snapshot: &'s Snapshot,
    pub(super) world: &'s World,
    trees: Memo<File, SyntaxNode>,
    scopes: Memo<SyntaxNode, Rc<scopes::Scope>>,
    templates: Memo<(Kind, Name), Option<Declaration>>,
    class_fields: Memo<(Name, Name), Option<Declaration>>,
    classes_under: Memo<SyntaxNode, Rc<[Class<'s>]>>,
    variable_types: Memo<Declaration, Type<'s>>,
    value_types: Memo<SyntaxNode, Type<'s>>,
    record_kinds: Memo<usize, Kind>,
    depth: Cell<usize>,
}

impl<'s> Resolver<'s> {
    pub(super) fn new(snapshot: &'s Snapshot) -> Self {
        Resolver {
            snapshot,
            world: snapshot.world(),
            trees: Memo::default(),
            scopes: Memo::default(),
            templates: Memo::default(),
            class_fields: Memo::default(),
            classes_under: Memo::default(),
            variable_types: Memo::default(),
            value_types: Memo::default(),
            record_kinds: Memo::default(),
            depth: Cell::new(0),
        }
    }

    pub(super) fn tree(&self, file: File) -> SyntaxNode {
        self.trees.get(file, || self.snapshot.tree(file))
    }

    /// Follows one link of a chain whose length the input decides, unless it is too long.
    fn nested<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        const LONGEST_CHAIN: usize = 64;
        let depth = self.depth.get();
        (depth < LONGEST_CHAIN).then(|| {
            self.depth.set(depth + 1);
            let result = work();
            self.depth.set(depth);
            result
        })
    }

    /// The token at the start of a place of the `World`.
    pub(super) fn token_of(&self, evaluated: Place) -> Option<(File, SyntaxToken)> {
        let Place { file, range } = self.snapshot.to_current(evaluated)?;
        Some((file, tree::token_after(&self.tree(file), range.start())?))
    }

    pub(super) fn kind_of(&self, symbol: &Symbol) -> Kind {
        match symbol {
            Symbol::Record(id) => {
                let record = self.world.record(*id);
                self.record_kinds.get(record.record_type().index(), || Kind::of(record))
            }
            Symbol::Declared(declaration) => declaration.kind,
            Symbol::ImplicitName(..) => Kind::TemplateArgument,
            Symbol::Operand(..) => Kind::Operand,
            Symbol::Macro(_) => Kind::Macro,
            Symbol::File(_) => Kind::File,
            Symbol::Operator(_) => Kind::Operator,
        }
    }

    /// What the text at a cursor names.
    pub(super) fn mention_at(&self, position: Position) -> Option<Mention> {
        let Position { file, offset } = position;
        let token = tree::word_at(&self.tree(file), offset)?;
        let mention = match token.kind() {
            SyntaxKind::Directive => self.macro_in(file, &token)?,
            SyntaxKind::String | SyntaxKind::Code => {
                let names = operand_names(&token);
                match names.into_iter().find(|(range, _)| range.contains_inclusive(offset)) {
                    Some((range, name)) => {
                        let owner = owner_of_operand(&token)?;
                        Mention { range, symbols: vec![Symbol::Operand(file, owner, name)] }
                    }
                    None => self.string(file, &token)?,
                }
            }
            SyntaxKind::Bang => self.operator(file, &token)?,
            SyntaxKind::DefKeyword | SyntaxKind::DefmKeyword => {
                let symbols = self.records_of(file, &token.parent()?);
                Mention { range: token.text_range(), symbols }
            }
            _ => {
                let symbols = self.resolve(file, &token);
                if symbols.is_empty() && token.kind() == SyntaxKind::Ident {
                    self.computed_name(file, &token)?
                } else {
                    Mention { range: token.text_range(), symbols }
                }
            }
        };
        (!mention.symbols.is_empty()).then_some(mention)
    }

    fn macro_in(&self, file: File, directive: &SyntaxToken) -> Option<Mention> {
        let events = self.snapshot.source(file)?.parse.events();
        let event =
            events.iter().find(|event| directive.text_range().contains_range(event.range))?;
        Some(Mention { range: event.range, symbols: vec![Symbol::Macro(event.name.clone())] })
    }

    /// Each active directive that names a macro, and whether it defines it.
    pub(super) fn directives(&self, name: &str) -> Vec<(Place, bool)> {
        let mut found = Vec::new();
        for source in self.snapshot.program().sources() {
            let events = source.parse.events().iter();
            for event in events.filter(|it| it.kind != EventKind::Include && it.name == name) {
                let place = Place { file: source.file, range: event.range };
                found.push((place, event.kind == EventKind::Define));
            }
        }
        found
    }

    fn string(&self, file: File, token: &SyntaxToken) -> Option<Mention> {
        let parent = token.parent()?;
        if parent.kind() != SyntaxKind::Include {
            return self.computed_name(file, token);
        }
        let symbols = vec![Symbol::File(self.included_by(file, &parent)?)];
        Some(Mention { range: token.text_range(), symbols })
    }

    fn included_by(&self, file: File, include: &SyntaxNode) -> Option<File> {
        let range = include.text_range();
        let mut includes = self.snapshot.program().includes();
        Some(includes.find(|(path, _)| path.file == file && range.contains_range(path.range))?.1)
    }

    /// A cast stands for the records that it finds, if it finds any.
    fn operator(&self, file: File, token: &SyntaxToken) -> Option<Mention> {
        let operator = BangOperator::from_text(token.text())?;
        let records = self.records_named_by(file, &token.parent()?);
        let mut symbols: Vec<_> = records.into_iter().map(Symbol::Record).collect();
        if symbols.is_empty() {
            symbols.push(Symbol::Operator(operator));
        }
        Some(Mention { range: token.text_range(), symbols })
    }

    fn records_of(&self, file: File, statement: &SyntaxNode) -> Vec<Symbol> {
        self.records_made_by(file, statement).into_iter().map(Symbol::Record).collect()
    }

    /// What an identifier or `$name` stands for, whether it is used or declared here.
    pub(super) fn resolve(&self, file: File, token: &SyntaxToken) -> Vec<Symbol> {
        let Some(parent) = token.parent() else { return Vec::new() };
        let name = token.text();
        if token.kind() == SyntaxKind::VarName {
            let symbol = |owner| Symbol::Operand(file, owner, name[1..].to_owned());
            return owner_of_operand(token).map(symbol).into_iter().collect();
        }
        if token.kind() != SyntaxKind::Ident {
            return Vec::new();
        }
        let here = |kind| Declaration { kind, file, token: token.clone() };
        let declarations = match parent.kind() {
            SyntaxKind::Identifier => return self.identifier(file, &parent, token),
            SyntaxKind::LetItem | SyntaxKind::FieldAccess => self.fields_named(file, &parent, name),
            // A field may be declared again, and is then still the first one.
            SyntaxKind::Field | SyntaxKind::FieldLet => self.fields_named(file, &parent, name),
            // So may a class, which is then the last one.
            SyntaxKind::Class => vec![self.class(file, name).unwrap_or_else(|| here(Kind::Class))],
            SyntaxKind::Multiclass => vec![here(Kind::Multiclass)],
            SyntaxKind::Deftype => vec![here(Kind::TypeAlias)],
            SyntaxKind::Parameter => vec![here(Kind::TemplateArgument)],
            SyntaxKind::Defvar | SyntaxKind::Defset | SyntaxKind::Foreach => {
                vec![here(Kind::Variable)]
            }
            SyntaxKind::Parent | SyntaxKind::ClassValue => {
                Vec::from_iter(self.callee(file, &parent))
            }
            SyntaxKind::NamedType => Vec::from_iter(
                self.template(Kind::TypeAlias, file, name).or_else(|| self.class(file, name)),
            ),
            SyntaxKind::NamedArgument => Vec::from_iter(self.parameter_for(file, &parent)),
            _ => Vec::new(),
        };
        declarations.into_iter().map(Symbol::Declared).collect()
    }

    fn identifier(&self, file: File, node: &SyntaxNode, token: &SyntaxToken) -> Vec<Symbol> {
        match (self.value_named(file, node, token), tree::statement_named_by(node)) {
            (Some(symbol), _) => vec![symbol],
            (None, Some(statement)) => self.records_of(file, &statement),
            (None, None) => Vec::new(),
        }
    }

    pub(super) fn class(&self, file: File, name: &str) -> Option<Declaration> {
        self.template(Kind::Class, file, name)
    }

    /// A class, multiclass, type alias or global variable, as seen from `file`.
    pub(super) fn template(&self, kind: Kind, file: File, name: &str) -> Option<Declaration> {
        let evaluated = self.world.name(name).and_then(|key| {
            self.templates.get((kind, key), || {
                let place = match kind {
                    Kind::Class => self.world.class(key)?.place(),
                    Kind::Multiclass => self.world.multiclass(key)?.place(),
                    Kind::TypeAlias => self.world.type_alias(key)?.1,
                    _ => self.world.variable(key)?.place,
                };
                let (file, token) = self.token_of(place)?;
                (token.text() == name).then_some(Declaration { kind, file, token })
            })
        });
        evaluated.or_else(|| self.unevaluated(kind, file, name))
    }

    /// The class or multiclass that a `Parent` or `ClassValue` names.
    pub(super) fn callee(&self, file: File, node: &SyntaxNode) -> Option<Declaration> {
        let name = tree::name_token(node)?;
        let class = || self.class(file, name.text());
        let multiclass = || self.template(Kind::Multiclass, file, name.text());
        let statement = node.parent().and_then(|list| list.parent());
        match statement.filter(|_| node.kind() == SyntaxKind::Parent).map(|it| it.kind()) {
            Some(SyntaxKind::Multiclass) => multiclass(),
            Some(SyntaxKind::Defm) if node.prev_sibling().is_none() => multiclass(),
            Some(SyntaxKind::Defm) => class().or_else(multiclass),
            _ => class(),
        }
    }

    /// The template argument that a child of an `ArgumentList` gives a value to.
    pub(super) fn parameter_for(&self, file: File, argument: &SyntaxNode) -> Option<Declaration> {
        let list = argument.parent()?;
        let callee = self.callee(file, &list.parent()?)?;
        let mut names = tree::parameters(&callee.node()).map(|it| tree::name_token(&it));
        let token = match argument.kind() {
            SyntaxKind::NamedArgument => {
                let name = tree::name_token(argument)?;
                names.flatten().find(|token| token.text() == name.text())?
            }
            _ => names.nth(tree::commas_before(&list, argument.text_range().start()))??,
        };
        Some(Declaration { kind: Kind::TemplateArgument, file: callee.file, token })
    }
}
