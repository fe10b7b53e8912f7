//! A register file's peak, where it is, and its counts as a chart of block characters.

use std::ops::Range;

use isascope_model::{FilePressure, Peak, PressureRow};
use isascope_results::name::elide;
use isascope_results::words::{counted, grouped, printable};

use crate::paint::{Screen, Tone};

const CHART_HEIGHT: u64 = 5;
/// The columns before a chart, which hold its scale.
pub(super) const MARGIN: usize = 7;
const DEFAULT_WIDTH: usize = 80;
const MIN_WIDTH: usize = 32;
const MAX_WIDTH: usize = 140;

const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const STEPS_PER_LINE: u64 = 8;

/// `row` gives the row at an index.
pub(super) fn write(
    screen: &mut Screen<'_>,
    file: &FilePressure,
    row: impl Fn(usize) -> PressureRow,
) {
    let peak = Peak::of(&file.live);
    let live = peak.map_or("none live".to_owned(), |peak| format!("peak {} live", peak.count));
    let allocated = describe_allocation(file).unwrap_or_default();
    screen.parts(&[(Tone::Strong, &format!("{}: {live}", file.name)), (Tone::Plain, &allocated)]);
    let Some(peak) = peak else { return };

    let width = screen.width.unwrap_or(DEFAULT_WIDTH).clamp(MIN_WIDTH, MAX_WIDTH) - MARGIN;
    let chart = Chart::new(&file.live, width);
    for (index, blocks) in chart.lines(CHART_HEIGHT).enumerate() {
        let scale = if index == 0 { format!("{} ┤", peak.count) } else { "│".to_owned() };
        screen.parts(&[(Tone::Faint, &format!("{scale:>MARGIN$}")), (Tone::Register, &blocks)]);
    }
    let mark = chart.column_of(peak.first_row);
    screen.parts(&[
        (Tone::Faint, &format!("{:>MARGIN$}{}", "0 └", "─".repeat(mark))),
        (Tone::Label, "▲"),
        (Tone::Faint, &"─".repeat(chart.width() - mark - 1)),
    ]);
    // Where a user would look a row up.
    let place = |index| match row(index) {
        PressureRow { line: Some(line), .. } => format!("line {line}"),
        PressureRow { offset: Some(offset), .. } => format!("offset {offset:#06x}"),
        _ => format!("row {}", grouped(index as u64)),
    };
    let (first, last) = (place(0), place(file.live.len() - 1));
    let rest = chart.width().saturating_sub(first.len()).max(last.len() + 1);
    screen.line(Tone::Faint, &format!("{:MARGIN$}{first}{last:>rest$}", ""));

    let mut place = place(peak.first_row);
    place.extend((peak.rows > 1).then(|| format!(" and {}", counted(peak.rows - 1, "later row"))));
    screen.parts(&[(Tone::Label, &format!("{:>MARGIN$}", "▲ ")), (Tone::Plain, &place)]);
    let code = row(peak.first_row).text.replace('\t', " ");
    if !code.is_empty() {
        let code = elide(&printable(&code), width).into_owned();
        screen.parts(&[(Tone::Plain, &" ".repeat(MARGIN)), (Tone::Remark, &code)]);
    }
}

fn describe_allocation(file: &FilePressure) -> Option<String> {
    let allocation = file.allocation.as_ref()?;
    let (count, extent) = (Peak::of(&allocation.count)?.count, Peak::of(&allocation.extent)?.count);
    Some(format!(", {count} allocated, highest {}{}", file.prefix, extent - 1))
}

/// A series fitted to a number of columns. Each shows the greatest count of its rows, so that no
/// peak is lost.
struct Chart {
    rows: usize,
    columns: Vec<u32>,
}

impl Chart {
    /// The series must not be empty.
    fn new(series: &[u32], max_width: usize) -> Self {
        // Few rows are stretched, all alike.
        let stretch = (max_width / series.len()).min(8);
        let width = if stretch == 0 { max_width } else { stretch * series.len() };
        let greatest = |column| {
            series[rows_of(column, series.len(), width)].iter().copied().max().unwrap_or(0)
        };
        Self { rows: series.len(), columns: (0..width).map(greatest).collect() }
    }

    fn width(&self) -> usize {
        self.columns.len()
    }

    /// The first column that shows a row.
    fn column_of(&self, row: usize) -> usize {
        let shows = |&column: &usize| rows_of(column, self.rows, self.width()).contains(&row);
        (0..self.width()).find(shows).unwrap_or(0)
    }

    /// The lines from the top. Only a peak reaches the top, and only 0 is blank.
    fn lines(&self, height: u64) -> impl Iterator<Item = String> {
        let peak = u64::from(self.columns.iter().copied().max().unwrap_or(0)).max(1);
        let steps = move |count: u64| (count * height * STEPS_PER_LINE / peak).max(count.min(1));
        (0..height).rev().map(move |level| {
            let block = |&count: &u32| {
                let above = steps(count.into()).saturating_sub(level * STEPS_PER_LINE);
                BLOCKS[above.min(STEPS_PER_LINE) as usize]
            };
            String::from_iter(self.columns.iter().map(block)).trim_end().to_owned()
        })
    }
}

fn rows_of(column: usize, rows: usize, width: usize) -> Range<usize> {
    let start = column * rows / width;
    start..((column + 1) * rows / width).max(start + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_of_one_row_shows_wherever_it_is_and_above_its_mark() {
        for (rows, width) in [(1, 20), (7, 20), (20, 20), (21, 20), (331, 47)] {
            for row in 0..rows {
                let mut series = vec![999; rows];
                series[row] = 1000;
                let chart = Chart::new(&series, width);
                let top = chart.lines(4).next().unwrap();
                assert_eq!(top.chars().position(|c| c == '█'), Some(chart.column_of(row)));
                assert!(chart.width() <= width);
            }
        }
    }

    #[test]
    fn heights_are_in_proportion_and_a_small_count_is_not_blank() {
        let lines = Vec::from_iter(Chart::new(&[0, 1, 40, 80, 120, 160], 6).lines(2));
        assert_eq!(lines, ["    ▄█", " ▁▄███"]);
    }
}
