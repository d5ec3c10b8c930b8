//! Interned byte strings: identifiers and string values alike.

use std::cmp::Ordering;
use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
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

/// It repeats the run, so that a lookup touches only the index and the bytes.
#[derive(Clone, Copy)]
struct Indexed {
    hash: u32,
    name: Name,
    address: u32,
    len: u32,
}

#[derive(Clone)]
pub(crate) struct Names {
    bytes: Pool<u8>,
    /// Address and length.
    runs: SharedVec<(u32, u32)>,
    index: Arc<HashTable<Indexed>>,
}

impl Default for Names {
    fn default() -> Self {
        let mut names =
            Self { bytes: Pool::default(), runs: SharedVec::default(), index: Arc::default() };
        for text in ["", "NAME", "Predicates", "<unknown class>"] {
            names.intern(text.as_bytes());
        }
        names
    }
}

/// Spreads a stored 32-bit hash over the bits that the table reads.
#[inline]
pub(crate) fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x1_0000_0001)
}

#[inline]
fn hash(text: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(text);
    hasher.finish() as u32
}

impl Names {
    #[inline]
    fn find_hashed(&self, hash: u32, text: &[u8]) -> Option<Name> {
        let same = |other: &Indexed| {
            other.hash == hash && &self.bytes.from(other.address)[..other.len as usize] == text
        };
        self.index.find(widen(hash), same).map(|found| found.name)
    }

    pub(crate) fn find(&self, text: &[u8]) -> Option<Name> {
        self.find_hashed(hash(text), text)
    }

    pub(crate) fn intern(&mut self, text: &[u8]) -> Name {
        let hash = hash(text);
        if let Some(name) = self.find_hashed(hash, text) {
            return name;
        }
        let address = self.bytes.push(&[], text);
        let len = text.len() as u32;
        let name = Name::new(self.runs.push((address, len)));
        let indexed = Indexed { hash, name, address, len };
        Arc::make_mut(&mut self.index)
            .insert_unique(widen(hash), indexed, |other| widen(other.hash));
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

    /// The order in which `llvm-tblgen` lists these records for `!instances`.
    #[test]
    fn runs_of_digits_compare_as_numbers() {
        let mut names = ["R10", "R2_b", "R02", "Ra", "R2", "R", "R9x", "R1_10", "R1_9"];
        names.sort_by(|a, b| compare_numeric(a.as_bytes(), b.as_bytes()));
        assert_eq!(names, ["R", "R1_9", "R1_10", "R2", "R2_b", "R9x", "R02", "R10", "Ra"]);
    }
}
