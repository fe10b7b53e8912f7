//! A series as block characters.

use std::ops::Range;

const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const STEPS_PER_LINE: u64 = 8;

/// A series fitted to a number of columns. Each shows the greatest count of its rows, so that no
/// peak is lost.
pub(super) struct Chart {
    rows: usize,
    columns: Vec<u32>,
}

impl Chart {
    /// The series must not be empty.
    pub(super) fn new(series: &[u32], max_width: usize) -> Self {
        // Few rows are stretched, all alike.
        let stretch = (max_width / series.len()).min(8);
        let width = if stretch == 0 { max_width } else { stretch * series.len() };
        let greatest = |column| {
            series[rows_of(column, series.len(), width)].iter().copied().max().unwrap_or(0)
        };
        Self { rows: series.len(), columns: (0..width).map(greatest).collect() }
    }

    pub(super) fn width(&self) -> usize {
        self.columns.len()
    }

    /// The first column that shows a row.
    pub(super) fn column_of(&self, row: usize) -> usize {
        let shows = |&column: &usize| rows_of(column, self.rows, self.width()).contains(&row);
        (0..self.width()).find(shows).unwrap_or(0)
    }

    /// The lines from the top. Only a peak reaches the top, and only 0 is blank.
    pub(super) fn lines(&self, height: u64) -> impl Iterator<Item = String> {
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
