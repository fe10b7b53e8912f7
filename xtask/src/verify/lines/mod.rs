//! `cargo xtask verify lines`: compares every instruction's source line, and the calls that it was
//! inlined at, with `nvdisasm -gi` and `llvm-symbolizer --inlines`.
//!
//! `nvdisasm` prints a line only where it changes, and no inlined calls for `-G`. The instructions
//! that fill alignments in assembly are left out, as clang and an assembler give them other lines.

mod amd;
mod nvidia;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use isascope_containers::{CodeObject, Walk};
use isascope_model::{Kind, SourceMap};
use rayon::prelude::*;

use crate::corpus::{Inputs, Package};
use crate::kernels;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Add our own kernels, from nvcc, clang and Triton, with each kind of debug information
    #[arg(long)]
    pub own_kernels: bool,
    /// Take only every Nth code object of a file
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub every: u32,
}

/// Files and lines, the innermost first.
type Chain = Vec<(String, u32)>;

#[derive(Default)]
struct Tally {
    files: usize,
    /// The instructions that agree, by the length of their chain: none, one, more.
    equal: [usize; 3],
    /// Those whose innermost line agrees, where only one side can know the calls.
    innermost_equal: usize,
    different: usize,
    /// Those that an alignment in assembly stands for, which are not compared.
    alignment: usize,
    examples: Vec<String>,
}

/// By the kind of input.
type Tallies = BTreeMap<&'static str, Tally>;

const MAX_EXAMPLES: usize = 5;

impl Options {
    pub fn of(files: Vec<PathBuf>) -> Self {
        Self { inputs: files.into(), own_kernels: false, every: 1 }
    }

    pub fn run(self) -> Result<()> {
        let mut files = self.inputs.paths(Package::amd_libraries)?;
        if self.own_kernels {
            let builds = [kernels::cuda, kernels::triton, kernels::amd, kernels::debug_builds];
            files.extend(builds.map(|build| build()).into_iter().collect::<Result<Vec<_>>>()?);
        }
        // What is among a library's data may belong to one of NVIDIA's.
        let is_wanted = |object: &CodeObject| match object.kind {
            Kind::Cubin => !object.is_embedded(),
            kind => matches!(kind, Kind::Hsaco | Kind::Assembly),
        };
        let objects = files.iter().flat_map(|file| {
            let wanted = Walk::path(file).filter(|it| it.as_ref().map_or(true, is_wanted));
            wanted.step_by(self.every as usize)
        });
        let tallies = objects.par_bridge().map(|object| {
            let object = object?;
            let check = if object.kind == Kind::Cubin { nvidia::check } else { amd::check };
            check(&object).with_context(|| object.origin.to_string())
        });
        judge(&tallies.try_reduce(Tallies::new, |all, more| Ok(merge(all, more)))?)
    }
}

fn chain_at(map: &SourceMap, offset: u32) -> Chain {
    map.lines_at(offset).map(|line| (line.file.to_owned(), line.line)).collect()
}

impl Tally {
    fn of_one_file() -> Self {
        Self { files: 1, ..Self::default() }
    }

    fn compare(&mut self, ours: &Chain, theirs: &Chain, place: impl FnOnce() -> String) {
        if ours == theirs {
            self.equal[ours.len().min(2)] += 1;
            return;
        }
        self.different += 1;
        if self.examples.is_empty() {
            self.examples.push(format!("{}\n  ours   {ours:?}\n  theirs {theirs:?}", place()));
        }
    }
}

fn merge(mut all: Tallies, more: Tallies) -> Tallies {
    for (kind, tally) in more {
        let sum = all.entry(kind).or_default();
        sum.files += tally.files;
        sum.equal = std::array::from_fn(|at| sum.equal[at] + tally.equal[at]);
        sum.innermost_equal += tally.innermost_equal;
        sum.alignment += tally.alignment;
        sum.different += tally.different;
        sum.examples.extend(tally.examples);
        sum.examples.truncate(MAX_EXAMPLES);
    }
    all
}

fn judge(tallies: &Tallies) -> Result<()> {
    println!(
        "| Input | Files | Equal | Of those, inlined | With no line | Innermost equal | Different |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (kind, Tally { files, equal, innermost_equal, different, .. }) in tallies {
        let (all, [none, _, inlined]) = (equal.iter().sum::<usize>(), equal);
        println!(
            "| {kind} | {files} | {all} | {inlined} | {none} | {innermost_equal} | {different} |"
        );
    }
    if let count @ 1.. = tallies.values().map(|tally| tally.alignment).sum::<usize>() {
        println!("Left out: {count} instructions that fill alignments in assembly.");
    }
    tallies.values().flat_map(|tally| &tally.examples).for_each(|example| println!("{example}"));
    ensure!(tallies.values().all(|tally| tally.different == 0), "some lines differ");
    let has_lines = |tally: &Tally| tally.equal[1] + tally.equal[2] > 0;
    ensure!(tallies.values().any(has_lines), "the files hold no source lines");
    Ok(())
}
