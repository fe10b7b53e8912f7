//! `cargo xtask verify profiles`: our answers for real reports, against the reports' own totals.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use isascope::results::Profile;
use regex::Regex;

/// The kernels of NVIDIA's closed libraries, which we must not disassemble.
pub(super) const CLOSED: &str = "(?i-u)^(maxwell|volta|turing|ampere|hopper|sm\\d+)_|cublas|cudnn|cufft|cusparse|\
    cusolver|cutensor|xmma|nvjet|cutlass3?x?_(sm)?\\d+_|splitKreduce|gemv(2|NSP)|gemm(k1|SN)";

/// Told by the text, and not by the classes that the charges rest on.
const MEMORY: &str =
    r"(?-u)^(@[!-~]+ )?(LD[GL]|LD\b|ST[GL]|ST\b|ATOM[G.]|RED\b|REDG|TEX|TLD|TX|SU(LD|ATOM))";

const LONG_SCOREBOARD: &str = "long_scoreboard";
const ENOUGH_SAMPLES: u64 = 100;
const LEAST_PERCENT: f64 = 90.0;

/// A report counts its total in another pass than its instructions, and with other counters.
const MOST_PERCENT_OFF: f64 = 2.0;

#[derive(clap::Args)]
pub struct Options {
    /// Reports of Nsight Compute's, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Default)]
struct Tally {
    launches: usize,
    /// For each launch that has the figure.
    samples: Vec<u64>,
    percents_off: Vec<f64>,
    percents_charged: Vec<f64>,
}

impl Tally {
    /// Returns what is wrong with it.
    fn add(&mut self, profile: &Profile, memory: &Regex) -> Vec<String> {
        let (summary, mut faults) = (&profile.summary, Vec::new());
        let all = || {
            profile
                .instructions
                .iter()
                .chain(profile.callees.iter().flat_map(|it| &it.instructions))
        };
        self.launches += 1;
        if let Some(reported) = summary.reported_samples {
            let charged: u64 = all().flat_map(|it| it.caused.values()).sum();
            let sums = [
                all().filter_map(|it| it.samples).sum(),
                charged + summary.uncharged.values().sum::<u64>(),
                summary.breakdown.causes.iter().map(|it| it.samples).sum(),
            ];
            faults
                .extend((sums != [reported; 3]).then(|| format!("{sums:?} of {reported} samples")));
            self.samples.push(reported);
        }
        if let Some(reported) = summary.executed.and(summary.reported_executed) {
            let sum: u64 = all().filter_map(|it| it.executed).sum();
            let off = 100.0 * sum.abs_diff(reported) as f64 / reported.max(1) as f64;
            faults.extend(
                (off > MOST_PERCENT_OFF).then(|| format!("{sum} of {reported} instructions")),
            );
            self.percents_off.push(off);
        }
        if let Some(&stalls) =
            summary.stalls.get(LONG_SCOREBOARD).filter(|&&it| it >= ENOUGH_SAMPLES)
        {
            let accesses = all().filter(|it| memory.is_match(&it.text));
            let charged: u64 = accesses.filter_map(|it| it.caused.get(LONG_SCOREBOARD)).sum();
            let percent = 100.0 * charged as f64 / stalls as f64;
            faults.extend(
                (percent < LEAST_PERCENT).then(|| format!("{percent:.1}% charged to memory")),
            );
            self.percents_charged.push(percent);
        }
        faults
    }

    fn print(mut self) {
        let samples: u64 = self.samples.iter().sum();
        println!("{} launches have {samples} samples", self.samples.len());
        self.percents_off.sort_by(f64::total_cmp);
        if let Some(most) = self.percents_off.last() {
            let (count, median) =
                (self.percents_off.len(), self.percents_off[self.percents_off.len() / 2]);
            println!(
                "{count} count instructions: off by {median:.2}% in the median, and {most:.2}% at most"
            );
        }
        if let Some(least) = self.percents_charged.iter().copied().reduce(f64::min) {
            println!(
                "{} have {ENOUGH_SAMPLES} or more long-scoreboard samples: at least {least:.1}% are charged to memory",
                self.percents_charged.len()
            );
        }
    }
}

impl Options {
    pub fn run(self) -> Result<()> {
        let (closed, memory) = (Regex::new(CLOSED)?, Regex::new(MEMORY)?);
        let (mut tally, mut files, mut skipped, mut faults) =
            (Tally::default(), BTreeSet::new(), 0, 0);
        for kernel in self.paths.iter().flat_map(isascope::open) {
            let kernel = kernel?;
            if kernel.model().launches.is_none() {
                continue;
            }
            files.insert(kernel.origin().file().to_owned());
            if closed.is_match(kernel.name()) {
                skipped += 1;
                continue;
            }
            for profile in kernel.profiles()? {
                for fault in tally.add(&profile, &memory) {
                    let number = profile.summary.launch.unwrap_or(0);
                    println!("{}, launch {number}: {fault}", kernel.origin());
                    faults += 1;
                }
            }
        }
        let launches = tally.launches;
        println!(
            "{} reports, {launches} launches; {skipped} kernels of closed libraries were skipped",
            files.len()
        );
        tally.print();
        ensure!(launches > 0, "there is no launch in these files");
        ensure!(faults == 0, "{faults} figures do not hold");
        Ok(())
    }
}
