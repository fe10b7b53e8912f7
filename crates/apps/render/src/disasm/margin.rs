//! The columns beside a listing. After a count of live registers, each of those has a place too.

use isascope_analysis::{Liveness, Rows};
use isascope_model::{Kind, RegisterFile};
use isascope_results::column::Column;

use crate::liveness::symbol;
use crate::paint::{Paint, Tone, pad};

struct Panel<'kernel> {
    column: &'kernel Column,
    /// The width of its values.
    digits: usize,
    /// The file whose ranges are drawn, and its number of registers.
    ranges: Option<(RegisterFile, usize)>,
}

pub(super) struct Margin<'kernel> {
    rows: Option<Rows<'kernel>>,
    panels: Vec<Panel<'kernel>>,
    paint: Paint,
}

impl<'kernel> Margin<'kernel> {
    pub(super) fn new(
        columns: &'kernel [Column],
        liveness: Option<&'kernel Liveness>,
        kind: Kind,
        paint: Paint,
    ) -> Self {
        // Virtual registers are too many to draw.
        let liveness = liveness.filter(|_| kind != Kind::Ptx);
        let panel = |column: &'kernel Column| {
            let widths = (0..column.values.len()).map(|index| column.text(index).len());
            let ranges =
                column.registers.zip(liveness).map(|(file, it)| (file, it.extent(file) as usize));
            Panel { column, digits: widths.fold(column.heading.len(), usize::max), ranges }
        };
        let panels = columns.iter().map(panel).collect();
        Self { rows: liveness.map(Liveness::rows), panels, paint }
    }

    /// Each register's number is spelled downwards, and each column has its heading.
    pub(super) fn write_headings(&self, out: &mut Vec<u8>, indent: usize) {
        let most = self.panels.iter().filter_map(|panel| Some(panel.ranges?.1)).max().unwrap_or(0);
        for place in (0..=most.saturating_sub(1).max(1).ilog10()).rev() {
            let (mut line, unit) = (String::new(), 10_usize.pow(place));
            for Panel { column, digits, ranges } in &self.panels {
                let registers = ranges.map_or(0, |(_, count)| count);
                line += &format!(" | {:>digits$}", if place == 0 { &column.heading } else { "" });
                line.extend((registers > 0).then_some(' '));
                line.extend((0..registers).map(|number| match number >= unit || place == 0 {
                    true => char::from(b'0' + (number / unit % 10) as u8),
                    false => ' ',
                }));
            }
            pad(out, indent);
            self.paint.line(out, Tone::Faint, &format!("{line} |"));
        }
    }

    pub(super) fn write_row(&mut self, out: &mut Vec<u8>, index: usize) {
        let row = self.rows.as_mut().map(|rows| rows.at(index));
        for &Panel { column, digits, ranges } in &self.panels {
            self.paint.trusted(out, Tone::Faint, b" | ");
            let value = column.text(index);
            pad(out, digits - value.len());
            out.extend_from_slice(value.as_bytes());
            if let Some(((file, registers), row)) = ranges.zip(row.as_ref()) {
                let mut symbols = vec![b' '; 1 + registers];
                row.visit(file, |number, state| symbols[1 + number as usize] = symbol(state));
                self.paint.trusted(out, Tone::Register, &symbols);
            }
        }
        self.paint.trusted(out, Tone::Faint, b" |");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_of_any_kind_is_as_wide_as_its_values_or_its_heading() {
        let column = |heading: &str, values: [Option<f64>; 2]| Column {
            values: values.into(),
            ..Column::live("", heading, &[])
        };
        let columns = [column("cycles", [Some(0.5), None]), column("n", [Some(7.0), Some(120.0)])];
        let (mut margin, mut out) =
            (Margin::new(&columns, None, Kind::Cubin, Paint::default()), Vec::new());
        margin.write_headings(&mut out, 0);
        for index in 0..2 {
            margin.write_row(&mut out, index);
            out.push(b'\n');
        }
        assert_eq!(out, b" | cycles |   n |\n |   0.50 |   7 |\n |      - | 120 |\n");
    }
}
