//! An item of `kernels`. Register names make it large, so it is written a row at a time.

use std::collections::BTreeMap;

use isascope_model::{FilePressure, Peak, Pressure};
use serde::Serialize;

/// What follows a kernel's last row.
pub const JSON_KERNEL_END: &[u8] = b"\n]}";

/// A value for each register file, by its name.
type PerFile<T> = BTreeMap<&'static str, T>;

#[derive(Serialize)]
struct KernelItem<'a> {
    id: &'a str,
    name: Option<&'a str>,
    demangled: Option<&'a str>,
    arch: Option<&'a str>,
    origin: &'a str,
    peaks: PerFile<PeakItem>,
}

#[derive(Serialize)]
struct PeakItem {
    live: u32,
    index: Option<usize>,
    line: Option<u32>,
    allocated: Option<u32>,
    max_allocated: Option<u32>,
}

#[derive(Serialize)]
struct RowItem<'a> {
    offset: Option<u32>,
    line: Option<u32>,
    text: &'a str,
    live: PerFile<u32>,
    allocated: PerFile<Option<u32>>,
    max_allocated: PerFile<Option<u32>>,
}

/// Opens the item of a kernel whose name and architecture are not known, up to its first row.
pub fn write_json_kernel_start(out: &mut Vec<u8>, id: &str, origin: &str, pressure: &Pressure) {
    let peaks = per_file(pressure, |file| {
        let greatest = |series: &[u32]| Peak::of(series).map_or(0, |peak| peak.count);
        let index = Peak::of(&file.live).map(|peak| peak.first_row);
        PeakItem {
            live: greatest(&file.live),
            index,
            line: index.and_then(|index| pressure.rows[index].line),
            allocated: file.allocation.as_ref().map(|all| greatest(&all.count)),
            max_allocated: file.allocation.as_ref().map(|all| greatest(&all.extent)),
        }
    });
    out.extend_from_slice(b",\n");
    let item = KernelItem { id, name: None, demangled: None, arch: None, origin, peaks };
    write_with_open_list(out, &item, "instructions");
}

/// Writes a row. `live_in` gives registers as a prefix, which needs no escaping, and a number.
pub fn write_json_row(
    out: &mut Vec<u8>,
    pressure: &Pressure,
    index: usize,
    live_in: impl Iterator<Item = (&'static str, usize)>,
) {
    let row = &pressure.rows[index];
    let item = RowItem {
        offset: row.offset,
        line: row.line,
        text: &row.text,
        live: per_file(pressure, |file| file.live[index]),
        allocated: per_file(pressure, |file| Some(file.allocation.as_ref()?.count[index])),
        max_allocated: per_file(pressure, |file| Some(file.allocation.as_ref()?.extent[index])),
    };
    out.extend_from_slice(if index == 0 { b"\n" } else { b",\n" });
    write_with_open_list(out, &item, "live_in");
    for (prefix, number) in live_in {
        out.push(b'"');
        out.extend_from_slice(prefix.as_bytes());
        write_value(out, &number);
        out.extend_from_slice(b"\",");
    }
    out.pop_if(|last| *last == b',');
    out.extend_from_slice(b"]}");
}

fn per_file<T>(pressure: &Pressure, value: impl Fn(&FilePressure) -> T) -> PerFile<T> {
    pressure.files.iter().map(|file| (file.name, value(file))).collect()
}

/// Writes an object's fields, and then a last one as far as the `[` of its list.
pub(super) fn write_with_open_list(out: &mut Vec<u8>, object: &impl Serialize, list: &str) {
    write_value(out, object);
    out.pop();
    out.extend_from_slice(format!(",\"{list}\":[").as_bytes());
}

pub(super) fn write_value(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("the keys are strings, and memory takes any write");
}
