//! `CCOB`: an offload bundle that is compressed as one stream.
//!
//! The stream is unpacked to check its hash, and a small one is kept for its images. A large one is
//! unpacked again, as far as the last image that is asked for. Memory is freed once every member
//! has been asked for or dropped.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Cursor, Read};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use md5::{Digest, Md5};

use crate::ahead::Ahead;
use crate::bytes::{after_zeros, array_at};
use crate::limits::{MAX_CODE_OBJECT_BYTES, MAX_STREAM_BYTES, MAX_WINDOW_LOG, STREAM_MEMORY_BYTES};
use crate::{Bytes, Cause};

pub(crate) const MAGIC: &[u8] = b"CCOB";

/// A smaller bundle is not worth a thread, and a larger one can need as much memory to unpack.
const AHEAD_BYTES: Range<u64> = 256 << 10..64 << 20;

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
    fn verify(&self) -> Verdict {
        if self.hash == [0; 8] {
            return Ok(None);
        }
        let (mut hash, mut stream, len) = (Md5::new(), self.stream(None)?, self.unpacked_len);
        let plain = (len <= STREAM_MEMORY_BYTES).then(|| stream.part(0, len)).transpose()?;
        plain.iter().for_each(|bytes| hash.update(&**bytes));
        while let left @ 1.. = len - stream.position {
            hash.update(&*stream.part(stream.position, left.min(128 << 10))?);
        }
        match hash.finalize()[..8] == self.hash {
            true => Ok(plain),
            false => Err(corrupt("its content does not have the hash that its header gives")),
        }
    }

    /// The compressed bytes, without the header.
    pub(crate) fn stream_len(&self) -> u64 {
        self.data.len() as u64
    }

    /// The plain bundle inside, from its start. `plain` has it, if the check has kept it.
    pub(crate) fn stream(&self, plain: Option<Bytes>) -> Result<Stream, Cause> {
        let data = Cursor::new(self.data.clone());
        let decoder: Box<dyn Read + Send> = if let Some(plain) = plain {
            Box::new(Cursor::new(plain))
        } else if self.is_zstd {
            let mut decoder = zstd::Decoder::with_buffer(data)?;
            decoder.window_log_max(MAX_WINDOW_LOG)?;
            Box::new(decoder)
        } else {
            Box::new(flate2::bufread::ZlibDecoder::new(data))
        };
        Ok(Stream { decoder, position: 0 })
    }

    /// A handle on each entry's image, by its start and length. The entries do not overlap.
    pub(crate) fn members(
        &self,
        entries: impl Iterator<Item = (u64, u64)>,
        plain: Option<Bytes>,
    ) -> Vec<Arc<Member>> {
        let progress = Arc::new(Mutex::new(Progress { plain, ..Progress::default() }));
        let members = Vec::from_iter(entries.map(|(start, len)| {
            let (bundle, progress) = (self.clone(), Mutex::new(Some(Arc::clone(&progress))));
            Arc::new(Member { bundle, progress, start, len, passed: Mutex::default() })
        }));
        let mut ahead = Vec::from_iter(&members);
        ahead.sort_by_key(|member| member.start);
        lock(&progress).ahead = ahead.into_iter().map(Arc::downgrade).collect();
        members
    }
}

/// The checks of the bundles that lie back to back in a section. Done in the walk, they would take
/// longer than all the threads need to list the kernels.
pub(crate) struct Checks(Ahead<Verdict>);

/// Of a whole bundle, its plain bytes if they are few enough to keep.
type Verdict = Result<Option<Bytes>, Cause>;

impl Checks {
    pub(crate) fn new(section: &Bytes, threads: Option<NonZeroUsize>) -> Self {
        let (mut ahead, mut end) = (Ahead::new(threads), 0);
        while ahead.has_threads()
            && let Some(offset) = after_zeros(section, end).filter(|&at| starts(&section[at..]))
            && let Ok(bundle) = Compressed::parse(section, offset)
        {
            end = offset + bundle.len;
            if AHEAD_BYTES.contains(&bundle.unpacked_len) {
                ahead.add(offset, move || bundle.verify());
            }
        }
        Self(ahead)
    }

    /// That of the bundle at an offset, which must be past the last one that was asked for.
    pub(crate) fn verify(&mut self, offset: usize, bundle: &Compressed) -> Verdict {
        self.0.take(offset).unwrap_or_else(|| bundle.verify())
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
        let part = Bytes::filled(len as usize, |out| self.read_exact(out).map(|()| out.len()));
        part.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => corrupt("its stream ends early"),
            _ => corrupt(error),
        })
    }
}

#[derive(Default)]
struct Progress {
    plain: Option<Bytes>,
    stream: Option<Stream>,
    /// The members that the stream has not reached, in its order.
    ahead: VecDeque<Weak<Member>>,
    has_failed: bool,
}

/// One image of a compressed bundle.
pub(crate) struct Member {
    bundle: Compressed,
    /// Given up once it has been asked for, or each code object that stays open would hold a stream.
    progress: Mutex<Option<Arc<Mutex<Progress>>>>,
    start: u64,
    pub(crate) len: u64,
    /// The image, from when the stream passes it until it is asked for.
    passed: Mutex<Option<Result<Bytes, Cause>>>,
}

impl Member {
    pub(crate) fn stored(&self) -> &Bytes {
        &self.bundle.data
    }

    /// The same image of a bundle whose stream is `data`.
    pub(crate) fn over(&self, data: Bytes) -> Arc<Self> {
        let bundle = Compressed { data, ..self.bundle.clone() };
        bundle.members([(self.start, self.len)].into_iter(), None).remove(0)
    }

    pub(crate) fn unpack(&self) -> Result<Bytes, Cause> {
        let bundle = &self.bundle;
        let again = || bundle.stream(None)?.part(self.start, self.len);
        let Some(progress) = lock(&self.progress).take() else { return again() };
        let mut progress = lock(&progress);
        loop {
            if let Some(image) = lock(&self.passed).take() {
                return image;
            }
            match progress.ahead.front().map(Weak::upgrade) {
                Some(None) => {}
                Some(Some(next)) if next.start <= self.start => {
                    *lock(&next.passed) = Some(progress.read(bundle, &next));
                }
                _ => return again(),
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
            empty => empty.insert(bundle.stream(self.plain.take())?),
        };
        stream.part(member.start, member.len).inspect_err(|_| self.has_failed = true)
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Member({} bytes at {:#x})", self.len, self.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of version 3, as "Clang Offload Bundler" lays it out, with padding after it.
    fn bundle(content: &[u8], hashed: &[u8]) -> Vec<u8> {
        let data = zstd::encode_all(content, 1).unwrap();
        let sizes = [data.len() + 32, content.len()].map(|len| (len as u64).to_le_bytes());
        [MAGIC, &[3, 0, 1, 0], &sizes.concat(), &Md5::digest(hashed)[..8], &data, &[0; 5]].concat()
    }

    #[test]
    fn a_bundle_too_large_to_keep_is_checked_to_its_end() {
        let content = vec![0; STREAM_MEMORY_BYTES as usize + 3];
        let verdict =
            |hashed| Compressed::parse(&bundle(&content, hashed).into(), 0).unwrap().verify();
        assert!(verdict(&content).unwrap().is_none());
        assert!(verdict(&content[1..]).is_err());
    }

    #[test]
    fn an_image_that_has_been_asked_for_does_not_keep_its_bundle_unpacked() {
        let bundle = Compressed::parse(&bundle(b"one two", b"one two").into(), 0).unwrap();
        let mut members = bundle.members([(0, 3), (4, 3)].into_iter(), bundle.verify().unwrap());
        let progress = Arc::downgrade(lock(&members[0].progress).as_ref().unwrap());
        assert_eq!(*members[0].unpack().unwrap(), *b"one");
        assert_eq!(progress.strong_count(), 1);
        members.pop();
        assert_eq!(progress.strong_count(), 0);
        assert_eq!(*members[0].unpack().unwrap(), *b"one");
    }

    #[test]
    fn each_bundle_gets_its_own_verdict_at_any_number_of_threads() {
        let (large, small) = (vec![1; AHEAD_BYTES.start as usize], vec![2; 100]);
        let whole = [&large, &small].map(|it| (bundle(it, it), true));
        let damaged = [&large, &small].map(|it| (bundle(it, b"other"), false));
        let all = Vec::from_iter([whole, damaged].concat().into_iter().cycle().take(14));
        let section = Bytes::from(Vec::from_iter(all.iter().flat_map(|it| it.0.clone())));
        for threads in [1, 2] {
            let (mut checks, mut offset) = (Checks::new(&section, NonZeroUsize::new(threads)), 0);
            for (bytes, is_whole) in &all {
                let verdict = checks.verify(offset, &Compressed::parse(&section, offset).unwrap());
                assert_eq!(verdict.is_ok(), *is_whole, "at {offset} on {threads}");
                offset += bytes.len();
            }
        }
    }
}
