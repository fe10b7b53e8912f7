//! The live ranges beside a listing: for each register file a count, and a column for each register.

use isascope_analysis::Rows;
use isascope_model::{Kind, RegisterFile};

use super::{Ranges, symbol};
use crate::paint::pad;
use crate::{Paint, Tone};

/// One register file.
struct Panel {
    file: RegisterFile,
    /// The width of its count.
    digits: usize,
    /// Its registers. Virtual ones are too many to show.
    columns: usize,
}

pub(crate) struct Margin<'kernel> {
    ranges: Ranges<'kernel>,
    rows: Rows<'kernel>,
    panels: Vec<Panel>,
    paint: Paint,
}

impl<'kernel> Margin<'kernel> {
    pub(crate) fn new(ranges: Ranges<'kernel>, kind: Kind, paint: Paint) -> Self {
        let panel = |&file: &RegisterFile| {
            let peak = ranges.liveness.counts(file).iter().max()?;
            let columns = if kind == Kind::Ptx { 0 } else { ranges.liveness.extent(file) as usize };
            Some(Panel { file, digits: peak.to_string().len().max(file.name().len()), columns })
        };
        let panels = kind.register_files().iter().filter_map(panel).collect();
        Self { ranges, rows: ranges.liveness.rows(), panels, paint }
    }

    /// Each register's number is spelled downwards, and the file's name is above its count.
    pub(crate) fn write_headings(&self, out: &mut Vec<u8>, indent: usize) {
        let most = self.panels.iter().map(|panel| panel.columns).max().unwrap_or(0);
        for place in (0..=most.saturating_sub(1).max(1).ilog10()).rev() {
            let (mut line, unit) = (String::new(), 10_usize.pow(place));
            for Panel { file, digits, columns } in &self.panels {
                line += &format!(" | {:>digits$}", if place == 0 { file.name() } else { "" });
                line.extend((*columns > 0).then_some(' '));
                line.extend((0..*columns).map(|number| match number >= unit || place == 0 {
                    true => char::from(b'0' + (number / unit % 10) as u8),
                    false => ' ',
                }));
            }
            pad(out, indent);
            self.paint.line(out, Tone::Faint, &format!("{line} |"));
        }
    }

    pub(crate) fn write_row(&mut self, out: &mut Vec<u8>, index: usize) {
        let row = self.rows.at(index);
        for &Panel { file, digits, columns } in &self.panels {
            self.paint.trusted(out, Tone::Faint, b" | ");
            out.extend_from_slice(
                format!("{:digits$}", self.ranges.liveness.counts(file)[index]).as_bytes(),
            );
            if columns > 0 {
                let mut symbols = vec![b' '; 1 + columns];
                row.visit(file, |number, state| symbols[1 + number as usize] = symbol(state));
                self.paint.trusted(out, Tone::Register, &symbols);
            }
        }
        self.paint.trusted(out, Tone::Faint, b" |");
    }
}
