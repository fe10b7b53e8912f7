//! A kernel's peaks and the values that are live at them, for people and as the start of its JSON.

use std::collections::BTreeMap;

use isascope_analysis::{Definitions, Liveness, Value};
use isascope_model::{FilePressure, Peak, Pressure, PressureRow, RegisterFile};
use serde::Serialize;

use super::json::write_with_open_list;
use super::text::{MARGIN, write_file};
use crate::inventory::Layout;
use crate::json::{Identity, UncertaintyItem};
use crate::places::{PlaceItem, position, register_names, register_range, text_line};
use crate::table::{Align, Table};
use crate::{Places, Subject, Tone, heading};

/// The first instruction at which a register file is fullest.
#[derive(Clone, Debug)]
pub struct FilePeak {
    /// The file.
    pub file: RegisterFile,
    /// `None` if none of its registers is ever in use.
    pub peak: Option<Peak>,
    /// What its registers hold there.
    pub values: Vec<Value>,
}

/// Writes a heading, and for each file a chart and the values at its peak. Predicates get a line.
pub fn write_text(
    out: &mut Vec<u8>,
    layout: Layout,
    subject: &Subject<'_>,
    (places, liveness): (Places<'_>, &Liveness),
    peaks: &[FilePeak],
) {
    let (paint, code) = (layout.paint, places.code);
    heading::write_with_uncertainty(out, paint, subject, liveness.uncertainty);
    let row = |index| PressureRow {
        offset: Some(code.offset(index)),
        line: text_line(code, index),
        text: String::new(),
    };
    let mut pressure = Pressure { rows: (0..code.len()).map(row).collect(), files: Vec::new() };
    for FilePeak { file, peak, values } in peaks {
        let Some(peak) = peak else { continue };
        out.push(b'\n');
        if matches!(file, RegisterFile::P | RegisterFile::UP) {
            paint.text(out, Tone::Strong, &format!("{}: peak {} live", file.name(), peak.count));
            paint.line(out, Tone::Plain, &format!(", first at {}", position(code, peak.first_row)));
            continue;
        }
        code.text(peak.first_row).clone_into(&mut pressure.rows[peak.first_row].text);
        let live = liveness.counts(*file).to_vec();
        let series = FilePressure { name: file.name(), prefix: "", live, allocation: None };
        write_file(out, paint, layout.width, &pressure, &series);
        if let Some(line) = places.own_line(peak.first_row) {
            paint.line(
                out,
                Tone::Plain,
                format!("{:MARGIN$}{}", "", places.quoted(Some(line))).trim_end(),
            );
        }
        out.push(b'\n');
        write_values(out, layout, places, values);
    }
    out.push(b'\n');
}

fn write_values(out: &mut Vec<u8>, layout: Layout, places: Places<'_>, values: &[Value]) {
    let mut table = Table::indented(MARGIN);
    let names =
        values.iter().map(|value| (Tone::Register, register_range(places.code, value.registers)));
    table.column("LIVE", Align::Left, names);
    table.plain(
        "MADE AT",
        Align::Left,
        values.iter().map(|value| made_at(places, &value.definitions)),
    );
    let uses =
        values.iter().map(|value| value.next_use.map_or("-".to_owned(), |it| places.brief(it)));
    let uses = Vec::from_iter(uses);
    table.write_under(
        out,
        layout.paint,
        layout.width,
        "NEXT USED AT",
        uses.iter().map(String::as_str),
    );
}

/// The last of the writers, which in a loop is the update, and how many other sources there are.
fn made_at(places: Places<'_>, definitions: &Definitions) -> String {
    let Some(&last) = definitions.writers.last() else { return "the start".to_owned() };
    let place = places.brief(last as usize);
    match definitions.writers.len() - 1 + usize::from(definitions.from_entry) {
        0 => place,
        _ if definitions.is_cut => format!("{place} or many others"),
        1 if definitions.from_entry => format!("{place} or the start"),
        1 => format!("{place} or {}", position(places.code, definitions.writers[0] as usize)),
        others => format!("{place} or {others} others"),
    }
}

#[derive(Serialize)]
struct KernelItem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    uncertain: Option<UncertaintyItem>,
    peaks: BTreeMap<&'static str, PeakItem<'a>>,
}

#[derive(Serialize)]
struct PeakItem<'a> {
    live: u32,
    index: Option<usize>,
    offset: Option<u32>,
    line: Option<u32>,
    values: Vec<ValueItem<'a>>,
}

#[derive(Serialize)]
struct ValueItem<'a> {
    registers: Vec<String>,
    made_at: Vec<PlaceItem<'a>>,
    from_start: bool,
    next_use: Option<PlaceItem<'a>>,
}

/// Opens an item of `kernels`, up to its first instruction.
pub fn write_json_start(
    out: &mut Vec<u8>,
    subject: &Subject<'_>,
    (places, liveness): (Places<'_>, &Liveness),
    peaks: &[FilePeak],
) {
    let value = |value: &Value| ValueItem {
        registers: register_names(places.code, value.registers),
        made_at: value.definitions.writers.iter().map(|&it| places.item(it as usize)).collect(),
        from_start: value.definitions.from_entry,
        next_use: value.next_use.map(|index| places.item(index)),
    };
    let peak = |FilePeak { file, peak, values }: &FilePeak| {
        let index = peak.map(|peak| peak.first_row);
        let item = PeakItem {
            live: peak.map_or(0, |peak| peak.count),
            index,
            offset: index.map(|index| places.code.offset(index)),
            line: index.and_then(|index| text_line(places.code, index)),
            values: values.iter().map(value).collect(),
        };
        (file.name(), item)
    };
    let (identity, uncertain) =
        (Identity::new(subject), UncertaintyItem::new(liveness.uncertainty));
    out.extend_from_slice(b",\n");
    let item = KernelItem { identity, uncertain, peaks: peaks.iter().map(peak).collect() };
    write_with_open_list(out, &item, "instructions");
}
