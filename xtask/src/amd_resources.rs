//! The AMD half of `cargo xtask resources`: compares every kernel with `llvm-readelf --notes`.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use isascope::{Kernel, Reader};

use crate::hsacos::{self, Found};
use crate::{process, tools};

/// Code objects per run of `llvm-readelf`, which is slow to start.
const BATCH: usize = 32;

const KEYS: [&str; 8] = [
    ".vgpr_count",
    ".sgpr_count",
    ".agpr_count",
    ".group_segment_fixed_size",
    ".private_segment_fixed_size",
    ".vgpr_spill_count",
    ".sgpr_spill_count",
    ".wavefront_size",
];

/// The values of [`KEYS`] for each kernel.
type Usage = BTreeMap<String, [Option<u64>; KEYS.len()]>;

/// Fails at the first kernel where the two differ.
pub fn check(paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        let (mut kernels, mut objects) = (0, 0);
        let mut walk = hsacos::walk(path).peekable();
        while walk.peek().is_some() {
            let batch = walk.by_ref().take(BATCH).collect::<Result<Vec<_>>>()?;
            kernels += check_batch(&batch)?;
            objects += batch.len();
        }
        ensure!(kernels > 0, "{}: nothing to compare", path.display());
        let name = path.file_name().unwrap_or_default().display();
        println!("{name}: {kernels} kernels equal, in {objects} code objects");
    }
    Ok(())
}

fn check_batch(batch: &[Found]) -> Result<usize> {
    let scratch = tempfile::tempdir()?;
    let files =
        Vec::from_iter((0..batch.len()).map(|index| scratch.path().join(index.to_string())));
    for (file, found) in files.iter().zip(batch) {
        fs::write(file, &*found.image)?;
    }
    let text =
        process::stdout(tools::llvm22()?.command("llvm-readelf").arg("--notes").args(&files))?;
    // A single file gets no heading.
    let parts = Vec::from_iter(text.split("\nFile: ").skip(usize::from(batch.len() > 1)));
    ensure!(parts.len() == batch.len(), "llvm-readelf left out a file");
    let mut equal = 0;
    for ((file, found), notes) in files.iter().zip(batch).zip(parts) {
        equal += compare(&our_usage(file)?, &their_usage(notes)).context(found.origin.clone())?;
    }
    Ok(equal)
}

fn compare(ours: &Usage, theirs: &Usage) -> Result<usize> {
    for name in ours.keys().chain(theirs.keys()) {
        let (ours, theirs) = (ours.get(name), theirs.get(name));
        ensure!(
            ours == theirs,
            "{name}: for {KEYS:?} we give {ours:?} and llvm-readelf {theirs:?}"
        );
    }
    Ok(ours.len())
}

fn our_usage(file: &Path) -> Result<Usage> {
    let describe = |kernel: &Kernel| {
        let resources = kernel.resources();
        let values = [
            resources.registers.map(u64::from),
            resources.sgprs.map(u64::from),
            resources.agprs.map(u64::from),
            resources.shared_bytes,
            resources.scratch_bytes,
            resources.vgpr_spills.map(u64::from),
            resources.sgpr_spills.map(u64::from),
            kernel.wave_size().map(u64::from),
        ];
        (kernel.name().to_owned(), values)
    };
    let kernels =
        Reader::new().threads(NonZeroUsize::MIN).open(file).collect::<Result<Vec<_>, _>>()?;
    Ok(kernels.iter().filter(|kernel| kernel.is_entry() == Some(true)).map(describe).collect())
}

/// Reads the YAML of version 3 and later, in which a kernel's keys start in the fifth column.
fn their_usage(notes: &str) -> Usage {
    let kernels = notes.split("\n  - ").filter_map(|kernel| {
        let lines = kernel.lines().map(|line| line.strip_prefix("    ").unwrap_or(line));
        let fields = BTreeMap::from_iter(lines.filter_map(|line| line.split_once(':')));
        let value = |key| Some(fields.get(key)?.trim().trim_matches('\''));
        let name = value(".symbol")?.strip_suffix(".kd")?.to_owned();
        Some((name, KEYS.map(|key| value(key)?.parse().ok())))
    });
    kernels.collect()
}
