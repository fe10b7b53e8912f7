//! The counts of `verify flow`, and how they are printed.

use std::collections::BTreeMap;

use isascope_model::{Arch, Code};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Count {
    Functions,
    Refused,
    Blocks,
    WrongEdges,
    Instructions,
    Equal,
    Guards,
    Marks,
    Calls,
    UniformGuards,
    Labels,
    Unexplained,
    WithoutCalls,
    EqualWithoutCalls,
    Waits,
    Hazards,
    TakenOut,
    Missed,
    Kernels,
    Unset,
    UnsetArguments,
}

/// Any of these fails the task.
pub const FAULTS: [Count; 4] =
    [Count::WrongEdges, Count::Unexplained, Count::Hazards, Count::Missed];

const TABLES: [&[(Count, &str)]; 2] = [
    &[
        (Count::Instructions, "instructions"),
        (Count::Equal, "equal as is"),
        (Count::Guards, "guards"),
        (Count::Marks, "marks"),
        (Count::Calls, "calls"),
        (Count::UniformGuards, "uniform guards"),
        (Count::Labels, "labels"),
        (Count::Unexplained, "unexplained"),
        (Count::WithoutCalls, "without calls"),
        (Count::EqualWithoutCalls, "equal as is"),
    ],
    &[
        (Count::Functions, "functions"),
        (Count::Refused, "refused"),
        (Count::Blocks, "blocks"),
        (Count::WrongEdges, "wrong edges"),
        (Count::Waits, "waits"),
        (Count::Hazards, "hazards"),
        (Count::TakenOut, "taken out"),
        (Count::Missed, "not noticed"),
        (Count::Kernels, "kernels"),
        (Count::Unset, "live at start"),
        (Count::UnsetArguments, "unset arguments"),
    ],
];

const MAX_EXAMPLES: usize = 3;

#[derive(Debug, Default)]
pub struct Tally {
    counts: BTreeMap<Count, usize>,
    examples: BTreeMap<Count, Vec<String>>,
}

impl Tally {
    pub fn get(&self, count: Count) -> usize {
        self.counts.get(&count).copied().unwrap_or(0)
    }

    pub fn add(&mut self, count: Count, more: usize) {
        *self.counts.entry(count).or_default() += more;
    }

    /// Counts one. Of a function's, the last is the example, as liveness spreads backwards.
    pub fn fail(&mut self, count: Count, code: &Code, index: usize, how: impl FnOnce() -> String) {
        self.add(count, 1);
        let example = format!("{:#x} {}: {}", code.offset(index), code.text(index), how());
        self.examples.insert(count, vec![example]);
    }

    /// `place` is added to the other's examples.
    pub fn merge(&mut self, other: Self, place: &str) {
        other.counts.into_iter().for_each(|(count, more)| self.add(count, more));
        for (count, more) in other.examples {
            let own = self.examples.entry(count).or_default();
            own.extend(more.into_iter().map(|example| format!("{example}\n    in {place}")));
            own.truncate(MAX_EXAMPLES);
        }
    }
}

pub fn print(tallies: &BTreeMap<Arch, Tally>) {
    for (arch, tally) in tallies {
        for (count, examples) in &tally.examples {
            examples.iter().for_each(|example| println!("{arch} {count:?}: {example}"));
        }
    }
    for columns in TABLES {
        let line = |name: &str, cell: &dyn Fn(Count, &str) -> String| {
            let cells = columns.iter().map(|(count, title)| {
                format!("{:>1$}", cell(*count, title), title.len().max(8) + 2)
            });
            println!("{name:8}{}", String::from_iter(cells));
        };
        line("", &|_, title| title.to_owned());
        for (arch, tally) in tallies {
            line(&arch.to_string(), &|count, _| tally.get(count).to_string());
        }
        line("all", &|count, _| {
            tallies.values().map(|it| it.get(count)).sum::<usize>().to_string()
        });
        println!();
    }
}
