//! The `.live` files that rocRoller writes with `ROCROLLER_KERNEL_ANALYSIS=1`.
//!
//! ```text
//! ACCVGPR|VGPR    |SGPR  |Instruction
//! ^___|v     : |  ::  | 6. v_accvgpr_write a0, v0;
//! ```
//!
//! A column has a symbol for each register: a space if it is free, `_` allocated but dead, `:` live,
//! `^` written, `v` read, `x` both. A class that the kernel never uses has no column. The text may
//! have bars of its own, so only the header tells where it starts.

mod error;
mod header;
mod row;

pub use error::{Error, Problem};
pub use header::Header;
pub use row::{Class, Row, Usage};

/// Reads a whole file, which must have a header and at least one row.
///
/// ```
/// use isascope_rocroller::live::{Class, read};
///
/// let rows = read(b"VGPR|Instruction\n^_v | 7. v_mov_b32 v0, v2;\n")?;
/// assert_eq!((rows[0].line, rows[0].usage(Class::Vgpr).live), (7, 2));
/// # Ok::<(), isascope_rocroller::live::Error>(())
/// ```
pub fn read(text: &[u8]) -> Result<Vec<Row<'_>>, Error> {
    let mut lines = lines(text);
    let (first, heading) = lines.next().ok_or(Problem::Empty.at(1))?;
    let header = Header::parse(heading).ok_or(Problem::NoHeader.at(first))?;
    let read_row = |(number, line)| {
        let row = header.row(line).and_then(|row| row.check_symbols().map(|()| row));
        row.map_err(|problem| problem.at(number))
    };
    let rows = lines.map(read_row).collect::<Result<Vec<_>, _>>()?;
    if rows.is_empty() { Err(Problem::NoRows.at(first)) } else { Ok(rows) }
}

/// The lines that are not blank, with their numbers from 1. LF, CRLF and CR all end a line.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let next_line = move || {
        let end = memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
        let (line, rest) = (!text.is_empty()).then(|| text.split_at(end))?;
        text = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        Some(line)
    };
    (1..).zip(std::iter::from_fn(next_line)).filter(|(_, line)| !line.trim_ascii_end().is_empty())
}
