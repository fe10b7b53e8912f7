//! `isascope waits`: what each wait waits for, and the uses that no wait covers.

use anyhow::Result;
use isascope_analysis::ControlFlow;
use isascope_model::Kind;
use isascope_render::counted;
use isascope_render::waits::{self as view, Report};

use super::diagnostics::Diagnostics;
use super::document::Document;
use super::input::Peeked;
use super::output::Output;
use super::shared::{Format, Inputs, Shared};
use super::survey::{self, Detail, Study};

const EXAMPLES: &str = "\
Formats: text, json, csv

Examples:
  isascope waits gemm.s                    each s_waitcnt with the loads behind it
  isascope waits libkernels.so --missing   only the uses that no wait covers
  isascope disasm k.cubin --deps           the same beside the listing";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Only the uses that no wait covers, and only the kernels that have one
    #[arg(long)]
    missing: bool,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let output = Output::open(shared, &self.inputs.paths, diagnostics)?;
        let mut document = Document::new(output, format, "kernels", view::CSV_HEADING);
        let (layout, only_missing) = (shared.layout(), self.missing);
        let work = move |study: Study<'_>| {
            if study.subject.kernel.kind == Kind::Ptx {
                return Ok((None, Default::default()));
            }
            let (code, liveness) = (&study.code, study.liveness()?);
            let waits = study.waits(&liveness);
            let (flow, uncertainty) = (&ControlFlow::new(&code.flow), liveness.uncertainty);
            let report =
                Report { places: study.places(), flow, waits: &waits, uncertainty, only_missing };
            let mut out = Vec::new();
            match format {
                _ if only_missing && waits.hazards.is_empty() => {}
                Format::Text => view::write_text(&mut out, layout, &study.subject, report),
                Format::Json => view::write_json(&mut out, &study.subject, report),
                Format::Csv => view::write_csv(&mut out, study.subject.id, report),
            }
            Ok((Some((out, waits.hazards.len(), waits.is_complete())), uncertainty))
        };
        let (mut has_ptx, mut kernels, mut missing, mut open) = (false, 0, 0, 0);
        survey::run(
            shared,
            (Peeked::all(shared, &self.inputs.paths), Detail::Named),
            diagnostics,
            work,
            |studied| {
                has_ptx |= studied.is_none();
                let Some((out, count, is_complete)) = studied else { return Ok(()) };
                open += usize::from(!is_complete);
                (kernels, missing) = (kernels + 1, missing + count);
                document.write(&out)
            },
        )?;
        match (kernels, missing) {
            (0, _) if has_ptx => diagnostics.error(
                "PTX has no waits until it is compiled",
                None,
                Some("give the cubin"),
            ),
            (1.., 0) if only_missing && open > 0 => diagnostics.note(&format!(
                "no missing wait was found in {}, but not every use could be judged in {open}",
                counted(kernels, "kernel")
            )),
            (1.., 0) if only_missing => {
                diagnostics.note(&format!("no missing wait in {}", counted(kernels, "kernel")))
            }
            (_, 1..) => {
                diagnostics.warning(&format!("{} that no wait covers", counted(missing, "use")))
            }
            _ => {}
        }
        document.finish(diagnostics)
    }
}
