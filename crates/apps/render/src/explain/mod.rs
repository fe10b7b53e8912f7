//! What is likely to cost time, and at which source line.

pub(crate) mod text;

use std::io;

use isascope_analysis::findings::Severity;
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::arguments::Arguments;
use isascope_library::tally::Event;
use isascope_library::{GivenLaunch, Log, Scan};
use isascope_results::explain::{self, Explanation};
use isascope_results::words::counted;

use crate::document::{Document, Format};
use crate::memory::{report_bystanders, report_unused};
use crate::paint::Tone;
use crate::{csv, json};

/// What every report for people ends with.
const DISCLAIMER: &str =
    "This is static analysis: nothing was run, and how often each loop repeats is not known.";
const UNCOUNTED: &str =
    "The findings are static analysis: the profile has no counts for single instructions.";
const MEASURED: &str = "They are ranked by the profile, and ~ marks an estimate from its samples.";
const PARTLY_MEASURED: &str =
    "Those with a share of the samples are ranked by the profile; the rest is static analysis.";

/// With `least`, only findings of that severity or higher are shown, and only the kernels that have one.
pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    (launch, least): (GivenLaunch, Option<Severity>),
    log: &mut Log,
) -> io::Result<()> {
    document.begin("kernels", Some(&explain::table("", &[])))?;
    let (format, layout) = (document.format, document.layout);
    let is_chosen = !scan.reader.filter.patterns.is_empty();
    let arguments = Arguments::new(&launch);
    let used = arguments.clone();
    let work = move |analysis: &Analysis<'_>| {
        let subject = analysis.subject;
        if analysis.is_bystander() && !is_chosen {
            return Ok(None);
        }
        let (found, profile) = (
            analysis.findings(&launch, least.unwrap_or(Severity::MATTERS))?,
            analysis.profile_summary()?,
        );
        let (mut out, report) = (Vec::new(), analysis.report(&found));
        found.accesses().inspect(|it| used.note(it));
        let data = || Explanation::new(report, profile.clone());
        match format {
            _ if least.is_some() && found.findings.is_empty() => {}
            Format::Text => text::write(&mut layout.on(&mut out), report, profile.as_ref()),
            Format::Json => json::write_kernel(&mut out, subject, &data()),
            _ => csv::write_rows(&mut out, &explain::table(subject.id, &data().findings)),
        }
        let lacks_lines = analysis.context.source.is_empty()
            && found.findings.iter().any(|it| !it.sites.is_empty());
        Ok(Some((out, found.findings.len(), lacks_lines, found.measured.map(|it| it.has_counts()))))
    };
    let (mut kernels, mut findings, mut without_lines) = (0, 0, Vec::new());
    let (mut measured, mut unlaunched, mut profiled) = (0, 0, false);
    scan.analyse(Detail::Named, log, work, |kernel| {
        unlaunched += usize::from(kernel.is_none());
        let Some((out, count, lacks_lines, has_counts)) = kernel else { return Ok(()) };
        without_lines.extend(lacks_lines.then_some(Event::NoLines));
        (kernels, findings, measured) =
            (kernels + 1, findings + count, measured + usize::from(has_counts == Some(true)));
        profiled |= has_counts.is_some();
        document.write(&out)
    })?;
    report_bystanders(unlaunched, log);
    report_unused(&arguments, log);
    log.add(without_lines);
    log.sum_up();
    if format == Format::Text && kernels > 0 {
        let counts =
            format!("{} in {}. ", counted(findings, "finding"), counted(kernels, "kernel"));
        let mut out = counts.into_bytes();
        let basis = match measured {
            0 if profiled => UNCOUNTED,
            0 => DISCLAIMER,
            _ if measured == kernels => MEASURED,
            _ => PARTLY_MEASURED,
        };
        layout.paint.line(&mut out, Tone::Faint, basis);
        document.write(&out)?;
    }
    Ok(())
}
