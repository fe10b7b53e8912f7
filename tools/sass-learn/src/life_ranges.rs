//! Gets the registers that any word reads and writes from `nvdisasm -lrm narrow`.
//!
//! That listing exists only for cubins, so the words are written over the code of a long kernel.

use std::fmt::Write as _;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use isascope_model::{Access, Direction, Register, RegisterFile};
use isascope_sass_decode::word;
use object::{Object, ObjectSection};

use crate::nvdisasm::{NOP, Nvdisasm, instruction_line};

const KERNEL_LENGTH: usize = 6000;
/// `MOV R6, R3`. It ends each batch: if it has no marks, some word kept control from reaching it.
const SENTINEL: u128 = 0x000f_e200_0000_0f00_0000_0003_0006_7202;
const COLUMNS: [(&str, RegisterFile); 4] = [
    ("GPR", RegisterFile::R),
    ("PRED", RegisterFile::P),
    ("UGPR", RegisterFile::UR),
    ("UPRED", RegisterFile::UP),
];

/// A kernel to overwrite, and the program that reads it.
pub struct LifeRanges {
    nvdisasm: Nvdisasm,
    cubin: Vec<u8>,
    room: Range<usize>,
}

impl LifeRanges {
    /// Compiles the kernel with `ptxas`.
    pub fn new(nvdisasm: Nvdisasm, ptxas: &Path) -> Result<LifeRanges> {
        let folder = tempfile::tempdir()?;
        let (source, cubin) = (folder.path().join("chain.ptx"), folder.path().join("chain.cubin"));
        let steps = "fma.rn.f32 x, x, x, x;\n".repeat(KERNEL_LENGTH);
        let kernel = format!(
            ".version 6.0\n.target sm_70\n.address_size 64\n.entry chain(.param .u64 data) {{\n\
             .reg .u64 p; .reg .f32 x;\nld.param.u64 p, [data]; ld.f32 x, [p];\n{steps}st.f32 [p], x; ret; }}\n"
        );
        std::fs::write(&source, kernel)?;
        let mut command = Command::new(ptxas);
        command.args(["-arch", &nvdisasm.arch, "-o"]).args([&cubin, &source]);
        let output = command.output().with_context(|| format!("cannot run {}", ptxas.display()))?;
        ensure!(output.status.success(), "ptxas: {}", String::from_utf8_lossy(&output.stderr));

        let cubin = std::fs::read(cubin)?;
        let code = object::File::parse(&*cubin)?
            .section_by_name(".text.chain")
            .and_then(|s| s.file_range());
        let start = code.context("ptxas wrote no code")?.0 as usize;
        Ok(LifeRanges { nvdisasm, cubin, room: start..start + 16 * KERNEL_LENGTH })
    }

    /// The single registers that each word reads and writes, sorted; `None` where the program
    /// does not tell. A word that leaves the straight line must have a guard.
    pub fn accesses(&self, words: &[u128]) -> Result<Vec<Option<Vec<Access>>>> {
        let mut answers = vec![None; words.len()];
        let opcode = |at: &usize| word::opcode(words[*at]) & 0x1ff;
        let mut order: Vec<usize> = (0..words.len()).collect();
        order.sort_by_key(opcode);
        let mut batches: Vec<&[usize]> = order.chunks(KERNEL_LENGTH - 1).collect();
        while let Some(batch) = batches.pop() {
            if let Some(rows) = self.run(batch.iter().map(|&at| words[at]))? {
                batch.iter().zip(rows).for_each(|(&at, row)| answers[at] = row);
                continue;
            }
            // What the program cannot follow is a matter of opcode, so single words are not sought.
            let borders: Vec<usize> = (1..batch.len())
                .filter(|&at| opcode(&batch[at - 1]) != opcode(&batch[at]))
                .collect();
            if let Some(&middle) = borders.get(borders.len() / 2) {
                batches.extend([&batch[..middle], &batch[middle..]]);
            }
        }
        Ok(answers)
    }

    fn run(
        &self,
        words: impl ExactSizeIterator<Item = u128>,
    ) -> Result<Option<Vec<Option<Vec<Access>>>>> {
        let count = words.len();
        let mut cubin = self.cubin.clone();
        let code = words.chain([SENTINEL]).chain(std::iter::repeat(NOP));
        for (bytes, word) in cubin[self.room.clone()].chunks_mut(16).zip(code) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, cubin)?;
        let output = Command::new(&self.nvdisasm.program)
            .args(["-c", "-lrm", "narrow"])
            .arg(file.path())
            .output()?;
        let mut rows = vec![None; count + 1];
        for (offset, accesses) in parse(&String::from_utf8_lossy(&output.stdout)) {
            if let Some(row) = rows.get_mut(offset as usize / 16) {
                *row = Some(accesses);
            }
        }
        let reached_the_end = rows.pop().flatten().is_some_and(|marks| marks.len() == 2);
        Ok(reached_the_end.then_some(rows))
    }
}

/// The heading of one function's table in the listing, which says what each column stands for.
#[derive(Default)]
pub struct Columns {
    files: Vec<RegisterFile>,
    /// For each file, the number that its header spells downwards above each character.
    numbers: Vec<Vec<Option<u16>>>,
    is_complete: bool,
}

impl Columns {
    /// Takes the function's next line. For an instruction, returns its offset, and calls `visit`
    /// with each mark: `v` read, `^` written, `x` both, `:` live.
    pub fn read(&mut self, line: &str, mut visit: impl FnMut(Register, u8)) -> Option<u32> {
        let (text, table) = line.split_at(line.find("// |")?);
        let cells = table["// |".len()..].split('|');
        if let Some((offset, _)) = instruction_line(text) {
            self.is_complete = true;
            for ((cell, &file), numbers) in cells.zip(&self.files).zip(&self.numbers) {
                for (mark, number) in cell.bytes().zip(numbers).filter(|(mark, _)| *mark != b' ') {
                    number.iter().for_each(|&it| visit(Register { file, number: it.into() }, mark));
                }
            }
            return Some(offset);
        } else if self.files.is_empty() {
            let file = |cell: &str| Some(COLUMNS.iter().find(|(name, _)| *name == cell.trim())?.1);
            self.files = cells.filter_map(file).collect();
            self.numbers = vec![Vec::new(); self.files.len()];
        } else if !self.is_complete && text.trim().is_empty() {
            for (cell, numbers) in cells.zip(&mut self.numbers) {
                numbers.resize(cell.len(), None);
                for (digit, number) in
                    cell.bytes().zip(numbers).filter(|(digit, _)| digit.is_ascii_digit())
                {
                    *number = Some(number.unwrap_or(0) * 10 + u16::from(digit - b'0'));
                }
            }
        }
        None
    }
}

/// Reads the `-lrm narrow` listing of one function: each instruction's offset and marks.
pub fn parse(listing: &str) -> Vec<(u32, Vec<Access>)> {
    let mut columns = Columns::default();
    let row = |line| {
        let mut accesses = Vec::new();
        let offset = columns.read(line, |Register { file, number }, mark| {
            let directions = [(b'v', Direction::Read), (b'^', Direction::Write)].into_iter();
            let marked = directions.filter(|&(own, _)| mark == own || mark == b'x');
            accesses.extend(marked.map(|(_, direction)| Access::new(file, number, 1, direction)));
        })?;
        accesses.sort_unstable();
        Some((offset, accesses))
    };
    listing.lines().filter_map(row).collect()
}

/// Accesses as the oracle's cache holds them: `R4r UP0w`.
pub fn to_line(accesses: &[Access]) -> String {
    accesses.iter().fold(String::new(), |mut line, access| {
        let letter = if access.direction == Direction::Read { 'r' } else { 'w' };
        let _ = write!(line, "{}{}{letter} ", access.file.name(), access.first);
        line
    })
}

/// The reverse of [`to_line`].
pub fn from_line(line: &str) -> Vec<Access> {
    let access = |item: &str| {
        let (register, letter) = item.split_at(item.len() - 1);
        let direction = if letter == "r" { Direction::Read } else { Direction::Write };
        let in_file = |&(_, file): &(_, RegisterFile)| {
            Some((file, register.strip_prefix(file.name())?.parse().ok()?))
        };
        let (file, first) = COLUMNS.iter().find_map(in_file)?;
        Some(Access::new(file, first, 1, direction))
    };
    line.split_ascii_whitespace().filter_map(access).collect()
}
