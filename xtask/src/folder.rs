//! Runs NVIDIA's tools inside a folder, so that no absolute path gets into a committed file.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::process;
use crate::tools::Toolkit;

/// The flags of `nvcc` for a compressed fatbin.
pub const PACKED: &str = "-fatbin -Xfatbin=-compress-all --compress-mode=size";

pub struct Folder<'cuda> {
    pub cuda: &'cuda Toolkit,
    pub path: PathBuf,
}

impl Folder<'_> {
    pub fn run(&self, line: &str) -> Result<String> {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
        process::stdout(
            self.cuda.command(program).args(arguments.split_whitespace()).current_dir(&self.path),
        )
    }

    /// Saves what a command prints.
    pub fn record(&self, name: &str, line: &str) -> Result<()> {
        Ok(fs::write(self.path.join(name), self.run(line)?)?)
    }

    /// `nvcc` makes the source's path absolute, so it is mended in the PTX.
    pub fn ptx(&self, arguments: &str) -> Result<String> {
        let absolute = format!("{}/", self.path.canonicalize()?.display());
        Ok(self.run(&format!("nvcc -ptx -o - {arguments}"))?.replace(&absolute, ""))
    }

    /// Writes `NAME.cubin` for sm_90.
    pub fn cubin_with_lines(&self, name: &str, source: &str) -> Result<()> {
        let ptx = self.path.join(format!("{name}.ptx"));
        fs::write(&ptx, self.ptx(&format!("-arch=sm_90 -lineinfo {source}"))?)?;
        self.run(&format!("ptxas -arch=sm_90 -lineinfo -o {name}.cubin {name}.ptx"))?;
        Ok(fs::remove_file(ptx)?)
    }
}
