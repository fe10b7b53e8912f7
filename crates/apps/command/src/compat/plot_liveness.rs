//! `plot_liveness FILE [--filter_comments] [--port N]`: rocRoller's liveness charts, served.

use anyhow::Result;
use clap::Parser;
use isascope_library::input;
use isascope_page::{Page, Site, Theme};

use super::liveness_table;
use crate::diagnostics::Diagnostics;
use crate::{live_file, report};

#[derive(Parser)]
#[command(name = "plot_liveness", about = "Serves charts of a rocRoller kernel's register use")]
#[group(skip)]
pub(super) struct Arguments {
    #[command(flatten)]
    table: liveness_table::Arguments,
    /// The port to serve on
    #[arg(long, default_value_t = 8050)]
    port: u16,
}

pub(super) fn run(arguments: Arguments, diagnostics: &mut Diagnostics) -> Result<()> {
    let Arguments { table, port } = arguments;
    // The file is closed before serving starts, as rocRoller may write it again.
    let documents = {
        let text = input::text(&table.file)?;
        live_file::page_documents(&table.rows(&text, diagnostics)?)
    };
    let page = Page { title: input::file_name(&table.file), theme: Theme::Dark, documents };
    report::listen(Site { page, source: None }, port, false)?.run()
}
