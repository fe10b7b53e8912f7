//! Places in the checkout.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Cargo's output folder.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Where tools and packages are installed. `ISASCOPE_DOWNLOADS` lets checkouts share them.
pub fn downloads() -> PathBuf {
    env::var_os("ISASCOPE_DOWNLOADS")
        .map_or_else(|| target().join("downloads"), |path| root().join(path))
}

/// A Cargo command at the top of the checkout.
pub fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args([subcommand, "--locked"]).current_dir(root());
    command
}
