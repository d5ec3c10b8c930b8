//! The entry point, and its result.

use std::sync::Arc;

use rowan::{GreenNode, TextRange, TextSize};

use crate::ast::SourceFile;
use crate::{SyntaxError, SyntaxNode, lexer, parser};

/// A macro that is defined outside the text: on the command line, or by another file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Macro {
    pub name: String,
    /// The offset from which it is defined. An include can define a macro in mid-file.
    pub from: TextSize,
}

/// Something that the preprocessor did in the active part of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub kind: EventKind,
    /// The macro's name, or the included path.
    pub name: String,
    /// The range of the name, or of the path with its quotes.
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    Define,
    /// An `#ifdef` or `#ifndef`, and whether the macro was taken as defined.
    Test {
        defined: bool,
    },
    Include,
}

/// A parsed text. Clones share their data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse(Arc<Parsed>);

#[derive(Debug, PartialEq, Eq)]
struct Parsed {
    green: GreenNode,
    errors: Vec<SyntaxError>,
    inactive: Vec<TextRange>,
    events: Vec<Event>,
}

/// Parses any text of less than 4 GiB.
pub fn parse(text: &str, macros: &[Macro]) -> Parse {
    let lexed = lexer::lex(text, macros);
    let (green, mut errors) = parser::parse(text, &lexed);
    errors.extend(lexed.token_errors);
    errors.extend(lexed.directive_errors);
    errors.sort_by_key(|error| error.range.start());
    Parse(Arc::new(Parsed { green, errors, inactive: lexed.inactive, events: lexed.events }))
}

impl Parse {
    pub fn green(&self) -> &GreenNode {
        &self.0.green
    }

    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.0.green.clone())
    }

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

    pub fn has_byte_order_mark(&self) -> bool {
        let first = self.0.green.children().next();
        first.is_some_and(|first| first.kind() == crate::SyntaxKind::ByteOrderMark.to_raw())
    }
}
