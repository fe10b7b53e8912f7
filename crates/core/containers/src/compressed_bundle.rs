//! `CCOB`: an offload bundle that is compressed as one stream.
//!
//! The stream is unpacked once to check its hash. After that it is unpacked only as far as the last
//! image that is asked for, and an image that nobody holds any more is not kept.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Cursor, Read};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use md5::{Digest, Md5};

use crate::bytes::array_at;
use crate::limits::{MAX_CODE_OBJECT_BYTES, MAX_STREAM_BYTES, MAX_WINDOW_LOG};
use crate::{Bytes, Cause};

pub(crate) const MAGIC: &[u8] = b"CCOB";

const METHOD_ZLIB: u16 = 0;
const METHOD_ZSTD: u16 = 1;

/// Whether `bytes` start with the magic number and a small version, which no text does.
pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) && matches!(bytes[MAGIC.len()..], [1..=8, 0, ..])
}

/// Whether a version and a method that exist follow, and then the start of such a stream.
pub(crate) fn has_header(bytes: &[u8]) -> bool {
    let stream = match bytes.get(4) {
        Some(1) => bytes.get(20..),
        Some(2) => bytes.get(24..),
        Some(3) => bytes.get(32..),
        _ => None,
    };
    starts(bytes) && matches!(stream, Some([0x28, 0xb5, 0x2f, 0xfd, ..] | [0x78, ..]))
}

pub(crate) fn corrupt(detail: impl ToString) -> Cause {
    Cause::corrupt("compressed offload bundle", detail)
}

/// A compressed bundle whose header has been read.
#[derive(Clone)]
pub(crate) struct Compressed {
    data: Bytes,
    is_zstd: bool,
    /// With the header.
    pub(crate) len: usize,
    pub(crate) unpacked_len: u64,
    /// The start of the MD5 of the plain bundle, or zeros if none was recorded.
    hash: [u8; 8],
}

impl Compressed {
    pub(crate) fn parse(section: &Bytes, offset: usize) -> Result<Self, Cause> {
        let bytes = section.tail(offset);
        let cut = |len| Cause::truncated("the compressed bundle", offset as u64, len, section);
        let u16_at = |at| array_at(&bytes, at).map(u16::from_le_bytes).ok_or_else(|| cut(8));
        let u32_at = |at| array_at(&bytes, at).map_or(0, u32::from_le_bytes).into();
        let u64_at = |at| array_at(&bytes, at).map_or(0, u64::from_le_bytes);
        let unsupported = |what, value| {
            Cause::Unsupported(format!(
                "compressed offload bundles of {what} {value} cannot be read"
            ))
        };
        let (header_len, len, unpacked_len) = match u16_at(4)? {
            1 => (20, None, u32_at(8)),
            2 => (24, Some(u32_at(8)), u32_at(12)),
            3 => (32, Some(u64_at(8)), u64_at(16)),
            version => return Err(unsupported("version", version)),
        };
        let is_zstd = match u16_at(6)? {
            METHOD_ZLIB => false,
            METHOD_ZSTD => true,
            method => return Err(unsupported("method", method)),
        };
        bytes.part(0, header_len).ok_or_else(|| cut(header_len))?;
        if unpacked_len > MAX_STREAM_BYTES {
            return Err(Cause::TooLarge { limit: MAX_STREAM_BYTES });
        }
        let len = match len {
            Some(len) if len < header_len => return Err(corrupt("it is shorter than its header")),
            Some(len) => len,
            None => header_len + stream_len(&bytes[header_len as usize..], is_zstd, unpacked_len)?,
        };
        let data = bytes.part(header_len, len - header_len).ok_or_else(|| cut(len))?;
        let hash = array_at(&bytes, header_len as usize - 8).unwrap_or_default();
        Ok(Self { data, is_zstd, len: len as usize, unpacked_len, hash })
    }

    /// LLVM's zstd frames have no checksum of their own, so most damage unpacks without an error.
    pub(crate) fn verify(&self) -> Result<(), Cause> {
        if self.hash == [0; 8] {
            return Ok(());
        }
        let (mut hash, mut stream) = (Md5::new(), self.stream()?.take(self.unpacked_len));
        let mut buffer = vec![0; 128 << 10];
        while let len @ 1.. = stream.read(&mut buffer).map_err(corrupt)? {
            hash.update(&buffer[..len]);
        }
        match hash.finalize()[..8] == self.hash {
            true => Ok(()),
            false => Err(corrupt("its content does not have the hash that its header gives")),
        }
    }

    /// The compressed bytes, without the header.
    pub(crate) fn stream_len(&self) -> u64 {
        self.data.len() as u64
    }

    /// The plain bundle inside, from its start.
    pub(crate) fn stream(&self) -> Result<Stream, Cause> {
        let data = Cursor::new(self.data.clone());
        let decoder: Box<dyn Read + Send> = if self.is_zstd {
            let mut decoder = zstd::Decoder::with_buffer(data)?;
            decoder.window_log_max(MAX_WINDOW_LOG)?;
            Box::new(decoder)
        } else {
            Box::new(flate2::bufread::ZlibDecoder::new(data))
        };
        Ok(Stream { decoder, position: 0 })
    }

    /// A handle on each entry's image, by its start and length. The entries do not overlap.
    pub(crate) fn members(&self, entries: impl Iterator<Item = (u64, u64)>) -> Vec<Arc<Member>> {
        let shared = Arc::new(Shared { bundle: self.clone(), progress: Mutex::default() });
        let members = Vec::from_iter(entries.map(|(start, len)| {
            Arc::new(Member { shared: Arc::clone(&shared), start, len, passed: Mutex::default() })
        }));
        let mut ahead = Vec::from_iter(&members);
        ahead.sort_by_key(|member| member.start);
        lock(&shared.progress).ahead = ahead.into_iter().map(Arc::downgrade).collect();
        members
    }
}

/// Version 1 records no length: the bundle ends where its stream does.
fn stream_len(data: &[u8], is_zstd: bool, unpacked_len: u64) -> Result<u64, Cause> {
    if is_zstd {
        let len = zstd::zstd_safe::find_frame_compressed_size(data);
        return len.map(|len| len as u64).map_err(|_| corrupt("its zstd frame has no end"));
    }
    let mut decoder = flate2::bufread::ZlibDecoder::new(data);
    io::copy(&mut decoder.by_ref().take(unpacked_len + 1), &mut io::sink()).map_err(corrupt)?;
    Ok(decoder.total_in())
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Unpacked bytes, which can only be read forwards.
pub(crate) struct Stream {
    decoder: Box<dyn Read + Send>,
    position: u64,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).inspect(|&len| self.position += len as u64)
    }
}

impl Stream {
    /// `len` bytes from `start`, which must not have been passed.
    pub(crate) fn part(&mut self, start: u64, len: u64) -> Result<Bytes, Cause> {
        let gap = start.saturating_sub(self.position);
        io::copy(&mut self.by_ref().take(gap), &mut io::sink()).map_err(corrupt)?;
        Bytes::filled(len as usize, |out| self.read_exact(out).map(|()| out.len())).map_err(corrupt)
    }
}

struct Shared {
    bundle: Compressed,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    stream: Option<Stream>,
    /// The members that the stream has not reached, in its order.
    ahead: VecDeque<Weak<Member>>,
    has_failed: bool,
}

/// One image of a compressed bundle.
pub(crate) struct Member {
    shared: Arc<Shared>,
    start: u64,
    pub(crate) len: u64,
    /// The image, from when the stream passes it until it is asked for.
    passed: Mutex<Option<Result<Bytes, Cause>>>,
}

impl Member {
    pub(crate) fn stored(&self) -> &Bytes {
        &self.shared.bundle.data
    }

    /// The same image of a bundle whose stream is `data`.
    pub(crate) fn over(&self, data: Bytes) -> Arc<Self> {
        let bundle = Compressed { data, ..self.shared.bundle.clone() };
        bundle.members([(self.start, self.len)].into_iter()).remove(0)
    }

    pub(crate) fn unpack(&self) -> Result<Bytes, Cause> {
        let bundle = &self.shared.bundle;
        let mut progress = lock(&self.shared.progress);
        loop {
            if let Some(image) = lock(&self.passed).take() {
                return image;
            }
            match progress.ahead.front().map(Weak::upgrade) {
                Some(None) => {}
                Some(Some(next)) if next.start <= self.start => {
                    *lock(&next.passed) = Some(progress.read(bundle, &next));
                }
                // It has been asked for before.
                _ => return bundle.stream()?.part(self.start, self.len),
            }
            progress.ahead.pop_front();
            if progress.ahead.is_empty() {
                progress.stream = None;
                bundle.data.release();
            }
        }
    }
}

impl Progress {
    fn read(&mut self, bundle: &Compressed, member: &Member) -> Result<Bytes, Cause> {
        if self.has_failed {
            return Err(corrupt("the stream is broken before this entry"));
        } else if member.len > MAX_CODE_OBJECT_BYTES {
            return Err(Cause::TooLarge { limit: MAX_CODE_OBJECT_BYTES });
        }
        let stream = match &mut self.stream {
            Some(stream) => stream,
            empty => empty.insert(bundle.stream()?),
        };
        stream.part(member.start, member.len).inspect_err(|_| self.has_failed = true)
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Member({} bytes at {:#x})", self.len, self.start)
    }
}
