//! One instruction, and the state of each register at it.

use super::Problem;

/// A class of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Accumulation registers.
    Accvgpr,
    /// Vector registers.
    Vgpr,
    /// Scalar registers.
    Sgpr,
}

impl Class {
    /// In the order of rocRoller's columns.
    pub(super) const ALL: [Self; 3] = [Self::Accvgpr, Self::Vgpr, Self::Sgpr];

    /// The heading of its column.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accvgpr => "ACCVGPR",
            Self::Vgpr => "VGPR",
            Self::Sgpr => "SGPR",
        }
    }

    /// What precedes a register's number in assembly.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Accvgpr => "a",
            Self::Vgpr => "v",
            Self::Sgpr => "s",
        }
    }
}

/// What rocRoller emitted in one step: one line of assembly, several, or none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row<'text> {
    /// Where it starts in the assembly. Numbers may skip or repeat.
    pub line: u32,
    /// The assembly, with `;` for each line break.
    pub text: String,
    symbols: [&'text [u8]; Class::ALL.len()],
}

/// The registers of one class at one row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many are read, written or still needed later.
    pub live: u32,
    /// How many are not free.
    pub allocated: u32,
    /// The highest allocated one's number plus one, or 0 if there is none.
    pub extent: u32,
}

impl<'text> Row<'text> {
    /// `tail` is what follows the register columns: ` 6. v_mov_b32 v0, 0;`.
    pub(super) fn new(symbols: [&'text [u8]; 3], tail: &[u8]) -> Result<Self, Problem> {
        let tail = String::from_utf8_lossy(tail);
        let tail = tail.trim_start();
        let text = tail.trim_start_matches(|c: char| c.is_ascii_digit());
        let line = tail[..tail.len() - text.len()].parse().map_err(|_| Problem::NoLineNumber)?;
        let text = text.strip_prefix('.').unwrap_or(text).trim_start().to_owned();
        Ok(Self { line, text, symbols })
    }

    /// Fails if a register column holds anything but the six symbols.
    pub fn check_symbols(&self) -> Result<(), Problem> {
        let is_unknown = |symbol| !(is_live(symbol) | (symbol == b' ') | (symbol == b'_'));
        for (class, symbols) in Class::ALL.into_iter().zip(self.symbols) {
            // Counting is vectorised and searching is not, so search only when there is a find.
            if count(symbols, is_unknown) > 0
                && let Some(&symbol) = symbols.iter().find(|&&symbol| is_unknown(symbol))
            {
                return Err(Problem::UnknownSymbol { column: class.name(), symbol });
            }
        }
        Ok(())
    }

    /// The counts for a class, which are 0 if it has no column.
    pub fn usage(&self, class: Class) -> Usage {
        let symbols = self.symbols[class as usize];
        let extent = symbols.iter().rposition(|&symbol| symbol != b' ').map_or(0, |last| last + 1);
        Usage {
            live: count(symbols, is_live),
            allocated: count(symbols, |symbol| symbol != b' '),
            extent: extent as u32,
        }
    }

    /// The numbers of the registers whose values are needed on entry. One that is only written here
    /// counts as live, but is not among these.
    pub fn live_in(&self, class: Class) -> impl Iterator<Item = usize> + use<'text> {
        let symbols = self.symbols[class as usize];
        (0..symbols.len()).filter(|&number| matches!(symbols[number], b':' | b'v' | b'x'))
    }

    /// The numbers of the registers that count as live, each with whether it is only written here.
    pub fn live(&self, class: Class) -> impl Iterator<Item = (usize, bool)> + use<'text> {
        let symbols = self.symbols[class as usize].iter().enumerate();
        symbols
            .filter(|(_, symbol)| is_live(**symbol))
            .map(|(number, symbol)| (number, *symbol == b'^'))
    }

    /// The row without its blank lines and `//` lines, if anything is left. A `;` in a comment
    /// cannot be told from a line break, so what follows it stays.
    pub fn without_comments(self) -> Option<Self> {
        let is_code = |piece: &&str| {
            let piece = piece.trim_start();
            !piece.is_empty() && !piece.starts_with("//")
        };
        let text = Vec::from_iter(self.text.split(';').filter(is_code)).join(";");
        (!text.is_empty()).then_some(Self { text, ..self })
    }
}

/// Has no branch, so that [`count`] is vectorised.
fn is_live(symbol: u8) -> bool {
    (symbol == b':') | (symbol == b'^') | (symbol == b'v') | (symbol == b'x')
}

/// Sums in bytes, so that a vector holds as many sums as symbols.
fn count(symbols: &[u8], wanted: impl Fn(u8) -> bool) -> u32 {
    let in_chunk = |chunk: &[u8]| {
        chunk.iter().fold(0u8, |sum, &symbol| sum.wrapping_add(u8::from(wanted(symbol))))
    };
    symbols.chunks(128).map(|chunk| u32::from(in_chunk(chunk))).sum()
}
