//! What LLVM says of words, for one processor and wave size.

use isascope_amdgpu_decode::{Generation, WaveSize, Words};
use rustc_hash::FxHashMap;

use crate::llvm::{Answer, Disassembler, Llvm};
use crate::reading::Reading;
use crate::{images, words};

/// The disassembler that a table must agree with.
pub struct Oracle {
    /// The disassembler itself.
    pub llvm: Disassembler,
    pub(crate) processor: String,
    pub(crate) generation: Generation,
    /// For each opcode, the one that stands for it.
    twins: Vec<u32>,
}

impl Oracle {
    /// `None` for a processor from before gfx8.
    pub fn new(llvm: Llvm, processor: &str, wave_size: WaveSize) -> Option<Self> {
        let generation = Generation::of(processor)?;
        let llvm = llvm.disassembler(processor, &Self::features(generation, wave_size));
        Some(Self { twins: twins(&llvm), llvm, processor: processor.to_owned(), generation })
    }

    /// The `--mattr` with which `llvm-objdump` prints the text that we want.
    pub fn features(generation: Generation, wave_size: WaveSize) -> String {
        let wave = match wave_size {
            _ if generation < Generation::Gfx10 => None,
            WaveSize::Wave32 => Some("+wavefrontsize32"),
            WaveSize::Wave64 => Some("+wavefrontsize64"),
        };
        let halves = (generation >= Generation::Gfx12).then_some("+real-true16");
        Vec::from_iter(wave.into_iter().chain(halves)).join(",")
    }

    /// Whether LLVM may print another value than the words hold. It takes the lanes of DPP8, and the
    /// constant of `v_fmamk` and its like, for the code of an operand if they are from 128 to 255.
    pub fn misprints(words: &Words, answer: &Answer) -> bool {
        let has_constant = has(answer, "mk_f") || has(answer, "ak_f");
        misprints_lanes(words, answer) || (has_constant && words[extra_word(words)] >> 7 == 1)
    }

    /// LLVM's answer, unless that is known to be at fault. Some faults can be put right.
    fn answer(&self, words: &Words) -> Option<Answer> {
        let answer = self.llvm.decode(words).filter(|_| !self.has_impossible_literal(words))?;
        let extra = extra_word(words);
        if misprints_lanes(words, &answer) {
            let mut answer = self.llvm.decode(&words::flipped(*words, 32 * extra + 29))?;
            answer.clear_last_lane();
            return Some(answer);
        }
        // By the same fault, it may take a DPP control for the code of the literal.
        let is_long = answer.size as usize > 4 * (extra + 1);
        (!(is_long && words[extra] >> 9 & 0xff == 0x7f && has(&answer, "quad_perm")))
            .then_some(answer)
    }

    /// Only the encodings of one word can have a literal of two, and a dual instruction of three
    /// words can have none. LLVM prints one all the same, at times from the instruction's own bits.
    fn has_impossible_literal(&self, words: &Words) -> bool {
        const WIDE_LITERAL: u32 = 254;
        let source = |word: usize, shift: u32| words[word] >> shift & 0x1ff;
        match words[0] >> 24 {
            _ if self.generation != Generation::Gfx125 => false,
            0xcf => [source(0, 0), source(1, 0)].iter().any(|source| source & !1 == WIDE_LITERAL),
            0xc8..=0xcb => [source(0, 0), source(1, 0)].contains(&WIDE_LITERAL),
            0xcc | 0xd4..=0xd7 => [0, 9, 18].map(|shift| source(1, shift)).contains(&WIDE_LITERAL),
            _ => false,
        }
    }

    pub(crate) fn read(&self, words: &Words) -> Option<Reading> {
        const SOPP: u32 = 0x17f;
        let answer = self.answer(words)?;
        let opcode = *self.twins.get(answer.opcode as usize)?;
        let reading = Reading::new(answer, opcode, words[0] >> 23 == SOPP)?;
        images::has_true_widths(&self.llvm, &self.processor, self.generation, words, &reading)
            .then_some(reading)
    }

    /// The reading, if a form with this identity could cover the words.
    pub(crate) fn read_as(&self, words: &Words, identity: u64) -> Option<Reading> {
        self.read(words).filter(|reading| reading.identity == identity)
    }
}

/// From gfx12 on, LLVM has a second opcode for each buffer instruction whose unused format is not 0.
fn twins(llvm: &Disassembler) -> Vec<u32> {
    let mut first = FxHashMap::default();
    let names = (0..).map_while(|opcode| Some((opcode, llvm.opcode_name(opcode)?)));
    names
        .map(|(opcode, name)| *first.entry(name.trim_end_matches("_format")).or_insert(opcode))
        .collect()
}

/// The index of the word that holds DPP's controls, or a constant.
fn extra_word(words: &Words) -> usize {
    if words[0] >> 30 == 3 { 2 } else { 1 }
}

fn has(answer: &Answer, part: &str) -> bool {
    answer.text().windows(part.len()).any(|window| window == part.as_bytes())
}

fn misprints_lanes(words: &Words, answer: &Answer) -> bool {
    words[extra_word(words)] >> 15 == 1 && has(answer, "dpp8:")
}
