//! Expands the tables that a header makes by defining a macro and including a `.def` file.

use std::sync::Arc;

use super::tokens::{Token, TokenKind, Tokens};

/// A `#define NAME(PARAMETERS) BODY`.
struct Macro<'t> {
    name: &'t str,
    parameters: Vec<&'t str>,
    body: &'t str,
}

impl<'t> Macro<'t> {
    fn parse(directive: &'t str) -> Option<Macro<'t>> {
        let (name, rest) = directive[1..].trim_start().strip_prefix("define")?.split_once('(')?;
        let (parameters, body) = rest.split_once(')')?;
        let parameters = parameters.split(',').map(|name| name.trim_matches(is_spacing)).collect();
        Some(Macro { name: name.trim_start(), parameters, body })
    }

    fn expand(&self, arguments: &[String], out: &mut String) {
        let mut end = 0;
        let mut hashes = 0;
        for token in Tokens::new(self.body, 0..self.body.len()).splitting_directives() {
            match token.text {
                "\\" => continue,
                "#" => {
                    hashes += 1;
                    continue;
                }
                _ if token.start > end && hashes != 2 => out.push(' '),
                _ => {}
            }
            let index = self.parameters.iter().position(|name| *name == token.text);
            match (index.and_then(|index| arguments.get(index)), hashes) {
                (Some(argument), 1) => out.extend(["\"", argument, "\""]),
                (Some(argument), _) => out.push_str(argument),
                (None, _) => out.push_str(token.text),
            }
            (end, hashes) = (token.end(), 0);
        }
        out.push(' ');
    }
}

fn is_spacing(character: char) -> bool {
    character.is_whitespace() || character == '\\'
}

/// The arguments of a call whose `(` is the next token.
fn arguments<'t>(tokens: &mut impl Iterator<Item = Token<'t>>) -> Vec<String> {
    let (mut arguments, mut depth, mut end) = (Vec::<String>::new(), 0, 0);
    for token in tokens {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        match (token.text, depth, arguments.last_mut()) {
            (_, ..=0, _) => break,
            ("(" | ",", 1, _) => arguments.push(String::new()),
            (text, _, Some(last)) => {
                last.extend((token.start > end && !last.is_empty()).then_some(' '));
                last.push_str(text);
            }
            (_, _, None) => {}
        }
        end = token.end();
    }
    arguments
}

/// `text` with each such `#include` replaced by its rows. They stand on one line, so that all
/// other lines keep their numbers.
pub(super) fn expand_tables(text: Arc<str>, read: impl Fn(&str) -> Option<Arc<str>>) -> Arc<str> {
    if !text.contains(".def\"") {
        return text;
    }
    let (mut out, mut copied) = (String::new(), 0);
    let mut defined: Vec<(usize, Macro<'_>)> = Vec::new();
    for token in Tokens::new(&text, 0..text.len()) {
        let directive = Some(token.text).filter(|_| token.kind == TokenKind::Directive);
        if let Some(definition) = directive.and_then(Macro::parse) {
            defined.push((token.start, definition));
            continue;
        }
        let path = directive.and_then(|text| text.split('"').nth(1));
        if let Some(&(start, _)) = defined.first()
            && let Some(table) = path.filter(|path| path.ends_with(".def")).and_then(&read)
        {
            out.push_str(&text[copied..start]);
            out.extend(text[start..token.end()].matches('\n'));
            let mut rows = Tokens::new(&table, 0..table.len());
            while let Some(word) = rows.next() {
                if let Some((_, row)) = defined.iter().find(|(_, row)| row.name == word.text) {
                    row.expand(&arguments(&mut rows), &mut out);
                }
            }
            copied = token.end();
        }
        defined.clear();
    }
    (out + &text[copied..]).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn rows_take_the_line_of_their_include() {
        let header = "enum E {\n#define ROW(NAME, \\\n N) k##NAME = N, /* #N */ #NAME,\n#include \"t.def\"\n};";
        let table =
            "#ifndef ROW\n#define ROW(A, B)\n#endif\nROW(A, (1 << 2)) OTHER(B, 2)\nROW(C, f(3, 4))";
        let expanded = super::expand_tables(header.into(), |_| Some(table.into()));
        assert_eq!(&*expanded, "enum E {\n\n\n kA = (1 << 2), \"A\",  kC = f(3, 4), \"C\", \n};");
    }
}
