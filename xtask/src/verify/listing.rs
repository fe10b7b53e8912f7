//! Compares every instruction of some files with `cuobjdump -sass`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use isascope_model::Arch;
use isascope_sass_learn::nvdisasm::instruction_line;
use rayon::prelude::*;

use super::tally::Tally;
use crate::cubins::{self, Found};
use crate::{tools, words};

pub fn check(files: &[PathBuf]) -> Result<BTreeMap<Arch, Tally>> {
    let cubins = files.iter().flat_map(|file| cubins::walk(file));
    let results: Vec<_> =
        cubins.par_bridge().map(|found| check_cubin(&found?)).collect::<Result<_>>()?;
    let mut tallies: BTreeMap<Arch, Tally> = BTreeMap::new();
    for (arch, tally) in results.into_iter().flatten() {
        tallies.entry(arch).or_default().merge(tally);
    }
    Ok(tallies)
}

fn check_cubin(found: &Found) -> Result<Option<(Arch, Tally)>> {
    let (arch, functions) = (found.cubin.arch, &found.cubin.functions);
    let Some(number) =
        arch.sm_number().filter(|&sm| sm >= words::OLDEST_SM && !functions.is_empty())
    else {
        return Ok(None);
    };
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, &*found.image)?;
    let output = tools::disassemblers_for(number)?
        .command("cuobjdump")
        .arg("-sass")
        .arg(file.path())
        .output()?;
    if !output.status.success() {
        eprintln!("{}: {}", found.origin, String::from_utf8_lossy(&output.stderr).trim());
    }

    let (table, mut tally) = (super::table(arch)?, Tally::default());
    let mut code = Vec::new();
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some(name) = line.trim().strip_prefix("Function : ") {
            let function = functions.iter().find(|function| function.kernel.name == name);
            let function =
                function.with_context(|| format!("{}: we do not find {name}", found.origin))?;
            code = words::of(found.code(function)).collect();
        } else if let Some((offset, expected)) = instruction_line(line) {
            let word = code.get(offset as usize / 16);
            let word = word
                .with_context(|| format!("{}: our code ends before {offset:#x}", found.origin))?;
            tally.compare(table, *word, offset, expected);
        }
    }
    tally.unchecked =
        functions.iter().map(|function| function.code.len() / 16).sum::<usize>() - tally.compared();
    Ok(Some((arch, tally)))
}
