//! `isascope report`: the page, saved as one file or served.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use isascope_model::Pressure;
use isascope_report::{Server, Source, Theme, page};
use isascope_rocroller::live::Row;

use super::diagnostics::Diagnostics;
use super::live::source::{self, LiveFile, NAMED_AS_IN_ROCROLLER};
use super::output::Output;
use super::shared::Shared;

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    file: LiveFile,
    /// Serve the page to this machine alone, until interrupted
    #[arg(long)]
    serve: bool,
    /// The port to serve on [default: any free one]
    #[arg(long, requires = "serve", value_name = "N")]
    port: Option<u16>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Html,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, _: &mut Diagnostics) -> Result<()> {
        shared.named_format::<Format>()?;
        ensure!(
            self.serve || shared.output.is_some() || !io::stdout().is_terminal(),
            "say where the page goes: -o FILE.html or --serve"
        );
        let path = &self.file.path;
        let report = LiveReport::new(path, &self.file.rows(&self.file.open(shared)?)?);
        let html = page(&report, Theme::System);
        if let Some(file) = shared.output_file() {
            save(Output::file(file, std::slice::from_ref(path))?, &html)?;
        } else if !self.serve {
            save(Output::stdout(), &html)?;
        }
        if self.serve { serve(&html, self.port.unwrap_or(0)) } else { Ok(()) }
    }
}

fn save(mut output: Output, text: &str) -> Result<()> {
    output.write(text.as_bytes())?;
    output.finish()
}

/// Prints the page's address, and serves it until the process is stopped.
pub(super) fn serve(html: &str, port: u16) -> Result<()> {
    let server = Server::bind(port).context("cannot serve; choose another port with --port")?;
    save(Output::stdout(), &format!("Serving on {} (Ctrl+C stops)\n", server.url()))?;
    server.run(html)
}

/// What the page shows of a `.live` file.
pub(super) struct LiveReport {
    title: String,
    pressure: Pressure,
}

impl LiveReport {
    pub(super) fn new(path: &Path, rows: &[Row<'_>]) -> Self {
        let pressure = source::pressure(rows, NAMED_AS_IN_ROCROLLER);
        Self { title: source::file_name(path), pressure }
    }
}

impl Source for LiveReport {
    fn title(&self) -> &str {
        &self.title
    }

    fn pressure(&self) -> &Pressure {
        &self.pressure
    }
}
