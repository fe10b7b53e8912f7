//! `isascope check`: whether limits or a baseline still hold, and whether a GPU can run the code.

mod baseline;
mod flags;
mod rules;
mod selection;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use isascope_check::coverage::{self, Coverage, Image};
use isascope_check::limits::Limit;
use isascope_check::settings::Settings;
use isascope_check::{Measures, Problem, Verdict};
use isascope_render::Named;
use isascope_render::check::{self as view, Checked, Report};
use isascope_render::inventory::Layout;

use self::baseline::BaselineFlags;
use self::flags::LimitFlags;
use super::diagnostics::Diagnostics;
use super::launch::LaunchFlags;
use super::output::Output;
use super::shared::{Inputs, Shared};
use super::{input, survey};
use isascope_library::Arch;
use isascope_library::catalog::Entry;
use isascope_library::demangle::demangle;

const EXAMPLES: &str = "\
Formats: text, json, markdown, sarif

Examples:
  isascope check lib.so --no-spills --max-registers 128
  isascope check build --limits limits.toml -o kernels.sarif
  isascope check build --save-baseline kernels.json     once, to be committed
  isascope check build --baseline kernels.json          in CI
  isascope check pkg.whl --runs-on sm_120,gfx942

Exit status: 0 if all holds; 1 if something does not; 2 if that could not be told.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// A TOML file of limits by kernel and architecture, and of tolerances
    #[arg(long, visible_alias = "config", value_name = "FILE")]
    limits: Option<PathBuf>,
    /// Every kernel has code that these GPUs load, or PTX that they compile
    #[arg(long, value_name = "ARCH", value_delimiter = ',')]
    runs_on: Vec<Arch>,
    /// With --runs-on, PTX is not enough
    #[arg(long, requires = "runs_on")]
    no_jit: bool,
    /// Every kernel with a problem, with its whole name
    #[arg(short, long)]
    long: bool,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    flags: LimitFlags,
    #[command(flatten)]
    baseline: BaselineFlags,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Sarif,
}

/// What the checks have found so far.
#[derive(Default)]
struct Findings {
    /// For each entry of the catalog. `None` until something has been held against it.
    by_kernel: Vec<Option<Vec<Problem>>>,
    /// Those that are about no kernel of the build.
    general: Vec<Problem>,
}

impl Findings {
    fn of(&mut self, kernel: usize) -> &mut Vec<Problem> {
        self.by_kernel[kernel].get_or_insert_default()
    }

    fn verdict(&self) -> Verdict {
        let all = self.by_kernel.iter().flatten().flatten().chain(&self.general);
        all.map(|problem| problem.verdict).max().unwrap_or(Verdict::Passed)
    }
}

/// All that a report is made from.
#[derive(Default)]
struct Run {
    catalog: Arc<[Entry]>,
    findings: Findings,
    coverage: Vec<Coverage>,
    improved: usize,
    saved: Option<String>,
}

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let protected =
            [&self.inputs.paths[..], self.limits.as_slice(), &self.baseline.paths()].concat();
        let mut output = Output::open(shared, &protected, diagnostics)?;
        let run = match self.check(shared, format, diagnostics) {
            Ok(run) if !run.catalog.is_empty() || format == Format::Sarif => run,
            Ok(_) => return Ok(()),
            // The step that uploads it needs the file, and must not find an earlier run's.
            Err(error) if format == Format::Sarif => {
                diagnostics.error(&format!("{error:#}"), None, None);
                Run::default()
            }
            Err(error) => return Err(error),
        };
        let Run { catalog: entries, findings, coverage, improved, saved } = run;
        let given = self.launch.given();
        let named = |(at, entry): (usize, &'_ Entry)| {
            let problems = findings.by_kernel[at].as_deref();
            let is_shown = format == Format::Json
                || !coverage.is_empty()
                || problems.is_some_and(|it| !it.is_empty());
            (if is_shown { demangle(&entry.kernel.name) } else { String::new() }, problems)
        };
        let kernels = entries.iter().enumerate().map(|(at, entry)| {
            let (demangled, problems) = named((at, entry));
            let name =
                Named { kernel: &entry.kernel, id: &entry.id, demangled, origin: &entry.origin };
            Checked { name, measures: Measures::new(&entry.kernel, &given), problems }
        });
        let report = Report {
            verdict: if diagnostics.errors.is_empty() {
                diagnostics.verdict
            } else {
                diagnostics.verdict.max(Verdict::Unsure)
            },
            kernels: &Vec::from_iter(kernels),
            general: &findings.general,
            coverage: &coverage,
            improved,
            saved: saved.as_deref(),
            errors: &diagnostics.errors,
            is_long: self.long,
        };
        let mut out = Vec::new();
        match format {
            Format::Text => view::write_text(
                &mut out,
                Layout { paint: shared.paint(), width: shared.width().filter(|_| !self.long) },
                report,
            ),
            Format::Json => view::write_json(&mut out, report),
            Format::Markdown => view::write_markdown(&mut out, report),
            Format::Sarif => view::write_sarif(&mut out, report),
        }
        output.write(&out)?;
        output.finish()
    }

    fn check(&self, shared: &Shared, format: Format, diagnostics: &mut Diagnostics) -> Result<Run> {
        let (settings, standard) = (self.settings()?, self.baseline.read()?);
        let reader = survey::reader(shared, self.inputs.paths.iter().map(PathBuf::as_path));
        let mut catalog =
            shared.catalog(0, (&reader, self.inputs.walks()), |it| diagnostics.unreadable(&it));
        if catalog.is_empty() {
            diagnostics.nothing_found(shared, "kernel");
            ensure!(!diagnostics.errors.is_empty(), "there is no kernel to check");
            return Ok(Run::default());
        }
        let given = self.launch.given();
        let limits = || settings.rules.iter().flat_map(|rule| &rule.limits);
        if given.dynamic_shared_bytes.is_none()
            && (self.baseline.is_asked_for() || limits().any(Limit::rests_on_launch))
        {
            catalog = selection::with_dynamic_shared(&catalog, &reader.workers);
        }

        let mut findings = Findings { by_kernel: vec![None; catalog.len()], general: Vec::new() };
        let mut build = self.baseline.measure(&catalog, &given, &mut findings);
        let improved = standard.map_or(0, |standard| {
            self.baseline.compare(
                standard,
                &mut build,
                (&reader.filter, settings.tolerance),
                &mut findings,
                diagnostics,
            )
        });
        let wants_lines = format != Format::Text || catalog.len() <= rules::MAX_KERNELS_WITH_LINES;
        rules::apply(
            (shared, &reader.workers),
            &catalog,
            settings.rules,
            wants_lines,
            &mut findings,
            diagnostics,
        );
        let coverage = Vec::from_iter(
            self.runs_on.iter().map(|&gpu| self.cover(gpu, &catalog, &mut findings)),
        );
        diagnostics.verdict = findings.verdict();
        diagnostics.report_changed_files();
        let saved = self.baseline.save(build, (&self.inputs.paths, &reader.filter), diagnostics)?;
        Ok(Run { catalog, findings, coverage, improved, saved })
    }

    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        let given = self.launch.given();
        if let Some(path) = &self.limits {
            settings = Settings::parse(&input::text(path)?).with_context(|| input::name(path))?;
            ensure!(
                !settings.rules.is_empty() || self.baseline.is_asked_for(),
                "{} has no [[rule]]",
                input::name(path)
            );
            for rule in &mut settings.rules {
                rule.title += &format!(" of {}", input::name(path));
                rule.launch.threads = rule.launch.threads.or(given.threads);
                rule.launch.dynamic_shared_bytes =
                    rule.launch.dynamic_shared_bytes.or(given.dynamic_shared_bytes);
            }
        }
        settings.rules.extend(self.flags.rule(given));
        ensure!(
            !settings.rules.is_empty() || self.baseline.is_asked_for() || !self.runs_on.is_empty(),
            "say what to check: a limit such as --no-spills, or --limits, --baseline, --save-baseline or --runs-on"
        );
        for gpu in &self.runs_on {
            if let Some(reason) = coverage::refuse_gpu(*gpu) {
                bail!("--runs-on {gpu} {reason}");
            }
        }
        Ok(settings)
    }

    fn cover(&self, gpu: Arch, entries: &[Entry], findings: &mut Findings) -> Coverage {
        let folders =
            Vec::from_iter(self.inputs.paths.iter().map(PathBuf::as_path).filter(|it| it.is_dir()));
        let images = entries.iter().map(|Entry { kernel, origin, fatbin, .. }| {
            let holds = |folder: &&Path| origin.file().starts_with(folder);
            Image { kernel, origin, fatbin: *fatbin, folder: folders.iter().copied().find(holds) }
        });
        let coverage = Coverage::new(gpu, &Vec::from_iter(images), &self.launch.given());
        for covered in &coverage.kernels {
            findings.of(covered.kernel).extend(view::coverage_problem(gpu, covered, !self.no_jit));
        }
        if coverage.kernels.is_empty() {
            findings.general.push(Problem::unsure(
                coverage::CHECK,
                "there are only device functions, and no kernel".to_owned(),
            ));
        }
        coverage
    }
}
