//! Liveness that is worked out from the code of kernels.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use isascope_analysis::{Attribution, Chains, ControlFlow, Liveness, per_line, values_at};
use isascope_model::{Code, RegisterFile};
use isascope_render::inventory::Layout;
use isascope_render::liveness::summary::{self, FilePeak};
use isascope_render::liveness::{JSON_KERNEL_END, Ranges, lines, rows};

use super::Format;
use crate::diagnostics::Diagnostics;
use crate::document::Document;
use crate::input::Peeked;
use crate::output::Output;
use crate::shared::Shared;
use crate::survey::{self, Detail, Study};

/// JSON with more register names than this is written as it is made, and not kept whole.
const MAX_KEPT_NAMES: u64 = 4 << 20;
const CHUNK_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct View {
    pub(super) format: Format,
    /// Set for a row per source line.
    pub(super) by_line: Option<Attribution>,
}

struct Rendered {
    text: Vec<u8>,
    files: &'static [RegisterFile],
    /// A kernel whose rows of JSON are still to be written.
    rest: Option<Box<(Code, Liveness)>>,
}

pub(super) fn run(
    shared: &Shared,
    (paths, inputs): (&[PathBuf], Vec<Peeked>),
    view: View,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let mut document = Document::new(
        Output::open(shared, paths, diagnostics)?,
        view.format.frame(),
        "kernels",
        "",
    );
    let layout = shared.layout();
    let detail = match view.format {
        _ if view.by_line.is_some() => Detail::Sourced,
        Format::Csv | Format::Live => Detail::Bare,
        Format::Text | Format::Json => Detail::Named,
    };
    let work = move |study: Study<'_>| {
        let liveness = study.liveness()?;
        let uncertainty = liveness.uncertainty;
        Ok((view.render(layout, study, liveness), uncertainty))
    };
    // A `.live` file waits for the end, as a second kernel makes it an error.
    let (mut first_files, mut held) = (None, Vec::new());
    survey::run(
        shared,
        (inputs, detail),
        diagnostics,
        work,
        |Rendered { mut text, files, rest }| {
            match (view.format, first_files.replace(files)) {
                (Format::Live, Some(_)) => bail!(
                    "a .live file holds one kernel: choose one with -k and --arch, or with `isascope extract`"
                ),
                (Format::Live, None) => {
                    ensure!(
                        files[0] == RegisterFile::Vgpr,
                        "rocRoller's format is for AMD's code; for NVIDIA's, `isascope disasm --live` shows the same"
                    );
                    held = std::mem::take(&mut text);
                }
                (Format::Csv, None) if view.by_line.is_some() => {
                    document.write(lines::csv_heading(files).as_bytes())?
                }
                (Format::Csv, None) => document.write(rows::csv_heading(files).as_bytes())?,
                (Format::Csv, Some(earlier)) => ensure!(
                    earlier == files,
                    "CSV has the columns of one vendor's registers: choose with --arch or --kind, or use JSON"
                ),
                _ => {}
            }
            if let Some((code, liveness)) = rest.as_deref() {
                write_json_rows(&mut text, Ranges { code, liveness }, files, |chunk| {
                    document.write(chunk).map(|()| chunk.clear())
                })?;
            }
            document.write(&text)
        },
    )?;
    document.write(&held)?;
    document.finish(diagnostics)
}

impl View {
    fn render(self, layout: Layout, study: Study<'_>, liveness: Liveness) -> Rendered {
        let (subject, files) = (&study.subject, study.subject.kernel.kind.register_files());
        let (mut out, ranges) = (Vec::new(), Ranges { code: &study.code, liveness: &liveness });
        let mut is_unfinished = false;
        match (self.by_line, self.format) {
            (Some(attribution), format) => {
                let (flow, idioms) = (ControlFlow::new(&study.code.flow), study.idioms());
                let used = per_line(
                    &study.code,
                    (study.source.map, attribution),
                    (&liveness, files),
                    &flow,
                    &idioms,
                );
                match format {
                    Format::Json => {
                        lines::write_json(&mut out, subject, liveness.uncertainty, &used)
                    }
                    Format::Csv => lines::write_csv(&mut out, subject.id, &used),
                    _ => lines::write_text(
                        &mut out,
                        layout,
                        subject,
                        (study.places(), liveness.uncertainty),
                        &used,
                    ),
                }
            }
            (None, Format::Csv) => rows::write_csv(&mut out, subject.id, files, ranges),
            (None, Format::Live) => rows::write_rocroller(&mut out, ranges),
            (None, Format::Text) => {
                summary::write_text(
                    &mut out,
                    layout,
                    subject,
                    (study.places(), &liveness),
                    &peaks(&liveness, files),
                );
            }
            (None, Format::Json) => {
                summary::write_json_start(
                    &mut out,
                    subject,
                    (study.places(), &liveness),
                    &peaks(&liveness, files),
                );
                let counts = files.iter().flat_map(|&file| liveness.counts(file));
                is_unfinished = counts.map(|&count| u64::from(count)).sum::<u64>() > MAX_KEPT_NAMES
                    || write_json_rows(&mut out, ranges, files, |_| Ok(())).is_err();
            }
        }
        Rendered { text: out, files, rest: is_unfinished.then(|| Box::new((study.code, liveness))) }
    }
}

fn peaks(liveness: &Liveness, files: &[RegisterFile]) -> Vec<FilePeak> {
    let mut chains = Chains::new(liveness);
    let of_file = |&file: &RegisterFile| {
        let peak = liveness.peak(&[file]);
        let values = peak.map(|peak| values_at(liveness, &mut chains, peak.first_row, file));
        FilePeak { file, peak, values: values.unwrap_or_default() }
    };
    files.iter().map(of_file).collect()
}

/// Writes the rows and closes the kernel's item. `flush` may empty `out` whenever that is long.
fn write_json_rows(
    out: &mut Vec<u8>,
    ranges: Ranges<'_>,
    files: &[RegisterFile],
    mut flush: impl FnMut(&mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut rows = rows::JsonRows::new(ranges, files);
    for index in 0..ranges.code.len() {
        rows.write(out, index);
        if out.len() > CHUNK_BYTES {
            flush(out)?;
        }
    }
    out.extend_from_slice(JSON_KERNEL_END);
    Ok(())
}
