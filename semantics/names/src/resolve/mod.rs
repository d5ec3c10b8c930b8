//! What the names in a text stand for.
//!
//! Scopes, fields and types are read from the syntax, so they work in text that does not evaluate
//! and in multiclasses that nothing uses. Global names come from the `World`, since most are made
//! by evaluation.

mod fields;
mod scopes;
#[cfg(test)]
mod tests;
mod types;

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use evaluate::{Class, File, Name, Place, Program, RecordId, World};
use rustc_hash::FxHashMap;
use syntax::ast::{self, Navigate, Node, Statement};
use syntax::{Parse, SyntaxNode, TextSize};

pub use self::fields::Setter;
pub use self::types::Type;

/// The text in which names are resolved, and a `World` that may have been made from an older one.
///
/// A `World` stands for its own text.
pub trait Texts {
    /// The last evaluation.
    fn world(&self) -> &World;

    /// The files as they are now.
    fn program(&self) -> &Program;

    /// The tree of a file that is in either of them, the current one if there are two.
    fn parse(&self, file: File) -> &Parse;

    /// Where a place of the `World` is now. `None` if an edit has destroyed it.
    fn to_current(&self, place: Place) -> Option<Place>;

    /// Whether the `World` is that of the current text.
    fn is_current(&self) -> bool;
}

impl Texts for World {
    fn world(&self) -> &World {
        self
    }

    fn program(&self) -> &Program {
        self.program()
    }

    fn parse(&self, file: File) -> &Parse {
        &self.source(file).expect("the file is one of this world's").parse
    }

    fn to_current(&self, place: Place) -> Option<Place> {
        Some(place)
    }

    fn is_current(&self) -> bool {
        true
    }
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// A record of the `World`.
    Record(RecordId),
    /// What the text declares.
    Declared(Declaration),
    /// `NAME`, in this class or multiclass.
    ImplicitName(File, ast::Template),
}

/// What a [`Declaration`] declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeclarationKind {
    /// A `class`.
    Class,
    /// A `multiclass`.
    Multiclass,
    /// A `deftype`.
    TypeAlias,
    /// An argument of a class or multiclass.
    TemplateArgument,
    /// A `defvar`, a `defset`, or the variable of a loop or operator.
    Variable,
    /// A field of a class or `def`.
    Field,
    /// A `def` that the `World` lacks.
    Record,
}

/// A name that one token of the current text declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    /// What it declares.
    pub kind: DeclarationKind,
    /// The file of the token.
    pub file: File,
    /// The name, where it is declared.
    pub token: ast::Name,
}

impl Declaration {
    /// The text of the name.
    pub fn name(&self) -> &str {
        self.token.text()
    }

    /// Where the name is.
    pub fn place(&self) -> Place {
        Place { file: self.file, range: self.token.text_range() }
    }

    /// The statement, field, parameter or operation that holds the name.
    pub fn node(&self) -> Node {
        let node = self.token.parent_ancestors().find(|node| !node.is::<ast::Identifier>());
        node.expect("an identifier is never the root").typed()
    }
}

/// What the names of one question share. It ends with the [`Resolver`].
struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash + Clone, V: Clone> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }

    /// For a computation that can come back to its own key, where it then finds the default.
    fn get_cyclic(&self, key: K, compute: impl FnOnce() -> V) -> V
    where
        V: Default,
    {
        self.get(key.clone(), || {
            self.0.borrow_mut().insert(key, V::default());
            compute()
        })
    }
}

/// Resolves names for one request or one search.
///
/// The nodes that it takes and gives are those of the current text.
pub struct Resolver<'s> {
    texts: &'s dyn Texts,
    world: &'s World,
    trees: Memo<File, &'s Parse>,
    includers: Memo<File, Option<(File, ast::Include)>>,
    local_tables: Memo<SyntaxNode, Rc<scopes::Table>>,
    global_tables: Memo<File, Rc<scopes::Table>>,
    globals: Memo<(DeclarationKind, Name), Option<Declaration>>,
    class_fields: Memo<(Name, Name), Option<Declaration>>,
    classes_under: Memo<SyntaxNode, Rc<[Class<'s>]>>,
    variable_types: Memo<Declaration, Type<'s>>,
    value_types: Memo<ast::Value, Type<'s>>,
    depth: Cell<usize>,
}

impl<'s> Resolver<'s> {
    /// It reads nothing until it is asked.
    pub fn new(texts: &'s dyn Texts) -> Self {
        Resolver {
            texts,
            world: texts.world(),
            trees: Memo::default(),
            includers: Memo::default(),
            local_tables: Memo::default(),
            global_tables: Memo::default(),
            globals: Memo::default(),
            class_fields: Memo::default(),
            classes_under: Memo::default(),
            variable_types: Memo::default(),
            value_types: Memo::default(),
            depth: Cell::new(0),
        }
    }

    /// The current tree of a file.
    pub fn tree(&self, file: File) -> SyntaxNode {
        self.trees.get(file, || self.texts.parse(file)).syntax()
    }

    /// As much of it as holds the top-level statement at `offset`.
    pub fn tree_around(&self, file: File, offset: TextSize) -> SyntaxNode {
        self.trees.get(file, || self.texts.parse(file)).syntax_around(offset)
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

    /// The token at the start of a place of the current text.
    pub fn token_at(&self, place: Place) -> Option<ast::Token> {
        self.tree_around(place.file, place.range.start()).token_after(place.range.start())
    }

    /// The token at the start of a place of the `World`.
    pub fn token_of(&self, evaluated: Place) -> Option<(File, ast::Token)> {
        let place = self.texts.to_current(evaluated)?;
        Some((place.file, self.token_at(place)?))
    }

    /// The file that an `include` found.
    pub fn included_by(&self, file: File, include: &ast::Include) -> Option<File> {
        let range = include.text_range();
        let mut includes = self.texts.program().includes();
        Some(includes.find(|(path, _)| path.file == file && range.contains_range(path.range))?.1)
    }

    /// What a name stands for, whether it is used or declared here.
    ///
    /// An enclosing `let` can set several fields. The name that a `def` gives has no meaning here.
    pub fn meanings(&self, file: File, token: &ast::Name) -> Vec<Meaning> {
        use DeclarationKind as Kind;
        let here = |kind| Some(Declaration { kind, file, token: token.clone() });
        let global = |kind| self.global(kind, file, token.text());
        let declaration = match token.holder() {
            Node::Identifier(identifier) => {
                return Vec::from_iter(self.value_named(file, &identifier));
            }
            // A field may be declared again, and is then still the first one.
            Node::Field(_) | Node::FieldLet(_) | Node::LetItem(_) | Node::FieldAccess(_) => {
                return self.fields_named(file, token).into_iter().map(Meaning::Declared).collect();
            }
            // So may a class, which is then the last one.
            Node::Class(_) => global(Kind::Class).or_else(|| here(Kind::Class)),
            Node::Multiclass(_) => here(Kind::Multiclass),
            Node::Deftype(_) => here(Kind::TypeAlias),
            Node::Parameter(_) => here(Kind::TemplateArgument),
            Node::Defvar(_) | Node::Defset(_) | Node::Foreach(_) => here(Kind::Variable),
            Node::Parent(parent) => self.callee(file, &ast::Call::Parent(parent)),
            Node::ClassValue(value) => self.callee(file, &ast::Call::ClassValue(value)),
            Node::NamedType(_) => global(Kind::TypeAlias).or_else(|| global(Kind::Class)),
            Node::NamedArgument(named) => self.parameter_for(file, &ast::Argument::Named(named)),
            _ => None,
        };
        Vec::from_iter(declaration.map(Meaning::Declared))
    }

    /// A class, multiclass, type alias or global variable, as seen from `file`.
    pub fn global(&self, kind: DeclarationKind, file: File, name: &str) -> Option<Declaration> {
        let evaluated = self.world.name(name).and_then(|key| {
            self.globals.get((kind, key), || {
                let place = match kind {
                    DeclarationKind::Class => self.world.class(key)?.place(),
                    DeclarationKind::Multiclass => self.world.multiclass(key)?.place(),
                    DeclarationKind::TypeAlias => self.world.type_alias(key)?.1,
                    DeclarationKind::Variable => self.world.variable(key)?.place,
                    _ => return None,
                };
                let (file, token) = self.token_of(place)?;
                (token.text() == name).then_some(Declaration { kind, file, token: token.to()? })
            })
        });
        evaluated.or_else(|| self.unevaluated(kind, file, name))
    }

    /// The class or multiclass that a call names.
    pub fn callee(&self, file: File, call: &ast::Call) -> Option<Declaration> {
        let name = call.name()?;
        let class = || self.global(DeclarationKind::Class, file, name.text());
        let multiclass = || self.global(DeclarationKind::Multiclass, file, name.text());
        match call.parent_as::<ast::ParentList>().and_then(|list| list.parent_as()) {
            Some(Statement::Multiclass(_)) => multiclass(),
            Some(Statement::Defm(_)) if call.prev_sibling().is_none() => multiclass(),
            Some(Statement::Defm(_)) => class().or_else(multiclass),
            _ => class(),
        }
    }

    /// The definition of the class or multiclass that a call names.
    pub fn template_of(&self, file: File, call: &ast::Call) -> Option<(File, ast::Template)> {
        let callee = self.callee(file, call)?;
        Some((callee.file, callee.token.parent_as()?))
    }

    /// The template argument that an argument gives a value to.
    pub fn parameter_for(&self, file: File, argument: &ast::Argument) -> Option<Declaration> {
        let list: ast::ArgumentList = argument.parent_as()?;
        let (file, template) = self.template_of(file, &list.parent_as()?)?;
        let mut names = template.parameters().map(|parameter| parameter.name());
        let token = match argument {
            ast::Argument::Named(named) => {
                let name = named.name()?;
                names.flatten().find(|token| token.text() == name.text())?
            }
            ast::Argument::Positional(value) => {
                names.nth(list.commas_before(value.text_range().start()))??
            }
        };
        Some(Declaration { kind: DeclarationKind::TemplateArgument, file, token })
    }
}
