//! What selection needs of a data layout string: the byte order and the widths of pointers.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DataLayout {
    pub is_little_endian: bool,
    /// Each address space that is named, with its width in bits.
    pointers: Vec<(u32, u32)>,
}

impl DataLayout {
    pub(crate) fn parse(text: &str) -> DataLayout {
        let pointer = |specification: &str| {
            let mut numbers = specification.strip_prefix('p')?.split(':');
            let space = numbers.next()?.trim_start_matches(char::is_alphabetic);
            let space = space.split('(').next().filter(|space| !space.is_empty());
            Some((space.map_or(Ok(0), str::parse).ok()?, numbers.next()?.parse().ok()?))
        };
        DataLayout {
            is_little_endian: !text.split('-').any(|specification| specification == "E"),
            pointers: text.split('-').filter_map(pointer).collect(),
        }
    }

    /// An address space that is not named is like address space 0.
    pub(crate) fn pointer_bits(&self, space: u32) -> u32 {
        let named = |wanted| self.pointers.iter().rfind(|(space, _)| *space == wanted);
        named(space).or(named(0)).map_or(64, |&(_, bits)| bits)
    }
}

#[cfg(test)]
mod tests {
    use super::DataLayout;

    #[test]
    fn what_is_not_named_has_the_defaults_of_the_language_reference() {
        let wide = DataLayout::parse("m:e-p3:32:32-P1-i64:64");
        assert!(wide.is_little_endian);
        assert_eq!([0, 3, 4].map(|space| wide.pointer_bits(space)), [64, 32, 64]);
        let narrow = DataLayout::parse("E-p:16:8-p1:32:32");
        assert!(!narrow.is_little_endian);
        assert_eq!([0, 1, 2].map(|space| narrow.pointer_bits(space)), [16, 32, 16]);
    }
}
