//! Tunes the program's heap for large inputs.

use std::path::PathBuf;

/// A smaller input is done before it would fill one huge page.
const LARGE_INPUT_BYTES: u64 = 1 << 20;

/// Asks for huge pages if an input is large. Faulting in small ones takes a sixth of the time of
/// disassembling a library.
pub(super) fn prepare_for(inputs: &[PathBuf]) {
    if inputs.iter().any(|path| path.metadata().is_ok_and(|file| file.len() > LARGE_INPUT_BYTES)) {
        use_huge_pages();
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the standard library cannot tune the allocator")]
fn use_huge_pages() {
    const PAGE: usize = 64 << 10;
    /// Just under the most that glibc will take from the heap and not map on its own.
    const BLOCK: usize = 31 << 20;
    // Many threads would queue for its lock.
    let can_share_one_heap =
        std::thread::available_parallelism().is_ok_and(|cores| cores.get() <= 4);
    // SAFETY: these are hints, given before any thread starts. The advised range lies inside blocks
    // that are live, and the heap keeps the advice after they are freed.
    unsafe {
        if can_share_one_heap {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
        libc::mallopt(libc::M_MMAP_THRESHOLD, (BLOCK + PAGE) as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 3 * BLOCK as i32);
        let blocks = [(); 2].map(|()| libc::malloc(BLOCK).cast::<u8>());
        for block in blocks.into_iter().filter(|block| !block.is_null()) {
            let start = block.add(block.align_offset(PAGE));
            libc::madvise(start.cast(), BLOCK - PAGE, libc::MADV_HUGEPAGE);
        }
        blocks.into_iter().for_each(|block| libc::free(block.cast()));
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn use_huge_pages() {}
