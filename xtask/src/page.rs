//! `cargo xtask page`: lints and type-checks the report page, and tests it in headless browsers.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{process, workspace};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// What the tests of the page need on `PATH`.
pub const PROGRAMS: [&str; 3] = ["npm", BROWSERS[0], BROWSERS[1]];

const BROWSERS: [&str; 2] = ["chromium", "firefox"];

/// Whether a page can be driven in Chromium, which is all that a notebook's test needs.
pub fn can_run() -> bool {
    ["npm", BROWSERS[0]].into_iter().all(process::exists)
}

/// Needs `npm` on `PATH`, and the browsers there or in `ISASCOPE_CHROMIUM` and `ISASCOPE_FIREFOX`.
pub fn run() -> Result<()> {
    process::run(workspace::cargo("build").args(["--package", "isascope"]))?;
    install()?;
    check()
}

/// [`run`], with the program as it was last built, after [`install`].
pub fn check() -> Result<()> {
    process::run(&mut npm("run lint"))?;
    process::run(&mut npm("run types"))?;
    let program = workspace::target().join(format!("debug/isascope{EXE_SUFFIX}"));
    BROWSERS.into_iter().try_for_each(|browser| {
        process::run(npm("test").env("ISASCOPE_PROGRAM", &program).env("ISASCOPE_BROWSER", browser))
    })
}

/// Puts the pinned checkers and the browser's driver into `node_modules`.
pub fn install() -> Result<()> {
    process::run(&mut npm("ci --silent --ignore-scripts --no-audit --no-fund"))
}

pub fn folder() -> PathBuf {
    workspace::root().join("crates/apps/page/web")
}

fn npm(arguments: &str) -> Command {
    let mut command = Command::new(NPM);
    command.args(arguments.split(' ')).current_dir(folder());
    command
}
