//! Runs other programs, with errors that name the command.

use std::env::{self, consts::EXE_SUFFIX};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Runs a command with our standard streams, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// Runs a command and returns what it printed, and fails if it does.
pub fn stdout(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Whether a program is on `PATH`.
pub fn exists(program: &str) -> bool {
    let (path, file) = (env::var_os("PATH").unwrap_or_default(), format!("{program}{EXE_SUFFIX}"));
    env::split_paths(&path).any(|folder| folder.join(&file).is_file())
}
