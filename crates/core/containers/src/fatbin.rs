//! NVIDIA's fatbin: a header, then entries that each hold one image.
//!
//! The format is not documented. The layout here is what nvcc 11.8 to 13.5 write.

use isascope_model::{Arch, Kind, Origin, Overhead, SmSuffix, Step, Storage, Stream, shares};

use crate::bytes::{after_zeros, array_at};
use crate::compression::{Group, Packed};
use crate::node::Node;
use crate::{Bytes, Cause, CodeObject, FatbinEntry};

/// The magic number `0xBA55ED50` and version 1.
pub(crate) const MAGIC: &[u8] = b"\x50\xed\x55\xba\x01\x00";

const HEADER_BYTES: u64 = 16;
const ENTRY_HEADER_BYTES: usize = 64;

const KIND_PTX: u16 = 1;
const KIND_ELF: u16 = 2;
const KIND_LTO: u16 = 8;
const KIND_GROUP: u16 = 0x100;

const FLAG_64_BIT: u64 = 0x1;
const FLAG_DEBUG: u64 = 0x2;
const FLAG_LINUX: u64 = 0x10;
const FLAG_MAC: u64 = 0x20;
const FLAG_WINDOWS: u64 = 0x40;
const FLAG_LZ4: u64 = 0x2000;
const FLAG_ZSTD: u64 = 0x8000;
const FLAG_SUFFIX_A: u64 = 0x10_0000;
const FLAG_SUFFIX_F: u64 = 0x20_0000;

/// An entry's header: at least [`ENTRY_HEADER_BYTES`], then strings and tables.
#[derive(Clone, Copy)]
struct EntryHeader<'data>(&'data [u8]);

impl<'data> EntryHeader<'data> {
    fn u16(self, offset: usize) -> u16 {
        array_at(self.0, offset).map_or(0, u16::from_le_bytes)
    }

    fn u32(self, offset: usize) -> u32 {
        array_at(self.0, offset).map_or(0, u32::from_le_bytes)
    }

    fn u64(self, offset: usize) -> u64 {
        array_at(self.0, offset).map_or(0, u64::from_le_bytes)
    }

    fn kind(self) -> u16 {
        self.u16(0)
    }

    /// The header's size, or for a member of a group its offset in the unpacked group.
    fn payload_start(self) -> u64 {
        self.u32(4).into()
    }

    fn payload_len(self) -> u64 {
        self.u64(8)
    }

    fn has(self, flag: u64) -> bool {
        self.u64(40) & flag != 0
    }

    /// The text whose offset and length are stored at `offset`.
    fn string(self, offset: usize) -> Option<String> {
        let start = Some(self.u32(offset) as usize).filter(|&start| start != 0)?;
        let bytes = self.0.get(start..)?.get(..self.u32(offset + 4) as usize)?;
        Some(String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned())
    }

    fn describe(self) -> FatbinEntry {
        let suffix = match (self.has(FLAG_SUFFIX_A), self.has(FLAG_SUFFIX_F)) {
            (true, _) => SmSuffix::Specific,
            (_, true) => SmSuffix::Family,
            _ => SmSuffix::None,
        };
        let hosts = [(FLAG_LINUX, "linux"), (FLAG_MAC, "mac"), (FLAG_WINDOWS, "windows")];
        let options_at = self.u32(20) as usize;
        FatbinEntry {
            arch: Arch::Sm { number: self.u16(28), suffix },
            version: (self.u16(26), self.u16(24)),
            host: hosts.iter().find(|host| self.has(host.0)).map_or("unknown", |host| host.1),
            is_64_bit: self.has(FLAG_64_BIT),
            has_debug_info: self.has(FLAG_DEBUG),
            is_compressed: self.has(FLAG_LZ4 | FLAG_ZSTD),
            identifier: self.string(32),
            options: ([KIND_PTX, KIND_LTO].contains(&self.kind()) && options_at != 0)
                .then(|| self.string(options_at))
                .flatten(),
            group: None,
        }
    }

    /// The length of the stream that starts the payload, if that is compressed.
    fn compressed_len(self) -> Option<u64> {
        // LTO code carries the zstd flag but is not a zstd frame.
        (self.kind() != KIND_LTO && self.has(FLAG_LZ4 | FLAG_ZSTD)).then(|| self.u32(16).into())
    }

    /// What the entry takes up, given where its payload is.
    fn storage(self, position: u64) -> Storage {
        let stream = self.compressed_len().map(|bytes| Stream { key: position, bytes });
        let payload_bytes = stream.map_or(self.payload_len(), |stream| stream.bytes);
        let padding_bytes = self.payload_len().saturating_sub(payload_bytes);
        Storage { header_bytes: self.payload_start(), payload_bytes, padding_bytes, stream }
    }

    fn pack(self, payload: Bytes) -> Result<Packed, Cause> {
        let Some(stored_len) = self.compressed_len() else { return Ok(Packed::Stored(payload)) };
        let len = self.u64(56);
        let stored = payload.part(0, stored_len).ok_or_else(|| {
            let detail = format!("{stored_len} compressed bytes in a payload of {}", payload.len());
            Cause::corrupt("fatbin entry", detail)
        })?;
        Ok(match self.has(FLAG_ZSTD) {
            true => Packed::Zstd { frame: stored, len },
            false => Packed::Lz4 { block: stored, len },
        })
    }
}

/// The length of the fatbin that starts `bytes`, if it is whole and its first entry fits.
/// This tells a fatbin from the magic number in a program that merely reads fatbins.
pub(crate) fn extent(bytes: &[u8]) -> Option<usize> {
    let header_len = u64::from(u16::from_le_bytes(array_at(bytes, 6)?));
    let len = header_len.checked_add(u64::from_le_bytes(array_at(bytes, 8)?))?;
    let whole = bytes.get(..usize::try_from(len).ok()?)?;
    (header_len == HEADER_BYTES && entry_at(whole, header_len).is_ok()).then_some(whole.len())
}

/// Whether `bytes` start as only a real fatbin does, whole or not.
pub(crate) fn has_headers(bytes: &[u8]) -> bool {
    const ENTRY_VERSION: u16 = 0x101;
    let entry = EntryHeader(bytes.get(HEADER_BYTES as usize..).unwrap_or_default());
    [KIND_PTX, KIND_ELF, KIND_LTO, KIND_GROUP].contains(&entry.kind())
        && entry.u16(2) == ENTRY_VERSION
}

/// The images of the fatbins that lie back to back in `bytes`.
pub(crate) fn expand(bytes: &Bytes, origin: &Origin) -> Vec<Node> {
    let mut reader = Reader { origin, entries: 0, start: 0, nodes: Vec::new() };
    let mut position = 0;
    // Linkers pad between fatbins with zeros.
    while let Some(start) = after_zeros(bytes, position) {
        position = reader.fatbin(bytes, start).unwrap_or_else(|cause| {
            reader.nodes.push(Node::Failed(cause.at(origin)));
            next_whole_fatbin(bytes, start + 1)
        });
    }
    reader.nodes
}

fn next_whole_fatbin(bytes: &[u8], from: usize) -> usize {
    memchr::memmem::find_iter(&bytes[from..], MAGIC)
        .map(|found| from + found)
        .find(|&start| extent(&bytes[start..]).is_some())
        .unwrap_or(bytes.len())
}

/// The header of the entry at `offset`, once it and its payload are known to fit.
fn entry_at(bytes: &[u8], offset: u64) -> Result<EntryHeader<'_>, Cause> {
    let rest = bytes.get(offset as usize..).unwrap_or_default();
    let header_len = EntryHeader(rest).payload_start();
    let needed = header_len.saturating_add(EntryHeader(rest).payload_len());
    let needed = needed.max(ENTRY_HEADER_BYTES as u64);
    if needed > rest.len() as u64 {
        return Err(Cause::truncated("the fatbin entry", offset, needed, bytes));
    }
    if header_len < ENTRY_HEADER_BYTES as u64 {
        let detail = format!("a header of {header_len} bytes at offset {offset:#x}");
        return Err(Cause::corrupt("fatbin entry", detail));
    }
    Ok(EntryHeader(&rest[..header_len as usize]))
}

struct Reader<'walk> {
    origin: &'walk Origin,
    entries: u32,
    /// Of the fatbin that is being read.
    start: u64,
    nodes: Vec<Node>,
}

impl Reader<'_> {
    /// Reads the fatbin at `start` as far as it goes, and returns its end.
    fn fatbin(&mut self, section: &Bytes, start: usize) -> Result<usize, Cause> {
        let header = EntryHeader(&section[start..]);
        let start = start as u64;
        self.start = start;
        if (header.0.len() as u64) < HEADER_BYTES {
            return Err(Cause::truncated("the fatbin header", start, HEADER_BYTES, section));
        }
        let header_len = u64::from(header.u16(6));
        if !header.0.starts_with(MAGIC) || header_len < HEADER_BYTES {
            return Err(Cause::corrupt("fatbin", format!("no valid header at offset {start:#x}")));
        }
        let mut position = start + header_len;
        let end = position.saturating_add(header.u64(8));
        let bytes = section.clone().head(usize::try_from(end).unwrap_or(usize::MAX));
        self.nodes.push(Node::overhead(Overhead::Headers, header_len));
        while position < end {
            let entry = entry_at(&bytes, position)?;
            position += entry.payload_start();
            let payload = bytes.tail(position as usize).head(entry.payload_len() as usize);
            let storage = entry.storage(position);
            position += entry.payload_len();
            payload.release();
            match entry.pack(payload) {
                Ok(packed) if entry.kind() == KIND_GROUP => self.group(entry, packed, storage),
                packed => self.image(entry, packed, storage, None),
            }
        }
        Ok(bytes.len())
    }

    /// After its own header a group has a count, a table size, and a header per member.
    fn group(&mut self, header: EntryHeader<'_>, packed: Packed, whole: Storage) {
        let count = header.u32(ENTRY_HEADER_BYTES);
        let table = header.0.get(ENTRY_HEADER_BYTES + 8..).unwrap_or_default();
        if count as usize > table.len() / ENTRY_HEADER_BYTES {
            let detail = format!("{count} members in a table of {} bytes", table.len());
            let cause = Cause::corrupt("fatbin group", detail);
            return self.nodes.push(Node::Failed(cause.at(self.origin)));
        }
        let group = Group::new(packed);
        let members = table.chunks_exact(ENTRY_HEADER_BYTES).take(count as usize).map(EntryHeader);
        let header_bytes = ENTRY_HEADER_BYTES as u64;
        let own_bytes = whole.header_bytes - u64::from(count) * header_bytes;
        self.nodes.push(Node::overhead(Overhead::Headers, own_bytes));
        let shares = shares(whole.payload_bytes, members.clone().map(EntryHeader::payload_len));
        for (index, (member, payload_bytes)) in (0..).zip(members.zip(shares)) {
            let (start, len) = (member.payload_start(), member.payload_len());
            self.image(
                member,
                Ok(Packed::Member { group: group.clone(), start, len }),
                Storage { header_bytes, payload_bytes, padding_bytes: 0, ..whole },
                Some((index, Box::new(header.describe()))),
            );
        }
    }

    fn image(
        &mut self,
        header: EntryHeader<'_>,
        packed: Result<Packed, Cause>,
        storage: Storage,
        group: Option<(u32, Box<FatbinEntry>)>,
    ) {
        self.entries += 1;
        let origin = self.origin.join(Step::Entry(self.entries));
        let kind = match header.kind() {
            KIND_PTX => Ok(Kind::Ptx),
            KIND_ELF => Ok(Kind::Cubin),
            KIND_LTO => Ok(Kind::Lto),
            other => Err(Cause::Unsupported(format!("fatbin entry of unknown kind {other:#x}"))),
        };
        self.nodes.push(match (kind, packed) {
            (Ok(kind), Ok(packed)) => {
                let entry = Some(FatbinEntry { group, ..header.describe() });
                let (fatbin, object) = (Some(self.start), CodeObject::new(kind, origin, packed));
                Node::Found(CodeObject { entry, storage, fatbin, ..object })
            }
            (Err(cause), _) | (_, Err(cause)) => Node::Failed(cause.at(&origin)),
        });
    }
}
