//! What is likely to cost time, and at which source line.

pub mod about;
mod roll_up;
pub(crate) mod text;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use isascope_analysis::findings::Severity;
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::arguments::Arguments;
use isascope_library::tally::Event;
use isascope_library::{GivenLaunch, Log, Scan};
use isascope_model::Kind;
use isascope_results::explain::{self, Explanation};
use isascope_results::words::counted;

use self::roll_up::{Digest, RollUp};
use crate::document::{Document, Format};
use crate::memory::{report_bystanders, report_unused};
use crate::paint::Tone;
use crate::{csv, json};

/// What every report for people ends with.
const DISCLAIMER: &str =
    "This is static analysis: nothing was run, and how often each loop repeats is not known.";
const UNCOUNTED: &str =
    "The findings are static analysis: the profile has no counts for single instructions.";
const MEASURED: &str =
    "Findings are ranked by the profile, and ~ marks an estimate from its samples.";
const PARTLY_MEASURED: &str =
    "Those with a share of the samples are ranked by the profile; the rest is static analysis.";
const ABOUT: &str = "`isascope explain --about KIND` says what a kind of finding means.";

/// Text about more kernels than this is rolled up by template, unless the options ask about single ones.
const MAX_KERNELS: usize = 25;

#[derive(Clone, Default)]
pub struct Options {
    pub launch: GivenLaunch,
    /// Only findings of this severity or higher, and only the kernels that have one.
    pub least: Option<Severity>,
    /// Every kernel of a library, and every finding.
    pub long: bool,
}

/// What one kernel gives.
struct Part {
    out: Vec<u8>,
    digest: Option<Digest>,
    /// Those that are shown, and the rest.
    findings: [usize; 2],
    lacks_lines: bool,
    /// Whether a profile has counts for it, if it has one.
    has_counts: Option<bool>,
}

pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    options: Options,
    log: &mut Log,
) -> io::Result<()> {
    document.begin("kernels", Some(&explain::table("", &[])))?;
    let (format, layout, Options { launch, least, long }) =
        (document.format, document.layout, options);
    let is_chosen = !scan.reader.filter.patterns.is_empty();
    let (arguments, may_roll_up) =
        (Arguments::new(&launch), format == Format::Text && !is_chosen && !long);
    let (used, is_rolled_up) = (arguments.clone(), Arc::new(AtomicBool::new(false)));
    let needs_no_text = Arc::clone(&is_rolled_up);
    let work = move |analysis: &Analysis<'_>| {
        let subject = analysis.subject;
        if analysis.is_bystander() && !is_chosen {
            return Ok(None);
        }
        let shown = least.unwrap_or(if long { Severity::Low } else { Severity::MATTERS });
        let (found, profile) = (analysis.findings(&launch, shown)?, analysis.profile_summary()?);
        let (mut out, report) = (Vec::new(), analysis.report(&found));
        found.accesses().inspect(|it| used.note(it));
        let data = || Explanation::new(report, profile.clone());
        match format {
            _ if (least.is_some() && found.findings.is_empty())
                || needs_no_text.load(Ordering::Relaxed) => {}
            Format::Text => text::write(&mut layout.on(&mut out), report, profile.as_ref()),
            Format::Json => json::write_kernel(&mut out, subject, &data()),
            _ => csv::write_rows(&mut out, &explain::table(subject.id, &data().findings)),
        }
        Ok(Some(Part {
            out,
            digest: may_roll_up.then(|| Digest::new(report)),
            findings: [found.findings.len(), found.minor.len()],
            lacks_lines: analysis.context.source.is_empty()
                && subject.kernel.kind != Kind::Assembly
                && found.findings.iter().any(|it| !it.sites.is_empty()),
            has_counts: found.measured.map(|it| it.has_counts()),
        }))
    };
    let (mut kernels, mut findings, mut without_lines) = (0, [0; 2], Vec::new());
    let (mut measured, mut unlaunched, mut profiled) = (0, 0, false);
    let (mut roll_up, mut held) = (RollUp::default(), Vec::new());
    scan.analyse(Detail::Named, log, work, |kernel| {
        unlaunched += usize::from(kernel.is_none());
        let Some(part) = kernel else { return Ok(()) };
        without_lines.extend(part.lacks_lines.then_some(Event::NoLines));
        (kernels, findings) = (kernels + 1, [0, 1].map(|at| findings[at] + part.findings[at]));
        measured += usize::from(part.has_counts == Some(true));
        profiled |= part.has_counts.is_some();
        let Some(digest) = part.digest else { return document.write(&part.out) };
        roll_up.add(digest);
        held.extend((!part.out.is_empty()).then_some(part.out));
        is_rolled_up.store(held.len() > MAX_KERNELS, Ordering::Relaxed);
        Ok(())
    })?;
    if held.len() > MAX_KERNELS {
        let mut out = Vec::new();
        roll_up.write(&mut layout.on(&mut out));
        (held, without_lines) = (vec![out], Vec::new());
    }
    held.iter().try_for_each(|it| document.write(it))?;
    report_bystanders(unlaunched, log);
    report_unused(&arguments, log);
    log.add(without_lines);
    log.sum_up();
    if format == Format::Text && kernels > 0 {
        let minor = match findings[1] {
            count @ 1.. if least.is_none() => {
                format!("; --long also shows {}", counted(count, "minor one"))
            }
            _ => String::new(),
        };
        let counts = format!(
            "{} in {}{minor}. ",
            counted(findings[0], "finding"),
            counted(kernels, "kernel")
        );
        let mut out = counts.into_bytes();
        let basis = match measured {
            0 if profiled => UNCOUNTED,
            0 => DISCLAIMER,
            _ if measured == kernels => MEASURED,
            _ => PARTLY_MEASURED,
        };
        layout.paint.line(&mut out, Tone::Faint, basis);
        if findings[0] > 0 {
            layout.paint.line(&mut out, Tone::Faint, ABOUT);
        }
        document.write(&out)?;
    }
    Ok(())
}
