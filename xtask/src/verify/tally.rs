//! Counts of agreements and differences, with a few examples of each difference.

use std::collections::BTreeMap;

use isascope_model::Arch;
use isascope_sass_decode::{Table, word};

const MAX_EXAMPLES: usize = 8;

/// One kind of difference, with at most one example for each opcode.
#[derive(Default)]
pub struct Differences {
    pub count: usize,
    examples: BTreeMap<u16, String>,
}

impl Differences {
    pub fn add(&mut self, word: u128, describe: impl FnOnce() -> String) {
        self.count += 1;
        self.examples
            .entry(word::opcode(word))
            .or_insert_with(|| format!("{word:#034x}  {}", describe()));
    }

    fn merge(&mut self, other: Differences) {
        self.count += other.count;
        self.examples.extend(other.examples);
    }
}

#[derive(Default)]
pub struct Tally {
    pub exact: usize,
    pub unknown: Differences,
    pub wrong: Differences,
    /// Words for which the oracle has no answer.
    pub unchecked: usize,
    /// Those of them that we print although the oracle finds them illegal.
    pub lenient: Differences,
}

impl Tally {
    /// Compares our line for a word, through its `;`, with the oracle's.
    pub fn compare(&mut self, table: &Table, word: u128, offset: u32, expected: &str) {
        match line(table, word, offset) {
            None => self.unknown.add(word, || expected.to_owned()),
            Some(ours) if ours == expected => self.exact += 1,
            Some(ours) => self.wrong.add(word, || format!("{ours}  should be  {expected}")),
        }
    }

    pub fn merge(&mut self, other: Tally) {
        self.exact += other.exact;
        self.unchecked += other.unchecked;
        self.unknown.merge(other.unknown);
        self.wrong.merge(other.wrong);
        self.lenient.merge(other.lenient);
    }

    pub fn compared(&self) -> usize {
        self.exact + self.unknown.count + self.wrong.count
    }

    pub fn percent_exact(&self) -> f64 {
        100.0 * self.exact as f64 / self.compared().max(1) as f64
    }
}

/// Our text for a word, through its `;`.
pub fn line(table: &Table, word: u128, offset: u32) -> Option<String> {
    let decoded = table.decode(word)?;
    let mut text = Vec::new();
    decoded.write_text(offset.into(), &mut text);
    Some(String::from_utf8_lossy(&text).into_owned() + decoded.terminator())
}

pub fn print(tallies: &BTreeMap<Arch, Tally>) {
    for (arch, tally) in tallies {
        for (kind, differences) in
            [("wrong", &tally.wrong), ("unknown", &tally.unknown), ("illegal", &tally.lenient)]
        {
            for example in differences.examples.values().take(MAX_EXAMPLES) {
                println!("{arch} {kind}: {example}");
            }
        }
    }
    println!(
        "{:8} {:>10} {:>8} {:>6} {:>9} {:>10} {:>16}",
        "arch", "exact", "unknown", "wrong", "% exact", "no answer", "illegal printed"
    );
    let row = |name: &str, tallies: &[&Tally]| {
        let sum = |count: fn(&Tally) -> usize| tallies.iter().copied().map(count).sum::<usize>();
        let (exact, unknown, wrong) =
            (sum(|t| t.exact), sum(|t| t.unknown.count), sum(|t| t.wrong.count));
        // Rounded down, so that 100 means all.
        let percent = (1e6 * exact as f64 / sum(Tally::compared).max(1) as f64).floor() / 1e4;
        let (unchecked, lenient) = (sum(|t| t.unchecked), sum(|t| t.lenient.count));
        println!(
            "{name:8} {exact:>10} {unknown:>8} {wrong:>6} {percent:>9.4} {unchecked:>10} {lenient:>16}"
        );
    };
    tallies.iter().for_each(|(arch, tally)| row(&arch.to_string(), &[tally]));
    row("all", &Vec::from_iter(tallies.values()));
}
