//! Liveness that is worked out from the code of kernels.

use std::io;

use anyhow::{Result, bail, ensure};
use isascope_analysis::{Attribution, Liveness};
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::{Error, Log, Scan};
use isascope_model::{Code, RegisterFile};
use isascope_results::liveness::LineUse;
use isascope_results::types as results;

use super::rows::{self, Ranges};
use super::{lines, summary};
use crate::document::{Document, Format};
use crate::paint::Layout;
use crate::{csv, json};

/// JSON with more register names than this is written as it is made, and not kept whole.
const MAX_KEPT_NAMES: u64 = 4 << 20;
const CHUNK_BYTES: usize = 1 << 20;

/// What is shown of each kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// The peaks for people, or a row of data for each instruction.
    Instructions,
    /// A row for each source line.
    Lines(Attribution),
    /// rocRoller's `.live` file.
    Rocroller,
}

struct Rendered {
    text: Vec<u8>,
    files: &'static [RegisterFile],
    /// A kernel whose rows of JSON are still to be written.
    rest: Option<Box<(Code, Liveness)>>,
}

pub fn write(document: &mut Document<'_>, scan: Scan, view: View, log: &mut Log) -> Result<()> {
    document.begin("kernels", None)?;
    let (format, layout) = (document.format, document.layout);
    let detail = match (view, format) {
        (View::Lines(_), _) => Detail::Sourced,
        (View::Rocroller, _) | (_, Format::Csv) => Detail::Bare,
        _ => Detail::Named,
    };
    let work = move |analysis: &Analysis<'_>| render(analysis, view, format, layout);
    // A `.live` file waits for the end, as a second kernel makes it an error.
    let (mut first_files, mut held) = (None, Vec::new());
    scan.analyse(detail, log, work, |Rendered { mut text, files, rest }| {
        match (view, format, first_files.replace(files)) {
            (View::Rocroller, _, Some(_)) => bail!(
                "a .live file holds one kernel: choose one with -k and --arch, or with `isascope extract`"
            ),
            (View::Rocroller, ..) => {
                ensure!(
                    files[0] == RegisterFile::Vgpr,
                    "rocRoller's format is for AMD's code; for NVIDIA's, `isascope disasm --live` shows the same"
                );
                held = std::mem::take(&mut text);
            }
            (_, Format::Csv, Some(earlier)) => ensure!(
                earlier == files,
                "CSV has the columns of one vendor's registers: choose with --arch or --kind, or use JSON"
            ),
            (View::Lines(_), Format::Csv, _) => document.write(csv::heading(&LineUse::table("", &[], files)).as_bytes())?,
            (_, Format::Csv, _) => document.write(rows::csv_heading(files).as_bytes())?,
            _ => {}
        }
        if let Some((code, liveness)) = rest.as_deref() {
            write_json_rows(&mut text, Ranges { code, liveness }, files, |chunk| {
                document.write(chunk).map(|()| chunk.clear())
            })?;
        }
        Ok(document.write(&text)?)
    })?;
    Ok(document.write(&held)?)
}

fn render(
    analysis: &Analysis<'_>,
    view: View,
    format: Format,
    layout: Layout,
) -> Result<Rendered, Error> {
    let (subject, places, liveness) =
        (analysis.subject, analysis.places(), analysis.live_ranges()?);
    let (files, ranges) =
        (subject.kernel.kind.register_files(), Ranges { code: places.code, liveness });
    let (mut out, mut rest) = (Vec::new(), None);
    match (view, format) {
        (View::Lines(attribution), _) => {
            lines::write(&mut out, (format, layout), analysis, &analysis.lines(attribution)?)
        }
        (View::Rocroller, _) => rows::write_rocroller(&mut out, ranges),
        (_, Format::Text) => {
            summary::write_text(&mut out, layout, &subject, (places, liveness), &analysis.peaks()?)
        }
        (_, Format::Json) => {
            json::write_kernel(
                &mut out,
                subject,
                &results::Liveness::summary(places, liveness, &analysis.peaks()?),
            );
            out.truncate(out.len() - "]}".len());
            let counts = files.iter().flat_map(|&file| liveness.counts(file));
            match counts.map(|&count| u64::from(count)).sum() {
                ..=MAX_KEPT_NAMES => _ = write_json_rows(&mut out, ranges, files, |_| Ok(())),
                _ => rest = Some(Box::new((places.code.clone(), liveness.clone()))),
            }
        }
        _ => rows::write_csv(&mut out, subject.id, files, ranges),
    }
    Ok(Rendered { text: out, files, rest })
}

/// Writes the rows and closes the kernel's item. `flush` may empty `out` whenever that is long.
fn write_json_rows(
    out: &mut Vec<u8>,
    ranges: Ranges<'_>,
    files: &[RegisterFile],
    mut flush: impl FnMut(&mut Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    let mut rows = rows::JsonRows::new(ranges, files);
    for index in 0..ranges.code.len() {
        rows.write(out, index);
        if out.len() > CHUNK_BYTES {
            flush(out)?;
        }
    }
    out.extend_from_slice(b"\n]}");
    Ok(())
}
