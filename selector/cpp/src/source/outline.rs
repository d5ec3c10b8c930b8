//! Finds where the declarations of a C++ file begin and end, and what they are called.
//!
//! A backend with its headers is some 20 MB of text, of which one question needs a few functions.
//! So this pass only matches brackets, and the parser sees a declaration when it is first used.
//! A macro that the parser cannot read thus costs one declaration and not the rest of the file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::tokens::{Token, TokenKind, Tokens};
use crate::syntax::{Binary, Name, Parsed};

/// Bounds the recursion through classes in functions in classes.
const MAX_LOCAL_DEPTH: usize = 32;

/// What a declaration declares.
#[derive(Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Kind {
    Class {
        bases: Vec<Name>,
    },
    Enum,
    Function {
        has_body: bool,
    },
    /// A variable or a field.
    Variable,
    /// Its value is `step` more than the declaration's expression, or than zero if that is empty.
    /// It has no step after an `#include` in the list.
    Enumerator {
        step: Option<u32>,
    },
    Alias,
    Macro {
        has_parameters: bool,
    },
}

/// Where a name is declared.
#[derive(Debug)]
pub struct Declaration {
    /// What is declared.
    pub kind: Kind,
    /// The enclosing namespaces and classes, without `llvm`.
    pub scope: Name,
    /// Where its name stands, in bytes.
    pub name: Range<usize>,
    /// Where all of it stands.
    pub range: Range<usize>,
    /// Whether it stands inside its class's braces.
    pub in_class: bool,
    /// Other source files cannot see it, unless it stands in a header.
    pub is_local: bool,
    /// Filled in when it is first needed.
    pub parsed: OnceLock<Box<Parsed>>,
}

/// An `#include` with quotes.
#[derive(Debug)]
pub struct Include {
    /// Without quotes or brackets.
    pub path: String,
    /// The scope in which the directive stands: generated members are included into their class.
    pub scope: Name,
}

/// The declarations and includes of one file.
#[derive(Debug, Default)]
pub struct Outline {
    /// In the order of the text.
    pub declarations: Vec<Declaration>,
    /// In the order of the text.
    pub includes: Vec<Include>,
    /// Those of a `using namespace` anywhere in the file, in functions too.
    pub used_namespaces: Vec<Name>,
    /// For each macro, in order, where it changes and its declaration from there on.
    pub(super) macros: rustc_hash::FxHashMap<Name, Vec<(usize, Option<usize>)>>,
}

#[derive(Clone, Default)]
struct Scope {
    name: Name,
    is_class: bool,
    is_anonymous: bool,
}

struct Scanner<'t> {
    tokens: Vec<Token<'t>>,
    at: usize,
    scope: Scope,
    outer: Vec<Scope>,
    outline: Outline,
}

pub(crate) fn outline(text: &str) -> Outline {
    let mut scanner = Scanner {
        tokens: active_tokens(text),
        at: 0,
        scope: Scope::default(),
        outer: Vec::new(),
        outline: Outline::default(),
    };
    // A macro is not bound to the scope or the function in which it is defined.
    for at in 0..scanner.tokens.len() {
        if scanner.is(at, TokenKind::Directive) {
            scanner.definition(scanner.tokens[at]);
        } else if (scanner.text(at), scanner.text(at + 1)) == ("using", "namespace") {
            let name = nested(&Name::default(), &scanner.path(at + 2).0);
            if !scanner.outline.used_namespaces.contains(&name) {
                scanner.outline.used_namespaces.push(name);
            }
        }
    }
    while scanner.at < scanner.tokens.len() {
        let before = scanner.at;
        scanner.item();
        scanner.at = scanner.at.max(before + 1);
    }
    scanner.outline.declarations.shrink_to_fit();
    scanner.outline
}

pub(super) fn directive(text: &str) -> (&str, &str) {
    let text = text[1..].trim_start();
    let end = text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len());
    (&text[..end], text[end..].trim())
}

/// Keeps one arm of each `#if`, since two arms together may not balance their braces.
fn active_tokens(text: &str) -> Vec<Token<'_>> {
    struct Conditional {
        is_active: bool,
        had_arm: bool,
    }
    let mut open: Vec<Conditional> = Vec::new();
    let mut is_active = true;
    let mut tokens = Vec::with_capacity(text.len() / 8);
    for token in Tokens::new(text, 0..text.len()) {
        let (keyword, rest) =
            if token.kind == TokenKind::Directive { directive(token.text) } else { ("", "") };
        match keyword {
            "if" | "ifdef" | "ifndef" => {
                let taken = rest != "0" && (keyword, rest) != ("ifndef", "NDEBUG");
                open.push(Conditional { is_active: taken, had_arm: taken });
            }
            "else" | "elif" => {
                if let Some(last) = open.last_mut() {
                    *last = Conditional { is_active: !last.had_arm, had_arm: true };
                }
            }
            "endif" => drop(open.pop()),
            _ => {
                if is_active {
                    tokens.push(token);
                }
                continue;
            }
        }
        is_active = open.iter().all(|conditional| conditional.is_active);
    }
    tokens
}

/// Joins scopes. `llvm` is left out, since every backend file opens or uses that namespace.
fn nested(outer: &Name, inner: &str) -> Name {
    let inner = if inner == "llvm" { "" } else { inner.strip_prefix("llvm::").unwrap_or(inner) };
    match (outer.is_empty(), inner.is_empty()) {
        (_, true) => outer.clone(),
        (true, false) => inner.into(),
        (false, false) => format!("{outer}::{inner}").into(),
    }
}

fn is_macro_name(word: &str) -> bool {
    word.contains('_') && !word.bytes().any(|byte| byte.is_ascii_lowercase()) || word == "STATISTIC"
}

impl<'t> Scanner<'t> {
    fn text(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn is(&self, at: usize, kind: TokenKind) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == kind)
    }

    fn span(&self, tokens: Range<usize>) -> Range<usize> {
        match self.tokens.get(tokens.start..tokens.end.min(self.tokens.len())) {
            Some([first, .., last]) => first.start..last.end(),
            Some([only]) => only.start..only.end(),
            _ => 0..0,
        }
    }

    /// The token after the bracket that closes the one at `open`.
    fn after_brackets(&self, open: usize) -> usize {
        let opening = self.text(open);
        let closing = match opening {
            "(" => ")",
            "[" => "]",
            _ => "}",
        };
        let mut depth = 0;
        for (at, token) in self.tokens.iter().enumerate().skip(open) {
            depth += i32::from(token.text == opening) - i32::from(token.text == closing);
            if depth == 0 {
                return at + 1;
            }
        }
        self.tokens.len()
    }

    fn after_angles(&self, open: usize) -> usize {
        let (mut at, mut depth) = (open, 0);
        loop {
            match self.text(at) {
                "<" => depth += 1,
                ">" if depth == 1 => return at + 1,
                ">" => depth -= 1,
                "(" => at = self.after_brackets(at) - 1,
                "" | ";" | "{" | "}" => return open + 1,
                _ => {}
            }
            at += 1;
        }
    }

    /// Reads `a::b::c`, and returns it with the token after it.
    fn path(&self, mut at: usize) -> (String, usize) {
        let mut path = String::new();
        while self.is(at, TokenKind::Word) {
            path.push_str(self.text(at));
            at += 1;
            if self.text(at) != "::" {
                break;
            }
            path.push_str("::");
            at += 1;
        }
        (path, at)
    }

    fn declare(&mut self, kind: Kind, scope: Name, name: Range<usize>, range: Range<usize>) {
        let is_static = self.tokens.binary_search_by_key(&range.start, |token| token.start);
        let is_static = is_static.is_ok_and(|at| self.text(at) == "static");
        self.outline.declarations.push(Declaration {
            kind,
            scope,
            name,
            range,
            in_class: self.scope.is_class,
            is_local: !self.scope.is_class && (is_static || self.scope.is_anonymous),
            parsed: OnceLock::new(),
        });
    }

    fn enter(&mut self, name: &str, is_class: bool, brace: usize) {
        let inner = Scope {
            name: nested(&self.scope.name, name),
            is_class,
            is_anonymous: self.scope.is_anonymous || name.is_empty() && !is_class,
        };
        self.outer.push(std::mem::replace(&mut self.scope, inner));
        self.at = brace + 1;
    }

    fn item(&mut self) {
        let start = self.at;
        if self.is(start, TokenKind::Directive) {
            return self.include(self.tokens[start]);
        }
        match (self.text(start), self.text(start + 1)) {
            (";", _) => {}
            ("}", _) => self.scope = self.outer.pop().unwrap_or_default(),
            ("public" | "protected" | "private", ":") => self.at += 2,
            ("inline", "namespace") => {}
            ("namespace", _) => match self.path(start + 1) {
                (name, brace) if self.text(brace) == "{" => self.enter(&name, false, brace),
                _ => self.at = self.end_of_statement(start),
            },
            ("extern", _) if self.text(start + 2) == "{" => self.enter("llvm", false, start + 2),
            ("using", "namespace") => self.at = self.end_of_statement(start),
            ("typedef", "enum") => {}
            ("using" | "typedef", _) => self.alias(start),
            ("friend" | "static_assert", _) => self.member(start, start, false),
            ("[", "[") => self.at = self.after_brackets(start),
            (word, "(") if is_macro_name(word) => self.at = self.after_brackets(start + 1),
            (word, _) if word.starts_with("LLVM_") => {}
            _ => {
                let mut head = start;
                while (self.text(head), self.text(head + 1)) == ("template", "<") {
                    head = self.after_angles(head + 1);
                }
                let is_type = match self.text(head) {
                    "class" | "struct" | "union" => self.class(head),
                    "enum" => self.enumeration(head),
                    _ => false,
                };
                if !is_type {
                    self.member(start, head, true);
                }
            }
        }
    }

    fn include(&mut self, token: Token<'t>) {
        if let ("include", rest) = directive(token.text)
            && let Some(path) = rest.split('"').nth(1)
        {
            let scope = self.scope.name.clone();
            self.outline.includes.push(Include { path: path.to_owned(), scope });
        }
    }

    fn definition(&mut self, token: Token<'t>) {
        if let ("undef", rest) = directive(token.text)
            && let Some(changes) =
                rest.split_whitespace().next().and_then(|name| self.outline.macros.get_mut(name))
        {
            changes.push((token.start, None));
        }
        if let ("define", rest) = directive(token.text)
            && let Some(length) = rest.find(|c: char| !c.is_alphanumeric() && c != '_')
        {
            let start = token.start + token.text.trim_end().len() - rest.len();
            let kind = Kind::Macro { has_parameters: rest[length..].starts_with('(') };
            let number = self.outline.declarations.len();
            self.outline
                .macros
                .entry(rest[..length].into())
                .or_default()
                .push((token.start, Some(number)));
            self.declare(kind, Name::default(), start..start + length, start + length..token.end());
        }
    }

    fn end_of_statement(&self, mut at: usize) -> usize {
        loop {
            match self.text(at) {
                "" | "}" => return at,
                ";" => return at + 1,
                "(" | "{" => at = self.after_brackets(at),
                _ => at += 1,
            }
        }
    }

    fn alias(&mut self, start: usize) {
        let end = self.end_of_statement(start);
        let name = match self.text(start) {
            "using" => (self.text(start + 2) == "=").then_some(start + 1),
            _ => end.checked_sub(2),
        };
        if let Some(name) = name.filter(|&name| self.is(name, TokenKind::Word)) {
            let (name, range) = (self.span(name..name + 1), self.span(start..end));
            self.declare(Kind::Alias, self.scope.name.clone(), name, range);
        }
        self.at = end;
    }

    fn class(&mut self, keyword: usize) -> bool {
        let (mut at, mut name) = (keyword + 1, None);
        let mut bases: Vec<Name> = Vec::new();
        let mut in_bases = false;
        loop {
            match self.text(at) {
                "{" => break,
                ":" => in_bases = true,
                "<" => at = self.after_angles(at) - 1,
                "[" => at = self.after_brackets(at) - 1,
                "final" | "public" | "protected" | "private" | "virtual" | "," | "::" => {}
                _ if !self.is(at, TokenKind::Word) => return false,
                _ if self.text(at + 1) == "::" => {}
                base if in_bases => bases.push(base.into()),
                _ => name = Some(at),
            }
            at += 1;
        }
        // A class without a name goes by that of its variable.
        if name.is_none() {
            let after = self.after_brackets(at);
            self.declare_trailing(keyword, after);
            name = self.is(after, TokenKind::Word).then_some(after);
        }
        if let Some(name) = name {
            let (name, range) = (self.span(name..name + 1), self.span(keyword..at));
            self.declare(Kind::Class { bases }, self.scope.name.clone(), name, range);
        }
        self.enter(name.map_or("", |name| self.text(name)), true, at);
        true
    }

    fn enumeration(&mut self, keyword: usize) -> bool {
        let is_scoped = matches!(self.text(keyword + 1), "class" | "struct");
        let (name, mut open) = self.path(keyword + 1 + usize::from(is_scoped));
        while self.text(open) != "{" {
            if matches!(self.text(open), "" | ";" | "(" | "=" | "}") {
                return false;
            }
            open += 1;
        }
        let end = self.after_brackets(open);
        let mut scopes = vec![nested(&self.scope.name, &name)];
        if !is_scoped && !name.is_empty() {
            scopes.push(self.scope.name.clone());
        }
        if !name.is_empty() {
            let name = keyword + 1 + usize::from(is_scoped);
            let (name, range) = (self.span(name..name + 1), self.span(keyword..open));
            self.declare(Kind::Enum, self.scope.name.clone(), name, range);
        }
        let (mut base, mut step) = (0..0, Some(0));
        let mut at = open + 1;
        while at + 1 < end {
            if self.is(at, TokenKind::Directive) {
                step = step.filter(|_| directive(self.text(at)).0 != "include");
                at += 1;
                continue;
            }
            let name = at;
            while at + 1 < end && self.text(at) != "," {
                at = if self.text(at) == "(" { self.after_brackets(at) } else { at + 1 };
            }
            match self.text(name + 1) {
                "=" => (base, step) = (self.span(name + 2..at), Some(0)),
                // A macro may stand for any number of enumerators.
                "(" => step = None,
                _ => {}
            }
            if self.is(name, TokenKind::Word) && self.text(name + 1) != "(" {
                for scope in &scopes {
                    let name = self.span(name..name + 1);
                    self.declare(Kind::Enumerator { step }, scope.clone(), name, base.clone());
                }
            }
            step = step.map(|step| step + 1);
            at += 1;
        }
        self.declare_trailing(keyword, end);
        self.at = end;
        true
    }

    /// The `kind` of `enum { A, B } kind;`, where `name` is the token after the braces.
    fn declare_trailing(&mut self, keyword: usize, name: usize) {
        if self.is(name, TokenKind::Word) && matches!(self.text(name + 1), ";" | "=") {
            self.declare_member(Kind::Variable, name, keyword..self.end_of_statement(name));
        }
    }

    /// A function or variable that begins at `start`; `head` is after its template parameters.
    fn member(&mut self, start: usize, head: usize, is_declared: bool) {
        let mut names = Vec::new();
        let mut at = head;
        let mut in_initializer = false;
        loop {
            let follows_word = at > head && self.is(at - 1, TokenKind::Word) && !in_initializer;
            match self.text(at) {
                "" | "}" => break,
                "operator" if !in_initializer => {
                    let mut open = at + 2;
                    while !matches!(self.text(open), "(" | "" | ";") {
                        open += 1;
                    }
                    let (end, has_body) = self.end_of_function(open);
                    // A friend that is defined in its class is a free function.
                    let scope =
                        if is_declared { self.qualified_scope(at) } else { Name::default() };
                    if is_declared || has_body {
                        let start = start + usize::from(!is_declared);
                        self.declare(
                            Kind::Function { has_body },
                            scope,
                            self.span(at..open),
                            self.span(start..end),
                        );
                    }
                    self.at = end;
                    return;
                }
                "<" if follows_word => at = self.after_angles(at) - 1,
                // `Type name("text")` makes a variable.
                "(" if follows_word && !self.is(at + 1, TokenKind::Literal) => {
                    let (end, has_body) = self.end_of_function(at);
                    if is_declared && self.text(at.wrapping_sub(2)) != "~" {
                        self.declare_member(Kind::Function { has_body }, at - 1, start..end);
                        self.local_classes(self.qualified_scope(at - 1), at..end);
                    }
                    self.at = end;
                    return;
                }
                separator @ ("=" | "(" | "[" | "{" | ":" | "," | ";") => {
                    if follows_word && at > head + 1 {
                        names.push(at - 1);
                    }
                    in_initializer = separator != ",";
                    match separator {
                        ";" => break,
                        "(" | "[" | "{" => at = self.after_brackets(at) - 1,
                        _ => {}
                    }
                }
                _ => {}
            }
            at += 1;
        }
        let is_forward = matches!(self.text(head), "class" | "struct" | "enum" | "extern");
        if is_declared && !is_forward {
            for name in names {
                self.declare_member(Kind::Variable, name, start..at + 1);
            }
        }
        self.at = at;
    }

    /// Declares the classes inside a function, as if they stood beside it.
    fn local_classes(&mut self, scope: Name, body: Range<usize>) {
        self.at = body.start;
        while self.at < body.end {
            let at = self.at;
            if !(matches!(self.text(at), "struct" | "class")
                && self.text(at + 2) == "{"
                && self.text(at - 1) != "enum")
            {
                self.at += 1;
                continue;
            }
            let local = Scope { name: scope.clone(), is_class: false, is_anonymous: true };
            let (outer, depth) = (std::mem::replace(&mut self.scope, local), self.outer.len());
            let end = self.after_brackets(at + 2);
            while self.at < end && self.outer.len() < MAX_LOCAL_DEPTH {
                let before = self.at;
                self.item();
                self.at = self.at.max(before + 1);
            }
            self.outer.truncate(depth);
            (self.scope, self.at) = (outer, end);
        }
    }

    fn declare_member(&mut self, kind: Kind, name: usize, tokens: Range<usize>) {
        self.declare(
            kind,
            self.qualified_scope(name),
            self.span(name..name + 1),
            self.span(tokens),
        );
    }

    /// The scope of the name at a token, with the qualifiers before it.
    fn qualified_scope(&self, name: usize) -> Name {
        let mut first = name;
        while first >= 2 && self.text(first - 1) == "::" && self.is(first - 2, TokenKind::Word) {
            first -= 2;
        }
        let qualifiers: Vec<&str> = (first..name).step_by(2).map(|at| self.text(at)).collect();
        nested(&self.scope.name, &qualifiers.join("::"))
    }

    /// The token after the function whose parameters open at `open`, and whether it has a body.
    fn end_of_function(&self, open: usize) -> (usize, bool) {
        let mut at = self.after_brackets(open);
        let mut in_initializers = false;
        loop {
            match self.text(at) {
                "" | "}" => return (at, false),
                ";" => return (at + 1, false),
                ":" => in_initializers = true,
                "{" if !in_initializers || matches!(self.text(at - 1), ")" | "}") => {
                    return (self.after_brackets(at), true);
                }
                "(" | "{" => at = self.after_brackets(at) - 1,
                _ => {}
            }
            at += 1;
        }
    }
}

impl Declaration {
    /// An operator has no space in its name, however it is written.
    pub(crate) fn name_in<'t>(&self, text: &'t str) -> &'t str {
        let written = &text[self.name.clone()];
        let Some(symbol) = written.strip_prefix("operator ") else { return written };
        let mut names =
            Binary::ALL.into_iter().flat_map(Binary::functions).chain(["operator[]", "operator()"]);
        names.find(|name| name.strip_prefix("operator") == Some(symbol)).unwrap_or(written)
    }

    /// The full name of the scope that a class opens.
    pub fn inner_scope(&self, text: &str) -> Arc<str> {
        nested(&self.scope, &text[self.name.clone()])
    }
}
