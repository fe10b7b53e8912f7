//! What each access to shared and global memory costs.

mod text;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use isascope_analysis::memory::{GivenArgument, Memory, NotFollowed};
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::{GivenLaunch, Log, Scan};
use isascope_model::Kind;
use isascope_results::memory::words::accesses;
use isascope_results::types as results;
use isascope_results::words::{counted, tallies};

use crate::document::{Document, Format};
use crate::paint::Tone;
use crate::{csv, json};

const DISCLAIMER: &str = "Nothing was run. Costs are means for one request of a warp, with pointers aligned to 256 bytes.";

/// The arguments that were given, and whether any kernel has had each.
#[derive(Clone)]
pub(crate) struct Arguments(Arc<[(GivenArgument, AtomicBool)]>);

impl Arguments {
    pub(crate) fn new(launch: &GivenLaunch) -> Self {
        Self(launch.arguments.iter().map(|it| (it.clone(), AtomicBool::new(false))).collect())
    }

    pub(crate) fn note(&self, memory: &Memory) {
        for (given, is_used) in self.0.iter() {
            is_used.fetch_or(memory.has_argument(given), Ordering::Relaxed);
        }
    }

    pub(crate) fn report_unused(&self, log: &mut Log) {
        for (given, _) in self.0.iter().filter(|it| !it.1.load(Ordering::Relaxed)) {
            let help =
                "a cubin records no names, so give the argument's place from 0, as in --arg 2=1024";
            log.error(
                &format!("--arg {given} names no argument of these kernels"),
                None,
                Some(help),
            );
        }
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
    match left_out.iter().filter(|&&it| it != Kind::Ptx).count() {
        0 if kernels == 0 && !left_out.is_empty() => {
            log.error(&NotFollowed::Ptx.to_string(), None, None)
        }
        0 => {}
        count => log.note(&format!(
            "left out: {} with no launch in the profile; -k chooses any",
            counted(count, "kernel")
        )),
    }
    if kernels > 0 {
        arguments.report_unused(log);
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
