//! One machine instruction.

/// An instruction's bits.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Encoding {
    /// Those past `len` mean nothing.
    bytes: [u8; MAX_BYTES],
    len: u8,
}

/// The length of AMD's longest image instructions.
const MAX_BYTES: usize = 20;

impl PartialEq for Encoding {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl std::hash::Hash for Encoding {
    fn hash<Hasher: std::hash::Hasher>(&self, hasher: &mut Hasher) {
        self.bytes().hash(hasher);
    }
}

impl Encoding {
    pub(crate) const EMPTY: Self = Self { bytes: [0; MAX_BYTES], len: 0 };

    /// A 128-bit instruction.
    pub fn from_u128(word: u128) -> Self {
        Self::from_start_of(&word.to_le_bytes(), 16)
    }

    /// A 64-bit instruction.
    pub fn from_u64(word: u64) -> Self {
        Self::from_start_of(&word.to_le_bytes(), 8)
    }

    /// The instruction in the first `len` bytes of some code.
    #[doc(hidden)]
    #[inline]
    pub fn from_start_of(code: &[u8], len: usize) -> Self {
        let mut encoding = Self::EMPTY;
        encoding.fill(code, len);
        encoding
    }

    #[inline]
    pub(crate) fn fill(&mut self, code: &[u8], len: usize) {
        // A copy of fixed length is far quicker.
        match code.first_chunk() {
            Some(bytes) => self.bytes = *bytes,
            None => self.bytes[..code.len()].copy_from_slice(code),
        }
        self.len = len.min(MAX_BYTES) as u8;
    }

    /// The bytes in memory order. Empty if the input was text without them.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    /// The number of bytes.
    #[doc(hidden)]
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "it only saves a check in hot loops")]
    pub fn len(&self) -> usize {
        self.len.into()
    }

    /// The first eight bytes, of which any past its end mean nothing.
    #[doc(hidden)]
    #[inline]
    pub fn first_bytes(&self) -> [u8; 8] {
        std::array::from_fn(|at| self.bytes[at])
    }
}

/// The scheduling decisions that a compiler stores in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Controls {
    /// The scoreboards to wait for before issuing, one bit each.
    pub wait_mask: u8,
    /// The scoreboard that is held until the sources have been read.
    pub read_scoreboard: Option<u8>,
    /// The scoreboard that is held until the result has been written.
    pub write_scoreboard: Option<u8>,
    /// Whether the scheduler is asked to prefer another warp next.
    pub yields: bool,
    /// Cycles before this warp's next instruction may issue.
    pub stall: u8,
}

/// One instruction of a [`Listing`](crate::Listing), which holds its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction {
    /// Bytes from the start of the kernel. PTX has no bytes, so there it counts instructions.
    pub offset: u32,
    /// Its bits.
    pub encoding: Encoding,
    /// Its scheduling controls, if the architecture has them and the bits are known.
    pub controls: Option<Controls>,
    /// The offset that its last operand names, if that operand is a place in this kernel.
    pub target: Option<u32>,
    /// Whether no decoder accounts for it. Its text then starts with `.unknown`.
    pub is_unknown: bool,
    /// Whether the vendor's tool prints a space between the text and its closing `;`.
    pub spaced_terminator: bool,
    /// A decoder's number for the instructions that differ from it only in their operands' values.
    #[doc(hidden)]
    pub shape: Option<std::num::NonZeroU16>,
    pub(crate) text_start: u32,
    pub(crate) text_end: u32,
}

impl Instruction {
    /// An instruction of which only the place and the bits are known so far.
    #[inline]
    pub const fn new(offset: u32, encoding: Encoding) -> Self {
        Self {
            offset,
            encoding,
            controls: None,
            target: None,
            is_unknown: false,
            spaced_terminator: true,
            shape: None,
            text_start: 0,
            text_end: 0,
        }
    }

    /// The length of its text.
    #[doc(hidden)]
    #[inline]
    pub fn text_len(&self) -> usize {
        self.text_end.wrapping_sub(self.text_start) as usize
    }
}

const _: () = assert!(size_of::<Instruction>() <= 52, "libraries hold millions of these");
