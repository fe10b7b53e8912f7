//! Bytes spilled, as `ptxas -v` counts them: the widths of the marked `STL` and `LDL`.

use isascope_model::Arch;

use crate::controls::has_wide_words;

/// By the field that prints as `.U8`, `.S8`, `.U16`, `.S16`, nothing, `.64` or `.128`.
const WIDTHS: [u64; 7] = [1, 1, 2, 2, 4, 8, 16];

/// What some spills move.
#[derive(Clone, Copy, Default)]
pub(crate) struct SpillBytes {
    /// To local memory, and from it.
    pub(crate) stored: u64,
    pub(crate) loaded: u64,
    /// To shared memory, which `ptxas -v` leaves out.
    pub(crate) stored_in_shared: u64,
}

/// That of the marked instructions before the first `inner` function, and that of them all. `None`
/// if one of them is of a form that is not known here.
pub(crate) fn bytes(
    code: &[u8],
    inner: &[(u32, String)],
    marked: &[u32],
    arch: Arch,
) -> [Option<SpillBytes>; 2] {
    let own_len = inner.iter().map(|(offset, _)| *offset as usize).min().unwrap_or(code.len());
    [&code[..own_len], code].map(|code| within(code, marked, arch))
}

fn within(code: &[u8], marked: &[u32], arch: Arch) -> Option<SpillBytes> {
    const STS: u64 = 0x188;
    const LDS: u64 = 0x184;
    let mut sum = SpillBytes::default();
    for rest in marked.iter().filter_map(|&offset| code.get(offset as usize..)) {
        let (opcode, [stl, ldl], width) = match rest {
            [] => continue,
            _ if has_wide_words(arch) => {
                let word = u128::from_le_bytes(*rest.first_chunk()?);
                (word as u64 & 0x1ff, [0x187, 0x183], (word >> 73) as usize)
            }
            _ => {
                let word = u64::from_le_bytes(*rest.first_chunk()?);
                (word >> 48 & !7, [0xef50, 0xef40], (word >> 48) as usize)
            }
        };
        let total = match opcode {
            _ if opcode == stl => &mut sum.stored,
            _ if opcode == ldl => &mut sum.loaded,
            STS => &mut sum.stored_in_shared,
            LDS => continue,
            _ => return None,
        };
        *total += WIDTHS.get(width & 7)?;
    }
    Some(sum)
}
