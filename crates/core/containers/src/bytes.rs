//! Shared bytes, mapped from a file or held in memory.

use std::fmt;
use std::io;
use std::ops::{Deref, Range};
use std::sync::Arc;

use memmap2::MmapMut;

use crate::Cause;
use crate::inputs::Source;
use crate::mapping::Mapping;

enum Storage {
    Memory(Vec<u8>),
    /// A file that was read, and can be read again.
    Read(Vec<u8>, Arc<Source>),
    /// Memory that goes straight back to the system, where the allocator would keep it.
    Pages(MmapMut),
    Mapped(Mapping),
}

/// A view of bytes that is cheap to clone and to send to another thread.
#[derive(Clone)]
pub struct Bytes {
    storage: Arc<Storage>,
    range: Range<usize>,
}

impl Bytes {
    /// Lets `fill` write into `capacity` bytes, and keeps as many as it says it wrote.
    pub(crate) fn filled(
        capacity: usize,
        fill: impl FnOnce(&mut [u8]) -> io::Result<usize>,
    ) -> io::Result<Self> {
        const LARGE_BYTES: usize = 4 << 20;
        let (len, storage) = if capacity < LARGE_BYTES {
            let mut bytes = vec![0; capacity];
            (fill(&mut bytes)?, Storage::Memory(bytes))
        } else {
            let mut pages = MmapMut::map_anon(capacity)?;
            // Without this, page faults cost as much as the decompression.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            (fill(&mut pages)?, Storage::Pages(pages))
        };
        Ok(Self { range: 0..len.min(capacity), storage: Arc::new(storage) })
    }

    pub(crate) fn mapped(mapping: Mapping) -> Self {
        Self { range: 0..mapping.map.len(), storage: Arc::new(Storage::Mapped(mapping)) }
    }

    /// Records the file that they have just been read from, whole.
    pub(crate) fn with_source(mut self, source: Source) -> Self {
        if let Some(storage) = Arc::get_mut(&mut self.storage)
            && let Storage::Memory(bytes) = storage
        {
            *storage = Storage::Read(std::mem::take(bytes), source.into());
        }
        self
    }

    /// The file that they can be read from again, and their place in it.
    pub(crate) fn place(&self) -> Option<(Arc<Source>, Range<usize>)> {
        let source = match &*self.storage {
            Storage::Read(_, source) => source,
            Storage::Mapped(mapping) => mapping.source()?,
            Storage::Memory(_) | Storage::Pages(_) => return None,
        };
        Some((Arc::clone(source), self.range.clone()))
    }

    /// Whether its file was cut short while it was being read, so that some of it reads as zeros.
    pub fn has_shrunk(&self) -> bool {
        matches!(&*self.storage, Storage::Mapped(mapping) if mapping.has_faulted())
    }

    /// Its parts of `len` bytes. Each is [released](Self::release) when the next is asked for.
    pub(crate) fn windows_of(&self, len: usize) -> impl Iterator<Item = Self> {
        (0..self.len()).step_by(len).map(move |start| {
            self.tail(start.saturating_sub(len)).head(start.min(len)).release();
            self.tail(start).head(len)
        })
    }

    /// Tells the system that a pass through the file is done with these bytes, so that they need
    /// not stay resident. They can still be read.
    ///
    /// One touch can map a whole block, and bring back what was released before. So this covers
    /// the blocks that end within these bytes, and a few before them.
    #[cfg_attr(unix, expect(unsafe_code, reason = "memmap2 marks this advice unsafe"))]
    pub fn release(&self) {
        #[cfg(unix)]
        if let Storage::Mapped(Mapping { map, .. }) = &*self.storage {
            const BLOCK_BYTES: usize = 2 << 20;
            const BLOCKS_BEHIND: usize = 4;
            let (first, last) = (self.range.start / BLOCK_BYTES, self.range.end / BLOCK_BYTES);
            if first < last {
                let start = first.saturating_sub(BLOCKS_BEHIND) * BLOCK_BYTES;
                let advice = memmap2::UncheckedAdvice::DontNeed;
                // SAFETY: the pages of a shared, read-only file map come back with the same
                // content. The call is only advice, so its failure changes nothing.
                let _ = unsafe {
                    map.unchecked_advise_range(advice, start, last * BLOCK_BYTES - start)
                };
            }
        }
    }

    /// `len` bytes from `start`, or `None` if they are not all there.
    pub(crate) fn part(&self, start: u64, len: u64) -> Option<Self> {
        let end = start.checked_add(len).filter(|&end| end <= self.len() as u64)?;
        let range = self.range.start + start as usize..self.range.start + end as usize;
        Some(Self { storage: Arc::clone(&self.storage), range })
    }

    /// The same, with an error that says `what` is cut short.
    pub(crate) fn whole_part(
        &self,
        what: &'static str,
        start: u64,
        len: u64,
    ) -> Result<Self, Cause> {
        self.part(start, len).ok_or_else(|| Cause::truncated(what, start, len, self))
    }

    /// The bytes from `start` on, which may be none.
    pub(crate) fn tail(&self, start: usize) -> Self {
        let range = self.range.start + start.min(self.len())..self.range.end;
        Self { storage: Arc::clone(&self.storage), range }
    }

    /// At most the first `len` bytes.
    pub(crate) fn head(mut self, len: usize) -> Self {
        self.range.end = self.range.start + len.min(self.len());
        self
    }
}

/// The `N` bytes at `offset`, for `from_le_bytes`.
pub(crate) fn array_at<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

/// The offset of the first byte from `offset` on that is not zero.
pub(crate) fn after_zeros(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(offset + bytes.get(offset..)?.iter().position(|&byte| byte != 0)?)
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), storage: Arc::new(Storage::Memory(bytes)) }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &*self.storage {
            Storage::Memory(bytes) | Storage::Read(bytes, _) => &bytes[self.range.clone()],
            Storage::Pages(pages) => &pages[self.range.clone()],
            Storage::Mapped(mapping) => &mapping.map[self.range.clone()],
        }
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bytes({})", self.len())
    }
}
