//! Growable tables whose clones share memory, chunk by chunk.

use std::ops::Index;

// Unlike the standard one, this `Arc` proves that it is unique without a locked instruction.
use triomphe::Arc;

const VEC_SHIFT: usize = 10;
const VEC_CHUNK: usize = 1 << VEC_SHIFT;

/// A vector that copies only the chunks that are written after a clone.
#[derive(Clone)]
pub(crate) struct SharedVec<T> {
    chunks: Vec<Arc<Vec<T>>>,
    len: usize,
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        Self { chunks: Vec::new(), len: 0 }
    }
}

impl<T: Clone> SharedVec<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        self.chunks.get(index >> VEC_SHIFT)?.get(index % VEC_CHUNK)
    }

    /// Returns the index of the new item.
    pub(crate) fn push(&mut self, item: T) -> usize {
        let index = self.len;
        if index.is_multiple_of(VEC_CHUNK) {
            self.chunks.push(Arc::new(Vec::with_capacity(VEC_CHUNK)));
        }
        Arc::make_mut(&mut self.chunks[index >> VEC_SHIFT]).push(item);
        self.len += 1;
        index
    }

    /// The indices at which the two may differ, of those that both have.
    pub(crate) fn unshared(&self, other: &Self) -> impl Iterator<Item = usize> {
        let pairs = self.chunks.iter().zip(&other.chunks).enumerate();
        let unshared = pairs.filter(|(_, (own, theirs))| !Arc::ptr_eq(own, theirs));
        unshared.flat_map(|(number, (own, theirs))| {
            (number << VEC_SHIFT..).take(own.len().min(theirs.len()))
        })
    }

    pub(crate) fn set(&mut self, index: usize, item: T) {
        Arc::make_mut(&mut self.chunks[index >> VEC_SHIFT])[index % VEC_CHUNK] = item;
    }
}

impl<T> Index<usize> for SharedVec<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.chunks[index >> VEC_SHIFT][index % VEC_CHUNK]
    }
}

impl<T: Clone> FromIterator<T> for SharedVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut vector = Self::default();
        for item in items {
            vector.push(item);
        }
        vector
    }
}

const POOL_SHIFT: u32 = 16;
const POOL_CHUNK: usize = 1 << POOL_SHIFT;
/// Leaves room for the reference count, so that the allocator need not round a chunk up.
const POOL_ROOM: usize = POOL_CHUNK - 8;

/// Append-only storage of contiguous runs. An address is a chunk and an offset in it.
#[derive(Clone, Default)]
pub(crate) struct Pool<T> {
    chunks: Vec<Arc<[T]>>,
    /// How much of the last chunk is taken.
    used: usize,
    capacity: usize,
}

impl<T: Copy + Default> Pool<T> {
    /// Stores `head` and `tail` as one run, and returns its address.
    #[inline]
    pub(crate) fn push(&mut self, head: &[T], tail: &[T]) -> u32 {
        let len = head.len() + tail.len();
        if self.chunks.is_empty() || self.used + len >= POOL_ROOM {
            let size = len.max(POOL_ROOM);
            self.chunks.push(std::iter::repeat_n(T::default(), size).collect());
            self.capacity += size;
            self.used = 0;
        }
        let (last, start) = (self.chunks.len() - 1, self.used);
        let chunk = &mut self.chunks[last];
        if !chunk.is_unique() {
            *chunk = Arc::from(&chunk[..]);
        }
        let run = &mut Arc::get_mut(chunk).expect("the chunk was just copied")[start..start + len];
        run[..head.len()].copy_from_slice(head);
        run[head.len()..].copy_from_slice(tail);
        self.used += len;
        ((last as u32) << POOL_SHIFT) | start as u32
    }

    /// The run at `address`, and whatever follows it in its chunk.
    #[inline]
    pub(crate) fn from(&self, address: u32) -> &[T] {
        &self.chunks[(address >> POOL_SHIFT) as usize][address as usize % POOL_CHUNK..]
    }

    pub(crate) fn size(&self) -> usize {
        self.capacity * size_of::<T>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_does_not_see_later_writes() {
        let mut vector: SharedVec<usize> = (0..3000).collect();
        let clone = vector.clone();
        vector.set(1500, 0);
        vector.push(7);
        assert_eq!((clone[1500], clone.get(3000)), (1500, None));
        assert_eq!((vector[1500], vector[3000]), (0, 7));
    }

    #[test]
    fn runs_of_any_length_stay_whole() {
        let mut pool = Pool::<u8>::default();
        let runs =
            [0, 10, POOL_CHUNK - 10, 0, 3 * POOL_CHUNK, 0, 5].map(|len| vec![len as u8 + 1; len]);
        let addresses = runs.each_ref().map(|run| pool.push(&[], run));
        for (run, address) in runs.iter().zip(addresses) {
            assert_eq!(&pool.from(address)[..run.len()], run);
        }
    }
}
