//! The changes of a library in a few lines: in all, and for each template.

use indexmap::IndexMap;
use isascope_analysis::diff::Status;
use isascope_check::{Metric, Outcome};
use isascope_results::hunks::Row;
use isascope_results::name::{elide, family, or_unnamed};
use isascope_results::words::{counted, tallies};

use super::summary::status_words;
use crate::markdown;
use crate::paint::{Screen, Tone};
use crate::trend::Trend;

/// Without `--long`.
const MAX_TEMPLATES: usize = 12;

/// Where there is no terminal to fill.
const WIDTH: usize = 120;

/// Whether a kernel's figure changed for the worse. `None` if it is the same, or not known.
type IsWorse = fn(&Outcome) -> Option<bool>;

/// What is counted, the weightiest first. Another measure needs only a line here.
fn measures() -> Vec<(Trend, IsWorse)> {
    vec![
        (Trend::of(Metric::Spills), |it| is_worse(it, Metric::Spills)),
        (Trend::of(Metric::SpillBytes), |it| is_worse(it, Metric::SpillBytes)),
        (Trend::of(Metric::Occupancy), |it| is_worse(it, Metric::Occupancy)),
        (Trend::BOUND, |it| it.pace.as_ref()?.bound_falls().map(|falls| !falls)),
        (Trend::of(Metric::Stack), |it| is_worse(it, Metric::Stack)),
        (Trend::of(Metric::Registers), |it| is_worse(it, Metric::Registers)),
        (Trend::of(Metric::Sgprs), |it| is_worse(it, Metric::Sgprs)),
        (Trend::of(Metric::Shared), |it| is_worse(it, Metric::Shared)),
        (Trend::of(Metric::Code), |it| is_worse(it, Metric::Code)),
    ]
}

fn is_worse(outcome: &Outcome, metric: Metric) -> Option<bool> {
    let [old, new] = &outcome.measures;
    old.is_worse_in(new, metric)
}

fn trends(outcomes: &[&Outcome]) -> Vec<String> {
    let describe = |(trend, is_worse): (Trend, IsWorse)| {
        let count = |way| outcomes.iter().filter(|it| is_worse(it) == Some(way)).count();
        trend.describe(count(true), count(false))
    };
    measures().into_iter().filter_map(describe).collect()
}

/// The kernels of one template that differ, over all architectures.
struct Template {
    name: String,
    /// Such as `12 changed, 2 added`.
    statuses: String,
    trends: Vec<String>,
}

pub(super) struct RollUp {
    trends: Vec<String>,
    templates: Vec<Template>,
    /// A note on the templates that are left out.
    rest: Option<String>,
}

impl RollUp {
    /// `rows` have the worst first, and so a template ranks by its worst kernel.
    pub(super) fn new(rows: &[Row<'_>], is_long: bool) -> Self {
        let mut families = IndexMap::<_, Vec<_>>::new();
        for row in rows {
            families.entry(family(row.latest().demangled)).or_default().push(row.outcome);
        }
        let hidden = if is_long { 0 } else { families.len().saturating_sub(MAX_TEMPLATES) };
        families.truncate(families.len() - hidden);
        let template = |(name, outcomes): (String, Vec<&Outcome>)| {
            let count = |status| outcomes.iter().filter(|it| it.status == status).count();
            let statuses = Status::ALL.iter().rev().map(|&it| (count(it), status_words(it)));
            let (name, statuses) = (or_unnamed(&name).to_owned(), tallies(statuses).join(", "));
            Template { name, statuses, trends: trends(&outcomes) }
        };
        Self {
            trends: trends(&Vec::from_iter(rows.iter().map(|row| row.outcome))),
            templates: families.into_iter().map(template).collect(),
            rest: (hidden > 0).then(|| format!("… and {}.", counted(hidden, "more template"))),
        }
    }

    pub(super) fn write(&self, screen: &mut Screen<'_>) {
        self.trends.iter().for_each(|trend| screen.line(Tone::Plain, &format!("  {trend}")));
        screen.blank();
        let width = screen.width.unwrap_or(WIDTH);
        for Template { name, statuses, trends } in &self.templates {
            let name = elide(name, screen.room(statuses.len() + 2, 24));
            screen.parts(&[(Tone::Strong, &name), (Tone::Faint, &format!("  {statuses}"))]);
            let mut lines: Vec<String> = Vec::new();
            for trend in trends {
                match lines.last_mut().filter(|line| line.len() + 2 + trend.len() <= width) {
                    Some(line) => line.extend(["; ", trend]),
                    None => lines.push(format!("  {trend}")),
                }
            }
            lines.iter().for_each(|line| screen.line(Tone::Plain, line));
        }
        self.rest.iter().for_each(|rest| screen.line(Tone::Faint, rest));
    }

    /// The same for a pull request, as blocks.
    pub(super) fn markdown(&self) -> Vec<String> {
        let list = self.trends.iter().map(|it| format!("- {it}")).reduce(|a, b| a + "\n" + &b);
        let rows = (self.templates.iter())
            .map(|it| vec![markdown::name(&it.name), it.statuses.clone(), it.trends.join("; ")]);
        let table = markdown::table(&["Template", "Kernels", "Figures"], rows);
        [list, table, self.rest.clone()].into_iter().flatten().collect()
    }
}
