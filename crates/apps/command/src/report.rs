//! `isascope report`: the page, saved as one file or served.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use isascope_library::Diagnostic;
use isascope_page::watch::{self, Watcher};
use isascope_page::{
    News, Page, ReportOptions, Server, Site, problems_alone, report, serve, title,
};

use super::diagnostics::Diagnostics;
use super::graph::source::stores_graphs;
use super::output::Output;
use super::shared::Shared;
use crate::flags::{ArgumentFlags, BudgetFlags};
use crate::graph::page::Graphs;
use crate::live_file;
use crate::peeked::{self, Peeked};

const EXAMPLES: &str = "\
Examples:
  isascope report ~/.triton/cache -o report.html   one file, to open or to attach
  isascope report libkernels.so --serve            a library of any size, at once
  isascope report build/k.cubin --watch            served, and fresh after each build
  isascope report rocroller.log -o passes.html     what each pass changed in the graph
  isascope report gemm.s.live -o live.html         the registers that rocRoller recorded
  isascope diff old.so new.so -o change.html       two builds compared";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("server").multiple(true))]
pub(super) struct Options {
    /// Files or folders with GPU code, or else one .live file, or rocRoller's logs or DOT files. Use - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Serve the page to this machine alone, until interrupted
    #[arg(long, group = "server")]
    serve: bool,
    /// Refresh the page when an input changes; without -o it is served
    #[arg(long, group = "server")]
    watch: bool,
    /// The port to serve on [default: any free one]
    #[arg(long, requires = "server", value_name = "N")]
    port: Option<u16>,
    /// Show the graphs in rocRoller's assembly, and not its code
    #[arg(long)]
    graphs: bool,
    /// In a .live file, leave out comment lines, and the rows that hold nothing else
    #[arg(long, alias = "filter_comments")]
    filter_comments: bool,
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    launch: ArgumentFlags,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        shared.named_format(&[("html", ())])?;
        let is_served = self.serve || (self.watch && shared.output.is_none());
        ensure!(
            is_served || shared.output.is_some() || !shared.writes_to_terminal(),
            "say where the page goes: -o FILE.html or --serve"
        );
        ensure!(
            !self.watch || self.paths.iter().all(|path| path.as_os_str() != "-"),
            "standard input cannot be watched"
        );
        let mut watcher = self.watch.then(|| Watcher::new(&self.paths, shared.output_file()));
        let output = self.output(shared, is_served)?;
        let progress = diagnostics.show_progress();
        let Some(first) = self.build(shared, output.is_some(), diagnostics)? else { return Ok(()) };
        drop(progress);
        first.save(output)?;
        let Built { site, mut news, mut unread } = first;
        let server =
            is_served.then(|| listen(site, self.port.unwrap_or(0), self.watch)).transpose()?;
        thread::scope(|scope| {
            if let Some(server) = &server {
                scope.spawn(|| server.run());
            }
            let Some(watcher) = &mut watcher else {
                return news.iter().for_each(|it| it.relay_all(diagnostics));
            };
            loop {
                diagnostics.flush();
                watcher.wait_for_change(|| news.iter().for_each(|it| it.relay(diagnostics)));
                diagnostics.forget();
                let built = self.rebuild(shared, is_served, &unread, diagnostics);
                let built = built.unwrap_or_else(|error| {
                    diagnostics.error(&format!("{error:#}"), None, None);
                    None
                });
                let Some(built) = built else {
                    let reasons = problems_alone(diagnostics.errors()).errors;
                    server.iter().for_each(|it| it.mark_stale(reasons.clone()));
                    diagnostics.warning(
                        "the report is stale: it still shows the last build that was whole",
                    );
                    continue;
                };
                (unread, news) = (built.unread, built.news);
                if let Some(server) = &server {
                    server.publish(built.site, Some(watch::version()));
                }
                diagnostics.note("the report is up to date");
            }
        });
        Ok(())
    }

    fn output(&self, shared: &Shared, is_served: bool) -> Result<Option<Output>> {
        Ok(match shared.output_file() {
            Some(file) => Some(Output::file(file, &self.paths)?),
            None => (!is_served).then(Output::stdout),
        })
    }

    /// Makes the page again and saves it. `None` if it is broken or half done: if it has more
    /// that cannot be read than is `known`.
    fn rebuild(
        &self,
        shared: &Shared,
        is_served: bool,
        known: &[Diagnostic],
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Built>> {
        let output = self.output(shared, is_served)?;
        let built = self.build(shared, output.is_some(), diagnostics)?;
        let built = built.filter(|it| watch::is_no_worse(&it.unread, known));
        built.as_ref().map(|it| it.save(output)).transpose()?;
        Ok(built)
    }

    /// Makes the page. `None` if there is nothing to show.
    fn build(
        &self,
        shared: &Shared,
        is_saved: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Built>> {
        let inputs = Peeked::all(&self.paths);
        let mut page = Page { title: title(&self.paths, ", "), ..Page::default() };
        let has_graphs = |input: &Peeked| {
            input.is_other_text() && input.text().is_some_and(|text| stores_graphs(&text))
        };
        let (mut source, mut news, mut unread) = (None, None, Vec::new());
        if let Some(text) = inputs.iter().find_map(live_file::text) {
            ensure!(inputs.len() == 1, "a .live file has a report of its own, so give it alone");
            let rows = live_file::rows(shared, &inputs[0], &text, self.filter_comments)?;
            page.documents = live_file::page_documents(&rows);
        } else if self.graphs || inputs.iter().any(has_graphs) {
            let graphs = Graphs::read(shared, &inputs, diagnostics)?;
            unread = diagnostics.errors().to_vec();
            match is_saved {
                true => page.documents = graphs.documents(shared, diagnostics),
                false => source = Some(Arc::new(graphs) as _),
            }
        } else {
            let reader = shared.reader().copies(self.watch);
            let inputs = peeked::into_inputs(inputs);
            let quote = shared.quote_if(is_saved);
            let options =
                ReportOptions { launch: self.launch.given(), quote, budget: self.budget.into() };
            if is_saved {
                let build = reader.build(inputs, diagnostics);
                unread = build.errors().to_vec();
                let Some(whole) = report(&build, &options, diagnostics) else { return Ok(None) };
                page.documents = whole.documents;
            } else {
                let Some(served) = serve(&reader, inputs, &options, self.watch, diagnostics) else {
                    return Ok(None);
                };
                (source, news) = (Some(served.0), Some(served.1));
                unread = diagnostics.errors().to_vec();
            }
        }
        Ok(Some(Built { site: Site { page, source }, news, unread }))
    }
}

/// A page, and what the work that goes on for it has to tell.
struct Built {
    site: Site,
    news: Option<News>,
    /// The parts of the input that it lacks.
    unread: Vec<Diagnostic>,
}

impl Built {
    fn save(&self, output: Option<Output>) -> Result<()> {
        output.map(|it| it.finish_with(self.site.page.html().as_bytes())).transpose()?;
        Ok(())
    }
}

/// Publishes a site, and prints its address.
pub(super) fn listen(site: Site, port: u16, is_watched: bool) -> Result<Server> {
    let server = Server::bind(port).context("cannot serve; choose another port with --port")?;
    server.publish(site, is_watched.then(watch::version));
    let message = format!("Serving on {} (Ctrl+C stops)\n", server.url());
    Output::stdout().finish_with(message.as_bytes())?;
    Ok(server)
}
