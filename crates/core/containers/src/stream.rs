//! Files that are compressed as a whole, and the choice of which streams to keep.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::limits::{MAX_STREAM_BYTES, MAX_WINDOW_LOG};
use crate::names::{self, Expected};
use crate::sniff::{self, Compression, Format};
use crate::{Bytes, Cause};

/// A stream that ends within this is kept without a look.
const CHUNK_BYTES: u64 = 1 << 20;

/// Longer than any mark that [`sniff::has_marks`] looks for.
const OVERLAP_BYTES: usize = 64;

static UNPACKED_BYTES: AtomicU64 = AtomicU64::new(0);

/// What this process has so far unpacked from archives and compressed files, to show its progress.
pub fn unpacked_bytes() -> u64 {
    UNPACKED_BYTES.load(Ordering::Relaxed)
}

struct Counted<R>(R);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        UNPACKED_BYTES.fetch_add(len as u64, Ordering::Relaxed);
        Ok(len)
    }
}

impl Compression {
    /// Each decoder checks its format's sums, and goes on through streams that were joined.
    fn decoder(self, bytes: &Bytes) -> io::Result<Box<dyn Read>> {
        let packed = BufReader::new(Releasing::new(Cursor::new(bytes.clone()), bytes.clone()));
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Xz => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(packed)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                Box::new(decoder)
            }
        })
    }

    /// The content, whose name is `name`, or `None` if it has no trace of GPU code.
    pub(crate) fn unpack(self, bytes: &Bytes, name: &str) -> Result<Option<Bytes>, Cause> {
        let unpacked = sift(self.decoder(bytes)?, name, || Bytes::read(self.decoder(bytes)?));
        unpacked.map_err(|cause| match cause {
            Cause::Io(error) => Cause::damaged(Format::Compressed(self).description(), error),
            other => other,
        })
    }
}

/// Keeps a stream that is of a known kind. Any other is only searched, so that it takes no room,
/// and is read `again` if it has a trace of GPU code.
pub(crate) fn sift(
    stream: impl Read,
    name: &str,
    again: impl FnOnce() -> Result<Bytes, Cause>,
) -> Result<Option<Bytes>, Cause> {
    let (mut stream, mut chunk, expected) = (Counted(stream), Vec::new(), names::expected(name));
    if (stream.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? as u64) < CHUNK_BYTES {
        return Ok(Some(chunk.into()));
    }
    if expected.needs_content() || sniff::is_promising(&chunk) {
        return Bytes::read(chunk.as_slice().chain(stream)).map(Some);
    }
    if matches!(expected, Expected::Data | Expected::Source) {
        return Ok(None);
    }
    for _ in 0..MAX_STREAM_BYTES / CHUNK_BYTES {
        if sniff::has_marks(&chunk) {
            drop(stream);
            return again().map(Some);
        }
        chunk.drain(..chunk.len().saturating_sub(OVERLAP_BYTES));
        if stream.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0 {
            return Ok(None);
        }
    }
    Err(Cause::TooLarge { limit: MAX_STREAM_BYTES })
}

/// Gives the mapped pages of a large stream back while it is being unpacked.
pub(crate) struct Releasing<R> {
    reader: R,
    stored: Bytes,
    since_release: usize,
}

impl<R> Releasing<R> {
    pub(crate) fn new(reader: R, stored: Bytes) -> Self {
        Self { reader, stored, since_release: 0 }
    }
}

impl<R: Read> Read for Releasing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const INTERVAL_BYTES: usize = 16 << 20;
        let len = self.reader.read(buffer)?;
        self.since_release += len;
        if len == 0 || self.since_release >= INTERVAL_BYTES {
            self.stored.release();
            self.since_release = 0;
        }
        Ok(len)
    }
}
