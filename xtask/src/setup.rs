//! `cargo xtask setup`: installs ahead of time what other tasks install on first use.

use anyhow::Result;

use crate::corpus::Package;
use crate::{cubins, hsacos, tools};

#[derive(clap::Args)]
pub struct Options {
    /// Packages of the corpus to install besides the vendor's tools
    packages: Vec<Package>,
}

impl Options {
    pub fn run(self) -> Result<()> {
        for toolkit in [tools::cuda13()?, tools::cuda12_ptxas()?, tools::disassemblers_for(70)?] {
            println!("{}", toolkit.bin().display());
        }
        for package in self.packages {
            for library in package.amd_libraries()? {
                let count =
                    hsacos::walk(&library).try_fold(0, |count, found| found.map(|_| count + 1))?;
                println!("{}: {count} code objects", library.display());
            }
            for library in package.libraries()? {
                let (mut functions, mut code_bytes) = (0, 0);
                for found in cubins::walk(&library) {
                    let found = found?;
                    functions += found.cubin.functions.len();
                    code_bytes +=
                        found.cubin.functions.iter().map(|f| found.code(f).len()).sum::<usize>();
                }
                println!(
                    "{}: {functions} functions, {code_bytes} bytes of code",
                    library.display()
                );
            }
        }
        Ok(())
    }
}
