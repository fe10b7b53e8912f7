//! Liveness as rocRoller recorded it in a `.live` file.

use anyhow::Result;
use isascope_render::liveness;

use super::source::{self, LiveFile, NAMED_AS_IN_ROCROLLER, NAMED_AS_IN_TABLES};
use crate::diagnostics::Diagnostics;
use crate::document::Document;
use crate::input;
use crate::output::Output;
use crate::shared::{Format, Shared};

pub(super) fn run(
    shared: &Shared,
    (file, text): (&LiveFile, &[u8]),
    format: Format,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    source::refuse_filter(shared)?;
    let rows = file.rows(text)?;
    let files = if format == Format::Text { NAMED_AS_IN_ROCROLLER } else { NAMED_AS_IN_TABLES };
    let pressure = source::pressure(&rows, files);
    let (id, origin) = (file.id(), input::name(&file.path));

    let output = Output::open(shared, std::slice::from_ref(&file.path), diagnostics)?;
    let mut document = Document::new(output, format, "kernels", "");
    let mut out = Vec::new();
    match format {
        Format::Text => {
            liveness::write_text(&mut out, shared.paint(), shared.width(), &origin, &pressure)
        }
        Format::Csv => liveness::write_csv(&mut out, &id, &pressure),
        Format::Json => {
            liveness::write_json_kernel_start(&mut out, &id, &origin, &pressure);
            for (index, row) in rows.iter().enumerate() {
                let live_in = files.iter().flat_map(|&(class, _)| {
                    row.live_in(class).map(move |number| (class.prefix(), number))
                });
                liveness::write_json_row(&mut out, &pressure, index, live_in);
                document.write(&out)?;
                out.clear();
            }
            out.extend_from_slice(liveness::JSON_KERNEL_END);
        }
    }
    document.write(&out)?;
    document.finish(diagnostics)
}
