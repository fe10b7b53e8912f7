//! A newcomer's first command, with nothing compiled yet, beside the same for a release.

use anyhow::Result;

use super::Bench;
use crate::workspace;

pub fn run(bench: &Bench) -> Result<()> {
    let commands = ["release", "quick"].map(|profile| {
        let mut command = workspace::cargo("run");
        command
            .args(["--profile", profile, "--manifest-path"])
            .arg(workspace::root().join("Cargo.toml"));
        command.arg("--target-dir").arg(bench.scratch().join(profile));
        command.args(["--", "explain"]).arg(workspace::root().join("samples/filters.cubin"));
        (format!("cargo run --profile {profile} -- explain"), command)
    });
    bench.compare("filters.cubin", commands)
}
