//! `cargo xtask verify cycles`: the pipes' loads and the bounds, against the counters of real reports.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use isascope::GivenLaunch;
use isascope_analysis::cycles::{Cycles, Limit};
use isascope_analysis::memory::Warps;
use isascope_analysis::profile::Measured;
use isascope_library::analysis::{Analysis, Detail};
use isascope_library::{Log, Quote, Reader, Scan};
use regex::Regex;

use super::profiles::CLOSED;

/// A load is right if it is this near its counter.
const TOLERANCE: f64 = 0.05;
const LEAST_PERCENT_RIGHT: f64 = 90.0;

#[derive(clap::Args)]
pub struct Options {
    /// Reports of Nsight Compute's, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

/// What one launch shows.
struct Launch {
    name: String,
    /// Each pipe whose counter is above 0, with our load over that.
    pipes: Vec<(&'static str, f64)>,
    /// Over the measured cycles: the bound of all that ran, the sum of the innermost loops' bounds,
    /// and that sum with bounds that know only the launch's shape.
    bounds: [f64; 3],
}

fn judge(analysis: &Analysis<'_>, measured: &Measured) -> Option<Launch> {
    let (context, shape) = (&analysis.context, measured.profile.shape);
    let mut given =
        GivenLaunch::default().with_block(shape.block.and_then(isascope::BlockShape::new));
    given.dynamic_shared_bytes = shape.dynamic_shared_bytes;
    let memory = context.memory(&given, Warps::Enough).ok();
    let [counted, alone] =
        [Some(measured), None].map(|it| context.cycles(&given, memory.as_ref(), it).ok());
    let (counted, alone) = (counted.filter(|it| it.is_counted)?, alone?);
    let each = counted.kernel.measured_cycles?;
    let (all, flow) = (each * counted.kernel.executed?, context.control_flow());
    let of_loops = |bounds: &Cycles| {
        let innermost = (0..flow.loops.len()).filter(|&at| {
            flow.loops.iter().all(|it| it.parent != Some(isascope_model::LoopId::new(at)))
        });
        innermost
            .map(|at| bounds.loops[at].cycles() * counted.loops[at].executed.unwrap_or(0.0))
            .sum::<f64>()
            / all
    };
    let counters = measured.profile.pipe_loads.iter().filter(|it| *it.1 > 0.0);
    Some(Launch {
        name: format!("{}, {}", analysis.subject.origin, analysis.subject.id),
        pipes: counters
            .map(|(&pipe, percent)| {
                (pipe.name(), 100.0 * counted.kernel.load[Limit::Pipe(pipe)] / each / percent)
            })
            .collect(),
        bounds: [counted.kernel.cycles() / each, of_loops(&counted), of_loops(&alone)],
    })
}

impl Options {
    pub fn run(self) -> Result<()> {
        let (closed, mut launches) = (Regex::new(CLOSED)?, Vec::new());
        let inputs =
            Vec::from_iter(self.paths.iter().map(|it| isascope_library::Input::argument(it)));
        let work = move |analysis: &Analysis<'_>| {
            let mut all = Vec::new();
            for launch in analysis
                .launches()
                .iter()
                .filter(|_| !closed.is_match(&analysis.subject.kernel.name))
            {
                all.extend(analysis.sum([launch])?.and_then(|it| judge(analysis, &it)));
            }
            Ok(all)
        };
        let scan = Scan::of_inputs(Reader::new(), inputs, Quote::Nothing);
        scan.analyse(Detail::Named, &mut Log::default(), work, |own| {
            launches.extend(own);
            std::io::Result::Ok(())
        })?;
        ensure!(!launches.is_empty(), "no launch in these files has counts and cycles");
        let mut tallies = BTreeMap::<_, [usize; 2]>::new();
        for (launch, &(pipe, ratio)) in
            launches.iter().flat_map(|it| it.pipes.iter().map(move |own| (it, own)))
        {
            let (tally, is_right) =
                (tallies.entry(pipe).or_default(), (ratio - 1.0).abs() <= TOLERANCE);
            *tally = [tally[0] + 1, tally[1] + usize::from(is_right)];
            if !is_right {
                println!("{}: {pipe} is {ratio:.2} times its counter", launch.name);
            }
        }
        println!(
            "{} launches\n\n| Pipe | Launches that use it | Within 5% |\n|---|--:|--:|",
            launches.len()
        );
        tallies.iter().for_each(|(pipe, [all, right])| println!("| {pipe} | {all} | {right} |"));
        println!("\n| Bound over the measured cycles | Greatest | Above 1 |\n|---|--:|--:|");
        let mut exceeding = Vec::new();
        for (at, name) in ["All that ran", "Innermost loops", "Innermost loops, with no profile"]
            .iter()
            .enumerate()
        {
            let above =
                Vec::from_iter(launches.iter().filter(|it| it.bounds[at] > 1.0).map(|it| &it.name));
            let greatest = launches.iter().map(|it| it.bounds[at]).fold(0.0, f64::max);
            println!("| {name} | {greatest:.2} | {} |", above.len());
            exceeding.extend(above);
        }
        ensure!(exceeding.is_empty(), "a bound exceeds the measured cycles in {exceeding:#?}");
        for (pipe, [all, right]) in tallies {
            ensure!(
                100.0 * right as f64 >= LEAST_PERCENT_RIGHT * all as f64,
                "{pipe} is right in only {right} of {all} launches"
            );
        }
        Ok(())
    }
}
