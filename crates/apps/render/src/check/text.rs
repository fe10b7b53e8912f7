//! A check for people: on a terminal, and in Markdown.

use isascope_check::coverage::{self, Coverage, Covered, Support};
use isascope_check::{Metric, Problem, Verdict};
use isascope_model::SourceLine;
use isascope_results::check::{describe_forms, driver, obstacle};
use isascope_results::name::{elide, family, or_unnamed};
use isascope_results::places::short;
use isascope_results::subject::Subject;
use isascope_results::words::{counted, grouped, tallies};
use itertools::Itertools;

use super::grid::Grid;
use super::report::{Entry, Report};
use crate::markdown;
use crate::paint::{Screen, Tone};
use crate::table::Align::Left;
use crate::table::Table;
use crate::trend::Trend;

/// Without `--long`.
const MAX_ROWS: usize = 30;

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Passed => Tone::Remark,
        Verdict::Unsure => Tone::Label,
        Verdict::Failed => Tone::Alarm,
    }
}

fn place(problem: &Problem) -> Option<String> {
    problem.source.as_ref().map(|(file, line)| short(SourceLine { file, line: *line }))
}

impl<'run> Report<'run> {
    /// The first of some rows, and a note on the rest.
    fn cut<Row>(self, mut rows: Vec<Row>) -> (Vec<Row>, Option<String>) {
        let hidden = if self.is_long { 0 } else { rows.len().saturating_sub(MAX_ROWS) };
        rows.truncate(rows.len() - hidden);
        let note = format!("… and {} more; --long lists them.", grouped(hidden as u64));
        (rows, (hidden > 0).then_some(note))
    }

    /// A GPU's table has those of its kernels.
    fn listed_problems(self) -> (Vec<Entry<'run>>, Option<String>) {
        let mut all = self.problems();
        all.retain(|(name, problem)| name.is_none() || problem.check != coverage::CHECK);
        self.cut(all)
    }

    /// What stands for the GPUs' tables, if those would be long and of several files.
    fn grid(self) -> Option<Grid> {
        let is_large = self.checked.coverage.iter().any(|it| it.kernels.len() > MAX_ROWS);
        let is_wanted = is_large && !self.is_long && !self.checked.is_chosen;
        is_wanted.then(|| Grid::new(self.checked, MAX_ROWS))?
    }

    /// Of a large build, only the kernels that lack machine code.
    fn listed_kernels(self, coverage: &Coverage) -> (Vec<&Covered>, Option<String>) {
        let is_whole = self.is_long || coverage.kernels.len() <= MAX_ROWS;
        let listed = coverage.kernels.iter().filter(|it| is_whole || it.support != Support::Native);
        self.cut(listed.collect())
    }

    /// Such as `Failed: 2 of 14 kernels fail`.
    pub(super) fn conclusion(self) -> String {
        let checked = self.checked;
        let verdicts = (0..checked.kernels.len()).filter_map(|at| checked.problems.verdict_of(at));
        let count = |verdict| verdicts.clone().filter(|it| *it == verdict).count();
        let mut parts = vec![format!("{} checked", counted(verdicts.clone().count(), "kernel"))];
        parts.extend(tallies([
            (count(Verdict::Failed), "failed"),
            (count(Verdict::Unsure), "unsure"),
        ]));
        let improved = Metric::ALL.into_iter().zip(checked.improved);
        let improved = improved.filter_map(|(metric, count)| Trend::of(metric).describe(0, count));
        let improved = improved.chain(Trend::BOUND.describe(0, checked.lower_bounds)).join(", ");
        parts.extend(checked.errors.first().map(|_| "some input could not be read".to_owned()));
        let word = match self.checked.verdict() {
            Verdict::Passed => "Passed",
            Verdict::Unsure => "Could not tell",
            Verdict::Failed => "Failed",
        };
        let lead = if improved.is_empty() { "" } else { ". Improved: " };
        format!("{word}: {}{lead}{improved}", parts.join(", "))
    }

    /// The file of a kernel, where the build has more than one.
    fn file_namer(self) -> impl Fn(Subject<'_>) -> String {
        let has_many = !self.checked.kernels.iter().map(|it| it.origin().file_name()).all_equal();
        move |name| if has_many { name.origin.file_name() } else { String::new() }
    }
}

/// Such as `sm_120: 10 native, 2 compiled from PTX at start-up`.
fn totals(coverage: &Coverage) -> String {
    let words =
        ["with machine code", "compiled from PTX at start-up", "unsure", "with no code that runs"];
    let count = |support| coverage.kernels.iter().filter(|it| it.support == support).count();
    let counts = Support::ALL.map(count).into_iter().zip(words).chain([
        (coverage.foreign, "left out as the other vendor's"),
        (coverage.for_other_gpus, "left out, in files for other GPUs"),
        (coverage.link_inputs, "left out, as data for linking at run time"),
    ]);
    let describe = |(count, words)| format!("{} {words}", counted(count, "kernel"));
    format!("{}: {}", coverage.gpu, counts.filter(|it| it.0 > 0).map(describe).join(", "))
}

/// What is in the way of some of the kernels that are shown, and the driver that the PTX needs.
fn advice(report: Report<'_>, coverage: &Coverage, shown: &[&Covered]) -> Vec<String> {
    let obstacles = shown.iter().filter_map(|row| Some((row.kernel, obstacle(coverage.gpu, row)?)));
    let mut notes = Vec::from_iter(obstacles.unique_by(|it| it.1.clone()).map(|(kernel, why)| {
        format!("{}: {why}.", or_unnamed(&family(report.name(kernel).demangled)))
    }));
    notes.extend(coverage.ptx_version.map(|(major, minor)| match driver(coverage) {
        Some(driver) => format!("Its PTX {major}.{minor} needs a driver for {driver} or later."),
        None => format!("It needs a driver that compiles PTX {major}.{minor}."),
    }));
    notes
}

/// Writes the problems, a table for each GPU, and the conclusion.
pub(super) fn write(screen: &mut Screen<'_>, report: Report<'_>) {
    let ((problems, rest), file) = (report.listed_problems(), report.file_namer());
    for group in problems.chunk_by(|a, b| a.0.map(|it| it.id) == b.0.map(|it| it.id)) {
        if let Some(name) = group[0].0 {
            let place = format!("  {} {}", name.target(), file(name));
            let title = elide(&name.title(), screen.room(place.len(), 24)).into_owned();
            screen.parts(&[(Tone::Strong, &title), (Tone::Faint, place.trim_end())]);
        }
        for (name, problem) in group {
            let indent = if name.is_some() { "  " } else { "" };
            screen.parts(&[
                (tone(problem.verdict), &format!("{indent}{}", problem.verdict.name())),
                (Tone::Plain, &format!(" {}: {}", problem.check, problem.message)),
                (Tone::Faint, &place(problem).map(|it| format!("  {it}")).unwrap_or_default()),
            ]);
        }
    }
    rest.iter().for_each(|rest| screen.line(Tone::Faint, rest));
    screen.out.extend((!problems.is_empty()).then_some(b'\n'));
    let grid = report.grid();
    if let Some(grid) = &grid {
        grid.write(screen);
        for coverage in &report.checked.coverage {
            screen.line(Tone::Strong, &totals(coverage));
            let notes = advice(report, coverage, &[]);
            notes.iter().for_each(|note| screen.line(Tone::Faint, &format!("  {note}")));
        }
        screen.blank();
    }
    for coverage in report.checked.coverage.iter().filter(|_| grid.is_none()) {
        screen.line(Tone::Strong, &totals(coverage));
        let (rows, rest) = report.listed_kernels(coverage);
        let name = |row: &Covered| report.name(row.kernel);
        let tones = [Tone::Plain, Tone::Label, Tone::Label, Tone::Alarm];
        let half = screen.width.map_or(usize::MAX, |it| it / 2);
        let mut table = Table::new(&rows, 2);
        table.toned("RUNS", Left, |it| (tones[it.support as usize], it.support.name().to_owned()));
        table.plain("USES", Left, |it| (it.support <= Support::Jit).then(|| name(it).target()));
        table.plain("HAS", Left, |it| elide(&describe_forms(&it.available), half).into_owned());
        table.plain("FILE", Left, |it| file(name(it)));
        if !rows.is_empty() {
            table.write(screen, "NAME", |it| name(it).title());
        }
        let notes = rest.into_iter().chain(advice(report, coverage, &rows));
        notes.for_each(|note| screen.line(Tone::Faint, &format!("  {note}")));
        screen.blank();
    }
    report.checked.saved.iter().for_each(|saved| screen.line(Tone::Plain, saved));
    screen.line(tone(report.checked.verdict()), &report.conclusion());
}

/// The same for a pull request.
pub(super) fn markdown(report: Report<'_>) -> Vec<u8> {
    let mut blocks = vec![format!("### {}", report.conclusion())];
    let (problems, rest) = report.listed_problems();
    let rows = problems.iter().map(|(name, problem)| {
        let kernel = name.map(|it| markdown::name(&it.title())).unwrap_or_default();
        let target = name.map(Subject::target).unwrap_or_default();
        let (verdict, check) = (problem.verdict.name().to_owned(), problem.check.to_owned());
        let source = markdown::code(&place(problem).unwrap_or_default());
        vec![verdict, kernel, target, check, markdown::code(&problem.message), source]
    });
    let headings = ["Verdict", "Kernel", "GPU", "Check", "Problem", "Source"];
    blocks.extend(markdown::table(&headings, rows).into_iter().chain(rest));
    let grid = report.grid();
    blocks.extend(grid.iter().flat_map(Grid::markdown));
    for coverage in &report.checked.coverage {
        blocks.push(format!("**{}**", totals(coverage)));
        let (shown, rest) =
            if grid.is_some() { (Vec::new(), None) } else { report.listed_kernels(coverage) };
        let rows = shown.iter().map(|row| {
            let (name, runs) = (report.name(row.kernel), row.support.name().to_owned());
            let file = markdown::code(&name.origin.file_name());
            vec![runs, markdown::name(&name.title()), describe_forms(&row.available), file]
        });
        blocks.extend(markdown::table(&["Runs", "Kernel", "Has", "File"], rows));
        blocks.extend(rest);
        blocks.extend(advice(report, coverage, &shown).iter().map(|note| markdown::code(note)));
    }
    markdown::document(blocks, &report.checked.errors)
}
