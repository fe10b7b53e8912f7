//! The forms of one processor at one wave size.

use std::sync::OnceLock;

use isascope_model::{Access, RegisterFile};
use rustc_hash::FxHashMap;

use crate::bits::{joined, parse_words};
use crate::cells::{split, split_once};
use crate::encoding::{OpcodeBits, PREFIX_BITS};
use crate::processors::PROCESSORS;
use crate::{Banks, Facts, Fit, Generation, Role, Shape, Words, library};

/// The threads in a wave. It is not in the instructions, but decides how wide their masks are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveSize {
    /// 32, which exists from gfx10 on.
    Wave32,
    /// 64.
    Wave64,
}

/// An opcode with one layout of operands.
#[derive(Debug)]
pub struct Form {
    /// With its suffix, such as `v_add_f32_e32`. For a dual instruction, that of the first half.
    pub mnemonic: &'static str,
    /// Its fixed bits. Those that are neither here nor in a field are ignored.
    pub mask: Words,
    /// Their value.
    pub value: Words,
    /// The mnemonic with whatever follows it in the table, for a copy of fixed length.
    padded: Option<&'static [u8; 32]>,
    shape_name: &'static str,
    shape: OnceLock<Option<&'static Shape>>,
}

impl Form {
    /// Reads `KEY COLUMNS MNEMONIC VALUE/MASK SHAPE`, if the form is in a column.
    fn parse(line: &'static str, column: usize) -> Option<Self> {
        let marks = line.get("00000000\t".len()..)?;
        marks.as_bytes().get(column).filter(|&&mark| mark != b'.')?;
        let rest = split_once(marks, b'\t')?.1;
        let mut cells = split(rest, b'\t');
        let (mnemonic, (value, mask)) = (cells.next()?, split_once(cells.next()?, b'/')?);
        Some(Self {
            mnemonic,
            value: parse_words(value)?,
            padded: rest.as_bytes().first_chunk().filter(|padded| mnemonic.len() <= padded.len()),
            mask: parse_words(mask)?,
            shape_name: cells.next()?,
            shape: OnceLock::new(),
        })
    }

    /// Its operands and modifiers. `None` only if the tables are damaged.
    #[inline]
    pub fn shape(&self) -> Option<&'static Shape> {
        *self.shape.get_or_init(|| library::shape(self.shape_name))
    }

    #[inline]
    fn has_bits_of(&self, words: &Words) -> bool {
        joined(words) & joined(&self.mask) == joined(&self.value)
    }

    #[inline]
    fn write_mnemonic(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.mnemonic.len();
        match self.padded {
            Some(padded) => out.extend_from_slice(padded),
            None => out.extend_from_slice(self.mnemonic.as_bytes()),
        }
        out.truncate(end);
    }
}

/// The forms of all the words with one prefix, by their opcode bits.
#[derive(Debug)]
struct Prefix {
    opcode: OpcodeBits,
    buckets: Box<[OnceLock<Box<[Form]>>]>,
}

/// Decodes the code of one processor.
#[derive(Debug)]
pub struct Table {
    generation: Generation,
    wave_size: WaveSize,
    /// Its place among the marks in a form's line.
    column: usize,
    prefixes: Box<[OnceLock<Box<Prefix>>; 1 << PREFIX_BITS]>,
    by_mnemonic: OnceLock<FxHashMap<&'static str, Vec<Form>>>,
}

/// Words that a table accounts for.
#[derive(Clone, Copy, Debug)]
pub struct Decoded<'table> {
    /// Their form.
    pub form: &'table Form,
    /// Their length, and whether they are legal.
    pub fit: Fit,
    /// False if other words after them could have made them part of a longer instruction.
    pub stands_alone: bool,
    shape: &'static Shape,
    wave_size: WaveSize,
}

impl Table {
    /// The names of the processors that there are tables for.
    pub fn processors() -> impl Iterator<Item = &'static str> {
        PROCESSORS.iter().map(|(name, ..)| *name)
    }

    /// The table of a processor such as `gfx90a`. One with a single wave size ignores `wave_size`.
    pub fn for_processor(name: &str, wave_size: WaveSize) -> Option<&'static Self> {
        const COLUMNS: usize = 32;
        static TABLES: [[OnceLock<Table>; COLUMNS]; Generation::ALL.len()] =
            [const { [const { OnceLock::new() }; COLUMNS] }; Generation::ALL.len()];
        // LLVM has dropped these, which have the instructions of their successor.
        let name = if matches!(name, "gfx940" | "gfx941") { "gfx942" } else { name };
        let generation = Generation::of(name)?;
        let wave_size = match generation {
            Generation::Gfx8 | Generation::Gfx9 => WaveSize::Wave64,
            Generation::Gfx125 => WaveSize::Wave32,
            _ => wave_size,
        };
        let &(_, narrow, wide) = PROCESSORS.iter().find(|(known, ..)| *known == name)?;
        let column = if wave_size == WaveSize::Wave32 { narrow } else { wide };
        Some(TABLES[generation as usize].get(column)?.get_or_init(|| Self {
            generation,
            wave_size,
            column,
            prefixes: Box::new([const { OnceLock::new() }; _]),
            by_mnemonic: OnceLock::new(),
        }))
    }

    /// The generation of its processor.
    pub fn generation(&self) -> Generation {
        self.generation
    }

    /// The wave size that it decodes for.
    pub fn wave_size(&self) -> WaveSize {
        self.wave_size
    }

    /// Decodes the instruction that `code` starts with. Appends its text as `llvm-objdump` prints
    /// it, but only if it is known and legal.
    #[inline]
    pub fn decode(&self, code: &[u8], out: &mut Vec<u8>) -> Option<Decoded<'_>> {
        let (words, start, mut illegal) = (words_of(code), out.len(), None);
        let bucket = self.bucket(words[0]);
        // Only the forms of four words come before shorter ones.
        let stands_alone = bucket.first()?.mask[3] == 0;
        for form in bucket.iter().filter(|form| form.has_bits_of(&words)) {
            let shape = form.shape()?;
            form.write_mnemonic(out);
            let fit = shape.write(&words, out).filter(|fit| fit.len <= code.len());
            let decoded =
                |fit| Decoded { form, fit, stands_alone, shape, wave_size: self.wave_size };
            if let Some(fit) = fit.filter(|fit| fit.is_legal) {
                return Some(decoded(fit));
            }
            out.truncate(start);
            illegal = illegal.or(fit.map(decoded));
        }
        illegal
    }

    #[inline]
    fn bucket(&self, word: u32) -> &[Form] {
        let prefix = word >> (32 - PREFIX_BITS);
        let Prefix { opcode, buckets } = &**self.prefixes[prefix as usize].get_or_init(|| {
            let opcode = self.generation.opcode_bits(prefix);
            let buckets = (0..1 << opcode.count).map(|_| OnceLock::new()).collect();
            Box::new(Prefix { opcode, buckets })
        });
        buckets[((word & opcode.mask) >> opcode.shift) as usize]
            .get_or_init(|| self.read_bucket(word))
    }

    #[cold]
    fn read_bucket(&self, word: u32) -> Box<[Form]> {
        let key = format!("{:08x}", word & self.generation.key_mask(word));
        let lines = library::forms_from(self.generation, &key);
        let lines = lines.take_while(|line| line.starts_with(&key));
        lines.filter_map(|line| Form::parse(line, self.column)).collect()
    }

    /// Every form, under its mnemonic.
    pub fn forms(&self) -> &FxHashMap<&'static str, Vec<Form>> {
        self.by_mnemonic.get_or_init(|| {
            let mut forms: FxHashMap<_, Vec<_>> = FxHashMap::default();
            let lines = library::forms_from(self.generation, "0");
            for form in lines.filter_map(|line| Form::parse(line, self.column)) {
                forms.entry(form.mnemonic).or_default().push(form);
            }
            forms
        })
    }
}

#[inline]
fn words_of(code: &[u8]) -> Words {
    match code.first_chunk::<{ size_of::<Words>() }>() {
        Some(bytes) => std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at])),
        None => {
            let whole = code.as_chunks().0;
            std::array::from_fn(|at| whole.get(at).copied().map_or(0, u32::from_le_bytes))
        }
    }
}

impl Decoded<'_> {
    /// What it does besides what its operands show.
    pub fn facts(&self) -> &'static Facts {
        &self.shape.facts
    }

    /// For a branch or call that starts `code`: the bytes from its own start to its target.
    #[inline]
    pub fn displacement(&self, code: &[u8]) -> Option<i64> {
        let distance = code.first_chunk().filter(|_| self.shape.facts.is_relative)?;
        Some(4 + 4 * i64::from(i16::from_le_bytes(*distance)))
    }

    /// Appends its text again, with the true names of the registers that are in other banks.
    pub fn write_banked(&self, code: &[u8], banks: Banks, out: &mut Vec<u8>) {
        let words = words_of(code);
        out.extend_from_slice(self.form.mnemonic.as_bytes());
        self.shape.write_with(&words, out, |field, out| {
            banks.comment(field.role.bank, field.text(&words).unwrap_or_default(), out)
        });
    }

    /// The role of each operand that names a register or `null`, in the text's order. One that has
    /// no bits, such as `vcc`, is neither read nor written here, as it is among the [`Facts`].
    pub fn roles(&self, code: &[u8]) -> Vec<Role> {
        self.shape.roles(&words_of(code))
    }

    /// Appends the registers that the instruction at the start of `code` reads and writes. Returns
    /// false if there may be others.
    pub fn accesses(&self, code: &[u8], banks: Banks, out: &mut Vec<Access>) -> bool {
        let is_known = self.fit.is_legal && self.shape.accesses(&words_of(code), banks, out);
        if self.fit.is_legal && self.wave_size == WaveSize::Wave32 {
            // LLVM lists whole masks whatever the wave size, but only `s_…_b64` uses their high halves.
            let implicit = out.len() - self.shape.facts.implicit.len();
            let is_mask = |access: &&mut Access| {
                matches!(access.file, RegisterFile::Vcc | RegisterFile::Exec)
            };
            if !(self.form.mnemonic.starts_with("s_") && self.form.mnemonic.ends_with("_b64")) {
                out[implicit..].iter_mut().filter(is_mask).for_each(|access| access.count = 1);
            }
        }
        is_known
    }
}
