//! The little that finding and cutting out an ELF image needs to know of it.

use isascope_model::Kind;
use object::Endianness;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};

use crate::Cause;
use crate::bytes::array_at;

pub(crate) const MAGIC: &[u8] = b"\x7fELF";

const EM_CUDA: u16 = 190;
const EM_AMDGPU: u16 = 224;

/// Section types of a relocatable cubin that have a size but, like `SHT_NOBITS`, no content:
/// `SHT_CUDA_GLOBAL`, `SHT_CUDA_LOCAL`, `SHT_CUDA_SHARED` and `SHT_CUDA_RESERVED_SHARED`.
const CUDA_NOBITS: [u32; 4] = [0x7000_0007, 0x7000_0009, 0x7000_000a, 0x7000_0015];

/// The kind of the image that starts `bytes`, if it is ELF for a GPU.
pub(crate) fn gpu_kind(bytes: &[u8]) -> Option<Kind> {
    match array_at(bytes, 18).filter(|_| bytes.starts_with(MAGIC)).map(u16::from_le_bytes)? {
        EM_CUDA => Some(Kind::Cubin),
        EM_AMDGPU => Some(Kind::Hsaco),
        _ => None,
    }
}

/// Whether `bytes` start with the header of a real image for a GPU, and not a program's template of one.
pub(crate) fn has_header(bytes: &[u8]) -> bool {
    let field = |offset| array_at(bytes, offset).map_or(0, u16::from_le_bytes);
    let has_sections =
        array_at::<8>(bytes, 40).is_some_and(|offset| offset != [0; 8]) && field(60) > 0;
    gpu_kind(bytes).is_some() && has_sections && (field(52) == 64 || field(58) == 64)
}

/// Whether an ELF header that names no GPU as its machine has a GPU's ABI all the same.
pub(crate) fn has_gpu_abi(bytes: &[u8]) -> bool {
    const CUDA_HSA_AND_PAL: [u8; 3] = [0x33, 0x40, 0x41];
    bytes.starts_with(MAGIC)
        && bytes.get(4) == Some(&2)
        && bytes.get(7).is_some_and(|abi| CUDA_HSA_AND_PAL.contains(abi))
}

/// The length of the 64-bit ELF image that starts `bytes`, or `None` if it is not all there.
pub(crate) fn extent(bytes: &[u8]) -> Option<usize> {
    let header = FileHeader64::<Endianness>::parse(bytes).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.section_headers(endian, bytes).ok()?;
    let segments = header.program_headers(endian, bytes).ok()?;
    if sections.is_empty() {
        return None;
    }
    let tables = [
        (header.e_shoff(endian), size_of_val(sections) as u64),
        (header.e_phoff(endian), size_of_val(segments) as u64),
    ];
    let contents = sections
        .iter()
        .filter(|section| !CUDA_NOBITS.contains(&section.sh_type(endian).0))
        .filter_map(|section| section.file_range(endian))
        .chain(segments.iter().map(|segment| segment.file_range(endian)));
    let end = contents.chain(tables).map(|(start, len)| start.saturating_add(len)).max()?;
    usize::try_from(end).ok().filter(|&end| end <= bytes.len())
}

/// The error for a 64-bit ELF file that ends before its section table does.
pub(crate) fn truncation(bytes: &[u8]) -> Option<Cause> {
    let header_len = size_of::<FileHeader64<Endianness>>();
    if bytes.starts_with(MAGIC) && bytes.len() < header_len {
        return Some(Cause::truncated("the ELF header", 0, header_len as u64, bytes));
    }
    let header = FileHeader64::<Endianness>::parse(bytes).ok()?;
    let endian = header.endian().ok()?;
    let start = header.e_shoff(endian);
    let len = u64::from(header.e_shnum(endian)) * u64::from(header.e_shentsize(endian));
    (start.saturating_add(len) > bytes.len() as u64)
        .then(|| Cause::truncated("the ELF section table", start, len, bytes))
}
