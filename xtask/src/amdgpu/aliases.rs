//! `cargo xtask learn amdgpu-aliases`: asks llvm-mc for the other names of each mnemonic.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::Result;
use isascope_amdgpu_decode::{Form, Table, WaveSize};
use rayon::prelude::*;

use super::round_trip::{PROCESSORS, ask, forms, table, text_of};
use crate::workspace;

/// Parts that names have gained or changed over the generations, and what stood there before.
const RESPELLINGS: [(&str, &str); 14] = [
    ("_nc_", "_"),
    ("_co_", "_"),
    ("_num_", "_"),
    ("_legacy", ""),
    ("_dx9_zero", "_legacy"),
    ("_u32", "_i32"),
    ("_b32", "_dword"),
    ("_b64", "_dwordx2"),
    ("_pk_", "_pk"),
    ("_min_f32", "_fmin"),
    ("_max_f32", "_fmax"),
    ("_f64", "_x2"),
    ("_bf16", "bf16_1k"),
    ("_f16", "_legacy_f16"),
];

fn stem(mnemonic: &str) -> &str {
    let suffixes = ["_e64_dpp", "_e32", "_e64", "_sdwa", "_dpp"];
    suffixes.iter().find_map(|suffix| mnemonic.strip_suffix(suffix)).unwrap_or(mnemonic)
}

/// What a name has in common with its aliases: its first word.
fn family(mnemonic: &str) -> &str {
    match mnemonic.split('_').next().unwrap_or_default() {
        "export" => "exp",
        "lds" => "ds",
        first => first,
    }
}

/// Every table's mnemonics, and spellings that are derived from those.
fn candidates() -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for processor in PROCESSORS {
        for name in table(processor, WaveSize::Wave32)?.forms().keys().map(|name| stem(name)) {
            let (start, last) = name.rsplit_once('_').unwrap_or((name, ""));
            names.extend([name.to_owned(), start.to_owned(), format!("{start}{last}")]);
            names.extend(RESPELLINGS.iter().map(|(new, old)| name.replace(new, old)));
        }
    }
    names.retain(|name| !name.starts_with("v_dual"));
    Ok(names)
}

/// Plain operands for a form: registers of one file wherever they fit.
fn sample(table: &Table, form: &Form, file: u8) -> Option<String> {
    let mut words = form.value;
    for field in &form.shape()?.fields {
        let texts = (0..field.dictionary.size().min(1024))
            .filter_map(|value| Some((value, field.dictionary.text(value)?)));
        let is_plain = |text: &[u8]| match &*field.modifier {
            "" => matches!(text, [first, b'0' | b'[', ..] if *first == file),
            "dmask" => !text.is_empty(),
            _ => text.is_empty(),
        };
        let (value, _) = texts
            .clone()
            .find(|(_, text)| is_plain(text))
            .or(texts.clone().next())
            .unwrap_or_default();
        field.bits.scatter(value, &mut words);
    }
    let (text, _) = text_of(table, words.map(u32::to_le_bytes).as_flattened())?;
    Some(text.split_once(' ').map_or("", |(_, operands)| operands).to_owned())
}

fn learn(processor: &str, candidates: &BTreeSet<String>) -> Result<Vec<String>> {
    let table = table(processor, WaveSize::Wave32)?;
    let forms = forms(table);
    let own = BTreeSet::from_iter(forms.iter().map(|form| stem(form.mnemonic)));
    let others =
        Vec::from_iter(candidates.iter().filter(|name| !own.contains(name.as_str())).cloned());
    // A name that it knows draws a complaint about the missing operands instead.
    let is_unknown = |complaint: &String| {
        complaint.starts_with("invalid instruction")
            || complaint.contains("not supported on this GPU")
    };
    let answers = others.iter().zip(ask(table, processor, &others)?);
    let known = answers.filter(|(_, answer)| !answer.as_ref().is_err_and(is_unknown));

    let mut samples = BTreeMap::<_, BTreeSet<String>>::new();
    let is_plain =
        |form: &&&Form| !["dpp", "sdwa", "v_dual"].iter().any(|part| form.mnemonic.contains(part));
    for same in forms.chunk_by(|a, b| a.mnemonic == b.mnemonic) {
        let files: &[u8] = if same[0].mnemonic.contains("accvgpr") { b"a" } else { b"v" };
        let operands = same
            .iter()
            .filter(is_plain)
            .take(2)
            .flat_map(|form| files.iter().filter_map(|&file| sample(table, form, file)));
        samples.entry(family(same[0].mnemonic)).or_default().extend(operands);
    }
    let lines = known.flat_map(|(name, _)| {
        samples
            .get(family(name))
            .into_iter()
            .flatten()
            .map(move |operands| format!("{name} {operands}"))
    });
    let lines = Vec::from_iter(lines);
    let first_word = |line: &str| stem(line.split(' ').next().unwrap_or_default()).to_owned();
    let answers = lines.iter().zip(ask(table, processor, &lines)?);
    let pairs = answers.filter_map(|(line, answer)| {
        Some((first_word(line), first_word(&text_of(table, &answer.ok()?)?.0)))
    });
    let generation = table.generation().name();
    let aliases = pairs.filter(|(alias, meaning)| alias != meaning);
    Ok(aliases.map(|(alias, meaning)| format!("{generation}\t{alias}\t{meaning}\n")).collect())
}

pub fn run() -> Result<()> {
    let candidates = candidates()?;
    let learned: Vec<_> =
        PROCESSORS.par_iter().map(|name| learn(name, &candidates)).collect::<Result<_>>()?;
    let lines = BTreeSet::from_iter(learned.into_iter().flatten());
    println!("{} aliases from {} names", lines.len(), candidates.len());
    let heading =
        "# Written by `cargo xtask learn amdgpu-aliases` from the answers of llvm-mc 22.\n";
    let path = workspace::root().join("crates/isa/amdgpu-encode/tables/aliases.txt");
    Ok(fs::write(path, heading.to_owned() + &String::from_iter(lines))?)
}
