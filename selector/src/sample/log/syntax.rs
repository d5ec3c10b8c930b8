//! The text of one node, as LLVM's `SelectionDAGDumper.cpp` writes it:
//! `ID: TYPES = NAME FLAGS<DETAILS> OPERANDS, LOCATION`.
//!
//! Symbols and constant pool entries are printed raw, so a node may run over several lines.

use std::ops::Range;

use crate::dag::Flags;

/// What is printed of a node itself, whether on a line of its own or as an operand.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Head<'t> {
    pub name: &'t str,
    pub types: Vec<&'t str>,
    pub flags: Flags,
    /// Without the brackets or quotes around them.
    pub details: Option<&'t str>,
    pub offset: i64,
    pub target_flags: u32,
    pub is_divergent: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Operand<'t> {
    Reference { id: &'t str, result: usize },
    Leaf(Head<'t>),
}

#[derive(Clone, Debug)]
pub(super) struct Printed<'t> {
    /// In the plain text.
    pub range: Range<usize>,
    pub id: &'t str,
    pub head: Head<'t>,
    pub operands: Vec<Operand<'t>>,
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_id(text: &str) -> bool {
    let is_number = |digits: &str, radix| {
        !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
    };
    text.strip_prefix('t').is_some_and(|digits| is_number(digits, 10))
        || text.strip_prefix("0x").is_some_and(|digits| is_number(digits, 16))
}

/// Where a node starts in a line. Whatever stands before it is another program's prefix.
pub(super) fn node_start(line: &str) -> Option<usize> {
    line.match_indices(": ").find_map(|(colon, _)| {
        let start = line[..colon].trim_end_matches(is_in_word).len();
        let rest = line[colon + 2..].trim_start();
        let after_types = rest.trim_start_matches(|c| is_in_word(c) || c == ',');
        // A line that was cut short or mangled still counts, so that it is reported.
        let is_typed = after_types.len() < rest.len()
            && (after_types.trim().is_empty() || after_types.trim_start().starts_with('='));
        (is_id(&line[start..colon]) && (is_typed || starts_with_type(rest))).then_some(start)
    })
}

fn starts_with_type(text: &str) -> bool {
    let word = text.split(|c| !is_in_word(c)).next().unwrap_or_default();
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    ["ch", "glue", "Untyped"].contains(&word) || letters != word && letters.ends_with(['i', 'f'])
}

/// Reads the node at `start`. An error is what was expected, and where.
pub(super) fn parse(text: &str, start: usize) -> Result<Printed<'_>, (usize, &'static str)> {
    let mut cursor = Cursor { rest: &text[start..] };
    let node = cursor.node();
    let end = text.len() - cursor.rest.len();
    let (id, head, operands) = node.map_err(|expected| (end, expected))?;
    Ok(Printed { range: start..end, id, head, operands })
}

type Parse<T> = Result<T, &'static str>;

#[derive(Clone, Copy)]
struct Cursor<'t> {
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    fn take(&mut self, length: usize) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        self.take(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn eat_spaces(&mut self) -> bool {
        !self.take_while(|c| c == ' ' || c == '\t').is_empty()
    }

    /// Keeps what `read` consumes only if it succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        read(&mut trial).inspect(|_| *self = trial)
    }

    fn is_at_line_end(mut self) -> bool {
        self.eat_spaces();
        self.rest.is_empty() || self.rest.starts_with('\n')
    }

    fn is_after_operand(self) -> bool {
        self.is_at_line_end() || [",", " [", " #"].iter().any(|next| self.rest.starts_with(next))
    }

    fn node(&mut self) -> Parse<(&'t str, Head<'t>, Vec<Operand<'t>>)> {
        let id = self.take_while(is_in_word);
        self.eat(":");
        self.eat_spaces();
        let types = self.types();
        self.eat_spaces();
        if !self.eat("=") {
            return Err("`=`");
        }
        self.eat_spaces();
        let name = self.name().ok_or("the name of a node")?;
        let head = self.head(name, types, false)?;
        let mut operands = Vec::new();
        while !self.is_at_line_end() {
            let has_comma = self.eat(",");
            self.eat_spaces();
            if has_comma != operands.is_empty()
                && let Some(operand) = self.operand(name.starts_with("inlineasm"))?
            {
                operands.push(operand);
            } else if !has_comma || self.attempt(Self::location).is_none() {
                return Err(if has_comma || operands.is_empty() { "an operand" } else { "`,`" });
            }
        }
        Ok((id, head, operands))
    }

    fn types(&mut self) -> Vec<&'t str> {
        let next = |cursor: &mut Self| {
            cursor.eat(",").then(|| cursor.take_while(is_in_word)).filter(|ty| !ty.is_empty())
        };
        let first = self.take_while(is_in_word);
        [first].into_iter().chain(std::iter::from_fn(|| self.attempt(next))).collect()
    }

    fn name(&mut self) -> Option<&'t str> {
        if self.rest.starts_with("<<") {
            return Some(self.take(self.rest.lines().next()?.find(">>")? + 2));
        }
        let start = self.rest;
        while !self.take_while(|c| is_in_word(c) || c == '.').is_empty() && self.eat("::") {}
        Some(&start[..start.len() - self.rest.len()]).filter(|name| !name.is_empty())
    }

    fn operand(&mut self, is_assembly: bool) -> Parse<Option<Operand<'t>>> {
        let reference = self.attempt(|cursor| {
            let id = Some(cursor.take_while(is_in_word)).filter(|id| is_id(id))?;
            let result = if cursor.eat(":") { cursor.number()? } else { 0 };
            cursor.is_after_operand().then_some(Operand::Reference { id, result })
        });
        if reference.is_some() {
            self.remarks(&mut Head::default());
            return Ok(reference);
        }
        let name = self.attempt(|cursor| {
            let name = cursor.name().filter(|_| cursor.eat(":"))?;
            cursor.rest.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(name)
        });
        let Some(name) = name else { return Ok(None) };
        let types = self.types();
        self.head(name, types, is_assembly).map(|head| Some(Operand::Leaf(head)))
    }

    fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.take_while(|c| c.is_ascii_digit() || c == '-').parse().ok()
    }

    /// `file.c:3:5 @[ file.c:9 ]`, up to the end of the line.
    fn location(&mut self) -> Option<()> {
        let line = self.take_while(|c| c != '\n');
        let (file, number) = line.split(" @[").next()?.trim_end().rsplit_once(':')?;
        (number.parse::<u32>().is_ok() && !file.contains(", ")).then_some(())
    }

    fn head(&mut self, name: &'t str, types: Vec<&'t str>, is_assembly: bool) -> Parse<Head<'t>> {
        let mut head = Head { name, types, ..Head::default() };
        let mut flag = |cursor: &mut Self| {
            (cursor.eat(" ") && head.flags.set(cursor.take_while(is_in_word))).then_some(())
        };
        while self.attempt(&mut flag).is_some() {}
        head.details = match (name.strip_prefix("Target").unwrap_or(name), self.rest.chars().next())
        {
            ("Register", _) => {
                self.eat_spaces();
                Some(self.take_while(|c| !c.is_whitespace() && c != ','))
            }
            ("ValueType", _) if self.eat(":") => Some(self.take_while(is_in_word)),
            ("ExternalSymbol", Some('\'')) => {
                Some(self.symbol(is_assembly).ok_or("a closing `'`")?)
            }
            ("GlobalAddress" | "GlobalTLSAddress" | "ConstantPool" | "BlockAddress", Some('<')) => {
                let (text, offset) = self.address().ok_or("a closing `>` and an offset")?;
                head.offset = offset;
                Some(text)
            }
            (_, Some('<')) => Some(self.bracketed('<', '>').ok_or("a closing `>`")?),
            (_, Some('[')) => Some(self.bracketed('[', ']').ok_or("a closing `]`")?),
            _ => None,
        };
        self.remarks(&mut head);
        Ok(head)
    }

    /// Target flags, divergence, and what `-dag-dump-verbose` adds.
    fn remarks(&mut self, head: &mut Head<'t>) {
        let mut remark = |cursor: &mut Self| {
            if cursor.eat(" [TF=") {
                head.target_flags = cursor.number()?;
                cursor.eat("]").then_some(())
            } else if cursor.eat(" # D:") {
                cursor.number::<u8>().map(|value| head.is_divergent = value == 1)
            } else if cursor.eat(" DbgVal") {
                while cursor.bracketed('(', ')').is_some() {}
                cursor.eat(":\"").then(|| cursor.take_while(|c| c != '"' && c != '\n'))?;
                cursor.eat("\"").then_some(())
            } else {
                cursor.eat(" ").then(|| cursor.bracketed('[', ']'))?.map(drop)
            }
        };
        while self.attempt(&mut remark).is_some() {}
    }

    /// What stands between two brackets on this line.
    fn bracketed(&mut self, open: char, close: char) -> Option<&'t str> {
        let line = self.rest.strip_prefix(open)?;
        let mut depth = 0usize;
        let (end, _) = outside_quotes(line).take_while(|&(_, c)| c != '\n').find(|&(_, c)| {
            let closes = c == close && depth == 0;
            depth = (depth + usize::from(c == open)).saturating_sub(usize::from(c == close));
            closes
        })?;
        Some(&self.take(end + 2)[1..=end])
    }

    /// Inline assembly may hold any text, but its metadata always follows.
    fn symbol(&mut self, is_assembly: bool) -> Option<&'t str> {
        let text = &self.rest[1..];
        let is_last = |&at: &usize| Cursor { rest: &text[at + 1..] }.is_after_operand();
        let metadata = is_assembly.then(|| text.find(", MDNode:")).flatten();
        let is_early =
            |end: usize| text[..end].lines().skip(1).all(|line| node_start(line).is_none());
        let end = match metadata.filter(|&end| is_early(end)) {
            Some(end) => text[..end].rfind('\'')?,
            None => text.lines().next()?.match_indices('\'').map(|(at, _)| at).find(is_last)?,
        };
        Some(&self.take(end + 2)[1..=end])
    }

    /// `<IR> + 8`. The IR may be a whole function, with brackets that do not pair up.
    fn address(&mut self) -> Option<(&'t str, i64)> {
        let text = &self.rest[1..];
        let starts_node = |at: usize| text[at + 1..].lines().next().and_then(node_start).is_some();
        let characters = outside_quotes(text).take_while(|&(at, c)| c != '\n' || !starts_node(at));
        characters.filter(|&(_, c)| c == '>').find_map(|(end, _)| {
            let mut after = Cursor { rest: text[end + 1..].strip_prefix(' ')? };
            after.eat("+ ");
            let offset = after.number().filter(|_| after.is_after_operand())?;
            *self = after;
            Some((&text[..end], offset))
        })
    }
}

/// The characters of `text` that no `"` encloses. IR escapes a quote within quotes.
pub(super) fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_quoted = false;
    text.char_indices().filter(move |&(_, character)| {
        is_quoted = (is_quoted != (character == '"')) && character != '\n';
        !is_quoted
    })
}
