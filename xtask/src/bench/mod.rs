//! `cargo xtask bench`: times a release build beside its peers, and prints Markdown.

mod amdgpu;
mod build;
mod commands;
mod diff;
mod embed;
mod flow;
mod graph;
mod growth;
mod live;
mod memory;
mod page;
mod profile;
mod ptx;
mod sass;
mod size;
pub mod wheel;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use tempfile::TempDir;

use crate::measure::{Cost, measure};
use crate::{cubins, process, workspace};

#[derive(clap::Args)]
pub struct Options {
    /// What to time [default: everything]
    parts: Vec<Part>,
    /// Add the largest libraries, a download of over 500 MB
    #[arg(long)]
    large: bool,
    /// Time this program instead of building one
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// Time the tools that no package ships too. DIR has each under the name of its stand-in
    #[arg(long, value_name = "DIR")]
    originals: Option<PathBuf>,
    /// Time this report of Nsight Compute's too
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Commands,
    Sass,
    Amdgpu,
    Ptx,
    Flow,
    Growth,
    Diff,
    Graph,
    Live,
    Embed,
    Size,
    Page,
    Profile,
    Memory,
    Wheel,
    Build,
}

/// What the parts share.
pub struct Bench {
    program: PathBuf,
    scratch: TempDir,
    large: bool,
    originals: Option<PathBuf>,
    report: Option<PathBuf>,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let program = match self.program {
            Some(program) => program.canonicalize()?,
            None => {
                process::run(workspace::cargo("build").args([
                    "--release",
                    "--package",
                    "isascope",
                ]))?;
                workspace::target().join("release/isascope")
            }
        };
        let originals = self.originals.map(std::path::absolute).transpose()?;
        let report = self.report.map(std::path::absolute).transpose()?;
        let bench =
            Bench { program, scratch: tempfile::tempdir()?, large: self.large, originals, report };
        println!(
            "| Input | Command | Time | Against the first | CPU time | Against the first | Peak memory | Runs |"
        );
        println!("|---|---|--:|--:|--:|--:|--:|--:|");
        let parts = if self.parts.is_empty() { Part::value_variants() } else { &self.parts };
        parts.iter().try_for_each(|part| match part {
            Part::Commands => commands::run(&bench),
            Part::Sass => sass::run(&bench),
            Part::Amdgpu => amdgpu::run(&bench),
            Part::Ptx => ptx::run(&bench),
            Part::Flow => flow::run(&bench),
            Part::Growth => growth::run(&bench),
            Part::Diff => diff::run(&bench),
            Part::Graph => graph::run(&bench),
            Part::Live => live::run(&bench),
            Part::Embed => embed::run(&bench),
            Part::Size => size::run(&bench),
            Part::Page => page::run(&bench),
            Part::Profile => profile::run(&bench),
            Part::Memory => memory::run(&bench),
            Part::Wheel => wheel::run(&bench),
            Part::Build => build::run(&bench),
        })
    }
}

impl Bench {
    /// A folder for generated inputs and for outputs. Every command runs in it.
    fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Writes a sample's cubin into that folder.
    fn small_cubin(&self) -> Result<PathBuf> {
        let path = self.scratch().join("matmul.cubin");
        std::fs::write(&path, &*cubins::of_sample("matmul.fatbin")?.image)?;
        Ok(path)
    }

    fn isascope(&self) -> Command {
        Command::new(&self.program)
    }

    /// Our command on an input, and its label.
    fn ours(&self, arguments: &str, input: impl AsRef<OsStr>) -> (String, Command) {
        let mut command = self.isascope();
        command.args(arguments.split(' ')).arg(input);
        (format!("isascope {arguments}"), command)
    }

    /// Times the stand-in for a tool, after that tool if it was given. `line` starts with its name.
    fn compare_stand_in(&self, input: &str, line: &str, more: &[&str]) -> Result<()> {
        let (tool, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let original =
            self.originals.as_ref().map(|it| (line.to_owned(), Command::new(it.join(tool))));
        let mut ours = (format!("isascope compat {line}"), self.isascope());
        ours.1.args(["compat", tool]);
        let mut commands = Vec::from_iter(original.into_iter().chain([ours]));
        for (_, command) in &mut commands {
            command.args(arguments.split(' ')).args(more);
        }
        self.compare(input, commands)
    }

    /// Times commands on one input, and prints a row for each under its label. Peers come first.
    fn compare(
        &self,
        input: &str,
        commands: impl IntoIterator<Item = (impl AsRef<str>, Command)>,
    ) -> Result<()> {
        let mut first = None;
        for (label, mut command) in commands {
            let cost = measure(command.current_dir(self.scratch()))?;
            let first: Cost = *first.get_or_insert(cost);
            let time = against(Some(cost.time), Some(first.time));
            let cpu_time = against(cost.cpu_time, first.cpu_time);
            let memory = cost.peak_bytes.map(|bytes| format!("{:.0} MB", bytes as f64 / 1e6));
            let (label, memory, runs) = (label.as_ref(), memory.unwrap_or_default(), cost.runs);
            println!("| `{input}` | `{label}` | {time} | {cpu_time} | {memory} | {runs} |");
        }
        Ok(())
    }
}

/// Two cells: a time, and how many of those fit into the first command's.
fn against(time: Option<Duration>, first: Option<Duration>) -> String {
    let Some((time, first)) = time.zip(first) else { return "|".to_owned() };
    let decimals = usize::from(time.as_secs() > 0) + 1;
    format!("{time:.decimals$?} | {:.2}x", first.div_duration_f64(time))
}

fn name(input: &Path) -> String {
    input.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
