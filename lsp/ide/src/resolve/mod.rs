//! What the text at a cursor stands for.
//!
//! [`names::Resolver`] knows TableGen's names. This adds what only an editor asks about: operands,
//! macros, includes, operators, and the records whose names evaluation puts together.

mod computed;
mod operands;
mod origins;
mod strings;

use std::cell::RefCell;
use std::ops::Deref;

use evaluate::{File, Place, Program, RecordId, TextRange, World};
use names::{Declaration, Meaning};
use rustc_hash::FxHashMap;
use syntax::ast::{self, Navigate, Node, Token};
use syntax::{BangOperator, EventKind, Parse};

pub(super) use self::operands::{operand_names, operand_names_in, owner_of_operand};
use super::Kind;
use crate::analysis::{Position, Snapshot};

/// Something that can be named.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Record(RecordId),
    Declared(Declaration),
    /// `NAME`, in this class or multiclass.
    ImplicitName(File, ast::Template),
    /// A `$name`, without the `$`, in this statement.
    Operand(File, ast::Statement, String),
    Macro(String),
    File(File),
    Operator(BangOperator),
}

impl Symbol {
    pub(super) fn record(&self) -> Option<RecordId> {
        if let Symbol::Record(id) = self { Some(*id) } else { None }
    }
}

impl From<Meaning> for Symbol {
    fn from(meaning: Meaning) -> Self {
        match meaning {
            Meaning::Record(id) => Symbol::Record(id),
            Meaning::Declared(declaration) => Symbol::Declared(declaration),
            Meaning::ImplicitName(file, template) => Symbol::ImplicitName(file, template),
        }
    }
}

/// A piece of text, and what it names. Computed names and outer `let`s can name several things.
#[derive(Debug)]
pub(super) struct Mention {
    pub(super) range: TextRange,
    pub(super) symbols: Vec<Symbol>,
}

impl names::Texts for Snapshot<'_> {
    fn world(&self) -> &World {
        self.world()
    }

    fn program(&self) -> &Program {
        self.program()
    }

    fn parse(&self, file: File) -> &Parse {
        self.parse(file)
    }

    fn to_current(&self, place: Place) -> Option<Place> {
        self.to_current(place)
    }

    fn is_current(&self) -> bool {
        self.is_current()
    }
}

/// The resolver of one request, with the snapshot that it reads.
pub(super) struct Resolver<'s> {
    pub(super) snapshot: &'s Snapshot<'s>,
    pub(super) world: &'s World,
    names: names::Resolver<'s>,
    /// By the index of a record's type.
    record_kinds: RefCell<FxHashMap<usize, Kind>>,
}

impl<'s> Deref for Resolver<'s> {
    type Target = names::Resolver<'s>;

    fn deref(&self) -> &Self::Target {
        &self.names
    }
}

impl<'s> Resolver<'s> {
    pub(super) fn new(snapshot: &'s Snapshot) -> Self {
        let names = names::Resolver::new(snapshot);
        Resolver { snapshot, world: snapshot.world(), names, record_kinds: RefCell::default() }
    }

    /// The name, keyword or literal that a cursor touches.
    pub(super) fn word_at(&self, Position { file, offset }: Position) -> Option<Token> {
        // A section starts with a line end, so the word may be in the one before.
        let before = offset.checked_sub(1.into()).unwrap_or_default();
        self.tree_around(file, before).word_at(offset)
    }

    pub(super) fn kind_of(&self, symbol: &Symbol) -> Kind {
        match symbol {
            Symbol::Record(id) => {
                let (record, mut kinds) = (self.world.record(*id), self.record_kinds.borrow_mut());
                *kinds.entry(record.record_type().index()).or_insert_with(|| Kind::of(record))
            }
            Symbol::Declared(declaration) => declaration.kind.into(),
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
        let token = self.word_at(position)?;
        let whole = |symbols| Mention { range: token.text_range(), symbols };
        let operand = |name| Some(vec![Symbol::Operand(file, owner_of_operand(&token)?, name)]);
        let mention = match &token {
            Token::Directive(directive) => self.macro_in(file, directive)?,
            Token::Quoted(_) | Token::Code(_) => {
                let mut names = operand_names(&token).into_iter();
                match (names.find(|(range, _)| range.contains_inclusive(offset)), token.holder()) {
                    (Some((range, name)), _) => Mention { range, symbols: operand(name)? },
                    (_, Node::Include(it)) => {
                        whole(vec![Symbol::File(self.included_by(file, &it)?)])
                    }
                    _ => self
                        .name_in_string(file, &token)
                        .or_else(|| self.computed_name(file, &token))?,
                }
            }
            Token::OperandName(name) => whole(operand(name.bare().to_owned())?),
            Token::Bang(bang) => whole(self.operator(file, bang)?),
            Token::Keyword(keyword) => whole(self.records_of(file, &keyword.parent_as()?)),
            Token::Name(name) => match self.resolve(file, name) {
                symbols if symbols.is_empty() => self.computed_name(file, &token)?,
                symbols => whole(symbols),
            },
            _ => return None,
        };
        (!mention.symbols.is_empty()).then_some(mention)
    }

    fn macro_in(&self, file: File, directive: &ast::Directive) -> Option<Mention> {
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

    /// A cast stands for the records that it finds, if it finds any.
    fn operator(&self, file: File, bang: &ast::Bang) -> Option<Vec<Symbol>> {
        let operator = bang.operator()?;
        let records = self.records_named_by(file, &bang.parent_as()?);
        let mut symbols: Vec<_> = records.into_iter().map(Symbol::Record).collect();
        if symbols.is_empty() {
            symbols.push(Symbol::Operator(operator));
        }
        Some(symbols)
    }

    fn records_of(&self, file: File, definition: &ast::Definition) -> Vec<Symbol> {
        self.records_made_by(file, definition).into_iter().map(Symbol::Record).collect()
    }

    /// What a name stands for. In the name of a `def` or `defm`, that is the records it makes.
    pub(super) fn resolve(&self, file: File, name: &ast::Name) -> Vec<Symbol> {
        let meanings = self.meanings(file, name);
        let named = || name.parent_as::<ast::Identifier>()?.definition_named();
        match meanings.is_empty().then(named).flatten() {
            Some(definition) => self.records_of(file, &definition),
            None => meanings.into_iter().map(Symbol::from).collect(),
        }
    }
}
