//! `cargo xtask bench`: times a release build beside the vendor's tools, and prints Markdown.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};

use crate::corpus::Package;
use crate::measure::{Cost, measure};
use crate::tools::{self, Toolkit};
use crate::{cubins, process, workspace};

const DISASM: &str = "disasm --decoder own --style vendor";

#[derive(clap::Args)]
pub struct Options {
    /// Add sgl-kernel's 813 MB library, a download of 536 MB
    #[arg(long)]
    large: bool,
}

struct Bench {
    isascope: PathBuf,
    cuda: Toolkit,
}

impl Options {
    pub fn run(self) -> Result<()> {
        process::run(workspace::cargo("build").args(["--release", "--package", "isascope"]))?;
        let bench = Bench {
            isascope: workspace::target().join("release/isascope"),
            cuda: tools::cuda13()?,
        };
        let library =
            Package::Bitsandbytes.folder()?.join("bitsandbytes/libbitsandbytes_cuda132.so");
        let scratch = tempfile::tempdir()?;
        let small = scratch.path().join("matmul.cubin");
        let sample = cubins::walk(&workspace::root().join("samples/matmul.fatbin")).next();
        fs::write(&small, &*sample.context("the sample has no cubin")??.image)?;
        let large = self.large.then(|| Package::SglKernel.folder()).transpose()?;

        println!("| Input | Command | Time | Peak memory | Runs | Against the first |");
        println!("|---|---|--:|--:|--:|--:|");
        let threads = [format!("{DISASM} -j1"), format!("{DISASM} -j2")];
        bench.compare(
            &library,
            &["cuobjdump -sass"],
            &[&threads[0], &threads[1], "disasm --decoder own -j1"],
        )?;
        bench.compare(&small, &["cuobjdump -sass", "nvdisasm -c"], &[DISASM])?;
        bench.compare(&library, &["cuobjdump -res-usage"], &["ls", "ls --format json"])?;
        if let Some(folder) = large {
            let library = folder.join("sgl_kernel/flash_ops.abi3.so");
            bench.compare(
                &library,
                &["cuobjdump -res-usage"],
                &["ls", "ls -j1", "ls --format json"],
            )?;
            bench.compare(&library, &[], &[&threads[0], &threads[1]])?;
            bench.compare(&Package::SglKernel.wheel()?, &[], &["ls", DISASM])?;
        }
        Ok(())
    }
}

impl Bench {
    /// Prints a row for each of the peers' command lines, then for each of ours.
    fn compare(&self, input: &Path, peers: &[&str], ours: &[&str]) -> Result<()> {
        // No command should be the one that reads the file from disk.
        io::copy(&mut fs::File::open(input)?, &mut io::sink())?;
        let ours = ours.iter().map(|arguments| format!("isascope {arguments}"));
        let mut first = None;
        for line in peers.iter().map(|&line| line.to_owned()).chain(ours) {
            let (program, arguments) = line.split_once(' ').unwrap_or((&line, ""));
            let mut command = if program == "isascope" {
                Command::new(&self.isascope)
            } else {
                self.cuda.command(program)
            };
            let Cost { time, peak_bytes, runs } =
                measure(command.args(arguments.split(' ')).arg(input))?;
            let ratio = first.get_or_insert(time).as_secs_f64() / time.as_secs_f64();
            let memory =
                peak_bytes.map_or("-".to_owned(), |bytes| format!("{:.0} MB", bytes as f64 / 1e6));
            let name = input.file_name().unwrap_or_default().display();
            println!("| `{name}` | `{line}` | {time:.1?} | {memory} | {runs} | {ratio:.1}x |");
        }
        Ok(())
    }
}
