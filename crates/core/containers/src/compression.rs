//! The ways that a container packs an image.

use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use crate::compressed_bundle;
use crate::limits::MAX_CODE_OBJECT_BYTES;
use crate::{Bytes, Cause};

/// No LZ4 block expands by more: one length byte adds at most 255 bytes.
const LZ4_MAX_RATIO: u64 = 255;

/// Up to this ratio a zstd size is believed. Past it, the buffer grows only as data arrives.
const ZSTD_USUAL_RATIO: u64 = 64;

#[derive(Clone, Debug)]
pub(crate) enum Packed {
    Stored(Bytes),
    Lz4 {
        block: Bytes,
        len: u64,
    },
    Zstd {
        frame: Bytes,
        len: u64,
    },
    /// A part of something that was compressed as a whole.
    Member {
        group: Arc<Group>,
        start: u64,
        len: u64,
    },
    Bundled(Arc<compressed_bundle::Member>),
}

/// Several images compressed together, which are unpacked once.
#[derive(Debug)]
pub(crate) struct Group {
    packed: Packed,
    unpacked: OnceLock<Result<Bytes, String>>,
}

impl Group {
    pub(crate) fn new(packed: Packed) -> Arc<Self> {
        Arc::new(Self { packed, unpacked: OnceLock::new() })
    }

    fn member(&self, start: u64, len: u64) -> Result<Bytes, Cause> {
        let unpack = || self.packed.unpack().map_err(|cause| cause.to_string());
        let whole = self.unpacked.get_or_init(unpack).as_ref();
        let whole = whole.map_err(|detail| Cause::corrupt("fatbin group", detail))?;
        whole.whole_part("group member", start, len)
    }
}

impl Packed {
    pub(crate) fn claimed_len(&self) -> u64 {
        match self {
            Self::Stored(bytes) => bytes.len() as u64,
            Self::Bundled(member) => member.len,
            Self::Lz4 { len, .. } | Self::Zstd { len, .. } | Self::Member { len, .. } => *len,
        }
    }

    /// The bytes that it is unpacked from.
    pub(crate) fn stored(&self) -> &Bytes {
        match self {
            Self::Stored(bytes)
            | Self::Lz4 { block: bytes, .. }
            | Self::Zstd { frame: bytes, .. } => bytes,
            Self::Member { group, .. } => group.packed.stored(),
            Self::Bundled(member) => member.stored(),
        }
    }

    /// The same with others in place of those, and with nothing unpacked yet.
    pub(crate) fn over(&self, bytes: Bytes) -> Self {
        match *self {
            Self::Stored(_) => Self::Stored(bytes),
            Self::Lz4 { len, .. } => Self::Lz4 { block: bytes, len },
            Self::Zstd { len, .. } => Self::Zstd { frame: bytes, len },
            Self::Member { ref group, start, len } => {
                Self::Member { group: Group::new(group.packed.over(bytes)), start, len }
            }
            Self::Bundled(ref member) => Self::Bundled(member.over(bytes)),
        }
    }

    pub(crate) fn unpack(&self) -> Result<Bytes, Cause> {
        let (what, packed, result) = match self {
            Self::Stored(bytes) => return Ok(bytes.clone()),
            _ if self.claimed_len() > MAX_CODE_OBJECT_BYTES => {
                return Err(Cause::TooLarge { limit: MAX_CODE_OBJECT_BYTES });
            }
            Self::Bundled(member) => return member.unpack(),
            Self::Member { group, start, len } => return group.member(*start, *len),
            Self::Lz4 { block, len } => ("LZ4 block", block, unpack_lz4(block, *len)),
            Self::Zstd { frame, len } => ("zstd frame", frame, unpack_zstd(frame, *len)),
        };
        packed.release();
        let bytes = result.map_err(|detail| Cause::corrupt(what, detail))?;
        let claimed = self.claimed_len();
        if bytes.len() as u64 != claimed {
            let detail = format!("it does not unpack to the {claimed} bytes that its header gives");
            return Err(Cause::corrupt(what, detail));
        }
        Ok(bytes)
    }
}

fn unpack_lz4(block: &[u8], len: u64) -> io::Result<Bytes> {
    if len > block.len() as u64 * LZ4_MAX_RATIO {
        return Err(io::Error::other(format!("{} bytes cannot unpack to {len}", block.len())));
    }
    Bytes::filled(len as usize, |out| {
        lz4_flex::block::decompress_into(block, out).map_err(io::Error::other)
    })
}

fn unpack_zstd(frame: &[u8], len: u64) -> io::Result<Bytes> {
    if len <= frame.len() as u64 * ZSTD_USUAL_RATIO {
        return Bytes::filled(len as usize, |out| zstd::bulk::decompress_to_buffer(frame, out));
    }
    let mut bytes = Vec::new();
    zstd::Decoder::with_buffer(frame)?.take(len + 1).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_come_back_whatever_their_size_and_ratio() {
        let noise = |len: u32| Vec::from_iter((0..len).map(|n| (n.wrapping_mul(n) >> 13) as u8));
        for image in [noise(1000), noise(5 << 20), vec![7; 5 << 20]] {
            let len = image.len() as u64;
            let block = lz4_flex::block::compress(&image).into();
            let frame = zstd::bulk::compress(&image, 1).unwrap().into();
            for packed in [Packed::Lz4 { block, len }, Packed::Zstd { frame, len }] {
                let unpacked = packed.unpack().unwrap();
                unpacked.release();
                assert!(*unpacked == image);
            }
        }
    }
}
