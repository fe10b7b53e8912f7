//! The least cycles of each loop, and what sets them.

pub(crate) mod parts;
pub(crate) mod text;

use std::io;

use isascope_analysis::cycles::NoBounds;
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::arguments::Arguments;
use isascope_library::{GivenLaunch, Log, Scan};
use isascope_results::types as results;
use isascope_results::words::counted;

use crate::document::{Document, Format};
use crate::memory::{report_bystanders, report_unused};
use crate::paint::Tone;
use crate::{csv, json};

/// Without `is_long`, text has the units of the hot loop, and one row for each other loop.
pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    (launch, is_long): (GivenLaunch, bool),
    log: &mut Log,
) -> io::Result<()> {
    document.begin("kernels", Some(&results::Cycles::default().table("")))?;
    let (format, layout, arguments) = (document.format, document.layout, Arguments::new(&launch));
    let (is_chosen, used) = (!scan.reader.filter.patterns.is_empty(), arguments.clone());
    let work = move |analysis: &Analysis<'_>| {
        let (mut out, subject) = (Vec::new(), analysis.subject);
        if analysis.is_bystander() && !is_chosen {
            return Ok(Err(None));
        }
        let (found, memory) = analysis.least_cycles(&launch)?;
        let found = match found {
            Ok(found) => found,
            Err(cause) => return Ok(Err(Some(cause))),
        };
        memory.inspect(|it| used.note(it));
        let bounds = analysis.bounds(&found)?;
        match format {
            Format::Text => text::write(&mut layout.on(&mut out), analysis, bounds, is_long),
            Format::Json => json::write_kernel(&mut out, subject, &bounds.all()),
            _ => csv::write_rows(&mut out, &bounds.brief().table(subject.id)),
        }
        Ok(Ok(out))
    };
    let (mut kernels, mut left_out) = (0, Vec::<Option<NoBounds>>::new());
    scan.analyse(Detail::Named, log, work, |kernel| {
        let Ok(out) = kernel.map_err(|cause| left_out.push(cause)) else { return Ok(()) };
        kernels += 1;
        document.write(&out)
    })?;
    report_bystanders(left_out.iter().filter(|it| it.is_none()).count(), log);
    for cause in [NoBounds::NoGpu, NoBounds::NoRates, NoBounds::TooDeep, NoBounds::Ptx] {
        match left_out.iter().filter(|&&it| it == Some(cause)).count() {
            0 => {}
            _ if kernels == 0 => log.error(&cause.to_string(), None, None),
            _ if cause == NoBounds::Ptx => {}
            count => log.warning(&format!("left out {}: {cause}", counted(count, "kernel"))),
        }
    }
    if kernels > 0 {
        report_unused(&arguments, log);
    }
    if format == Format::Text && kernels > 0 {
        let mut out = Vec::new();
        layout.paint.line(&mut out, Tone::Faint, parts::DISCLAIMER);
        document.write(&out)?;
    }
    Ok(())
}
