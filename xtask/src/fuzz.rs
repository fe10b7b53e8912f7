//! `cargo xtask fuzz`: runs the targets in `fuzz/`, seeded from our own fixtures.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{install, process, reports, workspace};

const CARGO_FUZZ: &str = "0.13.2";

/// More than this for one input is a find.
const LIMITS: [&str; 3] = ["-timeout=20", "-rss_limit_mb=1024", "-max_len=65536"];

/// Each target, and how the names of its seeds end.
const TARGETS: [(&str, &[&str]); 11] = [
    ("containers", &[".fatbin", ".hipfb", ".so", "rdc.o", "rdc-new.o", ".a", ".zip"]),
    ("cubin", &[".cubin"]),
    ("sass_text", &[".sass"]),
    ("hsaco", &[".hsaco", "v2.o", "v3.o", "v4.o", "bare.o", "dwarf4.o"]),
    ("assembly", &[".s", "scale.txt"]),
    ("ptx", &[".ptx"]),
    ("profiles", &[".ncu-rep", "source.csv", "trace.csv", "code.json", "samples.json"]),
    ("graphs", &[".dot", ".log", "copy.s", "axpy.gfx90a.s"]),
    ("live", &[".live"]),
    ("settings", &[".toml", "baseline.json"]),
    ("includes", &[".cl", ".inc", "gemm_a.s", "gemm_b.s"]),
];

#[derive(clap::Args)]
pub struct Options {
    /// Only these targets [default: all]
    #[arg(value_parser = TARGETS.map(|(name, _)| name))]
    targets: Vec<String>,
    /// How long each one runs
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let folder = workspace::target().join("fuzz");
        let tool = install::once("cargo-fuzz", &[CARGO_FUZZ], |root| {
            let package = format!("cargo-fuzz@{CARGO_FUZZ}");
            process::run(
                workspace::cargo("install").args([&package, "--debug", "--root"]).arg(root),
            )
        })?;
        let cargo_fuzz = |action: &str| {
            let mut command = Command::new(tool.join("bin/cargo-fuzz"));
            // Sanitizers need a nightly compiler, and the parsers have no unsafe code.
            command.args([action, "--sanitizer", "none", "--release", "--debug-assertions"]);
            command.args(["--codegen-units", "16", "--target-dir"]).arg(&folder);
            command.env("CARGO_PROFILE_RELEASE_LTO", "off").current_dir(workspace::root());
            command
        };
        process::run(&mut cargo_fuzz("build"))?;

        let (seeds, mut failed) = (seeds(&folder.join("seeds"))?, Vec::new());
        let is_wanted =
            |name: &str| self.targets.is_empty() || self.targets.iter().any(|it| it == name);
        for (name, endings) in TARGETS.into_iter().filter(|(name, _)| is_wanted(name)) {
            let (corpus, log) =
                (folder.join("corpus").join(name), folder.join(format!("{name}.log")));
            fs::create_dir_all(&corpus)?;
            let is_seed =
                |path: &&PathBuf| endings.iter().any(|end| path.to_string_lossy().ends_with(end));
            for (number, seed) in seeds.iter().filter(is_seed).enumerate() {
                fs::copy(seed, corpus.join(format!("seed-{number}")))?;
            }
            let mut run = cargo_fuzz("run");
            run.arg(name).arg(&corpus).arg("--").args(LIMITS).arg("-close_fd_mask=3");
            run.arg(format!("-artifact_prefix={}-", folder.join(name).display()));
            run.arg(format!("-max_total_time={}", self.seconds));
            let passed = run.stderr(File::create(&log)?).status()?.success();
            let text = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
            match text.lines().find(|line| line.contains("\tDONE")).filter(|_| passed) {
                Some(totals) => println!("{name}: {totals}"),
                None => failed.push(log.display().to_string()),
            }
        }
        ensure!(failed.is_empty(), "there are finds; see {}", failed.join(", "));
        Ok(())
    }
}

/// The samples and fixtures, and the kinds of file that are made from them in `folder`.
fn seeds(folder: &Path) -> Result<Vec<PathBuf>> {
    let (root, fixtures) =
        (workspace::root(), workspace::root().join("crates/isascope/tests/fixtures"));
    let members = ["amd/rdc.o", "speed.fatbin"].map(|name| fixtures.join("built").join(name));
    fs::create_dir_all(folder)?;
    process::run(Command::new("ar").arg("rc").arg(folder.join("k.a")).args(&members))?;
    let zip = ["-m", "zipfile", "--create"];
    process::run(Command::new("python3").args(zip).arg(folder.join("k.zip")).args(&members))?;
    fs::write(folder.join("k.ncu-rep"), reports::made_up("reduce.fatbin", 2, 0)?)?;

    let mut pending =
        vec![root.join("samples"), root.join("fuzz/seeds"), fixtures, folder.to_owned()];
    let mut files = Vec::new();
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            files.push(path);
            continue;
        }
        for entry in fs::read_dir(&path).with_context(|| path.display().to_string())? {
            pending.push(entry?.path());
        }
    }
    files.sort();
    Ok(files)
}
