//! What each wait waits for, and the uses that no wait covers.

use std::io;

use isascope_analysis::Waits;
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::{Error, Log, Scan};
use isascope_model::{Kind, Unfinished};
use isascope_results::places::{position, short};
use isascope_results::types as results;
use isascope_results::waits::{condition, describe_hazard, open_questions};
use isascope_results::words::counted;

use crate::document::{Document, Format};
use crate::paint::{Screen, Tone};
use crate::table::Align::{Left, Right};
use crate::table::Table;
use crate::{csv, heading, json};

/// With `only_missing`, only the uses that no wait covers are shown, and only the kernels that have one.
pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    only_missing: bool,
    log: &mut Log,
) -> io::Result<()> {
    document.begin("kernels", Some(&results::Waits::default().table("")))?;
    let (format, layout) = (document.format, document.layout);
    let work = move |analysis: &Analysis<'_>| {
        if analysis.subject.kernel.kind == Kind::Ptx {
            return Ok(None);
        }
        let (mut out, subject, found) = (Vec::new(), analysis.subject, analysis.traced_waits()?);
        let data = || {
            let mut data = analysis.waits()?;
            data.waits.retain(|_| !only_missing);
            Ok::<_, Error>(data)
        };
        match format {
            _ if only_missing && found.hazards.is_empty() => {}
            Format::Text => write_text(&mut layout.on(&mut out), analysis, found, only_missing),
            Format::Json => json::write_kernel(&mut out, subject, &data()?),
            _ => csv::write_rows(&mut out, &data()?.table(subject.id)),
        }
        Ok(Some((out, found.hazards.len(), found.is_complete())))
    };
    let (mut has_ptx, mut kernels, mut missing, mut open) = (false, 0, 0, 0);
    scan.analyse(Detail::Named, log, work, |kernel| {
        has_ptx |= kernel.is_none();
        let Some((out, count, is_complete)) = kernel else { return Ok(()) };
        (kernels, missing, open) = (kernels + 1, missing + count, open + usize::from(!is_complete));
        document.write(&out)
    })?;
    let all = counted(kernels, "kernel");
    match (kernels, missing) {
        (0, _) if has_ptx => {
            log.error("PTX has no waits until it is compiled", None, Some("give the cubin"))
        }
        (1.., 0) if only_missing && open > 0 => log.note(&format!(
            "no missing wait was found in {all}, but not every use could be judged in {open}"
        )),
        (1.., 0) if only_missing => log.note(&format!("no missing wait in {all}")),
        (_, 1..) => log.warning(&format!("{} that no wait covers", counted(missing, "use"))),
        _ => {}
    }
    Ok(())
}

/// Writes a heading, the uses that no wait covers, and a table of the waits.
fn write_text(screen: &mut Screen<'_>, analysis: &Analysis<'_>, waits: &Waits, only_missing: bool) {
    let (places, code, flow) =
        (analysis.places(), analysis.code(), analysis.context.control_flow());
    heading::write(screen, analysis.subject, None, analysis.uncertainty());
    heading::write_doubts(screen, open_questions(waits.is_cut, waits.undecided_reads));
    let uncovered = match waits.hazards.len() {
        0 if waits.is_complete() => "every use is covered".to_owned(),
        0 => "no use is known to lack one".to_owned(),
        count => format!("{} that no wait covers", counted(count, "use")),
    };
    screen.line(Tone::Plain, &format!("  {}; {uncovered}", counted(waits.waits.len(), "wait")));
    for hazard in &waits.hazards {
        let text = format!(": {} {}", places.brief(hazard.index), describe_hazard(code, hazard));
        screen.parts(&[(Tone::Alarm, "  missing wait"), (Tone::Plain, &text)]);
    }
    screen.blank();
    if only_missing || waits.waits.is_empty() {
        return;
    }
    // A wait has a row for each of its operations, or for none. Only the first names the wait.
    let rows = Vec::from_iter(waits.waits.iter().flat_map(|wait| {
        (0..wait.awaited.len().max(1))
            .map(move |at| ((at == 0).then_some(wait), wait.awaited.get(at)))
    }));
    let mut table = Table::new(&rows, 2);
    table.plain("AT", Left, |&(wait, _)| Some(position(code, wait?.index)));
    table.plain("SOURCE", Left, |&(wait, _)| places.own_line(wait?.index).map(short));
    table.plain("LOOPS", Right, |&(wait, _)| Some(flow.loops[flow.loop_at(wait?.index)?].depth));
    table.plain("WAIT", Left, |&(wait, _)| Some(condition(wait?.counter, wait?.allowed)));
    table.plain("BACK", Right, |&(_, awaited)| Some(awaited?.distance));
    table.plain("FROM", Left, |&(_, awaited)| Some(position(code, awaited?.index)));
    table.plain("SOURCE", Left, |&(_, awaited)| places.own_line(awaited?.index).map(short));
    table.write(screen, "FOR", |(_, awaited)| match awaited.map(|it| (it.unfinished, it.index)) {
        None => "(nothing: all is done by then)".to_owned(),
        Some((Unfinished::Sources, index)) => format!("(sources of) {}", code.text(index)),
        Some((_, index)) => code.text(index).to_owned(),
    });
    screen.blank();
}
