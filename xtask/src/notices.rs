//! `cargo xtask notices`: writes `THIRD-PARTY.md` from the crates that the program and the Python
//! module link, and from the licence files inside them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{process, workspace};

/// Those of the release workflow.
const TARGETS: [&str; 4] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
];

const LICENCE_NAMES: [&str; 5] = ["license", "licence", "copying", "copyright", "notice"];

/// Files that look like licences and do not apply. xz's GPL covers only its scripts and tools,
/// which are not built, and zstd offers the GPL as a choice.
const NOT_TAKEN: [&str; 5] = [
    "xz/COPYING.GPLv2",
    "xz/COPYING.GPLv3",
    "xz/COPYING.LGPLv2.1",
    "xz/build-aux/license-check.sh",
    "zstd/COPYING",
];

const INTRODUCTION: &str = "\
<!-- Generated from Cargo.lock; do not edit. Run `cargo xtask notices`. -->

# Third-party notices

isascope's own code is under the MIT or Apache-2.0 licence. The program and the Python module also contain the crates
below, with any C libraries inside them, and Rust's standard library, which is under the MIT or Apache-2.0 licence.
Where a crate offers the MIT licence beside the Apache one, isascope takes the first. Ship this file with any binary or wheel.

Graphs are laid out by an unmodified copy of graphviz-pure, a port of Graphviz, which is under the Eclipse Public License 2.0.
Its source is available under that licence at <https://github.com/graphviz-pure/graphviz-pure>, and as the crates that are named
below. Neither project endorses isascope. The `isascope` library links it too, because `report` draws control flow.

## Crates

| Crate | Version | Licence | Texts |
|---|---|---|---|
";

#[derive(clap::Args)]
pub struct Options {
    /// Fail if the file is out of date, and leave it as it is
    #[arg(long)]
    pub check: bool,
}

impl Options {
    pub fn run(self) -> Result<()> {
        let (path, text) = (workspace::root().join("THIRD-PARTY.md"), notices()?);
        if !self.check {
            return Ok(fs::write(path, text)?);
        }
        let is_current = fs::read_to_string(path)?.lines().eq(text.lines());
        ensure!(is_current, "THIRD-PARTY.md is out of date; run `cargo xtask notices`");
        Ok(())
    }
}

fn notices() -> Result<String> {
    let (linked, metadata) =
        (linked()?, process::stdout(workspace::cargo("metadata").arg("--format-version=1"))?);
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("cargo listed no packages")?;
    let (mut table, mut texts) = (INTRODUCTION.to_owned(), String::new());
    // Many crates have the same text, apart from its spaces.
    let mut numbers = BTreeMap::<String, usize>::new();
    for package in packages.iter().filter(|it| !it["source"].is_null()) {
        let [name, version, licence, manifest] = ["name", "version", "license", "manifest_path"]
            .map(|key| package[key].as_str().unwrap_or_default());
        if !linked.contains(&format!("{name} v{version}")) {
            continue;
        }
        ensure!(!licence.is_empty(), "{name} names no licence");
        let mut own = BTreeSet::new();
        for file in licence_files(Path::new(manifest).parent().context("a crate has a folder")?)? {
            let text = fs::read_to_string(&file)?;
            let (words, next) =
                (Vec::from_iter(text.split_whitespace()).join(" "), numbers.len() + 1);
            ensure!(!words.starts_with("GNU "), "{} is a licence of GNU's", file.display());
            own.insert(*numbers.entry(words).or_insert_with(|| {
                let lines =
                    Vec::from_iter(text.trim_matches(['\r', '\n']).lines().map(str::trim_end));
                texts += &format!("\n## Text {next}\n\n````text\n{}\n````\n", lines.join("\n"));
                next
            }));
        }
        let links = Vec::from_iter(own.iter().map(|it| format!("[{it}](#text-{it})"))).join(", ");
        let links = if links.is_empty() { "The crate has no file of its licence." } else { &links };
        table += &format!("| {name} | {version} | {licence} | {links} |\n");
    }
    Ok(table + &texts)
}

/// Each crate that a release links, as `NAME vVERSION`. Macros run only in the compiler.
fn linked() -> Result<BTreeSet<String>> {
    let mut tree = workspace::cargo("tree");
    tree.args(["--package=isascope", "--package=isascope-python", "--edges=normal,no-proc-macro"]);
    tree.args(["--prefix=none", "--color=never"]).args(TARGETS.map(|it| format!("--target={it}")));
    Ok(process::stdout(&mut tree)?
        .lines()
        .map(|it| it.trim_end_matches(" (*)").to_owned())
        .collect())
}

/// The licences and notices in a crate, at any depth, since C libraries bring their own.
fn licence_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = |file: &Path| file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let file = entry?.into_path();
        let is_among_licences = file.parent().is_some_and(|it| name(it) == "licenses");
        if (is_among_licences || LICENCE_NAMES.iter().any(|it| name(&file).starts_with(it)))
            && file.is_file()
            && !NOT_TAKEN.iter().any(|it| file.ends_with(it))
        {
            files.push(file);
        }
    }
    if files.iter().any(|it| name(it).contains("-mit")) {
        files.retain(|it| !name(it).contains("-apache"));
    }
    Ok(files)
}
