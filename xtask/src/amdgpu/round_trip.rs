//! Encodes the text of random words of every form, and holds the result against those words and
//! against llvm-mc's.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use isascope_amdgpu_decode::{Entry, Form, Table, WaveSize};
use isascope_amdgpu_encode::TableEncoder;
use isascope_amdgpu_source::{ItemKind, Options, assemble};
use rayon::prelude::*;

use crate::tools;

/// A processor of each instruction set.
pub const PROCESSORS: [&str; 13] = [
    "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1013", "gfx1030",
    "gfx1100", "gfx1150", "gfx1201", "gfx1250",
];

/// How many random values a field is given, to find one that is legal.
const TRIES: usize = 200;

/// The faults of each kind that are printed for a table.
const SHOWN: usize = 8;

pub fn table(processor: &str, wave_size: WaveSize) -> Result<&'static Table> {
    Table::for_processor(processor, wave_size).with_context(|| format!("no table for {processor}"))
}

/// A table's forms, in an order that does not change.
pub fn forms(table: &'static Table) -> Vec<&'static Form> {
    let mut forms = Vec::from_iter(table.forms().values().flatten());
    forms.sort_by_key(|form| (form.mnemonic, form.value));
    forms
}

/// The text of some bytes, if they are one legal instruction.
pub fn text_of(table: &Table, bytes: &[u8]) -> Option<(String, usize)> {
    let mut text = Vec::new();
    let fit = table.decode(bytes, &mut text)?.fit;
    Some((String::from_utf8(text).ok().filter(|_| fit.is_legal)?, fit.len))
}

/// llvm-mc for a processor, with true16 as the tables have it.
pub fn llvm_mc(processor: &str, features: &[&str]) -> Result<Command> {
    let mut command = tools::llvm22()?.command("llvm-mc");
    command.args(["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={processor}")]);
    command.args(features.iter().map(|feature| format!("-mattr={feature}")));
    Ok(command)
}

/// What llvm-mc makes of each line: its bytes, or its complaint.
pub fn ask(
    table: &Table,
    processor: &str,
    lines: &[String],
) -> Result<Vec<Result<Vec<u8>, String>>> {
    let wave =
        if table.wave_size() == WaveSize::Wave32 { "+wavefrontsize32" } else { "+wavefrontsize64" };
    let has_true16 = table.generation() >= isascope_amdgpu_decode::Generation::Gfx11;
    let features = &[wave, "+real-true16"][..1 + usize::from(has_true16)];
    let input = tempfile::NamedTempFile::new()?;
    // The labels are printed too, and tell which line an encoding is for.
    let numbered = lines.iter().enumerate().map(|(index, line)| format!("line{index}: {line}\n\n"));
    fs::write(&input, String::from_iter(numbered))?;
    let output = llvm_mc(processor, features)?.arg("-show-encoding").arg(input.path()).output()?;
    ensure!(output.status.code().is_some(), "llvm-mc failed for {processor}: {}", output.status);
    let (mut answers, mut index) = (vec![Err(String::new()); lines.len()], 0);
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some(number) = line.strip_prefix("line") {
            index = number.trim_end_matches(':').parse()?;
        } else if let Some((_, bytes)) = line.split_once("; encoding: [") {
            let bytes = bytes.trim_end_matches(']').split(',');
            let byte = |byte: &str| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok();
            answers[index] = Ok(bytes.filter_map(byte).collect());
        }
    }
    for line in String::from_utf8_lossy(&output.stderr).lines() {
        if let Some((place, complaint)) = line.split_once(": error: ") {
            let number: usize =
                place.rsplit(':').nth(1).context("an error has no line")?.parse()?;
            answers[(number - 1) / 2] = Err(complaint.to_owned());
        }
    }
    Ok(answers)
}

fn random_text(table: &Table, form: &Form, random: &mut fastrand::Rng) -> Option<String> {
    let (shape, mut words, mut decided) = (form.shape()?, form.value, form.mask);
    words[shape.words..].fill_with(|| random.u32(..));
    for field in &shape.fields {
        let mask = field.bits.mask();
        words = (0..TRIES).find_map(|_| {
            let mut tried = words;
            field.bits.scatter(random.u32(..), &mut tried);
            let tried =
                std::array::from_fn(|at| tried[at] & !decided[at] | words[at] & decided[at]);
            let entry = field.dictionary.write(field.bits.gather(&tried), &mut Vec::new());
            matches!(entry, Entry::Text | Entry::Literal).then_some(tried)
        })?;
        decided = std::array::from_fn(|at| decided[at] | mask[at]);
    }
    Some(text_of(table, words.map(u32::to_le_bytes).as_flattened())?.0)
}

/// The line with no suffix on its mnemonic and a number for its first source, as people write.
fn respelled(line: &str, random: &mut fastrand::Rng) -> String {
    const NUMBERS: [&str; 20] = [
        "0",
        "-1",
        "64",
        "65",
        "-17",
        "0xffff",
        "0xfff0",
        "0x3c00",
        "0x3f80",
        "0x3f800000",
        "0xffffffff",
        "0x80000000",
        "0x3ff0000000000000",
        "0x123456789",
        "0.0",
        "1.0",
        "-4.0",
        "0.1",
        "100.0",
        "0.15915494",
    ];
    let (mnemonic, rest) = line.split_once(' ').unwrap_or((line, ""));
    let suffixes = ["_e64_dpp", "_e32", "_e64", "_sdwa", "_dpp"];
    let stem = suffixes.iter().find_map(|suffix| mnemonic.strip_suffix(suffix)).unwrap_or(mnemonic);
    let mut operands = Vec::from_iter(rest.split(", ").map(str::to_owned));
    // LLVM puts the low half of a double into a field that takes only integers.
    let index = if stem.starts_with("s_setreg") { usize::MAX } else { random.usize(1..4) };
    if let Some(operand) = operands.get_mut(index).filter(|operand| !operand.contains(['(', ')'])) {
        let end = operand.find(' ').unwrap_or(operand.len());
        operand.replace_range(..end, NUMBERS[random.usize(..NUMBERS.len())]);
    }
    format!("{stem} {}", operands.join(", "))
}

fn encode(
    processor: &str,
    wave_size: WaveSize,
    line: &str,
    encoder: &mut TableEncoder,
) -> Option<Vec<u8>> {
    let flag = u8::from(wave_size == WaveSize::Wave32);
    let text = format!(
        "{line}\n.rodata\n.amdhsa_kernel k\n.amdhsa_wavefront_size32 {flag}\n.end_amdhsa_kernel\n"
    );
    let options = Options { processor: Some(processor), ..Options::default() };
    let section = assemble(text.as_bytes(), &options, encoder).ok()?.sections.pop()?;
    (section.items.first()?.kind == ItemKind::Instruction).then_some(section.bytes)
}

/// Returns its report, and whether nothing was wrong.
fn check(processor: &str, wave_size: WaveSize, per_form: usize) -> Result<(String, bool)> {
    let (table, mut random) = (table(processor, wave_size)?, fastrand::Rng::with_seed(0));
    let forms = forms(table).into_iter().flat_map(|form| std::iter::repeat_n(form, per_form));
    let printed = Vec::from_iter(forms.filter_map(|form| random_text(table, form, &mut random)));
    let mut lines = printed.clone();
    lines.extend(printed.iter().map(|line| respelled(line, &mut random)));
    let mut encoder = TableEncoder::default();
    let (mut refused, mut resized, mut wrong) = (Vec::new(), Vec::new(), Vec::new());
    let (mut returned, mut accepted, mut same_text, mut same_bytes) = (0, 0, 0, 0);
    for (index, (line, theirs)) in lines.iter().zip(ask(table, processor, &lines)?).enumerate() {
        let is_printed = index < printed.len();
        let bytes = encode(processor, wave_size, line, &mut encoder);
        let ours = bytes.as_ref().and_then(|bytes| text_of(table, bytes));
        let their_bytes = theirs.ok();
        let theirs = their_bytes.as_ref().and_then(|bytes| text_of(table, bytes));
        // With some unused bits set, LLVM prints `v1` for `v1.l`.
        let is_same =
            |(text, _): &(String, usize)| text.replace(".l", "") == line.replace(".l", "");
        let has_returned = is_printed && ours.as_ref().is_some_and(is_same);
        returned += usize::from(has_returned);
        accepted += usize::from(theirs.is_some());
        same_text += usize::from(theirs.is_some() && ours == theirs);
        same_bytes += usize::from(theirs.is_some() && bytes == their_bytes);
        match ours {
            None if is_printed || theirs.is_some() => refused.push(line.clone()),
            Some((ref text, _))
                if ours != theirs && theirs.as_ref().is_some_and(|(same, _)| same == text) =>
            {
                resized.push(line.clone());
            }
            // Where LLVM's two directions disagree, either is right.
            Some(_) if !has_returned && ours != theirs && (is_printed || theirs.is_some()) => {
                wrong.push(format!("{line}\n      ours {ours:?}\n      LLVM {theirs:?}"));
            }
            _ => {}
        }
    }
    let mut report = format!(
        "{processor} {wave_size:?}: {returned} of {} texts return; of {accepted} that llvm-mc takes, \
         {same_text} have its text and length, and {same_bytes} its bytes; {} refused, {} wrong\n",
        printed.len(),
        refused.len(),
        wrong.len()
    );
    for (kind, lines) in [("refused", &refused), ("other length", &resized), ("wrong", &wrong)] {
        for line in lines.iter().step_by(lines.len().div_ceil(SHOWN).max(1)) {
            writeln!(report, "  {kind}: {line}")?;
        }
    }
    Ok((report, wrong.is_empty() && returned * 100 >= printed.len() * 99))
}

/// Fails if a text is encoded wrongly, or if less than 99% of a table's texts return.
pub fn run(per_form: usize) -> Result<()> {
    let sizes = |processor: &'static str| match processor {
        "gfx1030" | "gfx1100" | "gfx1201" => {
            vec![(processor, WaveSize::Wave32), (processor, WaveSize::Wave64)]
        }
        _ => vec![(processor, WaveSize::Wave32)],
    };
    let tables = PROCESSORS.into_par_iter().flat_map(sizes);
    let reports: Vec<_> =
        tables.map(|(name, size)| check(name, size, per_form)).collect::<Result<_>>()?;
    reports.iter().for_each(|(report, _)| print!("{report}"));
    ensure!(reports.iter().all(|(_, is_right)| *is_right), "the encoder fails the round trip");
    Ok(())
}
