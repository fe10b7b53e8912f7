//! What each access to shared and global memory costs.

mod text;

use std::io;

use isascope_analysis::memory::NotFollowed;
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::arguments::Arguments;
use isascope_library::{GivenLaunch, Log, Scan};
use isascope_model::Kind;
use isascope_results::memory::words::accesses;
use isascope_results::types as results;
use isascope_results::words::{counted, tallies};

use crate::document::{Document, Format};
use crate::paint::Tone;
use crate::{csv, json};

const DISCLAIMER: &str = "Nothing was run. Costs are means for one request of a warp, with pointers aligned to 256 bytes.";

pub(crate) fn report_unused(arguments: &Arguments, log: &mut Log) {
    let help = "a cubin records no names, so give the argument's place from 0, as in --arg 2=1024";
    for given in arguments.unused() {
        log.error(&format!("--arg {given} names no argument of these kernels"), None, Some(help));
    }
}

/// Tells of the kernels that were left out because a profile has no launch of them.
pub(crate) fn report_bystanders(count: usize, log: &mut Log) {
    if count > 0 {
        let kernels = counted(count, "kernel");
        log.note(&format!("left out: {kernels} with no launch in the profile; -k shows them"));
    }
}

/// Without `is_long`, text has one row for accesses that are alike.
pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    (launch, is_long): (GivenLaunch, bool),
    log: &mut Log,
) -> io::Result<()> {
    document.begin("kernels", Some(&results::Memory::default().table("")))?;
    let (format, layout, arguments) = (document.format, document.layout, Arguments::new(&launch));
    let (is_chosen, used) = (!scan.reader.filter.patterns.is_empty(), arguments.clone());
    let work = move |analysis: &Analysis<'_>| {
        let (mut out, subject) = (Vec::new(), analysis.subject);
        if subject.kernel.kind == Kind::Ptx || (analysis.is_bystander() && !is_chosen) {
            return Ok(Err(subject.kernel.kind));
        }
        let found = analysis.accesses(&launch)?;
        let data =
            || results::Memory::new(analysis.places(), analysis.context.control_flow(), &found);
        match format {
            Format::Text => text::write(&mut layout.on(&mut out), analysis, &found, is_long),
            Format::Json => json::write_kernel(&mut out, subject, &data()),
            _ => csv::write_rows(&mut out, &data().table(subject.id)),
        }
        used.note(&found);
        Ok(Ok((out, text::Counts::new(&found))))
    };
    let (mut kernels, mut left_out, mut counts) = (0, Vec::new(), text::Counts::default());
    scan.analyse(Detail::Named, log, work, |kernel| {
        let Ok((out, own)) = kernel.map_err(|kind| left_out.push(kind)) else { return Ok(()) };
        (kernels, counts) = (kernels + 1, counts.plus(own));
        document.write(&out)
    })?;
    let bystanders = left_out.iter().filter(|&&it| it != Kind::Ptx).count();
    if bystanders == 0 && kernels == 0 && !left_out.is_empty() {
        log.error(&NotFollowed::Ptx.to_string(), None, None);
    }
    report_bystanders(bystanders, log);
    if kernels > 0 {
        report_unused(&arguments, log);
    }
    if format == Format::Text && kernels > 0 {
        let parts = tallies(counts.parts());
        let joint = if parts.is_empty() { "" } else { ": " };
        let mut out = format!(
            "{} in {}{joint}{}. ",
            accesses(counts.all),
            counted(kernels, "kernel"),
            parts.join(", ")
        )
        .into_bytes();
        layout.paint.line(&mut out, Tone::Faint, DISCLAIMER);
        document.write(&out)?;
    }
    Ok(())
}
