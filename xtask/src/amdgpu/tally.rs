//! Counts of agreements and differences for each target, with an example for each mnemonic.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

const MAX_EXAMPLES: usize = 6;

/// How our text for an instruction compares with LLVM's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Exact,
    Unknown,
    Wrong,
    /// LLVM refuses it or calls an operand invalid, and so do we.
    Refused,
    /// It does, and we do not.
    Lenient,
}

#[derive(Default)]
pub struct Tally {
    counts: [usize; 5],
    examples: BTreeMap<(Verdict, String), String>,
}

impl Tally {
    /// `None` stands for an instruction that is unknown to us, or that LLVM refuses.
    pub fn compare(
        &mut self,
        ours: Option<&str>,
        theirs: Option<&str>,
        place: impl FnOnce() -> String,
    ) {
        let verdict = match (ours, theirs) {
            (None, None) => Verdict::Refused,
            (None, Some(_)) => Verdict::Unknown,
            (Some(_), None) => Verdict::Lenient,
            _ if ours == theirs => Verdict::Exact,
            _ => Verdict::Wrong,
        };
        self.counts[verdict as usize] += 1;
        if !matches!(verdict, Verdict::Exact | Verdict::Refused) {
            let mnemonic =
                theirs.or(ours).and_then(|text| text.split(' ').next()).unwrap_or_default();
            let describe = || format!("{}: {ours:?} for {theirs:?}", place());
            self.examples.entry((verdict, mnemonic.to_owned())).or_insert_with(describe);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.counts = std::array::from_fn(|at| self.counts[at] + other.counts[at]);
        self.examples.extend(other.examples);
    }

    /// Rounded down, so that 100 means all.
    fn percent_exact(&self) -> f64 {
        let [exact, unknown, wrong, ..] = self.counts;
        (1e6 * exact as f64 / (exact + unknown + wrong).max(1) as f64).floor() / 1e4
    }

    fn print_row(&self, name: &str) {
        let [exact, unknown, wrong, refused, lenient] = self.counts;
        let percent = self.percent_exact();
        println!(
            "{name:22} {exact:>10} {unknown:>8} {wrong:>6} {percent:>9.4} {refused:>9} {lenient:>16}"
        );
    }
}

/// Prints the tallies, and fails if any has a wrong instruction or too few exact ones.
pub fn judge(tallies: impl IntoIterator<Item = (String, Tally)>, min_exact: f64) -> Result<()> {
    let mut by_target: BTreeMap<String, Tally> = BTreeMap::new();
    tallies
        .into_iter()
        .for_each(|(target, tally)| by_target.entry(target).or_default().merge(tally));
    for (target, tally) in &by_target {
        for (verdict, name) in [
            (Verdict::Wrong, "wrong"),
            (Verdict::Lenient, "refused by LLVM"),
            (Verdict::Unknown, "unknown"),
        ] {
            let examples = tally.examples.iter().filter(|((each, _), _)| *each == verdict);
            examples
                .take(MAX_EXAMPLES)
                .for_each(|(_, example)| println!("{target} {name}: {example}"));
        }
    }
    println!(
        "{:22} {:>10} {:>8} {:>6} {:>9} {:>9} {:>16}",
        "target", "exact", "unknown", "wrong", "% exact", "refused", "refused, printed"
    );
    let (mut all, mut failures) = (Tally::default(), Vec::new());
    for (target, tally) in by_target {
        tally.print_row(&target);
        failures.extend(
            (tally.counts[Verdict::Wrong as usize] > 0 || tally.percent_exact() < min_exact)
                .then_some(target),
        );
        all.merge(tally);
    }
    all.print_row("all");
    ensure!(all.counts[Verdict::Exact as usize] > 0, "there was nothing to compare");
    ensure!(failures.is_empty(), "wrong, or below {min_exact}% exact: {}", failures.join(", "));
    Ok(())
}
