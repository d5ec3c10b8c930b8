//! The values of literal tokens. Each function takes a token's whole text.

use std::borrow::Cow;

/// The value of an `Integer` token, or `None` if it is out of range.
///
/// A number without a minus sign may use all 64 bits, and then wraps.
pub fn integer(text: &str) -> Option<i64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
        None if text.starts_with('-') => text.parse().ok(),
        None => text.parse().ok().map(u64::cast_signed),
    }
}

/// The value and number of digits of a `Binary` token, or `None` if it is out of range.
///
/// Leading zeros count, so there may be more than 64 digits.
pub fn binary(text: &str) -> Option<(u64, usize)> {
    let digits = text.strip_prefix("0b")?;
    Some((u64::from_str_radix(digits, 2).ok()?, digits.len()))
}

/// The value of a `String` token. A bad escape, which the lexer reports, is kept as written.
pub fn string(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('"').unwrap_or(text);
    if !text.contains('\\') {
        return Cow::Borrowed(text.strip_suffix('"').unwrap_or(text));
    }
    let mut value = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => break,
            '\\' => match characters.next() {
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some(quoted @ ('\\' | '\'' | '"')) => value.push(quoted),
                other => {
                    value.push('\\');
                    value.extend(other);
                }
            },
            _ => value.push(character),
        }
    }
    Cow::Owned(value)
}

/// The value of a `Code` token. It has no escapes, and keeps its line ends.
pub fn code(text: &str) -> &str {
    let text = text.strip_prefix("[{").unwrap_or(text);
    text.strip_suffix("}]").unwrap_or(text)
}

/// Whether the text is exactly one identifier, and so no keyword or number.
pub fn is_identifier(text: &str) -> bool {
    crate::lexer::is_identifier(text)
}
