//! CSV. An empty cell means "not known".

use std::borrow::Cow;
use std::io::Write;

use isascope_results::table::{Cells, Table};
use isascope_results::words::printable;
use itertools::Itertools;

const NO_FAILURE: &str = "the rows are of one length, and memory takes any write";

/// The first line.
pub fn heading(table: &Table) -> String {
    table.columns.iter().map(|(name, _)| name).join(",") + "\n"
}

/// The first line and the rows.
pub fn whole(table: &Table) -> Vec<u8> {
    let mut out = heading(table).into_bytes();
    write_rows(&mut out, table);
    out
}

pub fn write_rows(out: &mut Vec<u8>, table: &Table) {
    let (mut writer, mut cell) = (csv::Writer::from_writer(out), Vec::new());
    for row in 0..table.rows {
        for (_, cells) in &table.columns {
            cell.clear();
            match cells {
                Cells::Integers(all) => all[row].iter().try_for_each(|it| write!(cell, "{it}")),
                Cells::Floats(all) => all[row].iter().try_for_each(|it| write!(cell, "{it}")),
                Cells::Booleans(all) => all[row].iter().try_for_each(|it| write!(cell, "{it}")),
                Cells::Texts(text, all) => {
                    cell.write_all(inert(&text[all[row].clone()]).as_bytes())
                }
            }
            .expect(NO_FAILURE);
            writer.write_field(&cell).expect(NO_FAILURE);
        }
        writer.write_record(None::<&[u8]>).expect(NO_FAILURE);
    }
}

/// Writes one cell, without the end of a line.
pub(crate) fn write_cell(out: &mut Vec<u8>, text: &str) {
    write_rows(out, &Table::of(&[text]).column("", |it| *it).finish());
    out.pop();
}

/// Text that neither a terminal nor a spreadsheet will act on.
fn inert(text: &str) -> Cow<'_, str> {
    match printable(text) {
        text if text.starts_with(['=', '+', '-', '@']) => format!("'{text}").into(),
        text => text,
    }
}
