//! For people: each register file's peak, where it is, and a chart.

use isascope_model::{FilePressure, Peak, Pressure};
use isascope_results::name::elide;
use isascope_results::words::{counted, grouped, printable};

use super::chart::Chart;
use crate::paint::{Paint, Tone};

const CHART_HEIGHT: u64 = 5;
/// The columns before a chart, which hold its scale.
pub(super) const MARGIN: usize = 7;
const DEFAULT_WIDTH: usize = 80;
const MIN_WIDTH: usize = 32;
const MAX_WIDTH: usize = 140;

/// Writes the summary of a kernel, with charts that fit `width`.
pub fn write_text(
    out: &mut Vec<u8>,
    paint: Paint,
    width: Option<usize>,
    title: &str,
    pressure: &Pressure,
) {
    let mut summary = Summary { out, paint, width: chart_width(width), pressure };
    let rows = format!(": {}", counted(pressure.rows.len(), "row"));
    summary.line(&[(Tone::Strong, title), (Tone::Plain, &rows)]);
    for file in &pressure.files {
        summary.line(&[]);
        summary.file(file);
    }
}

/// Writes one register file's peak and chart.
pub(super) fn write_file(
    out: &mut Vec<u8>,
    paint: Paint,
    width: Option<usize>,
    pressure: &Pressure,
    file: &FilePressure,
) {
    Summary { out, paint, width: chart_width(width), pressure }.file(file);
}

fn chart_width(width: Option<usize>) -> usize {
    width.unwrap_or(DEFAULT_WIDTH).clamp(MIN_WIDTH, MAX_WIDTH) - MARGIN
}

struct Summary<'a> {
    out: &'a mut Vec<u8>,
    paint: Paint,
    /// The columns after the margin.
    width: usize,
    pressure: &'a Pressure,
}

impl Summary<'_> {
    fn line(&mut self, parts: &[(Tone, &str)]) {
        for (tone, text) in parts {
            self.paint.text(self.out, *tone, text);
        }
        self.out.push(b'\n');
    }

    fn file(&mut self, file: &FilePressure) {
        let peak = Peak::of(&file.live);
        let live = peak.map_or("none live".to_owned(), |peak| format!("peak {} live", peak.count));
        let allocated = describe_allocation(file).unwrap_or_default();
        self.line(&[(Tone::Strong, &format!("{}: {live}", file.name)), (Tone::Plain, &allocated)]);
        let Some(peak) = peak else { return };
        self.chart(&file.live, peak);

        let others = match peak.rows - 1 {
            0 => String::new(),
            more => format!(" and {}", counted(more, "later row")),
        };
        let margin = format!("{:>MARGIN$}", "▲ ");
        let place = format!("{}{others}", self.place(peak.first_row));
        self.line(&[(Tone::Label, &margin), (Tone::Plain, &place)]);
        let code = self.pressure.rows[peak.first_row].text.replace('\t', " ");
        if !code.is_empty() {
            let code = elide(&printable(&code), self.width).into_owned();
            self.line(&[(Tone::Plain, &" ".repeat(MARGIN)), (Tone::Remark, &code)]);
        }
    }

    fn chart(&mut self, series: &[u32], peak: Peak) {
        let chart = Chart::new(series, self.width);
        for (index, blocks) in chart.lines(CHART_HEIGHT).enumerate() {
            let scale = if index == 0 { format!("{} ┤", peak.count) } else { "│".to_owned() };
            self.line(&[(Tone::Faint, &format!("{scale:>MARGIN$}")), (Tone::Register, &blocks)]);
        }
        let mark = chart.column_of(peak.first_row);
        self.line(&[
            (Tone::Faint, &format!("{:>MARGIN$}{}", "0 └", "─".repeat(mark))),
            (Tone::Label, "▲"),
            (Tone::Faint, &"─".repeat(chart.width() - mark - 1)),
        ]);
        let (first, last) = (self.place(0), self.place(series.len() - 1));
        let rest = chart.width().saturating_sub(first.len()).max(last.len() + 1);
        self.line(&[(Tone::Faint, &format!("{:MARGIN$}{first}{last:>rest$}", ""))]);
    }

    /// Where a user would look a row up.
    fn place(&self, index: usize) -> String {
        let row = &self.pressure.rows[index];
        match (row.line, row.offset) {
            (Some(line), _) => format!("line {line}"),
            (None, Some(offset)) => format!("offset {offset:#06x}"),
            (None, None) => format!("row {}", grouped(index as u64)),
        }
    }
}

fn describe_allocation(file: &FilePressure) -> Option<String> {
    let allocation = file.allocation.as_ref()?;
    let (count, extent) = (Peak::of(&allocation.count)?.count, Peak::of(&allocation.extent)?.count);
    Some(format!(", {count} allocated, highest {}{}", file.prefix, extent - 1))
}
