//! Records `nvdisasm`'s answers for the decoder's own tests, which run without it.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use isascope_sass_decode::word;
use isascope_sass_learn::life_ranges::{self, LifeRanges};
use rustc_hash::FxHashSet;

use crate::{kernels, tools, words, workspace};

/// One word in this many of those with a new opcode is taken, and one flipped copy of it.
const THINNING: usize = 2;
/// The oracle's marks for these are not the instruction's own, or it cannot be taken out of place.
const WITHOUT_MARKS: [&str; 11] =
    ["PR,", "LDGSTS", "CALL", "BRA", "BRX", "BSSY", "RET", "EXIT", "BPT", "LEPC", "WARPSYNC"];

pub fn run() -> Result<()> {
    const HEADING: &str =
        "# Written by `cargo xtask fixtures` from xtask/kernels/features.cu: arch, word,";
    let mut texts = format!("{HEADING} offset, text\n");
    let mut marks = format!("{HEADING} marks, text\n");
    let mut rng = fastrand::Rng::with_seed(0);
    for (arch, mut words) in words::distinct(&[kernels::cuda()?])? {
        rng.shuffle(&mut words);
        let mut opcodes = FxHashSet::default();
        words.retain(|&word| opcodes.insert(word::opcode(word)) && rng.usize(..THINNING) == 0);
        let real = words.len();
        words.extend(words.clone().into_iter().map(|word| word ^ 1 << rng.u8(12..91)));

        let (nvdisasm, _) = tools::nvdisasm_for(arch)?;
        let mut probes = Vec::new();
        for (at, (word, answer)) in words.iter().zip(nvdisasm.disassemble(&words)?).enumerate() {
            let answer = answer.filter(|answer| answer.undefined_fields() == 0);
            let (offset, line) =
                answer.map_or((0, "illegal".into()), |answer| (answer.offset, answer.line));
            writeln!(texts, "{arch}\t{word:032x}\t{offset}\t{line}")?;
            if at < real && !WITHOUT_MARKS.iter().any(|name| line.contains(name)) {
                probes.push((*word, line));
            }
        }
        let oracle = LifeRanges::new(nvdisasm, &tools::ptxas_for(arch)?)?;
        let answers = oracle.accesses(&Vec::from_iter(probes.iter().map(|(word, _)| *word)))?;
        for ((word, line), accesses) in probes.iter().zip(answers) {
            if let Some(accesses) = accesses {
                writeln!(
                    marks,
                    "{arch}\t{word:032x}\t{}\t{line}",
                    life_ranges::to_line(&accesses).trim()
                )?;
            }
        }
    }
    let folder = workspace::root().join("crates/isa/sass-decode/tests/recorded");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("text.tsv"), texts)?;
    Ok(fs::write(folder.join("accesses.tsv"), marks)?)
}
