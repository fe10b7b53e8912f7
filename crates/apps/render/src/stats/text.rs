//! Tables with bars, for a terminal.

use isascope_analysis::Mix;
use isascope_results::mix::{Grouping, Step};
use isascope_results::words::grouped;

use super::counted::{Counted, bars};
use crate::paint::{Layout, Paint, Tone, pad};
use crate::table::{Align, Table, known};

const BAR_WIDTH: usize = 16;
const GAP: usize = 2;

/// A line of a table, and how many columns it takes.
type Line = (Vec<u8>, usize);

/// Writes a heading and a table for each grouping. On a terminal they stand side by side.
pub fn write_mix(
    out: &mut Vec<u8>,
    counted: Counted<'_>,
    mix: &Mix,
    groupings: &[Grouping],
    layout: Layout,
) {
    write_heading(out, layout.paint, counted, mix);
    let mut tables = Vec::from_iter(groupings.iter().map(|each| (each.name(), bars(*each, mix))));
    tables.retain(|(_, bars)| !bars.is_empty());
    let labels = tables
        .iter()
        .flat_map(|(name, bars)| bars.iter().map(|(label, _)| label.len()).chain([name.len()]));
    let widths = (labels.max().unwrap_or(0), grouped(mix.instructions).len());
    let column_width = GAP + widths.0 + GAP + widths.1 + " 100.0% ".len() + BAR_WIDTH + GAP;
    let count = layout.width.map_or(1, |width| width / column_width).clamp(1, tables.len().max(1));
    let mut columns: Vec<Vec<Line>> = vec![Vec::new(); count];
    for (name, bars) in &tables {
        if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
            shortest.extend(table(layout.paint, name, bars, mix.instructions, widths));
        }
    }
    for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        let mut owed = 0;
        for column in &columns {
            let (text, width) = column.get(row).map_or((&[][..], 0), |line| (&line.0, line.1));
            if width > 0 {
                pad(out, std::mem::take(&mut owed));
            }
            out.extend_from_slice(text);
            owed += column_width - width;
        }
        out.push(b'\n');
    }
}

fn write_heading(out: &mut Vec<u8>, paint: Paint, counted: Counted<'_>, mix: &Mix) {
    paint.text(out, Tone::Strong, &counted.title());
    out.extend_from_slice(b"\n  ");
    paint.text(out, Tone::Plain, &counted.facts(mix));
    if let Counted::Kernel(subject) = counted {
        paint.text(out, Tone::Faint, &format!(", in {}", subject.origin));
    }
    out.extend_from_slice(b"\n\n");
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
        let mut text = vec![b' '; GAP];
        parts.iter().for_each(|(tone, part)| paint.text(&mut text, *tone, part));
        (text, GAP + parts.iter().map(|(_, part)| part.chars().count()).sum::<usize>())
    };
    let largest = bars.iter().map(|(_, count)| *count).max().unwrap_or(1);
    let rows = bars.iter().map(|(label, count)| {
        let share = format!(" {:5.1}% ", 100.0 * *count as f64 / total as f64);
        let figures = format!("{label:label_width$}  {:>count_width$}", grouped(*count));
        let tone = if label.ends_with("unknown") { Tone::Alarm } else { Tone::Register };
        line(&[(Tone::Plain, &figures), (Tone::Faint, &share), (tone, &bar(*count, largest))])
    });
    let heading = line(&[(Tone::Faint, &name.to_uppercase())]);
    [heading].into_iter().chain(rows).chain([Line::default()]).collect()
}

/// In eighths of a column, and never empty.
fn bar(count: u64, largest: u64) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (count * 8 * BAR_WIDTH as u64).div_ceil(largest) as usize;
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}

/// Writes a heading and a row for each instruction.
pub fn write_sequence(
    out: &mut Vec<u8>,
    counted: Counted<'_>,
    mix: &Mix,
    steps: &[Step<'_>],
    layout: Layout,
) {
    write_heading(out, layout.paint, counted, mix);
    let mut table = Table::default();
    let mut add = |heading, align, cell: &dyn Fn(&Step<'_>) -> Option<String>| {
        table.column(heading, align, steps.iter().map(cell).map(known));
    };
    match steps.iter().any(|step| step.line.is_some()) {
        true => add("LINE", Align::Right, &|step| Some(step.line?.to_string())),
        false => add("OFFSET", Align::Right, &|step| Some(format!("{:04x}", step.offset))),
    }
    add("CLASS", Align::Left, &|step| Some(step.class.to_owned()));
    add("TYPE", Align::Left, &|step| step.data_type.map(str::to_owned));
    add("SPACE", Align::Left, &|step| step.space.map(str::to_owned));
    add("DISTANCE", Align::Right, &|step| match step.distance {
        Some(0) => None,
        distance => Some(distance.map_or("?".to_owned(), |distance| distance.to_string())),
    });
    add("PRODUCER", Align::Left, &|step| {
        (step.distance != Some(0)).then(|| step.producer.to_owned())
    });
    let texts = steps.iter().map(|step| step.text.trim_end());
    table.write_under(out, layout.paint, layout.width, "INSTRUCTION", texts);
    out.push(b'\n');
}
