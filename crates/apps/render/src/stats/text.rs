//! Tables with bars, for a terminal.

use std::fmt::Write;
use std::iter::repeat_n;

use isascope_analysis::Mix;
use isascope_library::selection::Selection;
use isascope_results::mix::{Grouping, Step};
use isascope_results::words::grouped;

use super::counted::{Counted, bars};
use crate::paint::{Paint, Screen, Tone, pad};
use crate::table::Align::{Left, Right};
use crate::table::{Table, known};

const BAR_WIDTH: usize = 16;
const GAP: usize = 2;
const USUAL_LINE_BYTES: usize = 128;

/// A line of a table, and how many columns it takes.
type Line = (Vec<u8>, usize);

/// Writes a heading, and then the steps if there are any, or else the mix.
pub(super) fn write(
    screen: &mut Screen<'_>,
    (counted, selection): (Counted<'_>, &Selection),
    mix: &Mix,
    groupings: &[Grouping],
    steps: Option<&[Step<'_>]>,
) {
    screen.line(Tone::Strong, &counted.title());
    let origin = match counted {
        Counted::Kernel(subject) => format!(", in {}", subject.origin),
        Counted::Total(_) => String::new(),
    };
    screen.parts(&[
        (Tone::Plain, &format!("  {}", counted.facts(mix, selection))),
        (Tone::Faint, &origin),
    ]);
    screen.blank();
    match steps {
        Some(steps) => write_sequence(screen, steps),
        None => write_mix(screen, mix, groupings),
    }
}

/// Writes a table for each grouping. On a terminal they stand side by side.
fn write_mix(screen: &mut Screen<'_>, mix: &Mix, groupings: &[Grouping]) {
    let mut tables = Vec::from_iter(groupings.iter().map(|each| (each.name(), bars(*each, mix))));
    tables.retain(|(_, bars)| !bars.is_empty());
    let labels = tables
        .iter()
        .flat_map(|(name, bars)| bars.iter().map(|(label, _)| label.len()).chain([name.len()]));
    let widths = (labels.max().unwrap_or(0), grouped(mix.instructions).len());
    let column_width = GAP + widths.0 + GAP + widths.1 + " 100.0% ".len() + BAR_WIDTH + GAP;
    let count = screen.width.map_or(1, |width| width / column_width).clamp(1, tables.len().max(1));
    let mut columns: Vec<Vec<Line>> = vec![Vec::new(); count];
    for (name, bars) in &tables {
        if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
            shortest.extend(table(screen.paint, name, bars, mix.instructions, widths));
        }
    }
    for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        let mut owed = 0;
        for column in &columns {
            let (text, width) = column.get(row).map_or((&[][..], 0), |line| (&line.0, line.1));
            if width > 0 {
                pad(screen.out, std::mem::take(&mut owed));
            }
            screen.out.extend_from_slice(text);
            owed += column_width - width;
        }
        screen.blank();
    }
}

/// Shares are of all instructions, and the longest bar fills the width.
fn table(
    paint: Paint,
    name: &str,
    bars: &[(String, u64)],
    total: u64,
    (label_width, count_width): (usize, usize),
) -> Vec<Line> {
    let line = |parts: &[(Tone, &str)]| {
        let mut text = Vec::with_capacity(USUAL_LINE_BYTES);
        pad(&mut text, GAP);
        parts.iter().for_each(|(tone, part)| paint.text(&mut text, *tone, part));
        (text, GAP + parts.iter().map(|(_, part)| part.chars().count()).sum::<usize>())
    };
    let largest = bars.iter().map(|(_, count)| *count).max().unwrap_or(1);
    let [mut figures, mut share, mut bar] = [const { String::new() }; 3];
    let rows = bars.iter().map(|(label, count)| {
        [&mut figures, &mut share, &mut bar].into_iter().for_each(String::clear);
        let number = grouped(*count);
        let gap = label_width.saturating_sub(label.chars().count())
            + GAP
            + count_width.saturating_sub(number.len());
        figures += label;
        figures.extend(repeat_n(' ', gap));
        figures += &number;
        let _ = write!(share, " {:5.1}% ", 100.0 * *count as f64 / total as f64);
        bar.extend(bar_parts(*count, largest));
        let tone = if label.ends_with("unknown") { Tone::Alarm } else { Tone::Register };
        line(&[(Tone::Plain, &figures), (Tone::Faint, &share), (tone, &bar)])
    });
    let heading = line(&[(Tone::Faint, &name.to_uppercase())]);
    [heading].into_iter().chain(rows).chain([Line::default()]).collect()
}

/// In eighths of a column, and never empty.
fn bar_parts(count: u64, largest: u64) -> impl Iterator<Item = &'static str> {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (count * 8 * BAR_WIDTH as u64).div_ceil(largest) as usize;
    repeat_n("█", eighths / 8).chain([PARTS[eighths % 8]])
}

/// Writes a row for each instruction.
fn write_sequence(screen: &mut Screen<'_>, steps: &[Step<'_>]) {
    let mut table = Table::new(steps, 0);
    match steps.iter().any(|step| step.line.is_some()) {
        true => table.toned("LINE", Right, |step| known(step.line.map(|line| line.to_string()))),
        false => table.toned("OFFSET", Right, |step| (Tone::Plain, format!("{:04x}", step.offset))),
    }
    table.toned("CLASS", Left, |step| (Tone::Plain, step.class.to_owned()));
    table.toned("TYPE", Left, |step| known(step.data_type.map(str::to_owned)));
    table.toned("SPACE", Left, |step| known(step.space.map(str::to_owned)));
    let of_producer = |step: &Step<'_>, text| known((step.distance != Some(0)).then_some(text));
    table.toned("DISTANCE", Right, |step| {
        of_producer(step, step.distance.map_or("?".to_owned(), |it| it.to_string()))
    });
    table.toned("PRODUCER", Left, |step| of_producer(step, step.producer.to_owned()));
    table.write(screen, "INSTRUCTION", |step| step.text.trim_end());
    screen.blank();
}
