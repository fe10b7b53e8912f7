//! A check for people: on a terminal, and in Markdown.

use isascope_check::coverage::{self, Coverage, Covered, Support};
use isascope_check::{Problem, Verdict};
use isascope_model::SourceLine;
use isascope_results::check::{describe_forms, driver, obstacle};
use isascope_results::name::{elide, family};
use isascope_results::places::short;
use isascope_results::subject::Subject;
use isascope_results::words::{counted, grouped};

use super::report::Report;
use crate::markdown;
use crate::paint::{Layout, Tone};
use crate::table::{Align, Table};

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
        (
            rows,
            (hidden > 0)
                .then(|| format!("… and {} more; --long lists them.", grouped(hidden as u64))),
        )
    }

    /// A GPU's table has those of its kernels.
    fn listed_problems(self) -> (Vec<(Option<Subject<'run>>, &'run Problem)>, Option<String>) {
        let mut all = self.problems();
        all.retain(|(name, problem)| name.is_none() || problem.check != coverage::CHECK);
        self.cut(all)
    }

    /// Of a large build, only the kernels that lack machine code.
    fn listed_kernels(self, coverage: &Coverage) -> (Vec<&Covered>, Option<String>) {
        let is_whole = self.is_long || coverage.kernels.len() <= MAX_ROWS;
        self.cut(
            coverage
                .kernels
                .iter()
                .filter(|it| is_whole || it.support != Support::Native)
                .collect(),
        )
    }

    /// Such as `Failed: 2 of 14 kernels fail`.
    fn conclusion(self) -> String {
        let count = |verdict| {
            (0..self.checked.kernels.len())
                .filter(|&at| self.checked.problems.verdict_of(at) == Some(verdict))
                .count()
        };
        let [passed, unsure, failed] =
            [Verdict::Passed, Verdict::Unsure, Verdict::Failed].map(count);
        let mut parts = vec![format!("{} checked", counted(passed + unsure + failed, "kernel"))];
        let more = [
            (failed, "failed"),
            (unsure, "unsure"),
            (self.checked.improved, "better than the baseline"),
        ];
        parts.extend(
            more.into_iter()
                .filter(|it| it.0 > 0)
                .map(|(count, what)| format!("{} {what}", grouped(count as u64))),
        );
        parts.extend(
            (!self.checked.errors.is_empty()).then(|| "some input could not be read".to_owned()),
        );
        let word = match self.checked.verdict() {
            Verdict::Passed => "Passed",
            Verdict::Unsure => "Could not tell",
            Verdict::Failed => "Failed",
        };
        format!("{word}: {}", parts.join(", "))
    }

    /// The file of a kernel, where the build has more than one.
    fn file_namer(self) -> impl Fn(Subject<'_>) -> String {
        let mut files = self.checked.kernels.iter().map(|it| it.origin().file_name());
        let has_many = files.next().is_some_and(|first| files.any(|other| other != first));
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
    let parts = counts
        .filter(|it| it.0 > 0)
        .map(|(count, words)| format!("{} {words}", counted(count, "kernel")));
    format!("{}: {}", coverage.gpu, Vec::from_iter(parts).join(", "))
}

/// What is in the way of some of the kernels that are shown, and the driver that the PTX needs.
fn advice(report: Report<'_>, coverage: &Coverage, shown: &[&Covered]) -> Vec<String> {
    let (mut notes, mut seen) = (Vec::new(), Vec::new());
    for row in shown {
        if let Some(why) = obstacle(coverage.gpu, row).filter(|why| !seen.contains(why)) {
            let name = family(report.name(row.kernel).demangled);
            notes.push(format!("{}: {why}.", if name.is_empty() { "(unnamed)" } else { &name }));
            seen.push(why);
        }
    }
    notes.extend(coverage.ptx_version.map(|(major, minor)| match driver(coverage) {
        Some(driver) => format!("Its PTX {major}.{minor} needs a driver for {driver} or later."),
        None => format!("It needs a driver that compiles PTX {major}.{minor}."),
    }));
    notes
}

/// Writes the problems, a table for each GPU, and the conclusion.
pub fn write_text(out: &mut Vec<u8>, Layout { paint, width }: Layout, report: Report<'_>) {
    let ((problems, rest), file) = (report.listed_problems(), report.file_namer());
    for group in problems.chunk_by(|a, b| a.0.map(|it| it.id) == b.0.map(|it| it.id)) {
        if let Some(name) = group[0].0 {
            let place = format!("  {} {}", name.target(), file(name));
            let room = width.map_or(usize::MAX, |width| width.saturating_sub(place.len()).max(24));
            paint.text(out, Tone::Strong, &elide(&name.title(), room));
            paint.line(out, Tone::Faint, place.trim_end());
        }
        for (name, problem) in group {
            paint.text(
                out,
                tone(problem.verdict),
                &format!("{}{}", if name.is_some() { "  " } else { "" }, problem.verdict.name()),
            );
            paint.text(out, Tone::Plain, &format!(" {}: {}", problem.check, problem.message));
            paint.line(
                out,
                Tone::Faint,
                &place(problem).map(|it| format!("  {it}")).unwrap_or_default(),
            );
        }
    }
    rest.iter().for_each(|rest| paint.line(out, Tone::Faint, rest));
    out.extend((!problems.is_empty()).then_some(b'\n'));
    for coverage in &report.checked.coverage {
        paint.line(out, Tone::Strong, &totals(coverage));
        let (rows, rest) = report.listed_kernels(coverage);
        let name = |row: &Covered| report.name(row.kernel);
        let tones = [Tone::Plain, Tone::Label, Tone::Label, Tone::Alarm];
        let mut table = Table::indented(2);
        table.column(
            "RUNS",
            Align::Left,
            rows.iter().map(|it| (tones[it.support as usize], it.support.name().to_owned())),
        );
        table.plain(
            "USES",
            Align::Left,
            rows.iter().map(|it| {
                if it.support <= Support::Jit { name(it).target() } else { String::new() }
            }),
        );
        let forms = |row: &&Covered| describe_forms(&row.available);
        table.plain(
            "HAS",
            Align::Left,
            rows.iter()
                .map(|it| elide(&forms(it), width.map_or(usize::MAX, |it| it / 2)).into_owned()),
        );
        table.plain("FILE", Align::Left, rows.iter().map(|it| file(name(it))));
        let titles = Vec::from_iter(rows.iter().map(|it| name(it).title()));
        if !rows.is_empty() {
            table.write(out, paint, width, titles.iter().map(String::as_str));
        }
        rest.into_iter()
            .chain(advice(report, coverage, &rows))
            .for_each(|note| paint.line(out, Tone::Faint, &format!("  {note}")));
        out.push(b'\n');
    }
    report.checked.saved.iter().for_each(|saved| paint.line(out, Tone::Plain, saved));
    paint.line(out, tone(report.checked.verdict()), &report.conclusion());
}

/// The same for a pull request.
pub fn write_markdown(out: &mut Vec<u8>, report: Report<'_>) {
    let paragraph = |out: &mut Vec<u8>, text: &str| out.extend(format!("\n{text}\n").bytes());
    out.extend(format!("### {}\n", report.conclusion()).bytes());
    let (problems, rest) = report.listed_problems();
    if !problems.is_empty() {
        let rows = problems.iter().map(|(name, problem)| {
            let [kernel, target] =
                name.map(|it| [markdown::name(&it.title()), it.target()]).unwrap_or_default();
            let [message, source] = [problem.message.clone(), place(problem).unwrap_or_default()]
                .map(|it| markdown::code(&it));
            vec![
                problem.verdict.name().to_owned(),
                kernel,
                target,
                problem.check.to_owned(),
                message,
                source,
            ]
        });
        out.push(b'\n');
        markdown::write_table(
            out,
            &["Verdict", "Kernel", "GPU", "Check", "Problem", "Source"],
            rows,
        );
    }
    rest.iter().for_each(|rest| paragraph(out, rest));
    for coverage in &report.checked.coverage {
        paragraph(out, &format!("**{}**", totals(coverage)));
        let (rows, rest) = report.listed_kernels(coverage);
        let notes = advice(report, coverage, &rows).into_iter().map(|note| markdown::code(&note));
        if !rows.is_empty() {
            let rows = rows.iter().map(|row| {
                let name = report.name(row.kernel);
                vec![
                    row.support.name().to_owned(),
                    markdown::name(&name.title()),
                    describe_forms(&row.available),
                    markdown::code(&name.origin.file_name()),
                ]
            });
            out.push(b'\n');
            markdown::write_table(out, &["Runs", "Kernel", "Has", "File"], rows);
        }
        rest.into_iter().chain(notes).for_each(|note| paragraph(out, &note));
    }
    markdown::write_errors(out, &report.checked.errors);
}
