//! `isascope explain`: what is likely to cost time, and at which source line.

use anyhow::Result;
use isascope_analysis::findings::Severity;
use isascope_render::explain::{self as view, Report};
use isascope_render::{Tone, counted};

use super::diagnostics::Diagnostics;
use super::document::Document;
use super::input::Peeked;
use super::launch::LaunchFlags;
use super::output::Output;
use super::shared::{self, Format, Inputs, Shared};
use super::survey::{self, Detail, Study};
use super::tally;
use isascope_library::demangle::demangle;

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope explain ~/.triton/cache                     why do these kernels spill?
  isascope explain k.cubin --threads 256               with the block size for occupancy
  isascope explain libkernels.so --min-severity high   only the worst of a library";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Only findings of this severity or higher, and only the kernels that have one
    #[arg(long, value_name = "LEVEL", value_parser = shared::by_name(&Severity::ALL, Severity::name))]
    min_severity: Option<Severity>,
    #[command(flatten)]
    launch: LaunchFlags,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let output = Output::open(shared, &self.inputs.paths, diagnostics)?;
        let mut document = Document::new(output, format, "kernels", view::CSV_HEADING);
        let (given, least) = (self.launch.given(), self.min_severity);
        let layout = shared.layout();
        let work = move |study: Study<'_>| {
            let mut explanation = study.explain(&given)?;
            explanation.findings.retain(|finding| Some(finding.severity) >= least);
            let report = Report {
                subject: study.subject,
                places: study.places(),
                explanation: &explanation,
                demangle,
            };
            let mut out = Vec::new();
            match format {
                _ if least.is_some() && explanation.findings.is_empty() => {}
                Format::Text => view::write_text(&mut out, layout, report),
                Format::Json => view::write_json(&mut out, report),
                Format::Csv => view::write_csv(&mut out, report),
            }
            let lacks_lines = study.source.map.is_empty()
                && explanation.findings.iter().any(|it| !it.sites.is_empty());
            Ok(((out, explanation.findings.len(), lacks_lines), explanation.uncertainty))
        };
        let (mut kernels, mut findings, mut without_lines) = (0, 0, 0);
        survey::run(
            shared,
            (Peeked::all(shared, &self.inputs.paths), Detail::Named),
            diagnostics,
            work,
            |(out, count, lacks_lines)| {
                without_lines += usize::from(lacks_lines);
                (kernels, findings) = (kernels + 1, findings + count);
                document.write(&out)
            },
        )?;
        tally::note_missing_lines(without_lines, diagnostics);
        if format == Format::Text && kernels > 0 {
            let summary =
                format!("{} in {}. ", counted(findings, "finding"), counted(kernels, "kernel"));
            let mut out = summary.into_bytes();
            layout.paint.line(&mut out, Tone::Faint, view::DISCLAIMER);
            document.write(&out)?;
        }
        document.finish(diagnostics)
    }
}
