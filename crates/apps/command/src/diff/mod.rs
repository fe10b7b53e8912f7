//! `isascope diff`: what changed between two builds.

mod builds;
mod page;
mod study;

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::ValueEnum;
use isascope_analysis::diff::Status;
use isascope_check::Verdict;
use isascope_render::diff::{self as view, Style, Summary};
use isascope_render::inventory::Layout;
use isascope_render::markdown;

use self::builds::{Builds, Picks};
use self::study::{Compared, Studier};
use super::diagnostics::Diagnostics;
use super::document::Document;
use super::launch::LaunchFlags;
use super::output::Output;
use super::report::Budget;
use super::shared::{self, Shared};
use super::tally::Tally;

const EXAMPLES: &str = "\
Formats: text, unified, side-by-side, markdown, html, json, csv

Examples:
  isascope diff old.so new.so                          the summary, and the worst changes
  isascope diff old.cubin new.cubin --format unified   every changed instruction
  isascope diff lib.so --old gemm_v1 --new gemm_v2     two kernels of one file
  isascope diff old.whl new.whl -o comment.md          for a pull request
  git config diff.gpu.command 'isascope diff'          with `*.cubin diff=gpu` in .gitattributes";

/// Without `--long`, people are shown the instructions of so many kernels.
const MAX_DETAILED_KERNELS: usize = 5;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// The old build and the new: files, folders or wheels. One, with --old and --new; or the arguments of git's external diff
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    picks: Picks,
    /// Only the summary, without instructions
    #[arg(long)]
    summary: bool,
    /// Every kernel that differs, with its whole name
    #[arg(short, long)]
    long: bool,
    /// Also the instructions that only moved or have other waits, in kernels with many changes
    #[arg(long)]
    scheduling: bool,
    /// Unchanged instructions to show around each change
    #[arg(short = 'U', long, value_name = "N", default_value_t = 2)]
    context: usize,
    /// Exit with 1 if any kernel differs in more than addresses and made-up names
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    launch: LaunchFlags,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    #[value(alias = "diff", alias = "patch")]
    Unified,
    SideBySide,
    #[value(alias = "md")]
    Markdown,
    Json,
    Csv,
    #[value(alias = "htm")]
    Html,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let Some(builds) =
            Builds::open(shared, &self.paths, (&self.picks, self.exit_code), diagnostics)?
        else {
            return Ok(());
        };
        let output = Output::open(shared, &self.paths, diagnostics)?;
        let is_markdown = format == Format::Markdown;
        let mut layout =
            Layout { paint: shared.paint(), width: shared.width().filter(|_| !is_markdown) };
        layout.paint.colour &= !is_markdown;
        let style = match format {
            Format::Text | Format::Markdown => Style::Brief,
            Format::SideBySide => Style::SideBySide,
            _ => Style::Unified,
        };
        let look = view::Look {
            layout,
            style,
            context: self.context,
            scheduling: self.scheduling,
            is_long: self.long,
        };
        let (title, workers) = (builds.git_path.clone(), builds.workers.clone());
        let studier = Arc::new(Studier::new(shared, builds, self.launch.given(), format, look));
        let matches = studier.matches(&self.picks, &workers)?;

        // Which few to show is known only once all have been compared.
        let is_selective =
            style == Style::Brief && !self.long && matches.len() > MAX_DETAILED_KERNELS;
        let wants_rows =
            !self.summary && !is_selective && !matches!(format, Format::Csv | Format::Html);
        let (mut tally, mut all) = (Tally::default(), Vec::new());
        for (compared, events) in studier.compare_all(&workers, matches, wants_rows) {
            events.into_iter().for_each(|event| tally.add(event, diagnostics));
            all.extend(compared);
        }
        tally.report(diagnostics);
        diagnostics.report_changed_files();
        all.sort_by_cached_key(|it| Reverse(it.outcome.weight()));
        if is_selective && !self.summary {
            let worst = Vec::from_iter(
                all.iter_mut().filter(|it| it.has_hunks()).take(MAX_DETAILED_KERNELS),
            );
            let detailed = studier.compare_all(
                &workers,
                worst.iter().map(|it| it.outcome.pair).collect(),
                true,
            );
            for (brief, (full, _)) in worst.into_iter().zip(detailed) {
                brief.rendered = full.map(|it| it.rendered).unwrap_or_default();
            }
        }
        if self.exit_code && all.iter().any(|it| it.outcome.status != Status::Identical) {
            diagnostics.verdict = Verdict::Failed;
        }

        if format == Format::Html && !all.is_empty() {
            let title = title.unwrap_or_else(|| super::report::title(&self.paths, " → "));
            return page::write(
                output,
                title,
                (&studier, &workers),
                &all,
                self.budget,
                diagnostics,
            );
        }
        let frame = match format {
            Format::Json => shared::Format::Json,
            Format::Csv => shared::Format::Csv,
            _ => shared::Format::Text,
        };
        let mut document = Document::new(output, frame, "kernels", &view::csv_heading());
        if is_markdown {
            document.quote = markdown::code;
        }
        if all.is_empty() {
            diagnostics.nothing_found(shared, "kernel");
        } else if frame == shared::Format::Text {
            let rows = Vec::from_iter(
                all.iter()
                    .filter(|it| it.outcome.status != Status::Identical)
                    .map(|it| studier.row(&it.outcome)),
            );
            let hidden = all
                .iter()
                .filter(|it| it.has_hunks() && it.rendered.is_empty() && !self.summary)
                .count();
            let summary = Summary {
                title: title.as_deref(),
                rows: &rows,
                identical: all.len() - rows.len(),
                without_hunks: hidden,
            };
            let mut out = Vec::new();
            let write =
                if is_markdown { view::write_markdown_summary } else { view::write_summary };
            write(&mut out, look, summary);
            if is_markdown {
                markdown::write_errors(&mut out, &diagnostics.errors);
            }
            document.write(&out)?;
        }
        all.iter().try_for_each(|Compared { rendered, .. }| document.write(rendered))?;
        document.finish(diagnostics)
    }
}
