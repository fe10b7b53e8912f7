//! Installs pinned packages into folders of their own, once.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{process, workspace};

/// Returns the folder `name`, after calling `install` on it unless it already holds `pins`.
pub fn once(
    name: &str,
    pins: &[&str],
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let downloads = workspace::downloads();
    fs::create_dir_all(&downloads)
        .with_context(|| format!("cannot create {}", downloads.display()))?;
    let lock = File::create(downloads.join(format!("{name}.lock")))?;
    lock.lock()?;

    let folder = downloads.join(name);
    // The stamp is written last, so an interrupted install starts over.
    let (stamp, wanted) = (downloads.join(format!("{name}.pins")), pins.join(" "));
    if !folder.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        eprintln!("installing {wanted}");
        fs::write(&stamp, "")?;
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        install(&folder).with_context(|| format!("cannot install {wanted}"))?;
        fs::write(&stamp, &wanted)?;
    }
    Ok(folder)
}

/// A pip command that takes exactly the wheels named, and builds nothing.
pub fn pip(action: &str) -> Command {
    let mut command = pip_with_dependencies(action);
    command.arg("--no-deps");
    command
}

/// A pip command that takes the wheels named and those that they need.
pub fn pip_with_dependencies(action: &str) -> Command {
    let mut command = Command::new("python3");
    command.args(["-m", "pip", action, "--quiet", "--disable-pip-version-check"]);
    command.args(["--only-binary", ":all:"]).env("PIP_ROOT_USER_ACTION", "ignore");
    command
}

/// Installs wheels from PyPI into the folder `name`.
pub fn wheels(name: &str, pins: &[&str]) -> Result<PathBuf> {
    once(name, pins, |folder| {
        process::run(pip("install").args(["--no-compile", "--target"]).arg(folder).args(pins))
    })
}

/// Fetches lists of packages beside the tools. Returns the options that make `apt-get` use them.
fn fresh_apt_lists() -> Result<Vec<String>> {
    let folder = workspace::downloads().join("apt");
    fs::create_dir_all(folder.join("partial"))?;
    let options = Vec::from(
        ["Dir::State::Lists", "Dir::Cache"].map(|it| format!("-o{it}={}", folder.display())),
    );
    process::stdout(Command::new("apt-get").args(&options).arg("update"))?;
    Ok(options)
}

/// Unpacks a Debian package into the folder `name`, without installing it or what it depends on.
pub fn debian(name: &str, pin: &str) -> Result<PathBuf> {
    once(name, &[pin], |folder| {
        let scratch = tempfile::tempdir_in(workspace::downloads())?;
        let download = |options: &[String]| {
            process::stdout(
                Command::new("apt-get").args(options).args(["download", pin]).current_dir(&scratch),
            )
        };
        // Only root can refresh the system's lists of packages, which a fresh machine lacks.
        download(&[]).or_else(|_| download(&fresh_apt_lists()?))?;
        let package = fs::read_dir(&scratch)?.next().context("apt-get downloaded nothing")??;
        process::run(Command::new("dpkg").arg("-x").arg(package.path()).arg(folder))
    })
}
