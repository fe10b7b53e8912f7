//! `cargo xtask test`: every test, with the vendor's tools and the corpus installed for them.

use anyhow::{Result, ensure};

use crate::corpus::Package;
use crate::verify::{self, Check};
use crate::{kernels, process, resources, tools, workspace};

/// Tests with this in their name need [`tools::cuda12_disassemblers`].
const NEEDS_MICROMAMBA: &str = "with_cuda12_disassemblers";

#[derive(clap::Args)]
pub struct Options {
    /// Fail instead of leaving out the tests that need micromamba
    #[arg(long)]
    strict: bool,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let has_cuda12 = tools::has_micromamba();
        ensure!(has_cuda12 || !self.strict, "--strict needs micromamba on PATH");

        let mut test = workspace::cargo("test");
        test.args(["--workspace", "--no-fail-fast", "--", "--include-ignored"]);
        test.env("ISASCOPE_TEST_CUDA13", tools::cuda13()?.bin());
        test.env("ISASCOPE_TEST_BITSANDBYTES", Package::Bitsandbytes.folder()?);
        test.env("ISASCOPE_TEST_BITSANDBYTES_WHEEL", Package::Bitsandbytes.wheel()?);
        test.env("ISASCOPE_TEST_TRITON", Package::Triton.folder()?);
        if has_cuda12 {
            test.env("ISASCOPE_TEST_CUDA12", tools::cuda12_disassemblers()?.bin());
        } else {
            test.args(["--skip", NEEDS_MICROMAMBA]);
        }
        process::run(&mut test)?;

        resources::check(&Package::Bitsandbytes.libraries()?)?;
        verify_decoder(has_cuda12)?;

        if !has_cuda12 {
            println!(
                "Left out: the comparisons with the vendor's tools for sm_70 and older. \
                 They need CUDA 12.9's nvdisasm, which is installed with micromamba."
            );
        }
        Ok(())
    }
}

/// Holds the tables against the vendor's tools on real code, on kernels that they were not learned
/// from, and on flipped words.
fn verify_decoder(has_cuda12: bool) -> Result<()> {
    const FLIPS: usize = 200_000;
    let mut libraries = Package::Bitsandbytes.libraries()?;
    // CUDA 13 builds nothing older than sm_75.
    libraries.retain(|library| has_cuda12 || library.to_string_lossy().contains("_cuda13"));
    let own = vec![kernels::cuda()?, kernels::triton()?];
    let both = [&own[..], &libraries].concat();
    for (files, check, min_exact) in [
        (own, Check::Listing, 100.0),
        (libraries, Check::Words, 100.0),
        (both.clone(), Check::Accesses, 100.0),
        (both, Check::Flips, 99.9),
    ] {
        verify::Options { files, check, min_exact, flips: FLIPS, ..Default::default() }.run()?;
    }
    Ok(())
}
