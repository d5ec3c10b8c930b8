//! The allocator.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Returns freed memory to the system. The allocator does so by itself only on threads that are busy.
pub(crate) fn release() {
    mimalloc::collect(true);
    rayon::spawn_broadcast(|_| mimalloc::collect(true));
}

/// For a process that lives long. Otherwise one live value keeps a whole huge page from going back.
pub(crate) fn release_small_parts() {
    const KIB: std::ffi::c_long = 64;
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, KIB);
}
