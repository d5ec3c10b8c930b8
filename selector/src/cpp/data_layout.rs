//! What selection needs of a data layout string: the byte order, the widths of pointers, and
//! the alignments of types.

/// Of the integers. Other types have their natural alignment unless they are named.
const DEFAULT_ALIGNMENTS: &str = "i8:8-i16:16-i32:32-i64:32";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DataLayout {
    pub is_little_endian: bool,
    /// Each address space that is named, with its width in bits.
    pointers: Vec<(u32, u32)>,
    /// `i`, `f` or `v`, a width, and its alignment in bits. Later ones replace earlier ones.
    alignments: Vec<(char, u32, u32)>,
}

impl DataLayout {
    pub(crate) fn parse(text: &str) -> DataLayout {
        let pointer = |specification: &str| {
            let mut numbers = specification.strip_prefix('p')?.split(':');
            let space = numbers.next()?.trim_start_matches(char::is_alphabetic);
            let space = space.split('(').next().filter(|space| !space.is_empty());
            Some((space.map_or(Ok(0), str::parse).ok()?, numbers.next()?.parse().ok()?))
        };
        let alignment = |specification: &str| {
            let kind = specification.chars().next().filter(|&it| "ifv".contains(it))?;
            let mut numbers = specification[1..].split(':').map(str::parse);
            Some((kind, numbers.next()?.ok()?, numbers.next()?.ok()?))
        };
        let specifications = DEFAULT_ALIGNMENTS.split('-').chain(text.split('-'));
        DataLayout {
            alignments: specifications.filter_map(alignment).collect(),
            is_little_endian: !text.split('-').any(|specification| specification == "E"),
            pointers: text.split('-').filter_map(pointer).collect(),
        }
    }

    /// In bytes. An integer that is not named is like the next wider one, or else the widest.
    pub(crate) fn alignment(&self, kind: char, bits: u32) -> u32 {
        let named = || self.alignments.iter().rev().filter(|it| it.0 == kind);
        let found = match kind {
            'i' => named().min_by_key(|it| (it.1 < bits, it.1.abs_diff(bits))),
            _ => named().find(|it| it.1 == bits),
        };
        found.map_or(bits, |it| it.2).div_ceil(8).next_power_of_two()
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
        assert_eq!([1, 24, 64, 128].map(|bits| narrow.alignment('i', bits)), [1, 4, 4, 4]);
        let named = DataLayout::parse("i64:64-f80:32-v128:64:128");
        let types = [('i', 128), ('f', 64), ('f', 80), ('v', 128), ('v', 256)];
        assert_eq!(types.map(|(kind, bits)| named.alignment(kind, bits)), [8, 8, 4, 8, 32]);
    }
}
