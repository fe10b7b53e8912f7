//! Sets of NVIDIA's registers, as bits and as text such as `R1 R4-7 P0`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use isascope_model::{Access, Direction, Register, RegisterFile};

pub const FILES: [RegisterFile; 4] =
    [RegisterFile::R, RegisterFile::P, RegisterFile::UR, RegisterFile::UP];

/// Four words for each file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Set([u64; 16]);

impl Set {
    pub fn insert(&mut self, Register { file, number }: Register) {
        self.0[4 * file as usize + number as usize / 64] |= 1 << (number % 64);
    }

    pub fn count(&self, file: RegisterFile) -> u32 {
        self.0[4 * file as usize..][..4].iter().map(|word| word.count_ones()).sum()
    }

    pub fn without(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own &= !other);
        self
    }

    pub fn registers(self) -> impl Iterator<Item = Register> {
        (0..).zip(self.0).flat_map(|(word, bits): (u32, u64)| {
            let left = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
            left.take_while(|&bits| bits != 0).map(move |bits| Register {
                file: FILES[word as usize / 4],
                number: word % 4 * 64 + bits.trailing_zeros(),
            })
        })
    }

    pub fn accesses(self, direction: Direction) -> impl Iterator<Item = Access> {
        self.registers().map(move |it| Access::new(it.file, it.number, 1, direction))
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = Vec::from_iter(self.registers());
        for (at, run) in
            all.chunk_by(|a, b| a.file == b.file && a.number + 1 == b.number).enumerate()
        {
            write!(f, "{}{}{}", if at == 0 { "" } else { " " }, run[0].file.name(), run[0].number)?;
            if let [_, .., last] = run {
                write!(f, "-{}", last.number)?;
            }
        }
        Ok(())
    }
}

impl FromStr for Set {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut set = Self::default();
        for run in text.split_ascii_whitespace() {
            let in_file = |file: RegisterFile| Some((file, run.strip_prefix(file.name())?));
            let (file, numbers) = FILES.into_iter().find_map(in_file).context("no such file")?;
            let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
            for number in first.parse::<u8>()?..=last.parse()? {
                set.insert(Register { file, number: number.into() });
            }
        }
        Ok(set)
    }
}
