//! `cargo xtask learn`: makes decoder tables from what the vendor's disassembler prints.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use isascope_model::Arch;
use isascope_sass_learn::{Lesson, Report};

use crate::corpus::Package;
use crate::{tools, words, workspace};

/// Each architecture with the one whose table it starts from, parents first. A parent only saves
/// time and space: whatever differs is found and learned anew.
const LINEAGE: [(&str, Option<&str>); 31] = [
    ("sm_100", None),
    ("sm_90", None),
    ("sm_80", None),
    ("sm_120", Some("sm_100")),
    ("sm_75", Some("sm_80")),
    ("sm_86", Some("sm_80")),
    ("sm_70", Some("sm_75")),
    ("sm_89", Some("sm_86")),
    ("sm_87", Some("sm_86")),
    ("sm_90a", Some("sm_90")),
    ("sm_100a", Some("sm_100")),
    ("sm_120a", Some("sm_120")),
    ("sm_103", Some("sm_100")),
    ("sm_107", Some("sm_103")),
    ("sm_110", Some("sm_100")),
    ("sm_121", Some("sm_120")),
    ("sm_88", Some("sm_86")),
    ("sm_72", Some("sm_70")),
    ("sm_101", Some("sm_110")),
    ("sm_100f", Some("sm_100")),
    ("sm_101a", Some("sm_101")),
    ("sm_101f", Some("sm_101")),
    ("sm_103a", Some("sm_103")),
    ("sm_103f", Some("sm_103")),
    ("sm_107a", Some("sm_107")),
    ("sm_107f", Some("sm_107")),
    ("sm_110a", Some("sm_110")),
    ("sm_110f", Some("sm_110")),
    ("sm_120f", Some("sm_120")),
    ("sm_121a", Some("sm_121")),
    ("sm_121f", Some("sm_121")),
];
/// Real words kept for each combination of opcode and modifiers.
const WORDS_PER_KIND: usize = 6;

/// The instruction sets that can be learned.
#[derive(clap::Subcommand)]
pub enum InstructionSet {
    /// NVIDIA's, from nvdisasm
    Sass {
        /// Architectures such as sm_90, with those that inherit from them [default: all]
        archs: Vec<String>,
        /// Leave out those that inherit from them
        #[arg(long)]
        alone: bool,
    },
    /// AMD's, from LLVM 22
    Amdgpu(crate::amdgpu::learn::Options),
    /// The other names of AMD's mnemonics, from llvm-mc 22
    AmdgpuAliases,
}

impl InstructionSet {
    pub fn run(self) -> Result<()> {
        let (archs, alone) = match self {
            Self::Sass { archs, alone } => (archs, alone),
            Self::Amdgpu(options) => return options.run(),
            Self::AmdgpuAliases => return crate::amdgpu::aliases::run(),
        };
        let cache = workspace::target().join("learn");
        let plan = plan(&archs, alone, &cache)?;
        let tables = workspace::root().join("crates/isa/sass-decode/tables");

        let mut real: BTreeMap<Arch, Vec<u128>> = BTreeMap::new();
        for (arch, words) in words::distinct(&Package::training_libraries()?)? {
            real.entry(arch.base()).or_default().extend(words::varied(&words, WORDS_PER_KIND));
        }
        let hints: Vec<u128> = real.values().flatten().copied().collect();

        in_order(plan, |name, parent| {
            let started = Instant::now();
            let arch: Arch = name.parse()?;
            let (nvdisasm, version) = tools::nvdisasm_for(arch)?;
            let real = real.get(&arch.base()).map_or(&[][..], Vec::as_slice);
            let (ptxas, tables, cache) = (tools::ptxas_for(arch)?, tables.clone(), cache.clone());
            let lesson =
                Lesson { nvdisasm, version, ptxas, parent, real, hints: &hints, tables, cache };
            print_report(
                name,
                &lesson.learn().with_context(|| format!("cannot learn {name}"))?,
                started,
            );
            Ok(())
        })?;
        write_index(&tables)
    }
}

type Step = (&'static str, Option<&'static str>);

/// The wanted architectures, their heirs, and the parents that the cache lacks.
fn plan(archs: &[String], alone: bool, cache: &Path) -> Result<Vec<Step>> {
    let mut wanted: Vec<&str> = archs.iter().map(String::as_str).collect();
    for arch in &wanted {
        ensure!(
            LINEAGE.iter().any(|(known, _)| known == arch),
            "add {arch} to LINEAGE in {}",
            file!()
        );
    }
    for (arch, parent) in LINEAGE.into_iter().rev() {
        let parent =
            parent.filter(|parent| wanted.contains(&arch) && !Lesson::is_learned(cache, parent));
        wanted.extend(parent);
    }
    for (arch, parent) in LINEAGE {
        if archs.is_empty() || !alone && parent.is_some_and(|parent| wanted.contains(&parent)) {
            wanted.push(arch);
        }
    }
    Ok(LINEAGE.into_iter().filter(|(arch, _)| wanted.contains(arch)).collect())
}

/// Runs the steps on all cores, each after its parent. After a failure no new step starts.
fn in_order(steps: Vec<Step>, run: impl Fn(&str, Option<&str>) -> Result<()> + Sync) -> Result<()> {
    let unfinished: Vec<&str> = steps.iter().map(|(arch, _)| *arch).collect();
    let (state, changed) = (Mutex::new((steps, unfinished)), Condvar::new());
    let work = || loop {
        let ready = |(steps, unfinished): &(Vec<Step>, Vec<&str>)| {
            steps
                .iter()
                .position(|(_, parent)| parent.is_none_or(|parent| !unfinished.contains(&parent)))
        };
        let must_wait = |state: &mut (Vec<Step>, _)| !state.0.is_empty() && ready(state).is_none();
        let mut guard = changed.wait_while(state.lock().unwrap(), must_wait).unwrap();
        let Some((arch, parent)) = ready(&guard).map(|at| guard.0.remove(at)) else {
            return Ok(());
        };
        drop(guard);
        let result = run(arch, parent);
        let (steps, unfinished) = &mut *state.lock().unwrap();
        unfinished.retain(|other| *other != arch);
        steps.retain(|_| result.is_ok());
        changed.notify_all();
        result?;
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..std::thread::available_parallelism()?.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a learner panicked"))
    })
}

fn print_report(arch: &str, report: &Report, started: Instant) {
    let Report { inherited, learned, forms, words_asked, .. } = report;
    let seconds = started.elapsed().as_secs();
    let mut lines = vec![format!(
        "{arch}: {inherited} opcodes inherited, {learned} learned in {forms} forms ({words_asked} words asked, {seconds} s)"
    )];
    lines.extend(
        report.uncovered.iter().map(|(word, text)| format!("  not covered: {word:#034x} {text}")),
    );
    lines.extend(report.without_accesses.iter().map(|text| format!("  accesses unknown: {text}")));
    println!("{}", lines.join("\n"));
}

/// Lists the tables for the decoder to compile in.
fn write_index(tables: &Path) -> Result<()> {
    let exists = |arch: &&str| tables.join(PathBuf::from(arch).with_extension("txt")).exists();
    let mut archs: Vec<&str> = LINEAGE.iter().map(|(arch, _)| *arch).filter(exists).collect();
    archs.sort_by_key(|arch| arch.parse::<Arch>().ok());
    let rows: String = archs
        .iter()
        .map(|arch| format!("    (\"{arch}\", include_str!(\"{arch}.txt\")),\n"))
        .collect();
    let text = format!(
        "//! The tables, by architecture. Written by `cargo xtask learn sass`.\n\n\
         pub(crate) static TABLES: [(&str, &str); {}] = [\n{rows}];\n",
        archs.len()
    );
    Ok(fs::write(tables.join("index.rs"), text)?)
}
