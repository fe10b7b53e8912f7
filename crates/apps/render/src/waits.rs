//! What each wait waits for, and the uses that no wait covers.

use std::borrow::Cow;
use std::io;

use isascope_analysis::{Awaited, Wait, Waits};
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::{Error, Log, Scan};
use isascope_model::{Kind, Unfinished};
use isascope_results::places::{position, short};
use isascope_results::types as results;
use isascope_results::waits::{condition, describe_hazard, open_questions};
use isascope_results::words::counted;

use crate::document::{Document, Format};
use crate::paint::{Layout, Tone};
use crate::table::{Align, Table};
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
            Format::Text => write_text(&mut out, layout, analysis, found, only_missing),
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
    match (kernels, missing) {
        (0, _) if has_ptx => {
            log.error("PTX has no waits until it is compiled", None, Some("give the cubin"))
        }
        (1.., 0) if only_missing && open > 0 => log.note(&format!(
            "no missing wait was found in {}, but not every use could be judged in {open}",
            counted(kernels, "kernel")
        )),
        (1.., 0) if only_missing => {
            log.note(&format!("no missing wait in {}", counted(kernels, "kernel")))
        }
        (_, 1..) => log.warning(&format!("{} that no wait covers", counted(missing, "use"))),
        _ => {}
    }
    Ok(())
}

/// Each wait with each of its operations, or with none. The flag marks a wait's first row.
fn rows(waits: &[Wait]) -> impl Iterator<Item = (&Wait, Option<&Awaited>, bool)> + Clone {
    waits.iter().flat_map(|wait| {
        (0..wait.awaited.len().max(1)).map(move |at| (wait, wait.awaited.get(at), at == 0))
    })
}

/// Writes a heading, the uses that no wait covers, and a table of the waits.
fn write_text(
    out: &mut Vec<u8>,
    layout: Layout,
    analysis: &Analysis<'_>,
    waits: &Waits,
    only_missing: bool,
) {
    let (places, flow, paint) = (analysis.places(), analysis.context.control_flow(), layout.paint);
    let code = places.code;
    heading::write_with_uncertainty(out, paint, &analysis.subject, analysis.uncertainty());
    for question in open_questions(waits.is_cut, waits.undecided_reads) {
        paint.line(out, Tone::Label, &format!("  uncertain: {question}"));
    }
    let uncovered = match waits.hazards.len() {
        0 if waits.is_complete() => "every use is covered".to_owned(),
        0 => "no use is known to lack one".to_owned(),
        count => format!("{} that no wait covers", counted(count, "use")),
    };
    paint.line(out, Tone::Plain, &format!("  {}; {uncovered}", counted(waits.waits.len(), "wait")));
    for hazard in &waits.hazards {
        paint.text(out, Tone::Alarm, "  missing wait");
        paint.line(
            out,
            Tone::Plain,
            &format!(": {} {}", places.brief(hazard.index), describe_hazard(code, hazard)),
        );
    }
    out.push(b'\n');
    if only_missing || waits.waits.is_empty() {
        return;
    }
    let mut table = Table::indented(2);
    let mut add = |heading, align, text: &dyn Fn(&Wait) -> Option<String>| {
        let cells =
            rows(&waits.waits).map(|(wait, _, is_first)| is_first.then(|| text(wait)).flatten());
        table.plain(heading, align, cells.map(Option::unwrap_or_default));
    };
    add("AT", Align::Left, &|wait| Some(position(code, wait.index)));
    add("SOURCE", Align::Left, &|wait| places.own_line(wait.index).map(short));
    add("LOOPS", Align::Right, &|wait| {
        flow.loop_at(wait.index).map(|it| flow.loops[it].depth.to_string())
    });
    add("WAIT", Align::Left, &|wait| Some(condition(wait.counter, wait.allowed)));
    let mut add = |heading, align, text: &dyn Fn(&Awaited) -> Option<String>| {
        let cells =
            rows(&waits.waits).map(|(_, awaited, _)| awaited.and_then(text).unwrap_or_default());
        table.plain(heading, align, cells);
    };
    add("BACK", Align::Right, &|awaited| Some(awaited.distance.to_string()));
    add("FROM", Align::Left, &|awaited| Some(position(code, awaited.index)));
    add("SOURCE", Align::Left, &|awaited| places.own_line(awaited.index).map(short));
    let texts = Vec::from_iter(rows(&waits.waits).map(|(_, awaited, _)| match awaited {
        None => Cow::from("(nothing that is not done already)"),
        Some(it) if it.unfinished == Unfinished::Sources => {
            format!("(sources of) {}", code.text(it.index)).into()
        }
        Some(it) => code.text(it.index).into(),
    }));
    table.write_under(out, paint, layout.width, "FOR", texts.iter().map(|text| &**text));
    out.push(b'\n');
}
