//! Interned byte strings: identifiers and string values alike.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use triomphe::Arc;

use super::{Pool, SharedVec, index_type};

index_type! {
    /// An interned string. Looking up a field or class by `Name` skips hashing its text.
    pub struct Name
}

impl Name {
    pub(crate) const EMPTY: Self = Self(0);
    pub(crate) const NAME: Self = Self(1);
    pub(crate) const PREDICATES: Self = Self(2);
    /// Stands in for a parent that was not found. It passes for any class and has any field.
    pub(crate) const UNKNOWN_CLASS: Self = Self(3);
}

const MOST_RECENT: usize = 4096;

/// The longest text that is its own [`Key`].
const SHORT: usize = 15;

/// All of a short text and its length, or the hash of a long one. Most lookups need nothing else.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed(4))]
struct Key(u64, u64);

impl Key {
    #[inline]
    fn of(text: &[u8]) -> Self {
        let length = (text.len() as u64) << 56;
        if text.len() > SHORT {
            Self(FxBuildHasher.hash_one(text), u64::MAX)
        } else if let Some((first, last)) = text.first_chunk().zip(text.last_chunk()) {
            Self(u64::from_le_bytes(*first), u64::from_le_bytes(*last) >> 8 | length)
        } else if let Some((first, last)) = text.first_chunk().zip(text.last_chunk()) {
            Self(u32::from_le_bytes(*first).into(), u64::from(u32::from_le_bytes(*last)) | length)
        } else {
            Self(text.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)), length)
        }
    }

    #[inline]
    fn hash(self) -> u64 {
        // The low half of a product ignores the high bits of its factors.
        let product =
            u128::from(self.0 ^ 0x9e37_79b9_7f4a_7c15) * u128::from(self.1 ^ 0xa076_1d64_78bd_642f);
        product as u64 ^ (product >> 64) as u64
    }
}

#[derive(Clone)]
pub(crate) struct Names {
    bytes: Pool<u8>,
    /// Address and length.
    runs: SharedVec<(u32, u32)>,
    index: Arc<HashTable<(Key, Name)>>,
    /// The few that came while a clone shared `index`, which is megabytes to copy.
    recent: HashTable<(Key, Name)>,
}

impl Default for Names {
    fn default() -> Self {
        let (bytes, runs, index, recent) = Default::default();
        let mut names = Self { bytes, runs, index, recent };
        for text in ["", "NAME", "Predicates", "<unknown class>"] {
            names.intern(text.as_bytes());
        }
        names
    }
}

impl Names {
    #[inline]
    fn find_keyed(&self, key: Key, text: &[u8]) -> Option<Name> {
        let same = |&(other, name): &(Key, Name)| {
            other == key && (text.len() <= SHORT || self.bytes(name) == text)
        };
        let found =
            self.index.find(key.hash(), same).or_else(|| self.recent.find(key.hash(), same));
        found.map(|found| found.1)
    }

    #[inline]
    pub(crate) fn find(&self, text: &[u8]) -> Option<Name> {
        self.find_keyed(Key::of(text), text)
    }

    pub(crate) fn intern(&mut self, text: &[u8]) -> Name {
        let key = Key::of(text);
        self.find_keyed(key, text).unwrap_or_else(|| self.add(key, text))
    }

    #[inline(never)]
    fn add(&mut self, key: Key, text: &[u8]) -> Name {
        let name = Name::new(self.runs.push((self.bytes.push(&[], text), text.len() as u32)));
        let insert = |table: &mut HashTable<(Key, Name)>, entry: (Key, Name)| {
            table.insert_unique(entry.0.hash(), entry, |it| it.0.hash());
        };
        insert(Arc::get_mut(&mut self.index).unwrap_or(&mut self.recent), (key, name));
        if self.recent.len() > MOST_RECENT {
            let index = Arc::make_mut(&mut self.index);
            std::mem::take(&mut self.recent).into_iter().for_each(|entry| insert(index, entry));
        }
        name
    }

    #[inline]
    pub(crate) fn bytes(&self, name: Name) -> &[u8] {
        let (address, len) = self.runs[name.index()];
        &self.bytes.from(address)[..len as usize]
    }

    /// The text up to its first byte that is not UTF-8.
    pub(crate) fn text(&self, name: Name) -> &str {
        let bytes = self.bytes(name);
        str::from_utf8(bytes)
            .unwrap_or_else(|_| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
    }

    pub(crate) fn size(&self) -> usize {
        self.bytes.size() + self.runs.len() * 32
    }
}

/// LLVM's order of record names: by bytes, but a shorter run of digits comes first.
pub(crate) fn compare_numeric(left: &[u8], right: &[u8]) -> Ordering {
    let shared = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let digits =
        |text: &[u8]| text[shared..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (left_digits, right_digits) = (digits(left), digits(right));
    let inside_number = shared > 0 && left[shared - 1].is_ascii_digit();
    let by_length = if inside_number || (left_digits > 0 && right_digits > 0) {
        left_digits.cmp(&right_digits)
    } else {
        Ordering::Equal
    };
    by_length.then_with(|| left[shared..].cmp(&right[shared..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_any_byte_or_in_length_get_other_names() {
        let mut texts = Vec::new();
        for length in 0..2 * SHORT {
            texts.push(vec![0; length]);
            texts.extend((0..length).map(|at| (0..length).map(|it| u8::from(it == at)).collect()));
        }
        let mut names = Names::default();
        let interned: Vec<_> = texts.iter().map(|text| names.intern(text)).collect();
        for (text, name) in texts.iter().zip(interned) {
            assert_eq!((names.bytes(name), names.find(text)), (&text[..], Some(name)));
        }
    }

    #[test]
    fn a_clone_knows_the_names_that_came_before_it_and_no_others() {
        let (mut names, mut clones) = (Names::default(), Vec::new());
        for number in 0..3 * MOST_RECENT {
            clones.extend((number % 1000 == 0).then(|| (number, names.clone())));
            names.intern(number.to_string().as_bytes());
        }
        for (count, clone) in clones {
            let is_known = |number: usize| clone.find(number.to_string().as_bytes()).is_some();
            assert!((0..3 * MOST_RECENT).all(|number| is_known(number) == (number < count)));
        }
    }

    /// The order in which `llvm-tblgen` lists these records for `!instances`.
    #[test]
    fn runs_of_digits_compare_as_numbers() {
        let mut names = ["R10", "R2_b", "R02", "Ra", "R2", "R", "R9x", "R1_10", "R1_9"];
        names.sort_by(|a, b| compare_numeric(a.as_bytes(), b.as_bytes()));
        assert_eq!(names, ["R", "R1_9", "R1_10", "R2", "R2_b", "R9x", "R02", "R10", "Ra"]);
    }
}
