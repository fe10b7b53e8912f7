//! `cargo xtask test`: every test, with the vendor's tools and the corpus installed for them.

use std::path::PathBuf;
use std::process::Command;
use std::{panic, thread};

use anyhow::{Context, Result, anyhow, ensure};

use crate::amdgpu::shim;
use crate::corpus::Package;
use crate::verify::{self, Check};
use crate::{amd_resources, kernels, page, process, release_check, resources, tools, workspace};

/// What the tests with a marker in their name need on `PATH`, beyond what the task installs.
const NEEDS: [(&str, &[&str]); 9] = [
    (CUDA12, &["micromamba"]),
    (PAGE, &page::PROGRAMS),
    (LLVM22, &tools::LLVM22_PROGRAMS),
    (AMD_CORPUS, &tools::LLVM22_PROGRAMS),
    ("with_clang", &["clang", "clang++", "ld.lld", "lld-link"]),
    ("with_cmake", &["cmake", "ninja", "make"]),
    ("with_graphviz", &["dot"]),
    ("with_groff", &["groff"]),
    ("with_poppler", &["pdftotext", "pdftoppm"]),
];

/// These need [`tools::cuda12_disassemblers`].
const CUDA12: &str = "with_cuda12_disassemblers";

/// These need [`tools::llvm22`].
const LLVM22: &str = "with_llvm22";

/// These are [`verify_amd`], which also needs LLVM's headers and Debian's rocRAND.
const AMD_CORPUS: &str = "of AMD's libraries";

/// These are the tests of [`page::check`].
const PAGE: &str = "of the page";

#[derive(clap::Args)]
pub struct Options {
    /// Fail instead of leaving out the tests that need something which cannot be had
    #[arg(long)]
    strict: bool,
    /// Only get what the tests need, and say what cannot be had
    #[arg(long)]
    prepare: bool,
}

/// Gets all that the tests need, so that none fails late for want of it. Returns the marker of each
/// group that cannot run, with the reason.
fn prepare() -> Result<Vec<(&'static str, String)>> {
    let lacking = |programs: &[&str]| {
        Vec::from_iter(programs.iter().copied().filter(|name| !process::exists(name))).join(", ")
    };
    let basics = lacking(&["python3", "g++"]);
    ensure!(basics.is_empty(), "the tests need these on PATH: {basics}");
    process::stdout(Command::new("python3").args(["-c", "import ensurepip, pip, venv"])).context(
        "the tests need Python's pip and venv; on Debian, install python3-pip and python3-venv",
    )?;
    tools::cuda13()?;
    tools::cuda12_ptxas()?;
    tools::cubloaty()?;
    Package::Bitsandbytes.folder()?;
    Package::Triton.folder()?;

    let mut left_out = Vec::new();
    for (marker, programs) in NEEDS {
        let got = match (marker, lacking(programs)) {
            (_, lacking) if !lacking.is_empty() => Err(anyhow!("not on PATH: {lacking}")),
            (CUDA12, _) => tools::cuda12_disassemblers().map(drop),
            (PAGE, _) => page::install(),
            (AMD_CORPUS, _) => shim::load().and_then(|_| Package::Rocrand.folder()).map(drop),
            _ => Ok(()),
        };
        left_out.extend(got.err().map(|error| (marker, format!("{error:#}"))));
    }
    Ok(left_out)
}

impl Options {
    pub fn run(self) -> Result<()> {
        let left_out = prepare()?;
        let tell = || {
            for (marker, reason) in &left_out {
                println!("Left out: the tests {} ({reason}).", marker.replace('_', " "));
            }
        };
        tell();
        ensure!(left_out.is_empty() || !self.strict, "--strict leaves no test out");
        if self.prepare {
            return Ok(());
        }
        let runs = |wanted| left_out.iter().all(|(marker, _)| *marker != wanted);
        let has_cuda12 = runs(CUDA12);

        let mut test = workspace::cargo("test");
        test.args(["--workspace", "--exclude", "isascope-fuzz", "--exclude", "isascope-python"]);
        test.args(["--no-fail-fast", "--", "--include-ignored"]);
        test.env("ISASCOPE_TEST_CUDA13", tools::cuda13()?.bin());
        test.env("ISASCOPE_TEST_BITSANDBYTES", Package::Bitsandbytes.folder()?);
        test.env("ISASCOPE_TEST_BITSANDBYTES_WHEEL", Package::Bitsandbytes.wheel()?);
        test.env("ISASCOPE_TEST_TRITON", Package::Triton.folder()?);
        test.env("ISASCOPE_TEST_CUBLOATY", tools::cubloaty()?);
        if has_cuda12 {
            test.env("ISASCOPE_TEST_CUDA12", tools::cuda12_disassemblers()?.bin());
        }
        process::run(test.args(left_out.iter().flat_map(|(marker, _)| ["--skip", marker])))?;
        release_check::Options { packages: vec![release_check::Package::Wheel], dev: true }
            .run()?;

        // The page's tests wait for much of their time, so the comparisons run beside them.
        thread::scope(|scope| {
            let page = runs(PAGE).then(|| scope.spawn(page::check));
            resources::check(&Package::Bitsandbytes.libraries()?)?;
            verify_decoder(has_cuda12)?;
            if runs(AMD_CORPUS) {
                verify_amd()?;
            }
            verify_occupancy(runs(LLVM22))?;
            page.map_or(Ok(()), |it| it.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
        })?;

        tell();
        Ok(())
    }
}

fn verify_occupancy(has_llvm22: bool) -> Result<()> {
    use verify::occupancy::{Options, Part};
    let parts = [Part::Nvidia, Part::Cubins].into_iter().chain(has_llvm22.then_some(Part::Amd));
    Options { parts: parts.collect(), kernels: 12, seed: 0 }.run()
}

/// Triton's kernels and the older libraries are left to the whole task, as `nvdisasm` is slow.
fn verify_flow(own: PathBuf, library: Option<PathBuf>) -> Result<()> {
    let inputs = Vec::from_iter([own].into_iter().chain(library)).into();
    verify::flow::Options { inputs, functions: Some(12), ..Default::default() }.run()
}

/// Holds resources and the tables against LLVM, on real code and on random words.
fn verify_amd() -> Result<()> {
    use crate::amdgpu::assembly;
    use crate::amdgpu::verify::{Check, Options};
    let mut files = Package::Rocrand.amd_libraries()?;
    files.extend(Package::Bitsandbytes.amd_libraries()?.pop());
    let own = kernels::amd()?;
    assembly::Options { files: vec![own.clone()], round_trip: Some(1), ..Default::default() }
        .run()?;
    verify::lines::Options::of(vec![own.clone()]).run()?;
    files.push(own);
    verify::operands::Options { inputs: files.clone().into() }.run()?;
    crate::amdgpu::flow::Options::quick().run()?;
    amd_resources::check(&files)?;
    Options { inputs: files.into(), min_exact: 100.0, ..Default::default() }.run()?;
    Options { check: Check::Words, words: 40_000, min_exact: 99.0, ..Default::default() }.run()?;
    Options { check: Check::Accesses, words: 10_000, min_exact: 99.9, ..Default::default() }.run()
}

/// Holds the tables against the vendor's tools on real code, on kernels that they were not learned
/// from, and on flipped words.
fn verify_decoder(has_cuda12: bool) -> Result<()> {
    const FLIPS: usize = 200_000;
    let mut libraries = Package::Bitsandbytes.libraries()?;
    // CUDA 13 builds nothing older than sm_75.
    libraries.retain(|library| has_cuda12 || library.to_string_lossy().contains("_cuda13"));
    let own = vec![kernels::cuda()?, kernels::triton()?];
    verify::ptx::Options { inputs: own.clone().into(), ..Default::default() }.run()?;
    verify::lines::Options::of(own.clone()).run()?;
    verify_flow(own[0].clone(), libraries.last().cloned())?;
    let inputs = Vec::from_iter(own.iter().chain(libraries.last()).cloned()).into();
    verify::operands::Options { inputs }.run()?;
    let both = [&own[..], &libraries].concat();
    for (files, check, min_exact) in [
        (own, Check::Listing, 100.0),
        (libraries, Check::Words, 100.0),
        (both.clone(), Check::Accesses, 100.0),
        (both, Check::Flips, 99.9),
    ] {
        let inputs = files.into();
        verify::Options { inputs, check, min_exact, flips: FLIPS, ..Default::default() }.run()?;
    }
    Ok(())
}
