//! A cubin's lines against `nvdisasm -gi`. So are those of that text, and of the PTX beside it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use isascope_containers::CodeObject;
use isascope_sass::{Image, Module};
use regex::Regex;

use super::{Chain, Tallies, Tally, chain_at};
use crate::{process, tools};

/// Each instruction's offset and chain, by function.
type Printed = HashMap<String, Vec<(u32, Chain)>>;

pub(super) fn check(object: &CodeObject) -> Result<Tallies> {
    let (image, file) = (object.unpack()?, tempfile::NamedTempFile::new()?);
    fs::write(&file, &*image)?;
    let cubin = Module::from_cubin(Arc::new(image.clone()))?;
    let tools = tools::disassemblers_for(cubin.arch().and_then(|it| it.sm_number()).unwrap_or(0))?;
    let text = process::stdout(tools.command("nvdisasm").args(["-c", "-gi"]).arg(file.path()))?;
    let theirs = read(&text)?;
    // With `-G` the calls are in `.debug_info`, and `nvdisasm` does not print them.
    let mark = b".nv_debug_info_reg_sass";
    let is_debug = image.windows(mark.len()).any(|window| window == mark);
    let kind = if is_debug { "cubins of -G" } else { "cubins" };
    let mut tallies = Tallies::from([(kind, compare(object, &cubin, &theirs, is_debug)?)]);
    let saved = Module::from_text(&(Arc::new(text) as Image)).pop();
    let saved = saved.context("the text of nvdisasm has no code")?;
    tallies.insert("text of nvdisasm", compare(object, &saved, &theirs, false)?);
    if let Some(ptx) = object.path().and_then(|path| fs::read(path.with_extension("ptx")).ok()) {
        tallies.insert("PTX, by distinct chain", compare_ptx(object, &ptx, &theirs)?);
    }
    Ok(tallies)
}

fn compare(object: &CodeObject, ours: &Module, theirs: &Printed, is_debug: bool) -> Result<Tally> {
    let mut tally = Tally::of_one_file();
    for (index, kernel) in ours.kernels().iter().enumerate() {
        let (name, map) = (&kernel.name, ours.source_map(index)?);
        for (offset, theirs) in
            theirs.get(name).with_context(|| format!("{name} is not printed"))?
        {
            match chain_at(&map, *offset) {
                ours if is_debug && ours.len() > 1 && ours[..1] == *theirs => {
                    tally.innermost_equal += 1;
                }
                ours => {
                    tally.compare(&ours, theirs, || format!("{} {name} {offset:#x}", object.origin))
                }
            }
        }
    }
    Ok(tally)
}

/// No tool says which PTX became which SASS, but each chain of the SASS must be one of the PTX.
fn compare_ptx(object: &CodeObject, text: &[u8], theirs: &Printed) -> Result<Tally> {
    let (module, mut ours) = (isascope_ptx::Module::open(text)?, HashSet::new());
    for index in 0..module.definitions().count() {
        let (map, listing) = (module.source_map(text, index)?, module.listing(text, index)?);
        ours.extend(listing.instructions().iter().map(|each| chain_at(&map, each.offset)));
    }
    let (mut tally, none) = (Tally::of_one_file(), Chain::new());
    for chain in HashSet::<&Chain>::from_iter(theirs.values().flatten().map(|(_, chain)| chain)) {
        tally.compare(ours.get(chain).unwrap_or(&none), chain, || {
            format!("PTX of {}", object.origin)
        });
    }
    Ok(tally)
}

/// A chain holds until the next one, or until the next function.
fn read(text: &str) -> Result<Printed> {
    static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^//## File "(.*?)", line ([0-9]+)( inlined at)?"#)
            .expect("the pattern is valid")
    });
    let (mut printed, mut name) = (Printed::new(), "");
    let (mut chain, mut is_complete) = (Chain::new(), true);
    for line in text.lines().map(str::trim) {
        if let Some(function) = line.strip_prefix(".text.").and_then(|it| it.strip_suffix(':')) {
            name = function;
            chain.clear();
        } else if line.starts_with('$') && line.ends_with(':') {
            chain.clear();
        } else if let Some(found) =
            line.starts_with("//##").then(|| SOURCE.captures(line)).flatten()
        {
            if std::mem::replace(&mut is_complete, found.get(3).is_none()) {
                chain.clear();
            }
            let place = (found[1].to_owned(), found[2].parse()?);
            chain.extend(Some(place).filter(|(_, line)| *line > 0));
        } else if let Some((digits, _)) = line.strip_prefix("/*").and_then(|it| it.split_once("*/"))
        {
            let offset = u32::from_str_radix(digits, 16)?;
            printed.entry(name.to_owned()).or_default().push((offset, chain.clone()));
        }
    }
    Ok(printed)
}
