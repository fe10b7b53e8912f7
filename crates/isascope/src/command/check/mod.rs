//! `isascope check`: whether limits or a baseline still hold, and whether a GPU can run the code.

mod baseline;
mod flags;
mod rules;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use isascope_guard::coverage::{self, Coverage, Support};
use isascope_guard::settings::Settings;
use isascope_guard::{Measures, Problem, Verdict};
use isascope_views::Named;
use isascope_views::check::{self as view, Checked, Report};
use isascope_views::inventory::Layout;

use self::baseline::BaselineFlags;
use self::flags::LimitFlags;
use super::diagnostics::Diagnostics;
use super::launch::LaunchFlags;
use super::output::Output;
use super::shared::{Inputs, Shared};
use super::{input, survey};
use crate::catalog::Entry;
use crate::demangle::demangle;
use crate::{Arch, Kind};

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

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format: Format = shared.format()?.unwrap_or_default();
        let settings = self.settings()?;
        let standard = self.baseline.read()?;
        let reader = survey::reader(shared, self.inputs.paths.iter().map(PathBuf::as_path));
        let protected =
            [&self.inputs.paths[..], self.limits.as_slice(), &self.baseline.paths()].concat();
        let mut output = Output::open(shared, &protected, diagnostics)?;
        let catalog =
            shared.catalog(0, (&reader, self.inputs.walks()), |it| diagnostics.unreadable(&it));
        let entries = &catalog[..];
        if entries.is_empty() {
            diagnostics.nothing_found(shared, "kernel");
            ensure!(!diagnostics.errors.is_empty(), "there is no kernel to check");
            return Ok(());
        }

        let (given, chosen) = (self.launch.given(), without_twins(entries));
        let measures =
            Vec::from_iter(entries.iter().map(|entry| Measures::new(&entry.kernel, &given)));
        let mut findings = Findings { by_kernel: vec![None; entries.len()], general: Vec::new() };
        let records = self.baseline.records(entries, &measures, &chosen, &mut findings);
        let improved = standard.map(|standard| {
            self.baseline.compare(
                standard,
                (&chosen, &records),
                &reader,
                settings.tolerance,
                &mut findings,
            )
        });
        let wants_lines = format != Format::Text || entries.len() <= rules::MAX_KERNELS_WITH_LINES;
        rules::apply(
            (shared, &reader.workers),
            (&catalog, &chosen),
            settings.rules,
            wants_lines,
            &mut findings,
            diagnostics,
        );
        let coverage =
            Vec::from_iter(self.runs_on.iter().map(|&gpu| self.cover(gpu, entries, &mut findings)));
        diagnostics.verdict = findings.verdict();
        let saved = self.baseline.save(records, &self.inputs.paths, diagnostics)?;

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
            Checked { name, measures: measures[at], problems }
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
            improved: improved.unwrap_or(0),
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
            ensure!(coverage::is_gpu(*gpu), "--runs-on {gpu} names a family of targets, not a GPU");
        }
        Ok(settings)
    }

    fn cover(&self, gpu: Arch, entries: &[Entry], findings: &mut Findings) -> Coverage {
        let kernels = Vec::from_iter(entries.iter().map(|entry| (&entry.kernel, &*entry.origin)));
        let coverage = Coverage::new(gpu, &kernels);
        for covered in &coverage.kernels {
            let has = || view::describe_forms(&covered.available);
            findings.of(covered.kernel).extend(match covered.support {
                Support::Jit if self.no_jit => Some(Problem::failed(
                    coverage::CHECK,
                    format!("has only PTX for {gpu}: {}", has()),
                )),
                Support::None => Some(Problem::failed(
                    coverage::CHECK,
                    format!("has no code for {gpu}, only {}", has()),
                )),
                Support::Unsure => Some(Problem::unsure(
                    coverage::CHECK,
                    format!("may have no code for {gpu}: {}", has()),
                )),
                Support::Native | Support::Jit => None,
            });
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

/// The kernels to measure. PTX and link-time code are left out where their file has the machine code too.
fn without_twins(entries: &[Entry]) -> Vec<usize> {
    let is_compiled = |entry: &Entry| {
        matches!(entry.kernel.kind, Kind::Cubin | Kind::Sass | Kind::Hsaco | Kind::Assembly)
    };
    let compiled = entries.iter().filter(|entry| is_compiled(entry));
    let names = HashSet::<_>::from_iter(compiled.clone().map(|it| it.kernel.name.as_str()));
    let files =
        HashSet::<_>::from_iter(compiled.map(|it| (it.origin.file(), it.origin.file_name())));
    let is_twin = |entry: &Entry| match (entry.kernel.kind, entry.kernel.is_entry) {
        _ if is_compiled(entry) => false,
        (Kind::Ptx, Some(true)) => names.contains(entry.kernel.name.as_str()),
        // A function of PTX is compiled into the kernels that call it.
        (Kind::Ptx, _) => !names.is_empty(),
        _ => files.contains(&(entry.origin.file(), entry.origin.file_name())),
    };
    (0..entries.len()).filter(|&at| !is_twin(&entries[at])).collect()
}
