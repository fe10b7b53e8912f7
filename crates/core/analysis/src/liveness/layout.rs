//! Registers as bits. Each file has 64-bit words of its own, so that a word has one file to count for.

use isascope_model::{Access, Part, Register, RegisterFile};

use crate::dataflow::bits::each_bit;

const LOW_HALVES: u64 = 0x5555_5555_5555_5555;

#[derive(Clone, Copy, Debug, Default)]
struct Span {
    first_word: u32,
    words: u32,
    /// One more than the highest number that occurs.
    extent: u32,
    /// 1 if each register has a bit for each half, or else 0.
    shift: u32,
}

/// Which bit stands for which register.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    spans: [Span; RegisterFile::ALL.len()],
    /// The file of each word.
    files: Vec<RegisterFile>,
}

impl Layout {
    /// Room for all that the accesses name.
    pub(crate) fn new<'a>(accesses: impl Iterator<Item = &'a Access>) -> Self {
        let mut spans = [Span::default(); RegisterFile::ALL.len()];
        accesses.for_each(|access| {
            let span = &mut spans[access.file as usize];
            span.extent = span.extent.max(access.first + access.count);
            span.shift |= u32::from(access.part != Part::Whole);
        });
        let mut files = Vec::new();
        for (span, &file) in spans.iter_mut().zip(RegisterFile::ALL) {
            span.first_word = files.len() as u32;
            span.words = (span.extent << span.shift).div_ceil(64);
            files.resize(files.len() + span.words as usize, file);
        }
        Self { spans, files }
    }

    pub(crate) fn words(&self) -> usize {
        self.files.len()
    }

    #[inline]
    pub(crate) fn file_of(&self, word: usize) -> RegisterFile {
        self.files[word]
    }

    pub(super) fn words_of(&self, file: RegisterFile) -> std::ops::Range<usize> {
        let Span { first_word, words, .. } = self.spans[file as usize];
        first_word as usize..(first_word + words) as usize
    }

    pub(super) fn extent(&self, file: RegisterFile) -> u32 {
        self.spans[file as usize].extent
    }

    /// The words and bits of an access, as far as there is room for it.
    #[inline]
    pub(crate) fn bits(&self, access: &Access) -> impl Iterator<Item = (u32, u64)> + use<> {
        let Span { first_word, extent, shift, .. } = self.spans[access.file as usize];
        let mut start = access.first << shift;
        let end = (access.first + access.count).min(extent) << shift;
        let part = match access.part {
            Part::Whole => u64::MAX,
            Part::Low => LOW_HALVES,
            Part::High => !LOW_HALVES,
        };
        std::iter::from_fn(move || {
            let len = end.checked_sub(start).filter(|&len| len > 0)?.min(64 - start % 64);
            let bits = (first_word + start / 64, u64::MAX >> (64 - len) << (start % 64) & part);
            start += len;
            Some(bits)
        })
    }

    /// The word and bits of one register, if it occurs.
    pub(crate) fn bits_of(&self, register: Register) -> Option<(u32, u64)> {
        self.bits(&register.into()).next()
    }

    /// The same for any register. One that nothing names gets a bit past the last word.
    pub(crate) fn bits_or_spare(&self, register: Register) -> (u32, u64) {
        self.bits_of(register).unwrap_or((self.words() as u32, 1))
    }

    /// A set with the registers of the accesses.
    pub(super) fn set_of(&self, accesses: &[Access]) -> Vec<u64> {
        let mut set = vec![0; self.words()];
        for (word, bits) in accesses.iter().flat_map(|access| self.bits(access)) {
            set[word as usize] |= bits;
        }
        set
    }

    /// One bit for each register that has any.
    #[inline]
    fn folded(&self, word: usize, bits: u64) -> u64 {
        match self.spans[self.files[word] as usize].shift {
            0 => bits,
            _ => (bits | bits >> 1) & LOW_HALVES,
        }
    }

    /// All the bits of each register that has any.
    pub(super) fn whole(&self, word: usize, bits: u64) -> u64 {
        let folded = self.folded(word, bits);
        folded | folded << self.spans[self.files[word] as usize].shift
    }

    /// How many registers some bits of a word stand for.
    #[inline]
    pub(super) fn count(&self, word: usize, bits: u64) -> u32 {
        self.folded(word, bits).count_ones()
    }

    /// The registers that some bits of a word stand for.
    #[inline]
    pub(crate) fn registers(
        &self,
        word: usize,
        bits: u64,
    ) -> impl Iterator<Item = Register> + use<> {
        let file = self.files[word];
        let Span { first_word, shift, .. } = self.spans[file as usize];
        let first_bit = (word as u32 - first_word) * 64;
        each_bit(self.folded(word, bits))
            .map(move |bit| Register { file, number: (first_bit + bit as u32) >> shift })
    }
}
