//! The operators on strings, which are bytes.

use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};
use smallvec::SmallVec;

use crate::engine::Engine;
use crate::store::*;
use crate::{codes, limits};

type Text = SmallVec<[u8; 192]>;

impl Engine<'_> {
    pub(crate) fn fold_string(&mut self, kind: Kind, operands: &[ValueId]) -> Option<ValueId> {
        let first = operands[0];
        match kind {
            Kind::Repr => return self.store.is_concrete(first).then(|| self.repr(first)),
            Kind::Interleave => return self.interleave(first, operands[1].as_string()?),
            _ => {}
        }
        let text = self.store.names.bytes(first.as_string()?);
        Some(match kind {
            Kind::StrConcat => {
                let second = self.store.names.bytes(operands[1].as_string()?);
                let mut joined = Text::from_slice(text);
                joined.extend_from_slice(second);
                self.string(&joined, first.is_code() || operands[1].is_code())
            }
            Kind::ToLower => self.string(&text.to_ascii_lowercase(), false),
            Kind::ToUpper => self.string(&text.to_ascii_uppercase(), false),
            Kind::Substr => {
                let (start, length) = (self.store.int(operands[1])?, self.store.int(operands[2])?);
                let Some(rest) = usize::try_from(start).ok().and_then(|start| text.get(start..))
                else {
                    return Some(self.fail_start(kind, start, first));
                };
                let Ok(length) = usize::try_from(length) else {
                    return Some(self.fail(
                        &codes::BAD_OPERATION,
                        format!("the length of `!substr` is negative: {length}"),
                    ));
                };
                let part = Text::from_slice(&rest[..length.min(rest.len())]);
                self.string(&part, first.is_code())
            }
            Kind::Find => {
                let (needle, start) = (operands[1].as_string()?, self.store.int(operands[2])?);
                let Some(rest) = usize::try_from(start).ok().and_then(|start| text.get(start..))
                else {
                    return Some(self.fail_start(kind, start, first));
                };
                let found = memchr::memmem::find(rest, self.store.names.bytes(needle));
                self.step(rest.len() / 64);
                self.int(found.map_or(-1, |offset| start + offset as i64))
            }
            _ => {
                self.step(text.len() / 8);
                let Some(regex) = self.regex(operands[1].as_string()?) else {
                    return Some(ValueId::FAILED);
                };
                ValueId::bit(regex.is_match(self.store.names.bytes(first.as_string()?)))
            }
        })
    }

    fn fail_start(&mut self, kind: Kind, start: i64, text: ValueId) -> ValueId {
        let message = format!(
            "the start of `{}` is {start}, outside {}",
            kind.operator_name(),
            self.show(text)
        );
        self.fail(&codes::BAD_OPERATION, message)
    }

    fn repr(&mut self, value: ValueId) -> ValueId {
        let record = value
            .as_def()
            .and_then(|id| self.read_record(id))
            .map(|(header, values)| (*header, values.to_vec()));
        let store = record.as_ref().map(|(header, _)| {
            (
                self.store.lineage(header.lineage).parents.clone(),
                self.store.layouts[header.layout.index()].clone(),
            )
        });
        let text = self.print(limits::STRING_LENGTH, |mut printer| {
            printer.value(value);
            if let (Some((_, values)), Some((parents, layout))) = (&record, &store) {
                printer.body(parents, layout, values);
            }
            printer.out
        });
        self.string(&text, false)
    }

    fn interleave(&mut self, list: ValueId, separator: Name) -> Option<ValueId> {
        let elements = self.store.operands(list, Kind::List)?;
        let has_strings = self.store.element_type(self.store.type_of(list)) == Some(TypeId::STRING);
        let mut joined = Text::new();
        for (position, &element) in elements.iter().enumerate() {
            if joined.len() > limits::STRING_LENGTH {
                break;
            }
            if position > 0 {
                joined.extend_from_slice(self.store.names.bytes(separator));
            }
            if has_strings {
                joined.extend_from_slice(self.store.names.bytes(element.as_string()?));
            } else {
                joined.extend_from_slice(
                    itoa::Buffer::new().format(self.store.numeric(element)?).as_bytes(),
                );
            }
        }
        // The format of the first element does not count.
        let is_code = elements.iter().skip(1).any(|element| element.is_code());
        self.step(elements.len());
        Some(self.string(&joined, is_code))
    }

    pub(crate) fn replace_all(&mut self, target: Name, replacement: Name, text: Name) -> ValueId {
        if target == Name::EMPTY {
            return self
                .fail(&codes::BAD_OPERATION, "`!subst` cannot replace the empty string".into());
        }
        let [target, replacement, mut rest] =
            [target, replacement, text].map(|name| self.store.names.bytes(name));
        let (mut result, steps) = (Text::new(), rest.len() / 16);
        while let Some(found) =
            memchr::memmem::find(rest, target).filter(|_| result.len() <= limits::STRING_LENGTH)
        {
            result.extend_from_slice(&rest[..found]);
            result.extend_from_slice(replacement);
            rest = &rest[found + target.len()..];
        }
        result.extend_from_slice(rest);
        self.step(steps);
        self.string(&result, false)
    }

    /// Compiles a POSIX extended regular expression, or reports it.
    pub(crate) fn regex(&mut self, pattern: Name) -> Option<Arc<Regex>> {
        let mut steps = 0;
        let regex = self.index.regexes.entry(pattern).or_insert_with(|| {
            steps = 1000;
            let translated = from_posix(self.store.names.bytes(pattern))?;
            RegexBuilder::new(&translated)
                .unicode(false)
                .dot_matches_new_line(true)
                .build()
                .ok()
                .map(Arc::new)
        });
        let regex = regex.clone();
        self.step(steps);
        if regex.is_none() {
            self.fail(
                &codes::BAD_OPERATION,
                format!("`{}` is not a valid regular expression", self.text(pattern)),
            );
        }
        regex
    }
}

/// Respells a POSIX extended expression for the `regex` crate, which gives more text a meaning:
/// there `\d` is a class, `(?` starts flags, and `\`, `&&` and `[` are special inside brackets.
fn from_posix(pattern: &[u8]) -> Option<String> {
    let literal = |byte: u8| format!("\\x{byte:02x}");
    let (mut out, mut rest) = (String::new(), pattern);
    // Whether the current alternative has anything in it yet. An empty one is an error.
    let (mut has_atom, mut previous) = (false, b'|');
    while let [byte, after @ ..] = rest {
        rest = after;
        match *byte {
            b'\\' => {
                out += &literal(*rest.split_off_first()?);
            }
            b'[' => out += &bracket(&mut rest)?,
            b'{' if rest.first().is_some_and(u8::is_ascii_digit) => {
                let end = rest.iter().position(|&byte| byte == b'}')?;
                out.push('{');
                out += str::from_utf8(rest.split_off(..=end)?).ok()?;
            }
            b'*' | b'+' | b'?' | b'|' if !has_atom => return None,
            b')' if !has_atom && previous != b'(' => return None,
            b'*' | b'+' | b'?' | b'|' | b'(' | b')' | b'.' | b'^' | b'$' => {
                out.push(char::from(*byte))
            }
            _ => out += &literal(*byte),
        }
        (has_atom, previous) = (!matches!(byte, b'(' | b'|'), *byte);
    }
    has_atom.then_some(out)
}

/// Respells a bracket expression, whose `[` has been read.
fn bracket(rest: &mut &[u8]) -> Option<String> {
    let mut out = String::from("[");
    if let Some(after) = rest.strip_prefix(b"^") {
        *rest = after;
        out.push('^');
    }
    let mut is_first = true;
    loop {
        match *rest.split_off_first()? {
            b']' if !is_first => return Some(out + "]"),
            b'[' if rest.first() == Some(&b':') => {
                let end = memchr::memmem::find(rest, b":]")?;
                out.push('[');
                out += str::from_utf8(rest.split_off(..end + 2)?).ok()?;
            }
            b'-' if !is_first && rest.first() != Some(&b']') => out.push('-'),
            byte => out += &format!("\\x{byte:02x}"),
        }
        is_first = false;
    }
}
