//! How many registers a kernel needs as it goes, whoever worked that out.

/// A kernel's rows of code, and the registers in use at each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    /// The code, in order.
    pub rows: Vec<PressureRow>,
    /// The register files. Each of their series has a count for every row.
    pub files: Vec<FilePressure>,
}

/// An instruction, or whatever else a source counts registers at: a label, or several lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PressureRow {
    /// Bytes from the start of the kernel, if known.
    pub offset: Option<u32>,
    /// The line in the assembly text, if there is one.
    pub line: Option<u32>,
    /// The code.
    pub text: String,
}

/// The use of one register file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FilePressure {
    /// Such as `VGPR`.
    pub name: &'static str,
    /// What precedes a register's number, such as `v`.
    pub prefix: &'static str,
    /// At each row, the registers that are read, written or still needed later.
    pub live: Vec<u32>,
    /// Known only where the compiler has told.
    pub allocation: Option<Allocation>,
}

/// The registers that the compiler had handed out, live or not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Allocation {
    /// At each row, how many.
    pub count: Vec<u32>,
    /// At each row, the highest one's number plus one, or 0 if there is none.
    pub extent: Vec<u32>,
}

/// The greatest count of a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peak {
    /// The count, which is never 0.
    pub count: u32,
    /// The index of the first row that has it.
    pub first_row: usize,
    /// How many rows have it.
    pub rows: usize,
}

impl Peak {
    /// The peak of a series, unless no register is ever in use.
    pub fn of(series: &[u32]) -> Option<Self> {
        let count = series.iter().copied().max().filter(|&count| count > 0)?;
        let mut at_peak = (0..series.len()).filter(|&row| series[row] == count);
        Some(Self { count, first_row: at_peak.next()?, rows: 1 + at_peak.count() })
    }
}
