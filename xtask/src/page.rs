//! `cargo xtask page`: lints and type-checks the report page, and tests it in headless Chromium.

use std::env::consts::EXE_SUFFIX;
use std::process::Command;

use anyhow::Result;

use crate::{process, workspace};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// Needs `npm` on `PATH`, and `chromium` there or in `ISASCOPE_CHROMIUM`.
pub fn run() -> Result<()> {
    process::run(workspace::cargo("build").args(["--package", "isascope"]))?;
    process::run(&mut npm("ci --ignore-scripts --no-audit --no-fund"))?;
    process::run(&mut npm("run lint"))?;
    process::run(&mut npm("run types"))?;
    let program = workspace::target().join(format!("debug/isascope{EXE_SUFFIX}"));
    process::run(npm("test").env("ISASCOPE_PROGRAM", program))
}

fn npm(arguments: &str) -> Command {
    let mut command = Command::new(NPM);
    command.args(arguments.split(' ')).current_dir(workspace::root().join("crates/report/web"));
    command
}
