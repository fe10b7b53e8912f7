//! A line per row: its place and text, the live counts, and then the allocation where it is known.

use std::borrow::Cow;

use isascope_model::Pressure;

use crate::csv::{cell, write_rows};

/// Writes the heading and the rows of the kernel that is called `id`.
pub fn write_csv(out: &mut Vec<u8>, id: &str, pressure: &Pressure) {
    let files = pressure.files.iter();
    let live = Vec::from_iter(files.clone().map(|file| (file.name.to_owned(), &file.live)));
    let allocations = files.filter_map(|file| Some((file.name, file.allocation.as_ref()?)));
    let allocated = Vec::from_iter(allocations.flat_map(|(name, allocation)| {
        [("allocated", &allocation.count), ("max_allocated", &allocation.extent)]
            .map(|(suffix, series)| (format!("{name}_{suffix}"), series))
    }));
    let counts = [live, allocated].concat();

    let names = counts.iter().map(|(name, _)| name.as_str());
    let heading = ["kernel", "offset", "instruction"].into_iter().chain(names).chain(["line"]);
    let rows = pressure.rows.iter().enumerate().map(|(index, row)| {
        let start = [id.into(), cell(row.offset), row.text.replace('\t', " ").into()];
        let counts = counts.iter().map(|(_, series)| cell(Some(series[index])));
        Vec::from_iter(start.into_iter().chain(counts).chain([cell(row.line)]))
    });
    write_rows(out, std::iter::once(Vec::from_iter(heading.map(Cow::from))).chain(rows));
}
