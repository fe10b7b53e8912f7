//! Where each generation keeps its opcodes, after AMD's instruction set references.
//!
//! This only sorts words into buckets. A bit that is no part of an opcode does no harm here.

/// Processors whose encodings have one layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "they are AMD's names")]
pub enum Generation {
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
    Gfx125,
}

/// The bits that an encoding's opcode lies within.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OpcodeBits {
    pub(crate) shift: u8,
    pub(crate) count: u8,
    /// Those of them that do belong to it, in their place in the word.
    pub(crate) mask: u32,
}

/// The top bits of the first word that tell an encoding.
pub(crate) const PREFIX_BITS: u32 = 9;
const PREFIX_SHIFT: u32 = 32 - PREFIX_BITS;

impl Generation {
    /// All of them, the oldest first.
    pub const ALL: [Self; 6] =
        [Self::Gfx8, Self::Gfx9, Self::Gfx10, Self::Gfx11, Self::Gfx12, Self::Gfx125];

    /// The generation of a processor, such as `gfx90a` or `gfx11-generic`, from gfx8 on.
    pub fn of(processor: &str) -> Option<Self> {
        let name = processor.strip_prefix("gfx")?;
        let major = match name.split_once('-') {
            Some((major, _)) => major,
            None => name.get(..name.len().checked_sub(2)?)?,
        };
        Some(match major {
            "8" => Self::Gfx8,
            "9" => Self::Gfx9,
            "10" => Self::Gfx10,
            "11" => Self::Gfx11,
            "12" if name.starts_with("125") => Self::Gfx125,
            "12" => Self::Gfx12,
            _ => return None,
        })
    }

    /// The name of its file of forms.
    pub fn name(self) -> &'static str {
        ["gfx8", "gfx9", "gfx10", "gfx11", "gfx12", "gfx125"][self as usize]
    }

    /// The bits of a first word that select its bucket of forms.
    pub fn key_mask(self, word: u32) -> u32 {
        let bits = |high: u32, low: u32| (u32::MAX >> (31 - high)) & (u32::MAX << low);
        let from = |low| bits(31, low);
        match word >> 23 {
            0x0fc..=0x0ff => from(25) | bits(16, 9), // VOP1
            0x0f8..=0x0fb => from(17),               // VOPC
            0x000..=0x0f7 => from(25),               // VOP2
            0x17d => from(23) | bits(15, 8),         // SOP1
            0x17e | 0x17f => from(16),               // SOPC, SOPP
            0x100..=0x17c => from(23),               // SOP2, SOPK
            _ => {
                from(26)
                    | match (self, word >> 26) {
                        (Self::Gfx8 | Self::Gfx9, 0x30) => bits(25, 18), // SMEM
                        (Self::Gfx8 | Self::Gfx9, 0x34) => bits(25, 16), // VOP3, VOP3P
                        (Self::Gfx8 | Self::Gfx9, 0x35) | (Self::Gfx10, 0x32) => bits(17, 16), // VINTRP
                        (Self::Gfx8 | Self::Gfx9, 0x36) => bits(24, 17),                       // DS
                        (Self::Gfx9 | Self::Gfx10, 0x37) => bits(24, 18) | bits(15, 14), // FLAT
                        (Self::Gfx8 | Self::Gfx9, 0x37 | 0x38 | 0x3c) => bits(24, 18), // FLAT, MUBUF, MIMG
                        (Self::Gfx8 | Self::Gfx9 | Self::Gfx11, 0x3a) => bits(18, 15), // MTBUF
                        (Self::Gfx8 | Self::Gfx9, _) => 0,
                        (_, 0x32) => bits(25, 17), // VOPD
                        (Self::Gfx125, 0x33) if word >> 24 == 0xcf => bits(25, 12), // VOPD3
                        (_, 0x33) if word >> 24 == 0xce => bits(25, 24) | bits(21, 20), // LDSDIR
                        (_, 0x33 | 0x35) => bits(25, 16), // VOP3P, VINTERP, VOP3
                        (_, 0x36) => bits(25, 18), // DS
                        (Self::Gfx10, 0x3a) => bits(18, 16), // MTBUF
                        (Self::Gfx10, 0x3c) => bits(24, 18), // MIMG
                        (Self::Gfx11, 0x37) => bits(24, 16), // FLAT
                        (Self::Gfx10 | Self::Gfx11, 0x38 | 0x3c | 0x3d) => bits(25, 18), // MUBUF, MIMG, SMEM
                        (Self::Gfx10 | Self::Gfx11, _) => 0,
                        (_, 0x31 | 0x34 | 0x39) => bits(21, 14), // VBUFFER, VIMAGE, VSAMPLE
                        (_, 0x3b) => bits(25, 24) | bits(21, 14), // VFLAT
                        (_, 0x3d) => bits(20, 13),               // SMEM
                        _ => 0,
                    }
            }
        }
    }

    /// The bits below a prefix that belong to the key.
    pub(crate) fn opcode_bits(self, prefix: u32) -> OpcodeBits {
        match self.key_mask(prefix << PREFIX_SHIFT) & ((1 << PREFIX_SHIFT) - 1) {
            0 => OpcodeBits::default(),
            mask => {
                let shift = mask.trailing_zeros();
                let count = 32 - mask.leading_zeros() - shift;
                OpcodeBits { shift: shift as u8, count: count as u8, mask }
            }
        }
    }

    /// Every key, in order.
    pub fn keys(self) -> Vec<u32> {
        let of_prefix = |prefix: u32| {
            let OpcodeBits { shift, count, .. } = self.opcode_bits(prefix);
            (0..1 << count).map(move |opcode: u32| prefix << PREFIX_SHIFT | opcode << shift)
        };
        let words = (0..1 << PREFIX_BITS).flat_map(of_prefix);
        words.filter(|&word| word & self.key_mask(word) == word).collect()
    }
}
