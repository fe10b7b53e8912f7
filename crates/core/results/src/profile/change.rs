//! Where the time moved between two profiles of a kernel.

use isascope_analysis::profile::{self as analysis, Spent};
use schemars::JsonSchema;
use serde::Serialize;

use super::words::{duration, of_kind};
use crate::words::grouped;

/// The mean launch of the old build, compared with that of the new.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TimeChange {
    /// What `old`, `new` and the causes are in: `ns`, or without times `samples` or `cycles`.
    pub unit: &'static str,
    /// The old total. It is null if the two were measured in ways that cannot be compared.
    pub old: Option<f64>,
    /// The new total.
    pub new: Option<f64>,
    /// The instructions that warps executed in the old build.
    pub old_executed: Option<f64>,
    /// The same for the new build.
    pub new_executed: Option<f64>,
    /// The totals by kind of cause, the greatest change first.
    pub causes: Vec<TimeMoved>,
    /// Why the two may differ in more than their code.
    pub notes: Vec<String>,
}

/// The part of each total that one kind of cause has. It is estimated from its share of the samples.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TimeMoved {
    /// The kind of cause, such as `global-memory`.
    pub kind: &'static str,
    /// Its part of the old total.
    pub old: f64,
    /// Its part of the new total.
    pub new: f64,
    /// Where most of it is in the old build.
    pub old_at: Option<String>,
    /// Where most of it is in the new build.
    pub new_at: Option<String>,
}

impl TimeChange {
    pub fn new(change: &analysis::TimeChange) -> Self {
        let ([old, new], totals) = (&change.0, change.totals());
        let moved = change.moved().into_iter().map(|(kind, parts)| {
            let at = |side: &Spent| side.kinds.get(&kind)?.1.clone();
            TimeMoved {
                kind: kind.name(),
                old: parts[0],
                new: parts[1],
                old_at: at(old),
                new_at: at(new),
            }
        });
        let causes = Vec::from_iter(moved);
        let gpus = old.gpu.as_ref().zip(new.gpu.as_ref()).filter(|(old, new)| old != new);
        let notes = [
            gpus.map(|(old, new)| format!("The old ran on {old}, and the new on {new}.")),
            (old.launches.max(new.launches) > 1).then(|| {
                format!("These are the means of {} and of {} launches.", old.launches, new.launches)
            }),
            totals.is_none().then(|| "The two were not measured in the same way.".to_owned()),
            (totals.is_some() && !change.is_timed()).then(|| {
                "Without a time for each, this holds only if both were sampled or traced alike."
                    .to_owned()
            }),
            (totals.is_some() && causes.is_empty())
                .then(|| "Where the time moved needs samples in both.".to_owned()),
        ];
        Self {
            unit: if change.is_timed() { "ns" } else { old.method.unit() },
            old: totals.map(|it| it[0]),
            new: totals.map(|it| it[1]),
            old_executed: old.executed,
            new_executed: new.executed,
            causes,
            notes: notes.into_iter().flatten().collect(),
        }
    }

    /// An amount in its unit.
    pub fn amount(&self, value: f64) -> String {
        if self.unit == "ns" { duration(value) } else { grouped(value.round() as u64) }
    }

    /// Such as `81.4 µs → 60.2 µs (-26%), and 1,200 → 900 instructions`.
    pub fn headline(&self) -> String {
        let mut text = self.old.zip(self.new).map_or("not comparable".to_owned(), |(old, new)| {
            let unit = if self.unit == "ns" { String::new() } else { format!(" {}", self.unit) };
            let change = if old > 0.0 {
                format!(" ({:+.1}%)", 100.0 * (new - old) / old)
            } else {
                String::new()
            };
            format!("{} → {}{unit}{change}", self.amount(old), self.amount(new))
        });
        let executed = self
            .old_executed
            .zip(self.new_executed)
            .map(|(old, new)| [old, new].map(|it| grouped(it.round() as u64)));
        text.extend(
            executed
                .filter(|[old, new]| old != new)
                .map(|[old, new]| format!(", and {old} → {new} instructions executed")),
        );
        text
    }

    /// The causes that changed by a hundredth of the whole or more: the change, the old, the new,
    /// the kind, and where.
    pub fn rows(&self) -> Vec<[String; 5]> {
        const MAX_ROWS: usize = 5;
        let least = self.old.unwrap_or(0.0).max(self.new.unwrap_or(0.0)) / 100.0;
        let shown = self.causes.iter().filter(|it| (it.new - it.old).abs() >= least).take(MAX_ROWS);
        Vec::from_iter(shown.map(|it| {
            let place = match (it.old_at.as_deref(), it.new_at.as_deref()) {
                (Some(old), Some(new)) if old != new => format!("{old} → {new}"),
                (Some(old), None) => format!("was {old}"),
                (_, new) => new.unwrap_or_default().to_owned(),
            };
            let (sign, about) = (if it.new < it.old { '-' } else { '+' }, |value| {
                if value == 0.0 { "0".to_owned() } else { format!("~{}", self.amount(value)) }
            });
            [
                format!("~{sign}{}", self.amount((it.new - it.old).abs())),
                about(it.old),
                about(it.new),
                of_kind(it.kind).to_owned(),
                place,
            ]
        }))
    }
}
