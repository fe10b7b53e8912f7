//! `isascope live`: how many registers are in use, and where they peak.

pub(super) mod source;

use anyhow::Result;
use isascope_views::liveness;

use self::source::{LiveFile, NAMED_AS_IN_ROCROLLER, NAMED_AS_IN_TABLES};
use super::diagnostics::Diagnostics;
use super::document::Document;
use super::input;
use super::output::Output;
use super::shared::{Format, Shared};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    file: LiveFile,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format()?.unwrap_or_default();
        let text = self.file.open(shared)?;
        let rows = self.file.rows(&text)?;
        let files = if format == Format::Text { NAMED_AS_IN_ROCROLLER } else { NAMED_AS_IN_TABLES };
        let pressure = source::pressure(&rows, files);
        let (id, origin) = (self.file.id(), input::name(&self.file.path));

        let output = Output::open(shared, std::slice::from_ref(&self.file.path), diagnostics)?;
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
}
