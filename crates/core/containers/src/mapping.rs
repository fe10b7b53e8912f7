//! A mapped file that another program may cut short or write again.
//!
//! To touch a page past a file's new end raises SIGBUS. Its handler puts zeros there, so that the
//! work ends as it does on any damaged input, and [`Changes`] names the file.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use memmap2::Mmap;

use crate::inputs::{Source, Stamp};

/// Nobody touches a mapping while holding this, so the handler can wait for it.
static REGISTRY: Mutex<Registry> = Mutex::new(Registry { live: Vec::new(), changed: Vec::new() });

struct Registry {
    live: Vec<Arc<Watched>>,
    /// Those that had changed when they were unmapped.
    changed: Vec<PathBuf>,
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Watched {
    source: Arc<Source>,
    addresses: Range<usize>,
    has_faulted: AtomicBool,
}

impl Watched {
    /// A file that was replaced by a rename is no change, as the old one stays mapped.
    fn change(&self) -> Option<PathBuf> {
        let Source { path, stamp } = &*self.source;
        let is_rewritten = || Stamp::at(path).is_some_and(|now| now.rewrites(stamp));
        let has_changed = self.has_faulted.load(Ordering::Relaxed) || is_rewritten();
        has_changed.then(|| path.clone())
    }
}

/// One caller's watch on mapped files. What it is told is still told to every other.
pub struct Changes {
    /// How many files had been unmapped after a change when it began.
    earlier: usize,
}

impl Changes {
    /// Begins one.
    pub fn from_now() -> Self {
        Self { earlier: registry().changed.len() }
    }

    /// The files that have changed under a mapping which was still in use when it began, or came later.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let registry = registry();
        let live = registry.live.iter().filter_map(|watched| watched.change());
        registry.changed[self.earlier..].iter().cloned().chain(live).collect()
    }
}

pub(crate) struct Mapping {
    pub(crate) map: Mmap,
    watched: Option<Arc<Watched>>,
}

impl Mapping {
    /// A file that no other program can reach.
    #[expect(unsafe_code, reason = "there is no safe way to map a file")]
    pub(crate) fn private(file: &File) -> io::Result<Self> {
        // SAFETY: the map is only read, by parsers that trust none of its bytes.
        Ok(Self { map: unsafe { Mmap::map(file)? }, watched: None })
    }

    pub(crate) fn shared(file: &File, path: &Path, metadata: &Metadata) -> io::Result<Self> {
        #[cfg(unix)]
        bus_error::catch();
        let mut mapping = Self::private(file)?;
        let start = mapping.map.as_ptr() as usize;
        let watched = Arc::new(Watched {
            source: Source::new(path, metadata).into(),
            addresses: start..start + mapping.map.len(),
            has_faulted: AtomicBool::new(false),
        });
        registry().live.push(Arc::clone(&watched));
        mapping.watched = Some(watched);
        Ok(mapping)
    }

    pub(crate) fn source(&self) -> Option<&Arc<Source>> {
        Some(&self.watched.as_ref()?.source)
    }

    pub(crate) fn has_faulted(&self) -> bool {
        self.watched.as_ref().is_some_and(|watched| watched.has_faulted.load(Ordering::Relaxed))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let Some(watched) = &self.watched else { return };
        let (change, mut registry) = (watched.change(), registry());
        registry.live.retain(|other| !Arc::ptr_eq(other, watched));
        registry.changed.extend(change);
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "there is no safe way to handle a fault")]
mod bus_error {
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering;
    use std::{mem, ptr};

    /// The handler before ours, and the size of a page.
    static EARLIER: OnceLock<(libc::sigaction, usize)> = OnceLock::new();

    pub(super) fn catch() {
        // SAFETY: both structures are valid as zeros, and `handle` has the form that SA_SIGINFO asks for.
        EARLIER.get_or_init(|| unsafe {
            let (mut own, mut earlier): (libc::sigaction, libc::sigaction) = mem::zeroed();
            own.sa_sigaction = handle as *const () as usize;
            own.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGBUS, &own, &mut earlier);
            (earlier, libc::sysconf(libc::_SC_PAGESIZE) as usize)
        });
    }

    extern "C" fn handle(signal: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        let Some((earlier, page_bytes)) = EARLIER.get() else { return };
        // SAFETY: the system passes a valid `info`. The new pages replace only those of a mapping
        // of ours, which stays registered until it is unmapped.
        unsafe {
            let (address, registry) = ((*info).si_addr() as usize, super::registry());
            let watched = registry.live.iter().find(|it| it.addresses.contains(&address));
            let is_mended = watched.is_some_and(|watched| {
                watched.has_faulted.store(true, Ordering::Relaxed);
                let start = address - address % page_bytes;
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
                let len = watched.addresses.end - start;
                libc::mmap(start as *mut _, len, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED
            });
            if !is_mended {
                // The fault comes again on return, and goes where it would have gone.
                libc::sigaction(signal, earlier, ptr::null_mut());
            }
        }
    }
}
