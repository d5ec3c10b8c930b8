//! The entry point, and its result.

use std::sync::{Arc, OnceLock};

use rowan::{GreenNode, TextRange, TextSize};

use crate::ast::SourceFile;
use crate::lexer::Lexed;
use crate::section::Section;
use crate::skeleton::Skeleton;
use crate::{Cursor, SyntaxError, SyntaxNode, lexer, parser};

/// A macro that is defined outside the text: on the command line, or by another file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Macro {
    /// What `#ifdef` tests.
    pub name: String,
    /// The offset from which it is defined. An include can define a macro in mid-file.
    pub from: TextSize,
}

/// Something that the preprocessor did in the active part of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    /// What it did.
    pub kind: EventKind,
    /// The macro's name, or the included path.
    pub name: String,
    /// The range of the name, or of the path with its quotes.
    pub range: TextRange,
}

/// What the preprocessor can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    /// A `#define`.
    Define,
    /// An `#ifdef` or `#ifndef`, and whether the macro was taken as defined.
    Test {
        /// Whether it was.
        defined: bool,
    },
    /// An `include`.
    Include,
}

/// A parsed text. Clones share their data.
#[derive(Clone, Debug)]
pub struct Parse(pub(crate) Arc<Parsed>);

#[derive(Debug)]
pub(crate) struct Parsed {
    pub(crate) text: Arc<str>,
    pub(crate) skeleton: Skeleton,
    pub(crate) macros: Vec<Macro>,
    pub(crate) green: OnceLock<GreenNode>,
    pub(crate) sections: OnceLock<Box<[Section]>>,
    pub(crate) errors: Vec<SyntaxError>,
    pub(crate) inactive: Vec<TextRange>,
    pub(crate) events: Vec<Event>,
    /// Whether no mistake has had an effect beyond its own statement.
    pub(crate) is_local: bool,
}

/// Parses any text of less than 4 GiB.
pub fn parse(text: &str, macros: &[Macro]) -> Parse {
    let (parse, tokens) = parse_and_lex(text.into(), macros);
    parse.0.green.get_or_init(|| parse.0.whole_tree(&tokens));
    parse
}

/// The same, but the lossless tree is made only if [`Parse::syntax`] asks for it.
pub fn parse_lazily(text: Arc<str>, macros: &[Macro]) -> Parse {
    parse_and_lex(text, macros).0
}

fn parse_and_lex(text: Arc<str>, macros: &[Macro]) -> (Parse, Vec<lexer::Token>) {
    let lexed = lexer::lex(&text, macros);
    let (skeleton, mut errors, is_local) = parser::parse(&text, &lexed);
    let Lexed { tokens, token_errors, directive_errors, inactive, events, .. } = lexed;
    let is_local = is_local && token_errors.is_empty() && directive_errors.is_empty();
    errors.extend(token_errors);
    errors.extend(directive_errors);
    errors.sort_by_key(|error| error.range.start());
    let (macros, green, sections) = (macros.to_vec(), OnceLock::new(), OnceLock::new());
    let parsed =
        Parsed { text, skeleton, macros, green, sections, errors, inactive, events, is_local };
    (Parse(Arc::new(parsed)), tokens)
}

impl Parse {
    /// Whether one is a clone of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The root, for walking down.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::root(&self.0)
    }

    /// The root of the lossless tree, which is built when first asked for.
    pub fn syntax(&self) -> SyntaxNode {
        let build = || self.0.whole_tree(&lexer::lex(&self.0.text, &self.0.macros).tokens);
        SyntaxNode::new_root(self.0.green.get_or_init(build).clone())
    }

    /// A root that has at least the top-level statement at `offset`, with its comments. The nodes
    /// below it are those of [`Self::syntax`], but far fewer may have to be built.
    pub fn syntax_around(&self, offset: TextSize) -> SyntaxNode {
        match self.0.green.get() {
            Some(whole) => SyntaxNode::new_root(whole.clone()),
            None => self.0.section_at(offset),
        }
    }

    /// The same root, typed.
    pub fn tree(&self) -> SourceFile {
        SourceFile(self.syntax())
    }

    /// The errors, sorted by where they start.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.0.errors
    }

    /// The errors that start in a range, such as a statement's.
    pub fn errors_in(&self, range: TextRange) -> &[SyntaxError] {
        let errors = self.errors();
        let before = |offset| errors.partition_point(|error| error.range.start() < offset);
        &errors[before(range.start())..before(range.end())]
    }

    /// The regions that the preprocessor skipped, in order.
    pub fn inactive_ranges(&self) -> &[TextRange] {
        &self.0.inactive
    }

    /// What the preprocessor did, in order.
    pub fn events(&self) -> &[Event] {
        &self.0.events
    }

    /// Whether the text starts with U+FEFF.
    pub fn has_byte_order_mark(&self) -> bool {
        self.0.text.starts_with('\u{feff}')
    }
}
