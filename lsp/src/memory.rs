//! The allocator.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Returns freed memory to the system. The allocator does so by itself only on threads that are busy.
pub(crate) fn release() {
    mimalloc::collect(true);
    rayon::spawn_broadcast(|_| mimalloc::collect(true));
}
