//! The allocator.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Returns freed memory to the system. The allocator does so by itself only on threads that are busy.
pub(crate) fn release() {
    mimalloc::collect(true);
    rayon::spawn_broadcast(|_| mimalloc::collect(true));
}

/// For a process that lives long. One live value would keep a whole huge page from going back, and
/// in a virtual machine a fresh huge page often has to be fetched from the host first.
pub(crate) fn use_small_pages() {
    const KIB: std::ffi::c_long = 64;
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, KIB);
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::thread::disable_transparent_huge_pages(true) {
        tracing::debug!("huge pages stay on: {error}");
    }
}
