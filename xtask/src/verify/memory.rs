//! `cargo xtask verify memory`: the costs of accesses against the counters of real reports, beside cuxray's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use isascope::results::Profile;
use isascope::{BlockShape, GivenLaunch, Kernel};
use regex::Regex;
use serde_json::Value;

use super::profiles::CLOSED;
use crate::tools;

/// Each memory, with the least percentage of its accesses that must get a cost.
const SPACES: [(&str, f64); 2] = [("shared", 90.0), ("global", 85.0)];
const MOST_PERCENT_WRONG: f64 = 2.0;

/// An access is bad if it costs more than this many times its ideal.
const BAD: f64 = 1.3;

/// Its command sums accesses up by source line, so its library is asked.
const ASK_CUXRAY: &str = "
import json, subprocess, sys
from cuxray.analyze.access import analyze_accesses
from cuxray.parse.sass import parse_gi
listing = parse_gi(subprocess.check_output(['nvdisasm', '-c', '-gi', sys.argv[1]], text=True))
print(json.dumps(analyze_accesses(listing.functions[sys.argv[2]], tuple(map(int, sys.argv[3:])), {})['accesses']))
";

#[derive(clap::Args)]
pub struct Options {
    /// Reports of Nsight Compute's, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Leave out cuxray, which takes minutes
    #[arg(long)]
    alone: bool,
}

#[derive(Clone, Copy)]
enum Verdict {
    /// So many times its ideal.
    Costs(f64),
    DependsOnData,
}

/// By offset and memory.
type Verdicts = BTreeMap<(u32, String), Verdict>;

#[derive(Default)]
struct Tally {
    ran: usize,
    of_data: usize,
    judged: usize,
    false_alarms: usize,
    misses: usize,
    bad_unjudged: usize,
}

impl Tally {
    /// Returns whether the verdict is on the wrong side.
    fn add(&mut self, measured: f64, verdict: Option<Verdict>) -> bool {
        self.ran += 1;
        let Some(Verdict::Costs(own)) = verdict else {
            self.of_data += usize::from(verdict.is_some());
            self.bad_unjudged += usize::from(measured > BAD);
            return false;
        };
        self.judged += 1;
        self.false_alarms += usize::from(own > BAD && measured <= BAD);
        self.misses += usize::from(own <= BAD && measured > BAD);
        (own > BAD) != (measured > BAD)
    }

    /// The percentages that were judged, of those that do not depend on data, and that were wrong.
    fn percents(&self) -> [f64; 2] {
        let percent = |part: usize, all: usize| 100.0 * part as f64 / all.max(1) as f64;
        [
            percent(self.judged, self.ran - self.of_data),
            percent(self.false_alarms + self.misses, self.judged),
        ]
    }
}

/// The same for each access that ran, by the counters.
fn measured(profile: &Profile) -> impl Iterator<Item = (u32, &'static str, f64)> {
    profile.instructions.iter().flat_map(|it| {
        let counts = [
            ("shared", it.wavefronts, it.ideal_wavefronts),
            ("global", it.sectors, it.ideal_sectors),
        ];
        counts.into_iter().filter_map(|(space, cost, ideal)| {
            Some((it.offset, space, cost? as f64 / ideal.filter(|&it| it > 0)? as f64))
        })
    })
}

fn ours(kernel: &Kernel, block: BlockShape) -> Result<Verdicts> {
    let accesses = kernel.memory(&GivenLaunch::default().with_block(Some(block)))?.accesses;
    let verdicts = accesses.into_iter().filter_map(|it| {
        let verdict = match it.cost.zip(it.ideal) {
            Some((cost, ideal)) => Verdict::Costs(cost / ideal),
            None => (it.reason == Some("data")).then_some(Verdict::DependsOnData)?,
        };
        let space = if it.space == "shared" { "shared" } else { "global" };
        Some(((it.place.offset, space.to_owned()), verdict))
    });
    Ok(verdicts.collect())
}

/// `None` if it cannot read the cubin.
fn of_cuxray(kernel: &Kernel, block: BlockShape) -> Result<Option<Verdicts>> {
    let scratch = tempfile::tempdir()?;
    let cubin = scratch.path().join("k.cubin");
    fs::write(&cubin, &*kernel.module()?.image)?;
    let mut python = tools::cuxray("python3")?;
    let shape = block.sizes().map(|it| it.to_string());
    let output =
        python.args(["-c", ASK_CUXRAY]).arg(cubin).arg(kernel.name()).args(shape).output()?;
    let Ok(sites) = serde_json::from_slice::<Vec<Value>>(&output.stdout) else { return Ok(None) };
    let verdict = |site: &Value| {
        let ratio = site["conflict_ways"]
            .as_f64()
            .or_else(|| Some(site["sectors_worst"].as_f64()? / site["sectors_ideal"].as_f64()?))?;
        Some((
            (site["addr"].as_u64()? as u32, site["space"].as_str()?.to_owned()),
            Verdict::Costs(ratio),
        ))
    };
    Ok(Some(sites.iter().filter_map(verdict).collect()))
}

impl Options {
    pub fn run(self) -> Result<()> {
        let (closed, mut seen, mut tallies) =
            (Regex::new(CLOSED)?, BTreeSet::new(), BTreeMap::<_, Tally>::new());
        for kernel in self.paths.iter().flat_map(isascope::open) {
            let kernel = kernel?;
            if kernel.model().launches.is_none() || closed.is_match(kernel.name()) {
                continue;
            }
            for profile in kernel.profiles()?.iter().filter(|it| measured(it).next().is_some()) {
                let Some(block) = profile
                    .summary
                    .block
                    .clone()
                    .and_then(|it| BlockShape::new(it.try_into().ok()?))
                else {
                    continue;
                };
                // A kernel counts once for each shape, however often it was launched.
                if !seen.insert((
                    kernel.name().to_owned(),
                    profile.instructions.len(),
                    block.sizes(),
                )) {
                    continue;
                }
                let (own, peer) = (
                    ours(&kernel, block)?,
                    if self.alone { None } else { of_cuxray(&kernel, block)? },
                );
                for (offset, space, ratio) in measured(profile) {
                    let mut add = |tool, verdicts: &Verdicts| {
                        tallies
                            .entry((space, tool))
                            .or_default()
                            .add(ratio, verdicts.get(&(offset, space.to_owned())).copied())
                    };
                    if add("isascope", &own) {
                        println!(
                            "{}, {}: {space} at {offset:#06x} measured {ratio:.2} times its ideal",
                            kernel.origin(),
                            kernel.id()
                        );
                    }
                    if let Some(peer) = &peer {
                        add("cuxray, where it opens", peer);
                        add("isascope, on those", &own);
                    }
                }
            }
        }
        println!("{} kernels\n", seen.len());
        println!(
            "| Memory | Tool | Ran | Depend on data | Judged | Of the rest | False alarms | Misses | Bad and not judged |"
        );
        println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
        for ((space, tool), tally) in &tallies {
            let Tally { ran, of_data, judged, false_alarms, misses, bad_unjudged } = tally;
            let share = tally.percents()[0];
            println!(
                "| {space} | {tool} | {ran} | {of_data} | {judged} | {share:.1}% | {false_alarms} | {misses} | {bad_unjudged} |"
            );
        }
        ensure!(!tallies.is_empty(), "no launch in these files has counters for its accesses");
        for (space, least) in SPACES {
            let Some([judged, wrong]) = tallies.get(&(space, "isascope")).map(Tally::percents)
            else {
                continue;
            };
            ensure!(
                judged >= least,
                "only {judged:.1}% of the accesses to {space} memory were judged"
            );
            ensure!(
                wrong <= MOST_PERCENT_WRONG,
                "{wrong:.1}% of the verdicts on {space} memory are wrong"
            );
        }
        Ok(())
    }
}
