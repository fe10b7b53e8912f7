//! Builds the Python package, installs it outside the checkout, and tests it.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::corpus::Package;
use crate::{install, page, process, workspace};

const MATURIN: &str = "maturin==1.17.0";

const TEST_PACKAGES: [&str; 5] = [
    "distributed==2026.11.0",
    "pandas==3.1.2",
    "polars==2.2.0",
    "pyarrow==27.0.0",
    "pytest==9.2.0",
];

/// A new virtual environment in a temporary folder.
pub struct Environment(TempDir);

impl Environment {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        process::run(Command::new("python3").args(["-m", "venv"]).arg(folder.path()))?;
        Ok(Self(folder))
    }

    /// The path of one of its programs.
    pub fn program(&self, name: &str) -> PathBuf {
        let folder = if cfg!(windows) { "Scripts" } else { "bin" };
        self.0.path().join(folder).join(format!("{name}{EXE_SUFFIX}"))
    }

    /// Its Python, in its own folder so that nothing of the checkout can be imported.
    pub fn python(&self) -> Command {
        let mut command = Command::new(self.program("python"));
        command.current_dir(&self.0).env_remove("PYTHONPATH");
        command
    }

    pub fn install(&self, package: &Path) -> Command {
        let mut command = self.python();
        command
            .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
            .arg(package);
        command
    }

    /// Runs `python/tests` on the package that is installed here.
    pub fn test(&self) -> Result<()> {
        let packages = install::once("python-tests", &TEST_PACKAGES, |folder| {
            let mut pip = install::pip_with_dependencies("install");
            process::run(pip.arg("--target").arg(folder).args(TEST_PACKAGES))
        })?;
        let path = std::env::join_paths([packages, Package::Triton.folder()?])?;
        let mut pytest = self.python();
        pytest.args(["-m", "pytest", "--quiet"]).arg(workspace::root().join("python/tests"));
        if page::can_run() {
            page::install()?;
        } else {
            pytest.args(["-k", "not with_chromium"]);
        }
        process::run(pytest.env("PYTHONPATH", path))
    }
}

/// Runs maturin, and returns the one file that it made in `folder`.
pub fn package(arguments: &[&str], folder: &Path) -> Result<PathBuf> {
    let maturin = install::wheels("maturin", &[MATURIN])?.join(format!("bin/maturin{EXE_SUFFIX}"));
    let mut command = Command::new(maturin);
    process::run(command.args(arguments).arg("--out").arg(folder).current_dir(workspace::root()))?;
    Ok(fs::read_dir(folder)?.next().context("maturin made nothing")??.path())
}
