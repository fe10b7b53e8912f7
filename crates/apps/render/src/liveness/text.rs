//! A kernel's liveness for people: at its peaks, or by source line.

use isascope_analysis::{Attribution, Definitions};
use isascope_library::Error;
use isascope_library::analysis::Analysis;
use isascope_model::{FilePressure, PressureRow, RegisterFile};
use isascope_results::liveness::FilePeak;
use isascope_results::places::{Places, position, register_range, text_line};

use super::chart::{self, MARGIN};
use crate::heading;
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::Table;

/// Writes a heading, and for each file a chart and the values at its peak. Predicates get a line.
pub(super) fn write_peaks(screen: &mut Screen<'_>, analysis: &Analysis<'_>) -> Result<(), Error> {
    let (places, code, liveness) = (analysis.places(), analysis.code(), analysis.live_ranges()?);
    heading::write(screen, analysis.subject, None, liveness.uncertainty);
    for FilePeak { file, peak, values } in analysis.peaks()? {
        let Some(peak) = peak else { continue };
        screen.blank();
        if matches!(file, RegisterFile::P | RegisterFile::UP) {
            let count = format!("{}: peak {} live", file.name(), peak.count);
            let place = format!(", first at {}", position(code, peak.first_row));
            screen.parts(&[(Tone::Strong, &count), (Tone::Plain, &place)]);
            continue;
        }
        let live = liveness.counts(file).to_vec();
        let series = FilePressure { name: file.name(), prefix: "", live, allocation: None };
        chart::write(screen, &series, |index| PressureRow {
            offset: Some(code.offset(index)),
            line: text_line(code, index),
            text: code.text(index).to_owned(),
        });
        if let line @ Some(_) = places.own_line(peak.first_row) {
            screen.line(Tone::Plain, format!("{:MARGIN$}{}", "", places.quoted(line)).trim_end());
        }
        screen.blank();
        let mut table = Table::new(&values, MARGIN);
        table.toned("LIVE", Left, |it| (Tone::Register, register_range(code, it.registers)));
        table.plain("MADE AT", Left, |it| made_at(places, &it.definitions));
        table.write(screen, "NEXT USED AT", |it| {
            it.next_use.map_or("-".to_owned(), |it| places.brief(it))
        });
    }
    screen.blank();
    Ok(())
}

/// The last of the writers, which in a loop is the update, and how many other sources there are.
fn made_at(places: Places<'_>, definitions: &Definitions) -> String {
    let Some(&last) = definitions.writers.last() else { return "the start".to_owned() };
    let place = places.brief(last);
    match definitions.writers.len() - 1 + usize::from(definitions.from_entry) {
        0 => place,
        _ if definitions.is_cut => format!("{place} or many others"),
        1 if definitions.from_entry => format!("{place} or the start"),
        1 => format!("{place} or {}", position(places.code, definitions.writers[0])),
        others => format!("{place} or {others} others"),
    }
}

/// Writes a row for each source line: its instructions, spills and register pressure.
pub(super) fn write_lines(
    screen: &mut Screen<'_>,
    analysis: &Analysis<'_>,
    by: Attribution,
) -> Result<(), Error> {
    let lines = analysis.lines(by)?;
    heading::write(screen, analysis.subject, None, analysis.uncertainty());
    screen.blank();
    let (mut table, unless_zero) = (Table::new(&lines, 2), |count| (count > 0).then_some(count));
    table.plain("INSTRUCTIONS", Right, |line| unless_zero(line.instructions));
    table.plain("LOOPS", Right, |line| unless_zero(line.loop_depth as usize));
    table.plain("SPILLS", Right, |line| unless_zero(line.spills));
    table.plain("RELOADS", Right, |line| unless_zero(line.reloads));
    for (at, file) in analysis.subject.kernel.kind.register_files().iter().enumerate() {
        let Some(top @ 1..) = lines.iter().map(|line| line.peaks[at]).max() else { continue };
        let tone = |peak| if peak == top { Tone::Label } else { Tone::Plain };
        table.toned(file.name(), Right, |line| (tone(line.peaks[at]), line.peaks[at].to_string()));
    }
    table.write(screen, "SOURCE", |line| analysis.places().quoted(line.line));
    screen.blank();
    Ok(())
}
