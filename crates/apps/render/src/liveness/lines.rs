//! A row for each source line: its instructions, spills and register pressure.

use std::collections::BTreeMap;

use isascope_analysis::{LineUse, Uncertainty};
use isascope_model::RegisterFile;
use serde::Serialize;

use crate::csv::{cell, write_rows};
use crate::inventory::Layout;
use crate::json::{Identity, UncertaintyItem, write_item};
use crate::table::{Align, Table};
use crate::{Places, Subject, Tone, heading};

/// The first line of CSV.
pub fn csv_heading(files: &[RegisterFile]) -> String {
    let names = files.iter().map(|file| format!(",{}", file.name()));
    format!("kernel,file,line,instructions,loop_depth,spills,reloads{}\n", String::from_iter(names))
}

/// Writes a heading and a table.
pub fn write_text(
    out: &mut Vec<u8>,
    layout: Layout,
    subject: &Subject<'_>,
    (places, uncertainty): (Places<'_>, Uncertainty),
    lines: &[LineUse<'_>],
) {
    heading::write_with_uncertainty(out, layout.paint, subject, uncertainty);
    out.push(b'\n');
    let mut table = Table::indented(2);
    let unless_zero = |count: usize| if count == 0 { String::new() } else { count.to_string() };
    let mut add = |heading, count: fn(&LineUse<'_>) -> usize| {
        table.plain(heading, Align::Right, lines.iter().map(count).map(unless_zero));
    };
    add("INSTRUCTIONS", |line| line.instructions);
    add("LOOPS", |line| line.loop_depth as usize);
    add("SPILLS", |line| line.spills);
    add("RELOADS", |line| line.reloads);
    for (position, file) in subject.kernel.kind.register_files().iter().enumerate() {
        let peaks = lines.iter().map(|line| line.peaks[position]);
        let Some(top @ 1..) = peaks.clone().max() else { continue };
        let tone = |peak| if peak == top { Tone::Label } else { Tone::Plain };
        table.column(file.name(), Align::Right, peaks.map(|peak| (tone(peak), peak.to_string())));
    }
    let texts = Vec::from_iter(lines.iter().map(|line| places.quoted(line.line)));
    table.write_under(out, layout.paint, layout.width, "SOURCE", texts.iter().map(String::as_str));
    out.push(b'\n');
}

/// Writes a kernel's rows.
pub fn write_csv(out: &mut Vec<u8>, id: &str, lines: &[LineUse<'_>]) {
    let rows = lines.iter().map(|used| {
        let place = [
            id.into(),
            used.line.map_or("", |it| it.file).into(),
            cell(used.line.map(|it| it.line)),
        ];
        let counts = [used.instructions, used.loop_depth as usize, used.spills, used.reloads];
        let counts = counts.into_iter().chain(used.peaks.iter().map(|&peak| peak as usize));
        Vec::from_iter(place.into_iter().chain(counts.map(|count| cell(Some(count)))))
    });
    write_rows(out, rows);
}

#[derive(Serialize)]
struct KernelItem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    uncertain: Option<UncertaintyItem>,
    lines: Vec<LineItem<'a>>,
}

#[derive(Serialize)]
struct LineItem<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    instructions: usize,
    loop_depth: u32,
    spills: usize,
    reloads: usize,
    live: BTreeMap<&'static str, u32>,
}

/// Writes an item of `kernels`.
pub fn write_json<'a>(
    out: &mut Vec<u8>,
    subject: &Subject<'a>,
    uncertainty: Uncertainty,
    lines: &[LineUse<'a>],
) {
    let names = subject.kernel.kind.register_files().iter().map(|file| file.name());
    let line = |used: &LineUse<'a>| LineItem {
        file: used.line.map(|line| line.file),
        line: used.line.map(|line| line.line),
        instructions: used.instructions,
        loop_depth: used.loop_depth,
        spills: used.spills,
        reloads: used.reloads,
        live: names.clone().zip(used.peaks.iter().copied()).collect(),
    };
    let (identity, uncertain) = (Identity::new(subject), UncertaintyItem::new(uncertainty));
    write_item(out, &KernelItem { identity, uncertain, lines: lines.iter().map(line).collect() });
}
