//! Tables with a slot for each handle.

use rowan::TextSize;

use super::{RecordId, TypeId, ValueId};
use crate::File;

const SLOTS_CHUNK: usize = 1 << 10;

/// Has a value that stands for none, and so needs no more room in [`Slots`] than its own.
pub(crate) trait Vacant: Copy + PartialEq {
    const VACANT: Self;
}

impl Vacant for u32 {
    const VACANT: Self = Self::MAX;
}

impl Vacant for RecordId {
    const VACANT: Self = Self::new(u32::MAX as usize);
}

impl Vacant for ValueId {
    const VACANT: Self = Self::ABSENT;
}

impl Vacant for TypeId {
    const VACANT: Self = Self::new(u32::MAX as usize);
}

impl Vacant for (File, TextSize) {
    const VACANT: Self = (File(u32::MAX), TextSize::new(0));
}

/// It grows by chunks, since a vector that doubles leaves as much memory behind as it takes.
#[derive(Clone)]
pub(crate) struct Slots<T>(Vec<Box<[T; SLOTS_CHUNK]>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Vacant> Slots<T> {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<T> {
        Some(self.0.get(index / SLOTS_CHUNK)?[index % SLOTS_CHUNK]).filter(|it| *it != T::VACANT)
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, item: T) {
        if index / SLOTS_CHUNK >= self.0.len() {
            self.grow(index / SLOTS_CHUNK + 1);
        }
        self.0[index / SLOTS_CHUNK][index % SLOTS_CHUNK] = item;
    }

    #[cold]
    fn grow(&mut self, chunks: usize) {
        self.0.resize_with(chunks, || Box::new([T::VACANT; SLOTS_CHUNK]));
    }
}
