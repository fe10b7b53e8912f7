//! `cargo xtask verify flow`: compares NVIDIA's blocks with `nvdisasm -bbcfg` and live registers
//! with `nvdisasm -lrm narrow`, and checks that no wait is found missing.

mod answer;
mod compare;
mod flaws;
mod recorded;
mod sense;
mod set;
mod tally;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use isascope_analysis::Liveness;
use isascope_containers::{CodeObject, Walk};
use isascope_model::{Arch, Code, Kernel, Kind};
use isascope_sass::{Decoder, Module};
use rayon::prelude::*;

use self::answer::Answer;
pub use self::recorded::record;
use self::tally::{Count, FAULTS, Tally};
use crate::corpus::{Inputs, Package};
use crate::{kernels, tools};

/// Older code has no table of ours, so its registers are not known.
const OLDEST: u16 = 70;

#[derive(clap::Args, Default)]
pub struct Options {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Add our own kernels: from nvcc for every architecture, with -G and -rdc, and from Triton
    #[arg(long)]
    pub own_kernels: bool,
    /// Take only N cubins of each file, at random
    #[arg(long, value_name = "N")]
    pub sample: Option<usize>,
    /// Take only N functions of each cubin, at random
    #[arg(long, value_name = "N")]
    pub functions: Option<usize>,
    /// Seeds those choices
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let mut files = self.inputs.paths(Package::libraries)?;
        if self.own_kernels {
            for build in [kernels::cuda, kernels::triton, kernels::debug_builds] {
                files.push(build()?);
            }
        }
        let mut tallies = BTreeMap::<Arch, Tally>::new();
        for file in &files {
            let checked = self.cubins(file)?.into_par_iter().map(|object| {
                let place = object.origin.to_string();
                Ok((self.check(&object).context(place.clone())?, place))
            });
            for ((arch, tally), place) in checked.collect::<Result<Vec<_>>>()? {
                tallies.entry(arch).or_default().merge(tally, &place);
            }
        }
        tally::print(&tallies);
        ensure!(!tallies.is_empty(), "the files hold no code for sm_{OLDEST} or later");
        for (arch, tally) in &tallies {
            for fault in FAULTS {
                ensure!(tally.get(fault) == 0, "{arch} has {} of {fault:?}", tally.get(fault));
            }
        }
        Ok(())
    }

    /// Those with code. What is among a library's data may belong to one of NVIDIA's.
    fn cubins(&self, file: &Path) -> Result<Vec<CodeObject>> {
        let mut objects = Walk::path(file).collect::<Result<Vec<_>, _>>()?;
        objects.retain(|object| object.kind == Kind::Cubin && !object.is_embedded());
        if self.sample.is_some() {
            Rng::with_seed(self.seed).shuffle(&mut objects);
        }
        let with_code = objects.into_iter().map(|object| {
            let (arch, module) = open(object.unpack()?)?;
            Ok((arch.sm_number() >= Some(OLDEST) && !module.kernels().is_empty()).then_some(object))
        });
        with_code.filter_map(Result::transpose).take(self.sample.unwrap_or(usize::MAX)).collect()
    }

    fn check(&self, object: &CodeObject) -> Result<(Arch, Tally)> {
        let image = object.unpack()?;
        let (arch, mut module) = open(image.clone())?;
        let mut rng = Rng::with_seed(self.seed ^ image.len() as u64);
        let count = module.kernels().len();
        let mut keep = Vec::from_iter((0..count).map(|at| at < self.functions.unwrap_or(count)));
        rng.shuffle(&mut keep);
        module.retain(&keep);
        let kernels = module.kernels();
        let asked = kernels.iter().filter(|kernel| !is_refused(&module, kernel));
        let names = Vec::from_iter(asked.map(|kernel| kernel.name.as_str()));
        // CUDA 13 lists a cubin of an older ABI, but will not follow its paths.
        let toolkit =
            if has_old_abi(&module) { tools::cuda12_disassemblers() } else { tools::cuda13() }?;
        let answer = match names.is_empty() {
            true => Answer::new(),
            false => answer::ask(&toolkit, &image, (names.len() < count).then_some(&names))?,
        };
        Ok((arch, check_module(arch, &module, &answer, &mut rng)?))
    }
}

fn open(image: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<(Arch, Module)> {
    let module = Module::from_cubin(Arc::new(image))?;
    Ok((module.printed_arch().context("no architecture")?, module))
}

fn has_old_abi(module: &Module) -> bool {
    !module.has_target_line()
}

/// CUDA 12.9's `nvdisasm -lrm` stops with "Invalid register count" at a function that has them all.
fn is_refused(module: &Module, kernel: &Kernel) -> bool {
    has_old_abi(module) && kernel.resources.registers == Some(255)
}

fn code_of(module: &Module, index: usize) -> Result<Code> {
    let listing = module.disassemble(index, Decoder::Own)?.listing;
    let effects = module.effects(&listing);
    let flow = module.flow(index, &listing, &effects)?;
    Ok(Code { listing, effects, flow })
}

fn check_module(arch: Arch, module: &Module, answer: &Answer, rng: &mut Rng) -> Result<Tally> {
    let mut all = Tally::default();
    for (index, kernel) in module.kernels().iter().enumerate() {
        let (code, mut tally) = (code_of(module, index)?, Tally::default());
        let liveness = Liveness::new(&code.effects, &code.flow)?;
        if is_refused(module, kernel) {
            tally.add(Count::Refused, 1);
        } else {
            let rows = answer
                .get(&kernel.name)
                .with_context(|| format!("{} is not listed", kernel.name))?;
            compare::registers(arch, &code, &liveness, rows, &mut tally)
                .context(kernel.name.clone())?;
            compare::edges(&code, rows, &mut tally);
        }
        sense::waits(&code, rng, &mut tally);
        if kernel.is_entry == Some(true) && !code.is_empty() {
            sense::start(&code, &mut tally)?;
        }
        tally.add(Count::Functions, 1);
        all.merge(tally, &kernel.name);
    }
    Ok(all)
}
