//! `plot_liveness FILE [--filter_comments] [--port N]`: rocRoller's liveness charts, served.

use std::ffi::OsString;

use clap::Parser;
use isascope_library::input;
use isascope_page::{Page, Site, Theme};

use super::liveness_table;
use crate::compat::script;
use crate::{live_file, report};

#[derive(Parser)]
#[command(name = "plot_liveness", about = "Serves charts of a rocRoller kernel's register use")]
#[group(skip)]
struct Arguments {
    #[command(flatten)]
    table: liveness_table::Arguments,
    /// The port to serve on
    #[arg(long, default_value_t = 8050)]
    port: u16,
}

pub(super) fn run(arguments: &[OsString]) -> u8 {
    script::run(arguments, |Arguments { table, port }, diagnostics| {
        // The file is closed before serving starts, as rocRoller may write it again.
        let documents = {
            let text = input::text(&table.file)?;
            live_file::page_documents(&table.rows(&text, diagnostics)?)
        };
        let page = Page { title: input::file_name(&table.file), theme: Theme::Dark, documents };
        report::listen(Site { page, source: None }, port, false)?.run()
    })
}
