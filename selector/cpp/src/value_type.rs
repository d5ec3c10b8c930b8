//! Machine value types, known by their names alone so that a graph needs no records.

use std::fmt;

/// Room for the longest name of a value type.
const CAPACITY: usize = 31;

/// What the elements of a type are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Element {
    Integer,
    Float,
    /// A chain, glue, or one of the targets' own types.
    Special,
}

/// LLVM's `MVT` or `EVT`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ValueType {
    name: [u8; CAPACITY],
    length: u8,
    element: Element,
    /// Where the name of the element begins.
    element_start: u8,
    is_scalable: bool,
    /// Zero for a scalar.
    lanes: u32,
    element_bits: u32,
}

const fn has_prefix(text: &[u8], at: usize, prefix: &str) -> bool {
    let mut index = 0;
    while index < prefix.len() {
        if at + index >= text.len() || text[at + index] != prefix.as_bytes()[index] {
            return false;
        }
        index += 1;
    }
    true
}

/// The number whose digits begin at `at`, and where they end.
const fn number(text: &[u8], mut at: usize) -> (u32, usize) {
    let mut value: u32 = 0;
    while at < text.len() && text[at].is_ascii_digit() && value < u32::MAX / 10 {
        value = value * 10 + (text[at] - b'0') as u32;
        at += 1;
    }
    (value, at)
}

impl ValueType {
    /// `MVT::Other`: chains, and also condition codes, value types and basic blocks.
    pub const CHAIN: ValueType = ValueType::spelled("ch");
    /// `MVT::Glue`
    pub const GLUE: ValueType = ValueType::spelled("glue");
    /// `MVT::Untyped`
    pub const UNTYPED: ValueType = ValueType::spelled("untyped");
    /// `iPTR`, which stands for the integer type of an address.
    pub const POINTER: ValueType = ValueType::spelled("iPTR");
    /// What `MVT()` makes.
    pub const INVALID: ValueType = ValueType::spelled("INVALID_SIMPLE_VALUE_TYPE");
    /// `MVT::i32`
    pub const I32: ValueType = ValueType::spelled("i32");
    /// `MVT::i64`
    pub const I64: ValueType = ValueType::spelled("i64");

    const fn spelled(text: &str) -> ValueType {
        let text = text.as_bytes();
        let text = if text.len() > CAPACITY { text.split_at(CAPACITY).0 } else { text };
        let mut name = [0; CAPACITY];
        name.split_at_mut(text.len()).0.copy_from_slice(text);
        let is_scalable = has_prefix(text, 0, "nxv");
        let (lanes, start) = match number(text, if is_scalable { 3 } else { 1 }) {
            (lanes @ 1.., end) if end < text.len() && (is_scalable || text[0] == b'v') => {
                (lanes, end)
            }
            _ => (0, 0),
        };
        let (element, prefix) = match () {
            () if has_prefix(text, start, "i") => (Element::Integer, 1),
            () if has_prefix(text, start, "f") => (Element::Float, 1),
            () if has_prefix(text, start, "bf") => (Element::Float, 2),
            () if has_prefix(text, start, "ppcf") => (Element::Float, 4),
            () => (Element::Special, 0),
        };
        let (element_bits, end) = number(text, start + prefix);
        let has_width = end == text.len() && end > start + prefix;
        ValueType {
            name,
            length: text.len() as u8,
            element: if has_width { element } else { Element::Special },
            element_start: start as u8,
            is_scalable: is_scalable && lanes > 0,
            lanes,
            element_bits,
        }
    }

    /// The type with this name in records, in `MVT::` or in dumps.
    pub fn named(name: &str) -> ValueType {
        match name {
            "Other" | "OtherVT" => ValueType::CHAIN,
            "Glue" | "FlagVT" => ValueType::GLUE,
            "Untyped" => ValueType::UNTYPED,
            _ => ValueType::spelled(name),
        }
    }

    /// The integer type of a width.
    pub fn integer(bits: u32) -> ValueType {
        ValueType::spelled(&format!("i{bits}"))
    }

    /// A vector of this scalar.
    pub fn vector(self, lanes: u32, is_scalable: bool) -> ValueType {
        ValueType::spelled(&format!("{}v{lanes}{self}", if is_scalable { "nx" } else { "" }))
    }

    /// As dumps spell it.
    pub fn name(&self) -> &str {
        std::str::from_utf8(&self.name[..usize::from(self.length)]).unwrap_or("?")
    }

    /// The number of elements of a vector; of a scalable one, the least number.
    pub fn lanes(self) -> Option<u32> {
        (self.lanes > 0).then_some(self.lanes)
    }

    /// True for scalable vectors too.
    pub fn is_vector(self) -> bool {
        self.lanes().is_some()
    }

    /// Whether its number of lanes is only a least one.
    pub fn is_scalable(self) -> bool {
        self.is_scalable
    }

    /// The element of a vector, or the type itself.
    pub fn scalar(self) -> ValueType {
        if self.is_vector() {
            ValueType::spelled(&self.name()[self.element_start.into()..])
        } else {
            self
        }
    }

    /// True for vectors of integers too.
    pub fn is_integer(self) -> bool {
        self.element == Element::Integer
    }

    /// True for floating-point vectors too.
    pub fn is_float(self) -> bool {
        self.element == Element::Float
    }

    /// The width of an element. Special types have none.
    pub fn scalar_bits(self) -> Option<u32> {
        (self.element != Element::Special).then_some(self.element_bits)
    }

    /// The whole width; of a scalable vector, the least.
    pub fn bits(self) -> Option<u32> {
        self.scalar_bits()?.checked_mul(self.lanes().unwrap_or(1))
    }

    /// Cuts `value` to the width of an element, and extends its sign.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.scalar_bits().unwrap_or(64).clamp(1, 128);
        value << spare >> spare
    }

    /// Cuts `value` to the width of an element, and extends it with zeros.
    pub fn unsigned(self, value: i128) -> u128 {
        let spare = 128 - self.scalar_bits().unwrap_or(64).clamp(1, 128);
        (value as u128) << spare >> spare
    }
}

impl std::hash::Hash for ValueType {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(&self.name[..self.length.into()]);
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl fmt::Debug for ValueType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::ValueType;

    #[test]
    fn names_give_shapes() {
        let scalable = ValueType::named("nxv8bf16");
        assert_eq!((scalable.lanes(), scalable.bits()), (Some(8), Some(128)));
        assert!(scalable.is_scalable() && scalable.is_float());
        assert_eq!(scalable.scalar().vector(8, true), scalable);
        assert_eq!(ValueType::named("i64x8").bits(), None);
        assert!(!ValueType::named("vAny").is_vector());
        assert_eq!(ValueType::named("OtherVT"), ValueType::CHAIN);
    }

    #[test]
    fn constants_wrap_to_the_width() {
        assert_eq!(ValueType::named("i8").wrap(255), -1);
        assert_eq!(ValueType::named("i1").wrap(1), -1);
        assert_eq!(ValueType::named("v4i16").unsigned(-1), 0xffff);
    }
}
