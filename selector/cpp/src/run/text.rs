//! Strings: `std::string`, `StringRef`, `Twine` and `SmallString` are all one kind of value.

use std::sync::Arc;

use super::{Host, Machine, Operand, Value};
use crate::syntax::IntegerType;

/// A longer string is unknown, so that a loop cannot fill the memory.
const MAX_TEXT_LENGTH: usize = 1 << 16;

/// A string, or a character as one.
fn piece(value: &Value) -> Option<Arc<str>> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Integer(code @ 0..128, _) => Some(char::from(*code as u8).to_string().into()),
        _ => None,
    }
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// `left + right`, if one is a string and the other a string or a character.
pub(super) fn concatenated(left: &Value, right: &Value) -> Option<Value> {
    let (left, right) = (piece(left)?, piece(right)?);
    (left.len() + right.len() <= MAX_TEXT_LENGTH).then(|| text(&format!("{left}{right}")))
}

pub(super) fn character(text: &str, index: usize) -> Option<Value> {
    text.as_bytes().get(index).map(|&byte| Value::Integer(byte.into(), IntegerType::INT))
}

fn position(found: Option<usize>) -> Value {
    found.map_or(u64::MAX, |at| at as u64).into()
}

/// The number at the start of `text`, and what follows it. A radix of 0 takes a prefix.
fn leading_number(text: &str, radix: usize) -> Option<(i128, &str)> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, text) = match (radix, text.strip_prefix("0x")) {
        (0, Some(digits)) => (16, digits),
        (0, None) => (10, text),
        _ => (u32::try_from(radix).ok().filter(|radix| (2..=36).contains(radix))?, text),
    };
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()));
    Some((sign * i128::from(u64::from_str_radix(digits, radix).ok()?), rest))
}

/// The methods that change nothing.
fn query(own: &str, name: &str, arguments: &[Value]) -> Option<Value> {
    if let Some(name) = name.strip_suffix("_insensitive") {
        let other = piece(arguments.first()?)?.to_ascii_lowercase();
        return query(&own.to_ascii_lowercase(), name, &[text(&other)]);
    }
    let length = own.len();
    let part = || piece(arguments.first()?);
    let number = |index: usize, default: usize| match arguments.get(index) {
        Some(number) => number.index().map(|number| number.min(length)),
        None => Some(default.min(length)),
    };
    let slice = |start: usize, end: usize| own.get(start..end.clamp(start, length)).map(text);
    let pair = |found: Option<(&str, &str)>| {
        let (first, second) = found.unwrap_or((own, ""));
        Value::list([text(first), text(second)])
    };
    Some(match (name, arguments.len()) {
        ("empty", 0) => own.is_empty().into(),
        ("size" | "length", 0) => (length as u64).into(),
        ("str" | "c_str" | "data", 0) => text(own),
        ("lower", 0) => text(&own.to_ascii_lowercase()),
        ("upper", 0) => text(&own.to_ascii_uppercase()),
        ("trim", 0) => text(own.trim()),
        ("front", 0) => character(own, 0)?,
        ("back", 0) => character(own, length.checked_sub(1)?)?,
        ("equals", 1) => (*own == *part()?).into(),
        ("starts_with" | "startswith", 1) => own.starts_with(&*part()?).into(),
        ("ends_with" | "endswith", 1) => own.ends_with(&*part()?).into(),
        ("contains", 1) => own.contains(&*part()?).into(),
        ("count", 1) => (own.matches(&*part()?).count() as u64).into(),
        ("find", 1 | 2) => {
            let from = number(1, 0)?;
            position(own.get(from..)?.find(&*part()?).map(|at| from + at))
        }
        ("rfind", 1) => position(own.rfind(&*part()?)),
        ("find_first_of" | "find_first_not_of", 1) => {
            let set = part()?;
            position(own.find(|c| set.contains(c) == (name == "find_first_of")))
        }
        ("substr", 1 | 2) => slice(number(0, 0)?, number(0, 0)? + number(1, length)?)?,
        ("slice", 2) => slice(number(0, 0)?, number(1, 0)?)?,
        ("drop_front", 0 | 1) => slice(number(0, 1)?, length)?,
        ("drop_back", 0 | 1) => slice(0, length - number(0, 1)?)?,
        ("take_front", 0 | 1) => slice(0, number(0, 1)?)?,
        ("take_back", 0 | 1) => slice(length - number(0, 1)?, length)?,
        ("split", 1) => pair(own.split_once(&*part()?)),
        ("rsplit", 1) => pair(own.rsplit_once(&*part()?)),
        _ => return None,
    })
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn text_method(
        &mut self,
        receiver: &Operand,
        own: &str,
        name: &str,
        operands: &[Operand],
    ) -> Option<Value> {
        let arguments = self.load_all(operands);
        if let Some(result) = query(own, name, &arguments) {
            return Some(result);
        }
        if let Some(unknown) = arguments.first().filter(|first| first.cause().is_some())
            && query(own, name, &[text("")]).is_some()
        {
            return Some(unknown.clone());
        }
        let (changed, result) = match (name, &arguments[..]) {
            ("clear", []) => (text(""), Value::Void),
            ("append" | "push_back", [more]) => (concatenated(&text(own), more)?, Value::Void),
            ("consume_front" | "consume_back", [Value::Text(part)]) => {
                let rest = match name {
                    "consume_front" => own.strip_prefix(&**part),
                    _ => own.strip_suffix(&**part),
                };
                (text(rest.unwrap_or(own)), rest.is_some().into())
            }
            // Both say whether they failed.
            ("getAsInteger" | "consumeInteger", [radix, _]) => {
                let found = leading_number(own, radix.index()?);
                let found = found.filter(|(_, rest)| rest.is_empty() || name == "consumeInteger");
                let Some((number, rest)) = found else { return Some(true.into()) };
                self.store(&operands[1], Value::Integer(number, IntegerType::INT64)).ok()?;
                (text(if name == "consumeInteger" { rest } else { own }), false.into())
            }
            ("split", [Value::List(earlier), separator, rest @ ..]) => {
                let cuts = rest.first().map_or(Some(-1), Value::integer)?;
                let keeps_empty = rest.get(1).map_or(Some(1), Value::integer)? != 0;
                let separator = piece(separator)?;
                let count = usize::try_from(cuts).map_or(usize::MAX, |cuts| cuts + 1);
                let pieces = own.splitn(count, &*separator);
                let pieces = pieces.filter(|piece| keeps_empty || !piece.is_empty()).map(text);
                let all = Value::list(earlier.items.iter().cloned().chain(pieces));
                return self.store(&operands[0], all).ok().map(|()| Value::Void);
            }
            _ => return None,
        };
        self.store(receiver, changed).ok().map(|()| result)
    }
}
