//! What is likely to cost time, and at which source line.

pub(crate) mod text;

use std::io;

use isascope_analysis::findings::Severity;
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::tally::Event;
use isascope_library::{GivenLaunch, Log, Scan};
use isascope_results::explain::{self, Explanation};
use isascope_results::words::counted;

use crate::document::{Document, Format};
use crate::paint::Tone;
use crate::{csv, json};

/// What every report for people ends with.
const DISCLAIMER: &str =
    "This is static analysis: nothing was run, and how often each loop repeats is not known.";

/// With `least`, only findings of that severity or higher are shown, and only the kernels that have one.
pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    (launch, least): (GivenLaunch, Option<Severity>),
    log: &mut Log,
) -> io::Result<()> {
    document.begin("kernels", Some(&explain::table("", &[])))?;
    let (format, layout) = (document.format, document.layout);
    let work = move |analysis: &Analysis<'_>| {
        let mut found = analysis.findings(&launch)?;
        found.findings.retain(|finding| Some(finding.severity) >= least);
        let (mut out, subject, report) = (Vec::new(), analysis.subject, analysis.report(&found));
        let data = || Explanation::new(report);
        match format {
            _ if least.is_some() && found.findings.is_empty() => {}
            Format::Text => text::write(&mut layout.on(&mut out), report),
            Format::Json => json::write_kernel(&mut out, subject, &data()),
            _ => csv::write_rows(&mut out, &explain::table(subject.id, &data().findings)),
        }
        let lacks_lines = analysis.context.source.is_empty()
            && found.findings.iter().any(|it| !it.sites.is_empty());
        Ok((out, found.findings.len(), lacks_lines))
    };
    let (mut kernels, mut findings, mut without_lines) = (0, 0, Vec::new());
    scan.analyse(Detail::Named, log, work, |(out, count, lacks_lines)| {
        without_lines.extend(lacks_lines.then_some(Event::NoLines));
        (kernels, findings) = (kernels + 1, findings + count);
        document.write(&out)
    })?;
    log.add(without_lines);
    log.sum_up();
    if format == Format::Text && kernels > 0 {
        let counts =
            format!("{} in {}. ", counted(findings, "finding"), counted(kernels, "kernel"));
        let mut out = counts.into_bytes();
        layout.paint.line(&mut out, Tone::Faint, DISCLAIMER);
        document.write(&out)?;
    }
    Ok(())
}
