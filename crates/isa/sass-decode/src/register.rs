//! Register names, ready made so that printing one takes no branch.

use isascope_model::RegisterFile;

use crate::bits::{Halves, Run, ShortRun};

/// The name's bytes, and in the last byte how many there are.
pub(crate) type Name = [u8; 8];

/// The usual register fields: the file, and the number of bits.
const KINDS: [(RegisterFile, u8); 5] = [
    (RegisterFile::R, 8),
    (RegisterFile::UR, 6),
    (RegisterFile::UR, 8),
    (RegisterFile::P, 3),
    (RegisterFile::UP, 3),
];

/// The names for each kind, after a row of empty ones.
static NAMES: [[Name; 256]; 1 + KINDS.len()] = {
    let mut names = [[[0; _]; _]; _];
    let mut at = 0;
    while at < 256 * KINDS.len() {
        let ((file, width), number) = (KINDS[at / 256], at % 256);
        let is_constant = number + 1 == 1 << width;
        names[1 + at / 256][number] =
            name(file, if is_constant { None } else { Some(number as u16) });
        at += 1;
    }
    names
};

/// `None` is the file's constant register.
pub(crate) const fn name(file: RegisterFile, number: Option<u16>) -> Name {
    let (mut name, mut len, constant) = match file {
        RegisterFile::P => (*b"P       ", 1, b'T'),
        RegisterFile::UP => (*b"UP      ", 2, b'T'),
        RegisterFile::UR => (*b"UR      ", 2, b'Z'),
        _ => (*b"R       ", 1, b'Z'),
    };
    if let Some(number) = number {
        let mut unit = 10u16.pow((number | 1).ilog10());
        while unit > 0 {
            name[len] = b'0' + (number / unit % 10) as u8;
            (len, unit) = (len + 1, unit / 10);
        }
    } else {
        name[len] = constant;
        len += 1;
    }
    name[7] = len as u8;
    name
}

/// A register field of a usual kind. The default has an empty name for every word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlainRegister {
    run: ShortRun,
    row: u8,
}

impl PlainRegister {
    pub fn new(file: RegisterFile, run: Run) -> Option<PlainRegister> {
        let kind = KINDS.iter().position(|&kind| kind == (file, run.len))?;
        Some(PlainRegister { run: ShortRun::new(run)?, row: 1 + kind as u8 })
    }

    /// Its file and number, unless it is the constant one.
    #[inline]
    pub fn register(self, word: &Halves) -> Option<(RegisterFile, u16)> {
        let (&(file, width), number) =
            (KINDS.get(usize::from(self.row.wrapping_sub(1)))?, self.run.of(word));
        (number + 1 != 1 << width).then_some((file, number as u16))
    }

    #[inline]
    pub fn name(self, word: &Halves) -> Name {
        NAMES[usize::from(self.row)][self.run.of(word) % 256]
    }
}
