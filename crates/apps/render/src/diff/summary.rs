//! A row for each kernel that differs, the worst first.

use isascope_analysis::cycles::Verdict;
use isascope_analysis::diff::Status;
use isascope_check::matching::Basis;
use isascope_check::{Metric, Outcome};
use isascope_results::cycles;
use isascope_results::diff::{describe_opcodes, describe_settings};
use isascope_results::hunks::Row;
use isascope_results::memory::change;
use isascope_results::words::{counted, grouped, tallies};
use itertools::Itertools;

use super::look::{Look, MAX_ROWS};
use super::roll_up::RollUp;
use crate::markdown;
use crate::paint::Tone;
use crate::table::Align::{Left, Right};
use crate::table::Table;

/// In a row of the table.
const MAX_OPCODES: usize = 3;

/// A metric, and its headings in text and in Markdown.
type Column = (Metric, &'static str, &'static str);

pub(crate) const COLUMNS: [Column; 7] = [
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
        match self.rows.len() {
            count if look.is_only_roll_up(count) => &[],
            count => &self.rows[..if look.is_long { count } else { count.min(MAX_ROWS) }],
        }
    }

    fn roll_up(&self, look: Look) -> Option<RollUp> {
        (self.rows.len() > MAX_ROWS).then(|| RollUp::new(self.rows, look.is_long))
    }

    /// Where there is one kernel, what that did to its hot loop is the answer.
    pub(crate) fn only_verdict(&self) -> Option<String> {
        let ([only], 0) = (self.rows, self.identical) else { return None };
        let verdict = only.outcome.pace.as_deref().map(cycles::change::sentence);
        let side = match only.outcome.measures.map(|it| it.get(Metric::Occupancy)) {
            [_, Some(0)] => "new",
            [Some(0), _] => "old",
            _ => return verdict,
        };
        Some(match verdict {
            Some(verdict) => format!(
                "{verdict} The {side} kernel cannot launch with that many threads, so it is judged at its own launch bounds."
            ),
            None => format!("The {side} kernel cannot launch; `isascope explain` says why."),
        })
    }

    /// Such as `12 kernels: 2 changed, 10 identical`.
    pub(crate) fn totals(&self) -> String {
        let count = |status| self.rows.iter().filter(|row| row.outcome.status == status).count();
        let counts = Status::ALL.iter().rev().map(|&status| match status {
            Status::Identical => (self.identical, status.name()),
            _ => (count(status), status_words(status)),
        });
        let all = counted(self.rows.len() + self.identical, "kernel");
        format!("{all}: {}", tallies(counts).join(", "))
    }

    fn footnotes(&self, look: Look) -> Vec<String> {
        let (outcomes, mut notes) = (|| self.rows.iter().map(|row| row.outcome), Vec::new());
        if look.is_only_roll_up(self.rows.len()) {
            notes.push(
                "Use -k NAME or --long for single kernels and their instructions.".to_owned(),
            );
        } else if let hidden @ 1.. = self.rows.len() - self.shown(look).len() {
            notes.push(format!("… and {}; --long lists them.", counted(hidden, "more kernel")));
        }
        if let count @ 1.. = outcomes().filter(|it| it.pair.is_ambiguous).count() {
            let kernels = counted(count, "kernel");
            notes.push(format!("Ambiguous: {kernels} with namesakes, paired with the most alike."));
        }
        if outcomes().any(|it| it.pair.basis == Some(Basis::OnlyKernel)) {
            notes.push(
                "Their names differ. They were paired as the only kernel of each build.".to_owned(),
            );
        }
        let has = |status| outcomes().any(|it| it.status == status);
        let has_no_pair = self.identical == 0 && outcomes().all(|it| it.pair.basis.is_none());
        if has_no_pair && has(Status::Added) && has(Status::Removed) {
            let note = "No kernel has a partner for the same GPU. --old and --new compare any two.";
            notes.push(note.to_owned());
        }
        if self.without_hunks > 0 {
            let others = grouped(self.without_hunks as u64);
            notes.push(format!(
                "The worst follow. For the other {others}, choose with -k or use --long."
            ));
        }
        notes
    }

    /// The totals and the table.
    pub(super) fn text(self, look: Look) -> Vec<u8> {
        let (mut out, rows) = (Vec::new(), self.shown(look));
        let mut screen = look.layout.on(&mut out);
        let lead = self.title.map(|title| format!("{title}: ")).unwrap_or_default();
        screen.line(Tone::Strong, &(lead + &self.totals()));
        self.only_verdict().iter().for_each(|it| screen.wrapped(Tone::Plain, "", Tone::Plain, it));
        self.roll_up(look).iter().for_each(|it| it.write(&mut screen));
        if !rows.is_empty() {
            let mut table = Table::new(rows, 0);
            table.plain("STATUS", Left, |row| row.outcome.status.name());
            table.plain("ARCH", Left, |row| row.latest().target());
            for (metric, heading, _) in columns(rows) {
                table.toned(heading, Right, |row| cell(row.outcome, metric));
            }
            if rows.iter().any(|row| !verdict(row.outcome).1.is_empty()) {
                table.toned("HOT LOOP", Left, |row| verdict(row.outcome));
            }
            let most = if screen.width.is_some_and(|width| width < 160) { 2 } else { MAX_OPCODES };
            let heading = last_heading(rows).to_uppercase();
            table.plain(&heading, Left, |row| describe_changes(row.outcome, most));
            screen.blank();
            screen.width.take_if(|_| look.is_long);
            table.write(&mut screen, "NAME", |row| title(row, str::to_owned));
        }
        self.footnotes(look).iter().for_each(|note| screen.line(Tone::Faint, note));
        out
    }

    /// The same for a pull request, as blocks.
    pub(super) fn markdown(self, look: Look) -> Vec<String> {
        let lead = self.title.map(|it| format!("{}: ", markdown::code(it))).unwrap_or_default();
        let (columns, mut headings) = (columns(self.shown(look)), vec!["Kernel", "GPU", "Status"]);
        let has_verdicts = self.shown(look).iter().any(|row| !verdict(row.outcome).1.is_empty());
        headings.extend(columns.iter().map(|it| it.2).chain(has_verdicts.then_some("Hot loop")));
        headings.push(last_heading(self.rows));
        let rows = self.shown(look).iter().map(|row| {
            let status = row.outcome.status.name().to_owned();
            let mut cells = vec![title(row, markdown::name), row.latest().target(), status];
            cells.extend(columns.iter().map(|&(metric, ..)| match cell(row.outcome, metric) {
                (Tone::Removed, worse) => format!("**{worse}**"),
                (_, text) => text,
            }));
            cells.extend(has_verdicts.then(|| verdict(row.outcome).1));
            cells.push(markdown::code(&describe_changes(row.outcome, MAX_OPCODES)));
            cells
        });
        let mut blocks = vec![format!("### {lead}{}", self.totals())];
        blocks.extend(self.only_verdict());
        blocks.extend(self.roll_up(look).iter().flat_map(RollUp::markdown));
        blocks.extend(markdown::table(&headings, rows).into_iter().chain(self.footnotes(look)));
        blocks
    }
}

/// What follows a count of the kernels that have a status.
pub(super) fn status_words(status: Status) -> &'static str {
    match status {
        Status::RenamedRegisters => "with renamed registers only",
        _ => status.name(),
    }
}

/// The metrics that any of some rows has a cell for.
pub(crate) fn columns(rows: &[Row<'_>]) -> Vec<Column> {
    let is_used = |it: &Column| rows.iter().any(|row| !cell(row.outcome, it.0).1.is_empty());
    COLUMNS.into_iter().filter(is_used).collect()
}

fn last_heading(rows: &[Row<'_>]) -> &'static str {
    let has_accesses =
        rows.iter().any(|row| change::describe(row.outcome.accesses).next().is_some());
    match (has_accesses, rows.iter().any(|row| !row.outcome.settings.is_empty())) {
        (true, true) => "Accesses, settings and mix",
        (true, false) => "Accesses and mix",
        (false, true) => "Settings and mix",
        (false, false) => "Mix",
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
            let only = old.get(metric).or(new.get(metric));
            let only = only.filter(|&it| it > 0 && outcome.pair.basis.is_none());
            (Tone::Plain, only.map(grouped).unwrap_or_default())
        }
    }
}

/// Such as `helped, 2.70x`. Empty if nothing has moved, or that is not known.
pub(crate) fn verdict(outcome: &Outcome) -> (Tone, String) {
    let Some(change) = outcome.pace.as_deref() else { return (Tone::Plain, String::new()) };
    match change.verdict() {
        Verdict::Same => (Tone::Plain, String::new()),
        Verdict::Helped => (Tone::Remark, cycles::change::brief(change)),
        Verdict::Hurt => (Tone::Removed, cycles::change::brief(change)),
        Verdict::Mixed => (Tone::Plain, cycles::change::brief(change)),
    }
}

/// Such as `registers 32 → 40`.
pub(crate) fn describe_measures(outcome: &Outcome) -> impl Iterator<Item = String> {
    let cells = COLUMNS.into_iter().map(|(metric, ..)| (metric, cell(outcome, metric).1));
    cells
        .filter(|(_, cell)| !cell.is_empty())
        .map(|(metric, cell)| format!("{} {cell}", metric.name().replace('-', " ")))
        .chain(change::describe(outcome.accesses))
        .chain(describe_settings(outcome))
}

/// The worst accesses and the settings that differ, and then the most changed opcodes.
pub(crate) fn describe_changes(outcome: &Outcome, most: usize) -> String {
    let opcodes = Some(describe_opcodes(outcome, most)).filter(|it| !it.is_empty());
    change::describe(outcome.accesses).chain(describe_settings(outcome)).chain(opcodes).join(", ")
}

/// Its name, and how it was paired if not plainly.
pub(crate) fn title(row: &Row<'_>, quote: fn(&str) -> String) -> String {
    let mut title = quote(&row.latest().title());
    if let [Some(old), Some(new)] = &row.kernels
        && row.outcome.pair.basis != Some(Basis::Name)
    {
        let differences = [(old.title(), new.title()), (old.target(), new.target())];
        let was = differences.iter().filter(|(old, new)| old != new).map(|it| &it.0).join(", ");
        title.extend((!was.is_empty()).then(|| format!(" (was {})", quote(&was))));
    }
    title + if row.outcome.pair.is_ambiguous { " (ambiguous)" } else { "" }
}
