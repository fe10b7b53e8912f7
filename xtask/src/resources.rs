//! `cargo xtask resources`: compares names, registers, shared memory and stack with
//! `cuobjdump -res-usage`, or for AMD with `llvm-readelf --notes`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use isascope::{Kind, Resources, Step};

use crate::corpus::Package;
use crate::tools::{self, Toolkit};
use crate::{amd_resources, cubins, hsacos, kernels, process};

#[derive(clap::Args)]
pub struct Options {
    /// Files to compare
    #[arg(required_unless_present_any = ["package", "own_amd"])]
    paths: Vec<PathBuf>,
    /// Packages of the corpus to compare
    #[arg(long, value_delimiter = ',')]
    package: Vec<Package>,
    /// Compile our own AMD kernels, and compare those
    #[arg(long)]
    own_amd: bool,
}

/// A function's name, then its REG, STACK and SHARED as `cuobjdump` spells them.
type Usage = (String, [String; 3]);

impl Options {
    pub fn run(self) -> Result<()> {
        let has_amd_code = |path: &PathBuf| hsacos::walk(path).any(|found| found.is_ok());
        let (mut amd, mut nvidia): (Vec<_>, Vec<_>) =
            self.paths.into_iter().partition(has_amd_code);
        for package in self.package {
            nvidia.extend(package.libraries()?);
            amd.extend(package.amd_libraries()?);
        }
        amd.extend(self.own_amd.then(kernels::amd).transpose()?);
        check(&nvidia)?;
        amd_resources::check(&amd)
    }
}

/// Fails at the first file where the two differ.
pub fn check(paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        let cuda = tools::cuda13()?;
        let (equal, refused) =
            check_file(&cuda, path).with_context(|| path.display().to_string())?;
        ensure!(equal > 0, "{}: nothing to compare", path.display());
        let name = path.file_name().unwrap_or_default().display();
        println!("{name}: {equal} functions equal, {refused} in cubins that cuobjdump refuses");
    }
    Ok(())
}

/// Returns how many functions were compared and how many could not be.
fn check_file(cuda: &Toolkit, path: &Path) -> Result<(usize, usize)> {
    if let Ok(theirs) = their_usage(cuda, path) {
        return compare(&our_usage(path)?, &theirs).map(|equal| (equal, 0));
    }
    // cuobjdump gives up on a whole library at the first cubin that it dislikes.
    let (mut equal, mut refused) = (0, 0);
    let scratch = tempfile::tempdir()?;
    let single = scratch.path().join("single.cubin");
    for found in cubins::walk(path) {
        let found = found?;
        fs::write(&single, &*found.image)?;
        match their_usage(cuda, &single) {
            Ok(theirs) => equal += compare(&our_usage(&single)?, &theirs).context(found.origin)?,
            Err(_) => refused += found.cubin.functions.len(),
        }
    }
    Ok((equal, refused))
}

fn compare(ours: &[Usage], theirs: &[Usage]) -> Result<usize> {
    if let Some((ours, theirs)) = ours.iter().zip(theirs).find(|(ours, theirs)| ours != theirs) {
        bail!("we give {ours:?} where cuobjdump gives {theirs:?}");
    }
    ensure!(
        ours.len() == theirs.len(),
        "we find {} functions and cuobjdump {}",
        ours.len(),
        theirs.len()
    );
    Ok(ours.len())
}

fn our_usage(path: &Path) -> Result<Vec<Usage>> {
    let mut usage = Vec::new();
    for kernel in isascope::open(path) {
        let kernel = kernel?;
        let is_embedded =
            kernel.origin().steps().iter().any(|step| matches!(step, Step::Embedded(_)));
        if kernel.kind() == Kind::Cubin && !is_embedded {
            let Resources { registers, stack_bytes, shared_bytes, .. } = *kernel.resources();
            let values = [registers.map(u64::from), stack_bytes, shared_bytes];
            let spell =
                |value: Option<u64>| value.map_or("UNKNOWN".to_owned(), |value| value.to_string());
            usage.push((kernel.name().to_owned(), values.map(spell)));
        }
    }
    Ok(usage)
}

fn their_usage(cuda: &Toolkit, path: &Path) -> Result<Vec<Usage>> {
    let text = process::stdout(cuda.command("cuobjdump").arg("-res-usage").arg(path))?;
    let functions = text.split("\n Function ").skip(1).map(|function| {
        let (name, values) = function.split_once(":\n")?;
        let value = |key| {
            Some(values.split_whitespace().find_map(|field| field.strip_prefix(key))?.to_owned())
        };
        Some((name.to_owned(), [value("REG:")?, value("STACK:")?, value("SHARED:")?]))
    });
    functions.collect::<Option<_>>().context("cuobjdump printed a function without its resources")
}
