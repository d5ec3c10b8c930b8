//! Expands the macros of a file in one of its declarations, and drops what a release build lacks.
//!
//! A parsed declaration belongs to its file alone, so the macros of other files are not expanded.

use std::ops::Range;

use super::file::SourceFile;
use super::outline::{Kind, directive};
use super::tokens::{Token, TokenKind, Tokens};

/// The bytes that the macros of one declaration may make.
const MAX_EXPANSION: usize = 1 << 20;
const MAX_DEPTH: usize = 32;

/// Macros that do nothing in a release build.
const DEBUG_MACROS: [&str; 3] = ["assert", "LLVM_DEBUG", "DEBUG_WITH_TYPE"];

/// The text of a declaration as the parser sees it.
#[derive(Default)]
pub(crate) struct Expanded {
    pub(crate) text: String,
    /// Where each piece begins in the text, and the part of the file that it stands for.
    pieces: Vec<(usize, Range<usize>)>,
}

impl Expanded {
    /// The offset in the file. One inside an expansion lies in the use of the macro.
    pub(crate) fn original(&self, offset: usize) -> usize {
        let after = self.pieces.partition_point(|(start, _)| *start <= offset);
        let Some((start, range)) = self.pieces[..after].last() else { return 0 };
        (range.start + offset - start).min(range.end)
    }

    fn push(&mut self, text: &str, range: Range<usize>) {
        self.pieces.push((self.text.len(), range));
        self.text.push_str(text);
    }
}

/// Whether a release build by a compiler without quirks takes the first arm, where that is clear.
fn is_taken(keyword: &str, condition: &str) -> Option<bool> {
    const NEVER: [&str; 3] = ["defined(_MSC_VER)", "!defined(NDEBUG)", "defined(EXPENSIVE_CHECKS)"];
    match (keyword, condition) {
        ("if", "0") | ("ifndef", "NDEBUG") | ("ifdef", "EXPENSIVE_CHECKS") => Some(false),
        ("if", "1") | ("ifdef", "NDEBUG") => Some(true),
        ("if", _) if NEVER.iter().any(|start| condition.starts_with(start)) => Some(false),
        _ => None,
    }
}

pub(crate) fn expand(file: &SourceFile, range: Range<usize>) -> Expanded {
    let text = &**file.text();
    let tokens: Vec<Token<'_>> = Tokens::new(text, range.clone()).collect();
    let keyword = |token: &Token<'_>| {
        (token.kind == TokenKind::Directive).then(|| directive(&text[token.start..token.end()]))
    };
    // An included file may use the macros, and then a reader of the statements must see them.
    let has_include = tokens.iter().filter_map(keyword).any(|(keyword, _)| keyword == "include");
    let mut expander = Expander { file, at: 0, open: Vec::new(), budget: MAX_EXPANSION };
    let mut expanded = Expanded::default();
    let mut conditionals: Vec<Option<bool>> = Vec::new();
    let (mut copied, mut next) = (range.start, 0);
    while let Some(token) = tokens.get(next) {
        let is_hidden = conditionals.contains(&Some(false));
        let is_dropped = match keyword(token) {
            Some((keyword @ ("if" | "ifdef" | "ifndef"), condition)) => {
                conditionals.push(is_taken(keyword, condition));
                is_taken(keyword, condition).is_some()
            }
            Some(("else", _)) => {
                conditionals.last_mut().and_then(Option::as_mut).map(|arm| *arm = !*arm).is_some()
            }
            Some(("endif", _)) => conditionals.pop().flatten().is_some(),
            Some(("define" | "undef" | "pragma", _)) => !has_include,
            _ => false,
        };
        expander.at = token.start;
        let replacement = match is_dropped || is_hidden {
            true => Some((String::new(), 1)),
            false => expander.use_at(text, &tokens[next..]),
        };
        next += replacement.as_ref().map_or(1, |(_, count)| *count);
        if let Some((replacement, _)) = replacement {
            expanded.push(&text[copied..token.start], copied..token.start);
            copied = tokens[next - 1].end();
            expanded.push(&replacement, token.start..copied);
        }
    }
    expanded.push(&text[copied..range.end], copied..range.end);
    expanded
}

/// The arguments in the parentheses that `tokens` begin with, and how many tokens those take.
fn arguments<'t>(text: &'t str, tokens: &[Token<'_>]) -> Option<(Vec<&'t str>, usize)> {
    let mut start = tokens.first().filter(|open| open.text == "(")?.end();
    let (mut arguments, mut depth) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        if depth == 0 || depth == 1 && token.text == "," {
            arguments.push(text[start..token.start].trim());
            start = token.end();
        }
        if depth == 0 {
            return Some((arguments, index + 1));
        }
    }
    None
}

fn tokens_of(text: &str) -> Vec<Token<'_>> {
    Tokens::new(text, 0..text.len()).splitting_directives().collect()
}

struct Expander<'f> {
    file: &'f SourceFile,
    /// Where the outermost use stands, which decides among the definitions of a name.
    at: usize,
    /// The macros that are being expanded, and so are not expanded again.
    open: Vec<String>,
    budget: usize,
}

impl Expander<'_> {
    /// What replaces the use of a macro at the start of `tokens`, and how many of them.
    fn use_at(&mut self, text: &str, tokens: &[Token<'_>]) -> Option<(String, usize)> {
        let name = tokens.first().filter(|token| token.is_word())?.text;
        if DEBUG_MACROS.contains(&name) {
            return Some(("0".to_owned(), arguments(text, &tokens[1..])?.1 + 1));
        }
        let outline = self.file.outline();
        let (_, number) = outline.macros.get(name)?.iter().rfind(|(from, _)| *from < self.at)?;
        let definition = &outline.declarations[(*number)?];
        if self.open.len() >= MAX_DEPTH || self.open.iter().any(|open| open == name) {
            return None;
        }
        let body = self.file.text()[definition.range.clone()].replace("\\\r\n", " ");
        let body = body.replace("\\\n", " ");
        let mut body_tokens = &tokens_of(&body)[..];
        let (mut parameters, mut given, mut count) = (Vec::new(), Vec::new(), 0);
        if let Kind::Macro { has_parameters: true } = definition.kind {
            let length;
            (parameters, length) = arguments(&body, body_tokens)?;
            body_tokens = &body_tokens[length..];
            (given, count) = arguments(text, &tokens[1..])?;
        }
        let argument = |word: &str| {
            let wanted = if word == "__VA_ARGS__" { "..." } else { word };
            let rest = given.get(parameters.iter().position(|name| *name == wanted)?..)?;
            if wanted == "..." { Some(rest.join(", ")) } else { rest.first().map(|&it| it.into()) }
        };
        let substituted = self.substitute(body_tokens, argument)?;
        self.open.push(name.to_owned());
        let rescanned = self.rescan(&substituted);
        self.open.pop();
        Some((rescanned, count + 1))
    }

    fn substitute(
        &mut self,
        body: &[Token<'_>],
        argument: impl Fn(&str) -> Option<String>,
    ) -> Option<String> {
        let is_hash = |at: usize| body.get(at).is_some_and(|token| token.text == "#");
        let mut out = String::new();
        for (at, token) in body.iter().enumerate().filter(|(at, _)| !is_hash(*at)) {
            let follows_hash = is_hash(at.wrapping_sub(1));
            let is_pasted = follows_hash && is_hash(at.wrapping_sub(2));
            if at > 0 && !is_pasted && body[at - 1].end() < token.start {
                out.push(' ');
            }
            let piece = match token.is_word().then(|| argument(token.text)).flatten() {
                Some(given) if is_pasted || is_hash(at + 1) && is_hash(at + 2) => given,
                Some(given) if follows_hash => format!("{given:?}"),
                Some(given) => self.rescan(&given),
                None => token.text.to_owned(),
            };
            self.budget = self.budget.saturating_sub(piece.len() + 1);
            if self.budget == 0 {
                return None;
            }
            out += &piece;
        }
        Some(out)
    }

    fn rescan(&mut self, text: &str) -> String {
        let tokens = tokens_of(text);
        let (mut out, mut copied, mut next) = (String::new(), 0, 0);
        while let Some(token) = tokens.get(next) {
            let Some((replacement, count)) = self.use_at(text, &tokens[next..]) else {
                next += 1;
                continue;
            };
            out += &text[copied..token.start];
            out += &replacement;
            next += count;
            copied = tokens[next - 1].end();
        }
        out + &text[copied..]
    }
}
