//! From a `.live` file to the model, for `live`, `report` and the drop-ins.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use isascope_containers::Bytes;
use isascope_library::input;
use isascope_model::{Allocation, FilePressure, Pressure, PressureRow};
use isascope_page::Packed;
use isascope_render::liveness::recorded;
use isascope_render::page::{self, Index, Ranges};
use isascope_render::{Document, Format};
use isascope_rocroller::live::{self, Class, Row};

use crate::peeked::Peeked;
use crate::shared::Shared;

/// The register files to show, in order, each with its name.
pub(crate) type Files = [(Class, &'static str); 3];

/// For people, who know rocRoller's own charts.
pub(crate) const NAMED_AS_IN_ROCROLLER: Files =
    [(Class::Vgpr, "VGPR"), (Class::Sgpr, "SGPR"), (Class::Accvgpr, "ACCVGPR")];

/// For CSV and JSON, whose columns do not depend on who made the kernel.
const NAMED_AS_IN_TABLES: Files =
    [(Class::Vgpr, "VGPR"), (Class::Accvgpr, "AGPR"), (Class::Sgpr, "SGPR")];

/// With `filter_comments`, comment lines are left out, and the rows that hold nothing else.
pub(crate) fn rows<'text>(
    shared: &Shared,
    input: &Peeked,
    text: &'text [u8],
    filter_comments: bool,
) -> Result<Vec<Row<'text>>> {
    let filter = shared.reader().filter.describe();
    ensure!(filter.is_empty(), "{filter} cannot apply: a .live file names no kernel and no GPU");
    Ok(filtered(live::read(text).with_context(|| input.name())?, filter_comments))
}

/// What `live` shows of them.
pub(crate) fn write(out: &mut Document<'_>, input: &Peeked, rows: &[Row<'_>]) -> io::Result<()> {
    let files = if out.format == Format::Text { NAMED_AS_IN_ROCROLLER } else { NAMED_AS_IN_TABLES };
    let live_in = |index: usize| {
        let of_class = move |(class, _): (Class, _)| {
            rows[index].live_in(class).map(move |it| (class.prefix(), it))
        };
        files.into_iter().flat_map(of_class)
    };
    recorded::write(out, (&id(&input.path), &input.name()), &pressure(rows, files), live_in)
}

/// The file names no kernel, so `gemm.s.live` stands for `gemm`.
fn id(path: &Path) -> String {
    let mut name = input::file_name(path);
    for ending in [".live", ".s"] {
        if name.to_ascii_lowercase().ends_with(ending) {
            name.truncate(name.len() - ending.len());
        }
    }
    format!("{name}@unknown")
}

pub(crate) fn filtered(rows: Vec<Row<'_>>, filter_comments: bool) -> Vec<Row<'_>> {
    let keep = |row| if filter_comments { Row::without_comments(row) } else { Some(row) };
    rows.into_iter().filter_map(keep).collect()
}

fn pressure(rows: &[Row<'_>], files: Files) -> Pressure {
    let of_file = |(class, name): (Class, _)| {
        let usages = rows.iter().map(|row| row.usage(class));
        let (live, count, extent) =
            usages.map(|usage| (usage.live, usage.allocated, usage.extent)).collect();
        let allocation = Some(Allocation { count, extent });
        FilePressure { name, prefix: class.prefix(), live, allocation }
    };
    let of_row =
        |row: &Row<'_>| PressureRow { offset: None, line: Some(row.line), text: row.text.clone() };
    Pressure { rows: rows.iter().map(of_row).collect(), files: files.map(of_file).into() }
}

/// The text of an input that is a `.live` file by its first line or its name.
pub(crate) fn text(input: &Peeked) -> Option<Bytes> {
    let text = input.text()?;
    let has_header =
        live::lines(&text).next().is_some_and(|(_, line)| live::Header::parse(line).is_some());
    (has_header || input.path.extension().is_some_and(|extension| extension == "live"))
        .then_some(text)
}

pub(crate) fn page_documents(rows: &[Row<'_>]) -> Vec<Packed> {
    let ranges = NAMED_AS_IN_ROCROLLER.map(|(class, _)| {
        let mut ranges = Ranges::default();
        for (index, row) in rows.iter().enumerate() {
            row.live(class)
                .for_each(|(register, is_written)| ranges.add(register, index, is_written));
        }
        ranges
    });
    let kernel = page::kernel::recorded(&pressure(rows, NAMED_AS_IN_ROCROLLER), ranges);
    vec![Packed::of("index", &Index::Live), Packed::new("kernel/live", &kernel)]
}
