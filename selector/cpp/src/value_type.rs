//! Machine value types, known by their names alone so that a graph needs no records.

use std::fmt;

/// Room for the longest name of a value type.
const CAPACITY: usize = 31;

/// LLVM's `MVT`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    name: [u8; CAPACITY],
    length: u8,
}

impl Type {
    /// `MVT::Other`: chains, and also condition codes, value types and basic blocks.
    pub const CHAIN: Type = Type::spelled("ch");
    pub const GLUE: Type = Type::spelled("glue");
    pub const UNTYPED: Type = Type::spelled("untyped");
    pub const I32: Type = Type::spelled("i32");
    pub const I64: Type = Type::spelled("i64");

    const fn spelled(text: &str) -> Type {
        let mut name = [0; CAPACITY];
        let mut length = 0;
        while length < text.len() && length < CAPACITY {
            name[length] = text.as_bytes()[length];
            length += 1;
        }
        Type { name, length: length as u8 }
    }

    /// The type with this name in records, in `MVT::` or in dumps.
    pub fn named(name: &str) -> Type {
        match name {
            "Other" | "OtherVT" => Type::CHAIN,
            "Glue" | "FlagVT" => Type::GLUE,
            "Untyped" => Type::UNTYPED,
            _ => Type::spelled(name),
        }
    }

    pub fn integer(bits: u32) -> Type {
        Type::spelled(&format!("i{bits}"))
    }

    /// A vector of this scalar.
    pub fn vector(self, lanes: u32, is_scalable: bool) -> Type {
        Type::spelled(&format!("{}v{lanes}{self}", if is_scalable { "nx" } else { "" }))
    }

    pub fn name(&self) -> &str {
        std::str::from_utf8(&self.name[..usize::from(self.length)]).unwrap_or("?")
    }

    fn split(&self) -> Option<(u32, &str)> {
        let name = self.name();
        let rest = name.strip_prefix("nxv").or_else(|| name.strip_prefix('v'))?;
        let (lanes, element) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        Some((lanes.parse().ok()?, element))
    }

    /// The number of elements of a vector; of a scalable one, the least number.
    pub fn lanes(self) -> Option<u32> {
        self.split().map(|(lanes, _)| lanes)
    }

    pub fn is_vector(self) -> bool {
        self.lanes().is_some()
    }

    pub fn is_scalable(self) -> bool {
        self.is_vector() && self.name().starts_with("nx")
    }

    /// The element of a vector, or the type itself.
    pub fn scalar(self) -> Type {
        self.split().map_or(self, |(_, element)| Type::spelled(element))
    }

    fn scalar_bits_after(self, prefixes: &[&str]) -> Option<u32> {
        let name = self.split().map_or(self.name(), |(_, element)| element);
        prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)?.parse().ok())
    }

    /// True for vectors of integers too.
    pub fn is_integer(self) -> bool {
        self.scalar_bits_after(&["i"]).is_some()
    }

    /// True for floating-point vectors too.
    pub fn is_float(self) -> bool {
        self.scalar_bits_after(&["f", "bf", "ppcf"]).is_some()
    }

    /// The width of an element. Special types have none.
    pub fn scalar_bits(self) -> Option<u32> {
        self.scalar_bits_after(&["i", "f", "bf", "ppcf"])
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

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::Type;

    #[test]
    fn names_give_shapes() {
        let scalable = Type::named("nxv8bf16");
        assert_eq!((scalable.lanes(), scalable.bits()), (Some(8), Some(128)));
        assert!(scalable.is_scalable() && scalable.is_float());
        assert_eq!(scalable.scalar().vector(8, true), scalable);
        assert_eq!(Type::named("i64x8").bits(), None);
        assert!(!Type::named("vAny").is_vector());
        assert_eq!(Type::named("OtherVT"), Type::CHAIN);
    }

    #[test]
    fn constants_wrap_to_the_width() {
        assert_eq!(Type::named("i8").wrap(255), -1);
        assert_eq!(Type::named("i1").wrap(1), -1);
        assert_eq!(Type::named("v4i16").unsigned(-1), 0xffff);
    }
}
