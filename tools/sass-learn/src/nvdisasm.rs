//! Gets the vendor's text for any words, legal or not, from `nvdisasm -b`.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use isascope_sass_decode::word;

/// Keeps the program's memory and listing of a modest size.
const BATCH: usize = 250_000;
/// Leads each batch, so that no word is at offset 0, where a relative target looks absolute.
pub const NOP: u128 = 0x000f_c000_0000_0000_0000_0000_0000_7918;

/// What the program printed for one word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// From the guard to the semicolon.
    pub line: Box<str>,
    /// Where the word stood in its batch; relative targets depend on it.
    pub offset: u32,
}

impl Answer {
    /// The text without ` ;` or `;`.
    pub fn text(&self) -> &str {
        self.line.strip_suffix(" ;").unwrap_or(self.line.trim_end_matches(';'))
    }

    /// How many fields hold a value that has no meaning. A word with any is not a legal one.
    pub fn undefined_fields(&self) -> usize {
        self.line.matches("INVALID").count() + self.line.matches("???").count()
    }
}

/// An installed `nvdisasm`, set to one architecture.
#[derive(Clone, Debug)]
pub struct Nvdisasm {
    /// The program.
    pub program: PathBuf,
    /// An architecture such as `sm_90a`.
    pub arch: String,
}

enum Outcome {
    Listing(String),
    /// The positions of the words that it rejects.
    Rejected(Vec<usize>),
    /// It stopped without saying truly where.
    Stopped(String),
}

impl Nvdisasm {
    /// The answer for each word; `None` for those that the program rejects or passes over.
    pub fn disassemble(&self, words: &[u128]) -> Result<Vec<Option<Answer>>> {
        let mut answers = vec![None; words.len()];
        let mut order: Vec<usize> =
            (0..words.len()).filter(|&at| !self.stops_on(words[at])).collect();
        order.sort_by_key(|&at| word::opcode(words[at]));
        let mut batches: Vec<Vec<usize>> = order.chunks(BATCH).map(<[_]>::to_vec).collect();
        while let Some(mut batch) = batches.pop() {
            match self.run(batch.iter().map(|&at| words[at]))? {
                Outcome::Listing(listing) => {
                    for (offset, line) in listing.lines().filter_map(instruction_line) {
                        if let Some(&at) = batch.get((offset as usize / 16).wrapping_sub(1)) {
                            answers[at] = Some(Answer { line: line.into(), offset });
                        }
                    }
                }
                Outcome::Rejected(positions) => {
                    let mut position = 0;
                    batch.retain(|_| {
                        position += 1;
                        positions.binary_search(&position).is_err()
                    });
                    batches.extend((!batch.is_empty()).then_some(batch));
                }
                Outcome::Stopped(message) if batch.len() == 1 => {
                    if let Outcome::Stopped(_) = self.run(std::iter::empty())? {
                        bail!("{} fails for {}: {message}", self.program.display(), self.arch);
                    }
                }
                Outcome::Stopped(_) => {
                    batches.push(batch.split_off(batch.len() / 2));
                    batches.push(batch);
                }
            }
        }
        Ok(answers)
    }

    /// Whether the program is known to reject the word without saying where. Each such word would
    /// otherwise cost a bisection.
    fn stops_on(&self, word: u128) -> bool {
        // `ALD` with both `.P` and `.PHYS` and an address register matches two of its patterns.
        let is_ambiguous =
            word::opcode(word) == 0x321 && word >> 76 & 3 == 3 && word >> 24 & 0xff != 0xff;
        word & 0xfff == 0 || is_ambiguous && self.arch.starts_with("sm_7")
    }

    fn run(&self, words: impl Iterator<Item = u128>) -> Result<Outcome> {
        let bytes: Vec<u8> =
            std::iter::once(NOP).chain(words).flat_map(u128::to_le_bytes).collect();
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(&bytes)?;
        let output = Command::new(&self.program)
            .args(["-b", &self.arch.replace("sm_", "SM"), "-raw", "-ndf"])
            .arg(file.path())
            .output()
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        if output.status.success() {
            return Ok(Outcome::Listing(String::from_utf8(output.stdout)?));
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        let address =
            |line: &str| usize::from_str_radix(line.split_once("at address 0x")?.1.trim(), 16).ok();
        let located = errors.lines().filter(|line| !line.contains("fatal")).filter_map(address);
        let mut positions: Vec<usize> = located.map(|at| at / 16).filter(|&at| at > 0).collect();
        positions.sort_unstable();
        Ok(if positions.is_empty() {
            Outcome::Stopped(errors.lines().next().unwrap_or("no message").to_owned())
        } else {
            Outcome::Rejected(positions)
        })
    }
}

/// The offset and the text through `;` of a line such as `/*0010*/ NOP; /* 0x... */`.
pub fn instruction_line(line: &str) -> Option<(u32, &str)> {
    let (offset, rest) = line.trim_start().strip_prefix("/*")?.split_once("*/")?;
    let offset = u32::from_str_radix(offset, 16).ok()?;
    Some((offset, rest[..=rest.find(';')?].trim_start()))
}
