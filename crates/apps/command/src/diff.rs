//! `isascope diff`: what changed between two builds.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use isascope_check::Verdict;
use isascope_containers::Cause as Unread;
use isascope_library::diff::{Comparison, DiffOptions};
use isascope_library::error::Cause;
use isascope_library::{Build, Input, Log};
use isascope_render::Format;
use isascope_render::diff::{self, Look, Style};

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::{Formats, Shared};
use crate::flags::{ArgumentFlags, BudgetFlags};

const EXAMPLES: &str = "\
Formats: text, unified, side-by-side, markdown, html, json, csv

Examples:
  isascope diff old.so new.so                          the summary, and the worst changes
  isascope diff old.cubin new.cubin --format unified   every changed instruction
  isascope diff lib.so --old gemm_v1 --new gemm_v2     two kernels of one file
  isascope diff old.whl new.whl -o comment.md          for a pull request
  git config diff.gpu.command 'isascope diff'          with `*.cubin diff=gpu` in .gitattributes";

/// What git passes for a file that was added or removed, on every system.
const GIT_NO_FILE: &str = "/dev/null";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// The old build and the new one, as files, folders or wheels. With --old and --new, one path is enough. The arguments of git's external diff work too
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare only the old kernel whose name or id contains this text. The two kernels may be of any architectures
    #[arg(long, value_name = "PATTERN", requires = "new")]
    old: Option<String>,
    /// The new kernel to compare it with
    #[arg(long, value_name = "PATTERN", requires = "old")]
    new: Option<String>,
    /// Show only the summary, without instructions
    #[arg(long)]
    summary: bool,
    /// Show every kernel that differs, with its whole name and its instructions
    #[arg(short, long)]
    long: bool,
    /// Also show the instructions that only moved or have other waits. Otherwise more than six of those in a changed kernel are only counted
    #[arg(long)]
    scheduling: bool,
    /// Unchanged instructions to show around each change
    #[arg(short = 'U', long, value_name = "N", default_value_t = diff::CONTEXT)]
    context: usize,
    /// Exit with 1 unless every kernel is identical
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    launch: ArgumentFlags,
}

/// Each as a frame and a style. The page is neither.
const FORMATS: &Formats<Option<(Format, Style)>> = &[
    ("text", Some((Format::Text, Style::Brief))),
    ("unified diff patch", Some((Format::Text, Style::Unified))),
    ("side-by-side", Some((Format::Text, Style::SideBySide))),
    ("markdown md", Some((Format::Text, Style::Markdown))),
    ("json", Some((Format::Json, Style::Unified))),
    ("csv", Some((Format::Csv, Style::Unified))),
    ("html htm", None),
];

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(FORMATS)?;
        let (roots, git_path) = match &self.paths[..] {
            [only] if self.old.is_some() => ([only, only], None),
            [old, new] => ([old, new], None),
            // Each file comes with its hash and mode. A renamed one adds its new path and a message.
            [path, old, _, _, new, _, _] | [_, old, _, _, new, _, _, path, _] => {
                ([old, new], Some(path.display().to_string()))
            }
            _ => bail!("diff needs the old build and the new, or one build with --old and --new"),
        };
        let Some([old, new]) = self.open(shared, roots, git_path.as_deref(), diagnostics) else {
            return Ok(());
        };
        let output = Output::open(shared, &self.paths, diagnostics)?;
        let (pair, scheduling) = (self.old.zip(self.new).map(Into::into), self.scheduling);
        let options =
            DiffOptions { pair, scheduling, launch: self.launch.given(), quote: shared.quote() };
        let comparison = Comparison::new([&old, &new], &options, diagnostics)?;
        let mut differs = false;
        if let Some((format, style)) = format {
            let Self { context, long: is_long, summary: is_summary, .. } = self;
            let look = Look { style, context, scheduling, is_long, is_summary, ..Look::default() };
            output.document(shared, format, diagnostics, |out, log| {
                diff::write(out, &comparison, (look, git_path.as_deref()), log)
                    .map(|it| differs = it)
            })?;
        } else {
            let title = git_path.unwrap_or_else(|| isascope_page::title(&self.paths, " → "));
            let options = (self.budget.into(), scheduling);
            if let Some(page) = isascope_page::compare(&comparison, title, options, diagnostics) {
                differs = page.1;
                output.finish_with(page.0.html().as_bytes())?;
            }
        }
        if self.exit_code && differs {
            diagnostics.verdict = Verdict::Failed;
        }
        Ok(())
    }

    /// `None` if there is nothing to compare, and the reason has been told.
    fn open(
        &self,
        shared: &Shared,
        roots: [&PathBuf; 2],
        git_path: Option<&str>,
        log: &mut Log,
    ) -> Option<[Build; 2]> {
        let reader = shared
            .reader()
            .for_one_pass()
            .each_kernel_once(&roots.map(|root| Input::argument(root)));
        let mut is_other_file = false;
        let mut open = |root: &Path| {
            let inputs =
                Vec::from_iter((root != Path::new(GIT_NO_FILE)).then(|| Input::argument(root)));
            let build = reader.build_despite(inputs, log, |error| {
                // An error would end git's whole run.
                let is_expected = git_path.is_some()
                    && match error.cause() {
                        Cause::Container(Unread::NoGpuCode(_)) => true,
                        Cause::Container(Unread::Unrecognised | Unread::Empty) => !self.exit_code,
                        _ => false,
                    };
                is_other_file |= is_expected;
                is_expected
            });
            // Everything in the other build would pass for added or removed.
            (build.errors().is_empty() || !build.kernels().is_empty()).then_some(build)
        };
        let old = open(roots[0]);
        let new = if roots[0] == roots[1] { old.clone() } else { open(roots[1]) };
        let builds = [old?, new?];
        if is_other_file && builds.iter().all(|it| it.kernels().is_empty()) {
            log.note(&format!("{} has no GPU code", git_path.unwrap_or_default()));
            return None;
        }
        Some(builds)
    }
}
