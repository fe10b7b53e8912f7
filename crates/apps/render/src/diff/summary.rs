//! A row for each kernel that differs, the worst first.

use isascope_analysis::diff::Status;
use isascope_check::matching::Basis;
use isascope_check::{Metric, Outcome};
use isascope_results::diff::{describe_opcodes, describe_settings};
use isascope_results::hunks::Row;
use isascope_results::words::{counted, grouped};

use super::look::Look;
use crate::markdown;
use crate::paint::Tone;
use crate::table::{Align, Table};

/// Without `--long`.
const MAX_ROWS: usize = 25;

/// In a row of the table.
const MAX_OPCODES: usize = 3;

pub(crate) const COLUMNS: [(Metric, &str, &str); 7] = [
    (Metric::Registers, "REGS", "Registers:"),
    (Metric::Sgprs, "SGPRS", "SGPRs:"),
    (Metric::SpillBytes, "SPILLS", "Spill bytes:"),
    (Metric::Stack, "STACK", "Stack:"),
    (Metric::Shared, "SHARED", "Shared:"),
    (Metric::Occupancy, "OCCUPANCY", "Occupancy:"),
    (Metric::Code, "CODE", "Code:"),
];

/// All the kernels of two builds.
#[derive(Clone, Copy, Debug)]
pub struct Summary<'kernel> {
    /// What was compared, if the caller has not said so itself.
    pub title: Option<&'kernel str>,
    /// Those that differ, the worst first.
    pub rows: &'kernel [Row<'kernel>],
    /// How many do not.
    pub identical: usize,
    /// How many have other instructions that are not shown.
    pub without_hunks: usize,
}

impl Summary<'_> {
    fn shown(&self, look: Look) -> &[Row<'_>] {
        &self.rows[..self.rows.len().min(if look.is_long { usize::MAX } else { MAX_ROWS })]
    }

    /// Such as `12 kernels: 2 changed, 10 identical`.
    pub(crate) fn totals(&self) -> String {
        let count = |status| match status {
            Status::Identical => self.identical,
            _ => self.rows.iter().filter(|row| row.outcome.status == status).count(),
        };
        let counts = Status::ALL
            .iter()
            .copied()
            .rev()
            .map(|status| (count(status), status))
            .filter(|it| it.0 > 0);
        let parts = counts.map(|(count, status)| {
            let words = if status == Status::RenamedRegisters {
                "with renamed registers only"
            } else {
                status.name()
            };
            format!("{} {words}", grouped(count as u64))
        });
        format!(
            "{}: {}",
            counted(self.rows.len() + self.identical, "kernel"),
            Vec::from_iter(parts).join(", ")
        )
    }

    /// The metrics that any shown row has a cell for.
    fn columns(&self, look: Look) -> impl Iterator<Item = (Metric, &'static str, &'static str)> {
        let rows = self.shown(look);
        COLUMNS.into_iter().filter(move |(metric, ..)| {
            rows.iter().any(|row| !cell(row.outcome, *metric).1.is_empty())
        })
    }

    fn footnotes(&self, look: Look) -> Vec<String> {
        let hidden = self.rows.len() - self.shown(look).len();
        let ambiguous = self.rows.iter().filter(|row| row.outcome.pair.is_ambiguous).count();
        let has = |status| self.rows.iter().any(|row| row.outcome.status == status);
        let has_no_pair =
            self.identical == 0 && self.rows.iter().all(|row| row.outcome.pair.basis.is_none());
        let notes = [
            (hidden > 0)
                .then(|| format!("… and {}; --long lists them.", counted(hidden, "more kernel"))),
            (ambiguous > 0).then(|| {
                format!(
                    "Ambiguous: {} with namesakes, paired with the most alike.",
                    counted(ambiguous, "kernel")
                )
            }),
            (has_no_pair && has(Status::Added) && has(Status::Removed)).then(|| {
                "No kernel has a partner for the same GPU. --old and --new compare any two."
                    .to_owned()
            }),
            (self.without_hunks > 0).then(|| {
                format!(
                    "The worst follow. For the other {}, choose with -k or use --long.",
                    grouped(self.without_hunks as u64)
                )
            }),
        ];
        notes.into_iter().flatten().collect()
    }
}

/// A change such as `32 → 40`. A kernel that one build lacks has its value, unless that is 0.
pub(crate) fn cell(outcome: &Outcome, metric: Metric) -> (Tone, String) {
    let [old, new] = &outcome.measures;
    let tone = |metric: Metric, (old, new)| {
        if metric.excess(new, old) > 0 { Tone::Removed } else { Tone::Remark }
    };
    match (old.change_to(new, metric), old.change_to(new, Metric::Spills)) {
        (Some(it), _) => (tone(metric, it), format!("{} → {}", grouped(it.0), grouped(it.1))),
        (None, Some(it)) if metric == Metric::SpillBytes => {
            (tone(Metric::Spills, it), if it.1 > 0 { "no → yes" } else { "yes → no" }.to_owned())
        }
        _ => {
            let only = old
                .get(metric)
                .or(new.get(metric))
                .filter(|&it| it > 0 && outcome.pair.basis.is_none());
            (Tone::Plain, only.map(grouped).unwrap_or_default())
        }
    }
}

/// Such as `registers 32 → 40`.
pub(crate) fn describe_measures(outcome: &Outcome) -> impl Iterator<Item = String> {
    let cells = COLUMNS.into_iter().map(|(metric, ..)| (metric, cell(outcome, metric).1));
    cells
        .filter(|(_, cell)| !cell.is_empty())
        .map(|(metric, cell)| format!("{} {cell}", metric.name().replace('-', " ")))
        .chain(describe_settings(outcome))
}

/// The settings that differ, and then the most changed opcodes.
pub(crate) fn describe_changes(outcome: &Outcome, most: usize) -> String {
    let opcodes = Some(describe_opcodes(outcome, most)).filter(|it| !it.is_empty());
    Vec::from_iter(describe_settings(outcome).chain(opcodes)).join(", ")
}

/// Its name, and how it was paired if not plainly.
pub(crate) fn title(row: &Row<'_>, quote: fn(&str) -> String) -> String {
    let mut title = quote(&row.latest().title());
    if let [Some(old), Some(new)] = &row.kernels
        && row.outcome.pair.basis != Some(Basis::Name)
    {
        let differences = [(old.title(), new.title()), (old.target(), new.target())];
        let was = differences.into_iter().filter(|(old, new)| old != new).map(|(old, _)| old);
        title.extend(
            was.reduce(|name, target| format!("{name}, {target}"))
                .map(|was| format!(" (was {})", quote(&was))),
        );
    }
    title + if row.outcome.pair.is_ambiguous { " (ambiguous)" } else { "" }
}

/// Writes the totals and the table.
pub fn write_summary(out: &mut Vec<u8>, look: Look, summary: Summary<'_>) {
    let (paint, rows) = (look.layout.paint, summary.shown(look));
    let lead = summary.title.map(|title| format!("{title}: ")).unwrap_or_default();
    paint.line(out, Tone::Strong, &(lead + &summary.totals()));
    if !rows.is_empty() {
        let mut table = Table::default();
        table.plain(
            "STATUS",
            Align::Left,
            rows.iter().map(|row| row.outcome.status.name().to_owned()),
        );
        table.plain("ARCH", Align::Left, rows.iter().map(|row| row.latest().target()));
        for (metric, heading, _) in summary.columns(look) {
            table.column(heading, Align::Right, rows.iter().map(|row| cell(row.outcome, metric)));
        }
        let most = if look.layout.width.is_some_and(|width| width < 160) { 2 } else { MAX_OPCODES };
        let has_settings = rows.iter().any(|row| !row.outcome.settings.is_empty());
        let heading = if has_settings { "SETTINGS AND MIX" } else { "MIX" };
        table.plain(
            heading,
            Align::Left,
            rows.iter().map(|row| describe_changes(row.outcome, most)),
        );
        let titles = Vec::from_iter(rows.iter().map(|row| title(row, str::to_owned)));
        out.push(b'\n');
        table.write(
            out,
            paint,
            look.layout.width.filter(|_| !look.is_long),
            titles.iter().map(String::as_str),
        );
    }
    summary.footnotes(look).iter().for_each(|note| paint.line(out, Tone::Faint, note));
}

/// The same for a pull request.
pub fn write_markdown_summary(out: &mut Vec<u8>, look: Look, summary: Summary<'_>) {
    let lead =
        summary.title.map(|title| format!("{}: ", markdown::code(title))).unwrap_or_default();
    out.extend(format!("### {lead}{}\n", summary.totals()).bytes());
    if !summary.rows.is_empty() {
        let columns = Vec::from_iter(summary.columns(look));
        let headings = ["Kernel", "GPU", "Status"]
            .into_iter()
            .chain(columns.iter().map(|it| it.2))
            .chain([if summary.rows.iter().any(|it| !it.outcome.settings.is_empty()) {
                "Settings and mix"
            } else {
                "Mix"
            }]);
        let rows = summary.shown(look).iter().map(|row| {
            let start = [
                title(row, markdown::name),
                row.latest().target(),
                row.outcome.status.name().to_owned(),
            ];
            let cells = columns.iter().map(|&(metric, ..)| match cell(row.outcome, metric) {
                (Tone::Removed, worse) => format!("**{worse}**"),
                (_, text) => text,
            });
            start
                .into_iter()
                .chain(cells)
                .chain([markdown::code(&describe_changes(row.outcome, MAX_OPCODES))])
                .collect()
        });
        out.push(b'\n');
        markdown::write_table(out, &Vec::from_iter(headings), rows);
    }
    summary.footnotes(look).iter().for_each(|note| out.extend(format!("\n{note}\n").bytes()));
}
