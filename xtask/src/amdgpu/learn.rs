//! `cargo xtask learn amdgpu`: makes the tables from the installed LLVM's answers.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use isascope_amdgpu_decode::{Generation, WaveSize};
use isascope_amdgpu_learn::llvm::Llvm;
use isascope_amdgpu_learn::{Column, Learned, Oracle, files, fingerprint, is_vector_alu, learn};
use rayon::prelude::*;

use super::shim;
use crate::workspace;

#[derive(clap::Args)]
pub struct Options {
    /// Only these processors, for a trial [default: all that LLVM knows, from gfx8 on]
    #[arg(requires = "output")]
    processors: Vec<String>,
    /// The folder to write to [default: the decoder's]
    #[arg(long, short)]
    output: Option<PathBuf>,
    /// Also print the words that got no form, and LLVM's opcodes that none was found for
    #[arg(long)]
    verbose: bool,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let llvm = shim::load()?;
        let processors =
            if self.processors.is_empty() { all_processors()? } else { self.processors.clone() };
        let groups = group(llvm, &processors)?;
        let learned = groups
            .iter()
            .enumerate()
            .par_bridge()
            .map(|(index, group)| Ok((index, self.learn_group(llvm, group)?)));
        let mut learned = learned.collect::<Result<Vec<_>>>()?;
        learned.sort_by_key(|(index, _)| *index);
        let columns = Vec::from_iter(learned.into_iter().flat_map(|(_, columns)| columns));
        if self.verbose {
            print_missing(llvm, &columns);
        }
        let folder = self
            .output
            .unwrap_or_else(|| workspace::root().join("crates/isa/amdgpu-decode/tables"));
        fs::create_dir_all(&folder)?;
        for (name, text) in files(&columns, &shim::config("--version")?) {
            fs::write(folder.join(name), text)?;
        }
        Ok(())
    }

    /// The table for each wave size of processors that LLVM treats alike.
    fn learn_group(&self, llvm: Llvm, processors: &[String]) -> Result<Vec<Column>> {
        let name = &processors[0];
        let generation = Generation::of(name).context("no such processor")?;
        let mut columns: Vec<Column> = Vec::new();
        for &wave_size in wave_sizes(generation) {
            let (start, oracle) =
                (Instant::now(), Oracle::new(llvm, name, wave_size).context("no such processor")?);
            // Only the vector ALU and gfx12's transposing loads depend on the wave size.
            let is_global = |key: u32| generation == Generation::Gfx12 && key >> 24 == 0xee;
            let is_wanted =
                |key| columns.is_empty() || is_vector_alu(generation, key) || is_global(key);
            let mut learned = learn(&oracle, is_wanted);
            columns.iter().for_each(|narrow| learned.complete_from(&narrow.learned, is_wanted));
            self.report(&format!("{} {wave_size:?}", processors.join(" ")), &learned, start);
            let users = processors.iter().map(|name| (name.clone(), wave_size)).collect();
            columns.push(Column { generation, users, learned });
        }
        Ok(columns)
    }

    fn report(&self, name: &str, learned: &Learned, start: Instant) {
        let (forms, failures) = (learned.forms(), learned.failures.len());
        println!("{name}: {forms} forms, {failures} given up, in {:.0?}", start.elapsed());
        learned
            .failures
            .iter()
            .filter(|_| self.verbose)
            .for_each(|failure| println!("  {failure}"));
    }
}

pub fn wave_sizes(generation: Generation) -> &'static [WaveSize] {
    match generation {
        Generation::Gfx8 | Generation::Gfx9 => &[WaveSize::Wave64],
        Generation::Gfx125 => &[WaveSize::Wave32],
        _ => &[WaveSize::Wave32, WaveSize::Wave64],
    }
}

fn all_processors() -> Result<Vec<String>> {
    let help = Command::new("llc-22").args(["-mtriple=amdgcn", "-mcpu=help"]).output()?;
    let text = String::from_utf8_lossy(&help.stderr);
    let lines = text.lines().filter(|line| line.ends_with("processor."));
    let names = lines.filter_map(|line| line.split_whitespace().next());
    let mut names =
        Vec::from_iter(names.filter(|name| Generation::of(name).is_some()).map(str::to_owned));
    names.sort_by_key(|name| (name.ends_with("generic"), name.clone()));
    names.dedup();
    Ok(names)
}

/// Processors with one fingerprint, in the order of their first members.
fn group(llvm: Llvm, processors: &[String]) -> Result<Vec<Vec<String>>> {
    let prints = processors.par_iter().map(|name| {
        let generation =
            Generation::of(name).with_context(|| format!("{name} is not from gfx8 or later"))?;
        Ok(Oracle::new(llvm, name, wave_sizes(generation)[0]).map(|oracle| fingerprint(&oracle)))
    });
    let mut groups: Vec<(Option<u64>, Vec<String>)> = Vec::new();
    for (name, print) in processors.iter().zip(prints.collect::<Result<Vec<_>>>()?) {
        match groups.iter_mut().find(|(known, _)| *known == print) {
            Some((_, names)) => names.push(name.clone()),
            None => groups.push((print, vec![name.clone()])),
        }
    }
    Ok(groups.into_iter().map(|(_, names)| names).collect())
}

/// An image instruction has one form for many opcodes, so those are told by their stems.
fn print_missing(llvm: Llvm, columns: &[Column]) {
    let llvm = llvm.disassembler("gfx900", "");
    let stem = |name: &'static str| match name.starts_with("IMAGE_") {
        true => name
            .match_indices("_V")
            .find(|(at, _)| name.as_bytes()[at + 2].is_ascii_digit())
            .map_or(name, |(at, _)| &name[..at]),
        false => name,
    };
    let opcodes = columns.iter().flat_map(|column| &column.learned.opcodes);
    let found =
        BTreeSet::from_iter(opcodes.filter_map(|&opcode| llvm.opcode_name(opcode)).map(stem));
    let is_encoded = |name: &&str| {
        name.ends_with("_vi") || ["_gfx8", "_gfx9", "_gfx1"].iter().any(|part| name.contains(part))
    };
    let all = BTreeSet::from_iter(
        (0..).map_while(|opcode| llvm.opcode_name(opcode)).filter(is_encoded).map(stem),
    );
    all.difference(&found).for_each(|name| println!("no form for {name}"));
}
