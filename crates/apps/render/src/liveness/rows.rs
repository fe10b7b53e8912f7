//! A line for each instruction of a kernel: CSV, JSON, or rocRoller's `.live` format.
//!
//! A library has millions of these, so they are written without `fmt` and without allocating.
//! A test holds the JSON against the result's own.

use std::io;

use isascope_analysis::{Liveness, State};
use isascope_model::{Code, Register, RegisterFile};
use isascope_results::liveness::visit_live_in;
use isascope_results::places::{register_name, text_line};

use crate::csv::write_cell;
use crate::json::write_value;
use crate::number::write_decimal;

const CHUNK_BYTES: usize = 1 << 20;

/// Of CSV, without the kernel's id.
const USUAL_ROW_BYTES: usize = 64;

/// The symbols of `nvdisasm` and rocRoller.
pub fn symbol(state: State) -> u8 {
    match state {
        State::Live => b':',
        State::Read => b'v',
        State::Written => b'^',
        State::Both => b'x',
    }
}

/// The first line of CSV.
pub fn csv_heading(files: &[RegisterFile]) -> String {
    let names = files.iter().map(|file| format!(",{}", file.name()));
    format!("kernel,offset,instruction{}\n", String::from_iter(names))
}

fn count(liveness: &Liveness, file: RegisterFile, index: usize) -> u32 {
    liveness.counts(file).get(index).copied().unwrap_or(0)
}

/// Writes the rows of the kernel that is called `id`.
pub fn write_csv(
    out: &mut Vec<u8>,
    id: &str,
    code: &Code,
    liveness: &Liveness,
    files: &[RegisterFile],
) {
    let (listing, mut start) = (&code.listing, Vec::new());
    write_cell(&mut start, id);
    let has_quotes = listing.containing("\"").next().is_some();
    out.reserve(code.len() * (start.len() + USUAL_ROW_BYTES));
    for (index, instruction) in listing.code().iter().enumerate() {
        out.extend_from_slice(&start);
        out.push(b',');
        write_decimal(out, instruction.offset);
        out.push(b',');
        // A listing is printable ASCII, so only a quote or a leading sign needs care.
        match listing.text_bytes(instruction) {
            text @ [first @ (b'@' | b'A'..=b'z'), ..] if !has_quotes || !text.contains(&b'"') => {
                out.extend_from_slice(if *first == b'@' { b"\"'" } else { b"\"" });
                out.extend_from_slice(text);
                out.push(b'"');
            }
            _ => write_cell(out, listing.text(instruction)),
        }
        for &file in files {
            out.push(b',');
            write_decimal(out, count(liveness, file, index));
        }
        out.push(b'\n');
    }
}

/// Writes the items of `instructions`, and closes the kernel's. `flush` may empty `out` whenever
/// that is long.
pub fn write_json(
    out: &mut Vec<u8>,
    code: &Code,
    liveness: &Liveness,
    files: &[RegisterFile],
    mut flush: impl FnMut(&mut Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    // By file and number, each name in quotes and with a comma. Made when first needed.
    let slots = |&file| vec![Box::<[u8]>::default(); liveness.extent(file) as usize];
    let (mut names, mut rows) =
        (Vec::from_iter(RegisterFile::ALL.iter().map(slots)), liveness.rows());
    for index in 0..code.len() {
        out.extend_from_slice(if index == 0 { b"\n{\"offset\":" } else { b",\n{\"offset\":" });
        write_decimal(out, code.offset(index));
        out.extend_from_slice(b",\"line\":");
        write_value(out, &text_line(code, index));
        out.extend_from_slice(b",\"text\":");
        write_value(out, &code.text(index));
        out.extend_from_slice(b",\"live\":");
        for (position, &file) in files.iter().enumerate() {
            out.extend_from_slice(if position == 0 { b"{\"" } else { b",\"" });
            out.extend_from_slice(file.name().as_bytes());
            out.extend_from_slice(b"\":");
            write_decimal(out, count(liveness, file, index));
        }
        out.extend_from_slice(b"},\"live_in\":[");
        let mut last_start = out.len();
        let condition =
            visit_live_in(code, rows.at(index), |register @ Register { file, number }| {
                let name = &mut names[file as usize][number as usize];
                if name.is_empty() {
                    *name = quoted(&register_name(code, register));
                }
                if code.flow.names.is_empty() || out[last_start..] != **name {
                    last_start = out.len();
                    // A copy of fixed length is far quicker.
                    match **name {
                        [a, b, c, d, e] => out.extend_from_slice(&[a, b, c, d, e]),
                        [a, b, c, d, e, f] => out.extend_from_slice(&[a, b, c, d, e, f]),
                        [a, b, c, d, e, f, g] => out.extend_from_slice(&[a, b, c, d, e, f, g]),
                        _ => out.extend_from_slice(name),
                    }
                }
            });
        condition.iter().for_each(|name| out.extend_from_slice(&quoted(name)));
        out.pop_if(|last| *last == b',');
        out.extend_from_slice(b"]}");
        if out.len() > CHUNK_BYTES {
            flush(out)?;
        }
    }
    out.extend_from_slice(b"\n]}");
    Ok(())
}

fn quoted(name: &str) -> Box<[u8]> {
    let mut text = Vec::new();
    write_value(&mut text, &name);
    text.push(b',');
    text.into()
}

/// Writes a whole `.live` file for AMD's code. A dead register is shown as free.
pub fn write_rocroller(out: &mut Vec<u8>, code: &Code, liveness: &Liveness) {
    let all = [
        (RegisterFile::Agpr, "ACCVGPR"),
        (RegisterFile::Vgpr, "VGPR"),
        (RegisterFile::Sgpr, "SGPR"),
    ];
    let columns = all.map(|(file, name)| (file, name, liveness.extent(file) as usize));
    let columns = Vec::from_iter(columns.into_iter().filter(|(.., width)| *width > 0));
    for (_, name, width) in &columns {
        out.extend_from_slice(format!("{name:width$}|").as_bytes());
    }
    out.extend_from_slice(b"Instruction\n");
    let mut rows = liveness.rows();
    for index in 0..code.len() {
        let row = rows.at(index);
        for &(file, _, width) in &columns {
            let start = out.len();
            out.resize(start + width, b' ');
            row.visit(file, |number, state| out[start + number as usize] = symbol(state));
            out.push(b'|');
        }
        out.push(b' ');
        write_decimal(out, text_line(code, index).unwrap_or(index as u32 + 1));
        out.extend_from_slice(b". ");
        out.extend_from_slice(code.text(index).as_bytes());
        out.extend_from_slice(b";\n");
    }
}
