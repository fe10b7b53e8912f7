//! The counts that a compiler recorded, as in rocRoller's `.live` file.

use std::io;

use isascope_model::{FilePressure, Peak, Pressure};
use isascope_results::liveness::PerFile;
use isascope_results::table::Table;
use isascope_results::words::counted;
use schemars::JsonSchema;
use serde::Serialize;

use super::chart;
use crate::document::{Document, Format};
use crate::paint::Tone;
use crate::{csv, json};

/// The kernel of a `.live` file.
#[derive(Default, Serialize, JsonSchema)]
pub struct RecordedKernel<'a> {
    /// `gemm@unknown` for `gemm.s.live`.
    id: &'a str,
    /// Always null, as the file names no kernel.
    name: Option<&'a str>,
    /// Always null.
    demangled: Option<&'a str>,
    /// Always null, as the file names no GPU.
    arch: Option<&'a str>,
    /// The file's path.
    origin: &'a str,
    /// The peaks of `VGPR`, `AGPR` and `SGPR`.
    peaks: PerFile<RecordedPeak>,
    /// Each row of the file.
    #[schemars(with = "Vec<RecordedRow<'static>>")]
    instructions: [(); 0],
}

/// The greatest counts of one register file in a `.live` file.
#[derive(Serialize, JsonSchema)]
struct RecordedPeak {
    /// The most live registers.
    live: u32,
    /// The position of the first row that has so many, from 0.
    index: Option<usize>,
    /// That row's line in the assembly.
    line: Option<u32>,
    /// The most allocated registers.
    allocated: Option<u32>,
    /// The number of the highest allocated register, plus one.
    max_allocated: Option<u32>,
}

/// A row of a `.live` file.
#[derive(Serialize, JsonSchema)]
struct RecordedRow<'a> {
    /// Always null, as the file has no offsets.
    offset: Option<u32>,
    /// Its line in the assembly.
    line: Option<u32>,
    /// Its text, with `;` for each line break.
    text: &'a str,
    /// The live registers of each register file.
    live: PerFile<u32>,
    /// The allocated registers of each register file.
    allocated: PerFile<Option<u32>>,
    /// For each register file, the number of the highest allocated register, plus one.
    max_allocated: PerFile<Option<u32>>,
    /// The registers whose value from before the row is needed, such as `v0`.
    #[schemars(with = "Vec<String>")]
    live_in: [(); 0],
}

/// Writes one kernel, whose name and architecture are not known. `live_in` gives a row's registers,
/// each as a prefix that needs no escaping, and a number.
pub fn write<Registers: Iterator<Item = (&'static str, usize)>>(
    document: &mut Document<'_>,
    (id, origin): (&str, &str),
    pressure: &Pressure,
    live_in: impl Fn(usize) -> Registers,
) -> io::Result<()> {
    document.begin("kernels", None)?;
    let (mut out, layout) = (Vec::new(), document.layout);
    match document.format {
        Format::Text => {
            let (screen, rows) = (&mut layout.on(&mut out), counted(pressure.rows.len(), "row"));
            screen.parts(&[(Tone::Strong, origin), (Tone::Plain, &format!(": {rows}"))]);
            for file in &pressure.files {
                screen.blank();
                chart::write(screen, file, |index| pressure.rows[index].clone());
            }
        }
        // Register names make it large, so it is written a row at a time.
        Format::Json => {
            write_json_start(&mut out, id, origin, pressure);
            for index in 0..pressure.rows.len() {
                write_json_row(&mut out, pressure, index, live_in(index));
                document.write(&out)?;
                out.clear();
            }
            out.extend_from_slice(b"\n]}");
        }
        _ => out = csv::whole(&table(id, pressure)),
    }
    document.write(&out)
}

/// Each row's place and text, the live counts, and then the allocation where it is known.
fn table(id: &str, Pressure { rows, files }: &Pressure) -> Table {
    let indices = Vec::from_iter(0..rows.len());
    let mut table = Table::of(&indices)
        .column("kernel", |_| id)
        .column("offset", |&at| rows[at].offset)
        .column("instruction", |&at| rows[at].text.replace('\t', " "));
    table = files.iter().fold(table, |table, file| table.column(file.name, |&at| file.live[at]));
    for (name, allocation) in files.iter().filter_map(|it| Some((it.name, it.allocation.as_ref()?)))
    {
        table = table
            .column(format!("{name}_allocated"), |&at| allocation.count[at])
            .column(format!("{name}_max_allocated"), |&at| allocation.extent[at]);
    }
    table.column("line", |&at| rows[at].line).finish()
}

fn write_json_start(out: &mut Vec<u8>, id: &str, origin: &str, pressure: &Pressure) {
    let peaks = per_file(pressure, |file| {
        let greatest = |series: &[u32]| Peak::of(series).map_or(0, |peak| peak.count);
        let index = Peak::of(&file.live).map(|peak| peak.first_row);
        RecordedPeak {
            live: greatest(&file.live),
            index,
            line: index.and_then(|index| pressure.rows[index].line),
            allocated: file.allocation.as_ref().map(|all| greatest(&all.count)),
            max_allocated: file.allocation.as_ref().map(|all| greatest(&all.extent)),
        }
    });
    json::write_item(out, &RecordedKernel { id, origin, peaks, ..RecordedKernel::default() });
    out.truncate(out.len() - "]}".len());
}

fn write_json_row(
    out: &mut Vec<u8>,
    pressure: &Pressure,
    index: usize,
    live_in: impl Iterator<Item = (&'static str, usize)>,
) {
    let row = &pressure.rows[index];
    let item = RecordedRow {
        offset: row.offset,
        line: row.line,
        text: &row.text,
        live: per_file(pressure, |file| file.live[index]),
        allocated: per_file(pressure, |file| Some(file.allocation.as_ref()?.count[index])),
        max_allocated: per_file(pressure, |file| Some(file.allocation.as_ref()?.extent[index])),
        live_in: [],
    };
    out.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
    json::write_value(out, &item);
    out.truncate(out.len() - "]}".len());
    for (prefix, number) in live_in {
        out.push(b'"');
        out.extend_from_slice(prefix.as_bytes());
        json::write_value(out, &number);
        out.extend_from_slice(b"\",");
    }
    out.pop_if(|last| *last == b',');
    out.extend_from_slice(b"]}");
}

fn per_file<T>(pressure: &Pressure, value: impl Fn(&FilePressure) -> T) -> PerFile<T> {
    pressure.files.iter().map(|file| (file.name, value(file))).collect()
}
