//! NVIDIA's occupancy on a grid of launches, against `cuda_occupancy.h`.
//!
//! The devices are those of `<cuda/devices>`. It lacks sm_72 and sm_101, which get the properties of
//! sm_70 and sm_110. sm_107 gets the carveout of 328 KiB that `cuda_occupancy.h` knows.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use isascope_analysis::occupancy::{GivenLaunch, Limiter, Occupancy, occupancy};
use isascope_model::{Kernel, Kind};

use super::Outcome;
use crate::{process, tools, workspace};

const SM_NUMBERS: [u16; 22] =
    [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110, 120, 121];
const THREADS: [u32; 16] =
    [1, 32, 33, 64, 96, 128, 160, 192, 256, 320, 384, 512, 640, 768, 992, 1024];

/// In the order of the oracle's columns.
const LIMITERS: [Limiter; 5] = [
    Limiter::Registers,
    Limiter::SharedMemory,
    Limiter::Barriers,
    Limiter::BlockSlots,
    Limiter::BlockSize,
];

#[derive(Clone, Copy, Debug)]
struct Launch {
    sm: u16,
    registers: u32,
    threads: u32,
    fixed: u64,
    dynamic: u64,
    barriers: u32,
}

impl Launch {
    fn ours(self) -> Result<Occupancy> {
        let mut kernel =
            Kernel::new(String::new(), Kind::Cubin, Some(self.sm.to_string().parse()?));
        kernel.is_entry = Some(true);
        kernel.resources.registers = Some(self.registers);
        kernel.resources.shared_bytes = Some(self.fixed);
        kernel.barriers = Some(self.barriers);
        let given = GivenLaunch::new(Some(self.threads), Some(self.dynamic));
        occupancy(&kernel, &given).with_context(|| format!("sm_{} has no limits", self.sm))
    }

    fn with(self, limiter: Limiter, amount: u64) -> Self {
        match limiter {
            Limiter::Registers => Self { registers: amount as u32, ..self },
            Limiter::Barriers => Self { barriers: amount as u32, ..self },
            _ => Self { fixed: 0, dynamic: amount, ..self },
        }
    }

    /// Other launches, with the warps that they must give if our next step is the first one.
    fn claims(self, ours: &Occupancy) -> Vec<(Self, u32)> {
        let Some(step) = &ours.next_step else {
            return vec![(
                Self { registers: 0, fixed: 0, dynamic: 0, barriers: 0, ..self },
                ours.waves,
            )];
        };
        let reduced =
            step.reductions.iter().fold(self, |all, each| all.with(each.limiter, each.to));
        let one_short = step
            .reductions
            .iter()
            .map(|each| (reduced.with(each.limiter, each.to + 1), ours.waves));
        one_short.chain([(reduced, step.waves)]).collect()
    }
}

/// Every register count at every size, with memory and barriers drawn over orders of magnitude.
fn grid(seed: u64) -> Vec<Launch> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut launches = Vec::new();
    for sm in SM_NUMBERS {
        for (registers, threads) in (1..=255).flat_map(|count| THREADS.map(|size| (count, size))) {
            let mut bytes = |most: u64| match (rng.u8(..3), most >> rng.u8(..6)) {
                (0, _) => 0,
                (1, most) => rng.u64(..=most >> 10) << 10,
                (_, most) => rng.u64(..=most),
            };
            let (fixed, dynamic) = (bytes(48 << 10), bytes(240 << 10));
            let barriers = if rng.bool() { rng.u32(..=1) } else { rng.u32(..=16) };
            launches.push(Launch { sm, registers, threads, fixed, dynamic, barriers });
        }
    }
    launches
}

/// The oracle's line of numbers for each launch.
fn ask(launches: impl Iterator<Item = Launch>) -> Result<Vec<Vec<u32>>> {
    let folder = tempfile::tempdir()?;
    let (program, questions) = (folder.path().join("oracle"), folder.path().join("questions"));
    let include = tools::cuda13()?.bin().join("../include");
    let mut compile = Command::new("c++");
    compile.args(["-std=c++17", "-I"]).arg(&include).arg("-I").arg(include.join("cccl"));
    compile.arg(workspace::root().join("xtask/kernels/occupancy_oracle.cpp"));
    process::stdout(compile.arg("-o").arg(&program))?;
    let line = |Launch { sm, registers, threads, fixed, dynamic, barriers }| {
        format!("{sm} {registers} {threads} {fixed} {dynamic} {barriers}\n")
    };
    fs::write(&questions, String::from_iter(launches.map(line)))?;
    let answers = process::stdout(Command::new(program).stdin(File::open(questions)?))?;
    answers
        .lines()
        .map(|line| line.split(' ').map(|number| Ok(number.parse()?)).collect())
        .collect()
}

pub(super) fn check(seed: u64) -> Result<Outcome> {
    let launches = grid(seed);
    let ours = launches.iter().map(|launch| launch.ours()).collect::<Result<Vec<_>>>()?;
    let claims =
        Vec::from_iter(launches.iter().zip(&ours).flat_map(|(launch, own)| launch.claims(own)));
    let answers = ask(launches.iter().copied().chain(claims.iter().map(|claim| claim.0)))?;
    ensure!(answers.len() == launches.len() + claims.len(), "the oracle left out answers");
    let warps = |launch: &Launch, answer: &[u32]| answer[1] * launch.threads.div_ceil(32);

    let mut differences = Vec::new();
    for ((launch, own), answer) in launches.iter().zip(&ours).zip(&answers) {
        let (max_waves, blocks, waves) = (answer[0], answer[1], warps(launch, answer));
        let tightest = LIMITERS.into_iter().zip(&answer[2..]).filter(|(_, room)| **room == blocks);
        let limiters = match waves == max_waves {
            true => vec![Limiter::Maximum],
            false => tightest.map(|(limiter, _)| limiter).collect(),
        };
        let is_same = (own.waves, own.max_waves, own.blocks) == (waves, max_waves, blocks)
            && own.limiters == limiters
            && own.cannot_launch.is_some() == (blocks == 0)
            && own.next_step.as_ref().is_none_or(|step| step.waves > waves);
        if !is_same {
            differences.push(format!("{launch:?}: {own:?} against {answer:?}"));
        }
    }
    for ((launch, claimed), answer) in claims.iter().zip(&answers[launches.len()..]) {
        if warps(launch, answer) != *claimed {
            differences
                .push(format!("{launch:?}: a next step claims {claimed} against {answer:?}"));
        }
    }
    let compared = format!(
        "{} launches on {} architectures and {} around their next steps, against cuda_occupancy.h",
        launches.len(),
        SM_NUMBERS.len(),
        claims.len()
    );
    Ok(Outcome { compared, differences })
}
