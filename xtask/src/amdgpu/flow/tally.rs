//! Counts by topic and kind, with the first cases of each.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

const MAX_CASES: usize = 40;

/// So many cases of a fault are always printed.
const FAULT_CASES: usize = 5;

#[derive(Default)]
struct Count {
    times: usize,
    cases: Vec<String>,
}

/// By topic, whether it is a fault, and kind.
#[derive(Default)]
pub struct Tally(BTreeMap<(&'static str, bool, &'static str), Count>);

impl Tally {
    pub fn add(&mut self, topic: &'static str, kind: &'static str, times: usize) {
        self.0.entry((topic, false, kind)).or_default().times += times;
    }

    /// Counts a case under the rule that explains it, or else as a fault.
    pub fn note(
        &mut self,
        topic: &'static str,
        verdict: Result<&'static str, &'static str>,
        describe: impl FnOnce() -> String,
    ) {
        let (Ok(kind) | Err(kind)) = verdict;
        let count = self.0.entry((topic, verdict.is_err(), kind)).or_default();
        // The cases of one kernel are much alike, so they are taken at growing intervals.
        if count.cases.len() < MAX_CASES && count.times >= count.cases.len().pow(2) {
            count.cases.push(describe());
        }
        count.times += 1;
    }

    pub fn join(mut self, other: Self) -> Self {
        for (key, more) in other.0 {
            let count = self.0.entry(key).or_default();
            count.times += more.times;
            count.cases.extend(more.cases);
            if count.cases.len() > MAX_CASES {
                count.cases = count.cases.drain(..).step_by(2).collect();
            }
        }
        self
    }

    pub fn judge(self, examples: usize) -> Result<()> {
        ensure!(!self.0.is_empty(), "the files hold no code for AMD");
        let (mut last_topic, mut faults) = ("", 0);
        for ((topic, is_fault, kind), count) in self.0 {
            if std::mem::replace(&mut last_topic, topic) != topic {
                println!("{topic}");
            }
            println!("{:>12}  {}{kind}", count.times, if is_fault { "FAULT: " } else { "" });
            let wanted = if is_fault { examples.max(FAULT_CASES) } else { examples };
            let stride = (count.cases.len() / wanted.max(1)).max(1);
            for case in count.cases.iter().step_by(stride).take(wanted) {
                println!("{:>16}{case}", "");
            }
            faults += if is_fault { count.times } else { 0 };
        }
        ensure!(faults == 0, "{faults} cases are explained by no rule");
        Ok(())
    }
}
