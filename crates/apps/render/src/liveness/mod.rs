//! Register pressure: its peaks and a chart for a terminal, and every row as CSV or JSON.

mod chart;
pub mod recorded;
mod rows;
mod text;

use anyhow::{Result, bail, ensure};
use isascope_analysis::{Attribution, Liveness};
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::{Error, Log, Scan};
use isascope_model::{Code, RegisterFile};
use isascope_results::liveness::LineUse;
use isascope_results::types as results;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::rows::symbol;
use crate::document::{Document, Format};
use crate::paint::Layout;
use crate::{csv, json};

/// JSON with more register names than this is written as it is made, and not kept whole.
const MAX_KEPT_NAMES: u64 = 4 << 20;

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

/// The use of registers by each source line of a kernel.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "LineUses")]
pub struct LinesItem {
    /// What the analysis had to assume. It is null if nothing was assumed.
    uncertain: Option<results::Uncertainty>,
    /// Each source line that has instructions.
    lines: Vec<LineUse>,
}

struct Rendered {
    text: Vec<u8>,
    files: &'static [RegisterFile],
    /// A kernel whose rows of JSON are still to be written.
    rest: Option<Box<(Code, Liveness)>>,
}

/// Writes the liveness that is worked out from the code of kernels.
pub fn write(document: &mut Document<'_>, scan: Scan, view: View, log: &mut Log) -> Result<()> {
    document.begin("kernels", None)?;
    let (format, layout) = (document.format, document.layout);
    let detail = match (view, format) {
        (View::Lines(_), _) => Detail::Sourced,
        (View::Rocroller, _) | (_, Format::Csv) => Detail::Bare,
        _ => Detail::Named,
    };
    let work = move |analysis: &Analysis<'_>| render(analysis, view, (format, layout));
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
            let flush = |chunk: &mut Vec<u8>| document.write(chunk).map(|()| chunk.clear());
            rows::write_json(&mut text, code, liveness, files, flush)?;
        }
        Ok(document.write(&text)?)
    })?;
    Ok(document.write(&held)?)
}

fn render(analysis: &Analysis<'_>, view: View, form: (Format, Layout)) -> Result<Rendered, Error> {
    let (subject, code, liveness) = (analysis.subject, analysis.code(), analysis.live_ranges()?);
    let (mut text, files, mut rest) = (Vec::new(), subject.kernel.kind.register_files(), None);
    let (out, (format, layout)) = (&mut text, form);
    match (view, format) {
        (View::Lines(by), Format::Text) => text::write_lines(&mut layout.on(out), analysis, by)?,
        (View::Lines(by), _) => {
            let lines =
                Vec::from_iter(analysis.lines(by)?.iter().map(|it| LineUse::new(it, files)));
            let uncertain = results::Uncertainty::new(liveness.uncertainty);
            match format {
                Format::Json => json::write_kernel(out, subject, &LinesItem { uncertain, lines }),
                _ => csv::write_rows(out, &LineUse::table(subject.id, &lines, files)),
            }
        }
        (View::Rocroller, _) => rows::write_rocroller(out, code, liveness),
        (_, Format::Text) => text::write_peaks(&mut layout.on(out), analysis)?,
        (_, Format::Json) => {
            let summary =
                results::Liveness::summary(analysis.places(), liveness, &analysis.peaks()?);
            json::write_kernel(out, subject, &summary);
            out.truncate(out.len() - "]}".len());
            let counts = files.iter().flat_map(|&file| liveness.counts(file));
            match counts.map(|&count| u64::from(count)).sum() {
                ..=MAX_KEPT_NAMES => _ = rows::write_json(out, code, liveness, files, |_| Ok(())),
                _ => rest = Some(Box::new((code.clone(), liveness.clone()))),
            }
        }
        _ => rows::write_csv(out, subject.id, code, liveness, files),
    }
    Ok(Rendered { text, files, rest })
}
