//! `cargo xtask release-check`: installs each package outside the checkout, and runs it.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::python::{self, Environment};
use crate::{process, workspace};

/// crates.io and PyPI refuse more.
const MAX_CRATE_BYTES: u64 = 10 << 20;
const MAX_PYTHON_BYTES: u64 = 100 << 20;

/// The members of the workspace that are not published.
const UNPUBLISHED: [&str; 5] =
    ["isascope-amdgpu-learn", "isascope-fuzz", "isascope-python", "isascope-sass-learn", "xtask"];

#[derive(clap::Args)]
pub struct Options {
    /// Only these [default: all]
    pub packages: Vec<Package>,
    /// Build without optimisation, in a fraction of the time
    #[arg(long)]
    pub dev: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Package {
    /// The wheel, on which the Python tests run too
    Wheel,
    /// Python's source distribution
    Sdist,
    /// What `cargo package` makes
    Crates,
    /// `cargo install --git`, of the last commit
    Git,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let all = if self.packages.is_empty() { Package::value_variants() } else { &self.packages };
        for package in all {
            let scratch = tempfile::tempdir()?;
            match package {
                Package::Wheel => self.wheel(scratch.path()),
                Package::Sdist => self.sdist(scratch.path()),
                Package::Crates => self.crates(scratch.path()),
                Package::Git => self.git(scratch.path()),
            }
            .with_context(|| format!("{package:?}"))?;
            println!("{package:?}: installed, and it runs");
        }
        Ok(())
    }

    fn profile(&self) -> &'static str {
        if self.dev { "dev" } else { "release" }
    }

    fn wheel(&self, scratch: &Path) -> Result<()> {
        let wheel = python::package(&["build", "--locked", "--profile", self.profile()], scratch)?;
        check_size(&wheel, MAX_PYTHON_BYTES)?;
        let environment = Environment::new()?;
        process::run(environment.install(&wheel).arg("--no-index"))?;
        run_main_job(&environment.program("isascope"), scratch)?;
        environment.test()
    }

    fn sdist(&self, scratch: &Path) -> Result<()> {
        let (archive, environment) = (python::package(&["sdist"], scratch)?, Environment::new()?);
        check_size(&archive, MAX_PYTHON_BYTES)?;
        let mut install = environment.install(&archive);
        install.env("MATURIN_PEP517_ARGS", format!("--profile {}", self.profile()));
        process::run(install.arg("--no-cache-dir").env("CARGO_TARGET_DIR", builds()))?;
        run_main_job(&environment.program("isascope"), scratch)
    }

    /// The crates are not in the registry yet, so their unpacked archives stand in for it.
    fn crates(&self, scratch: &Path) -> Result<()> {
        let mut package = workspace::cargo("package");
        package.args(["--workspace", "--no-verify", "--allow-dirty", "--target-dir"]).arg(scratch);
        process::run(package.args(UNPUBLISHED.iter().flat_map(|name| ["--exclude", name])))?;
        let mut install = self.cargo_install(scratch);
        for entry in fs::read_dir(scratch.join("package"))? {
            let archive = entry?.path();
            let file = archive.file_name().unwrap_or_default().to_string_lossy();
            let Some(folder) = file.strip_suffix(".crate") else { continue };
            check_size(&archive, MAX_CRATE_BYTES)?;
            process::run(Command::new("tar").arg("-xzf").arg(&archive).current_dir(scratch))?;
            let path = scratch.join(folder);
            match folder.rsplit_once('-').context("no version")?.0 {
                "isascope" => install.arg("--path").arg(path),
                name => install.arg(format!("--config=patch.crates-io.{name}.path={path:?}")),
            };
        }
        process::run(&mut install)?;
        run_main_job(&installed(scratch), scratch)
    }

    fn git(&self, scratch: &Path) -> Result<()> {
        let clone = scratch.join("clone");
        process::run(
            Command::new("git").args(["clone", "--quiet"]).args([workspace::root(), &clone]),
        )?;
        let url = format!("file://{}", clone.display());
        process::run(self.cargo_install(scratch).args(["--locked", "--git", &url, "isascope"]))?;
        run_main_job(&installed(scratch), scratch)
    }

    fn cargo_install(&self, root: &Path) -> Command {
        let mut command = Command::new(workspace::cargo("install").get_program());
        command.args(["install", "--quiet", "--profile", self.profile(), "--root"]).arg(root);
        command.arg("--target-dir").arg(builds()).current_dir(root);
        command
    }
}

/// The packages share what they compile of other projects' crates.
fn builds() -> PathBuf {
    workspace::target().join("release-check")
}

fn installed(root: &Path) -> PathBuf {
    root.join(format!("bin/isascope{EXE_SUFFIX}"))
}

fn check_size(package: &Path, limit: u64) -> Result<()> {
    let bytes = package.metadata()?.len();
    ensure!(bytes <= limit, "{} has {bytes} bytes, and may have {limit}", package.display());
    Ok(())
}

/// Uses each part that is compiled in or started again: both vendors' tables, the page and the layout.
fn run_main_job(program: &Path, folder: &Path) -> Result<()> {
    let jobs = [
        ("explain", "filters.cubin", "[high, spills,"),
        ("disasm", "saxpy.hipfb", "s_endpgm"),
        ("report", "filters.cubin", "</script>"),
        ("graph --format svg", "filters.cubin", "</svg>"),
    ];
    for (command, sample, expected) in jobs {
        fs::copy(workspace::root().join("samples").join(sample), folder.join(sample))?;
        let mut run = Command::new(program);
        let text = process::stdout(run.args(command.split(' ')).arg(sample).current_dir(folder))?;
        ensure!(text.contains(expected), "`isascope {command} {sample}` printed no {expected}");
    }
    Ok(())
}
