//! Every instruction of real code objects, against `llvm-objdump -d`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use isascope_amdgpu::CodeObject;
use isascope_amdgpu_decode::{Generation, WaveSize};
use isascope_amdgpu_learn::Oracle;
use rayon::prelude::*;

use super::tally::Tally;
use crate::hsacos::{self, Found};
use crate::{process, tools};

pub fn check(files: &[PathBuf]) -> Result<Vec<(String, Tally)>> {
    let found = files.iter().flat_map(|file| hsacos::walk(file));
    let tallies = found.par_bridge().map(|found| {
        let found = found?;
        check_object(&found).with_context(|| found.origin.to_string())
    });
    tallies.collect()
}

fn check_object(Found { origin, image }: &Found) -> Result<(String, Tally)> {
    let (object, _) = CodeObject::parse(image)?;
    let generation = Generation::of(object.gfx.processor()).context("it is older than gfx8")?;
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, image)?;
    let mut tally = Tally::default();
    let is_wide = |size: Option<u8>| size == Some(64);
    for wide in BTreeSet::from_iter(object.functions.iter().map(|each| is_wide(each.wave_size))) {
        let features =
            Oracle::features(generation, if wide { WaveSize::Wave64 } else { WaveSize::Wave32 });
        let mut objdump = tools::llvm22()?.command("llvm-objdump");
        let text =
            process::stdout(objdump.args(["-d", &format!("--mattr={features}")]).arg(file.path()))?;
        let theirs = instructions(&text);
        for function in object.functions.iter().filter(|each| is_wide(each.wave_size) == wide) {
            let (listing, _) = object.disassemble(image, function)?;
            let section = function.section_name(image);
            let place = |offset: usize| (&*section, function.address + offset as u64);
            let mut ours = listing.instructions().iter().peekable();
            for (&at, &text) in
                theirs.range(place(function.header_bytes)..place(function.padded.len()))
            {
                let describe = || format!("{origin} at {:#x}", at.1);
                // One of ours where LLVM has none is as wrong as a missing one.
                while let Some(extra) = ours.next_if(|each| place(each.offset as usize) < at) {
                    tally.compare(Some(listing.text(extra)), Some("nothing"), describe);
                }
                let same = ours.next_if(|each| place(each.offset as usize) == at);
                let known = same
                    .map_or(Some("nothing"), |each| (!each.is_unknown).then(|| listing.text(each)));
                tally.compare(known, Some(text).filter(|text| !is_refusal(text)), describe);
            }
            ours.for_each(|extra| {
                tally.compare(Some(listing.text(extra)), Some("nothing"), || origin.to_string())
            });
        }
    }
    Ok((object.gfx.processor().to_owned(), tally))
}

/// A comment that is a register's number is no complaint.
fn is_refusal(text: &str) -> bool {
    text.starts_with('.') || text.split("/*").skip(1).any(|comment| !comment.starts_with('v'))
}

/// The text of each instruction, by its section and address.
fn instructions(listing: &str) -> BTreeMap<(&str, u64), &str> {
    let mut section = "";
    let instruction = |line| {
        if let Some(name) = str::strip_prefix(line, "Disassembly of section ") {
            section = name.trim_end_matches(':');
        }
        let (text, comment) = line.strip_prefix('\t')?.split_once("// ")?;
        Some((
            (section, u64::from_str_radix(comment.split_once(':')?.0, 16).ok()?),
            text.trim_end(),
        ))
    };
    listing.lines().filter_map(instruction).collect()
}
