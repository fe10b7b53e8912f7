//! The lines of AMD's code objects and assembly against `llvm-symbolizer --inlines`.
//!
//! It is asked about the `.hsaco` beside a text. A relocatable object is linked for it first, so
//! that an address names one instruction.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use isascope_amdgpu::assembly::{Assembly, Settings};
use isascope_containers::CodeObject;
use isascope_model::{Kind, Listing, SourceMap};

use super::{Chain, Tallies, Tally, chain_at};
use crate::{process, tools};

struct Function {
    name: String,
    listing: Listing,
    map: SourceMap,
}

pub(super) fn check(object: &CodeObject) -> Result<Tallies> {
    let (image, folder) = (object.unpack()?, tempfile::tempdir()?);
    let [input, linked] = ["input", "linked"].map(|name| folder.path().join(name));
    let (mut functions, is_text) = (Vec::new(), object.kind == Kind::Assembly);
    if is_text {
        let (text, _) =
            Assembly::read(&image, &Settings::default())?.pop().context("it is empty")?;
        for each in &text.functions {
            let (listing, map) = (text.disassemble(each)?.0, each.source_map()?);
            functions.push(Function { name: each.name.clone(), listing, map });
        }
        let beside = object.origin.file().with_extension("hsaco");
        fs::copy(&beside, &linked).with_context(|| format!("it needs {}", beside.display()))?;
    } else {
        let (code, _) = isascope_amdgpu::CodeObject::parse(&image)?;
        for each in &code.functions {
            let (listing, map) =
                (code.disassemble(&image, each)?.0, code.source_map(&image, each)?);
            functions.push(Function { name: each.name.clone(), listing, map });
        }
        fs::write(if code.is_relocatable { &input } else { &linked }, &*image)?;
        if code.is_relocatable {
            let mut lld = tools::llvm22()?.command("ld.lld");
            process::stdout(lld.args(["-shared", "-o"]).args([&linked, &input]))?;
        }
    }
    let (code, _) = isascope_amdgpu::CodeObject::parse(&fs::read(&linked)?)?;
    let starts: HashMap<_, _> = code.functions.iter().map(|it| (&it.name, it.address)).collect();
    ensure!(functions.iter().all(|it| starts.contains_key(&it.name)), "a function was not linked");
    // clang and llvm-mc give the `s_nop`s of an alignment different lines, from the same text.
    let lines = Vec::from_iter(image.split(|&byte| byte == b'\n').take_while(|_| is_text));
    let is_alignment = |line: u32| lines[line as usize - 1].trim_ascii().starts_with(b".p2align");
    let (mut tally, mut places) = (Tally::of_one_file(), Vec::new());
    for function in &functions {
        for instruction in function.listing.code() {
            match function.listing.line(instruction).is_some_and(is_alignment) {
                true => tally.alignment += 1,
                false => places.push((function, instruction.offset)),
            }
        }
    }
    let addresses =
        places.iter().map(|(function, offset)| starts[&function.name] + u64::from(*offset));
    let theirs = symbolize(&linked, addresses)?;
    ensure!(theirs.len() == places.len(), "llvm-symbolizer did not answer for every address");
    for ((Function { name, map, .. }, offset), theirs) in places.into_iter().zip(theirs) {
        let ours = chain_at(map, offset);
        tally.compare(&ours, &theirs, || format!("{} {name} {offset:#x}", object.origin));
    }
    Ok(Tallies::from([(if is_text { "AMD assembly" } else { "AMD code objects" }, tally)]))
}

/// The chain of each address, without the frames that have no line.
fn symbolize(file: &Path, addresses: impl Iterator<Item = u64>) -> Result<Vec<Chain>> {
    let questions = file.with_extension("txt");
    fs::write(&questions, String::from_iter(addresses.map(|address| format!("{address:#x}\n"))))?;
    let mut symbolizer = tools::llvm22()?.command("llvm-symbolizer");
    symbolizer.args(["--inlines", "--functions=none", "--no-debuginfod", "--obj"]).arg(file);
    let answers = process::stdout(symbolizer.stdin(File::open(questions)?))?;
    let frame = |text: &str| {
        let (path, line) = text.rsplit_once(':')?.0.rsplit_once(':')?;
        Some((path.to_owned(), line.parse().ok()?))
    };
    let chain = |answer: &str| {
        let chain: Option<Chain> = answer.lines().map(frame).collect();
        let mut chain = chain.with_context(|| format!("llvm-symbolizer printed {answer:?}"))?;
        chain.retain(|(_, line)| *line > 0);
        Ok(chain)
    };
    answers.split_terminator("\n\n").map(chain).collect()
}
