//! A kernel's peaks and the values that are live at them, for people.

use isascope_analysis::{Definitions, Liveness, Value};
use isascope_model::{FilePressure, Pressure, PressureRow, RegisterFile};
use isascope_results::liveness::FilePeak;
use isascope_results::places::{Places, position, register_range, text_line};
use isascope_results::subject::Subject;

use super::text::{MARGIN, write_file};
use crate::heading;
use crate::paint::{Layout, Tone};
use crate::table::{Align, Table};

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
